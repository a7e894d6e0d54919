//! What a real run would execute, for a person to confirm.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::plan::{Check, Outcome, Plan, Task, TaskIx, Work};
use crate::run::{Phase, Progress, Run, Status};
use crate::store::Journal;
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preview {
    pub folder: PathBuf,
    pub variables: BTreeMap<String, String>,
    pub jobs: Option<NonZeroUsize>,
    /// Without this, nothing needs to be confirmed.
    pub starts_work: bool,
    pub rolls_back: bool,
    /// The labels of the tasks whose effects the rollback leaves in place.
    pub lasting_effects: Vec<String>,
    /// All that could run before a person is asked again, in order.
    pub tasks: Vec<PlannedTask>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedTask {
    pub label: String,
    /// "only if 2 Deploy fails", for a task that may not run.
    pub condition: Option<String>,
    pub steps: Vec<PlannedStep>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedStep {
    pub role: StepRole,
    /// A command exactly as it would run, or words.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepRole {
    /// For an approval, or for a person to do the step.
    Waits,
    /// A milestone.
    Passes,
    Agent,
    /// Names the interpreter of the task's commands.
    Shell,
    /// The command of a `requires` check.
    Before,
    /// The task's own command, or that of the alternative in use.
    Command,
    /// The command that is tried if the task's own fails.
    Alternative,
    /// The command of an `ensures` check.
    After,
    Undo,
}

impl StepRole {
    pub fn label(self) -> &'static str {
        match self {
            Self::Waits => "waits",
            Self::Passes => "passes",
            Self::Agent => "agent",
            Self::Shell => "shell",
            Self::Before => "before $",
            Self::Command => "$",
            Self::Alternative => "else $",
            Self::After => "after $",
            Self::Undo => "undo $",
        }
    }
}

impl PlannedStep {
    fn new(role: StepRole, text: impl Into<String>) -> Self {
        Self { role, text: text.into() }
    }
}

impl Preview {
    /// Of a real run's journal to which the requests have been applied.
    pub(super) fn of(journal: &Journal) -> Self {
        let (run, setup) = (journal.run(), &journal.record().setup);
        let rollback = if let Phase::RollingBack { to, .. } = run.phase() { Some(*to) } else { None };
        let lasting = rollback.into_iter().flat_map(|to| run.not_undone(to));
        Self {
            folder: setup.folder.clone(),
            variables: setup.variables.clone(),
            jobs: run.jobs(),
            starts_work: run.status() == Status::Running && *run.phase() != Phase::Cancelling,
            rolls_back: rollback.is_some(),
            lasting_effects: lasting.map(|task| run.plan()[task].label()).collect(),
            tasks: rollback.map_or_else(|| remaining_work(run), |to| undos(run, to)),
        }
    }

    /// The words before the folder.
    pub fn lead(&self) -> &'static str {
        if self.tasks.is_empty() { "No command is left to run in " } else { "This runs in " }
    }
}

fn undos(run: &Run, to: Option<crate::plan::StageId>) -> Vec<PlannedTask> {
    let planned = |task: TaskIx, condition: Option<&str>| {
        let undo = PlannedStep::new(StepRole::Undo, run.plan()[task].undo.as_ref()?);
        let steps = shell(&run.plan()[task]).into_iter().chain([undo]).collect();
        Some(PlannedTask { label: run.plan()[task].label(), condition: condition.map(Into::into), steps })
    };
    let running = run.tasks_after(to).filter(|&task| run.task(task).progress == Progress::Running);
    let running = running.filter_map(|task| planned(task, Some("only if it finishes before it is stopped")));
    running.chain(run.undo_order(to).into_iter().filter_map(|task| planned(task, None))).collect()
}

fn remaining_work(run: &Run) -> Vec<PlannedTask> {
    let plan = run.plan();
    // A report that a failed task is done after all opens the branches that its failure closed.
    let reopenable = plan.descendants(run.tasks_where(|progress| !progress.is_done()));
    let may_run = |&task: &TaskIx| match run.task(task).progress {
        Progress::NotTaken { .. } => reopenable[task],
        progress => !progress.is_done(),
    };
    let planned =
        |task| PlannedTask { label: plan[task].label(), condition: condition(plan, task), steps: steps(run, task) };
    plan.order().iter().copied().filter(may_run).map(planned).collect()
}

fn condition(plan: &Plan, task: TaskIx) -> Option<String> {
    let conditions = plan.waits_for(task).iter().filter_map(|link| {
        let outcome = if link.condition? == Outcome::Success { "succeeds" } else { "fails" };
        Some(format!("{} {outcome}", text::clip(&plan[link.task].label(), 40)))
    });
    match text::listed(conditions, 3) {
        none if none.is_empty() => plan.timing(task).failure_branch.then(|| "only after a failure".into()),
        conditions => Some(format!("only if {conditions}")),
    }
}

fn shell(task: &Task) -> Option<PlannedStep> {
    task.commands.shell.as_ref().map(|shell| PlannedStep::new(StepRole::Shell, shell))
}

fn steps(run: &Run, index: TaskIx) -> Vec<PlannedStep> {
    let task = &run.plan()[index];
    let commands = |role, checks: &[Check]| -> Vec<_> {
        let command = |check: &Check| match check {
            Check::StateCheck(command) => Some(PlannedStep::new(role, command)),
            _ => None,
        };
        checks.iter().filter_map(command).collect()
    };
    let work = match run.work(index) {
        Work::Command(command) => PlannedStep::new(StepRole::Command, command),
        Work::Person if task.is_milestone() => PlannedStep::new(StepRole::Passes, "by itself, as a milestone"),
        Work::Person => PlannedStep::new(StepRole::Waits, "for a person to do it"),
        Work::Agent(agent) if agent.tools.iter().any(|tool| tool == "run_command") => {
            let warning = "run_command is a real shell: it can run any command as you";
            PlannedStep::new(StepRole::Agent, format!("{agent}; {warning}"))
        }
        Work::Agent(agent) => PlannedStep::new(StepRole::Agent, agent.to_string()),
    };
    let approval = task.approve.then(|| PlannedStep::new(StepRole::Waits, "for approval"));
    let untried = task.alternative.as_ref().filter(|_| run.task(index).alternative.is_none());
    let untried =
        untried.and_then(|alternative| Some(PlannedStep::new(StepRole::Alternative, alternative.run.as_ref()?)));
    approval
        .into_iter()
        .chain(shell(task))
        .chain(commands(StepRole::Before, &task.requires))
        .chain([work])
        .chain(untried)
        .chain(commands(StepRole::After, &task.ensures))
        .collect()
}
