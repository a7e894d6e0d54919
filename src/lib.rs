//! pde turns an intention in plain words into a plan, rehearses it and runs it.

pub mod cli;
pub mod decompose;
pub mod diagram;
pub mod format;
pub mod plan;
pub mod run;
pub mod scenario;
pub mod service;
pub mod store;
pub mod text;
pub mod tui;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    match cli::run() {
        cli::Outcome::Exit(exit) => exit.into(),
        cli::Outcome::Interface(_) => {
            let absent =
                service::Error::new(service::Code::NoTerminal, "this build has no interface", "See pde --help.");
            cli::exit_after(Err(absent)).into()
        }
    }
}
