//! `detail: brief`: answers that fit in a client's context, and say where the rest is.

use serde::Serialize;
use serde_json::{Value, json};

use crate::format::json::{IssueJson, Seconds};
use crate::plan::{Plan, PlanId, StageId, TaskId, TaskIx, WorkflowId};
use crate::service::Workflow;

/// Leaves room under 20,000 characters for a client that writes the JSON less tightly.
const MOST_BYTES: usize = 16_000;
/// No list is cut shorter than this while its strings can be, so a claim for this many tasks shows them all.
pub const FEWEST_ITEMS: usize = 5;
const SHORTEST_TEXT: usize = 200;
/// The lists that `offset` pages through. An answer has one at most, the first of these.
const PAGED: [&str; 4] = ["/tasks", "/workflows", "/contextSnapshot/outputs", "/issues"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BriefPlan<'a> {
    plan_id: PlanId,
    workflow_id: WorkflowId,
    overall_intention: String,
    total_tasks: usize,
    critical_path_seconds: Seconds,
    tasks: Vec<BriefTask<'a>>,
    issues: Vec<IssueJson>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BriefTask<'a> {
    id: &'a TaskId,
    description: &'a str,
    stage_id: StageId,
    dependencies: Vec<&'a TaskId>,
    estimate_seconds: Seconds,
    #[serde(skip_serializing_if = "crate::plan::is_default")]
    critical: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<&'a str>,
}

impl<'a> BriefPlan<'a> {
    pub fn new(workflow: &'a Workflow) -> Self {
        let plan: &Plan = &workflow.plan;
        let task = |task: TaskIx| BriefTask {
            id: &plan[task].id,
            description: &plan[task].title,
            stage_id: plan.stage_id(task),
            dependencies: plan.waits_for(task).iter().map(|link| &plan[link.task].id).collect(),
            estimate_seconds: Seconds(plan[task].estimate.length()),
            critical: plan.is_critical(task),
            owner: plan[task].owner.as_deref(),
            command: plan[task].work.command(),
        };
        Self {
            plan_id: workflow.plan_id,
            workflow_id: workflow.id,
            overall_intention: crate::text::clip(plan.intention(), SHORTEST_TEXT),
            total_tasks: plan.len(),
            critical_path_seconds: Seconds(plan.duration().length()),
            tasks: plan.indexes().map(task).collect(),
            issues: plan.issues().iter().map(IssueJson::from).collect(),
        }
    }
}

pub fn fits(answer: &Value) -> bool {
    crate::format::json::to_string(answer, false).len() <= MOST_BYTES
}

#[derive(Clone, Copy)]
struct Bounds {
    items: usize,
    text_bytes: usize,
}

/// The answer from `offset` on, cut to fit. `rest` says how to get what it leaves out.
pub fn shortened(mut answer: Value, offset: usize, rest: &str) -> Value {
    let paged = PAGED.into_iter().find(|list| answer.pointer(list).is_some());
    match paged.and_then(|list| answer.pointer_mut(list)) {
        Some(Value::Array(items)) => drop(items.drain(..offset.min(items.len()))),
        Some(Value::Object(items)) => *items = std::mem::take(items).into_iter().skip(offset).collect(),
        _ => {}
    }
    let length = |answer: &Value| match paged.and_then(|list| answer.pointer(list)) {
        Some(Value::Array(items)) => items.len(),
        Some(Value::Object(items)) => items.len(),
        _ => 0,
    };
    let mut bounds = Bounds { items: 400, text_bytes: MOST_BYTES };
    loop {
        let mut short = cut(&answer, "", bounds);
        if let Some(fields) = short.as_object().map(|_| length(&short)).zip(short.as_object_mut()) {
            let (shown, fields) = fields;
            fields.extend((shown < length(&answer)).then(|| ("nextOffset".into(), json!(offset + shown))));
            fields.insert("rest".into(), rest.into());
        }
        bounds = match bounds {
            _ if fits(&short) => return short,
            Bounds { items: 0, .. } => return short,
            Bounds { text_bytes, .. } if text_bytes > SHORTEST_TEXT => {
                Bounds { text_bytes: text_bytes * 2 / 3, ..bounds }
            }
            Bounds { items, .. } if items > FEWEST_ITEMS => {
                Bounds { items: (items * 3 / 4).max(FEWEST_ITEMS), ..bounds }
            }
            Bounds { text_bytes: 80.., .. } => Bounds { text_bytes: 79, ..bounds },
            Bounds { items, .. } => Bounds { items: items - 1, ..bounds },
        };
    }
}

/// A list that is cut gets a sibling, such as `tasksLeftOut`, that counts the rest.
fn cut(value: &Value, name: &str, bounds: Bounds) -> Value {
    match value {
        Value::String(text) => crate::agent::bounded(text, bounds.text_bytes).into(),
        Value::Array(items) => items.iter().take(bounds.items).map(|item| cut(item, "", bounds)).collect(),
        Value::Object(fields) => {
            // These two are keyed by the user's names, so they are as long as lists.
            let is_list = |name: &str| ["outputs", "params"].contains(&name);
            let mut short = serde_json::Map::new();
            for (key, field) in fields.iter().take(if is_list(name) { bounds.items } else { usize::MAX }) {
                short.insert(key.clone(), cut(field, key, bounds));
                let listed = field.as_object().filter(|_| is_list(key)).map(|items| items.len());
                let left_out = field.as_array().map(Vec::len).or(listed).unwrap_or(0).saturating_sub(bounds.items);
                short.extend((left_out > 0).then(|| (format!("{key}LeftOut"), left_out.into())));
            }
            short.into()
        }
        other => other.clone(),
    }
}
