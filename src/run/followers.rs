//! What the tasks with an `always` edge need to know of the tasks around them, updated event by event.

use std::collections::BTreeSet;

use super::Progress;
use crate::plan::{Link, PerTask, Plan, TaskIx};

/// A mark that each task passes on to its neighbours on one side. A change goes only as far as it changes a mark.
#[derive(Clone, Debug, PartialEq)]
pub struct Marks {
    passes_on: PerTask<bool>,
    received: PerTask<u32>,
}

impl Marks {
    fn none(tasks: usize) -> Self {
        Self { passes_on: PerTask::filled(tasks, false), received: PerTask::filled(tasks, 0) }
    }

    /// Whether a marked task leads here.
    pub fn reach(&self, task: TaskIx) -> bool {
        self.received[task] > 0
    }

    /// If this returns true, the tasks of `onward` must be set again in their turn.
    pub fn set(&mut self, task: TaskIx, is_marked: bool, onward: &[Link]) -> bool {
        let passes_on = is_marked || self.reach(task);
        let has_changed = std::mem::replace(&mut self.passes_on[task], passes_on) != passes_on;
        for link in onward.iter().filter(|_| has_changed) {
            self.received[link.task] = self.received[link.task] + u32::from(passes_on) - u32::from(!passes_on);
        }
        has_changed
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AlwaysInputs {
    pub all: u32,
    pub undecided: u32,
    /// Those with no condition that are not done.
    pub unfinished: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Followers {
    /// The tasks with an `always` edge, each after those that it waits for.
    pub tasks: Vec<TaskIx>,
    /// Those, and the failure branches that they begin.
    pub runs_under_abort: PerTask<bool>,
    pub inputs: PerTask<AlwaysInputs>,
    /// Goes forwards from each task that may still start or end.
    pub moving: Marks,
    /// Goes forwards from each task that has an attempt.
    pub begun: Marks,
    /// Goes backwards from each follower that is no longer pending.
    ended: Marks,
    /// The followers under way before which a task may still start.
    pub overtaken: BTreeSet<TaskIx>,
}

impl Followers {
    /// For a run in which every task is pending. `None` if the plan has no `always` edge.
    pub fn of(plan: &Plan) -> Option<Self> {
        plan.edges().iter().find(|edge| edge.always)?;
        let count = |task: TaskIx| {
            let links = plan.waits_for(task).iter().filter(|link| plan.is_always(link));
            let (all, unfinished) = (links.clone().count(), links.filter(|link| link.condition.is_none()).count());
            AlwaysInputs { all: all as u32, undecided: all as u32, unfinished: unfinished as u32 }
        };
        let inputs: PerTask<AlwaysInputs> = plan.indexes().map(count).collect();
        let tasks: Vec<TaskIx> = plan.order().iter().copied().filter(|&task| inputs[task].all > 0).collect();
        let later = plan.descendants(tasks.iter().copied().filter(|&task| !plan.is_cleanup(task)));
        let is_exempt = |task: TaskIx| inputs[task].all > 0 || later[task] && plan.timing(task).failure_branch;
        let runs_under_abort = plan.indexes().map(is_exempt).collect();
        let [moving, begun, ended] = std::array::from_fn(|_| Marks::none(plan.len()));
        Some(Self { tasks, runs_under_abort, inputs, moving, begun, ended, overtaken: BTreeSet::new() })
    }

    pub fn has_ended_after(&self, task: TaskIx) -> bool {
        self.ended.reach(task)
    }

    /// Takes in a change of one task's progress. `progress` gives every task's, after the change.
    pub fn recount(&mut self, plan: &Plan, task: TaskIx, from: Progress, progress: impl Fn(TaskIx) -> Progress) {
        let to = progress(task);
        let shift = |count: &mut u32, was: bool, is: bool| *count = *count + u32::from(is) - u32::from(was);
        for link in plan.holds_up(task).iter().filter(|link| plan.is_always(link)) {
            let inputs = &mut self.inputs[link.task];
            shift(&mut inputs.undecided, !from.is_decided(), !to.is_decided());
            if link.condition.is_none() {
                shift(&mut inputs.unfinished, !from.is_done(), !to.is_done());
            }
        }
        let mut pending = vec![task];
        while let Some(task) = pending.pop() {
            let has_ended = self.inputs[task].all > 0 && progress(task) != Progress::Pending;
            if self.ended.set(task, has_ended, plan.waits_for(task)) {
                pending.extend(plan.waits_for(task).iter().map(|link| link.task));
            }
        }
    }
}
