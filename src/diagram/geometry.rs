//! Places on a grid of cells.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    pub fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub fn step(self, heading: Heading) -> Self {
        let (x, y) = heading.offset();
        Self::new(self.x + x, self.y + y)
    }

    /// The way to a point in the same row or column.
    pub fn heading_to(self, other: Self) -> Heading {
        match ((other.x - self.x).signum(), other.y < self.y) {
            (1, _) => Heading::Right,
            (-1, _) => Heading::Left,
            (_, true) => Heading::Up,
            (_, false) => Heading::Down,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Heading {
    Up,
    Down,
    Left,
    Right,
}

impl Heading {
    pub fn offset(self) -> (i32, i32) {
        match self {
            Self::Up => (0, -1),
            Self::Down => (0, 1),
            Self::Left => (-1, 0),
            Self::Right => (1, 0),
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    pub fn is_vertical(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dimensions {
    pub width: i32,
    pub height: i32,
}

/// A rectangle of cells. Both corners are inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub first: Point,
    pub last: Point,
}

impl Region {
    pub fn new(first: Point, size: Dimensions) -> Self {
        Self { first, last: Point::new(first.x + size.width - 1, first.y + size.height - 1) }
    }

    pub fn spanning(a: Point, b: Point) -> Self {
        Self { first: Point::new(a.x.min(b.x), a.y.min(b.y)), last: Point::new(a.x.max(b.x), a.y.max(b.y)) }
    }

    pub fn width(self) -> i32 {
        self.last.x - self.first.x + 1
    }

    pub fn height(self) -> i32 {
        self.last.y - self.first.y + 1
    }

    pub fn centre(self) -> Point {
        Point::new(self.first.x.midpoint(self.last.x), self.first.y.midpoint(self.last.y))
    }

    pub fn contains(self, point: Point) -> bool {
        (self.first.x..=self.last.x).contains(&point.x) && (self.first.y..=self.last.y).contains(&point.y)
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let first = Point::new(self.first.x.max(other.first.x), self.first.y.max(other.first.y));
        let last = Point::new(self.last.x.min(other.last.x), self.last.y.min(other.last.y));
        (first.x <= last.x && first.y <= last.y).then_some(Self { first, last })
    }

    /// Row by row.
    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.first.y..=self.last.y).flat_map(move |y| (self.first.x..=self.last.x).map(move |x| Point::new(x, y)))
    }
}
