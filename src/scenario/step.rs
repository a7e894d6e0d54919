//! One step of a script. Its parts happen in the order of its fields.

use super::action::StepAction;
use super::agent::AgentScript;
use super::expect::Expect;
use super::{Considered, ShownView};
use crate::plan::Plan;
use crate::run::{Event, TaskEvent};

#[derive(Clone, Debug, Default)]
pub struct Step {
    /// Where it begins in its file.
    pub line: usize,
    pub show: Option<ShownView>,
    pub select: Option<String>,
    pub consider: Option<Considered>,
    pub headline: Option<String>,
    pub say: Option<String>,
    pub action: Option<StepAction>,
    pub agent: Option<AgentScript>,
    pub play: Option<Until>,
    pub expect: Option<Expect>,
}

/// How far a step plays. Playing also stops where the run ends or needs a choice.
#[derive(Clone, Debug, PartialEq)]
pub enum Until {
    /// This many events.
    Events(usize),
    /// The run's end.
    End,
    /// The next checkpoint.
    Checkpoint,
    /// The next failure of any task.
    Failure,
    /// The named task starts.
    Started(String),
    /// The named task completes.
    Completed(String),
    /// The named task fails.
    Failed(String),
}

impl Step {
    pub fn replaces_plan(&self) -> bool {
        matches!(self.action, Some(StepAction::Revise(_)))
    }

    pub fn task_names(&self) -> impl Iterator<Item = &String> {
        let awaited = match &self.play {
            Some(Until::Started(task) | Until::Completed(task) | Until::Failed(task)) => Some(task),
            _ => None,
        };
        let agent = self.agent.as_ref().map(|script| &script.task);
        self.select.iter().chain(awaited).chain(agent).chain(self.action.iter().flat_map(StepAction::task_names))
    }
}

impl Until {
    /// Whether playing stops after this event, which is the step's `number`th.
    pub fn is_met_by(&self, event: &Event, number: usize, plan: &Plan) -> bool {
        match (self, event) {
            (Self::Events(events), _) => number >= *events,
            (Self::Checkpoint, Event::Checkpoint(_)) | (Self::Failure, Event::Task(_, TaskEvent::Failed(..))) => true,
            (Self::Started(name), Event::Task(id, TaskEvent::Started))
            | (Self::Completed(name), Event::Task(id, TaskEvent::Completed))
            | (Self::Failed(name), Event::Task(id, TaskEvent::Failed(..))) => {
                plan.named(name).is_some_and(|task| plan[task].id == *id)
            }
            _ => false,
        }
    }
}

impl TryFrom<&toml::Value> for Until {
    type Error = String;

    fn try_from(value: &toml::Value) -> Result<Self, String> {
        let events = value.as_integer().and_then(|events| usize::try_from(events).ok());
        let words = value.as_str().unwrap_or_default();
        Ok(match (events, words.rsplit_once(' ').unwrap_or(("", words))) {
            (Some(events @ 1..), _) => Self::Events(events),
            (_, ("", "end")) => Self::End,
            (_, ("", "checkpoint")) => Self::Checkpoint,
            (_, ("", "failure")) => Self::Failure,
            (_, (task, "started")) => Self::Started(task.into()),
            (_, (task, "completed")) => Self::Completed(task.into()),
            (_, (task, "failed")) => Self::Failed(task.into()),
            _ => {
                return Err("play takes a number of events, \"end\", \"checkpoint\", \"failure\", or a task and \
                            started, completed or failed, as in \"3 failed\""
                    .into());
            }
        })
    }
}
