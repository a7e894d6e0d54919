//! Verbs that share an object, and objects that each get the verb.

use super::object;
use crate::decompose::clause::{Clause, Joint, Mood, subject_length};
use crate::decompose::duration;
use crate::decompose::lexicon::{Cue, WordUsage};
use crate::decompose::token::Token;
use crate::decompose::words::WordsExt;

/// An object longer than this is not repeated for each verb, nor a verb for more objects than this.
const MOST_SHARED: usize = 24;

/// "Build and test the app": a bare verb takes the object of the verb after it.
pub fn share_objects(clauses: &mut [Clause]) {
    for index in (1..clauses.len()).rev() {
        let [.., bare, next] = &mut clauses[..=index] else { continue };
        let same_role = bare.link.is_some() == next.link.is_some() && (next.link.is_none() || next.continues);
        let (Mood::Acts(action), Some(donor)) = (&mut bare.mood, next.action()) else { continue };
        let is_bare = action.words[0].is_word() && action.words[1..].iter().all(|token| token.is(Cue::Particle));
        let shared = donor.words[1..].past(Cue::Particle);
        let is_object = !object(shared).is_empty() || shared.is_at(0, Cue::Pronoun);
        // In "lint, write docs" the comma parts two steps; in "lint, build and test the CLI" it does not.
        let is_series = next.joint == Joint::And && !next.whole[0].is_mark()
            || donor.words.len() > next.body.len()
            || shared.is_at(0, Cue::Determiner) && next.joint == Joint::And;
        let is_idiom = donor.words.starts(Cue::LightVerb)
            && !matches!(shared.word(0), "the" | "it" | "them" | "a" | "an")
            || matches!(
                donor.words.word(0),
                "get" | "have" | "take" | "give" | "tell" | "let" | "notify" | "inform" | "ping" | "watch"
            );
        if same_role && is_bare && is_object && is_series && !is_idiom && shared.len() <= MOST_SHARED {
            let place = Token { start: action.words.span().1, ..action.words[0].clone() };
            action.words.extend(
                shared.iter().filter(|token| token.aside().is_none()).map(|token| token.moved_keeping_space(&place)),
            );
        }
    }
}

