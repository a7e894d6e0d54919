//! Highlights for the selection: what it waits for, and what waits for it.

use std::collections::HashMap;

use ratatui::style::Style;

use crate::diagram::{Diagram, Wire, WireKind};
use crate::plan::{Link, Plan, TaskIx};
use crate::tui::theme;

#[derive(Clone, Copy)]
pub struct Highlight {
    pub style: Style,
    /// One edge joins it to the selection.
    pub is_direct: bool,
}

pub struct Highlights {
    selected: Option<usize>,
    /// The nodes on each side, and whether one edge joins them to the selection.
    upstream: HashMap<usize, bool>,
    downstream: HashMap<usize, bool>,
}

impl Highlights {
    pub fn new(diagram: &Diagram, plan: &Plan, selected: Option<usize>) -> Self {
        let Diagram { outline, layout } = diagram;
        // In a large plan only direct neighbours are highlighted, or nearly every node would be.
        let spreads = !layout.is_lanes() && diagram.is_small();
        let side = |links: fn(&Plan, TaskIx) -> &[Link], next: &dyn Fn(usize) -> Vec<usize>| {
            let tasks = selected.iter().flat_map(|&node| &outline.nodes[node].tasks);
            let neighbours = tasks.flat_map(|&task| links(plan, task)).filter_map(|link| outline.node_of[link.task]);
            let mut lit: HashMap<usize, bool> =
                neighbours.filter(|&node| Some(node) != selected).map(|node| (node, true)).collect();
            let mut pending: Vec<usize> = lit.keys().copied().filter(|_| spreads).collect();
            while let Some(node) = pending.pop() {
                for further in next(node) {
                    lit.entry(further).or_insert_with(|| {
                        pending.push(further);
                        false
                    });
                }
            }
            lit
        };
        let upstream = side(Plan::waits_for, &|node| outline.inputs(node).map(|wire| wire.from).collect());
        let downstream = side(Plan::holds_up, &|node| outline.outputs(node).map(|wire| wire.to).collect());
        Self { selected, upstream, downstream }
    }

    pub fn node(&self, node: usize) -> Option<Highlight> {
        let on = |side: &HashMap<usize, bool>, style| side.get(&node).map(|&is_direct| Highlight { style, is_direct });
        on(&self.upstream, theme::upstream()).or_else(|| on(&self.downstream, theme::downstream()))
    }

    pub fn wire(&self, wire: Wire) -> Option<Highlight> {
        let [leaves, enters] = [wire.from, wire.to].map(|node| Some(node) == self.selected);
        let within = |side: &HashMap<usize, bool>| side.contains_key(&wire.from) && side.contains_key(&wire.to);
        let style = match wire.kind {
            WireKind::Excludes => (leaves || enters).then_some(theme::caution())?,
            _ if enters || within(&self.upstream) => theme::upstream(),
            _ if leaves || within(&self.downstream) => theme::downstream(),
            _ => return None,
        };
        Some(Highlight { style, is_direct: leaves || enters })
    }
}
