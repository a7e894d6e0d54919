use serde::{Deserialize, Serialize};

use super::TaskId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Success,
    Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EdgeKind {
    /// `from` completes before `to` starts.
    MustPrecede,
    /// `from` starts after `to` completes.
    MustFollow,
    /// The two never run at the same time; either may go first.
    Blocks,
    /// `to` runs only if `from` has this outcome.
    Enables(Outcome),
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::MustPrecede => "must-precede",
            Self::MustFollow => "must-follow",
            Self::Blocks => "blocks",
            Self::Enables(_) => "enables",
        }
    }

    pub fn condition(self) -> Option<Outcome> {
        match self {
            Self::Enables(outcome) => Some(outcome),
            Self::MustPrecede | Self::MustFollow | Self::Blocks => None,
        }
    }
}

/// Whether the writer said so, or the planner worked it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Stated,
    Inferred,
}

impl Basis {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stated => "stated",
            Self::Inferred => "inferred",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub from: TaskId,
    pub to: TaskId,
    pub kind: EdgeKind,
    pub basis: Basis,
    pub reason: String,
    /// The later task starts once the earlier one has ended, however it ended, or a failure holds it. On an edge for
    /// a failure, it starts only if the earlier one failed or is held.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub always: bool,
}

impl Edge {
    /// An edge of any kind between a task and one that comes after it, pointing the way its kind reads.
    pub fn between(earlier: TaskId, later: TaskId, kind: EdgeKind, basis: Basis, reason: impl Into<String>) -> Self {
        let (from, to) = if kind == EdgeKind::MustFollow { (later, earlier) } else { (earlier, later) };
        Self { from, to, kind, basis, reason: reason.into(), always: false }
    }

    /// The earlier task and the later one; for `blocks`, its two ends as written.
    pub fn ends(&self) -> (&TaskId, &TaskId) {
        if self.kind == EdgeKind::MustFollow { (&self.to, &self.from) } else { (&self.from, &self.to) }
    }

    pub fn touches(&self, task: &TaskId) -> bool {
        self.from == *task || self.to == *task
    }
}
