//! The tools that change nothing.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Call, Effect, ToolResult};
use crate::format::json::{self, PlanJson, ValidationJson};
use crate::format::{self, Format};
use crate::mcp::answer;
use crate::mcp::arguments::Count;
use crate::mcp::schema::ANY_ID;
use crate::run::Status;
use crate::service::{Code, Error, ErrorJson, Result, Service, StatusJson, SummaryJson, Workflow};

const WORKFLOWS_BY_DEFAULT: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct GetPlan {
    #[schemars(description = ANY_ID)]
    plan_id: String,
    /// Return it as pde_submit_plan takes it, to revise it
    #[serde(default)]
    editable: bool,
}

impl Call for GetPlan {
    const NAME: &str = "pde_get_plan";
    const TITLE: &str = "Get a plan";
    const DESCRIPTION: &str = "Returns a stored plan with its stages, tasks and graph.";
    const EFFECT: Effect = Effect::Reads;

    fn answer(self, service: &Service) -> ToolResult {
        let workflow = service.workflow(&self.plan_id).map_err(|error| match error.code {
            Code::WorkflowNotFound => {
                Error { code: Code::PlanNotFound, message: format!("Plan not found: {error}"), ..error }
            }
            _ => error,
        })?;
        Ok(match self.editable {
            true => answer::of(
                json!({"workflowId": workflow.id, "basePlanId": workflow.plan_id, "plan": plan_file(&workflow)?}),
            ),
            false => answer::of(PlanJson::new(&workflow.plan, workflow.plan_id, workflow.id)),
        })
    }
}

/// The plan as `pde_submit_plan` takes it.
fn plan_file(workflow: &Workflow) -> Result<Map<String, Value>> {
    let exported = format::export(&workflow.plan, workflow.plan_id, workflow.id, Format::Toml);
    let file: toml::Table = toml::from_str(&exported)
        .map_err(|error| Error::new(Code::InvalidPlan, error, "This is a fault in pde: please report it."))?;
    Ok(file
        .into_iter()
        .map(|(key, value)| (if key == "task" { "tasks".into() } else { key }, as_json(value)))
        .collect())
}

/// JSON has no dates, so they become strings.
fn as_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(as_json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, as_json(value))).collect(),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ValidatePlan {
    #[schemars(description = ANY_ID)]
    plan_id: String,
}

impl Call for ValidatePlan {
    const NAME: &str = "pde_validate_plan";
    const TITLE: &str = "Validate a plan";
    const DESCRIPTION: &str = "Checks a stored plan: isValid, issues, suggestions, and scores for coherence \
        and completeness.";
    const EFFECT: Effect = Effect::Reads;

    fn answer(self, service: &Service) -> ToolResult {
        Ok(answer::of(match service.workflow(&self.plan_id) {
            Err(error) if error.code == Code::WorkflowNotFound => ValidationJson::not_found(&self.plan_id),
            found => ValidationJson::new(&found?.plan),
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct GetStatus {
    #[schemars(description = ANY_ID)]
    workflow_id: String,
}

impl Call for GetStatus {
    const NAME: &str = "pde_get_status";
    const TITLE: &str = "Get a run's status";
    const DESCRIPTION: &str = "Returns where a run and each of its tasks stand, its checkpoints and, after a \
        failure, what each resume option would do.";
    const EFFECT: Effect = Effect::Reads;

    fn answer(self, service: &Service) -> ToolResult {
        let id = service.resolve(&self.workflow_id)?;
        Ok(answer::of(match service.open_run(id, None)? {
            Some(open) => StatusJson::new(&service.with_latest_dates(open)?),
            None => StatusJson::planned(&service.revision_of(id)?),
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct GetCheckpoint {
    #[schemars(description = ANY_ID)]
    workflow_id: String,
    /// Default: the latest checkpoint
    stage_id: Option<String>,
}

impl Call for GetCheckpoint {
    const NAME: &str = "pde_get_checkpoint";
    const TITLE: &str = "Get a checkpoint";
    const DESCRIPTION: &str = "Returns a checkpoint: the tasks completed up to a stage, their whole outputs, \
        and where to resume.";
    const EFFECT: Effect = Effect::Reads;

    fn answer(self, service: &Service) -> ToolResult {
        let found = service
            .started_run(&self.workflow_id)
            .and_then(|open| service.checkpoint(&open, open.find_checkpoint(self.stage_id.as_deref())?));
        match found.as_ref().map_err(answer::worded) {
            Err(ErrorJson {
                code: Code::WorkflowNotFound | Code::RunNotFound | Code::CheckpointNotFound,
                message,
                suggestion,
            }) => {
                let message = format!("Checkpoint not found: {message}.");
                let structured = json!({"found": false, "message": message, "suggestion": suggestion});
                Ok(answer::in_words(format!("{message} {suggestion}"), structured))
            }
            _ => found.map(answer::of),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListWorkflows {
    /// active is all but completed, failed and cancelled
    #[schemars(extend("default" = "all"))]
    #[serde(default)]
    status: Filter,
    #[schemars(extend("default" = 10))]
    limit: Option<Count<10_000>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Filter {
    Active,
    Completed,
    Failed,
    #[default]
    All,
}

impl Filter {
    fn admits(self, status: Status) -> bool {
        match self {
            Self::Active => !matches!(status, Status::Completed | Status::Failed | Status::Cancelled),
            Self::Completed => status == Status::Completed,
            Self::Failed => status == Status::Failed,
            Self::All => true,
        }
    }
}

impl Call for ListWorkflows {
    const NAME: &str = "pde_list_workflows";
    const TITLE: &str = "List workflows";
    const DESCRIPTION: &str = "Lists the stored workflows, newest first.";
    const EFFECT: Effect = Effect::Reads;

    fn answer(self, service: &Service) -> ToolResult {
        let (stored, limit) = (service.list()?, self.limit.map_or(WORKFLOWS_BY_DEFAULT, |Count(limit)| limit));
        let admitted = stored.iter().filter(|summary| self.status.admits(summary.status));
        let workflows: Vec<SummaryJson> = admitted.take(limit).map(SummaryJson::from).collect();
        Ok(answer::in_words(json::to_string(&workflows, false), json!({ "workflows": workflows })))
    }
}
