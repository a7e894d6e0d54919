//! pde turns an intention in plain words into a plan, rehearses it and runs it.

pub mod decompose;
pub mod diagram;
pub mod plan;
pub mod text;

pub fn main() {}
