//! Compares what is read from a case with what its marks say.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::cases::Case;
use crate::decompose::jottings::link::{self, Linked};
use crate::decompose::tagger::model::Model;
use crate::decompose::tagger::{Mark, Page, Tag};

#[derive(Clone, Copy, Default)]
pub struct Rate {
    hits: usize,
    total: usize,
}

impl Rate {
    pub fn share(self) -> f64 {
        self.hits as f64 / self.total.max(1) as f64
    }

    fn count(&mut self, holds: bool) -> bool {
        (self.hits, self.total) = (self.hits + usize::from(holds), self.total + 1);
        holds
    }
}

#[derive(Default)]
pub struct Figures {
    /// Each marked task and each task that was read counts once, so the share is the F1.
    pub tasks: Rate,
    pub order: Rate,
    pub parallel: Rate,
    pub details: Rate,
    pub whole: Rate,
}

/// The figures of each kind of case, and of all.
#[derive(Default)]
pub struct Accuracy {
    kinds: BTreeMap<String, Figures>,
    pub all: Figures,
}

impl Accuracy {
    pub fn of_built_in_model(cases: &[&Case]) -> Self {
        Self::of(Model::BUILT_IN.0, cases)
    }

    pub fn of(model: &[u8], cases: &[&Case]) -> Self {
        let mut accuracy = Self::default();
        for case in cases {
            let text = case.text();
            let page = Page::of(&text);
            let marks = Model(model).marks(&page);
            accuracy.kinds.entry(case.kind.clone()).or_default().add(case, &page, &marks);
            accuracy.all.add(case, &page, &marks);
        }
        accuracy
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Kind | Cases | Tasks | Order | Parallel | Details | Whole |\n|---|---|---|---|---|---|---|")?;
        for (kind, figures) in self.kinds.iter().map(|(kind, figures)| (&**kind, figures)).chain([("all", &self.all)]) {
            let Figures { tasks, order, parallel, details, whole } = *figures;
            let shares = [tasks, order, parallel, details, whole].map(|rate| format!("{:.2}", rate.share()));
            writeln!(f, "| {kind} | {} | {} |", whole.total, shares.join(" | "))?;
        }
        Ok(())
    }
}

impl Figures {
    pub fn add(&mut self, case: &Case, page: &Page, marks: &[Mark]) -> bool {
        let read = link::link(page, marks);
        let found = matches(case, page, &read);
        let mut is_whole = true;
        found.iter().for_each(|task| is_whole &= self.tasks.count(task.is_some()));
        (0..read.items.len()).for_each(|item| is_whole &= self.tasks.count(found.contains(&Some(item))));

        let read_order: Vec<_> = read.links.iter().map(|link| (link.earlier, link.later)).collect();
        for (a, b) in (0..found.len()).flat_map(|a| (0..found.len()).map(move |b| (a, b))) {
            let pair = found[a].zip(found[b]);
            if case.order.contains(&(a, b)) {
                is_whole &= self.order.count(pair.is_some_and(|(a, b)| leads(&read_order, a, b)));
            } else if a < b && are_free(&case.order, a, b) {
                is_whole &= self.parallel.count(pair.is_some_and(|(a, b)| are_free(&read_order, a, b)));
            }
        }

        for (task, item) in found.iter().map(|item| item.map(|item| &read.items[item])).enumerate() {
            let marked = |tag| case.marked().filter(move |(own, piece, _)| *own == tag && piece.tasks.contains(&task));
            let speaker = |claim: Range<usize>| {
                let speakers = || case.marked().filter(|(tag, ..)| *tag == Tag::Speaker);
                speakers().take_while(|(.., bytes)| bytes.start < claim.start).last().or(speakers().next())
            };
            let owners = marked(Tag::Owner).chain(marked(Tag::Claim).filter_map(|(.., claim)| speaker(claim)));
            let details = [
                (owners.collect::<Vec<_>>(), item.and_then(|item| item.owner.clone())),
                (marked(Tag::Size).collect(), item.and_then(|item| item.size.clone())),
                (marked(Tag::Due).collect(), item.and_then(|item| item.due.clone())),
            ];
            for (right, read) in details.into_iter().filter(|(right, read)| !right.is_empty() || read.is_some()) {
                let is_same =
                    |words| right.iter().any(|(_, piece, _)| piece.text.eq_ignore_ascii_case(page.written(&words)));
                is_whole &= self.details.count(read.is_some_and(is_same));
            }
        }
        self.whole.count(is_whole)
    }
}

/// For each marked title, the task that was read from much the same bytes.
fn matches(case: &Case, page: &Page, read: &Linked) -> Vec<Option<usize>> {
    let of_title = |(.., right): (Tag, _, Range<usize>)| {
        read.items.iter().map(|item| page.bytes(&item.title)).position(|own| {
            let shared = own.end.min(right.end).saturating_sub(own.start.max(right.start));
            4 * shared >= own.len() + right.len()
        })
    };
    let mut found: Vec<_> = case.marked().filter(|(tag, ..)| *tag == Tag::Title).map(of_title).collect();
    for at in 1..found.len() {
        found[at] = found[at].filter(|&item| !found[..at].contains(&Some(item)));
    }
    found
}

fn are_free(order: &[(usize, usize)], a: usize, b: usize) -> bool {
    !leads(order, a, b) && !leads(order, b, a)
}

fn leads(order: &[(usize, usize)], from: usize, to: usize) -> bool {
    let (mut reached, mut visited) = (vec![from], 0);
    while let Some(&task) = reached.get(visited) {
        visited += 1;
        for &(earlier, later) in order {
            if earlier == task && !reached.contains(&later) {
                reached.push(later);
            }
        }
    }
    reached.contains(&to)
}
