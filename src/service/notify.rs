//! Runs the user's `notify` program when a real run needs a person or ends. It gets the facts as JSON on stdin.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use nix::unistd::{AccessFlags, access};
use serde::Serialize;

use super::config_folder;
use crate::format::json;
use crate::plan::{RunId, TaskId, WorkflowId, WorkflowName};
use crate::run::{Event, FailureAction, Need, TaskEvent};
use crate::store::Journal;

#[derive(Clone, Copy, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Occasion {
    Approval,
    Step,
    Failed,
    Completed,
    Cancelled,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Facts<'a> {
    event: Occasion,
    workflow_id: WorkflowId,
    run_id: RunId,
    name: Option<&'a WorkflowName>,
    title: String,
    params: BTreeMap<String, String>,
    task_id: Option<&'a TaskId>,
    task: Option<&'a str>,
    error: Option<&'a str>,
}

fn program() -> Option<PathBuf> {
    Some(config_folder()?.join("notify")).filter(|path| path.is_file())
}

pub(super) fn caution() -> Option<String> {
    let unusable = program().filter(|path| access(path, AccessFlags::X_OK).is_err())?;
    Some(format!("{} is not executable, so nobody will be notified.", unusable.display()))
}

/// For the committed entries from `first` on. The run never waits for the program, and does not depend on it.
pub(super) fn announce(journal: &Journal, first: usize) {
    let (run, plan) = (journal.run(), journal.run().plan());
    for event in journal.entries().iter().skip(first).map(|entry| &entry.event) {
        let task = || Some(&plan[plan.find(event.task()?.as_str())?]);
        let (occasion, error) = match event {
            Event::Completed => (Occasion::Completed, None),
            Event::Cancelled => (Occasion::Cancelled, None),
            // Whoever walks a run is there already.
            Event::Task(_, TaskEvent::Asked(_)) if run.is_stepping() => continue,
            Event::Task(_, TaskEvent::Asked(Need::Approval)) => (Occasion::Approval, None),
            Event::Task(_, TaskEvent::Asked(Need::Step)) => (Occasion::Step, None),
            Event::Task(_, TaskEvent::UndoFailed(error)) => (Occasion::Failed, Some(error.as_str())),
            Event::Task(_, TaskEvent::Failed(failure, FailureAction::Hold | FailureAction::Abort)) => {
                (Occasion::Failed, Some(failure.message.as_str()))
            }
            _ => continue,
        };
        let Some(program) = program() else { return };
        let facts = Facts {
            event: occasion,
            workflow_id: journal.record().workflow,
            run_id: journal.id(),
            name: plan.draft().settings.name.as_ref(),
            title: plan.headline(),
            params: journal.variables(),
            task_id: event.task(),
            task: task().map(|task| task.title.as_str()),
            error,
        };
        if let Err(error) = start(program, &facts) {
            tracing::warn!(%error, "the notify program did not start");
        }
    }
}

fn start(program: PathBuf, facts: &Facts) -> io::Result<()> {
    let mut stdin = tempfile::tempfile()?;
    writeln!(stdin, "{}", json::to_string(facts, false))?;
    stdin.rewind()?;
    let variables = [("PDE_EVENT", <&str>::from(facts.event).into()), ("PDE_RUN_ID", facts.run_id.to_string())];
    // By way of the shell, which also runs a script that has no `#!` line.
    let words = ["/bin/sh".as_ref(), "-c".as_ref(), "exec \"$0\"".as_ref(), program.as_os_str()];
    crate::exec::start_detached(&words, &variables.map(|(name, value)| (name.into(), value)).into(), stdin, None)
}
