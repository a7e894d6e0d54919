//! The one error that every front shows: a code for programs, a message, and a next step.

use std::path::Path;

use serde::Serialize;

use super::NextStep;
use crate::decompose::ReadError;
use crate::format::FormatError;
use crate::plan::{Conflict, EditError, Issue, IssueCode, Limit, WorkflowId};
use crate::run::Refusal;
use crate::store::StoreError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    PromptTooVague,
    CircularDependency,
    MissingDependency,
    InvalidPlan,
    InputTooLarge,
    InvalidInput,
    InvalidEdit,
    /// A change was made against an earlier revision, and touches what was changed since.
    RevisionConflict,
    InvalidConfig,
    NoModel,
    ModelFailed,
    PlanNotFound,
    WorkflowNotFound,
    RunNotFound,
    TaskNotFound,
    CheckpointNotFound,
    AmbiguousId,
    AlternativeNeeded,
    /// The run cannot do that where it stands.
    InvalidState,
    /// Another process drives the run, or another run does the same work.
    RunInProgress,
    /// An outside agent asked to change a real run.
    RealRunReadOnly,
    DatabaseReadOnly,
    DatabaseCorrupt,
    DatabaseTooNew,
    DatabaseFull,
    DatabaseUnavailable,
    TemporalUnavailable,
    NoTerminal,
    /// Nobody said yes to a real run's commands.
    NotConfirmed,
    /// A parameter has no value, and nobody could be asked.
    ParameterNeeded,
    WrongUsage,
    IoError,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// Never empty. Each becomes a sentence.
    pub next: Vec<NextStep>,
}

/// An error with its next steps in a front's words.
#[derive(Clone, Debug, Serialize)]
pub struct ErrorJson {
    pub code: Code,
    pub message: String,
    pub suggestion: String,
}

impl Error {
    pub fn new(code: Code, message: impl ToString, next: impl Into<NextStep>) -> Self {
        Self { code, message: message.to_string(), next: vec![next.into()] }
    }

    /// With one more step, after the others.
    pub fn then(mut self, next: impl Into<NextStep>) -> Self {
        self.next.push(next.into());
        self
    }

    /// With one more step, before the others.
    pub fn preceded_by(mut self, next: impl Into<NextStep>) -> Self {
        self.next.insert(0, next.into());
        self
    }

    pub fn worded(&self, word: impl Fn(&NextStep) -> String) -> ErrorJson {
        let suggestion = self.next.iter().map(word).collect::<Vec<_>>().join(" ");
        ErrorJson { code: self.code, message: self.message.clone(), suggestion }
    }

    /// The next steps in words that suit every front, for text that is stored.
    pub fn advice(&self) -> String {
        self.worded(NextStep::advice).suggestion
    }

    pub fn of_conflict(conflict: &Conflict, workflow: WorkflowId) -> Self {
        let message = format!("the plan was changed elsewhere too, and {conflict}");
        Self::new(Code::RevisionConflict, message, NextStep::RedoEdit(workflow))
    }

    pub(super) fn of_store(error: StoreError, path: Option<&Path>) -> Self {
        const ELSEWHERE: &str = "name another file with --db or PDE_DB";
        let name = path.map_or(String::new(), |path| format!(" {}", path.display()));
        let message = format!("the database{name} {error}");
        let (code, suggestion) = match &error {
            StoreError::ReadOnly => {
                (Code::DatabaseReadOnly, format!("Make it and its folder writable, or {ELSEWHERE}."))
            }
            StoreError::Corrupt(_) => (
                Code::DatabaseCorrupt,
                format!("It was left untouched. Restore a backup, move it aside, or {ELSEWHERE}."),
            ),
            StoreError::Newer { .. } => {
                (Code::DatabaseTooNew, format!("It was left untouched. Upgrade pde, or {ELSEWHERE}."))
            }
            StoreError::Full | StoreError::WriteFailed => {
                (Code::DatabaseFull, "Free some space: what was committed is safe.".into())
            }
            StoreError::Busy | StoreError::WriteConflict => {
                (Code::DatabaseUnavailable, "Try again in a moment.".into())
            }
            StoreError::HeldOpen => (
                Code::DatabaseUnavailable,
                "Nothing was changed. Close that, or let its run finish, and try again.".into(),
            ),
            StoreError::Deleted => (
                Code::DatabaseUnavailable,
                "Nothing more was stored. Restore it, and check by hand what any command had done.".into(),
            ),
            StoreError::RunFilesDeleted => (Code::DatabaseUnavailable, "Nothing that was stored is lost.".into()),
            StoreError::Unusable(_) => (
                Code::DatabaseUnavailable,
                format!("Check the path, its permissions and the free space, or {ELSEWHERE}."),
            ),
            StoreError::Gone => {
                return Self::new(Code::WorkflowNotFound, message, "It was deleted meanwhile.")
                    .then(NextStep::ListWorkflows);
            }
        };
        Self::new(code, message, suggestion)
    }
}

/// Why a plan with this error will not run.
impl From<&Issue> for Error {
    fn from(issue: &Issue) -> Self {
        let code = match issue.code {
            IssueCode::CircularDependency => Code::CircularDependency,
            IssueCode::MissingDependency => Code::MissingDependency,
            IssueCode::PromptTooVague => Code::PromptTooVague,
            _ => Code::InvalidPlan,
        };
        Self::new(code, &issue.message, issue.suggestion.as_deref().unwrap_or("Mend the plan first."))
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::new(Code::InputTooLarge, limit, "Split it into several plans.")
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::TooLarge(limit) => limit.into(),
            ReadError::NoSteps(why) => Self::new(Code::PromptTooVague, error, why.suggestion()),
            ReadError::Empty | ReadError::NoAction => Self::new(
                Code::PromptTooVague,
                error,
                "Say what should be done, such as \"write the parser, then test it\".",
            ),
        }
    }
}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        match &error {
            FormatError::Reading(error) => error.clone().into(),
            FormatError::TooLarge(limit) => (*limit).into(),
            FormatError::Invalid { suggestion, .. } => Self::new(Code::InvalidInput, &error, suggestion),
        }
    }
}

impl From<EditError> for Error {
    fn from(error: EditError) -> Self {
        Self::new(Code::InvalidEdit, &error, error.suggestion())
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let code = match refusal {
            Refusal::UnknownTask(_) => Code::TaskNotFound,
            Refusal::NeedsAlternative(_) => Code::AlternativeNeeded,
            Refusal::NoCheckpoint(_) => Code::CheckpointNotFound,
            Refusal::InvalidPlan(_) => Code::InvalidPlan,
            _ => Code::InvalidState,
        };
        Self::new(code, refusal.to_string(), NextStep::AfterRefusal(refusal))
    }
}
