//! Drawing. It reads the interface's state, and notes only scroll positions and what lies under the mouse.

mod details;
mod frame;
mod graph;
mod library;
mod plan;
mod recovery;
mod run;
mod strip;
mod task_list;
mod timeline;
mod welcome;
mod wheel;

pub use details::{describe, describe_issue};
pub use library::{Filter, Library, ago};
pub use timeline::Timeline;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::app::Target;

/// From this width on, a view puts its panels beside its main part rather than below it.
const WIDE: u16 = 110;

pub struct Canvas<'a> {
    pub buf: &'a mut Buffer,
    pub targets: &'a mut Vec<(Rect, Target)>,
}
