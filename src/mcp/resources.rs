//! What the planner knows, from the data that it uses.

use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents};
use serde_json::{Value, json};

use crate::format::json;
use crate::plan::{Direction, StageId};
use crate::service::{self, user_reader};
use crate::text;

const MIME_TYPE: &str = "application/json";

struct Source {
    uri: &'static str,
    name: &'static str,
    description: &'static str,
    content: fn() -> service::Result<Value>,
}

const SOURCES: [Source; 3] = [
    Source {
        uri: "pde://ceremonies/medicine-wheel",
        name: "medicine-wheel",
        description: "The Four Directions, in the order that stages follow",
        content: || Ok(directions()),
    },
    Source {
        uri: "pde://schemas/intent-types",
        name: "intent-types",
        description: "The kinds of work that the planner tells apart",
        content: || Ok(json!({ "intentTypes": user_reader()?.intent_types() })),
    },
    Source {
        uri: "pde://templates/workflow-stages",
        name: "workflow-stages",
        description: "The playbooks by which a one-line goal grows into a plan",
        content: || Ok(json!({ "playbooks": user_reader()?.playbooks() })),
    },
];

fn directions() -> Value {
    let describe = |direction: Direction| {
        let stage = StageId { lap: 1, direction };
        json!({"direction": direction, "stageId": stage, "title": stage.title(), "work": direction.work()})
    };
    let credit = "The Four Directions come from Indigenous medicine-wheel teachings, by way of the Prompt \
                  Decomposition Engine of the Indigenous-AI Collaborative Platform (github.com/jgwill/mcp-pde).";
    json!({"directions": Direction::ALL.map(describe), "credit": credit})
}

pub fn list() -> Vec<Resource> {
    let describe = |source: &Source| {
        Resource::new(source.uri, source.name).with_description(source.description).with_mime_type(MIME_TYPE)
    };
    SOURCES.iter().map(describe).collect()
}

pub fn read(uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let Some(source) = SOURCES.iter().find(|source| source.uri == uri) else {
        let known = text::listed(SOURCES.iter().map(|source| source.uri), usize::MAX);
        let message = format!("there is no resource \"{}\"; there are {known}", text::clip(uri, 80));
        return Err(ErrorData::resource_not_found(message, None));
    };
    let content = (source.content)().map_err(|error| {
        ErrorData::internal_error(error.to_string(), Some(json!({ "error": super::answer::worded(&error) })))
    })?;
    let text = ResourceContents::text(json::to_string(&content, false), uri).with_mime_type(MIME_TYPE);
    Ok(ReadResourceResult::new(vec![text]))
}
