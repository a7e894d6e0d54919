//! Hands a run to a driver in a process of its own.

use std::io;

use super::spawn::start_detached;
use crate::plan::RunId;
use crate::store::{DriverLock, Store};

/// The child inherits the lock as its standard input, so the run is never without a driver.
pub fn start_driver(store: &Store, run: RunId, lock: &DriverLock) -> io::Result<()> {
    let (held, database) = lock.share()?.zip(store.path()).ok_or(io::ErrorKind::NotFound)?;
    let (program, run) = (std::env::current_exe()?, run.to_string());
    start_detached(&[program.as_ref(), "drive".as_ref(), run.as_ref(), "--db".as_ref(), database.as_ref()], held)
}
