//! What an outside agent may do. It reads any run, and changes only reported runs and simulations.

use std::cmp::Reverse;

use std::time::{Duration, Instant};

use super::steering::settle;
use super::{Code, Error, OpenRun, Result, Revised, Service};
use crate::plan::{Plan, RunId, TaskIx};
use crate::run::{Mode, Phase, Progress, Request, Run};
use crate::store::{Claim, DriverLock, Journal, ResolvedId, Setup, StoreError, Workflow};

const TURN_TIMEOUT: Duration = Duration::from_secs(10);
const TURN_POLL: Duration = Duration::from_millis(5);

/// The tasks of a reported run that anyone may start: as scheduled, else critical ones first, then by the longest
/// path ahead.
pub fn ready_for_work(run: &Run) -> Vec<TaskIx> {
    if run.mode() != Mode::Reported || *run.phase() != Phase::Going {
        return Vec::new();
    }
    // A reported run's clock moves only with its events, so no timer would ever end a backoff.
    let pending = run.tasks_where(|progress| progress == Progress::Pending);
    let retries = pending.filter(|&task| run.task(task).retry_at.is_some() && run.obstacle(task).is_none());
    let mut ready: Vec<TaskIx> = run.ready().chain(retries).collect();
    let plan = run.plan();
    // In a plain to-do list only a guess makes a task critical, and the written order knows better.
    if plan.edges().is_empty() && plan.tasks().iter().all(|task| task.estimate.is_guess()) {
        ready.sort();
    } else {
        let start = |task| plan.schedule().and_then(|schedule| Some(schedule.slot(task)?.start));
        ready.sort_by_key(|&task| (start(task), !plan.is_critical(task), Reverse(plan.timing(task).ahead), task));
    }
    ready.dedup();
    ready
}

/// A run's mode never changes, so a journal that passes stays safe to change.
pub(super) fn refuse_real(journal: &Journal) -> Result<()> {
    if journal.record().mode != Mode::Real {
        return Ok(());
    }
    let id = journal.record().workflow.short();
    Err(Error::new(
        Code::RealRunReadOnly,
        format!("workflow {id} has a real run, which an agent can read and never change"),
        format!("Only a person steers it: `pde status {id}` shows them how."),
    ))
}

impl Service {
    /// The run in which the work is or was done, simulations aside. `None` where a reported run has yet to begin.
    ///
    /// An ended run stands: agents that keep asking must not begin the work again.
    fn run_of_work(&self, id: ResolvedId) -> Result<Option<Journal>> {
        let runs = self.runs_of(id.workflow())?;
        let worked =
            || runs.iter().filter(|run| run.mode != Mode::Simulated).map(|run| ResolvedId::Run(run.workflow, run.id));
        let run = worked().find(|run| *run == id).or_else(|| worked().next());
        run.map_or(Ok(None), |run| self.journal(run, None))
    }

    /// Moves a reported run to the latest revision where that fits, without storing anything.
    pub(super) fn catch_up(&self, journal: &mut Journal) -> Result<()> {
        if let Some(revise) = self.move_to_latest(journal)?.filter(|revise| journal.run().decide(revise).is_ok()) {
            journal.apply_requests(&revise.into())?;
        }
        settle(journal, |_| true);
        Ok(())
    }

    /// Moves a reported run to the latest revision, where that leaves its finished work as it is.
    pub fn take_up_revision(&self, mut run: OpenRun) -> Result<OpenRun> {
        refuse_real(&run.journal)?;
        run.journal = self.continued(run.journal)?;
        self.update(run.journal_mut(), |journal| self.catch_up(journal)).map(|()| run)
    }

    /// The work as the next claim or report would find it. Nothing is stored.
    pub fn look_at_work(&self, id: ResolvedId) -> Result<OpenRun> {
        let Some(journal) = self.run_of_work(id)? else {
            let workflow = self.revision_of(ResolvedId::Workflow(id.workflow()))?;
            workflow.plan.first_error().map_or(Ok(()), Err)?;
            let mut journal = Journal::begin(&workflow, Mode::Reported, Setup::default());
            settle(&mut journal, |_| true);
            return Ok(OpenRun::undriven(journal));
        };
        let mut run = self.observed(journal)?;
        if run.mode() == Mode::Reported {
            self.catch_up(run.journal_mut())?;
        }
        Ok(run)
    }

