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
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::invalid;
use super::brief::{self, BriefPlan};
use super::{answer, arguments, schema};
use crate::format::json::PlanJson;
use crate::service::{Code, Error, Result, Service, Workflow};
use crate::text;

type ToolResult = Result<CallToolResult>;
type Handler = fn(Option<&Path>, JsonObject, &dyn Fn() -> bool) -> CallToolResult;

const REST_OF_A_PLAN: &str = "pde_get_plan lists more tasks from offset: nextOffset. With detail: full it also gives \
    prompts and the graph. pde_next_tasks gives a task's prompt when it is ready.";
const REST_OF_A_STATUS: &str = "pde_get_status lists more tasks from offset: nextOffset, and all with detail: full.";
const REST_OF_A_LIST: &str = "Call again with offset: nextOffset for more, or with detail: full for all of it uncut.";

/// What holds for a call to any tool.
struct Caller<'a> {
    detail: Detail,
    is_cancelled: &'a dyn Fn() -> bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Detail {
    #[default]
    Full,
    Brief,
}

/// The arguments that every tool takes. Only those that read take `offset`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct View {
    detail: Detail,
    offset: Option<arguments::Count<1_000_000, 0>>,
}

impl Caller<'_> {
    fn plan(&self, workflow: &Workflow) -> Value {
        match self.detail {
            Detail::Full => json!(PlanJson::new(&workflow.plan, workflow.plan_id, workflow.id)),
            Detail::Brief => json!(BriefPlan::new(workflow)),
        }
    }

    fn check_not_cancelled(&self) -> Result<()> {
        let cancelled = || Error::new(Code::InvalidState, "the call was cancelled", "Nothing was changed.");
        if (self.is_cancelled)() { Err(cancelled()) } else { Ok(()) }
    }
}

/// A tool, as its arguments.
trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const TITLE: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect;
    /// How to get what a brief answer leaves out.
    const REST: &str;

    fn answer(self, service: &Service, caller: &Caller) -> ToolResult;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Reads,
    Adds,
    /// It can take finished work back, or remove tasks.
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
            let tool = Tool::new(T::NAME, T::DESCRIPTION, with_view(schema::of::<T>(), reads)).with_title(T::TITLE);
            tool.with_annotations(hints.destructive(T::EFFECT == Effect::Destroys))
        },
        handle: |database, given, is_cancelled| {
            handle(given, T::EFFECT, T::REST, is_cancelled, &|given, caller| {
                let (call, service) = (arguments::read::<T>(given)?, Service::open(database)?);
                caller.check_not_cancelled()?;
                call.answer(&service, caller)
            })
        },
    }
}

fn with_view(mut schema: JsonObject, is_paged: bool) -> JsonObject {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.insert("detail".into(), json!({"type": "string", "enum": ["full", "brief"]}));
        let offset = json!({"type": "integer", "minimum": 0, "maximum": 1_000_000});
        properties.extend(is_paged.then(|| ("offset".into(), offset)));
    }
    schema
}

fn handle(
    mut given: JsonObject,
    effect: Effect,
    rest: &str,
    is_cancelled: &dyn Fn() -> bool,
    call: &dyn Fn(JsonObject, &Caller) -> ToolResult,
) -> CallToolResult {
    let names = ["detail"].into_iter().chain((effect == Effect::Reads).then_some("offset"));
    let view = match arguments::read(names.filter_map(|name| given.remove_entry(name)).collect()) {
        Ok(View { detail: Detail::Full, offset: Some(_) }) => {
            return answer::refusal(invalid("offset", "it pages a brief answer", "Add detail: \"brief\"."));
        }
        Ok(view) => view,
        Err(error) => return answer::refusal(error),
    };
    let mut result = call(given, &Caller { detail: view.detail, is_cancelled }).unwrap_or_else(answer::refusal);
    // An error or an editable plan that fits is given as it is.
    let is_whole = |value: &Value| (value.get("error").or(value.get("basePlanId"))).is_some() && brief::fits(value);
    match result.structured_content.take_if(|value| view.detail == Detail::Brief && !is_whole(value)) {
        Some(whole) => {
            let mut short = answer::of(brief::shortened(whole, view.offset.map_or(0, |offset| offset.0), rest));
            short.is_error = result.is_error;
            short
        }
        None => result,
    }
}

const TOOLS: [Registered; 12] = [
    tool::<planning::Decompose>(),
    tool::<planning::SubmitPlan>(),
    tool::<planning::EditPlan>(),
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
