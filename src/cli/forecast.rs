//! `pde forecast`: how likely each finish is, as the plan stands or with changes that are only tried.

use serde::Serialize;

use super::args::Target;
use super::invocation::Invocation;
use super::line::Line;
use super::{Exit, style, view};
use crate::format::json::ForecastJson;
use crate::plan::{Plan, Remedy, Trial};
use crate::service::{Code, Error, Result, dates, find_task, now};

const EXAMPLES: &str = "\
Examples:
  pde forecast last
  pde forecast last --away 'sam=8-12 March'     what would that absence cost?
  pde forecast last --takes 7=8d --hand 9=jo    try two changes together
  pde forecast last --cut 12 --keep             keep the change, as a new revision";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group(clap::ArgGroup::new("trial").multiple(true)))]
pub struct ForecastArgs {
    #[command(flatten)]
    target: Target,
    /// Decides which outcomes are drawn
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// Try an absence; repeatable, as are the next four
    #[arg(long, value_name = "NAME=DAYS", value_parser = pair, group = "trial")]
    away: Vec<(String, String)>,
    /// Try another size for a task
    #[arg(long, value_name = "TASK=SIZE", value_parser = pair, group = "trial")]
    takes: Vec<(String, String)>,
    /// Try another owner for a task
    #[arg(long, value_name = "TASK=NAME", value_parser = pair, group = "trial")]
    hand: Vec<(String, String)>,
    /// Try the plan without a task
    #[arg(long, value_name = "TASK", group = "trial")]
    cut: Vec<String>,
    /// Try a task without waiting for another
    #[arg(long, value_name = "TASK=EARLIER", value_parser = pair, group = "trial")]
    unlink: Vec<(String, String)>,
    /// Store what was tried
    #[arg(long, requires = "trial")]
    keep: bool,
}

fn pair(text: &str) -> std::result::Result<(String, String), &'static str> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    parts.filter(|(name, value)| !name.is_empty() && !value.is_empty()).ok_or("give two things with = between them")
}

#[derive(Serialize)]
struct TriedJson {
    #[serde(flatten)]
    forecast: ForecastJson,
    /// Without the changes.
    before: ForecastJson,
    kept: bool,
}

impl ForecastArgs {
    fn trials(&self, plan: &Plan) -> Result<Vec<Trial>> {
        let id = |name: &str| find_task(plan, name).map(|task| plan[task].id.clone());
        let mut trials = Vec::new();
        for (name, days) in &self.away {
            if !plan.is_dated() {
                return Err(Error::new(
                    Code::InvalidInput,
                    "the plan has no start, so an absence changes nothing",
                    "Give it a start date first.",
                ));
            }
            trials.push(Trial::Away(
                crate::service::find_owner(plan, name)?,
                dates::days(days, dates::today_for(plan, now()))?,
            ));
        }
        for (task, size) in &self.takes {
            let size = size
                .parse()
                .map_err(|message: String| Error::new(Code::InvalidInput, message, "Write it like 7=8d or 7=3-5d."))?;
            trials.push(Trial::Resize(id(task)?, size));
        }
        for (task, name) in &self.hand {
            trials.push(Trial::Hand(id(task)?, name.clone()));
        }
        for (task, earlier) in &self.unlink {
            trials.push(Trial::Unlink(id(earlier)?, id(task)?));
        }
        if !self.cut.is_empty() {
            trials.push(Trial::Cut(self.cut.iter().map(|task| id(task)).collect::<Result<_>>()?));
        }
        Ok(trials)
    }
}

fn flags(trial: &Trial) -> Vec<String> {
    match trial {
        Trial::Away(name, days) => days.iter().flat_map(|range| ["--away".into(), format!("{name}={range}")]).collect(),
        Trial::Resize(task, size) => vec!["--takes".into(), format!("{}={size}", task.short())],
        Trial::Hand(task, name) => vec!["--hand".into(), format!("{}={name}", task.short())],
        Trial::Cut(tasks) => tasks.iter().flat_map(|task| ["--cut".into(), task.short().into()]).collect(),
        Trial::Unlink(earlier, later) => vec!["--unlink".into(), format!("{}={}", later.short(), earlier.short())],
    }
}

pub fn forecast(cx: &mut Invocation, args: ForecastArgs) -> Result<Exit> {
    let service = cx.service()?;
    let id = service.resolve(&args.target.id)?;
    let base = service.revision_of(id)?;
    base.plan.first_error().map_or(Ok(()), Err)?;
    let before = if base.plan.is_dated() { service.tracked_plan(id)? } else { base.plan.clone() };
    let trials = args.trials(&before)?;
    let plan = before.tried_together(&trials)?;
    let cycle = || Error::new(Code::CircularDependency, "a plan with a cycle has no finish", "Mend the plan first.");
    let forecast = plan.forecast(args.seed).ok_or_else(cycle)?;
    let is_missed = plan.issues().iter().any(|issue| issue.code == crate::plan::IssueCode::DeadlineMissed);
    let remedies = if is_missed { plan.remedies() } else { Vec::new() };
    let kept = args.keep.then(|| service.revise(&base, &base.next(Plan::from(plan.draft().clone())))).transpose()?;

    if cx.json {
        let forecast = ForecastJson::new(&plan, &forecast, &remedies);
        if trials.is_empty() {
            cx.out.json(&forecast);
        } else {
            let before = ForecastJson::new(&before, &before.forecast(args.seed).ok_or_else(cycle)?, &[]);
            cx.out.json(&TriedJson { forecast, before, kept: args.keep });
        }
        return Ok(Exit::Done);
    }
    view::forecast(&mut cx.out, &plan, &forecast);
    let (name, tried) = (id.short(), trials.iter().filter(|_| !args.keep).flat_map(flags));
    let command = |more: Vec<String>| {
        let words: Vec<String> =
            ["forecast".into(), name.clone()].into_iter().chain(tried.clone()).chain(more).collect();
        cx.commands.spell(&words.iter().map(String::as_str).collect::<Vec<_>>())
    };
    view::remedies(&mut cx.out, &plan, &remedies, &|remedy: &Remedy| {
        command(remedy.trials.iter().flat_map(flags).collect())
    });
    if !trials.is_empty() {
        cx.out.blank();
        trials.iter().for_each(|trial| cx.out.hanging(Line::of(style::MUTED, "tried: "), trial.in_words(&before)));
        let unmoved = || "The finish does not move".to_owned();
        if plan.is_dated() {
            cx.out.paragraph(Line::of(style::STRONG, before.finish_move(&plan).unwrap_or_else(unmoved) + "."));
        }
        match kept {
            Some(revised) => {
                cx.out.line(format!("Stored as revision {} of {}", revised.stored.revision, base.id.short()))
            }
            None => cx.out.command("Keep it", &command(vec!["--keep".into()])),
        }
    }
    Ok(Exit::Done)
}
