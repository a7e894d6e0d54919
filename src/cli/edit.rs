//! `pde edit`.

use std::path::PathBuf;

use serde::Serialize;

use super::args::Target;
use super::console::Console;
use super::context::{Context, print_error};
use super::line::Line;
use super::next::quoted;
use super::plan::validity;
use super::{Exit, input, style, view};
use crate::decompose::Options;
use crate::format::json::PlanJson;
use crate::format::{self, Format, Kind};
use crate::plan::{Draft, Plan};
use crate::service::{Error, Result, Service, edit_in_editor, keep_in_file, user_reader};
use crate::store::{ResolvedId, Workflow};

const EXAMPLES: &str = "\
Examples:
  pde edit last                 open the plan file in $VISUAL or $EDITOR
  pde edit last -f plan.toml    take the new revision from a file

Ended runs keep their revision. `pde resume` moves an unfinished run to the new one.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct EditArgs {
    #[command(flatten)]
    target: Target,
    /// Read the new revision from a file in place of an editor; - is stdin
    #[arg(short, long)]
    file: Option<PathBuf>,
}

#[derive(Serialize)]
struct EditJson {
    #[serde(flatten)]
    plan: PlanJson,
    revision: u32,
    changes: Vec<String>,
}

pub fn edit(cx: &mut Context, args: EditArgs) -> Result<Exit> {
    let service = cx.service()?;
    let old = service.workflow(&args.target.id)?;
    let new = match &args.file {
        Some(file) => store(&service, &old, input::read_file(file, Options::default())?)?,
        None => in_editor(cx, &service, &old)?,
    };
    let (id, changes) = (new.id.short(), old.plan.changes_to(&new.plan));
    if cx.json {
        let plan = PlanJson::new(&new.plan, new.plan_id, new.id);
        cx.out.json(&EditJson {
            plan,
            revision: new.revision,
            changes: changes.iter().map(|c| c.to_string()).collect(),
        });
    } else if new.plan_id == old.plan_id {
        cx.out.line("Nothing changed.");
    } else {
        view::changes(&mut cx.out, &changes, &new.plan);
        cx.out.line(Line::from(format!("Stored as revision {} of ", new.revision)).styled(style::ACCENT.bold(), &id));
        let is_open =
            service.journal(ResolvedId::Workflow(new.id), None)?.is_some_and(|journal| !journal.run().has_ended());
        match new.plan.first_error() {
            Some(_) => cx.out.command("Mend it", &cx.commands.spell(&["edit", &id])),
            None if is_open => cx.out.command("Move its run to it", &cx.commands.spell(&["resume", &id])),
            None => cx.out.command("Rehearse it", &cx.commands.spell(&["run", &id])),
        }
    }
    Ok(validity(&new.plan))
}

fn in_editor(cx: &Context, service: &Service, old: &Workflow) -> Result<Workflow> {
    let reader = user_reader()?;
    let original = format::export(&old.plan, old.plan_id, old.id, Format::Toml);
    let mut text = edit_in_editor(&original)?;
    while text != original {
        let draft = format::read(&reader, &text, Kind::PlanFile, Options::default()).map_err(Error::from);
        let error = match draft.and_then(|draft| store(service, old, draft)) {
            Ok(new) => return Ok(new),
            Err(error) => error,
        };
        // Kept before anything is asked, as Ctrl-C is an answer too.
        let path = keep_in_file(&text)?;
        let command = format!("pde edit {} -f {}", old.id.short(), quoted(&path.to_string_lossy()));
        let kept = format!("Your edit is kept. Once it is mended, `{command}` stores it.");
        let mut err = Console::stderr();
        if cx.json || !err.can_ask() {
            return Err(Error { suggestion: format!("{} {kept}", error.suggestion), ..error });
        }
        print_error(&error);
        if err.ask("Edit it again? [Y/n]").is_none_or(|answer| answer.starts_with(['n', 'N'])) {
            return Err(Error::new(error.code, "the plan was not changed", kept));
        }
        text = edit_in_editor(&text)
            .map_err(|error| Error { suggestion: format!("{} {kept}", error.suggestion), ..error })?;
        _ = std::fs::remove_file(path);
    }
    Ok(old.clone())
}

fn store(service: &Service, old: &Workflow, draft: Draft) -> Result<Workflow> {
    revised(old, draft)?.map_or_else(|| Ok(old.clone()), |plan| service.revise(old.id, plan))
}

/// `None` where nothing changed. A valid plan is never replaced by an invalid one; an invalid one may be mended a
/// step at a time.
pub fn revised(old: &Workflow, mut draft: Draft) -> Result<Option<Plan>> {
    format::carry_over(old.plan.draft(), &mut draft);
    if draft == *old.plan.draft() {
        return Ok(None);
    }
    let plan = Plan::from(draft);
    match plan.first_error() {
        Some(issue) if old.plan.first_error().is_none() => Err(issue.into()),
        _ => Ok(Some(plan)),
    }
}