    /// One process at a time begins a reported run, or a slow one could repeat work that a quick one has finished.
    fn turn_to_begin(&self) -> Result<DriverLock> {
        let began = Instant::now();
        self.stored(|store| {
            loop {
                match store.try_lock(RunId::from(uuid::Uuid::nil()))? {
                    Some(turn) => return Ok(turn),
                    None if began.elapsed() > TURN_TIMEOUT => return Err(StoreError::Busy),
                    None => std::thread::sleep(TURN_POLL),
                }
            }
        })
    }

    /// Makes a change in the workflow's reported run, which begins with the first. It is given the claims that stand.
    pub(super) fn work<T>(
        &self,
        id: ResolvedId,
        mut change: impl FnMut(&mut Journal, Vec<Claim>) -> Result<T>,
    ) -> Result<(OpenRun, T)> {
        let mut turn = None;
        let mut journal = loop {
            match self.run_of_work(id)? {
                Some(journal) => break journal,
                None if turn.is_none() => turn = Some(self.turn_to_begin()?),
                None => {
                    let latest = self.revision_of(ResolvedId::Workflow(id.workflow()))?;
                    break self.begin(&latest, Mode::Reported)?;
                }
            }
        };
        refuse_real(&journal)?;
        let made = self.update(&mut journal, |journal| {
            let claims = self.end_lapsed_claims(journal)?;
            self.catch_up(journal)?;
            let made = change(journal, claims)?;
            settle(journal, |_| true);
            Ok(made)
        })?;
        let claims = self.stored(|store| store.claims(journal.id()))?;
        Ok((OpenRun::undriven(journal).with_claims(claims), made))
    }

    /// Applies a resume option. A simulation then plays on; a reported run waits for the next report.
    pub fn resume_from_outside(
        &self,
        run: OpenRun,
        request: impl FnOnce(&OpenRun) -> Result<Request>,
    ) -> Result<OpenRun> {
        refuse_real(&run.journal)?;
        if run.mode() == Mode::Reported && *run.run().phase() == Phase::Paused {
            let suggestion = format!("They go on with `pde resume {}`.", run.workflow().short());
            return Err(Error::new(Code::InvalidState, "a person has paused the run", suggestion));
        }
        let request = request(&run)?;
        let mut run = self.resume_without_commands(run, request)?;
        if run.mode() == Mode::Simulated {
            self.simulate(&mut run, |_| false)?;
        }
        Ok(run)
    }

    /// The run that would take a new revision up. A completed one goes on in a fork, which keeps its work.
    fn run_to_revise(&self, id: ResolvedId) -> Result<Option<Journal>> {
        let journal = match self.run_of_work(id)? {
            Some(open) if !open.run().has_ended() => open,
            Some(done) if done.record().mode == Mode::Reported && *done.run().phase() == Phase::Completed => {
                done.fork(done.entries().len().saturating_sub(1))
            }
            _ => return Ok(None),
        };
        refuse_real(&journal).map(|()| Some(journal))
    }

    /// Adds a revision, and moves the reported run to it.
    ///
    /// An unfinished real run would take the revision's commands up when it is next resumed, so it is refused.
    pub fn revise_from_outside(&self, base: &Workflow, plan: Plan) -> Result<Revised> {
        let (id, next) = (ResolvedId::Workflow(base.id), base.next(plan));
        let mut run = self.run_to_revise(id)?;
        let fits = |new: &Workflow| {
            let revise = Request::Revise(new.plan_id, new.plan.clone());
            Ok(run.as_ref().map(|journal| journal.run().decide(&revise)).transpose().map(drop)?)
        };
        let revised = self.revise_if(base, &next, fits)?;
        while let Some(mut journal) = run {
            let was_stored = journal.is_stored();
            // Meanwhile the run may have completed, or another edit may have forked it.
            let was_overtaken = match self.update(&mut journal, |journal| self.catch_up(journal)) {
                Err(error) if error.code == Code::RunInProgress => true,
                Err(error) => return Err(error),
                Ok(()) => was_stored && journal.run().has_ended() && self.move_to_latest(&journal)?.is_some(),
            };
            run = if was_overtaken { self.run_to_revise(id)? } else { None };
        }
        Ok(revised)
    }
}
