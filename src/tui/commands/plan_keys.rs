//! The actions that read and change the plan: their keys, when each is offered, and what it calls.

use super::{editing, fields, model, questions, reading, sharing, undoing};
use crate::plan::{Direction, Origin};
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::keys::{KeyGroup, key};
use crate::tui::workspace::{Purpose, Shown, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadAction {
    Details,
    Issues,
    CopyChecklist,
    Export,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditAction {
    EditTask,
    AddTask,
    Rename,
    Split,
    Merge,
    DeleteTask,
    Link,
    Unlink,
    Answer,
    DropImplied,
    AsText,
    Accept(Direction),
    Undo,
    Redo,
    ExternalEditor,
    PlanWithModel,
    BreakDown,
    CancelModel,
}

#[rustfmt::skip]
pub const MODEL_KEYS: KeyGroup = KeyGroup { title: "Waiting for the model", applies: |ws| ws.model.is_some(), bindings: &[
    key("esc", Action::Edit(EditAction::CancelModel), "Stop waiting for the model").hint(0, "cancel"),
] };

#[rustfmt::skip]
pub const EDIT_KEYS: KeyGroup = KeyGroup { title: "Editing the plan", applies: is_at_the_plan, bindings: &[
    key("a", Action::Edit(EditAction::AddTask), "Add a task after this one").hint(6, "add"),
    key("r", Action::Edit(EditAction::Rename), "Rename the task"),
    key("s", Action::Edit(EditAction::Split), "Split the task"),
    key("b", Action::Edit(EditAction::BreakDown), "Break the task down with a model"),
    key("M", Action::Edit(EditAction::PlanWithModel), "Plan the whole intention with a model"),
    key("m", Action::Edit(EditAction::Merge), "Merge another task into it"),
    key("D delete", Action::Edit(EditAction::DeleteTask), "Delete the task"),
    key("L", Action::Edit(EditAction::Link), "Link it with another task").hint(7, "link"),
    key("U", Action::Edit(EditAction::Unlink), "Remove one of its links"),
    key("Q", Action::Edit(EditAction::Answer), "Answer an open question").hint(2, "answer"),
    key("X", Action::Edit(EditAction::DropImplied), "Remove the implied tasks").hint(2, "drop implied"),
    key("T", Action::Edit(EditAction::AsText), "Write the tasks into the editor as text").hint(2, "as text"),
    key("E", Action::Edit(EditAction::Accept(Direction::East)), "Accept the suggestion for EAST"),
    key("S", Action::Edit(EditAction::Accept(Direction::South)), "Accept the suggestion for SOUTH"),
    key("W", Action::Edit(EditAction::Accept(Direction::West)), "Accept the suggestion for WEST"),
    key("N", Action::Edit(EditAction::Accept(Direction::North)), "Accept the suggestion for NORTH"),
] };

fn is_at_the_plan(ws: &Workspace) -> bool {
    ws.is_browsing(View::Plan) || ws.is_browsing(View::Graph)
}

impl ReadAction {
    pub fn perform(self, ws: &mut Workspace) -> Result<()> {
        match self {
            Self::Details => reading::read_details(ws),
            Self::Issues => reading::read_issues(ws),
            Self::CopyChecklist => sharing::copy_checklist(ws),
            Self::Export => sharing::pick_export(ws),
        }
    }
}

impl EditAction {
    /// Its word in the footer, where the table's would mislead. An empty one keeps it out.
    pub fn footer_word(self, ws: &Workspace) -> Option<&'static str> {
        (self == Self::AsText && !Self::DropImplied.is_offered(ws)).then_some("")
    }
    pub fn is_offered(self, ws: &Workspace) -> bool {
        let is_present = ws.open_session().is_none_or(|session| !session.is_in_past());
        let editable = ws.shown().filter(|_| ws.may_write() && is_present);
        match self {
            Self::EditTask | Self::AddTask | Self::Rename | Self::Split | Self::ExternalEditor => editable.is_some(),
            Self::Merge | Self::DeleteTask | Self::Link => editable.is_some_and(|shown| shown.plan.len() > 1),
            Self::Unlink => {
                editable.is_some_and(|shown| shown.plan.edges().iter().any(|edge| edge.touches(&shown.task().id)))
            }
            Self::Answer => {
                let is_planning = |shown: &Shown| shown.session.is_none_or(|session| session.run().is_tracking());
                editable.is_some_and(|shown| is_planning(&shown) && shown.plan.questions().next().is_some())
            }
            Self::AsText => editable.is_some(),
            Self::DropImplied => {
                editable.is_some_and(|shown| shown.plan.tasks().iter().any(|task| task.origin == Origin::Implied))
            }
            // With a search under way, N goes to the previous match.
            Self::Accept(direction) => {
                let is_listed = ws.focus.view == View::Plan && ws.open.suggestion(direction).is_some();
                editable.is_some() && is_listed && ws.open.search.is_empty()
            }
            Self::Undo if ws.open.typed.is_some() => ws.may_write() && ws.open.workflow.is_some(),
            Self::Undo => editable.is_some() && !(ws.open.edits.undo.is_empty() && ws.open.edits.reports.is_empty()),
            Self::Redo => editable.is_some() && !ws.open.edits.redo.is_empty() && ws.open.typed.is_none(),
            // A demo promises to use no network.
            Self::PlanWithModel | Self::BreakDown if ws.model.is_some() || ws.purpose == Purpose::Demo => false,
            Self::PlanWithModel => {
                editable.is_some() || ws.may_write() && ws.open.unread_text().is_some_and(|text| !text.is_empty())
            }
            Self::BreakDown => editable.is_some(),
            Self::CancelModel => true,
        }
    }

    /// For a key that was pressed although it is not offered.
    pub fn why_not(self) -> Option<&'static str> {
        match self {
            Self::Undo => Some("Nothing to undo since this plan was opened"),
            Self::Redo => Some("Nothing to redo"),
            _ => None,
        }
    }

    pub fn perform(self, ws: &mut Workspace) -> Result<()> {
        match self {
            Self::EditTask => fields::pick_field(ws),
            Self::AddTask => editing::add_task(ws),
            Self::Rename => fields::rename(ws),
            Self::Split => editing::split(ws),
            Self::Merge => editing::merge(ws),
            Self::DeleteTask => editing::delete_task(ws),
            Self::Link => editing::link(ws),
            Self::Unlink => editing::unlink(ws),
            Self::Answer => questions::pick_question(ws),
            Self::DropImplied => editing::drop_implied(ws),
            Self::AsText => editing::write_as_text(ws),
            Self::Accept(direction) => editing::accept_suggestion(ws, direction),
            Self::Undo => undoing::undo(ws),
            Self::Redo => undoing::redo(ws),
            Self::ExternalEditor => editing::edit_plan_file(ws),
            Self::PlanWithModel => model::plan_with_model(ws),
            Self::BreakDown => model::break_down(ws),
            Self::CancelModel => model::cancel(ws),
        }
    }
}
