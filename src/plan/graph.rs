//! Who waits for whom, with every cycle cut so that the rest can assume an order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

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
    /// The edges that close a cycle. They are in neither `before` nor `after`.
    pub closing: Vec<Arrow>,
    /// One loop for each knot of tasks: each task comes before the next, and the last before the first.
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

/// Walks each strongly connected knot from its first written task; an edge back into the walk closes a cycle.
fn cut_cycles(tasks: usize, arrows: &[Arrow]) -> (Vec<Arrow>, Vec<Vec<TaskIx>>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Ahead,
        OnPath(usize),
        Done,
    }
    let node = |task: TaskIx| NodeIndex::<u32>::new(task.index());
    let mut graph = DiGraph::with_capacity(tasks, arrows.len());
    (0..tasks).for_each(|_| _ = graph.add_node(()));
    // petgraph lists a node's newest edge first.
    arrows.iter().rev().for_each(|arrow| _ = graph.add_edge(node(arrow.earlier), node(arrow.later), *arrow));

    let knots = kosaraju_scc(&graph);
    let mut knot_of = vec![0; tasks];
    for (knot, members) in knots.iter().enumerate() {
        members.iter().for_each(|member| knot_of[member.index()] = knot);
    }
    let (mut closing, mut cycles) = (Vec::new(), Vec::<Vec<TaskIx>>::new());
    let mut visit = vec![Visit::Ahead; tasks];
    for (knot, &first) in knots.iter().enumerate().filter_map(|(knot, members)| Some((knot, members.iter().min()?))) {
        let mut spelled = false;
        let mut path = vec![(first, graph.edges(first))];
        visit[first.index()] = Visit::OnPath(0);
        while let Some((current, edges)) = path.last_mut() {
            let Some(edge) = edges.find(|edge| knot_of[edge.target().index()] == knot) else {
                visit[current.index()] = Visit::Done;
                path.pop();
                continue;
            };
            match visit[edge.target().index()] {
                Visit::Ahead => {
                    visit[edge.target().index()] = Visit::OnPath(path.len());
                    path.push((edge.target(), graph.edges(edge.target())));
                }
                Visit::OnPath(start) => {
                    closing.push(*edge.weight());
                    if !std::mem::replace(&mut spelled, true) {
                        cycles.push(path[start..].iter().map(|(node, _)| TaskIx::new(node.index())).collect());
                    }
                }
                Visit::Done => {}
            }
        }
    }
    cycles.sort();
    (closing, cycles)
}
