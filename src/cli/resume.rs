//! `pde resume`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::args::Target;

use super::console::Console;
use super::invocation::Invocation;
use super::real::{self, StartFlags};
use super::{Exit, input};
use crate::plan::{Alternative, Edit, TaskId, TaskIx, Work};
use crate::run::{Need, Phase, Progress, Refusal, Request, ResumeOption, Run, Undoing};
use crate::service::{
    Code, Error, OpenRun, PlanChange, ResolvedId, Result, Service, Steering, edited_plan, find_task, user_reader,
};

const EXAMPLES: &str = "\
Examples:
  pde resume last                          go on with a paused run
  pde resume last --retry
  pde resume last --retry --command 'make test'
  pde resume last --retry -f plan.toml
  pde resume last --alternative=\"use the mirror\"
  pde resume last --skip --task 3
  pde resume last --rollback stage-south
  pde resume last --rollback start --undo-failed
  pde resume last --foreground             give the task this terminal, as for a password
  pde resume last --rerun 2                task 2 again, and what depends on it

After an edit, the run moves to the new revision and keeps its finished work.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("again").args(["retry", "alternative"]))]
#[command(group = clap::ArgGroup::new("for_task").args(["retry", "alternative", "skip", "rollback", "rerun", "foreground"]).multiple(true))]
pub struct ResumeArgs {
    #[command(flatten)]
    target: Target,
    /// Retry the same way, with a fresh budget of attempts
    #[arg(long, group = "option")]
    retry: bool,
    /// Retry with the task's alternative, or with this one
    #[arg(long, value_name = "HOW", require_equals = true, group = "option")]
    alternative: Option<Option<String>>,
    /// HOW, where a space was typed in place of the equals sign.
    #[arg(hide = true, requires = "alternative", conflicts_with_all = ["retry", "skip", "rollback", "rerun"])]
    how: Option<String>,
    /// Skip the task and continue
    #[arg(long, group = "option")]
    skip: bool,
    /// Roll back to a checkpoint's name or id, a stage such as stage-south, or `start`
    #[arg(long, value_name = "CHECKPOINT", group = "option")]
    rollback: Option<String>,
    /// With --rollback, also run the undo of a task that failed or was interrupted
    #[arg(long, requires = "rollback")]
    undo_failed: bool,
    /// Run the task that failed or waits for approval on this terminal, where it can ask and show
    #[arg(long, conflicts_with_all = ["alternative", "skip", "rollback", "rerun", "json"])]
    foreground: bool,
    /// Run a task again, with all that depends on it; a completed run is forked first
    #[arg(long, value_name = "TASK", group = "option")]
    rerun: Option<String>,
    /// The task that the option is for [default: all that have failed]
    #[arg(long, requires = "for_task", conflicts_with = "rerun", allow_hyphen_values = true)]
    task: Option<String>,
    /// With --retry, correct the task's command; with --alternative, the alternative's command
    #[arg(long, value_name = "CMD", requires = "again", conflicts_with_all = ["skip", "rollback", "rerun"])]
    #[arg(value_parser = command)]
    command: Option<String>,
    /// Move the run to this edited plan file first; - is stdin
    #[arg(short, long, conflicts_with = "command")]
    file: Option<PathBuf>,
    /// From now on, at most this many tasks at a time
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Give a secret again, or change a variable from here on; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = real::variable)]
    set: Vec<(String, String)>,
    /// Stop going one step at a time
    #[arg(long, conflicts_with = "step")]
    no_step: bool,
    /// Why, for the run's record
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    #[command(flatten)]
    flags: StartFlags,
}

fn command(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() { Err("a command cannot be empty") } else { Ok(text.into()) }
}

impl ResumeArgs {
    fn request(&self, open: &OpenRun) -> Result<Request> {
        let (run, plan) = (open.run(), open.run().plan());
        let id_of = |name: &String| find_task(plan, name).map(|task| plan[task].id.clone());
        let task = self.task.as_ref().map(id_of).transpose()?;
        let option = match self {
            Self { foreground: true, .. } => {
                let task = self.task.as_ref().map_or_else(|| only_for_foreground(run), |name| find_task(plan, name))?;
                let id = plan[task].id.clone();
                let has_failed = run.task(task).progress.needs_choice();
                return Ok(if has_failed {
                    Request::Resume(Some(id), ResumeOption::Retry)
                } else {
                    Request::Approve(id)
                });
            }
            Self { rerun: Some(name), .. } => return id_of(name).map(Request::Rerun),
            Self { rollback: Some(name), .. } => ResumeOption::Rollback(open.find_rollback_target(name)?),
            Self { alternative: Some(how), .. } => {
                let given = how.clone().or_else(|| self.how.clone()).filter(|title| !title.trim().is_empty());
                let given = given.or_else(|| self.command.clone()).or_else(|| ask_how(run, task.as_ref()));
                let given = given.filter(|title| !title.trim().is_empty());
                ResumeOption::Alternative(given.map(|title| Alternative { title, run: self.command.clone() }))
            }
            Self { retry: true, command: Some(_), .. } => {
                let only = task.map_or_else(|| only_failed(run).map(|task| plan[task].id.clone()), Ok)?;
                return Ok(Request::Resume(Some(only), ResumeOption::Retry));
            }
            Self { retry: true, .. } => ResumeOption::Retry,
            Self { skip: true, .. } => ResumeOption::Skip,
            _ => return Ok(Request::Continue),
        };
        Ok(Request::Resume(task, option))
    }

