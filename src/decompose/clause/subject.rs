//! Requests that have a subject: "Sam will…", "the cache has to be cleared", "the last step is to…".

use super::link::wished_work;
use super::mood::{Force, Imperative, MoodReader};
use super::opening::Opening;
use super::verb::gapped_participle;
use crate::decompose::lexicon::{Cue, VerbForm, WordUsage, is_common};
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};
use crate::text::capitalised;

impl<'t> MoodReader<'t> {
    /// "Sam will…", "the cache has to be cleared", "the last step is to…".
    pub(super) fn with_subject(&self, body: Words<'t>, is_requested: bool) -> Option<Imperative<'t>> {
        if let Some(action) = self.asked_passive(body, is_requested) {
            return Some(action);
        }
        if let Some(action) = self.assigned(body) {
            return Some(action);
        }
        let subject_ends = |at: &usize| {
            body.word(at - 1) != "to" && body[*at..].starts([Cue::Modal, Cue::Able])
                || body[*at].is(Cue::Be)
                || matches!(body.word(*at), "needs" | "need" | "wants" | "want")
        };
        let at = (1..body.len().min(12)).find(subject_ends)?;
        let is_ordinal = (at == 2 || at == 3 && body.word(1) == "very")
            && matches!(body.word(at - 1), "first" | "second" | "third" | "next" | "last");
        let adverbs = body[..at].iter().rev().take_while(|token| token.is(Cue::Adverb) && !is_ordinal).count();
        let (subject, mut rest) = (&body[..at - adverbs], &body[at..]);
        if is_ordinal || subject.mentions(Cue::PlanNoun) || matches!(subject.word(0), "what" | "all") {
            let after = rest.past([Cue::Modal, Cue::Be]).past(Cue::Adverb);
            let after = after.from(usize::from(after.word(0) == "be"));
            let verb = after.from(usize::from(after.word(0) == "to"));
            if (after.word(0) == "to"
                || rest.word(1) == "to"
                || verb.first().is_some_and(|token| token.has_form(VerbForm::Gerund))
                || subject.word(subject.len() - 1) == "do")
                && verb.word(0) != "be"
            {
                let is_goal = subject.has_word(&["goal", "aim", "objective"]);
                return self.requested(verb, if is_goal { Force::Goal } else { Force::Asked });
            }
        }
        if subject.is_empty() || subject.is_at(0, Cue::Question) && subject.word(0) != "that" {
            return None;
        }
        if let Some(action) = self.wished(subject, rest.from(usize::from(rest.word(0) == "will")).past(Cue::Adverb)) {
            return Some(action);
        }
        let is_permission = rest.starts(Cue::Able);
        let is_forecast = matches!(rest.word(0), "will" | "would");
        let whole = rest.len();
        rest = rest.past([Cue::Modal, Cue::Able, Cue::Adverb]);
        let is_modal = rest.len() < whole;
        let is_denied = rest.is_at(0, Cue::Not);
        rest = rest.past([Cue::Not, Cue::Adverb]);
        let force = if is_permission || is_denied || (is_forecast && whole - rest.len() == 1) {
            Force::Permitted
        } else {
            Force::Asked
        };
        if matches!(rest.word(0), "needs" | "need" | "wants" | "want")
            || (is_permission && matches!(rest.word(0), "use" | "do"))
        {
            let gerund = rest.from(if rest.word(1) == "with" { 2 } else { 1 });
            return gerund.first()?.has_form(VerbForm::Gerund).then(|| self.action(gerund, subject, Force::Asked));
        }
        if is_modal && rest.word(0) == "go" && matches!(rest.word(1), "out" | "live") {
            let mut action = self.action(rest, subject, if force == Force::Asked { Force::Named } else { force });
            action.words[0] = rest[0].reworded(self.lexicon, if rest.word(1) == "out" { "send" } else { "put" });
            return Some(action);
        }
        if let Some(participle) = passive(rest).filter(|_| is_modal) {
            if force == Force::Asked
                && participle[0].word == "finished"
                && subject.iter().any(Token::is_content)
                && !subject.mentions(Cue::Step)
            {
                return Some(self.action(participle, subject, Force::Alluded));
            }
            return Some(self.action(participle, subject, if force == Force::Asked { Force::Named } else { force }))
                .filter(|_| !participle[0].is(Cue::Done));
        }
        let owner = person(subject)
            .filter(|_| is_modal && !is_denied && rest.first().is_some_and(|token| token.has_form(VerbForm::Base)))?;
        self.requested(rest, Force::Asked).map(|action| Imperative { owner: Some(owner), ..action })
    }

    /// "the page needs a redesign", "the README needs a new badge".
    fn wished(&self, subject: Words<'t>, rest: Words<'t>) -> Option<Imperative<'t>> {
        let work = rest.from(
            wished_work(rest)
                .filter(|_| !subject.mentions(Cue::Person) || subject.len() == 1 && subject.word(0) == "they")?,
        );
        if work[0].verb.is_some() {
            return Some(self.action(work, subject, Force::Named));
        }

        // "could do with a field added"
        if let Some(at) = gapped_participle(work) {
            let mut action = self.action(work[at..].at_most(1), &work[..at], Force::Asked);
            let mut receiver = self.action(work[at..].at_most(1), subject, Force::Asked).words;
            receiver[0] = work[at].reworded(self.lexicon, if work[at].base() == "add" { "to" } else { "for" });
            action.words.extend(receiver);
            return Some(action);
        }
        let mut action = self.action(rest.at_most(1), subject, Force::Asked);
        action.words[0] = rest[0].reworded(self.lexicon, "give");
        action.words.extend_from_slice(work);
        Some(action)
    }

