//! Moving about and searching. The view that is shown says what its rows are.

use super::{EditAction, ReadAction};
use crate::plan::{Plan, TaskIx};
use crate::service::Result;
use crate::tui::action::{Action, AppAction, Motion, View};
use crate::tui::keys::{KeyGroup, key};
use crate::tui::overlay::Prompt;
use crate::tui::views::WriteAction;
use crate::tui::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrowseAction {
    Move(Motion),
    Search,
    NextMatch,
    PreviousMatch,
    Back,
}

#[rustfmt::skip]
pub const BROWSE_KEYS: KeyGroup = KeyGroup { title: "Moving about", applies: |ws| !ws.focus.typing, bindings: &[
    key("↓ j", Action::Browse(BrowseAction::Move(Motion::Down)), "Move down"),
    key("↑ k", Action::Browse(BrowseAction::Move(Motion::Up)), "Move up"),
    key("pgdn ctrl-d", Action::Browse(BrowseAction::Move(Motion::PageDown)), "Move down a page"),
    key("pgup ctrl-u", Action::Browse(BrowseAction::Move(Motion::PageUp)), "Move up a page"),
    key("g home", Action::Browse(BrowseAction::Move(Motion::First)), "Go to the first"),
    key("G end", Action::Browse(BrowseAction::Move(Motion::Last)), "Go to the last"),
    key("enter", Action::Read(ReadAction::Details), "Read all about the task").hint(5, "details"),
    key("e", Action::Edit(EditAction::EditTask),
        "Edit the task: direction, estimate, owner, command, recovery, links").hint(3, "edit"),
    key("u", Action::Edit(EditAction::Undo), "Undo the last change or report").hint(4, "undo"),
    key("ctrl-r", Action::Edit(EditAction::Redo), "Redo it"),
    key("V", Action::Edit(EditAction::ExternalEditor), "Open the plan in $EDITOR"),
    key("I", Action::Read(ReadAction::Issues), "Read the plan's issues, scores and notes"),
    key("y", Action::Read(ReadAction::CopyChecklist), "Copy the plan as a Markdown checklist").hint(8, "copy"),
    key("x", Action::Read(ReadAction::Export), "Export the plan"),
    key("i", Action::Write(WriteAction::StartTyping), "Edit the intention").hint(4, "write"),
    key("/", Action::Browse(BrowseAction::Search), "Search").hint(5, "search"),
    key("n", Action::Browse(BrowseAction::NextMatch), "Go to the next match").hint(1, "next match"),
    key("N", Action::Browse(BrowseAction::PreviousMatch), "Go to the previous match"),
    key("esc", Action::Browse(BrowseAction::Back), "Clear the search, or return to the present"),
    key("1", Action::App(AppAction::Show(View::Plan)), "Show the plan"),
    key("2", Action::App(AppAction::Show(View::Graph)), "Show the graph"),
    key("3", Action::App(AppAction::Show(View::Timeline)), "Show the timeline"),
    key("4", Action::App(AppAction::Show(View::Run)), "Show the run"),
    key("5", Action::App(AppAction::Show(View::Library)), "Show the library"),
    key("tab", Action::App(AppAction::NextView), "Show the next view"),
    key("shift-tab", Action::App(AppAction::PreviousView), "Show the previous view"),
    key(":", Action::App(AppAction::Palette), "Find a command by name").hint(9, "commands"),
    key("?", Action::App(AppAction::Help), "Show the keys"),
    key("q", Action::App(AppAction::Quit), "Quit; everything is kept").hint(9, "quit"),
] };

#[rustfmt::skip]
pub const GLOBAL_KEYS: KeyGroup = KeyGroup { title: "Anywhere", applies: |_| true, bindings: &[
    key("ctrl-n", Action::Write(WriteAction::NewIntention), "Start a new intention").hint(6, "new"),
    key("f2", Action::App(AppAction::PickDemo), "Play a demo"),
    key("f3", Action::App(AppAction::Show(View::Library)), "Show the library"),
    key("f1", Action::App(AppAction::Help), "Show the keys"),
    key("ctrl-z", Action::App(AppAction::Suspend), "Suspend to the shell"),
    key("ctrl-c", Action::App(AppAction::Quit), "Quit; everything is kept"),
] };

pub fn tasks_by_stage(plan: &Plan) -> Vec<TaskIx> {
    plan.stages().iter().flat_map(|stage| stage.tasks.iter().copied()).collect()
}

pub fn offers_for_tasks(ws: &Workspace, action: BrowseAction) -> bool {
    let is_searching = !ws.open.search.is_empty();
    match action {
        BrowseAction::Move(_) | BrowseAction::Search => ws.shown().is_some(),
        BrowseAction::NextMatch | BrowseAction::PreviousMatch => ws.shown().is_some() && is_searching,
        BrowseAction::Back => is_searching || super::RunAction::ToPresent.is_offered(ws),
    }
}

/// `rows` are the tasks from top to bottom.
pub fn browse_tasks(ws: &mut Workspace, rows: Vec<TaskIx>, action: BrowseAction) -> Result<()> {
    match action {
        BrowseAction::Move(motion) => {
            if let Some(place) = selected_row(ws, &rows) {
                ws.select(rows[motion.from(place, rows.len() - 1, ws.focus.page_rows)]);
            }
        }
        BrowseAction::Search => {
            ws.open.search.clear();
            return ws.open_overlay(Prompt::search());
        }
        BrowseAction::NextMatch => go_to_match(ws, rows, 1),
        BrowseAction::PreviousMatch => go_to_match(ws, rows, -1),
        BrowseAction::Back if ws.open.search.is_empty() => ws.travel(usize::MAX),
        BrowseAction::Back => ws.open.search.clear(),
    }
    Ok(())
}

pub fn search_tasks(ws: &mut Workspace, rows: Vec<TaskIx>, query: &str) {
    ws.open.search = query.trim().to_lowercase();
    go_to_match(ws, rows, 0);
}

fn selected_row(ws: &Workspace, rows: &[TaskIx]) -> Option<usize> {
    let selected = ws.shown()?.selected;
    rows.iter().position(|&task| task == selected)
}

/// Goes to the nearest match, beginning `step` rows from the selection and going round.
fn go_to_match(ws: &mut Workspace, mut rows: Vec<TaskIx>, step: isize) {
    let (Some(place), Some(shown)) = (selected_row(ws, &rows), ws.shown()) else { return };
    let first = (place + usize::from(step > 0)) % rows.len();
    rows.rotate_left(first);
    let mut matches = rows.into_iter().filter(|&task| shown.matches(task));
    if let Some(task) = if step < 0 { matches.next_back() } else { matches.next() } {
        ws.select(task);
    }
}
