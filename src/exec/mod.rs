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
mod job;
mod process;
mod results;
mod shell;
mod spawn;
mod survivors;
mod transcript;

pub use detach::start_driver;
pub use driver::drive;
#[cfg(test)]
pub use driver::{Executor, Notice};
pub use shell::Shell;

pub use survivors::{SweepScope, sweep};
