//! Opens a database, and leaves alone any that it does not understand.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use super::{Result, Store, StoreError};

const APPLICATION_ID: i64 = 0x7064_6531;
/// A released migration never changes; a new format is a new file.
const MIGRATIONS: &[M] = &[M::up(include_str!("../../assets/sql/1-first.sql"))];
const FORMAT: i64 = MIGRATIONS.len() as i64;
const PATIENCE: Duration = Duration::from_secs(30);
const HEADER_BYTES: u64 = 100;

impl Store {
    /// Creates the file and its folder on first use.
    pub fn open(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let existing = fs::metadata(&path).ok();
        match &existing {
            Some(found) if !found.is_file() => return Err(StoreError::Unusable("it is not a file".into())),
            // SQLite would take a very short file for an empty database, and overwrite it.
            Some(found) if (1..HEADER_BYTES).contains(&found.len()) => {
                return Err(StoreError::Corrupt("it is too short".into()));
            }
            Some(_) => {}
            None => path.parent().map_or(Ok(()), fs::create_dir_all)?,
        }
        let writable = existing.is_none_or(|found| !found.permissions().readonly() && may_write(&path));
        let db = if writable { Connection::open(&path)? } else { open_read_only(&path)? };
        db.busy_timeout(PATIENCE)?;
        // Or else SQLite compiles a cached query again for each new value bound to it.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        let mut store = Self { db, path: Some(fs::canonicalize(&path)?) };
        if store.format()? < FORMAT {
            if !writable {
                return Err(StoreError::ReadOnly);
            }
            let _alone = store.lock_for_migration()?;
            store.migrate()?;
        }
        store.db.execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")?;
        Ok(store)
    }

    /// A database that ends with the process, for demos.
    pub fn in_memory() -> Result<Self> {
        let mut store = Self { db: Connection::open_in_memory()?, path: None };
        store.migrate()?;
        store.db.pragma_update(None, "foreign_keys", true)?;
        Ok(store)
    }

    fn format(&self) -> Result<i64> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        let found: (i64, i64, i64) = self.db.query_row(query, [], |row| row.try_into())?;
        match found {
            (0, 0, 0) => Ok(0),
            (APPLICATION_ID | 0, found, _) if found > FORMAT => Err(StoreError::Newer { found, known: FORMAT }),
            (APPLICATION_ID, found @ 1.., _) => Ok(found),
            _ => Err(StoreError::Corrupt("it holds another program's tables".into())),
        }
    }

    fn migrate(&mut self) -> Result<()> {
        // The switch to WAL does not wait for readers by itself.
        let began = Instant::now();
        while let Err(error) = self.db.pragma_update(None, "journal_mode", "WAL") {
            match error.into() {
                StoreError::Busy if began.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(5)),
                error => return Err(error),
            }
        }
        Migrations::from_slice(MIGRATIONS).to_latest(&mut self.db).map_err(|error| match error {
            rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
            other => StoreError::Unusable(other.to_string()),
        })
    }
}

/// The write-ahead log needs the folder as well as the file.
fn may_write(path: &Path) -> bool {
    path.ancestors().take(2).all(|path| nix::unistd::access(path, nix::unistd::AccessFlags::W_OK).is_ok())
}

fn open_read_only(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    if Path::new(&log).exists() {
        return Ok(Connection::open_with_flags(path, flags)?);
    }
    // Otherwise SQLite would leave read-only side files behind, or fail where it cannot make them.
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    Ok(Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?)
}
