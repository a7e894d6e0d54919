//! The plan as a checklist for a team, which reads back after people have worked on it.

mod escape;
mod item;
mod read;
mod write;

pub use escape::{code, escape};
pub use read::{read, recognises};
pub use write::write;

/// Between an item's title and its details, and between one detail and the next.
const BEFORE_DETAILS: &str = " — ";
const BETWEEN_DETAILS: &str = " · ";

/// The words around the tasks that an item is linked to, in the order of the plan file's `LINK_KEYS`.
const LINK_WORDS: super::plan_file::PerLinkKey<(&str, &str)> = [
    ("after ", ""),
    ("only if ", " succeeds"),
    ("only if ", " fails"),
    ("not at the same time as ", ""),
    ("always after ", ""),
    ("on any failure up to ", ""),
];

const OPTIONAL: &str = "optional";
const APPROVE: &str = "needs approval";
const IMPLIED: &str = "suggested";
const FALLBACK: &str = "Or else: ";

/// What a detail with the schedule's dates opens with. It is worked out afresh, so reading passes over it.
const PLANNED: &str = "planned ";
const UNDER_WAY: &str = "under way ";
const DONE: &str = "worked ";

const CALENDAR: &str = "Calendar";
const SETTINGS: &str = "Settings";
const NOTES: &str = "Notes";
const QUESTIONS: &str = "Open questions";
const PROBLEMS: &str = "Problems";
const INTENTION: &str = "As first written";
/// Items are grouped by stage. Where that is not the written order, a comment keeps it.
const ORDER: (&str, &str) = ("<!-- written order: ", " -->");
