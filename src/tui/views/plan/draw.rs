//! Lays the Plan view out, and draws it.

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::colours::Colours;
use super::{PlanView, rows, welcome, wheel};
use crate::service::{Code, Error};
use crate::text;
use crate::tui::commands::EditAction;
use crate::tui::screen::{Canvas, Target};
use crate::tui::views::details;
use crate::tui::views::task_list::{self, Row};
use crate::tui::widgets::{line, muted, panel, plain, put_all, put_right, wrap};
use crate::tui::workspace::{Shown, Workspace};
use crate::tui::{hints, theme};

#[derive(Default)]
pub struct Areas {
    text: Rect,
    wheel: Rect,
    list: Rect,
    details: Rect,
}

/// The shown plan, if it is that of the editor's text.
fn plan_of_text<'a>(view: &PlanView, ws: &'a Workspace) -> Option<Shown<'a>> {
    ws.shown().filter(|shown| shown.plan.intention() == view.editor.text())
}

pub fn layout(view: &mut PlanView, ws: &Workspace, area: Rect) {
    let (typing, shown) = (ws.focus.typing, ws.shown());
    let most_rows = if typing { area.height * 2 / 5 } else { area.height / 6 };
    let text_rows = view.editor.rows(area.width - 4, most_rows.max(2)).max(2);
    // The details give way to the wheel: while typing altogether, otherwise down to two rows of facts.
    let room = area.height - text_rows;
    let detail_rows = match room.saturating_sub(2 + wheel::HEIGHT) {
        _ if shown.is_none() => 0,
        ..3 if typing => 0,
        spare if typing => (room / 4).clamp(4, 8).min(spare),
        spare => (room / 3).min(spare).clamp(4, 11),
    };
    let heights = [Constraint::Length(text_rows + 2), Constraint::Fill(1), Constraint::Length(detail_rows)];
    let [text, middle, details] = Layout::vertical(heights).areas(area);
    // Dates and owners need the columns more.
    let least_width = if shown.is_some_and(|shown| shown.plan.is_dated()) { 110 } else { 76 };
    let wheel_width = if middle.height >= wheel::HEIGHT && middle.width >= least_width { wheel::WIDTH + 1 } else { 1 };
    let [left, list] = Layout::horizontal([Constraint::Length(wheel_width), Constraint::Fill(1)]).areas(middle);
    view.areas = Areas { text, wheel: lowered(left, left.height > wheel::HEIGHT + 1), list, details };

    let reveal = plan_of_text(view, ws).filter(|_| !typing).and_then(|shown| Some(shown.task().span?.0));
    view.editor.layout(text.inner(Margin::new(2, 1)), reveal);
    if let Some(shown) = shown {
        let is_past = shown.session.is_some_and(|session| session.is_in_past());
        let rows = rows::rows_of(shown.plan, if is_past { &[] } else { &ws.open.suggestions });
        let area = lowered(list, rows.len() + 1 < list.height.into());
        view.list.layout(rows, shown.selected, area);
    }
}

/// Less its first row, where one can be spared.
fn lowered(area: Rect, has_spare_row: bool) -> Rect {
    Rect { y: area.y + u16::from(has_spare_row), height: area.height - u16::from(has_spare_row), ..area }
}

pub fn draw(view: &PlanView, ws: &Workspace, canvas: &mut Canvas) {
    let (typing, shown, list) = (ws.focus.typing, ws.shown(), view.areas.list);
    draw_editor(view, ws, canvas);
    wheel::draw(shown.map(|shown| &**shown.plan), view.areas.wheel, canvas.buf);
    match (shown, ws.open.typed.as_ref().map(|typed| &typed.plan)) {
        (Some(shown), _) => {
            let (id_width, width) = (task_list::id_width(shown.plan), usize::from(list.width));
            let spare = if shown.plan.is_dated() {
                width.saturating_sub(18 + rows::DATES_WIDTH)
            } else {
                width.saturating_sub(22).max(width * 3 / 5)
            };
            let name_width = task_list::name_width(shown.plan, id_width, spare);
            view.list.draw((!typing).then_some(name_width as u16 + 1), canvas, |row| match row {
                Row::Task(task) => rows::task_line(&shown, *task, id_width, name_width, list.width - 1),
                Row::Other(between) => rows::between_line(shown.plan, between, typing),
            });
            details::draw(&shown, !typing, view.areas.details, canvas.buf);
        }
        (None, Some(Err(error))) if !view.editor.text().trim().is_empty() => draw_refusal(ws, error, list, canvas),
        (None, _) => {
            welcome::examples(
                view.editor.example,
                view.has_stored_work,
                Rect { width: list.width - 1, ..list },
                canvas,
            );
        }
    }
}

fn draw_editor(view: &PlanView, ws: &Workspace, canvas: &mut Canvas) {
    let (typing, area) = (ws.focus.typing, view.areas.text);
    panel("Intention", if typing { theme::ACCENT } else { theme::MUTED }, area, canvas.buf);
    canvas.targets.push((area, Target::Body));
    let colours = plan_of_text(view, ws).map(|shown| Colours::of(&shown, !typing));
    let cursor =
        view.editor.draw(canvas.buf, |offset| colours.as_ref().map_or(theme::PLAIN, |colours| colours.at(offset)));
    canvas.cursor = typing.then_some(cursor);
    if ws.shown().is_some_and(|shown| shown.plan.draft().edited) {
        put_right(&line([muted(" the tasks say more than this text ")]), area.inner(Margin::new(2, 0)), 0, canvas.buf);
    }
}

/// Says why the text gives no plan.
fn draw_refusal(ws: &Workspace, error: &Error, area: Rect, canvas: &mut Canvas) {
    let by_model =
        match (error.code == Code::PromptTooVague && EditAction::PlanWithModel.is_offered(ws), ws.focus.typing) {
            (true, true) => "Or press ctrl-g to have a model plan it.",
            (true, false) => "Or press M to have a model plan it.",
            (false, _) => "",
        };
    let message = plain(text::capitalised(&error.message) + ".");
    let words = [line([]), line([message]), line([muted(hints::worded(error).suggestion)]), line([muted(by_model)])];
    put_all(&words.into_iter().flat_map(|words| wrap(words, area.width - 1, 0)).collect::<Vec<_>>(), area, canvas.buf);
}
