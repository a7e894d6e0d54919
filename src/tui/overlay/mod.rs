//! Whatever lies over a view and has the keys: a menu, a question, a page to read, a task's output.

mod arrivals;
mod menu;
mod output;
mod page;
mod paragraph;
mod prompt;

use std::time::Instant;

pub use arrivals::draw_arrivals;
use crossterm::event::KeyEvent;
pub use menu::{Menu, MenuItem};
pub use output::OutputViewer;
pub use page::Page;
pub use paragraph::Paragraph;
pub use prompt::Prompt;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Clear, Widget};

use super::action::Motion;
use super::widgets::panel;
use super::workspace::Workspace;
use crate::service::Result;

/// What choosing something does.
pub type Callback = Box<dyn FnOnce(&mut Workspace) -> Result<()>>;

pub enum Overlay {
    Menu(Menu),
    Prompt(Box<Prompt>),
    Page(Page),
    Output(OutputViewer),
    /// Stands in for the overlay that was asked for at that moment, until the worker has read it.
    Loading(Instant, Page),
}

/// What an overlay makes of a key or a click.
pub enum Response {
    Stay,
    Close,
    /// Closes, then does this.
    Do(Callback),
}

impl Overlay {
    /// The overlay is out of the workspace meanwhile, so that what it does can open another.
    pub fn key(mut self, ws: &mut Workspace, key: KeyEvent, name: &str) -> Result<()> {
        let response = match &mut self {
            Self::Menu(menu) => menu.key(key, name),
            Self::Page(page) | Self::Loading(_, page) => page.key(name),
            Self::Output(viewer) => viewer.key(key, name, ws.outputs.first()),
            Self::Prompt(prompt) => prompt.key(ws, key, name),
        };
        self.respond(ws, response)
    }

    pub fn paste(mut self, ws: &mut Workspace, text: &str) -> Result<()> {
        match &mut self {
            Self::Prompt(prompt) => prompt.paste(ws, text),
            Self::Menu(menu) => menu.narrow(|query| query.push_str(text)),
            _ => {}
        }
        ws.open_overlay(self)
    }

    pub fn click(mut self, ws: &mut Workspace, at: Position) -> Result<()> {
        let response = match &mut self {
            Self::Menu(menu) => menu.click(at),
            Self::Page(page) | Self::Loading(_, page) => page.click(at),
            _ => Response::Stay,
        };
        self.respond(ws, response)
    }

    fn respond(self, ws: &mut Workspace, response: Response) -> Result<()> {
        match response {
            Response::Stay => ws.open_overlay(self),
            Response::Close => Ok(()),
            Response::Do(callback) => callback(ws),
        }
    }

    pub fn scroll(&mut self, motion: Motion) {
        match self {
            Self::Menu(menu) => menu.scroll(motion),
            Self::Page(page) | Self::Loading(_, page) => page.scroll(motion),
            Self::Output(viewer) => viewer.scroll(motion),
            Self::Prompt(_) => {}
        }
    }

    pub fn highlighted(&self) -> Option<&MenuItem> {
        if let Self::Menu(menu) = self { menu.highlighted() } else { None }
    }

    /// The frame of a menu that takes the foot of the view and leaves the rest in sight.
    pub fn docked_at(&self) -> Option<Rect> {
        if let Self::Menu(menu) = self { menu.docked_at() } else { None }
    }

    /// Its keys, for the footer.
    pub fn hints(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::Menu(_) => vec![("↑↓", "move".into()), ("enter", "choose".into()), ("esc", "close".into())],
            Self::Prompt(prompt) => prompt.hints(),
            Self::Page(page) | Self::Loading(_, page) => page.hints(),
            Self::Output(viewer) => viewer.hints(),
        }
    }

    pub fn layout(ws: &mut Workspace, within: Rect) {
        let selected = ws.shown().and_then(|shown| shown.in_run(shown.selected));
        let attempts = selected.map_or(0, |(run, task)| run.attempt(task).number);
        match &mut ws.focus.overlay {
            Some(Self::Menu(menu)) => menu.layout(within),
            Some(Self::Page(page) | Self::Loading(_, page)) => page.layout(within),
            Some(Self::Output(viewer)) => viewer.layout(ws.outputs.first(), attempts, within),
            Some(Self::Prompt(_)) | None => {}
        }
    }

    /// Returns where the cursor goes. `foot` is the row in which a search is typed.
    pub fn draw(&self, ws: &Workspace, within: Rect, foot: Rect, buf: &mut Buffer) -> Option<Position> {
        match self {
            Self::Menu(menu) => return menu.draw(within, buf),
            Self::Prompt(prompt) => return Some(prompt.draw(within, foot, buf)),
            Self::Page(page) | Self::Loading(_, page) => page.draw(within, buf),
            Self::Output(viewer) => viewer.draw(ws.outputs.first(), &ws.shown()?.task().label(), buf),
        }
        None
    }
}

/// A box for that many rows in the middle of `within`, and the room inside its frame.
fn centred((width, rows): (u16, usize), within: Rect) -> (Rect, Rect) {
    let height = u16::try_from(rows + 2).unwrap_or(u16::MAX);
    let area =
        within.centered(Constraint::Length(width.min(within.width)), Constraint::Length(height.min(within.height)));
    (area, area.inner(Margin::new(2, 1)))
}

/// Clears and frames the box.
fn popup(title: &str, style: Style, area: Rect, within: Rect, buf: &mut Buffer) -> Rect {
    // One more column on each side keeps the text behind from running into the frame.
    Clear.render(area.outer(Margin::new(1, 0)).intersection(within), buf);
    panel(title, style, area, buf)
}
