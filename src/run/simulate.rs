//! The virtual clock and executor. A simulation's next event follows from its state alone.

use super::*;
use crate::plan::{Millis, TaskIx};

/// A task with no timeout that hangs is given up after this many times its estimate.
const HANG_FACTOR: u64 = 3;

impl Run {
    /// Takes a simulation one event further. `None` once it has ended or needs a choice.
    pub fn step(&mut self) -> Option<Entry> {
        self.peek().map(|Entry { at, event }| self.record(at, event))
    }

    /// The event that [`Self::step`] would give.
    pub fn peek(&self) -> Option<Entry> {
        let (at, event) = self.next_simulated().filter(|_| self.mode == Mode::Simulated)?;
        Some(Entry { at, event })
    }

    fn next_simulated(&self) -> Option<(Millis, Event)> {
        if let Some(event) = self.next_automatic() {
            return Some((self.clock, event));
        }
        let ending = self.queues.running().first().map(|&(due, task)| (due.max(self.clock), task));
        // Endings come before starts at the same moment, so that the choice of task sees all that is ready.
        let before_ending = |at: &Millis| self.has_free_job() && ending.is_none_or(|(due, _)| *at < due);
        let start_at = |at: Millis| Some((at, self.next_start(at)?));
        let start = match self.schedule() {
            Some(_) => self.first_opening(ending.map(|(due, _)| due)).filter(before_ending).and_then(start_at),
            None => {
                let moments =
                    std::iter::once(self.clock).chain(self.queues.backing_off().iter().map(|&(until, _)| until));
                moments.take_while(before_ending).find_map(start_at)
            }
        };
        start.or_else(|| {
            let (due, task) = ending?;
            let failure = self.simulated_failure(task).map(|message| Failure { message, cause: Cause::Simulated });
            Some((due, self.event(task, failure.map_or(TaskEvent::Completed, |failure| self.failed(task, failure)))))
        })
    }

    pub(super) fn simulated_end(&self, task: TaskIx) -> Millis {
        let start = self.tasks[task].attempts.last().map_or(self.clock, |attempt| attempt.start);
        match self.schedule().filter(|_| self.tasks[task].fault != Some(Fault::Hang)) {
            Some(schedule) => schedule.attempt(task, start).1,
            None => start + self.simulated_length(task),
        }
    }

    pub(super) fn scheduled_start(&self, task: TaskIx) -> Option<Millis> {
        let schedule = self.schedule()?;
        Some(schedule.slot(task)?.start.since(schedule.origin()))
    }

    /// The first moment from `at` on at which the task's calendar lets it start.
    pub(super) fn next_opening(&self, task: TaskIx, at: Millis) -> Millis {
        self.schedule().map_or(at, |schedule| schedule.attempt(task, at).0)
    }

    /// The first moment at which any task could start, or the next ending if that is sooner.
    fn first_opening(&self, next_ending: Option<Millis>) -> Option<Millis> {
        let mut first = next_ending;
        let held = self.queues.backing_off().iter().copied();
        for (from, task) in self.ready().map(|task| (self.clock, task)).chain(held) {
            if first.is_some_and(|first| first <= from) {
                break;
            }
            first = self.is_unobstructed(task).then(|| self.next_opening(task, from)).into_iter().chain(first).min();
        }
        first
    }

    fn simulated_length(&self, task: TaskIx) -> Millis {
        let estimate = self.plan[task].estimate.length();
        match self.tasks[task].fault {
            Some(Fault::Hang) => self.plan.timeout_of(task).unwrap_or(estimate.times(HANG_FACTOR)),
            _ => estimate,
        }
    }

    fn simulated_failure(&self, task: TaskIx) -> Option<String> {
        match self.tasks[task].fault {
            Some(Fault::Hang) => {
                Some(format!("simulated fault: hung, and timed out after {}", self.simulated_length(task)))
            }
            Some(Fault::Always | Fault::Times(1..)) => Some("simulated fault: made to fail".into()),
            Some(Fault::Times(0)) | None => self.draws_fault(task).then(|| {
                format!("simulated fault: drawn at {}% from seed {}", self.fault_rate.percent, self.fault_rate.seed)
            }),
        }
    }

    /// Depends on the seed, the task and the attempt only, so a different order of events draws the same.
    fn draws_fault(&self, task: TaskIx) -> bool {
        if self.fault_rate.percent == 0 || self.tasks[task].fault_cleared {
            return false;
        }
        let attempt = self.attempt(task);
        let mix = |seed: u64, byte: u8| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
        let drawn = attempt.task.as_str().bytes().chain(attempt.number.to_le_bytes()).fold(self.fault_rate.seed, mix);
        drawn % 100 < u64::from(self.fault_rate.percent)
    }
}
