//! Gives each node a lane and finds lanes for its wires, from the top row down.
//!
//! A line is read downwards and sideways, never up. So one stroke along a row may gather any lanes that end there, or
//! feed any lanes that start there, but a lane that passes through has the stroke to itself: anything more would leak
//! into it. A wire that finds no lane, or no free side of a marker, gets no path.

use std::collections::BTreeMap;

use crate::diagram::nets;
use crate::diagram::outline::{Outline, Wire, WireKind, WireRole};

/// A net that spans more rows than this may not take one of the last free lanes.
const LONG_NET: usize = 60;

#[derive(Clone, Copy)]
pub struct LaneLimits {
    pub lanes: usize,
    /// An ordinary wire that spans more rows than this gets no lane.
    pub longest_wire: usize,
}

impl LaneLimits {
    fn allows(self, wire: Wire) -> bool {
        wire.kind != WireKind::Excludes && (wire.role != WireRole::Ordinary || wire.to - wire.from <= self.longest_wire)
    }
}

/// A lane and a row.
type Corner = (usize, i32);

pub struct MarkerPlace {
    pub lane: usize,
    pub row: i32,
    /// A wire that enters the marker from above.
    pub entering: Option<usize>,
}

#[derive(Clone)]
pub struct Path {
    pub wire: usize,
    /// From the source's marker to the target's.
    pub corners: Vec<Corner>,
    /// It starts by joining a lane that was already under way.
    pub joins: bool,
}

#[derive(Clone, Copy)]
struct GutterLane {
    net: usize,
    /// The wires in it that have yet to arrive.
    live: usize,
    /// The last row that it was used in.
    used: i32,
}

/// Wires that reach a node in one lane and end in one arrowhead.
struct Arrival {
    lane: usize,
    /// Their kind, and whether they close a cycle.
    head: (WireKind, bool),
    is_last: bool,
    wires: Vec<usize>,
}

/// What the stroke on one side of a marker does.
#[derive(Clone, Copy, PartialEq)]
enum SideUse {
    /// There is no stroke yet.
    Free,
    /// Gathers lanes that end, in this kind of arrowhead.
    Gathers(WireKind),
    /// Leads to lanes that start here, and may lead to more.
    Feeds,
    /// Carries a wire that no other may share it with.
    Taken,
}

/// One possible lane for a node's marker, and which of its arrivals could then be drawn.
struct LaneChoice {
    lane: usize,
    /// Left, then right.
    sides: [SideUse; 2],
    /// For each arrival, whether it is drawn.
    drawn: Vec<bool>,
    above: Option<usize>,
}

pub struct Gutter<'a> {
    outline: &'a Outline,
    net_of: Vec<usize>,
    /// For each net, its last node and its last source.
    reach: Vec<usize>,
    last_source: Vec<usize>,
    /// The first lane that is not kept for the critical path.
    first_open: usize,
    budget: LaneLimits,
    lanes: Vec<GutterLane>,
    /// For each wire on its way, its lane and its path so far.
    under_way: Vec<Option<(usize, Path)>>,
    row: i32,
    pub markers: Vec<MarkerPlace>,
    pub paths: Vec<Path>,
    pub lanes_used: usize,
}

impl<'a> Gutter<'a> {
    pub fn new(outline: &'a Outline, budget: LaneLimits) -> Self {
        let net_of = nets::bundle(outline.nodes.len(), &outline.wires, |wire| {
            wire.role != WireRole::Critical && budget.allows(wire)
        });
        let (mut reach, mut last_source) = (vec![0; net_of.len()], vec![0; net_of.len()]);
        for (wire, &net) in outline.wires.iter().zip(&net_of) {
            reach[net] = reach[net].max(wire.to).max(wire.from);
            last_source[net] = last_source[net].max(wire.from);
        }
        let first_open = usize::from(outline.nodes.iter().any(|node| node.critical));
        let lanes = budget.lanes.max(first_open + 1);
        let mut gutter = Self {
            outline,
            net_of,
            reach,
            last_source,
            first_open,
            budget,
            lanes: vec![GutterLane { net: 0, live: 0, used: -1 }; lanes],
            under_way: vec![None; outline.wires.len()],
            row: 0,
            markers: Vec::new(),
            paths: Vec::new(),
            lanes_used: 1,
        };
        (0..outline.nodes.len()).for_each(|node| gutter.marker_lane(node));
        gutter.drop_empty_lanes();
        gutter
    }

    /// Takes out the lanes that nothing was drawn in.
    fn drop_empty_lanes(&mut self) {
        let corners = self.paths.iter_mut().flat_map(|path| &mut path.corners).map(|corner| &mut corner.0);
        let lanes: Vec<&mut usize> =
            corners.chain(self.markers.iter_mut().map(|marker_lane| &mut marker_lane.lane)).collect();
        let mut is_used = vec![false; self.lanes.len()];
        lanes.iter().for_each(|lane| is_used[**lane] = true);
        let used_before = |lane: usize| is_used[..lane].iter().filter(|&&is_used| is_used).count();
        lanes.into_iter().for_each(|lane| *lane = used_before(*lane));
        self.lanes_used = used_before(is_used.len()).max(1);
    }

