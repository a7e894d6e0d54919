//! A run together with its history, and the only way to add to it.

use std::ops::Range;

use jiff::Timestamp;
use rusqlite::{Transaction, params};

use super::columns::{Json, Time, Word, integer, natural, now};
use super::outputs::OutputChange;
use super::{Answer, Ask, Chunk, Result, RunRecord, Setup, Store, StoreError, Ticket, Workflow};
use crate::plan::{Millis, RunId};
use crate::run::{AttemptId, Effect, Entry, Event, Mode, News, Request, Run, Stream};

/// Events are applied as they are recorded, and reach the database together at the next [`Journal::commit`].
/// Only a commit hands out their effects, so nothing happens that the journal could lose.
pub struct Journal {
    record: RunRecord,
    origin: Run,
    run: Run,
    entries: Vec<Entry>,
    /// When each committed entry was stored.
    stamps: Vec<Timestamp>,
    unsaved: Unsaved,
}

#[derive(Default)]
struct Unsaved {
    effects: Vec<Effect>,
    outputs: Vec<(AttemptId, OutputChange)>,
    answers: Vec<(Ticket, Answer)>,
}

impl Journal {
    /// A run with no events, which the first commit stores.
    pub fn begin(workflow: &Workflow, mode: Mode, setup: Setup) -> Self {
        let origin = Run::new(workflow.plan_id, workflow.plan.clone(), mode);
        let record = RunRecord {
            key: None,
            id: RunId::fresh(),
            workflow: workflow.id,
            first_plan: workflow.plan_id,
            mode,
            status: origin.status(),
            started_at: now(),
            setup,
        };
        Self::empty(record, origin)
    }

    fn empty(record: RunRecord, origin: Run) -> Self {
        Self {
            record,
            run: origin.clone(),
            origin,
            entries: Vec::new(),
            stamps: Vec::new(),
            unsaved: Unsaved::default(),
        }
    }

    /// `loaded` saves reading the plan again where the run began with that revision.
    pub fn load(store: &Store, record: RunRecord, loaded: Option<&Workflow>) -> Result<Self> {
        let plan = match loaded.filter(|workflow| workflow.plan_id == record.first_plan) {
            Some(workflow) => workflow.plan.clone(),
            None => store.revision(record.first_plan)?.plan,
        };
        let origin = Run::new(record.first_plan, plan, record.mode);
        let mut journal = Self::empty(record, origin);
        journal.refresh(store)?;
        Ok(journal)
    }

    /// A new run whose history begins as the first `events` of this one. The next commit stores it.
    pub fn fork(&self, events: usize) -> Self {
        let entries = self.entries[..events.min(self.entries.len())].to_vec();
        let setup = Setup { forked_from: Some((self.record.id, entries.len())), ..self.record.setup.clone() };
        let record = RunRecord { key: None, id: RunId::fresh(), setup, ..self.record.clone() };
        Self { run: self.at(entries.len()), entries, ..Self::empty(record, self.origin.clone()) }
    }

    pub fn id(&self) -> RunId {
        self.record.id
    }

    pub fn is_stored(&self) -> bool {
        self.record.key.is_some()
    }

