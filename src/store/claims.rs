//! Workers' claims on the attempts of a reported run. Renewing one adds nothing to the journal.

use jiff::Timestamp;
use rusqlite::{Row, Transaction, params};

use super::columns::{Text, Time, integer, now};
use super::{Result, Store};
use crate::plan::{ClaimId, Millis, RunId};
use crate::run::AttemptId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub id: ClaimId,
    pub attempt: AttemptId,
    pub worker: Option<String>,
    pub renewed_at: Timestamp,
    /// How long it lasts without being renewed. `None` if it does not expire.
    pub lease: Option<Millis>,
    /// The latest progress that was reported. It is stored with the attempt's output.
    pub progress: Option<String>,
}

#[derive(Clone)]
pub(super) enum ClaimChange {
    Keep(Claim),
    Forget(ClaimId),
}

impl Claim {
    pub fn new(attempt: AttemptId, worker: Option<String>, lease: Option<Millis>) -> Self {
        Self { id: ClaimId::fresh(), attempt, worker, renewed_at: now(), lease, progress: None }
    }

    pub fn renewed(self) -> Self {
        Self { renewed_at: now(), ..self }
    }

    /// How long ago its worker was last heard.
    pub fn silence(&self) -> Millis {
        Millis((now().as_millisecond() - self.renewed_at.as_millisecond()).try_into().unwrap_or(0))
    }
}

impl ClaimChange {
    pub fn write(&self, write: &Transaction, run: i64) -> Result<()> {
        match self {
            Self::Keep(Claim { id, attempt, worker, renewed_at, lease, .. }) => {
                let (task, lease) = (attempt.task.as_str(), lease.map(|lease| integer(lease.0)));
                let values = params![Text(id), run, task, attempt.number, worker, Time(*renewed_at), lease];
                write.prepare_cached("REPLACE INTO claims VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(values)?
            }
            Self::Forget(id) => write.prepare_cached("DELETE FROM claims WHERE id = ?")?.execute([Text(id)])?,
        };
        Ok(())
    }
}

impl Store {
    /// Some may be on attempts that have ended.
    pub fn claims(&self, run: RunId) -> Result<Vec<Claim>> {
        let query = "SELECT id, task, attempt, worker, renewed_at, lease,
                         (SELECT bytes FROM outputs WHERE (run, task, attempt) = (claims.run, claims.task, claims.attempt)
                          ORDER BY position DESC LIMIT 1)
                     FROM claims WHERE run = (SELECT key FROM runs WHERE id = ?) ORDER BY task, attempt";
        let claim = |row: &Row| {
            Ok(Claim {
                id: row.get::<_, Text<_>>(0)?.0,
                attempt: AttemptId { task: row.get::<_, Text<_>>(1)?.0, number: row.get(2)? },
                worker: row.get(3)?,
                renewed_at: row.get::<_, Time>(4)?.0,
                lease: row.get::<_, Option<i64>>(5)?.map(|lease| Millis(lease.unsigned_abs())),
                progress: row.get::<_, Option<Vec<u8>>>(6)?.map(|line| String::from_utf8_lossy(&line).trim().into()),
            })
        };
        Ok(self.db.prepare_cached(query)?.query_map([Text(run)], claim)?.collect::<rusqlite::Result<_>>()?)
    }
}
