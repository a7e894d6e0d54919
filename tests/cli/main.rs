//! The commands, on the real binary.

mod bad_input;
mod dates;
mod demos;
mod editing;
mod planning;
mod reporting;
mod running;
#[path = "../support/mod.rs"]
pub mod support;
mod terminal;
mod usage;

/// Every direction and estimate is stated, so that no snapshot depends on how words are read.
const SHOP: &str = r#"
intention = "Open the shop"
task = [
  { id = "task-1", title = "Choose the products", direction = "east", estimate = "1h", outputs = ["products"] },
  { id = "task-2", title = "Build the site", direction = "south", estimate = "3h", outputs = ["site"], after = ["task-1"], owner = "Sam" },
  { id = "task-3", title = "Take the photos", direction = "south", estimate = "1h", outputs = ["photos"], after = ["task-1"] },
  { id = "task-4", title = "Try an order", direction = "west", estimate = "30m", outputs = ["order"], after = ["task-2", "task-3"], run = "./order --test", attempts = 3 },
  { id = "task-5", title = "Go live", direction = "north", estimate = "10m", outputs = ["shop"], after = ["task-4"], hard_to_undo = true, approve = true },
]
"#;

const CIRCLE: &str = "[[task]]\nid = \"hen\"\nafter = [\"egg\"]\n[[task]]\nid = \"egg\"\nafter = [\"hen\"]\n";
