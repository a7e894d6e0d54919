//! Reads a picture as a person would, from its characters alone.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::diagram::{Dimensions, Heading, Point, Region, WireKind};

const HEADINGS: [Heading; 4] = [Heading::Up, Heading::Down, Heading::Left, Heading::Right];
/// For each heading, the glyphs with a line that leaves that way.
const WITH_ARM: [&str; 4] = [
    "│┃┊└┕┖┗┘┙┚┛├┝┞┟┠┡┢┣┤┥┦┧┨┩┪┫┴┵┶┷┸┹┺┻┼┽┾┿╀╁╂╃╄╅╆╇╈╉╊╋╎╏║╚╝╯╰╽╿",
    "│┃┊┌┍┎┏┐┑┒┓├┝┞┟┠┡┢┣┤┥┦┧┨┩┪┫┬┭┮┯┰┱┲┳┼┽┾┿╀╁╂╃╄╅╆╇╈╉╊╋╎╏║╔╗╭╮╽╿",
    "─━┈┐┑┒┓┘┙┚┛┤┥┦┧┨┩┪┫┬┭┮┯┰┱┲┳┴┵┶┷┸┹┺┻┼┽┾┿╀╁╂╃╄╅╆╇╈╉╊╋╌╍═╗╝╮╯╼╾",
    "─━┈┌┍┎┏└┕┖┗├┝┞┟┠┡┢┣┬┭┮┯┰┱┲┳┴┵┶┷┸┹┺┻┼┽┾┿╀╁╂╃╄╅╆╇╈╉╊╋╌╍═╔╚╭╰╼╾",
];
const MARKERS: &str = "●▼▽";

/// From, to and kind. Tasks go by the number in their title, such as "T12.".
pub type SeenWire = (usize, usize, WireKind);

pub struct PictureReader {
    cells: HashMap<Point, char>,
    /// The task of each cell of a box, or of a lane's marker.
    owners: HashMap<Point, usize>,
    in_lanes: bool,
    flow: Heading,
}

impl PictureReader {
    pub fn new(lines: &[String], tasks: usize, in_lanes: bool, flow: Heading) -> Self {
        let row =
            |(y, line): (i32, &String)| (0..).zip(line.chars()).map(|(x, c)| (Point::new(x, y), c)).collect::<Vec<_>>();
        let cells = (0..).zip(lines).flat_map(row).collect();
        let mut picture_reader = Self { cells, owners: HashMap::new(), in_lanes, flow };
        for task in 0..tasks {
            let find = |(y, line): (i32, &String)| {
                Some(Point::new(line[..line.find(&format!("T{task}."))?].chars().count() as i32, y))
            };
            let title = (0..).zip(lines).find_map(find).expect("every title shows");
            for point in picture_reader.body(title).points() {
                assert_eq!(picture_reader.owners.insert(point, task), None, "boxes overlap");
            }
        }
        picture_reader
    }

    fn at(&self, point: Point) -> char {
        self.cells.get(&point).copied().unwrap_or(' ')
    }

    fn has_arm(&self, point: Point, heading: Heading) -> bool {
        WITH_ARM[heading as usize].contains(self.at(point))
    }

    fn seek(&self, from: Point, heading: Heading, found: impl Fn(Point) -> bool) -> Point {
        let mut ray = std::iter::successors(Some(from), |point| Some(point.step(heading))).take(500);
        ray.find(|&point| found(point)).expect("a box is closed")
    }

    fn body(&self, title: Point) -> Region {
        if self.in_lanes {
            let marker = self.seek(title, Heading::Left, |point| MARKERS.contains(self.at(point)));
            return Region::new(marker, Dimensions { width: 1, height: 1 });
        }
        let is_side = |point| self.has_arm(point, Heading::Up) || "[]".contains(self.at(point));
        let [left, right] = [Heading::Left, Heading::Right].map(|heading| self.seek(title, heading, is_side));
        let corner = |from, heading| self.seek(from, heading, |point| !self.has_arm(point, heading));
        Region::spanning(corner(left, Heading::Up), corner(right, Heading::Down))
    }

    /// Every dependency that the lines suggest, found by walking back from each arrowhead.
    pub fn read(&self) -> BTreeSet<SeenWire> {
        let mut found = BTreeSet::new();
        for (&point, &task) in &self.owners {
            for back in HEADINGS {
                let Some((kind, from, is_double)) = self.arrowhead(point, back) else { continue };
                let sources = self.sources(from, back, is_double);
                assert!(!sources.is_empty(), "an arrow comes from nowhere");
                found.extend(sources.into_iter().map(|source| match kind {
                    WireKind::Excludes => (source.min(task), source.max(task), kind),
                    _ => (source, task, kind),
                }));
            }
        }
        found
    }

    /// The kind of arrow that reaches a task's cell from that side, its last mark, and whether it closes a cycle.
    fn arrowhead(&self, point: Point, back: Heading) -> Option<(WireKind, Point, bool)> {
        let head = if self.in_lanes && back == Heading::Up { point } else { point.step(back) };
        if head != point && self.owners.contains_key(&head) {
            return None;
        }
        let condition = |point| match self.at(point) {
            _ if self.owners.contains_key(&point) => None,
            '✓' => Some(WireKind::IfSucceeds),
            '✗' => Some(WireKind::IfFails),
            _ => None,
        };
        let behind = head.step(back);
        if let Some(kind) = condition(head).filter(|_| self.in_lanes && !back.is_vertical()) {
            let line = self.seek(behind, back, |point| self.has_arm(point, back.opposite()));
            return Some((kind, head, "═╗╝╚╔".contains(self.at(line))));
        }
        let kind = match ["▼▽⇓", "▲△⇑", "▶▷⇒", "◀◁⇐"][back as usize].chars().position(|c| c == self.at(head))
        {
            Some(1) => WireKind::Follows,
            Some(_) => WireKind::Precedes,
            None if self.at(head) == '⊘' && back.is_vertical() == self.flow.is_vertical() => WireKind::Excludes,
            None => return None,
        };
        let is_double = "⇓⇑⇒⇐".contains(self.at(head));
        Some(condition(behind).map_or((kind, head, is_double), |kind| (kind, behind, is_double)))
    }

    /// In boxes any line that touches counts. In lanes a single line never runs upwards.
    fn sources(&self, from: Point, back: Heading, is_double: bool) -> BTreeSet<usize> {
        let (mut sources, mut seen) = (BTreeSet::new(), HashSet::new());
        let mut pending = vec![(from, back)];
        while let Some((previous, heading)) = pending.pop() {
            let point = previous.step(heading);
            let is_crossed = if heading.is_vertical() { "─━╌┈═" } else { "│┃╎┊║" }.contains(self.at(point));
            if !seen.insert((point, heading)) {
                continue;
            } else if let Some(&task) = self.owners.get(&point) {
                sources.insert(task);
            } else if is_crossed
                || matches!((self.at(point), heading), ('⊘', _) | ('›', Heading::Left) | ('‹', Heading::Right))
            {
                pending.push((point, heading));
            } else if self.has_arm(point, heading.opposite()) {
                let is_open = |&arm: &Heading| !self.in_lanes || is_double || arm != Heading::Down;
                let onwards = HEADINGS.into_iter().filter(|&arm| arm != heading.opposite() && self.has_arm(point, arm));
                pending.extend(onwards.filter(is_open).map(|arm| (point, arm)));
            } else {
                assert!("▼▽▶▷◀◁✓✗".contains(self.at(point)), "a line breaks off at {point:?}");
            }
        }
        sources
    }
}
