//! A tool's result: the same JSON as text and as structured content.

use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Value, json};

use crate::format::json;
use crate::run::Refusal;
use crate::service::{Error, ErrorJson, NextStep};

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
    failure(json!({ "error": worded(&error) }))
}

/// The error, with the tools that take its next steps.
pub fn worded(error: &Error) -> ErrorJson {
    error.worded(hint)
}

fn hint(step: &NextStep) -> String {
    let words = match step {
        NextStep::ListWorkflows => "pde_list_workflows shows what is stored, and pde_decompose adds to it.",
        NextStep::Simulate(_) => "pde_next_tasks begins the work, and pde_execute_stage rehearses it.",
        NextStep::FollowOrCancel(_) | NextStep::ResumeOrCancel(_) => "pde_get_status says where that run stands.",
        NextStep::StartNewRun | NextStep::AfterRefusal(Refusal::Ended) => {
            "To do the work again, store the plan anew with pde_submit_plan."
        }
        NextStep::RedoEdit(_) => {
            "Fetch the plan again with pde_get_plan and editable: true, and make the change there."
        }
        NextStep::AfterRefusal(Refusal::NeedsAlternative(_)) => "Say what to try in its place, in `alternative`.",
        NextStep::AfterRefusal(Refusal::NeedsTask) => "Name it in `taskId`.",
        NextStep::AfterRefusal(Refusal::ChangesFinishedWork(_)) => {
            "Keep that task's id and work as they were, or leave workflowId out to start afresh."
        }
        NextStep::AfterRefusal(
            Refusal::WrongState { .. } | Refusal::NotReady { .. } | Refusal::NothingFailed | Refusal::RollingBack,
        ) => "pde_next_tasks says what is ready, what has been claimed and what has failed.",
        NextStep::AfterRefusal(_)
        | NextStep::GiveParameters(_)
        | NextStep::Advice(_)
        | NextStep::Cancel(_)
        | NextStep::Resume(_) => {
            return step.advice();
        }
    };
    words.into()
}
