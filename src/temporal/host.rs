//! A run inside its workflow. It does what a driver does, and reads no clock and no file, so that it can be replayed.

use std::collections::{BTreeMap, HashMap};

use super::limits::{self, HISTORY_BYTES, HISTORY_EVENTS, PAYLOAD_BYTES, bytes_of};
use super::protocol::{JobInput, Origin, Page, PageEntry, Printed, queue_of};
use crate::exec::{self, Assignment, Finished, JobKind};
use crate::plan::{Millis, TaskId, TaskIx};
use crate::run::{AttemptId, Cause, Effect, Ending, Failure, Progress, Refusal, Request};
use crate::store::{Journal, RequestBatch, RequestOutcome};

const TAIL_BYTES: usize = 4000;

pub struct Host {
    pub origin: Origin,
    journal: Journal,
    /// By the index of the entry that each led to.
    printed: BTreeMap<usize, Printed>,
    /// For each attempt, the index in `printed` of its own work or report.
    outputs: HashMap<AttemptId, usize>,
    result_bytes: usize,
    history_bytes: usize,
}

pub enum Order {
    Start {
        queue: String,
        input: Box<JobInput>,
    },
    /// The jobs of this task, or all.
    Stop(Option<TaskId>),
}

impl Host {
    pub fn new(origin: Origin) -> Self {
        let mut journal = Journal::of_record(origin.record.clone(), origin.plan.clone());
        origin.entries.iter().for_each(|entry| entry.clone().copy_to(&mut journal));
        journal.set_clock(Millis::ZERO);
        let result_bytes = limits::result_bytes(&origin.plan);
        Self { origin, journal, printed: BTreeMap::new(), outputs: HashMap::new(), result_bytes, history_bytes: 0 }
    }

    pub fn set_time(&mut self, now: Option<std::time::SystemTime>) {
        let now = now.and_then(|now| now.duration_since(std::time::UNIX_EPOCH).ok()).map_or(Millis::ZERO, Millis::from);
        self.journal.set_clock(now - Millis(self.origin.record.started_at.as_millisecond().unsigned_abs()));
    }

    pub fn has_ended(&self) -> bool {
        self.journal.run().has_ended()
    }

    /// When the next backoff ends, and how long it is until then.
    pub fn next_timer(&self) -> Option<(Millis, Millis)> {
        let (due, now) = (self.journal.run().next_timer()?, self.journal.now());
        (due > now).then(|| (due, due - now))
    }

    pub fn apply(&mut self, batch: &RequestBatch) -> RequestOutcome {
        for request in &batch.requests {
            if let Request::Revise(_, plan) = request {
                limits::check_size(plan)
                    .map_err(|why| Refusal::InvalidPlan(format!("it is too large for Temporal: {why}")))?;
            }
        }
        let (known, plan_id) = (self.journal.entries().len(), self.journal.run().plan_id());
        self.history_bytes += 2 * bytes_of(batch);
        self.journal.apply_requests(batch)?;
        let run = self.journal.run();
        if run.plan_id() != plan_id {
            self.result_bytes = limits::result_bytes(run.plan());
        }
        let reported = batch.requests.iter().find_map(|request| match request {
            Request::Report(task, _) | Request::ReportAnyway(task, _) => run.plan().find(task.as_str()),
            _ => None,
        });
        if let Some((task, output)) = reported.zip(batch.output.as_ref()) {
            let stdout = limits::cut(output, self.result_bytes);
            self.keep(known, Printed { attempt: run.attempt(task), stdout, stderr: String::new() }, true);
        }
        Ok(())
    }

    pub fn finish(&mut self, Assignment { attempt, kind, .. }: Assignment, finished: Finished) {
        let known = self.journal.entries().len();
        self.history_bytes += bytes_of(&finished);
        finished.events.into_iter().for_each(|event| self.journal.on_executor_event(event));
        let printed = Printed { attempt, stdout: finished.stdout, stderr: finished.stderr };
        self.keep(known, printed, matches!(kind, JobKind::Attempt(_)));
    }

    /// What led to no entry came too late, and is dropped.
    fn keep(&mut self, entry: usize, printed: Printed, is_result: bool) {
        if entry < self.journal.entries().len() {
            self.outputs.extend(is_result.then(|| (printed.attempt.clone(), entry)));
            self.printed.insert(entry, printed);
        }
    }

