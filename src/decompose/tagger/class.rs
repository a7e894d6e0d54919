//! What sort of word a word is. The lists hold grammar, and never names.

use std::cmp::Ordering;

use crate::decompose::date;
use crate::decompose::lexicon::{DICTIONARY, Stem, VerbForm, WordUsage, is_common, uninflected};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordClass {
    Punctuation,
    Arrow,
    Code,
    Determiner,
    Preposition,
    Conjunction,
    Pronoun,
    Auxiliary,
    Negation,
    /// "after", "needs".
    Waits,
    /// "before", "blocks".
    Precedes,
    /// "about", "maybe".
    Hedge,
    /// "done", "ready".
    Finished,
    Number,
    NumberWord,
    /// "3d", "1.5hrs".
    Size,
    Unit,
    /// "3/19", "15th", "4pm".
    NumericDate,
    Day,
    Month,
    /// Letters and digits: "ENG-412", "v2".
    Identifier,
    Verb,
    VerbOrNoun,
    Noun,
    /// A verb or a noun with an "s".
    Plural,
    Gerund,
    Past,
    Common,
    Unknown,
}

impl WordClass {
    pub fn of(lower: &str) -> Self {
        match lower.chars().next() {
            Some('`') if lower.len() > 1 => Self::Code,
            Some('\'') if lower.len() > 1 => Self::Auxiliary,
            Some(first) if first.is_ascii_digit() => Self::of_digits(lower),
            Some(first) if first.is_alphanumeric() => Self::closed(lower).unwrap_or_else(|| Self::open(lower)),
            _ => Self::Punctuation,
        }
    }

    fn of_digits(lower: &str) -> Self {
        let ending = &lower[lower.trim_end_matches(char::is_alphabetic).len()..];
        match ending {
            "" if lower.contains(['/', ':']) || lower.matches(['-', '.']).count() == 2 => Self::NumericDate,
            "" => Self::Number,
            "st" | "nd" | "rd" | "th" | "am" | "pm" => Self::NumericDate,
            "d" | "h" | "w" | "m" => Self::Size,
            _ if Self::closed(ending) == Some(Self::Unit) => Self::Size,
            _ => Self::Identifier,
        }
    }

    #[rustfmt::skip]
    fn closed(lower: &str) -> Option<Self> {
        Some(match lower {
            "the" | "a" | "an" | "my" | "our" | "your" | "his" | "her" | "their" | "its" | "some" | "any" | "each"
            | "every" | "another" => Self::Determiner,
            "to" | "of" | "for" | "in" | "on" | "at" | "by" | "with" | "from" | "into" | "as" | "up" | "out" | "off"
            | "over" | "per" | "via" | "w" => Self::Preposition,
            "and" | "or" | "but" | "so" | "then" | "while" | "which" | "if" | "because" | "plus" | "also" | "who"
            | "meanwhile" | "though" => Self::Conjunction,
            "i" | "we" | "you" | "he" | "she" | "it" | "they" | "me" | "us" | "them" | "that" | "this" | "those"
            | "these" | "both" | "all" | "everything" | "someone" | "anyone" | "u" | "ill" | "im" | "mine" | "yours"
            | "there" | "what" | "nobody" | "nothing" | "everyone" | "everybody" | "somebody" => Self::Pronoun,
            "is" | "are" | "was" | "were" | "be" | "been" | "am" | "has" | "have" | "had" | "will" | "would" | "can"
            | "could" | "should" | "must" | "shall" | "do" | "does" | "did" | "please" | "pls" | "takes" => Self::Auxiliary,
            "not" | "no" | "never" | "cannot" | "cant" | "dont" | "wont" | "didnt" | "doesnt" | "isnt" => Self::Negation,
            _ if lower.ends_with("n't") => Self::Negation,
            "after" | "aft" | "once" | "when" | "until" | "till" | "til" | "needs" | "need" | "requires" | "depends"
            | "dep" | "deps" | "blocked" | "following" | "follows" | "waits" | "waiting" | "pending" | "behind"
            | "awaiting" | "prereq" | "dependent" | "req" => Self::Waits,
            "before" | "b4" | "blocks" | "gates" | "unblocks" | "unlocks" | "feeds" | "precedes" | "prior"
            | "ahead" => Self::Precedes,
            "about" | "approx" | "roughly" | "around" | "maybe" | "probably" | "perhaps" | "est" | "ish" | "just"
            | "only" => Self::Hedge,
            "done" | "ready" | "finished" | "complete" | "completed" | "already" | "approved" => Self::Finished,
            "one" | "two" | "three" | "four" | "five" | "six" | "seven" | "eight" | "nine" | "ten" | "eleven"
            | "twelve" | "fifteen" | "twenty" | "thirty" | "forty" | "ninety" | "half" | "couple" | "few" => Self::NumberWord,
            "min" | "mins" | "minute" | "minutes" | "hr" | "hrs" | "hour" | "hours" | "day" | "days" | "wk" | "wks"
            | "week" | "weeks" | "mo" | "mos" | "mth" | "mths" | "month" | "months" | "year" | "years" | "fortnight" => Self::Unit,
            "today" | "tonight" | "tomorrow" | "tmrw" | "tmr" | "tmw" | "eod" | "eow" | "eom" => Self::Day,
            _ if date::weekday(lower).is_some() => Self::Day,
            _ if date::month(lower).is_some() => Self::Month,
            _ => return None,
        })
    }

