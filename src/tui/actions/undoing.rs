//! Taking back changes to the plan, and making them again.

use super::editing::in_brief;
use crate::run::Mode;
use crate::service::Result;
use crate::tui::app::App;
use crate::tui::overlay::{Page, Paragraph};

impl App {
    /// Typing that is not planned yet is the latest change, so it goes first.
    pub(super) fn undo(&mut self) -> Result<()> {
        let Some(stored) = self.desk.workflow.as_ref().map(|workflow| workflow.plan.clone()) else { return Ok(()) };
        if self.desk.preview.is_some() {
            self.rewrite(|editor| editor.set(stored.intention()));
            self.read_text();
            self.tell("Undone: the typing. In the editor, ctrl-u brings it back");
            return Ok(());
        }
        let Some(earlier) = self.desk.undo.last() else { return Ok(()) };
        let run = self.desk.session.as_ref().map(|session| session.journal.run());
        if !run.is_some_and(|run| run.mode() == Mode::Real && !run.has_ended()) {
            return self.undo_edit();
        }
        let changes = stored.changes_to(earlier).into_iter().map(|change| Paragraph::text(format!("  {change}")));
        let lead = Paragraph::text("A real run of this plan is under way. The undo would:");
        self.open(Page::new("Undo the last edit?", [lead].into_iter().chain(changes)).confirm("undo", App::undo_edit))
    }

    fn undo_edit(&mut self) -> Result<()> {
        let (Some(earlier), Some(stored)) = (self.desk.undo.last(), &self.desk.workflow) else { return Ok(()) };
        let edit = earlier.changes_to(&stored.plan);
        let replaced = self.replace_plan(earlier.clone(), |_| format!("Undone: {}", in_brief(&edit)))?;
        self.desk.undo.pop();
        self.desk.redo.extend(replaced);
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Result<()> {
        let Some(later) = self.desk.redo.last().cloned() else { return Ok(()) };
        let replaced = self.replace_plan(later, |changes| format!("Redone: {}", in_brief(changes)))?;
        self.desk.redo.pop();
        self.desk.undo.extend(replaced);
        Ok(())
    }
}
