//! Cuts text into words and marks, each with its place and what the lexicon knows of it.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use super::date;
use super::lexicon::{Cue, Cues, Lexicon, Phrase, Stem, Verb, VerbForm};

/// An opening quote or bracket with no partner within this many bytes is a stray mark.
const LONGEST_ENCLOSURE: usize = 400;

#[derive(Clone, Debug)]
pub enum Shape<'a> {
    Word,
    Number,
    /// A path, an address, a version or an identifier.
    Name,
    Quote,
    Code,
    /// Words in brackets.
    Aside(Rc<[Token<'a>]>),
    Mark,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    /// As written. Empty for the second half of a contraction.
    pub text: &'a str,
    /// In lower case, and spelled in the usual way.
    pub word: Cow<'a, str>,
    pub start: usize,
    pub end: usize,
    pub shape: Shape<'a>,
    /// Whether a space stands before it.
    pub spaced: bool,
    pub possessive: bool,
    /// Write it in lower case: it opened a sentence, and has been moved.
    pub lowered: bool,
    pub verb: Option<Verb<'a>>,
    pub stem: Stem,
    /// The cues that start with this word, longest first.
    pub phrases: &'a [Phrase<Cue>],
    /// The cues that it is by itself.
    pub cues: Cues,
}

/// Function words, which name nothing.
const GRAMMATICAL: Cues = {
    use Cue::*;
    Cues::of(&[
        Determiner,
        Pronoun,
        Person,
        Preposition,
        Particle,
        Be,
        Auxiliary,
        Modal,
        Able,
        Not,
        Question,
        Conjunction,
        Adverb,
        OneBack,
        ManyBack,
        Until,
        Before,
        If,
        Unless,
    ])
};

impl<'a> Token<'a> {
    fn new(lexicon: &'a Lexicon, text: &'a str, word: Cow<'a, str>, start: usize, shape: Shape<'a>) -> Self {
        let is_word = matches!(shape, Shape::Word);
        let entry = date::grammar_entry(&word).unwrap_or(&word);
        let phrases = if is_word || matches!(shape, Shape::Name) { lexicon.cues_from(entry) } else { &[] };
        let mut cues = Cues::default();
        phrases.iter().rev().take_while(|phrase| phrase.rest.is_empty()).for_each(|phrase| cues.add(phrase.meaning));
        let mistyped = || if phrases.is_empty() { lexicon.mistyped_verb(&word) } else { None };
        let verb = is_word.then(|| lexicon.verb(&word).or_else(mistyped)).flatten();
        let stem = Stem::of(verb.filter(|verb| verb.form == VerbForm::Past).map_or(&word, |verb| verb.base));
        Self {
            text,
            word,
            start,
            end: start + text.len(),
            shape,
            spaced: true,
            possessive: false,
            lowered: false,
            verb,
            stem,
            phrases,
            cues,
        }
    }

    /// Another word in this one's place.
    pub fn reworded(&self, lexicon: &'a Lexicon, word: &'a str) -> Self {
        Self { end: self.end, ..Self::new(lexicon, word, word.into(), self.start, Shape::Word) }
    }

    /// A copy of this word, inserted before `place` with an empty span.
    pub fn moved_to(&self, place: &Token) -> Self {
        Self { start: place.start, end: place.start, spaced: true, ..self.clone() }
    }

    /// The same for a word of a phrase, which keeps its own spacing.
    pub fn moved_keeping_space(&self, place: &Token) -> Self {
        Self { spaced: self.spaced, ..self.moved_to(place) }
    }

    pub fn is(&self, any_of: impl Into<Cues>) -> bool {
        self.cues.has(any_of)
    }

    pub fn is_word(&self) -> bool {
        matches!(self.shape, Shape::Word)
    }

    pub fn is_mark(&self) -> bool {
        matches!(self.shape, Shape::Mark)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.shape, Shape::Number)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.shape, Shape::Name | Shape::Quote | Shape::Code)
    }

    pub fn is_grammatical(&self) -> bool {
        self.is(GRAMMATICAL) || matches!(&*self.word, "after" | "when" | "once" | "while")
    }

    /// Whether it names or describes something.
    pub fn is_content(&self) -> bool {
        !self.is_grammatical() && !matches!(self.shape, Shape::Mark | Shape::Aside(_))
    }

    pub fn is_plural(&self) -> bool {
        self.is_word()
            && self.word.ends_with('s')
            && !["ss", "us", "is"].iter().any(|ending| self.word.ends_with(ending))
    }

    pub fn has_form(&self, form: VerbForm) -> bool {
        self.verb.is_some_and(|verb| verb.form == form)
    }

    pub fn base(&self) -> &str {
        self.verb.map_or(&self.word, |verb| verb.base)
    }

    pub fn aside(&self) -> Option<&[Token<'a>]> {
        if let Shape::Aside(inner) = &self.shape { Some(inner) } else { None }
    }

    pub fn code(&self) -> Option<&'a str> {
        let code = if self.text.starts_with('`') { self.text.trim_matches('`') } else { self.text };
        Some(code.trim()).filter(|code| matches!(self.shape, Shape::Code) && !code.is_empty())
    }
}

