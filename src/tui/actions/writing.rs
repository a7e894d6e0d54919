//! From typed text to a stored plan.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::decompose::{self, Options};
use crate::format::{self, Kind};
use crate::plan::Draft;
use crate::service::{Code, Error, Result};
use crate::store::{UnplannedText, Workflow};
use crate::text;
use crate::tui::action::View;
use crate::tui::app::App;
use crate::tui::desk::OpenWorkflow;
use crate::tui::editor::{Editor, editable};
use crate::tui::overlay::{Item, Menu, Page, Paragraph};

/// Longer text is read in pauses of the typing, not at every key.
const READ_AT_ONCE_BYTES: usize = 8 << 10;
const TYPING_PAUSE: Duration = Duration::from_millis(250);
const KEEP_AFTER: Duration = Duration::from_millis(700);

impl App {
    pub fn typed(&mut self, changed: bool) {
        if changed {
            self.timers.keep_text = Some(Instant::now() + KEEP_AFTER);
            self.timers.read_text = Some(Instant::now() + TYPING_PAUSE);
            if self.editor.text().len() <= READ_AT_ONCE_BYTES {
                self.read_text();
            }
        }
        self.select_phrase_at_cursor();
    }

    pub(super) fn type_text(&mut self, text: &str) {
        let changed = self.editor.insert(text);
        self.typed(changed);
    }

    pub(super) fn rewrite(&mut self, change: impl FnOnce(&mut Editor)) {
        change(&mut self.editor);
        self.typed(true);
    }

    pub fn read_text(&mut self) {
        self.timers.read_text = None;
        let text = self.editor.text();
        let is_stored = self.desk.workflow.as_ref().is_some_and(|workflow| editable(workflow.plan.intention()) == text);
        let read = || {
            let mut draft = format::read(&self.reader, text, Kind::Unknown, Options::default())?;
            // Until an edit or a run refers to them, ids may as well follow the text.
            let is_referred_to =
                |stored: &&Draft| stored.edited || stored.retired_number > 0 || self.desk.current_run.is_some();
            let stored = self.desk.workflow.as_ref().map(|workflow| workflow.plan.draft()).filter(is_referred_to);
            if let Some(stored) = stored.filter(|stored| !draft.edited && draft.has_subject_of(stored)) {
                draft.adopt_ids_of(stored);
            }
            Ok(Arc::new(draft.into()))
        };
        self.desk.preview = (!is_stored).then(read);
        self.suggest();
    }

    pub(super) fn suggest(&mut self) {
        self.desk.suggestions = self.desk.head().map(|plan| self.reader.suggestions(plan)).unwrap_or_default();
    }

    fn select_phrase_at_cursor(&mut self) {
        let Some(plan) = self.desk.head().filter(|plan| self.typing && plan.intention() == self.editor.text()) else {
            return;
        };
        let cursor = self.editor.cursor_offset();
        let begun = plan
            .tasks()
            .iter()
            .rev()
            .filter_map(|task| Some((task.span?.0, task)))
            .filter(|(start, _)| *start <= cursor);
        self.desk.selected = begun.max_by_key(|(start, _)| *start).map(|(_, task)| task.id.clone());
    }

    /// Saves text that is not planned yet, so that it is there at the next start.
    pub fn keep_text(&mut self) {
        if self.timers.keep_text.take().is_some() {
            let is_unsent = (self.desk.preview.is_some() || self.timers.read_text.is_some()) && !self.editor.is_empty();
            let workflow = self.desk.workflow.as_ref().map(|workflow| workflow.id);
            let unsent = if is_unsent {
                UnplannedText { text: self.editor.text().into(), workflow }
            } else {
                UnplannedText::default()
            };
            // Storing the plan reports a database that cannot be written; a draft need not nag about it.
            _ = self.service.keep_unplanned_text(&unsent);
        }
    }

    pub(super) fn stop_typing(&mut self) {
        if self.timers.read_text.is_some() {
            self.read_text();
        }
        self.typing = false;
    }

    pub(super) fn leave_editor(&mut self) {
        let was_typing = self.typing;
        self.stop_typing();
        if was_typing && self.desk.workflow.is_some() && self.desk.preview.is_some() {
            self.tell("Not stored: i and enter store this text; u goes back to the stored plan");
        }
    }

    pub(super) fn new_intention(&mut self) -> Result<()> {
        self.close_workflow()?;
        (self.view, self.typing) = (View::Plan, true);
        self.rewrite(|editor| editor.set(""));
        Ok(())
    }

