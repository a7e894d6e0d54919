//! The part of the step from format 1 to format 2 that SQL cannot do.
//!
//! A row that does not parse is carried over as it is, so that one damaged workflow does not lock up the others.

use rusqlite::{Result, Row, Transaction, params};
use rusqlite_migration::HookResult;

use crate::plan::{Draft, PerTask, Plan, PlanId, StageId, StageNumber, StagedDraft, WorkflowId};
use crate::run::{Event, Request};
use crate::store::Attribution;
use crate::store::columns::{Json, Text, Time, now, unsigned};
use crate::store::events::REVISED;
use crate::store::requests::{StoredBatch, StoredRequest};
use crate::store::revisions::{self, Body, Chain, Header};

pub fn convert(db: &Transaction) -> HookResult {
    convert_plans(db)?;
    convert_events(db)?;
    convert_requests(db)?;
    Ok(db.execute_batch("DROP TABLE plans")?)
}

/// Format 1 stored no stages, and its journals name the ones that this rule gives. It must never change.
fn stages_of(plan: &Plan) -> Vec<StageNumber> {
    let mut stages = PerTask::filled(plan.len(), 0);
    for &task in plan.order() {
        let latest_input = plan.waits_for(task).iter().map(|link| stages[link.task]).max().unwrap_or(0);
        let StageNumber(direction) = StageId { lap: 1, direction: plan[task].direction }.into();
        stages[task] = latest_input + (4 + direction - latest_input % 4) % 4;
    }
    stages.values().copied().map(StageNumber).collect()
}

fn convert_plans(db: &Transaction) -> Result<()> {
    let query = "SELECT id, workflow, revision, created_at, stage_count, task_count, draft FROM plans
                 ORDER BY workflow, revision";
    let mut statement = db.prepare(query)?;
    let (mut rows, mut previous) = (statement.query([])?, None::<(WorkflowId, Chain)>);
    while let Some(row) = rows.next()? {
        let header = Header {
            id: row.get::<_, Text<_>>(0)?.0,
            workflow: row.get::<_, Text<_>>(1)?.0,
            number: row.get(2)?,
            recorded_at: row.get::<_, Time>(3)?.0,
            stage_count: unsigned(row, 4)?,
            task_count: unsigned(row, 5)?,
        };
        let base = previous.take().filter(|(workflow, _)| *workflow == header.workflow).map(|(_, chain)| chain);
        let Ok(Json::<Draft>(draft)) = row.get(6) else {
            let draft = String::from_utf8_lossy(row.get_ref(6)?.as_bytes().unwrap_or_default()).into_owned();
            revisions::insert(db, &header, &Attribution::default(), &Body::Whole { stages: "[]".into(), draft })?;
            continue;
        };
        let stages = stages_of(&draft.clone().into());
        let body = match &base {
            Some(base) => Body::after(base, &draft, &stages)?,
            None => Body::whole(&draft, &stages)?,
        };
        revisions::insert(db, &header, &Attribution::default(), &body)?;
        let room = match &body {
            Body::Diff(diff) => base.map_or(0, |base| base.room - diff.len()),
            Body::Whole { draft, .. } => draft.len(),
        };
        previous = Some((header.workflow, Chain { plan: StagedDraft { draft, stages }, room }));
    }
    Ok(())
}

fn convert_events(db: &Transaction) -> Result<()> {
    let keys = r#"SELECT run, seq, workflow FROM events JOIN runs ON key = run WHERE event GLOB '{"revised":*'"#;
    for (run, seq, Text(workflow)) in all::<(i64, i64, _)>(db, keys, |row| row.try_into())? {
        let query = "SELECT event FROM events WHERE run = ? AND seq = ?";
        if let Some(Json(Event::Revised(id, plan))) = db.query_row(query, [run, seq], |row| Ok(row.get(0).ok()))? {
            keep_plan(db, workflow, id, &plan)?;
            let update = "UPDATE events SET event = ?, revision = ? WHERE run = ? AND seq = ?";
            db.execute(update, params![REVISED, Text(id), run, seq])?;
        }
    }
    Ok(())
}

fn convert_requests(db: &Transaction) -> Result<()> {
    let keys = "SELECT requests.key, workflow FROM requests JOIN runs ON runs.key = run";
    for (key, Text(workflow)) in all::<(i64, _)>(db, keys, |row| row.try_into())? {
        let query = "SELECT batch FROM requests WHERE key = ?";
        let batch: Option<Json<StoredBatch<Request>>> = db.query_row(query, [key], |row| Ok(row.get(0).ok()))?;
        let Some(Json(StoredBatch { requests, output, shown_at, attribution })) = batch else { continue };
        for request in &requests {
            if let Request::Revise(id, plan) = request {
                keep_plan(db, workflow, *id, plan)?;
            }
        }
        let requests: Vec<StoredRequest> = requests.into_iter().map(Into::into).collect();
        let batch = StoredBatch { requests, output, shown_at, attribution };
        db.execute("UPDATE requests SET batch = ? WHERE key = ?", params![Json(batch), key])?;
    }
    Ok(())
}

/// Stores a plan that an event or a request held, unless it is a revision already.
fn keep_plan(db: &Transaction, workflow: WorkflowId, id: PlanId, plan: &Plan) -> Result<()> {
    if db.prepare_cached("SELECT 1 FROM revisions WHERE id = ?")?.exists([Text(id)])? {
        return Ok(());
    }
    let (stage_count, task_count) = (plan.stages().len(), plan.len());
    let header = Header { id, workflow, number: None, recorded_at: now(), stage_count, task_count };
    revisions::insert(db, &header, &Attribution::default(), &Body::whole(plan.draft(), &stages_of(plan))?)
}

/// Reads to the end first, since the caller changes the table.
fn all<T>(db: &Transaction, query: &str, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
    db.prepare(query)?.query_map([], read)?.collect()
}
