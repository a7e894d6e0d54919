//! Real runs: what they would execute, and driving one, here or in a process of its own.

use std::fs::File;

use std::time::Duration;

use super::{Code, Error, Result, Service};
use crate::exec::{self, Shell};
use crate::plan::{Check, Plan, RunId, TaskIx, Work, WorkflowId};
use crate::run::{Phase, Run, Status};
use crate::store::{DriverLock, Journal};

const CANCEL_POLL: Duration = Duration::from_millis(10);

/// What one task would execute, for a person to confirm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Planned {
    pub task: String,
    /// Each with a word that says when it runs.
    pub steps: Vec<(&'static str, String)>,
}

/// Everything that a real run could still execute, in order.
pub fn planned_work(run: &Run) -> Vec<Planned> {
    let plan = run.plan();
    if let Phase::RollingBack { to, .. } = run.phase() {
        let undo = |task: TaskIx| Planned {
            task: plan[task].label(),
            steps: plan[task].undo.iter().map(|undo| ("undo $", undo.clone())).collect(),
        };
        return run.undo_order(*to).into_iter().map(undo).collect();
    }
    let open = plan.order().iter().copied().filter(|&task| !run.task(task).progress.is_done());
    open.map(|task| Planned { task: plan[task].label(), steps: steps(plan, run, task) }).collect()
}

fn steps(plan: &Plan, run: &Run, index: TaskIx) -> Vec<(&'static str, String)> {
    let task = &plan[index];
    let commands = |when, checks: &[Check]| -> Vec<_> {
        let command =
            |check: &Check| if let Check::StateCheck(command) = check { Some((when, command.clone())) } else { None };
        checks.iter().filter_map(command).collect()
    };
    let work = match run.work(index) {
        Work::Command(command) => ("$", command),
        Work::Person if task.is_milestone() => ("passes", "by itself, as a milestone".into()),
        Work::Person => ("waits", "for a person to do it".into()),
        Work::Agent(agent) if agent.tools.iter().any(|tool| tool == "run_command") => {
            ("agent", format!("{agent}; run_command is a real shell: it can run any command as you"))
        }
        Work::Agent(agent) => ("agent", agent.to_string()),
    };
    let approval = task.approve.then(|| ("waits", "for approval".to_owned()));
    let fallback = task.alternative.as_ref().filter(|_| run.task(index).alternative.is_none());
    let fallback = fallback.and_then(|alternative| Some(("else $", alternative.run.clone()?)));
    approval
        .into_iter()
        .chain(commands("before $", &task.requires))
        .chain([work])
        .chain(fallback)
        .chain(commands("after $", &task.ensures))
        .collect()
}

impl Service {
    pub fn current_run(&self, workflow: WorkflowId) -> Result<Option<RunId>> {
        self.stored(|store| Ok(store.current_run(workflow)?.map(|run| run.id)))
    }

    /// An error while a live driver has the run going, so that there is nothing for another to continue.
    pub fn refuse_second_driver(&self, journal: &Journal) -> Result<()> {
        let is_driven = self.stored(|store| store.driver_state(journal.id()))?.is_driven();
        let goes_on = journal.run().status() == Status::Running && *journal.run().phase() != Phase::Paused;
        if !is_driven || !goes_on || self.newer_revision(journal)?.is_some() {
            return Ok(());
        }
        let id = self.short_name(journal)?;
        let suggestion = format!("`pde watch {id}` follows it, and `pde pause {id}` or `pde cancel {id}` stops it.");
        Err(Error::new(Code::RunInProgress, format!("another process is driving run {id}"), suggestion))
    }

    /// Stores a prepared run. The lock comes first, so that no reader ever takes it for a crashed one.
    pub fn begin_real(&self, journal: &mut Journal) -> Result<DriverLock> {
        let lock = self.stored(|store| store.try_lock(journal.id())?.ok_or(crate::store::StoreError::Busy))?;
        self.update(journal, |_| Ok(())).map(|()| lock)
    }

    /// Hands the run to a driver in a process of its own, which outlives this one and its terminal.
    pub fn detach(&self, journal: &mut Journal, lock: DriverLock) -> Result<()> {
        if journal.run().status() != Status::Running || self.store.path().is_none() {
            return self.leave(journal, lock);
        }
        exec::start_driver(&self.store, journal.id(), &lock).or_else(|error| {
            self.leave(journal, lock)?;
            let suggestion = format!("`pde resume {}` runs it in this terminal.", journal.record().workflow.short());
            Err(Error::new(Code::IoError, format!("cannot start a process to drive the run: {error}"), suggestion))
        })
    }

    /// Returns once a live driver has stopped the commands of a run that is being cancelled.
    pub fn wait_while_cancelling(&self, journal: &mut Journal) -> Result<()> {
        while *journal.run().phase() == Phase::Cancelling && self.observe(journal)? == Status::Running {
            std::thread::sleep(CANCEL_POLL);
        }
        Ok(())
    }

    /// The lock that [`Self::detach`] handed to this process, if `file` is that.
    pub fn inherit_lock(&self, run: RunId, file: File) -> Result<Option<DriverLock>> {
        self.stored(|store| store.inherit_lock(run, file))
    }

    /// Drives the run in this process, until it ends or only a person can move it.
    pub fn drive(&self, journal: &mut Journal, lock: DriverLock) -> Result<()> {
        let driven = self.stored(|store| {
            store.keep_log_short()?;
            let models = || super::models::user_router().map_err(|error| format!("{error}. {}", error.suggestion));
            let mut shell = Shell::new(store, journal, models)?;
            let driven = exec::drive(store, journal, &mut shell);
            shell.shut_down();
            driven
        });
        driven.and_then(|()| self.leave(journal, lock)).map_err(|error| {
            let id = journal.record().workflow.short();
            let suggestion = format!("{} `pde resume {id}` continues the run.", error.suggestion);
            Error::new(error.code, format!("the run stopped, as {error}"), suggestion)
        })
    }
}
