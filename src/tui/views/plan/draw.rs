//! Lays the Plan view out, and draws it.

use std::rc::Rc;

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::colours::Colours;
use super::{PlanView, rows, welcome, wheel};
use crate::service::{Code, Error};
use crate::text;
use crate::tui::commands::EditAction;
use crate::tui::keys::Command;
use crate::tui::screen::{Canvas, Target};
use crate::tui::views::details;
use crate::tui::views::task_list::Names;
use crate::tui::widgets::{line, muted, panel, plain, put_all, put_right, wrap};
use crate::tui::workspace::{Row, Shown, Workspace};
use crate::tui::{hints, theme};

/// From this width on, the text and its plan stand side by side.
const WIDE: u16 = 110;
/// With less room than this to spare, no graph is drawn in it.
const LOWEST_GRAPH: u16 = 9;

#[derive(Default)]
pub struct Areas {
    graph: Rect,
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
    let shown = ws.shown();
    if let Some(shown) = &shown {
        let is_past = shown.session.is_some_and(|session| session.is_in_past());
        let (arrangement, suggestions) = (ws.arrangement(shown), if is_past { &[][..] } else { &ws.open.suggestions });
        view.rows.take_if(|rows| {
            !Rc::ptr_eq(&rows.arrangement, &arrangement) || rows.has_suggestions == suggestions.is_empty()
        });
        view.rows.get_or_insert_with(|| rows::rows_of(shown.plan, arrangement, suggestions));
    }
    let rows = view.rows.as_ref().filter(|_| shown.is_some()).map(|rows| rows.rows.len().min(1000) as u16);
    view.areas = match rows {
        _ if area.width >= WIDE => side_by_side(view, ws, rows, area),
        Some(rows) => stacked(view, ws, rows, area),
        None => without_plan(view, area),
    };
    let reveal = plan_of_text(view, ws).filter(|_| !ws.focus.typing).and_then(|shown| Some(shown.task().span?.0));
    view.editor.layout(view.areas.text.inner(Margin::new(2, 1)), reveal);
    if let Some((shown, rows)) = shown.zip(view.rows.as_ref()) {
        let list = lowered(view.areas.list, rows.rows.len() + 1 < view.areas.list.height.into());
        view.list.layout(&rows.rows, rows.arrangement.row_of(shown.selected), list);
        view.picture.layout(ws, &shown, view.areas.graph);
    }
}

fn side_by_side(view: &PlanView, ws: &Workspace, rows: Option<u16>, area: Rect) -> Areas {
    let width = (area.width * 2 / 5).min(76);
    let text_rows = view.editor.rows(width - 4, area.height).max(3) + 2;
    let details = if ws.has_docked_menu() || rows.is_none() { 0 } else { (area.height / 4).clamp(4, 10) };
    let needed = rows.map_or(area.height, |rows| (rows + 2 + details).max(text_rows + wheel::HEIGHT));
    let top = if needed + LOWEST_GRAPH <= area.height { needed } else { area.height };
    let [top, graph] = Layout::vertical([Constraint::Length(top), Constraint::Fill(1)]).areas(area);
    let [left, right] = Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).spacing(1).areas(top);
    let wheel_rows = if text_rows + wheel::HEIGHT <= left.height { wheel::HEIGHT } else { 0 };
    let [text, wheel] = Layout::vertical([Constraint::Fill(1), Constraint::Length(wheel_rows)]).areas(left);
    let [list, details] = Layout::vertical([Constraint::Fill(1), Constraint::Length(details)]).areas(right);
    Areas { text, wheel: wheel.centered_horizontally(Constraint::Length(wheel::WIDTH)), list, details, graph }
}

fn stacked(view: &PlanView, ws: &Workspace, rows: u16, area: Rect) -> Areas {
    let most = if ws.focus.typing { area.height * 2 / 5 } else { area.height / 6 };
    let text_rows = view.editor.rows(area.width - 4, most.max(2)).max(2) + 2;
    let room = area.height.saturating_sub(text_rows);
    let spare = room.saturating_sub(rows + 1);
    let details = if ws.has_docked_menu() || ws.focus.typing && spare < 4 { 0 } else { spare.clamp(4, 8) };
    let graph = Some(spare.saturating_sub(details)).filter(|&rows| rows >= LOWEST_GRAPH).unwrap_or(0);
    let heights =
        [Constraint::Length(text_rows), Constraint::Fill(1), Constraint::Length(graph), Constraint::Length(details)];
    let [text, list, graph, details] = Layout::vertical(heights).areas(area);
    Areas { text, wheel: Rect::ZERO, list: Rect { x: list.x + 1, width: list.width - 1, ..list }, details, graph }
}

