//! The plan file: its shape, which TOML and JSON share, and its way to and from a draft.

mod calendar;
mod checker;
mod draft;
mod for_each;
mod problem;
mod running;
mod source;
mod syntax;
mod task_edits;
mod write;

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use calendar::{CalendarEntry, PersonEntry};
pub(super) use problem::PathSegment;
use running::{DefaultsEntry, ParameterEntries};
pub use source::read_calendar;
pub(super) use source::{parse, read, recognises};
use syntax::Syntax;
pub use task_edits::{Fields, TaskEdits, as_json};
pub(super) use write::{SETTINGS, estimate, links, plan_settings, settings, strings, write};

use super::FormatError;
use crate::decompose::Reader;
use crate::plan::{AgentSpec, Basis, Draft, EdgeKind, Outcome, Task, TaskId};

/// Words and durations stay strings here, so that one check serves every syntax and can say where a value is wrong.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a plan")]
pub struct PlanFile {
    pub(super) intention: Option<String>,
    pub(super) notes: Vec<String>,
    name: Option<String>,
    shared_shell: bool,
    params: ParameterEntries,
    defaults: DefaultsEntry,
    start: Option<DateEntry>,
    due: Option<DateEntry>,
    calendar: CalendarEntry,
    people: BTreeMap<String, PersonEntry>,
    #[serde(alias = "tasks")]
    pub(super) task: Vec<TaskEntry>,
    reasons: Reasons,
    #[serde(skip)]
    syntax: Syntax,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a task")]
pub(super) struct TaskEntry {
    pub id: String,
    pub title: Option<String>,
    pub direction: Option<String>,
    pub after: Vec<String>,
    pub not_with: Vec<String>,
    pub if_succeeded: Vec<String>,
    pub if_failed: Vec<String>,
    pub if_failed_up_to: Vec<String>,
    pub always: Vec<String>,
    pub estimate: Option<String>,
    pub owner: Option<String>,
    pub group: Option<GroupEntry>,
    pub not_before: Option<DateEntry>,
    pub due: Option<DateEntry>,
    pub elapsed: bool,
    pub notes: Vec<String>,
    pub outputs: Option<Vec<String>>,
    pub origin: Option<String>,
    pub run: Option<String>,
    pub shell: Option<String>,
    pub dir: Option<String>,
    pub env: BTreeMap<String, Scalar>,
    pub queue: Option<String>,
    pub for_each: Option<BTreeMap<String, Vec<Scalar>>>,
    pub instance_of: Option<String>,
    pub at_once: Option<i64>,
    pub poll: Option<String>,
    pub checkpoint: Option<String>,
    pub expected_output: Option<String>,
    pub agent: Option<AgentSpec>,
    pub undo: Option<String>,
    pub timeout: Option<String>,
    pub repeatable: bool,
    pub approve: bool,
    pub optional: bool,
    pub hard_to_undo: Option<bool>,
    pub on_failure: Option<String>,
    pub attempts: Option<i64>,
    pub backoff: Option<String>,
    pub alternative: Option<AlternativeEntry>,
    pub requires: Vec<CheckEntry>,
    pub ensures: Vec<CheckEntry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "invalid type: a value, expected a name or a list of names")]
pub(super) enum GroupEntry {
    One(String),
    Nested(Vec<String>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "invalid type: a value, expected a date such as 2027-03-31")]
pub(super) enum DateEntry {
    Quoted(String),
    Bare(toml::value::Datetime),
}

/// A variable's value. A fraction needs quotes, as 1.10 would be read as 1.1.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "invalid type: a value, expected text in quotes")]
pub(super) enum Scalar {
    Text(String),
    Whole(i64),
    Flag(bool),
}

