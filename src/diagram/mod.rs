//! Draws a plan as cells, each tagged with its task or edge.
//!
//! An [`Outline`] says what is shown, a [`Layout`] gives it places (in boxes or in lanes), and [`Diagram::paint`]
//! turns any window of it into cells.

mod boxes;
mod canvas;
mod caption;
mod geometry;
pub mod glyph;
mod lanes;
mod navigate;
mod nets;
mod outline;
mod paint;
mod reduce;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use canvas::{CellTag, NodePart, Symbol};
pub use geometry::{Dimensions, Heading, Point, Region};
pub use outline::{Outline, Subgraph, Wire, WireKind, WireRole};
pub use paint::PaintState;

use crate::plan::Plan;

/// No screen holds more boxes than this.
const MOST_BOXES: usize = 120;
/// On a page of any length, lanes are easier to follow than more boxes than this.
const MOST_PRINTED_BOXES: usize = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preference {
    /// Boxes while they fit, and lanes beyond that.
    #[default]
    WhatFits,
    Boxes,
    Lanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutForm {
    /// Bordered boxes, in layers that follow each other with this heading.
    Cards(Heading),
    /// The same with boxes of one row.
    Chips(Heading),
    /// One row for each node, beside a gutter of lines.
    Lanes(lanes::RowColumns),
}

#[derive(Clone, Debug, Default)]
pub struct Placed {
    pub region: Region,
    layer: usize,
    /// In boxes, the title.
    lines: Vec<String>,
    /// In lanes, the column of its marker and the wire that enters that from above.
    marker: (i32, Option<usize>),
}

#[derive(Clone, Debug)]
struct WireRoute {
    wire: usize,

    /// Its corners, from a cell of its source to the cell of its arrowhead.
    points: Vec<Point>,
    arrival: Heading,
    bounds: Region,
    /// In lanes, its first stretch leads into a lane that passes by.
    joins: bool,
}

impl WireRoute {
    fn new(wire: usize, mut points: Vec<Point>) -> Self {
        points.dedup();
        let arrival = points[points.len() - 2].heading_to(points[points.len() - 1]);
        let bounds = points.iter().fold(Region::spanning(points[0], points[0]), |bounds, &point| Region {
            first: Region::spanning(bounds.first, point).first,
            last: Region::spanning(bounds.last, point).last,
        });
        Self { wire, points, arrival, bounds, joins: false }
    }

    /// Ends one cell earlier, so that the arrowhead points at what was the last cell.
    fn stopping_short(mut self) -> Self {
        let last = self.points.len() - 1;
        self.points[last] = self.points[last].step(self.arrival.opposite());
        self.points.dedup();
        self
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub form: LayoutForm,
    pub size: Dimensions,
    /// In the outline's order.
    pub nodes: Vec<Placed>,
    routes: Vec<WireRoute>,
    /// For each wire, whether it has no route and is named at its ends instead.
    stubs: Vec<bool>,
}

impl Layout {
    fn new(form: LayoutForm, nodes: Vec<Placed>, routes: Vec<WireRoute>) -> Self {
        let regions = nodes.iter().map(|node| node.region).chain(routes.iter().map(|route| route.bounds));
        let size = regions.fold(Dimensions::default(), |size, region| Dimensions {
            width: size.width.max(region.last.x + 1),
            height: size.height.max(region.last.y + 1),
        });
        Self { form, size, nodes, routes, stubs: Vec::new() }
    }

    pub fn is_lanes(&self) -> bool {
        matches!(self.form, LayoutForm::Lanes(_))
    }

    pub fn has_borders(&self) -> bool {
        matches!(self.form, LayoutForm::Cards(_))
    }

    pub fn flow(&self) -> Heading {
        match self.form {
            LayoutForm::Cards(flow) | LayoutForm::Chips(flow) => flow,
            LayoutForm::Lanes(_) => Heading::Down,
        }
    }

    pub fn has_joins(&self) -> bool {
        self.routes.iter().any(|route| route.joins)
    }

    pub fn stubs(&self) -> impl Iterator<Item = usize> {
        (0..self.stubs.len()).filter(|&wire| self.stubs[wire])
    }
}

#[derive(Clone, Debug)]
pub struct Diagram {
    pub outline: Outline,
    pub layout: Layout,
}

impl Diagram {
    /// Falls back on lanes where boxes are preferred but the graph is too big for them.
    pub fn new(plan: &Plan, outline: Outline, preference: Preference, room: Dimensions) -> Self {
        let boxes = match preference {
            Preference::Boxes => boxes::arrange(plan, &outline, room),
            Preference::WhatFits if outline.nodes.len() <= MOST_BOXES => boxes::fit(plan, &outline, room),
            Preference::WhatFits | Preference::Lanes => None,
        };
        let layout = boxes.unwrap_or_else(|| lanes::arrange(plan, &outline, room.width));
        Self { outline, layout }
    }

    /// Whether it would come out the same in a room of any height.
    pub fn suits_any_height(&self, preference: Preference) -> bool {
        self.layout.is_lanes() && (preference != Preference::WhatFits || !self.is_small())
    }

    /// Whether a screen could hold it in boxes.
    pub fn is_small(&self) -> bool {
        self.outline.nodes.len() <= MOST_BOXES
    }

    fn lines(&self, plan: &Plan) -> Vec<String> {
        self.paint(plan, Region::new(Point::default(), self.layout.size), &PaintState::NONE).lines()
    }
}

/// The whole picture without colour, in lines of at most `width` cells.
pub fn as_lines(plan: &Plan, width: usize) -> Vec<String> {
    let room = Dimensions { width: width.min(u16::MAX.into()) as i32, height: i32::MAX };
    let preference = if plan.len() <= MOST_PRINTED_BOXES { Preference::WhatFits } else { Preference::Lanes };
    Diagram::new(plan, Outline::new(plan, Subgraph::Whole, &BTreeSet::new()), preference, room).lines(plan)
}