    pub fn record(&self) -> &RunRecord {
        &self.record
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// When the entry was stored, by the wall clock.
    pub fn stamp(&self, entry: usize) -> Timestamp {
        self.stamps.get(entry).copied().unwrap_or_else(now)
    }

    /// The run as it was after its first `events`.
    pub fn at(&self, events: usize) -> Run {
        let mut run = self.origin.clone();
        self.entries.iter().take(events).for_each(|entry| run.apply(entry));
        run
    }

    /// The present on the run's clock, which stands still in a simulation and once the run has ended.
    pub fn now(&self) -> Millis {
        if self.record.mode == Mode::Simulated || self.run.has_ended() {
            return self.run.clock();
        }
        let elapsed = now().as_millisecond() - self.record.started_at.as_millisecond();
        self.run.clock().max(Millis(elapsed.try_into().unwrap_or(0)))
    }

    pub fn append(&mut self, event: Event) {
        self.unsaved.effects.extend(self.run.effect(&event));
        self.entries.push(self.run.record(self.now(), event));
    }

    pub fn hear(&mut self, news: News) {
        self.run.hear(news).into_iter().for_each(|event| self.append(event));
    }

    /// Takes a simulation one event further, if it can go on.
    pub fn step(&mut self) -> bool {
        self.run.step().map(|entry| self.entries.push(entry)).is_some()
    }

    /// Appends what the requests amount to, or nothing at all.
    pub fn grant(&mut self, ask: &Ask) -> Answer {
        let (entries, effects) = (self.entries.len(), self.unsaved.effects.len());
        for request in &ask.requests {
            match self.run.decide(request) {
                Ok(events) => events.into_iter().for_each(|event| self.append(event)),
                Err(refusal) => {
                    self.rewind(entries);
                    self.unsaved.effects.truncate(effects);
                    return Err(refusal);
                }
            }
        }
        let reported = ask.requests.iter().find_map(|request| match request {
            Request::Report(task, _) => self.run.plan().find(task.as_str()),
            _ => None,
        });
        if let Some((task, output)) = reported.zip(ask.output.as_ref()) {
            self.unsaved.outputs.push((self.run.attempt(task), OutputChange::Reported(output.clone().into_bytes())));
        }
        Ok(())
    }

    /// Grants another process's request, and answers it in the same commit.
    pub fn answer(&mut self, ticket: Ticket, ask: &Ask) {
        let answer = self.grant(ask);
        self.unsaved.answers.push((ticket, answer));
    }

    pub fn add_output(&mut self, attempt: AttemptId, chunk: Chunk) {
        self.unsaved.outputs.push((attempt, OutputChange::Add(chunk)));
    }

    /// Drops the chunks of the attempt's stream that begin in `range`.
    pub fn cut_output(&mut self, attempt: AttemptId, stream: Stream, range: Range<u64>) {
        self.unsaved.outputs.push((attempt, OutputChange::Cut(stream, range)));
    }

    fn rewind(&mut self, events: usize) {
        if self.entries.len() > events {
            self.entries.truncate(events);
            self.run = self.at(events);
        }
    }

    /// Reads what other processes have appended, and says whether there was any. Drops what was not committed.
    pub fn refresh(&mut self, store: &Store) -> Result<bool> {
        let known = self.stamps.len();
        self.rewind(known);
        self.unsaved = Unsaved::default();
        let query = "SELECT at, recorded_at, event FROM events WHERE run = ? AND seq >= ? ORDER BY seq";
        let mut statement = store.db.prepare_cached(query)?;
        let mut rows = statement.query(params![self.record.key, integer(known)])?;
        while let Some(row) = rows.next()? {
            let entry = Entry { at: Millis(natural(row, 0)?), event: row.get::<_, Json<_>>(2)?.0 };
            self.stamps.push(row.get::<_, Time>(1)?.0);
            self.run.apply(&entry);
            self.entries.push(entry);
        }
        self.record.status = self.run.status();
        Ok(self.entries.len() > known)
    }

    /// Stores everything since the last commit in one transaction, and returns its effects.
    /// On failure the journal is as it was after the last commit.
    pub fn commit(&mut self, store: &Store) -> Result<Vec<Effect>> {
        let unsaved = std::mem::take(&mut self.unsaved);
        let no_events = self.is_stored() && self.entries.len() == self.stamps.len();
        if no_events && unsaved.outputs.is_empty() && unsaved.answers.is_empty() {
            return Ok(Vec::new());
        }
        let record = RunRecord { status: self.run.status(), ..self.record.clone() };
        let stamp = now();
        match self.write(store, &record, &unsaved, stamp) {
            Ok(key) => {
                self.record = RunRecord { key: Some(key), ..record };
                self.stamps.resize(self.entries.len(), stamp);
                if self.run.has_ended() {
                    store.forget_lock(self.record.id);
                }
                Ok(unsaved.effects)
            }
            Err(error) => {
                self.rewind(self.stamps.len());
                Err(error)
            }
        }
    }

    fn write(&self, store: &Store, record: &RunRecord, unsaved: &Unsaved, stamp: Timestamp) -> Result<i64> {
        let write = store.write()?;
        let key = match record.key {
            Some(key) => key,
            None => self.insert_run(store, &write, record)?,
        };
        for (seq, entry) in self.entries.iter().enumerate().skip(self.stamps.len()) {
            let mut insert =
                write.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")?;
            if insert.execute(params![key, integer(seq), integer(entry.at.0), Time(stamp), Json(&entry.event)])? == 0 {
                return Err(StoreError::Overtaken);
            }
        }
        if record.status != self.record.status {
            write
                .prepare_cached("UPDATE runs SET status = ? WHERE key = ?")?
                .execute(params![Word(record.status), key])?;
        }
        unsaved.outputs.iter().try_for_each(|(attempt, change)| change.write(&write, key, attempt))?;
        unsaved.answers.iter().try_for_each(|(ticket, answer)| ticket.write_answer(&write, answer))?;
        write.commit()?;
        Ok(key)
    }

    fn insert_run(&self, store: &Store, write: &Transaction, record: &RunRecord) -> Result<i64> {
        // Two processes that each start the work must not end up doing it twice.
        let unfinished = |other: RunRecord| other.mode != Mode::Simulated && !other.has_ended();
        if record.mode != Mode::Simulated && store.current_run(record.workflow)?.is_some_and(unfinished) {
            return Err(StoreError::Overtaken);
        }
        let key = record.insert(write)?;
        if let Some((parent, _)) = record.setup.forked_from {
            let copy =
                "INSERT INTO outputs SELECT ?, task, attempt, position, stream_offset, is_stderr, bytes FROM outputs
                        WHERE run = (SELECT key FROM runs WHERE id = ?)";
            write.execute(copy, params![key, Word(parent)])?;
        }
        Ok(key)
    }
}
