//! Questions that every layer asks of a run of tokens.

use super::lexicon::{Cue, Cues};
use super::token::{Shape, Token};
use crate::plan::Span;

/// No cue has more words than this.
const LONGEST_CUE: usize = 8;

pub type Words<'t> = &'t [Token<'t>];

pub trait WordsExt {
    /// The longest of the cues that the words start with, and its length.
    fn cue(&self, any_of: impl Into<Cues>) -> Option<(Cue, usize)>;
    fn starts(&self, any_of: impl Into<Cues>) -> bool;
    /// The longest of the cues that the words end with, and its length.
    fn last_cue(&self, any_of: impl Into<Cues>) -> Option<(Cue, usize)>;
    /// Where the first of the cues starts.
    fn find_cue(&self, any_of: impl Into<Cues>) -> Option<usize>;
    fn mentions(&self, any_of: impl Into<Cues>) -> bool;
    /// Whether any token is one of these lower-case words.
    fn has_word(&self, any_of: &[&str]) -> bool;
    /// The same, but not in quotes or backticks.
    fn has_unquoted_word(&self, any_of: &[&str]) -> bool;
    /// What follows the cues at the start.
    fn past(&self, any_of: impl Into<Cues>) -> &Self;
    /// From `index` on, which may lie past the end.
    fn from(&self, index: usize) -> &Self;
    fn at_most(&self, count: usize) -> &Self;
    /// The word at `index`, or "" past the end.
    fn word(&self, index: usize) -> &str;
    fn is_at(&self, index: usize, any_of: impl Into<Cues>) -> bool;
    /// Without punctuation at either end.
    fn trimmed(&self) -> &Self;
    fn span(&self) -> Span;
    /// As the writer wrote it, on one line, with plain quotes and spaces.
    fn written(&self) -> String;
    /// In lower case, for quoting a cue.
    fn quoted(&self) -> String;
}

impl WordsExt for [Token<'_>] {
    fn cue(&self, any_of: impl Into<Cues>) -> Option<(Cue, usize)> {
        let (wanted, (first, rest)) = (any_of.into(), self.split_first()?);
        let follows = |words: &[String]| {
            words.len() <= rest.len()
                && words.iter().zip(rest).all(|(word, token)| token.word == *word && !token.is_literal())
        };
        let phrase = first.phrases.iter().find(|phrase| wanted.has(phrase.meaning) && follows(&phrase.rest))?;
        Some((phrase.meaning, phrase.rest.len() + 1))
    }

    fn starts(&self, any_of: impl Into<Cues>) -> bool {
        self.cue(any_of).is_some()
    }

    fn last_cue(&self, any_of: impl Into<Cues>) -> Option<(Cue, usize)> {
        let wanted = any_of.into();
        (self.len().saturating_sub(LONGEST_CUE)..self.len())
            .find_map(|at| self[at..].cue(wanted).filter(|(_, length)| at + length == self.len()))
    }

    fn find_cue(&self, any_of: impl Into<Cues>) -> Option<usize> {
        let wanted = any_of.into();
        (0..self.len()).find(|&at| self[at..].starts(wanted))
    }

    fn mentions(&self, any_of: impl Into<Cues>) -> bool {
        self.find_cue(any_of).is_some()
    }

    fn has_word(&self, any_of: &[&str]) -> bool {
        self.iter().any(|token| any_of.contains(&&*token.word))
    }

    fn has_unquoted_word(&self, any_of: &[&str]) -> bool {
        self.split(|token| !token.is_word()).any(|words| words.has_word(any_of))
    }

    fn past(&self, any_of: impl Into<Cues>) -> &Self {
        let (wanted, mut rest) = (any_of.into(), self);
        while let Some((_, length)) = rest.cue(wanted) {
            rest = &rest[length..];
        }
        rest
    }

    fn from(&self, index: usize) -> &Self {
        &self[index.min(self.len())..]
    }

    fn at_most(&self, count: usize) -> &Self {
        &self[..count.min(self.len())]
    }

    fn word(&self, index: usize) -> &str {
        self.get(index)
            .filter(|token| !matches!(token.shape, Shape::Quote | Shape::Code | Shape::Aside(_)))
            .map_or("", |token| &token.word)
    }

    fn is_at(&self, index: usize, any_of: impl Into<Cues>) -> bool {
        self.get(index).is_some_and(|token| token.is(any_of))
    }

    fn trimmed(&self) -> &Self {
        let rest = self.from(self.iter().take_while(|token| token.is_mark()).count());
        &rest[..rest.len() - rest.iter().rev().take_while(|token| token.is_mark()).count()]
    }

    fn span(&self) -> Span {
        let start = self.first().map_or(0, |token| token.start);
        Span(start, self.last().map_or(start, |token| token.end.max(start)))
    }

    fn written(&self) -> String {
        let mut text = String::new();
        for token in self.iter().filter(|token| !token.text.is_empty()) {
            if token.spaced && !text.is_empty() {
                text.push(' ');
            }
            let letters = token.text.chars().filter(|&c| c != '\r').map(plain);
            if token.lowered { text.extend(letters.flat_map(char::to_lowercase)) } else { text.extend(letters) }
        }
        text
    }

    fn quoted(&self) -> String {
        format!("\"{}\"", self.trimmed().written().to_lowercase())
    }
}

/// The character that a word processor replaced.
pub fn plain(c: char) -> char {
    match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

/// "the API endpoints", but "Postgres" and "v2.0".
pub fn with_article(thing: &str) -> String {
    let first = thing.split(' ').next().unwrap_or_default();
    let is_common = first.chars().all(|c| c.is_lowercase() || c == '-')
        || thing.rsplit_once(' ').is_some_and(|(_, last)| last.chars().all(char::is_lowercase));
    format!("{}{}", if is_common && !first.contains('\'') { "the " } else { "" }, crate::text::clip(thing, 40))
}
