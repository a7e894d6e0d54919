//! `pde pause`, `pde cancel`, `pde approve` and `pde report`. Each exits with 0 once its request is granted.

use super::Exit;
use super::args::Target;
use super::context::Context;
use super::run::{Telling, conclude};
use crate::plan::Plan;
use crate::run::{Report, Request};
use crate::service::{Reported, Result, Service, find_task};
use crate::store::{DriverLock, Journal};

const EXAMPLES: &str = "\
Examples:
  pde report last 1 started
  pde report last 1 done --output \"The venue is booked for 12 May\"
  pde report last 2 failed --output \"No caterer is free\"

The first report starts a reported run, unless the workflow has an unfinished real one.";

#[derive(clap::Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    target: Target,
    /// A task's id, or the 3 of task-3
    #[arg(allow_hyphen_values = true)]
    task: String,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReportArgs {
    #[command(flatten)]
    target: Target,
    /// A task's id, or the 3 of task-3
    #[arg(allow_hyphen_values = true)]
    task: String,
    /// What happened
    #[arg(ignore_case = true)]
    state: State,
    /// What the task produced, or why it failed
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    output: Option<String>,
    /// Start a reported run with this report, although an earlier run has ended or a simulation waits
    #[arg(long)]
    new_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum State {
    Started,
    Done,
    Failed,
}

pub fn steer(cx: &mut Context, id: &str, request: impl FnOnce(&Plan) -> Result<Request>) -> Result<Exit> {
    let service = cx.service()?;
    let mut journal = service.started_journal(id)?;
    let known = journal.entries().len();
    let request = request(journal.run().plan())?;
    let lock = service.steer(&mut journal, &request.into())?;
    acknowledge(cx, &service, journal, known, lock)
}

pub fn approve(cx: &mut Context, args: ApproveArgs) -> Result<Exit> {
    steer(cx, &args.target.id, |plan| Ok(Request::Approve(plan[find_task(plan, &args.task)?].id.clone())))
}

pub fn report(cx: &mut Context, args: ReportArgs) -> Result<Exit> {
    let output = args.output.as_deref();
    let report = match args.state {
        State::Started => Report::Started,
        State::Done => Report::Done,
        State::Failed => Report::failed_with(output),
    };
    let service = cx.service()?;
    let send = if args.new_run { Service::report_anew } else { Service::report };
    let Reported { journal, known, lock } =
        send(&service, service.named(&args.target.id)?, &args.task, &report, output)?;
    acknowledge(cx, &service, journal, known, lock)
}

fn acknowledge(
    cx: &mut Context,
    service: &Service,
    mut journal: Journal,
    known: usize,
    lock: Option<DriverLock>,
) -> Result<Exit> {
    if let Some(lock) = lock {
        service.leave(&mut journal, lock)?;
    }
    service.wait_while_cancelling(&mut journal)?;
    conclude(cx, service, &mut journal, Telling::HistoryFrom(known)).map(|_| Exit::Done)
}
