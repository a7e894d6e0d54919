//! What shows before there is a plan.

use ratatui::layout::Rect;

use crate::decompose;
use crate::plan::Direction;
use crate::text;
use crate::tui::action::{Action, AppAction, View};
use crate::tui::keys::Command;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, put, row_of, span};

/// Of a command's keys, the last is the one that types nothing.
fn while_typing(command: Command) -> String {
    command.keys().last().cloned().unwrap_or_else(|| command.to_string())
}

pub fn examples(highlighted: Option<usize>, has_stored_work: bool, area: Rect, canvas: &mut Canvas) {
    for (row, direction) in Direction::ALL.into_iter().enumerate() {
        let name = span(format!("{direction:<7}"), theme::direction(direction).patch(theme::STRONG));
        put(&line([name, plain(direction.work())]), area, row + 1, canvas.buf);
    }
    let mut first = Direction::ALL.len() + 3;
    if has_stored_work {
        let words = [
            span("Go on with stored work", theme::STRONG),
            muted(format!("  ({} opens the library)", while_typing(Command::Library))),
        ];
        put(&line(words), area, first - 1, canvas.buf);
        canvas.targets.push((row_of(area, first - 1), Target::Action(Action::App(AppAction::Show(View::Library)))));
        first += 1;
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
