//! Real runs, on the real binary.

mod commands;
mod confirming;
mod crashes;
mod deletion;
mod logs;
mod outputs;
mod privacy;
mod programs;
mod recovery;
mod scene;
mod sharing;
mod stopping;
#[path = "../support/mod.rs"]
pub mod support;
mod terminal;
