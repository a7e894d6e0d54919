//! `PDE_LOG=FILE` appends a trace to that file.
//!
//! An event may name ids, kinds, counts and the database's path. It never holds a command, a variable's value, a key or
//! an output.

use std::fmt;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::layer::SubscriberExt;

/// Several processes share the file.
struct TimeAndPid;

impl FormatTime for TimeAndPid {
    fn format_time(&self, line: &mut Writer<'_>) -> fmt::Result {
        write!(line, "{:.6} pid={}", jiff::Timestamp::now(), std::process::id())
    }
}

/// A detached driver inherits the variable and the current folder, so it finds the same file.
pub fn init() {
    let Some(path) = std::env::var_os("PDE_LOG").filter(|path| !path.is_empty()) else { return };
    let file = match File::options().append(true).create(true).mode(0o600).open(&path) {
        Ok(file) => file,
        Err(error) => {
            _ = writeln!(std::io::stderr(), "warning: PDE_LOG names {path:?}, which cannot be written: {error}");
            return;
        }
    };
    let lines = tracing_subscriber::fmt::layer().with_timer(TimeAndPid).with_writer(file).log_internal_errors(false);
    // Libraries trace whole requests and replies.
    let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::TRACE);
    _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(only_ours));
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "process started");
}
