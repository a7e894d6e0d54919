//! What a person or an agent can do about an error. Each front words it with its own commands, keys or tools.

use super::ResolvedId;
use crate::plan::{Parameter, WorkflowId};
use crate::run::Refusal;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextStep {
    /// A sentence that names no command, key or tool, or one that the front wrote itself.
    Advice(String),
    /// Look at what is stored.
    ListWorkflows,
    /// The workflow has no run yet.
    Simulate(WorkflowId),
    /// Its real run must end first.
    Cancel(WorkflowId),
    /// A live driver has the run.
    FollowOrCancel(ResolvedId),
    /// The run is unfinished and stands still.
    ResumeOrCancel(ResolvedId),
    Resume(ResolvedId),
    /// The work has ended, and would have to be started again on purpose.
    StartNewRun,
    /// Make the change again on the latest revision.
    RedoEdit(WorkflowId),
    GiveParameters(Vec<Parameter>),
    /// What the run's own reason calls for.
    AfterRefusal(Refusal),
}

impl NextStep {
    /// For a front that has no better words for it.
    pub fn advice(&self) -> String {
        let words = match self {
            Self::Advice(words) => words,
            Self::ListWorkflows => "Look at the list of stored workflows.",
            Self::Simulate(_) => "Start a run first.",
            Self::Cancel(_) => "Cancel its run first.",
            Self::FollowOrCancel(_) => "Follow that run, or cancel it.",
            Self::ResumeOrCancel(_) => "Continue that run, or cancel it.",
            Self::Resume(_) => "Resume the run to go on.",
            Self::StartNewRun => "To do the work again, start a new run.",
            Self::RedoEdit(_) => "Make the change again on the latest revision.",
            Self::GiveParameters(_) => "Give each a value.",
            Self::AfterRefusal(refusal) => refusal.suggestion(),
        };
        words.into()
    }
}

impl<T: Into<String>> From<T> for NextStep {
    fn from(words: T) -> Self {
        Self::Advice(words.into())
    }
}
