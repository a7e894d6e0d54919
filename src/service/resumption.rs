//! The requests that a choice about a run comes to, together with the move to the plan's latest revision.

use super::steering::{apply_undriven, settle};
use super::{Result, Service, Workflow};
use crate::run::{Mode, Phase, Request, ResumeOption, Run};
use crate::store::{Journal, RequestBatch};

#[derive(Clone, Debug, Default)]
pub(super) struct Resumption {
    /// A completed run stays as it is, and a copy of it goes on.
    pub in_fork: bool,
    pub requests: Vec<Request>,
    /// Only where a rollback needs no driver.
    pub after_rollback: Vec<Request>,
    pub reason: Option<String>,
}

/// The request that moves the run to `latest`, unless it is on that or was started from an earlier one on purpose.
pub(super) fn move_to(journal: &Journal, latest: &Workflow) -> Option<Request> {
    (!knows(journal, latest.plan_id)).then(|| Request::Revise(latest.plan_id, latest.plan.clone()))
}

fn knows(journal: &Journal, plan: crate::plan::PlanId) -> bool {
    [Some(journal.run().plan_id()), journal.record().setup.passed_over].contains(&Some(plan))
}

impl Resumption {
    pub fn new(run: &Run, request: Request, revise: Option<Request>, settings: Vec<Request>) -> Self {
        let rolls_back = matches!(request, Request::Resume(_, ResumeOption::Rollback(_)))
            || matches!(run.phase(), Phase::RollingBack { .. });
        // An edit of finished work fits only once that work is pending again.
        let revises_later = rolls_back && revise.as_ref().is_some_and(|revise| run.decide(revise).is_err());
        let in_fork = matches!(request, Request::Rerun(_)) && *run.phase() == Phase::Completed;
        let (requests, after_rollback) = match request {
            Request::Continue if run.has_ended() => return Self::default(),
            // A run that was paused only for want of a driver goes on too.
            Request::Approve(_) | Request::Report(..) => (vec![Some(request), Some(Request::Continue)], None),
            Request::Rerun(_) => (vec![Some(request), revise], None),
            _ if revises_later => (vec![Some(request)], revise.filter(|_| run.mode() != Mode::Real)),
            _ => (vec![revise, Some(request)], None),
        };
        let requests = requests.into_iter().flatten().chain(settings).collect();
        Self { in_fork, requests, after_rollback: after_rollback.into_iter().collect(), reason: None }
    }

    pub fn batch(&self) -> RequestBatch {
        RequestBatch::from(self.requests.clone()).because(self.reason.clone())
    }

    /// The journal that the requests are for.
    pub fn target(&self, journal: &Journal) -> Journal {
        if self.in_fork { journal.fork(journal.entries().len()) } else { journal.clone() }
    }

    /// For a run that has no driver.
    pub fn apply(&self, journal: &mut Journal) -> Result<()> {
        apply_undriven(journal, &self.batch())?;
        if !self.after_rollback.is_empty() {
            settle(journal, |run| matches!(run.phase(), Phase::RollingBack { .. }));
            apply_undriven(journal, &self.after_rollback.clone().into())?;
        }
        Ok(())
    }
}

impl Service {
    /// Like [`move_to`], for the latest stored revision.
    pub(super) fn move_to_latest(&self, journal: &Journal) -> Result<Option<Request>> {
        let latest = self.latest_plan_id(journal.record().workflow)?;
        if knows(journal, latest) {
            return Ok(None);
        }
        Ok(move_to(journal, &self.stored(|store| store.revision(latest))?))
    }
}
