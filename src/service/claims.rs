//! Workers' claims on the tasks of a reported run: taking, renewing and ending them.

use super::outside::ready_for_work;
use super::steering::settle;
use super::{Code, Error, OpenRun, ResolvedId, Result, Service, find_task};
use crate::plan::{ClaimId, Millis, RunId, TaskIx};
use crate::run::{Event, Progress, Report, Request, Run, TaskEvent};
use crate::store::{Attribution, Claim, Journal, RequestBatch};
use crate::text;

const USUAL_LEASE: Millis = Millis(600_000);
const PROGRESS_COLUMNS: usize = 500;
const TAKE_ANOTHER: &str = "Nothing was recorded. Stop working on it, and claim a task anew.";

/// Who claims. With neither a name nor a lease, only a task's timeout ends the claim.
#[derive(Clone, Debug, Default)]
pub struct Claimant {
    pub worker: Option<String>,
    pub lease: Option<Millis>,
}

pub struct WorkerReport<'a> {
    pub task: &'a str,
    /// `None` says only that the work goes on.
    pub report: Option<Report>,
    pub output: Option<&'a str>,
    pub claim: Option<ClaimId>,
}

impl Claim {
    /// The task whose attempt it holds, unless that has ended.
    pub(super) fn task_in(&self, run: &Run) -> Option<TaskIx> {
        let task = run.plan().find(self.attempt.task.as_str())?;
        (run.task(task).progress == Progress::Running && run.attempt(task) == self.attempt).then_some(task)
    }

    pub fn holder(&self) -> &str {
        self.worker.as_deref().unwrap_or("a worker")
    }

    /// Why it must end, if its time is up.
    pub(super) fn lapse(&self, journal: &Journal) -> Option<String> {
        let (run, task) = (journal.run(), self.task_in(journal.run())?);
        let taken = journal.now() - run.task(task).attempts.last()?.start;
        match (run.plan().timeout_of(task), self.lease) {
            (_, Some(lease)) if self.silence() >= lease => {
                Some(format!("the lease ended: {} was not heard for {lease}", self.holder()))
            }
            (Some(timeout), _) if taken >= timeout => Some(format!("timed out after {timeout}")),
            _ => None,
        }
    }

    /// "w1, heard 5s ago".
    pub fn in_words(&self) -> String {
        format!("{}, heard {} ago", self.holder(), Millis(self.silence().0 / 1000 * 1000))
    }

    /// Over half of its lease has passed in silence.
    pub fn is_quiet(&self) -> bool {
        self.lease.is_some_and(|lease| self.silence().0 * 2 > lease.0)
    }
}

fn by(worker: Option<String>, request: Request) -> RequestBatch {
    let mut batch = RequestBatch::from(request);
    batch.attribution.author = worker.or(batch.attribution.author);
    batch
}

impl Service {
    /// Fails the attempts whose claims have lapsed, and returns the claims that stand.
    pub(super) fn end_lapsed_claims(&self, journal: &mut Journal) -> Result<Vec<Claim>> {
        let mut standing = Vec::new();
        for claim in self.stored(|store| store.claims(journal.id()))? {
            if let Some(why) = claim.lapse(journal) {
                let failure = Request::Report(claim.attempt.task.clone(), Report::Failed(why));
                journal.apply_requests(&RequestBatch { attribution: Attribution::default(), ..failure.into() })?;
                settle(journal, |_| true);
                journal.forget_claim(&claim);
            } else if claim.task_in(journal.run()).is_some() {
                standing.push(claim);
            } else if journal.has_reached(&claim.attempt) {
                journal.forget_claim(&claim);
            }
        }
        Ok(standing)
    }

    /// A reported run has no driver, so whoever reads it first ends its lapsed claims.
    pub(super) fn store_lapses(&self, run: RunId) -> Result<()> {
        let mut journal = self.stored(|store| Journal::load(store, store.run(run)?, None))?;
        match self.update(&mut journal, |journal| self.end_lapsed_claims(journal)) {
            Err(error) if error.code != Code::DatabaseReadOnly => Err(error),
            _ => Ok(()),
        }
    }

