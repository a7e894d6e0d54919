//! How other processes reach a run's live driver.

use rusqlite::{OptionalExtension, Row, Transaction, params};
use serde::{Deserialize, Serialize};

use super::columns::Json;
use super::{Result, RunRecord, Store};
use crate::run::{Refusal, Request};

/// Requests that are granted together or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestBatch {
    pub requests: Vec<Request>,
    /// The output that goes with a report.
    pub output: Option<String>,
    /// How many events the run had when a person was shown what these requests would start.
    #[serde(default)]
    pub shown_at: Option<usize>,
}

pub type RequestOutcome = std::result::Result<(), Refusal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestId(i64);

impl From<Request> for RequestBatch {
    fn from(request: Request) -> Self {
        vec![request].into()
    }
}

impl From<Vec<Request>> for RequestBatch {
    fn from(requests: Vec<Request>) -> Self {
        Self { requests, output: None, shown_at: None }
    }
}

impl RequestId {
    /// Fails with `WriteConflict` if the asker gave up, so that what it withdrew does not happen after all.
    pub(super) fn write_answer(self, write: &Transaction, answer: &RequestOutcome) -> Result<()> {
        match write.execute("UPDATE requests SET answer = ? WHERE key = ?", params![Json(answer), self.0])? {
            0 => Err(super::StoreError::WriteConflict),
            _ => Ok(()),
        }
    }
}

impl Store {
    pub fn post(&self, run: &RunRecord, ask: &RequestBatch) -> Result<RequestId> {
        self.db.execute("INSERT INTO requests (run, ask) VALUES (?, ?)", params![self.key_of(run.id)?, Json(ask)])?;
        Ok(RequestId(self.db.last_insert_rowid()))
    }

    /// Oldest first.
    pub fn unanswered(&self, run: &RunRecord) -> Result<Vec<(RequestId, RequestBatch)>> {
        let query = "SELECT key, ask FROM requests WHERE run = ? AND answer IS NULL ORDER BY key";
        let open = |row: &Row| Ok((RequestId(row.get(0)?), row.get::<_, Json<_>>(1)?.0));
        Ok(self.db.prepare_cached(query)?.query_map([self.key_of(run.id)?], open)?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn is_answered(&self, ticket: RequestId) -> Result<bool> {
        Ok(self
            .db
            .prepare_cached("SELECT answer NOT NULL FROM requests WHERE key = ?")?
            .query_row([ticket.0], |row| row.get(0))?)
    }

    /// Takes a request back, with its answer if it has one.
    pub fn withdraw(&self, ticket: RequestId) -> Result<Option<RequestOutcome>> {
        let write = self.write()?;
        let query = "DELETE FROM requests WHERE key = ? RETURNING answer";
        let answer: Option<Option<Json<RequestOutcome>>> =
            write.query_row(query, [ticket.0], |row| row.get(0)).optional()?;
        write.commit()?;
        Ok(answer.flatten().map(|Json(answer)| answer))
    }
}
