//! Paints the routes. Lines join only where a wire turns; elsewhere one passes unbroken over the other.

use std::collections::HashSet;

use super::Overlay;
use crate::diagram::canvas::{Canvas, Cell, Symbol, Tag};
use crate::diagram::geometry::Region;
use crate::diagram::glyph::{self, Arms, Stroke};
use crate::diagram::outline::WireKind;
use crate::diagram::{Diagram, Route};

/// A wire, ordered by its claim to the cells that it shares.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    emphasis: u8,
    stroke: Stroke,
    wire: usize,
}

/// All the wires in one cell.
#[derive(Clone, Copy, Default)]
struct Meeting {
    arms: Arms,
    is_joint: bool,
    level: Option<Claim>,
    upright: Option<Claim>,
}

impl Meeting {
    fn shown(self) -> Option<(Arms, usize)> {
        let [up, down, left, right] = self.arms;
        match (self.level, self.upright) {
            (Some(level), Some(upright)) if !self.is_joint => Some(if level.emphasis > upright.emphasis {
                ([Stroke::None, Stroke::None, left, right], level.wire)
            } else {
                ([up, down, Stroke::None, Stroke::None], upright.wire)
            }),
            (level, upright) => level.max(upright).map(|claim| (self.arms, claim.wire)),
        }
    }
}

/// Returns the strokes that leave each cell of the canvas.
pub fn paint(diagram: &Diagram, overlay: &Overlay, canvas: &mut Canvas) -> Vec<Arms> {
    let window = canvas.window;
    let claim =
        |wire| Claim { emphasis: (overlay.emphasis)(wire), stroke: Stroke::of(diagram.outline.wires[wire]), wire };
    let visible = diagram.layout.routes.iter().filter(|route| route.bounds.overlap(window).is_some());
    let mut routes: Vec<(Claim, &Route)> = visible.map(|route| (claim(route.wire), route)).collect();
    routes.sort_unstable_by_key(|&(claim, _)| claim);

    let mut meetings = vec![Meeting::default(); canvas.cells.len()];
    // The thousands of wires of a wide fan run down one trunk, which needs painting once for each stroke.
    let mut painted = HashSet::new();
    for &(claim, route) in routes.iter().rev() {
        for pair in route.points.windows(2) {
            let Some(stretch) = Region::spanning(pair[0], pair[1]).overlap(window) else { continue };
            let heading = pair[0].heading_to(pair[1]);
            let ends_in_view = pair.iter().any(|&end| window.contains(end));
            if !ends_in_view && !painted.insert((stretch.first, stretch.last, heading.is_vertical(), claim.stroke)) {
                continue;
            }

            for (point, index) in stretch.points().filter_map(|point| Some((point, canvas.index(point)?))) {
                let meeting = &mut meetings[index];
                for (arm, end) in [(heading, pair[1]), (heading.opposite(), pair[0])] {
                    if point == end {
                        meeting.is_joint = true;
                    } else {
                        meeting.arms[arm as usize] = meeting.arms[arm as usize].max(claim.stroke);
                    }
                }
                let strongest = if heading.is_vertical() { &mut meeting.upright } else { &mut meeting.level };
                strongest.get_or_insert(claim);
            }
        }
    }
    for (cell, meeting) in canvas.cells.iter_mut().zip(&meetings) {
        if let Some((arms, wire)) = meeting.shown() {
            *cell = Cell { symbol: Symbol::Char(glyph::line(arms)), tag: Tag::Wire(wire) };
        }
    }
    routes.iter().for_each(|(_, route)| mark_ends(diagram, route, canvas));
    meetings.iter().map(|meeting| meeting.arms).collect()
}

fn mark_ends(diagram: &Diagram, route: &Route, canvas: &mut Canvas) {
    let wire = diagram.outline.wires[route.wire];
    let end = route.points[route.points.len() - 1];
    canvas.put(end, glyph::head(wire, route.arrival), Tag::Wire(route.wire));
    if let Some(sign) = glyph::condition(wire.kind) {
        // Between two lanes there is room for one mark only.
        let replaces_head = diagram.layout.is_lanes() && !route.arrival.is_vertical();
        let place = if replaces_head { end } else { end.step(route.arrival.opposite()) };
        canvas.put(place, sign, Tag::Condition(route.wire));
    }
    let [start, next, ..] = route.points[..] else { return };
    let heading = start.heading_to(next);
    if wire.kind == WireKind::Excludes {
        canvas.put(start.step(heading), glyph::EXCLUDES, Tag::Wire(route.wire));
    } else if route.joins {
        // Without it, feeding a lane would look much like waiting for it.
        canvas.put(next.step(heading.opposite()), glyph::joining(heading), Tag::Wire(route.wire));
    }
}
