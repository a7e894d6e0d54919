//! Walks the blocks and records what the text says: its intents, its groups, and how it ties them together.

mod background;
mod context;
mod document;
mod group;
mod item;
mod lead_in;
mod prose;
mod remark;

use std::collections::HashMap;
use std::ops::Range;

pub use document::{Part, Position, of_document};
use group::title_cues;
pub use lead_in::says_any_order;

use super::blocks::{Block, BlockRole, ListItem};
use super::clause::{self, ClauseLink, Marks};
use super::intent::Intent;
use super::lexicon::{Cue, Cues, Lexicon};
use super::sentences::sentences;
use super::steps;
use super::words::{Words, WordsExt};
use crate::plan::{Issue, Span};

/// How far back a sentence looks for the task that it speaks of.
const LOOK_BACK: usize = 32;

/// Words that mean tasks: the intents that they add, or else the ones that they refer to.
#[derive(Clone, Debug)]
pub struct Mention<'t> {
    pub words: Words<'t>,
    pub intents: Range<usize>,
}

/// A phrase that relates a task to another: "after the build", "if it passes".
#[derive(Clone, Debug)]
pub struct Tie<'t> {
    pub link: ClauseLink<'t>,
    pub target: Mention<'t>,
    /// The link and its target as written.
    pub words: Words<'t>,
    pub leads: bool,
    /// Set off by brackets or a dash, so surely not part of the title.
    pub is_remark: bool,
}

#[derive(Clone, Debug)]
pub struct Statement<'t> {
    pub subject: Mention<'t>,
    pub marks: Marks<'t>,
    pub ties: Vec<Tie<'t>>,
    pub is_negated: bool,
    pub ban: Option<Ban>,
    /// It turns to another subject: "On the frontend, …".
    pub opens_topic: bool,
    /// The list that its step numbers count in.
    pub list: usize,
}

/// What a "don't" or a "hold off" means, where it is left out of the title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ban {
    /// One piece of work is put off.
    ForNow,
    /// "Never deploy without…" and "don't send anything until…" set a limit, and ask for nothing later.
    Rule,
}

/// Why a group or an item waits for everything above it.
#[derive(Clone, Copy, Debug)]
pub enum Sequence<'t> {
    Numbered,
    /// A procedure runs as written.
    Written,
    Heading(Words<'t>),
}

#[derive(Clone, Debug)]
pub enum OutlineEntry<'t> {
    /// A group begins.
    Open { sequence: Option<Sequence<'t>>, marks: Cues },
    /// The innermost open group ends.
    Close,
    /// A list item.
    Item { statement: Statement<'t>, sequence: Option<Sequence<'t>> },
    /// A sentence of prose.
    Sentence(Vec<Statement<'t>>),
    /// A sentence that orders steps by their numbers.
    Constraint { words: Words<'t>, list: usize },
}

#[derive(Debug, Default)]
pub struct List {
    pub steps: HashMap<usize, Range<usize>>,
    pub is_numbered: bool,
    last_number: usize,
}

#[derive(Debug, Default)]
pub struct TextOutline<'t> {
    pub intents: Vec<Intent>,
    pub entries: Vec<OutlineEntry<'t>>,
    pub lists: Vec<List>,
    pub notes: Vec<Words<'t>>,
    pub issues: Vec<Issue>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Opener {
    Heading {
        level: usize,
    },
    List {
        indent: usize,
        list: usize,
    },
    /// An item whose sub-items are steps.
    Parent {
        indent: usize,
        list: usize,
        number: usize,
    },
}

struct OpenGroup<'t> {
    opener: Opener,
    title: Words<'t>,
    first_intent: usize,
    /// `Background` and `Excluded`, and the marks that its title gives its items.
    cues: Cues,
    has_phases: bool,
    is_flattened: bool,
}

struct OutlineBuilder<'t> {
    lexicon: &'t Lexicon,
    outline: TextOutline<'t>,
    groups: Vec<OpenGroup<'t>>,
    max_depth: usize,
    /// Whether a top-level heading has named a phase.
    has_phases: bool,
    /// The list that a step number in prose refers to.
    main_list: usize,
    /// What "it" would mean here.
    antecedent: Vec<crate::decompose::token::Token<'t>>,
    /// What "do that" would mean here.
    undone: Option<clause::Imperative<'t>>,
    /// Whether the sentence after this one says that its parts are independent.
    has_independent_parts: bool,
    is_foreign: bool,
}

