use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The kind of work that a task does. Stages follow this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Direction {
    /// Finds out.
    East,
    /// Makes or changes.
    South,
    /// Checks or joins.
    West,
    /// Delivers or tells.
    North,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::East, Self::South, Self::West, Self::North];

    pub fn name(self) -> &'static str {
        match self {
            Self::East => "EAST",
            Self::South => "SOUTH",
            Self::West => "WEST",
            Self::North => "NORTH",
        }
    }

    pub fn lowercase(self) -> &'static str {
        match self {
            Self::East => "east",
            Self::South => "south",
            Self::West => "west",
            Self::North => "north",
        }
    }

    pub fn stage_title(self) -> &'static str {
        match self {
            Self::East => "Vision Inquiry",
            Self::South => "Implementation",
            Self::West => "Validation",
            Self::North => "Completion",
        }
    }

    /// What its tasks do, as the end of "a task that…".
    pub fn work(self) -> &'static str {
        match self {
            Self::East => "finds out",
            Self::South => "makes or changes",
            Self::West => "checks or joins",
            Self::North => "delivers or tells",
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Direction {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|direction| direction.name().eq_ignore_ascii_case(word.trim()))
            .ok_or_else(|| format!("\"{word}\" is not a direction: use east, south, west or north"))
    }
}
