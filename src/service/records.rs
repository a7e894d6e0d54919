//! What a run leaves to read: checkpoints, outputs and its history.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::actuals::moment_of;
use super::{OpenRun, Result, Service};
use crate::format::json::{LocalTime, Seconds};
use crate::plan::{CheckpointId, RunId, StageId, TaskId, TaskIx, WorkflowId};
use crate::run::{AttemptId, AttemptResult, Checkpoint, Event, Mode, Run, Stream};
use crate::store::{Chunk, Output, cut_mark};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckpointJson {
    pub checkpoint_id: CheckpointId,
    pub workflow_id: WorkflowId,
    pub run_id: RunId,
    pub stage_id: StageId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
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
    /// In a run of a dated plan: the local time at which it happened, which a report may have put earlier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub happened_at: Option<LocalTime>,
    /// Who caused it. Outside a real run, only if that is not whoever began the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What an edit changed in a real run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    #[serde(skip)]
    pub glyph: &'static str,
    #[serde(skip)]
    pub tone: crate::run::Tone,
}

impl HistoryLine {
    /// Its date and time in a dated plan, and otherwise how far into the run it was. It has one width in a run.
    pub fn when(&self) -> String {
        match self.happened_at {
            Some(LocalTime(at)) => at.local().strftime("%e %b %H:%M").to_string(),
            None => format!("{:>7}", self.at_seconds.0),
        }
    }

    /// With who caused it and why, and what it changed.
    pub fn words(&self) -> String {
        let changes = (!self.changes.is_empty()).then(|| format!(": {}", crate::text::listed(&self.changes, 3)));
        let cause = self.by.iter().chain(&self.reason).map(String::as_str).collect::<Vec<_>>().join(": ");
        let cause = if cause.is_empty() { cause } else { format!(" ({cause})") };
        format!("{}{}{cause}", self.message, changes.unwrap_or_default())
    }
}

/// What an attempt wrote from some position on, with a line wherever bytes were cut.
pub struct OutputPiece {
    pub bytes: Vec<u8>,
    /// Where to read on from.
    pub end: u64,
}

/// Puts a run's events into words, going on from where it left off.
pub struct HistoryFormatter(pub(super) Run);

impl HistoryFormatter {
    /// Begins with the event after the first `skipped`.
    pub fn after(open: &OpenRun, skipped: usize) -> Self {
        Self(open.at(skipped))
    }

    /// The run as it was before the next line.
    pub fn run(&self) -> &Run {
        &self.0
    }

    pub fn next_line(&mut self, open: &OpenRun) -> Option<HistoryLine> {
        let place = self.0.events();
        let entry = open.entries().get(place)?;
        let told = self.0.narrate(entry);
        let changes = match &entry.event {
            Event::Revised(_, plan) if open.mode() == Mode::Real => self.0.plan().changes_to(plan),
            _ => Vec::new(),
        };
        self.0.apply(entry);
        // These only come along with a person's choice.
        let is_incidental = matches!(entry.event, Event::JobsSet(_) | Event::Continued) && open.mode() == Mode::Real;
        let attribution = open.journal.attribution(place).filter(|_| !is_incidental);
        let is_news =
            |author: &String| open.mode() == Mode::Real || Some(author) != open.record().attribution.author.as_ref();
        Some(HistoryLine {
            number: place + 1,
            at_seconds: Seconds(entry.at),
            timestamp: open.stamp(place),
            event: told.kind,
            task_id: entry.event.task().cloned(),
            message: told.words,
            happened_at: self.0.plan().is_dated().then(|| LocalTime(moment_of(&open.journal, place, self.0.plan()))),
            by: attribution.and_then(|attribution| attribution.author.clone()).filter(is_news),
            reason: attribution.and_then(|attribution| attribution.reason.clone()),
            changes: changes.iter().map(ToString::to_string).collect(),
            glyph: told.glyph,
            tone: told.tone,
        })
    }
}

impl Service {
    pub fn read_output(&self, run: RunId, attempt: &AttemptId, from: u64) -> Result<OutputPiece> {
        let mut piece = OutputPiece { bytes: Vec::new(), end: from };
        for chunk in self.stored(|store| store.output(run, attempt, from))?.0 {
            if chunk.position > piece.end {
                piece.bytes.extend(cut_mark(chunk.position - piece.end).bytes());
            }
            piece.end = chunk.end();
            piece.bytes.extend(chunk.bytes);
        }
        Ok(piece)
    }

    /// All that one attempt of a task wrote. A simulation says what it would have made.
    pub fn output(&self, run: &OpenRun, task: TaskIx, attempt: u32) -> Result<Output> {
        self.output_at(run.id(), run.run(), task, attempt)
    }

    fn output_at(&self, id: RunId, run: &Run, task: TaskIx, attempt: u32) -> Result<Output> {
        let ended = attempt.checked_sub(1).and_then(|place| run.task(task).attempts.get(place as usize)?.end);
        if run.mode() == Mode::Simulated && matches!(ended, Some((_, AttemptResult::Succeeded))) {
            let bytes = format!("{} (simulated)", run.plan()[task].expected_outputs().join(", ")).into_bytes();
            return Ok(Output(vec![Chunk { position: 0, offset: 0, stream: Stream::Stdout, bytes }]));
        }
        self.stored(|store| store.output(id, &AttemptId { task: run.plan()[task].id.clone(), number: attempt }, 0))
    }

    /// What a task hands on: its latest attempt's standard output, as text.
    pub fn result(&self, run: &OpenRun, task: TaskIx) -> Result<String> {
        self.result_at(run.id(), run.run(), task)
    }

    fn result_at(&self, id: RunId, run: &Run, task: TaskIx) -> Result<String> {
        let output = self.output_at(id, run, task, run.attempt(task).number)?;
        Ok(String::from_utf8_lossy(&output.stdout()).into_owned())
    }

    pub fn checkpoint(&self, open: &OpenRun, checkpoint: Checkpoint) -> Result<CheckpointJson> {
        let run = open.at(checkpoint.event + 1);
        let snapshot = run.snapshot(checkpoint.stage);
        let id = |task: &TaskIx| run.plan()[*task].id.clone();
        let outputs = snapshot.completed.iter().map(|task| Ok((id(task), self.result_at(open.id(), &run, *task)?)));
        let setup = open.record().setup.clone();
        Ok(CheckpointJson {
            checkpoint_id: checkpoint.id(open.id()),
            workflow_id: open.record().workflow,
            run_id: open.id(),
            stage_id: checkpoint.stage,
            name: run.plan().given_checkpoint_name(checkpoint.stage).map(String::from),
            task_id: snapshot.last_to_finish.as_ref().map(id),
            timestamp: open.stamp(checkpoint.event),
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
