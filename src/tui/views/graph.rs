//! The Graph view: the picture, and the selected task in words.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{Canvas, details};
use crate::tui::app::Target;
use crate::tui::desk::Shown;
use crate::tui::graph::{GraphView, Scene};

pub fn draw(shown: &Shown, view: &mut GraphView, area: Rect, canvas: &mut Canvas) {
    let words = Constraint::Length((area.height * 3 / 10).clamp(4, 9));
    let [picture, words] = Layout::vertical([Constraint::Fill(1), words]).areas(area);
    let (badge, matches) = (|task| shown.badge(task), |task| shown.matches(task));
    view.render(
        &Scene { plan: shown.plan, selected: Some(shown.selected), badge: &badge, matches: &matches },
        picture,
        canvas.buf,
    );
    canvas.targets.push((picture, Target::Graph));
    details::draw(shown, true, words, canvas.buf);
}
