//! The outline of a document, whose steps and groups are known already.

use super::group::title_cues;
use super::remark::Remarks;
use super::{List, Opener, OutlineBuilder, OutlineEntry, Sequence, TextOutline, Tie};
use crate::decompose::clause;
use crate::decompose::lexicon::{Cue, Cues, Lexicon};
use crate::decompose::sentences::sentences;
use crate::decompose::steps;
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};

/// A longer step is taken as it stands, since the sentence rules are for short requests.
const LONGEST_PARSED_STEP: usize = 18;

/// How a step or a group stands to what is above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// It waits for what is above it.
    InOrder,
    /// Its words and custom decide.
    Open,
}

pub enum Part<T> {
    /// A group begins. `number` is its place in a numbered list.
    Open {
        title: T,
        number: Option<usize>,
        position: Position,
        is_parallel: bool,
    },
    Close,
    /// It gives exactly one task. Its `details` may hold a size, an owner or an order.
    Step {
        words: T,
        details: Vec<T>,
        number: Option<usize>,
        position: Position,
    },
    /// A sentence outside the steps, which may order them by number.
    Note(T),
}

pub fn of_document<'t>(lexicon: &'t Lexicon, parts: &'t [Part<Vec<Token<'t>>>], max_depth: usize) -> TextOutline<'t> {
    let mut builder = OutlineBuilder::new(lexicon, max_depth, false);
    let mut numbers = Vec::new();
    builder.open_part(&[], None, Cues::default());
    for part in parts {
        match part {
            Part::Open { title, number, position, is_parallel } => {
                let mut cues = title_cues(title.trimmed());
                cues.remove([Cue::Background, Cue::Excluded]);
                cues.add(if *is_parallel { Cue::Together.into() } else { Cues::default() });
                let phase = if title.is_empty() { None } else { builder.phase(title.trimmed(), false) };
                let sequence =
                    builder.sequence(*number, *position).or(phase).filter(|_| !cues.has([Cue::Meanwhile, Cue::Apart]));
                numbers.push((*number, builder.outline.intents.len()));
                builder.open_part(title, sequence, cues);
            }
            Part::Close => {
                builder.groups.pop();
                builder.outline.entries.push(OutlineEntry::Close);
                if let Some((number, first)) = numbers.pop() {
                    builder.count_step(number, first);
                }
            }
            Part::Step { words, details, number, position } => builder.step(words, details, *number, *position),
            Part::Note(words) => _ = builder.constraint(words),
        }
    }
    builder.outline.entries.push(OutlineEntry::Close);
    builder.outline
}

impl<'t> OutlineBuilder<'t> {
    fn open_part(&mut self, title: Words<'t>, sequence: Option<Sequence<'t>>, cues: Cues) {
        self.outline.lists.push(List::default());
        self.open(Opener::List { indent: 0, list: self.outline.lists.len() - 1 }, title, sequence, cues);
    }

