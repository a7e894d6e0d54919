use serde::{Deserialize, Serialize};

use super::settings::PlanSettings;
use super::task::is_default;
use super::{Edge, Issue, Limit, Task, TaskId};

/// What a plan says, before anything is worked out from it. This is the stored form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub intention: String,
    /// In written order.
    pub tasks: Vec<Task>,
    pub edges: Vec<Edge>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: PlanSettings,
    /// In a dated plan, each person's tasks in the order that they had before the last change. The search for an
    /// order starts from it, so that a small edit does not reshuffle everybody's work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub turns: Vec<TaskId>,
    /// Constraints and background from the text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// What reading the text found. Issues of the graph are worked out afresh.
    #[serde(default, skip_serializing_if = "is_default")]
    pub issues: Vec<Issue>,
    /// The highest number of a deleted task, so that no id is used twice.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retired_number: usize,
    /// The tasks no longer follow from the intention alone, so reading it again would lose work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edited: bool,
}

impl Draft {
    pub fn check_limits(&self) -> Result<(), Limit> {
        Limit::TextBytes.check(self.intention.len())?;
        Limit::Tasks.check(self.tasks.len())?;
        Limit::Edges.check(self.edges.len())
    }

    /// Of any id that it has, or once had.
    pub fn highest_number(&self) -> usize {
        self.tasks.iter().filter_map(|task| task.id.number()).fold(self.retired_number, usize::max)
    }

    pub fn fresh_id(&self) -> TaskId {
        TaskId::numbered(self.highest_number().saturating_add(1))
    }
}
