//! Writes a journal's new entries, outputs and answers, in one transaction.

use jiff::Timestamp;
use rusqlite::{Transaction, params};

use super::claims::ClaimChange;
use super::columns::Text;
use super::outputs::OutputChange;
use super::{Attribution, RequestId, RequestOutcome, Result, RunRecord, Store, StoreError};
use crate::plan::TaskId;
use crate::run::{AttemptId, Entry, Mode, Status};

pub struct Commit {
    pub(super) record: RunRecord,
    /// `None` for a run's first commit.
    pub(super) stored_status: Option<Status>,
    /// The index of the first entry in the journal.
    pub(super) first: usize,
    pub(super) entries: Vec<(Entry, Option<Attribution>)>,
    pub(super) stamp: Timestamp,
    pub(super) outputs: Vec<(AttemptId, OutputChange)>,
    pub(super) answers: Vec<(RequestId, RequestOutcome)>,
    pub(super) claims: Vec<ClaimChange>,
}

impl RunRecord {
    /// A remote entry is copied some time after it happened.
    pub(super) fn stamp_of(&self, entry: &Entry, stored: Timestamp) -> Timestamp {
        let happened = self.is_remote().then(|| self.started_at.checked_add(std::time::Duration::from(entry.at)).ok());
        happened.flatten().unwrap_or(stored)
    }
}

impl Store {
    /// A `WriteConflict` if the run has other entries at those indexes.
    pub fn write_commit(&self, commit: &Commit) -> Result<()> {
        let (write, record) = (self.write()?, &commit.record);
        let key =
            if commit.stored_status.is_some() { self.key_of(record.id)? } else { self.insert_run(&write, record)? };
        for (seq, (entry, attribution)) in (commit.first..).zip(&commit.entries) {
            super::events::insert(&write, key, seq, entry, record.stamp_of(entry, commit.stamp), attribution.as_ref())?;
        }
        if commit.stored_status.is_some_and(|stored| stored != record.status) {
            let mut update = write.prepare_cached("UPDATE runs SET status = ? WHERE key = ?")?;
            update.execute(params![Text(record.status), key])?;
        }
        commit.outputs.iter().try_for_each(|(attempt, change)| change.write(&write, record.id, key, attempt))?;
        commit.answers.iter().try_for_each(|(request, answer)| request.write_answer(&write, answer))?;
        commit.claims.iter().try_for_each(|change| change.write(&write, key))?;
        write.commit()?;
        self.check_not_deleted_quickly()?;
        for (seq, (Entry { event, .. }, _)) in (commit.first..).zip(&commit.entries) {
            tracing::debug!(run = %record.id, seq, event = event.kind(), task = event.task().map(TaskId::as_str), "stored");
        }
        if record.has_ended() {
            self.remove_run_files(record.id);
        }
        Ok(())
    }

    fn insert_run(&self, write: &Transaction, record: &RunRecord) -> Result<i64> {
        // Two processes that each start the work must not end up doing it twice.
        let may_overlap = record.mode == Mode::Real && self.is_named(record.workflow)?;
        let excludes = |other: &RunRecord| other.excludes(may_overlap.then_some(&record.setup.variables));
        if record.mode != Mode::Simulated && self.runs_of(record.workflow)?.iter().any(excludes) {
            return Err(StoreError::WriteConflict);
        }
        let key = record.insert(write)?;
        tracing::info!(run = %record.id, workflow = %record.workflow, mode = record.mode.name(), "storing a new run");
        if let Some((parent, _)) = record.setup.forked_from {
            let copy = "INSERT INTO outputs SELECT ?, task, attempt, position, stream_offset, is_stderr, bytes
                        FROM outputs WHERE run = (SELECT key FROM runs WHERE id = ?)";
            write.execute(copy, params![key, Text(parent)])?;
        }
        Ok(key)
    }
}
