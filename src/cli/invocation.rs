//! What every command works with: where it prints, and which database it means.

use std::path::PathBuf;

use serde_json::json;

use super::Exit;
use super::args::Global;
use super::console::Console;
use super::hints::print_error;
use super::next::Commands;
use crate::service::{Error, Result, Service};

pub struct Invocation {
    pub json: bool,
    pub ascii: bool,
    pub out: Console,
    pub commands: Commands,
    pub db: Option<PathBuf>,
}

/// No locale at all is usual in containers, whose terminals do show Unicode.
fn has_locale_without_unicode() -> bool {
    let mut set = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
    set.find(|locale| !locale.is_empty()).is_some_and(|locale| {
        ["C", "POSIX"].contains(&locale.as_str()) || locale.contains('.') && !locale.to_lowercase().contains("utf")
    })
}

impl Invocation {
    pub fn new(global: Global) -> Self {
        let commands = Commands::new(global.db.as_deref());
        let db = global.db.or_else(|| std::env::var_os("PDE_DB").filter(|path| !path.is_empty()).map(PathBuf::from));
        let ascii = global.ascii
            || std::env::var_os("PDE_ASCII").is_some_and(|value| !value.is_empty() && value != "0")
            || has_locale_without_unicode();
        Self { json: global.json, ascii, out: Console::stdout(), commands, db }
    }

    pub fn service(&self) -> Result<Service> {
        Service::open(self.db.as_deref())
    }

    pub fn fail(&mut self, error: Error) -> Exit {
        let error = self.commands.worded(&error);
        if self.json {
            self.out.json(&json!({ "error": error }));
        }
        if self.out.finish().is_err() || !self.json {
            print_error(&error);
        }
        Exit::Failed
    }
}
