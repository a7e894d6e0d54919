//! The terminal interface.
//!
//! A key becomes an action of the part that owns it: a view, a group of commands or the demo. Parts share only the
//! [`workspace::Workspace`], whose worker does everything that can wait. A frame is laid out, and then drawn from `&self`.

mod action;
mod app;
mod bars;
mod basic_colours;
mod clipboard;
mod commands;
mod completion;
mod demo;
pub mod graph;
mod hints;
mod input;
mod keymap;
mod keys;
mod look;
mod overlay;
mod screen;
mod settings;
mod terminal;
#[cfg(test)]
mod tests;
mod text_field;
pub mod theme;
mod views;
mod widgets;
mod worker;
mod workspace;

use action::View;
use app::App;
pub use look::Look;
use workspace::{Message, Opened, Purpose, Workspace};

use crate::decompose::Reader;
use crate::plan::Plan;
use crate::scenario::Scenario;
use crate::service::{Code, Error, ResolvedId, Result, Service};

/// What the interface opens on.
pub enum Opening {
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

pub fn run(service: Service, reader: Reader, opening: Opening, look: Look) -> Result<()> {
    settings::load()?;
    let mut app = start(service, reader, opening)?;
    let outcome = terminal::Terminal::take(look).and_then(|mut terminal| terminal.run(&mut app));
    // The terminal is the user's again, so a database that is slow to take the last changes can be said to be.
    let stored = app.finish(|| _ = std::io::Write::write_all(&mut std::io::stderr(), b"Waiting for the database...\n"));
    stored.and(outcome.map_err(|error| {
        Error::new(Code::IoError, format!("the terminal failed: {error}"), "Your work is stored: start pde again.")
    }))
}

/// Reads what the first frame needs, and then hands the service to the worker.
fn start(service: Service, reader: Reader, opening: Opening) -> Result<App> {
    let unplanned = matches!(opening, Opening::Editor).then(|| service.unplanned_text()).transpose()?;
    let (id, purpose) = match &opening {
        Opening::Editor => (unplanned.as_ref().and_then(|text| text.workflow).map(ResolvedId::Workflow), Purpose::Work),
        Opening::Open(id) => (Some(service.resolve(id)?), Purpose::Work),
        Opening::Watch { id, read_only } => {
            (id.as_ref().map(|id| service.resolve(id)).transpose()?, Purpose::Watch { read_only: *read_only })
        }
        Opening::Demo { scenario, .. } => {
            (Some(ResolvedId::Workflow(service.save(Plan::from(scenario.draft(&reader)?))?.id)), Purpose::Demo)
        }
    };
    let (summaries, opened) = (service.list()?, id.map(|id| Opened::load(&service, id)).transpose()?);
    let mut app = App::new(Workspace::new(worker::Worker::new(service)?, reader, purpose), summaries);
    let workspace = &mut app.workspace;
    opened.into_iter().for_each(|opened| workspace.show_opened(opened));
    match opening {
        Opening::Open(_) => {}
        Opening::Watch { id: Some(_), .. } => workspace.show(View::Run),
        Opening::Watch { id: None, .. } => workspace.show(View::Monitor),
        Opening::Editor => {
            let text = unplanned.unwrap_or_default().text;
            if !text.is_empty() {
                workspace.notify(format!(
                    "This is the text that you had not stored; {} starts a new one",
                    keys::Command::New
                ));
            }
            workspace.start_typing();
            workspace.send(Message::RestoreText(text));
        }
        Opening::Demo { scenario, by_key } => app.demo = Some(demo::Demo::begin(scenario, by_key, workspace)?),
    }
    app.settle();
    Ok(app)
}
