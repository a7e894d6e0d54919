//! A run as a front holds it: its history, and where it stands for a person. Reading it touches no database.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use super::{Error, Recovery, Result, RunRecord, Service, Workflow};
use crate::plan::{Millis, RunId, TaskIx, WorkflowId};
use crate::run::{Entry, ExecutorEvent, Mode, Request, Run, Status, TaskStatus};
use crate::store::{Claim, Journal, NewEntries};

/// A driver beats every second.
const SILENT_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct OpenRun {
    pub(super) journal: Journal,
    /// A process held its lock when it was last read.
    is_driven: bool,
    /// This process is playing the simulation.
    is_playing: bool,
    /// While it is interrupted: the run as it will be once a new driver has noticed.
    recovered: Option<Run>,
    /// How long its live driver had shown no sign of life, where that was too long.
    silence: Option<Millis>,
    unreachable: Option<Error>,
    claims: Vec<Claim>,
    driver_log: Option<PathBuf>,
}

/// How far an [`OpenRun`] has been read, so that another thread can read on.
#[derive(Clone, Copy, Debug)]
pub struct RunCursor {
    pub run: RunId,
    events: usize,
    has_claims: bool,
    has_lapsed_claim: bool,
    is_remote: bool,
}

/// What [`Service::read_update`] found.
pub struct RunUpdate {
    pub cursor: RunCursor,
    entries: NewEntries,
    is_driven: bool,
    last_beat: Option<SystemTime>,
    unreachable: Option<Error>,
    claims: Vec<Claim>,
    driver_log: Option<PathBuf>,
}

/// The status that a person sees: the journal's, corrected by whether a driver lives.
pub(super) fn as_seen(status: Status, mode: Mode, is_driven: bool) -> Status {
    match (status, mode) {
        (Status::Running, Mode::Real) if !is_driven => Status::Interrupted,
        (Status::Running, Mode::Simulated) if !is_driven => Status::Paused,
        _ => status,
    }
}

impl OpenRun {
    /// A run that no process drives.
    pub(super) fn undriven(journal: Journal) -> Self {
        Self {
            journal,
            is_driven: false,
            is_playing: false,
            recovered: None,
            silence: None,
            unreachable: None,
            claims: Vec::new(),
            driver_log: None,
        }
    }

    pub(super) fn with_claims(self, claims: Vec<Claim>) -> Self {
        Self { claims, ..self }
    }

    /// The claims that stand, each with its task.
    pub fn claims(&self) -> impl Iterator<Item = (TaskIx, &Claim)> {
        self.claims.iter().filter_map(|claim| Some((claim.task_in(self.run())?, claim)))
    }

    pub fn claim_on(&self, task: TaskIx) -> Option<&Claim> {
        let id = &self.run().plan()[task].id;
        self.claims.iter().find(|claim| claim.attempt.task == *id && claim.task_in(self.run()).is_some())
    }

    pub fn id(&self) -> RunId {
        self.journal.id()
    }

    pub fn workflow(&self) -> WorkflowId {
        self.record().workflow
    }

    pub fn mode(&self) -> Mode {
        self.record().mode
    }

    pub fn record(&self) -> &RunRecord {
        self.journal.record()
    }

    /// Its parameters and other variables, but for the secrets.
    pub fn variables(&self) -> super::Variables {
        self.journal.variables()
    }

    pub(super) fn is_driven(&self) -> bool {
        self.is_driven
    }

    pub fn is_stored(&self) -> bool {
        self.journal.is_stored()
    }

    /// Its present state. What a dead driver left running is marked as interrupted.
    pub fn run(&self) -> &Run {
        self.recovered.as_ref().unwrap_or(self.journal.run())
    }

    pub fn entries(&self) -> &[Entry] {
        self.journal.entries()
    }

    /// Its state after its first `events`.
    pub fn at(&self, events: usize) -> Run {
        self.journal.at(events)
    }

    pub(super) fn stamp(&self, entry: usize) -> Timestamp {
        self.journal.stamp(entry)
    }

    pub fn status(&self) -> Status {
        match self.journal.run().status() {
            // Work that nobody has claimed or reported has no stored run yet.
            _ if self.mode() == Mode::Reported && !self.is_stored() => Status::Planned,
            status => as_seen(status, self.mode(), self.is_driven || self.is_playing),
        }
    }

    pub fn task_status(&self, task: TaskIx) -> TaskStatus {
        match self.journal.run().task(task).progress.status() {
            TaskStatus::Running if self.recovered.is_some() => TaskStatus::Interrupted,
            status => status,
        }
    }

    /// The present on the run's clock, which stands still in a simulation, after the end and without a driver.
    pub fn now(&self) -> Millis {
        if self.recovered.is_some() { self.run().clock() } else { self.journal.now() }
    }

