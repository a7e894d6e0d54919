//! Driving a real run, here or in a process of its own.

use std::fs::File;

use super::{Code, Committed, Error, NextStep, OpenRun, ResolvedId, Result, Service};
use crate::exec::{self, Secrets, Shell, ShellSettings};
use crate::plan::{RunId, TaskId};

use crate::store::{DriverLock, Journal};

/// The right to start a real run's commands. Only [`Service::commit`] gives one, or hands one to a child process.
pub struct Driver {
    pub(super) journal: Journal,
    pub(super) lock: DriverLock,
    pub(super) secrets: Secrets,
    pub(super) foreground: Option<TaskId>,
}

impl Driver {
    pub fn run(&self) -> RunId {
        self.journal.id()
    }

    /// Its first step is [`Service::run_in_foreground`].
    pub fn needs_terminal(&self) -> bool {
        self.foreground.is_some()
    }
}

/// What a person types to resume the run. Runs of a named workflow may overlap, so each goes by its own id.
fn id_of(journal: &Journal) -> ResolvedId {
    match journal.run().plan().draft().settings.name {
        Some(_) => ResolvedId::Run(journal.record().workflow, journal.id()),
        None => ResolvedId::Workflow(journal.record().workflow),
    }
}

impl Service {
    /// Hands the run to a process of its own, which outlives this one and its terminal.
    pub fn detach(&self, Driver { mut journal, lock, secrets, .. }: Driver) -> Result<OpenRun> {
        if let Err(error) = exec::start_driver(&self.store, journal.id(), &lock, &secrets) {
            self.release(&mut journal, lock)?;
            let message = format!("cannot start a process to drive the run: {error}");
            return Err(Error::new(Code::IoError, message, NextStep::Resume(id_of(&journal))));
        }
        drop(lock);
        self.observed(journal)
    }

    /// What [`Self::detach`] handed to this process, if `file` is the run's lock.
    pub fn inherit_driver(&self, run: RunId, file: File) -> Result<Option<Driver>> {
        self.stored(|store| {
            let Some(lock) = store.inherit_lock(run, file)? else { return Ok(None) };
            let journal = Journal::load(store, store.run(run)?, None)?;
            Ok(Some(Driver {
                secrets: Secrets::from_environment(journal.run().plan()),
                journal,
                lock,
                foreground: None,
            }))
        })
    }

    /// Drives the run in this process, until it ends or only a person can move it.
    pub fn drive(&self, Driver { mut journal, lock, secrets, .. }: Driver) -> Result<OpenRun> {
        let driven = self.drive_with(&mut journal, secrets, None);
        driven.and_then(|()| self.release(&mut journal, lock)).map_err(|error| self.stopped(&journal, error))?;
        self.observed(journal)
    }

    /// Waits until a run on Temporal stands still. It waits through a silent server or worker, and tells `warn`.
    pub fn follow_remote(&self, mut run: OpenRun, warn: impl Fn(&Error)) -> Result<OpenRun> {
        while run.status() == crate::run::Status::Running {
            let was_reached = run.unreachable().is_none();
            std::thread::sleep(std::time::Duration::from_millis(20));
            self.observe(&mut run)?;
            run.unreachable().filter(|_| was_reached).into_iter().for_each(&warn);
        }
        Ok(run)
    }

    /// Runs the driver's one task on this process's terminal, and returns what is left to do.
    pub fn run_in_foreground(&self, mut driver: Driver) -> Result<Committed> {
        if let Some(task) = driver.foreground.take() {
            let Ok(terminal) = File::options().read(true).write(true).open("/dev/tty") else {
                self.release(&mut driver.journal, driver.lock)?;
                let next = NextStep::Resume(id_of(&driver.journal));
                return Err(Error::new(Code::NoTerminal, "there is no terminal to run it on", next));
            };
            let driven = self.drive_with(&mut driver.journal, driver.secrets.clone(), Some((task, terminal)));
            driven.map_err(|error| self.stopped(&driver.journal, error))?;
        }
        self.driver_if_needed(driver)
    }

    fn drive_with(&self, journal: &mut Journal, secrets: Secrets, foreground: Option<(TaskId, File)>) -> Result<()> {
        let (only, terminal) = foreground.unzip();
        self.stored(|store| {
            store.keep_log_short()?;
            let models = super::models::router_for_tasks;
            let mut shell = Shell::new(
                store,
                journal,
                ShellSettings { models, secrets, terminal, on_commit: super::notify::announce },
            )?;
            let driven = match only {
                Some(task) => exec::drive_one(store, journal, &mut shell, task),
                None => exec::drive(store, journal, &mut shell),
            };
            shell.shut_down();
            driven
        })
    }

    fn stopped(&self, journal: &Journal, error: Error) -> Error {
        let stopped = Error { message: format!("the run stopped, as {error}"), ..error };
        // A run that is no longer stored cannot be resumed.
        let is_gone = stopped.code == Code::WorkflowNotFound || self.store.path().is_some_and(|path| !path.exists());
        if is_gone { stopped } else { stopped.then(NextStep::Resume(id_of(journal))) }
    }
}
