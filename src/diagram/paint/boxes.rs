//! Paints a node as a card or as a chip.

use super::Pen;
use crate::diagram::Diagram;
use crate::diagram::canvas::{CellTag, NodePart};
use crate::diagram::caption::{self, Caption};
use crate::diagram::geometry::{Heading, Region};
use crate::diagram::glyph::{self, Arms, Stroke};

pub fn card(diagram: &Diagram, pen: &mut Pen, caption: &Caption, status: Option<&str>, flow: Heading, wires: &[Arms]) {
    let placed = &diagram.layout.nodes[pen.node];
    let region @ Region { first, last } = placed.region;
    let stroke = match (diagram.outline.nodes[pen.node].critical, caption.implied) {
        (true, false) => Stroke::Heavy,
        (true, true) => Stroke::HeavyDashed,
        (false, false) => Stroke::Light,
        (false, true) => Stroke::Dashed,
    };
    pen.canvas.fill(region, CellTag::Node(pen.node, NodePart::Padding));
    for point in region.overlap(pen.canvas.window).into_iter().flat_map(Region::points) {
        let (upright, level) = (point.x == first.x || point.x == last.x, point.y == first.y || point.y == last.y);
        if !upright && !level {
            continue;
        }
        let mut arms = [Heading::Up, Heading::Down, Heading::Left, Heading::Right].map(|heading| {
            let follows_border = if heading.is_vertical() { upright } else { level };
            if follows_border && region.contains(point.step(heading)) { stroke } else { Stroke::None }
        });
        let leaving = pen.canvas.index(point).map(|index| wires[index][flow as usize]);
        if let Some(wire @ (Stroke::Dashed | Stroke::Light | Stroke::Heavy)) = leaving {
            arms[flow as usize] = wire;
        }
        pen.canvas.put(point, glyph::line(arms), CellTag::Node(pen.node, NodePart::Frame));
    }

    (pen.end, pen.space) = (last.x, NodePart::Rim);
    if status.is_some() || !caption.id.is_empty() || caption.issue.is_some() {
        pen.go(first.x + 1, first.y).write(" ", NodePart::Rim);
        pen.word(status.unwrap_or_default(), NodePart::Status).word(&caption.id, NodePart::Id).issue(caption);
    }
    // Wires leave through the bottom when the flow is downwards.
    let detail_row = if flow.is_vertical() { first.y } else { last.y };
    if !caption.detail.is_empty() {
        pen.go(last.x - caption::width(&caption.detail) - 2, detail_row).write(" ", NodePart::Rim);
        pen.word(&caption.detail, NodePart::Detail);
    }
    let top = first.y + (region.height() - placed.lines.len() as i32) / 2;
    for (y, line) in (top..).zip(&placed.lines) {
        let indent = if flow.is_vertical() { (region.width() - caption::width(line)) / 2 } else { 2 };
        pen.go(first.x + indent, y).write(line, NodePart::Title);
    }
}

pub fn chip(diagram: &Diagram, pen: &mut Pen, caption: &Caption, status: Option<&str>) {
    let placed = &diagram.layout.nodes[pen.node];
    let Region { first, last } = placed.region;
    pen.canvas.fill(placed.region, CellTag::Node(pen.node, NodePart::Padding));
    pen.write("[", NodePart::Frame).write(status.unwrap_or_default(), NodePart::Status).write(" ", NodePart::Padding);
    pen.word(&caption.id, NodePart::Id).issue(caption).write(&placed.lines[0], NodePart::Title);
    let detail_end = last.x - i32::from(status.is_none());
    pen.go(detail_end - caption::width(&caption.detail), first.y).write(&caption.detail, NodePart::Detail);
    pen.go(last.x, first.y).write("]", NodePart::Frame);
}
