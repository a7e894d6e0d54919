//! SQLite: plans, journals, outputs and requests. It knows nothing of how a run is driven or shown.

mod attribution;
mod claims;
mod columns;
mod commit;
mod erase;
mod error;
mod events;
pub mod files;
mod journal;
mod lock;
mod marker;
mod open;
mod outputs;
mod requests;
mod revisions;
mod runs;
#[cfg(test)]
mod tests;
mod unplanned;
mod upgrade;
mod workflows;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Transaction, TransactionBehavior};

pub use attribution::{Attribution, FIXED_PRESENT};
pub use claims::Claim;
pub use commit::Commit;
pub use error::StoreError;
pub use events::NewEntries;
use files::OpenFile;
pub use journal::Journal;
pub use lock::DriverLock;
pub use outputs::{Chunk, Output, cut_mark};
pub use requests::{RequestBatch, RequestId, RequestOutcome};
pub use runs::{Engine, RunRecord, Setup};
pub use unplanned::UnplannedText;
pub use workflows::{ResolvedId, Summary, Workflow};

type Result<T> = std::result::Result<T, StoreError>;

const SHORT_LOG_PAGES: i64 = 100;

pub struct Store {
    db: Connection,
    /// `None` in memory.
    path: Option<PathBuf>,
    /// This and `log` are `None` unless the database is a file that was opened for writing.
    file: Option<OpenFile>,
    log: Option<OpenFile>,
}

impl Store {
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Changes whenever another connection commits, and is cheap to read.
    pub fn version(&self) -> Result<i64> {
        Ok(self.db.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
    }

    /// For a connection that makes many small commits. A short log is reused sooner, and syncing a file that
    /// does not grow is faster. It is just as durable.
    pub fn keep_log_short(&self) -> Result<()> {
        Ok(self.db.pragma_update(None, "wal_autocheckpoint", SHORT_LOG_PAGES)?)
    }

    /// SQLite goes on committing to a file that has been deleted, and nobody could read that back.
    pub fn check_not_deleted(&self) -> Result<()> {
        self.check_files(OpenFile::is_in_place)
    }

    /// Misses a log that was replaced. On Linux, `stat` on the log would make its next sync half as slow again, since
    /// the next write must then store a new modification time.
    fn check_not_deleted_quickly(&self) -> Result<()> {
        self.check_files(OpenFile::exists)
    }

    fn check_files(&self, log_is_there: fn(&OpenFile) -> bool) -> Result<()> {
        match self.file.iter().all(OpenFile::is_in_place) && self.log.iter().all(log_is_there) {
            true => Ok(()),
            false => Err(StoreError::Deleted),
        }
    }

    /// Takes the write lock at once, so that it waits its turn rather than failing halfway.
    fn write(&self) -> Result<Transaction<'_>> {
        self.check_not_deleted_quickly()?;
        Ok(Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?)
    }
}
