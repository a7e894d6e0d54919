//! What every command works with: where it prints, and which database it means.

use std::path::PathBuf;

use serde_json::json;

use super::args::Global;
use super::console::Console;
use super::line::Line;
use super::next::Commands;
use super::{Exit, style};
use crate::service::{Error, Result, Service};

pub struct Context {
    pub json: bool,
    pub ascii: bool,
    pub out: Console,
    pub commands: Commands,
    pub db: Option<PathBuf>,
}

impl Context {
    pub fn new(global: Global) -> Self {
        let commands = Commands::new(global.db.as_deref());
        let db = global.db.or_else(|| std::env::var_os("PDE_DB").filter(|path| !path.is_empty()).map(PathBuf::from));
        let ascii =
            global.ascii || std::env::var_os("PDE_ASCII").is_some_and(|value| !value.is_empty() && value != "0");
        Self { json: global.json, ascii, out: Console::stdout(), commands, db }
    }

    pub fn service(&self) -> Result<Service> {
        Service::open(self.db.as_deref())
    }

    pub fn fail(&mut self, error: Error) -> Exit {
        let error = Error { suggestion: self.commands.completed_in(&error.suggestion), ..error };
        if self.json {
            self.out.json(&json!({ "error": error }));
        }
        if self.out.finish().is_err() || !self.json {
            print_error(&error);
        }
        Exit::Failed
    }
}

pub fn print_error(error: &Error) {
    let mut err = Console::stderr();
    err.hanging(Line::of(style::BAD.bold(), "error: "), &error.message);
    let lead = Line::of(style::ACCENT.bold(), " hint: ");
    let quoting = |hint: Line, (place, part): (usize, &str)| match place % 2 {
        0 => hint.plain(if place > 0 { "`" } else { "" }).plain(part),
        _ => hint.plain("`").styled(style::ACCENT, part),
    };
    let hint = error.suggestion.split('`').enumerate().fold(Line::default(), quoting);
    // Wrapping would break a command that is there to be copied.
    if error.suggestion.contains("`pde ") { err.line(lead.then(hint)) } else { err.hanging(lead, hint) }
}
