//! Tells a verb from a noun that is spelled the same, by the words around it.

use crate::decompose::lexicon::{Cue, Lexicon, VerbForm, WordUsage, is_common};
use crate::decompose::token::Token;
use crate::decompose::words::WordsExt;

/// How far ahead a subject's verb is looked for.
const LONGEST_SUBJECT: usize = 9;

/// What precedes a word. It decides how readily a word that could be a noun is taken for a verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerbContext {
    /// Nothing that a noun could continue.
    Start,
    /// A clause written without articles, as in "add tests, update docs".
    Terse,
    /// A clause whose object has an article: "fix the script, release workflow and config".
    Full,
    /// A list of nouns.
    Listing,
}

pub fn is_imperative(lexicon: &Lexicon, words: &[Token], context: VerbContext) -> bool {
    let Some(first) = words.first().filter(|token| token.is_word() && !token.possessive) else { return false };
    let rest = &words[1..];
    if first.is_grammatical() {
        return match &*first.word {
            "do" => !rest.is_empty() && !rest.is_at(0, [Cue::Person, Cue::Not]) && !rest[0].is_mark(),
            "have" => {
                (rest.is_at(0, [Cue::Determiner, Cue::GivenName, Cue::Role])
                    || rest.word(0).starts_with("some")
                    || delegated(words).is_some())
                    && context != VerbContext::Listing
            }
            "back" => rest.at_most(4).has_word(&["up"]),
            _ => false,
        };
    }
    if is_stative(words)
        || first.is(Cue::Background) && rest.word(0) == ":"
        || is_subject(words) && delegated(words).is_none()
    {
        return false;
    }
    // The "A" of "module A imports…" is a name.
    if rest.word(0) == "a"
        && !first.verb.is_some_and(|verb| verb.is_work)
        && rest.get(1).is_some_and(|next| is_inflected(next) || next.has_form(VerbForm::Present))
    {
        return false;
    }
    let has_object = rest.first().is_some_and(|next| {
        (next.is([Cue::Determiner, Cue::Pronoun])
            && !(next.word == "that" && rest.from(1).first().is_some_and(is_inflected)))
            || next.code().is_some()
    });
    let verb = match first.verb {
        Some(verb) if verb.form == VerbForm::Base => verb,
        Some(_) => return false,
        None => return is_unlisted_verb(lexicon, words, has_object, context),
    };
    let phrase = &rest[..rest
        .at_most(LONGEST_SUBJECT)
        .iter()
        .take_while(|token| !token.is_mark() && !token.is(Cue::Conjunction))
        .count()];
    if first.is(Cue::Audience) && !verb.is_work && !has_object {
        return false;
    }
    let compounds = first.is(Cue::Compounding);
    let is_phrasal = lexicon
        .verbs_from(verb.base)
        .iter()
        .any(|known| known.rest.first().is_some_and(|second| second == rest.word(0)));
    let is_plain_verb = verb.usage == WordUsage::Verb && !compounds;
    match (phrase.first(), context) {
        _ if has_object
            || is_phrasal
            || verb.is_work && rest.is_at(0, [Cue::GivenName, Cue::Role]) && context != VerbContext::Listing =>
        {
            true
        }
        (Some(next), _) if next.word == "of" => false,
        (Some(next), _)
            if next.is(Cue::Particle)
                || (next.is(Cue::Question) && next.word != "that")
                || matches!(&*next.word, "if") =>
        {
            verb.is_work || verb.usage != WordUsage::Noun || rest.is_at(1, Cue::Determiner)
        }
        (_, VerbContext::Listing) => {
            is_plain_verb && !phrase.is_empty() || (verb.is_work && !compounds && phrase.len() > 1)
        }
        (None, VerbContext::Start) => {
            verb.is_work
                || verb.usage == WordUsage::Verb
                || (verb.usage == WordUsage::Either && !rest.trimmed().is_empty())
        }
        (None, _) => is_plain_verb || (verb.is_work && stands_without_object(lexicon, verb.base)),
        (Some(next), VerbContext::Full)
            if matches!(verb.base, "call" | "email" | "text" | "phone" | "message")
                && phrase.len() == 1
                && next.verb.is_none()
                && !is_common(&next.word) =>
        {
            true
        }
        (Some(_), VerbContext::Full) if compounds => phrase
            .iter()
            .any(|token| !token.is_word() || token.is_grammatical() || token.is_plural() || token.possessive),
        (Some(_), _) if verb.is_work || is_plain_verb => true,
        (Some(next), VerbContext::Start) => {
            verb.usage == WordUsage::Either
                || !next.is_word()
                || next.is_plural() && phrase.len() == 1
                || phrase.iter().any(|token| token.is(Cue::Determiner))
        }
        (Some(next), _) => {
            verb.usage == WordUsage::Either
                && (context == VerbContext::Terse || !next.is_word() || next.is_grammatical())
        }
    }
}

