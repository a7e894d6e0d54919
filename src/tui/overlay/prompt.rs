//! A question with a typed answer. An answer that is refused stays, with the reason, to be mended.

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::widgets::{Clear, Widget};
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::{Overlay, Response, centred, popup};
use crate::service::{ErrorJson, Result};
use crate::tui::text_field::{cursor_in, editable, plain_text_area};
use crate::tui::widgets::{line, muted, put, put_all, span, wrap};
use crate::tui::workspace::{Message, Workspace};
use crate::tui::{completion, hints, theme};

const WIDEST: u16 = 76;

type Answered = Box<dyn Fn(&mut Workspace, &str) -> Result<()>>;

type Preview = Box<dyn Fn(&Workspace, &str) -> Option<String>>;

enum PromptKind {
    Ask(Answered),
    /// Typed at the foot of the screen, and applied at every key.
    Search,
}

pub struct Prompt {
    pub title: String,
    help: String,
    field: TextArea<'static>,
    problem: Option<ErrorJson>,
    kind: PromptKind,
    /// The names that tab completes, and whether only after an `@`.
    owners: (Vec<String>, bool),
    /// Says how the answer would be read, and what it last said.
    preview: Option<(Preview, Option<String>)>,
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
        answered: impl Fn(&mut Workspace, &str) -> Result<()> + 'static,
    ) -> Self {
        let mut field = plain_text_area();
        field.set_wrap_mode(WrapMode::Glyph);
        Self {
            title: title.into(),
            help: help.into(),
            field,
            problem: None,
            kind: PromptKind::Ask(Box::new(answered)),
            owners: Default::default(),
            preview: None,
        }
    }

    pub fn search() -> Self {
        Self {
            title: String::new(),
            help: String::new(),
            field: plain_text_area(),
            problem: None,
            kind: PromptKind::Search,
            owners: Default::default(),
            preview: None,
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

    pub fn completing(self, owners: Vec<String>, needs_sign: bool) -> Self {
        Self { owners: (owners, needs_sign), ..self }
    }

    pub fn previewing(self, preview: impl Fn(&Workspace, &str) -> Option<String> + 'static) -> Self {
        Self { preview: Some((Box::new(preview), None)), ..self }
    }

    /// How many letters a name would replace, and that name.
    fn completion(&self) -> Option<(usize, String)> {
        let answer = self.answer();
        completion::owner(&answer, self.owners.1, || self.owners.0.clone())
            .map(|(word, name)| (word.chars().count(), name))
    }

    pub fn hints(&self) -> Vec<(&'static str, String)> {
        let name = self.completion().map(|(_, name)| ("tab", name));
        [("enter", "accept".into()), ("esc", "cancel".into())].into_iter().chain(name).collect()
    }

    /// What is typed is not shown.
    pub fn masked(mut self) -> Self {
        self.field.set_mask_char('*');
        self
    }

    pub fn paste(&mut self, ws: &mut Workspace, text: &str) {
        self.field.insert_str(editable(text.trim_end_matches(['\r', '\n'])));
        self.changed(ws);
    }

    pub fn key(&mut self, ws: &mut Workspace, key: KeyEvent, name: &str) -> Response {
        match (name, &self.kind) {
            ("esc", PromptKind::Search) => ws.send(Message::Search(String::new())),
            ("esc", _) => {}
            ("enter", PromptKind::Search) => {
                let found =
                    ws.shown().filter(|shown| shown.matches(shown.selected)).map(|shown| shown.task().id.clone());
                found.into_iter().for_each(|task| ws.reveal(task));
            }
            ("enter", PromptKind::Ask(answered)) => {
                if let Err(problem) = answered(ws, self.answer().trim()) {
                    self.problem = Some(hints::worded(&problem));
                    return Response::Stay;
                }
            }
            ("tab", _) => {
                if let Some((letters, name)) = self.completion() {
                    self.field.cancel_selection();
                    self.field.move_cursor(CursorMove::Bottom);
                    self.field.move_cursor(CursorMove::End);
                    (0..letters).for_each(|_| _ = self.field.delete_char());
                    self.paste(ws, &name);
                }
                return Response::Stay;
            }
            _ => {
                // As at a shell's prompt.
                _ = if name == "ctrl-u" { self.field.clear() } else { self.field.input(key) };
                self.changed(ws);
                return Response::Stay;
            }
        }
        Response::Close
    }

    fn changed(&mut self, ws: &mut Workspace) {
        let answer = self.answer();
        self.preview.iter_mut().for_each(|(preview, said)| *said = preview(ws, answer.trim()));
        if let PromptKind::Search = self.kind {
            ws.send(Message::Search(self.answer()));
        }
    }

    fn answer(&self) -> String {
        self.field.lines().join("\n")
    }

    pub fn draw(&self, within: Rect, foot: Rect, buf: &mut Buffer) -> Position {
        let field = if let PromptKind::Search = self.kind {
            Clear.render(foot, buf);
            put(&line([span(" / ", theme::accent())]), foot, 0, buf);
            Rect { x: foot.x + 3, width: foot.width.saturating_sub(4), ..foot }
        } else {
            let width = WIDEST.min(within.width.saturating_sub(2));
            let room = width.saturating_sub(5).max(1);
            let notes = match &self.problem {
                Some(problem) => vec![line([span(&problem.message, theme::bad())]), line([muted(&problem.suggestion)])],
                None => match self.preview.as_ref().and_then(|(_, said)| said.as_ref()) {
                    Some(said) => vec![line([span(said, theme::accent())])],
                    None => vec![line([muted(&self.help)])],
                },
            };
            let notes: Vec<_> = notes.into_iter().flat_map(|note| wrap(note, room, 0)).collect();
            let rows_of =
                |text: &String| unicode_width::UnicodeWidthStr::width(text.as_str()).div_ceil(room.into()).max(1);
            let rows = self.field.lines().iter().map(rows_of).sum::<usize>().min(6) as u16;
            let (frame, _) = centred((width, usize::from(rows) + notes.len()), within);
            let inner = popup(&self.title, theme::accent(), frame, within, buf);
            put_all(&notes, Rect { y: inner.y + rows, height: inner.height.saturating_sub(rows), ..inner }, buf);
            Rect { height: rows.min(inner.height), width: room, ..inner }
        };
        self.field.render(field, buf);
        cursor_in(&self.field, field)
    }
}
