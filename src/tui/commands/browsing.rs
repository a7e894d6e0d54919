//! Moving about and searching.

use crate::service::Result;
use crate::tui::action::{Action, AppAction, Motion, View};
use crate::tui::keys::{Command, KeyGroup, bind};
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
    bind(Command::Menu, Action::App(AppAction::Menu), "List what can be done to the selection").hint(1, "menu"),
    bind(Command::Down, Action::Browse(BrowseAction::Move(Motion::Down)), "Move down"),
    bind(Command::Up, Action::Browse(BrowseAction::Move(Motion::Up)), "Move up"),
    bind(Command::PageDown, Action::Browse(BrowseAction::Move(Motion::PageDown)), "Move down a page"),
    bind(Command::PageUp, Action::Browse(BrowseAction::Move(Motion::PageUp)), "Move up a page"),
    bind(Command::First, Action::Browse(BrowseAction::Move(Motion::First)), "Go to the first"),
    bind(Command::Last, Action::Browse(BrowseAction::Move(Motion::Last)), "Go to the last"),
    bind(Command::Search, Action::Browse(BrowseAction::Search), "Search").hint(8, "search"),
    bind(Command::NextMatch, Action::Browse(BrowseAction::NextMatch), "Go to the next match").hint(1, "next match"),
    bind(Command::PreviousMatch, Action::Browse(BrowseAction::PreviousMatch), "Go to the previous match"),
    bind(Command::Back, Action::Browse(BrowseAction::Back), "Clear the search or the marks, or return to the present"),
    bind(Command::Write, Action::Write(WriteAction::StartTyping), "Edit the intention").hint(6, "write"),
    bind(Command::NextView, Action::App(AppAction::NextView), "Show the next view").hint(2, "views"),
    bind(Command::PreviousView, Action::App(AppAction::PreviousView), "Show the previous view"),
    bind(Command::Plan, Action::App(AppAction::Show(View::Plan)), "Show the plan"),
    bind(Command::Graph, Action::App(AppAction::Show(View::Graph)), "Show the graph"),
    bind(Command::Timeline, Action::App(AppAction::Show(View::Timeline)), "Show the timeline"),
    bind(Command::Run, Action::App(AppAction::Show(View::Run)), "Show the run"),
    bind(Command::Monitor, Action::App(AppAction::Show(View::Monitor)), "Show every active run"),
    bind(Command::Palette, Action::App(AppAction::Palette), "Find a command by name").hint(7, "commands"),
    bind(Command::Motion, Action::App(AppAction::ToggleMotion), "Turn motion off or on"),
] };

#[rustfmt::skip]
pub const GLOBAL_KEYS: KeyGroup = KeyGroup { title: "Anywhere", applies: |_| true, bindings: &[
    bind(Command::Library, Action::App(AppAction::Show(View::Library)), "Show the library"),
    bind(Command::New, Action::Write(WriteAction::NewIntention), "Start a new intention").hint(8, "new"),
    bind(Command::Demos, Action::App(AppAction::PickDemo), "Play a demo"),
    bind(Command::Help, Action::App(AppAction::Help), "Show the keys"),
    bind(Command::Suspend, Action::App(AppAction::Suspend), "Suspend to the shell"),
    bind(Command::Quit, Action::App(AppAction::Quit), "Quit; everything is kept").hint(9, "quit"),
] };

pub fn offers_for_tasks(ws: &Workspace, action: BrowseAction) -> bool {
    let is_searching = !ws.open.search.is_empty();
    match action {
        BrowseAction::Move(_) | BrowseAction::Search => ws.shown().is_some(),
        BrowseAction::NextMatch | BrowseAction::PreviousMatch => ws.shown().is_some() && is_searching,
        BrowseAction::Back => is_searching || !ws.open.marked.is_empty() || super::RunAction::ToPresent.is_offered(ws),
    }
}

pub fn browse_tasks(ws: &mut Workspace, action: BrowseAction) -> Result<()> {
    match action {
        BrowseAction::Move(motion) => {
            let Some(shown) = ws.shown() else { return Ok(()) };
            let arrangement = ws.arrangement(&shown);
            if let Some(place) = arrangement.stop_of(shown.selected) {
                ws.select(arrangement.stops[motion.from(place, arrangement.stops.len() - 1, ws.focus.page_rows)]);
            }
        }
        BrowseAction::Search => {
            ws.open.search.clear();
            return ws.open_overlay(Prompt::search());
        }
        BrowseAction::NextMatch => go_to_match(ws, 1),
        BrowseAction::PreviousMatch => go_to_match(ws, -1),
        BrowseAction::Back if !ws.open.search.is_empty() => ws.open.search.clear(),
        BrowseAction::Back if !ws.open.marked.is_empty() => ws.open.marked.clear(),
        BrowseAction::Back => ws.travel(usize::MAX),
    }
    Ok(())
}

pub fn search_tasks(ws: &mut Workspace, query: &str) {
    ws.open.search = query.trim().to_lowercase();
    go_to_match(ws, 0);
}

/// Goes to the nearest match, beginning `step` rows from the selection and going round.
fn go_to_match(ws: &mut Workspace, step: isize) {
    let Some(shown) = ws.shown() else { return };
    let mut rows: Vec<_> = ws.arrangement(&shown).groups.iter().flat_map(|group| group.tasks.iter().copied()).collect();
    let Some(place) = rows.iter().position(|&task| task == shown.selected) else { return };
    let first = (place + usize::from(step > 0)) % rows.len();
    rows.rotate_left(first);
    let mut matches = rows.into_iter().filter(|&task| shown.matches(task));
    if let Some(task) = if step < 0 { matches.next_back() } else { matches.next() } {
        // Half a word would unfold groups on its way.
        if step == 0 { ws.select(task) } else { ws.reveal(shown.plan[task].id.clone()) }
    }
}
