//! Finds where one clause ends and the next begins.

use super::opening::{self, ANY_MARK, Opening};
use super::verb::{self, Setting, is_imperative};
use crate::decompose::duration;
use crate::decompose::lexicon::{Cue, Form, Lexicon};
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};

/// What stands between a clause and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    /// Nothing: the sentence starts here, or a word such as "after" does the joining.
    None,
    Comma,
    And,
    /// A colon, a semicolon, a dash, "but" or "so".
    Break,
}

pub struct Piece<'t> {
    pub joint: Joint,
    pub opening: Opening<'t>,
    pub words: Words<'t>,
}

pub fn pieces<'t>(lexicon: &Lexicon, sentence: Words<'t>) -> Vec<Piece<'t>> {
    let mut pieces = Vec::new();
    let (mut rest, mut joint) = (sentence, Joint::None);
    while !rest.is_empty() {
        let opening = match opening::relation_at(rest).filter(|_| joint == Joint::None && !pieces.is_empty()) {
            Some(link) => Opening { length: link.said.len(), link: Some(link), ..Opening::default() },
            None => Opening::of(lexicon, rest.at_most(end_of_lone_mark(rest, joint).unwrap_or(rest.len()))),
        };
        let (end, next_joint) = Scan::new(lexicon, rest, opening, joint).find_end();
        pieces.push(Piece { joint, opening, words: &rest[..end] });
        (rest, joint) = (&rest[end..], next_joint);
    }
    pieces
}

/// In "A and B, in any order, then C" the mark between the commas belongs to what came before.
fn end_of_lone_mark(words: Words, joint: Joint) -> Option<usize> {
    let (_, length) = words.from(1).cue([Cue::Together, Cue::Exclusive, Cue::InOrder, Cue::Optional])?;
    let next = words.from(length + 1);
    (joint == Joint::Comma && next.word(0) == "," && next.from(1).starts([Cue::Then, Cue::Conjunction, Cue::Finally]))
        .then_some(length + 1)
}

/// What has been seen of the current clause.
struct Scan<'l, 't> {
    lexicon: &'l Lexicon,
    words: Words<'t>,
    opening: Opening<'t>,
    joint: Joint,
    is_command: bool,
    /// The form that a second verb joined by "and" would take, besides the base.
    echoed_form: Option<Form>,
    has_verb: bool,
    setting: Setting,
    /// Inside "that…" or "so that…", which describe and do not instruct.
    in_description: bool,
    in_purpose: bool,
}

impl<'l, 't> Scan<'l, 't> {
    fn new(lexicon: &'l Lexicon, words: Words<'t>, opening: Opening<'t>, joint: Joint) -> Self {
        let body = words.from(opening.length);
        let is_command =
            opening.link.is_none() && (opening.is_request() || is_imperative(lexicon, body, Setting::Start));
        let echoed_form = body
            .first()
            .and_then(|token| token.verb)
            .map(|verb| verb.form)
            .filter(|form| matches!(form, Form::Gerund | Form::Past));
        let has_verb = is_command || echoed_form.is_some();
        Self {
            lexicon,
            words,
            opening,
            joint,
            is_command,
            echoed_form,
            has_verb,
            setting: Setting::Terse,
            in_description: false,
            in_purpose: false,
        }
    }

    fn find_end(mut self) -> (usize, Joint) {
        if let Some(end) = end_of_lone_mark(self.words, self.joint) {
            return (end, Joint::Comma);
        }
        let mut at = self.opening.length + usize::from(self.opening.link.is_none());
        while at < self.words.len() {
            let (joint, length) = separator(&self.words[at..]);
            if length > 0 && at > 0 {
                if self.splits_at_separator(at, joint, length) {
                    return (at, joint);
                }
                if joint == Joint::Comma && self.has_verb {
                    self.setting = if self.setting == Setting::Terse { Setting::Full } else { self.setting };
                }
                at += length;
                continue;
            }
            if at > self.opening.length && self.splits_at_word(at) {
                return (at, Joint::None);
            }
            self.observe(at);
            at += self.words[at..].cue(ANY_MARK).filter(|_| self.is_closing_mark(at)).map_or(1, |(_, length)| length);
        }
        (self.words.len(), Joint::None)
    }

    fn observe(&mut self, at: usize) {
        let (token, next) = (&self.words[at], self.words.from(at + 1));
        let body = self.opening.length;
        if verb::is_finite(&self.words[body..], at - body) {
            self.has_verb = true;
        }
        if !self.is_command
            && at > body
            && (token.is([Cue::Be, Cue::Auxiliary]) || matches!(&*token.word, "be" | "been"))
        {
            let form = next.past(Cue::Adverb).first().and_then(|token| token.verb).map(|verb| verb.form);
            self.echoed_form = form.filter(|form| matches!(form, Form::Past | Form::Gerund)).or(self.echoed_form);
        }
        if self.words[at..].starts(Cue::Listing) && token.word != "like" {
            self.setting = Setting::Listing;
        } else if token.is(Cue::Determiner) && self.setting == Setting::Terse {
            self.setting = Setting::Full;
        }
        let verb_follows = next.first().is_some_and(|token| token.verb.is_some() || token.is_grammatical());
        let is_relative = matches!(&*token.word, "that" | "which" | "who")
            && at > body + 1
            && self.words[at - 1].is_content()
            && verb_follows;
        self.in_description |= is_relative;
        self.in_purpose |= token.word == "to"
            && self.is_command
            && next.first().is_some_and(|token| token.has_form(Form::Base) && !token.is(Cue::Compounding))
            && next.get(1).is_some_and(|token| !token.is_mark() && !token.is(Cue::Conjunction));
    }

