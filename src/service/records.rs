//! What a run leaves to read: checkpoints, outputs and its history.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::{Result, Service};
use crate::format::json::Seconds;
use crate::plan::{CheckpointId, RunId, StageId, TaskId, TaskIx, WorkflowId};
use crate::run::{AttemptId, AttemptResult, Checkpoint, Mode, Run, Stream};
use crate::store::{Chunk, Journal, Output};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckpointJson {
    pub checkpoint_id: CheckpointId,
    pub workflow_id: WorkflowId,
    pub run_id: RunId,
    pub stage_id: StageId,
    /// The last to finish.
    pub task_id: Option<TaskId>,
    pub timestamp: Timestamp,
    pub superseded: bool,
    pub context_snapshot: ContextSnapshot,
    pub resume_instructions: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextSnapshot {
    pub completed_tasks: Vec<TaskId>,
    pub skipped_tasks: Vec<TaskId>,
    pub outputs: BTreeMap<TaskId, String>,
    pub environment: Environment,
}

#[derive(Clone, Debug, Serialize)]
pub struct Environment {
    pub folder: PathBuf,
    pub platform: String,
    pub version: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryLine {
    /// From 1.
    pub number: usize,
    pub at_seconds: Seconds,
    pub timestamp: Timestamp,
    pub event: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<TaskId>,
    pub message: String,
    #[serde(skip)]
    pub glyph: &'static str,
    #[serde(skip)]
    pub tone: crate::run::Tone,
}

/// Tells a journal's events in words, going on from where it left off.
pub struct HistoryFormatter(Run);

impl HistoryFormatter {
    /// Begins with the event after the first `skipped`.
    pub fn after(journal: &Journal, skipped: usize) -> Self {
        Self(journal.at(skipped))
    }

    /// The next event that has not been told yet.
    pub fn next_line(&mut self, journal: &Journal) -> Option<HistoryLine> {
        let place = self.0.events();
        let entry = journal.entries().get(place)?;
        let told = self.0.narrate(entry);
        self.0.apply(entry);
        Some(HistoryLine {
            number: place + 1,
            at_seconds: Seconds(entry.at),
            timestamp: journal.stamp(place),
            event: told.kind,
            task_id: entry.event.task().cloned(),
            message: told.words,
            glyph: told.glyph,
            tone: told.tone,
        })
    }
}

impl Service {
    /// What one attempt of a task wrote, from the byte at `from` on. A simulation says what it would have made.
    pub fn output(&self, journal: &Journal, run: &Run, task: TaskIx, attempt: u32, from: u64) -> Result<Output> {
        let id = AttemptId { task: run.plan()[task].id.clone(), number: attempt };
        let stored = self.stored(|store| store.output(journal.id(), &id, from))?;
        let ended = attempt.checked_sub(1).and_then(|place| run.task(task).attempts.get(place as usize)?.end);
        if run.mode() == Mode::Simulated && from == 0 && matches!(ended, Some((_, AttemptResult::Succeeded))) {
            let bytes = format!("{} (simulated)", run.plan()[task].expected_outputs().join(", ")).into_bytes();
            return Ok(Output(vec![Chunk { position: 0, offset: 0, stream: Stream::Stdout, bytes }]));
        }
        Ok(stored)
    }

    /// What a task hands on: its latest attempt's standard output, as text.
    pub fn result(&self, journal: &Journal, run: &Run, task: TaskIx) -> Result<String> {
        let output = self.output(journal, run, task, run.attempt(task).number, 0)?;
        Ok(String::from_utf8_lossy(&output.stdout()).into_owned())
    }

    pub fn checkpoint(&self, journal: &Journal, checkpoint: Checkpoint) -> Result<CheckpointJson> {
        let run = journal.at(checkpoint.event + 1);
        let snapshot = run.snapshot(checkpoint.stage);
        let id = |task: &TaskIx| run.plan()[*task].id.clone();
        let outputs = snapshot.completed.iter().map(|task| Ok((id(task), self.result(journal, &run, *task)?)));
        let setup = journal.record().setup.clone();
        Ok(CheckpointJson {
            checkpoint_id: checkpoint.id(journal.id()),
            workflow_id: journal.record().workflow,
            run_id: journal.id(),
            stage_id: checkpoint.stage,
            task_id: snapshot.last_to_finish.as_ref().map(id),
            timestamp: journal.stamp(checkpoint.event),
            superseded: checkpoint.superseded,
            context_snapshot: ContextSnapshot {
                completed_tasks: snapshot.completed.iter().map(id).collect(),
                skipped_tasks: snapshot.skipped.iter().map(id).collect(),
                outputs: outputs.collect::<Result<_>>()?,
                environment: Environment { folder: setup.folder, platform: setup.platform, version: setup.version },
            },
            resume_instructions: snapshot.resume_instructions,
        })
    }
}
