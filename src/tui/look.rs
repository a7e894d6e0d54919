//! The last pass over a frame, for terminals without colour or without Unicode.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};

use crate::text;

#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub ascii: bool,
}

pub fn wants_no_colour() -> bool {
    std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
}

pub fn finish(buf: &mut Buffer, look: Look, no_colour: bool) {
    for cell in &mut buf.content {
        // Every view cleans its own text; this catches the one that forgets.
        if cell.symbol().contains(text::is_terminal_code) {
            cell.set_char('?');
        }
        if let Some(plain) =
            cell.symbol().chars().next().filter(|symbol| look.ascii && !symbol.is_ascii()).and_then(ascii)
        {
            cell.set_char(plain);
        }
        if no_colour {
            if Some(cell.fg) == super::theme::muted().fg {
                cell.modifier |= Modifier::DIM;
            }
            (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
        }
    }
}

fn ascii(symbol: char) -> Option<char> {
    const STAND_INS: [(&str, char); 25] = [
        ("↪", '\\'),
        ("╭╮╰╯├┤┬┴┼✓", '+'),
        ("─╌–", '-'),
        ("━▒", '='),
        ("│╎‖┊", '|'),
        ("┃█▇■▀▄", '#'),
        ("▓", '%'),
        ("░┄", ':'),
        ("▁", '_'),
        ("·…", '.'),
        ("◆•▪", '*'),
        ("◇", 'o'),
        ("◉●", '@'),
        ("▶▸→»▌", '>'),
        ("←", '<'),
        ("↑", '^'),
        ("↓▼▾", 'v'),
        ("✗×", 'x'),
        ("▲↯", '!'),
        ("⚑", 'P'),
        ("↷", '~'),
        ("∅", '0'),
        ("↻↺", 'r'),
        ("✎", 'e'),
        ("▚", 'w'),
    ];
    let own = STAND_INS.iter().find(|(symbols, _)| symbols.contains(symbol)).map(|&(_, plain)| plain);
    own.or_else(|| super::graph::ascii(symbol))
}
