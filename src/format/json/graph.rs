//! A plan's graph as JSON.

use serde::Serialize;

use super::ids;
use crate::plan::{Basis, Edge, Outcome, PerTask, Plan, TaskId, TaskIx};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GraphJson {
    nodes: Vec<NodeJson>,
    edges: Vec<EdgeJson>,
    parallel_groups: Vec<Vec<TaskId>>,
    critical_path: Vec<TaskId>,
    has_cycles: bool,
}

impl GraphJson {
    pub fn new(plan: &Plan, inputs: &PerTask<Vec<String>>) -> Self {
        let node = |task: TaskIx| NodeJson {
            id: plan[task].id.clone(),
            inputs: inputs[task].clone(),
            outputs: plan[task].expected_outputs(),
        };
        Self {
            nodes: plan.indexes().map(node).collect(),
            edges: plan.edges().iter().map(EdgeJson::from).collect(),
            parallel_groups: plan.parallel_groups().iter().map(|group| ids(plan, group)).collect(),
            critical_path: ids(plan, plan.critical_path()),
            has_cycles: !plan.cycles().is_empty(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct NodeJson {
    id: TaskId,
    inputs: Vec<String>,
    outputs: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct EdgeJson {
    from: TaskId,
    to: TaskId,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<When>,
    reason: String,
    basis: Basis,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum When {
    Success,
    Failure,
    Always,
}

impl From<&Edge> for EdgeJson {
    fn from(edge: &Edge) -> Self {
        let Edge { from, to, kind, basis, reason, always } = edge.clone();
        let when = match kind.condition() {
            Some(Outcome::Success) => Some(When::Success),
            Some(Outcome::Failure) => Some(When::Failure),
            None => always.then_some(When::Always),
        };
        Self { from, to, r#type: kind.name(), when, reason, basis }
    }
}
