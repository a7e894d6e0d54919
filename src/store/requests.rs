//! How other processes reach a run's live driver.

use rusqlite::{OptionalExtension, Row, Transaction, params};
use serde::{Deserialize, Serialize};

use super::columns::Json;
use super::{Attribution, Result, RunRecord, Store};
use crate::plan::PlanId;
use crate::run::{Refusal, Request};

/// Requests that are applied together or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestBatch {
    pub requests: Vec<Request>,
    /// The output that goes with a report.
    pub output: Option<String>,
    /// How many events the run had when a person was shown what these requests would start.
    pub shown_at: Option<usize>,
    /// Stored with each event that the requests cause.
    pub attribution: Attribution,
}

/// The stored form of a [`RequestBatch`].
#[derive(Serialize, Deserialize)]
pub(super) struct StoredBatch<R = StoredRequest> {
    pub requests: Vec<R>,
    pub output: Option<String>,
    #[serde(default)]
    pub shown_at: Option<usize>,
    #[serde(default)]
    pub attribution: Attribution,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum StoredRequest {
    /// [`Request::Revise`], without the plan, which is stored as a revision.
    Revise {
        revise: PlanId,
    },
    Other(Request),
}

impl From<Request> for StoredRequest {
    fn from(request: Request) -> Self {
        match request {
            Request::Revise(revise, _) => Self::Revise { revise },
            other => Self::Other(other),
        }
    }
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
        Self { requests, output: None, shown_at: None, attribution: Attribution::current_user() }
    }
}

impl RequestBatch {
    pub fn because(mut self, reason: Option<String>) -> Self {
        self.attribution.reason = reason.filter(|reason| !reason.trim().is_empty());
        self
    }
}

/// No requests yet, from the current user.
impl Default for RequestBatch {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl RequestId {
    /// Fails with `WriteConflict` if the request was withdrawn, so that it is not applied.
    pub(super) fn write_answer(self, write: &Transaction, answer: &RequestOutcome) -> Result<()> {
        match write.execute("UPDATE requests SET answer = ? WHERE key = ?", params![Json(answer), self.0])? {
            0 => Err(super::StoreError::WriteConflict),
            _ => Ok(()),
        }
    }
}

impl Store {
    pub fn post(&self, run: &RunRecord, batch: &RequestBatch) -> Result<RequestId> {
        let RequestBatch { requests, output, shown_at, attribution } = batch.clone();
        let write = self.write()?;
        let key = self.key_of(run.id)?;
        for request in &requests {
            if let Request::Revise(revision, _) = request {
                super::revisions::require_stored(&write, *revision)?;
            }
        }
        let requests: Vec<StoredRequest> = requests.into_iter().map(Into::into).collect();
        let stored = StoredBatch { requests, output, shown_at, attribution };
        write.execute("INSERT INTO requests (run, batch) VALUES (?, ?)", params![key, Json(stored)])?;
        let id = RequestId(write.last_insert_rowid());
        write.commit()?;
        tracing::debug!(run = %run.id, request = id.0, "request left for the driver");
        Ok(id)
    }

    /// Oldest first.
    pub fn unanswered(&self, run: &RunRecord) -> Result<Vec<(RequestId, RequestBatch)>> {
        let query = "SELECT key, batch FROM requests WHERE run = ? AND answer IS NULL ORDER BY key";
        let with_plan = |request| match request {
            StoredRequest::Revise { revise } => self.revision(revise).map(|found| Request::Revise(revise, found.plan)),
            StoredRequest::Other(request) => Ok(request),
        };
        let pending = |row: &Row| {
            let Json(StoredBatch { requests, output, shown_at, attribution }) = row.get(1)?;
            let requests = requests.into_iter().map(with_plan).collect::<Result<_>>()?;
            Ok((RequestId(row.get(0)?), RequestBatch { requests, output, shown_at, attribution }))
        };
        self.db.prepare_cached(query)?.query_and_then([self.key_of(run.id)?], pending)?.collect()
    }

    pub fn is_answered(&self, request: RequestId) -> Result<bool> {
        Ok(self
            .db
            .prepare_cached("SELECT answer NOT NULL FROM requests WHERE key = ?")?
            .query_row([request.0], |row| row.get(0))?)
    }

    /// Deletes a request, and returns its answer if it has one.
    pub fn withdraw(&self, request: RequestId) -> Result<Option<RequestOutcome>> {
        let write = self.write()?;
        let query = "DELETE FROM requests WHERE key = ? RETURNING answer";
        let answer: Option<Option<Json<RequestOutcome>>> =
            write.query_row(query, [request.0], |row| row.get(0)).optional()?;
        write.commit()?;
        Ok(answer.flatten().map(|Json(answer)| answer))
    }
}
