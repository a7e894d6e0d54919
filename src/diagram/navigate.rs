//! Where an arrow key leads from a node.

use super::geometry::{Heading, Point};
use super::outline::WireRole;
use super::{Diagram, LayoutForm};

impl Diagram {
    /// With or against the flow it follows a wire, and across the flow it goes to a neighbour.
    pub fn step(&self, node: usize, heading: Heading) -> Option<usize> {
        match self.layout.form {
            LayoutForm::Lanes(_) => match heading {
                Heading::Up => node.checked_sub(1),
                Heading::Down => Some(node + 1).filter(|&next| next < self.outline.nodes.len()),
                Heading::Left | Heading::Right => self.follow(node, heading == Heading::Right),
            },
            LayoutForm::Cards(flow) | LayoutForm::Chips(flow) if flow.is_vertical() == heading.is_vertical() => {
                let layer = self.layout.nodes[node].layer;
                let next = if heading == flow { Some(layer + 1) } else { layer.checked_sub(1) };
                // Where layers are kept narrow, or apart for their stages, no wire need lead to the next one.
                let may_pass = !self.layout.nodes[node].is_compact && self.outline.nodes[node].stage.is_none();
                self.follow(node, heading == flow)
                    .filter(|&other| may_pass || Some(self.layer(other)) == next)
                    .or_else(|| self.nearest(node, |other| Some(self.layer(other)) == next))
            }
            LayoutForm::Cards(_) | LayoutForm::Chips(_) => {
                let (x, y) = heading.offset();
                let reach = |point: Point| point.x * x + point.y * y;
                let own = self.layout.nodes[node].region;
                let edge = reach(own.first).max(reach(own.last));
                let is_beyond = |other: usize| reach(self.centre(other)) > edge;
                self.nearest(node, |other| is_beyond(other) && self.layer(other) == self.layer(node))
                    .or_else(|| self.nearest(node, is_beyond))
            }
        }
    }

    fn layer(&self, node: usize) -> usize {
        self.layout.nodes[node].layer
    }

    fn centre(&self, node: usize) -> Point {
        self.layout.nodes[node].region.centre()
    }

    /// A cell is about twice as tall as it is wide.
    fn distance(&self, a: usize, b: usize) -> u32 {
        let (a, b) = (self.centre(a), self.centre(b));
        a.x.abs_diff(b.x) + 2 * a.y.abs_diff(b.y)
    }

    fn nearest(&self, node: usize, among: impl Fn(usize) -> bool) -> Option<usize> {
        (0..self.outline.nodes.len()).filter(|&other| among(other)).min_by_key(|&other| self.distance(node, other))
    }

    /// In boxes it stops in the nearest layer that it can.
    fn follow(&self, node: usize, forwards: bool) -> Option<usize> {
        let ends: Vec<(usize, WireRole)> = if forwards {
            self.outline.outputs(node).map(|wire| (wire.to, wire.role)).collect()
        } else {
            self.outline.inputs(node).map(|wire| (wire.from, wire.role)).collect()
        };
        let layers =
            |other: usize| if self.layout.is_lanes() { 0 } else { self.layer(other).abs_diff(self.layer(node)) };
        let best = ends.into_iter().min_by_key(|&(other, role)| (layers(other), role, self.distance(node, other)));
        best.map(|(other, _)| other)
    }
}
