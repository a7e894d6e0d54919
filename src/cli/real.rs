//! Real runs on the command line: starting one, going on with one, and `pde drive`.

use std::fs::File;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Exit;
use super::confirm::confirm;
use super::context::Context;
use super::progress::Progress;
use super::run::{Telling, conclude};
use crate::plan::{Plan, PlanId, RunId};
use crate::run::{Mode, Run, Status};
use crate::service::{Code, Error, Result, Service, Start};
use crate::store::{DriverLock, Journal, Workflow};

/// How a real run is set going.
#[derive(clap::Args)]
pub struct Launch {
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

/// What `pde run` was given.
pub enum Source {
    Stored(Workflow),
    /// Stored only once it is going to run.
    File(Arc<Plan>),
}

impl Source {
    pub fn plan(&self) -> &Arc<Plan> {
        match self {
            Self::Stored(workflow) => &workflow.plan,
            Self::File(plan) => plan,
        }
    }

    pub fn stored(self, service: &Service) -> Result<Workflow> {
        match self {
            Self::Stored(workflow) => Ok(workflow),
            Self::File(plan) => service.save(plan),
        }
    }
}

pub fn start(cx: &mut Context, service: Service, source: Source, start: Start, launch: &Launch) -> Result<Exit> {
    if let Source::Stored(workflow) = &source {
        service.refuse_second_run(workflow.id)?;
    }
    if !launch.yes {
        let run = Run::new(PlanId::fresh(), source.plan().clone(), Mode::Real);
        confirm(&run, &std::env::current_dir().unwrap_or_default(), &start.variables)?;
    }
    let mut journal = service.prepare(&source.stored(&service)?, Mode::Real, start)?;
    let lock = service.begin_real(&mut journal)?;
    go_on(cx, service, journal, lock, launch, 0)
}

/// `latest` is the workflow's latest revision as it was when `future` was worked out.
pub fn confirm_resume(service: &Service, journal: &Journal, future: &Run, latest: PlanId) -> Result<()> {
    let record = journal.record();
    confirm(future, &record.setup.folder, &record.setup.variables)?;
    if service.latest_plan_id(record.workflow)? == latest {
        return Ok(());
    }
    let suggestion = "Resume again, to see the commands as they are now.";
    Err(Error::new(Code::NotConfirmed, "the plan was edited meanwhile", suggestion))
}

/// Drives or detaches the run, telling its events after the first `told`.
pub fn go_on(
    cx: &mut Context,
    service: Service,
    mut journal: Journal,
    lock: DriverLock,
    launch: &Launch,
    told: usize,
) -> Result<Exit> {
    if launch.detach || journal.run().status() != Status::Running {
        service.detach(&mut journal, lock)?;
        return conclude(cx, &service, &mut journal, Telling::HistoryFrom(told)).map(Exit::from);
    }
    // The driver has a thread and a connection to itself, so that a slow or blocked terminal never holds it up.
    let progress = (!cx.json).then(|| Progress::new(cx, journal.id(), told)).transpose()?;
    let driver = std::thread::spawn(move || {
        let driven = service.drive(&mut journal, lock);
        // With nothing left to stop, these end the process again.
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            _ = signal_hook::flag::register_conditional_default(signal, Arc::new(AtomicBool::new(true)));
        }
        driven.map(|()| (service, journal))
    });
    if let Some(progress) = progress {
        progress.follow(cx, || driver.is_finished());
    }
    let (service, mut journal) = driver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let told = journal.entries().len();
    conclude(cx, &service, &mut journal, Telling::HistoryFrom(told)).map(Exit::from)
}

/// The process that [`Service::detach`] starts. Its standard input is the run's lock.
pub fn drive(cx: &mut Context, run: RunId) -> Result<Exit> {
    let service = cx.service()?;
    let stdin = std::io::stdin().as_fd().try_clone_to_owned().map(File::from).ok();
    let Some(lock) = stdin.map(|file| service.inherit_lock(run, file)).transpose()?.flatten() else {
        let suggestion = format!("`pde resume {} --detach` continues the run in the background.", run.short());
        return Err(Error::new(Code::WrongUsage, "only pde itself starts `drive`", suggestion));
    };
    let mut journal = service.started_journal(&run.to_string())?;
    service.drive(&mut journal, lock).map(|()| journal.run().status().into())
}
