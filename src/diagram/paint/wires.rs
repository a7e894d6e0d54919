//! Paints the routes. Lines join only where a wire turns; elsewhere one passes unbroken over the other.

use std::collections::HashMap;

use super::PaintState;
use crate::diagram::canvas::{Cell, CellGrid, CellTag, Symbol};
use crate::diagram::geometry::{Point, Region};
use crate::diagram::glyph::{self, Arms, Stroke};
use crate::diagram::outline::WireKind;
use crate::diagram::{Diagram, WireRoute};

/// A wire, ordered so that the greater is drawn in a cell that two share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RankedWire {
    emphasis: u8,
    stroke: Stroke,
    wire: usize,
}

/// All the wires in one cell.
#[derive(Clone, Copy, Default)]
struct Junction {
    arms: Arms,
    is_joint: bool,
    level: Option<RankedWire>,
    upright: Option<RankedWire>,
}

impl Junction {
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
pub fn paint(diagram: &Diagram, overlay: &PaintState, canvas: &mut CellGrid) -> Vec<Arms> {
    let window = canvas.window;
    let claim =
        |wire| RankedWire { emphasis: (overlay.emphasis)(wire), stroke: Stroke::of(diagram.outline.wires[wire]), wire };
    let visible = diagram.layout.routes.iter().filter(|route| route.bounds.overlap(window).is_some());
    let mut routes: Vec<(RankedWire, &WireRoute)> = visible.map(|route| (claim(route.wire), route)).collect();
    routes.sort_unstable_by_key(|&(claim, _)| claim);

    let mut junctions = vec![Junction::default(); canvas.cells.len()];
    // The thousands of wires of a wide fan run down one trunk, which needs painting once for each stroke.
    let mut painted: HashMap<_, (i32, i32)> = HashMap::new();
    for &(claim, route) in routes.iter().rev() {
        for pair in route.points.windows(2) {
            let Some(stretch) = Region::spanning(pair[0], pair[1]).overlap(window) else { continue };
            let heading = pair[0].heading_to(pair[1]);
            let along = |point: Point| if heading.is_vertical() { (point.x, point.y) } else { (point.y, point.x) };
            let ((line, first), (_, last)) = (along(stretch.first), along(stretch.last));
            // The cells strictly between these two have both their arms already.
            let known = painted.entry((line, heading.is_vertical(), claim.stroke)).or_insert((first, first));
            let (from, to) = (known.0.clamp(first, last), known.1.clamp(first, last));
            *known =
                if first < known.1 && known.0 < last { (known.0.min(first), known.1.max(last)) } else { (first, last) };
            let point = |at| if heading.is_vertical() { Point::new(line, at) } else { Point::new(at, line) };
            let points = (first..=from).chain(to..=last).map(point);
            for (point, index) in points.filter_map(|point| Some((point, canvas.index(point)?))) {
                let junction = &mut junctions[index];
                for (arm, end) in [(heading, pair[1]), (heading.opposite(), pair[0])] {
                    if point == end {
                        junction.is_joint = true;
                    } else {
                        junction.arms[arm as usize] = junction.arms[arm as usize].max(claim.stroke);
                    }
                }
                let strongest = if heading.is_vertical() { &mut junction.upright } else { &mut junction.level };
                strongest.get_or_insert(claim);
            }
        }
    }
    for (cell, junction) in canvas.cells.iter_mut().zip(&junctions) {
        if let Some((arms, wire)) = junction.shown() {
            *cell = Cell { symbol: Symbol::Char(glyph::line(arms)), tag: CellTag::Wire(wire) };
        }
    }
    routes.iter().for_each(|(_, route)| mark_ends(diagram, route, canvas));
    junctions.iter().map(|junction| junction.arms).collect()
}

fn mark_ends(diagram: &Diagram, route: &WireRoute, canvas: &mut CellGrid) {
    let wire = diagram.outline.wires[route.wire];
    let end = route.points[route.points.len() - 1];
    canvas.put(end, glyph::head(wire, route.arrival), CellTag::Wire(route.wire));
    if let Some(sign) = glyph::condition(wire.kind) {
        // Between two lanes there is room for one mark only.
        let replaces_head = diagram.layout.is_lanes() && !route.arrival.is_vertical();
        let place = if replaces_head { end } else { end.step(route.arrival.opposite()) };
        canvas.put(place, sign, CellTag::Condition(route.wire));
    }
    let [start, next, ..] = route.points[..] else { return };
    let heading = start.heading_to(next);
    if wire.kind == WireKind::Excludes {
        canvas.put(start.step(heading), glyph::EXCLUDES, CellTag::Wire(route.wire));
    } else if route.joins {
        // The arrow tells a wire that joins a lane from one that leaves it.
        canvas.put(next.step(heading.opposite()), glyph::joining(heading), CellTag::Wire(route.wire));
    }
}
