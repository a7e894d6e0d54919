//! What a model may say of a plan: its schema, and reading it.

use serde_json::{Value, json};

use crate::format::{Fields, FormatError};
use crate::plan::{Direction, Plan, Severity};
use crate::text;

/// All that a model may say of a task. `run` is the only one that holds a command, so none can hide from a review.
pub const KEYS: [&str; 16] = [
    "id",
    "title",
    "direction",
    "estimate",
    "after",
    "group",
    "owner",
    "not_before",
    "due",
    "elapsed",
    "run",
    "if_failed",
    "not_with",
    "if_succeeded",
    "notes",
    "quote",
];
const LISTS: [&str; 5] = ["notes", "after", "if_succeeded", "if_failed", "not_with"];
/// All that it may say of the whole plan.
pub const SETTINGS: [&str; 2] = ["start", "due"];
const MOST_PROBLEMS: usize = 8;
const MOST_TITLES: usize = 200;

fn object(properties: impl IntoIterator<Item = (&'static str, Value)>, required: &[&str]) -> Value {
    let properties: Fields = properties.into_iter().map(|(key, schema)| (key.into(), schema)).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub fn list_of(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn property(key: &'static str) -> (&'static str, Value) {
    let schema = match key {
        "direction" => json!({"type": "string", "enum": Direction::ALL.map(Direction::lowercase)}),
        "estimate" => json!({"type": "string", "pattern": "^[0-9]{1,3}([.][0-9])?(-[0-9]{1,3})?[mhdw]$"}),
        "start" | "due" | "not_before" => json!({"type": "string", "format": "date"}),
        "elapsed" => json!({"type": "boolean"}),
        _ if LISTS.contains(&key) => list_of(json!({"type": "string"})),
        _ => json!({"type": "string"}),
    };
    (key, schema)
}

/// Of a list of tasks with these keys, of which the first `required` must be given.
pub fn tasks_schema(keys: &[&'static str], required: usize) -> Value {
    list_of(object(keys.iter().map(|key| property(key)), &keys[..required]))
}

pub fn schema(lists: &[(&'static str, Value)]) -> Value {
    let names: Vec<&str> = lists.iter().map(|(name, _)| *name).collect();
    object(lists.iter().cloned().chain(SETTINGS.map(property)), &names)
}

pub fn settings(reply: &Value) -> Fields {
    let given = SETTINGS.into_iter().filter_map(|key| Some((key.into(), reply.get(key)?.clone())));
    given.filter(|(_, value)| !value.is_null() && value != "").collect()
}

/// The titles that are whole in a reply which is still arriving.
pub fn titles_so_far(reply: &str) -> Vec<String> {
    let title = |rest: &str| {
        serde_json::Deserializer::from_str(rest.trim_start().strip_prefix(':')?).into_iter::<String>().next()?.ok()
    };
    crate::agent::json::without_thinking(reply).split("\"title\"").skip(1).filter_map(title).take(MOST_TITLES).collect()
}

/// The plan, or what to tell the model is wrong with it.
pub fn valid(read: Result<Plan, FormatError>) -> Result<Plan, String> {
    let plan = read.map_err(|error| match &error {
        FormatError::Invalid { suggestion, .. } => format!("{error}. {suggestion}"),
        _ => error.to_string(),
    })?;
    let errors = plan.issues().iter().filter(|issue| issue.severity == Severity::Error);
    let problems: Vec<&str> = errors.take(MOST_PROBLEMS).map(|issue| issue.message.as_str()).collect();
    if problems.is_empty() { Ok(plan) } else { Err(problems.join("; ")) }
}

/// Makes a model's task a plan file's, forgiving slips that have only one meaning, and takes its quote out.
pub fn normalise(entry: &mut Value) -> Result<Option<String>, String> {
    let fields = entry.as_object_mut().ok_or("each task must be an object")?;
    fields.retain(|_, value| !value.is_null() && *value != "");
    if let Some(key) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("a task has the key \"{}\", which is not one of {}", text::clip(key, 40), KEYS.join(", ")));
    }
    for (key, value) in fields.iter_mut() {
        if LISTS.contains(&key.as_str()) && !value.is_array() {
            *value = json!([value.take()]);
        }
        numbers_to_text(value);
    }
    Ok(fields.remove("quote").and_then(|quote| quote.as_str().map(String::from)))
}

pub fn numbers_to_text(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(numbers_to_text),
        Value::Number(number) => *value = number.to_string().into(),
        _ => {}
    }
}

pub fn require_titles(tasks: &[Value]) -> Result<(), String> {
    tasks.iter().all(|task| task.get("title").is_some()).then_some(()).ok_or("every new task needs a title".into())
}
