//! The one loop that moves a real run: take the executor's events, answer requests, commit, and only then act.

use std::io::Write;
use std::time::{Duration, Instant};

use super::survivors::SweepScope;
use crate::plan::{Millis, TaskId};
use crate::run::{Effect, Event, ExecutorEvent, Phase};
use crate::store::{Journal, Store, StoreError};

type Result<T> = std::result::Result<T, StoreError>;

const BEAT: Duration = Duration::from_secs(1);

/// What wakes a driver.
#[derive(Debug)]
pub enum Notice {
    Event(ExecutorEvent),
    /// The sweep that the driver asked for is over.
    Swept,
    /// Ctrl-C or SIGTERM.
    Interrupt,
    /// The run's scratch folder was deleted, and with it the lock file and the results that commands read.
    FolderLost,
    /// Time has passed: requests may have come, and backoffs may have ended.
    Tick,
}

/// Starts and stops a run's work. Tests put a fake in place of the real one.
pub trait Executor {
    /// Called after every commit, with the effects that are now durable.
    fn perform(&mut self, effects: Vec<Effect>, journal: &Journal, store: &Store);

    /// Asks all work to stop. Each job still reports its own end.
    fn stop_all(&mut self);

    /// Ends the processes in the scope, and then gives [`Notice::Swept`].
    fn sweep(&mut self, scope: SweepScope);

    /// Blocks until there is a notice. A job's output is in the journal before its end is returned.
    fn wait(&mut self, journal: &mut Journal) -> Vec<Notice>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sweeping {
    /// A sweep must start once no work is being stopped.
    Due,
    /// The executor is sweeping.
    Running,
    /// No abandoned process is left.
    Done,
}

struct Driver<'a, E> {
    store: &'a Store,
    journal: &'a mut Journal,
    executor: &'a mut E,
    /// Nothing starts until the processes of abandoned attempts are gone.
    sweeping: Sweeping,
    interrupted: bool,
    has_lost_folder: bool,
    scope: Scope,
    last_beat: Instant,
}

/// What a driver may start.
enum Scope {
    All,
    /// One attempt of this task. `None` once it has started.
    One(Option<TaskId>),
}

/// Drives the run until it ends or only a person can move it. The caller holds its lock.
///
/// After an error nothing more has started, and the journal is as it was last committed.
pub fn drive(store: &Store, journal: &mut Journal, executor: &mut impl Executor) -> Result<()> {
    drive_within(store, journal, executor, Scope::All)
}

/// The same for one attempt of one task, if that is ready.
pub fn drive_one(store: &Store, journal: &mut Journal, executor: &mut impl Executor, task: TaskId) -> Result<()> {
    drive_within(store, journal, executor, Scope::One(Some(task)))
}

fn drive_within(store: &Store, journal: &mut Journal, executor: &mut impl Executor, scope: Scope) -> Result<()> {
    tracing::info!(run = %journal.id(), "driver started");
    let driven = drive_until_held(store, journal, executor, scope);
    let (run, status) = (journal.id(), journal.run().status().name());
    match &driven {
        Ok(()) => tracing::info!(%run, status, "driver finished"),
        // The parser's message can quote what it could not read.
        Err(StoreError::Corrupt(_)) => tracing::error!(%run, "driver failed: the database is damaged"),
        Err(error) => tracing::error!(%run, "driver failed: the database {error}"),
    }
    driven
}

fn drive_until_held(store: &Store, journal: &mut Journal, executor: &mut impl Executor, scope: Scope) -> Result<()> {
    journal.on_executor_event(ExecutorEvent::DriverLost);
    let mut driver = Driver {
        store,
        journal,
        executor,
        sweeping: Sweeping::Due,
        interrupted: false,
        has_lost_folder: false,
        scope,
        last_beat: Instant::now(),
    };
    let mut notices = vec![Notice::Tick];
    loop {
        driver.take(notices)?;
        driver.advance()?;
        if driver.is_finished() {
            return driver.outcome();
        }
        notices = driver.executor.wait(driver.journal);
    }
}

