//! Where a run and each of its tasks stand.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::queues::Queues;
use super::{AttemptId, Failure, Fault, FaultRate, Need};
use crate::plan::{Alternative, Millis, PerTask, Plan, PlanId, StageId, TaskIx, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Simulated,
    Real,
    /// People or outside agents do the work and report it.
    Reported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Planned,
    Running,
    Paused,
    Waiting,
    Interrupted,
    Failed,
    Completed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskStatus {
    Pending,
    Running,
    Waiting,
    Interrupted,
    Failed,
    Skipped,
    NotTaken,
    Cancelled,
    Completed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Pending,
    Running,
    Waiting(Need),
    Claimed,
    Interrupted,
    Failed {
        aborts: bool,
    },
    Skipped,
    NotTaken {
        provisional: bool,
    },
    Cancelled,
    Completed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptResult {
    Succeeded,
    ByHand,
    Failed,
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
    pub(super) spared: bool,
    pub(super) approved: bool,
    /// How many events there were once it was settled.
    pub(super) settled_after: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub stage: StageId,
    pub at: Millis,
    /// Its event's place in the journal.
    pub event: usize,
    pub superseded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undoing {
    Next,
    Running(TaskIx),
    Failed(TaskIx, String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    Going,
    Paused,
    RollingBack { to: Option<StageId>, undoing: Undoing },
    Cancelling,
    Cancelled,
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
    pub(super) fault_rate: FaultRate,
    pub(super) clock: Millis,
    pub(super) events: usize,
    pub(super) phase: Phase,
    pub(super) tasks: PerTask<TaskState>,
    pub(super) checkpoints: Vec<Checkpoint>,
    /// How many stages have a checkpoint that is not superseded.
    pub(super) stages_saved: usize,
    /// A task whose scripted failures are used up.
    pub(super) spent_fault: Option<TaskIx>,
    pub(super) queues: Queues,
}

impl Progress {
    /// Nothing more will happen to it, so its stage can have a checkpoint.
    pub fn is_done(self) -> bool {
        matches!(self, Self::Completed | Self::Skipped | Self::NotTaken { provisional: false })
    }

    /// It has an outcome that those who wait for it can act on.
    pub(super) fn is_decided(self) -> bool {
        matches!(self, Self::Completed | Self::Skipped | Self::NotTaken { .. } | Self::Failed { .. })
    }

    /// Its work is, or may still be, going on.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Running | Self::Waiting(Need::Step) | Self::Claimed | Self::Interrupted)
    }

    pub fn has_failed(self) -> bool {
        matches!(self, Self::Failed { .. })
    }

    pub(super) fn aborts(self) -> bool {
        self == Self::Failed { aborts: true }
    }

    pub fn needs_choice(self) -> bool {
        matches!(self, Self::Failed { .. } | Self::Interrupted)
    }

    pub fn needs_person(self) -> bool {
        self.needs_choice() || matches!(self, Self::Waiting(_))
    }

    pub fn status(self) -> TaskStatus {
        match self {
            Self::Pending | Self::Claimed => TaskStatus::Pending,
            Self::Running => TaskStatus::Running,
            Self::Waiting(_) => TaskStatus::Waiting,
            Self::Interrupted => TaskStatus::Interrupted,
            Self::Failed { .. } => TaskStatus::Failed,
            Self::Skipped => TaskStatus::Skipped,
            Self::NotTaken { .. } => TaskStatus::NotTaken,
            Self::Cancelled => TaskStatus::Cancelled,
            Self::Completed => TaskStatus::Completed,
        }
    }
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
            fault_rate: FaultRate::default(),
            clock: Millis::ZERO,
            events: 0,
            phase: Phase::Going,
            checkpoints: Vec::new(),
            stages_saved: 0,
            spent_fault: None,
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

    pub fn jobs(&self) -> Option<NonZeroUsize> {
        self.jobs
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

    /// Whether the stage at this place has a checkpoint that stands.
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
            Phase::Going if self.queues.has_chores() || self.queues.next_retry().is_some() => Status::Running,
            Phase::Going if self.ready().next().is_some() || self.bookkeeping().is_some() => Status::Running,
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

    /// Whether the journal has work going on that a driver would have to see through.
    pub fn has_work_in_flight(&self) -> bool {
        self.queues.is_running() || matches!(self.phase, Phase::RollingBack { undoing: Undoing::Running(_), .. })
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        ["planned", "running", "paused", "waiting", "interrupted", "failed", "completed", "cancelled"][self as usize]
    }
}

impl Mode {
    pub fn name(self) -> &'static str {
        ["simulated", "real", "reported"][self as usize]
    }
}

impl TaskStatus {
    pub fn glyph(self) -> &'static str {
        ["·", "▶", "?", "↯", "✗", "↷", "∅", "■", "✓"][self as usize]
    }
}

impl fmt::Display for TaskStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [
            "pending",
            "running",
            "waiting",
            "interrupted",
            "failed",
            "skipped",
            "not taken",
            "cancelled",
            "completed",
        ];
        f.pad(names[*self as usize])
    }
}
