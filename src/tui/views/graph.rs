//! The Graph view: the picture, and the selected task in words.

use ratatui::layout::{Constraint, Layout, Rect};

use super::picture::Picture;
use super::{Pane, details, draw_no_plan};
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::graph::{GraphAction, Heading};
use crate::tui::keys::{Command, KeyGroup, bind};
use crate::tui::screen::Canvas;
use crate::tui::workspace::{Message, Workspace};

/// Below this, a demo's caption takes the place of the words, so that the boxes still fit.
const ROWS_FOR_BOTH: u16 = 24;

#[rustfmt::skip]
pub const GRAPH_KEYS: KeyGroup = KeyGroup { title: "Graph", applies: |ws| ws.is_browsing(View::Graph) || ws.is_browsing(View::Run) && !ws.shows_today(), bindings: &[
    bind(Command::Left, Action::Graph(GraphAction::Move(Heading::Left)), "Move left"),
    bind(Command::Right, Action::Graph(GraphAction::Move(Heading::Right)), "Move right"),
    bind(Command::Up, Action::Graph(GraphAction::Move(Heading::Up)), "Move up"),
    bind(Command::Down, Action::Graph(GraphAction::Move(Heading::Down)), "Move down"),
    bind(Command::NextCritical, Action::Graph(GraphAction::NextCritical), "Next task on the critical path"),
    bind(Command::PreviousCritical, Action::Graph(GraphAction::PreviousCritical), "Previous task on the critical path"),
    bind(Command::Focus, Action::Graph(GraphAction::ToggleFocus), "Show only the task's neighbours, or everything").menu('w', "Focus on it, or show everything"),
    bind(Command::CriticalOnly, Action::Graph(GraphAction::ToggleCriticalOnly), "Show only the critical path, or everything"),
    bind(Command::Lanes, Action::Graph(GraphAction::ToggleLanes), "Switch between boxes and lanes"),
    bind(Command::PanLeft, Action::Graph(GraphAction::Pan(Heading::Left)), "Pan left"),
    bind(Command::PanRight, Action::Graph(GraphAction::Pan(Heading::Right)), "Pan right"),
    bind(Command::PanUp, Action::Graph(GraphAction::Pan(Heading::Up)), "Pan up"),
    bind(Command::PanDown, Action::Graph(GraphAction::Pan(Heading::Down)), "Pan down"),
] };

#[derive(Default)]
pub struct GraphView {
    picture: Picture,
}

impl GraphView {
    pub fn perform(&mut self, ws: &mut Workspace, action: GraphAction) -> Result<()> {
        self.picture.perform(ws, action)
    }
}

/// For the picture and for the words.
fn areas(ws: &Workspace, area: Rect) -> [Rect; 2] {
    let has_words = (!ws.focus.is_narrated || area.height >= ROWS_FOR_BOTH) && !ws.has_docked_menu();
    let words = Constraint::Length(if has_words { (area.height / 6).clamp(4, 9) } else { 0 });
    Layout::vertical([Constraint::Fill(1), words]).areas(area)
}

impl Pane for GraphView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        if let Some(shown) = ws.shown() {
            self.picture.layout(ws, &shown, areas(ws, area)[0]);
        }
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let Some(shown) = ws.shown() else { return draw_no_plan(area, canvas) };
        let [picture, words] = areas(ws, area);
        self.picture.draw(&shown, picture, canvas);
        if !words.is_empty() {
            details::draw(ws, &shown, words, canvas.buf);
        }
    }

    fn receive(&mut self, _: &mut Workspace, message: &Message) {
        if let Message::WorkflowClosed(_) = message {
            *self = Self::default();
        }
    }

    fn picture(&mut self) -> Option<&mut Picture> {
        Some(&mut self.picture)
    }
}
