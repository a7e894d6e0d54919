//! The one way to start or go on with a run: prepare it, show its preview, then commit that same value.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::resumption::{Resumption, move_to};
use super::simulations::new_journal;
use super::steering::{Delivery, settle};
use super::{Code, Driver, Error, NextStep, OpenRun, Preview, ResolvedId, Result, Revised, Service, Workflow};
use crate::plan::{Plan, PlanId, WorkflowId};
use crate::run::{ExecutorEvent, Mode, Phase, Request, Status};
use crate::store::{DriverLock, Journal, RequestBatch, StoreError};

/// What a person wants.
pub enum Intent {
    Start(Start),
    Steer(Box<Steering>),
}

/// A new real run.
pub struct Start {
    pub source: RunSource,
    pub jobs: Option<NonZeroUsize>,
    pub variables: BTreeMap<String, String>,
}

pub struct Steering {
    pub run: OpenRun,
    /// A `Continue`, a `Resume` or a `Rerun`, which also moves the run to the plan's latest revision; or an `Approve`
    /// or a `Report`, after which the run goes on.
    pub request: Request,
    pub change: Option<PlanChange>,
    pub jobs: Option<NonZeroUsize>,
}

pub enum RunSource {
    Stored(ResolvedId),
    /// Stored only if it runs.
    Unsaved(Arc<Plan>),
}

/// An edit that is stored only together with the request that it is for.
pub struct PlanChange {
    pub base: Workflow,
    pub plan: Arc<Plan>,
}

/// An intent worked out against the plan and the run as they stood. Nothing is stored yet.
pub struct Prepared {
    /// The workflow's latest revision then; `None` for a plan that is not stored.
    latest: Option<(WorkflowId, PlanId)>,
    operation: Operation,
    preview: Option<Preview>,
}

enum Operation {
    Start(Start, Workflow),
    Steer(Box<Steering>, Option<Revised>, Resumption),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    /// To what the preview showed, and nothing else.
    AsShown,
    /// To whatever the plan says, as with `--yes`.
    Unconditional,
}

pub enum CommitOutcome {
    Committed(Committed),
    /// The plan or the run has changed, so nothing was started. This is the intent, prepared again.
    Changed(Box<Prepared>),
}

pub enum Committed {
    /// A real run has work to start, and no driver.
    ToDrive(Box<Driver>),
    /// It has a driver already, or needs none.
    Settled(Box<OpenRun>),
}

impl Intent {
    pub fn steer(run: OpenRun, request: Request) -> Self {
        Self::Steer(Steering { run, request, change: None, jobs: None }.into())
    }
}

impl Prepared {
    /// `None` unless the run is real.
    pub fn preview(&self) -> Option<&Preview> {
        self.preview.as_ref()
    }
}

impl Service {
    /// Refuses an intent that does not fit.
    pub fn prepare(&self, intent: Intent) -> Result<Prepared> {
        let workflow = match &intent {
            Intent::Start(Start { source: RunSource::Stored(id), .. }) => Some(id.workflow()),
            Intent::Start(Start { source: RunSource::Unsaved(_), .. }) => None,
            Intent::Steer(steering) => Some(steering.run.workflow()),
        };
        // Read first, so that an edit which lands at any later moment shows as a change.
        let latest = workflow.map(|id| self.latest_plan_id(id).map(|plan| (id, plan))).transpose()?;
        let (operation, preview) = match intent {
            Intent::Start(start) => self.prepare_start(start)?,
            Intent::Steer(steering) => self.prepare_steering(steering)?,
        };
        Ok(Prepared { latest, operation, preview })
    }

    fn prepare_start(&self, start: Start) -> Result<(Operation, Option<Preview>)> {
        let workflow = match &start.source {
            RunSource::Stored(id) => self.revision_of(*id)?,
            RunSource::Unsaved(plan) => Workflow::new(plan.clone()),
        };
        let journal = start.journal(&workflow, None)?;
        self.refuse_second_run(workflow.id)?;
        // Even a plan that begins with a wait is confirmed, as the approval may come from elsewhere.
        Ok((Operation::Start(start, workflow), Some(Preview { starts_work: true, ..Preview::of(&journal) })))
    }

