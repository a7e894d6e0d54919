//! Keeps track of what may happen next, so that no event costs a pass over the whole plan.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::followers::Followers;
use super::owner_queues::OwnerQueues;
use super::{Need, Progress, Run, TaskEvent, TaskState};
use crate::plan::{Link, Millis, Outcome, PerTask, Plan, TaskId, TaskIx};

/// Orders ready tasks: the longest path ahead first, then as written.
pub type Priority = (Reverse<Millis>, TaskIx);

/// Which queue a task is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Queue {
    None,
    Ready(Priority),
    /// Until its next attempt, or in a simulation until its scheduled start.
    BackingOff(Millis),
    /// With the time at which a simulation ends the attempt.
    Running(Millis),
    Automatic,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Queues {
    queue: PerTask<Queue>,
    undecided_inputs: PerTask<usize>,
    open_in_stage: Vec<usize>,
    by_owner: OwnerQueues,
    /// How many tasks under way each must not overlap. A ready task stays out of `by_owner` until there are none.
    conflicts: PerTask<usize>,
    backing_off: BTreeSet<(Millis, TaskIx)>,
    running: BTreeSet<(Millis, TaskIx)>,
    /// Events that are due and start no work.
    automatic: BTreeMap<TaskIx, TaskEvent>,
    /// How many failed tasks hold everything.
    aborting: usize,
    failed: usize,
    /// How many tasks are not taken or wait for a person.
    reconsiderable: usize,
    /// How many of each task's inputs put it in a failed task's failure branch, which runs even under an abort.
    handling: PerTask<u32>,
    pub followers: Option<Followers>,
    /// By the id of a `for_each` with an `at_once`: those of its tasks that are under way.
    instances_under_way: HashMap<TaskId, BTreeSet<TaskIx>>,
}

/// What a pending task's inputs allow.
pub(super) enum Readiness {
    Blocked,
    Ready,
    NotTaken { provisional: bool },
}

