//! The JSON that scripts and agents read. Fields may be added; none is renamed or removed.

mod schedule;

use std::collections::BTreeSet;
use std::fmt::Write;

use jiff::civil::Date;
use serde::{Serialize, Serializer};

pub use schedule::{ForecastJson, LocalTime, ScheduleJson};

use super::prompt::{outputs_of, prompt};
use crate::plan::{
    AgentSpec, Aspect, Basis, Check, Direction, Edge, Execution, Issue, IssueCode, Millis, OnFailure, Origin, Outcome,
    Parameter, PerTask, Plan, PlanId, Severity, Span, Stage, StageId, Task, TaskId, TaskIx, Work, WorkflowId,
    WorkflowName,
};
use crate::text;

/// JSON that is safe to print: every terminal code is escaped, also those that JSON itself allows.
pub fn to_string(value: &impl Serialize, pretty: bool) -> String {
    let written = if pretty { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
    let json = written.unwrap_or_else(|error| {
        let suggestion = "This is a fault in pde: please report it.";
        serde_json::json!({"error": {"code": "INTERNAL", "message": error.to_string(), "suggestion": suggestion}})
            .to_string()
    });
    // Outside its strings, JSON holds no code but the line break.
    let mut safe = String::new();
    let mut copied = 0;
    for (at, code) in json.char_indices().filter(|&(_, c)| c >= '\x7f' && text::is_terminal_code(c)) {
        _ = write!(safe, "{}\\u{:04x}", &json[copied..at], u32::from(code));
        copied = at + code.len_utf8();
    }
    if copied == 0 { json } else { safe + &json[copied..] }
}

/// A length in seconds: an integer where it is whole, and a fraction otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seconds(pub Millis);

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Millis(whole) if whole.is_multiple_of(1000) => serializer.serialize_u64(whole / 1000),
            Millis(length) => serializer.serialize_f64(length as f64 / 1000.0),
        }
    }
}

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

fn ids(plan: &Plan, tasks: &[TaskIx]) -> Vec<TaskId> {
    tasks.iter().map(|&task| plan[task].id.clone()).collect()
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
struct ExecutionJson {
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
    fn new(plan: &Plan, index: TaskIx, inputs: Vec<String>) -> Self {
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

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct GraphJson {
    nodes: Vec<NodeJson>,
    edges: Vec<EdgeJson>,
    parallel_groups: Vec<Vec<TaskId>>,
    critical_path: Vec<TaskId>,
    has_cycles: bool,
}

impl GraphJson {
    fn new(plan: &Plan, inputs: &PerTask<Vec<String>>) -> Self {
        let node = |task: TaskIx| NodeJson {
            id: plan[task].id.clone(),
            inputs: inputs[task].clone(),
            outputs: plan[task].expected_outputs(),
        };
        Self {
            nodes: plan.indexes().map(node).collect(),
            edges: plan.edges().iter().map(EdgeJson::from).collect(),
            parallel_groups: plan.parallel_groups().iter().map(|group| ids(plan, group)).collect(),
            critical_path: ids(plan, plan.critical_path()),
            has_cycles: !plan.cycles().is_empty(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct NodeJson {
    id: TaskId,
    inputs: Vec<String>,
    outputs: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct EdgeJson {
    from: TaskId,
    to: TaskId,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<When>,
    reason: String,
    basis: Basis,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum When {
    Success,
    Failure,
    Always,
}

impl From<&Edge> for EdgeJson {
    fn from(edge: &Edge) -> Self {
        let Edge { from, to, kind, basis, reason, always } = edge.clone();
        let when = match kind.condition() {
            Some(Outcome::Success) => Some(When::Success),
            Some(Outcome::Failure) => Some(When::Failure),
            None => always.then_some(When::Always),
        };
        Self { from, to, r#type: kind.name(), when, reason, basis }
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

#[derive(Clone, Debug, Serialize)]
pub struct IssueJson {
    pub severity: Severity,
    pub code: IssueCode,
    pub message: String,
    /// The ids of the tasks that it concerns, joined by commas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

impl From<&Issue> for IssueJson {
    fn from(issue: &Issue) -> Self {
        let tasks: Vec<&str> = issue.tasks.iter().map(TaskId::as_str).collect();
        Self {
            severity: issue.severity,
            code: issue.code,
            message: issue.message.clone(),
            location: (!tasks.is_empty()).then(|| tasks.join(", ")),
            suggestion: issue.suggestion.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ValidationJson {
    pub is_valid: bool,
    pub issues: Vec<IssueJson>,
    pub suggestions: Vec<String>,
    pub coherence_score: u8,
    pub completeness_score: u8,
}

impl ValidationJson {
    pub fn new(plan: &Plan) -> Self {
        Self::of(plan.issues(), plan.score(Aspect::Coherence), plan.score(Aspect::Completeness))
    }

    pub fn not_found(id: &str) -> Self {
        let message = format!("Plan not found: no plan has the id \"{}\"", text::clip(id, 80));
        let issue = Issue::new(Severity::Error, IssueCode::PlanNotFound, message);
        Self::of(&[issue.suggest("List the stored workflows to find the id, or make a new plan.")], 0, 0)
    }

    fn of(issues: &[Issue], coherence_score: u8, completeness_score: u8) -> Self {
        let mut seen = BTreeSet::new();
        let suggestions = issues.iter().filter_map(|issue| issue.suggestion.as_ref());
        Self {
            is_valid: issues.iter().all(|issue| issue.severity != Severity::Error),
            issues: issues.iter().map(IssueJson::from).collect(),
            suggestions: suggestions.filter(|&suggestion| seen.insert(suggestion)).cloned().collect(),
            coherence_score,
            completeness_score,
        }
    }
}
