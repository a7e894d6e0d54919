//! The last pass over a frame, for what terminals differ in.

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

/// A terminal holds a half-width kana and its sound mark as two cells, and clears only those that it is told to.
fn split_sound_marks(buf: &mut Buffer) {
    for at in 1..buf.content.len() {
        let symbol = buf.content[at - 1].symbol();
        let Some(mark) = symbol.chars().nth(1).filter(|mark| text::SOUND_MARKS.contains(mark)) else { continue };
        let Some(letter) = symbol.strip_suffix(mark).filter(|letter| text::cells(letter) == 1).map(str::to_owned)
        else {
            continue;
        };
        buf.content[at] = buf.content[at - 1].set_symbol(&letter).clone();
        buf.content[at].set_char(mark);
    }
}

pub fn finish(buf: &mut Buffer, look: Look, no_colour: bool) {
    split_sound_marks(buf);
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
