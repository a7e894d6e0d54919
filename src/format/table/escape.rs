//! Any text as a cell that no spreadsheet takes for a formula, and back.

use std::fmt::Write;

use crate::text::is_terminal_code;

/// Spreadsheets for East Asia also take the full-width signs.
const OPENS_FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Writes as `&#N;` terminal codes, spaces at either end, and all of `also`.
pub fn encode(text: &str, also: &str) -> String {
    let mut cell = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_edge = c.is_whitespace() && (at == 0 || at + c.len_utf8() == text.len());
        if is_edge || c != '\n' && is_terminal_code(c) || also.contains(c) || text[at..].starts_with("&#") {
            _ = write!(cell, "&#{};", u32::from(c));
        } else {
            cell.push(c);
        }
    }
    cell
}

pub fn decode(cell: &str) -> String {
    let mut parts = cell.split("&#");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(';').and_then(|(code, rest)| Some((char::from_u32(code.parse().ok()?)?, rest))) {
            Some((c, rest)) => text.extend([c].into_iter().chain(rest.chars())),
            None => text.extend(["&#", part]),
        }
    }
    text
}

/// Puts an apostrophe before a formula's sign. A spreadsheet that is set to semicolons starts a cell after each
/// semicolon and line break too, whatever the quotes, so a sign there is encoded.
pub fn guard(cell: &str) -> String {
    let mut safe = String::from(if needs_guard(cell) { "'" } else { "" });
    let mut at_start = false;
    for c in cell.chars() {
        if at_start && OPENS_FORMULA.contains(&c) {
            _ = write!(safe, "&#{};", u32::from(c));
        } else {
            safe.push(c);
            at_start = c == ';' || c == '\n' || at_start && (c == '"' || c.is_whitespace());
        }
    }
    safe
}

pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell)
}

fn needs_guard(cell: &str) -> bool {
    cell.trim_start_matches(['\'', '"']).starts_with(OPENS_FORMULA)
}
