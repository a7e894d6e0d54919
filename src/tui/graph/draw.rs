//! Colours a window of the diagram and copies it to the screen.

use std::cell::RefCell;
use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Scene;
use crate::diagram::{Diagram, Overlay, Part, Region, Role, Symbol, Tag, WireKind};
use crate::plan::Origin;
use crate::tui::theme::{self, Badge};

/// How a node or a wire stands to the selection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Light {
    Off,
    Selected,
    Upstream,
    Downstream,
    Excluded,
}

impl Light {
    fn style(self) -> Option<Style> {
        match self {
            Self::Off | Self::Selected => None,
            Self::Upstream => Some(theme::UPSTREAM),
            Self::Downstream => Some(theme::DOWNSTREAM),
            Self::Excluded => Some(theme::CAUTION),
        }
    }
}

/// What the scene says about a node. For a folded stage that takes a pass over its tasks, so it is kept for the frame.
#[derive(Clone, Copy)]
struct State {
    badge: Option<Badge>,
    is_hit: bool,
}

struct Palette<'a> {
    diagram: &'a Diagram,
    scene: &'a Scene<'a>,
    lights: Vec<Light>,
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
    let palette = Palette { diagram, scene, lights: lights(diagram, selected), states: RefCell::default() };
    let overlay = Overlay {
        status: &|node| palette.state(node).badge.map(|badge| badge.glyph),
        emphasis: &|wire| u8::from(palette.wire_light(wire) != Light::Off),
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

/// Lights the selection's direct neighbours: in a large plan, all that lies beyond them would be nearly everything.
fn lights(diagram: &Diagram, selected: Option<usize>) -> Vec<Light> {
    let mut lights = vec![Light::Off; diagram.outline.nodes.len()];
    let Some(node) = selected else { return lights };
    for wire in diagram.outline.touching[node].iter().map(|&wire| diagram.outline.wires[wire]) {
        match wire.kind {
            WireKind::Excludes => {}
            _ if wire.to == node => lights[wire.from] = Light::Upstream,
            _ => lights[wire.to] = Light::Downstream,
        }
    }
    lights[node] = Light::Selected;
    lights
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

    fn wire_light(&self, wire: usize) -> Light {
        let wire = self.diagram.outline.wires[wire];
        match [wire.from, wire.to].map(|node| self.lights[node] == Light::Selected) {
            [false, false] => Light::Off,
            _ if wire.kind == WireKind::Excludes => Light::Excluded,
            [_, true] => Light::Upstream,
            [true, false] => Light::Downstream,
        }
    }

    fn style(&self, tag: Tag) -> Style {
        match tag {
            Tag::Nothing => theme::PLAIN,
            Tag::Node(node, part) => self.node_style(node, part),
            Tag::Condition(wire) if self.diagram.outline.wires[wire].kind == WireKind::IfFails => theme::BAD,
            Tag::Condition(_) => theme::GOOD,
            Tag::Wire(wire) => match (self.diagram.outline.wires[wire].role, self.wire_light(wire).style()) {
                (Role::Loop | Role::Closing, None) => theme::BAD,
                (Role::Loop | Role::Closing, Some(_)) => theme::BAD.patch(theme::STRONG),
                (_, Some(lit)) => lit.patch(theme::STRONG),
                (Role::Critical, None) => theme::PLAIN,
                (Role::Ordinary, None) => theme::MUTED,
            },
        }
    }

    fn node_style(&self, index: usize, part: Part) -> Style {
        let (node, state, light) = (&self.diagram.outline.nodes[index], self.state(index), self.lights[index]);
        let task = &self.scene.plan[node.tasks[0]];
        let direction = theme::direction(task.direction);
        let in_lanes = self.diagram.layout.is_lanes();
        let frame = match state.badge {
            _ if node.in_loop => theme::BAD,
            // Before a task starts, its frame keeps the direction's colour. The id keeps it throughout.
            Some(badge) if badge.style.fg.is_some() && badge.style.fg != theme::MUTED.fg => badge.style,
            _ => direction,
        };
        let words = match light.style() {
            Some(lit) => lit,
            None if node.folded.is_none() && task.origin == Origin::Implied && light == Light::Off => theme::MUTED,
            None => theme::PLAIN,
        };
        let style = match part {
            Part::Frame => return if in_lanes && !node.in_loop { direction } else { frame },
            Part::Status => state.badge.map_or(theme::PLAIN, |badge| badge.style),
            Part::Issue => node.issue.map_or(theme::PLAIN, |severity| theme::severity(severity).style),
            Part::Id => direction.patch(theme::STRONG),
            Part::Title if state.is_hit => theme::CAUTION.patch(theme::STRONG).underlined(),
            Part::Title if node.critical => words.patch(theme::STRONG),
            Part::Title => words,
            Part::Detail | Part::Rim => theme::MUTED,
            Part::Padding => theme::PLAIN,
        };
        let in_border = self.diagram.layout.has_borders() && !matches!(part, Part::Title | Part::Padding);
        if light == Light::Selected && !in_border { Style { fg: None, ..style }.patch(theme::SELECTED) } else { style }
    }
}
