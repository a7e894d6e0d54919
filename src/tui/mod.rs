//! The terminal interface.

pub mod graph;
pub mod theme;