pub fn outline<'t>(
    lexicon: &'t Lexicon,
    blocks: &'t [Block<'t>],
    max_depth: usize,
    is_foreign: bool,
) -> TextOutline<'t> {
    let mut builder = OutlineBuilder::new(lexicon, max_depth, is_foreign);
    let mut at = 0;
    while let Some(block) = blocks.get(at) {
        let later = &blocks[at + 1..];
        at += 1 + match block.role {
            BlockRole::Heading { level } => builder.heading(level, &block.tokens),
            BlockRole::Item(item) => builder.list_item(item, &block.tokens, later),
            BlockRole::Paragraph => builder.paragraph(&block.tokens, later),
            BlockRole::Quotation => builder.quotation(&block.tokens),
        };
    }
    builder.close_while(|_| true);
    builder.outline
}

impl<'t> OutlineBuilder<'t> {
    fn new(lexicon: &'t Lexicon, max_depth: usize, is_foreign: bool) -> Self {
        Self {
            lexicon,
            outline: TextOutline::default(),
            groups: Vec::new(),
            max_depth,
            has_phases: false,
            main_list: 0,
            antecedent: Vec::new(),
            undone: None,
            has_independent_parts: false,
            is_foreign,
        }
    }

    /// A heading follows the ones before it once any of them has named a phase.
    fn phase(&mut self, name: Words<'t>, leads_on: bool) -> Option<Sequence<'t>> {
        let is_phase = leads_on
            || name.is_at(0, Cue::PhaseName)
            || name.first().is_some_and(|first| first.is_number())
            || (name.is_at(0, Cue::Phase) && name.len() > 1)
            || name.starts([Cue::Then, Cue::Finally])
            || (name.word(0) == "on" && name.is_at(1, Cue::Day))
            || name.last_cue([Cue::After, Cue::Before]).is_some();
        let has_phases = self.groups.last_mut().map_or(&mut self.has_phases, |group| &mut group.has_phases);
        *has_phases |= is_phase;
        has_phases.then_some(Sequence::Heading(name))
    }
}

/// Each of these reads one block, and gives the number of later blocks that it took with it.
impl<'t> OutlineBuilder<'t> {
    fn heading(&mut self, level: usize, title: Words<'t>) -> usize {
        self.close_while(|opener| !matches!(opener, Opener::Heading { level: outer } if outer < level));
        let clauses = clause::clauses(self.lexicon, title);
        // "Back up the data, then:" is a step of its own as well as a title.
        let leads_on = title.trimmed().last_cue(Cue::Then).is_some()
            || clauses.iter().skip(1).any(|clause| clause.marks.has(Cue::Then));
        if leads_on && clauses.iter().any(|clause| clause.action().is_some()) {
            self.sentence(title);
        }
        let name = title.trimmed();
        let cues = title_cues(name);
        let sequence = self.phase(name, leads_on).filter(|_| !cues.has([Cue::Meanwhile, Cue::Apart]));
        self.open(Opener::Heading { level }, title, sequence, cues);
        0
    }

    fn paragraph(&mut self, words: Words<'t>, later: &[Block]) -> usize {
        self.close_while(|opener| !matches!(opener, Opener::Heading { level } if level < super::blocks::MINOR_HEADING));
        let introduces = words.word(words.len().saturating_sub(1)) == ":"
            && later.first().is_some_and(|next| matches!(next.role, BlockRole::Item(_)));
        let mut sentences = sentences(words).peekable();
        while let Some(sentence) = sentences.next() {
            if introduces && sentences.peek().is_none() {
                self.heading(super::blocks::MINOR_HEADING, sentence);
            } else if self.inherited().has(Cue::Excluded) {
                self.note(sentence);
            } else if self.is_foreign {
                self.whole_item(sentence, None);
            } else if !self.constraint(sentence) {
                self.has_independent_parts =
                    sentences.peek().is_some_and(|next| lead_in::says_parts_are_independent(next));
                self.sentence(sentence);
            }
        }
        0
    }

    fn quotation(&mut self, words: Words<'t>) -> usize {
        self.note(words);
        0
    }

