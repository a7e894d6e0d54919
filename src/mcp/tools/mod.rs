//! The tools by name. Each is the type of its arguments, whose doc comments are what a client is told.

mod briefing;
mod planning;
mod reading;
mod rehearsing;
mod standing;
mod working;

use std::path::Path;

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{arguments, schema};
use crate::service::{Result, Service};
use crate::text;

type ToolResult = Result<CallToolResult>;
type Handler = fn(Option<&Path>, JsonObject) -> ToolResult;

/// A tool, as its arguments.
trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const TITLE: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect;

    fn answer(self, service: &Service) -> ToolResult;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Reads,
    Adds,
    /// It can take finished work back.
    Destroys,
}

struct Registered {
    name: &'static str,
    describe: fn() -> Tool,
    handle: Handler,
}

const fn tool<T: Call>() -> Registered {
    Registered {
        name: T::NAME,
        describe: || {
            let reads = T::EFFECT == Effect::Reads;
            let hints = ToolAnnotations::new().read_only(reads).idempotent(reads).open_world(false);
            let tool = Tool::new(T::NAME, T::DESCRIPTION, schema::of::<T>()).with_title(T::TITLE);
            tool.with_annotations(hints.destructive(T::EFFECT == Effect::Destroys))
        },
        handle: |database, given| arguments::read::<T>(given)?.answer(&Service::open(database)?),
    }
}

const TOOLS: [Registered; 11] = [
    tool::<planning::Decompose>(),
    tool::<planning::SubmitPlan>(),
    tool::<reading::GetPlan>(),
    tool::<reading::ValidatePlan>(),
    tool::<working::NextTasks>(),
    tool::<working::ReportTask>(),
    tool::<working::ResumeWorkflow>(),
    tool::<rehearsing::ExecuteStage>(),
    tool::<reading::GetStatus>(),
    tool::<reading::GetCheckpoint>(),
    tool::<reading::ListWorkflows>(),
];

pub fn list() -> Vec<Tool> {
    TOOLS.iter().map(|tool| (tool.describe)()).collect()
}

pub fn named(name: &str) -> std::result::Result<Handler, ErrorData> {
    TOOLS.iter().find(|tool| tool.name == name).map(|tool| tool.handle).ok_or_else(|| {
        let name = text::clip(name, 60);
        let nearest = text::nearest(&name, TOOLS.map(|tool| tool.name)).unwrap_or_default();
        ErrorData::invalid_params(format!("there is no tool \"{name}\" (did you mean \"{nearest}\"?)"), None)
    })
}
