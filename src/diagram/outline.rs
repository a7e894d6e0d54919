//! What a diagram shows, before any of it has a place: tasks or folded groups, and the wires between them.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{folding, reduce};
use crate::plan::{EdgeKind, Group, Outcome, PerTask, Plan, Severity, TaskIx};

/// A neighbourhood is widened by another step only while it has at most this many tasks.
const SMALL_NEIGHBOURHOOD: usize = 12;
const NEIGHBOURHOOD_RINGS: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subgraph {
    /// Every task.
    #[default]
    Whole,
    /// Only the critical path.
    CriticalPath,
    /// One task and its neighbours.
    Around(TaskIx),
}

/// What to show of a plan.
#[derive(Clone, Copy, Debug, Default)]
pub struct Subject<'a> {
    pub scope: Subgraph,
    pub folds: &'a [Group],
    /// Each stage comes wholly after the one before it, so that a checkpoint can be a line between them.
    pub by_stage: bool,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// One task, or those of a folded group.
    pub tasks: Vec<TaskIx>,
    /// The group's title.
    pub folded: Option<String>,
    /// The index of its stage, where the picture keeps stages apart.
    pub stage: Option<usize>,
    pub critical: bool,
    pub in_loop: bool,
    /// The worst error or warning about it.
    pub issue: Option<Severity>,
}

/// Where two wires join the same tasks, the kind that sorts first is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WireKind {
    IfSucceeds,
    IfFails,
    Precedes,
    Follows,
    Excludes,
}

impl WireKind {
    fn of(kind: EdgeKind) -> Self {
        match kind {
            EdgeKind::MustPrecede => Self::Precedes,
            EdgeKind::MustFollow => Self::Follows,
            EdgeKind::Blocks => Self::Excludes,
            EdgeKind::Enables(Outcome::Success) => Self::IfSucceeds,
            EdgeKind::Enables(Outcome::Failure) => Self::IfFails,
        }
    }

    pub fn is_conditional(self) -> bool {
        matches!(self, Self::IfSucceeds | Self::IfFails)
    }

    pub fn is_plain(self) -> bool {
        matches!(self, Self::Precedes | Self::Follows)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WireRole {
    /// On the critical path.
    Critical,
    /// Part of a cycle.
    Loop,
    /// The edge without which there would be no cycle.
    Closing,
    /// None of the above.
    Ordinary,
}

/// `to` waits for `from`, unless they only exclude each other. Both are places among the outline's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wire {
    pub from: usize,
    pub to: usize,
    pub kind: WireKind,
    pub role: WireRole,
}

impl Wire {
    /// Whether it goes with the flow, and so puts `to` after `from`.
    pub fn orders(self) -> bool {
        self.kind != WireKind::Excludes && self.role != WireRole::Closing
    }
}

#[derive(Clone, Debug)]
pub struct Outline {
    /// Each comes after all that it waits for.
    pub nodes: Vec<Node>,
    /// Sorted by their ends.
    pub wires: Vec<Wire>,
    pub node_of: PerTask<Option<usize>>,
    /// For each node, the wires that start or end there.
    pub touching: Vec<Vec<usize>>,
}

impl Outline {
    pub fn new(plan: &Plan, subject: Subject) -> Self {
        let (mut nodes, node_of) = folding::gather(plan, &in_scope(plan, subject.scope), subject);
        let mut wires = connect(plan, &node_of);
        mark_loops(&mut nodes, &mut wires);
        wires.sort_unstable();
        let between_tasks = |wire: &Wire| nodes[wire.from].folded.is_none() && nodes[wire.to].folded.is_none();
        wires.dedup_by(|wire, kept| {
            let said = wire.kind == kept.kind || wire.kind.is_plain() && (kept.kind.is_plain() || between_tasks(wire));
            let repeats = (wire.from, wire.to) == (kept.from, kept.to) && said;
            if repeats {
                kept.role = kept.role.min(wire.role);
            }
            repeats
        });
        reduce::drop_implied(nodes.len(), &mut wires);

        for issue in plan.issues().iter().filter(|issue| issue.severity != Severity::Info) {
            for node in issue.tasks.iter().filter_map(|id| node_of[plan.find(id.as_str())?]) {
                nodes[node].issue.get_or_insert(issue.severity);
            }
        }
        let mut touching = vec![Vec::new(); nodes.len()];
        for (index, wire) in wires.iter().enumerate() {
            touching[wire.from].push(index);
            touching[wire.to].extend((wire.to != wire.from).then_some(index));
        }
        Self { nodes, wires, node_of, touching }
    }