    fn list_item(&mut self, item: ListItem, words: Words<'t>, later: &'t [Block<'t>]) -> usize {
        if self.may_be_constraint(item, words) && self.constraint(words) {
            return 0;
        }
        self.close_while(|opener| match opener {
            Opener::Heading { .. } => false,
            Opener::List { indent, .. } => indent > item.indent,
            Opener::Parent { indent, .. } => indent >= item.indent,
        });
        let list = self.enter_list(item);
        let numbered = &mut self.outline.lists[list];
        numbered.last_number = item.number.unwrap_or(0).max(numbered.last_number + 1);
        let number = numbered.last_number;
        let sequence = (item.number.is_some() && !self.inherited().has(Cue::Together)
            || self.inherited().has(Cue::InOrder))
        .then_some(Sequence::Numbered);
        let is_under = |block: &&Block| matches!(block.role, BlockRole::Item(child) if child.indent > item.indent);
        let first_intent = self.outline.intents.len();
        let children = || later.iter().take_while(is_under);
        if !item.is_struck && children().take(item::MOST_NOTES).any(|child| self.is_step(child, words)) {
            self.open(
                Opener::Parent { indent: item.indent, list, number },
                words,
                sequence,
                title_cues(words.trimmed()),
            );
            return 0;
        }
        if let Some(length) = item.quoted.filter(|_| !item.is_struck) {
            self.quoted_item(&words[..length], &words[length..], sequence);
        } else if !item.is_struck && !words.trimmed().is_empty() {
            self.item(words, sequence, item.number.is_some());
        }
        let is_task = self.outline.intents.len() > first_intent;
        if is_task {
            children().for_each(|child| self.annotate_last(&child.tokens));
        }
        self.outline.lists[list].steps.insert(number, first_intent..self.outline.intents.len());
        if is_task { children().count() } else { 0 }
    }

    fn enter_list(&mut self, item: ListItem) -> usize {
        if let Some(Opener::List { list, .. }) = self.groups.last().map(|group| group.opener) {
            return list;
        }
        let is_outermost = !self.groups.iter().any(|group| matches!(group.opener, Opener::List { .. }));
        // A list that starts at 4 goes on from the one that ended at 3.
        let resumes = is_outermost
            && self
                .outline
                .lists
                .get(self.main_list)
                .is_some_and(|main| main.is_numbered && item.number == Some(main.last_number + 1));
        if !resumes {
            self.outline.lists.push(List { is_numbered: item.number.is_some(), ..List::default() });
        }
        let list = if resumes { self.main_list } else { self.outline.lists.len() - 1 };
        if is_outermost && (item.number.is_some() || !self.outline.lists[self.main_list].is_numbered) {
            self.main_list = list;
        }
        self.open(
            Opener::List { indent: item.indent, list },
            &[],
            resumes.then_some(Sequence::Numbered),
            Cues::default(),
        );
        list
    }

    /// A numbered item is a step, unless it is in a second list and names two steps of the first.
    fn may_be_constraint(&self, item: ListItem, words: Words) -> bool {
        let Some(number) = item.number else { return true };
        let restarts = self.outline.lists.get(self.main_list).is_some_and(|main| number == 1 && main.last_number > 1);
        let goes_on = matches!(self.outline.entries.last(), Some(OutlineEntry::Constraint { .. }));
        (restarts || goes_on) && steps::groups(words).iter().filter(|group| group.is_labelled).count() > 1
    }

    fn constraint(&mut self, sentence: Words<'t>) -> bool {
        let is_constraint = !self.outline.lists.is_empty() && steps::is_constraint(self.lexicon, sentence);
        if is_constraint {
            self.outline.entries.push(OutlineEntry::Constraint { words: sentence, list: self.main_list });
        }
        is_constraint
    }

    fn note(&mut self, words: Words<'t>) {
        if words.iter().any(|token| token.is_content()) {
            self.outline.notes.push(words);
        }
    }
}

/// The tokens of `words` that lie within the span.
fn within<'t>(words: Words<'t>, span: Span) -> Words<'t> {
    let rest = &words[words.partition_point(|token| token.end <= span.0)..];
    &rest[..rest.partition_point(|token| token.end <= span.1)]
}
