//! Puts events and task states into words, the same way for every front.

use super::*;
use crate::plan::{Millis, TaskIx};
use crate::text::count;

/// How a line of the history should look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Active,
    Good,
    Caution,
    Bad,
    /// It needs a person, or it is a simulated fault.
    Attention,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Narration {
    /// The event's name in `pde log --json`.
    pub kind: &'static str,
    pub glyph: &'static str,
    pub tone: Tone,
    pub words: String,
}

fn narration(kind: &'static str, glyph: &'static str, tone: Tone, words: impl Into<String>) -> Narration {
    Narration { kind, glyph, tone, words: words.into() }
}

impl Fault {
    pub fn words(self) -> String {
        match self {
            Self::Times(1) => "fails once".into(),
            Self::Times(times) => format!("fails {times} times"),
            Self::Always => "always fails".into(),
            Self::Hang => "hangs until its timeout".into(),
        }
    }
}

impl AgentNote {
    pub fn words(&self) -> String {
        match self {
            Self::Turn { number, provider, model, input_tokens, output_tokens } => {
                format!("turn {number}: {model} at {provider}, {input_tokens} tokens in, {output_tokens} out")
            }
            Self::ToolCall { name, arguments, error: None } => format!("tool {name} {arguments}"),
            Self::ToolCall { name, arguments, error: Some(error) } => {
                format!("tool {name} {arguments} failed: {error}")
            }
            Self::Fallback { provider, reason } => format!("provider {provider} failed ({reason})"),
            Self::Warning { provider, message } => format!("provider {provider} {message}"),
        }
    }
}

impl Run {
    /// To be asked of the run as it was just before the event.
    pub fn narrate(&self, entry: &Entry) -> Narration {
        match &entry.event {
            Event::Task(id, event) => match self.plan.find(id.as_str()) {
                Some(task) => self.narrate_task(task, event, entry.at),
                None => narration("unknown", "·", Tone::Plain, format!("an event of {id}, which is not in the plan")),
            },
            Event::Checkpoint(stage) => narration(
                "checkpoint",
                "⚑",
                Tone::Good,
                format!("Checkpoint {}", self.plan.checkpoint_name(Some(*stage))),
            ),
            Event::RollbackBegan(to) => narration(
                "rollback-began",
                "↺",
                Tone::Caution,
                format!("Rolling back to {}", self.plan.checkpoint_name(*to)),
            ),
            Event::RolledBack => {
                narration("rolled-back", "↺", Tone::Caution, "Rolled back: later stages are pending again")
            }
            Event::Revised(..) => {
                narration("revised", "✎", Tone::Plain, "Moved to the edited plan, keeping finished work")
            }
            Event::JobsSet(None) => narration("jobs-set", "·", Tone::Plain, "No limit on jobs"),
            Event::JobsSet(Some(jobs)) => {
                narration("jobs-set", "·", Tone::Plain, format!("{} at a time", count(jobs.get(), "job")))
            }
            Event::FaultRateSet(FaultRate { percent, seed }) => {
                let words = format!("Simulated faults: {percent}% of attempts fail, drawn from seed {seed}");
                narration("fault-rate-set", "↯", Tone::Attention, words)
            }
            Event::Baselined(baseline) => {
                let words = format!(
                    "Baseline set, with the finish on {}",
                    baseline.finish.closing_date().strftime("%a %-d %b %Y")
                );
                narration("baseline-set", "·", Tone::Plain, words)
            }
            Event::VariablesSet(variables) => {
                let values = variables.iter().map(|(name, value)| format!("{name}={value}"));
                narration("variables-set", "✎", Tone::Plain, format!("From here on {}", crate::text::listed(values, 8)))
            }
            Event::Stepping(true) => {
                narration("stepping", "·", Tone::Plain, "One step at a time: each command is confirmed")
            }
            Event::Stepping(false) => {
                narration("stepping-ended", "·", Tone::Plain, "Commands no longer wait one by one")
            }
            Event::Paused => narration("paused", "‖", Tone::Caution, "Paused: nothing new starts"),
            Event::Continued => narration("continued", "▶", Tone::Plain, "Continued"),
            Event::CancelBegan => narration("cancel-began", "■", Tone::Caution, "Cancelling"),
            Event::Cancelled => narration("cancelled", "■", Tone::Caution, "Run cancelled"),
            Event::Completed => narration("run-completed", "✓", Tone::Good, "Run completed"),
        }
    }

