//! Remarks on a task: its length, its owner, what it waits for, another way to do it.

use super::{Mention, OutlineBuilder, Statement, Tie, says_any_order};
use crate::decompose::clause::{self, Clause, Marks, Mood};
use crate::decompose::duration;
use crate::decompose::intent::Intent;
use crate::decompose::lexicon::Cue;
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};
use crate::plan::{Alternative, Estimate, Task};

/// Brackets that hold more words than this are a note, not part of the title.
const LONGEST_KEPT_ASIDE: usize = 4;
/// Longer words after a comma are a remark, and not one more task to wait for.
const LONGEST_LISTED_NAME: usize = 3;

#[derive(Default)]
pub struct Remarks<'t> {
    pub estimate: Option<Estimate>,
    pub owner: Option<String>,
    pub alternative: Option<Alternative>,
    pub marks: Marks<'t>,
    pub ties: Vec<Tie<'t>>,
    pub notes: Vec<String>,
}

impl<'t> Remarks<'t> {
    pub fn apply_to_task(&self, task: &mut Task) {
        task.estimate = self.estimate.unwrap_or(task.estimate);
        task.owner = self.owner.clone().or(task.owner.take());
        task.alternative = self.alternative.clone().or(task.alternative.take());
        task.optional |= self.marks.has(Cue::Optional);
        task.notes.extend(self.notes.iter().cloned());
    }

    pub fn apply(self, statement: &mut Statement<'t>, intents: &mut [Intent]) {
        intents[statement.subject.intents.clone()].iter_mut().for_each(|intent| self.apply_to_task(&mut intent.task));
        statement.marks.merge(self.marks);
        statement.ties.extend(self.ties);
    }

    /// Takes the words if they are a length of time or an owner.
    pub fn take_fact(&mut self, words: &[Token]) -> bool {
        if let Some(size) = duration::whole(words) {
            self.estimate = Some(Estimate::Stated(size));
        } else if let Some(size) = duration::whole(words.from(1)).filter(|_| words.word(0) == "guess") {
            self.estimate = Some(Estimate::Guessed(size.length()));
        } else if let Some(name) = owner(words) {
            self.owner = Some(name);
        } else {
            return false;
        }
        true
    }
}

/// "@sam", "Sam", "owner: the data team".
pub fn owner(words: &[Token]) -> Option<String> {
    let words = words.trimmed();
    let name = words.past(Cue::Owned).trimmed();
    let is_labelled = name.len() < words.len() && words.word(0) != "by";
    match name {
        [first, ..] if first.text.starts_with('@') || first.is(Cue::GivenName) => clause::person(name),
        [_] | [_, _] | [_, _, _] if is_labelled => Some(name.written()),
        _ => None,
    }
}

impl<'t> OutlineBuilder<'t> {
    /// Moves the remarks out of an imperative, and leaves its title.
    pub(super) fn take_remarks(
        &self,
        words: &[Token<'t>],
        source: Words<'t>,
        remarks: &mut Remarks<'t>,
    ) -> Vec<Token<'t>> {
        let mut title = Vec::with_capacity(words.len());
        for token in words {
            let inner = token.aside().and_then(|_| super::within(source, [token.clone()].span()).first()?.aside());
            match inner {
                Some(inner) if token.spaced && self.read_remarks(inner, remarks) => {}
                Some(inner)
                    if token.spaced
                        && words.len() > 1
                        && (inner.len() > LONGEST_KEPT_ASIDE || clause::subject_length(inner).is_some()) =>
                {
                    remarks.notes.push(inner.written())
                }
                _ => title.push(token.clone()),
            }
        }
        let opens_fact = |title: &[Token], at: usize| {
            matches!(title.word(at), "~" | "takes" | "taking")
                || title[at].text.starts_with('@') && title[at - 1].is_content() && at > 1
        };
        while let Some(at) = (title.len().saturating_sub(7).max(1)..title.len())
            .find(|&at| opens_fact(&title, at) && remarks.take_fact(&title[at..]))
        {
            title.truncate(at - usize::from(at > 1 && title[at - 1].is(Cue::Question)));
        }
        if title.len() < words.len() {
            let (kept, marks) = clause::closing(&title);
            let (length, cues, said) = (kept.len(), marks.cues, super::within(source, marks.said.span()));
            remarks.marks.merge(Marks { cues, said });
            title.truncate(length.max(1));
        }
        title
    }