    fn open(lower: &str) -> Self {
        if lower.contains(|c: char| c.is_ascii_digit()) {
            return Self::Identifier;
        }
        let lower = lower.strip_prefix("re-").unwrap_or(lower);
        let inflected = || {
            let (form, bases) = uninflected(lower)?;
            bases.iter().any(|base| DICTIONARY.usage(base).is_some()).then_some(form)
        };
        match DICTIONARY.usage(lower) {
            Some((_, WordUsage::Verb)) => Self::Verb,
            Some((_, WordUsage::Either)) => Self::VerbOrNoun,
            Some((_, WordUsage::Noun)) => Self::Noun,
            None if DICTIONARY.base_of_irregular(lower).is_some() => Self::Past,
            None => match inflected() {
                Some(VerbForm::Gerund) => Self::Gerund,
                Some(VerbForm::Past) => Self::Past,
                Some(_) => Self::Plural,
                None if is_common(lower) || lower.strip_suffix('s').is_some_and(is_common) => Self::Common,
                None => Self::Unknown,
            },
        }
    }

    pub fn is_mark(self) -> bool {
        matches!(self, Self::Punctuation | Self::Arrow)
    }

    /// Whether it can name something, unlike a mark or a word of grammar.
    pub fn is_content(self) -> bool {
        use WordClass::*;
        let is_grammar = matches!(self, Determiner | Preposition | Conjunction | Pronoun | Auxiliary | Negation);
        !(self.is_mark() || is_grammar || matches!(self, Waits | Precedes | Hedge))
    }

    pub fn has_digits(self) -> bool {
        matches!(self, Self::Number | Self::Size | Self::NumericDate | Self::Identifier)
    }
}

pub fn stem(lower: &str) -> Stem {
    Stem::of(DICTIONARY.base_of_irregular(lower).unwrap_or(lower))
}

/// The letter that `assets/tagger/words.txt` gives an ordinary word or its singular: a thing, an act, an adjective.
pub fn meaning(lower: &str) -> Option<u8> {
    let last = lower.rsplit('-').next().filter(|last| last.len() > 2)?;
    listed(last).or_else(|| listed(last.strip_suffix('s')?)).or_else(|| listed(last.strip_suffix("es")?))
}

/// A binary search of the sorted lines as they lie, so that nothing is loaded.
fn listed(word: &str) -> Option<u8> {
    let mut lines: &[u8] = include_bytes!("../../../assets/tagger/words.txt");
    while !lines.is_empty() {
        let start = lines[..lines.len() / 2].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let space = start + lines[start..].iter().position(|&byte| byte == b' ')?;
        match word.as_bytes().cmp(&lines[start..space]) {
            Ordering::Less => lines = &lines[..start],
            Ordering::Equal => return lines.get(space + 1).copied(),
            Ordering::Greater => lines = lines.get(space + 3..)?,
        }
    }
    None
}
