//! Styles named by meaning. They use the terminal's own colours, so they suit light and dark backgrounds.

use ratatui::style::{Color, Modifier, Style};

use ratatui::text::Span;

use crate::plan::{Direction, Severity};
use crate::run::{Status, TaskState, TaskStatus, Tone};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const MUTED: Style = Style::new().fg(Color::DarkGray);
/// Keys, the focused frame, and whatever is under way.
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
/// Over a whole row, in one colour whatever its parts had.
pub const SELECTED_ROW: Style = SELECTED.fg(Color::Reset);
pub const MATCH: Style = CAUTION.add_modifier(Modifier::BOLD.union(Modifier::UNDERLINED));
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

pub fn progress(state: &TaskState) -> Badge {
    let status = state.progress.status();
    let style = match status {
        TaskStatus::Pending if state.spent > 0 => return Badge { glyph: "↻", style: CAUTION },
        TaskStatus::Pending | TaskStatus::NotTaken | TaskStatus::Cancelled => MUTED,
        TaskStatus::Running => ACCENT,
        TaskStatus::Waiting => ATTENTION,
        TaskStatus::Interrupted | TaskStatus::Failed => BAD,
        TaskStatus::Skipped => CAUTION,
        TaskStatus::Completed => GOOD,
    };
    Badge { glyph: status.glyph(), style }
}

pub fn status(status: Status) -> Badge {
    let (glyph, style) = match status {
        Status::Planned => ("·", MUTED),
        Status::Running => ("▶", ACCENT),
        Status::Paused => ("‖", CAUTION),
        Status::Waiting => ("?", ATTENTION),
        Status::Interrupted => ("↯", BAD),
        Status::Failed => ("✗", BAD),
        Status::Completed => ("✓", GOOD),
        Status::Cancelled => ("■", MUTED),
    };
    Badge { glyph, style }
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

impl Badge {
    pub fn span(self) -> Span<'static> {
        Span::styled(self.glyph, self.style)
    }
}
