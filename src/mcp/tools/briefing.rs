//! All that an agent needs to do one task.

use serde::Serialize;

use crate::format::json::Seconds;
use crate::format::prompt;
use crate::plan::{Alternative, ClaimId, StageId, TaskId, TaskIx};
use crate::run::{Progress, TaskStatus};
use crate::service::{Claim, OpenRun, Result, Service};

/// A task's inputs share this much output, so that a wide join cannot flood an agent's context.
const OUTPUT_BYTES: usize = 16_000;
const MOST_INPUTS: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Briefing {
    task_id: TaskId,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim_id: Option<ClaimId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lease_seconds: Option<Seconds>,
    stage_id: StageId,
    description: String,
    prompt: String,
    critical: bool,
    /// The one in progress, or else the one that would begin.
    attempt: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shell: Option<String>,
    /// What to do in place of the task's own work.
    #[serde(skip_serializing_if = "Option::is_none")]
    alternative: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    backoff_seconds: Option<Seconds>,
    inputs: Vec<Input>,
    #[serde(skip_serializing_if = "crate::plan::is_default")]
    more_inputs: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    task_id: TaskId,
    status: TaskStatus,
    output: String,
    #[serde(skip_serializing_if = "crate::plan::is_default")]
    truncated: bool,
}

impl Briefing {
    pub fn new(service: &Service, open: &OpenRun, task: TaskIx, claim: Option<&Claim>) -> Result<Self> {
        let (run, plan) = (open.run(), open.run().plan());
        let state = run.task(task);
        let mut sources: Vec<TaskIx> = plan.waits_for(task).iter().map(|link| link.task).collect();
        sources.dedup();
        let more_inputs = sources.len().saturating_sub(MOST_INPUTS);
        sources.truncate(MOST_INPUTS);
        let alternative = state.alternative.as_ref().map(|Alternative { title, .. }| title.clone());
        let instead = alternative.as_ref().map(|how| format!("\n\nThe first way failed. Do this instead: {how}"));
        let is_retry = state.spent > 0 && state.failure.is_some();
        let backoff = is_retry.then(|| plan[task].strategy().backoff_after(state.spent));
        Ok(Self {
            task_id: plan[task].id.clone(),
            claim_id: claim.filter(|claim| claim.lease.is_some()).map(|claim| claim.id),
            lease_seconds: claim.and_then(|claim| claim.lease).map(Seconds),
            stage_id: plan.stage_id(task),
            description: plan[task].title.clone(),
            prompt: prompt(plan, task) + &instead.unwrap_or_default(),
            critical: plan.is_critical(task),
            attempt: state.attempts.len() + usize::from(state.progress != Progress::Running),
            owner: plan[task].owner.clone(),
            command: run.work(task).command().map(str::to_owned),
            shell: run.plan()[task].commands.shell.clone(),
            alternative,
            last_error: state.failure.as_ref().map(|failure| failure.message.clone()),
            backoff_seconds: backoff.map(Seconds),
            inputs: inputs(service, open, &sources)?,
            more_inputs,
        })
    }
}

fn inputs(service: &Service, open: &OpenRun, sources: &[TaskIx]) -> Result<Vec<Input>> {
    let run = open.run();
    let input = |&source: &TaskIx| {
        let status = run.task(source).progress.status();
        // What a branch wrote before a rollback is not its result once it is not taken.
        let output = if status == TaskStatus::NotTaken { String::new() } else { service.result(open, source)? };
        Ok(Input { task_id: run.plan()[source].id.clone(), status, output, truncated: false })
    };
    let mut inputs = sources.iter().map(input).collect::<Result<Vec<_>>>()?;
    // The shortest go first, and leave what they do not need to the rest.
    let mut by_length: Vec<&mut Input> = inputs.iter_mut().collect();
    by_length.sort_by_key(|input| input.output.len());
    let mut left = OUTPUT_BYTES;
    for (served, input) in by_length.into_iter().enumerate() {
        let share = left / (sources.len() - served);
        left -= input.output.len().min(share);
        if input.output.len() > share {
            (input.output, input.truncated) = (ends(&input.output, share), true);
        }
    }
    Ok(inputs)
}

/// The start and the end of a longer text, where a result and its conclusion tend to be.
fn ends(whole: &str, bytes: usize) -> String {
    let (head, tail) = (whole.floor_char_boundary(bytes / 2), whole.ceil_char_boundary(whole.len() - bytes / 2));
    format!("{}\n[… {} bytes left out …]\n{}", &whole[..head], tail - head, &whole[tail..])
}
