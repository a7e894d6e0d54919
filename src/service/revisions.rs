//! Storing plans. A change names the revision that it was made against, so that no other change is lost.

use std::sync::Arc;

use super::{Code, Error, ResolvedId, Result, Service, Workflow};
use crate::format;
use crate::plan::{Draft, Ids, Plan, PlanId, WorkflowId};

/// A change that was stored.
#[derive(Clone, Debug)]
pub struct Revised {
    /// The latest revision before it. Another than the change's base if the two were merged.
    pub replaced: Workflow,
    /// The same as `replaced` if that held the change already.
    pub stored: Workflow,
}

/// The plan that a plan file makes of `old`; `None` where nothing changed.
///
/// A valid plan is never replaced by an invalid one. An invalid one may be mended a step at a time.
pub fn edited_plan(old: &Plan, mut draft: Draft) -> Result<Option<Plan>> {
    format::carry_over(old.draft(), &mut draft);
    if draft == *old.draft() {
        return Ok(None);
    }
    let plan = old.followed_by(draft);
    match plan.first_error() {
        Some(issue) if old.first_error().is_none() => Err(issue.into()),
        _ => Ok(Some(plan)),
    }
}

impl Service {
    /// Stores a new workflow, valid or not: an invalid one can be mended later.
    pub fn create(&self, first: &Workflow) -> Result<()> {
        self.refuse_taken_name(first)?;
        self.stored(|store| store.create_workflow(first))
    }

    /// As a new workflow, or as the latest revision of the one that has its name.
    pub fn save(&self, plan: impl Into<Arc<Plan>>) -> Result<Workflow> {
        let plan = plan.into();
        loop {
            let (base, workflow) = self.under_its_name(plan.clone())?;
            if self.try_store_after(base.as_ref(), &workflow)? {
                return Ok(workflow);
            }
        }
    }

    /// The stored workflow that has the plan's name.
    pub fn namesake(&self, plan: &Plan) -> Result<Option<WorkflowId>> {
        let name = plan.draft().settings.name.as_ref();
        name.map_or(Ok(None), |name| self.stored(|store| store.workflow_named(name)))
    }

    fn refuse_taken_name(&self, workflow: &Workflow) -> Result<()> {
        match (self.namesake(&workflow.plan)?, &workflow.plan.draft().settings.name) {
            (Some(other), Some(name)) if other != workflow.id => {
                let message = format!("workflow {} has the name \"{}\" already", other.short(), name.0);
                Err(Error::new(Code::InvalidInput, message, "Open that workflow and edit it, or choose another name."))
            }
            _ => Ok(()),
        }
    }

    /// The latest revision of the plan's namesake, if it has one, and the revision that the plan would be.
    pub(super) fn under_its_name(&self, plan: Arc<Plan>) -> Result<(Option<Workflow>, Workflow)> {
        let Some(id) = self.namesake(&plan)? else { return Ok((None, Workflow::new(plan))) };
        let latest = self.revision_of(ResolvedId::Workflow(id))?;
        let mut draft = plan.draft().clone();
        // A text numbers its steps, so an inserted one would otherwise take over the next one's history.
        if draft.tasks.iter().any(|task| task.span.is_some()) {
            draft.adopt_ids_of(latest.plan.draft());
        }
        let next = edited_plan(&latest.plan, draft)?.map_or_else(|| latest.clone(), |plan| latest.next(plan));
        Ok((Some(latest), next))
    }

    /// Stores `workflow`, unless it is `base` itself. `false` where another process got in first.
    pub(super) fn try_store_after(&self, base: Option<&Workflow>, workflow: &Workflow) -> Result<bool> {
        match base {
            Some(base) => self.try_store(&Revised { replaced: base.clone(), stored: workflow.clone() }),
            None => match self.create(workflow) {
                Err(_) if self.namesake(&workflow.plan)?.is_some() => Ok(false),
                created => created.map(|()| true),
            },
        }
    }

    /// Stores `next`, which [`Workflow::next`] made of `base`. If the workflow has changed since `base`, the two
    /// changes are merged into a revision with another id, or this one is refused.
    pub fn revise(&self, base: &Workflow, next: &Workflow) -> Result<Revised> {
        self.revise_if(base, next, |_| Ok(()))
    }

    /// `check` sees what would be stored, and may refuse it.
    pub(super) fn revise_if(
        &self,
        base: &Workflow,
        next: &Workflow,
        check: impl Fn(&Workflow) -> Result<()>,
    ) -> Result<Revised> {
        loop {
            let revised = self.on_latest(base, next)?;
            check(&revised.stored)?;
            if self.try_store(&revised)? {
                return Ok(revised);
            }
        }
    }

    /// What storing the change would come to now.
    pub(super) fn on_latest(&self, base: &Workflow, next: &Workflow) -> Result<Revised> {
        if self.latest_plan_id(base.id)? == base.plan_id {
            return Ok(Revised { replaced: base.clone(), stored: next.clone() });
        }
        let latest = self.revision_of(ResolvedId::Workflow(base.id))?;
        let is_stored = !self.stored(|store| store.named(&base.plan_id.to_string()))?.is_empty();
        let merged = next.plan.rebased(&base.plan, &latest.plan, if is_stored { Ids::Stable } else { Ids::Uncertain });
        let merged = merged.map_err(|conflict| Error::of_conflict(&conflict, base.id))?;
        tracing::info!(workflow = %base.id, base = base.revision, latest = latest.revision, "merged an edit");
        let stored = if merged == *latest.plan { latest.clone() } else { latest.next(merged) };
        Ok(Revised { replaced: latest, stored })
    }

    /// `false` if the revision that it replaces is no longer the latest.
    pub(super) fn try_store(&self, Revised { replaced, stored }: &Revised) -> Result<bool> {
        self.refuse_taken_name(stored)?;
        Ok(replaced.plan_id == stored.plan_id || self.try_write(|store| store.add_revision(replaced, stored))?)
    }

    pub fn latest_plan_id(&self, workflow: WorkflowId) -> Result<PlanId> {
        self.stored(|store| store.latest_plan_id(workflow))
    }
}
