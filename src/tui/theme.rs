//! Styles named by meaning. Their usual colours can be read on light and on dark backgrounds.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use crate::plan::{Direction, Severity};
use crate::run::{Status, TaskState, TaskStatus, Tone};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
/// Over a whole row, in one colour whatever its parts had.
pub const SELECTED_ROW: Style = SELECTED.fg(Color::Reset);

/// What the user's settings can give a colour.
#[derive(Clone, Copy, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    East,
    South,
    West,
    North,
    Muted,
    Accent,
    Good,
    Caution,
    Bad,
    Attention,
    Upstream,
    Downstream,
}

impl Role {
    pub fn usual(self) -> Color {
        match self {
            // A terminal's own yellow is too pale on a light background.
            Self::East => Color::Indexed(136),
            Self::Caution => Color::Indexed(166),
            Self::South | Self::Good => Color::Green,
            Self::West => Color::Blue,
            Self::North => Color::Reset,
            Self::Muted => Color::DarkGray,
            Self::Accent | Self::Upstream => Color::Cyan,
            Self::Bad => Color::Red,
            Self::Attention | Self::Downstream => Color::Magenta,
        }
    }

    fn style(self) -> Style {
        Style::new().fg(super::settings::current().colours[self as usize])
    }
}

pub fn muted() -> Style {
    Role::Muted.style()
}

/// Keys, the focused frame, and whatever is under way.
pub fn accent() -> Style {
    Role::Accent.style()
}

pub fn good() -> Style {
    Role::Good.style()
}

pub fn caution() -> Style {
    Role::Caution.style()
}

pub fn bad() -> Style {
    Role::Bad.style()
}

/// Whatever needs a person, and simulated faults.
pub fn attention() -> Style {
    Role::Attention.style()
}

/// What the selected task waits for.
pub fn upstream() -> Style {
    Role::Upstream.style()
}

/// What the selected task holds up.
pub fn downstream() -> Style {
    Role::Downstream.style()
}

/// What a search found.
pub fn hit() -> Style {
    caution().add_modifier(Modifier::BOLD | Modifier::UNDERLINED)
}

/// A state, told by shape as well as by colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Badge {
    pub glyph: &'static str,
    pub style: Style,
}

pub fn direction(direction: Direction) -> Style {
    match direction {
        Direction::East => Role::East,
        Direction::South => Role::South,
        Direction::West => Role::West,
        Direction::North => Role::North,
    }
    .style()
}

pub fn severity(severity: Severity) -> Badge {
    match severity {
        Severity::Error => Badge { glyph: "✗", style: bad() },
        Severity::Warning => Badge { glyph: "▲", style: caution() },
        Severity::Info => Badge { glyph: "·", style: muted() },
    }
}

pub fn progress(state: &TaskState) -> Badge {
    let status = state.progress.status();
    let style = match status {
        TaskStatus::Pending if state.spent > 0 => return Badge { glyph: "↻", style: caution() },
        TaskStatus::Pending | TaskStatus::NotTaken | TaskStatus::Cancelled => muted(),
        TaskStatus::Running => accent(),
        TaskStatus::Waiting => attention(),
        TaskStatus::Interrupted | TaskStatus::Failed => bad(),
        TaskStatus::Skipped => caution(),
        TaskStatus::Completed => good(),
    };
    Badge { glyph: status.glyph(), style }
}

pub fn status(status: Status) -> Badge {
    let (glyph, style) = match status {
        Status::Planned => ("·", muted()),
        Status::Running => ("▶", accent()),
        Status::Paused => ("‖", caution()),
        Status::Waiting => ("?", attention()),
        Status::Interrupted => ("↯", bad()),
        Status::Failed => ("✗", bad()),
        Status::Completed => ("✓", good()),
        Status::Cancelled => ("■", muted()),
    };
    Badge { glyph, style }
}

pub fn tone(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Active => accent(),
        Tone::Good => good(),
        Tone::Caution => caution(),
        Tone::Bad => bad(),
        Tone::Attention => attention(),
    }
}

impl Badge {
    /// For a group, the highest counts. It is done only when all its tasks are.
    pub fn urgency(&self) -> usize {
        ["✓", "∅", "↷", "■", "·", "‖", "↻", "↺", "▶", "?", "↯", "✗"]
            .iter()
            .position(|&glyph| glyph == self.glyph)
            .unwrap_or(0)
    }
    pub fn span(self) -> Span<'static> {
        Span::styled(self.glyph, self.style)
    }
}