    fn prepare_steering(&self, mut steering: Box<Steering>) -> Result<(Operation, Option<Preview>)> {
        self.observe(&mut steering.run)?;
        let Steering { run, request, change, jobs } = &*steering;
        let revision = change
            .as_ref()
            .map(|PlanChange { base, plan }| self.on_latest(base, &base.next(plan.clone())))
            .transpose()?;
        let revise = match &revision {
            Some(revision) => move_to(&run.journal, &revision.stored),
            None => self.move_to_latest(&run.journal)?,
        };
        let is_going =
            run.mode() == Mode::Real && run.status() == Status::Running && *run.run().phase() != Phase::Paused;
        if is_going && *request == Request::Continue && revise.is_none() && jobs.is_none() {
            let id = self.id_for(run)?;
            let message = format!("another process is driving run {}", id.short());
            return Err(Error::new(Code::RunInProgress, message, NextStep::FollowOrCancel(id)));
        }
        let resumption = Resumption::new(run.run(), request.clone(), revise, *jobs);
        let mut copy = resumption.target(&run.journal);
        if run.mode() != Mode::Real {
            resumption.apply(&mut copy)?;
            return Ok((Operation::Steer(steering, revision, resumption), None));
        }
        if resumption.in_fork {
            self.refuse_second_run(run.workflow())?;
        } else if run.status() == Status::Interrupted {
            copy.on_executor_event(ExecutorEvent::DriverLost);
        }
        settle(&mut copy, |_| true);
        copy.apply_requests(&resumption.requests.clone().into())?;
        Ok((Operation::Steer(steering, revision, resumption), Some(Preview::of(&copy))))
    }

    /// Does what was prepared, unless the plan or the run has changed in a way that the consent does not cover.
    pub fn commit(&self, prepared: Prepared, consent: Consent) -> Result<CommitOutcome> {
        let is_bound = consent == Consent::AsShown && prepared.preview.is_some();
        let is_edited = prepared.latest.map(|(id, seen)| self.latest_plan_id(id).map(|now| now != seen)).transpose()?;
        let committed = match &prepared.operation {
            _ if is_edited == Some(true) => None,
            Operation::Start(start, workflow) => {
                Some(self.commit_start(start, workflow, prepared.latest.map(|(_, plan)| plan))?)
            }
            Operation::Steer(steering, revision, resumption) => {
                let may_drive = prepared.preview.as_ref().is_some_and(|preview| preview.starts_work);
                self.commit_steering(&steering.run, revision.as_ref(), resumption, is_bound, may_drive)?
            }
        };
        tracing::info!(?consent, committed = committed.is_some(), "a prepared request");
        let intent = match (committed, prepared.operation) {
            (Some(committed), _) => return Ok(CommitOutcome::Committed(committed)),
            (None, Operation::Start(start, _)) => Intent::Start(start),
            (None, Operation::Steer(steering, ..)) => Intent::Steer(steering),
        };
        Ok(CommitOutcome::Changed(self.prepare(intent)?.into()))
    }

    /// For a simulated or a reported run, in which nothing needs to be confirmed.
    pub fn resume_without_commands(&self, run: OpenRun, request: Request) -> Result<OpenRun> {
        super::outside::refuse_real(&run.journal)?;
        let mut prepared = self.prepare(Intent::steer(run, request))?;
        loop {
            match self.commit(prepared, Consent::AsShown)? {
                CommitOutcome::Committed(committed) => return self.in_background(committed),
                CommitOutcome::Changed(again) => prepared = *again,
            }
        }
    }

    /// The run, with a driver in a process of its own if it needs one.
    pub fn in_background(&self, committed: Committed) -> Result<OpenRun> {
        match committed {
            Committed::ToDrive(driver) => self.detach(*driver),
            Committed::Settled(run) => Ok(*run),
        }
    }

