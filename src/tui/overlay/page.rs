//! Text to read, which may end in a question that only "y" answers.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Callback, Overlay, Paragraph, Response, centred, popup};
use crate::service::Result;
use crate::text;
use crate::tui::action::Motion;
use crate::tui::theme;
use crate::tui::widgets::{hint, line, put, put_all, scrollbar, span};
use crate::tui::workspace::Workspace;

const WIDEST: u16 = 96;

pub struct Page {
    title: String,
    style: Style,
    paragraphs: Vec<Paragraph>,
    /// What "y" does, in words and as a callback.
    question: Option<(String, Callback)>,
    /// What "e" does.
    change: Option<(&'static str, Callback)>,
    /// "y" is ignored until [`Self::mark_seen`].
    is_unseen: bool,
    /// The paragraphs at the width of the frame.
    wrapped: (u16, Vec<Line<'static>>),
    top: usize,
    frame: Rect,
    body: Rect,
}

impl From<Page> for Overlay {
    fn from(page: Page) -> Self {
        Self::Page(page)
    }
}

impl Page {
    pub fn new(title: impl Into<String>, paragraphs: impl IntoIterator<Item = Paragraph>) -> Self {
        let paragraphs = paragraphs.into_iter().collect();
        Self {
            title: title.into(),
            style: theme::accent(),
            paragraphs,
            question: None,
            change: None,
            wrapped: (0, Vec::new()),
            top: 0,
            is_unseen: false,
            frame: Rect::ZERO,
            body: Rect::ZERO,
        }
    }

    pub fn confirm(self, yes: impl Into<String>, then: impl FnOnce(&mut Workspace) -> Result<()> + 'static) -> Self {
        Self { style: theme::caution(), question: Some((yes.into(), Box::new(then))), ..self }
    }

    /// Offers to change what the question is about.
    pub fn or_change(self, words: &'static str, then: impl FnOnce(&mut Workspace) -> Result<()> + 'static) -> Self {
        Self { change: Some((words, Box::new(then))), ..self }
    }

    /// A "y" that was typed before the page was on the screen does not answer it.
    pub fn only_once_seen(self) -> Self {
        Self { is_unseen: true, ..self }
    }

    /// It was drawn while no key was waiting. A terminal that is too small for it does not count.
    pub fn mark_seen(&mut self) {
        self.is_unseen &= self.body.is_empty();
    }

    pub fn scroll(&mut self, motion: Motion) {
        let visible = self.body.height.into();
        self.top = motion.from(self.top, self.wrapped.1.len().saturating_sub(visible), visible);
    }

    pub fn hints(&self) -> Vec<(&'static str, String)> {
        let scroll = (self.wrapped.1.len() > self.body.height.into()).then(|| ("↑↓", "scroll".into()));
        let answers = match &self.question {
            Some((yes, _)) => vec![("y", yes.clone()), ("n", "cancel".into())],
            None => vec![("esc", "close".into())],
        };
        answers
            .into_iter()
            .chain(self.change.as_ref().map(|(words, _)| ("e", words.to_string())))
            .chain(scroll)
            .collect()
    }

    pub fn key(&mut self, name: &str) -> Response {
        match (name, &self.question) {
            ("y" | "Y", Some(_)) if !self.is_unseen => {
                self.question.take().map_or(Response::Stay, |(_, then)| Response::Do(then))
            }
            ("e", _) => self.change.take().map_or(Response::Stay, |(_, then)| Response::Do(then)),
            ("n" | "N", Some(_)) | ("esc" | "q", _) | ("enter" | "?" | "f1", None) => Response::Close,
            _ => {
                Motion::of_key(name).into_iter().for_each(|motion| self.scroll(motion));
                Response::Stay
            }
        }
    }

    pub fn click(&self, at: Position) -> Response {
        if self.frame.contains(at) { Response::Stay } else { Response::Close }
    }

    pub fn layout(&mut self, within: Rect) {
        let widest = self.paragraphs.iter().take(500).map(|paragraph| paragraph.line().width()).max().unwrap_or(0);
        let width = (widest.max(self.title.len()) + 4)
            .clamp(44, WIDEST.into())
            .min(within.width.saturating_sub(2).into()) as u16;
        if self.wrapped.0 != width {
            self.wrapped =
                (width, self.paragraphs.iter().flat_map(|paragraph| paragraph.rows(width.saturating_sub(4))).collect());
        }
        let (total, question_rows) = (self.wrapped.1.len(), if self.question.is_some() { 2 } else { 0 });
        let (frame, inner) = centred((width, total + question_rows), within);
        (self.frame, self.body) = (frame, Rect { height: inner.height.saturating_sub(question_rows as u16), ..inner });
        self.top = self.top.min(total.saturating_sub(self.body.height.into()));
    }

    pub fn draw(&self, within: Rect, buf: &mut Buffer) {
        let inner = popup(&self.title, self.style, self.frame, within, buf);
        let (total, body) = (self.wrapped.1.len(), self.body);
        let window = self.top..total.min(self.top + usize::from(body.height));
        put_all(&self.wrapped.1[window.clone()], body, buf);
        scrollbar(&window, total, Rect { width: body.width + 2, ..body }, buf);
        if let Some((yes, _)) = &self.question {
            let below = (window.end < total)
                .then(|| span(format!("↓ {} below", text::count(total - window.end, "more line")), theme::caution()));
            put(
                &line(hint("y", yes).into_iter().chain(hint("n", "cancel")).chain(below)),
                inner,
                usize::from(body.height) + 1,
                buf,
            );
        }
    }
}
