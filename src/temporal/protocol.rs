//! What goes into a workflow's history and comes out of its queries. Open runs replay it: add to it, and rename nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::exec::Assignment;
use crate::plan::{Millis, Plan, PlanId, TaskIx};
use crate::run::{AttemptId, Entry, Event};
use crate::store::{Attribution, Journal, RunRecord};

pub const USUAL_QUEUE: &str = "pde";

/// A run as it was handed over.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub record: RunRecord,
    pub plan_id: PlanId,
    pub plan: Arc<Plan>,
    pub entries: Vec<PageEntry>,
    /// How long a worker may be silent before its job counts as interrupted.
    pub heartbeat_timeout: Millis,
}

/// The entries from some index on, as many as fit in one answer.
#[derive(Serialize, Deserialize)]
pub struct Page {
    pub entries: Vec<PageEntry>,
    pub has_more: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PageEntry {
    pub at: Millis,
    pub event: Event,
    pub attribution: Option<Attribution>,
    /// Of the job or the report that led to it.
    pub printed: Option<Printed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Printed {
    pub attempt: AttemptId,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct JobInput {
    pub assignment: Assignment,
    /// Of each stream.
    pub most_bytes: usize,
}

impl Origin {
    pub fn of(journal: &Journal, heartbeat_timeout: Millis) -> Self {
        let (plan_id, plan) = journal.first_plan();
        let entries = (0..journal.entries().len()).map(|index| PageEntry::of(journal, index, None)).collect();
        Self { record: journal.record().clone(), plan_id, plan: plan.clone(), entries, heartbeat_timeout }
    }
}

impl PageEntry {
    pub(super) fn of(journal: &Journal, index: usize, printed: Option<Printed>) -> Self {
        let Entry { at, event } = journal.entries()[index].clone();
        Self { at, event, attribution: journal.attribution(index).cloned(), printed }
    }

    pub fn copy_to(self, journal: &mut Journal) {
        journal.copy_entry(Entry { at: self.at, event: self.event }, self.attribution);
        if let Some(Printed { attempt, stdout, stderr }) = self.printed {
            journal.copy_output(&attempt, stdout, stderr);
        }
    }
}

pub(super) fn queue_of(plan: &Plan, task: TaskIx) -> String {
    plan.commands_of(task).queue.unwrap_or_else(|| USUAL_QUEUE.into())
}

/// Each once. The workflow itself runs on the first.
pub fn queues_of(plan: &Plan) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    plan.indexes().map(|task| queue_of(plan, task)).filter(|queue| seen.insert(queue.clone())).collect()
}
