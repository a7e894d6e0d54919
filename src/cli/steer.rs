//! `pde pause`, `cancel`, `stop`, `approve` and `report`. Each exits with 0 once the run has taken its request.

use super::Exit;
use super::args::Target;
use super::invocation::Invocation;
use super::run::{Detail, conclude};
use crate::plan::{Plan, Size};
use crate::run::{Report, Stop};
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
pub struct ControlArgs {
    #[command(flatten)]
    target: Target,
    /// Why, for the run's record
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

#[derive(clap::Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    control: ControlArgs,
    /// A task's id, or the 3 of task-3
    #[arg(allow_hyphen_values = true)]
    task: String,
}

#[derive(clap::Args)]
#[command(after_help = "The task then counts as failed, and only what waits for it is held.")]
pub struct StopArgs {
    #[command(flatten)]
    which: ApproveArgs,
    /// Start it again at once
    #[arg(long)]
    restart: bool,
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
    /// Why, for the run's record
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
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

pub fn steer(cx: &mut Invocation, args: ControlArgs, control: impl FnOnce(&Plan) -> Result<Control>) -> Result<Exit> {
    let service = cx.service()?;
    let mut run = service.started_run(&args.target.id)?;
    let (known, control) = (run.entries().len(), control(run.run().plan())?);
    if let Some(preview) = matches!(control, Control::Cancel).then(|| run.cancel_preview()).flatten() {
        super::confirm::print_cautions(&mut super::console::Console::stderr(), &preview);
    }
    service.control(&mut run, control, args.reason)?;
    acknowledge(cx, &service, run, known)
}

pub fn approve(cx: &mut Invocation, args: ApproveArgs) -> Result<Exit> {
    steer(cx, args.control, |plan| Ok(Control::Approve(plan[find_task(plan, &args.task)?].id.clone())))
}

pub fn stop(cx: &mut Invocation, StopArgs { which, restart }: StopArgs) -> Result<Exit> {
    let stop = if restart { Stop::Restart } else { Stop::Fail };
    steer(cx, which.control, |plan| Ok(Control::Stop(plan[find_task(plan, &which.task)?].id.clone(), stop)))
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
    let details = ReportDetails {
        output: args.output,
        at,
        left: args.left,
        by: args.by,
        reason: args.reason,
        anyway: args.anyway,
    };
    let send = if args.new_run { Service::report_anew } else { Service::report };
    let Reported { run, known } = send(&service, service.resolve(&args.target.id)?, &args.task, &report, &details)?;
    acknowledge(cx, &service, run, known)
}

fn acknowledge(cx: &mut Invocation, service: &Service, mut run: OpenRun, known: usize) -> Result<Exit> {
    service.wait_while_stopping(&mut run)?;
    conclude(cx, service, &run, Detail::HistoryFrom(known)).map(|_| Exit::Done)
}
