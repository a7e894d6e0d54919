//! The journal's events. These types are the stored form: add to them, and rename nothing.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ShellState;
use crate::plan::{Alternative, Baseline, Millis, Plan, PlanId, Size, StageId, TaskId, is_default};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// On the run's clock, which is virtual in a simulation.
    pub at: Millis,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Task(TaskId, TaskEvent),
    Checkpoint(StageId),
    /// Back to after this stage, or to the start.
    RollbackBegan(Option<StageId>),
    RolledBack,
    /// The run moves to this revision. The store keeps only the id.
    Revised(PlanId, Arc<Plan>),
    JobsSet(Option<NonZeroUsize>),
    FaultRateSet(FaultRate),
    /// From here on, lateness is measured against this schedule.
    Baselined(Arc<Baseline>),
    /// From here on, commands get these values.
    VariablesSet(BTreeMap<String, String>),
    /// Whether each command waits for approval from here on.
    Stepping(bool),
    Paused,
    Continued,
    CancelBegan,
    Cancelled,
    Completed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
pub enum TaskEvent {
    Started,
    Asked(Need),
    Approved,
    /// A person says that the step is done; its `ensures` have yet to be checked.
    Claimed,
    Verifying,
    Completed,
    /// A person did what an attempt did not.
    DoneByHand,
    Failed(Failure, FailureAction),
    /// `provisional` while the failure that caused it waits for a choice.
    NotTaken {
        provisional: bool,
    },
    /// Its driver died or was told to stop.
    Interrupted,
    /// A cancel or a rollback ended the attempt.
    Stopped,
    Chose(Choice),
    /// It runs again, with all that depends on it.
    Reopened,
    /// A person took back their reports on it. What depends on it stays as it is.
    Reverted,
    /// A person began a step that a real run had given them.
    TakenUp,
    /// A person says how much of it is left.
    TimeLeft(Size),
    /// What its command changed in the shared shell. It counts once the attempt is completed.
    ShellChanged(Arc<ShellState>),
    StopAsked(Stop),
    /// The next rollback runs its undo, although it did not complete.
    UndoWanted,
    UndoStarted,
    Undone,
    UndoFailed(String),
    /// The rollback goes on without this undo.
    UndoSkipped,
    FaultSet(Fault),
    FaultCleared,
    Agent(AgentNote),
}

/// What becomes of a task that a person stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Fail,
    Restart,
}

/// What a task wants from a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Approval,
    Step,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    #[default]
    Work,
    /// A `requires` check failed, so the work never began and nothing is retried by itself.
    Precondition,
    Simulated,
}

/// What the task's strategy does after a failed attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureAction {
    RetryAfter(Millis),
    TryAlternative,
    Skip,
    /// Failed for good: what waits for it is held.
    Hold,
    /// Failed for good: everything is held.
    Abort,
}

/// A resume option that concerns one task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Retry,
    Alternative(Alternative),
    Skip,
}

/// A scripted failure in a simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Times(u32),
    Always,
    /// Every attempt hangs until its timeout.
    Hang,
}

/// The share of attempts that fail in a simulation, drawn from a seed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FaultRate {
    pub percent: u8,
    pub seed: u64,
}

/// One thing that an agent did during an attempt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentNote {
    Turn { number: u32, provider: String, model: String, input_tokens: u64, output_tokens: u64 },
    ToolCall { name: String, arguments: String, error: Option<String> },
    Fallback { provider: String, reason: String },
    Warning { provider: String, message: String },
}

impl Failure {
    pub fn of_work(message: impl Into<String>) -> Self {
        Self { message: message.into(), cause: Cause::Work }
    }
}

impl Fault {
    /// Reads `TASK`, `TASK:TIMES`, `TASK:always` or `TASK:hang`.
    pub fn for_task(text: &str) -> Result<(String, Self), String> {
        let (task, how) = text.rsplit_once(':').unwrap_or((text, "always"));
        let fault = match (how, how.parse()) {
            ("always", _) => Self::Always,
            ("hang", _) => Self::Hang,
            (_, Ok(times @ 1..)) => Self::Times(times),
            // An id may have a colon of its own, as in "build:prod".
            _ if how.starts_with(char::is_alphabetic) => return Ok((text.into(), Self::Always)),
            _ => return Err(format!("\"{how}\" is not a fault: give a number of attempts from 1, always or hang")),
        };
        Ok((task.into(), fault))
    }
}

impl Event {
    pub fn task(&self) -> Option<&TaskId> {
        match self {
            Self::Task(task, _) => Some(task),
            _ => None,
        }
    }

    /// The variant's name, without its contents, for a trace.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Task(_, event) => event.into(),
            event => event.into(),
        }
    }

    /// Whether it also occurs in a run in which nothing goes wrong.
    pub fn is_routine(&self) -> bool {
        use TaskEvent::{Completed, NotTaken, ShellChanged, Started};
        matches!(
            self,
            Self::Checkpoint(_)
                | Self::Completed
                | Self::Task(_, Started | Completed | NotTaken { .. } | ShellChanged(_))
        )
    }

    /// Checkpoints and failures: the moments worth jumping to.
    pub fn is_landmark(&self) -> bool {
        matches!(self, Self::Checkpoint(_) | Self::Task(_, TaskEvent::Failed(..) | TaskEvent::Interrupted))
    }
}