    /// The ordering wires that end at a node.
    pub fn inputs(&self, node: usize) -> impl Iterator<Item = Wire> + Clone {
        self.touching[node].iter().map(|&wire| self.wires[wire]).filter(move |wire| wire.orders() && wire.to == node)
    }

    /// The ordering wires that start at a node.
    pub fn outputs(&self, node: usize) -> impl Iterator<Item = Wire> + Clone {
        self.touching[node].iter().map(|&wire| self.wires[wire]).filter(move |wire| wire.orders() && wire.from == node)
    }
}

fn in_scope(plan: &Plan, scope: Subgraph) -> PerTask<bool> {
    match scope {
        Subgraph::Whole => PerTask::filled(plan.len(), true),
        Subgraph::CriticalPath => plan.indexes().map(|task| plan.is_critical(task)).collect(),
        Subgraph::Around(centre) => neighbourhood(plan, centre),
    }
}

fn neighbourhood(plan: &Plan, centre: TaskIx) -> PerTask<bool> {
    let mut near = BTreeSet::from([centre]);
    near.extend(plan.excludes(centre).iter().map(|link| link.task));
    let closing = plan.closing_edges().iter().map(|arrow| [arrow.earlier, arrow.later]);
    near.extend(closing.filter(|ends| ends.contains(&centre)).flatten());
    let (mut earlier, mut later) = (BTreeSet::from([centre]), BTreeSet::from([centre]));
    for ring in 0..NEIGHBOURHOOD_RINGS {
        earlier = earlier.iter().flat_map(|&task| plan.waits_for(task)).map(|link| link.task).collect();
        later = later.iter().flat_map(|&task| plan.holds_up(task)).map(|link| link.task).collect();
        if ring > 0 && near.len() + earlier.len() + later.len() > SMALL_NEIGHBOURHOOD {
            break;
        }
        near.extend(earlier.iter().chain(&later));
    }
    plan.indexes().map(|task| near.contains(&task)).collect()
}

fn connect(plan: &Plan, node_of: &PerTask<Option<usize>>) -> Vec<Wire> {
    let mut next_critical = PerTask::filled(plan.len(), None);
    plan.critical_path().windows(2).for_each(|pair| next_critical[pair[0]] = Some(pair[1]));
    let mut wires = Vec::new();
    let mut add = |earlier: TaskIx, later: TaskIx, edge: usize, role: WireRole| {
        if let (Some(from), Some(to)) = (node_of[earlier], node_of[later])
            && (from != to || earlier == later)
        {
            wires.push(Wire { from, to, kind: WireKind::of(plan.edges()[edge].kind), role });
        }
    };
    for task in plan.indexes() {
        for link in plan.holds_up(task) {
            let role = if next_critical[task] == Some(link.task) { WireRole::Critical } else { WireRole::Ordinary };
            add(task, link.task, link.edge, role);
        }
        for link in plan.excludes(task).iter().filter(|link| node_of[task] < node_of[link.task]) {
            add(task, link.task, link.edge, WireRole::Ordinary);
        }
    }
    plan.closing_edges().iter().for_each(|arrow| add(arrow.earlier, arrow.later, arrow.edge, WireRole::Closing));
    wires
}

fn mark_loops(nodes: &mut [Node], wires: &mut [Wire]) {
    if wires.iter().all(|wire| wire.role != WireRole::Closing) {
        return;
    }
    let directed = wires.iter().filter(|wire| wire.kind != WireKind::Excludes);
    let graph = DiGraph::<(), ()>::from_edges(directed.map(|wire| (wire.from as u32, wire.to as u32)));
    let mut component_of = vec![0; nodes.len()];
    for (component, members) in kosaraju_scc(&graph).iter().enumerate() {
        members.iter().for_each(|member| component_of[member.index()] = component);
    }
    for wire in wires {
        if wire.orders() && component_of[wire.from] == component_of[wire.to] {
            wire.role = WireRole::Loop;
        }
        if matches!(wire.role, WireRole::Loop | WireRole::Closing) {
            nodes[wire.from].in_loop = true;
            nodes[wire.to].in_loop = true;
        }
    }
}
