//! `pde plan`, `pde show`, `pde validate` and `pde export`.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::Target;

use super::invocation::Invocation;
use super::line::Line;
use super::next::Commands;
use super::{Exit, input, style, view};

use crate::decompose::{Options, ReadError, Reader};
use crate::format::json::{PlanJson, ValidationJson};
use crate::format::{self, Format, FormatError, Kind};
use crate::plan::{Draft, Grouping, Plan};
use crate::service::{Code, Error, Result, Workflow, dates, user_reader, without_model};

const EXAMPLES: &str = "\
Examples:
  pde plan \"Research the options, then build it, then test it\"
  pde plan \"Add OAuth login\"           a one-line goal grows into a whole plan
  pde plan -f release.md               a checklist, a runbook or a pasted message
  pde plan -f release.toml --no-save   check a plan file without storing it
  pde plan \"Move house\" --model        ask a model; the first time, choose one";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PlanArgs {
    /// The intention, in plain words [default: piped stdin]
    #[arg(index = 1)]
    text: Option<OsString>,
    /// The rest of an intention that was not quoted.
    #[arg(index = 2, hide = true)]
    more: Vec<OsString>,
    /// Read text, Markdown or a .toml plan file; - is stdin
    #[arg(short, long, conflicts_with = "text")]
    file: Option<PathBuf>,
    /// Store it as the workflow of this name: a new revision, if the plan has changed
    #[arg(long)]
    name: Option<crate::plan::WorkflowName>,
    /// Print the plan without storing it
    #[arg(long)]
    no_save: bool,
    /// Put the plan on the calendar from this day: 2027-03-01, "1 March", monday or today
    #[arg(long, value_name = "DATE")]
    start: Option<String>,
    /// Keep a one-line goal as one task
    #[arg(long)]
    no_expand: bool,
    /// Flatten groups that are nested deeper than this
    #[arg(long, value_name = "N", default_value = "5")]
    max_depth: NonZeroUsize,
    /// Plan with a model: an alias or a model's name, else the default one
    #[arg(long, value_name = "HINT")]
    model: Option<Option<String>>,
}

#[derive(clap::Args)]
pub struct ShowArgs {
    #[command(flatten)]
    target: Target,
    /// Draw the dependency graph in place of the list
    #[arg(short, long)]
    graph: bool,
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  pde export last > plan.toml\n  pde export last --format dot | dot -Tsvg > plan.svg"
)]
pub struct ExportArgs {
    #[command(flatten)]
    target: Target,
    /// What to write [default: toml, or json with --json]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Show what is done, as a dated plan's checklist and drawings always do
    #[arg(long)]
    progress: bool,
    /// The headings of a gantt or an svg [default: the plan's groups, else its stages]
    #[arg(long, ignore_case = true)]
    by: Option<Grouping>,
}

impl PlanArgs {
    fn draft(mut self, commands: &Commands) -> Result<Draft> {
        // In `pde plan --model "Move house"`, the words after the flag are the intention.
        if let (None, None, Some(hint)) = (&self.text, &self.file, &mut self.model) {
            self.text = hint.take_if(|words| words.contains(char::is_whitespace)).map(OsString::from);
        }
        let (text, file) = self.input(commands)?;
        let (reader, kind) = (user_reader()?, file.map_or(Kind::Unknown, Kind::of));
        let mut options = Options { max_depth: self.max_depth.get(), expand: !self.no_expand, ..reader.options() };
        let start = self.start.as_deref().map(|start| dates::day(start, options.today)).transpose()?;
        // "By Friday" then means the plan's first Friday.
        options.today = start.unwrap_or(options.today);
        let usual = reader.calendar().clone();
        let located = |error| if let Some(file) = file { input::in_file(file, error) } else { Error::from(error) };
        let mut draft = match (format::read(&reader, &text, kind, options), self.model.clone()) {
            (Ok(offline), Some(hint)) => {
                Ok(by_model(reader, hint, &text, Some(&offline)).unwrap_or_else(|why| without_model(offline, &why)))
            }
            (Err(FormatError::Reading(ReadError::NoAction | ReadError::NoSteps(_))), Some(hint)) => {
                by_model(reader, hint, &text, None)
            }
            (offline, _) => offline.map_err(located),
        }?;
        start.into_iter().for_each(|start| draft.settings.start_on(start, &usual));
        // A name that the text does not hold is a correction, which outlives a change of the text.
        draft.edited |= self.name.is_some() && self.name != draft.settings.name && draft.intention == text;
        draft.settings.name = self.name.clone().or(draft.settings.name);
        Ok(draft)
    }

    /// The text to plan from, and the file that it was in.
    fn input(&self, commands: &Commands) -> Result<(String, Option<&Path>)> {
        let from = |file| Ok((input::text_of(file, Kind::of(file))?, Some(file)));
        match (&self.file, &self.text) {
            (Some(file), _) => from(file.as_path()),
            (None, None) if std::io::stdin().is_terminal() => Err(Error::new(
                Code::PromptTooVague,
                "no intention was given",
                "Give one in quotes, name a file with -f, or type it in the interface: `pde`.",
            )),
            (None, None) => from(Path::new("-")),
            (None, Some(text)) if text == "-" => from(Path::new("-")),
            (None, Some(text)) if self.more.is_empty() && names_file(text) => {
                let name = text.to_string_lossy();
                let suggestion = format!("To plan from it: {}", commands.quote(&["plan", "-f", &name]));
                Err(Error::new(Code::InvalidInput, format!("{name} is a file, not an intention"), suggestion))
            }
            (None, Some(text)) => {
                let words: Vec<&[u8]> = [text].into_iter().chain(&self.more).map(|w| w.as_encoded_bytes()).collect();
                Ok((format::decode(&words.join(&b' '))?, None))
            }
        }
    }
}

