//! Plans as files: reading what people save, and writing every export.

pub mod json;
mod prompt;

pub use prompt::prompt;
