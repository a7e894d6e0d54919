//! The one way to start or go on with a run: prepare it, show its preview, then commit that same value.

use super::parameters::Values;
use super::resumption::{Resumption, move_to};
use super::starting::PreparedStart;
use super::steering::{Delivery, settle};
use super::{
    Code, Driver, Error, Intent, NextStep, OpenRun, PlanChange, Preview, Result, Revised, RunSource, Service, Start,
    Steering, Variables, cautions,
};
use crate::exec::Secrets;
use crate::plan::{PlanId, TaskId, WorkflowId};
use crate::run::{ExecutorEvent, Mode, Phase, Request, Status};
use crate::store::{DriverLock, Journal, RequestBatch, StoreError};

/// An intent worked out against the plan and the run as they stood. Nothing is stored yet.
pub struct Prepared {
    /// The workflow's latest revision then; `None` for a plan that is not stored.
    latest: Option<(WorkflowId, PlanId)>,
    operation: Operation,
    preview: Option<Preview>,
}

enum Operation {
    Start(Box<PreparedStart>),
    Steer(Box<PreparedSteering>),
}

struct PreparedSteering {
    steering: Steering,
    revision: Option<Revised>,
    resumption: Resumption,
    secrets: Secrets,
    /// `false` where the run had a driver, and this process would lack a secret or change a variable unannounced.
    may_take_over: bool,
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
            Intent::Start(Start { source: RunSource::Unsaved(plan), .. }) => self.namesake(plan)?,
            Intent::Steer(steering) => Some(steering.run.workflow()),
        };
        // Read first, so that an edit which lands at any later moment shows as a change.
        let latest = workflow.map(|id| self.latest_plan_id(id).map(|plan| (id, plan))).transpose()?;
        let (operation, preview) = match intent {
            Intent::Start(start) => {
                self.prepare_start(start).map(|(start, preview)| (Operation::Start(start.into()), Some(preview)))?
            }
            Intent::Steer(steering) => self
                .prepare_steering(*steering)
                .map(|(steering, preview)| (Operation::Steer(steering.into()), preview))?,
        };
        Ok(Prepared { latest, operation, preview })
    }

    fn prepare_steering(&self, mut steering: Steering) -> Result<(PreparedSteering, Option<Preview>)> {
        self.observe(&mut steering.run)?;
        let Steering { run, request, change, .. } = &steering;
        let revision = change
            .as_ref()
            .map(|PlanChange { base, plan }| self.on_latest(base, &base.next(plan.clone())))
            .transpose()?;
        let revise = match &revision {
            Some(revision) => move_to(&run.journal, &revision.stored),
            None => self.move_to_latest(&run.journal)?,
        };
        let plan = if let Some(Request::Revise(_, plan)) = &revise { plan } else { run.run().plan() };
        let mut values = match run.mode() {
            Mode::Real => Values::of(plan, &steering.variables, &run.variables())?,
            Mode::Simulated | Mode::Reported => Values::default(),
        };
        if run.record().is_remote() {
            values.leave_secrets_to_workers(&steering.variables)?;
        }
        let settings = steering.settings(std::mem::take(&mut values.variables))?;
        let is_going =
            run.mode() == Mode::Real && run.status() == Status::Running && *run.run().phase() != Phase::Paused;
        let adds_nothing = *request == Request::Continue && revise.is_none() && settings.is_empty();
        if is_going && adds_nothing || run.is_driven() && steering.foreground.is_some() {
            let id = self.id_for(run)?;
            let message = format!("another process is driving run {}", id.short());
            return Err(Error::new(Code::RunInProgress, message, NextStep::FollowOrCancel(id)));
        }
        let mut resumption = Resumption::new(run.run(), request.clone(), revise, settings);
        if resumption.in_fork && run.record().is_remote() {
            return Err(Error::new(
                Code::InvalidState,
                "a completed run on Temporal cannot go on",
                NextStep::StartNewRun,
            ));
        }
        let (preview, may_take_over) = match run.mode() {
            Mode::Real => {
                self.preview_steering(&steering, &mut resumption, &values).map(|(preview, may)| (Some(preview), may))?
            }
            Mode::Simulated | Mode::Reported => {
                resumption.apply(&mut resumption.target(&run.journal)).map(|()| (None, true))?
            }
        };
        Ok((PreparedSteering { steering, revision, resumption, secrets: values.secrets, may_take_over }, preview))
    }

    /// Tries the requests on a copy of a real run. Also says whether this process may become its driver.
    fn preview_steering(
        &self,
        steering: &Steering,
        resumption: &mut Resumption,
        values: &Values,
    ) -> Result<(Preview, bool)> {
        let run = &steering.run;
        let mut copy = resumption.target(&run.journal);
        if resumption.in_fork {
            self.refuse_second_run(&copy)?;
        } else if run.status() == Status::Interrupted {
            copy.on_executor_event(ExecutorEvent::DriverLost);
        }
        settle(&mut copy, |_| true);
        copy.apply_requests(&resumption.requests.clone().into())?;
        if let (Phase::RollingBack { to, .. }, true) = (copy.run().phase(), steering.undoes_failed) {
            let offered = copy.run().undos_on_offer(*to).into_iter();
            let wanted: Vec<Request> = offered.map(|task| Request::WantUndo(copy.run().attempt(task).task)).collect();
            copy.apply_requests(&wanted.clone().into())?;
            resumption.requests.extend(wanted);
        }
        let is_revised = copy.run().plan_id() != run.run().plan_id();
        // The rest was shown before, unless the plan has changed.
        let mut preview =
            if copy.run().is_stepping() && !is_revised { Preview::of_next_step(&copy) } else { Preview::of(&copy) };
        // A cancel runs clean-ups without asking, so an edit is confirmed even if nothing starts now.
        preview.starts_work |= is_revised && copy.run().plan().indexes().any(|task| copy.run().plan().is_cleanup(task));
        let changed =
            cautions::changed_variables(&copy, &preview.tasks.iter().map(|task| task.index).collect::<Vec<_>>());
        preview.cautions.extend(cautions::stale_work(&run.journal, &copy));
        if matches!(steering.request, Request::Resume(..)) && !preview.rolls_back {
            preview.cautions.extend(cautions::finished_recovery(run.run(), copy.run()));
        }
        preview.cautions.extend(self.still_running(run));
        let may_take_over = !run.is_driven() || changed.is_empty() && values.missing.is_empty();
        if preview.starts_work && !run.is_driven() {
            values.refuse_missing()?;
            preview.cautions.extend(changed);
        }
        Ok((preview, may_take_over))
    }

    /// Does what was prepared, unless the plan or the run has changed in a way that the consent does not cover.
    pub fn commit(&self, prepared: Prepared, consent: Consent) -> Result<CommitOutcome> {
        let is_bound = consent == Consent::AsShown && prepared.preview.is_some();
        let is_edited = prepared.latest.map(|(id, seen)| self.latest_plan_id(id).map(|now| now != seen)).transpose()?;
        let committed = match &prepared.operation {
            _ if is_edited == Some(true) => None,
            Operation::Start(start) => {
                let stored = self.commit_start(start, prepared.latest.map(|(_, plan)| plan))?;
                let driver =
                    |(journal, lock)| Driver { journal, lock, secrets: start.values.secrets.clone(), foreground: None };
                stored.map(|stored| self.driver_if_needed(driver(stored))).transpose()?
            }
            Operation::Steer(steering) => {
                let may_drive = prepared.preview.as_ref().is_some_and(|preview| preview.starts_work);
                self.commit_steering(steering, is_bound, may_drive)?
            }
        };
        tracing::info!(?consent, committed = committed.is_some(), "a prepared request");
        let intent = match (committed, prepared.operation) {
            (Some(committed), _) => return Ok(CommitOutcome::Committed(committed)),
            (None, Operation::Start(prepared)) => Intent::Start(prepared.start),
            (None, Operation::Steer(prepared)) => prepared.steering.into(),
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

    /// `None` where the plan or the run has changed.
    fn commit_steering(
        &self,
        prepared: &PreparedSteering,
        is_bound: bool,
        may_drive: bool,
    ) -> Result<Option<Committed>> {
        let PreparedSteering {
            steering: Steering { run, reason, foreground, .. },
            revision,
            resumption,
            secrets,
            may_take_over,
        } = prepared;
        if !revision.as_ref().map_or(Ok(true), |revision| self.try_store(revision))? {
            return Ok(None);
        }
        let resumption = &Resumption { reason: reason.clone(), ..resumption.clone() };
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
            match self.deliver(&mut journal, &RequestBatch { shown_at, ..resumption.batch() })? {
                Delivery::Moved => return Ok(None),
                Delivery::Locked(taken) => lock = Some(taken),
                Delivery::Driven => {}
            }
        }
        match lock {
            Some(lock) if *may_take_over && (may_drive || !is_bound) => {
                let (secrets, foreground): (Secrets, Option<TaskId>) = (secrets.clone(), foreground.clone());
                return self.driver_if_needed(Driver { journal, lock, secrets, foreground }).map(Some);
            }
            Some(lock) => self.release(&mut journal, lock)?,
            None => {}
        }
        self.settled(journal).map(Some)
    }

    /// A driver for a run that has work to start. Any other is released.
    pub(super) fn driver_if_needed(&self, driver: Driver) -> Result<Committed> {
        if driver.journal.record().is_remote() {
            return self.settled(driver.journal);
        }
        if driver.journal.run().status() == Status::Running {
            return Ok(Committed::ToDrive(driver.into()));
        }
        let Driver { mut journal, lock, .. } = driver;
        self.release(&mut journal, lock)?;
        self.settled(journal)
    }

    fn settled(&self, journal: Journal) -> Result<Committed> {
        Ok(Committed::Settled(self.observed(journal)?.into()))
    }

    /// Taken before the run is stored, so that no reader ever takes it for a crashed one.
    pub(super) fn lock_new(&self, journal: &Journal) -> Result<DriverLock> {
        self.stored(|store| store.try_lock(journal.id())?.ok_or(StoreError::Busy))
    }
}

impl Steering {
    /// The requests that change how the run goes on. `variables` are those that get another value.
    fn settings(&self, variables: Variables) -> Result<Vec<Request>> {
        let is_for_commands = !self.variables.is_empty() || self.is_stepping.is_some() || self.foreground.is_some();
        if is_for_commands && self.run.mode() != Mode::Real {
            let message = format!("this {} run has no commands", self.run.mode().name());
            return Err(Error::new(
                Code::InvalidState,
                message,
                "Variables, single steps and the foreground are for a real run.",
            ));
        }
        let settings = [
            self.jobs.map(|jobs| Request::SetJobs(Some(jobs))),
            self.is_stepping.filter(|&wanted| wanted != self.run.run().is_stepping()).map(Request::SetStepping),
            (!variables.is_empty()).then_some(Request::SetVariables(variables)),
        ];
        Ok(settings.into_iter().flatten().collect())
    }
}