    fn marker_lane(&mut self, node: usize) {
        let arrivals = self.arrivals(node);
        let departures = self.departures(node);
        let mut choice = self.best_seating(node, &arrivals, &departures);
        let above = choice.above.map(|arrival| &arrivals[arrival]);
        // The sign of a condition gets a row of its own, or it would seem to belong to the task above.
        let has_sign = above.is_some_and(|arrival| arrival.head.0.is_conditional());
        self.row += i32::from(has_sign);
        self.markers.push(MarkerPlace {
            lane: choice.lane,
            row: self.row,
            entering: above.map(|arrival| arrival.wires[0]),
        });
        self.lanes_used = self.lanes_used.max(choice.lane + 1);
        self.arrive(&arrivals, &choice);
        let is_on_a_fan = arrivals.iter().any(|arrival| !arrival.is_last);
        self.depart(node, departures, &mut choice, is_on_a_fan);
        self.row += 1;
    }

    /// The most important first.
    fn arrivals(&self, node: usize) -> Vec<Arrival> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for &index in &self.outline.touching[node] {
            if let Some((lane, _)) = self.under_way[index] {
                let wire = self.outline.wires[index];
                groups.entry((lane, (wire.kind, wire.role == WireRole::Closing))).or_default().push(index);
            }
        }
        let arrival = |((lane, head), wires): ((usize, _), Vec<usize>)| Arrival {
            lane,
            head,
            is_last: wires.len() == self.lanes[lane].live,
            wires,
        };
        let mut arrivals: Vec<Arrival> = groups.into_iter().map(arrival).collect();
        arrivals.sort_by_key(|arrival| (!arrival.head.1, self.outline.wires[arrival.wires[0]].role, !arrival.is_last));
        arrivals
    }

    /// The wires to later rows, by net, the most important first.
    fn departures(&self, node: usize) -> Vec<Vec<usize>> {
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        for &index in &self.outline.touching[node] {
            let wire = self.outline.wires[index];
            if wire.from.max(wire.to) > node && self.budget.allows(wire) {
                groups.entry(self.net_of[index]).or_default().push(index);
            }
        }
        let mut departures: Vec<Vec<usize>> = groups.into_values().collect();
        departures.sort_by_key(|wires| {
            (!self.is_closing(wires), self.outline.wires[wires[0]].role, self.reach[self.net_of[wires[0]]])
        });
        departures
    }

    fn is_closing(&self, wires: &[usize]) -> bool {
        self.outline.wires[wires[0]].role == WireRole::Closing
    }

    /// A lane that already carries the net of these wires.
    fn lane_of(&self, wires: &[usize]) -> Option<usize> {
        self.lanes.iter().position(|lane| lane.live > 0 && lane.net == self.net_of[wires[0]])
    }

    fn best_seating(&self, node: usize, arrivals: &[Arrival], departures: &[Vec<usize>]) -> LaneChoice {
        if self.outline.nodes[node].critical {
            return LaneChoice::new(0, arrivals);
        }
        let ends_here = |lane: usize| {
            arrivals
                .iter()
                .any(|arrival| arrival.lane == lane && arrival.is_last && arrival.head.0.is_plain() && !arrival.head.1)
        };
        let joins: Vec<usize> = departures.iter().filter_map(|wires| self.lane_of(wires)).collect();
        let closes_a_cycle = departures.iter().any(|wires| self.is_closing(wires));
        let cost = |choice: &LaneChoice| {
            let lost = arrivals.iter().zip(&choice.drawn).filter(|(_, drawn)| !**drawn);
            let lost: usize = lost.map(|(arrival, _)| if arrival.head.1 { 4 } else { 1 }).sum();
            let no_side = |lane: usize| choice.sides[usize::from(lane > choice.lane)] != SideUse::Free;
            let unjoined = joins.iter().filter(|&&lane| no_side(lane)).count();
            let cornered = closes_a_cycle && no_side(usize::MAX);
            let touched = arrivals
                .iter()
                .filter(|arrival| !arrival.head.1)
                .map(|arrival| arrival.lane)
                .chain(joins.iter().copied());
            let distance: usize = touched.map(|lane| lane.abs_diff(choice.lane)).sum();
            (lost + usize::from(cornered), unjoined, choice.above.is_none(), distance + choice.lane)
        };
        let open = (self.first_open..self.lanes.len()).filter(|&lane| self.lanes[lane].live == 0 || ends_here(lane));
        // One lane is always left free, so there is always a choice.
        let choices = open.map(|lane| LaneChoice::new(lane, arrivals));
        choices.min_by_key(cost).unwrap_or_else(|| LaneChoice::new(self.lanes.len() - 1, arrivals))
    }

    fn arrive(&mut self, arrivals: &[Arrival], choice: &LaneChoice) {
        for (arrival, &drawn) in arrivals.iter().zip(&choice.drawn) {
            self.lanes[arrival.lane].live -= arrival.wires.len();
            self.lanes[arrival.lane].used = self.row;
            for &wire in &arrival.wires {
                let Some((_, mut path)) = self.under_way[wire].take().filter(|_| drawn) else { continue };
                path.corners.extend([(arrival.lane, self.row), (choice.lane, self.row)]);
                if self.outline.wires[wire].to < self.outline.wires[wire].from {
                    path.corners.reverse();
                }

                self.paths.push(path);
            }
        }
    }

    fn depart(&mut self, node: usize, departures: Vec<Vec<usize>>, choice: &mut LaneChoice, is_on_a_fan: bool) {
        let (marker_lane, row) = (choice.lane, self.row);
        let side_of = |lane: usize| usize::from(lane > marker_lane);
        for wires in departures {
            let is_closing = self.is_closing(&wires);
            if let Some(lane) = self.lane_of(&wires).filter(|&lane| choice.sides[side_of(lane)] == SideUse::Free) {
                choice.sides[side_of(lane)] = SideUse::Taken;
                self.enter(lane, &wires, &[(marker_lane, row), (lane, row)]);
                continue;
            }
            let is_critical = self.outline.wires[wires[0]].role == WireRole::Critical;
            if !is_critical && !self.can_spare_a_lane(self.reach[self.net_of[wires[0]]] - node) {
                continue;
            }
            let mut free: Vec<usize> = self.free_lanes().filter(|&lane| lane != marker_lane).collect();
            if is_closing {
                // A closing wire takes the outermost lane, which leaves the markers' other side free for the wires that
                // it passes.
                free.reverse();
            } else {
                free.sort_by_key(|&lane| (lane >= self.lanes_used, lane.abs_diff(marker_lane)));
            }
            let takes = |side: SideUse| side == SideUse::Free || side == SideUse::Feeds && !is_closing;
            let sideways = free.iter().find(|&&lane| self.lanes[lane].used < row && takes(choice.sides[side_of(lane)]));
            // In a fan that opens and closes again, later nodes need this lane, between the two trunks.
            let keeps_lane_free = is_on_a_fan && sideways.is_some() && self.last_source[self.net_of[wires[0]]] > node;
            if is_critical
                || !is_closing
                    && !keeps_lane_free
                    && marker_lane >= self.first_open
                    && self.lanes[marker_lane].live == 0
            {
                self.enter(marker_lane, &wires, &[(marker_lane, row)]);
            } else if let Some(&lane) = sideways {
                choice.sides[side_of(lane)] = if is_closing { SideUse::Taken } else { SideUse::Feeds };
                self.enter(lane, &wires, &[(marker_lane, row), (lane, row)]);
            } else if let Some(&lane) = free.first().filter(|_| !is_closing) {
                // Both sides are in use, so the wires fork off in a row of their own.
                self.row = row + 1;
                self.lanes[marker_lane].used = self.row;
                self.enter(lane, &wires, &[(marker_lane, row), (marker_lane, row + 1), (lane, row + 1)]);
            }
        }
    }

    fn free_lanes(&self) -> impl Iterator<Item = usize> {
        (self.first_open..self.lanes.len()).filter(|&lane| self.lanes[lane].live == 0)
    }

    /// One lane stays free for the next node's marker, and a few more for short wires.
    fn can_spare_a_lane(&self, rows: usize) -> bool {
        self.free_lanes().count() > if rows > LONG_NET { (self.lanes.len() * 2 / 3).max(1) } else { 1 }
    }

    fn enter(&mut self, lane: usize, wires: &[usize], corners: &[Corner]) {
        let joins = self.lanes[lane].live > 0;
        self.lanes[lane] =
            GutterLane { net: self.net_of[wires[0]], live: self.lanes[lane].live + wires.len(), used: self.row };
        for &wire in wires {
            self.under_way[wire] = Some((lane, Path { wire, corners: corners.to_vec(), joins }));
        }
    }
}

impl LaneChoice {
    fn new(lane: usize, arrivals: &[Arrival]) -> Self {
        let mut choice = Self { lane, sides: [SideUse::Free; 2], drawn: Vec::new(), above: None };
        for (index, arrival) in arrivals.iter().enumerate() {
            let (kind, is_closing) = arrival.head;
            let gathers = arrival.is_last && !is_closing;
            let side = &mut choice.sides[usize::from(arrival.lane > lane)];
            let drawn = if arrival.lane == lane {
                *choice.above.get_or_insert(index) == index
            } else if *side == SideUse::Free {
                *side = if gathers { SideUse::Gathers(kind) } else { SideUse::Taken };
                true
            } else {
                gathers && *side == SideUse::Gathers(kind)
            };
            choice.drawn.push(drawn);
        }
        choice
    }
}
