//! A run's status as the contract's JSON.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::{OpenRun, Workflow};
use crate::format::json::{ScheduleJson, Seconds};
use crate::plan::{Actuals, CheckpointId, Millis, PlanId, RunId, StageId, TaskId, TaskIx, WorkflowId};
use crate::run::{Consequence, Mode, Need, Phase, Progress, Run, Status, TaskStatus, Undoing};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StatusJson {
    workflow_id: WorkflowId,
    plan_id: PlanId,
    run_id: Option<RunId>,
    mode: Option<Mode>,
    status: Status,
    elapsed_seconds: Seconds,
    /// Without the secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<super::Variables>,
    resume_options: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recovery: Option<RecoveryJson>,
    /// The command that continues a run which stopped short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_command: Option<String>,
    /// The file in which a driver that died said why.
    #[serde(skip_serializing_if = "Option::is_none")]
    driver_log: Option<PathBuf>,
    /// Of a dated plan, from what has happened and the present.
    #[serde(skip_serializing_if = "Option::is_none")]
    schedule: Option<ScheduleJson>,
    checkpoints: Vec<CheckpointLine>,
    tasks: Vec<TaskLine>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct RecoveryJson {
    task_id: TaskId,
    error: String,
    /// The checkpoint on offer; null for the start.
    checkpoint_id: Option<CheckpointId>,
    options: Vec<OptionJson>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct OptionJson {
    option: &'static str,
    description: String,
    effects: Vec<String>,
    remaining_seconds: Seconds,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct CheckpointLine {
    checkpoint_id: CheckpointId,
    stage_id: StageId,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    timestamp: Timestamp,
    superseded: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskLine {
    task_id: TaskId,
    description: String,
    status: TaskStatus,
    attempts: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<Need>,
    #[serde(flatten)]
    claim: Option<ClaimJson>,
}

/// What anyone may know of a claim that expires, or that has reported progress. Its id is only for its holder.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClaimJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    worker: Option<String>,
    last_heard: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<String>,
}

impl ClaimJson {
    pub fn of(open: &OpenRun, task: TaskIx) -> Option<Self> {
        let claim = open.claim_on(task).filter(|claim| claim.lease.is_some() || claim.progress.is_some())?;
        Some(Self { worker: claim.worker.clone(), last_heard: claim.renewed_at, progress: claim.progress.clone() })
    }
}

/// A failure that waits for a choice, and what each choice would lead to.
#[derive(Clone, Debug, PartialEq)]
pub struct Recovery {
    pub task: TaskIx,
    pub error: String,
    pub options: Vec<Consequence>,
}

impl Recovery {
    /// For the preferred task if it needs a choice, otherwise for the first that does.
    pub fn of(run: &Run, now: Millis, preferred: Option<TaskIx>) -> Option<Self> {
        let (task, error) = match run.phase() {
            Phase::RollingBack { undoing: Undoing::Failed(task, error), .. } => {
                (*task, format!("its undo failed: {error}"))
            }
            Phase::Going | Phase::Paused => {
                let needs_choice = preferred.filter(|&task| run.task(task).progress.needs_choice());
                let task = needs_choice.or_else(|| run.tasks_where(Progress::needs_choice).next())?;
                match (&run.task(task).failure, run.task(task).progress) {
                    (Some(failure), Progress::Failed { .. }) => (task, failure.message.clone()),
                    _ => (task, "interrupted: it may have done part of its work".into()),
                }
            }
            _ => return None,
        };
        Some(Self { task, error, options: run.options(task, now) })
    }
}

impl StatusJson {
    pub fn planned(workflow: &Workflow) -> Self {
        let run = Run::new(workflow.plan_id, workflow.plan.clone(), Mode::Simulated);
        let nothing_yet = || workflow.plan.tracked(Actuals { now: super::now(), ..Actuals::default() }.into());
        let schedule = workflow.plan.is_dated().then(|| ScheduleJson::of(&nothing_yet())).flatten();
        Self { schedule, ..Self::of_tasks(workflow.id, &run, |_| TaskStatus::Pending) }
    }

    fn of_tasks(workflow_id: WorkflowId, run: &Run, task_status: impl Fn(TaskIx) -> TaskStatus) -> Self {
        let line = |task: TaskIx| TaskLine {
            task_id: run.plan()[task].id.clone(),
            description: run.plan()[task].title.clone(),
            status: task_status(task),
            attempts: run.task(task).attempts.len(),
            error: run.task(task).failure.as_ref().map(|failure| failure.message.clone()),
            waiting_for: match run.task(task).progress {
                Progress::Waiting(need) => Some(need),
                _ => None,
            },
            claim: None,
        };
        Self {
            workflow_id,
            plan_id: run.plan_id(),
            run_id: None,
            mode: None,
            status: Status::Planned,
            elapsed_seconds: Seconds(Millis::ZERO),
            params: None,
            resume_options: Vec::new(),
            recovery: None,
            next_command: None,
            driver_log: None,
            schedule: None,
            checkpoints: Vec::new(),
            tasks: run.plan().indexes().map(line).collect(),
        }
    }

    pub fn new(open: &OpenRun) -> Self {
        let run = open.run();
        let option = |consequence: &Consequence| OptionJson {
            option: consequence.option.name(),
            description: consequence.title.clone(),
            effects: consequence.effects(run.plan()),
            remaining_seconds: Seconds(consequence.remaining),
        };
        let recovery = open.recovery().map(|recovery| RecoveryJson {
            task_id: run.plan()[recovery.task].id.clone(),
            checkpoint_id: run.latest_checkpoint().map(|checkpoint| checkpoint.id(open.id())),
            options: recovery.options.iter().map(option).collect(),
            error: recovery.error,
        });
        let checkpoints = run.checkpoints().iter().map(|checkpoint| CheckpointLine {
            checkpoint_id: checkpoint.id(open.id()),
            stage_id: checkpoint.stage,
            name: run.plan().given_checkpoint_name(checkpoint.stage).map(String::from),
            timestamp: open.stamp(checkpoint.event),
            superseded: checkpoint.superseded,
        });
        let mut of_tasks = Self::of_tasks(open.workflow(), run, |task| open.task_status(task));
        open.claims().for_each(|(task, _)| of_tasks.tasks[task.index()].claim = ClaimJson::of(open, task));
        Self {
            params: Some(open.variables())
                .filter(|variables| !variables.is_empty() || !run.plan().parameters().is_empty()),
            run_id: Some(open.id()),
            mode: Some(run.mode()),
            status: open.status(),
            driver_log: open.driver_log().map(Into::into),
            elapsed_seconds: Seconds(open.elapsed()),
            resume_options: recovery
                .iter()
                .flat_map(|recovery| &recovery.options)
                .map(|option| option.option)
                .collect(),
            recovery,
            checkpoints: checkpoints.collect(),
            schedule: run.plan().is_dated().then(|| ScheduleJson::of(&open.tracked_plan())).flatten(),
            ..of_tasks
        }
    }
}
