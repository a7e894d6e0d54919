//! The critical path and slack of a run in which nothing fails.

use super::graph::{Graph, Link};
use super::{Millis, Outcome, PerTask, Task, TaskIx};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// How long it can be late without delaying the end.
    pub slack: Millis,
    /// The longest path from its start to the end, itself included.
    pub ahead: Millis,
    pub(super) on_longest_path: bool,
    /// It runs only after a failure.
    pub failure_branch: bool,
}

/// Each task's timing, and the critical path.
pub fn measure(tasks: &[Task], graph: &Graph) -> (PerTask<Timing>, Vec<TaskIx>) {
    let mut timing = PerTask::filled(tasks.len(), Timing::default());
    let length = |task: TaskIx| tasks[task.index()].estimate.length();
    let mut finish = PerTask::filled(tasks.len(), Millis::ZERO);
    // The latest task that really ran on the way here, which a failure branch only passes on.
    let mut driver = PerTask::filled(tasks.len(), None);
    for &task in &graph.order {
        let not_taken = |earlier: TaskIx| timing[earlier].failure_branch;
        let unmet = |link: &Link| link.condition.is_some_and(|when| when == Outcome::Failure || not_taken(link.task));
        let failure_branch = graph.before[task].iter().any(unmet) || graph.waits_only_for(task, not_taken);
        let latest = graph.before[task].iter().rev().map(|link| link.task).max_by_key(|&earlier| finish[earlier]);
        driver[task] = latest.and_then(|earlier| if not_taken(earlier) { driver[earlier] } else { Some(earlier) });
        let start = latest.map_or(Millis::ZERO, |earlier| finish[earlier]);
        finish[task] = if failure_branch { start } else { start + length(task) };
        timing[task].failure_branch = failure_branch;
    }

    let end = finish.values().copied().max().unwrap_or_default();
    for &task in graph.order.iter().rev() {
        let beyond = graph.after[task].iter().map(|link| timing[link.task].ahead).max().unwrap_or_default();
        timing[task].ahead = if timing[task].failure_branch { beyond } else { beyond + length(task) };
        timing[task].slack = end - (finish[task] + beyond);
    }

    let ends_last = |task: &TaskIx| finish[*task] == end && !timing[*task].failure_branch;
    let is_leaf = |task: &TaskIx| graph.after[*task].iter().all(|link| timing[link.task].failure_branch);
    let last = graph.order.iter().copied().filter(ends_last).find(is_leaf).filter(|_| graph.cycles.is_empty());
    let mut path: Vec<TaskIx> = std::iter::successors(last, |&task| driver[task]).collect();
    path.reverse();
    path.iter().for_each(|&task| timing[task].on_longest_path = true);
    (timing, path)
}
