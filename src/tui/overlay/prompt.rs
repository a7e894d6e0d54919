//! A question with a typed answer. An answer that is refused stays, with the reason, to be mended.

use std::rc::Rc;

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::widgets::{Clear, Widget};
use ratatui_textarea::{TextArea, WrapMode};

use super::{Overlay, popup};
use crate::service::{Error, Result};
use crate::tui::app::App;
use crate::tui::editor::{cursor_in, editable, plain_text_area};
use crate::tui::theme;
use crate::tui::widgets::{line, muted, put, put_all, span, wrap};

const WIDEST: u16 = 76;

type Answered = Rc<dyn Fn(&mut App, &str) -> Result<()>>;

enum Purpose {
    Ask(Answered),
    /// Typed at the foot of the screen, and applied at every key.
    Search(fn(&mut App, &str)),
}

pub struct Prompt {
    pub title: String,
    help: String,
    field: TextArea<'static>,
    problem: Option<Error>,
    purpose: Purpose,
}

impl From<Prompt> for Overlay {
    fn from(prompt: Prompt) -> Self {
        Self::Prompt(Box::new(prompt))
    }
}

impl Prompt {
    pub fn new(
        title: impl Into<String>,
        help: impl Into<String>,
        answered: impl Fn(&mut App, &str) -> Result<()> + 'static,
    ) -> Self {
        let mut field = plain_text_area();
        field.set_wrap_mode(WrapMode::Glyph);
        Self { title: title.into(), help: help.into(), field, problem: None, purpose: Purpose::Ask(Rc::new(answered)) }
    }

    pub fn search(apply: fn(&mut App, &str)) -> Self {
        Self {
            title: String::new(),
            help: String::new(),
            field: plain_text_area(),
            problem: None,
            purpose: Purpose::Search(apply),
        }
    }

    /// Begins with text to be corrected.
    pub fn with(mut self, text: &str) -> Self {
        self.field.insert_str(editable(text));
        self
    }

    /// Begins with a value that typing replaces.
    pub fn replacing(self, text: &str) -> Self {
        let mut prompt = self.with(text);
        prompt.field.select_all();
        prompt
    }

    pub fn insert(&mut self, text: &str) {
        self.field.insert_str(editable(text.trim_end_matches(['\r', '\n'])));
    }

    fn answer(&self) -> String {
        self.field.lines().join("\n")
    }

    /// `foot` is the row in which a search is typed.
    pub fn render(&self, within: Rect, foot: Rect, buf: &mut Buffer) -> Position {
        let field = if let Purpose::Search(_) = self.purpose {
            Clear.render(foot, buf);
            put(&line([span(" / ", theme::ACCENT)]), foot, 0, buf);
            Rect { x: foot.x + 3, width: foot.width.saturating_sub(4), ..foot }
        } else {
            let width = WIDEST.min(within.width.saturating_sub(2));
            let room = width.saturating_sub(5).max(1);
            let notes = match &self.problem {
                Some(problem) => vec![line([span(&problem.message, theme::BAD)]), line([muted(&problem.suggestion)])],
                None => vec![line([muted(&self.help)])],
            };
            let notes: Vec<_> = notes.into_iter().flat_map(|note| wrap(note, room, 0)).collect();
            let rows_of =
                |text: &String| unicode_width::UnicodeWidthStr::width(text.as_str()).div_ceil(room.into()).max(1);
            let rows = self.field.lines().iter().map(rows_of).sum::<usize>().min(6) as u16;
            let (_, inner) = popup(&self.title, theme::ACCENT, (width, usize::from(rows) + notes.len()), within, buf);
            put_all(&notes, Rect { y: inner.y + rows, height: inner.height.saturating_sub(rows), ..inner }, buf);
            Rect { height: rows.min(inner.height), width: room, ..inner }
        };
        self.field.render(field, buf);
        cursor_in(&self.field, field)
    }
}

impl App {
    pub(super) fn prompt_key(&mut self, key: KeyEvent, name: &str) -> Result<()> {
        let Some(Overlay::Prompt(mut prompt)) = self.overlay.take() else { return Ok(()) };
        match (name, &prompt.purpose) {
            ("esc", Purpose::Search(apply)) => apply(self, ""),
            ("esc", _) | ("enter", Purpose::Search(_)) => {}
            ("enter", Purpose::Ask(answered)) => {
                if let Err(problem) = answered(self, prompt.answer().trim()) {
                    prompt.problem = Some(problem);
                    self.overlay = Some(Overlay::Prompt(prompt));
                }
            }
            _ => {
                // As at a shell's prompt.
                _ = if name == "ctrl-u" { prompt.field.clear() } else { prompt.field.input(key) };
                self.overlay = Some(Overlay::Prompt(prompt));
                self.prompt_changed();
            }
        }
        Ok(())
    }

    pub(super) fn prompt_changed(&mut self) {
        if let Some(Overlay::Prompt(prompt)) = &self.overlay
            && let Purpose::Search(apply) = prompt.purpose
        {
            apply(self, &prompt.answer());
        }
    }
}