    /// Reads the words as remarks. If any part is one, the other parts become notes.
    pub(super) fn read_remarks(&self, words: Words<'t>, remarks: &mut Remarks<'t>) -> bool {
        if remarks.take_fact(words) {
            return true;
        }
        if let [fact @ .., last] = words
            && let Some(inner) = last.aside().filter(|_| remarks.take_fact(fact))
        {
            if !self.read_remarks(inner, remarks) {
                remarks.notes.push(inner.written());
            }
            return true;
        }
        let mut rest = words;
        let (mut any, mut notes) = (false, Vec::new());
        while !rest.is_empty() {
            let goes_on = |at: usize| {
                rest.from(at + 1).past([Cue::Conjunction, Cue::Step]).first().is_some_and(Token::is_number)
                    && duration::leading(rest.from(at + 1)).is_none()
            };
            // "after the text, the photos and the prices"
            let lists_on = |at: usize| {
                let next = rest.from(at + 1).past(Cue::Conjunction);
                let length = next.iter().take_while(|token| !token.is_mark() && !token.is(Cue::Conjunction)).count();
                let item = &next[..length];
                rest.word(at) == ","
                    && rest.starts([Cue::After, Cue::Needs])
                    && (1..=LONGEST_LISTED_NAME).contains(&length)
                    && item
                        .iter()
                        .enumerate()
                        .all(|(at, token)| token.is_content() || at == 0 && token.is(Cue::Determiner))
                    && !item.mentions([Cue::Day, Cue::GivenName])
                    && !Remarks::default().take_fact(item)
                    && !self.read_order(item, &mut Remarks::default())
            };
            let end = (0..rest.len())
                .find(|&at| matches!(rest.word(at), "," | ";" | "|" | "—") && !goes_on(at) && !lists_on(at))
                .unwrap_or(rest.len());
            let part = &rest[..end];
            if remarks.take_fact(part) || self.read_order(part, remarks) {
                any = true;
            } else {
                notes.push(part.written());
            }
            rest = rest.from(end + 1);
        }
        remarks.notes.extend(notes.into_iter().filter(|note| any && !note.is_empty()));
        any
    }

    /// "after 2", "optional", "it needs the schema", "or else use the mirror".
    fn read_order(&self, words: Words<'t>, remarks: &mut Remarks<'t>) -> bool {
        let words = words.trimmed();
        if words.starts(Cue::Independent)
            && words.cue(Cue::Independent).is_some_and(|(_, length)| length == words.len())
        {
            remarks.marks.merge(Marks { cues: Cue::Independent.into(), said: words });
            return true;
        }
        if says_any_order(words) && words.at_most(3).mentions([Cue::ManyBack, Cue::AllBack]) {
            remarks.marks.merge(Marks { cues: Cue::Together.into(), said: words });
            return true;
        }
        let clauses = clause::clauses(self.lexicon, words);
        let is_filler = |clause: &Clause| {
            clause.body.iter().all(|token| token.is_grammatical() || token.is([Cue::Done, Cue::RunningVerb]))
        };
        let is_remark = |clause: &Clause| clause.link.is_some_and(|link| link.cue != Cue::Reason) || is_filler(clause);
        let says_something =
            clauses.iter().any(|clause| clause.link.is_some() || clause.marks.cues != Default::default());
        if !says_something || !clauses.iter().all(is_remark) {
            return false;
        }
        let is_negated =
            clauses.iter().any(|clause| clause.link.is_none() && (clause.is_held || clause.body.mentions(Cue::Not)));
        for clause in &clauses {
            remarks.marks.merge(clause.marks);
            match clause.link {
                Some(link) if link.cue == Cue::Fallback => remarks.alternative = self.alternative(clause),
                Some(link) => {
                    let link =
                        clause::ClauseLink { cue: if is_negated { negated(link.cue) } else { link.cue }, ..link };
                    let target = Mention { words: clause.body, intents: 0..0 };
                    remarks.ties.push(Tie { link, target, words, leads: false, is_remark: true });
                }
                None => {}
            }
        }
        true
    }

    pub(super) fn alternative(&self, clause: &Clause<'t>) -> Option<Alternative> {
        let Mood::Acts(action) = &clause.mood else { return None };
        let mut words = action.words.clone();
        if words[0].code().is_none() && !clause::opens_request(self.lexicon, &words) {
            words[0].spaced = true;
            words.insert(0, words[0].reworded(self.lexicon, "use"));
        }
        let task = Intent::new(self.lexicon, &words, action.force).task;
        Some(Alternative { run: task.work.command().map(str::to_owned), title: task.title })
    }
}

/// What a link means after "not": "not before" is "after".
pub fn negated(link: Cue) -> Cue {
    match link {
        Cue::Before | Cue::Until => Cue::After,
        Cue::Alongside => Cue::NotWith,
        Cue::Needs | Cue::Precedes => Cue::Independent,
        Cue::Unless => Cue::If,
        Cue::If => Cue::Unless,
        other => other,
    }
}
