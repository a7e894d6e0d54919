//! All that an agent needs for one attempt, and the file in which a command finds it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::job::Job;
use crate::agent::bounded;
use crate::plan::TaskIx;
use crate::run::{AttemptId, Run};
use crate::store::{Journal, Store, StoreError, files};
use crate::{format, text};

const INPUT_BYTES: usize = 16 << 10;
const ALL_INPUTS_BYTES: usize = 64 << 10;
const MOST_INPUTS: usize = 64;

pub fn of(job: &Job) -> String {
    let mut prompt = format::prompt(&job.plan, job.index);
    let count = job.plan.waits_for(job.index).len();
    let share = INPUT_BYTES.min(ALL_INPUTS_BYTES / count.clamp(1, MOST_INPUTS));
    for (task, output) in job.inputs().filter(|(_, output)| !output.trim_ascii().is_empty()).take(MOST_INPUTS) {
        let (name, output) = (text::clip(&task.label(), 80), String::from_utf8_lossy(&output));
        prompt += &format!("\n\nThe output of {name}:\n<output>\n{}\n</output>", bounded(output.trim_end(), share));
    }
    if count > MOST_INPUTS {
        prompt += &format!("\n\nIt waits for {count} tasks, and the outputs of at most {MOST_INPUTS} are given.");
    }
    prompt + &job.last_failure
}

pub fn last_failure(task: TaskIx, journal: &Journal, store: &Store) -> Result<String, StoreError> {
    let attempt = journal.run().attempt(task);
    let before = (attempt.number > 1).then(|| AttemptId { number: attempt.number - 1, ..attempt });
    let tail = before.map(|before| store.output_tail(journal.id(), &before)).transpose()?;
    Ok(after_failure(journal.run(), task, &tail.unwrap_or_default()))
}

/// Why the attempt before the task's latest failed, as the end of a prompt. Empty if it did not.
pub fn after_failure(run: &Run, task: TaskIx, tail: &[u8]) -> String {
    let state = run.task(task);
    let Some(failure) = state.failure.as_ref().filter(|_| state.attempts.len() > 1) else { return String::new() };
    let mut words = format!("\n\nThe last attempt failed: {}", failure.message);
    if !tail.trim_ascii().is_empty() {
        let tail = text::without_codes(&String::from_utf8_lossy(tail));
        words += &format!("\nThe end of its output:\n<output>\n{}\n</output>", tail.trim_end());
    }
    words.extend(state.alternative.iter().map(|other| format!("\n\nDo this instead: {}", other.title)));
    words
}

/// Jobs that do not overlap share a file, as writing one over costs a small part of what a new file does.
pub fn free_file(scratch: &Path, is_in_use: impl Fn(&Path) -> bool) -> PathBuf {
    let mut paths = (1..).map(|number: usize| scratch.join(format!("prompt-{number}.md")));
    paths.find(|path| !is_in_use(path)).unwrap_or_default()
}

pub fn write_file(job: &Job) -> io::Result<()> {
    let prompt = of(job) + "\n";
    // Not truncated first, which would make ext4 write it to the disk at once.
    let mut file = files::private().write(true).create(true).truncate(false).open(&job.prompt_file)?;
    file.write_all(prompt.as_bytes())?;
    file.set_len(prompt.len() as u64)
}
