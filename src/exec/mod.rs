//! Real runs: the driver loop, and the executor that starts commands for it.
//!
//! The [`driver`] commits events and only then hands their effects to an [`Executor`]. [`Shell`] is the real one: each
//! attempt is a [`job`] on a single-threaded tokio runtime, which runs while the driver waits for a notice.

mod agent;
mod attempt;
mod command;
#[cfg(test)]
mod crashes;
mod detach;
mod driver;
mod environment;
mod job;
mod process;
mod prompt;
mod results;
mod secrets;
mod shared_shell;
mod shell;
#[cfg(feature = "temporal")]
mod single;
mod spawn;
mod surroundings;
mod survivors;
mod transcript;

pub use detach::start_driver;
#[cfg(test)]
pub use driver::{Executor, Notice};
pub use driver::{drive, drive_one};
pub use secrets::Secrets;
pub use shell::{Shell, ShellSettings};
pub use spawn::start_detached;
#[cfg(feature = "temporal")]
pub use {
    agent::Models,
    attempt::JobKind,
    prompt::after_failure,
    single::{Assignment, Finished, run_alone},
};

pub use survivors::{SweepScope, survivors, sweep};
