//! Cuts a text into lines and words. List marks belong to the line and are not words.

use std::ops::Range;

use super::class::WordClass;
use crate::decompose::lexicon::Stem;

/// A backtick with no partner within this many bytes is a stray mark.
const LONGEST_CODE: usize = 400;
const ARROW_HEADS: &str = ">→⇒➜➡⟶➔➝⇨↦⟹";
const BULLETS: &str = "-*+•◦▪▸‣·–—○●☐□■►";

#[derive(Clone, Debug)]
pub struct Word<'t> {
    pub text: &'t str,
    pub lower: String,
    pub start: usize,
    pub class: WordClass,
    pub stem: Stem,
    /// Whether a space stands before it.
    pub spaced: bool,
    pub in_brackets: bool,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it is a word of the language, which says nothing of whether it is also a name.
    pub fn is_ordinary(&self) -> bool {
        self.class != WordClass::Unknown || super::class::meaning(&self.lower).is_some()
    }

    pub fn is(&self, any_of: &[&str]) -> bool {
        any_of.contains(&self.lower.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListMark {
    None,
    Bullet,
    /// "1.", "b)" or "(iii)".
    Ordinal,
    Heading,
    Ticked,
    Quote,
}

#[derive(Clone, Debug)]
pub struct Line<'t> {
    /// Never empty.
    pub words: Range<usize>,
    pub indent: usize,
    pub mark: ListMark,
    /// The "b" of "b)", or a heading's hashes.
    pub label: &'t str,
    pub follows_blank: bool,
}

pub struct Page<'t> {
    pub text: &'t str,
    pub words: Vec<Word<'t>>,
    pub lines: Vec<Line<'t>>,
}

impl<'t> Page<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut page = Self { text, words: Vec::new(), lines: Vec::new() };
        let (mut start, mut follows_blank) = (0, false);
        for whole in text.split_inclusive('\n').flat_map(|line| line.split_inclusive('\r')) {
            let ends_crlf = whole == "\n" && text[..start].ends_with('\r');
            let body = whole.trim_start();
            let indent = whole[..whole.len() - body.len()].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
            let (mark, label, body) = list_mark(body);
            let first = page.words.len();
            start += whole.len();
            page.push_words(body, start - body.len());
            let words = first..page.words.len();
            if words.is_empty() {
                follows_blank |= !ends_crlf;
            } else {
                page.lines.push(Line { words, indent, mark, label, follows_blank: std::mem::take(&mut follows_blank) });
            }
        }
        page
    }

    fn push_words(&mut self, line: &'t str, offset: usize) {
        let (mut rest, mut depth) = (line, 0usize);
        loop {
            let next = rest.trim_start();
            if next.is_empty() {
                return;
            }
            let (text, after) = next.split_at(word_length(next));
            let lower = text.to_lowercase().replace('’', "'");
            let class = if is_arrow(text) { WordClass::Arrow } else { WordClass::of(&lower) };
            depth += usize::from(matches!(text, "(" | "["));
            self.words.push(Word {
                text,
                stem: super::class::stem(&lower),
                lower,
                start: offset + line.len() - next.len(),
                class,
                spaced: next.len() < rest.len() || rest.len() == line.len(),
                in_brackets: depth > 0,
            });
            depth = depth.saturating_sub(usize::from(matches!(text, ")" | "]")));
            rest = after;
        }
    }

    /// Where a run of one or more words lies in the text.
    pub fn bytes(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].start..self.words[words.end - 1].end()
    }

    pub fn written(&self, words: &Range<usize>) -> &'t str {
        &self.text[self.bytes(words)]
    }

    /// Whether the word is a full stop or the like, and not the dot of "approx." or "J. Okafor".
    pub fn ends_sentence(&self, at: usize) -> bool {
        const SHORTENED: [&str; 14] =
            ["approx", "est", "ca", "incl", "vs", "mr", "mrs", "ms", "dr", "prof", "rev", "st", "no", "dep"];
        let word = &self.words[at];
        let shortens = |before: &Word| {
            before.is(&SHORTENED) || before.text.len() == 1 && before.class.is_content() && !before.class.has_digits()
        };
        let is_dot = word.text == "." && !at.checked_sub(1).is_some_and(|before| shortens(&self.words[before]));
        let is_mark = word.text.starts_with(['!', '?']) && !word.spaced;
        (is_dot || is_mark) && !word.in_brackets
    }
}

