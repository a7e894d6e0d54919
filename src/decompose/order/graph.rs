//! The edges between intents while they are being worked out.

use std::collections::HashSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::plan::{Basis, EdgeKind, Limit, Outcome};

/// A search for a path gives up after this many tasks, so that no text takes quadratic time.
const SEARCH_BUDGET: usize = 96;
const FILTER_SIZE: usize = 512;

/// Why one task waits for another.
#[derive(Clone, Debug)]
pub struct EdgeCause {
    pub kind: EdgeKind,
    pub basis: Basis,
    pub reason: String,
    /// It holds however the earlier task ends.
    pub always: bool,
}

impl EdgeCause {
    pub fn stated(kind: EdgeKind, reason: impl Into<String>) -> Self {
        Self { kind, basis: Basis::Stated, reason: reason.into(), always: false }
    }

    pub fn inferred(reason: impl Into<String>) -> Self {
        Self { kind: EdgeKind::MustPrecede, basis: Basis::Inferred, reason: reason.into(), always: false }
    }

    pub fn is_failure(&self) -> bool {
        self.kind == EdgeKind::Enables(Outcome::Failure)
    }
}

#[derive(Clone, Debug)]
pub struct IntentEdge {
    pub earlier: usize,
    pub later: usize,
    pub cause: EdgeCause,
}

#[derive(Default)]
pub struct IntentGraph {
    arcs: Vec<IntentEdge>,
    known: HashSet<(usize, usize)>,
    before: Vec<Vec<usize>>,
    after: Vec<Vec<usize>>,
}

impl IntentGraph {
    pub fn new(size: usize) -> Self {
        Self { before: vec![Vec::new(); size], after: vec![Vec::new(); size], ..Self::default() }
    }

    pub fn add_node(&mut self) {
        self.before.push(Vec::new());
        self.after.push(Vec::new());
    }

    pub fn before(&self, task: usize) -> &[usize] {
        &self.before[task]
    }

    pub fn after(&self, task: usize) -> &[usize] {
        &self.after[task]
    }

    /// Past the limit the plan is refused anyway, so no more edges are kept.
    pub fn is_full(&self) -> bool {
        self.arcs.len() > Limit::Edges.most()
    }

    pub fn link(&mut self, earlier: usize, later: usize, cause: &EdgeCause) {
        if earlier == later || self.is_full() || !self.known.insert((earlier, later)) {
            return;
        }
        if cause.kind != EdgeKind::Blocks {
            self.before[later].push(earlier);
            self.after[earlier].push(later);
        }
        self.arcs.push(IntentEdge { earlier, later, cause: cause.clone() });
    }

    /// Links the two unless the text has put them the other way round.
    pub fn link_if_consistent(&mut self, earlier: usize, later: usize, cause: &EdgeCause) {
        if !self.leads_to(later, earlier) {
            self.link(earlier, later, cause);
        }
    }

    pub fn leads_to(&self, from: usize, to: usize) -> bool {
        !self.after[from].is_empty()
            && reachable(&self.after, self.after[from].iter().take(SEARCH_BUDGET)).contains(&to)
    }

    /// The edges, less the guessed ones that close a cycle or that a longer path implies.
    pub fn into_arcs(mut self) -> Vec<IntentEdge> {
        let is_order = |arc: &&IntentEdge| arc.cause.kind != EdgeKind::Blocks;
        let pairs =
            self.arcs.iter().filter(is_order).map(|arc| (NodeIndex::new(arc.earlier), NodeIndex::new(arc.later)));
        let mut knot_of: Vec<Option<usize>> = vec![None; self.before.len()];
        let knots = kosaraju_scc(&DiGraph::<(), ()>::from_edges(pairs));
        for (knot, members) in knots.iter().enumerate() {
            members.iter().for_each(|member| knot_of[member.index()] = Some(knot));
        }
        let is_guess = |arc: &IntentEdge| arc.cause.basis == Basis::Inferred && arc.cause.kind == EdgeKind::MustPrecede;
        self.arcs.retain(|arc| arc.cause.basis == Basis::Stated || knot_of[arc.earlier] != knot_of[arc.later]);
        let mut before = vec![Vec::new(); knot_of.len()];
        self.arcs.iter().filter(is_order).for_each(|arc| before[arc.later].push(arc.earlier));
        self.arcs.sort_by_key(|arc| (arc.later, arc.earlier));
        let is_in_cycle = |task: usize| knot_of[task].is_some_and(|knot| knots[knot].len() > 1);
        let mut implied = (usize::MAX, Vec::new());
        self.arcs.retain(|arc| {
            if !is_guess(arc) || is_in_cycle(arc.earlier) || is_in_cycle(arc.later) {
                return true;
            }
            if implied.0 != arc.later {
                let nearest = before[arc.later].iter().rev().take(SEARCH_BUDGET);
                implied = (
                    arc.later,
                    reachable(&before, nearest.flat_map(|&task| before[task].iter().rev().take(SEARCH_BUDGET))),
                );
            }
            !implied.1.contains(&arc.earlier)
        });
        self.arcs
    }
}

/// The tasks that a breadth-first search from `starts` meets within the budget.
fn reachable<'g>(next: &[Vec<usize>], starts: impl Iterator<Item = &'g usize>) -> Vec<usize> {
    let mut seen = Vec::new();
    // A small filter: most unseen tasks miss it, which saves a scan of `seen`.
    let mut may_be_seen = [false; FILTER_SIZE];
    let mut meet = |task: usize, seen: &mut Vec<usize>| {
        if seen.len() < SEARCH_BUDGET
            && (!std::mem::replace(&mut may_be_seen[task % FILTER_SIZE], true) || !seen.contains(&task))
        {
            seen.push(task);
        }
    };
    starts.for_each(|&task| meet(task, &mut seen));
    let mut visited = 0;
    while let Some(&task) = seen.get(visited) {
        visited += 1;
        next[task].iter().take(SEARCH_BUDGET - seen.len()).for_each(|&neighbour| meet(neighbour, &mut seen));
    }
    seen
}
