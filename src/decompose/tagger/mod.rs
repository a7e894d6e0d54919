//! Marks the titles, people, sizes, dates and references in a text, with a linear model trained on `assets/tagger/cases`.

mod class;
mod features;
mod label;
mod model;
mod page;
// Only the training command and the tests use it, and the linker leaves it out of the program.
#[allow(dead_code)]
pub mod training;

use std::ops::Range;

pub use class::{WordClass, meaning};
pub use label::Tag;
pub use page::{Line, ListMark, Page, Word};

/// A run of words on one line, and what they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub tag: Tag,
    pub line: usize,
    /// Indexes of the page's words.
    pub words: Range<usize>,
}

/// The marks of a page, in written order.
pub fn marks(page: &Page) -> Vec<Mark> {
    model::Model::BUILT_IN.marks(page)
}
