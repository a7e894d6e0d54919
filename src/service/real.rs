//! Real runs: what they would execute, and handing one to a driver.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::{Code, Error, Result, Service};
use crate::plan::{Check, Plan, RunId, TaskIx, Work, WorkflowId};
use crate::run::{Phase, Run, Status};
use crate::store::{DriverLock, Journal};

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

    /// Stores a prepared run. The lock comes first, so that no reader ever takes it for a crashed one.
    pub fn begin_real(&self, journal: &mut Journal) -> Result<DriverLock> {
        let lock = self.stored(|store| store.try_lock(journal.id())?.ok_or(crate::store::StoreError::Busy))?;
        self.update(journal, |_| Ok(())).map(|()| lock)
    }

    /// Hands the run to a driver in a process of its own, which outlives this one and its terminal.
    pub fn detach(&self, journal: &mut Journal, lock: DriverLock) -> Result<()> {
        let (Status::Running, Some(database)) = (journal.run().status(), self.store.path()) else {
            return self.leave(journal, lock);
        };
        let spawned = std::env::current_exe().and_then(|program| {
            // The child inherits the lock as its standard input, so the run is never without a driver.
            let held = lock.share()?.map_or_else(Stdio::null, Stdio::from);
            let mut driver = Command::new(program);
            driver.arg("drive").arg(journal.id().to_string()).arg("--db").arg(database);
            driver.stdin(held).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()
        });
        match spawned {
            Ok(mut driver) => {
                // Reaped when it ends, should this process still be there.
                std::thread::spawn(move || driver.wait());
                Ok(())
            }
            Err(error) => {
                self.leave(journal, lock)?;
                let suggestion =
                    format!("`pde resume {}` runs it in this terminal.", journal.record().workflow.short());
                Err(Error::new(Code::IoError, format!("cannot start a process to drive the run: {error}"), suggestion))
            }
        }
    }
}
