//! A plan as JSON, with its stages and their tasks.

use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::Serialize;

use super::execution::ExecutionJson;
use super::graph::GraphJson;
use super::{IssueJson, ScheduleJson, Seconds, ids};
use crate::format::prompt::{outputs_of, prompt};
use crate::plan::{
    Direction, Execution, Origin, Parameter, PerTask, Plan, PlanId, Span, Stage, StageId, Task, TaskId, TaskIx, Work,
    WorkflowId, WorkflowName,
};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlanJson {
    plan_id: PlanId,
    workflow_id: WorkflowId,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<WorkflowName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    params: Vec<ParameterJson>,
    overall_intention: String,
    stages: Vec<StageJson>,
    tasks: Vec<ExecutionJson>,
    graph: GraphJson,
    metadata: MetadataJson,
    issues: Vec<IssueJson>,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    schedule: Option<ScheduleJson>,
}

impl PlanJson {
    pub fn new(plan: &Plan, plan_id: PlanId, workflow_id: WorkflowId) -> Self {
        let dependencies = dependencies(plan);
        let inputs =
            dependencies.map(|tasks| tasks.iter().flat_map(|&task| outputs_of(plan, task)).collect::<Vec<_>>());
        Self {
            plan_id,
            workflow_id,
            name: plan.draft().settings.name.clone(),
            params: plan.parameters().iter().cloned().map(ParameterJson::from).collect(),
            overall_intention: plan.intention().into(),
            stages: plan.stages().iter().map(|stage| StageJson::new(plan, stage, &dependencies)).collect(),
            tasks: plan.indexes().map(|task| ExecutionJson::new(plan, task, inputs[task].clone())).collect(),
            graph: GraphJson::new(plan, &inputs),
            metadata: MetadataJson::new(plan),
            issues: plan.issues().iter().map(IssueJson::from).collect(),
            notes: plan.draft().notes.clone(),
            schedule: ScheduleJson::of(plan),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct ParameterJson {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    choices: Vec<String>,
    secret: bool,
}

impl From<Parameter> for ParameterJson {
    fn from(Parameter { name, description, default, choices, secret, .. }: Parameter) -> Self {
        Self { name, description, default, choices, secret }
    }
}

/// What each task waits for, once each and in written order, with the edges that close a cycle.
fn dependencies(plan: &Plan) -> PerTask<Vec<TaskIx>> {
    let mut all: PerTask<Vec<TaskIx>> =
        plan.indexes().map(|task| plan.waits_for(task).iter().map(|link| link.task).collect()).collect();
    plan.closing_edges().iter().for_each(|arrow| all[arrow.later].push(arrow.earlier));
    for tasks in all.values_mut() {
        tasks.sort_unstable();
        tasks.dedup();
    }
    all
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct StageJson {
    stage_id: StageId,
    direction: Direction,
    direction_description: &'static str,
    execution_type: Execution,
    checkpoint_after: bool,
    tasks: Vec<TaskJson>,
}

impl StageJson {
    fn new(plan: &Plan, stage: &Stage, dependencies: &PerTask<Vec<TaskIx>>) -> Self {
        let mut written = stage.tasks.clone();
        written.sort_unstable();
        Self {
            stage_id: stage.id,
            direction: stage.id.direction,
            direction_description: stage.id.direction.stage_title(),
            execution_type: stage.execution,
            checkpoint_after: true,
            tasks: written.into_iter().map(|task| TaskJson::new(plan, task, &dependencies[task])).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskJson {
    id: TaskId,
    description: String,
    prompt: String,
    expected_outputs: Vec<String>,
    dependencies: Vec<TaskId>,
    origin: Origin,
    /// Null where the task has no words in the intention.
    span: Option<Span>,
    estimate_seconds: Seconds,
    estimate_is_guess: bool,
    slack_seconds: Seconds,
    critical: bool,
    direction_reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    group: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    due: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_before: Option<Date>,
    #[serde(skip_serializing_if = "crate::plan::is_default")]
    elapsed: bool,
}

impl TaskJson {
    fn new(plan: &Plan, index: TaskIx, dependencies: &[TaskIx]) -> Self {
        let (task, timing) = (&plan[index], plan.timing(index));
        Self {
            id: task.id.clone(),
            description: task.title.clone(),
            prompt: prompt(plan, index),
            expected_outputs: task.expected_outputs(),
            dependencies: ids(plan, dependencies),
            origin: task.origin,
            span: task.span,
            estimate_seconds: Seconds(task.estimate.length()),
            estimate_is_guess: task.estimate.is_guess(),
            slack_seconds: Seconds(timing.slack),
            critical: plan.is_critical(index),
            direction_reason: task.direction_reason.clone(),
            owner: task.owner.clone(),
            group: task.group.clone(),
            due: task.dates.due,
            not_before: task.dates.not_before,
            elapsed: task.dates.elapsed,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct MetadataJson {
    total_tasks: usize,
    parallelizable_tasks: usize,
    critical_path_seconds: Seconds,
    estimated_duration: String,
    estimated_complexity: Complexity,
    required_tools: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Complexity {
    Low,
    Medium,
    High,
}

impl MetadataJson {
    fn new(plan: &Plan) -> Self {
        let duration = plan.duration();
        Self {
            total_tasks: plan.len(),
            parallelizable_tasks: plan.parallelizable(),
            critical_path_seconds: Seconds(duration.length()),
            estimated_duration: match () {
                () if !plan.cycles().is_empty() => "unknown: the plan has a cycle".into(),
                () if duration.is_guess() => format!("about {}", duration.length().in_words()),
                () => duration.length().in_words(),
            },
            estimated_complexity: match plan.len() {
                0..=3 => Complexity::Low,
                4..=9 => Complexity::Medium,
                _ => Complexity::High,
            },
            required_tools: plan.tasks().iter().flat_map(tools).map(str::to_owned).collect(),
        }
    }
}

/// An agent's tools, or the program that a command starts with.
fn tools(task: &Task) -> Vec<&str> {
    let is_name = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || "./_-+".contains(c));
    match &task.work {
        Work::Person => Vec::new(),
        Work::Agent(agent) => agent.tools.iter().map(String::as_str).collect(),
        Work::Command(line) => {
            line.split_whitespace().find(|word| !word.contains('=')).filter(is_name).into_iter().collect()
        }
    }
}
