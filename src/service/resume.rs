//! Going on with a run, on the latest revision of its plan.

use super::{Result, Service};
use crate::run::{Mode, Phase, Request, ResumeOption};
use crate::store::{DriverLock, Journal};

impl Service {
    /// The request that moves the run to its workflow's latest revision, where it is on another.
    pub fn newer_revision(&self, journal: &Journal) -> Result<Option<Request>> {
        let workflow = journal.record().workflow;
        if self.latest_plan_id(workflow)? == journal.run().plan_id() {
            return Ok(None);
        }
        let latest = self.stored(|store| store.latest_revision(workflow))?;
        Ok(Some(Request::Revise(latest.plan_id, latest.plan)))
    }

    /// Grants a `Continue`, a `Resume` or a `Rerun`, and moves the run to the latest revision. A rerun of a
    /// completed run happens in a fork, which `journal` then is. Returns a lock as [`Self::steer`] does.
    pub fn resume(&self, journal: &mut Journal, request: Request) -> Result<Option<DriverLock>> {
        let run = journal.run();
        if run.has_ended() && request == Request::Continue {
            return Ok(None);
        }
        let revise = self.newer_revision(journal)?;
        let fits_now = revise.as_ref().is_none_or(|revise| run.decide(revise).is_ok());
        // An edit of finished work fits only once that work is pending again.
        let requests: Vec<Request> = match &request {
            Request::Rerun(_) => {
                if *run.phase() == Phase::Completed {
                    return self.rerun_in_fork(journal, [request].into_iter().chain(revise).collect());
                }
                [request].into_iter().chain(revise).collect()
            }
            Request::Resume(_, ResumeOption::Rollback(_)) if !fits_now && run.mode() == Mode::Real => vec![request],
            Request::Resume(_, ResumeOption::Rollback(_)) if !fits_now => {
                return self.revise_after_rollback(journal, request, revise).map(|()| None);
            }
            _ => revise.into_iter().chain([request]).collect(),
        };
        self.steer(journal, &requests.into())
    }

    fn rerun_in_fork(&self, journal: &mut Journal, requests: Vec<Request>) -> Result<Option<DriverLock>> {
        let mut fork = journal.fork(journal.entries().len());
        self.update(&mut fork, |fork| Ok(fork.grant(&requests.clone().into())?))?;
        *journal = fork;
        self.steer(journal, &Request::Continue.into())
    }

    fn revise_after_rollback(&self, journal: &mut Journal, rollback: Request, revise: Option<Request>) -> Result<()> {
        self.update(journal, |journal| {
            journal.grant(&rollback.clone().into())?;
            while matches!(journal.run().phase(), Phase::RollingBack { .. }) {
                let Some(event) = journal.run().next_without_driver() else { break };
                journal.append(event);
            }
            Ok(journal.grant(&Vec::from_iter(revise.clone()).into())?)
        })
    }
}
