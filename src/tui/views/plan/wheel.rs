//! The wheel: each direction's spoke is as long as its share of the tasks.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::plan::Direction;
use crate::tui::theme;
use crate::tui::widgets::{line, put, span};

pub const WIDTH: u16 = 21;
pub const HEIGHT: u16 = 9;

const RIM: [&str; 7] = [
    "  ╭───┴───╮  ",
    "╭─╯       ╰─╮",
    "│           │",
    "┤           ├",
    "│           │",
    "╰─╮       ╭─╯",
    "  ╰───┬───╯  ",
];
/// The hub's column and row in the wheel's area.
const HUB: (u16, u16) = (10, 4);
const REACH: (usize, usize) = (5, 2);

/// `plan` is how many tasks each direction has, where there is one.
pub fn draw(plan: Option<[usize; 4]>, area: Rect, buf: &mut Buffer) {
    if area.width < WIDTH || area.height < HEIGHT {
        return;
    }
    let counts = plan.unwrap_or_default();
    let lit = |direction: Direction| plan.is_none() || counts[direction as usize] > 0;
    let style = |direction| if lit(direction) { theme::direction(direction) } else { theme::muted() };
    let mut set = |right: i16, down: i16, symbol: char, style| {
        let at = ((area.x + HUB.0).saturating_add_signed(right), (area.y + HUB.1).saturating_add_signed(down));
        buf[at].set_char(symbol).set_style(style);
    };
    for (down, row) in (-3i16..).zip(RIM) {
        for (right, symbol) in (-6i16..).zip(row.chars()).filter(|(_, symbol)| *symbol != ' ') {
            // A cell is about twice as tall as it is wide.
            let direction = match (right.abs() > down.abs() * 2, right > 0, down > 0) {
                (true, true, _) => Direction::East,
                (true, false, _) => Direction::West,
                (false, _, true) => Direction::South,
                (false, _, false) => Direction::North,
            };
            set(right, down, symbol, style(direction));
        }
    }
    let most = counts.into_iter().max().unwrap_or(0).max(1);
    let spokes = [((1, 0), '━', '╸'), ((0, 1), '┃', '╹'), ((-1, 0), '━', '╺'), ((0, -1), '┃', '╻')];
    for (direction, ((right, down), whole, half)) in Direction::ALL.into_iter().zip(spokes) {
        let reach = if down == 0 { REACH.0 } else { REACH.1 };
        let halves = (counts[direction as usize] * reach * 2).div_ceil(most) as i16;
        for step in 1..=(halves + 1) / 2 {
            set(right * step, down * step, if step * 2 > halves { half } else { whole }, style(direction));
        }
    }
    set(0, 0, '●', theme::muted());

    let places = [(HUB.0 + 8, HUB.1), (HUB.0, HEIGHT - 1), (HUB.0 - 8, HUB.1), (HUB.0, 0)];
    for (direction, (column, row)) in Direction::ALL.into_iter().zip(places) {
        let mut label = |words: &str, column: u16, row: u16, style| {
            put(
                &line([span(words, style)]),
                Rect { x: area.x + column, width: area.right() - area.x - column, ..area },
                row.into(),
                buf,
            );
        };
        label(&direction.name()[..1], column, row, style(direction).patch(theme::STRONG));
        let count = counts[direction as usize];
        let count = if count < 1000 { count.to_string() } else { format!("{}k", count / 1000) };
        match direction {
            _ if plan.is_none() => {}
            Direction::North | Direction::South => label(&count, column + 2, row, style(direction)),
            Direction::East => label(&count, column, row + 1, style(direction)),
            Direction::West => label(&count, column + 1 - count.len() as u16, row + 1, style(direction)),
        }
    }
}
