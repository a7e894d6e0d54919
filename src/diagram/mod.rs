//! Draws a plan as cells, each tagged with its task or edge.
//!
//! An [`Outline`] says what is shown, a [`Layout`] gives it places (in boxes or in lanes), and [`Diagram::paint`]
//! turns any window of it into cells.

mod boxes;
mod canvas;
mod caption;
mod folding;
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

pub use canvas::{CellTag, NodePart, Symbol};
pub use geometry::{Dimensions, Heading, Point, Region};
pub use outline::{Node, Outline, Subgraph, Subject, Wire, WireKind, WireRole};
pub use paint::PaintState;

use crate::plan::Plan;

/// No screen holds more boxes than this.
const MOST_BOXES: usize = 120;
/// Up to this many nodes, a picture that must be panned is easier to follow than lanes.
const MOST_PANNED_BOXES: usize = 60;
/// The columns that such a picture leaves free for an overview.
pub const OVERVIEW_WIDTH: i32 = 11;
/// On a page of any length, lanes are easier to follow than more boxes than this.
const MOST_PRINTED_BOXES: usize = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preference {
    /// Boxes while they fit or need only a little panning, and lanes beyond that.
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
    /// A compact box leaves its estimate out.
    is_compact: bool,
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
            Preference::WhatFits if outline.nodes.len() <= MOST_BOXES => {
                boxes::fit(plan, &outline, room).or_else(|| {
                    let may_pan = outline.nodes.len() <= MOST_PANNED_BOXES && room.height != i32::MAX;
                    may_pan.then(|| boxes::compact(plan, &outline, room))?
                })
            }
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

    /// The cells of a node that hold its words.
    pub fn label_of(&self, node: usize) -> Region {
        let region = self.layout.nodes[node].region;
        let (first, last) = match self.layout.form {
            LayoutForm::Lanes(columns) => (columns.status + 1, columns.stubs - 1),
            LayoutForm::Cards(_) | LayoutForm::Chips(_) => (region.first.x + 1, region.last.x - 1),
        };
        Region { first: Point::new(first, region.first.y), last: Point::new(last, region.last.y) }
    }

    /// Each stage that another follows, with the row or column of the flow that lies between the two. In lanes it is
    /// the stage's last row.
    pub fn stage_ends(&self) -> Vec<(usize, i32)> {
        let (downwards, mut extents) = (self.layout.flow().is_vertical(), Vec::<(usize, i32, i32)>::new());
        for (node, Placed { region: Region { first, last }, .. }) in self.outline.nodes.iter().zip(&self.layout.nodes) {
            let (first, last) = if downwards { (first.y, last.y) } else { (first.x, last.x) };
            match (extents.last_mut(), node.stage) {
                (Some(extent), Some(stage)) if extent.0 == stage => {
                    *extent = (stage, extent.1.min(first), extent.2.max(last))
                }
                (_, stage) => extents.extend(stage.map(|stage| (stage, first, last))),
            }
        }
        let between = |pair: &[(usize, i32, i32)]| match self.layout.form {
            LayoutForm::Lanes(_) => (pair[0].0, pair[0].2),
            _ => (pair[0].0, if downwards { pair[1].1 - 1 } else { pair[0].2 + 1 }),
        };
        extents.windows(2).map(between).collect()
    }

    fn lines(&self, plan: &Plan) -> Vec<String> {
        self.paint(plan, Region::new(Point::default(), self.layout.size), &PaintState::NONE).lines()
    }
}

/// The whole picture without colour, in lines of at most `width` cells.
pub fn as_lines(plan: &Plan, width: usize) -> Vec<String> {
    let room = Dimensions { width: width.min(u16::MAX.into()) as i32, height: i32::MAX };
    let preference = if plan.len() <= MOST_PRINTED_BOXES { Preference::WhatFits } else { Preference::Lanes };
    Diagram::new(plan, Outline::new(plan, Subject::default()), preference, room).lines(plan)
}