    /// In working time, where a simulation follows a calendar.
    fn time_taken(&self, task: TaskIx, start: Millis, end: Millis) -> String {
        match self.schedule().and_then(|schedule| Some((schedule.origin(), schedule.hours_of(task)?))) {
            Some((origin, hours)) => hours.in_brief(hours.between(origin.plus(start), origin.plus(end))),
            None => (end - start).to_string(),
        }
    }

    /// "attempt 2/3", for the attempt that is running or comes next.
    fn attempt_words(&self, task: TaskIx) -> String {
        format!("attempt {}/{}", self.tasks[task].spent.saturating_add(1), self.plan[task].strategy().attempts)
    }

    fn narrate_task(&self, task: TaskIx, event: &TaskEvent, at: Millis) -> Narration {
        use Tone::*;
        let state = &self.tasks[task];
        let (kind, glyph, tone, words) = match event {
            TaskEvent::Started => {
                let how = match &state.alternative {
                    Some(alternative) => format!(" with the alternative \"{}\"", alternative.title),
                    None if state.attempts.is_empty() || self.is_tracking() && state.spent == 0 => String::new(),
                    None => format!(" again, {}", self.attempt_words(task)),
                };
                ("started", "▶", Active, format!("started{how}"))
            }
            TaskEvent::Asked(Need::Approval) => ("waiting", "?", Attention, "waits for approval".into()),
            TaskEvent::Asked(Need::Step) => ("waiting", "?", Attention, "waits for a person to do it".into()),
            TaskEvent::Approved => ("approved", "✓", Plain, "approved".into()),
            TaskEvent::Claimed => ("reported-done", "✓", Plain, "reported done; its checks come next".into()),
            TaskEvent::Verifying => ("verifying", "▶", Active, "is being checked".into()),
            TaskEvent::Completed if self.is_tracking() => ("completed", "✓", Good, "is done".into()),
            TaskEvent::Completed => {
                let took = self.time_taken(task, state.attempts.last().map_or(at, |attempt| attempt.start), at);
                ("completed", "✓", Good, format!("completed in {took}"))
            }
            TaskEvent::DoneByHand => ("done-by-hand", "✓", Good, "done by hand".into()),
            TaskEvent::Failed(failure, action) => {
                let (tone, next) = match action {
                    FailureAction::RetryAfter(pause) => (Caution, format!("retry in {pause}")),
                    FailureAction::TryAlternative => (Caution, "the alternative is next".into()),
                    FailureAction::Skip => (Caution, "skipped".into()),
                    _ if self.is_handled(task) => (Bad, "its failure branch runs".into()),
                    FailureAction::Hold => (Bad, "what waits for it is held".into()),
                    FailureAction::Abort => (Bad, "abort: nothing new starts".into()),
                };
                ("failed", "✗", tone, format!("failed, {}; {next} ({})", self.attempt_words(task), failure.message))
            }
            TaskEvent::NotTaken { .. } => ("not-taken", "∅", Plain, "not taken".into()),
            TaskEvent::Interrupted if self.plan[task].repeatable => {
                ("interrupted", "↯", Caution, "was interrupted; it is repeatable and runs again".into())
            }
            TaskEvent::Interrupted => ("interrupted", "↯", Bad, "was interrupted; a person must choose".into()),
            TaskEvent::Stopped => ("stopped", "■", Caution, "stopped".into()),
            TaskEvent::Chose(Choice::Retry) => ("retry-chosen", "↻", Plain, "is retried by choice".into()),
            TaskEvent::Chose(Choice::Alternative(alternative)) => {
                ("alternative-chosen", "↻", Plain, format!("is retried another way: \"{}\"", alternative.title))
            }
            TaskEvent::Chose(Choice::Skip) => ("skip-chosen", "↷", Caution, "skipped by choice".into()),
            TaskEvent::Reopened => ("reopened", "↻", Plain, "runs again, with what depends on it".into()),
            TaskEvent::Reverted => ("reopened", "↻", Plain, "is reopened".into()),
            TaskEvent::TakenUp => ("taken-up", "▶", Active, "is taken up".into()),
            TaskEvent::TimeLeft(left) => ("time-left", "·", Plain, format!("has {left} left")),
            TaskEvent::ShellChanged(change) => {
                ("shell-changed", "·", Plain, format!("changed the shell: {}", change.words()))
            }
            TaskEvent::StopAsked(Stop::Fail) => ("stop-asked", "■", Caution, "is being stopped".into()),
            TaskEvent::StopAsked(Stop::Restart) => ("restart-asked", "↻", Caution, "is being restarted".into()),
            TaskEvent::UndoWanted => ("undo-wanted", "↺", Plain, "is to be undone, although it did not finish".into()),
            TaskEvent::UndoStarted => ("undo-started", "↺", Active, "is being undone".into()),
            TaskEvent::Undone => ("undone", "↺", Plain, "undone".into()),
            TaskEvent::UndoFailed(error) => ("undo-failed", "✗", Bad, format!("could not be undone ({error})")),
            TaskEvent::UndoSkipped => ("undo-skipped", "↷", Caution, "is left as it is".into()),
            TaskEvent::FaultSet(fault) => {
                ("fault-set", "↯", Attention, format!("has a simulated fault: {}", fault.words()))
            }
            TaskEvent::FaultCleared => ("fault-cleared", "↯", Attention, "is cleared of its simulated fault".into()),
            TaskEvent::Agent(note @ (AgentNote::Fallback { .. } | AgentNote::Warning { .. })) => {
                ("agent", "»", Caution, format!("» {}", note.words()))
            }
            TaskEvent::Agent(note) => ("agent", "»", Plain, format!("» {}", note.words())),
        };
        narration(kind, glyph, tone, format!("{} {words}", self.plan[task].label()))
    }