    /// "could the logs be rotated?", "it would help if the errors were translated".
    fn asked_passive(&self, body: Words<'t>, is_requested: bool) -> Option<Imperative<'t>> {
        let is_question = matches!(body.word(0), "can" | "could");
        let words = body.from(usize::from(is_question));
        let length = words
            .at_most(8)
            .iter()
            .take_while(|token| token.is_content() && token.word != "be" || token.is([Cue::Determiner, Cue::OneBack]))
            .count();
        let participle = passive(words[length..].past([Cue::Courtesy, Cue::Adverb]))?;
        let is_work = participle[0].verb.is_some_and(|verb| verb.is_work) && !participle[0].is(Cue::Done);
        (length > 0 && is_work && (is_question || is_requested))
            .then(|| self.action(participle, &words[..length], Force::Asked))
    }

    /// "…and should be fixed", "then they must be compared", "needs changing": the subject came before.
    pub(super) fn without_subject(&self, body: Words<'t>, opening: &Opening) -> Option<Imperative<'t>> {
        let verb = match body.word(0) {
            "be" if opening.is_request() => passive(body)?,
            "need" | "needs"
                if body.get(1)?.has_form(VerbForm::Gerund) && !body.get(2).is_some_and(Token::is_content) =>
            {
                &body[1..]
            }
            _ => return None,
        };
        let force = if opening.asks.has(Cue::Able) { Force::Permitted } else { Force::Named };
        let mut action = self.action(verb, &[], force);
        let pronoun = if opening.is_plural || body.word(0) == "need" { "them" } else { "it" };
        action.words.insert(1, verb[0].reworded(self.lexicon, pronoun));
        (verb[0].verb?.is_work && !verb[0].is(Cue::Done) && (!opening.has_subject || opening.is_plural))
            .then_some(action)
    }

    /// "Fixing the leak comes first", "painting the wall" before "depends on": the subject is the work.
    pub(super) fn named_by_subject(&self, body: Words<'t>, is_whole: bool) -> Option<Imperative<'t>> {
        body.first()?
            .verb
            .filter(|verb| verb.form == VerbForm::Gerund && verb.is_work && body.is_at(1, Cue::Determiner))?;
        let predicate = (2..body.len()).find(|&at| {
            body[at..].starts([Cue::Modal, Cue::Able, Cue::Be]) || matches!(body.word(at), "comes" | "goes")
        });
        let only_places = |at: &usize| {
            body[*at..]
                .past([Cue::Modal, Cue::Able, Cue::Not, Cue::Adverb, Cue::Be, Cue::Done])
                .iter()
                .all(|token| token.word == "wait")
        };
        let end = match predicate {
            Some(_) => predicate.filter(only_places)?,
            None => is_whole.then_some(body.len())?,
        };
        Some(self.action(&body[..end], &[], Force::Named))
    }

    /// "the docs get updated", before "last" or "after the release".
    pub(super) fn scheduled_passive(&self, body: Words<'t>) -> Option<Imperative<'t>> {
        let at = body.at_most(6).iter().position(|token| matches!(&*token.word, "get" | "gets"))?;
        let (subject, participle) = (&body[..at], passive(&body[at..])?);
        let is_work = participle[0].verb?.is_work && !participle[0].is(Cue::Done);
        (is_work && subject.is_at(0, Cue::Determiner) && !subject.mentions(Cue::Not))
            .then(|| self.action(participle, subject, Force::Named))
    }

    /// "there is a typo that needs fixing", "we have a branch to delete".
    pub(super) fn left_to_do(&self, body: Words<'t>) -> Option<Imperative<'t>> {
        let exists = body.word(0) == "there" && body.is_at(1, Cue::Be)
            || matches!([body.word(0), body.word(1)], ["i" | "we" | "you", "have"]);
        let rest = body.from(2).past(Cue::Adverb);
        let rest = rest.from(usize::from(rest.word(0) == "got"));
        if !exists || !rest.is_at(0, Cue::Determiner) || rest.is_at(0, Cue::Not) {
            return None;
        }
        let (length, verb) = (2..rest.len().min(10)).find_map(|at| match [rest.word(at), rest.word(at + 1)] {
            ["that" | "which", "needs" | "need"] => Some((at, rest.from(at + 2)))
                .filter(|(_, verb)| verb.first().is_some_and(|verb| verb.has_form(VerbForm::Gerund))),
            ["to", _] => Some((at, rest.from(at + 1))).filter(|(_, verb)| {
                verb.first().is_some_and(|verb| verb.has_form(VerbForm::Base))
                    && verb.from(1).past(Cue::Particle).is_empty()
            }),
            _ => None,
        })?;
        let is_work = verb[0].verb.is_some_and(|verb| verb.is_work) && !verb.starts([Cue::PhaseVerb, Cue::AskingVerb]);
        (is_work && !rest[..length].mentions([Cue::Placeholder, Cue::Conjunction]))
            .then(|| self.action(verb, &rest[..length], Force::Asked))
    }

    /// What "I have not booked the train" or "we forgot to renew it" leaves undone.
    pub(super) fn undone(&self, body: Words<'t>) -> Option<Imperative<'t>> {
        let rest = body.from(body.cue(Cue::Person)?.1).past(Cue::Adverb);
        let verb = rest.from(rest.cue(Cue::Undone)?.1).past(Cue::Adverb);
        let end = verb.iter().position(|token| matches!(&*token.word, "yet" | "but")).unwrap_or(verb.len());
        verb[..end].first()?.verb.filter(|verb| verb.is_work).map(|_| self.action(&verb[..end], &[], Force::Asked))
    }

    /// "Sam to book the room", "Sam writes the copy", "@sam book the room".
    fn assigned(&self, body: Words<'t>) -> Option<Imperative<'t>> {
        let is_unnamed = |words: Words| {
            matches!([words.word(0), words.word(1)], ["one" | "another", ""] | ["the", "other"]) && words.len() < 3
        };
        let name = (1..=3).rev().find(|&length| {
            length < body.len() && (person(&body[..length]).is_some() || is_unnamed(&body[..length]))
        })?;
        let (owner, is_handle) = (person(&body[..name]), body[0].text.starts_with('@'));
        let body = &body[name - 1..];
        let rest = match body.get(1)? {
            next if next.word == "to" && owner.is_some() => &body[2..],
            next if next.verb.is_some_and(|verb| verb.is_work && verb.form == VerbForm::Present)
                && !next.is(Cue::Uses)
                && body.is_at(2, [Cue::Determiner, Cue::Pronoun, Cue::Particle]) =>
            {
                &body[1..]
            }
            _ if is_handle => body[1..].past([Cue::Courtesy, Cue::Able, Cue::Person]),
            _ => return None,
        };
        let is_verb = rest.first()?.verb.is_some_and(|verb| {
            matches!(verb.form, VerbForm::Base | VerbForm::Present) && (verb.is_work || verb.usage != WordUsage::Noun)
        });
        is_verb.then(|| Imperative { owner, ..self.action(rest, &[], Force::Asked) })
    }
}

/// From the participle on, where the words are "be cleared" or "is cleared".
pub(super) fn passive(words: Words<'_>) -> Option<Words<'_>> {
    let is_be = words.is_at(0, Cue::Be) || matches!(words.word(0), "be" | "been" | "get" | "gets");
    let rest = words.from(1).past(Cue::Adverb);
    let verb = rest.first()?.verb?;
    (is_be
        && (verb.form == VerbForm::Past
            || matches!(verb.base, "run" | "set" | "put" | "cut" | "read" | "split" | "shut" | "reset" | "rerun")))
    .then_some(rest)
}

/// The person or team that the words name.
pub fn person(words: &[Token]) -> Option<String> {
    // Capitals cannot tell, since any word has one at the start of a sentence.
    let is_name = |token: &Token| {
        let is_unknown = token.is_word() && token.phrases.is_empty() && !token.is_plural() && !is_common(&token.word);
        let is_rare_verb = token.verb.is_none_or(|verb| {
            verb.form == VerbForm::Base && !verb.is_work && verb.usage == WordUsage::Noun && token.word.len() < 5
        });
        !token.possessive && (token.is(Cue::GivenName) || is_unknown && is_rare_verb)
    };
    match words {
        [handle] if handle.text.starts_with('@') => Some(handle.text[1..].to_owned()),
        [name] if is_name(name) => {
            let endings = ["'s", "’s", "'ll", "’ll", "'S", "’S", "'LL", "’LL"];
            Some(endings.iter().find_map(|ending| name.text.strip_suffix(ending)).unwrap_or(name.text).to_owned())
        }
        [team, name] if team.word == "team" && (name.word.len() == 1 || is_name(name) || name.is(Cue::TeamName)) => {
            Some(capitalised(&words.written()))
        }
        [first, surname] if is_name(first) && is_name(surname) => Some(words.written()),
        [title, surname] | [title, _, surname]
            if title.is(Cue::Honorific) && surname.is_content() && (words.len() == 2 || words.word(1) == ".") =>
        {
            Some(words.written())
        }
        [one, and, other] if and.word == "and" && is_name(one) && (is_name(other) || other.word == "i") => {
            Some(words.written())
        }
        [.., last] if words.len() <= 4 && last.is(Cue::Role) && !words.mentions(Cue::Preposition) => {
            Some(capitalised(&words.from(usize::from(words.word(0) == "the")).written()))
        }
        _ => None,
    }
}
