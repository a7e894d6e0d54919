//! Colours a window of the diagram and copies it to the screen.

use std::cell::RefCell;
use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Scene;
use super::lights::Lights;
use crate::diagram::{Diagram, Overlay, Part, Region, Role, Symbol, Tag, WireKind};
use crate::plan::Origin;
use crate::tui::theme::{self, Badge};

/// What the scene says about a node. For a folded stage that takes a pass over its tasks, so it is kept for the frame.
#[derive(Clone, Copy)]
struct State {
    badge: Option<Badge>,
    is_hit: bool,
}

struct Palette<'a> {
    diagram: &'a Diagram,
    scene: &'a Scene<'a>,
    lights: Lights,
    states: RefCell<HashMap<usize, State>>,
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
        Palette { diagram, scene, lights: Lights::new(diagram, scene.plan, selected), states: RefCell::default() };
    let overlay = Overlay {
        status: &|node| palette.state(node).badge.map(|badge| badge.glyph),
        emphasis: &|wire| palette.emphasis(wire),
    };
    let canvas = diagram.paint(scene.plan, window, &overlay);
    let mut last = (Tag::Nothing, theme::PLAIN);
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
    fn state(&self, node: usize) -> State {
        *self.states.borrow_mut().entry(node).or_insert_with(|| {
            let tasks = self.diagram.outline.nodes[node].tasks.iter().copied();
            // A folded stage shows the status that most needs a look, and is done only when all of it is.
            let urgency = |badge: &Badge| {
                let rising = [theme::MUTED, theme::CAUTION, theme::ACCENT, theme::ATTENTION, theme::BAD];
                rising.iter().position(|style| style.fg == badge.style.fg)
            };
            let badge = tasks.clone().filter_map(self.scene.badge).max_by_key(urgency);
            State { badge, is_hit: tasks.into_iter().any(self.scene.matches) }
        })
    }

    /// The selection's own wires come first, and a cycle is never drawn over by less.
    fn emphasis(&self, wire: usize) -> u8 {
        let wire = self.diagram.outline.wires[wire];
        match self.lights.wire(wire) {
            Some(light) if light.is_direct => 3,
            _ if matches!(wire.role, Role::Loop | Role::Closing) => 2,
            light => light.is_some().into(),
        }
    }

    fn style(&self, tag: Tag) -> Style {
        let wires = &self.diagram.outline.wires;
        match tag {
            Tag::Nothing => theme::PLAIN,
            Tag::Node(node, part) => self.node_style(node, part),
            Tag::Condition(wire) if wires[wire].kind == WireKind::IfFails => theme::BAD.patch(theme::STRONG),
            Tag::Condition(_) => theme::GOOD.patch(theme::STRONG),
            Tag::Wire(wire) => {
                let light = self.lights.wire(wires[wire]);
                let colour = match (wires[wire].role, light) {
                    (Role::Loop | Role::Closing, _) => theme::BAD,
                    (_, Some(light)) => light.style,
                    (Role::Critical, None) => theme::PLAIN,
                    (Role::Ordinary, None) => theme::MUTED,
                };
                if light.is_some_and(|light| light.is_direct) { colour.patch(theme::STRONG) } else { colour }
            }
        }
    }

    fn node_style(&self, index: usize, part: Part) -> Style {
        let Diagram { outline, layout } = self.diagram;
        let (node, state) = (&outline.nodes[index], self.state(index));
        let task = &self.scene.plan[node.tasks[0]];
        let direction = theme::direction(task.direction);
        let words = match self.lights.node(index).filter(|light| light.is_direct) {
            Some(light) => light.style,
            None if node.folded.is_none() && task.origin == Origin::Implied => theme::MUTED,
            None => theme::PLAIN,
        };
        let style = match part {
            Part::Frame if node.in_loop => theme::BAD,
            // In a run the frame tells the status alone, or a green task of the south would look done.
            Part::Frame => state.badge.map_or(direction, |badge| badge.style),
            Part::Status => state.badge.map_or(theme::PLAIN, |badge| badge.style),
            Part::Issue => node.issue.map_or(theme::PLAIN, |severity| theme::severity(severity).style),
            Part::Id => direction.patch(theme::STRONG),
            Part::Title if state.is_hit => theme::CAUTION.patch(theme::STRONG).underlined(),
            Part::Title if node.critical => words.patch(theme::STRONG),
            Part::Title => words,
            Part::Detail => theme::MUTED,
            Part::Padding | Part::Rim => theme::PLAIN,
        };
        // The bar of the selection leaves a card's border, and a row's status, in their colours.
        let is_on_bar = match part {
            Part::Title | Part::Padding => true,
            Part::Id | Part::Detail | Part::Issue => !layout.has_borders(),
            Part::Frame | Part::Status | Part::Rim => false,
        };
        if is_on_bar && self.lights.selected == Some(index) {
            Style { fg: None, ..style }.patch(theme::SELECTED)
        } else {
            style
        }
    }
}
