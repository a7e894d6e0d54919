//! Scenarios: a plan, a script of faults and choices with captions, and the outcome to expect.
//! The same files are the demos and the tests.

mod action;
mod agent;
mod expect;
mod file;
mod perform;
mod player;
mod record;
mod step;
#[cfg(test)]
mod tests;

use serde::Deserialize;

pub use perform::{Moment, Performance, perform};
pub use player::Player;
pub use record::record;
use step::Step;

use crate::decompose::Reader;
use crate::format::{self, FormatError, Kind};
use crate::plan::{Draft, Edit, Plan, TaskId};
use crate::run::{ExecutorEvent, Request};

macro_rules! embedded {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../scenarios/demos/", $name, ".toml")))),*]
    };
}

const DEMOS: [(&str, &str); 12] = embedded!(
    "tour",
    "deadline",
    "runbook",
    "retry",
    "skip",
    "alternative",
    "abort",
    "rollback",
    "crash",
    "cycle",
    "agents",
    "release"
);

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    pub title: String,
    pub summary: String,
    source: PlanSource,
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
enum PlanSource {
    Intention(String),
    /// A plan file, and how many lines of the scenario come before it.
    PlanFile(String, usize),
}

/// The view that a step wants on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShownView {
    Plan,
    Graph,
    Timeline,
    Run,
}

/// A resume option whose consequences are shown while a caption is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Considered {
    Retry,
    Alternative,
    Skip,
    Rollback,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    pub words: String,
    /// A few words to be read from the back of a room. It stays until the next one.
    pub headline: Option<String>,
    pub considered: Option<Considered>,
}

/// One thing for a front to do.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "directives are made and used one at a time")]
pub enum Directive {
    Say(Caption),
    Show(ShownView),
    Select(TaskId),
    Edit(Edit),
    Request(Request),
    Executor(ExecutorEvent),
    /// One simulated event.
    Step,
}

impl Scenario {
    /// Those that are embedded in the binary, in the order to show them.
    pub fn demos() -> Vec<Self> {
        DEMOS.iter().filter_map(|(name, text)| Self::parse(name, text).ok()).collect()
    }

    /// The plan that it begins with. A step that names a task which the plan lacks is refused here.
    pub fn draft(&self, reader: &Reader) -> Result<Draft, FormatError> {
        let draft = match &self.source {
            PlanSource::Intention(text) => format::read(reader, text, Kind::Text, reader.options())?,
            PlanSource::PlanFile(text, lines_before) => read_plan(reader, text, *lines_before)?,
        };
        let plan = Plan::from(draft);
        for step in self.steps.iter().take_while(|step| !step.replaces_plan()) {
            if let Some(name) = step.task_names().find(|name| plan.named(name).is_none()) {
                let known = crate::text::listed(plan.tasks().iter().map(|task| task.id.short()), 8);
                return Err(invalid(
                    step.line,
                    format!("the plan has no task \"{name}\""),
                    format!("Its tasks are {known}."),
                ));
            }
        }
        Ok(plan.draft().clone())
    }
}

/// Reads an embedded plan file, whose errors then give lines of the scenario.
fn read_plan(reader: &Reader, text: &str, lines_before: usize) -> Result<Draft, FormatError> {
    format::read(reader, text, Kind::PlanFile, reader.options()).map_err(|error| match error {
        FormatError::Invalid { line, message, suggestion } => {
            invalid(lines_before + line.unwrap_or(1), message, suggestion)
        }
        other => other,
    })
}

fn invalid(line: usize, message: impl Into<String>, suggestion: impl Into<String>) -> FormatError {
    FormatError::Invalid { line: Some(line), message: message.into(), suggestion: suggestion.into() }
}
