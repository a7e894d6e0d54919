//! What tasks wrote, byte for byte.

use std::ops::Range;

use rusqlite::{Row, Transaction, params};

use super::columns::{integer, natural};
use super::{Result, RunRecord, Store};
use crate::run::AttemptId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// Of its first byte, in all that the attempt wrote to both streams.
    pub position: u64,
    pub stream: Stream,
    pub bytes: Vec<u8>,
}

/// What is kept of one attempt's output. A gap between chunks is a cut.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output(pub Vec<Chunk>);

pub(super) enum OutputChange {
    Add(Chunk),
    /// Drops the chunks that begin in this range.
    Cut(Range<u64>),
}

/// The line that stands where bytes were not kept.
pub fn cut_mark(bytes: u64) -> String {
    format!("\n[pde: {bytes} bytes cut here]\n")
}

impl Chunk {
    pub fn end(&self) -> u64 {
        self.position.saturating_add(self.bytes.len() as u64)
    }
}

impl Output {
    /// Both streams as they were written, with a line wherever bytes were cut.
    pub fn merged(&self) -> Vec<u8> {
        self.joined(|_| true)
    }

    /// What later tasks and checkpoints see.
    pub fn stdout(&self) -> Vec<u8> {
        self.joined(|stream| stream == Stream::Stdout)
    }

    fn joined(&self, wanted: impl Fn(Stream) -> bool) -> Vec<u8> {
        let (mut bytes, mut expected) = (Vec::new(), 0);
        for chunk in &self.0 {
            if chunk.position > expected {
                bytes.extend(cut_mark(chunk.position - expected).bytes());
            }
            if wanted(chunk.stream) {
                bytes.extend(&chunk.bytes);
            }
            expected = chunk.end();
        }
        bytes
    }
}

impl OutputChange {
    pub fn write(&self, write: &Transaction, run: i64, attempt: &AttemptId) -> Result<()> {
        let (task, number) = (attempt.task.as_str(), attempt.number);
        match self {
            Self::Add(Chunk { position, stream, bytes }) => write
                .prepare_cached("REPLACE INTO outputs VALUES (?, ?, ?, ?, ?, ?)")?
                .execute(params![run, task, number, integer(*position), *stream == Stream::Stderr, bytes])?,
            Self::Cut(range) => write
                .prepare_cached(
                    "DELETE FROM outputs WHERE run = ? AND task = ? AND attempt = ? AND position >= ? AND position < ?",
                )?
                .execute(params![run, task, number, integer(range.start), integer(range.end)])?,
        };
        Ok(())
    }
}

impl Store {
    /// The chunks that begin at or after `from`.
    pub fn output(&self, run: &RunRecord, attempt: &AttemptId, from: u64) -> Result<Output> {
        let query = "SELECT position, is_stderr, bytes FROM outputs
                     WHERE run = ? AND task = ? AND attempt = ? AND position >= ? ORDER BY position";
        let chunk = |row: &Row| {
            let stream = if row.get(1)? { Stream::Stderr } else { Stream::Stdout };
            Ok(Chunk { position: natural(row, 0)?, stream, bytes: row.get(2)? })
        };
        let mut statement = self.db.prepare_cached(query)?;
        let chunks =
            statement.query_map(params![run.key, attempt.task.as_str(), attempt.number, integer(from)], chunk)?;
        Ok(Output(chunks.collect::<rusqlite::Result<_>>()?))
    }

    /// The position after the attempt's last stored byte.
    pub fn output_end(&self, run: &RunRecord, attempt: &AttemptId) -> Result<u64> {
        let query = "SELECT coalesce((SELECT position + length(bytes) FROM outputs
                     WHERE run = ? AND task = ? AND attempt = ? ORDER BY position DESC LIMIT 1), 0)";
        let values = params![run.key, attempt.task.as_str(), attempt.number];
        Ok(self.db.prepare_cached(query)?.query_row(values, |row| natural(row, 0))?)
    }
}
