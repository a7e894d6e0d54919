//! The MCP server, spoken to through the real binary.

mod brief;
mod claims;
mod client;
mod editing;
mod planning;
mod protocol;
mod real_runs;
mod reference;
mod rehearsing;
#[path = "../support/mod.rs"]
pub mod support;
mod working;

use serde_json::{Value, json};

/// Every direction and estimate is stated, so that no test of a run depends on how words are read.
fn shop() -> Value {
    json!({"intention": "Open the shop", "tasks": [
        {"id": "choose", "title": "Choose the products", "direction": "east", "estimate": "1h"},
        {"id": "photos", "title": "Take the photos", "direction": "south", "estimate": "1h", "after": ["choose"]},
        {"id": "site", "title": "Build the site", "direction": "south", "estimate": "3h", "after": ["choose"]},
        {"id": "order", "title": "Try an order", "direction": "west", "estimate": "30m", "after": ["photos", "site"],
         "attempts": 2, "backoff": "1h"},
        {"id": "open", "title": "Go live", "direction": "north", "estimate": "10m", "after": ["order"]},
    ]})
}
