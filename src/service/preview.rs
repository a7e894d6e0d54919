//! What a real run would execute, for a person to confirm.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::{OpenRun, cautions};
use crate::plan::{Check, CommandSettings, Outcome, Plan, TaskIx, Work};
use crate::run::{Phase, Progress, Run, Status};
use crate::store::Journal;
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preview {
    /// `None` on Temporal.
    pub(super) folder: Option<PathBuf>,
    /// A secret shows as `***`.
    pub variables: BTreeMap<String, String>,
    pub is_stepping: bool,
    /// To be read before anything starts, also where nobody is asked.
    pub cautions: Vec<String>,
    /// The labels of the failed tasks whose own `undo` the rollback could also run.
    pub undos_on_offer: Vec<String>,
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
    pub(super) index: TaskIx,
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
    Folder,
    Variable,
    /// What its writer says about it.
    Text,
    Expected,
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
    /// Its text is run as it stands, so it must be shown exactly.
    pub fn is_command(self) -> bool {
        matches!(self, Self::Before | Self::Command | Self::Alternative | Self::After | Self::Undo)
    }
    pub fn label(self) -> &'static str {
        match self {
            Self::Waits => "waits",
            Self::Passes => "passes",
            Self::Agent => "agent",
            Self::Shell => "shell",
            Self::Folder => "in",
            Self::Variable => "with",
            Self::Text => "note",
            Self::Expected => "prints",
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
        let secrets = run.plan().parameters().iter().filter(|parameter| parameter.secret);
        let labels = |tasks: Vec<TaskIx>| tasks.into_iter().map(|task| run.plan()[task].label()).collect();
        let tasks = match run.phase() {
            Phase::RollingBack { to, .. } => undos(run, *to).into_iter().chain(cleanups(run)).collect(),
            Phase::Cancelling => run.cleanups_on_cancel().into_iter().map(|task| planned(run, task)).collect(),
            _ => remaining_work(run),
        };
        Self {
            folder: (!journal.record().is_remote()).then(|| setup.folder.clone()),
            variables: journal
                .variables()
                .into_iter()
                .chain(secrets.map(|secret| (secret.name.clone(), "***".into())))
                .collect(),
            is_stepping: run.is_stepping(),
            cautions: if rollback.is_some() { Vec::new() } else { cautions::missed_settings(journal) },
            undos_on_offer: labels(rollback.map(|to| run.undos_on_offer(to)).unwrap_or_default()),
            jobs: run.jobs(),
            starts_work: run.status() == Status::Running && (*run.phase() != Phase::Cancelling || !tasks.is_empty()),
            rolls_back: rollback.is_some(),
            lasting_effects: labels(lasting.collect()),
            tasks,
        }
    }

    /// Of a run that goes one step at a time: only what needs no further approval, with its text and its folder.
    pub(super) fn of_next_step(journal: &Journal) -> Self {
        let (run, mut preview) = (journal.run(), Self::of(journal));
        if *run.phase() == Phase::Going {
            let executes = |task: &PlannedTask| {
                task.steps.iter().any(|step| step.role.is_command() || step.role == StepRole::Agent)
            };
            preview.tasks.retain(|task| !run.needs_approval(task.index) && executes(task));
            for PlannedTask { index, steps, .. } in &mut preview.tasks {
                let task = &run.plan()[*index];
                steps.retain(|step| step.role != StepRole::Waits);
                let left = run.shell_for(*index).folder.filter(|_| task.commands.dir.is_none());
                let folder = left.map(|folder| PlannedStep::new(StepRole::Folder, folder));
                steps.splice(..0, task.notes.iter().map(|note| PlannedStep::new(StepRole::Text, note)).chain(folder));
                steps.extend(task.expected_output.iter().map(|output| PlannedStep::new(StepRole::Expected, output)));
            }
        }
        preview
    }

    pub fn folder(&self) -> std::borrow::Cow<'_, str> {
        self.folder.as_ref().map_or("that of each worker".into(), |folder| folder.to_string_lossy())
    }

    /// The words before the folder.
    pub fn lead(&self) -> &'static str {
        match self {
            Self { is_stepping: true, .. } | Self { folder: None, .. } => "The run's folder is ",
            Self { tasks, .. } if tasks.is_empty() => "No command is left to run in ",
            _ => "This runs in ",
        }
    }
}

