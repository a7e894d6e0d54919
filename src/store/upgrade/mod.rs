//! Brings a database to the current format, in one transaction and after keeping a copy of it.

mod format_1;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite_migration::{M, Migrations};

use super::open::{BUSY_TIMEOUT, connect, format_of};
use super::{Result, StoreError, files, lock};

pub const FORMAT: i64 = 2;
/// How long other processes get to close the database. Short commands do; a driver or an interface does not.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// A released migration never changes; a new format is a new file.
pub fn migrate(db: &mut Connection) -> Result<()> {
    let migrations: [M; FORMAT as usize] = [
        M::up(include_str!("../../../assets/sql/1-first.sql")),
        M::up_with_hook(include_str!("../../../assets/sql/2-revisions.sql"), format_1::convert),
    ];
    Migrations::from_slice(&migrations).to_latest(db).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => StoreError::Unusable(other.to_string()),
    })
}

/// Creates the tables of a new database, or upgrades an old one. This process must have no connection to it.
pub fn in_place(path: &Path) -> Result<()> {
    let _one_at_a_time = lock::for_migration(path)?;
    let mut db = connect(path)?;
    match format_of(&db)? {
        FORMAT => Ok(()),
        0 => {
            files::make_all_private(path);
            switch_to_wal(&db)?;
            migrate(&mut db)
        }
        earlier => upgrade(&mut db, path, earlier),
    }
}

fn upgrade(db: &mut Connection, path: &Path, format: i64) -> Result<()> {
    switch_to_wal(db)?;
    lock_out_others(db)?;
    files::make_all_private(path);
    let copy = keep_copy(db, path, format)?;
    tracing::info!(from = format, to = FORMAT, ?copy, "upgrading the database");
    if let Err(error) = migrate(db) {
        // The database is as it was, and a copy for each failed try would fill the disk.
        if format_of(db).is_ok_and(|found| found == format) {
            _ = fs::remove_file(copy);
        }
        return Err(error);
    }
    // Gives back the space of the old rows, and wipes what an earlier pde deleted. The upgrade is complete without it.
    if let Err(error) = db.execute_batch("VACUUM") {
        tracing::warn!(%error, "the upgraded database was not compacted");
    }
    Ok(())
}

/// The switch does not wait for readers by itself.
fn switch_to_wal(db: &Connection) -> Result<()> {
    let began = Instant::now();
    loop {
        match db.pragma_update(None, "journal_mode", "WAL").map_err(StoreError::from) {
            Err(StoreError::Busy) if began.elapsed() < BUSY_TIMEOUT => std::thread::sleep(Duration::from_millis(5)),
            other => return other,
        }
    }
}

/// Takes the file for this connection alone, until it closes. An earlier pde checks the format only when it opens the
/// file, so one that has it open would go on with the wrong tables, and a driver would lose its commands' results.
fn lock_out_others(db: &Connection) -> Result<()> {
    db.busy_timeout(CLOSE_TIMEOUT)?;
    match db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT").map_err(StoreError::from) {
        Err(StoreError::Busy) => Err(StoreError::HeldOpen),
        other => other,
    }
}

/// Writes `NAME.format-1`, or `NAME.format-1.2` and so on if that exists. It gets that name only once it is complete.
fn keep_copy(db: &Connection, path: &Path, format: i64) -> Result<PathBuf> {
    let partial = files::side_folder(path).join("copy.partial");
    let write = || -> Result<()> {
        _ = fs::remove_file(&partial);
        files::private().write(true).create_new(true).open(&partial)?;
        db.execute("VACUUM INTO ?", [ToSqlOutput::Borrowed(ValueRef::Text(partial.as_os_str().as_encoded_bytes()))])?;
        // An earlier pde sets the mode only in a new file.
        switch_to_wal(&connect(&partial)?)?;
        Ok(File::open(&partial)?.sync_all()?)
    };
    write().inspect_err(|_| _ = fs::remove_file(&partial))?;
    let mut copy = files::beside(path, &format!(".format-{format}"));
    for number in 2.. {
        if copy.symlink_metadata().is_err() {
            break;
        }
        copy = files::beside(path, &format!(".format-{format}.{number}"));
    }
    fs::rename(&partial, &copy)?;
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())?;
    Ok(copy)
}

/// For a read-only database: an upgraded copy that refuses writes, and that SQLite deletes when it is closed.
pub fn in_temporary_copy(original: &Connection) -> Result<Connection> {
    let mut copy = Connection::open("")?;
    if Backup::new(original, &mut copy)?.step(-1)? != StepResult::Done {
        return Err(StoreError::Busy);
    }
    migrate(&mut copy)?;
    copy.pragma_update(None, "query_only", true)?;
    Ok(copy)
}
