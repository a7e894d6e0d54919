//! What a real run measured, which takes the place of the estimates for later runs.

use std::collections::HashMap;

use super::{ResolvedId, Result, Service, Workflow};
use crate::plan::{Estimate, Millis, Plan, RunId, TaskId, Work, WorkflowId};
use crate::run::{AttemptResult, Mode, Run};

#[derive(Clone, Debug)]
pub struct Measurements {
    pub run: RunId,
    tasks: HashMap<TaskId, Measurement>,
}

#[derive(Clone, Debug)]
struct Measurement {
    estimate: Estimate,
    work: Work,
    took: Millis,
}

impl Measurements {
    fn of(id: RunId, run: &Run) -> Self {
        let measured = |task| {
            let attempt = run.task(task).attempts.last()?;
            let (end, _) = attempt.end.filter(|&(_, result)| result == AttemptResult::Succeeded)?;
            let (estimate, work) = (run.plan()[task].estimate, run.work(task));
            // Nights and weekends would count as work.
            if run.plan().is_dated() && work == Work::Person {
                return None;
            }
            Some((run.plan()[task].id.clone(), Measurement { estimate, work, took: end - attempt.start }))
        };
        Self { run: id, tasks: run.plan().indexes().filter_map(measured).collect() }
    }

    /// The plan with the measured time for each task whose estimate and work nobody has changed since.
    /// `None` where that changes nothing.
    pub fn applied_to(&self, plan: &Plan) -> Option<Plan> {
        let mut draft = plan.draft().clone();
        for task in &mut draft.tasks {
            let measured =
                self.tasks.get(&task.id).filter(|old| old.estimate == task.estimate && old.work == task.work);
            if let Some(measured) = measured {
                if draft.settings.name.is_some() {
                    task.written_estimate.get_or_insert(task.estimate.into());
                }
                task.estimate = Estimate::Measured(measured.took);
            }
        }
        (draft != *plan.draft()).then(|| plan.followed_by(crate::plan::Draft { edited: true, ..draft }))
    }
}

impl Service {
    /// The workflow's latest real run that has ended.
    pub fn measured_run(&self, workflow: WorkflowId) -> Result<Option<RunId>> {
        let latest = self
            .stored(|store| store.runs_of(workflow))?
            .into_iter()
            .find(|run| run.mode == Mode::Real && run.has_ended());
        Ok(latest.map(|run| run.id))
    }

    pub fn measurements(&self, workflow: &Workflow) -> Result<Option<Measurements>> {
        let Some(id) = self.measured_run(workflow.id)? else { return Ok(None) };
        let journal = self.journal(ResolvedId::Run(workflow.id, id), Some(workflow))?;
        Ok(journal.map(|journal| Measurements::of(id, journal.run())))
    }

    /// Stores a revision with the measured times, if there are any and this one is still the latest.
    pub(super) fn with_measurements(&self, workflow: &Workflow) -> Result<Workflow> {
        let Some(plan) = self.measurements(workflow)?.and_then(|measured| measured.applied_to(&workflow.plan)) else {
            return Ok(workflow.clone());
        };
        let next = workflow.next(plan);
        Ok(if self.try_write(|store| store.add_revision(workflow, &next))? { next } else { workflow.clone() })
    }
}
