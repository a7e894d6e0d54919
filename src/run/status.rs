//! The words for where a run and a task stand.

use serde::{Deserialize, Serialize};

use super::Need;

/// Who does the work of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// Nothing is executed: tasks take their estimates on a virtual clock.
    Simulated,
    /// A driver runs the commands and agents.
    Real,
    /// People or outside agents do the work and report it.
    Reported,
}

// Plain comments, as clap would put doc comments into `--help` and the completions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    // The workflow has no run.
    Planned,
    // Work is going on, or can start.
    Running,
    // Nothing runs, and nothing starts until the run is continued.
    Paused,
    // Only a person can move it: by an approval, a step or a choice for an interrupted task.
    Waiting,
    // The journal says running, but the driver is dead.
    Interrupted,
    // A failed task or undo holds it until a person chooses.
    Failed,
    // Every task is completed, skipped or not taken.
    Completed,
    // A person ended it for good.
    Cancelled,
}

/// A task's [`Progress`] as the fronts show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum TaskStatus {
    /// It has not started, or will run again.
    Pending,
    /// An attempt is going on.
    Running,
    /// It waits for an approval, or for a person to do it.
    Waiting,
    /// Its attempt was cut off, and a person must choose.
    Interrupted,
    /// Its attempts are used up.
    Failed,
    /// The run goes on without it.
    Skipped,
    /// A condition for it was not met.
    #[strum(to_string = "not taken")]
    NotTaken,
    /// The run was cancelled before it had an outcome.
    Cancelled,
    /// It succeeded, or was done by hand.
    Completed,
}

/// Where a task stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    /// It has not started, or will run again.
    #[default]
    Pending,
    /// An attempt, or the check of a reported step, is going on.
    Running,
    /// It waits for a person.
    Waiting(Need),
    /// A person reported it done, and its `ensures` have yet to be checked.
    Claimed,
    /// Its attempt was cut off and it is not repeatable, so a person must choose.
    Interrupted,
    /// Its attempts are used up. `aborts` if that holds every task, and not only those that wait for it.
    Failed { aborts: bool },
    /// The run goes on without it, by its strategy or by choice.
    Skipped,
    /// A condition for it was not met. `provisional` while a retry could still meet it.
    NotTaken { provisional: bool },
    /// The run was cancelled before it had an outcome.
    Cancelled,
    /// It succeeded, or was done by hand.
    Completed,
}

impl Progress {
    /// Nothing more will happen to it, so its stage can have a checkpoint.
    pub fn is_done(self) -> bool {
        matches!(self, Self::Completed | Self::Skipped | Self::NotTaken { provisional: false })
    }

    /// It has an outcome that those who wait for it can act on.
    pub(super) fn is_decided(self) -> bool {
        matches!(self, Self::Completed | Self::Skipped | Self::NotTaken { .. } | Self::Failed { .. })
    }

    /// Its work is, or may still be, going on.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Running | Self::Waiting(Need::Step) | Self::Claimed | Self::Interrupted)
    }

    pub fn has_failed(self) -> bool {
        matches!(self, Self::Failed { .. })
    }

    pub(super) fn aborts(self) -> bool {
        self == Self::Failed { aborts: true }
    }

    pub fn needs_choice(self) -> bool {
        matches!(self, Self::Failed { .. } | Self::Interrupted)
    }

    pub fn needs_person(self) -> bool {
        self.needs_choice() || matches!(self, Self::Waiting(_))
    }

    pub fn status(self) -> TaskStatus {
        match self {
            Self::Pending | Self::Claimed => TaskStatus::Pending,
            Self::Running => TaskStatus::Running,
            Self::Waiting(_) => TaskStatus::Waiting,
            Self::Interrupted => TaskStatus::Interrupted,
            Self::Failed { .. } => TaskStatus::Failed,
            Self::Skipped => TaskStatus::Skipped,
            Self::NotTaken { .. } => TaskStatus::NotTaken,
            Self::Cancelled => TaskStatus::Cancelled,
            Self::Completed => TaskStatus::Completed,
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Mode {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl TaskStatus {
    pub fn glyph(self) -> &'static str {
        match self {
            Self::Pending => "·",
            Self::Running => "▶",
            Self::Waiting => "?",
            Self::Interrupted => "↯",
            Self::Failed => "✗",
            Self::Skipped => "↷",
            Self::NotTaken => "∅",
            Self::Cancelled => "■",
            Self::Completed => "✓",
        }
    }
}
