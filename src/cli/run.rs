//! `pde run` and `pde status`, and how every command that moves a run ends.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::context::Context;
use super::real::{self, Launch, Source};
use super::{Exit, input, view};
use crate::decompose::Options;
use crate::plan::Plan;
use crate::run::{Fault, FaultRate, Mode, Request, Status};
use crate::service::{Recovery, Result, Service, Start, StatusJson, as_recovered, find_task};
use crate::store::Journal;

const EXAMPLES: &str = "\
Examples:
  pde run last                           rehearse it on a virtual clock
  pde run last --jobs 2                  how long would it take two people?
  pde run last --fail 3 --fail 5:1       task 3 always fails, task 5 once
  pde run last --fail-rate 20 --seed 7   one attempt in five fails
  pde run -f release.toml                plan, store and rehearse a file
  pde run last --real --set TAG=v2       run its commands, with $TAG set";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "pde run [OPTIONS] <ID|--file <FILE>>")]
#[command(group(clap::ArgGroup::new("detached").arg("detach").requires("real")))]
pub struct RunArgs {
    /// A workflow's, a plan's or a run's id, a unique prefix of one, or `last`
    #[arg(required_unless_present = "file")]
    id: Option<String>,
    /// Plan and store this text, Markdown or .toml plan file first; - is stdin
    #[arg(short, long, conflicts_with = "id")]
    file: Option<PathBuf>,
    /// At most this many tasks at a time [default: no limit in a simulation, 1 in a real run]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Make a task fail: always, its first TIMES attempts, or by hanging; repeatable
    #[arg(long, value_name = "TASK[:TIMES|:hang]", value_parser = Fault::for_task)]
    fail: Vec<(String, Fault)>,
    /// Make this share of all attempts fail
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_rate: Option<u8>,
    /// Decides which attempts --fail-rate picks [default: a new one, which the history shows]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run the commands and agents, after showing them and asking
    #[arg(long, conflicts_with_all = ["fail", "fail_rate", "seed"])]
    real: bool,
    /// Give a real run's commands a variable, which is kept with the run; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = real::variable, requires = "real")]
    set: Vec<(String, String)>,
    #[command(flatten)]
    launch: Launch,
}

fn percent(text: &str) -> std::result::Result<u8, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|&number| number <= 100).ok_or("give a whole number from 0 to 100")
}

impl RunArgs {
    fn start(&self, plan: &Plan) -> Result<Start> {
        let rate = |percent| FaultRate { percent, seed: self.seed.unwrap_or_else(|| fastrand::u64(..100_000)) };
        let mut requests = Vec::from_iter(self.jobs.map(|jobs| Request::SetJobs(Some(jobs))));
        requests.extend(self.fail_rate.map(rate).map(Request::SetFaultRate));
        for (name, fault) in &self.fail {
            requests.push(Request::SetFault(plan[find_task(plan, name)?].id.clone(), Some(*fault)));
        }
        Ok(Start { requests, variables: self.set.iter().cloned().collect() })
    }
}

pub fn run(cx: &mut Context, args: RunArgs) -> Result<Exit> {
    let read = args.file.as_deref().map(|file| input::read_file(file, Options::default())).transpose()?;
    let service = cx.service()?;
    let source = match read {
        None => Source::Stored(service.workflow(args.id.as_deref().unwrap_or_default())?),
        Some(draft) => Source::File(Plan::from(draft).into()),
    };
    // A file that cannot run leaves nothing behind.
    source.plan().first_error().map_or(Ok(()), Err)?;
    let start = args.start(source.plan())?;
    if args.real {
        return real::start(cx, service, source, start, &args.launch);
    }
    let mut journal = service.prepare(&source.stored(&service)?, Mode::Simulated, start)?;
    service.simulate(&mut journal, |_| false)?;
    conclude(cx, &service, &mut journal, Telling::HistoryFrom(0)).map(Exit::from)
}

pub fn status(cx: &mut Context, id: &str) -> Result<Exit> {
    let service = cx.service()?;
    let named = service.named(id)?;
    if let Some(mut journal) = service.journal(named, None)? {
        return conclude(cx, &service, &mut journal, Telling::Tasks).map(Exit::from);
    }
    let workflow = service.revision_of(named)?;
    if cx.json {
        cx.out.json(&StatusJson::planned(&workflow));
    } else {
        let id = workflow.id.short();
        cx.out.line(format!("Workflow {id} is planned, and has not been run."));
        cx.out.command("Rehearse it", &cx.commands.spell(&["run", &id]));
    }
    Ok(Exit::Done)
}

/// What a person reads before the outcome.
pub enum Telling {
    /// The events after this many.
    HistoryFrom(usize),
    Tasks,
}

/// Prints where the run stands and how to go on, and returns its status.
pub fn conclude(cx: &mut Context, service: &Service, journal: &mut Journal, telling: Telling) -> Result<Status> {
    let seen = service.observe(journal)?;
    let id = service.short_name(journal)?;
    let run = as_recovered(journal.run(), seen);
    let recovery = Recovery::of(&run, journal.now(), None);
    if cx.json {
        let mut status = StatusJson::new(journal, seen);
        status.next_command = cx.commands.continuing(&id, &run, seen, recovery.as_ref());
        cx.out.json(&status);
        return Ok(seen);
    }
    match telling {
        Telling::HistoryFrom(told) => view::recent_history(cx, &id, journal, told),
        Telling::Tasks => view::tasks(&mut cx.out, journal, seen),
    }
    if let Some(recovery) = &recovery {
        let output = service.output(journal, &run, recovery.task, run.attempt(recovery.task).number, 0)?;
        view::recovery(cx, &id, &run, recovery, &output.merged());
    }
    view::outcome(cx, &id, journal, &run, seen);
    Ok(seen)
}
