//! What tasks wrote, byte for byte.

use std::ops::Range;

use rusqlite::{Connection, Row, Transaction, params};

use super::columns::{Text, integer, unsigned};
use super::{Result, Store};
use crate::plan::RunId;
use crate::run::{AttemptId, Stream};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// The offset of its first byte in all that the attempt wrote to both streams.
    pub position: u64,
    /// The offset of its first byte in its own stream.
    pub offset: u64,
    pub stream: Stream,
    pub bytes: Vec<u8>,
}

/// What is kept of one attempt's output. A gap between chunks is a cut.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output(pub Vec<Chunk>);

#[derive(Clone)]
pub(super) enum OutputChange {
    Add(Chunk),
    /// Drops the stream's chunks that begin in this range.
    Cut(Stream, Range<u64>),
    /// A report's output. It replaces the standard output, and follows what the task's checks printed.
    Reported(Vec<u8>),
    /// Goes after all that is stored, as standard error, so it is no part of the result.
    Logged(Vec<u8>),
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
        joined(self.0.iter().map(|chunk| (chunk.position, chunk)))
    }

    /// What later tasks and checkpoints see.
    pub fn stdout(&self) -> Vec<u8> {
        joined(self.0.iter().filter(|chunk| chunk.stream == Stream::Stdout).map(|chunk| (chunk.offset, chunk)))
    }
}

fn joined<'a>(chunks: impl Iterator<Item = (u64, &'a Chunk)>) -> Vec<u8> {
    let (mut bytes, mut expected) = (Vec::new(), 0);
    for (start, chunk) in chunks {
        if start > expected {
            bytes.extend(cut_mark(start - expected).bytes());
        }
        bytes.extend(&chunk.bytes);
        expected = start.saturating_add(chunk.bytes.len() as u64);
    }
    bytes
}

impl OutputChange {
    /// `run` is the key of the run with that `id`.
    pub fn write(&self, write: &Transaction, id: RunId, run: i64, attempt: &AttemptId) -> Result<()> {
        let (task, number) = (attempt.task.as_str(), attempt.number);
        match self {
            Self::Add(Chunk { position, offset, stream, bytes }) => {
                let values =
                    params![run, task, number, integer(*position), integer(*offset), *stream == Stream::Stderr, bytes];
                write.prepare_cached("REPLACE INTO outputs VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(values)?;
            }
            Self::Cut(stream, range) => {
                let query = "DELETE FROM outputs WHERE run = ? AND task = ? AND attempt = ?
                             AND position >= ? AND position < ? AND is_stderr = ?";
                let values =
                    params![run, task, number, integer(range.start), integer(range.end), *stream == Stream::Stderr];
                write.prepare_cached(query)?.execute(values)?;
            }
            Self::Logged(bytes) => {
                let position = end_of(write, id, attempt)?;
                let chunk = Chunk { position, offset: position, stream: Stream::Stderr, bytes: bytes.clone() };
                Self::Add(chunk).write(write, id, run, attempt)?;
            }
            Self::Reported(bytes) => {
                Self::Cut(Stream::Stdout, 0..i64::MAX as u64).write(write, id, run, attempt)?;
                let position = end_of(write, id, attempt)?;
                let chunk = Chunk { position, offset: 0, stream: Stream::Stdout, bytes: bytes.clone() };
                Self::Add(chunk).write(write, id, run, attempt)?;
            }
        }
        Ok(())
    }
}

fn end_of(db: &Connection, run: RunId, attempt: &AttemptId) -> Result<u64> {
    let query = "SELECT coalesce((SELECT position + length(bytes) FROM outputs
                 WHERE run = (SELECT key FROM runs WHERE id = ?) AND task = ? AND attempt = ?
                 ORDER BY position DESC LIMIT 1), 0)";
    let values = params![Text(run), attempt.task.as_str(), attempt.number];
    Ok(db.prepare_cached(query)?.query_row(values, |row| unsigned(row, 0))?)
}

impl Store {
    /// The chunks that begin at or after `from`.
    pub fn output(&self, run: RunId, attempt: &AttemptId, from: u64) -> Result<Output> {
        let query = "SELECT position, is_stderr, bytes, stream_offset FROM outputs
                     WHERE run = (SELECT key FROM runs WHERE id = ?) AND task = ? AND attempt = ? AND position >= ?
                     ORDER BY position";
        let chunk = |row: &Row| {
            let stream = if row.get(1)? { Stream::Stderr } else { Stream::Stdout };
            Ok(Chunk { position: unsigned(row, 0)?, offset: unsigned(row, 3)?, stream, bytes: row.get(2)? })
        };
        let mut statement = self.db.prepare_cached(query)?;
        let chunks =
            statement.query_map(params![Text(run), attempt.task.as_str(), attempt.number, integer(from)], chunk)?;
        Ok(Output(chunks.collect::<rusqlite::Result<_>>()?))
    }

    /// The ends of the attempt's last few chunks, joined.
    pub fn output_tail(&self, run: RunId, attempt: &AttemptId) -> Result<Vec<u8>> {
        let query = "SELECT substr(bytes, -2000) FROM outputs WHERE run = (SELECT key FROM runs WHERE id = ?)
                     AND task = ? AND attempt = ? ORDER BY position DESC LIMIT 4";
        let mut statement = self.db.prepare_cached(query)?;
        let ends = statement.query_map(params![Text(run), attempt.task.as_str(), attempt.number], |row| row.get(0))?;
        let ends: Vec<Option<Vec<u8>>> = ends.collect::<rusqlite::Result<_>>()?;
        Ok(ends.into_iter().rev().flatten().flatten().collect())
    }

    /// The position after the attempt's last stored byte.
    pub fn output_end(&self, run: RunId, attempt: &AttemptId) -> Result<u64> {
        end_of(&self.db, run, attempt)
    }
}
