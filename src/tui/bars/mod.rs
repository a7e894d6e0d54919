//! What surrounds every view: the tabs and figures above it, and the status row and the keys below it.

pub mod footer;
mod header;
pub mod status;
mod strip;

pub use header::Header;
