//! The stored form of what a plan says beside its tasks and edges, and of how its commands are run.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::calendar::{Calendar, Person};
use super::{Millis, TaskId, is_default};

/// Plans with the same name are revisions of one workflow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WorkflowName(pub String);

impl std::str::FromStr for WorkflowName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        const LONGEST: usize = 80;
        match name.trim() {
            "" => Err("a name cannot be empty".into()),
            name if name.eq_ignore_ascii_case("last") => Err("`last` already means the latest workflow".into()),
            name if name.starts_with('-') || name.contains(crate::text::is_terminal_code) => {
                Err("a name cannot begin with a hyphen, or hold a line break or control code".into())
            }
            name if name.chars().count() > LONGEST => Err(format!("a name has at most {LONGEST} characters")),
            name => Ok(Self(name.into())),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanSettings {
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<WorkflowName>,
    /// A plan with a start is dated.
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<Date>,
    #[serde(skip_serializing_if = "is_default")]
    pub due: Option<Date>,
    #[serde(skip_serializing_if = "is_default")]
    pub calendar: Calendar,
    /// By the owner's name in lower case.
    #[serde(skip_serializing_if = "is_default")]
    pub people: BTreeMap<String, Person>,
    /// In the order in which they are asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Vec<Parameter>,
    /// For tasks that do not say otherwise.
    #[serde(skip_serializing_if = "is_default")]
    pub commands: CommandSettings,
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<Millis>,
    /// Each command begins in the folder and with the variables that the one before it left, as in a document.
    #[serde(skip_serializing_if = "is_default")]
    pub shared_shell: bool,
}

impl PlanSettings {
    /// Gives the plan a start. One that had none takes the user's usual calendar, and its holidays beside its own.
    pub fn start_on(&mut self, start: Date, usual: &Calendar) {
        if self.start.replace(start).is_none() {
            self.take_usual_calendar(usual);
        }
    }

    /// It is copied into the plan, so that the plan has the same schedule for everybody and on every later day.
    pub fn take_usual_calendar(&mut self, usual: &Calendar) {
        for holiday in usual.holidays.iter().flatten() {
            let own = self.calendar.holidays.get_or_insert_default();
            own.extend((!own.contains(holiday)).then_some(*holiday));
        }
        self.calendar = std::mem::take(&mut self.calendar).or(usual);
    }
}

/// A variable that a run is given at its start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Parameter {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub choices: Vec<String>,
    /// Its value is never stored or shown.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    /// The texts that stand for its value in a command, such as `<VERSION>`.
    #[serde(skip_serializing_if = "is_default")]
    pub blanks: Vec<String>,
}

impl Parameter {
    /// "TAG (The version to ship; one of v1, v2)".
    pub fn in_words(&self) -> String {
        let facts = [
            self.description.as_ref().map(|description| description.trim_end_matches('.').to_owned()),
            (!self.choices.is_empty()).then(|| format!("one of {}", self.choices.join(", "))),
            self.default.as_ref().map(|default| format!("default \"{default}\"")),
            self.secret.then(|| "secret".into()),
        ];
        match facts.into_iter().flatten().collect::<Vec<_>>().join("; ") {
            none if none.is_empty() => self.name.clone(),
            facts => format!("{} ({facts})", self.name),
        }
    }

    /// Why it cannot be the name of a parameter, or of a variable that a run is given.
    pub fn check_name(name: &str) -> Result<(), &'static str> {
        match name {
            _ if !super::script::is_variable_name(name) => {
                Err("a name is letters, digits and underscores, and does not begin with a digit")
            }
            _ if name.starts_with("PDE_") => Err("names that begin with PDE_ are pde's own"),
            _ => Ok(()),
        }
    }
}

/// Holds for every command of a task: its work, its checks, its alternative and its undo.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CommandSettings {
    /// The interpreter. `None` is `/bin/sh -c`.
    #[serde(skip_serializing_if = "is_default")]
    pub shell: Option<String>,
    /// From the run's folder.
    #[serde(skip_serializing_if = "is_default")]
    pub dir: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
    /// Which workers may take it.
    #[serde(skip_serializing_if = "is_default")]
    pub queue: Option<String>,
}

/// Marks one of the tasks that a `for_each` stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    /// The id that was written.
    pub of: TaskId,
    pub values: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_once: Option<NonZeroUsize>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::plan::Draft;

    #[test]
    fn the_stored_form_holds_every_setting() {
        let stored = json!({
            "intention": "Ship billing",
            "tasks": [{
                "id": "ship-eu", "title": "Ship", "direction": "NORTH", "direction_reason": "",
                "estimate": {"stated": "3-5d"},
                "group": ["Launch", "Servers"],
                "dates": {"not_before": "2027-03-22", "due": "2027-03-31", "elapsed": true},
                "commands": {"shell": "bash", "dir": "api", "env": {"A": "b"}, "queue": "db"},
                "instance": {"of": "ship", "values": {"REGION": "eu"}, "at_once": 1},
                "poll": 2000, "checkpoint": "shipped", "expected_output": "ok",
            }],
            "edges": [
                {"from": "a", "to": "b", "kind": "must-precede", "basis": "stated", "reason": "", "always": true},
            ],
            "settings": {
                "name": "billing", "start": "2027-03-01", "due": "2027-04-15",
                "calendar": {
                    "days": ["mon", "sat"], "hours": {"from": "09:00:00", "until": "17:00:00"},
                    "holidays": [{"first": "2027-03-26", "last": "2027-03-29"}],
                },
                "people": {"ana": {
                    "away": [{"first": "2027-03-08", "last": "2027-03-08"}], "share": 500, "pinned_order": ["ship-eu"],
                }},
                "parameters": [{"name": "TAG", "description": "d", "default": "v2", "choices": ["v2"], "secret": true}],
                "commands": {"shell": "zsh"}, "timeout": 60000, "shared_shell": true,
            },
        });
        assert_eq!(json!(serde_json::from_value::<Draft>(stored.clone()).unwrap()), stored);
    }
}
