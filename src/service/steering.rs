//! Gets requests to a run, whoever drives it.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::{Code, Driver, Error, OpenRun, Result, Service};
use crate::exec::{self, Secrets, SweepScope};
use crate::plan::TaskId;
use crate::run::{Event, ExecutorEvent, Mode, Phase, Refusal, Request, Run, Status, Stop};
use crate::store::{DriverLock, Journal, RequestBatch, StoreError};

/// How long a live driver may take to answer before the request is taken back.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(5);

/// A request that needs no confirmation: it leads to no command that was not shown. Only the clean-ups of a cancel
/// start a driver.
#[derive(Clone, Debug)]
pub enum Control {
    Pause,
    Cancel,
    Approve(TaskId),
    Stop(TaskId, Stop),
}

impl From<Control> for Request {
    fn from(control: Control) -> Self {
        match control {
            Control::Pause => Self::Pause,
            Control::Cancel => Self::Cancel,
            Control::Approve(task) => Self::Approve(task),
            Control::Stop(task, stop) => Self::Stop(task, stop),
        }
    }
}

/// What came of requests to a real run.
pub(super) enum Delivery {
    /// Its driver applied them.
    Driven,
    /// It had no driver, so they were applied here. The caller drives it or releases it.
    Locked(DriverLock),
    /// They were confirmed for the run as it stood earlier, and nothing was applied.
    Moved,
}

impl Service {
    pub fn control(&self, run: &mut OpenRun, control: Control, reason: Option<String>) -> Result<()> {
        let batch = RequestBatch::from(Request::from(control)).because(reason);
        if run.mode() != Mode::Real {
            self.send_without_driving(run.journal_mut(), &batch)?;
        } else if let Delivery::Locked(lock) = self.deliver(run.journal_mut(), &batch)? {
            if *run.run().phase() == Phase::Cancelling {
                let secrets = Secrets::from_environment(run.run().plan());
                self.detach(Driver { journal: run.journal.clone(), lock, secrets, foreground: None })?;
            } else {
                self.release(run.journal_mut(), lock)?;
            }
        }
        self.observe(run)
    }

    /// Returns once a live driver has stopped what a cancel or a stop is for.
    pub fn wait_while_stopping(&self, run: &mut OpenRun) -> Result<()> {
        let is_stopping = |run: &Run| {
            let mut running = run.tasks_where(|progress| progress == crate::run::Progress::Running);
            *run.phase() == Phase::Cancelling || running.any(|task| run.task(task).stopping.is_some())
        };
        while is_stopping(run.run()) && run.status() == Status::Running && run.unreachable().is_none() {
            std::thread::sleep(POLL);
            self.observe(run)?;
        }
        Ok(())
    }

    pub(super) fn send_without_driving(&self, journal: &mut Journal, batch: &RequestBatch) -> Result<()> {
        if journal.record().mode != Mode::Real {
            return self.update(journal, |journal| apply_undriven(journal, batch));
        }
        match self.deliver(journal, batch)? {
            Delivery::Locked(lock) => self.release(journal, lock),
            Delivery::Driven | Delivery::Moved => Ok(()),
        }
    }

    /// Makes a change on the latest events and commits it. If another process got in first, makes it again.
    pub(super) fn update<T>(
        &self,
        journal: &mut Journal,
        mut change: impl FnMut(&mut Journal) -> Result<T>,
    ) -> Result<T> {
        loop {
            let is_stored = journal.is_stored();
            if is_stored {
                self.stored(|store| journal.refresh(store))?;
            }
            let (first, made) = (journal.committed(), change(journal)?);
            if self.try_write(|store| journal.commit(store).map(drop))? {
                if is_stored && journal.record().mode == Mode::Real {
                    super::notify::announce(journal, first);
                }
                return Ok(made);
            }
            if !is_stored {
                self.refuse_second_run(journal)?;
                return self.stored(|_| Err(StoreError::WriteConflict));
            }
        }
    }

