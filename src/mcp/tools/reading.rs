//! The tools that change nothing.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Answer, Call};
use crate::format::json::{self, PlanJson, ValidationJson};
use crate::format::{self, Format};
use crate::mcp::answer;
use crate::mcp::arguments::Count;
use crate::run::Status;
use crate::service::{Code, Error, Result, Service, StatusJson, SummaryJson, find_checkpoint};
use crate::store::Workflow;

const WORKFLOWS_BY_DEFAULT: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct GetPlan {
    plan_id: String,
    #[serde(default)]
    editable: bool,
}

impl Call for GetPlan {
    fn answer(self, service: &Service) -> Answer {
        let workflow = service.workflow(&self.plan_id).map_err(|error| match error.code {
            Code::WorkflowNotFound => {
                Error { code: Code::PlanNotFound, message: format!("Plan not found: {error}"), ..error }
            }
            _ => error,
        })?;
        Ok(match self.editable {
            true => answer::of(json!({"workflowId": workflow.id, "plan": plan_file(&workflow)?})),
            false => answer::of(PlanJson::new(&workflow.plan, workflow.plan_id, workflow.id)),
        })
    }
}

/// The plan as `pde_submit_plan` takes it.
fn plan_file(workflow: &Workflow) -> Result<Map<String, Value>> {
    let exported = format::export(&workflow.plan, workflow.plan_id, workflow.id, Format::Toml);
    let file: Map<String, Value> = toml::from_str(&exported)
        .map_err(|error| Error::new(Code::InvalidPlan, error, "This is a fault in pde: please report it."))?;
    Ok(file.into_iter().map(|(key, value)| (if key == "task" { "tasks".into() } else { key }, value)).collect())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ValidatePlan {
    plan_id: String,
}

impl Call for ValidatePlan {
    fn answer(self, service: &Service) -> Answer {
        Ok(answer::of(match service.workflow(&self.plan_id) {
            Err(error) if error.code == Code::WorkflowNotFound => ValidationJson::not_found(&self.plan_id),
            found => ValidationJson::new(&found?.plan),
        }))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct GetStatus {
    workflow_id: String,
}

impl Call for GetStatus {
    fn answer(self, service: &Service) -> Answer {
        let named = service.named(&self.workflow_id)?;
        let Some(mut journal) = service.journal(named, None)? else {
            return Ok(answer::of(StatusJson::planned(&service.revision_of(named)?)));
        };
        let seen = service.observe(&mut journal)?;
        Ok(answer::of(StatusJson::new(&journal, seen)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct GetCheckpoint {
    workflow_id: String,
    stage_id: Option<String>,
}

impl Call for GetCheckpoint {
    fn answer(self, service: &Service) -> Answer {
        let found = service
            .started_journal(&self.workflow_id)
            .and_then(|journal| service.checkpoint(&journal, find_checkpoint(&journal, self.stage_id.as_deref())?));
        match found.map_err(answer::for_agent) {
            Err(Error {
                code: Code::WorkflowNotFound | Code::RunNotFound | Code::CheckpointNotFound,
                message,
                suggestion,
            }) => {
                let message = format!("Checkpoint not found: {message}.");
                let structured = json!({"found": false, "message": message, "suggestion": suggestion});
                Ok(answer::in_words(format!("{message} {suggestion}"), structured))
            }
            found => found.map(answer::of),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListWorkflows {
    #[serde(default)]
    status: Filter,
    limit: Option<Count<10_000>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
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
    fn answer(self, service: &Service) -> Answer {
        let (stored, limit) = (service.list()?, self.limit.map_or(WORKFLOWS_BY_DEFAULT, |Count(limit)| limit));
        let admitted = stored.iter().filter(|summary| self.status.admits(summary.status));
        let workflows: Vec<SummaryJson> = admitted.take(limit).map(SummaryJson::from).collect();
        Ok(answer::in_words(json::to_string(&workflows, false), json!({ "workflows": workflows })))
    }
}
