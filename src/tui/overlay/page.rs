//! Text to read, which may end in a question that only "y" answers.

use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Deed, Overlay, Reply, popup};
use crate::service::Result;
use crate::text;
use crate::tui::action::Motion;
use crate::tui::app::App;
use crate::tui::theme;
use crate::tui::widgets::{hint, line, muted, plain, put, put_all, scrollbar, span, wrap};

const WIDEST: u16 = 96;
const LABEL_WIDTH: u16 = 11;

/// A line that wraps under itself.
#[derive(Clone, Default)]
pub struct Paragraph {
    line: Line<'static>,
    hang: u16,
}

pub struct Page {
    title: String,
    style: Style,
    paragraphs: Vec<Paragraph>,
    /// What "y" does, in words and in deed.
    question: Option<(String, Deed)>,
    /// The paragraphs at the width that was last drawn.
    wrapped: (u16, Vec<Line<'static>>),
    top: usize,
    drawn: (Rect, usize),
}

impl Paragraph {
    pub fn new(hang: u16, spans: impl IntoIterator<Item = Span<'static>>) -> Self {
        Self { line: line(spans), hang }
    }

    pub fn text(words: impl AsRef<str>) -> Self {
        Self::new(0, [plain(words)])
    }

    /// A value beside its label.
    pub fn field(label: &str, value: impl IntoIterator<Item = Span<'static>>) -> Self {
        Self::new(LABEL_WIDTH, std::iter::once(muted(text::fit(label, LABEL_WIDTH.into()))).chain(value))
    }

    pub fn line(&self) -> &Line<'static> {
        &self.line
    }

    pub fn rows(&self, width: u16) -> Vec<Line<'static>> {
        wrap(self.line.clone(), width, self.hang)
    }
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
            style: theme::ACCENT,
            paragraphs,
            question: None,
            wrapped: (0, Vec::new()),
            top: 0,
            drawn: (Rect::ZERO, 0),
        }
    }

    pub fn confirm(self, yes: impl Into<String>, deed: impl Fn(&mut App) -> Result<()> + 'static) -> Self {
        Self { style: theme::CAUTION, question: Some((yes.into(), Rc::new(deed))), ..self }
    }

    pub fn scroll(&mut self, motion: Motion) {
        let visible = self.drawn.1;
        self.top = motion.from(self.top, self.wrapped.1.len().saturating_sub(visible), visible);
    }

    pub fn hints(&self) -> Vec<(&'static str, String)> {
        let scroll = (self.wrapped.1.len() > self.drawn.1).then(|| ("↑↓", "scroll".into()));
        let answers = match &self.question {
            Some((yes, _)) => vec![("y", yes.clone()), ("n", "cancel".into())],
            None => vec![("esc", "close".into())],
        };
        answers.into_iter().chain(scroll).collect()
    }

    pub fn key(&mut self, name: &str) -> Reply {
        match (name, &self.question) {
            ("y" | "Y", Some((_, deed))) => Reply::Do(deed.clone()),
            ("n" | "N", Some(_)) | ("esc" | "q", _) | ("enter" | "?" | "f1", None) => Reply::Close,
            _ => {
                Motion::of_key(name).into_iter().for_each(|motion| self.scroll(motion));
                Reply::Stay
            }
        }
    }

    pub fn click(&self, at: Position) -> Reply {
        if self.drawn.0.contains(at) { Reply::Stay } else { Reply::Close }
    }

    pub fn render(&mut self, within: Rect, buf: &mut Buffer) {
        let widest = self.paragraphs.iter().take(500).map(|paragraph| paragraph.line.width()).max().unwrap_or(0);
        let width = (widest.max(self.title.len()) + 4)
            .clamp(44, WIDEST.into())
            .min(within.width.saturating_sub(2).into()) as u16;
        if self.wrapped.0 != width {
            self.wrapped =
                (width, self.paragraphs.iter().flat_map(|paragraph| paragraph.rows(width.saturating_sub(4))).collect());
        }
        let (total, question_rows) = (self.wrapped.1.len(), if self.question.is_some() { 2 } else { 0 });
        let (frame, inner) = popup(&self.title, self.style, (width, total + question_rows), within, buf);
        let body = Rect { height: inner.height.saturating_sub(question_rows as u16), ..inner };
        self.drawn = (frame, body.height.into());
        self.top = self.top.min(total.saturating_sub(body.height.into()));
        let window = self.top..total.min(self.top + usize::from(body.height));
        put_all(&self.wrapped.1[window.clone()], body, buf);
        scrollbar(&window, total, Rect { width: body.width + 2, ..body }, buf);
        if let Some((yes, _)) = &self.question {
            let below = (window.end < total)
                .then(|| span(format!("↓ {} below", text::count(total - window.end, "more line")), theme::CAUTION));
            put(
                &line(hint("y", yes).into_iter().chain(hint("n", "cancel")).chain(below)),
                inner,
                usize::from(body.height) + 1,
                buf,
            );
        }
    }
}
