//! Real runs on the command line: starting one, going on with one, and `pde drive`.

use std::fs::File;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Exit;
use super::confirm::confirm_and_commit;
use super::invocation::Invocation;
use super::progress::Progress;
use super::run::{Detail, conclude};
use crate::plan::RunId;
use crate::run::Mode;
use crate::service::{Code, Committed, Driver, Error, Intent, OpenRun, Result, Service};

/// How a real run is set going.
#[derive(clap::Args)]
pub struct StartFlags {
    /// Run the commands without showing them and asking first
    #[arg(short, long)]
    pub yes: bool,
    /// Leave a real run to a process of its own, and return at once
    #[arg(long)]
    pub detach: bool,
}

/// Reads `NAME=VALUE`.
pub fn variable(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    let is_name =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match name {
        _ if !is_name => Err("a name is letters, digits and underscores, and does not begin with a digit"),
        _ if name.starts_with("PDE_") => Err("names that begin with PDE_ are pde's own"),
        _ => Ok((name.into(), value.into())),
    }
}

/// Confirms and commits the intent, lets the run go as far as it can, and prints its events after the first `known`.
pub fn carry_out(
    cx: &mut Invocation,
    service: Service,
    intent: Intent,
    flags: &StartFlags,
    known: usize,
) -> Result<Exit> {
    let (service, run, known) = match confirm_and_commit(&service, intent, flags.yes)? {
        Committed::ToDrive(driver) if !flags.detach => {
            let (service, run) = drive_here(cx, service, *driver, known)?;
            let printed = run.entries().len();
            (service, run, printed)
        }
        committed => {
            let mut run = service.in_background(committed)?;
            if run.mode() == Mode::Simulated {
                service.simulate(&mut run, |_| false)?;
            }
            (service, run, known)
        }
    };
    conclude(cx, &service, &run, Detail::HistoryFrom(known)).map(Exit::from)
}

fn drive_here(cx: &mut Invocation, service: Service, driver: Driver, known: usize) -> Result<(Service, OpenRun)> {
    // The driver has a thread and a connection to itself, so that a slow or blocked terminal never holds it up.
    let progress = (!cx.json).then(|| Progress::new(cx, driver.run(), known)).transpose()?;
    let driver = std::thread::spawn(move || {
        let driven = service.drive(driver);
        // With nothing left to stop, these end the process again.
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            _ = signal_hook::flag::register_conditional_default(signal, Arc::new(AtomicBool::new(true)));
        }
        driven.map(|run| (service, run))
    });
    if let Some(progress) = progress {
        progress.follow(cx, || driver.is_finished());
    }
    driver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The process that [`Service::detach`] starts. Its standard input is the run's lock.
pub fn drive(cx: &mut Invocation, run: RunId) -> Result<Exit> {
    let service = cx.service()?;
    let stdin = std::io::stdin().as_fd().try_clone_to_owned().map(File::from).ok();
    let Some(driver) = stdin.map(|file| service.inherit_driver(run, file)).transpose()?.flatten() else {
        let suggestion = format!(
            "{} continues the run in the background.",
            cx.commands.quote(&["resume", &run.short(), "--detach"])
        );
        return Err(Error::new(Code::WrongUsage, "only pde itself starts `drive`", suggestion));
    };
    service.drive(driver).map(|run| run.status().into())
}
