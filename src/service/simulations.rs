//! Simulations. They start no command, so a front may change one in memory and store it afterwards.

use super::resumption::{Resumption, move_to};
use super::steering::apply_undriven;
use super::{Code, Error, OpenRun, Result, Service, Workflow};
use crate::plan::{Plan, PlanId, RunId};
use crate::run::{ExecutorEvent, Mode, Phase, Refusal, Request, Run};
use crate::store::{Commit, DriverLock, Journal, Setup};

/// While this lives, other processes see the simulation as running.
pub struct PlayingMark {
    _lock: Option<DriverLock>,
}

/// Simulated events that are not stored yet.
pub struct SimulatedSteps(Commit);

/// A run that is not stored yet, and in which nothing has happened.
pub(super) fn new_journal(workflow: &Workflow, mode: Mode, adjust: impl FnOnce(&mut Setup)) -> Result<Journal> {
    workflow.plan.first_error().map_or(Ok(()), Err)?;
    let folder = match std::env::current_dir() {
        Ok(folder) if folder.to_str().is_some() => folder,
        _ if mode == Mode::Real => {
            let message = "the current folder is gone, or its name is not UTF-8";
            return Err(Error::new(Code::IoError, message, "Start the run from another folder."));
        }
        _ => ".".into(),
    };
    let platform = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH);
    let version = env!("CARGO_PKG_VERSION").into();
    let mut setup = Setup { folder, platform, version, ..Setup::default() };
    adjust(&mut setup);
    Ok(Journal::begin(workflow, mode, setup))
}

impl OpenRun {
    /// A new simulation of the revision. `latest` is the workflow's latest, which may be another.
    pub fn simulation(workflow: &Workflow, latest: PlanId, requests: Vec<Request>) -> Result<Self> {
        let passed_over = Some(latest).filter(|&latest| latest != workflow.plan_id);
        let mut journal = new_journal(workflow, Mode::Simulated, |setup| setup.passed_over = passed_over)?;
        journal.apply_requests(&requests.into())?;
        Ok(Self::undriven(journal))
    }

    fn simulated(&mut self) -> Result<&mut Journal> {
        if self.mode() == Mode::Simulated { Ok(self.journal_mut()) } else { Err(Refusal::NotSimulated.into()) }
    }

    /// Takes a simulation one event further, if it can go on.
    pub fn step(&mut self) -> bool {
        self.simulated().is_ok_and(Journal::step)
    }

    pub fn simulate_request(&mut self, request: Request) -> Result<()> {
        apply_undriven(self.simulated()?, &request.into())
    }

    /// A choice, as [`Intent::Steer`](super::Intent::Steer) takes one. The result may be a fork of this run.
    pub fn simulate_choice(&mut self, request: Request, latest: &Workflow) -> Result<Self> {
        let journal = self.simulated()?;
        let resumption = Resumption::new(journal.run(), request, move_to(journal, latest), Vec::new());
        let mut target = resumption.target(journal);
        resumption.apply(&mut target).map(|()| Self::undriven(target))
    }

    pub fn simulate_executor(&mut self, event: ExecutorEvent) -> Result<()> {
        self.simulated().map(|journal| journal.on_executor_event(event))
    }

    /// A new simulation whose history begins as the first `events` of this one.
    pub fn fork(&mut self, events: usize) -> Result<Self> {
        self.simulated().map(|journal| Self::undriven(journal.fork(events)))
    }

    /// What was simulated since the last call, for [`Service::save_steps`]. If that fails, nothing later may be
    /// saved, and the run must be opened again.
    pub fn take_steps(&mut self) -> Option<SimulatedSteps> {
        self.journal.take_commit().map(SimulatedSteps)
    }
}

impl Service {
    /// A run of the revision that is not stored yet. It takes the times that the latest real run measured.
    pub(super) fn begin(&self, workflow: &Workflow, mode: Mode) -> Result<Journal> {
        workflow.plan.first_error().map_or(Ok(()), Err)?;
        if mode != Mode::Simulated {
            self.refuse_unfinished_work(workflow.id, None)?;
        }
        let passed_over = Some(self.latest_plan_id(workflow.id)?).filter(|&latest| latest != workflow.plan_id);
        new_journal(&self.with_measurements(workflow)?, mode, |setup| setup.passed_over = passed_over)
    }

    /// A simulation with its jobs and faults set, which [`Self::simulate`] stores.
    pub fn new_simulation(&self, workflow: &Workflow, requests: Vec<Request>) -> Result<OpenRun> {
        let mut journal = self.begin(workflow, Mode::Simulated)?;
        journal.apply_requests(&requests.into())?;
        Ok(OpenRun::undriven(journal))
    }

    /// Moves a simulation to the latest revision, and applies the requests that `requests` makes for that plan.
    pub fn script_simulation(
        &self,
        run: &mut OpenRun,
        requests: impl FnOnce(&Plan) -> Result<Vec<Request>>,
    ) -> Result<()> {
        let journal = run.simulated()?;
        let revise = self.move_to_latest(journal)?;
        let requests =
            requests(if let Some(Request::Revise(_, plan)) = &revise { plan } else { journal.run().plan() })?;
        self.send_without_driving(journal, &revise.into_iter().chain(requests).collect::<Vec<_>>().into())
    }

    /// Plays a simulation until `enough` says so, or until it ends or needs a choice.
    pub fn simulate(&self, run: &mut OpenRun, enough: impl Fn(&Run) -> bool) -> Result<()> {
        self.update(run.simulated()?, |journal| {
            if *journal.run().phase() == Phase::Paused {
                journal.apply_requests(&Request::Continue.into())?;
            }
            while !enough(journal.run()) && journal.step() {}
            Ok(())
        })
    }

    pub fn save_steps(&self, SimulatedSteps(commit): &SimulatedSteps) -> Result<()> {
        self.stored(|store| store.write_commit(commit))
    }

    pub fn mark_playing(&self, simulation: RunId) -> Result<PlayingMark> {
        self.stored(|store| store.try_lock(simulation)).map(|_lock| PlayingMark { _lock })
    }
}
