//! Words an error's next steps with the keys that take them.

use super::keys::Command;
use crate::service::{Error, ErrorJson, NextStep};

pub fn worded(error: &Error) -> ErrorJson {
    error.worded(hint)
}

fn hint(step: &NextStep) -> String {
    use Command::{Cancel, Monitor, Play, RunForReal, Simulate};
    match step {
        NextStep::ListWorkflows => "The Library shows what is stored.".into(),
        NextStep::Simulate(_) => format!("Press {Play} to start a simulation."),
        NextStep::Cancel(_) | NextStep::FollowOrCancel(_) => {
            format!("{Monitor} shows that run in the Monitor, where {Cancel} cancels it.")
        }
        NextStep::ResumeOrCancel(_) => {
            format!("{Monitor} shows that run in the Monitor, where it can be continued or cancelled.")
        }
        NextStep::Resume(_) => format!("Press {Play} to continue the run."),
        NextStep::StartNewRun => format!("{RunForReal} starts a new real run, and {Simulate} a new simulation."),
        NextStep::RedoEdit(_) => "Your change was not stored: make it again if it still fits.".into(),
        NextStep::GiveParameters(_) | NextStep::AfterRefusal(_) | NextStep::Advice(_) => step.advice(),
    }
}
