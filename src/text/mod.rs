//! Makes a user's text safe to print, and fits it to a width.

mod colours;
mod escape_code;
mod pasted_toml;
mod title;
mod wrap;

use std::borrow::Cow;

pub use colours::{colours_left_on, text_and_colours, without_codes};
pub use escape_code::{CodeKind, ESCAPE, EscapeCode};
pub use pasted_toml::{LineIndex, straightened_toml};
pub use title::{title_line, title_or_opening};
use unicode_segmentation::UnicodeSegmentation;

pub use wrap::{SOUND_MARKS, cells, overlap, wrap, wrap_hanging, wrap_parts, wrap_whole_words};

/// Control codes, and the marks that reorder or break a line and so could disguise a command.
pub fn is_terminal_code(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// The visible sign that stands for a terminal code.
pub fn picture_of(code: char) -> char {
    match code {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(code)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f' => '␡',
        _ => char::REPLACEMENT_CHARACTER,
    }
}

/// One line that is safe to print: line breaks become spaces and other codes become visible signs.
pub fn one_line(text: &str) -> Cow<'_, str> {
    replace_codes(text, |c| if matches!(c, '\n' | '\r') { ' ' } else { picture_of(c) })
}

/// Safe to print, with its line breaks and tabs kept.
pub fn printable(text: &str) -> Cow<'_, str> {
    replace_codes(text, |c| if matches!(c, '\n' | '\t') { c } else { picture_of(c) })
}

/// A command's lines as a shell would split them, each safe to print. A carriage return ends no line.
pub fn script_lines(command: &str) -> Vec<String> {
    command.trim_end_matches('\n').split('\n').map(|line| printable(line).into_owned()).collect()
}

fn replace_codes(text: &str, sign: impl Fn(char) -> char) -> Cow<'_, str> {
    if text.contains(is_terminal_code) {
        text.chars().map(|c| if is_terminal_code(c) { sign(c) } else { c }).collect()
    } else {
        Cow::Borrowed(text)
    }
}

/// One safe line of at most `columns` cells, ending in an ellipsis where it was cut.
pub fn clip(text: &str, columns: usize) -> String {
    let line = one_line(text);
    if cells(&line) <= columns {
        return line.into_owned();
    }
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += cells(grapheme);
        used < columns
    };
    let kept: String = line.graphemes(true).take_while(fits).collect();
    if columns == 0 { kept } else { format!("{}…", kept.trim_end()) }
}

/// Clipped or padded to exactly `columns` cells.
pub fn fit(text: &str, columns: usize) -> String {
    let clipped = clip(text, columns);
    let padding = columns.saturating_sub(cells(&clipped));
    clipped + &" ".repeat(padding)
}

/// "1 task", "2 tasks".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c", "a, b, c and 4 more".
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.as_ref().to_owned()).collect();
    let more = items.count();
    if more > 0 {
        shown.push(format!("{more} more"));
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// The names in one of serde's lists: "one of `id`, `title`".
pub fn backticked(list: &str) -> Vec<&str> {
    list.split('`').skip(1).step_by(2).collect()
}

/// The known word that `word` most likely misspells.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(64).collect();
    known.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(&word, candidate))
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_become_visible_signs() {
        assert_eq!(one_line("a\x1b[2Jb\nc\u{9b}\u{202e}"), "a␛[2Jb c\u{fffd}\u{fffd}");
        assert_eq!(printable("a\r\n\tb\x07"), "a␍\n\tb␇");
    }

    #[test]
    fn wide_characters_are_never_cut_in_half() {
        assert_eq!(clip("日本語のテスト", 6), "日本…");
        assert_eq!(cells(&fit("日本語のテスト", 6)), 6);
        assert_eq!(fit("ｶﾞｲﾄﾞ", 6), "ｶﾞｲﾄﾞ ");
        assert_eq!(clip("abc", 0), "");
        assert_eq!(clip("abc", 3), "abc");
    }

    #[test]
    fn lists_read_as_a_sentence() {
        assert_eq!(listed(["a"], 3), "a");
        assert_eq!(listed(["a", "b", "c"], 3), "a, b and c");
        assert_eq!(listed(["a", "b", "c", "d"], 2), "a, b and 2 more");
    }
}
