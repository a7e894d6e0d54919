//! Starting runs, following them and steering them, whoever drives.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::{Code, Error, Result, Service};
use crate::exec::{self, SweepScope};
use crate::plan::{Estimate, Plan, WorkflowId};
use crate::run::{AttemptResult, Event, ExecutorEvent, Mode, Phase, Request, Run, Status};
use crate::store::{DriverLock, DriverState, Journal, RequestBatch, Setup, StoreError, Workflow};

/// How long a live driver may take to answer before the request is taken back.
const ANSWER_PATIENCE: Duration = Duration::from_secs(10);
const ANSWER_POLL: Duration = Duration::from_millis(5);

#[derive(Clone, Debug, Default)]
pub struct Start {
    /// Granted before anything starts: jobs and faults.
    pub requests: Vec<Request>,
    pub variables: BTreeMap<String, String>,
}

/// The status that a person sees: the journal's, corrected by whether a driver lives.
pub(super) fn as_seen(status: Status, mode: Mode, presence: &DriverState) -> Status {
    match (status, mode) {
        (Status::Running, Mode::Real) if !presence.is_driven() => Status::Interrupted,
        (Status::Running, Mode::Simulated) if !presence.is_driven() => Status::Paused,
        _ => status,
    }
}

impl Service {
    /// A run that is not stored yet, and in which nothing has started.
    pub fn prepare(&self, workflow: &Workflow, mode: Mode, start: Start) -> Result<Journal> {
        if let Some(issue) = workflow.plan.first_error() {
            return Err(issue.into());
        }
        if mode != Mode::Simulated {
            self.refuse_second_run(workflow.id)?;
        }
        let folder = match std::env::current_dir() {
            Ok(folder) if folder.to_str().is_some() => folder,
            _ if mode == Mode::Real => {
                let message = "the current folder is gone, or its name is not UTF-8";
                return Err(Error::new(Code::IoError, message, "Start the run from another folder."));
            }
            _ => ".".into(),
        };
        let platform = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH);
        let version = env!("CARGO_PKG_VERSION").into();
        let passed_over = Some(self.latest_plan_id(workflow.id)?).filter(|&latest| latest != workflow.plan_id);
        let setup = Setup { folder, platform, version, variables: start.variables, forked_from: None, passed_over };
        let mut journal = Journal::begin(&self.with_measured_estimates(workflow)?, mode, setup);
        journal.apply_requests(&start.requests.into())?;
        Ok(journal)
    }

    pub fn refuse_second_run(&self, workflow: WorkflowId) -> Result<()> {
        let Some(run) = self.runs_of(workflow)?.into_iter().find(|run| run.mode != Mode::Simulated && !run.has_ended())
        else {
            return Ok(());
        };
        let id = workflow.short();
        let message = format!("workflow {id} has an unfinished {} run ({})", run.mode.name(), run.status.name());
        let suggestion = match run.status {
            Status::Running => format!("`pde watch {id}` follows it, and `pde cancel {id}` ends it."),
            _ => format!("`pde resume {id}` continues it, and `pde cancel {id}` ends it."),
        };
        Err(Error::new(Code::RunInProgress, message, suggestion))
    }

    /// A revision whose estimates are what the latest real run measured, where nobody has changed them since.
    fn with_measured_estimates(&self, workflow: &Workflow) -> Result<Workflow> {
        self.stored(|store| {
            let latest = store.runs_of(workflow.id)?.into_iter().find(|run| run.mode == Mode::Real);
            let is_latest_revision = store.latest_plan_id(workflow.id)? == workflow.plan_id;
            let Some(record) = latest.filter(|run| run.has_ended() && is_latest_revision) else {
                return Ok(workflow.clone());
            };
            let journal = Journal::load(store, record, Some(workflow))?;
            let mut draft = workflow.plan.draft().clone();
            for task in &mut draft.tasks {
                task.estimate = measured(journal.run(), task).unwrap_or(task.estimate);
            }
            if draft == *workflow.plan.draft() {
                return Ok(workflow.clone());
            }
            draft.edited = true;
            let next = workflow.next(Plan::from(draft));
            store.add_revision(workflow, &next).map(|()| next)
        })
    }

    /// Stores what the journal has gained.
    pub fn commit(&self, journal: &mut Journal) -> Result<()> {
        self.stored(|store| journal.commit(store).map(drop))
    }

    /// Brings the journal up to date, and gives the status that a person sees.
    pub fn observe(&self, journal: &mut Journal) -> Result<Status> {
        self.stored(|store| {
            let presence = store.driver_state(journal.id())?;
            journal.refresh(store)?;
            Ok(as_seen(journal.run().status(), journal.record().mode, &presence))
        })
    }

    /// Changes whenever another process writes to the database.
    pub fn version(&self) -> Result<i64> {
        self.stored(|store| store.version())
    }

    /// Makes a change on the latest events and commits it. If another process got in first, makes it again.
    pub fn update<T>(&self, journal: &mut Journal, mut change: impl FnMut(&mut Journal) -> Result<T>) -> Result<T> {
        loop {
            let is_stored = journal.is_stored();
            if is_stored {
                self.stored(|store| journal.refresh(store))?;
            }
            let made = change(journal)?;
            match journal.commit(&self.store) {
                Err(StoreError::WriteConflict) if is_stored => {}
                Err(StoreError::WriteConflict) => {
                    self.refuse_second_run(journal.record().workflow)?;
                    return self.stored(|_| Err(StoreError::WriteConflict));
                }
                other => return self.stored(|_| other.map(|_| made)),
            }
        }
    }

    /// Plays a simulation until `enough` says so, or until it ends or needs a choice.
    pub fn simulate(&self, journal: &mut Journal, enough: impl Fn(&Run) -> bool) -> Result<()> {
        self.update(journal, |journal| {
            if *journal.run().phase() == Phase::Paused {
                journal.apply_requests(&Request::Continue.into())?;
            }
            while !enough(journal.run()) && journal.step() {}
            Ok(())
        })
    }

    /// Asks something of a run: through its driver if it has one, otherwise here.
    ///
    /// Returns the lock of a real run that had no driver. The caller then drives it, detaches it or leaves it.
    pub fn steer(&self, journal: &mut Journal, ask: &RequestBatch) -> Result<Option<DriverLock>> {
        if journal.record().mode != Mode::Real {
            return self.update(journal, |journal| grant_here(journal, ask)).map(|()| None);
        }
        let began = Instant::now();
        loop {
            if let Some(lock) = self.try_take_over(journal)? {
                return match self.update(journal, |journal| self.grant_undriven(journal, ask)) {
                    Ok(()) => Ok(Some(lock)),
                    Err(refused) => self.leave(journal, lock).and(Err(refused)),
                };
            }
            let answer = self.stored(|store| {
                let ticket = store.post(journal.record(), ask)?;
                while !store.is_answered(ticket)?
                    && store.driver_state(journal.id())?.is_driven()
                    && began.elapsed() < ANSWER_PATIENCE
                {
                    std::thread::sleep(ANSWER_POLL);
                }
                let answer = store.withdraw(ticket)?;
                journal.refresh(store)?;
                Ok(answer)
            })?;
            match answer {
                Some(answer) => return answer.map(|()| None).map_err(Error::from),
                None if began.elapsed() < ANSWER_PATIENCE => {}
                None => {
                    let suggestion = "It may be suspended: bring it back with `fg`, or end it, and try again.";
                    return Err(Error::new(
                        Code::RunInProgress,
                        "the process that drives this run does not answer",
                        suggestion,
                    ));
                }
            }
        }
    }

    /// What the request gives up on is gone before the journal says so.
    fn grant_undriven(&self, journal: &mut Journal, ask: &RequestBatch) -> Result<()> {
        grant_here(journal, ask)?;
        SweepScope::abandoned(journal.run())
            .into_iter()
            .for_each(|scope| exec::sweep(&self.store, journal.id(), scope));
        Ok(())
    }

    /// Takes the right to drive a run, and records as interrupted whatever a dead driver left running.
    /// `None` while another process has it.
    pub fn try_take_over(&self, journal: &mut Journal) -> Result<Option<DriverLock>> {
        let lock = self.stored(|store| store.try_lock(journal.id()))?;
        if lock.is_some() {
            self.update(journal, |journal| {
                if journal.record().mode == Mode::Real {
                    journal.on_executor_event(ExecutorEvent::DriverLost);
                }
                Ok(())
            })?;
        }
        Ok(lock)
    }

    /// Gives a real run's lock up without driving it. What could go on is paused, so that it does not look crashed.
    pub fn leave(&self, journal: &mut Journal, _lock: DriverLock) -> Result<()> {
        self.update(journal, |journal| {
            settle(journal);
            if journal.run().status() == Status::Running && *journal.run().phase() == Phase::Going {
                journal.append(Event::Paused);
            }
            Ok(())
        })
    }
}

fn grant_here(journal: &mut Journal, ask: &RequestBatch) -> Result<()> {
    // In a simulation each further event is a step that the person takes.
    let steps_by_itself = journal.record().mode != Mode::Simulated;
    if steps_by_itself {
        settle(journal);
    }
    journal.apply_requests(ask)?;
    if steps_by_itself || *journal.run().phase() == Phase::Cancelling {
        settle(journal);
    }
    Ok(())
}

/// Appends all that follows by itself and starts no work.
pub(super) fn settle(journal: &mut Journal) {
    while let Some(event) = journal.run().next_without_driver() {
        journal.append(event);
    }
}

fn measured(run: &Run, task: &crate::plan::Task) -> Option<Estimate> {
    let earlier = run.plan().find(task.id.as_str())?;
    let unchanged = run.plan()[earlier].estimate == task.estimate && run.work(earlier) == task.work;
    let attempt = run.task(earlier).attempts.last().filter(|_| unchanged)?;
    let (end, _) = attempt.end.filter(|&(_, result)| result == AttemptResult::Succeeded)?;
    Some(Estimate::Measured(end - attempt.start))
}