impl OpenRun {
    /// The clean-ups that a cancel would run. `None` if there are none.
    pub fn cancel_preview(&self) -> Option<Preview> {
        let due = Some(self.run().cleanups_on_cancel()).filter(|due| !due.is_empty() && !self.run().has_ended())?;
        let cautions = if self.is_driven() { Vec::new() } else { cautions::changed_variables(&self.journal, &due) };
        let tasks = due.into_iter().map(|task| planned(self.run(), task)).collect();
        Some(Preview { tasks, cautions, ..Preview::of(&self.journal) })
    }
}

fn planned(run: &Run, index: TaskIx) -> PlannedTask {
    PlannedTask {
        index,
        label: run.plan()[index].label(),
        condition: condition(run.plan(), index),
        steps: steps(run, index),
    }
}

/// A rollback pauses the run, and a cancel would then run these without asking.
fn cleanups(run: &Run) -> impl Iterator<Item = PlannedTask> {
    let cleanups = run.plan().order().iter().filter(|&&task| run.plan().is_cleanup(task));
    cleanups
        .map(|&task| PlannedTask { condition: Some("only if the run is then cancelled".into()), ..planned(run, task) })
}

fn undos(run: &Run, to: Option<crate::plan::StageId>) -> Vec<PlannedTask> {
    let planned = |task: TaskIx, condition: Option<&str>| {
        let undo = PlannedStep::new(StepRole::Undo, run.plan()[task].undo.as_ref()?);
        let steps = settings(run.plan(), task).chain([undo]).collect();
        Some(PlannedTask { index: task, label: run.plan()[task].label(), condition: condition.map(Into::into), steps })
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
    let mut tasks: Vec<PlannedTask> =
        plan.order().iter().copied().filter(may_run).map(|task| planned(run, task)).collect();
    // What a failure holds goes last, so that the list opens with what starts now.
    let (held, has_failed) = (run.held(), |task: TaskIx| run.task(task).progress.needs_choice());
    tasks.sort_by_key(|task| has_failed(task.index) || held[task.index]);
    for task in tasks.iter_mut().filter(|task| has_failed(task.index)) {
        task.condition = Some("only if it is retried".into());
    }
    tasks
}

fn condition(plan: &Plan, task: TaskIx) -> Option<String> {
    let conditions = plan.waits_for(task).iter().filter_map(|link| {
        let outcome = if link.condition? == Outcome::Success { "succeeds" } else { "fails" };
        let earlier = if plan.is_always(link) { " or a task before it" } else { "" };
        Some(format!("{}{earlier} {outcome}", text::clip(&plan[link.task].label(), 40)))
    });
    match text::listed(conditions, 3) {
        none if none.is_empty() && plan.is_cleanup(task) => Some("also after a failure or a cancel".into()),
        none if none.is_empty() => plan.timing(task).failure_branch.then(|| "only after a failure".into()),
        conditions => Some(format!("only if {conditions}")),
    }
}

/// Under which shell, where and with what the task's commands run.
fn settings(plan: &Plan, task: TaskIx) -> impl Iterator<Item = PlannedStep> {
    let executes = plan[task].work != Work::Person || plan[task].scripts().next().is_some();
    let CommandSettings { shell, dir, env, .. } =
        if executes { plan.commands_of(task) } else { CommandSettings::default() };
    let shell = shell.map(|shell| PlannedStep::new(StepRole::Shell, shell));
    let folder = dir.map(|dir| PlannedStep::new(StepRole::Folder, dir.to_string_lossy()));
    let variables =
        env.into_iter().map(|(name, value)| PlannedStep::new(StepRole::Variable, format!("{name}={value}")));
    shell.into_iter().chain(folder).chain(variables)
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
        Work::Person if task.only_polls() => PlannedStep::new(StepRole::Waits, format!("until {}", task.success())),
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
        .chain(settings(run.plan(), index))
        .chain(commands(StepRole::Before, &task.requires))
        .chain([work])
        .chain(untried)
        .chain(commands(StepRole::After, &task.ensures))
        .collect()
}
