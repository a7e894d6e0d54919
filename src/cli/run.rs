//! `pde run` and `pde status`, and how every command that moves a run ends.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::invocation::Invocation;
use super::real::{self, StartFlags};
use super::{Exit, input, view};
use crate::plan::{Plan, WorkflowName};
use crate::run::{Fault, FaultRate, Request, Status};
use crate::service::{Engine, Intent, OpenRun, Result, RunSource, Service, Start, StatusJson, find_task, user_reader};

const EXAMPLES: &str = "\
Examples:
  pde run last                           rehearse it on a virtual clock
  pde run last --jobs 2                  how long would it take two people?
  pde run last --fail 3 --fail 5:1       task 3 always fails, task 5 once
  pde run last --fail-rate 20 --seed 7   one attempt in five fails
  pde run -f release.toml                plan, store and rehearse a file
  pde run last --real --set TAG=v2       run its commands, with $TAG set
  pde run -f runbook.md --real --step    show and confirm one step at a time";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "pde run [OPTIONS] <ID|--file <FILE>>")]
#[command(group(clap::ArgGroup::new("detached").args(["detach", "step", "show_output"]).multiple(true).requires("real")))]
pub struct RunArgs {
    /// A workflow's name, a workflow's, a plan's or a run's id, a unique prefix of one, or `last`
    #[arg(required_unless_present = "file")]
    id: Option<String>,
    /// Plan and store this text, Markdown or .toml plan file first; - is stdin
    #[arg(short, long, conflicts_with = "id")]
    file: Option<PathBuf>,
    /// Keep the file's runs together, as one workflow of this name
    #[arg(long, requires = "file", conflicts_with = "id")]
    name: Option<WorkflowName>,
    /// At most this many tasks at a time [default: no limit in a simulation, 1 in a real run]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Make a task fail: always, its first TIMES attempts, or by hanging; repeatable
    #[arg(long, value_name = "TASK[:TIMES|:hang]", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| Fault::for_task(text).map(|fault| (text.to_owned(), fault)))]
    fail: Vec<(String, (String, Fault))>,
    /// Make this share of all attempts fail
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_rate: Option<u8>,
    /// Decides which attempts --fail-rate picks [default: a new one, which the history shows]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run the commands and agents, after showing them and asking
    #[arg(long, conflicts_with_all = ["fail", "fail_rate", "seed"])]
    real: bool,
    /// Give a real run a parameter or another variable, which is kept with it unless it is secret; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = real::variable, requires = "real")]
    set: Vec<(String, String)>,
    /// What drives a real run [default: local]
    #[arg(long, value_name = "ENGINE", requires = "real", ignore_case = true)]
    on: Option<Engine>,
    #[command(flatten)]
    flags: StartFlags,
}

fn percent(text: &str) -> std::result::Result<u8, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|&number| number <= 100).ok_or("give a whole number from 0 to 100")
}

impl RunArgs {
    /// A simulation's jobs and faults.
    fn requests(&self, plan: &Plan) -> Result<Vec<Request>> {
        let rate = |percent| FaultRate { percent, seed: self.seed.unwrap_or_else(|| fastrand::u64(..100_000)) };
        let mut requests = Vec::from_iter(self.jobs.map(|jobs| Request::SetJobs(Some(jobs))));
        requests.extend(self.fail_rate.map(rate).map(Request::SetFaultRate));
        for (whole, (name, fault)) in &self.fail {
            // "a:2" is a task's id where the plan has that, and no task "a".
            let (name, fault) = if plan.named(name).is_none() && plan.find(whole).is_some() {
                (whole, &Fault::Always)
            } else {
                (name, fault)
            };
            requests.push(Request::SetFault(plan[find_task(plan, name)?].id.clone(), Some(*fault)));
        }
        Ok(requests)
    }
}

pub fn run(cx: &mut Invocation, args: RunArgs) -> Result<Exit> {
    let read = args.file.as_deref().map(|file| input::read_file(file, user_reader()?.options())).transpose()?;
    let service = cx.service()?;
    let source = match read {
        None => RunSource::Stored(service.resolve(args.id.as_deref().unwrap_or_default())?),
        Some(mut draft) => {
            draft.settings.name = args.name.clone().or(draft.settings.name);
            RunSource::Unsaved(Plan::from(draft).into())
        }
    };
    if args.real {
        let variables = args.set.into_iter().collect();
        let start = Start {
            jobs: args.jobs,
            variables,
            is_stepping: args.flags.step,
            engine: args.on.unwrap_or_default(),
            ..Start::new(source)
        };
        return real::carry_out(cx, service, Intent::Start(start), &args.flags, 0);
    }
    let requests = |plan: &Plan| plan.first_error().map_or_else(|| args.requests(plan), |error| Err(error.into()));
    let (requests, workflow) = match source {
        RunSource::Stored(id) => service.revision_of(id).and_then(|stored| Ok((requests(&stored.plan)?, stored)))?,
        // A file that cannot run leaves nothing behind.
        RunSource::Unsaved(plan) => (requests(&plan)?, service.save(plan)?),
    };
    let mut run = service.new_simulation(&workflow, requests)?;
    service.simulate(&mut run, |_| false)?;
    conclude(cx, &service, &run, Detail::HistoryFrom(0)).map(Exit::from)
}

pub fn status(cx: &mut Invocation, id: &str) -> Result<Exit> {
    let service = cx.service()?;
    let id = service.resolve(id)?;
    if let Some(run) = service.open_run(id, None)? {
        let run = service.with_latest_dates(run)?;
        return conclude(cx, &service, &run, Detail::Tasks).map(Exit::from);
    }
    let workflow = service.revision_of(id)?;
    if cx.json {
        cx.out.json(&StatusJson::planned(&workflow));
    } else {
        let id = workflow.id.short();
        cx.out.line(format!("Workflow {id} is planned, and has not been run."));
        view::outlook(&mut cx.out, &workflow.plan);
        cx.out.command("Rehearse it", &cx.commands.spell(&["run", &id]));
    }
    Ok(Exit::Done)
}

/// What a person reads before the outcome.
pub enum Detail {
    /// The events after this many.
    HistoryFrom(usize),
    Tasks,
}

/// Prints where the run stands and how to go on, and returns its status.
pub fn conclude(cx: &mut Invocation, service: &Service, open: &OpenRun, detail: Detail) -> Result<Status> {
    let (id, run, recovery) = (service.short_name(open)?, open.run(), open.recovery());
    if cx.json {
        let mut status = StatusJson::new(open);
        status.next_command = cx.commands.continuing(&id, run, open.status(), recovery.as_ref());
        cx.out.json(&status);
        return Ok(open.status());
    }
    match detail {
        Detail::HistoryFrom(known) => view::recent_history(cx, &id, open, known),
        Detail::Tasks if run.is_tracking() => view::agenda(&mut cx.out, &open.tracked_plan()),
        Detail::Tasks => view::tasks(&mut cx.out, open),
    }
    if let Some(recovery) = &recovery {
        let output = service.output(open, recovery.task, run.attempt(recovery.task).number)?;
        view::recovery(cx, &id, run, recovery, &output.merged());
    }
    view::outcome(cx, &id, open);
    Ok(open.status())
}
