//! The tools by name. What a client is told about each is in assets/mcp/tools.json.

mod briefing;
mod planning;
mod reading;
mod rehearsing;
mod standing;
mod working;

use std::path::Path;

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, JsonObject, Tool};
use serde::de::DeserializeOwned;

use super::arguments;
use crate::service::{Result, Service};
use crate::text;

type Answer = Result<CallToolResult>;
type Handler = fn(Option<&Path>, JsonObject) -> Answer;

/// A tool, as its arguments.
trait Call: DeserializeOwned {
    fn answer(self, service: &Service) -> Answer;
}

fn handle<T: Call>(database: Option<&Path>, given: JsonObject) -> Answer {
    arguments::read::<T>(given)?.answer(&Service::open(database)?)
}

const HANDLERS: [(&str, Handler); 11] = [
    ("pde_decompose", handle::<planning::Decompose>),
    ("pde_submit_plan", handle::<planning::SubmitPlan>),
    ("pde_get_plan", handle::<reading::GetPlan>),
    ("pde_validate_plan", handle::<reading::ValidatePlan>),
    ("pde_next_tasks", handle::<working::NextTasks>),
    ("pde_report_task", handle::<working::ReportTask>),
    ("pde_resume_workflow", handle::<working::ResumeWorkflow>),
    ("pde_execute_stage", handle::<rehearsing::ExecuteStage>),
    ("pde_get_status", handle::<reading::GetStatus>),
    ("pde_get_checkpoint", handle::<reading::GetCheckpoint>),
    ("pde_list_workflows", handle::<reading::ListWorkflows>),
];

pub fn list() -> std::result::Result<Vec<Tool>, ErrorData> {
    serde_json::from_str(include_str!("../../../assets/mcp/tools.json"))
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

pub fn named(name: &str) -> std::result::Result<Handler, ErrorData> {
    HANDLERS.iter().find(|(known, _)| *known == name).map(|&(_, handler)| handler).ok_or_else(|| {
        let name = text::clip(name, 60);
        let nearest = text::nearest(&name, HANDLERS.map(|(known, _)| known)).unwrap_or_default();
        ErrorData::invalid_params(format!("there is no tool \"{name}\" (did you mean \"{nearest}\"?)"), None)
    })
}
