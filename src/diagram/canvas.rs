//! A window of cells.

use unicode_segmentation::UnicodeSegmentation;

use super::caption;
use super::geometry::{Point, Region};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    Char(char),
    /// Several code points that show as one character.
    Cluster(Box<str>),
    /// The wide character to its left covers this cell.
    Covered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodePart {
    /// A border, brackets or a lane's marker.
    Frame,
    Status,
    Id,
    Title,
    Detail,
    Issue,
    Padding,
    /// A gap in a border, beside the words that it carries.
    Rim,
}

/// What a cell belongs to, by its place in the outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellTag {
    Nothing,
    Node(usize, NodePart),
    Wire(usize),
    /// The sign of a wire's condition.
    Condition(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    pub symbol: Symbol,
    pub tag: CellTag,
}

pub struct CellGrid {
    pub window: Region,
    /// Row by row.
    pub cells: Vec<Cell>,
}

impl CellGrid {
    pub(super) fn new(window: Region) -> Self {
        let count = window.width().max(0) as usize * window.height().max(0) as usize;
        Self { window, cells: vec![Cell { symbol: Symbol::Char(' '), tag: CellTag::Nothing }; count] }
    }

    pub(super) fn index(&self, point: Point) -> Option<usize> {
        let Region { first, .. } = self.window;
        let index = || (point.y - first.y) as usize * self.window.width() as usize + (point.x - first.x) as usize;
        self.window.contains(point).then(index)
    }

    fn set(&mut self, point: Point, symbol: Symbol, tag: CellTag) {
        if let Some(index) = self.index(point) {
            self.cells[index] = Cell { symbol, tag };
        }
    }

    pub(super) fn put(&mut self, point: Point, symbol: char, tag: CellTag) {
        self.set(point, Symbol::Char(symbol), tag);
    }

    pub(super) fn fill(&mut self, region: Region, tag: CellTag) {
        region.overlap(self.window).into_iter().flat_map(Region::points).for_each(|point| self.put(point, ' ', tag));
    }

    /// Writes text that has no control codes, up to the column before `end`, and returns the place after it.
    /// A wide character that the window cuts through is left blank.
    pub(super) fn write(&mut self, mut at: Point, end: i32, text: &str, tag: CellTag) -> Point {
        for grapheme in text.graphemes(true) {
            let next = Point::new(at.x + caption::width(grapheme), at.y);
            if next.x > end {
                break;
            }
            let is_whole = self.window.contains(at) && next.x <= self.window.last.x + 1;
            for x in at.x..next.x {
                let mut chars = grapheme.chars();
                let symbol = match (chars.next(), chars.next()) {
                    _ if !is_whole => Symbol::Char(' '),
                    _ if x > at.x => Symbol::Covered,
                    (Some(only), None) => Symbol::Char(only),
                    _ => Symbol::Cluster(grapheme.into()),
                };
                self.set(Point::new(x, at.y), symbol, tag);
            }
            at = next;
        }
        at
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |row: &[Cell]| {
            let mut line = String::new();
            for cell in row {
                match &cell.symbol {
                    Symbol::Char(symbol) => line.push(*symbol),
                    Symbol::Cluster(cluster) => line.push_str(cluster),
                    Symbol::Covered => {}
                }
            }
            line.trim_end().to_owned()
        };
        self.cells.chunks(self.window.width().max(1) as usize).map(line).collect()
    }
}
