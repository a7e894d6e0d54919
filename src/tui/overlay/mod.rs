//! Whatever lies over a view and has the keys: a menu, a question, a page to read, a task's output.

mod menu;
mod page;
mod prompt;

use std::rc::Rc;

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Position, Rect};
use ratatui::widgets::{Clear, Widget};

pub use menu::{Item, Menu};
pub use page::{Page, Paragraph};
pub use prompt::Prompt;

use super::action::Motion;
use super::app::App;
use super::output::OutputView;
use super::widgets::panel;
use crate::service::Result;

/// What choosing something does.
pub type Deed = Rc<dyn Fn(&mut App) -> Result<()>>;

pub enum Overlay {
    Menu(Menu),
    Prompt(Box<Prompt>),
    Page(Page),
    Output(OutputView),
}

/// What an overlay makes of a key.
pub enum Reply {
    Stay,
    Close,
    /// Closes, then does this.
    Do(Deed),
}

impl Overlay {
    pub fn scroll(&mut self, motion: Motion) {
        match self {
            Self::Menu(menu) => menu.scroll(motion),
            Self::Page(page) => page.scroll(motion),
            Self::Output(output) => output.scroll(motion),
            Self::Prompt(_) => {}
        }
    }

    /// Its keys, for the footer.
    pub fn hints(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::Menu(_) => vec![("↑↓", "move".into()), ("enter", "choose".into()), ("esc", "cancel".into())],
            Self::Prompt(_) => vec![("enter", "accept".into()), ("esc", "cancel".into())],
            Self::Page(page) => page.hints(),
            Self::Output(output) => output.hints(),
        }
    }
}

impl App {
    pub fn open(&mut self, overlay: impl Into<Overlay>) -> Result<()> {
        self.overlay = Some(overlay.into());
        Ok(())
    }

    pub fn overlay_key(&mut self, key: KeyEvent, name: &str) -> Result<()> {
        let reply = match &mut self.overlay {
            Some(Overlay::Menu(menu)) => menu.key(key, name),
            Some(Overlay::Page(page)) => page.key(name),
            Some(Overlay::Output(output)) => output.key(key, name, &self.output),
            Some(Overlay::Prompt(_)) => return self.prompt_key(key, name),
            None => Reply::Stay,
        };
        self.obey(reply)
    }

    pub fn overlay_paste(&mut self, text: &str) -> Result<()> {
        match &mut self.overlay {
            Some(Overlay::Prompt(prompt)) => prompt.insert(text),
            Some(Overlay::Menu(menu)) => menu.narrow(|query| query.push_str(text)),
            _ => {}
        }
        self.prompt_changed();
        Ok(())
    }

    pub fn overlay_click(&mut self, at: Position) -> Result<()> {
        let reply = match &self.overlay {
            Some(Overlay::Menu(menu)) => menu.click(at),
            Some(Overlay::Page(page)) => page.click(at),
            _ => Reply::Stay,
        };
        self.obey(reply)
    }

    fn obey(&mut self, reply: Reply) -> Result<()> {
        if !matches!(reply, Reply::Stay) {
            self.overlay = None;
        }
        if let Reply::Do(deed) = reply { deed(self) } else { Ok(()) }
    }
}

/// Clears and frames a box in the middle of `within`, and returns the box and the room inside it.
fn popup(
    title: &str,
    style: ratatui::style::Style,
    (width, rows): (u16, usize),
    within: Rect,
    buf: &mut Buffer,
) -> (Rect, Rect) {
    let height = u16::try_from(rows + 2).unwrap_or(u16::MAX);
    let area =
        within.centered(Constraint::Length(width.min(within.width)), Constraint::Length(height.min(within.height)));
    // One more column on each side keeps the text behind from running into the frame.
    Clear.render(area.outer(ratatui::layout::Margin::new(1, 0)).intersection(within), buf);
    (area, panel(title, style, area, buf))
}
