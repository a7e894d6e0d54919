//! CommonMark joins the lines of a paragraph, though writers often mean a line break as the end of a sentence.

use super::phrases::{Phrase, Wording};
use super::text::is_imperative;
use crate::decompose::lexicon::Lexicon;

/// A line at least this long may have been wrapped by an editor.
const WRAPPED_LINE: usize = 60;
const HANGING_WORDS: [&str; 10] = ["the", "a", "an", "of", "and", "or", "by", "your", "called", "named"];

/// A line such as "**Owner:** Sam" or "Run: …" stands by itself, though no empty line comes before it.
pub fn opens_field(line: &str) -> bool {
    let start = line[..line.floor_char_boundary(32)].split('\n').next().unwrap_or_default();
    let label = start.split_once(':').filter(|(_, rest)| !rest.starts_with('/')).map(|(label, _)| label);
    label.is_some_and(|label| {
        let words = label.trim_matches(['*', '_']);
        words.starts_with(char::is_uppercase)
            && words.split(' ').count() <= 2
            && words.chars().all(|c| c.is_alphanumeric() || c == ' ')
    })
}

/// Whether the line of an item that `rest` opens is no part of the sentence that `above` ends in.
pub fn starts_anew(lexicon: &Lexicon, above: &str, rest: &str) -> bool {
    let before = above.trim_end().rsplit('\n').next().unwrap_or_default().trim();
    let mut lines = rest.lines().map(str::trim);
    let line = lines.next().unwrap_or_default();
    let is_code = |line: &str| line.starts_with('`') && line.ends_with('`') && line.matches('`').count() == 2;
    if is_code(line) {
        return is_code(before) || before.ends_with(':') && lines.next().is_some_and(is_code);
    }
    let mut letters = line.chars();
    let is_capitalised =
        letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_lowercase);
    if !is_capitalised || !before.ends_with(|c: char| c.is_alphanumeric() || "`)*".contains(c)) {
        return false;
    }
    let (last, wording) = (before.rsplit(' ').next().unwrap_or_default(), Wording::of(line));
    let hangs = HANGING_WORDS.contains(&last)
        || [Phrase::Opening, Phrase::Instruction].iter().any(|&class| Wording::of(last).is(class));
    let opens_sentence = [Phrase::Opening, Phrase::Statement, Phrase::Aside].iter().any(|&class| wording.opens(class));
    !hangs
        && (opens_sentence || before.len() < WRAPPED_LINE && (before.ends_with("**") || is_imperative(lexicon, line)))
}