    /// Starts up to `most` ready tasks for the caller alone.
    pub fn claim(&self, id: ResolvedId, most: usize, claimant: &Claimant) -> Result<(OpenRun, Vec<(TaskIx, Claim)>)> {
        let lease = claimant.lease.or(claimant.worker.as_ref().map(|_| USUAL_LEASE));
        self.work(id, |journal, _| {
            let mut claimed = Vec::new();
            // Each claim may rule others out, by their owner or a `blocks` edge.
            while let Some(&task) = ready_for_work(journal.run()).first().filter(|_| claimed.len() < most) {
                let start = Request::Report(journal.run().plan()[task].id.clone(), Report::Started);
                journal.apply_requests(&by(claimant.worker.clone(), start))?;
                let claim = Claim::new(journal.run().attempt(task), claimant.worker.clone(), lease);
                journal.keep_claim(claim.clone());
                claimed.push((task, claim));
            }
            Ok(claimed)
        })
    }

    /// For claims that their worker will never hear of. It costs the tasks none of their retries.
    pub fn release_claims(&self, id: ResolvedId, claims: &[(TaskIx, Claim)]) -> Result<()> {
        let released = self.work(id, |journal, _| {
            for (_, claim) in claims {
                if claim.task_in(journal.run()).is_some() {
                    journal.append(Event::Task(claim.attempt.task.clone(), TaskEvent::Stopped));
                }
            }
            Ok(())
        });
        released.map(drop)
    }

    pub fn report_from_outside(&self, id: ResolvedId, given: &WorkerReport) -> Result<(OpenRun, TaskIx)> {
        self.work(id, |journal, claims| {
            let task = find_task(journal.run().plan(), given.task)?;
            let held = claims.into_iter().find(|claim| claim.task_in(journal.run()) == Some(task));
            refuse_stale(journal.run(), task, held.as_ref(), given)?;
            let Some(report) = given.report.clone() else {
                let attempt = journal.run().attempt(task);
                if let Some(words) = given.output.filter(|words| !words.trim().is_empty()) {
                    journal.add_progress(attempt.clone(), &text::clip(words, PROGRESS_COLUMNS));
                }
                journal.keep_claim(held.map_or_else(|| Claim::new(attempt, None, None), Claim::renewed));
                return Ok(task);
            };
            let request = Request::Report(journal.run().plan()[task].id.clone(), report);
            let batch = by(held.as_ref().and_then(|claim| claim.worker.clone()), request);
            journal.apply_requests(&RequestBatch { output: given.output.map(Into::into), ..batch })?;
            match held {
                Some(claim) => journal.forget_claim(&claim),
                None if journal.run().task(task).progress == Progress::Running => {
                    journal.keep_claim(Claim::new(journal.run().attempt(task), None, None));
                }
                None => {}
            }
            Ok(task)
        })
    }
}

fn refuse_stale(run: &Run, task: TaskIx, held: Option<&Claim>, given: &WorkerReport) -> Result<()> {
    let (label, state) = (run.plan()[task].label(), run.task(task));
    let refusal = |message: String, next: &str| Err(Error::new(Code::InvalidState, message, next));
    match (given.claim, held) {
        (Some(id), Some(held)) if id == held.id => Ok(()),
        (Some(_), Some(held)) => {
            refusal(format!("that claim has ended, and {} now holds {label}", held.holder()), TAKE_ANOTHER)
        }
        (Some(_), None) => {
            refusal(format!("that claim has ended, and {label} is {}", state.progress.status()), TAKE_ANOTHER)
        }
        // On a first attempt there is no earlier holder whose report this could be.
        (None, Some(held)) if held.lease.is_some() && held.attempt.number > 1 => refusal(
            format!("{} holds {label}, and the report names no claim", held.holder()),
            "If the claim is yours, give its claimId. Otherwise stop working on the task.",
        ),
        (None, _) if given.report.is_none() && state.progress != Progress::Running => {
            refusal(format!("{label} is {}, so it makes no progress", state.progress.status()), TAKE_ANOTHER)
        }
        (None, _) => Ok(()),
    }
}