    /// The edit that `--file` or a corrected command makes.
    fn change(&self, service: &Service, open: &OpenRun, request: &Request) -> Result<Option<PlanChange>> {
        if self.file.is_none() && self.command.is_none() {
            return Ok(None);
        }
        let base = service.revision_of(ResolvedId::Workflow(open.workflow()))?;
        let plan = match (&self.file, &self.command, request) {
            (Some(file), ..) => edited_plan(&base.plan, input::read_file(file, user_reader()?.options())?)?,
            (_, Some(command), Request::Resume(Some(id), ResumeOption::Retry)) => {
                let plan = &base.plan;
                let mut task = plan[find_task(plan, id.as_str())?].clone();
                match open.run().phase() {
                    Phase::RollingBack { .. } => task.undo = Some(command.clone()),
                    _ => task.work = Work::Command(command.clone()),
                }
                Some(plan.edited(Edit::Replace(task))?).filter(|edited| edited.tasks() != plan.tasks())
            }
            _ => None,
        };
        Ok(plan.map(|plan| PlanChange { base, plan: plan.into() }))
    }
}

/// The one task whose command, or whose undo, is to be corrected.
fn only_failed(run: &Run) -> Result<TaskIx> {
    if let Phase::RollingBack { undoing: Undoing::Failed(task, _), .. } = run.phase() {
        return Ok(*task);
    }
    match run.tasks_where(Progress::needs_choice).collect::<Vec<_>>()[..] {
        [] => Err(Refusal::NothingFailed.into()),
        [task] => Ok(task),
        _ => Err(Error::new(
            Code::InvalidState,
            "several tasks have failed, and a command is for one",
            "Name it with --task.",
        )),
    }
}

/// The one task that has failed, or else the one that waits for approval.
fn only_for_foreground(run: &Run) -> Result<TaskIx> {
    let waiting: Vec<TaskIx> = run.tasks_where(|progress| progress == Progress::Waiting(Need::Approval)).collect();
    match (run.tasks_where(Progress::needs_choice).next(), &waiting[..]) {
        (Some(_), _) => only_failed(run),
        (None, &[task]) => Ok(task),
        (None, []) => Err(Error::new(
            Code::InvalidState,
            "no task has failed or waits for approval",
            "With --step, every command waits.",
        )),
        (None, _) => Err(Error::new(Code::InvalidState, "several tasks wait for approval", "Name one with --task.")),
    }
}

/// Asks for an alternative where exactly one task needs one.
fn ask_how(run: &Run, named: Option<&TaskId>) -> Option<String> {
    let mut failed =
        run.tasks_where(Progress::needs_choice).filter(|&task| named.is_none_or(|id| run.plan()[task].id == *id));
    let task = failed.next().filter(|&task| failed.next().is_none() && run.known_alternative(task).is_none())?;
    Console::stderr()
        .ask(&format!("{} has no alternative. What should be tried in its place?", run.plan()[task].label()))
}

pub fn resume(cx: &mut Invocation, args: ResumeArgs) -> Result<Exit> {
    let service = cx.service()?;
    let run = service.started_run(&args.target.id)?;
    let (known, request) = (run.entries().len(), args.request(&run)?);
    let change = args.change(&service, &run, &request)?;
    let foreground = match &request {
        Request::Resume(Some(task), _) | Request::Approve(task) if args.foreground => Some(task.clone()),
        _ => None,
    };
    let steering = Steering {
        run,
        request,
        change,
        foreground,
        jobs: args.jobs,
        variables: args.set.into_iter().collect(),
        is_stepping: (args.flags.step || args.no_step).then_some(args.flags.step),
        undoes_failed: args.undo_failed,
        reason: args.reason,
    };
    real::carry_out(cx, service, steering.into(), &args.flags, known)
}
