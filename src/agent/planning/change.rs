//! Asks a model to change a plan as a person says. It replies with edits, so all that it does not name stays.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::reply::{self, KEYS, SETTINGS};
use super::{Planner, Review, TASK_KEYS, as_guess, as_guessed_link};
use crate::agent::{Context, Error};
use crate::decompose::Reader;
use crate::format::{self, TaskEdits};
use crate::plan::{Edge, Plan, Task, TaskId};

const SHAPE: &str = r#"You change a plan as you are asked, and no further. Reply with one JSON object and nothing else, in this shape:
{"add": [{"id": "load-test", "title": "Load-test the API", "direction": "west", "estimate": "1d", "after": ["task-2"]}],
 "change": [{"id": "task-3", "after": ["task-2", "load-test"]}],
 "remove": ["task-4"]}
A new task needs a new id. A change has the task's id and only the keys that get a new value; a list is replaced whole.
What waited for a removed task then waits for what that waited for. A task has these keys:"#;
/// Anthropic takes a schema with at most 24 keys that may be left out, so the last few of [`KEYS`] are not in it.
const KEYS_IN_SCHEMA: usize = 13;

struct ChangeRequest<'a> {
    plan: &'a Plan,
    reader: &'a Reader,
}

impl Planner<'_> {
    /// The valid plan that `plan` becomes.
    pub fn change(&self, plan: &Plan, wish: &str, cx: &Context) -> Result<Plan, Error> {
        let mut file = format::plan_file_json(plan).map_err(|error| Error::Unparseable(error.to_string()))?;
        file.retain(|key, _| key == "tasks" || SETTINGS.contains(&key.as_str()));
        let tasks = file.get_mut("tasks").and_then(Value::as_array_mut).into_iter().flatten();
        for task in tasks.filter_map(Value::as_object_mut) {
            task.retain(|key, _| KEYS.contains(&key.as_str()) && key != "notes");
        }
        let wanted = ChangeRequest { plan, reader: self.reader };
        let review = Review {
            system_prompt: format!("{SHAPE}\n{TASK_KEYS}\n{}", self.plan_rules()),
            read: &|reply| wanted.changed(reply),
        };
        let schema = reply::schema(&[
            ("add", reply::tasks_schema(&KEYS[..KEYS_IN_SCHEMA], 5)),
            ("change", reply::tasks_schema(&KEYS[..KEYS_IN_SCHEMA], 1)),
            ("remove", reply::list_of(json!({"type": "string"}))),
        ]);
        let request = format!("The plan:\n{}\n\nThe change to make: {wish}", Value::from(file));
        self.reviewed(review, schema, &request, cx)
    }
}

impl ChangeRequest<'_> {
    fn changed(&self, mut reply: Value) -> Result<Plan, String> {
        let settings = reply::settings(&reply);
        let lists = reply.as_object_mut().ok_or("it must be an object with \"add\", \"change\" and \"remove\"")?;
        lists.retain(|_, list| !list.is_null());
        if !["add", "change", "remove"].iter().any(|list| lists.contains_key(*list)) && settings.is_empty() {
            return Err("it has none of \"add\", \"change\" and \"remove\"".into());
        }
        for (name, list) in lists.iter_mut() {
            match (name.as_str(), list) {
                ("add" | "change", Value::Array(tasks)) => {
                    tasks.iter_mut().try_for_each(|task| reply::normalise(task).map(drop))?
                }
                (_, list) => reply::numbers_to_text(list),
            }
        }
        reply::require_titles(reply["add"].as_array().map_or(&[], Vec::as_slice))?;
        let edits: TaskEdits = serde_path_to_error::deserialize(reply).map_err(|error| error.to_string())?;
        let changed = reply::valid(TaskEdits { settings, ..edits }.applied_to(self.plan, self.reader))?;
        Ok(self.marked(&changed))
    }

    /// Marks what is new as the model's own. In a plan whose tasks are numbered, it numbers the new ones too.
    fn marked(&self, changed: &Plan) -> Plan {
        let is_new = |task: &Task| self.plan.find(task.id.as_str()).is_none();
        let is_numbered = self.plan.tasks().iter().all(|task| task.id.number().is_some());
        let new = changed.tasks().iter().filter(|task| is_numbered && is_new(task));
        let numbers = (self.plan.draft().highest_number()..usize::MAX).map(|last| TaskId::numbered(last + 1));
        let ids: HashMap<&TaskId, TaskId> = new.map(|task| &task.id).zip(numbers).collect();
        let id = |old: &TaskId| ids.get(old).unwrap_or(old).clone();
        let known: HashSet<_> = self.plan.edges().iter().map(Edge::meaning).collect();
        let mut draft = changed.draft().clone();
        for task in draft.tasks.iter_mut().filter(|task| is_new(task)) {
            *task = Task { id: id(&task.id), ..as_guess(task) };
        }
        for edge in draft.edges.iter_mut().filter(|edge| !known.contains(&edge.meaning())) {
            *edge = Edge { from: id(&edge.from), to: id(&edge.to), ..as_guessed_link(edge) };
        }
        self.plan.followed_by(draft)
    }
}
