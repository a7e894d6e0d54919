//! How a revision is stored: as a diff from the one before it, or whole.
//!
//! A revision is stored whole once the diffs since the last whole one are as large as that one. So storage grows with
//! the changes, and reading any revision reads about two plans' worth at most.

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};

use super::columns::{Json, Text, Time, integer, to_json, unsigned};
use super::{Attribution, Result, StoreError};
use crate::plan::{Draft, PlanDiff, PlanId, StageNumber, StagedDraft, WorkflowId};

pub struct Header {
    pub id: PlanId,
    pub workflow: WorkflowId,
    /// `None` for a plan that format 1 held only inside an event or a request.
    pub number: Option<u32>,
    pub recorded_at: Timestamp,
    pub stage_count: usize,
    pub task_count: usize,
}

/// As JSON.
pub enum Body {
    Diff(String),
    Whole { stages: String, draft: String },
}

pub struct Revision {
    pub workflow: WorkflowId,
    /// 0 if it has none.
    pub number: u32,
    pub chain: Chain,
}

/// The plan that a whole revision and the diffs after it give.
pub struct Chain {
    pub plan: StagedDraft,
    /// How many more bytes of diffs may follow before the next whole revision.
    pub room: usize,
}

impl Body {
    pub fn whole(draft: &Draft, stages: &[StageNumber]) -> rusqlite::Result<Self> {
        Ok(Self::Whole { stages: to_json(&stages)?, draft: to_json(draft)? })
    }

    pub fn after(Chain { plan, room }: &Chain, draft: &Draft, stages: &[StageNumber]) -> rusqlite::Result<Self> {
        let diff = to_json(&PlanDiff::between((&plan.draft, &plan.stages), (draft, stages)))?;
        if diff.len() < *room { Ok(Self::Diff(diff)) } else { Self::whole(draft, stages) }
    }
}

pub fn insert(db: &Connection, header: &Header, attribution: &Attribution, body: &Body) -> rusqlite::Result<()> {
    let (diff, stages, draft) = match body {
        Body::Diff(diff) => (Some(diff), None, None),
        Body::Whole { stages, draft } => (None, Some(stages), Some(draft)),
    };
    let values = params![
        Text(header.id),
        Text(header.workflow),
        header.number,
        Time(header.recorded_at),
        attribution.author,
        attribution.happened_at.map(Time),
        attribution.reason,
        integer(header.stage_count),
        integer(header.task_count),
        diff,
        stages,
        draft,
    ];
    db.prepare_cached("INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(values).map(drop)
}

/// An event or a request that refers to a missing revision could never be read back.
pub fn require_stored(db: &Connection, id: PlanId) -> Result<()> {
    match db.prepare_cached("SELECT 1 FROM revisions WHERE id = ?")?.exists([Text(id)])? {
        true => Ok(()),
        false => Err(StoreError::Unusable(format!("it has no revision {} to move the run to", id.short()))),
    }
}

pub fn read(db: &Connection, id: PlanId) -> Result<Revision> {
    let query = "SELECT r.workflow, coalesce(r.number, 0), whole.id, whole.stages, whole.draft
                 FROM revisions r LEFT JOIN revisions whole ON whole.id = iif(r.diff IS NULL, r.id, (
                     SELECT id FROM revisions WHERE workflow = r.workflow AND number < r.number AND diff IS NULL
                     ORDER BY number DESC LIMIT 1))
                 WHERE r.id = ?";
    let whole = |row: &Row| {
        let (Text(workflow), number, Text(whole_id), Json(stages), Json(draft)) = row.try_into()?;
        let chain = Chain { plan: StagedDraft { draft, stages }, room: text_bytes(row, 4)? };
        Ok((whole_id, Revision { workflow, number, chain }))
    };
    let (whole_id, mut revision) = db.prepare_cached(query)?.query_row([Text(id)], whole)?;
    if whole_id != id {
        let (diffs, bytes) = diffs_between(db, whole_id, id)?.ok_or_else(damaged)?;
        let Chain { plan, room } = revision.chain;
        revision.chain = Chain { plan: plan.with(&diffs), room: room.saturating_sub(bytes) };
    }
    let StagedDraft { draft, stages } = &revision.chain.plan;
    if stages.len() == draft.tasks.len() { Ok(revision) } else { Err(damaged()) }
}

/// The diffs that lead from one revision to a later one, and their size. `None` unless every step is stored as a diff.
pub fn diffs_between(db: &Connection, from: PlanId, to: PlanId) -> Result<Option<(Vec<PlanDiff>, usize)>> {
    let query = "SELECT step.task_count, step.diff
                 FROM revisions earlier, revisions later, revisions step
                 WHERE earlier.id = ? AND later.id = ? AND later.workflow = earlier.workflow
                   AND step.workflow = earlier.workflow AND step.number BETWEEN earlier.number AND later.number
                 ORDER BY step.number";
    let mut statement = db.prepare_cached(query)?;
    let mut rows = statement.query([Text(from), Text(to)])?;
    let Some(first) = rows.next()? else { return Ok(None) };
    let (mut diffs, mut bytes, mut task_count) = (Vec::new(), 0, unsigned(first, 0)?);
    while let Some(row) = rows.next()? {
        let Some(Json::<PlanDiff>(diff)) = row.get(1)? else { return Ok(None) };
        let stored_count: usize = unsigned(row, 0)?;
        task_count = diff.task_count_after(task_count).filter(|&count| count == stored_count).ok_or_else(damaged)?;
        bytes += text_bytes(row, 1)?;
        diffs.push(diff);
    }
    Ok(Some((diffs, bytes)))
}

fn text_bytes(row: &Row, column: usize) -> rusqlite::Result<usize> {
    Ok(row.get_ref(column)?.as_bytes().map_or(0, <[u8]>::len))
}

fn damaged() -> StoreError {
    StoreError::Corrupt("the parts of a revision do not fit together".into())
}
