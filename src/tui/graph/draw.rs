//! Colours a window of the diagram and copies it to the screen.

use std::cell::RefCell;
use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Scene;
use super::lights::Highlights;
use crate::diagram::{CellTag, Diagram, NodePart, PaintState, Region, Symbol, WireKind, WireRole};
use crate::plan::Origin;
use crate::tui::theme::{self, Badge};

/// What the scene says about a node. For a folded stage that takes a pass over its tasks, so it is kept for the frame.
#[derive(Clone, Copy)]
struct NodeState {
    badge: Option<Badge>,
    is_hit: bool,
}

struct Palette<'a> {
    diagram: &'a Diagram,
    scene: &'a Scene<'a>,
    lights: Highlights,
    states: RefCell<HashMap<usize, NodeState>>,
}

pub fn picture(
    diagram: &Diagram,
    scene: &Scene,
    selected: Option<usize>,
    window: Region,
    area: Rect,
    buf: &mut Buffer,
) {
    let palette =
        Palette { diagram, scene, lights: Highlights::new(diagram, scene.plan, selected), states: RefCell::default() };
    let overlay = PaintState {
        status: &|node| palette.state(node).badge.map(|badge| badge.glyph),
        emphasis: &|wire| palette.emphasis(wire),
    };
    let canvas = diagram.paint(scene.plan, window, &overlay);
    let mut last = (CellTag::Nothing, theme::PLAIN);
    for (position, cell) in area.positions().zip(&canvas.cells) {
        if cell.tag != last.0 {
            last = (cell.tag, palette.style(cell.tag));
        }
        let target = &mut buf[position];
        target.reset();
        match &cell.symbol {
            Symbol::Char(symbol) => _ = target.set_char(*symbol).set_style(last.1),
            Symbol::Cluster(cluster) => _ = target.set_symbol(cluster).set_style(last.1),
            Symbol::Covered => {}
        }
    }
}

impl Palette<'_> {
    fn state(&self, node: usize) -> NodeState {
        *self.states.borrow_mut().entry(node).or_insert_with(|| {
            let tasks = self.diagram.outline.nodes[node].tasks.iter().copied();
            // A folded stage shows its most urgent status, and is done only when all its tasks are.
            let urgency = |badge: &Badge| {
                let rising = [theme::MUTED, theme::CAUTION, theme::ACCENT, theme::ATTENTION, theme::BAD];
                rising.iter().position(|style| style.fg == badge.style.fg)
            };
            let badge = tasks.clone().filter_map(self.scene.badge).max_by_key(urgency);
            NodeState { badge, is_hit: tasks.into_iter().any(self.scene.matches) }
        })
    }

    /// The selection's own wires are drawn on top, and a cycle over ordinary wires.
    fn emphasis(&self, wire: usize) -> u8 {
        let wire = self.diagram.outline.wires[wire];
        match self.lights.wire(wire) {
            Some(highlight) if highlight.is_direct => 3,
            _ if matches!(wire.role, WireRole::Loop | WireRole::Closing) => 2,
            highlight => highlight.is_some().into(),
        }
    }

    fn style(&self, tag: CellTag) -> Style {
        let wires = &self.diagram.outline.wires;
        match tag {
            CellTag::Nothing => theme::PLAIN,
            CellTag::Node(node, part) => self.node_style(node, part),
            CellTag::Condition(wire) if wires[wire].kind == WireKind::IfFails => theme::BAD.patch(theme::STRONG),
            CellTag::Condition(_) => theme::GOOD.patch(theme::STRONG),
            CellTag::Wire(wire) => {
                let highlight = self.lights.wire(wires[wire]);
                let colour = match (wires[wire].role, highlight) {
                    (WireRole::Loop | WireRole::Closing, _) => theme::BAD,
                    (_, Some(highlight)) => highlight.style,
                    (WireRole::Critical, None) => theme::PLAIN,
                    (WireRole::Ordinary, None) => theme::MUTED,
                };
                if highlight.is_some_and(|highlight| highlight.is_direct) {
                    colour.patch(theme::STRONG)
                } else {
                    colour
                }
            }
        }
    }

    fn node_style(&self, index: usize, part: NodePart) -> Style {
        let Diagram { outline, layout } = self.diagram;
        let (node, state) = (&outline.nodes[index], self.state(index));
        let task = &self.scene.plan[node.tasks[0]];
        let direction = theme::direction(task.direction);
        let words = match self.lights.node(index).filter(|highlight| highlight.is_direct) {
            Some(highlight) => highlight.style,
            None if node.folded.is_none() && task.origin == Origin::Implied => theme::MUTED,
            None => theme::PLAIN,
        };
        let style = match part {
            NodePart::Frame if node.in_loop => theme::BAD,
            // During a run the frame shows only the status: SOUTH is green, which would look like "done".
            NodePart::Frame => state.badge.map_or(direction, |badge| badge.style),
            NodePart::Status => state.badge.map_or(theme::PLAIN, |badge| badge.style),
            NodePart::Issue => node.issue.map_or(theme::PLAIN, |severity| theme::severity(severity).style),
            NodePart::Id => direction.patch(theme::STRONG),
            NodePart::Title if state.is_hit => theme::CAUTION.patch(theme::STRONG).underlined(),
            NodePart::Title if node.critical => words.patch(theme::STRONG),
            NodePart::Title => words,
            NodePart::Detail => theme::MUTED,
            NodePart::Padding | NodePart::Rim => theme::PLAIN,
        };
        // The selection's background does not cover a card's border or a row's status.
        let is_on_bar = match part {
            NodePart::Title | NodePart::Padding => true,
            NodePart::Id | NodePart::Detail | NodePart::Issue => !layout.has_borders(),
            NodePart::Frame | NodePart::Status | NodePart::Rim => false,
        };
        if is_on_bar && self.lights.selected == Some(index) {
            Style { fg: None, ..style }.patch(theme::SELECTED)
        } else {
            style
        }
    }
}
