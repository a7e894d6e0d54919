//! One line of styled text. Whatever is put into it is made safe for a terminal on the way in.

use std::mem::replace;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::style::{self, Style};
use crate::text;

const DOT: char = '·';

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line(Vec<(Style, String)>);

impl Line {
    pub fn of(style: Style, words: impl AsRef<str>) -> Self {
        Self::default().styled(style, words)
    }

    pub fn spaces(columns: usize) -> Self {
        Self::default().padded(columns)
    }

    /// The parts that are not empty, with a dot between them.
    pub fn dotted(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        parts.reduce(|line, part| line.muted(format!(" {DOT} ")).then(part)).unwrap_or_default()
    }

    pub fn styled(mut self, style: Style, words: impl AsRef<str>) -> Self {
        let safe = text::one_line(words.as_ref());
        match self.0.last_mut() {
            _ if safe.is_empty() => {}
            Some((last, held)) if *last == style => held.push_str(&safe),
            _ => self.0.push((style, safe.into_owned())),
        }
        self
    }

    pub fn plain(self, words: impl AsRef<str>) -> Self {
        self.styled(style::PLAIN, words)
    }

    pub fn muted(self, words: impl AsRef<str>) -> Self {
        self.styled(style::MUTED, words)
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    pub fn padded(self, columns: usize) -> Self {
        let missing = columns.saturating_sub(self.width());
        self.plain(" ".repeat(missing))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, words)| words.width()).sum()
    }

    /// Broken in place of a dot where it can be, else between words, else inside a word.
    pub fn wrapped(self, columns: usize) -> Vec<Self> {
        if self.width() <= columns {
            return vec![self];
        }
        let whole: String = self.0.iter().map(|(_, words)| words.as_str()).collect();
        let rows = text::wrap_parts(&whole, self.parts(&whole), columns);
        rows.into_iter().map(|row| self.slice(row)).collect()
    }

    /// Each styled run, and the byte of the line at which it starts.
    fn runs(&self) -> impl Iterator<Item = (usize, Style, &str)> {
        self.0.iter().scan(0, |next, (style, words)| Some((replace(next, *next + words.len()), *style, words.as_str())))
    }

    /// The bytes between the dots that [`Self::dotted`] puts in.
    fn parts(&self, whole: &str) -> Vec<Range<usize>> {
        let muted = self.runs().filter(|(_, style, _)| *style == style::MUTED);
        let dots = muted.flat_map(|(start, _, words)| words.match_indices(DOT).map(move |(at, _)| start + at));
        let (mut parts, mut start) = (Vec::new(), 0);
        for dot in dots {
            let (before, after) = (&whole[start..dot], &whole[dot + DOT.len_utf8()..]);
            if before.ends_with(' ') && after.starts_with(' ') {
                parts.push(start..start + before.trim_end_matches(' ').len());
                start = whole.len() - after.trim_start_matches(' ').len();
            }
        }
        parts.push(start..start + whole[start..].trim_end_matches(' ').len());
        parts
    }

    fn slice(&self, bytes: Range<usize>) -> Self {
        self.runs().fold(Self::default(), |line, (start, style, words)| {
            line.styled(style, text::overlap(words, start, &bytes))
        })
    }

    /// Without the spaces at its end.
    pub fn render(&self, colour: bool) -> String {
        let end = self.0.iter().rposition(|(_, words)| !words.trim_end_matches(' ').is_empty());
        let shown = self.0.iter().take(end.map_or(0, |end| end + 1)).enumerate();
        shown.fold(String::new(), |line, (place, (style, words))| {
            let words = if Some(place) == end { words.trim_end_matches(' ') } else { words };
            if colour { line + &format!("{style}{words}{style:#}") } else { line + words }
        })
    }
}

impl<T: AsRef<str>> From<T> for Line {
    fn from(words: T) -> Self {
        Self::of(style::PLAIN, words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(words: &str, columns: usize) -> Vec<String> {
        Line::from(words).wrapped(columns).iter().map(|line| line.render(false)).collect()
    }

    #[test]
    fn lines_break_between_words_and_lose_nothing() {
        assert_eq!(wrapped("write the unit tests", 9), ["write the", "unit", "tests"]);
        assert_eq!(wrapped("日本語のテスト", 5), ["日本", "語の", "テス", "ト"]);
        assert_eq!(wrapped("ab", 0), ["a", "b"]);
        let parts = Line::dotted(["@qa", "after 1", "slack 2h"].map(Line::from)).wrapped(21);
        assert_eq!(parts.iter().map(|line| line.render(false)).collect::<Vec<_>>(), ["@qa · after 1", "slack 2h"]);
    }

    #[test]
    fn the_only_codes_are_the_lines_own() {
        let line = Line::of(style::BAD, "a\x1b[2J").plain("  ");
        assert_eq!(line.render(true), "\x1b[31ma␛[2J\x1b[0m");
        assert_eq!(line.render(false), "a␛[2J");
    }
}
