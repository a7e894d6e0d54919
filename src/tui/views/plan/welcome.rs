//! What shows before there is a plan.

use ratatui::layout::Rect;

use crate::decompose;
use crate::plan::Direction;
use crate::service::Summary;
use crate::text;
use crate::tui::action::{Action, AppAction, View};
use crate::tui::keys::Command;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, put, row_of, span};

/// What someone who comes back should know first.
#[derive(Default)]
pub struct StoredWork {
    pub latest: String,
    unfinished_runs: usize,
}

impl StoredWork {
    pub fn of(stored: &[Summary]) -> Option<Self> {
        let mut unfinished = stored.iter().filter(|summary| summary.unfinished_work().is_some());
        let unfinished_runs = unfinished.clone().count();
        Some(Self { latest: unfinished.next().or(stored.first())?.title(), unfinished_runs })
    }
}

/// Of a command's keys, the last is the one that types nothing.
fn while_typing(command: Command) -> String {
    command.keys().last().cloned().unwrap_or_else(|| command.to_string())
}

pub fn examples(highlighted: Option<usize>, stored: Option<&StoredWork>, area: Rect, canvas: &mut Canvas) {
    for (row, direction) in Direction::ALL.into_iter().enumerate() {
        let name = span(format!("{direction:<7}"), theme::direction(direction).patch(theme::STRONG));
        put(&line([name, plain(direction.work())]), area, row + 1, canvas.buf);
    }
    let mut first = Direction::ALL.len() + 3;
    if let Some(StoredWork { latest, unfinished_runs }) = stored {
        let words = [
            span("Go on with stored work", theme::STRONG),
            muted(format!("  ({} opens the library)", while_typing(Command::Library))),
        ];
        put(&line(words), area, first - 1, canvas.buf);
        let runs = (*unfinished_runs > 0).then(|| format!("{}: ", text::count(*unfinished_runs, "unfinished run")));
        let runs = span(runs.unwrap_or_default(), theme::attention());
        let latest = muted(text::clip(latest, usize::from(area.width).saturating_sub(runs.width() + 2)));
        put(&line([span("▸ ", theme::accent()), runs, latest]), area, first, canvas.buf);
        let library = Target::Action(Action::App(AppAction::Show(View::Library)));
        canvas.targets.extend([first - 1, first].map(|row| (row_of(area, row), library)));
        first += 3;
    }
    put(
        &line([
            span("Or start from an example", theme::STRONG),
            muted(format!("  (↓ picks, {} plays a demo)", while_typing(Command::Demos))),
        ]),
        area,
        first - 1,
        canvas.buf,
    );
    let examples = decompose::examples();
    let rows_each = if first + examples.len() * 2 <= area.height.into() { 2 } else { 1 };
    for (place, (label, text)) in examples.iter().enumerate() {
        let row = first + place * rows_each;
        put(&line([span("▸ ", theme::accent()), plain(label)]), area, row, canvas.buf);
        if rows_each == 2 {
            put(&line([muted(format!("  {}", text::one_line(text)))]), area, row + 1, canvas.buf);
        }
        if highlighted == Some(place) {
            canvas.buf.set_style(row_of(area, row), theme::SELECTED_ROW);
        }
        canvas.targets.extend((row..row + rows_each).map(|row| (row_of(area, row), Target::Row(place))));
    }
}
