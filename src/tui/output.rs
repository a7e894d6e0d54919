//! A task's output: followed as it grows, drawn with its colours, scrolled and searched.

use std::collections::VecDeque;

use ansi_to_tui::IntoText;
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};

use super::action::Motion;
use super::overlay::Reply;
use super::session::Session;
use super::theme;
use super::widgets::{line, muted, panel, put_all, scrollbar, wrap};
use crate::plan::{RunId, TaskIx};
use crate::run::AttemptId;
use crate::service::{Result, Service};
use crate::text;

/// A longer line is held in pieces, so that drawing one screen never reads megabytes.
const LONGEST_LINE_BYTES: usize = 2000;
const MOST_LINES: usize = 200_000;
const MOST_CARRIED_BYTES: usize = 64;

#[derive(Default)]
pub struct OutputLog {
    of: Option<(RunId, AttemptId)>,
    read_up_to: u64,
    /// Each begins with the colours that were in force before it.
    lines: VecDeque<String>,
    unfinished: Vec<u8>,
    colours: String,
}

impl OutputLog {
    /// Reads what is new of an attempt of the task: its latest, or one that many before it.
    pub fn follow(&mut self, service: &Service, session: &Session, task: TaskIx, attempts_back: u32) -> Result<()> {
        let mut attempt = session.run().attempt(task);
        attempt.number = attempt.number.saturating_sub(attempts_back).max(1);
        let number = attempt.number;
        let of = Some((session.journal.id(), attempt));
        if self.of != of {
            *self = Self { of, ..Self::default() };
        }
        for chunk in service.output(&session.journal, session.run(), task, number, self.read_up_to)?.0 {
            if chunk.position > self.read_up_to {
                self.take(crate::store::cut_mark(chunk.position - self.read_up_to).as_bytes());
            }
            self.take(&chunk.bytes);
            self.read_up_to = chunk.end();
        }
        Ok(())
    }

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

    fn matches(&self, place: usize, query: &str) -> bool {
        !query.is_empty() && text::without_codes(&self.raw(place)).to_lowercase().contains(query)
    }

    fn rows(&self, place: usize, width: u16) -> Vec<Line<'static>> {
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

#[derive(Default)]
pub struct OutputView {
    pub attempts_back: u32,
    /// The line after the last that is shown; `None` follows the end.
    end: Option<usize>,
    query: String,
    searching: bool,
    /// The lines of the log, the rows of the screen and the attempts of the task, as last drawn.
    drawn: (usize, usize, u32),
}

impl OutputView {
    pub fn scroll(&mut self, motion: Motion) {
        let (lines, rows, _) = self.drawn;
        let end = motion.from(self.end.unwrap_or(lines), lines, rows).max(rows.min(lines));
        self.end = (end < lines).then_some(end);
    }

    pub fn hints(&self) -> Vec<(&'static str, String)> {
        if self.searching {
            return vec![("/", format!("{}▏", self.query)), ("enter", "find".into()), ("esc", "cancel".into())];
        }
        let hints = [
            ("esc", "close", true),
            ("↑↓", "scroll", true),
            ("G", "follow", self.end.is_some()),
            ("/", "search", true),
            ("n N", "earlier, later match", !self.query.is_empty()),
            ("←→", "attempts", self.drawn.2 > 1),
        ];
        hints.into_iter().filter(|(_, _, applies)| *applies).map(|(key, does, _)| (key, does.into())).collect()
    }

    pub fn key(&mut self, key: KeyEvent, name: &str, log: &OutputLog) -> Reply {
        let end = self.end.unwrap_or(log.len()).min(log.len());
        let (query, found) = (self.query.to_lowercase(), |place: Option<usize>| place.map(|place| place + 1));
        let matching = |place: &usize| log.matches(*place, &query);
        match (self.searching, key.code, name) {
            (true, KeyCode::Char(letter), _) => self.query.push(letter),
            (true, KeyCode::Backspace, _) => _ = self.query.pop(),
            (true, KeyCode::Esc, _) => (self.searching, self.query) = (false, String::new()),
            (true, KeyCode::Enter, _) => {
                self.searching = false;
                self.end = found((0..end).rfind(matching).or_else(|| (end..log.len()).find(matching))).or(self.end);
            }
            (true, ..) => {}
            (_, _, "esc" | "q" | "o") => return Reply::Close,
            (_, _, "/") => (self.searching, self.query) = (true, String::new()),
            (_, _, "n") => self.end = found((0..end.saturating_sub(1)).rfind(matching)).or(self.end),
            (_, _, "N") => self.end = found((end..log.len()).find(matching)).or(self.end),
            (_, _, "←" | "h") => {
                (self.attempts_back, self.end) = ((self.attempts_back + 1).min(self.drawn.2.saturating_sub(1)), None)
            }
            (_, _, "→" | "l") => (self.attempts_back, self.end) = (self.attempts_back.saturating_sub(1), None),
            _ => Motion::of_key(name).into_iter().for_each(|motion| self.scroll(motion)),
        }
        Reply::Stay
    }

    pub fn render(&mut self, log: &OutputLog, label: &str, attempts: u32, area: Rect, buf: &mut Buffer) {
        Clear.render(area, buf);
        let attempt = attempts.saturating_sub(self.attempts_back);
        let inner = panel(&format!("Output of {label} · attempt {attempt} of {attempts}"), theme::ACCENT, area, buf);
        let height = usize::from(inner.height);
        self.drawn = (log.len(), height, attempts);
        let mut end = self.end.unwrap_or(log.len()).min(log.len());
        let mut rows = log.tail(end, inner.width, height, &self.query.to_lowercase());
        // Near the start, later lines fill the screen.
        while rows.len() < height && end < log.len() {
            end += 1;
            rows.extend(log.tail(end, inner.width, log.rows(end - 1, inner.width).len(), &self.query.to_lowercase()));
        }
        if rows.is_empty() {
            rows.push(line([muted("No output.")]));
        }
        put_all(&rows, inner, buf);
        scrollbar(&(end.saturating_sub(height)..end), log.len(), Rect { width: inner.width + 2, ..inner }, buf);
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
