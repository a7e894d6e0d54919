//! Who waits for whom, with every cycle cut so that the rest can assume an order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, EdgeFiltered, EdgeRef, IntoNeighbors};

use super::{Outcome, PerTask, TaskIx};

/// One end of an edge, seen from the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub task: TaskIx,
    /// Its place in the plan's edges.
    pub edge: usize,
    pub condition: Option<Outcome>,
}

/// An ordering edge with both ends resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrow {
    pub earlier: TaskIx,
    pub later: TaskIx,
    pub edge: usize,
    pub condition: Option<Outcome>,
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub before: PerTask<Vec<Link>>,
    pub after: PerTask<Vec<Link>>,
    /// Every task after all that it waits for, and otherwise in written order.
    pub order: Vec<TaskIx>,
    pub rank: PerTask<usize>,
    /// The edges that close a cycle, in the written order of their earlier ends. They are in neither `before` nor `after`.
    pub closing: Vec<Arrow>,
    /// One cycle for each strongly connected component: each task comes before the next, and the last before the first.
    pub cycles: Vec<Vec<TaskIx>>,
}

impl Graph {
    pub fn new(tasks: usize, arrows: &[Arrow]) -> Self {
        let (closing, cycles) = cut_cycles(tasks, arrows);
        let cut: HashSet<usize> = closing.iter().map(|arrow| arrow.edge).collect();
        let mut before = PerTask::filled(tasks, Vec::new());
        let mut after = PerTask::filled(tasks, Vec::new());
        for &Arrow { earlier, later, edge, condition } in arrows.iter().filter(|arrow| !cut.contains(&arrow.edge)) {
            before[later].push(Link { task: earlier, edge, condition });
            after[earlier].push(Link { task: later, edge, condition });
        }
        for links in before.values_mut().chain(after.values_mut()) {
            links.sort_by_key(|link| link.task);
        }
        let order = written_order(&before, &after);
        let mut rank = PerTask::filled(tasks, 0);
        for (position, &task) in order.iter().enumerate() {
            rank[task] = position;
        }
        Self { before, after, order, rank, closing, cycles }
    }
}

fn written_order(before: &PerTask<Vec<Link>>, after: &PerTask<Vec<Link>>) -> Vec<TaskIx> {
    let mut open = before.map(Vec::len);
    let mut free: BinaryHeap<_> = open.iter().filter(|(_, open)| **open == 0).map(|(task, _)| Reverse(task)).collect();
    let mut order = Vec::new();
    while let Some(Reverse(task)) = free.pop() {
        order.push(task);
        for link in &after[task] {
            open[link.task] -= 1;
            if open[link.task] == 0 {
                free.push(Reverse(link.task));
            }
        }
    }
    order
}

/// The edges that close a cycle, and one cycle for each strongly connected component that has any.
///
/// Each component is searched depth first from its first written task, and its back edges are the closing ones.
fn cut_cycles(tasks: usize, arrows: &[Arrow]) -> (Vec<Arrow>, Vec<Vec<TaskIx>>) {
    let mut graph = DiGraph::with_capacity(tasks, arrows.len());
    (0..tasks).for_each(|_| _ = graph.add_node(()));
    arrows.iter().for_each(|arrow| _ = graph.add_edge(node(arrow.earlier), node(arrow.later), ()));

    // Neither search recurses, unlike petgraph's `tarjan_scc` and `depth_first_search`.
    let components = kosaraju_scc(&graph);
    let mut component_of = vec![0; tasks];
    for (component, members) in components.iter().enumerate() {
        members.iter().for_each(|member| component_of[member.index()] = component);
    }
    let is_inner = |from: NodeIndex, to: NodeIndex| component_of[from.index()] == component_of[to.index()];
    let inner = EdgeFiltered::from_fn(&graph, |edge| is_inner(edge.source(), edge.target()));

    let (mut search, mut finished_at, mut clock) = (DfsPostOrder::empty(&graph), vec![0; tasks], 0);
    let mut cycles = Vec::new();
    for &first in components.iter().filter_map(|members| members.iter().min()) {
        search.move_to(first);
        while let Some(finished) = search.next(&inner) {
            clock += 1;
            finished_at[finished.index()] = clock;
        }
        // petgraph lists a node's edges newest first.
        cycles.extend(cycle_from(first, |task| (&inner).neighbors(task).last()));
    }
    cycles.sort();
    let is_back_edge = |&&Arrow { earlier, later, .. }: &&Arrow| {
        is_inner(node(earlier), node(later)) && finished_at[earlier.index()] <= finished_at[later.index()]
    };
    let mut closing: Vec<Arrow> = arrows.iter().filter(is_back_edge).copied().collect();
    closing.sort_by_key(|arrow| arrow.earlier);
    (closing, cycles)
}

/// The cycle that following `next` from `start` runs into.
fn cycle_from(start: NodeIndex, next: impl Fn(NodeIndex) -> Option<NodeIndex>) -> Option<Vec<TaskIx>> {
    let (mut path, mut seen, mut current) = (Vec::new(), HashSet::new(), start);
    loop {
        let following = next(current)?;
        path.push(current);
        seen.insert(current);
        if seen.contains(&following) {
            let cycle = path.into_iter().skip_while(|&task| task != following);
            return Some(cycle.map(|task| TaskIx::new(task.index())).collect());
        }
        current = following;
    }
}

fn node(task: TaskIx) -> NodeIndex {
    NodeIndex::new(task.index())
}