    fn output(&self, attempt: &AttemptId) -> Option<&Printed> {
        self.printed.get(self.outputs.get(attempt)?)
    }

    /// Appends all that is due, and says what must be started and stopped.
    pub fn advance(&mut self, history_events: u32) -> Vec<Order> {
        let mut orders = Vec::new();
        loop {
            while let Some(event) = self.journal.run().next(self.journal.now()) {
                self.journal.append(event);
            }
            let effects = self.journal.take_effects();
            if effects.is_empty() {
                return orders;
            }
            for effect in effects {
                let run = self.journal.run();
                let (task, kind) = match effect {
                    Effect::Start(task) => (task, JobKind::Attempt(run.work(task))),
                    Effect::Verify(task) => {
                        let reported = self.output(&run.attempt(task)).map(|printed| printed.stdout.clone());
                        (task, JobKind::Verify(reported.unwrap_or_default()))
                    }
                    Effect::Undo(task) => (task, JobKind::Undo),
                    Effect::Stop(task) => {
                        orders.push(Order::Stop(Some(task)));
                        continue;
                    }
                    Effect::StopAll => {
                        orders.push(Order::Stop(None));
                        continue;
                    }
                    // What a lost worker left is out of reach. A next attempt on the same host ends it.
                    Effect::Sweep(_) => continue,
                };
                orders.extend(self.start(task, kind, history_events));
            }
        }
    }

    /// A job that could break Temporal's limits fails here, and is not retried by itself.
    fn start(&mut self, task: TaskIx, kind: JobKind, history_events: u32) -> Option<Order> {
        let input = JobInput { assignment: self.assignment(task, kind), most_bytes: self.result_bytes };
        let bytes = bytes_of(&input);
        let message = match () {
            () if bytes > PAYLOAD_BYTES * 3 / 2 => "its inputs are too large for Temporal",
            () if self.history_bytes + bytes > HISTORY_BYTES || history_events > HISTORY_EVENTS => {
                "the run's history on Temporal is nearly full, so cancel it and start a new run"
            }
            () => {
                self.history_bytes += bytes;
                return Some(Order::Start { queue: queue_of(self.journal.run().plan(), task), input: input.into() });
            }
        };
        let failure = Ending::Failed(Failure { message: message.into(), cause: Cause::Precondition });
        self.journal.on_executor_event(input.assignment.kind.ended(input.assignment.attempt, failure));
        None
    }

    fn assignment(&self, task: TaskIx, kind: JobKind) -> Assignment {
        let (run, plan) = (self.journal.run(), self.journal.run().plan());
        let has_result =
            |&source: &TaskIx| matches!(run.task(source).progress, Progress::Completed | Progress::Failed { .. });
        let result = |source: TaskIx| {
            (
                plan[source].id.clone(),
                self.output(&run.attempt(source)).map(|printed| printed.stdout.clone()).unwrap_or_default(),
            )
        };
        let attempt = run.attempt(task);
        let before = self.output(&AttemptId { number: attempt.number.saturating_sub(1), ..attempt.clone() });
        let before =
            before.map(|printed| [printed.stdout.as_bytes(), printed.stderr.as_bytes()].concat()).unwrap_or_default();
        Assignment {
            run: self.journal.id(),
            plan: limits::part_for(plan, task).into(),
            attempt,
            kind,
            results: plan.result_sources(task).into_iter().chain([task]).filter(has_result).map(result).collect(),
            variables: self.journal.variables(),
            shell: run.shell_for(task),
            last_failure: exec::after_failure(run, task, &before[before.len().saturating_sub(TAIL_BYTES)..]),
        }
    }

    pub fn page(&self, first: usize) -> Page {
        let (mut entries, mut bytes, count) = (Vec::new(), 0, self.journal.entries().len());
        while first + entries.len() < count && bytes < PAYLOAD_BYTES / 2 {
            let index = first + entries.len();
            let entry = PageEntry::of(&self.journal, index, self.printed.get(&index).cloned());
            bytes += bytes_of(&entry);
            entries.push(entry);
        }
        Page { has_more: first + entries.len() < count, entries }
    }
}
