//! Going on with a run, on the latest revision of its plan.

use std::num::NonZeroUsize;

use super::{Result, Service};
use crate::run::{Mode, Phase, Request, ResumeOption, Run};
use crate::store::{DriverLock, Journal};

/// The run as [`Service::resume`] would leave it, before anything runs.
pub fn foreseen(mut run: Run, revise: Option<Request>, request: &Request) -> Result<Run> {
    if run.has_ended() && *request == Request::Continue {
        return Ok(run);
    }
    let revise = revise.filter(|revise| !rolls_back(&run, request) || run.decide(revise).is_ok());
    let mut requests: Vec<&Request> = revise.iter().chain([request]).collect();
    if matches!(request, Request::Rerun(_)) {
        requests.reverse();
    }
    for request in requests {
        run.decide(request)?.into_iter().for_each(|event| _ = run.record(run.clock(), event));
    }
    Ok(run)
}

/// Whether the request begins a rollback or moves one on.
fn rolls_back(run: &Run, request: &Request) -> bool {
    matches!(request, Request::Resume(_, ResumeOption::Rollback(_))) || matches!(run.phase(), Phase::RollingBack { .. })
}

impl Service {
    /// The request that moves the run to its workflow's latest revision, where it is on another.
    pub fn newer_revision(&self, journal: &Journal) -> Result<Option<Request>> {
        let workflow = journal.record().workflow;
        let known = [Some(journal.run().plan_id()), journal.record().setup.passed_over];
        if known.contains(&Some(self.latest_plan_id(workflow)?)) {
            return Ok(None);
        }
        let latest = self.stored(|store| store.latest_revision(workflow))?;
        Ok(Some(Request::Revise(latest.plan_id, latest.plan)))
    }

    /// Grants a `Continue`, a `Resume` or a `Rerun`, and moves the run to the latest revision. A rerun of a
    /// completed run happens in a fork, which `journal` then is. Returns a lock as [`Self::steer`] does.
    pub fn resume(&self, journal: &mut Journal, request: Request) -> Result<Option<DriverLock>> {
        self.resume_with(journal, request, None)
    }

    /// The same, with a new limit on jobs.
    pub fn resume_with(
        &self,
        journal: &mut Journal,
        request: Request,
        jobs: Option<NonZeroUsize>,
    ) -> Result<Option<DriverLock>> {
        let (run, jobs) = (journal.run(), jobs.map(|jobs| Request::SetJobs(Some(jobs))));
        if run.has_ended() && request == Request::Continue {
            return Ok(None);
        }
        self.stored(|store| store.touch(journal.record().workflow))?;
        let revise = self.newer_revision(journal)?;
        // An edit of finished work fits only once that work is pending again.
        let waits_for_rollback =
            rolls_back(run, &request) && revise.as_ref().is_some_and(|revise| run.decide(revise).is_err());
        let requests: Vec<Request> = match &request {
            Request::Rerun(_) => {
                if *run.phase() == Phase::Completed {
                    return self.rerun_in_fork(journal, [request].into_iter().chain(revise).chain(jobs).collect());
                }
                [request].into_iter().chain(revise).collect()
            }
            _ if waits_for_rollback && run.mode() == Mode::Real => vec![request],
            _ if waits_for_rollback => {
                return self
                    .revise_after_rollback(journal, request, revise.into_iter().chain(jobs).collect())
                    .map(|()| None);
            }
            _ => revise.into_iter().chain([request]).collect(),
        };
        self.steer(journal, &requests.into_iter().chain(jobs).collect::<Vec<_>>().into())
    }

    fn rerun_in_fork(&self, journal: &mut Journal, requests: Vec<Request>) -> Result<Option<DriverLock>> {
        let mut fork = journal.fork(journal.entries().len());
        self.update(&mut fork, |fork| Ok(fork.apply_requests(&requests.clone().into())?))?;
        *journal = fork;
        self.steer(journal, &Request::Continue.into())
    }

    fn revise_after_rollback(&self, journal: &mut Journal, rollback: Request, then: Vec<Request>) -> Result<()> {
        self.update(journal, |journal| {
            journal.apply_requests(&rollback.clone().into())?;
            while matches!(journal.run().phase(), Phase::RollingBack { .. }) {
                let Some(event) = journal.run().next_without_driver() else { break };
                journal.append(event);
            }
            Ok(journal.apply_requests(&then.clone().into())?)
        })
    }
}
