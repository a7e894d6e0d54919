//! What has happened to a plan's tasks, and the schedule that it is compared with.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Moment;
use crate::plan::{Size, TaskId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Actual {
    #[default]
    NotStarted,
    Started {
        at: Moment,
        /// When somebody last said how much was left, and how much.
        left: Option<(Moment, Size)>,
    },
    Done {
        /// `None` if nobody said when it began.
        start: Option<Moment>,
        end: Moment,
    },
    /// Skipped, or on a branch that was not taken.
    Dropped,
}

impl Actual {
    pub fn is_done(self) -> bool {
        matches!(self, Self::Done { .. })
    }

    /// With another time for its start or its end. A task that has not got that far gets there.
    pub fn redated(self, is_start: bool, at: Moment) -> Self {
        match (self, is_start) {
            (Self::Done { end, .. }, true) => Self::Done { start: Some(at), end },
            (Self::Done { start, .. }, false) => Self::Done { start, end: at },
            (Self::Started { left, .. }, true) => Self::Started { at, left },
            (Self::Started { at: start, .. }, false) => Self::Done { start: Some(start), end: at },
            (Self::NotStarted | Self::Dropped, true) => Self::Started { at, left: None },
            (Self::NotStarted | Self::Dropped, false) => Self::Done { start: None, end: at },
        }
    }

    /// It has yet to be done.
    pub fn is_open(self) -> bool {
        matches!(self, Self::NotStarted | Self::Started { .. })
    }
}

/// Tasks are named by their ids, so that it also holds for an edited plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Actuals {
    pub now: Moment,
    pub tasks: HashMap<TaskId, Actual>,
    /// `None` compares with the plan's own schedule.
    pub baseline: Option<Baseline>,
}

/// A schedule as it once stood. This is the stored form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    pub finish: Moment,
    /// Each task's start and end.
    pub tasks: Vec<(TaskId, Moment, Moment)>,
}
