//! Real runs, on the real binary.

mod cleanups;
mod commands;
mod confirming;
mod crashes;
mod deletion;
mod history;
mod logs;
mod outputs;
mod parameters;
mod privacy;
mod programs;
mod recovery;
mod runbooks;
mod scene;
mod shapes;
mod sharing;
mod stopping;
#[path = "../support/mod.rs"]
pub mod support;
mod terminal;
