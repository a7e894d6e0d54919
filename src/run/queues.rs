//! Keeps track of what may happen next, so that no event costs a pass over the whole plan.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::lanes::Lanes;
use super::{Mode, Need, Progress, Run, TaskEvent};
use crate::plan::{Millis, Outcome, PerTask, Plan, TaskIx};

/// Orders ready tasks: the longest path ahead first, then as written.
pub type Priority = (Reverse<Millis>, TaskIx);

/// Which queue a task is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Nowhere,
    Ready(Priority),
    BackingOff(Millis),
    /// With the time at which a simulation ends the attempt.
    Running(Millis),
    Chore,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Queues {
    place: PerTask<Place>,
    undecided_inputs: PerTask<usize>,
    open_in_stage: Vec<usize>,
    lanes: Lanes,
    backing_off: BTreeSet<(Millis, TaskIx)>,
    running: BTreeSet<(Millis, TaskIx)>,
    /// Events that are due and start no work.
    chores: BTreeMap<TaskIx, TaskEvent>,
    /// How many failed tasks hold everything.
    aborting: usize,
    /// The failure branches of the tasks that have failed, which run even under an abort.
    handling: PerTask<bool>,
}

pub(super) enum Gate {
    Closed,
    Open,
    NotTaken { provisional: bool },
}

impl Queues {
    pub fn new(plan: &Plan) -> Self {
        Self {
            place: PerTask::filled(plan.len(), Place::Nowhere),
            undecided_inputs: plan.indexes().map(|task| plan.waits_for(task).len()).collect(),
            open_in_stage: plan.stages().iter().map(|stage| stage.tasks.len()).collect(),
            lanes: Lanes::new(plan),
            backing_off: BTreeSet::new(),
            running: BTreeSet::new(),
            chores: BTreeMap::new(),
            aborting: 0,
            handling: PerTask::filled(plan.len(), false),
        }
    }

    pub fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn running(&self) -> &BTreeSet<(Millis, TaskIx)> {
        &self.running
    }

    pub fn backing_off(&self) -> &BTreeSet<(Millis, TaskIx)> {
        &self.backing_off
    }

    pub fn next_retry(&self) -> Option<Millis> {
        self.backing_off.first().map(|&(at, _)| at)
    }

    pub fn has_chores(&self) -> bool {
        !self.chores.is_empty()
    }

    pub fn next_chore(&self) -> Option<(TaskIx, &TaskEvent)> {
        self.chores.first_key_value().map(|(&task, event)| (task, event))
    }

    pub fn stage_is_done(&self, stage: usize) -> bool {
        self.open_in_stage.get(stage) == Some(&0)
    }

    pub fn is_queued(&self, task: TaskIx) -> bool {
        matches!(self.place[task], Place::Ready(_) | Place::BackingOff(_))
    }

    pub fn is_aborted(&self, task: TaskIx) -> bool {
        self.aborting > 0 && !self.handling[task]
    }

    fn move_to(&mut self, task: TaskIx, place: Place) {
        match std::mem::replace(&mut self.place[task], place) {
            Place::Nowhere => {}
            Place::Ready(priority) => self.lanes.leave(priority),
            Place::BackingOff(until) => _ = self.backing_off.remove(&(until, task)),
            Place::Running(due) => _ = self.running.remove(&(due, task)),
            Place::Chore => _ = self.chores.remove(&task),
        }
        match place {
            Place::Nowhere | Place::Chore => {}
            Place::Ready(priority) => self.lanes.join(priority),
            Place::BackingOff(until) => _ = self.backing_off.insert((until, task)),
            Place::Running(due) => _ = self.running.insert((due, task)),
        }
    }

    /// Brings the counters in line with a change of progress.
    fn recount(&mut self, plan: &Plan, task: TaskIx, from: Progress, to: Progress) {
        let shift = |count: &mut usize, was: bool, is: bool| *count = *count + usize::from(is) - usize::from(was);
        shift(&mut self.open_in_stage[plan.stage_index(task)], !from.is_done(), !to.is_done());
        shift(&mut self.aborting, from.aborts(), to.aborts());
        self.lanes.recount(task, from.is_under_way(), to.is_under_way());
        if from.is_decided() != to.is_decided() {
            for link in plan.holds_up(task) {
                shift(&mut self.undecided_inputs[link.task], !from.is_decided(), !to.is_decided());
            }
        }
    }
}

impl Run {
    /// The one place where a task's progress changes.
    pub(super) fn set_progress(&mut self, task: TaskIx, progress: Progress) {
        let before = std::mem::replace(&mut self.tasks[task].progress, progress);
        if progress.is_done() {
            self.tasks[task].settled_after = self.events;
        }
        let was_aborting = self.queues.aborting > 0;
        self.queues.recount(&self.plan, task, before, progress);
        if was_aborting != (self.queues.aborting > 0) || before.has_failed() && self.is_handled(task) {
            return self.requeue_all();
        }
        if progress.has_failed() {
            self.open_failure_branch(task).into_iter().for_each(|handler| self.requeue(handler));
        }
        self.requeue(task);
        if before.is_decided() || progress.is_decided() {
            let plan = self.plan.clone();
            plan.holds_up(task).iter().for_each(|link| self.requeue(link.task));
        }
    }

    /// Works every queue out afresh, after a change to many tasks at once.
    pub(super) fn requeue_all(&mut self) {
        let plan = self.plan.clone();
        self.queues = Queues::new(&plan);
        for task in plan.indexes() {
            self.queues.recount(&plan, task, Progress::Pending, self.tasks[task].progress);
            if self.tasks[task].progress.has_failed() {
                self.open_failure_branch(task);
            }
        }
        plan.indexes().for_each(|task| self.requeue(task));
    }

