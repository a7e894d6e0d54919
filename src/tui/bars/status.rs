//! The row under the view: a notice, what is being waited for, the search, or the strip of the run.

use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};

use super::strip;
use crate::text;
use crate::tui::keys::Command;
use crate::tui::screen::Canvas;
use crate::tui::theme;
use crate::tui::widgets::{hint, line, muted, plain, put_all, span, wrap};
use crate::tui::worker::Lane;
use crate::tui::workspace::{Notice, Workspace};

pub fn draw(ws: &Workspace, slow_lane: Option<Lane>, area: Rect, canvas: &mut Canvas) {
    let waiting = match slow_lane {
        Some(Lane::Database) => Some("Waiting for the database; recent changes are not stored yet"),
        Some(Lane::Driver) => Some("Waiting for the run's driver to answer"),
        Some(Lane::Model | Lane::Search | Lane::Forecast) | None => ws.model.as_ref().map(|model| model.words.as_str()),
    };
    let words = match (&ws.notice, waiting, ws.shown().filter(|_| ws.focus.view.shows_open_plan())) {
        (Some(Notice::Info(words, _)), ..) => line([span(" » ", theme::accent()), plain(words)]),
        (Some(Notice::Problem(error)), ..) => {
            line([span(format!(" ✗ {}. ", text::capitalised(&error.message)), theme::bad()), plain(&error.suggestion)])
        }
        (None, Some(waiting), _) => line([span(format!(" {waiting}"), theme::accent())]),
        (None, None, Some(shown)) if !shown.search.is_empty() => {
            let matches = shown.plan.indexes().filter(|&task| shown.matches(task)).count();
            line([
                span(" / ", theme::accent()),
                plain(shown.search),
                muted(format!("  in {}", text::count(matches, "task"))),
            ])
        }
        (None, None, Some(shown)) if !shown.marked.is_empty() => {
            let marked = span(format!(" ● {} marked  ", text::count(shown.marked.len(), "task")), theme::attention());
            line(
                [marked]
                    .into_iter()
                    .chain(hint(Command::Menu, "what can be done to them"))
                    .chain(hint(Command::Back, "unmark")),
            )
        }
        (None, None, shown) => {
            return shown
                .and_then(|shown| shown.session)
                .filter(|run| !run.run().is_tracking() || run.is_in_past())
                .into_iter()
                .for_each(|run| strip::draw(run, area, canvas));
        }
    };
    // A long notice grows upwards, over the view.
    let rows = wrap(words, area.width - 1, 3);
    let height = rows.len().min(6) as u16;
    let area = Rect { y: area.bottom() - height, height, ..area };
    Clear.render(area, canvas.buf);
    put_all(&rows, area, canvas.buf);
}
