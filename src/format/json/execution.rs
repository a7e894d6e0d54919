//! How a task is run, checked and recovered, as JSON.

use serde::Serialize;

use crate::plan::{AgentSpec, Check, Millis, OnFailure, Plan, StageId, Task, TaskId, TaskIx, Work};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecutionJson {
    task_id: TaskId,
    stage_id: StageId,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shell: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<AgentSpec>,
    inputs: Vec<String>,
    success_criteria: SuccessJson,
    recovery_strategy: RecoveryJson,
    checkpoint_data: CheckpointDataJson,
}

impl ExecutionJson {
    pub fn new(plan: &Plan, index: TaskIx, inputs: Vec<String>) -> Self {
        let task = &plan[index];
        let strategy = task.strategy();
        Self {
            task_id: task.id.clone(),
            stage_id: plan.stage_id(index),
            command: task.work.command().map(str::to_owned),
            shell: plan.shell_of(index).map(str::to_owned),
            agent: if let Work::Agent(agent) = &task.work { Some(agent.clone()) } else { None },
            inputs,
            success_criteria: SuccessJson { first: Criterion::of(task), description: task.success() },
            recovery_strategy: RecoveryJson {
                on_failure: strategy.on_failure,
                retry_count: strategy.attempts,
                backoff_ms: strategy.backoff,
                alternative: task.alternative.as_ref().map(|alternative| alternative.title.clone()),
                alternative_command: task.alternative.as_ref().and_then(|alternative| alternative.run.clone()),
            },
            checkpoint_data: CheckpointDataJson {
                saves: task.expected_outputs(),
                restores_from: plan.stage_index(index).checked_sub(1).map(|before| plan.stages()[before].id),
            },
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct SuccessJson {
    #[serde(flatten)]
    first: Criterion,
    /// Every check, in words.
    description: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
enum Criterion {
    FileExists(String),
    OutputContains(String),
    ExitCode(i32),
    StateCheck(String),
    JsonFields(Vec<String>),
    /// Whoever does the task says that this holds.
    Reported(String),
}

impl Criterion {
    fn of(task: &Task) -> Self {
        match task.ensures.first().cloned() {
            Some(Check::FileExists(path)) => Self::FileExists(path),
            Some(Check::OutputContains(text)) => Self::OutputContains(text),
            Some(Check::ExitCode(code)) => Self::ExitCode(code),
            Some(Check::StateCheck(command)) => Self::StateCheck(command),
            Some(Check::JsonFields(fields)) => Self::JsonFields(fields),
            None if task.work.command().is_some() => Self::ExitCode(0),
            None => Self::Reported(task.success()),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct RecoveryJson {
    on_failure: OnFailure,
    retry_count: u8,
    backoff_ms: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    alternative: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alternative_command: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct CheckpointDataJson {
    saves: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restores_from: Option<StageId>,
}