    fn sequence(&self, number: Option<usize>, position: Position) -> Option<Sequence<'t>> {
        let cues = self.inherited();
        let is_in_order = position == Position::InOrder && !cues.has(Cue::Together) || cues.has(Cue::InOrder);
        is_in_order.then_some(if number.is_some() { Sequence::Numbered } else { Sequence::Written })
    }

    /// Records the intents from `first` on as the next step of the innermost list.
    fn count_step(&mut self, number: Option<usize>, first: usize) {
        let Some(Opener::List { list, .. }) = self.groups.last().map(|group| group.opener) else { return };
        let end = self.outline.intents.len();
        if !self.outline.lists[self.main_list].is_numbered && (number.is_some() || self.main_list == 0) {
            self.main_list = list;
        }
        let list = &mut self.outline.lists[list];
        list.is_numbered |= number.is_some();
        list.last_number = number.unwrap_or(list.last_number + 1);
        list.steps.insert(list.last_number, first..end);
    }

    fn step(&mut self, words: Words<'t>, details: &'t [Vec<Token<'t>>], number: Option<usize>, position: Position) {
        let (first, sequence) = (self.outline.intents.len(), self.sequence(number, position));
        if let Some(Opener::List { list, .. }) = self.groups.last().map(|group| group.opener) {
            self.outline.lists[list].is_numbered |= number.is_some();
        }
        self.antecedent.clear();
        let (entries, notes) = (self.outline.entries.len(), self.outline.notes.len());
        let is_quoted = words.first().is_some_and(|first| first.text.starts_with(['"', '“']));
        if words.len() <= LONGEST_PARSED_STEP
            && !is_quoted
            && !words.at_most(4).mentions([Cue::Forbid, Cue::Hold])
            && sentences(words).count() == 1
            && (position == Position::Open || self.places_itself(words))
        {
            self.item(words, sequence, number.is_some());
        }
        let title =
            self.outline.intents.get(first..).filter(|new| new.len() == 1).map(|new| new[0].task.title.to_lowercase());
        let keeps = |title: String| {
            words
                .iter()
                .filter(|token| token.is([Cue::Not, Cue::Forbid]))
                .all(|not| title.contains(&not.text.to_lowercase()))
        };
        if !title.is_some_and(keeps) {
            self.outline.intents.truncate(first);
            self.outline.entries.truncate(entries);
            self.literal_item(words, sequence);
        }
        self.outline.notes.truncate(notes);
        let mut remarks = Remarks::default();
        for detail in details {
            let mut own = Remarks::default();
            if self.read_remarks(detail, &mut own) && own.notes.is_empty() && own.ties.iter().all(names_step) {
                self.read_remarks(detail, &mut remarks);
            }
        }
        if self.inherited().has(Cue::Optional) {
            remarks.marks.cues.add(Cue::Optional);
        }
        if let Some(OutlineEntry::Item { statement, .. }) = self.outline.entries[entries..].last_mut() {
            remarks.apply(statement, &mut self.outline.intents);
            if position == Position::InOrder {
                // A procedure runs as written, so a loose "after merging" stays words.
                for tie in statement.ties.extract_if(.., |tie| {
                    !(names_step(tie) || is_outcome(tie) || tie.link.cue == Cue::Alongside && is_beside(words))
                }) {
                    self.outline.intents[first].task.title += &format!(" ({})", tie.words.trimmed().written());
                }
                statement.marks.cues.remove([Cue::First, Cue::Foremost, Cue::Beforehand, Cue::AtEnd, Cue::Finally]);
            }
        }
        self.count_step(number, first);
    }

    /// Whether a step's own words take it out of the written order, or give it an owner or another way.
    fn places_itself(&self, words: Words<'t>) -> bool {
        let has_sign =
            words.mentions([Cue::Always, Cue::Otherwise, Cue::Fallback, Cue::Optional, Cue::Step, Cue::GivenName])
                || is_beside(words)
                || words.starts([Cue::If, Cue::Unless]) && words.mentions([Cue::Success, Cue::Failure])
                || words.windows(2).any(|pair| pair[0].is([Cue::After, Cue::Before]) && pair[1].is_number())
                || words.first().is_some_and(|first| first.text.starts_with('@'));
        has_sign
            && clause::clauses(self.lexicon, words).iter().any(|clause| {
                is_beside(words)
                    || clause.marks.has([Cue::Always, Cue::Otherwise, Cue::Optional])
                    || clause.action().is_some_and(|action| action.owner.is_some())
                    || clause.link.is_some_and(|link| {
                        link.cue == Cue::Fallback
                            || link.cue == Cue::If && is_about_outcome(clause.body)
                            || !steps::groups(clause.body).is_empty()
                    })
            })
    }
}

/// In a procedure, "run it in the background" is no leave to start early.
fn is_beside(words: Words) -> bool {
    words.word(0) == "while"
        || words.has_word(&["parallel", "meanwhile", "meantime", "alongside", "concurrently", "simultaneously"])
}

fn names_step(tie: &Tie) -> bool {
    !steps::groups(tie.target.words).is_empty()
}

fn is_outcome(tie: &Tie) -> bool {
    matches!(tie.link.cue, Cue::If | Cue::Unless) && is_about_outcome(tie.target.words)
}

/// "it fails", "the tests pass".
fn is_about_outcome(words: Words) -> bool {
    words.len() <= 5 && words.mentions([Cue::Success, Cue::Failure])
}
