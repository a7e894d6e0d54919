//! Decides what a clause does (asks, forbids, states) and puts what it asks for into the imperative.

use super::opening::Opening;
use super::subject::{passive, person};
use super::verb::{self, VerbContext, is_imperative};
use crate::decompose::lexicon::{Cue, Lexicon, VerbForm, is_common};
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};

/// How sure it is that an action is a task of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    /// Plainly requested: always a task.
    Asked,
    /// A wish for a thing, which the next sentence may spell out.
    Wanted,
    /// A call for help with a goal, whose steps may follow.
    Goal,
    /// Allowed or held back ("it can be sent once…"): a task only with such a condition, and if none is like it.
    Permitted,
    /// Named in passing ("before deploying"): a task unless another has the same verb and object.
    Named,
    /// Alluded to ("once the PR is reviewed"): a task unless the words fit another at all.
    Alluded,
}

#[derive(Clone, Debug)]
pub struct Imperative<'t> {
    /// The verb in its base form, then the rest.
    pub words: Vec<Token<'t>>,
    pub force: Force,
    pub owner: Option<String>,
    /// The subject of a passive, which a second participle shares.
    pub patient: Words<'t>,
}

#[derive(Clone, Debug)]
pub enum Mood<'t> {
    /// Asks for something.
    Acts(Imperative<'t>),
    /// Forbids something, which "until" turns into a task.
    Forbids(Option<Imperative<'t>>),
    /// Gives background.
    States,
    /// Courtesy, or nothing at all.
    Idle,
}

pub struct MoodReader<'t> {
    pub lexicon: &'t Lexicon,
}

