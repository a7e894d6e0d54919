//! The use cases that every front shares, and their errors with hints.

mod config;
mod editor;
mod error;
mod library;
mod lookup;
mod models;
mod outside;
mod real;
mod records;
mod report;
mod resume;
mod runs;
mod status;

use std::path::Path;

pub use config::{config_folder, read_config_file, user_reader};
pub use editor::{edit_in_editor, keep_in_file};
pub use error::{Code, Error, Result};
pub use library::SummaryJson;
pub use lookup::{find_checkpoint, find_rollback_target, find_task};
pub use models::{ModelPlanner, without_model};
pub use outside::ready_for_work;
pub use real::{Planned, planned_work};
pub use records::{CheckpointJson, HistoryFormatter, HistoryLine};
pub use report::Reported;
pub use resume::foreseen;
pub use runs::Start;
pub use status::{Recovery, StatusJson, as_recovered, elapsed, task_status};

use crate::store::{Store, StoreError};

pub struct Service {
    store: Store,
}

impl Service {
    /// Opens the database at `path`, or the user's own.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let path = path.map_or_else(config::default_database, |path| Ok(path.into()))?;
        Store::open(&path).map(|store| Self { store }).map_err(|error| Error::of_store(error, Some(&path)))
    }

    /// A library that ends with the process.
    pub fn in_memory() -> Result<Self> {
        Store::in_memory().map(|store| Self { store }).map_err(|error| Error::of_store(error, None))
    }

    fn stored<T>(&self, access: impl FnOnce(&Store) -> std::result::Result<T, StoreError>) -> Result<T> {
        access(&self.store).map_err(|error| Error::of_store(error, self.store.path()))
    }
}
