//! The second layer: a block's tokens become sentences.

use super::token::Token;
use super::words::{Words, WordsExt};

const ABBREVIATIONS: [&str; 15] =
    ["ca", "e.g", "i.e", "vs", "mr", "mrs", "ms", "dr", "st", "approx", "est", "incl", "cf", "prof", "p.s"];

/// Each sentence keeps its closing marks.
pub fn sentences(words: Words<'_>) -> impl Iterator<Item = Words<'_>> {
    let mut rest = words;
    std::iter::from_fn(move || {
        let end = (0..rest.len()).find(|&at| ends_sentence(rest, at)).map_or(rest.len(), |at| at + 1);
        let (sentence, after) = rest.split_at(end);
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn is_stop(token: &Token) -> bool {
    token.is_mark() && matches!(&*token.word, "." | "!" | "?")
}

fn ends_sentence(words: Words, at: usize) -> bool {
    let abbreviates = || {
        let before = &words[at - 1];
        let is_initial = before.is_word() && before.text.len() == 1 && at > 1 && words[at - 2].word == "is";
        is_initial || ABBREVIATIONS.contains(&&*before.word) || (before.word == "etc" && words.word(at + 1) == ",")
    };
    // "Boil the eggs. (10 min)" is one sentence.
    let before_last_aside = || words.get(at + 1).is_some_and(|next| next.aside().is_some()) && at + 2 == words.len();
    let is_last_stop = is_stop(&words[at]) && !words.get(at + 1).is_some_and(is_stop);
    is_last_stop && !(before_last_aside() || (at > 0 && words[at].word == "." && abbreviates()))
}
