//! The command line: readable by default, and one JSON value with `--json`.

mod args;
mod asking;
mod confirm;
mod console;
mod demo;
mod edit;
mod follow;
mod forecast;
mod hints;
mod history;
mod input;
mod interface;
mod invocation;
mod library;
mod line;
mod model;
mod next;
mod plan;
mod progress;
mod real;
mod records;
mod resume;
mod run;
mod steer;
mod style;
mod tracking;
mod usage;
mod view;
mod walk;

use std::process::ExitCode;

use args::{Args, Command};
pub use interface::{FirstScreen, Interface, exit_after};
use invocation::Invocation;

use crate::run::Status;
use crate::service::{Control, Result};

/// What is left to do once the command line has done its part.
pub enum Outcome {
    Exit(Exit),
    Interface(Box<Interface>),
    Mcp { database: Option<std::path::PathBuf> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    WaitsForPerson = 3,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Failed | Status::Cancelled => Self::Failed,
            Status::Paused | Status::Waiting => Self::WaitsForPerson,
            Status::Planned | Status::Running | Status::Interrupted | Status::Completed => Self::Done,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub fn run() -> Outcome {
    let Args { global, command } = match usage::parse(std::env::args_os().collect()) {
        Ok(args) => args,
        Err(exit) => return Outcome::Exit(exit),
    };
    let mut cx = Invocation::new(global);
    let outcome = dispatch(&mut cx, command).and_then(|outcome| cx.out.finish().map(|()| outcome));
    outcome.unwrap_or_else(|error| Outcome::Exit(cx.fail(error)))
}

fn dispatch(cx: &mut Invocation, command: Option<Command>) -> Result<Outcome> {
    let Some(command) = command else { return interface::open(cx, FirstScreen::Editor) };
    let exit = match command {
        Command::Plan(args) => plan::plan(cx, args),
        Command::Show(args) => plan::show(cx, args),
        Command::Validate(target) => plan::validate(cx, &target.id),
        Command::Forecast(args) => forecast::forecast(cx, args),
        Command::Summary(args) => tracking::summary(cx, args),
        Command::Baseline(target) => tracking::baseline(cx, &target.id),
        Command::Edit(args) => edit::edit(cx, args),
        Command::Export(args) => plan::export(cx, args),
        Command::List(args) => library::list(cx, args),
        Command::Rm(target) => library::remove(cx, &target.id),
        Command::Run(args) => run::run(cx, args),
        Command::Resume(args) => resume::resume(cx, args),
        Command::Status(target) => run::status(cx, &target.id),
        Command::Checkpoint(args) => records::checkpoint(cx, args),
        Command::Log(args) => records::log(cx, args),
        Command::History(args) => history::history(cx, args),
        Command::Pause(args) => steer::steer(cx, args, |_| Ok(Control::Pause)),
        Command::Cancel(args) => steer::steer(cx, args, |_| Ok(Control::Cancel)),
        Command::Stop(args) => steer::stop(cx, args),
        Command::Approve(args) => steer::approve(cx, args),
        Command::Report(args) => steer::report(cx, args),
        Command::Drive { run } => real::drive(cx, run),
        Command::Worker { queue } => real::worker(queue.as_deref()),
        Command::Demo(args) => return demo::demo(cx, args),
        Command::Open(target) => return interface::open(cx, FirstScreen::Open(target.id)),
        Command::Watch(args) => return interface::open(cx, args.into()),
        Command::Mcp => return Ok(Outcome::Mcp { database: cx.db.take() }),
        Command::Completions { shell } => usage::completions(cx, shell),
    };
    exit.map(Outcome::Exit)
}