    /// Marks what handles the task's failure, and returns what was not marked before.
    fn open_failure_branch(&mut self, failed: TaskIx) -> Vec<TaskIx> {
        let (mut opened, mut pending) = (Vec::new(), self.failure_handlers(failed).collect::<Vec<_>>());
        while let Some(task) = pending.pop() {
            if !std::mem::replace(&mut self.queues.handling[task], true) {
                opened.push(task);
                pending.extend(self.plan.holds_up(task).iter().map(|link| link.task));
            }
        }
        opened
    }

    pub(super) fn requeue(&mut self, task: TaskIx) {
        let state = &self.tasks[task];
        let needs_approval = self.plan[task].approve && !state.approved && self.mode != Mode::Simulated;
        let (place, chore) = match state.progress {
            Progress::Running => (Place::Running(self.simulated_end(task)), None),
            Progress::Claimed => (Place::Chore, Some(TaskEvent::Verifying)),
            Progress::Pending => match (self.gate(task), state.retry_at) {
                (Gate::Closed, _) => (Place::Nowhere, None),
                (Gate::NotTaken { provisional }, _) => (Place::Chore, Some(TaskEvent::NotTaken { provisional })),
                (Gate::Open, _) if needs_approval => (Place::Chore, Some(TaskEvent::Asked(Need::Approval))),
                (Gate::Open, Some(at)) if at > self.clock => (Place::BackingOff(at), None),
                (Gate::Open, _) => (Place::Ready(self.priority(task)), None),
            },
            _ => (Place::Nowhere, None),
        };
        self.queues.move_to(task, place);
        self.queues.chores.extend(chore.map(|event| (task, event)));
    }

    pub(super) fn end_backoffs(&mut self) {
        while let Some(&(_, task)) = self.queues.backing_off.first().filter(|(until, _)| *until <= self.clock) {
            self.requeue(task);
        }
    }

    pub(super) fn gate(&self, task: TaskIx) -> Gate {
        if self.queues.undecided_inputs[task] > 0 {
            return Gate::Closed;
        }
        let inputs = self.plan.waits_for(task);
        let progress = |input: TaskIx| self.tasks[input].progress;
        let unsettled = |input: TaskIx| match progress(input) {
            Progress::Failed { .. } => !self.is_handled(input),
            other => other == Progress::NotTaken { provisional: true },
        };
        let meets = |input: TaskIx, outcome: Outcome| match progress(input) {
            Progress::Completed => outcome == Outcome::Success,
            Progress::Failed { .. } => outcome == Outcome::Failure,
            Progress::Skipped => outcome == Outcome::Failure && self.tasks[input].failure.is_some(),
            _ => false,
        };
        let provisional = inputs.iter().any(|link| unsettled(link.task));
        let ruled_out = inputs.iter().any(|link| link.condition.is_some_and(|outcome| !meets(link.task, outcome)));
        if ruled_out || self.plan.waits_only_for(task, |input| matches!(progress(input), Progress::NotTaken { .. })) {
            return Gate::NotTaken { provisional };
        }
        // A failed input holds the task, unless the task waits for it only by way of its branches.
        let failed = |input: TaskIx| progress(input).has_failed();
        let held = inputs
            .iter()
            .any(|link| link.condition.is_none() && failed(link.task) && !self.follows_handler(task, link.task));
        if provisional || held || self.queues.is_aborted(task) { Gate::Closed } else { Gate::Open }
    }

    fn failure_handlers(&self, task: TaskIx) -> impl Iterator<Item = TaskIx> {
        let on_failure = self.plan.holds_up(task).iter().filter(|link| link.condition == Some(Outcome::Failure));
        on_failure.map(|link| link.task)
    }

    pub fn is_handled(&self, task: TaskIx) -> bool {
        self.failure_handlers(task).next().is_some()
    }

    fn follows_handler(&self, task: TaskIx, failed: TaskIx) -> bool {
        self.queues.handling[task]
            && (self.failure_handlers(failed).any(|handler| handler == task)
                || self.plan.descendants(self.failure_handlers(failed))[task])
    }

    pub(super) fn priority(&self, task: TaskIx) -> Priority {
        (Reverse(if self.written_order { Millis::ZERO } else { self.plan.timing(task).ahead }), task)
    }

    /// A task under way that must not overlap this one.
    pub(super) fn rival(&self, task: TaskIx) -> Option<TaskIx> {
        self.plan.excludes(task).iter().map(|link| link.task).find(|&other| self.tasks[other].progress.is_under_way())
    }

    pub(super) fn has_room(&self, task: TaskIx) -> bool {
        self.queues.lanes.is_free_for(task) && self.rival(task).is_none()
    }

    /// Every task that could start now, in no particular order.
    pub fn ready(&self) -> impl Iterator<Item = TaskIx> {
        self.queues.lanes.ready().filter(|&task| self.rival(task).is_none())
    }

    /// The task that should start next, if a job is free.
    pub(super) fn best_ready(&self, now: Millis) -> Option<TaskIx> {
        let rested = self.queues.backing_off.iter().take_while(|(until, _)| *until <= now).map(|&(_, task)| task);
        let leader = self.queues.lanes.best(|task| self.rival(task).is_none());
        rested.filter(|&task| self.has_room(task)).chain(leader).min_by_key(|&task| self.priority(task))
    }
}
