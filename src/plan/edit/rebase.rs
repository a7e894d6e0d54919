//! Carries a change that was made against one revision over to a later one: a three-way merge.

use std::collections::{HashMap, HashSet};

use crate::plan::settings::PlanSettings;
use crate::plan::{Draft, Edge, Limit, Plan, Severity, Task, TaskId};
use crate::text;

/// Why two changes cannot both be kept. Tasks are named by their labels.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    #[error("both changed the {field} of {task}")]
    Field { task: String, field: &'static str },
    #[error("both changed the plan's {0}")]
    Setting(&'static str),
    #[error("both changed the plan's order of tasks")]
    Order,
    #[error("one removed {0}, which the other changed")]
    Removed(String),
    #[error("one planned {0} anew, which the other changed")]
    Replanned(String),
    #[error("both added a task with the id \"{0}\"")]
    SameId(TaskId),
    #[error("both changed the link between {0} and {1}")]
    Link(TaskId, TaskId),
    #[error("two tasks have the same id")]
    DuplicateId,
    #[error("together they give an invalid plan: {0}")]
    Invalid(String),
    #[error(transparent)]
    TooLarge(#[from] Limit),
}

/// Whether an id is sure to name the same task in the base as in the later revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ids {
    Stable,
    /// The base was never stored as it is, so a task that it added may have been given another id.
    Uncertain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Ours,
    Theirs,
}

/// Says which side stands in a conflict, or refuses the merge.
type Resolve<'a> = &'a mut dyn FnMut(Conflict) -> Result<Side, Conflict>;

/// Like [`pick`], with `resolve` to decide where both changed the value.
fn settle<T: Clone + PartialEq>(
    [base, ours, theirs]: [&T; 3],
    resolve: Resolve,
    conflict: impl FnOnce() -> Conflict,
) -> Result<T, Conflict> {
    let Some(only_change) = pick(base, ours, theirs) else {
        return Ok(if resolve(conflict())? == Side::Ours { ours } else { theirs }.clone());
    };
    Ok(only_change)
}

/// The side that changed the value. `None` if both did, differently.
fn pick<T: Clone + PartialEq>(base: &T, ours: &T, theirs: &T) -> Option<T> {
    (ours == base).then_some(theirs).or((theirs == base || theirs == ours).then_some(ours)).cloned()
}

/// Builds the struct field by field, so that a new field does not compile until it is listed.
macro_rules! picked {
    ($kind:ident { $($field:ident),* ; $($given:ident: $value:expr),* }, $sides:expr, $resolve:expr, $conflict:expr) => {{
        let (base, ours, theirs) = $sides;
        $kind {
            $($field: settle([&base.$field, &ours.$field, &theirs.$field], $resolve, || $conflict(stringify!($field)))?,)*
            $($given: $value,)*
        }
    }};
}

impl Plan {
    /// `theirs`, with what this plan changed in `base`.
    pub fn rebased(&self, base: &Plan, theirs: &Plan, ids: Ids) -> Result<Plan, Conflict> {
        if let Some(only_change) = pick(&base, &self, &theirs) {
            return Ok(only_change.clone());
        }
        let ours = Plan::from(renumbered(self, base, theirs)?);
        let sides = [base, &ours, theirs];
        if sides.iter().any(|plan| plan.indexes().any(|task| plan.find(plan[task].id.as_str()) != Some(task))) {
            return Err(Conflict::DuplicateId);
        }
        for (replanned, other) in [(&ours, theirs), (theirs, &ours)] {
            if replanned.intention() != base.intention() || ids == Ids::Uncertain && std::ptr::eq(replanned, theirs) {
                refuse_changes_to_replanned_tasks(base, replanned, other)?;
            }
        }
        let read = if ours.intention() == base.intention() { theirs } else { &ours };
        let merged = Plan::from(merged(sides, read, &mut Err)?);
        let is_new = |issue: &&_| !ours.issues().contains(issue) && !theirs.issues().contains(issue);
        match merged.issues().iter().take_while(|issue| issue.severity == Severity::Error).find(is_new) {
            Some(error) => Err(Conflict::Invalid(error.message.clone())),
            None => Ok(merged),
        }
    }

    pub(super) fn task(&self, id: &TaskId) -> Option<&Task> {
        self.find(id.as_str()).map(|task| &self[task])
    }
}

/// The sides are the base, ours and theirs. Spans and questions hold only for their own words, so they come from `read`.
pub(super) fn merged(sides: [&Plan; 3], read: &Plan, resolve: Resolve) -> Result<Draft, Conflict> {
    let [old, new, other] = sides.map(Plan::draft);
    let mut issues = read.draft().issues.clone();
    issues.retain(|issue| !old.issues.contains(issue) || new.issues.contains(issue));
    let settings = picked!(
        PlanSettings { name, start, due, calendar, people, parameters, commands, timeout, shared_shell; },
        (&old.settings, &new.settings, &other.settings),
        resolve,
        Conflict::Setting
    );
    let draft = picked!(
        Draft {
            intention, notes;
            tasks: tasks(sides, read, resolve)?,
            edges: edges(sides, resolve)?,
                        settings: settings,
            turns: if other.turns == old.turns { &new.turns } else { &other.turns }.clone(),
            issues: issues,
            retired_number: new.retired_number.max(other.retired_number),
            edited: new.edited || other.edited
        },
        (old, new, other),
        resolve,
        Conflict::Setting
    );
    draft.check_limits()?;
    Ok(draft)
}

pub(super) fn label(task: &Task) -> String {
    text::clip(&task.label(), 60)
}

pub(super) fn says_the_same(a: &Task, b: &Task) -> bool {
    a == b || *a == Task { span: a.span, ..b.clone() }
}

/// Both sides take the next number for a task that they add, so ours move on to free ones.
fn renumbered(ours: &Plan, base: &Plan, theirs: &Plan) -> Result<Draft, Conflict> {
    let taken = base.draft().highest_number().saturating_add(1)..=theirs.draft().highest_number();
    let (mut draft, mut moved) = (ours.draft().clone(), HashMap::new());
    let mut highest = draft.highest_number().max(*taken.end());
    for task in draft.tasks.iter_mut().filter(|task| base.task(&task.id).is_none()) {
        match (theirs.task(&task.id), task.id.number()) {
            (Some(twin), _) if says_the_same(twin, task) => continue,
            (Some(_), None) => return Err(Conflict::SameId(task.id.clone())),
            (Some(_), Some(_)) => {}
            (None, Some(number)) if taken.contains(&number) => {}
            (None, _) => continue,
        }
        highest = highest.saturating_add(1);
        moved.insert(std::mem::replace(&mut task.id, TaskId::numbered(highest)), task.id.clone());
    }
    draft.rename_references(&moved);
    Ok(draft)
}

/// Reading a changed text may give an id to other work, which a change meant for the old task must not reach.
fn refuse_changes_to_replanned_tasks(base: &Plan, replanned: &Plan, other: &Plan) -> Result<(), Conflict> {
    let [old, new] = [base, other].map(|plan| plan.edges().iter().map(Edge::meaning).collect::<HashSet<_>>());
    let relinked: HashSet<&TaskId> = old.symmetric_difference(&new).flat_map(|&(a, b, _)| [a, b]).collect();
    let is_hit = |task: &&Task| {
        replanned.task(&task.id).is_some_and(|now| now.title != task.title)
            && (relinked.contains(&task.id) || other.task(&task.id).is_some_and(|now| !says_the_same(now, task)))
    };
    base.tasks().iter().find(is_hit).map_or(Ok(()), |task| Err(Conflict::Replanned(label(task))))
}

fn tasks(sides @ [base, ours, theirs]: [&Plan; 3], read: &Plan, resolve: Resolve) -> Result<Vec<Task>, Conflict> {
    let mut tasks = Vec::new();
    for id in written_order(sides, resolve)? {
        let task = match (base.task(id), ours.task(id), theirs.task(id)) {
            (Some(base), Some(ours), Some(theirs)) => fields(base, ours, theirs, resolve)?,
            (None, _, Some(added)) | (None, Some(added), None) => added.clone(),
            (Some(base), Some(kept), None) | (Some(base), None, Some(kept)) if !says_the_same(base, kept) => {
                let side = if resolve(Conflict::Removed(label(base)))? == Side::Ours { ours } else { theirs };
                let Some(kept) = side.task(id) else { continue };
                kept.clone()
            }
            _ => continue,
        };
        let span = read.task(id).map_or(task.span.filter(|_| ours.intention() == theirs.intention()), |read| read.span);
        tasks.push(Task { span, ..task });
    }
    Ok(tasks)
}

fn fields(base: &Task, ours: &Task, theirs: &Task, resolve: Resolve) -> Result<Task, Conflict> {
    let directed = if ours.direction == base.direction { theirs } else { ours };
    Ok(picked!(
        Task {
            id, title, direction, estimate, origin, notes, outputs, owner, work, undo, timeout, repeatable, approve,
            optional, hard_to_undo, recovery, alternative, requires, ensures, group, dates, commands, instance, poll,
            checkpoint, expected_output, written_estimate;
            direction_reason: directed.direction_reason.clone(),
            span: None
        },
        (base, ours, theirs),
        resolve,
        |field| Conflict::Field { task: label(base), field }
    ))
}

/// Every id of either side: in the order of the side that moved tasks, each other one after its neighbour.
fn written_order<'a>(sides @ [_, ours, theirs]: [&'a Plan; 3], resolve: Resolve) -> Result<Vec<&'a TaskId>, Conflict> {
    fn ids(plan: &Plan) -> impl Iterator<Item = &TaskId> {
        plan.tasks().iter().map(|task| &task.id)
    }
    let in_all = |id: &&TaskId| sides.iter().all(|plan| plan.task(id).is_some());
    let [old, new, other] = sides.map(|plan| ids(plan).filter(in_all).collect::<Vec<_>>());
    let order = settle([&old, &new, &other], resolve, || Conflict::Order)?;
    let (leading, following) = if order == other { (theirs, ours) } else { (ours, theirs) };
    let (mut inserted, mut neighbour) = (HashMap::<Option<&TaskId>, Vec<&TaskId>>::new(), None);
    for id in ids(following) {
        match leading.task(id) {
            Some(_) => neighbour = Some(id),
            None => inserted.entry(neighbour).or_default().push(id),
        }
    }
    let places = [None].into_iter().chain(ids(leading).map(Some));
    Ok(places.flat_map(|id| id.into_iter().chain(inserted.remove(&id).unwrap_or_default())).collect())
}

/// All the edges between two tasks count as one thing that a side may have changed.
fn edges(sides @ [_, ours, theirs]: [&Plan; 3], resolve: Resolve) -> Result<Vec<Edge>, Conflict> {
    fn pair(edge: &Edge) -> (&TaskId, &TaskId) {
        ((&edge.from).min(&edge.to), (&edge.from).max(&edge.to))
    }
    let [old, new, other] = sides.map(|plan| {
        let mut between = HashMap::<_, HashSet<_>>::new();
        plan.edges().iter().for_each(|edge| {
            _ = between.entry(pair(edge)).or_default().insert((edge.meaning(), edge.always, edge.basis))
        });
        between
    });
    let mut edges = Vec::new();
    for (plan, is_ours) in [(theirs, false), (ours, true)] {
        for edge in plan.edges() {
            let ends = pair(edge);
            let versions = [&old.get(&ends), &new.get(&ends), &other.get(&ends)];
            let kept = settle(versions, resolve, || Conflict::Link(ends.0.clone(), ends.1.clone()))?;
            edges.extend((is_ours == (kept != other.get(&ends))).then(|| edge.clone()));
        }
    }
    Ok(edges)
}

#[cfg(test)]
mod tests;
