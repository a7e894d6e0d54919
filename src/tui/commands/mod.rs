//! The commands that work in several views. Each group defines its actions, its keys and when they are offered.

mod adding;
mod arranging;
mod browsing;
mod calendar;
mod confirming;
mod date_keys;
mod editing;
mod faults;
mod fields;
mod model;
mod plan_keys;
mod questions;
mod reading;
mod rehearsing;
mod responding;
mod run_form;
mod run_keys;
mod run_list;
mod sharing;
mod steering;
mod tracking;
mod undoing;
mod what_if;

pub use arranging::{ARRANGE_KEYS, ArrangeAction};
pub use browsing::{BROWSE_KEYS, BrowseAction, GLOBAL_KEYS, browse_tasks, offers_for_tasks, search_tasks};
pub use confirming::run_in_foreground;
pub use date_keys::{DATE_KEYS, DateAction};
pub use editing::take_plan_file;
pub use model::{ModelRequest, show_answer};
pub use plan_keys::{EDIT_KEYS, EditAction, MODEL_KEYS, ReadAction};
pub use rehearsing::{Speed, advance, play_if_due};
pub use run_keys::{Pick, RUN_KEYS, RunAction};
