//! Changing a plan by hand. Ids never change, and no edit closes a new cycle.

mod changes;
mod corrections;
mod identity;
mod merge;
mod rebase;
mod reshape;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, VecDeque};

pub use changes::Change;
pub use corrections::{Corrections, Replanned};
use merge::merged;
pub use rebase::{Conflict, Ids};

use super::{
    Basis, Draft, Edge, EdgeKind, Issue, Limit, Origin, Outcome, PerTask, Plan, PlanSettings, Task, TaskId, TaskIx,
};

const BY_HAND: &str = "linked by hand";

/// New tasks get fresh ids, whatever id they carry: the first is [`Draft::fresh_id`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Add {
        task: Task,
        after: Vec<TaskId>,
        before: Vec<TaskId>,
    },
    /// Takes the place of the task with the same id.
    Replace(Task),
    ReplaceEach(Vec<Task>),
    /// The parts become a chain that takes over the task's edges. The first keeps its id.
    Split {
        task: TaskId,
        parts: Vec<Task>,
    },
    Merge {
        keep: TaskId,
        absorb: TaskId,
    },
    /// What waited for the task then waits for what it waited for, on the same conditions.
    Delete(TaskId),
    /// Replaces any edge between the two.
    Link {
        earlier: TaskId,
        later: TaskId,
        kind: EdgeKind,
    },
    Unlink(TaskId, TaskId),
    /// Removes every link that was inferred.
    DropGuessedLinks,
    /// Takes the place of the plan's dates, calendar and other settings.
    Settings(Box<PlanSettings>),
    /// Closes a question that reading the text raised.
    Dismiss(Issue),
    /// Deletes every implied task, and leaves `goal` if no other task is left.
    DropImplied {
        goal: Task,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("the plan has no task \"{0}\"")]
    UnknownTask(TaskId),
    #[error("that would make tasks wait for each other in a circle: {0}")]
    Cycle(String),
    #[error("a plan needs at least one task")]
    LastTask,
    #[error("that takes two different tasks")]
    SameTask,
    #[error("a task needs a title")]
    NoTitle,
    #[error("a command cannot hold a NUL character")]
    NulInCommand,
    #[error("a split needs at least two parts")]
    TooFewParts,
    #[error("there is no link between {0} and {1}")]
    NotLinked(TaskId, TaskId),
    #[error("the two tasks have different {0}, and one would be lost")]
    Unmergeable(&'static str),
    #[error("the plan has no implied tasks")]
    NothingImplied,
    #[error(transparent)]
    TooLarge(#[from] Limit),
}

impl EditError {
    pub fn suggestion(&self) -> &str {
        match self {
            Self::UnknownTask(_) => "Choose one of the plan's tasks.",
            Self::Cycle(_) => "Remove one of the links in the circle first.",
            Self::LastTask => "Add another task first, or rename this one.",
            Self::SameTask => "Choose another task for the other end.",
            Self::NoTitle => "Say what should be done, such as \"Write the tests\".",
            Self::NulInCommand => "Remove that character.",
            Self::TooFewParts => "Name each part, such as \"write the parser, then test it\".",
            Self::NotLinked(..) => "Choose two tasks that are linked directly.",
            Self::Unmergeable(_) => "Make them agree first, or keep the tasks apart.",
            Self::NothingImplied => "Delete the tasks that you do not want one by one.",
            Self::TooLarge(_) => "Divide the work into several plans.",
        }
    }
}

impl Plan {
    pub fn edited(&self, edit: Edit) -> Result<Plan, EditError> {
        let mut draft = match edit {
            Edit::Add { task, after, before } => self.with_task(task, &after, &before),
            Edit::Replace(task) => self.with_replacements(vec![task]),
            Edit::ReplaceEach(tasks) => self.with_replacements(tasks),
            Edit::Split { task, parts } => self.with_parts(self.place_of(&task)?, parts),
            Edit::Merge { keep, absorb } => self.with_merger(self.place_of(&keep)?, self.place_of(&absorb)?),
            Edit::Delete(task) => self.without_task(self.place_of(&task)?),
            Edit::Link { earlier, later, kind } => {
                self.with_link(self.place_of(&earlier)?, self.place_of(&later)?, kind)
            }
            Edit::Unlink(a, b) => self.without_link(a, b),
            Edit::DropGuessedLinks => {
                let edges = self.edges().iter().filter(|edge| edge.basis == Basis::Stated).cloned().collect();
                Ok(Draft { edges, ..self.draft().clone() })
            }
            Edit::Settings(settings) => Ok(Draft { settings: *settings, ..self.draft().clone() }),
            Edit::Dismiss(question) => {
                let issues = self.draft().issues.iter().filter(|issue| **issue != question).cloned().collect();
                Ok(Draft { issues, ..self.draft().clone() })
            }
            Edit::DropImplied { goal } => self.without_implied(goal),
        }?;
        draft.check_limits()?;
        draft.edited = true;
        Ok(self.followed_by(draft))
    }

    fn place_of(&self, id: &TaskId) -> Result<TaskIx, EditError> {
        self.find(id.as_str()).ok_or_else(|| EditError::UnknownTask(id.clone()))
    }

    fn with_task(&self, task: Task, after: &[TaskId], before: &[TaskId]) -> Result<Draft, EditError> {
        let places = |ids: &[TaskId]| -> Result<BTreeSet<TaskIx>, EditError> {
            ids.iter().map(|id| self.place_of(id)).collect()
        };
        let (after, before) = (places(after)?, places(before)?);
        let mut draft = self.draft().clone();
        let id = draft.fresh_id();
        let link = |earlier: &TaskId, later: &TaskId| by_hand(earlier, later, EdgeKind::MustPrecede);
        draft.edges.extend(after.iter().map(|&earlier| link(&self[earlier].id, &id)));
        draft.edges.extend(before.iter().map(|&later| link(&id, &self[later].id)));
        let beside = after.last().map(|task| task.index() + 1).or(before.first().map(|task| task.index()));
        let place = TaskIx::new(beside.unwrap_or(self.len()));
        draft.tasks.insert(place.index(), Task { id, ..usable(task)? });
        let plan = Plan::from(draft);
        match plan.detour(place, place) {
            Some(circle) => Err(EditError::Cycle(plan.spell_loop(&circle))),
            None => Ok(plan.draft),
        }
    }

    fn with_replacements(&self, tasks: Vec<Task>) -> Result<Draft, EditError> {
        let mut draft = self.draft().clone();
        for mut task in tasks {
            let place = self.place_of(&task.id)?;
            // A title that quotes the command must not go on showing the one that was corrected.
            if let (Some(old), Some(new)) = (self[place].work.command(), task.work.command()) {
                task.title = task.title.replace(&format!("`{old}`"), &format!("`{new}`"));
            }
            draft.tasks[place.index()] = usable(task)?;
        }
        Ok(draft)
    }

    fn with_parts(&self, whole: TaskIx, parts: Vec<Task>) -> Result<Draft, EditError> {
        if parts.len() < 2 {
            return Err(EditError::TooFewParts);
        }
        Limit::Edges.check(parts.len().saturating_mul(self.excludes(whole).len()))?;
        let mut draft = self.draft().clone();
        let first = &self[whole].id;
        let fresh = (draft.fresh_id().number().unwrap_or(1)..=usize::MAX).map(TaskId::numbered);
        let ids: Vec<TaskId> = [first.clone()].into_iter().chain(fresh).take(parts.len()).collect();
        let last = ids.last().unwrap_or(first);
        for edge in draft.edges.iter_mut().filter(|edge| edge.kind != EdgeKind::Blocks && edge.ends().0 == first) {
            *edge = renamed(edge, first, last);
        }
        for pair in ids.windows(2) {
            let reason = "they are parts of one task, in this order";
            let (earlier, part) = (pair[0].clone(), &pair[1]);
            draft.edges.push(Edge::between(earlier, part.clone(), EdgeKind::MustPrecede, Basis::Stated, reason));
            draft.edges.extend(self.excludes(whole).iter().map(|link| renamed(&self.edges()[link.edge], first, part)));
        }
        let part = |(part, id): (Task, TaskId)| Ok(Task { id, span: part.span.or(self[whole].span), ..usable(part)? });
        let parts: Result<Vec<Task>, EditError> = parts.into_iter().zip(ids).map(part).collect();
        draft.tasks.splice(whole.index()..=whole.index(), parts?);
        Ok(draft)
    }

    fn with_merger(&self, keep: TaskIx, absorb: TaskIx) -> Result<Draft, EditError> {
        if keep == absorb {
            return Err(EditError::SameTask);
        }
        // Merged commands run in subshells, where a change would not reach later steps.
        let commands = [keep, absorb].map(|task| self[task].work.command());
        if let [Some(one), Some(other)] = commands
            && self.draft().settings.shared_shell
            && [one, other].into_iter().any(|command| super::script::first_setting(command).is_some())
        {
            return Err(EditError::Unmergeable("folders or variables"));
        }
        let leads = |a, b| self.precedes_directly(a, b) || self.detour(a, b).is_some();
        for (a, b) in [(keep, absorb), (absorb, keep)] {
            if let Some(mut circle) = self.detour(a, b).filter(|_| !leads(b, a)) {
                circle[0] = keep;
                return Err(EditError::Cycle(self.spell_loop(&circle)));
            }
        }
        let (kept, absorbed) = (&self[keep], &self[absorb]);
        let mut draft = self.draft().clone();
        draft.tasks[keep.index()] = merged(kept, absorbed, !leads(absorb, keep))?;
        let (touched, others): (Vec<Edge>, Vec<Edge>) =
            draft.edges.into_iter().partition(|edge| edge.touches(&absorbed.id));
        draft.edges = others;
        let moved = touched.iter().map(|edge| renamed(edge, &absorbed.id, &kept.id));
        add_edges(&mut draft.edges, moved.filter(|edge| edge.from != edge.to));
        retire(&mut draft, absorb);
        Ok(draft)
    }

    fn without_task(&self, gone: TaskIx) -> Result<Draft, EditError> {
        if self.len() == 1 {
            return Err(EditError::LastTask);
        }
        let task = &self[gone];
        let mut draft = self.draft().clone();
        retire(&mut draft, gone);
        if draft.tasks.iter().any(|twin| twin.id == task.id) {
            return Ok(draft);
        }
        draft.edges.retain(|edge| !edge.touches(&task.id));
        let through = self.edges().iter().filter(|edge| edge.touches(&task.id) && edge.from != edge.to);
        let (outgoing, incoming): (Vec<&Edge>, Vec<&Edge>) =
            through.filter(|edge| edge.kind != EdgeKind::Blocks).partition(|edge| *edge.ends().0 == task.id);
        Limit::Edges.check(incoming.len().saturating_mul(outgoing.len()))?;
        let reason = format!("\"{}\" stood between them", crate::text::clip(&task.title, 60));
        let mut bridges = Vec::new();
        for out in outgoing {
            let later = out.ends().1;
            // A task that joins this branch with another runs either way, so it takes over no condition.
            let hangs_on_it = out.kind.condition().is_some()
                || self.find(later.as_str()).is_some_and(|later| self.waits_only_for(later, |input| input == gone));
            for into in incoming.iter().filter(|into| into.ends().0 != later) {
                let kind = match (into.kind.condition().filter(|_| hangs_on_it), out.kind.condition()) {
                    (_, Some(Outcome::Failure)) => EdgeKind::Enables(Outcome::Failure),
                    (Some(when), _) | (None, Some(when)) => EdgeKind::Enables(when),
                    (None, None) => EdgeKind::MustPrecede,
                };
                let bridge = Edge::between(into.ends().0.clone(), later.clone(), kind, Basis::Inferred, &reason);
                let keeps_kind = kind.condition() == out.kind.condition();
                bridges.push(Edge {
                    always: out.always && keeps_kind || into.always && hangs_on_it && kind == into.kind,
                    ..bridge
                });
            }
        }
        add_edges(&mut draft.edges, bridges);
        Ok(draft)
    }

    fn with_link(&self, earlier: TaskIx, later: TaskIx, kind: EdgeKind) -> Result<Draft, EditError> {
        if earlier == later {
            return Err(EditError::SameTask);
        }
        if kind != EdgeKind::Blocks
            && !self.precedes_directly(earlier, later)
            && let Some(way_back) = self.detour(later, earlier)
        {
            return Err(EditError::Cycle(self.spell_loop(&[&[earlier], way_back.as_slice()].concat())));
        }
        let (earlier, later) = (&self[earlier].id, &self[later].id);
        let mut draft = self.draft().clone();
        draft.edges.retain(|edge| !joins(edge, earlier, later));
        draft.edges.push(by_hand(earlier, later, kind));
        Ok(draft)
    }

    /// Either id may name no task: that is how a link to a missing task is mended.
    fn without_link(&self, a: TaskId, b: TaskId) -> Result<Draft, EditError> {
        let mut draft = self.draft().clone();
        draft.edges.retain(|edge| !joins(edge, &a, &b));
        if draft.edges.len() == self.edges().len() { Err(EditError::NotLinked(a, b)) } else { Ok(draft) }
    }

    fn without_implied(&self, goal: Task) -> Result<Draft, EditError> {
        let implied: Vec<TaskIx> = self.indexes().filter(|&task| self[task].origin == Origin::Implied).collect();
        if implied.is_empty() {
            return Err(EditError::NothingImplied);
        }
        if implied.len() < self.len() {
            // Last first, so that the places of the others hold.
            let delete = |plan: Plan, &task: &TaskIx| plan.without_task(task).map(Plan::from);
            return Ok(implied.iter().rev().try_fold(self.clone(), delete)?.draft);
        }
        let mut draft = self.draft().clone();
        implied.into_iter().rev().for_each(|task| retire(&mut draft, task));
        draft.edges.clear();
        draft.tasks.push(Task { id: draft.fresh_id(), origin: Origin::Stated, ..usable(goal)? });
        Ok(draft)
    }

    pub(super) fn precedes_directly(&self, earlier: TaskIx, later: TaskIx) -> bool {
        self.holds_up(earlier).iter().any(|link| link.task == later)
            || self.closing_edges().iter().any(|arrow| (arrow.earlier, arrow.later) == (earlier, later))
    }

    /// The shortest way from one task to another through at least one more, without its last step.
    fn detour(&self, from: TaskIx, to: TaskIx) -> Option<Vec<TaskIx>> {
        let mut closing = PerTask::filled(self.len(), Vec::new());
        self.closing_edges().iter().for_each(|arrow| closing[arrow.earlier].push(arrow.later));
        let mut came_from = PerTask::filled(self.len(), None);
        let mut queue = VecDeque::from([from]);
        while let Some(task) = queue.pop_front() {
            for next in self.holds_up(task).iter().map(|link| link.task).chain(closing[task].iter().copied()) {
                if next == to && task != from {
                    let mut way: Vec<TaskIx> = std::iter::successors(Some(task), |&step| came_from[step]).collect();
                    way.reverse();
                    return Some(way);
                }
                if next != to && next != from && came_from[next].is_none() {
                    came_from[next] = Some(task);
                    queue.push_back(next);
                }
            }
        }
        None
    }
}

fn usable(task: Task) -> Result<Task, EditError> {
    let alternative = task.alternative.as_ref().and_then(|alternative| alternative.run.as_deref());
    if task.title.trim().is_empty() {
        Err(EditError::NoTitle)
    } else if [task.work.command(), task.undo.as_deref(), alternative].iter().flatten().any(|run| run.contains('\0')) {
        Err(EditError::NulInCommand)
    } else {
        Ok(task)
    }
}

fn retire(draft: &mut Draft, task: TaskIx) {
    let gone = draft.tasks.remove(task.index());
    draft.retired_number = draft.retired_number.max(gone.id.number().unwrap_or(0));
    draft.issues.retain(|issue| !issue.tasks.contains(&gone.id));
    draft.settings.people.values_mut().for_each(|person| person.pinned_order.retain(|id| *id != gone.id));
}

fn by_hand(earlier: &TaskId, later: &TaskId, kind: EdgeKind) -> Edge {
    Edge::between(earlier.clone(), later.clone(), kind, Basis::Stated, BY_HAND)
}

fn joins(edge: &Edge, a: &TaskId, b: &TaskId) -> bool {
    (edge.from == *a && edge.to == *b) || (edge.from == *b && edge.to == *a)
}

fn renamed(edge: &Edge, old: &TaskId, new: &TaskId) -> Edge {
    let end = |id: &TaskId| if id == old { new.clone() } else { id.clone() };
    Edge { from: end(&edge.from), to: end(&edge.to), ..edge.clone() }
}

/// Adds edges, keeping one for each pair of tasks: the one that says more.
fn add_edges(edges: &mut Vec<Edge>, more: impl IntoIterator<Item = Edge>) {
    let ends = |edge: &Edge| (edge.ends().0.clone(), edge.ends().1.clone());
    let mut places: HashMap<_, _> = edges.iter().enumerate().map(|(place, edge)| (ends(edge), place)).collect();
    for new in more {
        let (earlier, later) = ends(&new);
        let reversed =
            places.get(&(later, earlier)).filter(|&&old| [edges[old].kind, new.kind].contains(&EdgeKind::Blocks));
        let Some(&place) = places.get(&ends(&new)).or(reversed) else {
            places.insert(ends(&new), edges.len());
            edges.push(new);
            continue;
        };
        match (edges[place].kind, new.kind) {
            (_, EdgeKind::Blocks) => {}
            // On success and on failure alike is no condition at all.
            (EdgeKind::Enables(old), EdgeKind::Enables(when)) if old != when => {
                edges[place].kind = EdgeKind::MustPrecede
            }
            (EdgeKind::Blocks, _) | (EdgeKind::MustPrecede | EdgeKind::MustFollow, EdgeKind::Enables(_)) => {
                places.remove(&ends(&edges[place]));
                places.insert(ends(&new), place);
                edges[place] = new;
            }
            _ => {}
        }
    }
}
