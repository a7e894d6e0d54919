//! Styles named by meaning. They use the terminal's own colours, except its yellow, which a light background swallows.

pub use clap::builder::styling::Style;
use clap::builder::styling::{Ansi256Color, AnsiColor};

use crate::plan::Direction;
use crate::run::{Status, TaskStatus, Tone};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const MUTED: Style = AnsiColor::BrightBlack.on_default();
/// Ids, commands to type, and whatever is under way.
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CAUTION: Style = Ansi256Color(166).on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
/// Whatever needs a person, and simulated faults.
pub const ATTENTION: Style = AnsiColor::Magenta.on_default();

pub fn direction(direction: Direction) -> Style {
    match direction {
        Direction::East => Ansi256Color(136).on_default(),
        Direction::South => AnsiColor::Green.on_default(),
        Direction::West => AnsiColor::Blue.on_default(),
        Direction::North => PLAIN,
    }
}

pub fn tone(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Active => ACCENT,
        Tone::Good => GOOD,
        Tone::Caution => CAUTION,
        Tone::Bad => BAD,
        Tone::Attention => ATTENTION,
    }
}

pub fn status(status: Status) -> Style {
    match status {
        Status::Planned => PLAIN,
        Status::Running => ACCENT,
        Status::Paused | Status::Cancelled => CAUTION,
        Status::Waiting => ATTENTION,
        Status::Interrupted | Status::Failed => BAD,
        Status::Completed => GOOD,
    }
}

pub fn task_status(status: TaskStatus) -> Style {
    match status {
        TaskStatus::Pending | TaskStatus::NotTaken => MUTED,
        TaskStatus::Running => ACCENT,
        TaskStatus::Skipped | TaskStatus::Cancelled => CAUTION,
        TaskStatus::Waiting => ATTENTION,
        TaskStatus::Interrupted | TaskStatus::Failed => BAD,
        TaskStatus::Completed => GOOD,
    }
}
