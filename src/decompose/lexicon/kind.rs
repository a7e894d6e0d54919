use serde::{Deserialize, Serialize};

use crate::plan::{Direction, Millis};

/// A kind of work, as named in `kinds.toml`. Where nothing else decides, work goes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkKind {
    Research,
    Gather,
    Analyze,
    Decide,
    Design,
    Prepare,
    Acquire,
    Build,
    Change,
    Fix,
    Remove,
    Operate,
    Integrate,
    Test,
    Review,
    Monitor,
    Deploy,
    Document,
    Deliver,
    Announce,
    Contact,
}

/// What all work of one kind has in common.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KindInfo {
    pub name: WorkKind,
    pub direction: Direction,
    /// Completes the phrase "such a task…" in a reason.
    pub does: String,
    #[serde(rename = "usualEstimateSeconds", serialize_with = "as_seconds")]
    pub estimate: Millis,
    pub hard_to_undo: bool,
    pub verbs: Vec<String>,
    pub objects: Vec<String>,
}

fn as_seconds<S: serde::Serializer>(length: &Millis, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(length.0 / Millis::SECOND.0)
}
