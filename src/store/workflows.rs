//! Workflows: creating, revising, listing and deleting them.

use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, Transaction, params};

use super::columns::{Text, Time, now, unsigned};
use super::revisions::{self, Body, Header};
use super::runs::CURRENT_RUN;
use super::{Attribution, Result, RunRecord, Store, StoreError};
use crate::plan::{Plan, PlanId, RunId, WorkflowId, WorkflowName};
use crate::run::{Mode, Status};

/// A workflow at one revision of its plan.
#[derive(Clone, Debug)]
pub struct Workflow {
    pub id: WorkflowId,
    pub plan_id: PlanId,
    pub revision: u32,
    pub plan: Arc<Plan>,
}

impl Workflow {
    /// The first revision of a workflow that is not stored yet.
    pub fn new(plan: impl Into<Arc<Plan>>) -> Self {
        Self { id: WorkflowId::fresh(), plan_id: PlanId::fresh(), revision: 1, plan: plan.into() }
    }

    /// The revision after this one, not stored yet.
    pub fn next(&self, plan: impl Into<Arc<Plan>>) -> Self {
        Self { id: self.id, plan_id: PlanId::fresh(), revision: self.revision.saturating_add(1), plan: plan.into() }
    }
}

/// A line of the library.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub id: WorkflowId,
    pub plan_id: PlanId,
    pub name: Option<WorkflowName>,
    pub intention: String,
    pub stage_count: usize,
    pub task_count: usize,
    pub created_at: Timestamp,
    pub run: Option<(RunId, Mode)>,
    pub status: Status,
}

/// What an id names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResolvedId {
    Workflow(WorkflowId),
    Plan(WorkflowId, PlanId),
    Run(WorkflowId, RunId),
}

impl ResolvedId {
    pub fn workflow(self) -> WorkflowId {
        let (Self::Workflow(id) | Self::Plan(id, _) | Self::Run(id, _)) = self;
        id
    }
}

const NEXT_TOUCH: &str = "(SELECT coalesce(max(touched), 0) + 1 FROM workflows)";

pub(super) fn touch(write: &Transaction, id: WorkflowId) -> Result<()> {
    write.execute(&format!("UPDATE workflows SET touched = {NEXT_TOUCH} WHERE id = ?"), [Text(id)])?;
    Ok(())
}

impl Store {
    pub fn create_workflow(&self, first: &Workflow) -> Result<()> {
        let body = Body::whole(first.plan.draft(), &first.plan.stage_numbers())?;
        let write = self.write()?;
        let insert = format!("INSERT INTO workflows (id, created_at, touched) VALUES (?, ?, {NEXT_TOUCH})");
        write.execute(&insert, params![Text(first.id), Time(now())])?;
        self.insert_latest(&write, first, &body, &Attribution::current_user())?;
        Ok(write.commit()?)
    }

    /// Stores `next`, which [`Workflow::next`] made of `base`. A `WriteConflict` unless `base` is still the latest.
    pub fn add_revision(&self, base: &Workflow, next: &Workflow) -> Result<()> {
        self.add_revision_by(base, next, &Attribution::current_user())
    }

    /// The same, for another author or with a reason.
    pub fn add_revision_by(&self, base: &Workflow, next: &Workflow, attribution: &Attribution) -> Result<()> {
        // The diff is from what is stored, which need not be the plan that the caller holds.
        let stored = revisions::read(&self.db, base.plan_id)?;
        let body = Body::after(&stored.chain, next.plan.draft(), &next.plan.stage_numbers())?;
        let write = self.write()?;
        if self.latest_plan_id(next.id)? != base.plan_id || next.revision <= stored.number {
            return Err(StoreError::WriteConflict);
        }
        touch(&write, next.id)?;
        self.insert_latest(&write, next, &body, attribution)?;
        Ok(write.commit()?)
    }

    /// Adds a revision, and gives its workflow the name and the intention of that revision.
    fn insert_latest(&self, write: &Transaction, latest: &Workflow, body: &Body, by: &Attribution) -> Result<()> {
        let (id, name) = (Text(latest.id), latest.plan.draft().settings.name.as_ref());
        if let Some(name) = name
            && self.workflow_named(name)?.is_some_and(|other| other != latest.id)
        {
            return Err(StoreError::Unusable(format!("another workflow has the name {:?}", name.0)));
        }
        write.execute("UPDATE workflows SET name = ? WHERE id = ?", params![name.map(Text), id])?;
        let upsert = "INSERT INTO intentions VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2 WHERE text <> ?2";
        write.execute(upsert, params![id, latest.plan.intention()])?;
        let header = Header {
            id: latest.plan_id,
            workflow: latest.id,
            number: Some(latest.revision),
            recorded_at: now(),
            stage_count: latest.plan.stages().len(),
            task_count: latest.plan.len(),
        };
        let is_diff = matches!(body, Body::Diff(_));
        tracing::info!(workflow = %latest.id, revision = latest.revision, is_diff, "storing a revision");
        Ok(revisions::insert(write, &header, by, body)?)
    }

    pub fn workflow_named(&self, name: &WorkflowName) -> Result<Option<WorkflowId>> {
        let query = "SELECT id FROM workflows WHERE name = ?";
        Ok(self.db.query_row(query, [Text(name)], |row| row.get(0)).optional()?.map(|Text(id)| id))
    }

