//! The words of a paragraph, a heading or an item, without their markup.

use std::ops::Range;

use super::phrases::{Phrase, Wording};
use crate::decompose::clause;
use crate::decompose::lexicon::Lexicon;
use crate::decompose::token::tokens;
use crate::plan::Span;

/// Whether a sentence gives an instruction shows within this many bytes.
const LONGEST_OPENING: usize = 120;
/// A label before a colon is no longer than this.
const LONGEST_LABEL: usize = 40;
const ABBREVIATIONS: [&str; 10] = ["e.g", "i.e", "vs", "ex", "Mr", "Mrs", "Ms", "Dr", "approx", "incl"];

#[derive(Clone, Debug)]
pub struct Text {
    /// On one line. Code spans keep their backticks, and there are no other backticks.
    pub plain: String,
    pub span: Span,
    pub links: Vec<String>,
    /// Where the first run of bold type lies in `plain`.
    pub bold: Range<usize>,
    pub is_struck: bool,
    /// Its first line is one link and nothing else.
    pub is_link: bool,
}

impl Text {
    pub fn empty(at: usize) -> Self {
        Self {
            plain: String::new(),
            span: Span(at, at),
            links: Vec::new(),
            bold: 0..0,
            is_struck: false,
            is_link: false,
        }
    }

    pub fn is_all_bold(&self) -> bool {
        self.bold.start == 0 && self.bold.end > 0 && self.bold.end >= self.plain.trim_end_matches([':', ' ']).len()
    }

    pub fn drop_front(&mut self, length: usize) {
        self.plain.drain(..length);
        self.bold = self.bold.start.saturating_sub(length)..self.bold.end.saturating_sub(length);
    }
}

/// Each with its backticks.
pub fn code_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find('`')?;
        let fence = if text[start..].starts_with("``") { "``" } else { "`" };
        at = start + text[start + fence.len()..].find(fence)? + 2 * fence.len();
        Some(start..at)
    })
}

pub fn code_within(span: &str) -> &str {
    let fence = if span.starts_with("``") { 2 } else { 1 };
    span[fence..span.len() - fence].trim()
}

/// The characters that lie outside code, brackets and quotes, with their places.
pub fn outer_chars(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut codes = code_spans(text).peekable();
    let (last_bracket, last_quote) = (text.rfind(')'), text.rfind(['"', '”']));
    let (mut depth, mut in_quote) = (0usize, false);
    text.char_indices().filter(move |&(at, c)| {
        while codes.next_if(|code| code.end <= at).is_some() {}
        if codes.peek().is_some_and(|code| code.start <= at) {
            return false;
        }
        let was_outside = depth == 0 && !in_quote;
        match c {
            '"' | '“' | '”' => in_quote = !in_quote && Some(at) < last_quote,
            '(' if !in_quote && Some(at) < last_bracket => depth += 1,
            ')' if !in_quote => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside
    })
}

/// A stop ends a sentence only before a capital or code, so "min. version" stays whole.
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    // Most texts have no stop before their end.
    let searched =
        if text.bytes().rev().skip(1).any(|byte| b".!?".contains(&byte) || !byte.is_ascii()) { text } else { "" };
    for (at, stop) in outer_chars(searched).filter(|(_, c)| matches!(c, '.' | '!' | '?' | '。')) {
        let end = at + stop.len_utf8();
        let opens =
            |next: &str| next.trim_start_matches([' ', '(']).starts_with(|c: char| c.is_uppercase() || c == '`');
        let word = || text[start..at].rsplit(' ').next().unwrap_or_default();
        if stop == '。' || text[end..].strip_prefix(' ').is_some_and(opens) && !ABBREVIATIONS.contains(&word()) {
            found.push(text[start..end].trim());
            start = end;
        }
    }
    found.extend(Some(text[start..].trim()).filter(|rest| !rest.is_empty()));
    found
}

/// "Owner: Sam" is the label "Owner" and the value "Sam".
pub fn field(text: &str) -> Option<(&str, &str)> {
    text.find(':')?;
    let (colon, _) = outer_chars(text).take_while(|&(at, _)| at <= LONGEST_LABEL).find(|&(_, c)| c == ':')?;
    let value = &text[colon + 1..];
    (value.is_empty() || value.starts_with(' ')).then(|| (text[..colon].trim(), value.trim()))
}

/// Whether the words open with a verb in the imperative.
pub fn is_imperative(lexicon: &Lexicon, words: &str) -> bool {
    let words = words.trim_start_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '`' | '"' | '“'));
    let words = &words[..words.floor_char_boundary(LONGEST_OPENING)];
    let wording = Wording::of(words);
    words.starts_with(|c: char| {
        c.is_alphanumeric() && (c.is_ascii() || c.is_lowercase() || c.is_uppercase()) || c == '`'
    }) && !wording.opens(Phrase::Aside)
        && !wording.is_ban()
        && (wording.opens(Phrase::Instruction)
            || clause::opens_request(lexicon, &tokens(lexicon, words, 0..words.len())))
}

/// Whether a sentence tells its reader to do something, perhaps after an opening: "In the menu, pick a region".
pub fn instructs(lexicon: &Lexicon, sentence: &str) -> bool {
    let wording = Wording::of(sentence);
    if wording.opens(Phrase::Aside)
        || wording.is_ban()
        || sentence.ends_with('?')
        || sentence.starts_with('(')
        || wording.has(Phrase::Preview)
    {
        return false;
    }
    let breaks =
        outer_chars(sentence).filter(|&(at, c)| matches!(c, ',' | ':' | '—') || sentence[at..].starts_with("- "));
    !wording.opens(Phrase::Statement) && is_imperative(lexicon, sentence)
        || wording.has(Phrase::Duty)
        || breaks.take(1).any(|(at, _)| {
            (wording.opens(Phrase::Opening) || at <= LONGEST_LABEL / 2) && is_imperative(lexicon, &sentence[at..])
        })
}