/// "Deploy to EU and US" as one imperative for each object, or nothing where there is no list.
pub fn distributed<'t>(words: &[Token<'t>]) -> Vec<Vec<Token<'t>>> {
    let mut words = words.to_vec();
    if let Some(each) = words.iter().position(|token| matches!(&*token.word, "each" | "both")).filter(|&at| at > 0) {
        match words.word(each + 1) {
            "of" => drop(words.drain(each..each + 2)),
            _ if words.word(each - 1) == "," => drop(words.drain(each - 1..)),
            _ => drop(words.remove(each)),
        }
    }

    let parts: Vec<&[Token]> = words.split(is_separator).filter(|part| !part.is_empty()).collect();
    let [first, middle @ .., last] = &parts[..] else { return Vec::new() };
    if parts
        .iter()
        .skip(1)
        .any(|part| subject_length(part).is_some() && part.is_at(0, [Cue::Role, Cue::Person, Cue::GivenName]))
    {
        return Vec::new();
    }
    let second = middle.first().unwrap_or(last);
    let opens_item = |at: &usize| match &second[0] {
        lead if lead.is(Cue::Preposition) => first[*at].word == lead.word,
        lead if lead.is(Cue::Determiner) && first.mentions(Cue::Determiner) => first[*at].is(Cue::Determiner),
        _ => *at == 1 || first[*at - 1].is_grammatical(),
    };
    let Some(start) = (1..first.len()).rev().find(opens_item).filter(|_| parts.len() <= MOST_SHARED) else {
        return Vec::new();
    };
    let (prefix, first) = first.split_at(start);
    let has_own_tail = first[1..].mentions(Cue::Preposition);
    let mut end = (1..last.len()).find(|&at| last[at].is(Cue::Preposition) && !has_own_tail).unwrap_or(last.len());
    // "the web and worker services": the last noun belongs to every item.
    let shares_head = end > first.len()
        && last[end - 1].is_plural()
        && !first[first.len() - 1].is_plural()
        && !last[0].is(Cue::Determiner);
    end -= usize::from(shares_head);
    let mut suffix = last[end..].to_vec();
    if let Some(head) = suffix.first_mut().filter(|head| shares_head && !head.word.ends_with("ies")) {
        head.text = head.text.strip_suffix('s').unwrap_or(head.text);
    }
    let items: Vec<&[Token]> = [first].into_iter().chain(middle.iter().copied()).chain([&last[..end]]).collect();
    let imperative = |(index, item): (usize, &&[Token<'t>])| {
        let borrowed = |tokens: &[Token<'t>], is_own: bool| -> Vec<Token<'t>> {
            tokens
                .iter()
                .map(|token| if is_own { token.clone() } else { token.moved_keeping_space(&item[0]) })
                .collect()
        };
        [borrowed(prefix, index == 0), item.to_vec(), borrowed(&suffix, index + 1 == items.len())].concat()
    };
    items.iter().enumerate().map(imperative).collect()
}

/// "Fix three bugs: A, B and C" or "train two models (A, B)" as the verb with each thing that is listed.
pub fn enumerated<'t>(words: &[Token<'t>]) -> Option<Vec<Vec<Token<'t>>>> {
    let at = words.iter().position(|token| token.word == ":" || token.aside().is_some())?;
    let list = words[at].aside().unwrap_or(&words[at + 1..]);
    let items: Vec<&[Token]> = list.split(is_separator).filter(|item| !item.is_empty()).collect();
    let verb = &words[..1 + usize::from(words.is_at(1, Cue::Particle))];
    let is_counted =
        object(words.from(verb.len())).last().is_some_and(Token::is_plural) || words.word(verb.len()) == "each";
    let are_things = items.iter().all(|item| subject_length(item).is_none() && duration::whole(item).is_none());
    let with_verb = |item: &[Token<'t>]| {
        let mut item = item.to_vec();
        item[0].spaced = true;
        [verb.iter().map(|token| token.moved_to(&item[0])).collect(), item].concat()
    };
    (is_counted && are_things && (2..=MOST_SHARED).contains(&items.len()))
        .then(|| items.into_iter().map(with_verb).collect())
}

fn is_separator(token: &Token) -> bool {
    matches!(&*token.word, "," | "and") && !token.is_literal()
}

/// Removes a word of order from among the objects: "update A and, separately, B".
pub fn take_mark_among_objects(clause: &mut Clause) {
    let Mood::Acts(action) = &mut clause.mood else { return };
    let words = &action.words[..];
    let words = words.at_most(2 * MOST_SHARED);
    let is_list = |token: &Token| {
        token.word == "and" && token.is_word() || token.aside().is_some_and(|inner| inner.has_word(&[","]))
    };
    let Some(and) = words.iter().position(is_list).filter(|_| clause.link.is_none() && words.word(0) != "make") else {
        return;
    };
    let place = (1..words.len()).find_map(|at| {
        let (_, length) = words[at..].cue([Cue::Together, Cue::Meanwhile])?;
        let is_set_off = at == and + 2 && words.word(at - 1) == "," && words.word(at + length) == ",";
        let is_adverb = length > 1 || words[at].word.ends_with("ly");
        match () {
            () if is_set_off => Some(at - 1..at + length + 1),
            () => {
                let goes_on = words.get(at + length).is_some_and(|next| {
                    next.is(Cue::Preposition) || next.word == ":" || at + length == and && next.aside().is_some()
                });
                let is_purpose = words[..at].windows(2).any(|pair| {
                    (pair[0].word == "to" || pair[0].is(Cue::Question))
                        && pair[1].verb.is_some_and(|verb| verb.usage == WordUsage::Verb)
                });
                (is_adverb && goes_on && !is_purpose && words[at..].starts(Cue::Together)).then_some(at..at + length)
            }
        }
    });
    if let Some(place) = place {
        action.words.drain(place);
        clause.marks.cues.add(Cue::Together);
    }
}