fn by_model(reader: Reader, hint: Option<String>, text: &str, offline: Option<&Draft>) -> Result<Draft> {
    if offline.is_some_and(|draft| draft.edited) {
        let suggestion = "Store it without --model, and then say what to change with `pde edit last --ask`.";
        return Err(Error::new(Code::InvalidInput, "the input already says what the tasks are", suggestion));
    }
    super::model::ask(reader, hint, |planner, cx| planner.plan(text, offline, cx))
}

fn names_file(text: &OsString) -> bool {
    Path::new(text).extension().is_some() && Path::new(text).is_file()
}

pub fn plan(cx: &mut Invocation, args: PlanArgs) -> Result<Exit> {
    let no_save = args.no_save;
    let plan = Plan::from(args.draft(&cx.commands)?);
    let workflow = match no_save {
        true => Workflow::new(plan),
        false => cx.service()?.save(plan)?,
    };
    print(cx, &workflow);
    if !cx.json && !no_save {
        let id = workflow.id.short();
        cx.out.line(Line::from("Stored as ").styled(style::ACCENT.bold(), &id));
        match workflow.plan.first_error() {
            Some(_) => cx.out.command("Mend it", &cx.commands.spell(&["edit", &id])),
            None if workflow.plan.is_dated() => {
                cx.out.command("How sure is it", &cx.commands.spell(&["forecast", &id]))
            }
            None => cx.out.command("Rehearse it", &cx.commands.spell(&["run", &id])),
        }
    }
    Ok(validity(&workflow.plan))
}

pub fn validity(plan: &Plan) -> Exit {
    if plan.first_error().is_some() { Exit::Failed } else { Exit::Done }
}

fn print(cx: &mut Invocation, workflow: &Workflow) {
    if cx.json {
        cx.out.json(&PlanJson::new(&workflow.plan, workflow.plan_id, workflow.id));
    } else {
        view::plan(&mut cx.out, &workflow.plan);
    }
}

pub fn show(cx: &mut Invocation, args: ShowArgs) -> Result<Exit> {
    let service = cx.service()?;
    let id = service.resolve(&args.target.id)?;
    let mut workflow = service.revision_of(id)?;
    if workflow.plan.is_dated() && !cx.json {
        workflow.plan = service.tracked_plan(id)?;
    }
    if args.graph && !cx.json {
        view::graph(&mut cx.out, &workflow.plan);
    } else {
        print(cx, &workflow);
    }
    if !cx.json {
        let name = Line::from("Workflow ").styled(style::ACCENT.bold(), workflow.id.short());
        let revision = Line::from(format!("revision {}", workflow.revision));
        let runs = service.runs_of(workflow.id)?;
        cx.out.paragraph(Line::dotted([name, revision]));
        view::runs(&mut cx.out, &runs);
        if runs.iter().filter(|run| run.mode == crate::run::Mode::Real).nth(1).is_some() {
            cx.out.command("Compare its real runs", &cx.commands.spell(&["history", &workflow.id.short()]));
        }
    }
    Ok(Exit::Done)
}

pub fn validate(cx: &mut Invocation, id: &str) -> Result<Exit> {
    let found = match cx.service()?.workflow(id) {
        Err(error) if error.code == Code::WorkflowNotFound => None,
        found => Some(found?),
    };
    let validation = found.map_or_else(|| ValidationJson::not_found(id), |found| ValidationJson::new(&found.plan));
    if cx.json {
        cx.out.json(&validation);
    } else {
        view::validation(&mut cx.out, &validation);
    }
    Ok(if validation.is_valid { Exit::Done } else { Exit::Failed })
}

pub fn export(cx: &mut Invocation, args: ExportArgs) -> Result<Exit> {
    let service = cx.service()?;
    let id = service.resolve(&args.target.id)?;
    let mut workflow = service.revision_of(id)?;
    let usual = if args.progress { Format::Markdown } else { Format::Toml };
    let format = args.format.unwrap_or(if cx.json && !args.progress { Format::Json } else { usual });
    if args.by.is_some() && !matches!(format, Format::Gantt | Format::Svg) {
        return Err(Error::new(Code::InvalidInput, "--by is for a timeline", "Add --format gantt or --format svg."));
    }
    if args.progress && !format.shows_progress() {
        let message = format!("the {} format holds the plan alone", format.name());
        return Err(Error::new(Code::InvalidInput, message, "Use --format markdown, or `pde status --json`."));
    }
    if format.shows_progress() && (args.progress || workflow.plan.is_dated()) {
        workflow.plan = service.tracked_plan(id)?;
    }
    format::export_obstacle(&workflow.plan, format).map_or(Ok(()), Err)?;
    let content = match args.by {
        Some(grouping) => format::timeline(&workflow.plan, format, grouping),
        None => format::export(&workflow.plan, workflow.plan_id, workflow.id, format),
    };
    for warning in format::export_warnings(&workflow.plan, format) {
        _ = writeln!(std::io::stderr(), "warning: {}", crate::text::one_line(&warning));
    }
    if cx.json && format != Format::Json {
        cx.out.json(&json!({"format": format.name(), "content": content}));
    } else {
        cx.out.exactly(content.as_bytes());
    }
    Ok(Exit::Done)
}
