//! How other processes reach a run's live driver.

use rusqlite::{OptionalExtension, Row, Transaction, params};
use serde::{Deserialize, Serialize};

use super::columns::Json;
use super::{Result, RunRecord, Store};
use crate::run::{Refusal, Request};

/// Requests that are granted together or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    pub requests: Vec<Request>,
    /// The output that goes with a report.
    pub output: Option<String>,
}

pub type Answer = std::result::Result<(), Refusal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(i64);

impl From<Request> for Ask {
    fn from(request: Request) -> Self {
        vec![request].into()
    }
}

impl From<Vec<Request>> for Ask {
    fn from(requests: Vec<Request>) -> Self {
        Self { requests, output: None }
    }
}

impl Ticket {
    /// Fails with `Overtaken` if the asker gave up, so that what it withdrew does not happen after all.
    pub(super) fn write_answer(self, write: &Transaction, answer: &Answer) -> Result<()> {
        match write.execute("UPDATE requests SET answer = ? WHERE key = ?", params![Json(answer), self.0])? {
            0 => Err(super::StoreError::Overtaken),
            _ => Ok(()),
        }
    }
}

impl Store {
    pub fn post(&self, run: &RunRecord, ask: &Ask) -> Result<Ticket> {
        self.db.execute("INSERT INTO requests (run, ask) VALUES (?, ?)", params![run.key, Json(ask)])?;
        Ok(Ticket(self.db.last_insert_rowid()))
    }

    /// Oldest first.
    pub fn unanswered(&self, run: &RunRecord) -> Result<Vec<(Ticket, Ask)>> {
        let query = "SELECT key, ask FROM requests WHERE run = ? AND answer IS NULL ORDER BY key";
        let open = |row: &Row| Ok((Ticket(row.get(0)?), row.get::<_, Json<_>>(1)?.0));
        Ok(self.db.prepare_cached(query)?.query_map([run.key], open)?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn is_answered(&self, ticket: Ticket) -> Result<bool> {
        Ok(self
            .db
            .prepare_cached("SELECT answer NOT NULL FROM requests WHERE key = ?")?
            .query_row([ticket.0], |row| row.get(0))?)
    }

    /// Takes a request back, with its answer if it has one.
    pub fn withdraw(&self, ticket: Ticket) -> Result<Option<Answer>> {
        let write = self.write()?;
        let query = "DELETE FROM requests WHERE key = ? RETURNING answer";
        let answer: Option<Option<Json<Answer>>> = write.query_row(query, [ticket.0], |row| row.get(0)).optional()?;
        write.commit()?;
        Ok(answer.flatten().map(|Json(answer)| answer))
    }
}
