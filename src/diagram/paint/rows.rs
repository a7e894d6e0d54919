//! Paints a node as a row beside the lanes.

use super::Pen;
use crate::diagram::Diagram;
use crate::diagram::canvas::{CellTag, NodePart};
use crate::diagram::caption::{self, Caption};
use crate::diagram::geometry::{Heading, Point, Region};
use crate::diagram::glyph;
use crate::diagram::lanes::{self, RowColumns};
use crate::plan::Plan;

pub fn row(
    diagram: &Diagram,
    plan: &Plan,
    pen: &mut Pen,
    caption: &Caption,
    status: Option<&str>,
    columns: RowColumns,
) {
    let placed = &diagram.layout.nodes[pen.node];
    let Region { first: Point { y, .. }, last } = placed.region;
    let (x, entering) = placed.marker;
    let marker = entering.map_or(glyph::DOT, |wire| glyph::head(diagram.outline.wires[wire], Heading::Down));
    pen.canvas.put(Point::new(x, y), marker, CellTag::Node(pen.node, NodePart::Frame));

    let label = Region { first: Point::new(columns.status + 1, y), last: Point::new(last.x.min(columns.stubs - 1), y) };
    pen.canvas.fill(label, CellTag::Node(pen.node, NodePart::Padding));
    pen.go(columns.status, y).write(status.unwrap_or_default(), NodePart::Status);
    let id_start = if caption.id.ends_with(|c: char| c.is_ascii_digit() || c == ')') && columns.numbered {
        columns.title - caption::spaced_width(&caption.id)
    } else {
        columns.status + 2
    };
    pen.go(id_start, y).write(&caption.id, NodePart::Id);
    let title_end = columns.detail_end - caption::width(&caption.detail) - 1;
    let title = caption::clip(&caption.title, title_end - columns.title - caption.issue_width());
    pen.go(columns.title, y).word(&title, NodePart::Title).issue(caption);
    if title_end > columns.title {
        pen.go(title_end + 1, y).write(&caption.detail, NodePart::Detail);
    }
    stubs(diagram, plan, pen.go(columns.stubs + 1, y));
}

/// Names the other end of each wire that has no lane, and counts those that there is no room to name.
fn stubs(diagram: &Diagram, plan: &Plan, pen: &mut Pen) {
    let stubs = lanes::stubs_of(&diagram.outline, &diagram.layout.stubs, pen.node);
    let mut previous = None;
    for (index, stub) in stubs.iter().enumerate() {
        let text = stub.text(plan, &diagram.outline, previous.replace(stub.sign));
        let left = stubs.len() - index;
        let room_to_count = if left > 1 { caption::width(&format!(" +{}", left - 1)) } else { 0 };
        if pen.at.x + caption::width(&text) + room_to_count > pen.end {
            pen.write(&format!("+{left}"), NodePart::Detail);
            return;
        }
        pen.at = pen.canvas.write(pen.at, pen.end, &text, CellTag::Wire(stub.wire)).step(Heading::Right);
    }
}
