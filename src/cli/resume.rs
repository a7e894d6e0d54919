//! `pde resume`.

use super::Exit;
use super::args::Target;
use super::console::Console;
use super::context::Context;
use super::run::{Telling, conclude};
use crate::plan::{Alternative, TaskId};
use crate::run::{Mode, Progress, Refusal, Request, ResumeOption, Run};
use crate::service::{Code, Error, Result, find_rollback_target, find_task};
use crate::store::Journal;

const EXAMPLES: &str = "\
Examples:
  pde resume last                          go on with a paused run
  pde resume last --retry
  pde resume last --alternative=\"use the mirror\"
  pde resume last --skip --task 3
  pde resume last --rollback stage-south
  pde resume last --rerun 2                task 2 again, and what depends on it

After an edit, the run moves to the new revision and keeps its finished work.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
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
    /// Roll back to a checkpoint's id, a stage such as stage-south, or `start`
    #[arg(long, value_name = "CHECKPOINT", group = "option")]
    rollback: Option<String>,
    /// Run a task again, with all that depends on it; a completed run is forked first
    #[arg(long, value_name = "TASK", group = "option")]
    rerun: Option<String>,
    /// The task that the option is for [default: all that have failed]
    #[arg(long, requires = "option", conflicts_with = "rerun", allow_hyphen_values = true)]
    task: Option<String>,
}

impl ResumeArgs {
    fn request(&self, journal: &Journal) -> Result<Request> {
        let (run, plan) = (journal.run(), journal.run().plan());
        let id_of = |name: &String| find_task(plan, name).map(|task| plan[task].id.clone());
        let task = self.task.as_ref().map(id_of).transpose()?;
        let option = match self {
            Self { rerun: Some(name), .. } => return id_of(name).map(Request::Rerun),
            Self { rollback: Some(name), .. } => ResumeOption::Rollback(find_rollback_target(journal, name)?),
            Self { alternative: Some(how), .. } => {
                let given = how.clone().or_else(|| self.how.clone()).or_else(|| ask_how(run, task.as_ref()));
                let given = given.filter(|title| !title.trim().is_empty());
                ResumeOption::Alternative(given.map(|title| Alternative { title, run: None }))
            }
            Self { retry: true, .. } => ResumeOption::Retry,
            Self { skip: true, .. } => ResumeOption::Skip,
            _ => return Ok(Request::Continue),
        };
        Ok(Request::Resume(task, option))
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

pub fn resume(cx: &mut Context, args: ResumeArgs) -> Result<Exit> {
    let service = cx.service()?;
    let mut journal = service.started_journal(&args.target.id)?;
    let told = journal.entries().len();
    let request = args.request(&journal)?;
    if let Some(lock) = service.resume(&mut journal, request).map_err(with_flags)? {
        service.leave(&mut journal, lock)?;
    }
    if journal.record().mode == Mode::Simulated {
        service.simulate(&mut journal, |_| false)?;
    }
    conclude(cx, &service, &mut journal, Telling::HistoryFrom(told)).map(Exit::from)
}

/// The service's hints name no flags, as the interface shows them too.
fn with_flags(error: Error) -> Error {
    match error.code {
        Code::AlternativeNeeded => {
            Error { suggestion: "Say what to try in its place: --alternative=\"use the mirror\".".into(), ..error }
        }
        _ if error == Refusal::NeedsTask.into() => Error { suggestion: "Name it with --task.".into(), ..error },
        _ => error,
    }
}
