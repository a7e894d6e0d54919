//! Workflows and the revisions of their plans.

use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, Transaction, params};

use super::columns::{Json, Time, Word, integer, natural, now};
use super::runs::CURRENT_RUN;
use super::{Result, RunRecord, Store, StoreError};
use crate::plan::{Plan, PlanId, RunId, WorkflowId};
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
    pub intention: String,
    pub stage_count: usize,
    pub task_count: usize,
    pub created_at: Timestamp,
    pub run: Option<(RunId, Mode)>,
    pub status: Status,
}

/// Text that was typed but not planned yet.
#[derive(Clone, Debug, Default)]
pub struct UnplannedText {
    pub text: String,
    /// The workflow whose intention it changes.
    pub workflow: Option<WorkflowId>,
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
    write.execute(&format!("UPDATE workflows SET touched = {NEXT_TOUCH} WHERE id = ?"), [Word(id)])?;
    Ok(())
}

fn insert_plan(write: &Transaction, Workflow { id, plan_id, revision, plan }: &Workflow) -> Result<()> {
    let (stages, tasks) = (integer(plan.stages().len()), integer(plan.len()));
    let values = params![Word(plan_id), Word(id), revision, Time(now()), stages, tasks, plan.intention(), Json(plan)];
    write.execute("INSERT INTO plans VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)?;
    Ok(())
}

fn workflow(row: &Row) -> rusqlite::Result<Workflow> {
    let (Word(id), Word(plan_id), revision, Json(plan)) = row.try_into()?;
    Ok(Workflow { id, plan_id, revision, plan })
}

impl Store {
    pub fn create_workflow(&self, first: &Workflow) -> Result<()> {
        let write = self.write()?;
        let insert = format!("INSERT INTO workflows (id, created_at, touched) VALUES (?, ?, {NEXT_TOUCH})");
        write.execute(&insert, params![Word(first.id), Time(now())])?;
        insert_plan(&write, first)?;
        Ok(write.commit()?)
    }

    /// Stores `next`, which [`Workflow::next`] made of `base`. A `WriteConflict` unless `base` is still the latest.
    pub fn add_revision(&self, base: &Workflow, next: &Workflow) -> Result<()> {
        let write = self.write()?;
        if self.latest_plan_id(base.id)? != base.plan_id {
            return Err(StoreError::WriteConflict);
        }
        touch(&write, next.id)?;
        insert_plan(&write, next)?;
        Ok(write.commit()?)
    }

    pub fn latest_revision(&self, id: WorkflowId) -> Result<Workflow> {
        let query = "SELECT workflow, id, revision, draft FROM plans WHERE workflow = ? ORDER BY revision DESC LIMIT 1";
        Ok(self.db.query_row(query, [Word(id)], workflow)?)
    }

    pub fn latest_plan_id(&self, id: WorkflowId) -> Result<PlanId> {
        let query = "SELECT id FROM plans WHERE workflow = ? ORDER BY revision DESC LIMIT 1";
        Ok(self.db.query_row(query, [Word(id)], |row| row.get::<_, Word<_>>(0))?.0)
    }

    pub fn revision(&self, id: PlanId) -> Result<Workflow> {
        Ok(self.db.query_row("SELECT workflow, id, revision, draft FROM plans WHERE id = ?", [Word(id)], workflow)?)
    }

    /// The workflow that was last planned, edited or run.
    pub fn last_workflow(&self) -> Result<Option<WorkflowId>> {
        let query = "SELECT id FROM workflows ORDER BY touched DESC LIMIT 1";
        Ok(self.db.query_row(query, [], |row| row.get(0)).optional()?.map(|Word(id)| id))
    }

    /// The first few workflows, plans and runs whose ids begin with `prefix`.
    pub fn named(&self, prefix: &str) -> Result<Vec<ResolvedId>> {
        // Every character of an id sorts before "~", so the range is the prefix and uses the indexes.
        let query = "SELECT id, NULL, NULL FROM workflows WHERE id >= ?1 AND id < ?1 || '~'
                     UNION ALL SELECT workflow, id, NULL FROM plans WHERE id >= ?1 AND id < ?1 || '~'
                     UNION ALL SELECT workflow, NULL, id FROM runs WHERE id >= ?1 AND id < ?1 || '~'
                     LIMIT 6";
        let named = |row: &Row| {
            Ok(match row.try_into()? {
                (Word(workflow), Some(Word(plan)), _) => ResolvedId::Plan(workflow, plan),
                (Word(workflow), None, Some(Word(run))) => ResolvedId::Run(workflow, run),
                (Word(workflow), None, None) => ResolvedId::Workflow(workflow),
            })
        };
        Ok(self.db.prepare(query)?.query_map([prefix], named)?.collect::<rusqlite::Result<_>>()?)
    }

    /// Newest first, each with the status that its journal gives.
    pub fn summaries(&self) -> Result<Vec<Summary>> {
        let query = format!(
            "SELECT w.id, p.id, p.intention, p.stage_count, p.task_count, w.created_at, r.id, r.mode, r.status
             FROM workflows w
             JOIN plans p ON p.workflow = w.id AND p.revision = (SELECT max(revision) FROM plans WHERE workflow = w.id)
             LEFT JOIN runs r ON r.key = ({CURRENT_RUN})
             ORDER BY w.key DESC"
        );
        let summary = |row: &Row| {
            let run = row.get::<_, Option<Word<_>>>(6)?.zip(row.get::<_, Option<Word<_>>>(7)?);
            Ok(Summary {
                id: row.get::<_, Word<_>>(0)?.0,
                plan_id: row.get::<_, Word<_>>(1)?.0,
                intention: row.get(2)?,
                stage_count: natural(row, 3)?,
                task_count: natural(row, 4)?,
                created_at: row.get::<_, Time>(5)?.0,
                run: run.map(|(Word(id), Word(mode))| (id, mode)),
                status: row.get::<_, Option<Word<_>>>(8)?.map_or(Status::Planned, |Word(status)| status),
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
        write.execute("DELETE FROM workflows WHERE id = ?", [Word(id)])?;
        write.commit()?;
        runs.iter().for_each(|run| self.forget_lock(run.id));
        Ok(())
    }

    /// Makes it the workflow that `last` names.
    pub fn touch(&self, id: WorkflowId) -> Result<()> {
        let write = self.write()?;
        touch(&write, id)?;
        Ok(write.commit()?)
    }

    pub fn unplanned_text(&self) -> Result<UnplannedText> {
        let unsent = |row: &Row| {
            Ok(UnplannedText { text: row.get(0)?, workflow: row.get::<_, Option<_>>(1)?.map(|Word(id)| id) })
        };
        Ok(self.db.query_row("SELECT text, workflow FROM unsent", [], unsent).optional()?.unwrap_or_default())
    }

    pub fn keep_unplanned_text(&self, UnplannedText { text, workflow }: &UnplannedText) -> Result<()> {
        self.db.execute(
            "REPLACE INTO unsent VALUES (1, ?, (SELECT id FROM workflows WHERE id = ?))",
            params![text, workflow.map(Word)],
        )?;
        Ok(())
    }
}