/// "lint" and "deploy" are whole steps; "water" after "buy milk and" is not.
fn stands_without_object(lexicon: &Lexicon, base: &str) -> bool {
    use crate::decompose::lexicon::WorkKind::*;
    let is_step =
        |kind| matches!(kind, Test | Review | Integrate | Monitor | Deploy | Operate | Document | Deliver | Announce);
    base == "build" || lexicon.verbs_from(base).iter().any(|known| known.rest.is_empty() && is_step(known.meaning))
}

/// An unknown word is a verb if it has an object, or the form of a verb.
fn is_unlisted_verb(lexicon: &Lexicon, words: &[Token], has_object: bool, context: VerbContext) -> bool {
    let word = &*words[0].word;
    if words[0].is_plural()
        || word.ends_with("ly") && !word.ends_with("pply")
        || word.ends_with("ed")
        || word.ends_with("ing")
        || words.starts([Cue::Day, Cue::Courtesy, Cue::Filler])
    {
        return false;
    }
    let is_verb_shaped = ["ize", "ise", "ify"].iter().any(|ending| word.len() > 5 && word.ends_with(ending))
        || lexicon.verb_within(word).is_some();
    let goes_on = words.get(1).is_some_and(|next| !next.is_mark() && !next.is(Cue::Conjunction));
    let opens_statement =
        || words.get(1).is_some_and(|next| next.word != "it") && subject_length(&words[1..]).is_some();
    let is_time = words.is_at(2, Cue::Day) || matches!(words.word(2), "month" | "year" | "time");
    (has_object && words.word(1) != "that" && !is_time && !opens_statement() && context != VerbContext::Listing)
        || (is_verb_shaped && (goes_on || context == VerbContext::Start))
}

pub fn is_stative(words: &[Token]) -> bool {
    let delegates = words.word(0) == "have" && delegated(words).is_some();
    words.starts(Cue::Stative)
        && !delegates
        && !matches!(words.word(1), "over" | "back")
        && !matches!([words.word(0), words.word(1)], ["have", "a"] if matches!(words.word(2), "look" | "go" | "chat" | "think" | "quick" | "word" | "call" | "meeting"))
}

/// Where the inner verb stands in "have Sam review it" or "get legal to check the terms".
pub fn delegated(words: &[Token]) -> Option<usize> {
    let is_someone = |token: &Token| token.is([Cue::Person, Cue::GivenName, Cue::Role]);
    let at =
        words.at_most(4).iter().position(is_someone).filter(|_| matches!(words.word(0), "have" | "get" | "ask"))? + 1;
    let at = at + usize::from(words.word(at) == "to");
    words.get(at)?.verb.is_some_and(|verb| verb.is_work && verb.form == VerbForm::Base).then_some(at)
}

fn is_inflected(token: &Token) -> bool {
    token.is([Cue::Be, Cue::Auxiliary, Cue::Modal, Cue::Able])
        || token.verb.is_some_and(|verb| verb.form == VerbForm::Present && verb.usage != WordUsage::Noun)
}

/// Whether the first word starts a subject: "build times are slow", "search returns nothing".
fn is_subject(words: &[Token]) -> bool {
    let nouns = words
        .at_most(LONGEST_SUBJECT)
        .iter()
        .take_while(|token| token.is_content() && !token.is(Cue::Needs))
        .count()
        .max(1);
    let takes_clause = words.starts(Cue::AskingVerb) && !words[0].is(Cue::Compounding);
    let is_plain_verb =
        words[0].verb.is_some_and(|verb| verb.usage == WordUsage::Verb) && !words[0].is(Cue::Compounding);
    let reach = if takes_clause || is_plain_verb { 1 } else { nouns };
    (1..=reach).any(|at| is_finite(words, at) && (words[at].is_grammatical() || !is_plain_verb))
}

