//! Words an error's next steps with the keys that take them.

use crate::service::{Error, ErrorJson, NextStep};

pub fn worded(error: &Error) -> ErrorJson {
    error.worded(hint)
}

fn hint(step: &NextStep) -> String {
    let words = match step {
        NextStep::ListWorkflows => "f3 shows what is stored.",
        NextStep::Simulate(_) => "Space starts a simulation.",
        NextStep::Cancel(_) => "Open it, and cancel its run with C.",
        NextStep::FollowOrCancel(_) => "H opens that run, and C there cancels it.",
        NextStep::ResumeOrCancel(_) => "H opens that run, where it can be continued or cancelled.",
        NextStep::Resume(_) => "Space continues the run.",
        NextStep::StartNewRun => "R starts a new real run, and A a new simulation.",
        NextStep::RedoEdit(_) => "Your change was not stored: make it again if it still fits.",
        NextStep::GiveParameters(_) | NextStep::AfterRefusal(_) | NextStep::Advice(_) => return step.advice(),
    };
    words.into()
}
