//! One row for each node, with its wires in lanes to the left, as in a version history.

mod gutter;

use gutter::{Gutter, LaneLimits};

use super::caption::{self, Caption};
use super::geometry::{Dimensions, Point, Region};
use super::outline::{Outline, WireKind, WireRole};
use super::{Layout, LayoutForm, Placed, WireRoute, glyph};
use crate::plan::Plan;

/// More lanes than this cannot be followed by eye, however wide the screen.
const OPEN: LaneLimits = LaneLimits { lanes: 14, longest_wire: usize::MAX };
/// For a graph where many wires would be stubs anyway: a few lanes, for short wires only.
const CROWDED: LaneLimits = LaneLimits { lanes: 7, longest_wire: 12 };
const LONGEST_TITLE: i32 = 64;
/// More stubs than this on a row are taken to need all the room there is.
const MOST_MEASURED_STUBS: usize = 12;

/// Where the parts of every row start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowColumns {
    pub status: i32,
    pub title: i32,
    pub detail_end: i32,
    pub stubs: i32,
    /// Ids are numbers, which line up on the right.
    pub numbered: bool,
}

/// One end of a wire that has no lane.
pub struct Stub {
    pub wire: usize,
    /// How the node stands to the other end.
    pub sign: char,
    other: usize,
}

impl Stub {
    /// "← 12", or just "✓14" after a stub with the same sign.
    pub fn text(&self, plan: &Plan, outline: &Outline, previous: Option<char>) -> String {
        let wire = outline.wires[self.wire];
        let mut text = if previous == Some(self.sign) { String::new() } else { format!("{} ", self.sign) };
        text.extend((wire.role == WireRole::Closing).then_some(glyph::CLOSES_LOOP));
        text.extend(glyph::condition(wire.kind));
        text + &caption::name(plan, &outline.nodes[self.other])
    }
}

/// What the node waits for, then what it holds up, then what it excludes.
pub fn stubs_of(outline: &Outline, is_stub: &[bool], node: usize) -> Vec<Stub> {
    let stub = |&wire: &usize| match outline.wires[wire] {
        ends if ends.kind == WireKind::Excludes => {
            Stub { wire, sign: glyph::EXCLUDES, other: ends.from + ends.to - node }
        }
        ends if ends.to == node => Stub { wire, sign: glyph::WAITS_FOR, other: ends.from },
        ends => Stub { wire, sign: glyph::HOLDS_UP, other: ends.to },
    };
    let mut stubs: Vec<Stub> = outline.touching[node].iter().filter(|&&wire| is_stub[wire]).map(stub).collect();
    stubs.sort_by_key(|stub| stub.sign);
    stubs
}

pub fn arrange(plan: &Plan, outline: &Outline, width: i32) -> Layout {
    let within = |budget: LaneLimits| {
        Gutter::new(outline, LaneLimits { lanes: budget.lanes.min(width as usize / 3 / 2), ..budget })
    };
    let mut gutter = within(OPEN);
    let wanting_lanes = outline.wires.iter().filter(|wire| wire.kind != WireKind::Excludes).count();
    if gutter.lanes_used > CROWDED.lanes && gutter.paths.len() * 4 < wanting_lanes * 3 {
        gutter = within(CROWDED);
    }
    let lanes = gutter.lanes_used as i32;
    let pitch = if lanes * 3 <= width / 4 && gutter.paths.len() == wanting_lanes { 3 } else { 2 };
    let mut stubs = vec![true; outline.wires.len()];
    gutter.paths.iter().for_each(|path| stubs[path.wire] = false);
    let (columns, end) = columns(plan, outline, &stubs, (lanes - 1) * pitch + 2, width);

    let place = |(layer, seat): (usize, &gutter::MarkerPlace)| Placed {
        region: Region::new(Point::new(0, seat.row), Dimensions { width: end, height: 1 }),
        layer,
        marker: (seat.lane as i32 * pitch, seat.entering),
        ..Placed::default()
    };
    let route = |path: &gutter::Path| {
        let points = path.corners.iter().map(|&(lane, row)| Point::new(lane as i32 * pitch, row)).collect();
        let route = WireRoute { joins: path.joins, ..WireRoute::new(path.wire, points) };
        // A marker that is entered from above is itself the arrowhead.
        if route.arrival.is_vertical() { route } else { route.stopping_short() }
    };
    let nodes = gutter.markers.iter().enumerate().map(place).collect();
    let mut layout = Layout::new(LayoutForm::Lanes(columns), nodes, gutter.paths.iter().map(route).collect());
    layout.size.width = layout.size.width.min(width);
    Layout { stubs, ..layout }
}

/// Shares the width between titles and stubs, and returns where rows end.
fn columns(plan: &Plan, outline: &Outline, is_stub: &[bool], status: i32, width: i32) -> (RowColumns, i32) {
    let (mut id, mut label, mut stubs) = (0, 0, 0);
    for (index, node) in outline.nodes.iter().enumerate() {
        let caption = Caption::of(plan, node);
        id = id.max(caption::spaced_width(&caption.id));
        let title = caption::width(&caption.title).min(LONGEST_TITLE) + caption.issue_width();
        label = label.max(title + 2 + caption::width(&caption.detail));
        if stubs < width {
            let mut previous = None;
            let row = stubs_of(outline, is_stub, index);
            let texts = row.iter().map(|stub| stub.text(plan, outline, previous.replace(stub.sign)));
            let measured = || texts.map(|text| caption::spaced_width(&text)).sum();
            stubs = stubs.max(if row.len() > MOST_MEASURED_STUBS { width } else { measured() });
        }
    }
    let title = status + 2 + id;
    let room = (width - title - 1).max(0);
    let label = label.min(room - stubs.min(room / 3));
    let numbered = outline.nodes.iter().all(|node| plan[node.tasks[0]].id.number().is_some());
    let columns = RowColumns { status, title, detail_end: title + label, stubs: title + label + 1, numbered };
    (columns, (columns.stubs + stubs).min(width).max(1))
}
