//! Driving a real run, here or in a process of its own.

use std::fs::File;

use super::{Code, Error, NextStep, OpenRun, Result, Service};
use crate::exec::{self, Shell};
use crate::plan::RunId;

use crate::store::{DriverLock, Journal};

/// The right to start a real run's commands. Only [`Service::commit`] gives one, or hands one to a child process.
pub struct Driver {
    pub(super) journal: Journal,
    pub(super) lock: DriverLock,
}

impl Driver {
    pub fn run(&self) -> RunId {
        self.journal.id()
    }
}

impl Service {
    /// Hands the run to a process of its own, which outlives this one and its terminal.
    pub fn detach(&self, Driver { mut journal, lock }: Driver) -> Result<OpenRun> {
        if let Err(error) = exec::start_driver(&self.store, journal.id(), &lock) {
            self.release(&mut journal, lock)?;
            let message = format!("cannot start a process to drive the run: {error}");
            return Err(Error::new(Code::IoError, message, NextStep::Resume(journal.record().workflow)));
        }
        drop(lock);
        self.observed(journal)
    }

    /// What [`Self::detach`] handed to this process, if `file` is the run's lock.
    pub fn inherit_driver(&self, run: RunId, file: File) -> Result<Option<Driver>> {
        self.stored(|store| {
            let Some(lock) = store.inherit_lock(run, file)? else { return Ok(None) };
            Ok(Some(Driver { journal: Journal::load(store, store.run(run)?, None)?, lock }))
        })
    }

    /// Drives the run in this process, until it ends or only a person can move it.
    pub fn drive(&self, Driver { mut journal, lock }: Driver) -> Result<OpenRun> {
        let driven = self.stored(|store| {
            store.keep_log_short()?;
            let models = || super::models::user_router().map_err(|error| format!("{error}. {}", error.advice()));
            let mut shell = Shell::new(store, &journal, models)?;
            let driven = exec::drive(store, &mut journal, &mut shell);
            shell.shut_down();
            driven
        });
        driven.and_then(|()| self.release(&mut journal, lock)).map_err(|error| {
            let stopped = Error { message: format!("the run stopped, as {error}"), ..error };
            // A run that is no longer stored cannot be resumed.
            let is_gone =
                stopped.code == Code::WorkflowNotFound || self.store.path().is_some_and(|path| !path.exists());
            if is_gone { stopped } else { stopped.then(NextStep::Resume(journal.record().workflow)) }
        })?;
        self.observed(journal)
    }
}
