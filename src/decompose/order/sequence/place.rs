//! Gives one task the edges that its position calls for.

use std::cell::Cell;

use super::Sequencer;
use crate::decompose::order::graph::EdgeCause;
use crate::decompose::order::{Orderer, infer};
use crate::plan::{Basis, Limit};

/// When more tasks than this wait for more tasks than this, a milestone stands between them.
const WIDEST_JOIN: usize = 16;

impl Sequencer<'_, '_> {
    pub(super) fn place(&mut self, task: usize, may_guess: bool, is_addition: bool) {
        let state = self.orderer.states[task].clone();
        if let Some(&peer) = state.beside.iter().min() {
            let earlier: Vec<usize> = self
                .orderer
                .graph
                .before(peer)
                .iter()
                .copied()
                .filter(|other| !state.beside.contains(other))
                .take(WIDEST_JOIN)
                .collect();
            self.stand_on_floor(task, |waited| waited < peer && !state.is_placed);
            for earlier in earlier.into_iter().filter(|_| !state.is_placed) {
                self.orderer.graph.link_if_consistent(
                    earlier,
                    task,
                    &EdgeCause::inferred("the work that it runs beside waits for that too"),
                );
            }
        } else if !state.is_apart && !state.is_placed {
            let is_guessed =
                self.group.prerequisites.waits.first().is_some_and(|(_, cause)| cause.basis == Basis::Inferred);
            self.stand_on_floor(task, |_| !(is_addition && is_guessed));
            if may_guess {
                let guess_start = self.group.guess_start;
                let recent = &self.placed[self.placed.len().saturating_sub(infer::WINDOW)..];
                let recent: Vec<usize> = recent
                    .iter()
                    .copied()
                    .filter(|&other| {
                        other >= guess_start
                            && !self.orderer.states[other].is_apart
                            && !self.orderer.states[other].is_failure_branch
                            || other >= guess_start && self.orderer.states[task].is_failure_branch
                    })
                    .collect();
                // Work on the subject of its own group does not wait for the other groups.
                let topic = &self.orderer.intents[task].topic;
                let is_on_subject =
                    |&other: &usize| other >= self.group.start && self.orderer.intents[other].topic.shares_noun(topic);
                let reach = if !topic.is_generic && recent.iter().any(is_on_subject) {
                    guess_start.max(self.group.start)
                } else {
                    guess_start
                };
                infer::guess(self.orderer, task, &recent, || self.scans.take(self.open.range(reach..)), is_addition);
            }
        }
        if let Some((later, cause)) = self.orderer.pulled_ahead.clone() {
            later.into_iter().for_each(|later| self.orderer.graph.link(task, later, &cause));
        }
        self.record(task);
    }

    fn stand_on_floor(&mut self, task: usize, applies: impl Fn(usize) -> bool) {
        let prerequisites = &mut self.group.prerequisites;
        prerequisites.uses += 1;
        if prerequisites.waits.len() > WIDEST_JOIN
            && prerequisites.uses > WIDEST_JOIN
            && prerequisites.waits[0].1.kind.condition().is_none()
        {
            let milestone = self.orderer.add_milestone(task);
            prerequisites.waits.iter().for_each(|(earlier, cause)| self.orderer.graph.link(*earlier, milestone, cause));
            prerequisites.waits = vec![(milestone, prerequisites.waits[0].1.clone())];
        }
        let is_single = prerequisites.waits.len() == 1;
        for (earlier, cause) in
            prerequisites.waits.iter().filter(|(earlier, _)| applies(*earlier) || *earlier >= self.orderer.written)
        {
            // A stated link to a single task is kept even if it makes a cycle, so that the writer sees the conflict.
            if is_single && cause.basis == Basis::Stated {
                self.orderer.graph.link(*earlier, task, cause);
            } else {
                self.orderer.graph.link_if_consistent(*earlier, task, cause);
            }
        }
        let in_failure = prerequisites
            .waits
            .iter()
            .any(|(earlier, cause)| cause.is_failure() || self.orderer.states[*earlier].is_failure_branch && is_single);
        self.orderer.states[task].is_failure_branch |= in_failure;
    }

    pub(super) fn record(&mut self, task: usize) {
        let Orderer { graph, states, .. } = &mut *self.orderer;
        states[task].is_seen = true;
        self.placed.insert(self.placed.partition_point(|&other| other < task), task);
        // What follows a lone failure branch goes on from the check: "test; if it fails, fix it; then ship".
        let is_side_branch = states[task].is_failure_branch;
        if !is_side_branch {
            graph.before(task).iter().for_each(|earlier| _ = self.open.remove(earlier));
        }
        let is_awaited = graph.after(task).iter().any(|&later| states[later].is_seen && !states[later].is_apart);
        let has_success_branch =
            self.condition.as_ref().is_some_and(|(asked, _)| asked.iter().all(|check| !self.open.contains(check)));
        if is_side_branch && has_success_branch {
            graph.before(task).iter().for_each(|earlier| _ = self.open.remove(earlier));
        }
        if !is_awaited && !states[task].is_apart && (!is_side_branch || has_success_branch) {
            self.open.insert(task);
        }
    }
}

/// How many more open tasks the guesses may look through. After that each sees only the latest few.
pub struct ScanBudget(Cell<usize>);

impl Default for ScanBudget {
    fn default() -> Self {
        Self(Cell::new(Limit::Edges.most()))
    }
}

impl ScanBudget {
    fn take<'s>(&self, open: impl DoubleEndedIterator<Item = &'s usize>) -> Vec<usize> {
        let tasks: Vec<usize> = open.rev().take(self.0.get().max(infer::WINDOW)).copied().collect();
        self.0.set(self.0.get().saturating_sub(tasks.len()));
        tasks
    }
}
