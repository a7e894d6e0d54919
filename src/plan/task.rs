use std::borrow::Borrow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::calendar::TaskDates;
use super::settings::{CommandSettings, Instance};
use super::{Alternative, Direction, Millis, RecoveryChoice, Size};

/// A task's name for good: `task-3`, or a plan file's `id`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TaskId(Arc<str>);

impl TaskId {
    pub fn numbered(number: usize) -> Self {
        Self::from(format!("task-{number}").as_str())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The 3 of `task-3`.
    pub fn number(&self) -> Option<usize> {
        self.0.strip_prefix("task-")?.parse().ok()
    }

    /// What a screen shows: "3" for `task-3`, and any other id whole.
    pub fn short(&self) -> &str {
        self.0.strip_prefix("task-").filter(|_| self.number().is_some()).unwrap_or(&self.0)
    }

    /// In a sentence, where a bare number would read as a count: "#3".
    pub fn mention(&self) -> String {
        format!("{}{}", if self.number().is_some() { "#" } else { "" }, self.short())
    }
}

impl From<&str> for TaskId {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

impl Borrow<str> for TaskId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Start and end, in bytes of the intention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span(pub usize, pub usize);

impl Span {
    pub fn range(self) -> Range<usize> {
        self.0..self.1
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    #[default]
    Stated,
    /// Added by a playbook or a model, not written by the user.
    Implied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Estimate {
    /// From the kind of work, as the text gave none.
    Guessed(Millis),
    /// As it was written.
    Stated(Size),
    /// Taken from a real run.
    Measured(Millis),
}

impl Estimate {
    /// A stated length whose unit is not known.
    pub fn stated(length: Millis) -> Self {
        Self::Stated(length.into())
    }

    /// The upper end, with a day of 24 hours.
    pub fn length(self) -> Millis {
        match self {
            Self::Guessed(length) | Self::Measured(length) => length,
            Self::Stated(size) => size.length(),
        }
    }

    pub fn is_guess(self) -> bool {
        matches!(self, Self::Guessed(_))
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.length().marked(self.is_guess()))
    }
}

/// Who carries a task out in a real run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    #[default]
    Person,
    Command(String),
    Agent(AgentSpec),
}

impl Work {
    pub fn command(&self) -> Option<&str> {
        match self {
            Self::Command(command) => Some(command),
            Self::Person | Self::Agent(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentSpec {
    pub role: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
}

impl fmt::Display for AgentSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools = if self.tools.is_empty() { "no tools".into() } else { crate::text::listed(&self.tools, 8) };
        write!(f, "{} on the {} model, with {tools}", self.role, self.model.as_deref().unwrap_or("default"))
    }
}

/// A condition that must hold before (`requires`) or after (`ensures`) a task's work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    FileExists(String),
    OutputContains(String),
    ExitCode(i32),
    /// A command that must succeed.
    StateCheck(String),
    /// The output is a JSON object with these fields.
    JsonFields(Vec<String>),
}

impl Check {
    /// Whether trying it again could give another answer.
    pub fn can_change(&self) -> bool {
        matches!(self, Self::FileExists(_) | Self::StateCheck(_))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FileExists(path) => write!(f, "{path} exists"),
            Self::OutputContains(text) => write!(f, "the output contains \"{text}\""),
            Self::ExitCode(code) => write!(f, "the command exits with {code}"),
            Self::StateCheck(command) => write!(f, "`{command}` succeeds"),
            Self::JsonFields(fields) => write!(f, "the answer is JSON with {}", crate::text::listed(fields, 8)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    pub direction: Direction,
    pub direction_reason: String,
    pub estimate: Estimate,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "is_default")]
    pub span: Option<Span>,
    /// What belongs to the task without being its title: sub-items, file names, context.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// What it leaves behind, in words: "database schema".
    #[serde(default, skip_serializing_if = "is_default")]
    pub outputs: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub owner: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub work: Work,
    #[serde(default, skip_serializing_if = "is_default")]
    pub undo: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout: Option<Millis>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeatable: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub approve: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hard_to_undo: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub recovery: RecoveryChoice,
    #[serde(default, skip_serializing_if = "is_default")]
    pub alternative: Option<Alternative>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub requires: Vec<Check>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ensures: Vec<Check>,
    /// The writer's headings above it, outermost first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dates: TaskDates,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commands: CommandSettings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub instance: Option<Box<Instance>>,
    /// How often `ensures` are tried, until the timeout.
    #[serde(default, skip_serializing_if = "is_default")]
    pub poll: Option<Millis>,
    /// The name of a checkpoint that holds it and all that it waits for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checkpoint: Option<String>,
    /// What its writer saw it print. It is shown, never checked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected_output: Option<String>,
    /// In a named workflow: the estimate that a measured one replaced, which tells whether its file has changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub written_estimate: Option<Box<Estimate>>,
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Task {
    /// A step for a person, with nothing but its name, direction and estimate.
    pub fn new(id: TaskId, title: impl Into<String>, direction: Direction, estimate: Estimate) -> Self {
        Self {
            id,
            title: title.into(),
            direction,
            direction_reason: String::new(),
            estimate,
            origin: Origin::Stated,
            span: None,
            notes: Vec::new(),
            outputs: Vec::new(),
            owner: None,
            work: Work::Person,
            undo: None,
            timeout: None,
            repeatable: false,
            approve: false,
            optional: false,
            hard_to_undo: false,
            recovery: RecoveryChoice::default(),
            alternative: None,
            requires: Vec::new(),
            ensures: Vec::new(),
            group: Vec::new(),
            dates: TaskDates::default(),
            commands: CommandSettings::default(),
            instance: None,
            poll: None,
            checkpoint: None,
            expected_output: None,
            written_estimate: None,
        }
    }

    /// "3 Write tests", "[test] Write tests", or the id alone where the title only repeats it.
    pub fn label(&self) -> String {
        match self.id.number() {
            Some(number) if self.title != self.id.as_str() => format!("{number} {}", self.title),
            None if self.title != self.id.as_str() => format!("[{}] {}", self.id, self.title),
            _ => self.title.clone(),
        }
    }

    /// What a run leaves behind when nothing more exact is known.
    pub fn expected_outputs(&self) -> Vec<String> {
        if self.outputs.is_empty() { vec![format!("result of {}", self.id)] } else { self.outputs.clone() }
    }

    /// Whatever the capitals.
    pub fn is_owned_by(&self, name: &str) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner == name || owner.to_lowercase() == name.to_lowercase())
    }

    /// It only marks a point in the plan, so nobody has to do it.
    pub fn is_milestone(&self) -> bool {
        self.work == Work::Person && self.estimate == Estimate::stated(Millis::ZERO) && self.poll.is_none()
    }

    /// How to tell that it worked, in words.
    pub fn success(&self) -> String {
        if !self.ensures.is_empty() {
            return crate::text::listed(self.ensures.iter().map(Check::to_string), 8);
        }
        let subject = self.outputs.first().map_or(String::new(), |output| format!(": {output}"));
        match (&self.work, self.direction) {
            (Work::Command(_), _) => Check::ExitCode(0).to_string(),
            (Work::Agent(_), _) => "the agent gives an answer".into(),
            (Work::Person, Direction::East) => format!("findings written down{subject}"),
            (Work::Person, Direction::South) => format!("in place{subject}"),
            (Work::Person, Direction::West) => format!("checked, nothing left open{subject}"),
            (Work::Person, Direction::North) => format!("delivered{subject}"),
        }
    }
}
