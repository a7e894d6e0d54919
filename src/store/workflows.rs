//! Workflows and the revisions of their plans.

use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, Transaction, params};

use super::columns::{Json, Time, Word, integer, natural, now};
use super::runs::CURRENT_RUN;
use super::{Result, Store};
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
pub struct Unsent {
    pub text: String,
    /// The workflow whose intention it changes.
    pub workflow: Option<WorkflowId>,
}

/// What an id names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    Workflow(WorkflowId),
    Plan(WorkflowId, PlanId),
    Run(WorkflowId, RunId),
}

impl Named {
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

fn insert_plan(write: &Transaction, id: WorkflowId, plan: Arc<Plan>) -> Result<Workflow> {
    let plan_id = PlanId::fresh();
    let revision = write.query_row(
        "INSERT INTO plans
         SELECT ?1, ?2, coalesce(max(revision), 0) + 1, ?3, ?4, ?5, ?6, ?7 FROM plans WHERE workflow = ?2
         RETURNING revision",
        params![
            Word(plan_id),
            Word(id),
            Time(now()),
            integer(plan.stages().len()),
            integer(plan.len()),
            plan.intention(),
            Json(&plan)
        ],
        |row| row.get(0),
    )?;
    Ok(Workflow { id, plan_id, revision, plan })
}

fn workflow(row: &Row) -> rusqlite::Result<Workflow> {
    let (Word(id), Word(plan_id), revision, Json(plan)) = row.try_into()?;
    Ok(Workflow { id, plan_id, revision, plan })
}

impl Store {
    pub fn create_workflow(&self, plan: Arc<Plan>) -> Result<Workflow> {
        let (write, id) = (self.write()?, WorkflowId::fresh());
        let insert = format!("INSERT INTO workflows (id, created_at, touched) VALUES (?, ?, {NEXT_TOUCH})");
        write.execute(&insert, params![Word(id), Time(now())])?;
        let workflow = insert_plan(&write, id, plan)?;
        write.commit()?;
        Ok(workflow)
    }

    pub fn add_revision(&self, id: WorkflowId, plan: Arc<Plan>) -> Result<Workflow> {
        let write = self.write()?;
        touch(&write, id)?;
        let workflow = insert_plan(&write, id, plan)?;
        write.commit()?;
        Ok(workflow)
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
    pub fn named(&self, prefix: &str) -> Result<Vec<Named>> {
        // Every character of an id sorts before "~", so the range is the prefix and uses the indexes.
        let query = "SELECT id, NULL, NULL FROM workflows WHERE id >= ?1 AND id < ?1 || '~'
                     UNION ALL SELECT workflow, id, NULL FROM plans WHERE id >= ?1 AND id < ?1 || '~'
                     UNION ALL SELECT workflow, NULL, id FROM runs WHERE id >= ?1 AND id < ?1 || '~'
                     LIMIT 6";
        let named = |row: &Row| {
            Ok(match row.try_into()? {
                (Word(workflow), Some(Word(plan)), _) => Named::Plan(workflow, plan),
                (Word(workflow), None, Some(Word(run))) => Named::Run(workflow, run),
                (Word(workflow), None, None) => Named::Workflow(workflow),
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

    pub fn delete_workflow(&self, id: WorkflowId) -> Result<()> {
        let runs = self.runs_of(id)?;
        self.db.execute("DELETE FROM workflows WHERE id = ?", [Word(id)])?;
        runs.iter().for_each(|run| self.forget_lock(run.id));
        Ok(())
    }

    /// Makes it the workflow that `last` names.
    pub fn touch(&self, id: WorkflowId) -> Result<()> {
        let write = self.write()?;
        touch(&write, id)?;
        Ok(write.commit()?)
    }

    pub fn unsent(&self) -> Result<Unsent> {
        let unsent =
            |row: &Row| Ok(Unsent { text: row.get(0)?, workflow: row.get::<_, Option<_>>(1)?.map(|Word(id)| id) });
        Ok(self.db.query_row("SELECT text, workflow FROM unsent", [], unsent).optional()?.unwrap_or_default())
    }

    pub fn keep_unsent(&self, Unsent { text, workflow }: &Unsent) -> Result<()> {
        self.db.execute(
            "REPLACE INTO unsent VALUES (1, ?, (SELECT id FROM workflows WHERE id = ?))",
            params![text, workflow.map(Word)],
        )?;
        Ok(())
    }
}
