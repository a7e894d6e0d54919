//! The JSON that scripts and agents read. Fields may be added; none is renamed or removed.

mod execution;
mod graph;
mod plan;
mod schedule;
mod validation;

use std::fmt::Write;

use serde::{Serialize, Serializer};

pub use plan::PlanJson;
pub use schedule::{ForecastJson, LocalTime, ScheduleJson};
pub use validation::{IssueJson, ValidationJson};

use crate::plan::{Millis, Plan, TaskId, TaskIx};
use crate::text;

/// JSON that is safe to print: every terminal code is escaped, also those that JSON itself allows.
pub fn to_string(value: &impl Serialize, pretty: bool) -> String {
    let written = if pretty { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
    let json = written.unwrap_or_else(|error| {
        let suggestion = "This is a fault in pde: please report it.";
        serde_json::json!({"error": {"code": "INTERNAL", "message": error.to_string(), "suggestion": suggestion}})
            .to_string()
    });
    // Outside its strings, JSON holds no code but the line break.
    let mut safe = String::new();
    let mut copied = 0;
    for (at, code) in json.char_indices().filter(|&(_, c)| c >= '\x7f' && text::is_terminal_code(c)) {
        _ = write!(safe, "{}\\u{:04x}", &json[copied..at], u32::from(code));
        copied = at + code.len_utf8();
    }
    if copied == 0 { json } else { safe + &json[copied..] }
}

/// A length in seconds: an integer where it is whole, and a fraction otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seconds(pub Millis);

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Millis(whole) if whole.is_multiple_of(1000) => serializer.serialize_u64(whole / 1000),
            Millis(length) => serializer.serialize_f64(length as f64 / 1000.0),
        }
    }
}

fn ids(plan: &Plan, tasks: &[TaskIx]) -> Vec<TaskId> {
    tasks.iter().map(|&task| plan[task].id.clone()).collect()
}