    fn commit_start(&self, start: &Start, workflow: &Workflow, latest: Option<PlanId>) -> Result<Committed> {
        if latest.is_none() {
            self.create(workflow)?;
        }
        let passed_over = latest.filter(|&latest| latest != workflow.plan_id);
        let mut journal = start.journal(&self.with_measurements(workflow)?, passed_over)?;
        let lock = self.lock_new(&journal)?;
        self.update(&mut journal, |_| Ok(()))?;
        self.driver_if_needed(journal, lock)
    }

    /// `None` where the plan or the run has changed.
    fn commit_steering(
        &self,
        run: &OpenRun,
        revision: Option<&Revised>,
        resumption: &Resumption,
        is_bound: bool,
        may_drive: bool,
    ) -> Result<Option<Committed>> {
        if !revision.map_or(Ok(true), |revision| self.try_store(revision))? {
            return Ok(None);
        }
        let mut journal = resumption.target(&run.journal);
        if resumption.requests.is_empty() {
            return self.settled(journal).map(Some);
        }
        self.stored(|store| store.touch(run.workflow()))?;
        let mut lock = None;
        if run.mode() != Mode::Real || resumption.in_fork {
            lock = (run.mode() == Mode::Real).then(|| self.lock_new(&journal)).transpose()?;
            self.update(&mut journal, |journal| resumption.apply(journal))?;
        } else {
            let shown_at = is_bound.then_some(run.entries().len());
            match self.deliver(&mut journal, &RequestBatch { shown_at, ..resumption.requests.clone().into() })? {
                Delivery::Moved => return Ok(None),
                Delivery::Locked(taken) => lock = Some(taken),
                Delivery::Driven => {}
            }
        }
        match lock {
            Some(lock) if may_drive || !is_bound => return self.driver_if_needed(journal, lock).map(Some),
            Some(lock) => self.release(&mut journal, lock)?,
            None => {}
        }
        self.settled(journal).map(Some)
    }

    /// A driver for a run that has work to start. Any other is released.
    fn driver_if_needed(&self, mut journal: Journal, lock: DriverLock) -> Result<Committed> {
        if journal.run().status() == Status::Running {
            return Ok(Committed::ToDrive(Driver { journal, lock }.into()));
        }
        self.release(&mut journal, lock)?;
        self.settled(journal)
    }

    fn settled(&self, journal: Journal) -> Result<Committed> {
        Ok(Committed::Settled(self.observed(journal)?.into()))
    }

    /// Taken before the run is stored, so that no reader ever takes it for a crashed one.
    fn lock_new(&self, journal: &Journal) -> Result<DriverLock> {
        self.stored(|store| store.try_lock(journal.id())?.ok_or(StoreError::Busy))
    }

    /// The same work is never done by two runs at once.
    pub(super) fn refuse_second_run(&self, workflow: WorkflowId) -> Result<()> {
        let Some(run) = self.runs_of(workflow)?.into_iter().find(|run| run.mode != Mode::Simulated && !run.has_ended())
        else {
            return Ok(());
        };
        let (id, mode, status) = (workflow.short(), run.mode.name(), run.status.name());
        let next = match run.status {
            Status::Running => NextStep::FollowOrCancel(ResolvedId::Workflow(workflow)),
            _ => NextStep::ResumeOrCancel(workflow),
        };
        Err(Error::new(Code::RunInProgress, format!("workflow {id} has an unfinished {mode} run ({status})"), next))
    }
}

impl Start {
    fn journal(&self, workflow: &Workflow, passed_over: Option<PlanId>) -> Result<Journal> {
        let mut journal = new_journal(workflow, Mode::Real, passed_over, self.variables.clone())?;
        journal.apply_requests(&Vec::from_iter(self.jobs.map(|jobs| Request::SetJobs(Some(jobs)))).into())?;
        Ok(journal)
    }
}
