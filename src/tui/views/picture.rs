//! The graph as a part of a view: it takes the workspace's folds and selection, and the mouse.

use ratatui::layout::{Position, Rect};

use super::WHEEL_ROWS;
use crate::plan::TaskIx;
use crate::service::Result;
use crate::tui::graph::{GraphAction, GraphWidget, Scene, TaskLook};
use crate::tui::screen::{Canvas, Target};
use crate::tui::workspace::{Shown, Workspace};

#[derive(Default)]
pub struct Picture {
    pub widget: GraphWidget,
    dragged_from: Option<Position>,
}

/// How a task looks where nothing moves.
pub fn plain_look(shown: &Shown, task: TaskIx) -> TaskLook {
    TaskLook {
        badge: shown.badge(task),
        is_hit: shown.matches(task),
        is_marked: shown.is_marked(task),
        ..TaskLook::default()
    }
}

impl Picture {
    pub fn of_run() -> Self {
        Self { widget: GraphWidget::of_run(), dragged_from: None }
    }

    pub fn take_folds(&mut self, ws: &Workspace, shown: &Shown) {
        if ws.focus.view.shows_open_plan() {
            self.widget.fold(&ws.arrangement(shown).folded);
        }
    }

    pub fn perform(&mut self, ws: &mut Workspace, action: GraphAction) -> Result<()> {
        let Some(shown) = ws.shown() else { return Ok(()) };
        self.take_folds(ws, &shown);
        if let Some(task) =
            self.widget.act(action, shown.plan, Some(shown.selected)).filter(|&task| task != shown.selected)
        {
            ws.select(task);
        }
        Ok(())
    }

    pub fn layout(&mut self, ws: &Workspace, shown: &Shown, area: Rect) {
        self.take_folds(ws, shown);
        self.widget.layout(shown.plan, Some(shown.selected), area);
    }

    pub fn draw(&self, shown: &Shown, area: Rect, canvas: &mut Canvas) {
        self.widget.draw(
            &Scene { plan: shown.plan, look: &|task| plain_look(shown, task), run: None },
            area,
            canvas.buf,
        );
        canvas.targets.push((area, Target::Picture));
    }

    pub fn click(&mut self, ws: &mut Workspace, at: Position) {
        self.dragged_from = Some(at);
        self.widget.task_at(at).into_iter().for_each(|task| ws.select(task));
    }

    pub fn drag(&mut self, to: Option<Position>) -> bool {
        let Some((from, to)) = self.dragged_from.take().zip(to) else { return false };
        self.widget.scroll(i32::from(from.x) - i32::from(to.x), i32::from(from.y) - i32::from(to.y));
        self.dragged_from = Some(to);
        true
    }

    pub fn wheel(&mut self, columns: i32, rows: i32) {
        self.widget.scroll(columns * WHEEL_ROWS * 2, rows * WHEEL_ROWS);
    }
}
