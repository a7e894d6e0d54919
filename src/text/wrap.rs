//! Breaks a line into rows. Rows are ranges of the line's bytes, so callers can keep their own styles.

use std::ops::Range;

use textwrap::core::Fragment;
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Terminals give these half-width kana marks a cell, though Unicode counts them as combining.
pub const SOUND_MARKS: [char; 2] = ['\u{ff9e}', '\u{ff9f}'];

/// The cells that a text takes when it is drawn one grapheme at a time.
pub fn cells(text: &str) -> usize {
    let cells = |grapheme: &str| grapheme.width() + grapheme.matches(SOUND_MARKS).count();
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(cells).sum() }
}

/// Breaks between words. A word that is wider than a row starts a row, and is broken inside.
pub fn wrap(line: &str, columns: usize) -> Vec<Range<usize>> {
    wrap_words(line, 0..line.len(), columns)
}

/// Breaks only between words, so a row with one wide word is wider than `columns`.
pub fn wrap_whole_words(line: &str, columns: usize) -> Vec<Range<usize>> {
    fill(line, words(line, 0..line.len()), [columns; 2])
}

/// Breaks between the parts, dropping what separates them there. A part that is wider than a row is [`wrap`]ped.
pub fn wrap_parts(line: &str, parts: Vec<Range<usize>>, columns: usize) -> Vec<Range<usize>> {
    fill(line, split_wide(line, parts, columns, |part| wrap_words(line, part, columns)), [columns; 2])
}

/// Breaks between words, with later rows narrower by `hang`. A word that is wider than those starts where it stands.
pub fn wrap_hanging(line: &str, columns: usize, hang: usize) -> Vec<Range<usize>> {
    let later = columns.saturating_sub(hang);
    fill(line, split_wide(line, words(line, 0..line.len()), later, |word| graphemes(line, word)), [columns, later])
}

/// The part of a row that lies in `run`, a stretch of the line that starts at byte `start`.
pub fn overlap<'a>(run: &'a str, start: usize, row: &Range<usize>) -> &'a str {
    let within = |byte: usize| byte.saturating_sub(start).min(run.len());
    &run[within(row.start)..within(row.end)]
}

fn wrap_words(line: &str, part: Range<usize>, columns: usize) -> Vec<Range<usize>> {
    let broken = |word| fill(line, graphemes(line, word), [columns; 2]);
    fill(line, split_wide(line, words(line, part), columns, broken), [columns; 2])
}

fn split_wide(
    line: &str,
    pieces: Vec<Range<usize>>,
    columns: usize,
    split: impl Fn(Range<usize>) -> Vec<Range<usize>>,
) -> Vec<Range<usize>> {
    let mut narrow = Vec::with_capacity(pieces.len());
    for piece in pieces {
        if cells(&line[piece.clone()]) > columns { narrow.extend(split(piece)) } else { narrow.push(piece) }
    }
    narrow
}

/// An indent gives an empty first word, so that the first row keeps it.
fn words(line: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let mut next = part.start;
    let located = line[part.clone()].split(' ').map(|word| {
        let start = next;
        next += word.len() + 1;
        start..start + word.len()
    });
    located.filter(|word| !word.is_empty() || word.start == part.start).collect()
}

fn graphemes(line: &str, word: Range<usize>) -> Vec<Range<usize>> {
    let located = |(at, grapheme): (usize, &str)| word.start + at..word.start + at + grapheme.len();
    line[word.clone()].grapheme_indices(true).map(located).collect()
}

/// Puts as many pieces in each row as fit. `columns` is the width of the first row, and of the others.
fn fill(line: &str, pieces: Vec<Range<usize>>, columns: [usize; 2]) -> Vec<Range<usize>> {
    let measured = |(index, bytes): (usize, &Range<usize>)| Piece {
        bytes: bytes.clone(),
        width: cells(&line[bytes.clone()]),
        gap: pieces.get(index + 1).map_or(0, |next| cells(&line[bytes.end..next.start])),
    };
    let pieces: Vec<Piece> = pieces.iter().enumerate().map(measured).collect();
    let rows = wrap_first_fit(&pieces, &columns.map(|columns| columns as f64));
    rows.into_iter().filter_map(|row| Some(row.first()?.bytes.start..row.last()?.bytes.end)).collect()
}

/// textwrap's own words are measured and broken by character, which would take an emoji sequence apart.
#[derive(Debug)]
struct Piece {
    bytes: Range<usize>,
    width: usize,
    /// The cells between it and the next piece.
    gap: usize,
}

impl Fragment for Piece {
    fn width(&self) -> f64 {
        self.width as f64
    }

    fn whitespace_width(&self) -> f64 {
        self.gap as f64
    }

    fn penalty_width(&self) -> f64 {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(line: &str, rows: Vec<Range<usize>>) -> Vec<&str> {
        rows.into_iter().map(|row| &line[row]).collect()
    }

    #[test]
    fn each_way_of_wrapping_has_its_place_for_a_wide_word() {
        let line = "  in abcdefghij  k";
        assert_eq!(texts(line, wrap(line, 8)), ["  in", "abcdefgh", "ij  k"]);
        assert_eq!(texts(line, wrap_whole_words(line, 8)), ["  in", "abcdefghij", "k"]);
        assert_eq!(texts(line, wrap_hanging(line, 8, 2)), ["  in abc", "defghi", "j  k"]);
    }

    #[test]
    fn a_grapheme_is_never_taken_apart() {
        let line = "👩‍👩‍👧👩‍👩‍👧e\u{301}ｶﾞ";
        assert_eq!(texts(line, wrap(line, 3)), ["👩‍👩‍👧", "👩‍👩‍👧e\u{301}", "ｶﾞ"]);
        assert_eq!(wrap(line, 0).len(), 4);
    }
}
