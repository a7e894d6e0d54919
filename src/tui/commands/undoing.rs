//! Taking back changes to the plan, and making them again.

use crate::run::Mode;
use crate::service::Result;
use crate::tui::overlay::{Page, Paragraph};
use crate::tui::workspace::{Cause, Message, Workspace};

/// Typing that is not planned yet is the latest change, so it goes first.
pub(super) fn undo(ws: &mut Workspace) -> Result<()> {
    if let Some(stored) = ws.open.workflow.as_ref().filter(|_| ws.open.typed.is_some()) {
        ws.send(Message::WriteText(stored.plan.intention().into()));
        ws.notify("Undone: the typing. In the editor, ctrl-u brings it back");
        return Ok(());
    }
    let edits = ws.open.edits.undo.len();
    if let Some(report) = ws.open.edits.reports.pop_if(|report| report.after_edits >= edits) {
        return super::tracking::take_back(ws, report);
    }
    let Some(edit) = ws.open.edits.undo.last() else { return Ok(()) };
    let run = ws.open_session().map(|session| session.open.run());
    if !run.is_some_and(|run| run.mode() == Mode::Real && !run.has_ended()) {
        return undo_edit(ws);
    }
    let changes = edit.after.changes_to(&edit.before).into_iter().map(|change| Paragraph::text(format!("  {change}")));
    let lead = Paragraph::text("A real run of this plan is under way. The undo would:");
    ws.open_overlay(Page::new("Undo the last edit?", [lead].into_iter().chain(changes)).confirm("undo", undo_edit))
}

fn undo_edit(ws: &mut Workspace) -> Result<()> {
    ws.open.edits.undo.pop().map_or(Ok(()), |edit| ws.change_plan(&edit.after, edit.before, Cause::Undo))
}

pub(super) fn redo(ws: &mut Workspace) -> Result<()> {
    ws.open.edits.redo.pop().map_or(Ok(()), |undone| ws.change_plan(&undone.after, undone.before, Cause::Redo))
}
