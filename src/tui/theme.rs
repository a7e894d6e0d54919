//! Styles named by meaning. They use the terminal's own colours, so they suit light and dark backgrounds.

use ratatui::style::{Color, Modifier, Style};

use crate::plan::{Direction, Severity};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const MUTED: Style = Style::new().fg(Color::DarkGray);
/// Keys, the focused frame, and whatever is under way.
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const CAUTION: Style = Style::new().fg(Color::Yellow);
pub const BAD: Style = Style::new().fg(Color::Red);
/// Whatever needs a person, and simulated faults.
pub const ATTENTION: Style = Style::new().fg(Color::Magenta);
/// What the selected task waits for, and what it holds up.
pub const UPSTREAM: Style = Style::new().fg(Color::Cyan);
pub const DOWNSTREAM: Style = Style::new().fg(Color::Magenta);

/// A state, told by shape as well as by colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Badge {
    pub glyph: &'static str,
    pub style: Style,
}

pub fn direction(direction: Direction) -> Style {
    Style::new().fg(match direction {
        Direction::East => Color::Yellow,
        Direction::South => Color::Green,
        Direction::West => Color::Blue,
        Direction::North => Color::Reset,
    })
}

pub fn severity(severity: Severity) -> Badge {
    match severity {
        Severity::Error => Badge { glyph: "✗", style: BAD },
        Severity::Warning => Badge { glyph: "▲", style: CAUTION },
        Severity::Info => Badge { glyph: "·", style: MUTED },
    }
}
