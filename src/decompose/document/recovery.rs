//! Rollback and troubleshooting steps lie off the normal path, and are offered after a failure.

use crate::plan::{Basis, Draft, Edge, EdgeKind, Outcome, Task, TaskId};

/// A task can follow only one failure, so each step that may fail needs its own copy. No more than this are made.
const MOST_COPIES: usize = 8;

/// Adds the tasks, which are in written order. None of their commands runs without approval.
pub fn add(draft: &mut Draft, recovery: Vec<Task>) {
    let Some(first) = recovery.first() else { return };
    let has_commands = draft.tasks.iter().any(|task| task.work.command().is_some());
    let mut watched: Vec<usize> =
        (0..draft.tasks.len()).filter(|&task| draft.tasks[task].work.command().is_some()).collect();
    if !has_commands {
        watched.extend(draft.tasks.len().checked_sub(1));
    }
    if watched.len() * recovery.len() > MOST_COPIES {
        let section = first.group.first().unwrap_or(&first.title);
        for task in watched.drain(..watched.len().saturating_sub(1)) {
            draft.tasks[task].notes.push(format!("If it fails, see \"{section}\""));
        }
    }
    for &failed in &watched {
        let failed = draft.tasks[failed].id.clone();
        let mut previous: Option<(TaskId, &[String])> = None;
        for task in &recovery {
            let id = TaskId::numbered(draft.tasks.len() + 1);
            let (earlier, kind, reason) = match previous.take().filter(|(_, group)| *group == task.group) {
                Some((previous, _)) => (previous, EdgeKind::MustPrecede, "the document gives its steps in this order"),
                None => {
                    (failed.clone(), EdgeKind::Enables(Outcome::Failure), "its section says what to do after a failure")
                }
            };
            draft.edges.push(Edge::between(earlier, id.clone(), kind, Basis::Stated, reason));
            let title = if watched.len() > 1 {
                format!("{} (if {} fails)", task.title, failed.mention())
            } else {
                task.title.clone()
            };
            draft.tasks.push(Task { id: id.clone(), title, approve: task.work.command().is_some(), ..task.clone() });
            previous = Some((id, &task.group));
        }
    }
}
