//! The Graph view: the picture, and the selected task in words.

use ratatui::layout::{Constraint, Layout, Position, Rect};

use super::{Pane, WHEEL_ROWS, details, draw_no_plan};
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::graph::{GraphAction, GraphWidget, Heading, Scene};
use crate::tui::keys::{KeyGroup, key};
use crate::tui::screen::{Canvas, Target};
use crate::tui::workspace::{Message, Workspace};

/// Below this, a demo's caption takes the place of the words, so that the boxes still fit.
const ROWS_FOR_BOTH: u16 = 24;

#[rustfmt::skip]
pub const GRAPH_KEYS: KeyGroup = KeyGroup { title: "Graph", applies: |ws| ws.is_browsing(View::Graph), bindings: &[
    key("← h", Action::Graph(GraphAction::Move(Heading::Left)), "Move left"),
    key("→ l", Action::Graph(GraphAction::Move(Heading::Right)), "Move right"),
    key("↑ k", Action::Graph(GraphAction::Move(Heading::Up)), "Move up"),
    key("↓ j", Action::Graph(GraphAction::Move(Heading::Down)), "Move down"),
    key("}", Action::Graph(GraphAction::NextCritical), "Next task on the critical path").hint(3, "along critical"),
    key("{", Action::Graph(GraphAction::PreviousCritical), "Previous task on the critical path"),
    key("v", Action::Graph(GraphAction::ToggleLanes), "Switch between boxes and lanes").hint(3, "lanes/boxes"),
    key("!", Action::Graph(GraphAction::ToggleCriticalOnly), "Show the critical path only").hint(6, "critical only"),
    key("w", Action::Graph(GraphAction::ToggleFocus), "Focus on the task's neighbourhood").hint(4, "focus"),
    key("z", Action::Graph(GraphAction::ToggleFold), "Fold or unfold the task's stage").hint(6, "fold"),
    key("shift-←", Action::Graph(GraphAction::Pan(Heading::Left)), "Pan left"),
    key("shift-→", Action::Graph(GraphAction::Pan(Heading::Right)), "Pan right"),
    key("shift-↑", Action::Graph(GraphAction::Pan(Heading::Up)), "Pan up"),
    key("shift-↓", Action::Graph(GraphAction::Pan(Heading::Down)), "Pan down"),
] };

#[derive(Default)]
pub struct GraphView {
    widget: GraphWidget,
    dragged_from: Option<Position>,
}

impl GraphView {
    pub fn perform(&mut self, ws: &mut Workspace, action: GraphAction) -> Result<()> {
        let Some(shown) = ws.shown() else { return Ok(()) };
        if let Some(task) =
            self.widget.act(action, shown.plan, Some(shown.selected)).filter(|&task| task != shown.selected)
        {
            ws.select(task);
        }
        Ok(())
    }
}

/// For the picture and for the words.
fn areas(ws: &Workspace, area: Rect) -> [Rect; 2] {
    let has_words = !ws.focus.is_narrated || area.height >= ROWS_FOR_BOTH;
    let words = Constraint::Length(if has_words { (area.height * 3 / 10).clamp(4, 9) } else { 0 });
    Layout::vertical([Constraint::Fill(1), words]).areas(area)
}

impl Pane for GraphView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        if let Some(shown) = ws.shown() {
            self.widget.layout(shown.plan, Some(shown.selected), areas(ws, area)[0]);
        }
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let Some(shown) = ws.shown() else { return draw_no_plan(area, canvas) };
        let [picture, words] = areas(ws, area);
        let (badge, matches) = (|task| shown.badge(task), |task| shown.matches(task));
        let scene = Scene { plan: shown.plan, badge: &badge, matches: &matches };
        self.widget.draw(&scene, picture, canvas.buf);
        canvas.targets.push((picture, Target::Body));
        if !words.is_empty() {
            details::draw(&shown, true, words, canvas.buf);
        }
    }

    fn receive(&mut self, _: &mut Workspace, message: &Message) {
        if let Message::WorkflowClosed(_) = message {
            *self = Self::default();
        }
    }

    fn click(&mut self, ws: &mut Workspace, _: Target, at: Position) -> Option<Action> {
        self.dragged_from = Some(at);
        ws.select(self.widget.task_at(at)?);
        None
    }

    fn drag(&mut self, to: Option<Position>) -> bool {
        let Some((from, to)) = self.dragged_from.take().zip(to) else { return false };
        self.widget.scroll(i32::from(from.x) - i32::from(to.x), i32::from(from.y) - i32::from(to.y));
        self.dragged_from = Some(to);
        true
    }

    fn wheel(&mut self, columns: i32, rows: i32) -> Option<Action> {
        self.widget.scroll(columns * WHEEL_ROWS * 2, rows * WHEEL_ROWS);
        None
    }
}
