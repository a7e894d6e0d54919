//! A run together with its history, and the only way to add to it.

#[cfg(feature = "temporal")]
mod remote;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;

use super::claims::{Claim, ClaimChange};
use super::columns::now;
use super::events::{NewEntries, StoredEntry, StoredEvent};
use super::outputs::OutputChange;
use super::{
    Attribution, Chunk, Commit, RequestBatch, RequestId, RequestOutcome, Result, RunRecord, Setup, Store, Workflow,
};
use crate::plan::{Millis, Plan, RunId};
use crate::run::{
    AttemptId, Effect, Entry, Event, ExecutorEvent, Mode, Refusal, Request, ResumeOption, Run, Stream, TaskEvent,
};

/// Events are applied as they are recorded, and reach the database together at the next [`Journal::commit`].
/// Only a commit hands out their effects, so nothing happens that the journal could lose.
#[derive(Clone)]
pub struct Journal {
    record: RunRecord,
    is_stored: bool,
    initial: Run,
    run: Run,
    entries: Vec<Entry>,
    /// When each committed entry was stored.
    recorded_at: Vec<Timestamp>,
    /// By the entry's index. Only entries that a request caused have one.
    attributions: BTreeMap<usize, Attribution>,
    unsaved: Unsaved,
    /// Stands in for the system's clock, where the host of the run has its own.
    clock: Option<Millis>,
}

#[derive(Clone, Default)]
struct Unsaved {
    effects: Vec<Effect>,
    outputs: Vec<(AttemptId, OutputChange)>,
    answers: Vec<(RequestId, RequestOutcome)>,
    claims: Vec<ClaimChange>,
}

impl Journal {
    /// A run with no events, which the first commit stores.
    pub fn begin(workflow: &Workflow, mode: Mode, setup: Setup) -> Self {
        let initial = Run::new(workflow.plan_id, workflow.plan.clone(), mode);
        let record = RunRecord {
            id: RunId::fresh(),
            workflow: workflow.id,
            first_plan: workflow.plan_id,
            mode,
            status: initial.status(),
            started_at: now(),
            setup,
            attribution: Attribution::current_user(),
        };
        Self::empty(record, initial)
    }

    fn empty(record: RunRecord, initial: Run) -> Self {
        Self {
            record,
            is_stored: false,
            run: initial.clone(),
            initial,
            entries: Vec::new(),
            recorded_at: Vec::new(),
            attributions: BTreeMap::new(),
            unsaved: Unsaved::default(),
            clock: None,
        }
    }

    /// `loaded` saves reading the plan again where the run began with that revision.
    pub fn load(store: &Store, record: RunRecord, loaded: Option<&Workflow>) -> Result<Self> {
        let plan = match loaded.filter(|workflow| workflow.plan_id == record.first_plan) {
            Some(workflow) => workflow.plan.clone(),
            None => store.revision(record.first_plan)?.plan,
        };
        let initial = Run::new(record.first_plan, plan, record.mode);
        let mut journal = Self { is_stored: true, ..Self::empty(record, initial) };
        journal.refresh(store)?;
        Ok(journal)
    }

    /// A new run whose history begins as the first `events` of this one. The next commit stores it.
    pub fn fork(&self, events: usize) -> Self {
        let entries = self.entries[..events.min(self.entries.len())].to_vec();
        let setup = Setup { forked_from: Some((self.record.id, entries.len())), ..self.record.setup.clone() };
        let attribution = Attribution::current_user();
        let record = RunRecord { id: RunId::fresh(), setup, attribution, ..self.record.clone() };
        let attributions = self.attributions.range(..entries.len()).map(|(&entry, by)| (entry, by.clone())).collect();
        Self { run: self.at(entries.len()), entries, attributions, ..Self::empty(record, self.initial.clone()) }
    }

    pub fn id(&self) -> RunId {
        self.record.id
    }

    pub fn is_stored(&self) -> bool {
        self.is_stored
    }

    pub fn record(&self) -> &RunRecord {
        &self.record
    }

