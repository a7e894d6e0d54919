//! Rollback and troubleshooting steps lie off the normal path, and are offered after a failure.

use std::collections::HashSet;

use crate::plan::{Basis, Draft, Edge, EdgeKind, Outcome, Task, TaskId};

/// Adds the tasks, which are in written order. None of their commands runs without approval.
pub fn add(draft: &mut Draft, recovery: Vec<Task>, cleanups: &HashSet<TaskId>) {
    // A clean-up succeeds after a failure too, so its outcome says nothing.
    let last = draft.tasks.iter().rfind(|task| !cleanups.contains(&task.id)).or(draft.tasks.last());
    let Some(last) = last.map(|last| last.id.clone()) else { return };
    let mut previous: Option<(TaskId, Vec<String>)> = None;
    for task in recovery {
        let edge = |earlier, kind, reason| Edge::between(earlier, task.id.clone(), kind, Basis::Stated, reason);
        draft.edges.push(match previous.take().filter(|(_, group)| *group == task.group) {
            Some((previous, _)) => edge(previous, EdgeKind::MustPrecede, "the document gives its steps in this order"),
            None => Edge {
                always: true,
                ..edge(last.clone(), EdgeKind::Enables(Outcome::Failure), "its section says what to do after a failure")
            },
        });
        previous = Some((task.id.clone(), task.group.clone()));
        draft.tasks.push(Task { approve: task.work.command().is_some(), ..task });
    }
}