/// The tokens of a part of `text`.
pub fn tokens<'a>(lexicon: &'a Lexicon, text: &'a str, part: Range<usize>) -> Vec<Token<'a>> {
    Scanner { lexicon, text: &text[..part.end], at: part.start, tokens: Vec::new(), in_aside: false }.scan()
}

struct Scanner<'a> {
    lexicon: &'a Lexicon,
    text: &'a str,
    at: usize,
    tokens: Vec<Token<'a>>,
    in_aside: bool,
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}')
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘')
}

/// Letters, digits, and the accents and joiners that belong to them.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric()
        || matches!(c, '_' | '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}' | '\u{966}'..='\u{eff}' | '\u{200c}')
}

impl<'a> Scanner<'a> {
    fn scan(mut self) -> Vec<Token<'a>> {
        let mut spaced = true;
        while let Some(first) = self.text[self.at..].chars().next() {
            let rest = &self.text[self.at..];
            if is_blank(first) {
                (self.at, spaced) = (self.at + first.len_utf8(), true);
                continue;
            }
            if let Some(stars) =
                ["**", "__"].into_iter().find(|stars| rest.starts_with(stars) && (first == '*' || !spaced))
            {
                self.at += stars.len();
                continue;
            }
            let count = self.tokens.len();
            if let Some((length, shape)) = self.enclosure(rest, first, spaced) {
                self.push(&rest[..length], lowercase(rest[..length].trim_matches(|c| !is_letter(c))), shape);
            } else if let Some(length) = word_length(rest, spaced) {
                self.push_word(&rest[..length]);
            } else {
                self.push_mark(rest, first, spaced);
            }
            self.tokens[count].spaced = std::mem::take(&mut spaced);
        }
        self.tokens
    }

    fn push(&mut self, text: &'a str, word: Cow<'a, str>, shape: Shape<'a>) {
        self.tokens.push(Token::new(self.lexicon, text, word, self.at, shape));
        self.at += text.len();
    }

    fn enclosure(&self, rest: &'a str, first: char, spaced: bool) -> Option<(usize, Shape<'a>)> {
        let inside = || rest.char_indices().skip(1).take_while(|&(at, _)| at < LONGEST_ENCLOSURE);
        let through = |(at, closer): (usize, char)| at + closer.len_utf8();
        match first {
            '`' => {
                let fence = &rest[..rest.bytes().take(3).take_while(|&byte| byte == b'`').count()];
                Some((rest[fence.len()..].find(fence)? + 2 * fence.len(), Shape::Code))
            }
            '"' | '“' | '„' | '«' if spaced || self.tokens.last().is_none_or(Token::is_mark) => {
                Some((inside().find(|&(_, c)| matches!(c, '"' | '”' | '“' | '»')).map(through)?, Shape::Quote))
            }
            '\'' | '‘' if spaced || self.tokens.last().is_none_or(Token::is_mark) => {
                let closes =
                    |&(at, c): &(usize, char)| is_apostrophe(c) && !rest[through((at, c))..].starts_with(is_letter);
                Some((inside().find(closes).map(through)?, Shape::Quote))
            }
            '(' | '[' if !self.in_aside => {
                let (closer, mut depth) = (if first == '(' { ')' } else { ']' }, 1);
                // A fast search first, since a text may be all opening brackets.
                rest[..rest.floor_char_boundary(LONGEST_ENCLOSURE)].find(closer)?;
                let (close, _) = inside().find(|&(_, c)| {
                    depth += i32::from(c == first) - i32::from(c == closer);
                    depth == 0
                })?;
                let text = &self.text[..self.at + close];
                let inner = Self { text, at: self.at + 1, tokens: Vec::new(), in_aside: true, ..*self }.scan();
                Some((close + 1, Shape::Aside(inner.into())))
            }
            _ => None,
        }
    }

    fn push_word(&mut self, text: &'a str) {
        if let Some((host, ending)) = text.rsplit_once(is_apostrophe) {
            return self.push_contraction(text, lowercase(host), &ending.to_lowercase());
        }
        let word = lowercase(text);
        // "lets go" is "let us go", but "which lets us go" is not.
        let has_subject =
            || self.tokens.last().is_some_and(|last| last.is_number() || matches!(&*last.word, "which" | "turn"));
        if let Some(spelling) = self.lexicon.spelled_out(&word).filter(|_| word != "lets" || !has_subject()) {
            return self.push_spelled(text, spelling);
        }
        let shape = match () {
            () if text.chars().all(|c| c.is_alphabetic() || matches!(c, '-' | '‐' | '‑')) && !text.starts_with('-') => {
                Shape::Word
            }
            () if text.trim_start_matches('#').chars().all(|c| c.is_ascii_digit() || c == '.') => Shape::Number,
            () => Shape::Name,
        };
        self.push(text, word, shape);
    }

    fn push_spelled(&mut self, text: &'a str, spelling: &'a str) {
        for (index, word) in spelling.split(' ').enumerate() {
            self.push(if index == 0 { text } else { "" }, word.into(), Shape::Word);
        }
    }

    fn push_contraction(&mut self, text: &'a str, host: Cow<'a, str>, ending: &str) {
        if let Some(spelling) = self.lexicon.spelled_out(&format!("{host}{ending}")) {
            return self.push_spelled(text, spelling);
        }
        let host = if ending == "t" { host.trim_end_matches('n').to_owned().into() } else { host };
        self.push(text, host, Shape::Word);
        let next = self.text[self.at..].trim_start().split(|c| !is_letter(c)).next().unwrap_or_default();
        let opens_predicate = ["going", "gonna", "done", "finished", "ready", "been", "not", "asked"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(next));
        let Some(host) = self.tokens.last_mut() else { return };
        let second = match ending {
            "t" => "not",
            "ll" => "will",
            "re" => "are",
            "ve" => "have",
            "m" => "am",
            "d" => "would",
            "s" if host.is_grammatical() || host.word == "here" || opens_predicate => "is",
            _ => {
                (host.possessive, host.verb) = (ending == "s", None);
                return;
            }
        };
        self.push("", second.into(), Shape::Word);
    }

    fn push_mark(&mut self, rest: &'a str, first: char, spaced: bool) {
        let several = [("-->", "→"), ("->", "→"), ("=>", "→"), ("&&", "→"), ("...", "…"), ("--", "—")];
        let single = &rest[..first.len_utf8()];
        let (text, word) = several.into_iter().find(|(text, _)| rest.starts_with(text)).unwrap_or(match first {
            '–' | '-' if spaced => (single, "—"),
            '–' => (single, "-"),
            '⇒' | '➜' | '➡' | '>' if spaced => (single, "→"),
            '。' | '।' => (single, "."),
            '！' => (single, "!"),
            '？' => (single, "?"),
            _ => (single, single),
        });
        match self.lexicon.spelled_out(word) {
            Some(spelling) => self.push_spelled(&rest[..text.len()], spelling),
            None => self.push(&rest[..text.len()], word.into(), Shape::Mark),
        }
    }
}

