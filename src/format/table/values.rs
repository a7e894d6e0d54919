//! What a single cell looks like.

use jiff::civil::date;

use super::dates;
use super::sizes::{self, SizeError};
use crate::decompose::date::DateError;

const BLANKS: [&str; 15] = [
    "",
    "n/a",
    "na",
    "none",
    "nothing",
    "nil",
    "null",
    "tbd",
    "tbc",
    "tba",
    "unassigned",
    "nobody",
    "no one",
    "#n/a",
    "unknown",
];
const FINISHED: [&str; 22] = [
    "done",
    "complete",
    "completed",
    "finished",
    "closed",
    "resolved",
    "shipped",
    "cancelled",
    "canceled",
    "dropped",
    "won't do",
    "wontfix",
    "skipped",
    "x",
    "yes",
    "y",
    "true",
    "100",
    "100.0",
    "100.00",
    "merged",
    "abandoned",
];
const TICKS: [char; 5] = ['✓', '✔', '✅', '☑', '☒'];
/// A status that says no more than that the task is still to do.
const OPEN: [&str; 11] = ["", "to do", "todo", "open", "not started", "no", "n", "false", "0", "pending", "new"];

/// In lower case, without the signs at its ends.
fn bare(cell: &str) -> String {
    cell.trim_matches(|c: char| !c.is_alphanumeric() && c != '#').to_lowercase()
}

fn is_among(cell: &str, words: &[&str]) -> bool {
    cell.len() < 24 && words.contains(&bare(cell).as_str())
}

/// Whether it stands for no value: "", "—", "n/a".
pub fn is_blank(cell: &str) -> bool {
    // Na is also a name.
    cell != "Na" && is_among(cell, &BLANKS) && !is_checkbox(cell)
}

/// Whether it stands for the cell above it.
pub fn is_ditto(cell: &str) -> bool {
    ["\"", "''", "”", "〃", "^", "↑"].contains(&cell) || is_among(cell, &["ditto", "same", "as above"])
}

pub fn is_checkbox(cell: &str) -> bool {
    cell.starts_with(TICKS) || cell.starts_with(['☐', '⬜', '□']) || ["[ ]", "[x]", "[X]", "[]"].contains(&cell)
}

pub fn is_finished(status: &str) -> bool {
    is_among(status, &FINISHED) || status.starts_with(TICKS) && bare(status).is_empty()
}

pub fn is_open(status: &str) -> bool {
    is_among(status, &OPEN) && !is_finished(status)
}

pub fn is_status(cell: &str) -> bool {
    is_checkbox(cell) || is_among(cell, &["done", "to do", "todo", "not started", "in progress", "blocked", "open"])
}

pub fn is_total(cell: &str) -> bool {
    is_among(cell, &["total", "totals", "subtotal", "sub-total", "grand total", "sum", "total days", "total hours"])
}

/// "3", "1.2", "B", "T04" or "ENG-412".
pub fn is_id(cell: &str) -> bool {
    let number = cell.trim_start_matches(|c: char| c.is_ascii_uppercase() || "#-_".contains(c));
    let is_letter = cell.len() == 1 && cell.starts_with(|c: char| c.is_ascii_alphabetic());
    is_letter
        || number.starts_with(|c: char| c.is_ascii_digit()) && number.chars().all(|c| c.is_ascii_digit() || c == '.')
}

/// "@kim", "Ana" or "Ana Lima", and no date.
pub fn is_name(cell: &str) -> bool {
    let is_capital = |word: &str| word.starts_with(char::is_uppercase) && !word.contains(|c: char| c.is_ascii_digit());
    let words = || cell.split([' ', ',', '&', '+', '/']).filter(|word| !word.is_empty());
    cell.starts_with('@') || (1..=2).contains(&words().count()) && words().all(is_capital) && !is_date(cell)
}

pub fn is_words(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) && !is_id(cell) && !is_checkbox(cell) && !is_size(cell)
}

pub fn is_sentence(line: &str) -> bool {
    line.split(' ').count() > 4 && line.contains(", ")
}

/// A size with its unit.
pub fn is_size(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) && sizes::size(cell, None, None).is_ok()
}

/// A size, or a bare number.
pub fn is_amount(cell: &str) -> bool {
    sizes::size(cell, None, None) != Err(SizeError::NotASize) && !cell.contains(':')
}

pub fn is_date(cell: &str) -> bool {
    // Two numbers, as in "1, 2" or "3-4", are more often ids.
    let is_dated = cell.contains(|c: char| c.is_alphabetic() || c == '/') || cell.matches(['-', '.']).count() == 2;
    // Whether words are a date does not depend on the day.
    is_dated && !matches!(dates::date(cell, date(2000, 1, 1), None), Err(DateError::NotADate))
}

/// Whether a cell under "Command" says that there is none. Signs alone, such as ":" or ".", may be a command.
pub fn is_no_command(cell: &str) -> bool {
    ["-", "--", "–", "—", "?"].contains(&cell)
        || cell.contains(char::is_alphabetic) && (is_blank(cell) || is_among(cell, &["manual", "manually", "by hand"]))
}

/// Whether a cell of predecessors says that there are none.
pub fn is_no_task(cell: &str) -> bool {
    !["^", "↑"].contains(&cell) && (is_blank(cell) || is_among(cell, &["no", "0", "start", "anytime", "any time"]))
}
