//! One frame. Layout settles scroll positions and caches; drawing then only reads.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};

use super::action::Action;
use super::app::App;
use super::bars::{footer, status};
use super::keymap;
use super::look::Look;
use super::overlay::{Overlay, draw_arrivals};
use super::widgets::{line, muted, plain, put_centred};
use crate::plan::TaskIx;

const SMALLEST: (u16, u16) = (60, 18);
const LOWEST_VIEW: u16 = 11;

/// What a click on part of a frame means.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Action(Action),
    Task(TaskIx),
    /// The heading of this task's group.
    Group(TaskIx),
    /// The strip of the run's events.
    Strip,
    /// The view's own.
    Editor,
    Picture,
    /// The view's own: a place in its list.
    Row(usize),
}

pub type Targets = Vec<(Rect, Target)>;

/// All that drawing may write to.
pub struct Canvas<'a> {
    pub buf: &'a mut Buffer,
    pub targets: Targets,
    pub cursor: Option<Position>,
}

struct Areas {
    header: Rect,
    body: Rect,
    /// The body, less what a docked menu takes.
    view: Rect,
    caption: Rect,
    status: Rect,
    footer: Rect,
}

pub fn render(app: &mut App, frame: &mut Frame, look: Look) {
    let area = frame.area();
    let mut canvas = Canvas { buf: frame.buffer_mut(), targets: Vec::new(), cursor: None };
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let need = format!("pde needs {}x{}; this is {}x{}.", SMALLEST.0, SMALLEST.1, area.width, area.height);
        put_centred([line([plain("The terminal is too small.")]), line([muted(need)])], area, canvas.buf);
    } else {
        let areas = layout(app, area, look);
        draw(app, &areas, &mut canvas);
    }
    let Canvas { targets, cursor, .. } = canvas;
    app.targets = targets;
    cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
}

fn layout(app: &mut App, area: Rect, look: Look) -> Areas {
    let caption = app.demo.as_mut().map_or(0, |demo| demo.layout(area, look));
    let (row, caption) = (Constraint::Length(1), Constraint::Length(caption));
    let [header, body, caption, status, footer] =
        Layout::vertical([row, Constraint::Fill(1), caption, row, row]).areas(area);
    let ws = &mut app.workspace;
    ws.focus.page_rows = usize::from(body.height / 2).max(1);
    ws.keep_dates_current();
    app.header.layout(ws);
    Overlay::layout(ws, body.union(caption));
    let docked = ws.focus.overlay.as_ref().and_then(Overlay::docked_at).map_or(body.bottom(), |menu| menu.y);
    let view = Rect { height: docked.saturating_sub(body.y).max(LOWEST_VIEW).min(body.height), ..body };
    app.views.get_mut(ws.focus.view, ws).layout(ws, view);
    Areas { header, body, view, caption, status, footer }
}

fn draw(app: &App, areas: &Areas, canvas: &mut Canvas) {
    let ws = &app.workspace;
    app.header.draw(ws, areas.header, canvas);
    app.views.get(ws.focus.view, ws).draw(ws, areas.view, canvas);
    app.demo.iter().for_each(|demo| demo.draw(areas.caption, canvas.buf));
    status::draw(ws, app.slow_lane, areas.status, canvas);
    footer::draw(ws, &keymap::reachable(app), areas.footer, canvas);
    ws.model.iter().for_each(|model| draw_arrivals(&model.titles, areas.body, canvas.buf));
    if let Some(overlay) = &ws.focus.overlay {
        canvas.cursor = overlay.draw(ws, areas.body.union(areas.caption), areas.status, canvas.buf);
    }
}
