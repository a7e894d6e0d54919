//! The input schema that a client is given for a tool, made from the type of its arguments.

use std::borrow::Cow;

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::arguments::Count;

pub const ANY_ID: &str = "A workflow's, plan's or run's id, a unique prefix of one, or \"last\"";

pub fn of<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    let mut schema = settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    std::mem::take(schema.ensure_object())
}

/// Several models' tool formats take one type for a property, so an optional one is only left out of `required`.
fn simplify(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Value::Array(types)) = keywords.get("type")
        && let Some(only) = types.iter().find(|name| *name != "null").cloned()
    {
        keywords.insert("type".into(), only);
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    keywords.retain(|keyword, value| keyword != "format" && !value.is_null() && *value != Value::Array(Vec::new()));
}

impl<const MOST: u32> JsonSchema for Count<MOST> {
    fn schema_name() -> Cow<'static, str> {
        format!("Count{MOST}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "integer", "minimum": 1, "maximum": MOST})
    }
}

// The keys of a plan file that an agent is told of. It runs no command, so those for commands are left out.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used; the plan file's reader takes the value")]
pub struct SubmittedPlan {
    /// The goal
    intention: Option<String>,
    /// Constraints for every task
    notes: Option<Vec<String>>,
    tasks: Vec<SubmittedTask>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct SubmittedTask {
    id: String,
    title: Option<String>,
    /// east finds out, south makes, west checks, north delivers; inferred when absent
    #[schemars(extend("enum" = crate::plan::Direction::ALL.map(|direction| direction.lowercase())))]
    direction: Option<String>,
    /// Ids of the tasks that it waits for
    after: Option<Vec<String>>,
    /// Never at the same time as these
    not_with: Option<Vec<String>>,
    if_succeeded: Option<Vec<String>>,
    if_failed: Option<Vec<String>>,
    /// Such as 30m or 2h
    estimate: Option<String>,
    /// An owner does one task at a time
    owner: Option<String>,
    /// Go into its prompt
    notes: Option<Vec<String>>,
    outputs: Option<Vec<String>>,
    /// Wait for a person first
    approve: Option<bool>,
    #[schemars(extend("enum" = crate::plan::OnFailure::ALL.map(|strategy| strategy.name())))]
    on_failure: Option<String>,
    attempts: Option<Count<5>>,
    alternative: Option<SubmittedAlternative>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct SubmittedAlternative {
    title: Option<String>,
}

/// Any key of pde_submit_plan's tasks
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct EditedTask {
    id: Option<String>,
    title: Option<String>,
    after: Option<Vec<String>>,
}
