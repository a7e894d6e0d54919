//! `pde pause`, `pde cancel`, `pde approve` and `pde report`. Each exits with 0 once the run has taken its request.

use super::Exit;
use super::args::Target;
use super::invocation::Invocation;
use super::run::{Detail, conclude};
use crate::plan::{Plan, Size};
use crate::run::Report;
use crate::service::dates::When;
use crate::service::{Code, Control, Error, OpenRun, ReportDetails, Reported, Result, Service, find_task};

const EXAMPLES: &str = "\
Examples:
  pde report last 1 started
  pde report last 1 done --output \"The venue is booked for 12 May\"
    pde report last 3 started --at monday --left 2d --by ana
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
    /// When it happened: yesterday, "monday 14:00" or 2027-03-05T14:00 [default: now]
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
    /// How much of a started task is left, such as 2d or 1-3h
    #[arg(long, value_name = "DURATION")]
    left: Option<Size>,
    /// Who did it [default: you]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Take the report although the task is not ready, or its owner is busy
    #[arg(long)]
    anyway: bool,
    /// Start a reported run with this report, although an earlier run has ended or a simulation waits
    #[arg(long)]
    new_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum State {
    Started,
    Done,
    Failed,
    Reopened,
}

pub fn steer(cx: &mut Invocation, id: &str, control: impl FnOnce(&Plan) -> Result<Control>) -> Result<Exit> {
    let service = cx.service()?;
    let mut run = service.started_run(id)?;
    let (known, control) = (run.entries().len(), control(run.run().plan())?);
    service.control(&mut run, control)?;
    acknowledge(cx, &service, run, known)
}

pub fn approve(cx: &mut Invocation, args: ApproveArgs) -> Result<Exit> {
    steer(cx, &args.target.id, |plan| Ok(Control::Approve(plan[find_task(plan, &args.task)?].id.clone())))
}

pub fn report(cx: &mut Invocation, args: ReportArgs) -> Result<Exit> {
    let output = args.output.as_deref();
    let report = match args.state {
        State::Started => Report::Started,
        State::Done => Report::Done,
        State::Failed => Report::failed_with(output),
        State::Reopened => Report::Reopened,
    };
    if args.left.is_some() && report != Report::Started {
        let next = "Report it as started, also if it started earlier.";
        return Err(Error::new(Code::InvalidInput, "only a task that is under way has time left", next));
    }
    let service = cx.service()?;
    let at = args.at.as_deref().map(When::parse).transpose()?;
    let details = ReportDetails { output: args.output, at, left: args.left, by: args.by, anyway: args.anyway };
    let send = if args.new_run { Service::report_anew } else { Service::report };
    let Reported { run, known } = send(&service, service.resolve(&args.target.id)?, &args.task, &report, &details)?;
    acknowledge(cx, &service, run, known)
}

fn acknowledge(cx: &mut Invocation, service: &Service, mut run: OpenRun, known: usize) -> Result<Exit> {
    service.wait_while_cancelling(&mut run)?;
    conclude(cx, service, &run, Detail::HistoryFrom(known)).map(|_| Exit::Done)
}
