//! One frame. Layout settles scroll positions and caches; drawing then only reads.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};

use super::action::Action;
use super::app::App;
use super::bars::{footer, status};
use super::keymap;
use super::overlay::Overlay;
use super::widgets::{line, muted, plain, put_centred};
use crate::plan::TaskIx;

const SMALLEST: (u16, u16) = (60, 18);

/// What a click on part of a frame means.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Action(Action),
    Task(TaskIx),
    /// The strip of the run's events.
    Strip,
    /// The view's own: its editor or its picture.
    Body,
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
    caption: Rect,
    status: Rect,
    footer: Rect,
}

pub fn render(app: &mut App, frame: &mut Frame) {
    let area = frame.area();
    let mut canvas = Canvas { buf: frame.buffer_mut(), targets: Vec::new(), cursor: None };
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let need = format!("pde needs {}x{}; this is {}x{}.", SMALLEST.0, SMALLEST.1, area.width, area.height);
        put_centred([line([plain("The terminal is too small.")]), line([muted(need)])], area, canvas.buf);
    } else {
        let areas = layout(app, area);
        draw(app, &areas, &mut canvas);
    }
    let Canvas { targets, cursor, .. } = canvas;
    app.targets = targets;
    cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
}

fn layout(app: &mut App, area: Rect) -> Areas {
    let (row, caption) = (Constraint::Length(1), Constraint::Length(if app.demo.is_some() { 4 } else { 0 }));
    let [header, body, caption, status, footer] =
        Layout::vertical([row, Constraint::Fill(1), caption, row, row]).areas(area);
    let ws = &mut app.workspace;
    ws.focus.page_rows = usize::from(body.height / 2).max(1);
    ws.keep_dates_current();
    app.header.layout(ws);
    app.views.get_mut(ws.focus.view, ws).layout(ws, body);
    Overlay::layout(ws, body.union(caption));
    Areas { header, body, caption, status, footer }
}

fn draw(app: &App, areas: &Areas, canvas: &mut Canvas) {
    let ws = &app.workspace;
    app.header.draw(ws, areas.header, canvas);
    app.views.get(ws.focus.view, ws).draw(ws, areas.body, canvas);
    app.demo.iter().for_each(|demo| demo.draw(areas.caption, canvas.buf));
    status::draw(ws, app.slow_lane, areas.status, canvas);
    footer::draw(ws, &keymap::reachable(app), areas.footer, canvas);
    if let Some(overlay) = &ws.focus.overlay {
        canvas.cursor = overlay.draw(ws, areas.body.union(areas.caption), areas.status, canvas.buf);
    }
}
