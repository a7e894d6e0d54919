//! What an outside agent may do. It reads any run, and changes only reported runs and simulations.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::runs::settle;
use super::{Code, Error, Result, Service, Start, find_task};
use crate::plan::{Plan, PlanId, RunId, TaskIx, WorkflowId};
use crate::run::{Mode, Phase, Progress, Report, Request, Run, Status};
use crate::store::{DriverLock, Journal, RequestBatch, ResolvedId, Setup, StoreError, Workflow};

const TURN_PATIENCE: Duration = Duration::from_secs(10);
const TURN_POLL: Duration = Duration::from_millis(5);

/// The tasks of a reported run that anyone may start: critical ones first, then by the longest path ahead.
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
        ready.sort_by_key(|&task| (!plan.timing(task).critical, Reverse(plan.timing(task).ahead), task));
    }
    ready.dedup();
    ready
}

/// A run's mode never changes, so a journal that passes stays safe to change.
fn refuse_real(journal: &Journal) -> Result<()> {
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
    fn run_of_work(&self, named: ResolvedId) -> Result<Option<Journal>> {
        let runs = self.runs_of(named.workflow())?;
        let worked =
            || runs.iter().filter(|run| run.mode != Mode::Simulated).map(|run| ResolvedId::Run(run.workflow, run.id));
        let run = worked().find(|run| *run == named).or_else(|| worked().next());
        run.map_or(Ok(None), |run| self.journal(run, None))
    }

    /// Moves a reported run to the latest revision where that fits, without storing anything.
    fn catch_up(&self, journal: &mut Journal) -> Result<()> {
        if let Some(revise) = self.newer_revision(journal)?.filter(|revise| journal.run().decide(revise).is_ok()) {
            journal.apply_requests(&revise.into())?;
        }
        settle(journal);
        Ok(())
    }

    /// The work as the next claim or report would find it. Nothing is stored.
    pub fn look_at_work(&self, named: ResolvedId) -> Result<(Journal, Status)> {
        let Some(mut journal) = self.run_of_work(named)? else {
            let workflow = self.revision_of(ResolvedId::Workflow(named.workflow()))?;
            workflow.plan.first_error().map_or(Ok(()), Err)?;
            let mut journal = Journal::begin(&workflow, Mode::Reported, Setup::default());
            settle(&mut journal);
            return Ok((journal, Status::Planned));
        };
        let mut seen = self.observe(&mut journal)?;
        if journal.record().mode == Mode::Reported {
            self.catch_up(&mut journal)?;
            seen = journal.run().status();
        }
        Ok((journal, seen))
    }

    /// One process at a time begins a reported run, or a slow one could repeat work that a quick one has finished.
    fn turn_to_begin(&self) -> Result<DriverLock> {
        let began = Instant::now();
        self.stored(|store| {
            loop {
                match store.try_lock(RunId::from(uuid::Uuid::nil()))? {
                    Some(turn) => return Ok(turn),
                    None if began.elapsed() > TURN_PATIENCE => return Err(StoreError::Busy),
                    None => std::thread::sleep(TURN_POLL),
                }
            }
        })
    }

    /// Makes a change in the workflow's reported run, which begins with the first.
    fn work<T>(&self, named: ResolvedId, mut change: impl FnMut(&mut Journal) -> Result<T>) -> Result<(Journal, T)> {
        let mut turn = None;
        let mut journal = loop {
            match self.run_of_work(named)? {
                Some(journal) => break journal,
                None if turn.is_none() => turn = Some(self.turn_to_begin()?),
                None => {
                    let latest = self.revision_of(ResolvedId::Workflow(named.workflow()))?;
                    break self.prepare(&latest, Mode::Reported, Start::default())?;
                }
            }
        };
        refuse_real(&journal)?;
        let made = self.update(&mut journal, |journal| {
            self.catch_up(journal)?;
            let made = change(journal)?;
            settle(journal);
            Ok(made)
        })?;
        Ok((journal, made))
    }

    /// Starts up to `most` ready tasks for the caller alone.
    pub fn claim(&self, named: ResolvedId, most: usize) -> Result<(Journal, Vec<TaskIx>)> {
        self.work(named, |journal| {
            let mut claimed = Vec::new();
            // Each claim may rule others out, by their owner or a `blocks` edge.
            while let Some(&task) = ready_for_work(journal.run()).first().filter(|_| claimed.len() < most) {
                journal
                    .apply_requests(&Request::Report(journal.run().plan()[task].id.clone(), Report::Started).into())?;
                claimed.push(task);
            }
            Ok(claimed)
        })
    }

    pub fn report_from_outside(
        &self,
        named: ResolvedId,
        task: &str,
        report: &Report,
        output: Option<&str>,
    ) -> Result<(Journal, TaskIx)> {
        self.work(named, |journal| {
            let task = find_task(journal.run().plan(), task)?;
            let request = Request::Report(journal.run().plan()[task].id.clone(), report.clone());
            journal.apply_requests(&RequestBatch {
                requests: vec![request],
                output: output.map(Into::into),
                ..RequestBatch::default()
            })?;
            Ok(task)
        })
    }

    /// Grants a resume option. A simulation then plays on; a reported run waits for the next report.
    pub fn resume_from_outside(
        &self,
        journal: &mut Journal,
        request: impl FnOnce(&Journal) -> Result<Request>,
    ) -> Result<()> {
        refuse_real(journal)?;
        if journal.record().mode == Mode::Reported && *journal.run().phase() == Phase::Paused {
            let suggestion = format!("They go on with `pde resume {}`.", journal.record().workflow.short());
            return Err(Error::new(Code::InvalidState, "a person has paused the run", suggestion));
        }
        self.resume(journal, request(journal)?)?;
        if journal.record().mode == Mode::Simulated { self.simulate(journal, |_| false) } else { Ok(()) }
    }

    /// Adds a revision, and moves the reported run to it. A completed one goes on in a fork, which keeps its work.
    ///
    /// An unfinished real run would take the revision's commands up when it is next resumed, so it is refused.
    pub fn revise_from_outside(&self, workflow: WorkflowId, plan: Plan) -> Result<Workflow> {
        let plan = Arc::new(plan);
        let mut journal = match self.run_of_work(ResolvedId::Workflow(workflow))? {
            Some(open) if !open.run().has_ended() => open,
            Some(done) if done.record().mode == Mode::Reported && *done.run().phase() == Phase::Completed => {
                done.fork(done.entries().len().saturating_sub(1))
            }
            _ => return self.revise(workflow, plan),
        };
        refuse_real(&journal)?;
        journal.run().decide(&Request::Revise(PlanId::fresh(), plan.clone()))?;
        let revised = self.revise(workflow, plan)?;
        self.update(&mut journal, |journal| self.catch_up(journal))?;
        Ok(revised)
    }
}
