//! Who did a thing, when and why.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::DateTime;
use nix::unistd::{Uid, User};
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::columns::Time;
use crate::plan::Moment;

/// `PDE_NOW`, if it is set; its text, if that is no time.
pub static FIXED_PRESENT: LazyLock<Result<Option<Moment>, String>> = LazyLock::new(|| {
    let written =
        std::env::var_os("PDE_NOW").filter(|now| !now.is_empty()).map(|now| now.to_string_lossy().into_owned());
    written.map(|now| now.trim().parse::<DateTime>().map(Moment::of_local).map_err(|_| now)).transpose()
});

static USER_NAME: LazyLock<Option<String>> = LazyLock::new(|| {
    let from_environment = |name| std::env::var(name).ok().filter(|user| !user.is_empty());
    let from_system = || Some(User::from_uid(Uid::current()).ok()??.name);
    ["USER", "LOGNAME"].into_iter().find_map(from_environment).or_else(from_system)
});

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attribution {
    /// A person or a worker.
    pub author: Option<String>,
    /// `None` if it happened when it was recorded.
    pub happened_at: Option<Timestamp>,
    pub reason: Option<String>,
}

impl Attribution {
    /// The user of this process, now.
    pub fn current_user() -> Self {
        let happened_at = FIXED_PRESENT.clone().ok().flatten().map(Moment::timestamp);
        Self { author: USER_NAME.clone(), happened_at, reason: None }
    }

    /// Reads `author`, `happened_at` and `reason`, which begin at this column.
    pub(super) fn read(row: &Row, column: usize) -> rusqlite::Result<Self> {
        let happened_at = row.get::<_, Option<Time>>(column + 1)?.map(|Time(time)| time);
        Ok(Self { author: row.get(column)?, happened_at, reason: row.get(column + 2)? })
    }
}
