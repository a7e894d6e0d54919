//! What is fixed about a run when it starts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, Transaction, params};
use serde::{Deserialize, Serialize};

use super::columns::{Json, Text, Time};
use super::{Attribution, Result, Store};
use crate::plan::{PlanId, RunId, WorkflowId, is_default};
use crate::run::{Mode, Status};

/// The key of workflow `w`'s current run: its unfinished real or reported run if it has one, else its latest.
pub(super) const CURRENT_RUN: &str = "SELECT key FROM runs WHERE workflow = w.id
    ORDER BY mode <> 'simulated' AND status NOT IN ('completed', 'cancelled') DESC, key DESC LIMIT 1";

const COLUMNS: &str = "id, workflow, plan, mode, status, started_at, setup, author, happened_at, reason";

/// Where and by what a run was started. The process's own variables are never kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub folder: PathBuf,
    pub platform: String,
    pub version: String,
    /// The run's parameters, as `--set` gives them. Those that the plan calls secret are not stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variables: BTreeMap<String, String>,
    /// For each variable of the environment that its commands name, a short hash of the value, or `None` if it was unset.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fingerprints: BTreeMap<String, Option<u16>>,
    /// The run whose history this one began as a copy of, and how many events were copied.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forked_from: Option<(RunId, usize)>,
    /// The workflow's latest revision, where the run was started from an earlier one on purpose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub passed_over: Option<PlanId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub engine: Engine,
}

/// What drives a real run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// A process on this machine
    #[default]
    Local,
    /// A Temporal server, with `pde worker` on any host
    Temporal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub id: RunId,
    pub workflow: WorkflowId,
    pub(super) first_plan: PlanId,
    pub mode: Mode,
    /// As of the last commit that was read, whether or not a driver lives.
    pub status: Status,
    pub started_at: Timestamp,
    pub setup: Setup,
    /// Who started it.
    pub attribution: Attribution,
}

fn record(row: &Row) -> rusqlite::Result<RunRecord> {
    Ok(RunRecord {
        id: row.get::<_, Text<_>>(0)?.0,
        workflow: row.get::<_, Text<_>>(1)?.0,
        first_plan: row.get::<_, Text<_>>(2)?.0,
        mode: row.get::<_, Text<_>>(3)?.0,
        status: row.get::<_, Text<_>>(4)?.0,
        started_at: row.get::<_, Time>(5)?.0,
        setup: row.get::<_, Json<_>>(6)?.0,
        attribution: Attribution::read(row, 7)?,
    })
}

impl RunRecord {
    pub(super) fn insert(&self, write: &Transaction) -> Result<i64> {
        super::workflows::touch(write, self.workflow)?;
        let Self { id, workflow, first_plan, mode, status, started_at, setup, attribution } = self;
        let values = params![
            Text(id),
            Text(workflow),
            Text(first_plan),
            Text(mode),
            Text(status),
            Time(*started_at),
            Json(setup),
            attribution.author,
            attribution.happened_at.map(Time),
            attribution.reason,
        ];
        write.execute(&format!("INSERT INTO runs ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"), values)?;
        Ok(write.last_insert_rowid())
    }

    /// Whether it stands in the way of new work. Real runs of a named workflow may overlap if their variables differ,
    /// so `overlapping` has those of such a run.
    pub fn excludes(&self, overlapping: Option<&BTreeMap<String, String>>) -> bool {
        let differs =
            self.mode == Mode::Real && overlapping.is_some_and(|variables| *variables != self.setup.variables);
        self.mode != Mode::Simulated && !self.has_ended() && !differs
    }

    /// Its journal here is a copy, which only Temporal adds to.
    pub fn is_remote(&self) -> bool {
        self.setup.engine == Engine::Temporal
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, Status::Completed | Status::Cancelled)
    }
}

impl Store {
    /// `None` for a run that is not stored yet, or no longer.
    pub(super) fn find_key(&self, id: RunId) -> Result<Option<i64>> {
        Ok(self
            .db
            .prepare_cached("SELECT key FROM runs WHERE id = ?")?
            .query_row([Text(id)], |row| row.get(0))
            .optional()?)
    }

    pub(super) fn key_of(&self, id: RunId) -> Result<i64> {
        self.find_key(id)?.ok_or(super::StoreError::Gone)
    }

    pub fn run(&self, id: RunId) -> Result<RunRecord> {
        Ok(self
            .db
            .prepare_cached(&format!("SELECT {COLUMNS} FROM runs WHERE id = ?"))?
            .query_row([Text(id)], record)?)
    }

    /// The workflow's unfinished real or reported run if it has one, else its latest.
    pub fn current_run(&self, workflow: WorkflowId) -> Result<Option<RunRecord>> {
        let query =
            format!("SELECT {COLUMNS} FROM runs WHERE key = (SELECT ({CURRENT_RUN}) FROM workflows w WHERE w.id = ?)");
        Ok(self.db.prepare_cached(&query)?.query_row([Text(workflow)], record).optional()?)
    }

    /// Newest first. Of the simulations, only those that could be playing.
    pub fn unfinished_runs(&self) -> Result<Vec<(RunId, Mode)>> {
        let query = "SELECT id, mode FROM runs WHERE status = 'running'
                     OR mode <> 'simulated' AND status NOT IN ('completed', 'cancelled') ORDER BY key DESC";
        let run = |row: &Row| row.try_into().map(|(Text(id), Text(mode))| (id, mode));
        Ok(self.db.prepare_cached(query)?.query_map([], run)?.collect::<rusqlite::Result<_>>()?)
    }

    /// Newest first.
    pub fn runs_of(&self, workflow: WorkflowId) -> Result<Vec<RunRecord>> {
        let query = format!("SELECT {COLUMNS} FROM runs WHERE workflow = ? ORDER BY key DESC");
        Ok(self.db.prepare_cached(&query)?.query_map([Text(workflow)], record)?.collect::<rusqlite::Result<_>>()?)
    }
}
