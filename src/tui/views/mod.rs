//! The views. Each owns its state, its actions and its keys, and knows the others only through the workspace.

mod details;
mod graph;
mod library;
mod monitor;
mod picture;
mod plan;
mod run;
mod task_list;
mod timeline;
mod today;

pub use details::{describe, describe_issue};
pub use graph::GRAPH_KEYS;
pub use library::{Filter, LIBRARY_KEYS, LibraryAction, ago};
pub use monitor::MONITOR_KEYS;
pub use plan::{WRITING_KEYS, WriteAction};
use ratatui::layout::{Position, Rect};
pub use timeline::{TIMELINE_KEYS, TimelineAction};

use super::action::{Action, Motion, View};
use super::commands::{self, BrowseAction};
use super::keys::Command;
use super::screen::{Canvas, Target};
use super::workspace::{Message, Workspace};
use crate::plan::TaskIx;
use crate::service::{Result, Summary};

/// How far one turn of the mouse wheel scrolls.
pub const WHEEL_ROWS: i32 = 3;

/// What every view answers. The defaults suit one that shows the plan's tasks.
pub trait Pane {
    /// Settles what [`Self::draw`] will show in the same area: scroll positions, and anything worth caching.
    fn layout(&mut self, ws: &Workspace, area: Rect);

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas);

    fn receive(&mut self, _ws: &mut Workspace, _message: &Message) {}

    /// The title of the selection's menu. Empty where nothing is selected.
    fn selection_in_words(&self, ws: &Workspace) -> String {
        ws.chosen_in_words()
    }

    fn offers_browsing(&self, ws: &Workspace, action: BrowseAction) -> bool {
        commands::offers_for_tasks(ws, action)
    }

    fn browse(&mut self, ws: &mut Workspace, action: BrowseAction) -> Result<()> {
        commands::browse_tasks(ws, action)
    }

    fn search(&mut self, ws: &mut Workspace, query: &str) {
        commands::search_tasks(ws, query);
    }

    /// The tasks of the run whose outputs it shows.
    fn tasks_with_output(&self, _ws: &Workspace) -> Vec<TaskIx> {
        Vec::new()
    }

    /// The picture that takes the mouse, in a view that is one.
    fn picture(&mut self) -> Option<&mut picture::Picture> {
        None
    }

    /// A click on one of its own targets, and the action that follows from it.
    fn click(&mut self, ws: &mut Workspace, _target: Target, at: Position) -> Option<Action> {
        self.picture()?.click(ws, at);
        None
    }

    /// Says whether it took the drag. `None` ends one.
    fn drag(&mut self, to: Option<Position>) -> bool {
        self.picture().is_some_and(|picture| picture.drag(to))
    }

    fn wheel(&mut self, columns: i32, rows: i32) -> Option<Action> {
        let Some(picture) = self.picture() else { return move_by_wheel(rows) };
        picture.wheel(columns, rows);
        None
    }
}

fn move_by_wheel(rows: i32) -> Option<Action> {
    (rows != 0).then_some(Action::Browse(BrowseAction::Move(Motion::of_wheel(rows))))
}

pub struct Views {
    pub plan: plan::PlanView,
    pub graph: graph::GraphView,
    pub timeline: timeline::TimelineView,
    pub run: run::RunView,
    monitor: monitor::MonitorView,
    /// Takes the Run view's place for a plan that people track.
    today: today::TodayView,
    pub library: library::LibraryView,
}

impl Views {
    pub fn new(summaries: Vec<Summary>) -> Self {
        Self {
            plan: plan::PlanView::new(&summaries),
            graph: graph::GraphView::default(),
            timeline: timeline::TimelineView::default(),
            run: run::RunView::default(),
            monitor: monitor::MonitorView::default(),
            today: today::TodayView::default(),
            library: library::LibraryView::new(summaries.into()),
        }
    }

    pub fn get(&self, view: View, ws: &Workspace) -> &dyn Pane {
        match view {
            View::Run if ws.shows_today() => &self.today,
            View::Plan => &self.plan,
            View::Graph => &self.graph,
            View::Timeline => &self.timeline,
            View::Run => &self.run,
            View::Monitor => &self.monitor,
            View::Library => &self.library,
        }
    }

    pub fn get_mut(&mut self, view: View, ws: &Workspace) -> &mut dyn Pane {
        match view {
            View::Run if ws.shows_today() => &mut self.today,
            View::Plan => &mut self.plan,
            View::Graph => &mut self.graph,
            View::Timeline => &mut self.timeline,
            View::Run => &mut self.run,
            View::Monitor => &mut self.monitor,
            View::Library => &mut self.library,
        }
    }
}

/// For a view that has no plan to show.
fn draw_no_plan(area: Rect, canvas: &mut Canvas) {
    use super::widgets::{hint, line, plain, put_centred};
    let ways =
        hint(Command::Write, "writes an intention").into_iter().chain(hint(Command::Library, "opens the library"));
    put_centred([line([plain("No plan is open.")]), line([]), line(ways)], area, canvas.buf);
}
