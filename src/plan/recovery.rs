use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Millis, Task, Work};

pub const ATTEMPTS: RangeInclusive<u8> = 1..=5;
const DEFAULT_RETRY_ATTEMPTS: u8 = 3;

/// What happens by itself when a task's attempts are used up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum OnFailure {
    /// Nothing: the task has failed, and what waits for it is held.
    Retry,
    /// The task is skipped, and the run goes on.
    Skip,
    /// The task's alternative is tried.
    Alternative,
    /// The run stops.
    Abort,
}

impl OnFailure {
    pub const ALL: [Self; 4] = [Self::Retry, Self::Skip, Self::Alternative, Self::Abort];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Another way to do a task. Without a command it is a step for a person: words are never run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alternative {
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

/// What the writer chose; the rest follows from the task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecoveryChoice {
    pub on_failure: Option<OnFailure>,
    pub attempts: Option<u8>,
    pub backoff: Option<Millis>,
}

/// A task's recovery with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strategy {
    pub on_failure: OnFailure,
    pub attempts: u8,
    pub backoff: Millis,
}

impl Strategy {
    /// The pause after the nth failed attempt of a budget. It doubles each time.
    pub fn backoff_after(self, failed: u8) -> Millis {
        self.backoff.times(1 << failed.clamp(1, *ATTEMPTS.end()).saturating_sub(1))
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tries = format!("{} attempts, {} backoff", self.attempts, self.backoff);
        match (self.on_failure, self.attempts) {
            (OnFailure::Retry, 1) => write!(f, "retry: 1 attempt"),
            (OnFailure::Retry, _) => write!(f, "retry: {tries}"),
            (last, 1) => write!(f, "{}", last.name()),
            (last, _) => write!(f, "{} after {tries}", last.name()),
        }
    }
}

impl Task {
    pub fn strategy(&self) -> Strategy {
        let chosen = self.recovery;
        let risky = self.hard_to_undo || self.work.command().is_some();
        let on_failure = chosen.on_failure.unwrap_or(match () {
            () if self.alternative.is_some() => OnFailure::Alternative,
            () if self.optional => OnFailure::Skip,
            () if risky && chosen.attempts.is_none() => OnFailure::Abort,
            () => OnFailure::Retry,
        });
        let usual = if on_failure == OnFailure::Retry { DEFAULT_RETRY_ATTEMPTS } else { 1 };
        Strategy {
            on_failure,
            attempts: chosen.attempts.unwrap_or(usual).clamp(*ATTEMPTS.start(), *ATTEMPTS.end()),
            backoff: chosen.backoff.unwrap_or(Millis::SECOND),
        }
    }
}

impl Alternative {
    pub fn work(&self) -> Work {
        self.run.clone().map_or(Work::Person, Work::Command)
    }
}
