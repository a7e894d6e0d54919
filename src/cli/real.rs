//! Real runs on the command line: starting one, going on with one, and `pde drive`.

use std::fs::File;
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::Exit;
use super::confirm::confirm_and_commit;
use super::console::Console;
use super::invocation::Invocation;
use super::line::Line;
use super::progress::Progress;
use super::run::{Detail, conclude};
use super::{style, view, walk};
use crate::plan::{Parameter, RunId};
use crate::run::Mode;
use crate::service::{Code, Committed, Error, Intent, OpenRun, Result, Service};

/// How a real run is set going.
#[derive(clap::Args)]
pub struct StartFlags {
    /// Run the commands without showing them and asking first
    #[arg(short, long)]
    pub yes: bool,
    /// Leave a real run to a process of its own, and return at once
    #[arg(long)]
    pub detach: bool,
    /// Go one step at a time: each command is shown with its text, and waits for you
    #[arg(long)]
    pub step: bool,
    /// Print what each task writes, as for a CI log
    #[arg(long, conflicts_with_all = ["detach", "json"])]
    pub show_output: bool,
}

/// Reads `NAME=VALUE`.
pub fn variable(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Parameter::check_name(name).map(|()| (name.into(), value.into()))
}

/// Confirms and commits the intent, lets the run go as far as it can, and prints its events after the first `known`.
pub fn carry_out(
    cx: &mut Invocation,
    mut service: Service,
    mut intent: Intent,
    flags: &StartFlags,
    mut known: usize,
) -> Result<Exit> {
    let mut committed = confirm_and_commit(&service, &mut intent, flags.yes)?;
    let mut is_first = true;
    loop {
        let run = match committed {
            Committed::ToDrive(driver) if driver.needs_terminal() => {
                committed = as_driver(|| service.run_in_foreground(*driver))?;
                continue;
            }
            Committed::ToDrive(driver) if !flags.detach => {
                let progress =
                    (!cx.json).then(|| Progress::new(cx, driver.run(), known, flags.show_output)).transpose()?;
                let drive = move |service: &Service| as_driver(|| service.drive(*driver));
                let driven = showing_progress(cx, service, drive, progress, std::mem::take(&mut is_first))?;
                (service, known) = (driven.0, driven.1.entries().len());
                driven.1
            }
            Committed::Settled(run) if run.record().is_remote() && !flags.detach => {
                let may_wait = "The run is on Temporal. Ctrl-C stops waiting for it, and leaves it there.";
                run.unreachable().into_iter().for_each(|error| warn(error, may_wait));
                let progress = (!cx.json).then(|| Progress::new(cx, run.id(), known, flags.show_output)).transpose()?;
                let follow = move |service: &Service| service.follow_remote(*run, |error| warn(error, may_wait));
                let followed = showing_progress(cx, service, follow, progress, std::mem::take(&mut is_first))?;
                (service, known) = (followed.0, followed.1.entries().len());
                followed.1
            }
            committed => {
                let mut run = service.in_background(committed)?;
                if run.mode() == Mode::Simulated {
                    service.simulate(&mut run, |_| false)?;
                }
                run
            }
        };
        let is_attended = !flags.detach && !cx.json;
        if is_attended && run.run().is_stepping() {
            view::recent_history(
                cx,
                &service.short_name(&run)?,
                &run,
                std::mem::replace(&mut known, run.entries().len()),
            );
        }
        cx.out.flush();
        match is_attended.then(|| walk::next_step(&service, &run, intent.variables_mut())).transpose()?.flatten() {
            Some(next) => committed = next,
            None => return conclude(cx, &service, &run, Detail::HistoryFrom(known)).map(Exit::from),
        }
    }
}

fn warn(error: &Error, more: &str) {
    Console::stderr().paragraph(Line::of(style::CAUTION, format!("warning: {error}. {} {more}", error.advice())));
}

pub fn worker(queue: Option<&str>) -> Result<Exit> {
    crate::service::serve_queue(queue, |words| Console::stderr().line(words)).map(|()| Exit::Done)
}

fn showing_progress(
    cx: &mut Invocation,
    service: Service,
    drive: impl FnOnce(&Service) -> Result<OpenRun> + Send + 'static,
    progress: Option<Progress>,
    is_first: bool,
) -> Result<(Service, OpenRun)> {
    // The driver has a thread and a connection to itself, so that a slow or blocked terminal never holds it up.
    let driver = std::thread::spawn(move || drive(&service).map(|run| (service, run)));
    if let Some(progress) = progress {
        progress.follow(cx, is_first, || driver.is_finished());
    }
    driver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A driver takes Ctrl-C and SIGTERM for good. While there is nothing to stop, they must end the process again.
fn as_driver<T>(drive: impl FnOnce() -> T) -> T {
    static IS_IDLE: OnceLock<Arc<AtomicBool>> = OnceLock::new();
    IS_IDLE.get().into_iter().for_each(|is_idle| is_idle.store(false, Ordering::SeqCst));
    let driven = drive();
    let is_idle = IS_IDLE.get_or_init(|| {
        let is_idle = Arc::<AtomicBool>::default();
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            _ = signal_hook::flag::register_conditional_default(signal, is_idle.clone());
        }
        is_idle
    });
    is_idle.store(true, Ordering::SeqCst);
    driven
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
