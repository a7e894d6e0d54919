//! The Plan view: the editor, whose text is planned as it is typed, and the tasks that come of it.

mod colours;
mod draw;
mod editor;
mod keys;
mod rows;
mod welcome;
mod wheel;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossterm::event::KeyEvent;
use editor::Editor;
pub use keys::{WRITING_KEYS, WriteAction};
use ratatui::layout::{Position, Rect};

use super::Pane;
use super::picture::Picture;
use super::task_list::TaskList;
use crate::plan::Limit;
use crate::service::{Result, Service, Summary, UnplannedText};
use crate::tui::action::Action;
use crate::tui::screen::{Canvas, Target};
use crate::tui::text_field::editable;
use crate::tui::worker::Urgency;
use crate::tui::workspace::{Message, Workspace};

/// Longer text is read in pauses of the typing, not at every key.
const READ_AT_ONCE_BYTES: usize = 8 << 10;
const TYPING_PAUSE: Duration = Duration::from_millis(250);

pub struct PlanView {
    editor: Editor,
    read_at: Option<Instant>,
    /// The latest text that the worker has yet to keep. Newer text takes its place.
    to_keep: Arc<Mutex<Option<UnplannedText>>>,
    stored_work: Option<welcome::StoredWork>,
    areas: draw::Areas,
    rows: Option<rows::Rows>,
    list: TaskList,
    /// In the room that a small plan leaves.
    picture: Picture,
}

impl PlanView {
    pub fn new(stored: &[Summary]) -> Self {
        let mut known = HashSet::new();
        let history = stored.iter().map(|summary| &summary.intention).filter(|text| known.insert(*text));
        Self {
            editor: Editor::new(history.cloned().collect()),
            read_at: None,
            to_keep: Arc::default(),
            stored_work: welcome::StoredWork::of(stored),
            areas: draw::Areas::default(),
            rows: None,
            list: TaskList::default(),
            picture: Picture::default(),
        }
    }

    #[cfg(test)]
    pub fn text(&self) -> &str {
        self.editor.text()
    }

    pub fn type_key(&mut self, ws: &mut Workspace, key: KeyEvent) {
        if self.editor.key(key) {
            self.text_changed(ws);
        }
        self.select_phrase_at_cursor(ws);
    }

    pub fn paste(&mut self, ws: &mut Workspace, text: &str) -> Result<()> {
        Limit::TextBytes.check(self.editor.text().len() + text.len())?;
        self.rewrite(ws, |editor| _ = editor.insert(text));
        Ok(())
    }

    fn rewrite(&mut self, ws: &mut Workspace, change: impl FnOnce(&mut Editor)) {
        change(&mut self.editor);
        self.text_changed(ws);
        if ws.focus.typing {
            self.select_phrase_at_cursor(ws);
        }
    }

    fn text_changed(&mut self, ws: &mut Workspace) {
        self.keep_text(ws);
        self.read_at = Some(Instant::now() + TYPING_PAUSE);
        if self.editor.text().len() <= READ_AT_ONCE_BYTES || !ws.focus.typing {
            self.read_text(ws);
        }
    }

    fn is_stored(&self, ws: &Workspace) -> bool {
        ws.open.workflow.as_ref().is_some_and(|workflow| editable(workflow.plan.intention()) == self.editor.text())
    }

    /// Stores unplanned text after every change, as a closed terminal leaves no time to.
    fn keep_text(&self, ws: &mut Workspace) {
        let text = match self.editor.is_empty() || self.is_stored(ws) {
            true => UnplannedText::default(),
            false => UnplannedText { text: self.editor.text().into(), workflow: ws.open.id() },
        };
        if self.to_keep.lock().is_ok_and(|mut waiting| waiting.replace(text).is_none()) {
            let waiting = self.to_keep.clone();
            let keep = move |service: &Service| {
                let text = waiting.lock().ok().and_then(|mut waiting| waiting.take());
                // Storing the plan reports a database that cannot be written, so this need not.
                _ = text.map(|text| service.keep_unplanned_text(&text));
            };
            ws.worker.submit(Urgency::Background, keep, |_, ()| Ok(false));
        }
    }

    pub fn next_reading(&self) -> Option<Instant> {
        self.read_at
    }

    /// Says whether it read. Without a time, any text that waits to be read is due.
    pub fn read_text_if_due(&mut self, ws: &mut Workspace, now: Option<Instant>) -> bool {
        let is_due = self.read_at.is_some_and(|at| now.is_none_or(|now| at <= now));
        if is_due {
            self.read_text(ws);
        }
        is_due
    }

    fn read_text(&mut self, ws: &mut Workspace) {
        self.read_at = None;
        let text = self.editor.text();
        let typed = (!self.is_stored(ws)).then(|| ws.read_typed(text));
        ws.set_typed(typed);
    }

    fn select_phrase_at_cursor(&self, ws: &mut Workspace) {
        let Some(plan) = ws.open.head().filter(|plan| plan.intention() == self.editor.text()) else {
            return;
        };
        let cursor = self.editor.cursor_offset();
        let spanned = plan.tasks().iter().rev().filter_map(|task| Some((task.span?.0, task)));
        let begun = spanned.filter(|(start, _)| *start <= cursor);
        ws.open.selected = begun.max_by_key(|(start, _)| *start).map(|(_, task)| task.id.clone());
    }
}

impl Pane for PlanView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        draw::layout(self, ws, area);
    }

    fn draw(&self, ws: &Workspace, _: Rect, canvas: &mut Canvas) {
        draw::draw(self, ws, canvas);
    }

    fn receive(&mut self, ws: &mut Workspace, message: &Message) {
        match message {
            Message::WorkflowClosed(Some(unplanned)) => self.editor.remember(unplanned),
            Message::PlanShown(plan) => {
                self.read_at = None;
                if self.editor.text() != editable(plan.intention()) {
                    self.editor.set(plan.intention());
                }
            }
            Message::TextStored(plan) => {
                self.stored_work.get_or_insert_default().latest = plan.headline();
                self.editor.remember(plan.intention());
                self.keep_text(ws);
            }
            Message::WriteText(text) => self.rewrite(ws, |editor| editor.set(text)),
            Message::RestoreText(text) => {
                self.editor.set(text);
                self.read_text(ws);
            }
            Message::SelectWords(words) => self.editor.select(*words),
            Message::Listed(stored) => self.stored_work = welcome::StoredWork::of(stored),
            _ => {}
        }
    }

    fn click(&mut self, ws: &mut Workspace, target: Target, at: Position) -> Option<Action> {
        if let Target::Row(example) = target {
            self.editor.example = Some(example);
            return Some(Action::Write(WriteAction::UseExample));
        }
        if let Target::Picture = target {
            self.picture.click(ws, at);
            return Some(Action::Write(WriteAction::StopTyping));
        }
        self.editor.click(at);
        self.select_phrase_at_cursor(ws);
        ws.may_write().then_some(Action::Write(WriteAction::StartTyping))
    }
}
