//! The commands that open the terminal interface. They are made ready here, and `main` hands them over.

use std::io::{self, IsTerminal};

use super::invocation::Invocation;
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
pub enum FirstScreen {
    Editor,
    Watch { id: Option<String>, read_only: bool },
    Open(String),
    Demo { scenario: Scenario, by_key: bool },
}

pub struct Interface {
    pub service: Service,
    pub reader: Reader,
    pub screen: FirstScreen,
    pub ascii: bool,
}

impl From<WatchArgs> for FirstScreen {
    fn from(WatchArgs { id, read_only }: WatchArgs) -> Self {
        Self::Watch { id, read_only }
    }
}

pub fn is_possible(cx: &Invocation) -> bool {
    !cx.json && io::stdin().is_terminal() && io::stdout().is_terminal() && !is_dumb()
}

fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|kind| kind == "dumb")
}

pub fn open(cx: &Invocation, screen: FirstScreen) -> Result<Outcome> {
    if !is_possible(cx) {
        let quote = |words: &[&str]| cx.commands.quote(words);
        let [status, log, show] = ["status", "log", "show"].map(|command| quote(&[command, "last"]));
        let suggestion = match screen {
            FirstScreen::Watch { .. } => format!("{status} prints where a run stands, and {log} its history."),
            FirstScreen::Open(_) => format!("{show} prints a plan, and {status} its run."),
            _ => {
                let plan = quote(&["plan", "Write it, then test it"]);
                format!("Use the commands: {plan} begins, and pde --help lists them all.")
            }
        };
        let message = match () {
            () if cx.json => "the interface has no JSON form",
            () if is_dumb() && io::stdout().is_terminal() => "the interface cannot be drawn where TERM is dumb",
            () => "the interface needs a terminal",
        };
        return Err(Error::new(Code::NoTerminal, message, suggestion));
    }
    let interface = Interface { service: cx.service()?, reader: user_reader()?, screen, ascii: cx.ascii };
    Ok(Outcome::Interface(Box::new(interface)))
}

/// Prints how another front ended, if it ended badly.
pub fn exit_after(ending: Result<()>) -> Exit {
    ending.map_or_else(|error| Invocation::new(Default::default()).fail(error), |()| Exit::Done)
}
