//! A workflow's real runs side by side: what each was given, what is slower than usual, and what fails often.

use jiff::Timestamp;
use serde::Serialize;

use super::{OpenRun, Result, Service, Variables};
use crate::format::json::Seconds;
use crate::plan::{Millis, RunId, TaskId, WorkflowId};
use crate::run::{AttemptResult, Mode, Status};

/// A task is slower than usual from half as long again, and this much more, so that noise does not count.
const LEAST_SLOWDOWN: Millis = Millis(500);

pub(super) fn is_slower(took: Millis, usual: Millis) -> bool {
    took - usual >= LEAST_SLOWDOWN.max(Millis(usual.0 / 2))
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    /// Newest first.
    pub runs: Vec<ComparedRun>,
    /// Those of the newest run.
    pub tasks: Vec<ComparedTask>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ComparedRun {
    pub run_id: RunId,
    pub status: Status,
    pub started_at: Timestamp,
    pub started_by: Option<String>,
    pub elapsed_seconds: Seconds,
    pub params: Variables,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ComparedTask {
    pub task_id: TaskId,
    #[serde(skip)]
    pub label: String,
    /// For each run, how long its successful attempt took.
    pub seconds: Vec<Option<Seconds>>,
    /// The median of those before the newest.
    pub usual_seconds: Option<Seconds>,
    pub slower_than_usual: bool,
    /// How many of the runs tried it, and in how many of those an attempt failed.
    pub tried: usize,
    pub failed: usize,
}

impl ComparedTask {
    fn of(id: &TaskId, label: String, runs: &[OpenRun]) -> Self {
        let endings = |open: &OpenRun| -> Vec<(Millis, AttemptResult)> {
            let task = open.run().plan().find(id.as_str());
            let attempts = task.into_iter().flat_map(|task| &open.run().task(task).attempts);
            attempts.filter_map(|attempt| attempt.end.map(|(end, result)| (end - attempt.start, result))).collect()
        };
        let endings: Vec<_> = runs.iter().map(endings).collect();
        let success = |endings: &Vec<(Millis, AttemptResult)>| {
            endings.iter().rfind(|(_, result)| *result == AttemptResult::Succeeded).map(|&(took, _)| took)
        };
        let took: Vec<Option<Millis>> = endings.iter().map(success).collect();
        let mut earlier: Vec<Millis> = took.iter().skip(1).flatten().copied().collect();
        earlier.sort_unstable();
        let usual = earlier.get(earlier.len() / 2).copied();

        Self {
            task_id: id.clone(),
            label,
            slower_than_usual: took
                .first()
                .copied()
                .flatten()
                .zip(usual)
                .is_some_and(|(took, usual)| is_slower(took, usual)),
            seconds: took.into_iter().map(|took| took.map(Seconds)).collect(),
            usual_seconds: usual.map(Seconds),
            tried: endings.iter().filter(|endings| !endings.is_empty()).count(),
            failed: endings
                .iter()
                .filter(|endings| endings.iter().any(|(_, result)| *result == AttemptResult::Failed))
                .count(),
        }
    }

    /// "slower than usual (2s)" and "failed in 2 of 5 runs", as far as they hold.
    pub fn findings(&self) -> Vec<String> {
        let usual = self.usual_seconds.filter(|_| self.slower_than_usual);
        let slower = usual.map(|Seconds(usual)| format!("slower than usual ({usual})"));
        let failed = (self.failed > 0)
            .then(|| format!("failed in {} of {}", self.failed, crate::text::count(self.tried, "run")));
        slower.into_iter().chain(failed).collect()
    }
}

impl ComparedRun {
    /// "TAG=v2 REGION=eu".
    pub fn params_in_words(&self) -> String {
        self.params.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    }
}

impl Service {
    /// Of its latest `most` real runs.
    pub fn compare_runs(&self, workflow: WorkflowId, most: usize) -> Result<Comparison> {
        let real = self.runs_of(workflow)?.into_iter().filter(|run| run.mode == Mode::Real).take(most);
        let runs: Vec<OpenRun> = real.map(|run| self.run(run.id)).collect::<Result<_>>()?;
        let tasks = runs.iter().take(1).flat_map(|newest| newest.run().plan().tasks());
        let line = |open: &OpenRun| ComparedRun {
            run_id: open.id(),
            status: open.status(),
            started_at: open.record().started_at,
            started_by: open.record().attribution.author.clone(),
            elapsed_seconds: Seconds(open.elapsed()),
            params: open.variables(),
        };
        Ok(Comparison {
            tasks: tasks
                .map(|task| ComparedTask::of(&task.id, task.label(), &runs))
                .filter(|task| task.tried > 0)
                .collect(),
            runs: runs.iter().map(line).collect(),
        })
    }
}