    fn splits_at_separator(&mut self, at: usize, joint: Joint, length: usize) -> bool {
        let rest = &self.words[at..];
        let has_comma = rest[0].is_mark();
        let says_or = rest[..length].iter().any(|token| token.word == "or");
        if says_or {
            return rest.trimmed().starts(Cue::Fallback) || rest.from(length).starts([Cue::If, Cue::Fallback]);
        }
        let next = Opening::of(self.lexicon, rest);
        let body = rest.from(next.length);
        if rest[..length].last().is_some_and(|token| token.word == "so")
            && !has_comma
            && self.is_command
            && !next.marks.has(Cue::Then)
        {
            self.in_description = true;
            return false;
        }
        if has_comma {
            (self.in_description, self.in_purpose) = (false, false);
        }
        if rest[0].word == ";"
            || next.link.is_some()
            || next.marks.has([Cue::Then, Cue::Beforehand, Cue::Finally, Cue::Otherwise])
        {
            let asks_again = next.link.is_some_and(|link| link.cue == Cue::If)
                && !has_comma
                && self.words.from(self.opening.length).starts(Cue::AskingVerb)
                && self.words[..at].mentions(Cue::If);
            return !asks_again;
        }
        if next.is_request()
            || next.asks.has(Cue::Forbid) && (has_comma || next.length > length + 1)
            || next.has_subject
            || body.is_empty()
        {
            return true;
        }
        if has_comma && is_remark(body, joint == Joint::Break) {
            return true;
        }
        let setting = match () {
            () if joint == Joint::Break || !self.has_verb && has_comma && self.is_preface() || next.length > length => {
                Setting::Start
            }
            () if !self.is_command && self.opening.link.is_some() && has_comma => Setting::Start,
            () if at == self.opening.length + 1 && self.is_command => Setting::Start,
            () if !self.has_verb || (self.in_purpose || self.in_description) && !has_comma => Setting::Listing,
            () => self.setting,
        };
        if !has_comma && self.shares_inner_verb(at, body) {
            return false;
        }
        if is_imperative(self.lexicon, body, setting)
            || (body.first().is_some_and(|token| token.code().is_some())
                && self.words[at - 1].code().is_some()
                && at == self.opening.length + 1)
        {
            return true;
        }
        let echoes = self.echoed_form.is_some_and(|form| body[0].has_form(form))
            && (body[0].verb.is_some_and(|verb| verb.is_work) || body.is_at(1, [Cue::Determiner, Cue::Pronoun]));
        let may_state = self.has_verb || joint == Joint::Break || (has_comma && self.is_preface());
        let inside_check = self.is_command
            && !has_comma
            && (self.in_description || self.words.from(self.opening.length).starts(Cue::AskingVerb));
        echoes
            || (may_state && !inside_check && verb::subject_length(body).is_some())
            || (self.opening.link.is_some() && has_comma && self.has_verb)
    }

    /// "On Monday," or "After the release,": words that set the scene for a clause.
    fn is_preface(&self) -> bool {
        self.opening.link.is_some() || self.words.is_at(self.opening.length, Cue::Preposition)
    }

    /// "endpoints that read and write the table", "a script to fetch and parse the feed".
    fn shares_inner_verb(&self, at: usize, next: Words) -> bool {
        let is_bare_verb = at >= self.opening.length + 2
            && self.words[at - 1].has_form(Form::Base)
            && next.first().is_some_and(|token| token.has_form(Form::Base));
        let before = self.words.word(at.saturating_sub(2));
        is_bare_verb
            && (matches!(before, "that" | "which" | "can")
                || before == "to"
                    && self.words[at - 1].verb.is_some_and(|verb| verb.is_work)
                    && !self.words[at - 1].is(Cue::RehearsalPlace))
    }

    /// A mark that ends its clause: "after that" in "test it after that, and…".
    fn is_closing_mark(&self, at: usize) -> bool {
        let rest = &self.words[at..];
        rest.cue(ANY_MARK).is_some_and(|(_, length)| {
            rest.get(length).is_none_or(|next| {
                next.is_mark() || next.is(Cue::Conjunction) || next.aside().is_some() || next.word == "then"
            })
        })
    }

