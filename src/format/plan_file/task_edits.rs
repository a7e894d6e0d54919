//! A change to a plan in the words of a plan file: tasks to add, to change and to remove.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{PlanFile, carry_over, write};
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::plan::{Draft, Edit, Plan, TaskId};
use crate::text;

pub type Fields = Map<String, Value>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct TaskEdits {
    /// A task may leave its `id` out, and may list under `before` the tasks that must wait for it.
    pub add: Vec<Fields>,
    /// Each has an `id`, and the keys to set. `null` takes a key away.
    pub change: Vec<Fields>,
    /// What waited for a removed task then waits for what that waited for.
    pub remove: Vec<String>,
    /// Keys for the top of the file.
    #[serde(skip)]
    pub settings: Fields,
}

/// The plan as a plan file in JSON.
pub fn as_json(plan: &Plan) -> Result<Fields, FormatError> {
    let unreadable = |error: toml::de::Error| {
        FormatError::invalid(None, error.to_string(), "This is a fault in pde: please report it.")
    };
    let file: toml::Table = toml::from_str(&write(plan)).map_err(unreadable)?;
    let entry = |(key, value)| (if key == "task" { "tasks".into() } else { key }, json_of(value));
    Ok(file.into_iter().map(entry).collect())
}

/// JSON has no dates, so they become strings.
fn json_of(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(json_of).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, json_of(value))).collect(),
    }
}

fn unknown(list: &str, id: &Value, plan: &Plan) -> FormatError {
    let message = format!("{list}: the plan has no task with the id {}", text::clip(&id.to_string(), 60));
    let ids = text::listed(plan.tasks().iter().map(|task| task.id.as_str()), 12);
    FormatError::invalid(None, message, format!("Its tasks are {ids}."))
}

impl TaskEdits {
    pub fn is_empty(&self) -> bool {
        self.add.is_empty() && self.change.is_empty() && self.remove.is_empty() && self.settings.is_empty()
    }

    /// What the edits make of the plan. It may have errors, such as a cycle.
    pub fn applied_to(&self, plan: &Plan, reader: &Reader) -> Result<Plan, FormatError> {
        let mut edited = plan.followed_by(self.added_and_changed(plan, reader)?);
        for name in &self.remove {
            let task = plan.named(name).ok_or_else(|| unknown("remove", &name.as_str().into(), plan))?;
            edited = edited
                .edited(Edit::Delete(plan[task].id.clone()))
                .map_err(|error| FormatError::invalid(None, format!("remove: {error}"), error.suggestion()))?;
        }
        Ok(edited)
    }

    fn added_and_changed(&self, plan: &Plan, reader: &Reader) -> Result<Draft, FormatError> {
        let mut file = as_json(plan)?;
        file.extend(self.settings.clone());
        let mut tasks: Vec<Fields> =
            serde_json::from_value(file.remove("tasks").unwrap_or_default()).unwrap_or_default();
        let is_taken = |id: &TaskId| self.add.iter().any(|task| task.get("id").is_some_and(|own| own == id.as_str()));
        let mut fresh = (plan.draft().highest_number()..usize::MAX).map(|last| TaskId::numbered(last + 1));
        for fields in &self.change {
            let id = fields.get("id").unwrap_or(&Value::Null);
            let place = id.as_str().and_then(|id| plan.named(id)).and_then(|task| tasks.get_mut(task.index()));
            let changed = fields.iter().filter(|(key, _)| *key != "id");
            place
                .ok_or_else(|| unknown("change", id, plan))?
                .extend(changed.map(|(key, new)| (key.clone(), new.clone())));
        }
        let mut waits = Vec::new();
        for mut task in self.add.iter().cloned() {
            let id = task.get("id").filter(|id| !id.is_null()).cloned();
            let id = id.or_else(|| Some(fresh.find(|id| !is_taken(id))?.as_str().into())).unwrap_or_default();
            match task.remove("before") {
                Some(Value::Array(later)) => waits.extend(later.into_iter().map(|later| (id.clone(), later))),
                None | Some(Value::Null) => {}
                Some(later) => waits.push((id.clone(), later)),
            }
            task.insert("id".into(), id);
            tasks.push(task);
        }
        let places: HashMap<Option<Value>, usize> = tasks.iter().map(|task| task.get("id").cloned()).zip(0..).collect();
        for (earlier, later) in waits {
            let place = places.get(&Some(later.clone())).ok_or_else(|| unknown("add.before", &later, plan))?;
            match tasks[*place].entry("after").or_insert(Value::Null) {
                Value::Array(ids) => ids.push(earlier),
                none @ Value::Null => *none = vec![earlier].into(),
                // Reading the file refuses it.
                _ => {}
            }
        }
        file.insert("tasks".into(), tasks.into());
        let mut draft = PlanFile::from_json(file.into())?.into_draft(reader)?;
        carry_over(plan.draft(), &mut draft);
        Ok(draft)
    }
}
