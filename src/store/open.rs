//! Opens a database, and leaves alone any that it does not understand.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::files::OpenFile;
use super::upgrade::{self, FORMAT};
use super::{Result, Store, StoreError, files};

const APPLICATION_ID: i64 = 0x7064_6531;
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const HEADER_BYTES: u64 = 100;

impl Store {
    /// Creates the file and its folder on first use, and upgrades an earlier format.
    pub fn open(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        create_if_missing(&path)?;
        // SQLite keeps the log beside the file that a symbolic link leads to.
        let path = fs::canonicalize(path)?;
        let found = fs::metadata(&path)?;
        if !found.is_file() {
            return Err(StoreError::Unusable("it is not a file".into()));
        }
        // SQLite would take a very short file for an empty database, and overwrite it.
        if (1..HEADER_BYTES).contains(&found.len()) {
            return Err(StoreError::Corrupt("it is too short".into()));
        }
        let writable = !found.permissions().readonly() && may_write(&path);
        let db = if writable { open_writable(&path)? } else { open_read_only(&path)? };
        tracing::debug!(?path, writable, "database opened");
        let [file, log] = ["", "-wal"].map(|suffix| OpenFile::at(files::beside(&path, suffix)).filter(|_| writable));
        Ok(Self { db, path: Some(path), file, log })
    }

    /// A database that ends with the process, for demos.
    pub fn in_memory() -> Result<Self> {
        let mut db = configured(Connection::open_in_memory()?)?;
        upgrade::migrate(&mut db)?;
        Ok(Self { db, path: None, file: None, log: None })
    }
}

/// SQLite would create it readable by all. It gives its `-wal` and `-shm` files the mode of this one.
fn create_if_missing(path: &Path) -> Result<()> {
    // Closing a descriptor drops all of the process's POSIX locks on the file, so no other thread may open it meanwhile.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
    if !path.exists() {
        path.parent().map_or(Ok(()), files::create_private_folder)?;
        files::private().append(true).create(true).open(path)?;
    }
    Ok(())
}

fn open_writable(path: &Path) -> Result<Connection> {
    let db = connect(path)?;
    if format_of(&db)? == FORMAT {
        return Ok(db);
    }
    // An upgrade needs every other connection closed, and another process may be about to do it.
    drop(db);
    upgrade::in_place(path)?;
    let db = connect(path)?;
    format_of(&db).map(|_| db)
}

fn open_read_only(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = configured(if files::beside(path, "-wal").exists() {
        Connection::open_with_flags(path, flags)?
    } else {
        // Otherwise SQLite would leave read-only side files behind, or fail where it cannot make them.
        let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?
    })?;
    match format_of(&db)? {
        FORMAT => Ok(db),
        0 => Err(StoreError::ReadOnly),
        _ => configured(upgrade::in_temporary_copy(&db)?),
    }
}

/// To a file that exists.
pub fn connect(path: &Path) -> Result<Connection> {
    configured(Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?)
}

fn configured(db: Connection) -> Result<Connection> {
    db.busy_timeout(BUSY_TIMEOUT)?;
    // Or else SQLite compiles a cached query again for each new value bound to it.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // Without `fullfsync`, a sync on macOS stops at the disk's cache. Other systems ignore it.
    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;
         PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
    )?;
    Ok(db)
}

/// 0 for an empty database.
pub fn format_of(db: &Connection) -> Result<i64> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    let found: (i64, i64, i64) = db.query_row(query, [], |row| row.try_into())?;
    match found {
        (0, 0, 0) => Ok(0),
        (APPLICATION_ID | 0, found, _) if found > FORMAT => Err(StoreError::Newer { found, known: FORMAT }),
        (APPLICATION_ID, found @ 1.., _) => Ok(found),
        _ => Err(StoreError::Corrupt("it holds another program's tables".into())),
    }
}

/// The write-ahead log needs the folder as well as the file.
fn may_write(path: &Path) -> bool {
    path.ancestors().take(2).all(|path| nix::unistd::access(path, nix::unistd::AccessFlags::W_OK).is_ok())
}
