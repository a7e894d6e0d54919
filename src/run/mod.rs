//! A run as a pure state machine over an append-only journal.
//!
//! [`Run::decide`] answers requests, [`Run::on_executor_event`] takes an executor's results, and [`Run::next`] says
//! what follows by itself. All three only return events. [`Run::apply`] alone changes state, so replay, time travel,
//! watching and crash recovery all use the same code.

mod advance;
mod apply;
mod cleanup;
mod decide;
mod event;
mod followers;
mod forecast;
mod input;
mod narrate;
mod owner_queues;
#[cfg(test)]
mod properties;
mod queues;
mod reversal;
mod shell_state;
mod simulate;
mod snapshot;
mod state;
mod status;
#[cfg(test)]
mod tests;

pub use advance::Effect;
pub use event::{
    AgentNote, Cause, Choice, Entry, Event, Failure, FailureAction, Fault, FaultRate, Need, Stop, TaskEvent,
};
pub use forecast::Consequence;
pub use input::{AttemptId, Ending, ExecutorEvent, Refusal, Report, Request, ResumeOption, Stream, UNDO_MARK};
pub use narrate::{Narration, Tone};
pub use reversal::Reversal;
pub use shell_state::{ShellOption, ShellState, Variable};
pub use state::{Attempt, AttemptResult, Checkpoint, Phase, Run, TaskState, Undoing};
pub use status::{Mode, Progress, Status, TaskStatus};
