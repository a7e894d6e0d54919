//! A journal that is hosted outside the database, and its copy inside it.

use std::sync::Arc;

use super::Journal;
use crate::plan::{Millis, Plan, PlanId};
use crate::run::{AttemptId, Effect, Entry, Run};
use crate::store::outputs::OutputChange;
use crate::store::{Attribution, RunRecord};

impl Journal {
    /// The same run as elsewhere, with no entries yet.
    pub fn of_record(record: RunRecord, first_plan: Arc<Plan>) -> Self {
        let initial = Run::new(record.first_plan, first_plan, record.mode);
        Self::empty(record, initial)
    }

    pub fn first_plan(&self) -> (PlanId, &Arc<Plan>) {
        (self.record.first_plan, self.initial.plan())
    }

    pub fn set_clock(&mut self, now: Millis) {
        self.clock = Some(now);
    }

    /// For a host that makes the events durable by itself, and keeps the outputs.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.unsaved).effects
    }

    /// Adds an entry that the host has decided. It has no effect here.
    pub fn copy_entry(&mut self, entry: Entry, attribution: Option<Attribution>) {
        self.run.apply(&entry);
        self.attributions.extend(attribution.map(|attribution| (self.entries.len(), attribution)));
        self.entries.push(entry);
    }

    pub fn copy_output(&mut self, attempt: &AttemptId, result: String, log: String) {
        let result = (!result.is_empty()).then(|| OutputChange::Reported(result.into_bytes()));
        let log = (!log.is_empty()).then(|| OutputChange::Logged(log.into_bytes()));
        self.unsaved.outputs.extend(result.into_iter().chain(log).map(|change| (attempt.clone(), change)));
    }
}
