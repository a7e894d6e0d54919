//! The folder and variables that steps with a shared shell leave for the steps after them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Progress, Run};
use crate::plan::{TaskIx, is_default};
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variable {
    Exported(String),
    /// The shell has it, but the programs that it starts do not.
    Local(String),
    Unset,
}

/// The options that keep a later step from passing by mistake. `errexit` is always on.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ShellOption {
    Pipefail,
    Nounset,
}

/// What one step changed, or all that several have. A secret stands in a value as its name between two NULs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShellState {
    #[serde(skip_serializing_if = "is_default")]
    pub folder: Option<String>,
    /// For `cd -`.
    #[serde(skip_serializing_if = "is_default")]
    pub previous_folder: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub variables: BTreeMap<String, Variable>,
    /// By the shell's name: all its functions and arrays, as it prints them.
    #[serde(skip_serializing_if = "is_default")]
    pub definitions: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub umask: Option<u16>,
    /// Whether each is on.
    #[serde(skip_serializing_if = "is_default")]
    pub options: BTreeMap<ShellOption, bool>,
}

impl ShellState {
    pub fn extend(&mut self, later: &Self) {
        self.folder = later.folder.clone().or(self.folder.take());
        self.variables.extend(later.variables.clone());
        self.previous_folder = later.previous_folder.clone().or(self.previous_folder.take());
        self.definitions.extend(later.definitions.clone());
        self.umask = later.umask.or(self.umask);
        self.options.extend(&later.options);
    }

    /// Without the values, which may be private.
    pub fn words(&self) -> String {
        let names = |is_set: bool| {
            let chosen = self.variables.iter().filter(|(_, value)| (**value != Variable::Unset) == is_set);
            Some(text::listed(chosen.map(|(name, _)| name), 6)).filter(|names| !names.is_empty())
        };
        let parts = [
            self.folder.as_ref().map(|folder| format!("now in {}", folder.replace('\0', "*"))),
            names(true).map(|names| format!("set {names}")),
            names(false).map(|names| format!("unset {names}")),
            (!self.definitions.is_empty()).then(|| "defined functions or arrays".into()),
            self.umask.map(|mask| format!("umask {mask:03o}")),
        ];
        let options =
            self.options.iter().map(|(option, &is_on)| format!("{option} {}", if is_on { "on" } else { "off" }));
        parts.into_iter().flatten().chain(options).collect::<Vec<_>>().join("; ")
    }
}

impl Run {
    /// What the completed tasks have left. An undo gets the shell as its own task left it.
    pub fn shell_for(&self, task: TaskIx) -> ShellState {
        let own = &self.tasks[task];
        let until = if own.progress == Progress::Completed { own.settled_after } else { usize::MAX };
        let mut state = ShellState::default();
        for (attempt, change) in &self.shell_changes {
            let holds = self.plan.find(attempt.task.as_str()).is_some_and(|earlier| {
                let left = &self.tasks[earlier];
                left.progress == Progress::Completed && left.settled_after <= until && self.attempt(earlier) == *attempt
            });
            if holds {
                state.extend(change);
            }
        }
        state
    }
}
