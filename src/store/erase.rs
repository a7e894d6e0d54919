//! Removes the bytes of deleted rows from the file and its log.

use std::time::{Duration, Instant};

use super::open::BUSY_TIMEOUT;
use super::{Result, Store, StoreError};

/// Rebuilding holds the write lock, and a larger file could keep a driver waiting until it gives up.
const LARGEST_REBUILT: i64 = 256 << 20;
const READERS_TIMEOUT: Duration = Duration::from_secs(3);

impl Store {
    pub(super) fn erase_deleted(&self) -> Result<()> {
        // `secure_delete` zeroes a row where it is, but not a stale copy that SQLite left when it moved the row.
        let query = "SELECT (page_count - freelist_count) * page_size
                     FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let is_small = self.db.query_row(query, [], |row| row.get::<_, i64>(0))? <= LARGEST_REBUILT;
        let rebuilt = if is_small { self.db.execute_batch("VACUUM") } else { Ok(()) };

        self.db.busy_timeout(READERS_TIMEOUT)?;
        let emptied = self.empty_log();
        self.db.busy_timeout(BUSY_TIMEOUT)?;
        emptied.and(rebuilt.map_err(StoreError::from))
    }

    /// A checkpoint waits for readers by itself, but not for another checkpoint.
    fn empty_log(&self) -> Result<()> {
        let began = Instant::now();
        while self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>("busy"))? {
            if began.elapsed() > READERS_TIMEOUT {
                return Err(StoreError::Busy);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }
}
