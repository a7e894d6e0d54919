//! pde turns an intention in plain words into a plan, rehearses it and runs it.

pub mod agent;
mod cli;
mod decompose;
mod diagram;
mod exec;
mod format;
mod logging;
mod mcp;
mod plan;
mod run;
mod scenario;
mod service;
mod store;
#[cfg(feature = "temporal")]
mod temporal;
mod text;
mod tui;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    logging::init();
    if cfg!(panic = "abort") {
        end_panics_with_an_exit_status();
    }
    match cli::run() {
        cli::Outcome::Exit(exit) => exit.into(),
        cli::Outcome::Interface(interface) => cli::exit_after(open(*interface)).into(),
        cli::Outcome::Mcp { database } => cli::exit_after(mcp::serve(database)).into(),
    }
}

/// A release build does not unwind, and an abort could write a run's secrets into a core file.
fn end_panics_with_an_exit_status() {
    const AS_AFTER_UNWINDING: i32 = 101;
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        print(panic);
        std::process::exit(AS_AFTER_UNWINDING);
    }));
}

/// The fronts never import each other, so one is handed over to the next here.
fn open(cli::Interface { service, reader, screen, ascii }: cli::Interface) -> service::Result<()> {
    let opening = match screen {
        cli::FirstScreen::Editor => tui::Opening::Editor,
        cli::FirstScreen::Open(id) => tui::Opening::Open(id),
        cli::FirstScreen::Watch { id, read_only } => tui::Opening::Watch { id, read_only },
        cli::FirstScreen::Demo { scenario, by_key } => tui::Opening::Demo { scenario, by_key },
    };
    tui::run(service, reader, opening, tui::Look { ascii })
}
