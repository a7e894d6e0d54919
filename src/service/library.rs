//! Storing, listing and deleting workflows.

use serde::Serialize;

use super::open_run::as_seen;
use super::{Code, Error, NextStep, Result, Service};
use crate::exec::{self, SweepScope};
use crate::plan::{PlanId, RunId, WorkflowId};
use crate::run::{Mode, Status};
use crate::store::{RunRecord, Summary, UnplannedText};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SummaryJson<'a> {
    workflow_id: WorkflowId,
    plan_id: PlanId,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a crate::plan::WorkflowName>,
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
            name: summary.name.as_ref(),
            intention: &summary.intention,
            stage_count: summary.stage_count,
            task_count: summary.task_count,
            status: summary.status,
            mode: summary.run.map(|(_, mode)| mode),
            created_at: summary.created_at,
        }
    }
}

impl Summary {
    /// Its name, if it has one, and the heading or the opening of its text.
    pub fn title(&self) -> String {
        let name = self.name.as_ref().map(|name| format!("{}: ", name.0));
        name.unwrap_or_default() + &crate::text::title_or_opening(&self.intention)
    }

    /// Its real or reported run, if that has not ended.
    pub fn unfinished_work(&self) -> Option<RunId> {
        let has_ended = matches!(self.status, Status::Completed | Status::Cancelled);
        self.run.filter(|&(_, mode)| mode != Mode::Simulated && !has_ended).map(|(run, _)| run)
    }
}

impl Service {
    /// Newest first.
    pub fn list(&self) -> Result<Vec<Summary>> {
        self.stored(|store| {
            let mut summaries = store.summaries()?;
            for summary in summaries.iter_mut().filter(|summary| summary.status == Status::Running) {
                let Some((run, mode)) = summary.run else { continue };
                let state = store.driver_state(run)?;
                // The driver may have finished since the list was read.
                let record = store.run(run)?;
                summary.status = as_seen(record.status, mode, state.is_driven() || record.is_remote());
            }
            Ok(summaries)
        })
    }

    /// Newest first, each with the status that a person would see.
    pub fn runs_of(&self, workflow: WorkflowId) -> Result<Vec<RunRecord>> {
        self.stored(|store| {
            let mut runs = store.runs_of(workflow)?;
            for run in runs.iter_mut().filter(|run| run.status == Status::Running) {
                let state = store.driver_state(run.id)?;
                run.status = as_seen(store.run(run.id)?.status, run.mode, state.is_driven() || run.is_remote());
            }
            Ok(runs)
        })
    }

    /// The workflow's unfinished real or reported run if it has one, else its latest.
    pub fn current_run(&self, workflow: WorkflowId) -> Result<Option<RunId>> {
        self.stored(|store| Ok(store.current_run(workflow)?.map(|run| run.id)))
    }

    /// Deletes a workflow with its revisions and runs, unless a real run has a driver. Says how many runs it had.
    pub fn remove(&self, workflow: WorkflowId) -> Result<usize> {
        loop {
            let runs = self.stored(|store| store.runs_of(workflow))?;
            let unfinished = || runs.iter().filter(|run| run.mode == Mode::Real && !run.has_ended());
            // Held until the workflow is gone, so that no driver starts in between.
            let locks: Option<Vec<_>> =
                self.stored(|store| unfinished().map(|run| store.try_lock(run.id)).collect())?;
            let goes_on_remotely = |run: &RunRecord| {
                run.is_remote()
                    && self.run(run.id).is_ok_and(|open| open.unreachable().is_none() && !open.run().has_ended())
            };
            if locks.is_none() || unfinished().any(goes_on_remotely) {
                let message = format!("workflow {} is running", workflow.short());
                return Err(Error::new(Code::RunInProgress, message, NextStep::Cancel(workflow)));
            }
            // As a cancel would, since nothing could find their processes afterwards.
            unfinished().for_each(|run| exec::sweep(&self.store, run.id, SweepScope::Run));
            if self.try_write(|store| store.delete_workflow(workflow, &runs))? {
                return Ok(runs.len());
            }
        }
    }

    pub fn unplanned_text(&self) -> Result<UnplannedText> {
        self.stored(|store| store.unplanned_text())
    }

    pub fn keep_unplanned_text(&self, text: &UnplannedText) -> Result<()> {
        self.stored(|store| store.keep_unplanned_text(text))
    }
}
