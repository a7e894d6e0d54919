//! The terminal interface. Keys become actions, actions change the state through the service, and drawing reads it.

mod action;
mod actions;
mod app;
mod basic_colours;
mod clipboard;
mod demo;
mod desk;
mod editor;
pub mod graph;
mod input;
mod keys;
mod look;
mod offers;
mod output;
mod overlay;
mod session;
mod terminal;
#[cfg(test)]
mod tests;
pub mod theme;
mod views;
mod widgets;

use action::View;
use app::App;
pub use look::Look;

use crate::decompose::Reader;
use crate::scenario::Scenario;
use crate::service::{Code, Error, Result, Service};
use crate::store::ResolvedId;

/// What the interface opens on.
pub enum Launch {
    Editor,
    Open(String),
    /// One run, or without an id every active one.
    Watch {
        id: Option<String>,
        read_only: bool,
    },
    Demo {
        scenario: Scenario,
        by_key: bool,
    },
}

pub fn run(service: Service, reader: Reader, launch: Launch, look: Look) -> Result<()> {
    let mut app = start(service, reader, launch)?;
    let outcome = terminal::Terminal::take(look).and_then(|mut terminal| terminal.run(&mut app));
    outcome.map_err(|error| {
        Error::new(Code::IoError, format!("the terminal failed: {error}"), "Your work is stored: start pde again.")
    })
}

fn start(service: Service, reader: Reader, launch: Launch) -> Result<App> {
    if let Launch::Demo { scenario, by_key } = launch {
        return App::for_demo(service, reader, scenario, by_key);
    }
    let mut app = App::new(service, reader)?;
    match launch {
        Launch::Open(id) => app.open_named(app.service.named(&id)?)?,
        Launch::Watch { id, read_only } => {
            (app.watching, app.read_only) = (true, read_only);
            match id {
                Some(id) => app.open_named(app.service.named(&id)?)?,
                None => app.library.filter(views::Filter::Active),
            }
            app.show(if app.desk.workflow.is_some() { View::Run } else { View::Library })?;
        }
        Launch::Editor | Launch::Demo { .. } => {
            let unsent = app.service.unplanned_text()?;
            unsent.workflow.map_or(Ok(()), |id| app.open_named(ResolvedId::Workflow(id)))?;
            (app.view, app.typing) = (View::Plan, true);
            app.editor.set(&unsent.text);
            app.read_text();
            if !unsent.text.is_empty() {
                app.tell("This is the text that you had not stored; ctrl-n starts a new one");
            }
        }
    }
    Ok(app)
}
