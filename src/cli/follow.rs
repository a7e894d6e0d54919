//! Printing what a run adds as it goes: `pde log --follow`, and tasks' output for `--show-output`.

use std::time::Duration;

use super::console::Console;
use super::line::Line;
use super::{style, view};
use crate::plan::TaskId;
use crate::run::{AttemptId, Progress, Status, UNDO_MARK};
use crate::service::{HistoryFormatter, OpenRun, Result, Service};
use crate::text;

const POLL: Duration = Duration::from_millis(40);
/// A longer line is printed in pieces.
const LONGEST_LINE_BYTES: usize = 64 << 10;

/// Calls `print` after each look at the run, until it says that it is done or the run stands still.
pub fn while_running(
    service: &Service,
    open: &mut OpenRun,
    mut print: impl FnMut(&OpenRun) -> Result<bool>,
) -> Result<()> {
    while !print(open)? && open.status() == Status::Running {
        std::thread::sleep(POLL);
        service.observe(open)?;
    }
    Ok(())
}

pub fn history(out: &mut Console, service: &Service, open: &mut OpenRun) -> Result<()> {
    let mut formatter = HistoryFormatter::after(open, 0);
    while_running(service, open, |open| {
        while let Some(line) = formatter.next_line(open) {
            view::event(out, &line);
        }
        Ok(out.is_closed())
    })
}

/// From the task's latest attempt on, until the task has an outcome.
pub fn output(out: &mut Console, service: &Service, open: &mut OpenRun, task: &TaskId) -> Result<()> {
    let latest = |open: &OpenRun| open.run().plan().find(task.as_str()).map(|task| (open.run().attempt(task), task));
    let Some((first, _)) = latest(open) else { return Ok(()) };
    let mut tail = Tail::of(AttemptId { number: first.number.max(1), ..first });
    while_running(service, open, |open| {
        let Some((latest, task)) = latest(open) else { return Ok(true) };
        while tail.attempt.number < latest.number {
            out.exactly(&tail.read(service, open, true)?);
            tail = Tail::of(AttemptId { number: tail.attempt.number + 1, ..latest.clone() });
        }
        let has_ended = !matches!(open.run().task(task).progress, Progress::Pending | Progress::Running);
        out.exactly(&tail.read(service, open, has_ended || open.status() != Status::Running)?);
        Ok(out.is_closed() || has_ended)
    })
}

/// Reads an attempt's output in whole lines, so that no character or escape code is cut.
pub struct Tail {
    pub attempt: AttemptId,
    read_up_to: u64,
    unfinished: Vec<u8>,
    /// Its task's own output comes first, and is passed over.
    is_before_undo: bool,
}

impl Tail {
    pub fn of(attempt: AttemptId) -> Self {
        Self { attempt, read_up_to: 0, unfinished: Vec::new(), is_before_undo: false }
    }

    pub fn of_undo(attempt: AttemptId) -> Self {
        Self { is_before_undo: true, ..Self::of(attempt) }
    }

    /// What is new. With `has_ended`, a last line needs no line break.
    fn read(&mut self, service: &Service, open: &OpenRun, has_ended: bool) -> Result<Vec<u8>> {
        let piece = service.read_output(open.id(), &self.attempt, self.read_up_to)?;
        self.read_up_to = piece.end;
        self.unfinished.extend(piece.bytes);
        if self.is_before_undo {
            let Some(mark) = memchr::memmem::rfind(&self.unfinished, UNDO_MARK) else { return Ok(Vec::new()) };
            self.unfinished.drain(..mark + UNDO_MARK.len());
            self.is_before_undo = false;
        }
        let whole = match has_ended || self.unfinished.len() > LONGEST_LINE_BYTES {
            true => self.unfinished.len(),
            false => memchr::memrchr(b'\n', &self.unfinished).map_or(0, |last| last + 1),
        };
        Ok(self.unfinished.drain(..whole).collect())
    }

    /// Each new line after the task's id, which also keeps a CI service from taking the line as a command of its own.
    pub fn print(&mut self, out: &mut Console, service: &Service, open: &OpenRun, has_ended: bool) {
        let bytes = self.read(service, open, has_ended).unwrap_or_default();
        for line in text::text_and_colours(&String::from_utf8_lossy(&bytes), false).lines() {
            out.erase_block();
            out.line(
                Line::of(style::MUTED, format!("{:>9} │ ", self.attempt.task.short()))
                    .plain(line.replace('\t', "    ")),
            );
        }
    }
}