impl Queues {
    pub fn new(plan: &Plan) -> Self {
        Self {
            followers: Followers::of(plan),
            failed: 0,
            reconsiderable: 0,
            instances_under_way: HashMap::new(),
            queue: PerTask::filled(plan.len(), Queue::None),
            undecided_inputs: plan.indexes().map(|task| plan.waits_for(task).len()).collect(),
            open_in_stage: plan.stages().iter().map(|stage| stage.tasks.len()).collect(),
            by_owner: OwnerQueues::new(plan),
            conflicts: PerTask::filled(plan.len(), 0),
            backing_off: BTreeSet::new(),
            running: BTreeSet::new(),
            automatic: BTreeMap::new(),
            aborting: 0,
            handling: PerTask::filled(plan.len(), 0),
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

    pub fn has_automatic_event(&self) -> bool {
        !self.automatic.is_empty()
    }

    pub fn next_automatic_event(&self) -> Option<(TaskIx, &TaskEvent)> {
        self.automatic.first_key_value().map(|(&task, event)| (task, event))
    }

    pub fn stage_is_done(&self, stage: usize) -> bool {
        self.open_in_stage.get(stage) == Some(&0)
    }

    pub fn is_queued(&self, task: TaskIx) -> bool {
        matches!(self.queue[task], Queue::Ready(_) | Queue::BackingOff(_))
    }

    pub fn share_an_owner(&self, one: TaskIx, other: TaskIx) -> bool {
        self.by_owner.are_shared(one, other)
    }

    pub fn is_aborted(&self, task: TaskIx) -> bool {
        self.aborting > 0 && self.handling[task] == 0 && !self.is_follower(task)
    }

    /// Whether it is ready, backing off or running, or has an event due.
    pub fn is_in_any(&self, task: TaskIx) -> bool {
        self.queue[task] != Queue::None
    }

    pub fn has_failures(&self) -> bool {
        self.failed > 0
    }

    /// Whether a new outcome of one task could reset another. `closes_branch` if a failure is taken back.
    pub fn may_reset_others(&self, closes_branch: bool) -> bool {
        self.reconsiderable > 0 || closes_branch && self.failed > 1
    }

    pub fn is_follower(&self, task: TaskIx) -> bool {
        self.followers.as_ref().is_some_and(|followers| followers.runs_under_abort[task])
    }

    fn move_to(&mut self, task: TaskIx, queue: Queue) {
        match std::mem::replace(&mut self.queue[task], queue) {
            Queue::None => {}
            Queue::Ready(priority) => self.by_owner.leave(priority),
            Queue::BackingOff(until) => _ = self.backing_off.remove(&(until, task)),
            Queue::Running(due) => _ = self.running.remove(&(due, task)),
            Queue::Automatic => _ = self.automatic.remove(&task),
        }
        match queue {
            Queue::None | Queue::Automatic => {}
            Queue::Ready(_) if self.conflicts[task] > 0 => {}
            Queue::Ready(priority) => self.by_owner.join(priority),
            Queue::BackingOff(until) => _ = self.backing_off.insert((until, task)),
            Queue::Running(due) => _ = self.running.insert((due, task)),
        }
    }

    /// Updates the counters for a change of progress.
    fn recount(&mut self, plan: &Plan, tasks: &PerTask<TaskState>, task: TaskIx, from: Progress) {
        let to = tasks[task].progress;
        if let Some(followers) = &mut self.followers {
            followers.recount(plan, task, from, |task| tasks[task].progress);
        }
        let shift = |count: &mut usize, was: bool, is: bool| *count = *count + usize::from(is) - usize::from(was);
        shift(&mut self.open_in_stage[plan.stage_index(task)], !from.is_done(), !to.is_done());
        shift(&mut self.aborting, from.aborts(), to.aborts());
        shift(&mut self.failed, from.has_failed(), to.has_failed());
        let is_reconsiderable = |progress| matches!(progress, Progress::NotTaken { .. } | Progress::Waiting(_));
        shift(&mut self.reconsiderable, is_reconsiderable(from), is_reconsiderable(to));
        self.by_owner.recount(task, from.is_under_way(), to.is_under_way());
        for link in plan.excludes(task).iter().filter(|_| from.is_under_way() != to.is_under_way()) {
            shift(&mut self.conflicts[link.task], from.is_under_way(), to.is_under_way());
            match (self.queue[link.task], self.conflicts[link.task]) {
                (Queue::Ready(priority), 0) => self.by_owner.join(priority),
                (Queue::Ready(priority), _) => self.by_owner.leave(priority),
                _ => {}
            }
        }
        if let Some(instance) = plan[task].instance.as_ref().filter(|instance| instance.at_once.is_some()) {
            let under_way = self.instances_under_way.entry(instance.of.clone()).or_default();
            _ = if to.is_under_way() { under_way.insert(task) } else { under_way.remove(&task) };
        }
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
        let (was_aborting, had_failures) = (self.queues.aborting > 0, self.queues.has_failures());
        self.queues.recount(&self.plan, &self.tasks, task, before);
        if was_aborting != (self.queues.aborting > 0) {
            return self.requeue_all();
        }
        let plan = self.plan.clone();
        let handlers =
            if before.has_failed() != progress.has_failed() { self.recount_failure_branch(task) } else { Vec::new() };
        let later = if before.is_decided() || progress.is_decided() { plan.holds_up(task) } else { &[] };
        let changed = handlers.into_iter().chain([task]).chain(later.iter().map(|link| link.task));
        match &self.queues.followers {
            None => changed.for_each(|task| self.requeue(task)),
            Some(_) if had_failures == self.queues.has_failures() => self.update_followers(changed),
            Some(followers) => self.update_followers(changed.chain(followers.tasks.clone())),
        }
    }

    /// Works every queue out afresh, after a change to many tasks at once.
    pub(super) fn requeue_all(&mut self) {
        let plan = self.plan.clone();
        self.queues = Queues::new(&plan);
        for task in plan.indexes() {
            self.queues.recount(&plan, &self.tasks, task, Progress::Pending);
            if self.tasks[task].progress.has_failed() {
                self.recount_failure_branch(task);
            }
        }
        for &task in plan.order() {
            self.requeue(task);
            self.pass_marks_on(task);
        }
    }

    /// For a task that has just failed, or no longer has. Returns the tasks that joined or left a failure branch.
    fn recount_failure_branch(&mut self, task: TaskIx) -> Vec<TaskIx> {
        let has_failed = self.tasks[task].progress.has_failed();
        let (mut changed, mut pending) = (Vec::new(), Vec::from_iter(self.plan.failure_handlers(task)));
        while let Some(task) = pending.pop() {
            let count = &mut self.queues.handling[task];
            *count = if has_failed { *count + 1 } else { *count - 1 };
            if *count == u32::from(has_failed) {
                changed.push(task);
                pending.extend(self.plan.holds_up(task).iter().map(|link| link.task));
            }
        }
        changed
    }

    pub(super) fn requeue(&mut self, task: TaskIx) {
        let state = &self.tasks[task];

        let (queue, automatic) = match state.progress {
            Progress::Running => (Queue::Running(self.simulated_end(task)), None),
            Progress::Claimed => (Queue::Automatic, Some(TaskEvent::Verifying)),
            Progress::Pending => match (self.readiness(task), state.retry_at.max(self.scheduled_start(task))) {
                (Readiness::Blocked, _) => (Queue::None, None),
                (Readiness::NotTaken { provisional }, _) => {
                    (Queue::Automatic, Some(TaskEvent::NotTaken { provisional }))
                }
                (Readiness::Ready, _) if self.needs_approval(task) => {
                    (Queue::Automatic, Some(TaskEvent::Asked(Need::Approval)))
                }
                (Readiness::Ready, Some(at)) if at > self.clock => (Queue::BackingOff(at), None),
                (Readiness::Ready, _) => (Queue::Ready(self.priority(task)), None),
            },
            _ => (Queue::None, None),
        };
        self.queues.move_to(task, queue);
        self.queues.automatic.extend(automatic.map(|event| (task, event)));
    }

    pub(super) fn end_backoffs(&mut self) {
        while let Some(&(_, task)) = self.queues.backing_off.first().filter(|(until, _)| *until <= self.clock) {
            self.requeue(task);
        }
    }

    pub(super) fn readiness(&self, task: TaskIx) -> Readiness {
        let inputs = self.plan.waits_for(task);
        if let Some(followers) = self.queues.followers.as_ref().filter(|followers| followers.inputs[task].all > 0) {
            return match self.readiness_after_endings(followers, task) {
                Readiness::Ready if self.queues.undecided_inputs[task] == followers.inputs[task].undecided as usize => {
                    let others: Vec<Link> = inputs.iter().filter(|link| !self.plan.is_always(link)).copied().collect();
                    self.readiness_after(task, &others)
                }
                Readiness::Ready => Readiness::Blocked,
                other => other,
            };
        }
        if self.queues.undecided_inputs[task] > 0 { Readiness::Blocked } else { self.readiness_after(task, inputs) }
    }

    /// What these inputs allow, all of which have an outcome.
    fn readiness_after(&self, task: TaskIx, inputs: &[Link]) -> Readiness {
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
        let is_not_taken = |input| matches!(progress(input), Progress::NotTaken { .. });
        if ruled_out || inputs.len() == self.plan.waits_for(task).len() && self.plan.waits_only_for(task, is_not_taken)
        {
            return Readiness::NotTaken { provisional };
        }
        // A failed input holds the task, unless the task waits for it only by way of its branches.
        let failed = |input: TaskIx| progress(input).has_failed();
        let held = inputs
            .iter()
            .any(|link| link.condition.is_none() && failed(link.task) && !self.follows_handler(task, link.task));
        let held =
            held || inputs.iter().any(|link| link.condition.is_none() && self.follows_unfinished_work(link.task));
        if provisional || held || self.queues.is_aborted(task) { Readiness::Blocked } else { Readiness::Ready }
    }

    pub fn is_handled(&self, task: TaskIx) -> bool {
        self.plan.failure_handlers(task).next().is_some()
    }

    fn follows_handler(&self, task: TaskIx, failed: TaskIx) -> bool {
        self.queues.handling[task] > 0
            && (self.plan.failure_handlers(failed).any(|handler| handler == task)
                || self.plan.leads_to(self.plan.failure_handlers(failed), task))
    }

    pub(super) fn priority(&self, task: TaskIx) -> Priority {
        let urgency = match self.schedule() {
            Some(schedule) => Millis((self.plan.len() - schedule.rank(task)) as u64),
            None if self.written_order => Millis::ZERO,
            None => self.plan.timing(task).ahead,
        };
        (Reverse(urgency), task)
    }

    /// A task under way that must not overlap this one.
    pub(super) fn conflicting_task(&self, task: TaskIx) -> Option<TaskIx> {
        let mut excluded = self.plan.excludes(task).iter().map(|link| link.task);
        let at_once = || {
            let instance = self.plan[task].instance.as_ref()?;
            self.queues.instances_under_way.get(&instance.of)?.iter().nth(instance.at_once?.get() - 1).copied()
        };
        excluded
            .find(|&other| self.tasks[other].progress.is_under_way())
            .or_else(at_once)
            .or_else(|| self.cleanup_under_way(task))
    }

    pub(super) fn is_unobstructed(&self, task: TaskIx) -> bool {
        self.queues.by_owner.is_free_for(task) && self.conflicting_task(task).is_none()
    }

    /// Every task that could start now, in no particular order.
    pub fn ready(&self) -> impl Iterator<Item = TaskIx> {
        self.queues.by_owner.ready().filter(|&task| self.conflicting_task(task).is_none())
    }

    /// The task that should start next, if a job is free.
    pub(super) fn best_ready(&self, now: Millis) -> Option<TaskIx> {
        let backed_off = self.queues.backing_off.iter().take_while(|(until, _)| *until <= now).map(|&(_, task)| task);
        let is_in_hours = |task| self.next_opening(task, now) == now;
        let first_ready = self.queues.by_owner.best(|task| self.conflicting_task(task).is_none() && is_in_hours(task));
        backed_off
            .filter(|&task| self.is_unobstructed(task) && is_in_hours(task))
            .chain(first_ready)
            .min_by_key(|&task| self.priority(task))
    }
}
