//! A run's state, and that of each of its tasks.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::queues::Queues;
use super::{AttemptId, Failure, Fault, FaultRate, Mode, Progress, ShellState, Status, Stop};
use crate::plan::{Alternative, Baseline, Millis, PerTask, Plan, PlanId, Schedule, StageId, TaskIx, Work};

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptResult {
    /// The work and its checks passed.
    Succeeded,
    /// A person did the task in place of an attempt.
    ByHand,
    /// The work or a check failed, or it timed out.
    Failed,
    /// A crash, a signal, a cancel or a rollback cut it off.
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub start: Millis,
    pub end: Option<(Millis, AttemptResult)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskState {
    pub progress: Progress,
    pub attempts: Vec<Attempt>,
    /// Failed attempts of the current budget.
    pub spent: u8,
    pub retry_at: Option<Millis>,
    /// The alternative in use.
    pub alternative: Option<Alternative>,
    pub failure: Option<Failure>,
    pub fault: Option<Fault>,
    /// Its fault was cleared, so it draws no random ones either.
    pub(super) fault_cleared: bool,
    pub(super) approved: bool,
    pub stopping: Option<Stop>,
    pub(super) undo_wanted: bool,
    pub(super) started_in_cancel: bool,

    /// How many events the run had when the task was done, which orders undos.
    pub(super) settled_after: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub stage: StageId,
    pub at: Millis,
    /// Its event's index in the journal.
    pub event: usize,
    pub superseded: bool,
}

/// Where a rollback stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undoing {
    /// No undo is running: the next one starts, or the rollback ends.
    Next,
    /// This task's undo is running.
    Running(TaskIx),
    /// This task's undo failed with this message, and a person must retry or skip it.
    Failed(TaskIx, String),
}

/// What the run as a whole is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Ready tasks may start.
    Going,
    /// Running tasks finish, and none starts.
    Paused,
    /// Running tasks are stopped, then the stages after `to` are undone. `None` is the start.
    RollingBack { to: Option<StageId>, undoing: Undoing },
    /// Running tasks are being stopped.
    Cancelling,
    /// Ended by a cancel.
    Cancelled,
    /// Ended with every stage done.
    Completed,
}

/// A run after some number of events. Only [`Run::apply`] changes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub(super) plan: Arc<Plan>,
    pub(super) plan_id: PlanId,
    pub(super) mode: Mode,
    pub(super) jobs: Option<NonZeroUsize>,
    /// A real run of one job at a time follows the text, as a person reading it would.
    pub(super) written_order: bool,
    /// Nobody has set a number of jobs, so the tasks of one `for_each` share the job, as many as its `at_once`.
    pub(super) shares_job: bool,
    pub(super) is_stepping: bool,
    /// What was set after the start.
    pub(super) variables: BTreeMap<String, String>,
    /// In the order in which they were made.
    pub(super) shell_changes: Vec<(AttemptId, Arc<ShellState>)>,
    /// A simulation does, but not the look ahead of another kind of run, whose clock began at another moment.
    pub(super) follows_schedule: bool,
    pub(super) baseline: Option<Arc<Baseline>>,
    pub(super) fault_rate: FaultRate,
    pub(super) clock: Millis,
    pub(super) events: usize,
    pub(super) phase: Phase,
    pub(super) tasks: PerTask<TaskState>,
    pub(super) checkpoints: Vec<Checkpoint>,
    /// How many stages have a checkpoint that is not superseded.
    pub(super) stages_saved: usize,
    /// A task whose scripted failures are used up.
    pub(super) exhausted_fault: Option<TaskIx>,
    pub(super) queues: Queues,
}

