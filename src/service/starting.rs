//! Preparing and storing a new real run.

use super::parameters::Values;
use super::simulations::new_journal;
use super::{
    Code, Engine, Error, NextStep, Preview, ResolvedId, Result, RunSource, Service, Start, Variables, Workflow,
    cautions,
};
use crate::plan::{PlanId, WorkflowId};
use crate::run::{Mode, Request, Status};
use crate::store::{DriverLock, Journal};

pub(super) struct PreparedStart {
    pub start: Start,
    workflow: Workflow,
    /// The stored revision that `workflow` is, or would follow. `None` for a new workflow.
    base: Option<Workflow>,
    pub values: Values,
}

impl PreparedStart {
    fn journal(&self, workflow: &Workflow, passed_over: Option<PlanId>) -> Result<Journal> {
        let Start { jobs, folder, is_stepping, engine, .. } = &self.start;
        let mut journal = new_journal(workflow, Mode::Real, |setup| {
            (setup.passed_over, setup.variables) = (passed_over, self.values.variables.clone());
            setup.engine = *engine;
            if *engine == Engine::Local {
                setup.fingerprints = cautions::fingerprints(&workflow.plan);
            }
            folder.iter().for_each(|folder| setup.folder.push(folder));
        })?;
        let folder = &journal.record().setup.folder;
        if !folder.is_dir() {
            let message = format!("there is no folder {}", folder.display());
            return Err(Error::new(Code::IoError, message, "Choose another folder for the run."));
        }
        let requests =
            jobs.map(|jobs| Request::SetJobs(Some(jobs))).into_iter().chain([Request::SetStepping(*is_stepping)]);
        journal.apply_requests(&requests.collect::<Vec<_>>().into())?;
        Ok(journal)
    }
}

impl Service {
    pub(super) fn prepare_start(&self, start: Start) -> Result<(PreparedStart, Preview)> {
        let (base, workflow) = match &start.source {
            RunSource::Stored(id) => self.revision_of(*id).map(|stored| (Some(stored.clone()), stored))?,
            RunSource::Unsaved(plan) => self.under_its_name(plan.clone())?,
        };
        workflow.plan.first_error().map_or(Ok(()), Err)?;
        let mut values = Values::of(&workflow.plan, &start.variables, &Variables::new())?;
        let remote =
            (start.engine == Engine::Temporal).then(|| super::remote::check_plan(&workflow.plan)).transpose()?;
        if remote.is_some() {
            values.leave_secrets_to_workers(&start.variables)?;
        }
        // An earlier run may have ended on Temporal since it was last read.
        for earlier in self.runs_of(workflow.id)?.iter().filter(|run| run.is_remote() && !run.has_ended()) {
            _ = self.sync_if_due(earlier.id);
        }
        values.refuse_missing()?;
        let prepared = PreparedStart { start, workflow, base, values };
        let journal = prepared.journal(&prepared.workflow, None)?;
        self.refuse_second_run(&journal)?;
        let mut preview = Preview::of(&journal);
        match remote {
            Some(place) => {
                preview.cautions.push(format!("Workers take the tasks on {place}, with their own variables."))
            }
            None => preview.cautions.extend(cautions::at_start(&journal, prepared.start.variables.keys())),
        }
        preview.cautions.extend(super::notify::caution());
        // Even a plan that begins with a wait is confirmed, as the approval may come from elsewhere.
        Ok((prepared, Preview { starts_work: true, ..preview }))
    }

    /// `None` where another process has stored the workflow or a revision meanwhile.
    pub(super) fn commit_start(
        &self,
        prepared: &PreparedStart,
        latest: Option<PlanId>,
    ) -> Result<Option<(Journal, DriverLock)>> {
        let PreparedStart { workflow, base, .. } = prepared;
        if !self.try_store_after(base.as_ref(), workflow)? {
            return Ok(None);
        }
        let is_new = base.as_ref().is_none_or(|base| base.plan_id != workflow.plan_id);
        let passed_over = latest.filter(|&latest| latest != workflow.plan_id && !is_new);
        let mut journal = prepared.journal(&self.with_measurements(workflow)?, passed_over)?;
        let lock = self.lock_new(&journal)?;
        if journal.record().is_remote() {
            self.refuse_second_run(&journal)?;
            super::remote::submit(&journal)?;
        }
        self.update(&mut journal, |_| Ok(()))?;
        Ok(Some((journal, lock)))
    }

    /// The same work is never done by two runs at once. `new` is not stored yet.
    pub(super) fn refuse_second_run(&self, new: &Journal) -> Result<()> {
        let record = new.record();
        let may_overlap = record.mode == Mode::Real && new.run().plan().draft().settings.name.is_some();
        self.refuse_unfinished_work(record.workflow, may_overlap.then_some(&record.setup.variables))
    }

    pub(super) fn refuse_unfinished_work(&self, workflow: WorkflowId, overlapping: Option<&Variables>) -> Result<()> {
        let Some(run) = self.runs_of(workflow)?.into_iter().find(|run| run.excludes(overlapping)) else {
            return Ok(());
        };
        let id = if overlapping.is_some() { ResolvedId::Run(workflow, run.id) } else { ResolvedId::Workflow(workflow) };
        let next =
            if run.status == Status::Running { NextStep::FollowOrCancel(id) } else { NextStep::ResumeOrCancel(id) };
        let same =
            if overlapping.is_some_and(|variables| !variables.is_empty()) { " with the same parameters" } else { "" };
        let (id, mode, status) = (workflow.short(), run.mode.name(), run.status.name());
        Err(Error::new(
            Code::RunInProgress,
            format!("workflow {id} has an unfinished {mode} run{same} ({status})"),
            next,
        ))
    }
}