fn is_arrow(text: &str) -> bool {
    text.trim_end_matches('\u{fe0f}').ends_with(|c| ARROW_HEADS.contains(c))
}

fn list_mark(line: &str) -> (ListMark, &str, &str) {
    let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let label = first.trim_start_matches('(').trim_end_matches(['.', ')']);
    let is_number = label.len() <= 5 && label.split('.').all(|part| part.parse::<u16>().is_ok());
    let is_letter = matches!(label.as_bytes(), [b'a'..=b'h' | b'A'..=b'H'])
        || matches!(label, "i" | "ii" | "iii" | "iv" | "v" | "vi" | "vii" | "viii");
    let (mark, label, rest) = match first {
        "" => return (ListMark::None, "", line),
        ">" => (ListMark::Quote, "", rest),
        "✓" | "✔" | "✅" | "☑" => (ListMark::Ticked, "", rest),
        _ if first.bytes().all(|byte| byte == b'#') => (ListMark::Heading, first, rest),
        "o" => (ListMark::Bullet, "", rest),
        _ if first.chars().count() <= 2 && first.chars().all(|c| BULLETS.contains(c)) => (ListMark::Bullet, "", rest),
        _ if (is_number || is_letter) && first.ends_with(['.', ')']) => (ListMark::Ordinal, label, rest),
        _ => (ListMark::None, "", line),
    };
    let rest = rest.trim_start();
    match rest.split_at_checked(3) {
        Some(("[x]" | "[X]", rest)) => (ListMark::Ticked, label, rest),
        Some(("[ ]", rest)) => (if mark == ListMark::None { ListMark::Bullet } else { mark }, label, rest),
        _ => (mark, label, rest),
    }
}

/// The bytes in the first word of a text that starts with no space.
fn word_length(text: &str) -> usize {
    let until = |from: usize, ends: &dyn Fn(char) -> bool| text[from..].find(ends).map_or(text.len(), |at| from + at);
    let Some(first) = text.chars().next() else { return 0 };
    let second = first.len_utf8();
    match first {
        _ if text.starts_with("http://") || text.starts_with("https://") => {
            until(0, &|c| c.is_whitespace() || c == ')')
        }
        _ if first.is_alphanumeric() => joined_length(text),
        '`' => text.bytes().skip(1).take(LONGEST_CODE).position(|byte| byte == b'`').map_or(1, |at| at + 2),
        '\'' | '’' => second + ending_length(&text[second..]),
        '(' | ')' | '[' | ']' => 1,
        _ => {
            let shaft = text.chars().take(4).take_while(|c| "-=~—–|".contains(*c)).map(char::len_utf8).sum();
            match until(shaft, &|c| !ARROW_HEADS.contains(c) && c != '\u{fe0f}') {
                end if end > shaft => end,
                _ => until(0, &|c| c != first),
            }
        }
    }
}

/// "go-live", "can't", "1.5d", "3/19" and "app.json" are each one word.
fn joined_length(text: &str) -> usize {
    let mut last = ' ';
    for (at, c) in text.char_indices() {
        if !c.is_alphanumeric() && !('\u{300}'..='\u{36f}').contains(&c) {
            let rest = &text[at + c.len_utf8()..];
            let next = rest.chars().next().unwrap_or(' ');
            let joins = match c {
                '-' | '_' | '.' | '@' => next.is_alphanumeric(),
                '&' => last.is_uppercase() && next.is_uppercase(),
                '/' | ':' | ',' | '–' => last.is_numeric() && next.is_ascii_digit(),
                '\'' | '’' => ending_length(rest) == 0 && next.is_alphabetic(),
                _ => false,
            };
            if !joins {
                return at;
            }
        }
        last = c;
    }
    text.len()
}

/// The length of the "ll" of "I'll" or the "s" of "Kim's" at the start, or 0.
fn ending_length(text: &str) -> usize {
    let end = text.bytes().take(3).take_while(u8::is_ascii_alphabetic).count();
    let is_ending = ["s", "ll", "d", "m", "ve", "re"].iter().any(|ending| text[..end].eq_ignore_ascii_case(ending));
    if is_ending { end } else { 0 }
}
