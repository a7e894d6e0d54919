use serde::{Deserialize, Serialize};

use super::{Span, TaskId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// The plan cannot run.
    Error,
    /// The plan can run, but is probably not what was meant.
    Warning,
    /// A question or a hint.
    Info,
}

impl Severity {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum IssueCode {
    PromptTooVague,
    CircularDependency,
    MissingDependency,
    DuplicateId,
    PlanNotFound,
    /// A task needs one task both to succeed and to fail.
    UnreachableTask,
    MissingAlternative,
    TimeoutTooShort,
    DuplicateTask,
    UncheckedDelivery,
    MissingDirection,
    VagueWording,
    NotUnderstood,
    DepthExceeded,
    ModelNotUsed,
    /// A size, a date, a person, an order or a shell block went into no task.
    TextNotUsed,
    /// A link that the reader guessed decides when the plan ends.
    GuessedOrder,
    /// The schedule ends the plan or a task after its due date.
    DeadlineMissed,
    /// A date, an absence or a pinned order changes nothing.
    CalendarNotUsed,
    /// A script of several lines goes on after a command that fails.
    ScriptGoesOn,
}

/// The score that an issue counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The plan contradicts itself.
    Coherence,
    /// The plan leaves something out.
    Completeness,
}

impl IssueCode {
    pub fn aspect(self) -> Option<Aspect> {
        match self {
            Self::GuessedOrder | Self::CalendarNotUsed | Self::ScriptGoesOn => None,
            Self::CircularDependency
            | Self::MissingDependency
            | Self::DuplicateId
            | Self::PlanNotFound
            | Self::UnreachableTask
            | Self::TimeoutTooShort
            | Self::DuplicateTask
            | Self::DeadlineMissed
            | Self::DepthExceeded => Some(Aspect::Coherence),
            Self::PromptTooVague
            | Self::MissingAlternative
            | Self::UncheckedDelivery
            | Self::MissingDirection
            | Self::VagueWording
            | Self::NotUnderstood
            | Self::TextNotUsed
            | Self::ModelNotUsed => Some(Aspect::Completeness),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    pub severity: Severity,
    pub code: IssueCode,
    pub message: String,
    /// The tasks that it concerns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<TaskId>,
    /// The words that it concerns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
    /// A next step, or a question for the writer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

impl Issue {
    pub fn new(severity: Severity, code: IssueCode, message: impl Into<String>) -> Self {
        Self { severity, code, message: message.into(), tasks: Vec::new(), span: None, suggestion: None }
    }

    /// Only the writer can settle it.
    pub fn is_question(&self) -> bool {
        use IssueCode::{GuessedOrder, NotUnderstood, TextNotUsed, VagueWording};
        self.severity != Severity::Error
            && matches!(self.code, VagueWording | NotUnderstood | TextNotUsed | GuessedOrder)
    }

    pub fn about(mut self, tasks: impl IntoIterator<Item = TaskId>) -> Self {
        self.tasks.extend(tasks);
        self
    }

    pub fn at(mut self, span: Span) -> Self {
        self.span = Some(span);
        self
    }

    pub fn suggest(mut self, suggestion: impl Into<String>) -> Self {
        self.suggestion = Some(suggestion.into());
        self
    }
}