/// Whether the word at `at` is a verb with a tense, given that a subject could stand before it.
pub fn is_finite(words: &[Token], at: usize) -> bool {
    let Some(token) = words.get(at).filter(|_| at > 0) else { return false };
    let before = &words[at - 1];
    if before.word == "to" || matches!(&*before.word, "a" | "an" | "the" | "my" | "our" | "your") {
        return false;
    }
    if token.is([Cue::Be, Cue::Auxiliary, Cue::Able]) || words[at..].starts(Cue::Modal) {
        return true;
    }
    let Some(verb) = token.verb else { return false };
    if before.is(Cue::Person)
        || (matches!(&*before.word, "these" | "those") && at == 1 && verb.form == VerbForm::Base && !verb.is_work)
        || (matches!(&*before.word, "it" | "that" | "this") && at == 1 && verb.form != VerbForm::Base)
    {
        return verb.form != VerbForm::Gerund;
    }
    let next = words.get(at + 1);
    let ends_phrase =
        next.is_none_or(|next| !next.is_content() || next.is_number() || next.is([Cue::Success, Cue::Failure]));
    let is_state = (token.is([Cue::Failure, Cue::Success, Cue::Done, Cue::Takes]) && verb.usage != WordUsage::Noun)
        || token.is(Cue::Needs)
        || (words[at..].starts(Cue::Uses) && before.word.len() == 1);
    match verb.form {
        VerbForm::Present => {
            (is_state && (ends_phrase || token.is(Cue::Needs)))
                || (verb.usage != WordUsage::Noun
                    && words.is_at(at + 1, [Cue::Determiner, Cue::Pronoun])
                    && words.word(at + 1) != "that")
                || (verb.usage == WordUsage::Verb && !verb.is_work)
                || verb.base == "keep" && next.is_some_and(|next| next.has_form(VerbForm::Gerund))
        }
        VerbForm::Past => {
            ends_phrase && (is_state || words.is_at(at + 1, [Cue::Determiner, Cue::Pronoun]))
                || at > 1
                    && matches!(
                        words.word(at + 1),
                        "twice" | "again" | "yesterday" | "overnight" | "earlier" | "last" | "fine"
                    )
        }
        VerbForm::Base => {
            before.is_plural() && (is_state && ends_phrase || verb.usage == WordUsage::Verb && !verb.is_work && at > 1)
        }
        VerbForm::Gerund => false,
    }
}

/// The length of the subject, where the words are a subject and its verb.
pub fn subject_length(words: &[Token]) -> Option<usize> {
    let ends = |token: &Token| {
        token.is_mark()
            || (token.is(Cue::Question) && token.word != "that")
            || token.is([Cue::After, Cue::Before, Cue::If, Cue::Until])
    };
    (1..words.len().min(LONGEST_SUBJECT))
        .take_while(|&at| {
            !ends(&words[at - 1])
                && !words[at - 1..].starts(Cue::Alongside)
                && (at == 1
                    || !matches!(words.word(at - 1), "that" | "and" | "so") && !words.is_at(at - 1, Cue::Person))
        })
        .find(|&at| {
            is_finite(words, at)
                || (words.is_at(0, Cue::Person) && words[at].verb.is_some())
                || words[at..]
                    .cue([Cue::Needs, Cue::Precedes])
                    .is_some_and(|(_, length)| length > 1 && words[at].has_form(VerbForm::Present))
        })
}

/// Where the participle stands in "the workers restarted", which leaves "have to be" unsaid.
pub fn gapped_participle(words: &[Token]) -> Option<usize> {
    let nouns = words.from(1).at_most(5).iter().take_while(|token| token.is_content()).count();
    let at = (2..=nouns).find(|&at| words[at].verb.is_some_and(|verb| verb.form == VerbForm::Past && verb.is_work))?;
    let ends_phrase = words.get(at + 1).is_none_or(|next| !next.is_content() && !next.is(Cue::Determiner));
    (words.is_at(0, Cue::Determiner) && ends_phrase).then_some(at)
}