impl<'t> MoodReader<'t> {
    pub fn main(&self, opening: &Opening, body: Words<'t>) -> Mood<'t> {
        let is_signature =
            opening.length > 0 && matches!(body, [name] if name.is(Cue::GivenName) && name.verb.is_some());
        if is_signature || body.iter().all(|token| token.is_mark() || token.aside().is_some()) {
            return Mood::Idle;
        }
        let leaves_alone = matches!(body.word(0), "leave" | "keep")
            && (body.last_cue(Cue::Untouched).is_some() || body.word(0) == "keep" && !self.is_known_phrase(body));
        if opening.asks.has(Cue::Forbid) || leaves_alone {
            return Mood::Forbids(self.requested(body, Force::Named).filter(|_| !leaves_alone));
        }
        let force = match () {
            () if opening.asks.has(Cue::Help) => Force::Goal,
            () if opening.asks.has([Cue::Hold, Cue::Able]) => Force::Named,
            () => Force::Asked,
        };
        let action = (self.caused(body, opening.is_request() || !opening.has_subject && body.is_at(1, Cue::Pronoun)))
            .or_else(|| self.without_subject(body, opening))
            .or_else(|| self.wanted(body, opening))
            .or_else(|| opening.is_request().then(|| self.requested(body, force)).flatten())
            .or_else(|| {
                (opening.takes_past && body[0].verb.is_some_and(|verb| verb.form == VerbForm::Past && verb.is_work))
                    .then(|| self.action(body, &[], force))
            })
            .or_else(|| {
                (is_imperative(self.lexicon, body, VerbContext::Start) || is_command(body))
                    .then(|| self.action(body, &[], force))
            })
            .or_else(|| {
                opening.marks.has([Cue::Then, Cue::First, Cue::Finally]).then(|| self.gerund(body, force)).flatten()
            })
            .or_else(|| self.nominal(opening, body))
            .or_else(|| self.left_to_do(body))
            .or_else(|| self.with_subject(body, opening.is_request()));
        action.map_or(Mood::States, Mood::Acts)
    }

    /// The action that a clause after "before" or "once" names.
    pub fn linked(&self, cue: Cue, said: Words, body: Words<'t>) -> Mood<'t> {
        let action = match cue {
            Cue::Fallback => Some(self.action(body.past([Cue::Filler, Cue::Courtesy]), &[], Force::Asked))
                .filter(|action| !action.words.is_empty()),
            Cue::If | Cue::Reason => None,
            _ if said.word(0) == "having" => self.named(body.past(Cue::Adverb), Force::Named),
            _ => self.timed(cue, said, body),
        };
        action.map_or(Mood::States, Mood::Acts)
    }

    fn timed(&self, cue: Cue, said: Words, body: Words<'t>) -> Option<Imperative<'t>> {
        let body = body.from(usize::from(matches!(body.word(0), "also" | "first" | "actually")));
        if body.first()?.has_form(VerbForm::Gerund) && verb::subject_length(body).is_none() && !body.is_at(1, Cue::Done)
        {
            let is_bare = body.len() == 1 && (cue == Cue::Alongside || said.word(0) == "when");
            return self.named(body, Force::Named).filter(|_| !is_bare && said.word(0) != "when");
        }
        if let Some((_, length)) = body.cue(Cue::Person).filter(|_| body.word(0) != "they") {
            let rest = body.from(length).past([Cue::Auxiliary, Cue::Be, Cue::Adverb, Cue::Able]);
            let is_simple = rest.len() + length == body.len();
            // "after we upgraded" tells what happened, "when you click" what happens, and "until I say" gives leave.
            if matches!(rest.first()?.base(), "say" | "tell") && body.word(0) == "i"
                || is_simple && (said.word(0) == "when" || rest.first()?.has_form(VerbForm::Past))
                || rest.first()?.has_form(VerbForm::Present) && !is_simple
            {
                return None;
            }
            let is_phase = rest.first().is_some_and(|token| token.is(Cue::Done));
            return match rest.get(1) {
                Some(next) if is_phase && next.has_form(VerbForm::Gerund) => self.named(&rest[1..], Force::Named),
                _ if is_phase && !self.is_known_phrase(rest) => None,
                _ => self.named(rest, Force::Named),
            };
        }
        let subject = &body[..verb::subject_length(body)
            .or_else(|| body.iter().position(|token| token.verb.is_some_and(|verb| verb.form == VerbForm::Present)))?];
        let rest = body.from(subject.len()).past([Cue::Auxiliary, Cue::Adverb, Cue::Able]);
        let is_work = |words: Words| {
            words.first().is_some_and(|token| {
                token.verb.is_some_and(|verb| verb.is_work) && !token.is([Cue::Done, Cue::Success, Cue::Failure])
            })
        };
        if let Some(owner) = person(subject) {
            let rest = rest.past(Cue::Be);
            return self
                .named(rest, Force::Named)
                .filter(|_| is_work(rest) && rest.len() > 1)
                .map(|action| Imperative { owner: Some(owner), ..action });
        }
        let participle = passive(rest).filter(|participle| {
            is_work(participle) && said.word(0) != "when" && subject.iter().any(Token::is_content)
        })?;
        Some(self.action(participle, subject, if cue == Cue::Before { Force::Named } else { Force::Alluded }))
    }

    fn named(&self, words: Words<'t>, force: Force) -> Option<Imperative<'t>> {
        let first = words.first().filter(|token| token.verb.is_some() && !token.is_grammatical())?;
        let base = [first.reworded(self.lexicon, first.verb?.base)];
        let is_idle = base.starts([Cue::Passing, Cue::Stative]) && !self.is_known_phrase(words);
        (!is_idle).then(|| self.action(words, &[], if base.starts(Cue::PhaseVerb) { Force::Alluded } else { force }))
    }

    /// After "please" or "we need to", any word that could be a verb is one.
    pub(super) fn requested(&self, body: Words<'t>, force: Force) -> Option<Imperative<'t>> {
        let first = body.first().filter(|token| token.is_word())?;
        if first.word == "know" {
            let is_broad = force == Force::Asked && matches!(body.word(1), "about" | "more");
            let mut action = self.action(body, &[], if is_broad { Force::Wanted } else { force });
            action.words.splice(..1, ["find", "out"].map(|word| first.reworded(self.lexicon, word)));
            return Some(action);
        }
        let is_verb = match first.verb {
            _ if first.is_grammatical() => is_imperative(self.lexicon, body, VerbContext::Start),
            Some(verb) => matches!(verb.form, VerbForm::Base | VerbForm::Gerund),
            None => force != Force::Goal && !first.is_plural() && body.len() > 1,
        };
        (is_verb && !verb::is_stative(body)).then(|| self.action(body, &[], force))
    }

    /// "Start with a review of the logs": the work is named by a noun.
    fn nominal(&self, opening: &Opening, body: Words<'t>) -> Option<Imperative<'t>> {
        if !matches!(&*opening.marks.said.last()?.word, "with" | "to" | "onto") || verb::subject_length(body).is_some()
        {
            return None;
        }
        let noun = body.past(Cue::Determiner);
        if noun.first()?.verb.is_some_and(|verb| verb.is_work && verb.form == VerbForm::Base)
            && !noun.get(1).is_some_and(Token::is_content)
            && (noun.word(1) == "of" || matches!(body.word(0), "a" | "an"))
        {
            let mut action = self.action(noun, &[], Force::Asked);
            if noun.word(1) == "of" {
                action.words.remove(1);
            }
            return Some(action);
        }
        let words = [body[0].reworded(self.lexicon, "do")].into_iter().chain(body.iter().cloned()).collect();
        Some(Imperative { words, force: Force::Alluded, owner: None, patient: &[] })
    }

    fn gerund(&self, body: Words<'t>, force: Force) -> Option<Imperative<'t>> {
        (body.first()?.has_form(VerbForm::Gerund) && verb::subject_length(body).is_none())
            .then(|| self.action(body, &[], force))
    }

    /// "get rate limiting added", "I want the logs archived".
    pub fn caused(&self, body: Words<'t>, is_request: bool) -> Option<Imperative<'t>> {
        let wisher = (1..body.len().min(4)).find(|&at| person(&body[..at]).is_some() || body[at - 1].is(Cue::Audience));
        let wish = wisher.and_then(|at| match [body.word(at), body.word(at + 1)] {
            ["asked" | "asks", "for"] | ["would", "like"] => Some(at + 2),
            ["wants" | "want" | "needs", _] => Some(at + 1),
            _ => None,
        });
        let length = match body.cue(Cue::Want).map(|(_, length)| length).or(wish) {
            Some(length) => length + usize::from(body.word(length) == "for"),
            None if matches!(body.word(0), "get" | "getting")
                || matches!(body.word(0), "have" | "having") && is_request =>
            {
                1
            }
            None => return None,
        };
        let rest = body.from(length);
        let nouns = rest
            .iter()
            .take(6)
            .take_while(|token| token.is_content() || token.is([Cue::Determiner, Cue::Pronoun]) || token.word == "to")
            .count();
        let at = (1..nouns).find(|&at| {
            rest[at].has_form(VerbForm::Past)
                && !rest[at - 1].is(Cue::Determiner)
                && rest.get(at + 1).is_none_or(|next| !next.is_content())
        })?;
        let patient = &rest[..if rest.word(at - 1) == "be" { at.saturating_sub(2) } else { at }];
        let is_work = rest[at].verb.is_some_and(|verb| verb.is_work)
            && !matches!(rest.word(at), "called" | "done" | "related" | "used");
        (is_work && !patient.is_empty() && !patient.has_word(&["to"]))
            .then(|| self.action(&rest[at..], patient, Force::Asked))
    }

    /// "we need a login page": the verb is left unsaid.
    fn wanted(&self, body: Words<'t>, opening: &Opening) -> Option<Imperative<'t>> {
        let (_, length) =
            body.cue(Cue::Want).filter(|_| opening.has_subject || matches!(body.word(0), "need" | "what" | "all"))?;
        let object = Some(body.from(length)).filter(|object| object.iter().any(Token::is_content))?;
        let verb = if body.word(length - 1) == "for" { "find" } else { "get" };
        let words = [body[0].reworded(self.lexicon, verb)].into_iter().chain(object.iter().cloned()).collect();
        Some(Imperative { words, force: Force::Wanted, owner: None, patient: &[] })
    }

    /// Puts the verb in its base form, and a passive's subject after it as its object.
    pub fn action(&self, words: Words<'t>, patient: Words<'t>, force: Force) -> Imperative<'t> {
        let mut imperative = words.to_vec();
        if let Some((first, verb)) =
            words.first().and_then(|first| Some((first, first.verb?))).filter(|(_, verb)| verb.form != VerbForm::Base)
        {
            imperative[0] = first.reworded(self.lexicon, verb.base);
        }
        let object = patient.iter().enumerate().map(|(index, token)| match &*token.word {
            "they" | "these" | "those" if patient.len() == 1 => token.reworded(self.lexicon, "them"),
            _ if index == 0 => {
                let known = !token.phrases.is_empty()
                    && !token.is([Cue::GivenName, Cue::Software, Cue::ApiLayer, Cue::ScreenLayer])
                    || token.verb.is_some()
                    || is_common(token.word.trim_end_matches('s'));
                Token { spaced: true, lowered: known || token.is_grammatical(), ..token.clone() }
            }
            _ => token.clone(),
        });
        if !patient.is_empty() {
            let particle = usize::from(words.is_at(1, Cue::Particle) && patient.iter().any(Token::is_content));
            imperative.splice(1 + particle..1 + particle, object);
        }
        Imperative { words: imperative, force, owner: None, patient }
    }

    fn is_known_phrase(&self, words: Words) -> bool {
        let known = words.first().map_or(&[][..], |first| self.lexicon.verbs_from(first.base()));
        known.iter().any(|phrase| phrase.rest.first().is_some_and(|second| second == words.word(1)))
    }
}

fn is_command(words: Words) -> bool {
    words.first().is_some_and(|token| token.code().is_some()) && words[1..].iter().all(|token| token.aside().is_some())
}
