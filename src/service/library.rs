//! Storing, listing and deleting workflows.

use std::sync::Arc;

use serde::Serialize;

use super::runs::as_seen;
use super::{Code, Error, Result, Service};
use crate::exec::{self, SweepScope};
use crate::plan::{Plan, PlanId, WorkflowId};
use crate::run::{Mode, Status};
use crate::store::{RunRecord, Summary, UnplannedText, Workflow};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SummaryJson<'a> {
    workflow_id: WorkflowId,
    plan_id: PlanId,
    intention: &'a str,
    stage_count: usize,
    task_count: usize,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<Mode>,
    created_at: jiff::Timestamp,
}

impl<'a> From<&'a Summary> for SummaryJson<'a> {
    fn from(summary: &'a Summary) -> Self {
        Self {
            workflow_id: summary.id,
            plan_id: summary.plan_id,
            intention: &summary.intention,
            stage_count: summary.stage_count,
            task_count: summary.task_count,
            status: summary.status,
            mode: summary.run.map(|(_, mode)| mode),
            created_at: summary.created_at,
        }
    }
}

impl Service {
    /// Stores a plan as a new workflow, valid or not: an invalid one can be mended later.
    pub fn save(&self, plan: impl Into<Arc<Plan>>) -> Result<Workflow> {
        let workflow = Workflow::new(plan);
        self.stored(|store| store.create_workflow(&workflow)).map(|()| workflow)
    }

    pub fn revise(&self, workflow: WorkflowId, plan: impl Into<Arc<Plan>>) -> Result<Workflow> {
        self.stored(|store| {
            let base = store.latest_revision(workflow)?;
            let next = base.next(plan);
            store.add_revision(&base, &next).map(|()| next)
        })
    }

    pub fn latest_plan_id(&self, workflow: WorkflowId) -> Result<PlanId> {
        self.stored(|store| store.latest_plan_id(workflow))
    }

    /// Newest first.
    pub fn list(&self) -> Result<Vec<Summary>> {
        self.stored(|store| {
            let mut summaries = store.summaries()?;
            for summary in summaries.iter_mut().filter(|summary| summary.status == Status::Running) {
                let Some((run, mode)) = summary.run else { continue };
                let presence = store.driver_state(run)?;
                // The driver may have finished since the list was read.
                summary.status = as_seen(store.run(run)?.status, mode, &presence);
            }
            Ok(summaries)
        })
    }

    /// Newest first, each with the status that a person would see.
    pub fn runs_of(&self, workflow: WorkflowId) -> Result<Vec<RunRecord>> {
        self.stored(|store| {
            let mut runs = store.runs_of(workflow)?;
            for run in runs.iter_mut().filter(|run| run.status == Status::Running) {
                let presence = store.driver_state(run.id)?;
                run.status = as_seen(store.run(run.id)?.status, run.mode, &presence);
            }
            Ok(runs)
        })
    }

    /// Deletes a workflow with all its revisions and runs, unless commands of it are running.
    pub fn remove(&self, workflow: WorkflowId) -> Result<()> {
        let runs = self.runs_of(workflow)?;
        if runs.iter().any(|run| run.mode == Mode::Real && run.status == Status::Running) {
            let id = workflow.short();
            return Err(Error::new(
                Code::RunInProgress,
                format!("workflow {id} is running"),
                format!("`pde cancel {id}` stops it first."),
            ));
        }
        // As a cancel would, since nothing could find their processes afterwards.
        let unfinished = runs.iter().filter(|run| run.mode == Mode::Real && !run.has_ended());
        unfinished.for_each(|run| exec::sweep(&self.store, run.id, SweepScope::Run));
        self.stored(|store| store.delete_workflow(workflow, &runs))
    }

    pub fn unplanned_text(&self) -> Result<UnplannedText> {
        self.stored(|store| store.unplanned_text())
    }

    pub fn keep_unplanned_text(&self, unsent: &UnplannedText) -> Result<()> {
        self.stored(|store| store.keep_unplanned_text(unsent))
    }
}
