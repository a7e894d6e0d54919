//! The rows of a journal. A `Revised` event is stored as the id of its revision.

use jiff::Timestamp;
use rusqlite::{Transaction, params};

use super::columns::{Json, Text, Time, integer, to_json, unsigned};
use super::{Attribution, Result, Store, StoreError, revisions};
use crate::plan::{Millis, PlanDiff, PlanId, RunId};
use crate::run::{Entry, Event};

/// The `event` column of a row that has a `revision`.
pub const REVISED: &str = r#""revised""#;

/// Stored entries that a journal has not read yet.
pub struct NewEntries {
    pub(super) first: usize,
    pub(super) entries: Vec<StoredEntry>,
}

pub struct StoredEntry {
    pub at: Millis,
    pub event: StoredEvent,
    pub recorded_at: Timestamp,
    pub attribution: Option<Attribution>,
}

pub enum StoredEvent {
    Complete(Event),
    /// With the diffs from the revision that the run was on.
    Revised(PlanId, Vec<PlanDiff>),
}

/// A `WriteConflict` if the run already has an entry with this number.
pub fn insert(
    write: &Transaction,
    run: i64,
    seq: usize,
    entry: &Entry,
    recorded_at: Timestamp,
    attribution: Option<&Attribution>,
) -> Result<()> {
    let (event, revision) = match &entry.event {
        Event::Revised(id, _) => revisions::require_stored(write, *id).map(|()| (REVISED.into(), Some(Text(id))))?,
        event => (to_json(event)?, None),
    };
    let Attribution { author, happened_at, reason } = attribution.cloned().unwrap_or_default();
    let (seq, at, happened_at) = (integer(seq), integer(entry.at.0), happened_at.map(Time));
    let values = params![run, seq, at, Time(recorded_at), event, author, happened_at, reason, revision];
    let mut insert =
        write.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")?;
    if insert.execute(values)? == 0 { Err(StoreError::WriteConflict) } else { Ok(()) }
}

impl Store {
    pub fn entries_after(&self, run: RunId, known: usize) -> Result<NewEntries> {
        let query = "SELECT at, recorded_at, event, revision, author, happened_at, reason FROM events
                     WHERE run = ? AND seq >= ? ORDER BY seq";
        let key = self.find_key(run)?;
        let mut statement = self.db.prepare_cached(query)?;
        let mut rows = statement.query(params![key, integer(known)])?;
        let (mut entries, mut current) = (Vec::new(), None);
        while let Some(row) = rows.next()? {
            let event = match row.get(3)? {
                None => StoredEvent::Complete(row.get::<_, Json<_>>(2)?.0),
                Some(Text(next)) => {
                    let from = current.replace(next).map_or_else(|| self.revision_before(key, known), Ok)?;
                    match revisions::diffs_between(&self.db, from, next)? {
                        Some((diffs, _)) => StoredEvent::Revised(next, diffs),
                        None => StoredEvent::Complete(Event::Revised(next, self.revision(next)?.plan)),
                    }
                }
            };
            entries.push(StoredEntry {
                at: Millis(unsigned(row, 0)?),
                event,
                recorded_at: row.get::<_, Time>(1)?.0,
                attribution: Some(Attribution::read(row, 4)?).filter(|found| *found != Attribution::default()),
            });
        }
        Ok(NewEntries { first: known, entries })
    }

    #[cfg(feature = "temporal")]
    pub fn count_entries(&self, run: RunId) -> Result<usize> {
        let query = "SELECT coalesce(max(seq) + 1, 0) FROM events WHERE run = ?";
        Ok(self.db.prepare_cached(query)?.query_row([self.key_of(run)?], |row| unsigned(row, 0))?)
    }

    /// The revision that the run was on before the entry with this number.
    fn revision_before(&self, run: Option<i64>, seq: usize) -> Result<PlanId> {
        let query = "SELECT coalesce(
                         (SELECT revision FROM events WHERE run = ?1 AND seq < ?2 AND revision IS NOT NULL
                          ORDER BY seq DESC LIMIT 1),
                         plan)
                     FROM runs WHERE key = ?1";
        Ok(self.db.query_row(query, params![run, integer(seq)], |row| row.get::<_, Text<_>>(0))?.0)
    }
}
