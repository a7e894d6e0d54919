//! What one process uses. The system gives only the peak of all children, so a copy of the benchmark starts each.

use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::Result;
use crate::workbench::BINARY;

/// As the first argument, it makes the benchmark such a copy.
pub const FLAG: &str = "--usage-of";

#[derive(Clone, Copy)]
pub struct Usage {
    /// Of the processor, so that the syncs, which do not grow, flatter no ratio.
    pub time: Duration,
    pub megabytes: f64,
}

impl Usage {
    pub fn least(self, other: Self) -> Self {
        Self { time: self.time.min(other.time), megabytes: self.megabytes.min(other.megabytes) }
    }

    pub fn parse(line: &str) -> Result<Self> {
        let (microseconds, bytes) = line.trim().split_once(' ').ok_or("no usage was printed")?;
        Ok(Self { time: Duration::from_micros(microseconds.parse()?), megabytes: bytes.parse::<f64>()? / 1e6 })
    }
}

/// Runs pde, and prints what [`Usage::parse`] reads.
pub fn print(arguments: &[String]) -> Result<()> {
    Command::new(BINARY).args(arguments).stdout(Stdio::null()).status()?;
    let used = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    println!("{} {}", (used.user_time() + used.system_time()).num_microseconds(), used.max_rss() * unit);
    Ok(())
}
