//! The commands that open the terminal interface. They are made ready here, and `main` hands them over.

use std::io::{self, IsTerminal};

use super::context::Context;
use super::{Exit, Outcome};
use crate::decompose::Reader;
use crate::scenario::Scenario;
use crate::service::{Code, Error, Result, Service, user_reader};

#[derive(clap::Args)]
pub struct WatchArgs {
    /// A workflow's or a run's id, a unique prefix of one, or `last` [default: every active run]
    id: Option<String>,
    /// Only look: no key changes the run
    #[arg(long)]
    read_only: bool,
}

/// Where the interface begins.
pub enum Screen {
    Editor,
    Watch { id: Option<String>, read_only: bool },
    Open(String),
    Demo { scenario: Scenario, by_key: bool },
}

pub struct Interface {
    pub service: Service,
    pub reader: Reader,
    pub screen: Screen,
    pub ascii: bool,
}

impl From<WatchArgs> for Screen {
    fn from(WatchArgs { id, read_only }: WatchArgs) -> Self {
        Self::Watch { id, read_only }
    }
}

pub fn is_possible(cx: &Context) -> bool {
    !cx.json && io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub fn open(cx: &Context, screen: Screen) -> Result<Outcome> {
    if !is_possible(cx) {
        let suggestion = match screen {
            Screen::Watch { .. } => "`pde status last` prints where a run stands, and `pde log last` its history.",
            Screen::Open(_) => "`pde show last` prints a plan, and `pde status last` its run.",
            _ => "Use the commands: `pde plan 'Write it, then test it'` begins, and pde --help lists them all.",
        };
        let message = if cx.json { "the interface has no JSON form" } else { "the interface needs a terminal" };
        return Err(Error::new(Code::NoTerminal, message, suggestion));
    }
    let interface = Interface { service: cx.service()?, reader: user_reader()?, screen, ascii: cx.ascii };
    Ok(Outcome::Interface(Box::new(interface)))
}

/// Prints how another front ended, if it ended badly.
pub fn exit_after(ending: Result<()>) -> Exit {
    ending.map_or_else(|error| Context::new(Default::default()).fail(error), |()| Exit::Done)
}
