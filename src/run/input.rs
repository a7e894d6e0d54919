//! What can be asked of a run, and why it may say no.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{AgentNote, Failure, Fault, FaultRate, ShellState, Stop};
use crate::plan::{Alternative, Baseline, Plan, PlanId, Size, StageId, TaskId};

/// What a person or an outside agent asks. Stored while it waits for a run's driver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Pause,
    Continue,
    Cancel,
    Approve(TaskId),
    Report(TaskId, Report),
    /// The same, although the task is not ready.
    ReportAnyway(TaskId, Report),
    SetTimeLeft(TaskId, Size),
    SetBaseline(Arc<Baseline>),
    /// For one task, or for all that failed or were interrupted.
    Resume(Option<TaskId>, ResumeOption),
    Rerun(TaskId),
    Revise(PlanId, Arc<Plan>),
    SetFault(TaskId, Option<Fault>),
    SetFaultRate(FaultRate),
    SetJobs(Option<NonZeroUsize>),
    SetVariables(BTreeMap<String, String>),
    SetStepping(bool),
    Stop(TaskId, Stop),
    /// Before a rollback, for a task that failed or was interrupted.
    WantUndo(TaskId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    Started,
    Done,
    Failed(String),
    /// It has yet to be started after all.
    Reopened,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResumeOption {
    Retry,
    /// This one, or the task's own.
    Alternative(Option<Alternative>),
    Skip,
    /// To after this stage, or to the start.
    Rollback(Option<StageId>),
}

impl ResumeOption {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Retry => "retry",
            Self::Alternative(_) => "alternative",
            Self::Skip => "skip",
            Self::Rollback(_) => "rollback",
        }
    }
}

/// In an attempt's output, it comes before the output of its undo.
pub const UNDO_MARK: &[u8] = b"\n[pde: undo]\n";

/// Names one attempt, so that a late event of an earlier one can be dropped.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AttemptId {
    pub task: TaskId,
    /// From 1, across every budget.
    pub number: u32,
}

/// What an executor tells its run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExecutorEvent {
    Ended(AttemptId, Ending),
    Agent(AttemptId, AgentNote),
    ShellChanged(AttemptId, ShellState),
    UndoEnded(TaskId, Result<(), String>),
    /// The driver died, so nothing that the journal has as running is being followed.
    DriverLost,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Succeeded,
    Failed(Failure),
    /// Its `requires` hold, and the work is a person's.
    NeedsPerson,
    Stopped,
}

/// Tasks are named by their labels.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    #[error("the run has ended")]
    Ended,
    #[error("the run is in the middle of a rollback")]
    RollingBack,
    #[error("the run has no task \"{0}\"")]
    UnknownTask(String),
    #[error("no task has failed")]
    NothingFailed,
    #[error("{task} is {status}, so {request} does not apply")]
    WrongState { task: String, status: String, request: String },
    #[error("{0} has no alternative")]
    NeedsAlternative(String),
    #[error("several tasks have failed, and an alternative is for one")]
    NeedsTask,
    #[error("{task} cannot start yet: {obstacle}")]
    NotReady { task: String, obstacle: String },
    #[error("there is no checkpoint after {0} to go back to")]
    NoCheckpoint(String),
    #[error("faults belong to simulations, and this run is not one")]
    NotSimulated,
    #[error("only a real run has commands to stop")]
    NotReal,
    #[error("only a reported run can reopen a task")]
    NotReported,
    #[error("the edit removes or changes {0}, which has run or is running")]
    ChangesFinishedWork(String),
    #[error("the edited plan is not valid: {0}")]
    InvalidPlan(String),
    /// The request was confirmed for the run as it stood earlier.
    #[error("the run has moved on since this was shown")]
    Moved,
}

impl Refusal {
    pub fn suggestion(&self) -> &'static str {
        match self {
            Self::Ended => "Start a new run.",
            Self::RollingBack => "Let the rollback finish; if an undo failed, retry it or skip it.",
            Self::UnknownTask(_) | Self::WrongState { .. } => "The run's status lists its tasks and where each stands.",
            Self::NothingFailed => "Resume without an option to go on.",
            Self::NeedsAlternative(_) => "Say what to try in its place.",
            Self::NeedsTask => "Name the task.",
            Self::NotReady { .. } => "Settle that first, or take a task that is ready.",
            Self::NoCheckpoint(_) => "Roll back to one of the run's checkpoints, or to the start.",
            Self::NotSimulated => "Rehearse the failure in a simulation.",
            Self::NotReal => "Report the task as failed, or give it a fault.",
            Self::NotReported => "Rerun the task, or roll back to before it.",
            Self::ChangesFinishedWork(_) => "Keep that task as it was, or roll back to before it, or start a new run.",
            Self::InvalidPlan(_) => "Mend the plan first.",
            Self::Moved => "Look at it again.",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}
