//! The Graph view: the picture, and the selected task in words.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{Canvas, details};
use crate::tui::app::Target;
use crate::tui::desk::Shown;
use crate::tui::graph::{GraphView, Scene};

/// Below this, a demo's caption takes the place of the words, so that the boxes still fit.
const ROWS_FOR_BOTH: u16 = 24;

pub fn draw(shown: &Shown, view: &mut GraphView, is_narrated: bool, area: Rect, canvas: &mut Canvas) {
    let has_words = !is_narrated || area.height >= ROWS_FOR_BOTH;
    let words = Constraint::Length(if has_words { (area.height * 3 / 10).clamp(4, 9) } else { 0 });
    let [picture, words] = Layout::vertical([Constraint::Fill(1), words]).areas(area);
    let (badge, matches) = (|task| shown.badge(task), |task| shown.matches(task));
    view.render(
        &Scene { plan: shown.plan, selected: Some(shown.selected), badge: &badge, matches: &matches },
        picture,
        canvas.buf,
    );
    canvas.targets.push((picture, Target::Graph));
    if has_words {
        details::draw(shown, true, words, canvas.buf);
    }
}