    fn splits_at_word(&self, at: usize) -> bool {
        let (rest, before) = (&self.words[at..], &self.words[at - 1]);
        let follows_article = matches!(&*before.word, "the" | "a" | "an");
        if follows_article || self.is_closing_mark(at) {
            return false;
        }
        let in_verb_group = before.is([Cue::Modal, Cue::Able, Cue::Be, Cue::Auxiliary]) || before.word == "to";
        if rest.word(0) == "then" && !in_verb_group
            || rest.starts(Cue::Then) && rest.word(0) == "followed" && self.is_command
        {
            return true;
        }
        if let Some(link) = opening::link_at(rest, false) {
            if link.said.word(0) == "without" {
                let is_negated = self.opening.asks.has(Cue::Forbid) || self.words[..at].at_most(12).mentions(Cue::Not);
                return is_negated
                    && rest.get(1).is_some_and(|next| next.has_form(Form::Gerund) || next.is(Cue::Determiner));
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
            && opening::relation_at(rest).is_some()
        {
            return true;
        }
        self.starts_unmarked_clause(at)
    }

    /// Whether the words so far agree with the verb at `at`: "the tests need", but not "the code block".
    fn could_be_subject(&self, at: usize) -> bool {
        let before = &self.words[at - 1];
        let agrees = !self.words[at].has_form(Form::Base)
            || before.is_plural()
            || before.is_number()
            || before.is([Cue::Modal, Cue::Able, Cue::Not, Cue::Adverb, Cue::ManyBack])
            || before.word == "to"
            || self.words[..at].at_most(8).mentions(Cue::Conjunction);
        agrees && !before.is(Cue::Person) && !self.words[self.opening.length].has_form(Form::Gerund)
            || agrees && self.words[at].has_form(Form::Present)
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
        if before.is([Cue::Question, Cue::Modal, Cue::Able, Cue::Person, Cue::Not, Cue::Conjunction])
            || matches!(&*before.word, "to" | "if" | "when")
            || self.in_description
        {
            return false;
        }
        if self.is_command {
            let runs_on = matches!([rest.word(0), rest.word(1)], ["it", "is"])
                || rest.word(0) == "its"
                    && rest.get(1).is_some_and(|next| next.has_form(Form::Gerund))
                    && before.is_content()
                    && at > self.opening.length + 2;
            let takes_clause =
                self.words[self.opening.length..at].at_most(12).mentions([Cue::AskingVerb, Cue::Question]);
            return runs_on && !takes_clause;
        }
        if !rest[0].is_grammatical() && !rest[0].has_form(Form::Base) {
            return false;
        }
        let next = Opening::of(self.lexicon, rest);
        if next.is_request() && rest.starts([Cue::Person, Cue::Courtesy])
            || next.is_request() && (rest.word(0) == "let" || rest.is_at(0, Cue::Able) && rest.word(1) == "you")
        {
            return !before.is([Cue::Be, Cue::Auxiliary]);
        }
        let body = rest.from(next.length);
        let subject_is_over = self.has_verb
            || before.is([Cue::Done, Cue::Day])
            || before.is_number()
            || self.opening.link.is_some() && body.is_at(1, [Cue::Determiner, Cue::Pronoun]);
        let has_ended = before.is([Cue::Done, Cue::Success, Cue::Failure])
            || before.has_form(Form::Past)
            || body.is_at(1, [Cue::Determiner, Cue::Pronoun]);
        let follows_verb_group = before.is([Cue::Be, Cue::Auxiliary, Cue::Determiner, Cue::Adverb])
            || self.words.word(at.wrapping_sub(2)) == "the" && before.is(Cue::Success);
        self.is_preface()
            && subject_is_over
            && has_ended
            && !follows_verb_group
            && next.link.is_none()
            && !rest[0].is([Cue::Done, Cue::Success])
            && body.first().is_some_and(|token| token.verb.is_some() && token.word != "back")
            && is_imperative(self.lexicon, body, Setting::Terse)
    }
}

/// The marks and conjunctions at the start, and what they amount to.
fn separator(words: &[Token]) -> (Joint, usize) {
    let (mut joint, mut length) = (Joint::None, 0);
    for token in words.at_most(4).iter().filter(|token| token.is_mark() || token.is_word()) {
        joint = match (words.word(length), joint) {
            ("," | "，", Joint::None) => Joint::Comma,
            (";" | ":" | "—" | "…" | "|" | "→" | "but" | "so", _) => Joint::Break,
            ("+", _) if token.spaced => Joint::And,
            ("and" | "or" | "plus", Joint::Break) => Joint::Break,
            ("and" | "or" | "plus", _) => Joint::And,
            _ => break,
        };
        length += 1;
    }
    (joint, length)
}

/// A remark on the clause before: ", which takes an hour", "- 2h", ", owner: Sam".
fn is_remark(words: Words, is_set_off: bool) -> bool {
    let part = &words[..words
        .at_most(12)
        .iter()
        .take_while(|token| !matches!(&*token.word, "," | ";") && token.aside().is_none())
        .count()];
    let is_owner = matches!(part.trimmed(), [only] if only.text.starts_with('@') || only.is(Cue::GivenName) && is_set_off)
        || part.starts(Cue::Owned) && !matches!(part.word(0), "by" | "who");
    duration::whole(part).is_some()
        || is_owner
        || (words.word(0) == "which"
            && words.from(1).past(Cue::Adverb).starts([Cue::Needs, Cue::Precedes, Cue::Modal, Cue::Able, Cue::Be]))
}