fn lowercase(text: &str) -> Cow<'_, str> {
    if text.chars().any(char::is_uppercase) { text.to_lowercase().into() } else { text.into() }
}

/// The length of the word, number, path or address that `rest` starts with.
fn word_length(rest: &str, spaced: bool) -> Option<usize> {
    let sigils = rest.bytes().take(3).take_while(|byte| spaced && b"/.~@#$-".contains(byte)).count();
    let is_estimate = rest.starts_with('~') && !rest.starts_with("~/");
    if is_estimate || rest.starts_with("...") || !rest[sigils..].starts_with(is_letter) {
        return None;
    }
    let (mut end, mut is_address) = (sigils, false);
    for (at, c) in rest.char_indices().skip(sigils) {
        let after = &rest[at + c.len_utf8()..];
        is_address |= c == ':' && after.starts_with("//");
        let between_digits = || {
            rest[..at].ends_with(|c: char| c.is_ascii_digit())
                && after.chars().take(3).filter(char::is_ascii_digit).count() == 3
        };
        if is_letter(c)
            || matches!(c, '/' | '%')
            || (c == '+' && !after.starts_with(char::is_alphabetic))
            || (c == '#' && at > 0)
        {
            end = at + c.len_utf8();
        } else {
            let joins = (is_apostrophe(c) || "-‐‑.:@=\\*".contains(c))
                && after.starts_with(|next| is_letter(next) || (next == c && c == ':'));
            if !(joins || (c == ',' && between_digits()) || (is_address && !is_blank(c) && c != ')')) {
                break;
            }
        }
    }
    Some(end)
}
