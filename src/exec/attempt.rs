//! What a job does: an attempt (`requires`, the work, `ensures`), the checks of a person's step, or an undo.

use serde::{Deserialize, Serialize};

use super::job::Job;
use super::survivors::{SweepScope, Tag};
use super::{agent, prompt};
use crate::agent::{Evidence, Exit};
use crate::plan::{Check, Work};
use crate::run::{AttemptId, Cause, Ending, ExecutorEvent, Failure, Stream, UNDO_MARK};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum JobKind {
    Attempt(Work),
    /// With what the person reported.
    Verify(String),
    Undo,
}

impl JobKind {
    pub(super) fn tag(&self, attempt: &AttemptId) -> Tag {
        (if matches!(self, Self::Undo) { Tag::Undo } else { Tag::Task })(attempt.task.clone())
    }

    /// What the run is told when such a job has ended so.
    pub fn ended(&self, attempt: AttemptId, ending: Ending) -> ExecutorEvent {
        match (self, ending) {
            (Self::Attempt(_) | Self::Verify(_), ending) => ExecutorEvent::Ended(attempt, ending),
            (Self::Undo, Ending::Succeeded) => ExecutorEvent::UndoEnded(attempt.task, Ok(())),
            (Self::Undo, Ending::Failed(failure)) => ExecutorEvent::UndoEnded(attempt.task, Err(failure.message)),
            (Self::Undo, _) => ExecutorEvent::UndoEnded(attempt.task, Err("the undo was interrupted".into())),
        }
    }
}

/// Does the job to its end, and tells the run.
pub async fn perform(job: &Job, kind: &JobKind) {
    let mut ending = match (prompt::write_file(job), kind) {
        (Err(error), _) => blocked(format!("the file for its prompt cannot be written: {error}")),
        (Ok(()), JobKind::Attempt(work)) => attempt(job, work).await,
        (Ok(()), JobKind::Verify(reported)) => verify_step(job, reported.as_bytes()).await,
        (Ok(()), JobKind::Undo) => undo(job).await,
    };
    job.end_output();
    if let Ending::Failed(failure) = &mut ending {
        failure.message = job.shared.secrets.masked(&failure.message);
    }
    job.notify(kind.ended(job.attempt.clone(), ending));
}

async fn attempt(job: &Job, work: &Work) -> Ending {
    if job.attempt.number > 1
        && let Err(message) = job.sweep(SweepScope::Tasks(vec![job.attempt.task.clone()])).await
    {
        return blocked(message);
    }
    let task = job.task();
    if let Err(message) = has_parameters(job) {
        return blocked(message);
    }
    let ended = job
        .within_limits(async {
            if let Err(fault) = verify(job, &task.requires, &evidence_of_inputs(job)).await {
                return blocked(crate::agent::Error::Precondition(fault).to_string());
            }
            let done = match work {
                Work::Person if task.is_milestone() || task.only_polls() => Ok(Evidence::of_answer(&task.ensures, &[])),
                Work::Person => return Ending::NeedsPerson,
                Work::Command(command) => run_command(job, command).await,
                Work::Agent(spec) => match (job.shared.models)() {
                    Ok(chain) => {
                        let answer = agent::work(job, spec, chain).await;
                        answer.map(|answer| Evidence::of_answer(&task.ensures, answer.as_bytes()))
                    }
                    Err(message) => return blocked(message),
                },
            };
            match done {
                Ok(evidence) => ending(ensure(job, &evidence).await),
                Err(message) => ending(Err(message)),
            }
        })
        .await;
    if let Some(change) = job.control.shell_change.take().filter(|_| ended == Ending::Succeeded) {
        job.notify(ExecutorEvent::ShellChanged(job.attempt.clone(), change));
    }
    ended
}

/// A parameter can lack a value after an edit under a live driver, or in the clean-up of a cancel.
fn has_parameters(job: &Job) -> Result<(), String> {
    let has_value = |name| job.run_variables.contains_key(name) || job.shared.secrets.0.contains_key(name);
    let mut missing = job.plan.parameters().iter().filter(|parameter| !has_value(&parameter.name));
    missing.find(|parameter| job.task().names(parameter)).map_or(Ok(()), |parameter| {
        Err(format!("the process that runs it has no value for the parameter {}", parameter.name))
    })
}

/// With a `poll`, the checks that could come to hold are tried until they do.
async fn ensure(job: &Job, evidence: &Evidence) -> Result<(), String> {
    let task = job.task();
    let Some(pause) = task.poll else { return verify(job, &task.ensures, evidence).await };
    let (polled, fixed): (Vec<Check>, Vec<Check>) = task.ensures.iter().cloned().partition(Check::can_change);
    verify(job, &fixed, evidence).await?;
    while let Err(fault) = verify(job, &polled, evidence).await {
        job.control.last_fault.replace(Some(fault));
        tokio::time::sleep(pause.into()).await;
    }
    Ok(())
}

/// Checks the `ensures` of a step against what the person reported.
async fn verify_step(job: &Job, reported: &[u8]) -> Ending {
    let checks = &job.task().ensures;
    job.within_limits(async { ending(ensure(job, &Evidence::of_answer(checks, reported)).await) }).await
}

/// Its output follows that of the attempt which it undoes.
async fn undo(job: &Job) -> Ending {
    if let Err(message) = job.sweep(SweepScope::Undo(job.attempt.task.clone())).await.and(has_parameters(job)) {
        return blocked(message);
    }
    let command = job.task().undo.as_deref().unwrap_or_default();
    job.write(Stream::Stderr, UNDO_MARK);
    job.within_limits(async {
        let exit = job.run(command, |_, bytes| job.write(Stream::Stderr, bytes)).await;
        ending(exit.and_then(succeeded))
    })
    .await
}

async fn verify(job: &Job, checks: &[Check], evidence: &Evidence) -> Result<(), String> {
    // What a check's command prints is no part of the task's result.
    let run = async |command: &str| job.run(command, |_, bytes| job.write(Stream::Stderr, bytes)).await;
    if checks.is_empty() { Ok(()) } else { crate::agent::verify(checks, evidence, Some(&job.folder()), run).await }
}

pub fn blocked(message: String) -> Ending {
    Ending::Failed(Failure { message, cause: Cause::Precondition })
}

fn ending(result: Result<(), String>) -> Ending {
    result.map_or_else(|message| Ending::Failed(Failure::of_work(message)), |()| Ending::Succeeded)
}

fn succeeded(exit: Exit) -> Result<(), String> {
    if exit == Exit::Code(0) { Ok(()) } else { Err(format!("the command {exit}")) }
}

async fn run_command(job: &Job, command: &str) -> Result<Evidence, String> {
    let checks = &job.task().ensures;
    let mut evidence = Evidence::for_checks(checks);
    let keep = |stream, bytes: &[u8]| {
        evidence.see(stream, bytes);
        job.write(stream, bytes);
    };
    let exit = job.run_work(command, keep).await?;
    if !checks.iter().any(|check| matches!(check, Check::ExitCode(_))) {
        succeeded(exit)?;
    }
    evidence.exit = Some(exit);
    Ok(evidence)
}

/// Before the work, the only output there is to check is that of the tasks which it waits for.
fn evidence_of_inputs(job: &Job) -> Evidence {
    let checks = &job.task().requires;
    let mut evidence = Evidence::for_checks(checks);
    if checks.iter().any(|check| matches!(check, Check::OutputContains(_) | Check::JsonFields(_))) {
        job.inputs().for_each(|(_, output)| evidence.see(Stream::Stdout, &output));
    }
    evidence
}