    /// How long it has taken: until now while it goes on or waits for a person, otherwise until its last event.
    pub fn elapsed(&self) -> Millis {
        if matches!(self.status(), Status::Running | Status::Waiting) { self.now() } else { self.run().clock() }
    }

    /// Whether it can move to the revision and keep its finished work.
    pub fn fits(&self, revision: &Workflow) -> bool {
        self.run().decide(&Request::Revise(revision.plan_id, revision.plan.clone())).is_ok()
    }

    /// The first failure that waits for a choice.
    pub fn recovery(&self) -> Option<Recovery> {
        Recovery::of(self.run(), self.now(), None)
    }

    /// The file in which a driver that died said why.
    pub fn driver_log(&self) -> Option<&Path> {
        self.driver_log.as_deref().filter(|_| self.recovered.is_some())
    }

    /// How long a driver that has not died has shown no sign of life. It may be suspended.
    pub fn silence(&self) -> Option<Millis> {
        self.silence
    }

    /// Why its copy could not be brought up to date from Temporal.
    pub fn unreachable(&self) -> Option<&Error> {
        self.unreachable.as_ref()
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    /// A simulation counts as running while it is played.
    pub fn set_playing(&mut self, is_playing: bool) {
        // The lock that made it look driven was the player's own.
        self.is_driven &= !self.is_playing;
        self.is_playing = is_playing && self.mode() == Mode::Simulated;
    }

    pub fn cursor(&self) -> RunCursor {
        RunCursor {
            run: self.id(),
            events: self.entries().len(),
            is_remote: self.record().is_remote() && !self.journal.run().has_ended(),
            has_claims: self.mode() == Mode::Reported,
            has_lapsed_claim: self.claims.iter().any(|claim| claim.lapse(&self.journal).is_some()),
        }
    }

    /// Says whether anything changed. An update for an earlier cursor is dropped.
    pub fn apply_update(&mut self, update: RunUpdate) -> bool {
        if update.cursor.events != self.entries().len() {
            return false;
        }
        let before = self.status();
        let has_grown = self.journal.extend(update.entries);
        (self.is_driven, self.driver_log) = (update.is_driven || self.record().is_remote(), update.driver_log);
        let was_lost_or_found = std::mem::replace(&mut self.unreachable, update.unreachable) != self.unreachable;
        let quiet = update.last_beat.filter(|_| self.mode() == Mode::Real).and_then(|beat| beat.elapsed().ok());
        self.silence = quiet.filter(|&quiet| quiet >= SILENT_AFTER).map(Millis::from);
        let was_heard = std::mem::replace(&mut self.claims, update.claims) != self.claims;
        let is_interrupted = self.status() == Status::Interrupted;
        if has_grown || is_interrupted != self.recovered.is_some() {
            self.recovered = is_interrupted.then(|| {
                let mut run = self.journal.run().clone();
                for event in run.on_executor_event(ExecutorEvent::DriverLost) {
                    run.record(Millis::ZERO, event);
                }
                run
            });
        }
        has_grown || was_heard || was_lost_or_found || self.status() != before
    }

    /// For a change to the journal, after which the run must be observed again.
    pub(super) fn journal_mut(&mut self) -> &mut Journal {
        self.recovered = None;
        &mut self.journal
    }
}

impl Service {
    pub fn read_update(&self, cursor: RunCursor) -> Result<RunUpdate> {
        let unreachable = cursor.is_remote.then(|| self.sync_if_due(cursor.run).err()).flatten();
        if cursor.has_lapsed_claim {
            self.store_lapses(cursor.run)?;
        }
        self.stored(|store| {
            // Held while the entries are read, so that the two agree.
            let state = store.driver_state(cursor.run)?;
            let entries = store.entries_after(cursor.run, cursor.events)?;
            let has_words = |log: &PathBuf| !state.is_driven() && log.metadata().is_ok_and(|found| found.len() > 0);
            let driver_log = store.driver_log(cursor.run).filter(has_words);
            let claims = if cursor.has_claims { store.claims(cursor.run)? } else { Vec::new() };
            Ok(RunUpdate {
                cursor,
                entries,
                claims,
                unreachable,
                is_driven: state.is_driven(),
                last_beat: state.last_beat(),
                driver_log,
            })
        })
    }

    /// Brings the run up to date.
    pub fn observe(&self, run: &mut OpenRun) -> Result<()> {
        self.read_update(run.cursor()).map(|update| _ = run.apply_update(update))
    }

    pub(super) fn observed(&self, journal: Journal) -> Result<OpenRun> {
        let mut run = OpenRun::undriven(journal);
        self.observe(&mut run)?;
        if run.cursor().has_lapsed_claim {
            self.observe(&mut run)?;
        }
        Ok(run)
    }
}
