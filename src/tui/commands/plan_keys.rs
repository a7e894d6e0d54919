//! The actions that read and change the plan: their keys, when each is offered, and what it calls.

use super::{adding, editing, fields, model, questions, reading, sharing, undoing};
use crate::plan::{Direction, Origin};
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::keys::{Command, KeyGroup, bind, key};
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
    ReviewGuesses,
    DropImplied,
    AsText,
    Accept(Direction),
    Undo,
    Redo,
    ExternalEditor,
    PlanWithModel,
    BreakDown,
    AskForChange,
    CancelModel,
}

#[rustfmt::skip]
pub const MODEL_KEYS: KeyGroup = KeyGroup { title: "Waiting for the model", applies: |ws| ws.model.is_some(), bindings: &[
    key("esc", Action::Edit(EditAction::CancelModel), "Stop waiting for the model").hint(0, "cancel"),
] };

#[rustfmt::skip]
pub const EDIT_KEYS: KeyGroup = KeyGroup { title: "The plan", applies: |ws| !ws.focus.typing && ws.focus.view.shows_open_plan(), bindings: &[
    bind(Command::Questions, Action::Edit(EditAction::Answer), "Answer the open questions").hint(1, "questions"),
    bind(Command::Edit, Action::Edit(EditAction::EditTask), "Edit the task: direction, estimate, owner, command, recovery").hint(3, "edit").menu('e', "Edit"),
    bind(Command::Rename, Action::Edit(EditAction::Rename), "Rename the task").menu('n', "Rename"),
    bind(Command::Add, Action::Edit(EditAction::AddTask), "Add a task").hint(5, "add").menu('a', "Add a task after it"),
    bind(Command::Link, Action::Edit(EditAction::Link), "Link the task with another").menu('l', "Link"),
    bind(Command::Unlink, Action::Edit(EditAction::Unlink), "Remove one of the task's links").menu('U', "Unlink"),
    bind(Command::Split, Action::Edit(EditAction::Split), "Split the task").menu('s', "Split"),
    bind(Command::Merge, Action::Edit(EditAction::Merge), "Merge another task into this one").menu('M', "Merge"),
    bind(Command::BreakDown, Action::Edit(EditAction::BreakDown), "Break the task down with a model").menu('b', "Break down with a model"),
    bind(Command::Ask, Action::Edit(EditAction::AskForChange), "Tell a model what to change in the plan").menu('w', "Tell a model what to change"),
    bind(Command::Delete, Action::Edit(EditAction::DeleteTask), "Delete the task").menu('D', "Delete"),
    bind(Command::Guesses, Action::Edit(EditAction::ReviewGuesses), "Review the guessed links, and drop the wrong ones").menu('L', "Review guessed links"),
    bind(Command::DropImplied, Action::Edit(EditAction::DropImplied), "Remove the implied tasks").menu('I', "Remove the implied tasks"),
    bind(Command::SuggestEast, Action::Edit(EditAction::Accept(Direction::East)), "Accept the suggestion for EAST").menu('E', "Add the suggestion for EAST"),
    bind(Command::SuggestSouth, Action::Edit(EditAction::Accept(Direction::South)), "Accept the suggestion for SOUTH").menu('S', "Add the suggestion for SOUTH"),
    bind(Command::SuggestWest, Action::Edit(EditAction::Accept(Direction::West)), "Accept the suggestion for WEST").menu('W', "Add the suggestion for WEST"),
    bind(Command::SuggestNorth, Action::Edit(EditAction::Accept(Direction::North)), "Accept the suggestion for NORTH").menu('N', "Add the suggestion for NORTH"),
    bind(Command::AsText, Action::Edit(EditAction::AsText), "Write the tasks into the editor as text"),
    bind(Command::ModelPlan, Action::Edit(EditAction::PlanWithModel), "Plan the whole intention with a model"),
    bind(Command::Undo, Action::Edit(EditAction::Undo), "Undo the last change or report").hint(2, "undo"),
    bind(Command::Redo, Action::Edit(EditAction::Redo), "Redo it"),
    bind(Command::PlanFile, Action::Edit(EditAction::ExternalEditor), "Open the plan in $EDITOR"),
    bind(Command::Open, Action::Read(ReadAction::Details), "Read all about the task").hint(6, "details").menu('i', "Details"),
    bind(Command::Issues, Action::Read(ReadAction::Issues), "Read the plan's issues, scores and notes"),
    bind(Command::Copy, Action::Read(ReadAction::CopyChecklist), "Copy the plan as a Markdown checklist"),
    bind(Command::Export, Action::Read(ReadAction::Export), "Export the plan to a file, to share or run"),
] };

