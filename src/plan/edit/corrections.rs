//! Keeps a person's corrections when the text that they correct is changed and read again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::rebase::{Conflict, Side, label, merged, says_the_same};
use crate::plan::{Draft, Edge, Issue, Plan, Task, TaskId};

/// How a stored plan differs from what its text says.
pub struct Corrections {
    corrected: Arc<Plan>,
    /// What the text says, under the ids of the corrected plan.
    read: Plan,
    /// The ids that stand in `read` for the tasks that were deleted.
    deleted: Vec<TaskId>,
    /// The other parts of each task that was split, in order.
    parts: HashMap<TaskId, Vec<TaskId>>,
}

pub struct Replanned {
    pub plan: Plan,
    /// What both the text and a correction changed.
    pub conflicts: Vec<Conflict>,
}

impl Corrections {
    /// `read` is a new reading of the corrected plan's own intention.
    pub fn of(corrected: Arc<Plan>, mut read: Draft) -> Self {
        // A correction keeps a task's span. Several tasks may share one, so the title counts first.
        let keys: [fn(&Task) -> Option<String>; 3] = [
            |task| Some(format!("{:?}{}", task.span?, task.title)),
            |task| Some(format!("{:?}{:?}", task.span?, task.origin)),
            |task| Some(task.title.clone()),
        ];
        let (mut ids, mut unmatched) = (HashMap::new(), Vec::from_iter(corrected.tasks()));
        for key in keys {
            let mut waiting = HashMap::<_, Vec<&TaskId>>::new();
            for task in read.tasks.iter().rev().filter(|task| !ids.contains_key(&task.id)) {
                waiting.entry(key(task)).or_default().push(&task.id);
            }
            waiting.remove(&None);
            unmatched.retain(|task| {
                let found = waiting.get_mut(&key(task)).and_then(Vec::pop);
                found.map(|id| ids.insert(id.clone(), task.id.clone())).is_none()
            });
        }
        let matched: HashSet<&TaskId> = ids.values().collect();
        let first_parts = corrected.tasks().iter().filter(|task| matched.contains(&task.id));
        let first_parts: HashMap<_, _> = first_parts.filter_map(|task| Some((task.span?.range(), &task.id))).collect();
        let mut parts = HashMap::<TaskId, Vec<TaskId>>::new();
        for (part, &first) in unmatched.iter().filter_map(|part| Some((part, first_parts.get(&part.span?.range())?))) {
            parts.entry(first.clone()).or_default().push(part.id.clone());
        }
        let mut deleted = Vec::new();
        for task in &read.tasks {
            ids.entry(task.id.clone()).or_insert_with(|| {
                // No stored id holds a line break.
                deleted.push(TaskId::from(format!("\n{}", task.id).as_str()));
                deleted[deleted.len() - 1].clone()
            });
        }
        read.rename(&ids);
        read.retired_number = corrected.draft().highest_number();
        Self { corrected, read: read.into(), deleted, parts }
    }

    pub fn are_of(&self, plan: &Arc<Plan>) -> bool {
        Arc::ptr_eq(&self.corrected, plan)
    }

    /// Whether `changed` is a reading of the same text with changes, and not of another text.
    pub fn bear_on(&self, changed: &Draft) -> bool {
        changed.has_subject_of(self.read.draft()) || changed.has_subject_of(self.corrected.draft())
    }

    /// The reading of the changed text, with every correction to a task that is still in it.
    /// Where both changed one thing the correction stands, except in the conflicts that `text_wins` lists.
    pub fn applied_to(&self, mut changed: Draft, text_wins: &[Conflict]) -> Result<Replanned, Conflict> {
        let mut conflicts = Vec::new();
        let mut decide = |conflict: Conflict| {
            let side = if text_wins.contains(&conflict) { Side::Ours } else { Side::Theirs };
            if !conflicts.contains(&conflict) {
                conflicts.push(conflict);
            }
            side
        };
        changed.adopt_ids_of(self.read.draft());
        changed.tasks.iter_mut().for_each(|task| self.keep_corrected_guesses(task));
        let (mut read, mut changed) = (self.read.clone(), Plan::from(changed));
        for id in &self.deleted {
            let rewritten = self.read.task(id).zip(changed.task(id)).filter(|(old, new)| !says_the_same(old, new));
            let named = |task: &Task| label(&Task { id: task.title.as_str().into(), ..task.clone() });
            if rewritten.is_some_and(|(_, new)| decide(Conflict::Removed(named(new))) == Side::Ours) {
                let mut draft = changed.draft;
                draft.rename(&[(id.clone(), draft.fresh_id())].into());
                changed = draft.into();
            }
            [read, changed] = [read, changed].map(|plan| without(plan, id));
        }
        let mut draft = merged([&read, &changed, &self.corrected], &changed, &mut |conflict| {
            // What is left to remove is what the text no longer holds, and its corrections go with it.
            Ok(match conflict {
                Conflict::Removed(_) | Conflict::Order => Side::Ours,
                conflict => decide(conflict),
            })
        })?;
        self.follow_splits(&mut draft);
        let is_gone = |id: &TaskId| read.task(id).is_some() && changed.task(id).is_none();
        draft.edges.retain(|edge| !is_gone(&edge.from) && !is_gone(&edge.to));
        draft.issues.retain(|issue| !self.has_dismissed(issue));
        Ok(Replanned { plan: self.corrected.followed_by(draft), conflicts })
    }

    /// The text does not state what is inferred from a title, so a new guess never contests a correction.
    fn keep_corrected_guesses(&self, task: &mut Task) {
        let Some((read, corrected)) = self.read.task(&task.id).zip(self.corrected.task(&task.id)) else { return };
        if task.estimate.is_guess() && corrected.estimate != read.estimate {
            task.estimate = read.estimate;
        }
        if corrected.direction != read.direction {
            task.direction = read.direction;
        }
        if corrected.outputs != read.outputs {
            task.outputs.clone_from(&read.outputs);
        }
    }

    /// The parts of a task stay with its words, and what now waits for it waits for the last of them.
    fn follow_splits(&self, draft: &mut Draft) {
        for (first, parts) in &self.parts {
            let span = draft.tasks.iter().find(|task| task.id == *first).and_then(|task| task.span);
            draft.tasks.iter_mut().filter(|task| parts.contains(&task.id)).for_each(|part| part.span = span);
            let is_new = |edge: &&mut Edge| edge.ends().0 == first && self.corrected.task(edge.ends().1).is_none();
            for (edge, last) in draft.edges.iter_mut().filter(is_new).zip(parts.last().into_iter().cycle()) {
                *edge = super::renamed(edge, first, last);
            }
        }
    }

    fn has_dismissed(&self, issue: &Issue) -> bool {
        let has = |plan: &Plan| plan.draft().issues.iter().any(|other| other.message == issue.message);
        has(&self.read) && !has(&self.corrected)
    }
}

/// What waited for the task then waits for what it waited for, as after any deletion.
fn without(plan: Plan, id: &TaskId) -> Plan {
    let Some(task) = plan.find(id.as_str()) else { return plan };
    Plan::from(plan.without_task(task).unwrap_or_else(|_| {
        let mut draft = plan.draft().clone();
        draft.tasks.remove(task.index());
        draft.edges.retain(|edge| !edge.touches(id));
        draft
    }))
}