    pub fn is_named(&self, id: WorkflowId) -> Result<bool> {
        Ok(self.db.query_row("SELECT name NOT NULL FROM workflows WHERE id = ?", [Text(id)], |row| row.get(0))?)
    }

    pub fn latest_revision(&self, id: WorkflowId) -> Result<Workflow> {
        self.revision(self.latest_plan_id(id)?)
    }

    pub fn latest_plan_id(&self, id: WorkflowId) -> Result<PlanId> {
        let query = "SELECT id FROM revisions WHERE workflow = ? ORDER BY number DESC LIMIT 1";
        Ok(self.db.query_row(query, [Text(id)], |row| row.get::<_, Text<_>>(0))?.0)
    }

    pub fn revision(&self, id: PlanId) -> Result<Workflow> {
        let revisions::Revision { workflow, number, chain } = revisions::read(&self.db, id)?;
        Ok(Workflow { id: workflow, plan_id: id, revision: number, plan: Arc::new(chain.plan.into()) })
    }

    /// The workflow that was last planned, edited or run.
    pub fn last_workflow(&self) -> Result<Option<WorkflowId>> {
        let query = "SELECT id FROM workflows ORDER BY touched DESC LIMIT 1";
        Ok(self.db.query_row(query, [], |row| row.get(0)).optional()?.map(|Text(id)| id))
    }

    /// The first few workflows, plans and runs whose ids begin with `prefix`.
    pub fn named(&self, prefix: &str) -> Result<Vec<ResolvedId>> {
        // Every character of an id sorts before "~", so the range is the prefix and uses the indexes.
        let query = "SELECT id, NULL, NULL FROM workflows WHERE id >= ?1 AND id < ?1 || '~'
                     UNION ALL SELECT workflow, id, NULL FROM revisions WHERE id >= ?1 AND id < ?1 || '~'
                     UNION ALL SELECT workflow, NULL, id FROM runs WHERE id >= ?1 AND id < ?1 || '~'
                     LIMIT 6";
        let named = |row: &Row| {
            Ok(match row.try_into()? {
                (Text(workflow), Some(Text(plan)), _) => ResolvedId::Plan(workflow, plan),
                (Text(workflow), None, Some(Text(run))) => ResolvedId::Run(workflow, run),
                (Text(workflow), None, None) => ResolvedId::Workflow(workflow),
            })
        };
        Ok(self.db.prepare(query)?.query_map([prefix], named)?.collect::<rusqlite::Result<_>>()?)
    }

    /// Newest first, each with the status that its journal gives.
    pub fn summaries(&self) -> Result<Vec<Summary>> {
        let query = format!(
            "SELECT w.id, p.id, i.text, p.stage_count, p.task_count, w.created_at, r.id, r.mode, r.status, w.name
             FROM workflows w
             JOIN intentions i ON i.workflow = w.id
             JOIN revisions p
               ON p.workflow = w.id AND p.number = (SELECT max(number) FROM revisions WHERE workflow = w.id)
             LEFT JOIN runs r ON r.key = ({CURRENT_RUN})
             ORDER BY w.key DESC"
        );
        let summary = |row: &Row| {
            let run = row.get::<_, Option<Text<_>>>(6)?.zip(row.get::<_, Option<Text<_>>>(7)?);
            Ok(Summary {
                id: row.get::<_, Text<_>>(0)?.0,
                plan_id: row.get::<_, Text<_>>(1)?.0,
                name: row.get::<_, Option<Text<_>>>(9)?.map(|Text(name)| name),
                intention: row.get(2)?,
                stage_count: unsigned(row, 3)?,
                task_count: unsigned(row, 4)?,
                created_at: row.get::<_, Time>(5)?.0,
                run: run.map(|(Text(id), Text(mode))| (id, mode)),
                status: row.get::<_, Option<Text<_>>>(8)?.map_or(Status::Planned, |Text(status)| status),
            })
        };
        Ok(self.db.prepare_cached(&query)?.query_map([], summary)?.collect::<rusqlite::Result<_>>()?)
    }

    /// `runs` are those that the caller knows to have no driver. A `WriteConflict` if the workflow has gained another.
    pub fn delete_workflow(&self, id: WorkflowId, runs: &[RunRecord]) -> Result<()> {
        let write = self.write()?;
        if self.runs_of(id)?.len() != runs.len() {
            return Err(StoreError::WriteConflict);
        }
        write.execute("DELETE FROM workflows WHERE id = ?", [Text(id)])?;
        write.commit()?;
        runs.iter().for_each(|run| self.remove_run_files(run.id));
        // The workflow is deleted either way, and a full disk must not make that look like a failure.
        if let Err(error) = self.erase_deleted() {
            tracing::warn!(%error, "deleted rows may remain in the file or its log");
        }
        tracing::info!(workflow = %id, runs = runs.len(), "workflow deleted");
        Ok(())
    }

    /// Makes it the workflow that `last` names.
    pub fn touch(&self, id: WorkflowId) -> Result<()> {
        let write = self.write()?;
        touch(&write, id)?;
        Ok(write.commit()?)
    }
}
