//! The editor's actions: their keys, when each is offered, and what it does.

use super::PlanView;
use super::editor::Editor;
use crate::decompose;
use crate::service::Result;
use crate::text;
use crate::tui::action::Action;
use crate::tui::commands::EditAction;
use crate::tui::completion;
use crate::tui::keys::{Command, KeyGroup, key};
use crate::tui::overlay::{Menu, MenuItem};
use crate::tui::workspace::{Message, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteAction {
    StartTyping,
    StopTyping,
    NewIntention,
    Store,
    NextItem,
    NewLine,
    CompleteOwner,
    UndoText,
    RedoText,
    NextExample,
    PreviousExample,
    UseExample,
    OlderIntention,
    NewerIntention,
    PickIntention,
}

#[rustfmt::skip]
pub const WRITING_KEYS: KeyGroup = KeyGroup { title: "Writing", applies: |ws| ws.focus.typing, bindings: &[
    key("enter", Action::Write(WriteAction::UseExample), "Use this example").hint(0, "use it"),
    key("enter", Action::Write(WriteAction::NextItem),
        "Start the next item; on an empty item, store the plan").hint(0, "next item"),
    key("enter ctrl-s", Action::Write(WriteAction::Store), "Store the plan").hint(0, "store the plan"),
    key("↓", Action::Write(WriteAction::NextExample), "Pick an example").hint(1, "examples"),
    key("↑", Action::Write(WriteAction::PreviousExample), "Go back up"),
    key("↑", Action::Write(WriteAction::OlderIntention), "Recall an earlier intention").hint(4, "earlier"),
    key("↓", Action::Write(WriteAction::NewerIntention), "Recall a later intention"),
    key("ctrl-p", Action::Write(WriteAction::PickIntention), "Search earlier intentions"),
    key("ctrl-j alt-enter shift-enter", Action::Write(WriteAction::NewLine), "Start a new line").hint(2, "new line"),
    key("ctrl-u ctrl-7 ctrl-_", Action::Write(WriteAction::UndoText), "Undo typing").hint(5, "undo"),
    key("ctrl-r", Action::Write(WriteAction::RedoText), "Redo typing"),
    key("ctrl-g alt-m", Action::Edit(EditAction::PlanWithModel), "Plan the intention with a model"),
    key("tab", Action::Write(WriteAction::CompleteOwner), "Complete the owner's name").hint(0, "complete the name"),
    key("esc tab", Action::Write(WriteAction::StopTyping), "Leave the editor and browse").hint(3, "browse"),
] };

impl WriteAction {
    /// Its word in the footer, where the table's would mislead.
    pub fn footer_word(self, ws: &Workspace) -> Option<&'static str> {
        match self {
            Self::Store if ws.open.replanned().is_some() => Some("plan again"),
            Self::Store if ws.open.typed.is_none() => Some("browse"),
            _ => None,
        }
    }
}

impl PlanView {
    /// How many letters a known owner's name would replace, and that name.
    fn completion(&self, ws: &Workspace) -> Option<(usize, String)> {
        let owners = || ws.open.head().map(|plan| plan.owners()).unwrap_or_default();
        completion::owner(self.editor.line_up_to_cursor(), true, owners)
            .map(|(word, name)| (word.chars().count(), name))
    }
    pub fn offers(&self, ws: &Workspace, action: WriteAction) -> bool {
        let editor = &self.editor;
        match action {
            WriteAction::StopTyping | WriteAction::NewLine => true,
            WriteAction::StartTyping | WriteAction::NewIntention => ws.may_write(),
            WriteAction::Store => !editor.is_empty(),
            // Undoing a paste that has been stored would empty the editor.
            WriteAction::UndoText => editor.is_touched() && !self.is_stored(ws),
            WriteAction::RedoText => editor.is_touched(),
            WriteAction::NextItem => editor.next_marker().is_some(),
            WriteAction::CompleteOwner => self.completion(ws).is_some(),
            WriteAction::NextExample => editor.is_empty(),
            WriteAction::PreviousExample | WriteAction::UseExample => editor.is_empty() && editor.example.is_some(),
            WriteAction::OlderIntention => editor.can_recall_older(),
            WriteAction::NewerIntention => editor.can_recall_newer(),
            WriteAction::PickIntention => !editor.history().is_empty(),
        }
    }

    pub fn perform(&mut self, ws: &mut Workspace, action: WriteAction) -> Result<()> {
        let (example, examples) = (self.editor.example, decompose::examples());
        match action {
            WriteAction::StartTyping => {
                self.editor.restore_cursor();
                ws.start_typing();
            }
            WriteAction::StopTyping => self.stop_typing(ws),
            WriteAction::NewIntention => {
                self.read_text_if_due(ws, None);
                ws.close_workflow();
                ws.start_typing();
                ws.send(Message::WriteText(String::new()));
            }
            WriteAction::Store => self.store(ws)?,
            WriteAction::NextItem => {
                self.rewrite(ws, |editor| {
                    _ = editor.insert(&format!("\n{}", editor.next_marker().unwrap_or_default()))
                });
            }
            WriteAction::CompleteOwner => {
                if let Some((letters, name)) = self.completion(ws) {
                    self.rewrite(ws, |editor| editor.replace_before_cursor(letters, &name));
                }
            }
            WriteAction::NewLine => self.rewrite(ws, |editor| _ = editor.insert("\n")),
            WriteAction::UndoText => self.rewrite(ws, Editor::undo),
            WriteAction::RedoText => self.rewrite(ws, Editor::redo),
            WriteAction::OlderIntention => self.rewrite(ws, Editor::recall_older),
            WriteAction::NewerIntention => self.rewrite(ws, Editor::recall_newer),
            WriteAction::NextExample => {
                self.editor.example = Some(example.map_or(0, |place| examples.len().saturating_sub(1).min(place + 1)));
            }
            WriteAction::PreviousExample => self.editor.example = example.and_then(|place| place.checked_sub(1)),
            WriteAction::UseExample => {
                if let Some((_, text)) = example.and_then(|place| examples.get(place)) {
                    self.rewrite(ws, |editor| editor.set(text));
                }
            }
            WriteAction::PickIntention => {
                let item = |text: &String| MenuItem::sending(text::clip(text, 200), Message::WriteText(text.clone()));
                ws.open_overlay(Menu::new("Earlier intentions", self.editor.history().iter().map(item)))?;
            }
        }
        Ok(())
    }

    fn stop_typing(&mut self, ws: &mut Workspace) {
        self.read_text_if_due(ws, None);
        if std::mem::take(&mut ws.focus.typing) && ws.open.workflow.is_some() && ws.open.typed.is_some() {
            ws.notify(format!(
                "Not stored: {} and enter store this text; {} goes back to the stored plan",
                Command::Write,
                Command::Undo
            ));
        }
    }

    fn store(&mut self, ws: &mut Workspace) -> Result<()> {
        self.editor.drop_empty_item();
        self.read_text(ws);
        ws.store_after_asking()
    }
}