    /// For a real run: through its driver if it has one, otherwise here.
    pub(super) fn deliver(&self, journal: &mut Journal, batch: &RequestBatch) -> Result<Delivery> {
        if journal.record().is_remote() {
            return match self.send_remotely(journal, batch)? {
                Ok(()) => Ok(Delivery::Driven),
                Err(Refusal::Moved) => Ok(Delivery::Moved),
                Err(refusal) => Err(refusal.into()),
            };
        }
        let began = Instant::now();
        let may_wait = || began.elapsed() < ANSWER_TIMEOUT && !self.stop_waiting.load(Ordering::Relaxed);
        loop {
            if let Some(lock) = self.stored(|store| store.try_lock(journal.id()))? {
                return self.take_over(journal, batch, lock);
            }
            let outcome = self.stored(|store| {
                let request = store.post(journal.record(), batch)?;
                while !store.is_answered(request)? && store.driver_state(journal.id())?.is_driven() && may_wait() {
                    std::thread::sleep(POLL);
                }
                let outcome = store.withdraw(request)?;
                journal.refresh(store).map(|_| outcome)
            })?;
            match outcome {
                Some(Ok(())) => return Ok(Delivery::Driven),
                Some(Err(Refusal::Moved)) => return Ok(Delivery::Moved),
                Some(Err(refusal)) => return Err(refusal.into()),
                None if may_wait() => {}
                None => {
                    let next = "It may be suspended: bring it back with `fg`, or end it, and try again.";
                    return Err(Error::new(
                        Code::RunInProgress,
                        "the process that drives this run does not answer",
                        next,
                    ));
                }
            }
        }
    }

    fn take_over(&self, journal: &mut Journal, batch: &RequestBatch, lock: DriverLock) -> Result<Delivery> {
        // Checked before the old driver's death is recorded, since the preview allowed for that.
        self.stored(|store| journal.refresh(store))?;
        let has_moved = batch.shown_at.is_some_and(|events| journal.has_moved_since(events, &batch.requests));
        // A run that has completed meanwhile is rerun in a fork, which has to be prepared.
        let needs_fork =
            *journal.run().phase() == Phase::Completed && matches!(batch.requests[..], [Request::Rerun(_), ..]);
        if has_moved || needs_fork {
            return Ok(Delivery::Moved);
        }
        self.update(journal, |journal| {
            journal.on_executor_event(ExecutorEvent::DriverLost);
            Ok(())
        })?;
        let batch = RequestBatch { shown_at: None, ..batch.clone() };
        let applied = self.update(journal, |journal| {
            apply_undriven(journal, &batch)?;
            // Leftover processes are killed before the commit, so that a crash here cannot forget them.
            let abandoned = SweepScope::abandoned(journal.run());
            abandoned.into_iter().for_each(|scope| exec::sweep(&self.store, journal.id(), scope));
            Ok(())
        });
        match applied {
            Ok(()) => Ok(Delivery::Locked(lock)),
            Err(refused) => self.release(journal, lock).and(Err(refused)),
        }
    }

    /// Gives a real run's lock up without driving it. What could go on is paused, so that it does not look crashed.
    pub(super) fn release(&self, journal: &mut Journal, _lock: DriverLock) -> Result<()> {
        self.update(journal, |journal| {
            settle(journal, |_| true);
            if journal.run().status() == Status::Running && *journal.run().phase() == Phase::Going {
                journal.append(Event::Paused);
            }
            Ok(())
        })
    }
}

/// Applies requests, with the events that follow by themselves.
pub(super) fn apply_undriven(journal: &mut Journal, batch: &RequestBatch) -> Result<()> {
    // In a simulation each further event is a step that the person takes.
    let steps_by_itself = journal.record().mode != Mode::Simulated;
    settle(journal, |_| steps_by_itself);
    journal.apply_requests(batch)?;
    settle(journal, |run| steps_by_itself || *run.phase() == Phase::Cancelling);
    Ok(())
}

/// Appends the events that follow by themselves and start no work, for as long as `goes_on` holds.
pub(super) fn settle(journal: &mut Journal, goes_on: impl Fn(&Run) -> bool) {
    while let Some(event) = goes_on(journal.run()).then(|| journal.run().next_without_driver()).flatten() {
        journal.append(event);
    }
}
