//! A task's output over the whole view: scrolled, searched, and stepped through its attempts.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};

use super::Response;
use crate::tui::action::Motion;
use crate::tui::theme;
use crate::tui::widgets::{line, muted, panel, put_all, scrollbar};
use crate::tui::workspace::OutputLog;

#[derive(Default)]
pub struct OutputViewer {
    pub attempts_back: u32,
    /// The line after the last that is shown; `None` follows the end.
    end: Option<usize>,
    query: String,
    searching: bool,
    area: Rect,
    /// How many lines the log has, and how many attempts the task.
    lines: usize,
    attempts: u32,
}

impl OutputViewer {
    pub fn scroll(&mut self, motion: Motion) {
        let (lines, rows) = (self.lines, usize::from(self.area.height.saturating_sub(2)));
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
            ("←→", "attempts", self.attempts > 1),
        ];
        hints.into_iter().filter(|(_, _, applies)| *applies).map(|(key, does, _)| (key, does.into())).collect()
    }

    pub fn key(&mut self, key: KeyEvent, name: &str, log: &OutputLog) -> Response {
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
            (_, _, "esc" | "q" | "o") => return Response::Close,
            (_, _, "/") => (self.searching, self.query) = (true, String::new()),
            (_, _, "n") => self.end = found((0..end.saturating_sub(1)).rfind(matching)).or(self.end),
            (_, _, "N") => self.end = found((end..log.len()).find(matching)).or(self.end),
            (_, _, "←" | "h") => {
                (self.attempts_back, self.end) = ((self.attempts_back + 1).min(self.attempts.saturating_sub(1)), None)
            }
            (_, _, "→" | "l") => (self.attempts_back, self.end) = (self.attempts_back.saturating_sub(1), None),
            _ => Motion::of_key(name).into_iter().for_each(|motion| self.scroll(motion)),
        }
        Response::Stay
    }

    pub fn layout(&mut self, log: &OutputLog, attempts: u32, area: Rect) {
        (self.area, self.lines, self.attempts) = (area, log.len(), attempts);
    }

    pub fn draw(&self, log: &OutputLog, label: &str, buf: &mut Buffer) {
        let (area, attempts) = (self.area, self.attempts);
        Clear.render(area, buf);
        let attempt = attempts.saturating_sub(self.attempts_back);
        let inner = panel(&format!("Output of {label} · attempt {attempt} of {attempts}"), theme::accent(), area, buf);
        let height = usize::from(inner.height);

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