fn without_plan(view: &PlanView, area: Rect) -> Areas {
    let text_rows = view.editor.rows(area.width - 4, area.height * 2 / 5).max(2) + 2;
    let [text, rest] = Layout::vertical([Constraint::Length(text_rows), Constraint::Fill(1)]).areas(area);
    let wheel_width = if rest.height >= wheel::HEIGHT && rest.width >= 76 { wheel::WIDTH + 1 } else { 1 };
    let [wheel, list] = Layout::horizontal([Constraint::Length(wheel_width), Constraint::Fill(1)]).areas(rest);
    Areas { text, wheel: lowered(wheel, wheel.height > wheel::HEIGHT + 1), list, ..Areas::default() }
}

/// Less its first row, where one can be spared.
fn lowered(area: Rect, has_spare_row: bool) -> Rect {
    Rect { y: area.y + u16::from(has_spare_row), height: area.height - u16::from(has_spare_row), ..area }
}

pub fn draw(view: &PlanView, ws: &Workspace, canvas: &mut Canvas) {
    let (typing, shown, list) = (ws.focus.typing, ws.shown(), view.areas.list);
    draw_editor(view, ws, canvas);
    wheel::draw(shown.map(|shown| ws.arrangement(&shown).counts), view.areas.wheel, canvas.buf);
    match (shown, ws.open.typed.as_ref().map(|typed| &typed.plan)) {
        (Some(shown), _) => {
            let Some(rows::Rows { arrangement, notes, .. }) = &view.rows else { return };
            let width = usize::from(list.width);
            let spare = if shown.plan.is_dated() {
                width.saturating_sub(18 + rows::DATES_WIDTH)
            } else {
                width.saturating_sub(22).max(width * 3 / 5)
            };
            let names = Names::new(&shown, arrangement.clone(), spare);
            view.list.draw(&names, !typing, canvas, |row| match row {
                Row::Heading(group) => rows::heading_line(shown.plan, &names, group),
                Row::Task(task) => rows::task_line(&shown, &names, task, list.width - 1),
                Row::Note(note) => rows::note_line(shown.plan, &notes[note], typing),
            });
            details::draw(ws, &shown, view.areas.details, canvas.buf);
            view.picture.draw(&shown, view.areas.graph, canvas);
        }
        (None, Some(Err(error))) if !view.editor.text().trim().is_empty() => draw_refusal(ws, error, list, canvas),
        (None, _) => {
            welcome::examples(
                view.editor.example,
                view.stored_work.as_ref(),
                Rect { width: list.width - 1, ..list },
                canvas,
            );
        }
    }
}

fn draw_editor(view: &PlanView, ws: &Workspace, canvas: &mut Canvas) {
    let (typing, area) = (ws.focus.typing, view.areas.text);
    panel("Intention", if typing { theme::accent() } else { theme::muted() }, area, canvas.buf);
    canvas.targets.push((area, Target::Editor));
    let colours = plan_of_text(view, ws).map(|shown| Colours::of(&shown, !typing, view.editor.bytes_in_view()));
    let cursor =
        view.editor.draw(canvas.buf, |offset| colours.as_ref().map_or(theme::PLAIN, |colours| colours.at(offset)));
    canvas.cursor = typing.then_some(cursor);
    if ws.shown().is_some_and(|shown| shown.plan.draft().edited) {
        let words = if area.width >= 52 { " the tasks say more than this text " } else { " the tasks say more " };
        put_right(&line([muted(words)]), area.inner(Margin::new(2, 0)), 0, canvas.buf);
    }
}

/// Says why the text gives no plan.
fn draw_refusal(ws: &Workspace, error: &Error, area: Rect, canvas: &mut Canvas) {
    let by_model =
        match (error.code == Code::PromptTooVague && EditAction::PlanWithModel.is_offered(ws), ws.focus.typing) {
            (true, true) => "Or press ctrl-g to have a model plan it.".into(),
            (true, false) => format!("Or have a model plan it, with {}.", Command::ModelPlan),
            (false, _) => String::new(),
        };
    let message = plain(text::capitalised(&error.message) + ".");
    let words = [line([]), line([message]), line([muted(hints::worded(error).suggestion)]), line([muted(by_model)])];
    put_all(&words.into_iter().flat_map(|words| wrap(words, area.width - 1, 0)).collect::<Vec<_>>(), area, canvas.buf);
}
