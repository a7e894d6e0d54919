//! One driver for each run, by a file lock that the system drops when the process dies.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::files::{self, identity};
use super::marker::Marker;
use super::{Result, Store};
use crate::plan::RunId;

/// The right to drive a run, for as long as this value, or a process that was handed its file, lives.
pub struct DriverLock {
    /// Dropped first, so that whoever gets the file next does not find it still set.
    _marker: Option<Marker>,
    /// `None` for a database in memory.
    file: Option<File>,
}

/// Whether a run has a driver.
pub enum DriverState {
    Driven {
        /// Its latest [`Store::beat`].
        last_beat: Option<SystemTime>,
    },
    /// No driver can start while this is held, so a journal read meanwhile agrees with it.
    Undriven { _hold: Option<File> },
}

impl DriverState {
    pub fn is_driven(&self) -> bool {
        matches!(self, Self::Driven { .. })
    }

    pub fn last_beat(&self) -> Option<SystemTime> {
        if let Self::Driven { last_beat } = self { *last_beat } else { None }
    }
}

impl DriverLock {
    /// For a child process, which inherits the lock with the file.
    pub fn share(&self) -> std::io::Result<Option<File>> {
        self.file.as_ref().map(File::try_clone).transpose()
    }
}

fn acquired(attempt: std::result::Result<(), TryLockError>) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn open_lock_file(path: &Path) -> Result<File> {
    path.parent().map_or(Ok(()), files::create_private_folder)?;
    Ok(files::private().read(true).append(true).create(true).open(path)?)
}

/// Waits until no other process is creating or upgrading the database. Every format uses this same file.
pub(super) fn for_migration(database: &Path) -> Result<File> {
    let file = open_lock_file(&files::side_folder(database).join("migration.lock"))?;
    file.lock()?;
    Ok(file)
}

impl Store {
    /// The folder beside the database for what is not data: locks, and a live run's scratch files.
    pub fn side_folder(&self) -> Option<PathBuf> {
        self.path().map(files::side_folder)
    }

    /// For the scratch files of a run that has not ended.
    pub fn run_folder(&self, run: RunId) -> Option<PathBuf> {
        Some(self.side_folder()?.join(run.to_string()))
    }

    /// Where a detached driver's standard error goes, and so its panic.
    pub fn driver_log(&self, run: RunId) -> Option<PathBuf> {
        Some(self.side_folder()?.join(format!("{run}.log")))
    }

    /// Creates [`Self::driver_log`] or empties it, and opens it for appending.
    pub fn new_driver_log(&self, run: RunId) -> std::io::Result<Option<File>> {
        let Some(path) = self.driver_log(run) else { return Ok(None) };
        path.parent().map_or(Ok(()), files::create_private_folder)?;
        let file = files::private().append(true).create(true).open(path)?;
        file.set_len(0).map(|()| Some(file))
    }

    fn lock_path(&self, run: RunId) -> Option<PathBuf> {
        Some(self.side_folder()?.join(format!("{run}.lock")))
    }

    /// `None` while another driver has the run.
    pub fn try_lock(&self, run: RunId) -> Result<Option<DriverLock>> {
        let Some(path) = self.lock_path(run) else { return Ok(Some(DriverLock { _marker: None, file: None })) };
        let file = open_lock_file(&path)?;
        while !acquired(file.try_lock())? {
            // If a shared lock can be had, the holders are only readers, who let go in a moment.
            if !acquired(file.try_lock_shared())? {
                return Ok(None);
            }
            file.unlock()?;
            std::thread::sleep(Duration::from_millis(1));
        }
        self.beat(run);
        Ok(self.mark(run, file))
    }

    /// Shows that the run's driver is awake. A suspended one keeps its lock, so the lock alone does not.
    pub fn beat(&self, run: RunId) {
        // Without it the driver only looks silent.
        _ = self.lock_path(run).map(|path| File::open(path)?.set_modified(SystemTime::now()));
    }

    fn marker(&self, run: RunId) -> Option<Marker> {
        Marker::of(self.path()?, run)
    }

    /// `None` if another driver still has the run, by a lock file that was deleted.
    fn mark(&self, run: RunId, file: File) -> Option<DriverLock> {
        // Set before the check, so that of two that come at once at least one sees the other.
        let marker = self.marker(run).inspect(Marker::set);
        let is_second = marker.as_ref().is_some_and(Marker::is_set_by_another);
        let lock = DriverLock { _marker: marker, file: Some(file) };
        (!is_second).then_some(lock)
    }

    /// The lock that a parent process shared. `None` if the file is any other, or another driver has the run.
    pub fn inherit_lock(&self, run: RunId, file: File) -> Result<Option<DriverLock>> {
        let expected = self.lock_path(run).and_then(|path| fs::metadata(path).ok()).as_ref().map(identity);
        let is_held = expected == Some(identity(&file.metadata()?)) && acquired(file.try_lock())?;
        // The parent's marker may still be set.
        Ok(is_held.then(|| DriverLock { _marker: self.marker(run).inspect(Marker::set), file: Some(file) }))
    }

    pub fn driver_state(&self, run: RunId) -> Result<DriverState> {
        let file = self.lock_path(run).and_then(|path| File::open(path).ok());
        let free = file.as_ref().map_or(Ok(true), |file| acquired(file.try_lock_shared()))?
            && !self.marker(run).is_some_and(|marker| marker.is_set_by_another());
        Ok(match free {
            true => DriverState::Undriven { _hold: file },
            false => DriverState::Driven { last_beat: file.and_then(|file| file.metadata().ok()?.modified().ok()) },
        })
    }

    /// For a run that has ended or is gone, and so will have no driver again.
    pub(super) fn remove_run_files(&self, run: RunId) {
        // A file that cannot be removed does no harm.
        _ = self.lock_path(run).map(fs::remove_file);
        _ = self.driver_log(run).map(fs::remove_file);
        _ = self.run_folder(run).map(fs::remove_dir_all);
    }
}
