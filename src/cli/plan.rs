//! `pde plan`, `pde show`, `pde validate` and `pde export`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::Target;
use super::context::Context;
use super::line::Line;
use super::next::quoted;
use super::{Exit, input, style, view};
use crate::decompose::Options;
use crate::format::json::{PlanJson, ValidationJson};
use crate::format::{self, Format};
use crate::plan::{Draft, Plan, PlanId, WorkflowId};
use crate::service::{Code, Error, Result};
use crate::store::Workflow;

const EXAMPLES: &str = "\
Examples:
  pde plan \"Research the options, then build it, then test it\"
  pde plan \"Add OAuth login\"           a one-line goal grows into a whole plan
  pde plan -f release.md               a checklist, a runbook or a pasted message
  pde plan -f release.toml --no-save   check a plan file without storing it";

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
    /// Print the plan without storing it
    #[arg(long)]
    no_save: bool,
    /// Keep a one-line goal as one task
    #[arg(long)]
    no_expand: bool,
    /// Flatten groups that are nested deeper than this
    #[arg(long, value_name = "N", default_value = "5")]
    max_depth: NonZeroUsize,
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
}

impl PlanArgs {
    fn draft(&self) -> Result<Draft> {
        let options = Options { max_depth: self.max_depth.get(), expand: !self.no_expand };
        match (&self.file, &self.text) {
            (Some(file), _) => input::read_file(file, options),
            (None, None) if std::io::stdin().is_terminal() => Err(Error::new(
                Code::PromptTooVague,
                "no intention was given",
                "Give one in quotes, name a file with -f, or type it in the interface: `pde`.",
            )),
            (None, None) => input::read_file(Path::new("-"), options),
            (None, Some(text)) if text == "-" => input::read_file(Path::new("-"), options),
            (None, Some(text)) if self.more.is_empty() && names_file(text) => {
                let name = text.to_string_lossy();
                let suggestion = format!("To plan from it: `pde plan -f {}`", quoted(&name));
                Err(Error::new(Code::InvalidInput, format!("{name} is a file, not an intention"), suggestion))
            }
            (None, Some(text)) => {
                let words: Vec<&[u8]> = [text].into_iter().chain(&self.more).map(|w| w.as_encoded_bytes()).collect();
                input::read_text(&words.join(&b' '), options)
            }
        }
    }
}

fn names_file(text: &OsString) -> bool {
    Path::new(text).extension().is_some() && Path::new(text).is_file()
}

pub fn plan(cx: &mut Context, args: PlanArgs) -> Result<Exit> {
    let plan = Plan::from(args.draft()?);
    let workflow = match args.no_save {
        true => Workflow { id: WorkflowId::fresh(), plan_id: PlanId::fresh(), revision: 1, plan: plan.into() },
        false => cx.service()?.save(plan)?,
    };
    print(cx, &workflow);
    if !cx.json && !args.no_save {
        let id = workflow.id.short();
        cx.out.line(Line::from("Stored as ").styled(style::ACCENT.bold(), &id));
        match workflow.plan.first_error() {
            Some(_) => cx.out.command("Mend it", &cx.commands.spell(&["edit", &id])),
            None => cx.out.command("Rehearse it", &cx.commands.spell(&["run", &id])),
        }
    }
    Ok(validity(&workflow.plan))
}

pub fn validity(plan: &Plan) -> Exit {
    if plan.first_error().is_some() { Exit::Failed } else { Exit::Done }
}

fn print(cx: &mut Context, workflow: &Workflow) {
    if cx.json {
        cx.out.json(&PlanJson::new(&workflow.plan, workflow.plan_id, workflow.id));
    } else {
        view::plan(&mut cx.out, &workflow.plan);
    }
}

pub fn show(cx: &mut Context, args: ShowArgs) -> Result<Exit> {
    let service = cx.service()?;
    let workflow = service.workflow(&args.target.id)?;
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
    }
    Ok(Exit::Done)
}

pub fn validate(cx: &mut Context, id: &str) -> Result<Exit> {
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

pub fn export(cx: &mut Context, args: ExportArgs) -> Result<Exit> {
    let workflow = cx.service()?.workflow(&args.target.id)?;
    let format = args.format.unwrap_or(if cx.json { Format::Json } else { Format::Toml });
    let content = format::export(&workflow.plan, workflow.plan_id, workflow.id, format);
    if cx.json && format != Format::Json {
        cx.out.json(&json!({"format": format.name(), "content": content}));
    } else {
        cx.out.exactly(content.as_bytes());
    }
    Ok(Exit::Done)
}
