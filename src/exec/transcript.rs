//! What an attempt writes, on its way to the journal. Of each stream the head and the tail are kept.

use std::collections::VecDeque;
use std::ops::Range;

use crate::run::{AttemptId, Stream};
use crate::store::{Chunk, Journal};

pub const HEAD_BYTES: u64 = 2 << 20;
pub const TAIL_BYTES: u64 = 2 << 20;
const CHUNK_BYTES: usize = 32 << 10;
/// Bounds the memory that a trickle of single bytes takes.
const TAIL_CHUNKS: usize = 100_000;

pub struct Transcript {
    attempt: AttemptId,
    position: u64,
    stdout: StreamBuffer,
    stderr: StreamBuffer,
}

/// What is kept of one stream.
#[derive(Default)]
struct StreamBuffer {
    written: u64,
    unsaved_head: Vec<Chunk>,
    /// The positions of the tail's stored chunks, oldest first.
    saved_tail: VecDeque<Range<u64>>,
    unsaved_tail: VecDeque<Chunk>,
    tail_bytes: u64,
    /// Stored chunks that have fallen out of the tail.
    cut: Option<Range<u64>>,
}

impl Transcript {
    /// `position` is where the attempt's stored output ends.
    pub fn new(attempt: AttemptId, position: u64) -> Self {
        Self { attempt, position, stdout: StreamBuffer::default(), stderr: StreamBuffer::default() }
    }

    pub fn write(&mut self, stream: Stream, bytes: &[u8]) {
        let buffer = if stream == Stream::Stdout { &mut self.stdout } else { &mut self.stderr };
        for piece in bytes.chunks(CHUNK_BYTES) {
            buffer.add(Chunk { position: self.position, offset: buffer.written, stream, bytes: piece.to_vec() });
            self.position += piece.len() as u64;
        }
    }

    /// What is kept of a stream that was never saved, with a line where it was cut.
    #[cfg(feature = "temporal")]
    pub fn text_of(&self, stream: Stream) -> String {
        let buffer = if stream == Stream::Stdout { &self.stdout } else { &self.stderr };
        let chunks = buffer.unsaved_head.iter().chain(&buffer.unsaved_tail);
        let alone = chunks.map(|chunk| Chunk { position: chunk.offset, ..chunk.clone() });
        String::from_utf8_lossy(&crate::store::Output(alone.collect()).merged()).into_owned()
    }

    /// Moves what is new into the journal's next commit.
    pub fn save(&mut self, journal: &mut Journal) {
        for (stream, buffer) in [(Stream::Stdout, &mut self.stdout), (Stream::Stderr, &mut self.stderr)] {
            if let Some(range) = buffer.cut.take() {
                journal.cut_output(self.attempt.clone(), stream, range);
            }
            buffer.saved_tail.extend(buffer.unsaved_tail.iter().map(|chunk| chunk.position..chunk.end()));
            for chunk in buffer.unsaved_head.drain(..).chain(buffer.unsaved_tail.drain(..)) {
                journal.add_output(self.attempt.clone(), chunk);
            }
        }
    }
}

impl StreamBuffer {
    fn add(&mut self, chunk: Chunk) {
        let (in_head, length) = (self.written < HEAD_BYTES, chunk.bytes.len());
        self.written += length as u64;
        self.tail_bytes += if in_head { 0 } else { length as u64 };
        let last = if in_head { self.unsaved_head.last_mut() } else { self.unsaved_tail.back_mut() };
        match last.filter(|last| last.end() == chunk.position && last.bytes.len() + length <= CHUNK_BYTES) {
            Some(last) => last.bytes.extend(chunk.bytes),
            None if in_head => self.unsaved_head.push(chunk),
            None => self.unsaved_tail.push_back(chunk),
        }
        self.trim();
    }

    fn trim(&mut self) {
        let unsaved = |chunk: &Chunk| chunk.position..chunk.end();
        while let Some(oldest) = self.saved_tail.front().cloned().or_else(|| self.unsaved_tail.front().map(unsaved)) {
            let rest = self.tail_bytes - (oldest.end - oldest.start);
            if rest < TAIL_BYTES && self.saved_tail.len() + self.unsaved_tail.len() <= TAIL_CHUNKS {
                return;
            }
            self.tail_bytes = rest;
            match self.saved_tail.pop_front() {
                Some(_) => self.cut.get_or_insert(oldest.clone()).end = oldest.end,
                None => drop(self.unsaved_tail.pop_front()),
            }
        }
    }
}