    /// Where a task stands, in a few words; empty for one that simply has not started.
    pub fn standing(&self, task: TaskIx, now: Millis) -> String {
        let state = &self.tasks[task];
        let last = state.attempts.last();
        let way = if state.alternative.is_some() { "alternative, " } else { "" };
        let budget = self.plan[task].strategy().attempts;
        match state.progress {
            Progress::Pending => match state.retry_at {
                Some(at) if at > now => format!("{} in {}", self.attempt_words(task), at - now),
                _ if state.alternative.is_some() => "the alternative is next".into(),
                _ if state.spent > 0 => format!("{} is next", self.attempt_words(task)),
                _ => String::new(),
            },
            Progress::Running if state.stopping.is_some() => "being stopped".into(),
            Progress::Running if self.mode == Mode::Simulated => format!("{way}{}", self.attempt_words(task)),
            Progress::Running => {
                format!("{way}{}, {}", self.attempt_words(task), now - last.map_or(now, |attempt| attempt.start))
            }
            Progress::Waiting(Need::Approval) => "needs approval".into(),
            Progress::Waiting(Need::Step) => "a step for a person".into(),
            Progress::Claimed => "reported done, not yet checked".into(),
            Progress::Failed { .. } => format!("{way}failed, attempt {}/{budget}", state.spent),
            Progress::Completed => match last.and_then(|attempt| Some((attempt.start, attempt.end?))) {
                Some((_, (_, AttemptResult::ByHand))) | None => "by hand".into(),
                Some((start, (end, _))) if state.attempts.len() > 1 => {
                    format!("{way}{}, {}", self.time_taken(task, start, end), count(state.attempts.len(), "attempt"))
                }
                Some((start, (end, _))) => self.time_taken(task, start, end),
            },
            Progress::NotTaken { .. } if last.is_some() => "ran earlier; not needed now".into(),
            other => other.status().to_string(),
        }
    }
}