impl ReadAction {
    pub fn is_offered(self, ws: &Workspace) -> bool {
        ws.shown().is_some() && (self != Self::Details || ws.selected_fold().is_none())
    }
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
        let is_at_a_run = ws.focus.view == View::Run && !ws.shows_today();
        (matches!(self, Self::EditTask | Self::AddTask) && is_at_a_run).then_some("")
    }
    pub fn is_offered(self, ws: &Workspace) -> bool {
        let is_present = ws.open_session().is_none_or(|session| !session.is_in_past());
        let editable = ws.shown().filter(|_| ws.may_write() && is_present);
        match self {
            Self::Rename | Self::Split | Self::Merge | Self::Link | Self::Unlink | Self::BreakDown
                if ws.has_several_chosen() =>
            {
                false
            }
            // While a run is watched, the menu is about the run.
            Self::Rename
            | Self::Split
            | Self::Merge
            | Self::Link
            | Self::Unlink
            | Self::BreakDown
            | Self::DeleteTask
            | Self::ReviewGuesses
            | Self::DropImplied
                if ws.focus.view == View::Run && ws.session().is_some() && !ws.shows_today() =>
            {
                false
            }
            Self::ReviewGuesses
            | Self::EditTask
            | Self::AddTask
            | Self::Rename
            | Self::Split
            | Self::ExternalEditor => editable.is_some(),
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

            Self::Accept(direction) => {
                let is_listed = ws.focus.view == View::Plan && ws.open.suggestion(direction).is_some();
                editable.is_some() && is_listed
            }
            Self::Undo if ws.open.typed.is_some() => ws.may_write() && ws.open.workflow.is_some(),
            Self::Undo => editable.is_some() && !(ws.open.edits.undo.is_empty() && ws.open.edits.reports.is_empty()),
            Self::Redo => editable.is_some() && !ws.open.edits.redo.is_empty() && ws.open.typed.is_none(),
            // A demo promises to use no network.
            Self::PlanWithModel | Self::BreakDown | Self::AskForChange
                if ws.model.is_some() || ws.purpose == Purpose::Demo =>
            {
                false
            }
            Self::PlanWithModel => {
                editable.is_some() || ws.may_write() && ws.open.unread_text().is_some_and(|text| !text.is_empty())
            }
            Self::BreakDown | Self::AskForChange => editable.is_some(),
            Self::CancelModel => true,
        }
    }

    /// For a key that was pressed although it is not offered.
    pub fn why_not(self) -> Option<String> {
        match self {
            Self::Undo => Some("Nothing to undo since this plan was opened".into()),
            Self::Redo => Some("Nothing to redo".into()),
            _ => None,
        }
    }

    pub fn perform(self, ws: &mut Workspace) -> Result<()> {
        match self {
            Self::EditTask => fields::pick_field(ws),
            Self::AddTask => adding::add_task(ws),
            Self::Rename => fields::rename(ws),
            Self::Split => editing::split(ws),
            Self::Merge => editing::merge(ws),
            Self::DeleteTask => editing::delete_task(ws),
            Self::Link => editing::link(ws),
            Self::Unlink => editing::unlink(ws),
            Self::Answer => questions::ask(ws, 0),
            Self::ReviewGuesses => questions::review_guesses(ws, 0),
            Self::DropImplied => editing::drop_implied(ws),
            Self::AsText => editing::write_as_text(ws),
            Self::Accept(direction) => adding::accept_suggestion(ws, direction),
            Self::Undo => undoing::undo(ws),
            Self::Redo => undoing::redo(ws),
            Self::ExternalEditor => editing::edit_plan_file(ws),
            Self::PlanWithModel => model::plan_with_model(ws),
            Self::BreakDown => model::break_down(ws),
            Self::AskForChange => model::say_what_to_change(ws),
            Self::CancelModel => model::cancel(ws),
        }
    }
}
