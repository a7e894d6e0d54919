//! Finds order in free wording that the lexicon does not list: "in whatever order suits you".

use crate::decompose::clause::Marks;
use crate::decompose::lexicon::Cue;
use crate::decompose::words::{Words, WordsExt};

/// More words than this before a request are a statement of their own.
const LONGEST_LEAD_IN: usize = 12;

/// "they are independent", "the order of those three doesn't matter".
pub fn says_any_order(words: Words) -> bool {
    let is_open = words.mentions(Cue::Not)
        && words.has_unquoted_word(&["matter", "important", "care", "mind", "fussed", "fixed", "set", "particular"])
        || words.has_unquoted_word(&["irrelevant", "unimportant", "arbitrary", "flexible", "whichever", "whatever"]);
    let can_coincide = words.mentions(Cue::Able)
        && !words.mentions(Cue::Not)
        && words.has_unquoted_word(&["together", "parallel", "parallelised", "parallelized"]);
    words.mentions(Cue::Independent)
        || can_coincide
        || is_open && words.has_unquoted_word(&["order", "sequence", "ordering", "first"])
}

/// The order mark, such as "meanwhile", that the words before a request mean.
pub fn lead_in_mark(words: Words<'_>, has_subject: bool) -> Option<Marks<'_>> {
    let points_back = words.mentions([Cue::OneBack, Cue::ManyBack, Cue::Result])
        || words.has_unquoted_word(&["what", "whatever", "whichever"]);
    let is_clock =
        |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) && (word.contains(':') || word.ends_with('m'));
    let cue = match () {
        () if words.len() > LONGEST_LEAD_IN => return None,
        () if says_any_order(words) || !words.mentions(Cue::Not) && words.mentions(Cue::Together) => Cue::Together,
        () if words.word(0) == "as" && has_subject && !words.mentions(Cue::Person) => Cue::Meanwhile,
        () if matches!(words.word(0), "based" | "using" | "armed" | "building" | "depending" | "going")
            && points_back =>
        {
            Cue::Then
        }
        () if has_subject => return None,
        () if words.has_unquoted_word(&["apart", "aside", "unrelated", "separate", "separately", "irrespective"]) => {
            Cue::Apart
        }
        () if words.mentions(Cue::Day)
            || words.word(0) == "at" && (is_clock(words.word(1)) || matches!(words.word(2), "am" | "pm")) =>
        {
            Cue::Then
        }
        () if matches!(words.word(0), "from" | "with" | "given") && points_back || words.word(0) == "only" => Cue::Then,
        () => return None,
    };
    Some(Marks { cues: cue.into(), said: words })
}

/// "They don't depend on each other", "these can be done in parallel".
pub fn says_parts_are_independent(words: Words) -> bool {
    let words = words.trimmed().at_most(LONGEST_LEAD_IN);
    let is_plural = words.is_at(0, Cue::ManyBack)
        || matches!(words.word(0), "both" | "neither" | "each")
        || words.starts(Cue::AllBack);
    is_plural
        && !words.has_word(&[":"])
        && (says_any_order(words) || words.mentions(Cue::Together) && !words.mentions(Cue::Not))
}