impl<E: Executor> Driver<'_, E> {
    fn take(&mut self, notices: Vec<Notice>) -> Result<()> {
        let mut ticked = false;
        for notice in notices {
            match notice {
                Notice::Event(event) => self.journal.on_executor_event(event),
                Notice::Swept => self.sweeping = Sweeping::Done,
                Notice::Interrupt => self.interrupt(),
                Notice::FolderLost => {
                    self.has_lost_folder = true;
                    self.interrupt();
                }
                Notice::Tick => ticked = true,
            }
        }
        if ticked {
            self.store.check_not_deleted()?;
        }
        if ticked && self.last_beat.elapsed() >= BEAT {
            self.store.beat(self.journal.id());
            self.last_beat = Instant::now();
        }
        // An interrupted driver is about to exit, and the requester then takes the run over.
        if ticked && !self.interrupted && self.sweeping != Sweeping::Running { self.answer_requests() } else { Ok(()) }
    }

    fn interrupt(&mut self) {
        tracing::info!(self.has_lost_folder, "driver interrupted");
        self.interrupted = true;
        self.executor.stop_all();
        if *self.journal.run().phase() == Phase::Going {
            self.journal.append(Event::Paused);
        }
    }

    fn answer_requests(&mut self) -> Result<()> {
        for (request, batch) in self.store.unanswered(self.journal.record())? {
            // A request that was withdrawn fails its commit, so commit the executor's events first.
            self.commit()?;
            self.journal.answer(request, &batch);
            match self.commit() {
                Err(StoreError::WriteConflict) => {}
                other => other?,
            }
        }
        Ok(())
    }

    /// Commits all that has happened together with all that it lets start.
    fn advance(&mut self) -> Result<()> {
        let run = self.journal.run();
        let is_stopping =
            matches!(run.phase(), Phase::Cancelling | Phase::RollingBack { .. }) && run.has_work_in_flight();
        if self.sweeping == Sweeping::Due && !is_stopping {
            let scope = SweepScope::abandoned(run);
            self.sweeping = if scope.is_some() { Sweeping::Running } else { Sweeping::Done };
            scope.into_iter().for_each(|scope| self.executor.sweep(scope));
        }
        while let Some(event) = self.next() {
            self.journal.append(event);
        }
        self.commit()
    }

    fn next(&mut self) -> Option<Event> {
        let run = self.journal.run();
        match (self.sweeping, self.interrupted, &mut self.scope) {
            (Sweeping::Due | Sweeping::Running, ..) => None,
            (Sweeping::Done, true, _) => run.next_without_driver(),
            (Sweeping::Done, false, Scope::All) => run.next(self.journal.now()),
            (Sweeping::Done, false, Scope::One(task)) => {
                run.next_without_driver().or_else(|| run.start_of(&task.take()?))
            }
        }
    }

    fn commit(&mut self) -> Result<()> {
        let effects = self.journal.commit(self.store)?;
        if effects.iter().any(|effect| matches!(effect, Effect::StopAll | Effect::Sweep(_))) {
            self.sweeping = Sweeping::Due;
        }
        self.executor.perform(effects, self.journal, self.store);
        Ok(())
    }

    fn outcome(&self) -> Result<()> {
        if !self.has_lost_folder || self.journal.run().has_ended() {
            return Ok(());
        }

        // A detached driver's standard error was among them.
        if let Ok(Some(mut log)) = self.store.new_driver_log(self.journal.id()) {
            _ = writeln!(log, "error: the run stopped, as the database {}", StoreError::RunFilesDeleted);
        }
        Err(StoreError::RunFilesDeleted)
    }

    fn is_finished(&self) -> bool {
        let run = self.journal.run();
        let goes_on = !self.interrupted && matches!(self.scope, Scope::All);
        let backs_off = || goes_on && run.next_timer().is_some() && run.next(Millis(u64::MAX)).is_some();
        self.sweeping == Sweeping::Done && !run.has_work_in_flight() && !backs_off()
    }
}
