//! Order marks and courtesies at the end of a clause: "first", "please".

use super::opening::{ANY_MARK, LONGEST_OPENING, Marks};
use crate::decompose::lexicon::Cue;
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};

/// The words without their closing marks and courtesies, and those marks.
pub fn closing<'t>(mut words: Words<'t>) -> (Words<'t>, Marks<'t>) {
    let mut marks = Marks::default();
    for _ in 0..LONGEST_OPENING {
        let stray = words
            .iter()
            .rev()
            .take_while(|token| {
                (token.is_mark() && !matches!(&*token.word, ")" | "\"" | "%" | "*")) || token.is(Cue::Conjunction)
            })
            .count();
        let end = words.len() - stray;
        words = &words
            [..end + usize::from(words.word(end) == "so" && matches!(words.word(end.wrapping_sub(1)), "say" | "says"))];
        if let [rest @ .., comma, verb, not, person] = words
            && comma.word == ","
            && verb.is([Cue::Be, Cue::Auxiliary, Cue::Modal, Cue::Able])
            && not.is(Cue::Not)
            && person.is([Cue::Person, Cue::OneBack])
        {
            words = rest;
        }
        let mut closers = ANY_MARK;
        closers.add([Cue::Tail, Cue::Courtesy]);
        closers.remove([Cue::Specifically, Cue::Otherwise]);
        let Some((_, length)) = words.last_cue(closers) else { break };
        let (rest, last) = words.split_at(words.len() - length);
        if rest.last().is_some_and(|before| belongs_to(before, last, rest.len())) {
            break;
        }
        marks.take(last);
        let says_how_much = last.word(0) == "later"
            && rest.len() > 3
            && matches!(rest.word(rest.len() - 2), "a" | "an" | "two" | "three");
        words = &rest[..rest.len() - if says_how_much { 2 } else { 0 }];
    }
    (words, marks)
}

/// Whether the closing words are part of the phrase: "the first", "say thanks", "make it optional".
fn belongs_to(before: &Token, last: Words, words_before: usize) -> bool {
    if before.is_mark() {
        return false;
    }
    let is_noun_like = last.len() == 1
        && matches!(
            last.word(0),
            "1st"
                | "2nd"
                | "3rd"
                | "4th"
                | "5th"
                | "second"
                | "third"
                | "fourth"
                | "fifth"
                | "optional"
                | "bonus"
                | "morning"
                | "afternoon"
                | "hello"
                | "hi"
                | "parallel"
                | "ok"
                | "okay"
                | "plus"
                | "goodbye"
                | "sorry"
                | "independent"
                | "unordered"
                | "unrelated"
                | "tomorrow"
        );
    let is_object = words_before == 1 && last.starts(Cue::Courtesy) && last.word(0) != "please";
    let is_governed = last.len() == 1
        && (matches!(&*before.word, "a" | "the" | "at" | "for" | "to" | "of" | "until")
            || before.is(Cue::Be) && !last.starts(Cue::Filler));
    is_noun_like
        || is_object
        || is_governed
        || last.word(0) == "to"
        || last.starts(Cue::Beforehand) && matches!(last.word(0), "for" | "in") && last.word(1) != "advance"
        || matches!(last.word(last.len() - 1), "by" | "with")
}
