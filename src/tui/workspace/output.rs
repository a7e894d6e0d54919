//! The output of one attempt, followed as it grows and kept as lines with their colours.

use std::collections::VecDeque;

use ansi_to_tui::IntoText;
use ratatui::text::Line;

use super::Workspace;
use crate::plan::{RunId, TaskId};
use crate::run::AttemptId;
use crate::service::Service;
use crate::text;
use crate::tui::theme;
use crate::tui::widgets::wrap;
use crate::tui::worker::Urgency;

/// A longer line is held in pieces, so that drawing one screen never reads megabytes.
const LONGEST_LINE_BYTES: usize = 2000;
const MOST_LINES: usize = 200_000;
const MOST_CARRIED_BYTES: usize = 64;

/// The logs that are on the screen.
#[derive(Default)]
pub struct Outputs {
    logs: Vec<OutputLog>,
    empty: OutputLog,
}

impl Outputs {
    pub fn of(&self, task: &TaskId) -> &OutputLog {
        let is_its = |log: &&OutputLog| log.of.as_ref().is_some_and(|(_, attempt)| attempt.task == *task);
        self.logs.iter().find(is_its).unwrap_or(&self.empty)
    }

    /// The only one, while it fills the screen.
    pub fn first(&self) -> &OutputLog {
        self.logs.first().unwrap_or(&self.empty)
    }

    pub(super) fn mark_stale(&mut self) {
        self.logs.iter_mut().for_each(|log| log.is_stale = true);
    }
}

#[derive(Default)]
pub struct OutputLog {
    of: Option<(RunId, AttemptId)>,
    read_up_to: u64,
    /// More may have been written since it was last read.
    is_stale: bool,
    is_reading: bool,
    /// Each begins with the colours that were in force before it.
    lines: VecDeque<String>,
    unfinished: Vec<u8>,
    colours: String,
}

impl OutputLog {
    fn take(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let starts_character = byte & 0xc0 != 0x80;
            if byte == b'\n' || self.unfinished.len() >= LONGEST_LINE_BYTES + if starts_character { 0 } else { 4 } {
                self.finish_line();
            }
            if byte != b'\n' {
                self.unfinished.push(byte);
            }
        }
    }

    /// As a terminal would leave it: a carriage return starts the line again.
    fn current_line(&self) -> String {
        let written = String::from_utf8_lossy(&self.unfinished);
        self.colours.clone() + written.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default()
    }

    fn finish_line(&mut self) {
        let line = self.current_line();
        if line.contains('\x1b') {
            self.colours = Some(text::colours_left_on(&line))
                .filter(|codes| codes.len() <= MOST_CARRIED_BYTES)
                .unwrap_or_default();
        }
        if self.lines.len() == MOST_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
        self.unfinished.clear();
    }

    pub fn len(&self) -> usize {
        self.lines.len() + usize::from(!self.unfinished.is_empty())
    }

    fn raw(&self, place: usize) -> String {
        self.lines.get(place).cloned().unwrap_or_else(|| self.current_line())
    }

    pub fn matches(&self, place: usize, query: &str) -> bool {
        !query.is_empty() && text::without_codes(&self.raw(place)).to_lowercase().contains(query)
    }

    pub fn rows(&self, place: usize, width: u16) -> Vec<Line<'static>> {
        let safe = text::text_and_colours(&self.raw(place).replace('\t', "    "), true);
        wrap(safe.into_text().ok().and_then(|text| text.lines.into_iter().next()).unwrap_or_default(), width, 0)
    }

    /// The rows that fill `height`, ending with the line before `end`. Lines that match are lit.
    pub fn tail(&self, end: usize, width: u16, height: usize, query: &str) -> Vec<Line<'static>> {
        let lit = |place: usize| {
            let style = if self.matches(place, query) { theme::SELECTED } else { theme::PLAIN };
            self.rows(place, width).into_iter().rev().map(move |row| row.patch_style(style))
        };
        let mut rows: Vec<Line> = (0..end.min(self.len())).rev().flat_map(lit).take(height).collect();
        rows.reverse();
        rows
    }
}

impl Workspace {
    /// Keeps a log of each of these attempts, and has the worker read what is new of them.
    pub fn follow_outputs(&mut self, wanted: Vec<(RunId, AttemptId)>) {
        let logs = &mut self.outputs.logs;
        logs.retain(|log| log.of.as_ref().is_some_and(|of| wanted.contains(of)));
        for wanted in wanted {
            let place = logs.iter().position(|log| log.of.as_ref() == Some(&wanted)).unwrap_or_else(|| {
                logs.push(OutputLog { of: Some(wanted.clone()), is_stale: true, ..OutputLog::default() });
                logs.len() - 1
            });
            let log = &mut logs[place];
            if log.is_reading || !std::mem::take(&mut log.is_stale) {
                continue;
            }
            log.is_reading = true;
            let (from, (run, attempt)) = (log.read_up_to, wanted.clone());
            let read = move |service: &Service| service.read_output(run, &attempt, from);
            self.worker.submit(Urgency::Awaited, read, move |Self { outputs, .. }, piece| {
                let is_its = |log: &&mut OutputLog| (log.of.as_ref(), log.read_up_to) == (Some(&wanted), from);
                let Some(log) = outputs.logs.iter_mut().find(is_its) else { return Ok(false) };
                log.is_reading = false;
                let piece = piece?;
                log.take(&piece.bytes);
                log.read_up_to = piece.end;
                Ok(piece.end > from)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use ratatui::style::Color;

    use super::*;

    #[test]
    fn colours_carry_over_lines_and_other_codes_are_dropped() {
        let mut log = OutputLog::default();
        log.take(b"\x1b[2J\x1b[31mred\r\nstill\x1b[0m\n10%\r100%\n\xff end");
        let rows = log.tail(usize::MAX, 40, 10, "");
        assert_eq!(rows.iter().map(Line::to_string).collect::<Vec<_>>(), ["red", "still", "100%", "\u{fffd} end"]);
        assert_eq!(rows[1].spans[0].style.fg, Some(Color::Red));
        assert_ne!(rows[2].spans[0].style.fg, Some(Color::Red));
    }
}