    /// Clears the desk. Text that was not planned stays in the history.
    pub(super) fn close_workflow(&mut self) -> Result<()> {
        self.save_steps()?;
        if self.desk.preview.is_some() && !self.editor.is_empty() {
            let unsent = self.editor.text().to_owned();
            self.editor.remember(&unsent);
        }
        (self.desk, self.unparsed_plan_file) = (OpenWorkflow::default(), None);
        (self.graph, self.timeline, self.jobs) = Default::default();
        self.search.clear();
        Ok(())
    }

    pub(super) fn next_example(&mut self) {
        let last = decompose::examples().len().saturating_sub(1);
        self.editor.example = Some(self.editor.example.map_or(0, |place| last.min(place + 1)));
    }

    pub(super) fn use_example(&mut self) {
        if let Some((_, text)) = self.editor.example.and_then(|place| decompose::examples().get(place)) {
            self.rewrite(|editor| editor.set(text));
        }
    }

    pub(super) fn pick_intention(&mut self) -> Result<()> {
        let item = |text: &String| {
            let text = text.clone();
            Item::new(text::clip(&text, 200), move |app| {
                let _: () = app.rewrite(|editor| editor.set(&text));
                Ok(())
            })
        };
        self.open(Menu::new("Earlier intentions", self.editor.history().iter().map(item)))
    }

    pub(super) fn write_as_text(&mut self) {
        let Some(text) = self.desk.head().map(|plan| decompose::as_text(plan.draft())) else { return };
        (self.view, self.typing) = (View::Plan, true);
        self.rewrite(|editor| editor.set(text.trim_end()));
    }

    /// Whether storing the typed text revises the open workflow: it does unless the text is about something else.
    pub fn would_replan(&self) -> bool {
        let plans = self.desk.workflow.as_ref().zip(self.desk.previewed());
        plans.is_some_and(|(stored, typed)| typed.draft().has_subject_of(stored.plan.draft()))
    }

    pub(super) fn store_intention(&mut self) -> Result<()> {
        self.editor.drop_empty_item();
        self.read_text();
        let edited = self.desk.workflow.as_ref().filter(|workflow| workflow.plan.draft().edited && self.would_replan());
        let Some((stored, typed)) = edited.zip(self.desk.previewed()) else { return self.store_preview() };
        let changes = stored.plan.changes_to(typed).into_iter().map(|change| Paragraph::text(format!("  {change}")));
        let warning = Paragraph::text("This plan has edits that the text does not hold. Planning again changes:");
        let after = [Paragraph::default(), Paragraph::text("You can undo it with u.")];
        let page = Page::new("Plan again from the text?", [warning].into_iter().chain(changes).chain(after));
        self.open(page.confirm("plan again", App::store_preview))
    }

    pub(super) fn store_preview(&mut self) -> Result<()> {
        if let Some(plan) = self.desk.preview.clone().transpose()? {
            if self.would_replan() {
                self.revise(plan)?;
            } else {
                let (workflow, selected) = (self.service.save(plan)?, self.desk.selected.take());
                self.desk.preview = None;
                self.close_workflow()?;
                self.desk.selected = selected;
                self.set_workflow(workflow);
            }
            if self.typing {
                self.desk.selected = None;
            }
            let stored = self
                .desk
                .workflow
                .as_ref()
                .map(|workflow| (workflow.id.short(), workflow.revision, workflow.plan.clone()));
            if let Some((id, revision, plan)) = stored {
                self.editor.remember(plan.intention());
                self.tell(if revision == 1 {
                    format!("Stored as {id}")
                } else {
                    format!("Stored as revision {revision} of {id}")
                });
            }
            self.timers.keep_text = Some(Instant::now());
        }
        self.typing = false;
        Ok(())
    }

    /// The open workflow, after storing any text that was typed since.
    pub(super) fn stored_workflow(&mut self) -> Result<Workflow> {
        if self.desk.previewed().is_some() {
            if self.would_replan() && self.desk.workflow.as_ref().is_some_and(|workflow| workflow.plan.draft().edited) {
                let suggestion = "Press i, then enter, to plan again from the text; or u, to drop the typing.";
                return Err(Error::new(
                    Code::InvalidState,
                    "the text has changed, and planning again would replace your edits",
                    suggestion,
                ));
            }
            self.store_preview()?;
        }
        self.desk.workflow.clone().ok_or_else(|| decompose::ReadError::Empty.into())
    }

    pub(super) fn set_workflow(&mut self, workflow: Workflow) {
        if self.editor.text() != editable(workflow.plan.intention()) {
            self.editor.set(workflow.plan.intention());
        }
        (self.desk.workflow, self.desk.preview, self.timers.read_text) = (Some(workflow), None, None);
        self.suggest();
    }
}
