//! The use cases that every front shares. It is the fronts' only way to the database and to real runs.
//!
//! A plan changes only through [`Service::revise`], which is told the revision that the change was made against.
//! A command starts only through [`Service::prepare`] and [`Service::commit`], with the preview shown in between.

mod actuals;
mod cautions;
mod claims;
mod comparison;
mod config;
pub mod dates;
mod driving;
mod editor;
mod error;
mod intent;
mod library;
mod lookup;
mod measurements;
mod models;
mod monitoring;
mod next_step;
mod notify;
mod open_run;
mod outside;
mod parameters;
mod prepared;
mod preview;
mod records;
#[cfg_attr(not(feature = "temporal"), path = "remote_absent.rs")]
mod remote;
mod replay;
mod report;
mod resumption;
mod revisions;
mod simulations;
mod starting;
mod status;
mod steering;
mod story;
#[cfg(test)]
mod tests;
mod tracking;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use cautions::outside_variables;
pub use claims::{Claimant, WorkerReport};
pub use comparison::Comparison;
pub use config::{config_folder, now, read_config_file, user_reader};
pub use driving::Driver;
pub use editor::{edit_in_editor, keep_in_file};
pub use error::{Code, Error, ErrorJson, Result};
pub use intent::{Intent, PlanChange, RunSource, Start, Steering};
pub use library::SummaryJson;
pub use lookup::{find_owner, find_task};
pub use measurements::Measurements;
pub use models::{ModelPlanner, about_model_offers, model_offers, remember_model, without_model};
pub use next_step::NextStep;
pub use open_run::{OpenRun, RunCursor, RunUpdate};
pub use outside::ready_for_work;
pub use parameters::{Variables, check_value, usual_value};
pub use prepared::{CommitOutcome, Committed, Consent, Prepared};
pub use preview::{PlannedStep, PlannedTask, Preview, StepRole};
pub use records::{CheckpointJson, HistoryFormatter, HistoryLine};
pub use remote::serve_queue;
pub use replay::Replay;
pub use report::{ReportDetails, Reported};
pub use revisions::{Revised, edited_plan};
pub use simulations::PlayingMark;
pub use status::{ClaimJson, Recovery, StatusJson};
pub use steering::Control;
pub use tracking::refuse_impossible;

pub use crate::store::{Claim, Engine, ResolvedId, RunRecord, Summary, UnplannedText, Workflow};
use crate::store::{Store, StoreError};

pub struct Service {
    store: Store,
    stop_waiting: Arc<AtomicBool>,
}

/// Opens further connections to a service's database, for other threads.
#[derive(Clone)]
pub struct Connector {
    path: PathBuf,
    stop_waiting: Arc<AtomicBool>,
}

impl Service {
    /// Opens the database at `path`, or the user's own.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        config::check_present()?;
        let path = path.map_or_else(config::default_database, |path| Ok(path.into()))?;
        Connector { path, stop_waiting: Arc::default() }.connect()
    }

    /// A library that ends with the process.
    pub fn in_memory() -> Result<Self> {
        let store = Store::in_memory().map_err(|error| Error::of_store(error, None))?;
        Ok(Self { store, stop_waiting: Arc::default() })
    }

    /// `None` in memory.
    pub fn connector(&self) -> Option<Connector> {
        Some(Connector { path: self.store.path()?.into(), stop_waiting: self.stop_waiting.clone() })
    }

    /// Changes whenever another connection writes to the database.
    pub fn version(&self) -> Result<i64> {
        self.stored(|store| store.version())
    }

    fn stored<T>(&self, access: impl FnOnce(&Store) -> std::result::Result<T, StoreError>) -> Result<T> {
        access(&self.store).map_err(|error| Error::of_store(error, self.store.path()))
    }

    /// `false` where another writer got in first.
    fn try_write(&self, write: impl FnOnce(&Store) -> std::result::Result<(), StoreError>) -> Result<bool> {
        self.stored(|store| match write(store) {
            Err(StoreError::WriteConflict) => Ok(false),
            outcome => outcome.map(|()| true),
        })
    }
}

impl Connector {
    pub fn connect(&self) -> Result<Service> {
        let store = Store::open(&self.path).map_err(|error| Error::of_store(error, Some(&self.path)))?;
        Ok(Service { store, stop_waiting: self.stop_waiting.clone() })
    }

    /// Makes every connection take back the requests that a driver has not answered.
    pub fn stop_waiting(&self) {
        self.stop_waiting.store(true, Ordering::Relaxed);
    }
}
