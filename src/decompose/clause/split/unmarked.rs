//! Where a clause ends with no comma or conjunction to show it.

use super::Scan;
use crate::decompose::clause::link;
use crate::decompose::clause::opening::Opening;
use crate::decompose::clause::verb::{VerbContext, is_imperative};
use crate::decompose::lexicon::{Cue, VerbForm};
use crate::decompose::words::WordsExt;

impl Scan<'_, '_> {
    pub(super) fn splits_at_word(&self, at: usize) -> bool {
        let (rest, before) = (&self.words[at..], &self.words[at - 1]);
        let follows_article = matches!(&*before.word, "the" | "a" | "an");
        let sign_off = self.words.from(self.opening.length).cue(Cue::SignOff);
        let is_in_sign_off = sign_off.is_some_and(|(_, length)| at < self.opening.length + length);
        if follows_article || is_in_sign_off || self.is_closing_mark(at) {
            return false;
        }
        let in_verb_group = before.is([Cue::Modal, Cue::Able, Cue::Be, Cue::Auxiliary]) || before.word == "to";
        // "which Anna then approves"
        let parts_subject_from_verb = before.is([Cue::GivenName, Cue::Role])
            && self.words[..at].iter().rev().take(4).any(|token| matches!(&*token.word, "which" | "that"))
            && rest.get(1).is_some_and(|verb| verb.has_form(VerbForm::Present));
        if rest.word(0) == "then" && !in_verb_group && !parts_subject_from_verb
            || rest.starts(Cue::Then) && rest.word(0) == "followed" && self.is_command
        {
            return true;
        }
        // "Wait until it is measured to order the brackets."
        if self.opening.link.is_some_and(|link| link.said.word(0) == "wait")
            && before.word == "to"
            && at > self.opening.length + 3
            && !rest[0].is(Cue::Done)
            && is_imperative(self.lexicon, rest, VerbContext::Full)
        {
            return true;
        }
        if let Some(link) = link::link_at(rest, false) {
            if link.said.word(0) == "without" {
                let is_negated = self.opening.asks.has(Cue::Forbid) || self.words[..at].at_most(12).mentions(Cue::Not);
                return is_negated
                    && rest.get(1).is_some_and(|next| {
                        next.has_form(VerbForm::Gerund)
                            || next.is(Cue::Determiner)
                            || !self.is_command && next.is_content()
                    });
            }
            let asks = link.said.len() == 1
                && matches!(link.said.word(0), "if" | "when")
                && self.asks_whether(at)
                && !(link.cue == Cue::After && rest.at_most(8).mentions(Cue::Done));
            return !asks
                && (!self.in_description
                    || rest.at_most(10).mentions(Cue::Done)
                    || link.cue == Cue::Reason
                    || self.words.from(self.opening.length).starts(Cue::AskingVerb));
        }
        if !self.is_command
            && !self.in_description
            && !self.is_preface()
            && self.could_be_subject(at)
            && !self.words[at.saturating_sub(4)..].at_most(10).mentions(Cue::Independent)
            && link::relation_at(rest).is_some()
            && link::wished_work(rest).is_none()
        {
            return true;
        }
        self.starts_unmarked_clause(at)
    }

    /// Whether the words so far agree with the verb at `at`: "the tests need", but not "the code block".
    fn could_be_subject(&self, at: usize) -> bool {
        let before = &self.words[at - 1];
        let agrees = !self.words[at].has_form(VerbForm::Base)
            || before.is_plural()
            || before.is_number()
            || before.is([Cue::Modal, Cue::Able, Cue::Not, Cue::Adverb, Cue::ManyBack])
            || before.word == "to"
            || self.words[..at].at_most(8).mentions(Cue::Conjunction);
        agrees && !before.is(Cue::Person) && !self.words[self.opening.length].has_form(VerbForm::Gerund)
            || agrees && self.words[at].has_form(VerbForm::Present)
            || before.is(Cue::Be)
    }

    /// "check if…", "let me know when…": the clause is the verb's object.
    fn asks_whether(&self, at: usize) -> bool {
        (at.saturating_sub(3)..at).any(|verb| {
            self.words[verb..at].cue(Cue::AskingVerb).is_some_and(|(_, length)| {
                self.words[verb + length..at].iter().all(|token| matches!(&*token.word, "me" | "us"))
            })
        })
    }