    /// The run's parameters and other variables as they now are. No secret is among them.
    pub fn variables(&self) -> BTreeMap<String, String> {
        self.record
            .setup
            .variables
            .iter()
            .chain(self.run.changed_variables())
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// How many of the entries are stored.
    pub fn committed(&self) -> usize {
        self.recorded_at.len()
    }

    /// When the entry was stored, by the wall clock.
    pub fn stamp(&self, entry: usize) -> Timestamp {
        self.recorded_at.get(entry).copied().unwrap_or_else(now)
    }

    /// Who caused the entry. `None` if it followed by itself, or was stored in format 1.
    pub fn attribution(&self, entry: usize) -> Option<&Attribution> {
        self.attributions.get(&entry)
    }

    /// The run as it was after its first `events`.
    pub fn at(&self, events: usize) -> Run {
        let mut run = self.initial.clone();
        self.entries.iter().take(events).for_each(|entry| run.apply(entry));
        run
    }

    /// The present on the run's clock, which stands still in a simulation and once the run has ended.
    pub fn now(&self) -> Millis {
        if self.record.mode == Mode::Simulated || self.run.has_ended() {
            return self.run.clock();
        }
        let elapsed = now().as_millisecond() - self.record.started_at.as_millisecond();
        self.run.clock().max(self.clock.unwrap_or(Millis(elapsed.try_into().unwrap_or(0))))
    }

    pub fn append(&mut self, event: Event) {
        self.unsaved.effects.extend(self.run.effect(&event));
        // The run takes the whole plan, and the history keeps only what changed.
        let compact = match &event {
            Event::Revised(id, plan) => {
                let diffs = vec![self.run.plan().diff_to(plan)];
                Some(Event::Revised(*id, Plan::deferred(self.run.plan_id(), self.last_plan(), diffs).into()))
            }
            _ => None,
        };
        let Entry { at, event } = self.run.record(self.now(), event);
        self.entries.push(Entry { at, event: compact.unwrap_or(event) });
    }

    /// The run's plan as the history holds it. Holding the run's own copy would keep one whole plan for each edit.
    fn last_plan(&self) -> Arc<Plan> {
        let revised = self.entries.iter().rev().find_map(|entry| match &entry.event {
            Event::Revised(_, plan) => Some(plan),
            _ => None,
        });
        revised.unwrap_or(self.initial.plan()).clone()
    }

    pub fn on_executor_event(&mut self, event: ExecutorEvent) {
        self.run.on_executor_event(event).into_iter().for_each(|event| self.append(event));
    }

    /// Takes a simulation one event further, if it can go on.
    pub fn step(&mut self) -> bool {
        self.run.step().map(|entry| self.entries.push(entry)).is_some()
    }

    /// Whether what a person saw of these requests, when the run had that many events, may no longer hold.
    pub fn has_moved_since(&self, events: usize, requests: &[Request]) -> bool {
        // Work that goes as planned was shown already, but each task that finishes adds an undo to a rollback.
        let rolls_back =
            requests.iter().any(|request| matches!(request, Request::Resume(_, ResumeOption::Rollback(_))));
        let as_shown =
            |event: &Event| matches!(event, Event::Task(_, TaskEvent::Agent(_))) || event.is_routine() && !rolls_back;
        self.entries.iter().skip(events).any(|entry| !as_shown(&entry.event))
    }

    /// Appends the events of all the requests, or none if one is refused.
    pub fn apply_requests(&mut self, batch: &RequestBatch) -> RequestOutcome {
        if batch.shown_at.is_some_and(|events| self.has_moved_since(events, &batch.requests)) {
            return Err(Refusal::Moved);
        }
        let (entries, effects) = (self.entries.len(), self.unsaved.effects.len());
        for request in &batch.requests {
            match self.run.decide(request) {
                Ok(events) => events.into_iter().for_each(|event| self.append(event)),
                Err(refusal) => {
                    self.rewind(entries);
                    self.unsaved.effects.truncate(effects);
                    return Err(refusal);
                }
            }
        }
        self.attributions.extend((entries..self.entries.len()).map(|entry| (entry, batch.attribution.clone())));
        let reported = batch.requests.iter().find_map(|request| match request {
            Request::Report(task, _) | Request::ReportAnyway(task, _) => self.run.plan().find(task.as_str()),
            _ => None,
        });
        if let Some((task, output)) = reported.zip(batch.output.as_ref()) {
            self.unsaved.outputs.push((self.run.attempt(task), OutputChange::Reported(output.clone().into_bytes())));
        }
        Ok(())
    }

    /// Applies another process's request, and answers it in the same commit.
    pub fn answer(&mut self, request: RequestId, batch: &RequestBatch) {
        let answer = self.apply_requests(batch);
        self.unsaved.answers.push((request, answer));
    }

    pub fn add_output(&mut self, attempt: AttemptId, chunk: Chunk) {
        self.unsaved.outputs.push((attempt, OutputChange::Add(chunk)));
    }

    /// Whether the attempt has begun in the entries read so far. Another process may have stored later ones.
    pub fn has_reached(&self, attempt: &AttemptId) -> bool {
        self.run.plan().find(attempt.task.as_str()).is_some_and(|task| self.run.attempt(task).number >= attempt.number)
    }

    pub fn add_progress(&mut self, attempt: AttemptId, words: &str) {
        self.unsaved.outputs.push((attempt, OutputChange::Logged(format!("{words}\n").into_bytes())));
    }

    pub fn keep_claim(&mut self, claim: Claim) {
        self.unsaved.claims.push(ClaimChange::Keep(claim));
    }

    pub fn forget_claim(&mut self, claim: &Claim) {
        self.unsaved.claims.push(ClaimChange::Forget(claim.id));
    }

    /// Drops the chunks of the attempt's stream that begin in `range`.
    pub fn cut_output(&mut self, attempt: AttemptId, stream: Stream, range: Range<u64>) {
        self.unsaved.outputs.push((attempt, OutputChange::Cut(stream, range)));
    }

    fn rewind(&mut self, events: usize) {
        if self.entries.len() > events {
            self.entries.truncate(events);
            self.attributions.split_off(&events);
            self.run = self.at(events);
        }
    }

    /// Reads what other processes have appended, and says whether there was any. Drops what was not committed.
    pub fn refresh(&mut self, store: &Store) -> Result<bool> {
        let known = self.recorded_at.len();
        self.rewind(known);
        self.unsaved = Unsaved::default();
        Ok(self.extend(store.entries_after(self.id(), known)?))
    }

    /// Appends what [`Store::entries_after`] read, unless the journal has grown since. Says whether it did.
    pub fn extend(&mut self, NewEntries { first, entries }: NewEntries) -> bool {
        if first != self.entries.len() || entries.is_empty() {
            return false;
        }
        for StoredEntry { at, event, recorded_at, attribution } in entries {
            let event = match event {
                StoredEvent::Complete(event) => event,
                StoredEvent::Revised(id, diffs) => {
                    Event::Revised(id, Plan::deferred(self.run.plan_id(), self.last_plan(), diffs).into())
                }
            };
            let entry = Entry { at, event };
            self.run.apply(&entry);
            self.attributions.extend(attribution.map(|attribution| (self.entries.len(), attribution)));
            self.entries.push(entry);
            self.recorded_at.push(recorded_at);
        }
        self.record.status = self.run.status();
        true
    }

    /// Stores everything since the last commit in one transaction, and returns its effects.
    /// On failure the journal is as it was after the last commit.
    pub fn commit(&mut self, store: &Store) -> Result<Vec<Effect>> {
        let effects = std::mem::take(&mut self.unsaved.effects);
        if let Some(commit) = self.next_commit() {
            store.write_commit(&commit).inspect_err(|_| self.rewind(self.recorded_at.len()))?;
            self.mark_stored(&commit);
        }
        Ok(effects)
    }

    /// Everything since the last commit, for another thread to store. `None` except for a simulation, which
    /// has no effects that must wait for the commit. If storing fails, the journal must be loaded again.
    pub fn take_commit(&mut self) -> Option<Commit> {
        (self.record.mode == Mode::Simulated).then(|| self.next_commit())?.inspect(|commit| self.mark_stored(commit))
    }

    fn next_commit(&mut self) -> Option<Commit> {
        let (Unsaved { outputs, answers, claims, .. }, first) =
            (std::mem::take(&mut self.unsaved), self.recorded_at.len());
        if self.is_stored
            && self.entries.len() == first
            && outputs.is_empty()
            && answers.is_empty()
            && claims.is_empty()
        {
            return None;
        }
        let mut record = RunRecord { status: self.run.status(), ..self.record.clone() };
        for secret in self.initial.plan().draft().settings.parameters.iter().filter(|parameter| parameter.secret) {
            record.setup.variables.remove(&secret.name);
        }
        let attributed = |index: usize| (self.entries[index].clone(), self.attribution(index).cloned());
        Some(Commit {
            record,
            stored_status: self.is_stored.then_some(self.record.status),
            first,
            entries: (first..self.entries.len()).map(attributed).collect(),
            stamp: now(),
            outputs,
            answers,
            claims,
        })
    }

    fn mark_stored(&mut self, commit: &Commit) {
        (self.is_stored, self.record.status) = (true, commit.record.status);
        self.recorded_at.resize(self.entries.len(), commit.stamp);
    }
}
