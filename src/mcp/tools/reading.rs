//! The tools that change nothing.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Call, Caller, Detail, Effect, REST_OF_A_LIST, REST_OF_A_PLAN, REST_OF_A_STATUS, ToolResult};
use crate::format;
use crate::format::json::{self, ValidationJson};
use crate::mcp::arguments::Count;
use crate::mcp::schema::ANY_ID;
use crate::mcp::{answer, brief};
use crate::run::Status;
use crate::service::{Code, Error, ErrorJson, Service, StatusJson, SummaryJson};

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

    const REST: &str = REST_OF_A_PLAN;

    fn answer(self, service: &Service, caller: &Caller) -> ToolResult {
        let workflow = service.workflow(&self.plan_id).map_err(|error| match error.code {
            Code::WorkflowNotFound => {
                Error { code: Code::PlanNotFound, message: format!("Plan not found: {error}"), ..error }
            }
            _ => error,
        })?;
        if !self.editable {
            return Ok(answer::of(caller.plan(&workflow)));
        }
        let file = format::plan_file_json(&workflow.plan)?;
        let editable = json!({"workflowId": workflow.id, "basePlanId": workflow.plan_id, "plan": file});
        // Submitting a plan that was cut would remove tasks.
        if caller.detail == Detail::Brief && !brief::fits(&editable) {
            let suggestion = "Change it with pde_edit_plan, or fetch it with detail: full.";
            return Err(Error::new(
                Code::InputTooLarge,
                "the editable plan is too long for a brief answer",
                suggestion,
            ));
        }
        Ok(answer::of(editable))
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

    const REST: &str = REST_OF_A_LIST;

    fn answer(self, service: &Service, _: &Caller) -> ToolResult {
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

    const REST: &str = REST_OF_A_STATUS;

    fn answer(self, service: &Service, _: &Caller) -> ToolResult {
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

    const REST: &str = REST_OF_A_LIST;

    fn answer(self, service: &Service, _: &Caller) -> ToolResult {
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

    const REST: &str = REST_OF_A_LIST;

    fn answer(self, service: &Service, _: &Caller) -> ToolResult {
        let (stored, limit) = (service.list()?, self.limit.map_or(WORKFLOWS_BY_DEFAULT, |Count(limit)| limit));
        let admitted = stored.iter().filter(|summary| self.status.admits(summary.status));
        let workflows: Vec<SummaryJson> = admitted.take(limit).map(SummaryJson::from).collect();
        Ok(answer::in_words(json::to_string(&workflows, false), json!({ "workflows": workflows })))
    }
}