impl Run {
    pub fn new(plan_id: PlanId, plan: Arc<Plan>, mode: Mode) -> Self {
        let mut run = Self {
            tasks: PerTask::filled(plan.len(), TaskState::default()),
            queues: Queues::new(&plan),
            plan,
            plan_id,
            mode,
            jobs: (mode == Mode::Real).then_some(NonZeroUsize::MIN),
            written_order: mode == Mode::Real,
            shares_job: mode == Mode::Real,
            is_stepping: false,
            variables: BTreeMap::new(),
            shell_changes: Vec::new(),
            follows_schedule: mode == Mode::Simulated,
            baseline: None,
            fault_rate: FaultRate::default(),
            clock: Millis::ZERO,
            events: 0,
            phase: Phase::Going,
            checkpoints: Vec::new(),
            stages_saved: 0,
            exhausted_fault: None,
        };
        run.requeue_all();
        run
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    pub fn plan_id(&self) -> PlanId {
        self.plan_id
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The schedule that a simulation of a dated plan follows.
    pub fn schedule(&self) -> Option<&Schedule> {
        self.follows_schedule.then(|| self.plan.planned_schedule()).flatten()
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.baseline.as_deref()
    }

    /// People report their work on a dated plan, so what counts is when they say it happened, not the run's clock.
    pub fn is_tracking(&self) -> bool {
        self.mode == Mode::Reported && self.plan.is_dated()
    }

    pub fn jobs(&self) -> Option<NonZeroUsize> {
        self.jobs
    }

    /// Each command waits for approval.
    pub fn is_stepping(&self) -> bool {
        self.is_stepping
    }

    pub fn changed_variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    pub fn needs_approval(&self, task: TaskIx) -> bool {
        let is_asked = self.plan[task].approve || self.is_stepping && self.work(task) != Work::Person;
        is_asked && !self.tasks[task].approved && self.mode != Mode::Simulated
    }

    pub fn fault_rate(&self) -> FaultRate {
        self.fault_rate
    }

    /// The time of the latest event.
    pub fn clock(&self) -> Millis {
        self.clock
    }

    pub fn events(&self) -> usize {
        self.events
    }

    pub fn phase(&self) -> &Phase {
        &self.phase
    }

    pub fn task(&self, task: TaskIx) -> &TaskState {
        &self.tasks[task]
    }

    pub fn checkpoints(&self) -> &[Checkpoint] {
        &self.checkpoints
    }

    /// The checkpoint that a rollback is offered to.
    pub fn latest_checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoints.iter().rfind(|checkpoint| !checkpoint.superseded)
    }

    /// Whether the stage with this index has a checkpoint that is not superseded.
    pub fn is_saved(&self, stage: usize) -> bool {
        stage < self.stages_saved
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Completed | Phase::Cancelled)
    }

    pub fn tasks_where(&self, test: impl Fn(Progress) -> bool) -> impl Iterator<Item = TaskIx> {
        self.tasks.iter().filter(move |(_, state)| test(state.progress)).map(|(task, _)| task)
    }

    /// The task's latest attempt; number 0 before the first.
    pub fn attempt(&self, task: TaskIx) -> AttemptId {
        AttemptId { task: self.plan[task].id.clone(), number: self.tasks[task].attempts.len() as u32 }
    }

    /// The task's own work, or that of the alternative in use.
    pub fn work(&self, task: TaskIx) -> Work {
        self.tasks[task].alternative.as_ref().map_or_else(|| self.plan[task].work.clone(), Alternative::work)
    }

    /// The status while somebody drives the run. Whether anybody does is not in the journal.
    pub fn status(&self) -> Status {
        match &self.phase {
            Phase::Completed => Status::Completed,
            Phase::Cancelled => Status::Cancelled,
            Phase::RollingBack { undoing: Undoing::Failed(..), .. } => Status::Failed,
            Phase::RollingBack { .. } | Phase::Cancelling => Status::Running,
            _ if self.queues.is_running() => Status::Running,
            Phase::Paused => Status::Paused,
            Phase::Going if self.queues.has_automatic_event() || self.queues.next_retry().is_some() => Status::Running,
            Phase::Going if self.ready().next().is_some() || self.next_automatic().is_some() => Status::Running,
            Phase::Going => self.why_held(),
        }
    }

    fn why_held(&self) -> Status {
        let needs_person = |progress| matches!(progress, Progress::Waiting(_) | Progress::Interrupted);
        let can_move = self.tasks_where(needs_person).any(|task| !self.queues.is_aborted(task));
        // A handled failure ends the run only once its branch, which may need a person, has run.
        if can_move && self.tasks_where(Progress::has_failed).all(|task| self.is_handled(task)) {
            Status::Waiting
        } else {
            Status::Failed
        }
    }

    /// Whether the journal has work going on that needs a driver.
    pub fn has_work_in_flight(&self) -> bool {
        self.queues.is_running() || matches!(self.phase, Phase::RollingBack { undoing: Undoing::Running(_), .. })
    }
}
