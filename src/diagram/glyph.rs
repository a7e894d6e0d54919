//! Every mark that a diagram is drawn with, and its stand-in for terminals that only have ASCII.

use super::geometry::Heading;
use super::outline::{Wire, WireKind, WireRole};
use crate::plan::Severity;

pub const EXCLUDES: char = '⊘';
pub const IF_SUCCEEDS: char = '✓';
pub const IF_FAILS: char = '✗';
/// A task in lanes that no line enters from above.
pub const DOT: char = '●';
pub const FOLDED: char = '▸';
pub const WAITS_FOR: char = '←';
pub const HOLDS_UP: char = '→';
pub const CLOSES_LOOP: char = '↺';

/// Where wires share a trunk, the later stroke shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stroke {
    #[default]
    None,
    Dotted,
    Dashed,
    Light,
    Double,
    HeavyDashed,
    Heavy,
}

impl Stroke {
    pub fn of(wire: Wire) -> Self {
        match (wire.role, wire.kind) {
            (WireRole::Critical, _) => Self::Heavy,
            (WireRole::Closing, _) => Self::Double,
            (_, WireKind::Excludes) => Self::Dotted,
            (_, WireKind::IfSucceeds | WireKind::IfFails) => Self::Dashed,
            (_, WireKind::Precedes | WireKind::Follows) => Self::Light,
        }
    }

    fn weight(self) -> usize {
        match self {
            Self::None => 0,
            Self::Dotted | Self::Dashed | Self::Light | Self::Double => 1,
            Self::HeavyDashed | Self::Heavy => 2,
        }
    }
}

/// The strokes that leave a cell, in the order of [`Heading`].
pub type Arms = [Stroke; 4];

/// By the weights of the arms, read as a number in base three.
#[rustfmt::skip]
const JOINTS: [char; 81] = [
    ' ', '╶', '╺', '╴', '─', '╼', '╸', '╾', '━',
    '╷', '╭', '┍', '╮', '┬', '┮', '┑', '┭', '┯',
    '╻', '┎', '┏', '┒', '┰', '┲', '┓', '┱', '┳',
    '╵', '╰', '┕', '╯', '┴', '┶', '┙', '┵', '┷',
    '│', '├', '┝', '┤', '┼', '┾', '┥', '┽', '┿',
    '╽', '┟', '┢', '┧', '╁', '╆', '┪', '╅', '╈',
    '╹', '┖', '┗', '┚', '┸', '┺', '┛', '┹', '┻',
    '╿', '┞', '┡', '┦', '╀', '╄', '┩', '╃', '╇',
    '┃', '┠', '┣', '┨', '╂', '╊', '┫', '╉', '╋',
];

pub fn line(arms: Arms) -> char {
    use Stroke::{Dashed, Dotted, Double, HeavyDashed, None};
    match arms {
        [Dotted, Dotted, None, None] => '┊',
        [None, None, Dotted, Dotted] => '┈',
        [Dashed, Dashed, None, None] => '╎',
        [None, None, Dashed, Dashed] => '╌',
        [HeavyDashed, HeavyDashed, None, None] => '╏',
        [None, None, HeavyDashed, HeavyDashed] => '╍',
        [Double, Double, None, None] => '║',
        [None, None, Double, Double] => '═',
        [Double, None, Double, None] => '╝',
        [Double, None, None, Double] => '╚',
        [None, Double, Double, None] => '╗',
        [None, Double, None, Double] => '╔',
        _ => JOINTS[arms.iter().fold(0, |index, arm| index * 3 + arm.weight())],
    }
}

/// What a wire ends in, as it arrives with this heading.
pub fn head(wire: Wire, heading: Heading) -> char {
    let [up, down, left, right] = match (wire.role, wire.kind) {
        (WireRole::Closing, _) => ['⇑', '⇓', '⇐', '⇒'],
        (_, WireKind::Excludes) => [EXCLUDES; 4],
        (_, WireKind::Follows) => ['△', '▽', '◁', '▷'],
        _ => ['▲', '▼', '◀', '▶'],
    };
    match heading {
        Heading::Up => up,
        Heading::Down => down,
        Heading::Left => left,
        Heading::Right => right,
    }
}

pub fn joining(heading: Heading) -> char {
    if heading == Heading::Left { '‹' } else { '›' }
}

pub fn condition(kind: WireKind) -> Option<char> {
    match kind {
        WireKind::IfSucceeds => Some(IF_SUCCEEDS),
        WireKind::IfFails => Some(IF_FAILS),
        WireKind::Precedes | WireKind::Follows | WireKind::Excludes => None,
    }
}

pub fn issue(severity: Severity) -> char {
    if severity == Severity::Error { '✗' } else { '▲' }
}

pub fn ascii(symbol: char) -> Option<char> {
    Some(match symbol {
        '─' | '╴' | '╶' => '-',
        '│' | '╵' | '╷' => '|',
        '━' | '╍' | '╼' | '╾' => '=',
        '┃' | '╏' | '╽' | '╿' => '#',
        '╌' | '═' => '~',
        '╎' | '║' => '!',
        '┈' | '…' | '·' => '.',
        '┊' => ':',
        '─'..='╿' => '+',
        '▶' | '⇒' | '›' | HOLDS_UP | FOLDED => '>',
        '◀' | '⇐' | '‹' | WAITS_FOR => '<',
        '▼' | '⇓' | '↓' => 'v',
        '⇑' | '△' | '↑' => '^',
        '▷' => '}',
        '◁' => '{',
        '▽' => 'V',
        '▲' => '!',
        DOT | '◆' | '▪' => '*',
        EXCLUDES => '%',
        IF_SUCCEEDS => 'y',
        IF_FAILS => 'x',
        CLOSES_LOOP => '@',
        _ => return None,
    })
}
