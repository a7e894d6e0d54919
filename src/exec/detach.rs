//! Hands a run to a driver in a process of its own.

use std::io;

use super::secrets::Secrets;
use super::spawn::start_detached;
use crate::plan::RunId;
use crate::store::{DriverLock, Store};

/// The child inherits the lock as its standard input, so the run is never without a driver. Its standard error
/// goes to [`Store::driver_log`], and it gets the secrets in its environment.
pub fn start_driver(store: &Store, run: RunId, lock: &DriverLock, secrets: &Secrets) -> io::Result<()> {
    let (held, database) = lock.share()?.zip(store.path()).ok_or(io::ErrorKind::NotFound)?;
    let (program, id) = (std::env::current_exe()?, run.to_string());
    let words = [program.as_ref(), "drive".as_ref(), id.as_ref(), "--db".as_ref(), database.as_ref()];
    tracing::info!(%run, "starting a detached driver");
    start_detached(&words, &secrets.0, held, store.new_driver_log(run)?.as_ref())
}
