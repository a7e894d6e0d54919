//! `pde checkpoint` and `pde log`.

use std::num::NonZeroU32;

use serde_json::json;

use super::args::Target;
use super::console::Console;
use super::invocation::Invocation;
use super::{Exit, follow, view};
use crate::service::{Code, Error, HistoryFormatter, Result, find_task};
use crate::text;

const LOG_EXAMPLES: &str = "\
Examples:
  pde log last                        every event of the run
  pde log last test                   what the task wrote
  pde log last dump --stdout > a.sql  its standard output alone
  pde log last 3 --attempt 1
  pde log last deploy --follow        as it is written";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  pde checkpoint last --stage stage-south")]
pub struct CheckpointArgs {
    #[command(flatten)]
    target: Target,
    /// A checkpoint's name or id, or a stage such as stage-south [default: the latest]
    #[arg(long)]
    stage: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = LOG_EXAMPLES)]
pub struct LogArgs {
    #[command(flatten)]
    target: Target,
    /// Print this task's output in place of the history
    task: Option<String>,
    /// Which attempt's output [default: the latest]
    #[arg(long, value_name = "N", requires = "task")]
    attempt: Option<NonZeroU32>,
    /// Leave stderr out, which gives the task's result byte for byte
    #[arg(long, requires = "task")]
    stdout: bool,
    /// Go on printing, until the task has ended or the run stands still
    #[arg(short, long, conflicts_with_all = ["attempt", "stdout"])]
    follow: bool,
}

pub fn checkpoint(cx: &mut Invocation, args: CheckpointArgs) -> Result<Exit> {
    let service = cx.service()?;
    let open = service.started_run(&args.target.id).map_err(|error| match error.code {
        Code::RunNotFound => Error { code: Code::CheckpointNotFound, ..error },
        _ => error,
    })?;
    let found = open.find_checkpoint(args.stage.as_deref())?;
    let checkpoint = service.checkpoint(&open, found)?;
    if cx.json {
        cx.out.json(&checkpoint);
        return Ok(Exit::Done);
    }
    view::checkpoint(&mut cx.out, open.at(found.event).plan(), &checkpoint);
    if !found.superseded && !open.run().has_ended() {
        let command = cx.commands.rolling_back(&service.short_name(&open)?, open.run(), Some(found.stage));
        cx.out.command("Roll back to it", &command);
    }
    Ok(Exit::Done)
}

pub fn log(cx: &mut Invocation, args: LogArgs) -> Result<Exit> {
    let service = cx.service()?;
    let mut open = service.started_run(&args.target.id)?;
    if args.follow {
        let plan = open.run().plan();
        let task =
            args.task.as_ref().map(|name| find_task(plan, name).map(|task| plan[task].id.clone())).transpose()?;
        match task {
            // The answer is one JSON value, so it comes at the end.
            _ if cx.json => follow::while_running(&service, &mut open, |_| Ok(false))?,
            Some(task) => return follow::output(&mut cx.out, &service, &mut open, &task).map(|()| Exit::Done),
            None => return follow::history(&mut cx.out, &service, &mut open).map(|()| Exit::Done),
        }
    }
    let Some(name) = &args.task else {
        let mut formatter = HistoryFormatter::after(&open, 0);
        let lines = std::iter::from_fn(|| formatter.next_line(&open));
        if cx.json {
            cx.out.json(&lines.collect::<Vec<_>>());
        } else {
            lines.for_each(|line| view::event(&mut cx.out, &line));
        }
        return Ok(Exit::Done);
    };
    let run = open.run();
    let task = find_task(run.plan(), name)?;
    let (label, latest) = (run.plan()[task].label(), run.attempt(task).number);
    let attempt = args.attempt.map_or(latest, NonZeroU32::get);
    if attempt > latest {
        let message = format!("{label} has had {}", text::count(latest as usize, "attempt"));
        return Err(Error::new(Code::InvalidInput, message, "Leave --attempt out for the latest."));
    }
    let output = service.output(&open, task, attempt)?;
    let output = if args.stdout { output.stdout() } else { output.merged() };
    if cx.json {
        let output = String::from_utf8_lossy(&output);
        cx.out.json(&json!({"taskId": run.plan()[task].id, "attempt": attempt, "output": output}));
    } else if output.is_empty() {
        let why = match &run.task(task).failure {
            _ if latest == 0 => "has not started".into(),
            Some(failure) if attempt == latest => format!("wrote nothing, and failed: {}", failure.message),
            _ => "wrote nothing".into(),
        };
        Console::stderr().paragraph(format!("{label} {why}"));
    } else {
        cx.out.exactly(&output);
    }
    if let Some(expected) = run.plan()[task].expected_output.as_ref().filter(|_| cx.out.is_terminal() && !cx.json) {
        cx.out.line(super::line::Line::of(super::style::MUTED, "Expected:"));
        cx.out.exactly(format!("{expected}\n").as_bytes());
    }
    Ok(Exit::Done)
}
