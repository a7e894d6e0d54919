//! One job by itself, for a worker that has neither the run nor its database.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};

use super::agent::Models;
use super::attempt::{self, JobKind};
use super::driver::Notice;
use super::environment::RunEnvironment;
use super::job::Job;
use super::results::ResultFiles;
use super::secrets::Secrets;
use super::transcript::Transcript;
use crate::plan::{Plan, RunId, TaskId};
use crate::run::{AttemptId, ExecutorEvent, ShellState, Stream};
use crate::store::files;

/// All that a job needs, but for the secrets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assignment {
    pub run: RunId,
    /// As much of it as the task needs.
    pub plan: Arc<Plan>,
    pub attempt: AttemptId,
    pub kind: JobKind,
    pub results: Vec<(TaskId, String)>,
    pub variables: BTreeMap<String, String>,
    pub shell: ShellState,
    pub last_failure: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finished {
    /// The last says how it ended.
    pub events: Vec<ExecutorEvent>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs it in this process's folder, with the secrets in this process's environment. Blocks until it has ended.
/// Dropping the sender of `stop` stops it.
pub fn run_alone(assignment: Assignment, models: Models, stop: oneshot::Receiver<()>) -> io::Result<Finished> {
    let Assignment { run, plan, attempt, kind, results, variables: run_variables, shell, last_failure } = assignment;
    let index = plan.find(attempt.task.as_str()).ok_or_else(|| io::Error::other("its plan lacks the task"))?;
    let (temporary, (sender, mut notices)) =
        (tempfile::Builder::new().prefix("pde-job-").tempdir()?, mpsc::unbounded_channel());
    let scratch = temporary.path().join("job");
    let shared = RunEnvironment::new(run, &std::env::current_dir()?, &scratch, models, sender)?;
    files::create_private_folder(&shared.outputs)?;
    let mut files = ResultFiles::new(shared.outputs.clone());
    results.into_iter().try_for_each(|(task, result)| files.keep(task, 0, result.into_bytes()))?;
    let (tag, prompt_file, mut variables) =
        (kind.tag(&attempt), scratch.join("prompt.md"), files.variables(&plan, index));
    variables.extend(shared.job_variables(&attempt, &tag, &prompt_file)?);
    let job = Job {
        shared: Rc::new(RunEnvironment { secrets: Secrets::from_environment(&plan), ..shared }),
        transcript: Transcript::new(attempt.clone(), 0).into(),
        shell: shell.into(),
        control: Default::default(),
        sources: files.sources(&plan, index),
        attempt,
        plan,
        index,
        tag,
        variables,
        run_variables,
        prompt_file,
        last_failure,
    };
    let pass_stop_on = async {
        _ = stop.await;
        job.stop();
        std::future::pending().await
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        tokio::select! { () = attempt::perform(&job, &kind) => {}, () = pass_stop_on => {} }
    });
    let event = |notice| if let Notice::Event(event) = notice { Some(event) } else { None };
    let events = std::iter::from_fn(|| notices.try_recv().ok()).filter_map(event).collect();
    let [stdout, stderr] = [Stream::Stdout, Stream::Stderr].map(|stream| job.transcript.borrow().text_of(stream));
    Ok(Finished { events, stdout, stderr })
}