    /// A new clause with no comma before it, as in a hurried message.
    fn starts_unmarked_clause(&self, at: usize) -> bool {
        let (rest, before) = (&self.words[at..], &self.words[at - 1]);
        let follows_that = before.word == "that" && !self.is_command && rest.starts(Cue::Person);
        if follows_that && self.opening.link.is_some() && at > self.opening.length + 2 {
            return self.words[at - 2].verb.is_some()
                && !self.words[at - 2..].starts(Cue::AskingVerb)
                && Opening::of(self.lexicon, rest).is_request();
        }
        let is_reported = follows_that && self.opening.link.is_none();
        if is_reported && rest.from(1).past(Cue::Adverb).starts(Cue::Modal) {
            return !matches!(rest.from(1).past(Cue::Adverb).word(0), "will" | "would");
        }
        if before.is([Cue::Question, Cue::Modal, Cue::Able, Cue::Person, Cue::Not, Cue::Conjunction])
            || matches!(&*before.word, "to" | "if" | "when")
            || self.in_description
        {
            return false;
        }
        if self.is_command {
            let runs_on = matches!([rest.word(0), rest.word(1)], ["it", "is"])
                || rest.word(0) == "its"
                    && rest.get(1).is_some_and(|next| next.has_form(VerbForm::Gerund))
                    && before.is_content()
                    && at > self.opening.length + 2;
            let takes_clause =
                self.words[self.opening.length..at].at_most(12).mentions([Cue::AskingVerb, Cue::Question]);
            return runs_on && !takes_clause;
        }
        let may_ask = rest.starts([Cue::Person, Cue::Courtesy, Cue::Able]) || rest.word(0) == "let";
        if !rest[0].is_grammatical() && !rest[0].has_form(VerbForm::Base) || !may_ask && !self.is_preface() {
            return false;
        }
        let next = Opening::of(self.lexicon, rest);
        if next.is_request() && rest.starts([Cue::Person, Cue::Courtesy])
            || next.is_request() && (rest.word(0) == "let" || rest.is_at(0, Cue::Able) && rest.word(1) == "you")
        {
            return !before.is([Cue::Be, Cue::Auxiliary]);
        }
        let body = rest.from(next.length);
        // "if it does just merge it", "if not roll back"
        let condition = &self.words[self.opening.length..at];
        if self.opening.link.is_some_and(|link| link.cue == Cue::If)
            && condition.len() == 2
            && condition[0].is([Cue::OneBack, Cue::ManyBack])
            && matches!(condition.word(1), "does" | "do")
            && !rest[0].is([Cue::Success, Cue::Failure, Cue::Not])
        {
            return is_imperative(self.lexicon, body, VerbContext::Full);
        }
        let subject_is_over = self.has_verb
            || before.is([Cue::Done, Cue::Day])
            || before.is_number()
            || before.is([Cue::Success, Cue::Failure])
                && at == self.opening.length + 1
                && self.opening.link.is_some_and(|link| link.said.word(0) == "on")
            || self.opening.link.is_some() && body.is_at(1, [Cue::Determiner, Cue::Pronoun]);
        let has_ended = before.is([Cue::Done, Cue::Success, Cue::Failure])
            || before.has_form(VerbForm::Past)
            || body.is_at(1, [Cue::Determiner, Cue::Pronoun]);
        let follows_verb_group = before.is([Cue::Be, Cue::Auxiliary, Cue::Determiner, Cue::Adverb])
            || matches!(&*before.word, "be" | "been" | "being")
            || self.words.word(at.wrapping_sub(2)) == "the" && before.is(Cue::Success);
        self.is_preface()
            && subject_is_over
            && has_ended
            && !follows_verb_group
            && next.link.is_none()
            && (!rest[0].is([Cue::Done, Cue::Success])
                || before.is(Cue::Success) && matches!(rest.word(0), "go" | "start" | "finish" | "begin"))
            && body.first().is_some_and(|token| token.verb.is_some() && token.word != "back")
            && is_imperative(self.lexicon, body, VerbContext::Terse)
    }
}
