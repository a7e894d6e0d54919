//! A tool's result: the same JSON as text and as structured content.

use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Value, json};

use crate::format::json;
use crate::service::{Code, Error};

pub fn of(value: impl Serialize) -> CallToolResult {
    let value = json!(value);
    in_words(json::to_string(&value, false), value)
}

/// Where the text is not simply the structured content.
pub fn in_words(text: String, structured: Value) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(structured);
    result
}

pub fn failure(value: Value) -> CallToolResult {
    let mut result = of(value);
    result.is_error = Some(true);
    result
}

pub fn refusal(error: Error) -> CallToolResult {
    failure(json!({ "error": for_agent(error) }))
}

/// The service's hints name commands, and an agent has tools.
pub fn for_agent(error: Error) -> Error {
    let suggestion = match error.code {
        Code::WorkflowNotFound | Code::PlanNotFound => {
            "pde_list_workflows shows what is stored, and pde_decompose adds to it."
        }
        Code::RunNotFound => "pde_next_tasks begins the work, and pde_execute_stage rehearses it.",
        Code::AlternativeNeeded => "Say what to try in its place, in `alternative`.",
        _ => return error,
    };
    Error { suggestion: suggestion.into(), ..error }
}
