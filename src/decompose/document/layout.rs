//! Orders a document's steps, by handing them to the layers that order every outline.

use std::ops::Range;

use super::references::References;
use super::section::Role;
use super::step::{Form, Found, Step};
use super::text::sentences;
use super::title::{Labelled, title};
use crate::decompose::lexicon::Lexicon;
use crate::decompose::order::{self, Ordered};
use crate::decompose::outline::{self, Part, Position};
use crate::decompose::token::tokens;
use crate::plan::Origin;

/// A longer sentence is no remark on a step, such as its size or owner.
const LONGEST_REMARK: usize = 60;
const LONGEST_CONSTRAINT: usize = 200;

/// What orders the steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ordering {
    /// A procedure.
    AsWritten,
    /// The dependencies that the steps give, and nothing else.
    Stated,
    /// Numbers and phases, and elsewhere what is customary.
    Loose,
}

impl Ordering {
    pub fn of(found: &Found, references: &References, is_procedure: bool) -> Self {
        let has_parallel_marks = found.steps.iter().any(|step| Labelled::of(step.words).is_parallel);
        let mut placed: Vec<usize> = references.links.iter().map(|link| link.later).collect();
        placed.dedup();
        let has_ids = found.steps.iter().any(|step| {
            let labelled = Labelled::of(step.words);
            labelled.id.is_some_and(|id| !id.contains('-')) || labelled.number.is_some()
        });
        match () {
            () if !has_parallel_marks && !placed.is_empty() && 3 * placed.len() >= found.steps.len() => Self::Stated,
            () if is_procedure || has_ids => Self::AsWritten,
            () => Self::Loose,
        }
    }
}

/// The words of every part, one after another, so that tokens have a text to point into.
#[derive(Default)]
struct Page {
    text: String,
    parts: Vec<Part<Range<usize>>>,
    /// Where each step's words start.
    starts: Vec<usize>,
}

impl Page {
    fn write(&mut self, words: &str) -> Range<usize> {
        self.text.extend([words, "\n"]);
        self.text.len() - words.len() - 1..self.text.len() - 1
    }

    fn step(&mut self, step: &Step, title: &str, position: Position) {
        self.starts.push(self.text.len());
        let words = self.write(title);
        let own = step.text.into_iter().flat_map(|text| sentences(Labelled::of(&text.plain).words).into_iter().skip(1));
        let below = step.details().map(|text| &*text.plain);
        let details =
            own.chain(below).filter(|detail| detail.len() <= LONGEST_REMARK).map(|detail| self.write(detail)).collect();
        self.parts.push(Part::Step { words, details, number: step.number, position });
    }
}

/// Tasks and edges for the steps, and the step that each task came from. Spans are those of the steps.
pub fn ordered(
    lexicon: &Lexicon,
    found: &Found,
    titles: &[String],
    ordering: Ordering,
    max_depth: usize,
) -> (Ordered, Vec<Option<usize>>) {
    let page = page(found, titles, ordering);
    let words = |range: &Range<usize>| tokens(lexicon, &page.text, range.clone());
    let parts: Vec<_> = (page.parts.iter())
        .map(|part| match *part {
            Part::Open { ref title, number, position, is_parallel } => {
                Part::Open { title: words(title), number, position, is_parallel }
            }
            Part::Close => Part::Close,
            Part::Step { words: ref own, ref details, number, position } => {
                Part::Step { words: words(own), details: details.iter().map(words).collect(), number, position }
            }
            Part::Note(ref note) => Part::Note(words(note)),
        })
        .collect();
    let outline = outline::of_document(lexicon, &parts, max_depth);
    let mut ordered = order::order(lexicon, outline.intents, &outline.entries, &outline.lists);
    ordered.issues.extend(outline.issues);
    let step_at = |at: usize| page.starts.partition_point(|&start| start <= at).saturating_sub(1);
    let mut steps = Vec::new();
    for task in &mut ordered.tasks {
        let step = step_at(task.span.map_or(0, |span| span.0));
        task.span = found.steps.get(step).map(|step| step.span);
        steps.push(Some(step).filter(|_| task.origin == Origin::Stated));
    }
    for issue in &mut ordered.issues {
        issue.span = found.steps.get(step_at(issue.span.map_or(0, |span| span.0))).map(|step| step.span);
    }
    (ordered, steps)
}

fn page(found: &Found, titles: &[String], ordering: Ordering) -> Page {
    let mut page = Page::default();
    let (mut open, mut in_parallel_run): (Vec<usize>, bool) = (Vec::new(), false);
    for (step, own_title) in found.steps.iter().zip(titles) {
        let path = found.path(step.place);
        let is_free = ordering == Ordering::Stated || step.place.role == Role::Actions;
        let position = |number: Option<usize>| match ordering {
            _ if is_free => Position::Open,
            Ordering::Loose if number.is_none() => Position::Open,
            _ => Position::InOrder,
        };
        let is_parallel = is_free || Labelled::of(step.words).is_parallel;
        let shared = open.iter().zip(&path).take_while(|(open, next)| open == next).count();
        if in_parallel_run && (!is_parallel || path != open) {
            page.parts.push(Part::Close);
            in_parallel_run = false;
        }
        page.parts.extend(open[shared..].iter().map(|_| Part::Close));
        for group in path[shared..].iter().map(|&group| &found.groups[group]) {
            let title = page.write(&title(group.title));
            page.parts.push(Part::Open {
                title,
                number: group.number,
                position: position(group.number),
                is_parallel: is_free,
            });
        }
        if is_parallel && !std::mem::replace(&mut in_parallel_run, true) {
            page.parts.push(Part::Open { title: 0..0, number: None, position: position(None), is_parallel: true });
        }
        let position = if step.form == Form::Heading && is_free { Position::InOrder } else { position(step.number) };
        page.step(step, own_title, position);
        open = path;
    }
    page.parts.extend((0..open.len() + usize::from(in_parallel_run)).map(|_| Part::Close));
    let last_details = found.steps.last().into_iter().flat_map(|step| &step.body);
    let notes = found.notes.iter().copied().chain(last_details.filter_map(|node| node.paragraph()));
    let is_short = found.steps.iter().all(|step| step.number.is_some()) && found.groups.len() == 1;
    for sentence in notes
        .filter(|_| is_short)
        .flat_map(|note| sentences(&note.plain))
        .filter(|sentence| sentence.len() <= LONGEST_CONSTRAINT)
    {
        let note = page.write(sentence);
        page.parts.push(Part::Note(note));
    }
    page
}
