//! Finds where one clause ends and the next begins.

mod unmarked;

use super::link;
use super::opening::{ANY_MARK, Opening};
use super::verb::{self, VerbContext, is_imperative};
use crate::decompose::duration;
use crate::decompose::lexicon::{Cue, Lexicon, VerbForm};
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
        let opening = match link::relation_at(rest).filter(|_| joint == Joint::None && !pieces.is_empty()) {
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
    echoed_form: Option<VerbForm>,
    has_verb: bool,
    context: VerbContext,
    /// Inside "that…" or "so that…", which describe and do not instruct.
    in_description: bool,
    in_purpose: bool,
    /// Whether a participle has named work to be done: "has to be cleared", "get it fixed".
    is_passive: bool,
}

impl<'l, 't> Scan<'l, 't> {
    fn new(lexicon: &'l Lexicon, words: Words<'t>, opening: Opening<'t>, joint: Joint) -> Self {
        let body = words.from(opening.length);
        let is_command =
            opening.link.is_none() && (opening.is_request() || is_imperative(lexicon, body, VerbContext::Start));
        let echoed_form = body
            .first()
            .and_then(|token| token.verb)
            .map(|verb| verb.form)
            .filter(|form| matches!(form, VerbForm::Gerund | VerbForm::Past));
        let has_verb =
            is_command || echoed_form.is_some() || joint == Joint::And && verb::gapped_participle(body).is_some();
        Self {
            lexicon,
            words,
            opening,
            joint,
            is_command,
            echoed_form,
            has_verb,
            context: VerbContext::Terse,
            in_description: false,
            in_purpose: false,
            is_passive: false,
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
                    self.context = if self.context == VerbContext::Terse { VerbContext::Full } else { self.context };
                }
                at += length;
                continue;
            }
            let is_size = || at == self.opening.length + 1 && duration::whole(self.words.from(at - 1)).is_some();
            if at > self.opening.length && self.splits_at_word(at) && !is_size() {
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
            self.echoed_form =
                form.filter(|form| matches!(form, VerbForm::Past | VerbForm::Gerund)).or(self.echoed_form);
        }
        if matches!(&*token.word, "need" | "needs") && next.first().is_some_and(|next| next.has_form(VerbForm::Gerund))
        {
            self.echoed_form = Some(VerbForm::Gerund);
        }
        self.is_passive |= token.verb.is_some_and(|verb| verb.form == VerbForm::Past && verb.is_work)
            && !next.first().is_some_and(Token::is_content)
            && (self.echoed_form == Some(VerbForm::Past)
                || self.words[body..].starts(Cue::Want)
                || matches!(self.words.word(body), "get" | "have")
                || self.words[body..at].at_most(4).has_word(&["wants"]));
        self.echoed_form = self.echoed_form.or(self.is_passive.then_some(VerbForm::Past));
        if self.words[at..].starts(Cue::Listing) && token.word != "like" {
            self.context = VerbContext::Listing;
        } else if token.is(Cue::Determiner) && self.context == VerbContext::Terse {
            self.context = VerbContext::Full;
        }
        let verb_follows = next.first().is_some_and(|token| token.verb.is_some() || token.is_grammatical());
        let is_relative = matches!(&*token.word, "that" | "which" | "who")
            && at > body + 1
            && self.words[at - 1].is_content()
            && verb_follows;
        self.in_description |= is_relative;
        self.in_purpose |= token.word == "to"
            && self.is_command
            && next.first().is_some_and(|token| token.has_form(VerbForm::Base) && !token.is(Cue::Compounding))
            && next.get(1).is_some_and(|token| !token.is_mark() && !token.is(Cue::Conjunction));
    }

    fn splits_at_separator(&mut self, at: usize, joint: Joint, length: usize) -> bool {
        let rest = &self.words[at..];
        let has_comma = rest[0].is_mark();
        let says_or = rest[..length].has_word(&["or"]);
        if says_or {
            return rest.trimmed().starts(Cue::Fallback) || rest.from(length).starts([Cue::If, Cue::Fallback]);
        }
        let next = Opening::of(self.lexicon, rest);
        let body = rest.from(next.length);
        if rest[..length].last().is_some_and(|token| token.word == "so")
            && !has_comma
            && self.is_command
            && !next.marks.has(Cue::Then)
            && !(next.is_request()
                && !next.asks.has(Cue::Able)
                && matches!(rest.word(length), "let" | "please" | "can" | "could"))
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
        let context = match () {
            () if joint == Joint::Break || !self.has_verb && has_comma && self.is_preface() || next.length > length => {
                VerbContext::Start
            }
            () if !self.is_command && self.opening.link.is_some() && has_comma => VerbContext::Start,
            () if at == self.opening.length + 1 && self.is_command => VerbContext::Start,
            () if !self.has_verb || (self.in_purpose || self.in_description) && !has_comma => VerbContext::Listing,
            () => self.context,
        };
        if !has_comma && self.shares_inner_verb(at, body) {
            return false;
        }
        if is_imperative(self.lexicon, body, context)
            || (body.first().is_some_and(|token| token.code().is_some())
                && self.words[at - 1].code().is_some()
                && at == self.opening.length + 1)
        {
            return true;
        }
        let echoes = self.echoed_form.is_some_and(|form| body[0].has_form(form))
            && (body[0].verb.is_some_and(|verb| verb.is_work) || body.is_at(1, [Cue::Determiner, Cue::Pronoun]));
        let lists_work = rest[0].word == ":"
            && !self.is_command
            && body[0].has_form(VerbForm::Gerund)
            && body.is_at(1, Cue::Determiner);
        if lists_work || self.is_passive && verb::gapped_participle(body).is_some() {
            return true;
        }
        let may_state = self.has_verb || joint == Joint::Break || (has_comma && self.is_preface());
        let inside_check = self.is_command
            && !has_comma
            && (self.in_description || self.words.from(self.opening.length).starts(Cue::AskingVerb));
        echoes
            || (may_state && !inside_check && verb::subject_length(body).is_some())
            || (self.opening.link.is_some() && has_comma && self.has_verb)
    }

    /// An opening phrase with no verb: "On Monday,", "After the release,".
    fn is_preface(&self) -> bool {
        self.opening.link.is_some() || self.words.is_at(self.opening.length, Cue::Preposition)
    }

    /// "endpoints that read and write the table", "a script to fetch and parse the feed".
    fn shares_inner_verb(&self, at: usize, next: Words) -> bool {
        let is_bare_verb = at >= self.opening.length + 2
            && self.words[at - 1].has_form(VerbForm::Base)
            && next.first().is_some_and(|token| token.has_form(VerbForm::Base));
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
