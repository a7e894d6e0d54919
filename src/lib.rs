//! pde turns an intention in plain words into a plan, rehearses it and runs it.

pub mod decompose;
pub mod diagram;
pub mod format;
pub mod plan;
pub mod run;
pub mod service;
pub mod store;
pub mod text;
pub mod tui;

pub fn main() {}