impl DateEntry {
    fn text(&self) -> String {
        match self {
            Self::Quoted(written) => written.clone(),
            Self::Bare(date) => date.to_string(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct AlternativeEntry {
    pub title: Option<String>,
    pub run: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct CheckEntry {
    file_exists: Option<String>,
    output_contains: Option<String>,
    exit_code: Option<i32>,
    state_check: Option<String>,
    json_fields: Option<Vec<String>>,
}

/// Explains the tasks without changing them. An entry that no longer fits them is passed over.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct Reasons {
    directions: Vec<DirectionReason>,
    edges: Vec<EdgeReason>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct DirectionReason {
    task: String,
    direction: String,
    reason: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct EdgeReason {
    from: TaskId,
    to: TaskId,
    r#type: String,
    when: Option<Outcome>,
    basis: Basis,
    reason: String,
}

/// The keys that list other tasks, the edge that each makes from a listed task to this one, and its `always`.
const LINK_KEYS: [(&str, EdgeKind, bool); 6] = [
    ("after", EdgeKind::MustFollow, false),
    ("if_succeeded", EdgeKind::Enables(Outcome::Success), false),
    ("if_failed", EdgeKind::Enables(Outcome::Failure), false),
    ("not_with", EdgeKind::Blocks, false),
    ("always", EdgeKind::MustPrecede, true),
    ("if_failed_up_to", EdgeKind::Enables(Outcome::Failure), true),
];

/// One for each of [`LINK_KEYS`].
pub(super) type PerLinkKey<T> = [T; LINK_KEYS.len()];

impl TaskEntry {
    pub fn links(&mut self) -> PerLinkKey<&mut Vec<String>> {
        let Self { after, if_succeeded, if_failed, not_with, always, if_failed_up_to, .. } = self;
        [after, if_succeeded, if_failed, not_with, always, if_failed_up_to]
    }
}

const SAID_SO: &str = "the plan says so";
pub(super) const MEASURED: &str = "(measured)";

/// A task with only what its title implies.
fn inferred(reader: &Reader, id: TaskId, title: &str) -> Task {
    let is_id = title == id.as_str();
    let words = title.replace(|c: char| c.is_whitespace() || (is_id && "-_".contains(c)), " ");
    let Task { id, direction, direction_reason, estimate, outputs, hard_to_undo, .. } = reader.task(id, &words);
    Task { direction_reason, outputs, hard_to_undo, ..Task::new(id, title, direction, estimate) }
}

impl PlanFile {
    /// Like its `Deserialize`, but an error names the task and the key, and `null` stands for a key left out.
    /// Suggestions, from here and from [`Self::into_draft`], are written as JSON.
    pub fn from_json(mut json: serde_json::Value) -> Result<Self, FormatError> {
        if json.get("planId").is_some() {
            let message = "this is a plan's JSON report, not a plan file";
            return Err(FormatError::invalid(None, message, "Export the plan as toml, which reads back."));
        }
        drop_nulls(&mut json);
        let file = serde_path_to_error::deserialize(&json).map_err(|error| {
            let id = |index: usize| json.get("task").or(json.get("tasks"))?.get(index)?.get("id")?.as_str();
            problem::of_shape(error.path(), &error.inner().to_string(), Syntax::Json, id).at_line(None)
        })?;
        Ok(Self { syntax: Syntax::Json, ..file })
    }

    pub fn into_draft(self, reader: &Reader) -> Result<Draft, FormatError> {
        self.into_draft_with_lines(reader, &|_| None)
    }
}

fn drop_nulls(json: &mut serde_json::Value) {
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
        fields.values_mut().for_each(drop_nulls);
    }
    json.as_array_mut().into_iter().flatten().for_each(drop_nulls);
}

/// Copies to an edited draft what a plan file cannot hold: spans, issues, retired ids and people's order of work.
/// In a named workflow, a task that is as it was written keeps its measured time.
pub fn carry_over(old: &Draft, new: &mut Draft) {
    let highest = old.tasks.iter().filter_map(|task| task.id.number()).fold(old.retired_number, usize::max);
    let in_use = new.tasks.iter().any(|task| task.id.number() >= Some(highest));
    new.retired_number = if in_use { old.retired_number } else { highest };
    // Spans and the reader's issues refer to the intention, so they are kept only if that is unchanged.
    if new.intention == old.intention {
        let spans: HashMap<_, _> = old.tasks.iter().map(|task| (&task.id, task.span)).collect();
        new.tasks.iter_mut().for_each(|task| task.span = spans.get(&task.id).copied().flatten());
        new.issues.clone_from(&old.issues);
    }
    let measured: HashMap<_, _> =
        old.tasks.iter().filter(|task| task.written_estimate.is_some()).map(|task| (&task.id, task)).collect();
    for task in &mut new.tasks {
        let is_kept = |old: &&&Task| {
            [Some(old.estimate), old.written_estimate.as_deref().copied()].contains(&Some(task.estimate))
        };
        if let Some(old) = measured.get(&task.id).filter(is_kept).filter(|old| old.work == task.work) {
            (task.estimate, task.written_estimate) = (old.estimate, old.written_estimate.clone());
        }
    }
    new.turns.clone_from(&old.turns);
    new.edited = old.edited;
    new.edited |= new != old;
}
