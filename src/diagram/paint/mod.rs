//! Turns a window of a layout into cells. Only what the window shows costs time.

mod boxes;
mod rows;
mod wires;

use super::canvas::{CellGrid, CellTag, NodePart};
use super::caption::Caption;
use super::geometry::{Point, Region};
use super::{Diagram, LayoutForm};
use crate::plan::Plan;

/// What changes from frame to frame, without changing the layout.
pub struct PaintState<'a> {
    /// A node's run status, one cell wide.
    pub status: &'a dyn Fn(usize) -> Option<&'static str>,
    /// What takes the place of a node's estimate. It is left out if it is wider.
    pub detail: &'a dyn Fn(usize) -> Option<String>,
    /// Where wires cross or share a trunk, the cell goes to the one with the higher emphasis.
    pub emphasis: &'a dyn Fn(usize) -> u8,
}

impl PaintState<'_> {
    pub const NONE: Self = Self { status: &|_| None, detail: &|_| None, emphasis: &|_| 0 };
}

impl Diagram {
    pub fn paint(&self, plan: &Plan, window: Region, overlay: &PaintState) -> CellGrid {
        let mut canvas = CellGrid::new(window);
        let wires = wires::paint(self, overlay, &mut canvas);
        for (node, placed) in self.layout.nodes.iter().enumerate() {
            if placed.region.overlap(window).is_none() {
                continue;
            }
            let mut caption = Caption::of(plan, &self.outline.nodes[node]);
            if placed.is_compact {
                caption = caption.compact();
            } else if let Some(detail) = (overlay.detail)(node) {
                caption.detail = if detail.len() <= caption.detail.len() + 1 { detail } else { String::new() };
            }
            let (at, end) = (placed.region.first, placed.region.last.x + 1);
            let pen = &mut Pen { canvas: &mut canvas, node, at, end, space: NodePart::Padding };
            let status = (overlay.status)(node);
            match self.layout.form {
                LayoutForm::Cards(flow) => boxes::card(self, pen, &caption, status, flow, &wires),
                LayoutForm::Chips(_) => boxes::chip(self, pen, &caption, status),
                LayoutForm::Lanes(columns) => rows::row(self, plan, pen, &caption, status, columns),
            }
        }
        canvas
    }
}

/// Writes the parts of one node, one after another.
struct Pen<'a> {
    canvas: &'a mut CellGrid,
    node: usize,
    at: Point,
    /// The first column that it may not write in.
    end: i32,
    /// What the space after a word counts as.
    space: NodePart,
}

impl Pen<'_> {
    fn go(&mut self, x: i32, y: i32) -> &mut Self {
        self.at = Point::new(x, y);
        self
    }

    fn write(&mut self, text: &str, part: NodePart) -> &mut Self {
        self.at = self.canvas.write(self.at, self.end, text, CellTag::Node(self.node, part));
        self
    }

    /// The text and a space, unless it is empty.
    fn word(&mut self, text: &str, part: NodePart) -> &mut Self {
        let space = self.space;
        if text.is_empty() { self } else { self.write(text, part).write(" ", space) }
    }

    fn issue(&mut self, caption: &Caption) -> &mut Self {
        self.word(&caption.issue.map(String::from).unwrap_or_default(), NodePart::Issue)
    }
}
