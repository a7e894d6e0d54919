//! `pde edit`.

use std::path::PathBuf;

use serde::Serialize;

use super::args::Target;
use super::console::Console;
use super::hints::print_error;
use super::invocation::Invocation;
use super::line::Line;

use super::plan::validity;
use super::{Exit, input, style, view};
use crate::format::json::PlanJson;
use crate::format::{self, Format, Kind};
use crate::plan::Draft;
use crate::service::{
    Code, Error, ResolvedId, Result, Revised, Service, Workflow, edit_in_editor, edited_plan, keep_in_file, user_reader,
};

const EXAMPLES: &str = "\
Examples:
  pde edit last                 open the plan file in $VISUAL or $EDITOR
  pde edit last -f plan.toml    take the new revision from a file
  pde edit last --ask \"put QA before the launch\"

Ended runs keep their revision. `pde resume` moves an unfinished run to the new one.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct EditArgs {
    #[command(flatten)]
    target: Target,
    /// Read the new revision from a file in place of an editor; - is stdin
    #[arg(short, long)]
    file: Option<PathBuf>,
    /// Say what to change, and have a model do it. The difference is shown first
    #[arg(long, value_name = "WORDS", conflicts_with = "file")]
    ask: Option<String>,
    /// The model to ask: an alias or a model's name
    #[arg(long, value_name = "HINT", requires = "ask")]
    model: Option<String>,
    /// Take the model's change without being asked
    #[arg(short, long, requires = "ask")]
    yes: bool,
}

#[derive(Serialize)]
struct EditJson {
    #[serde(flatten)]
    plan: PlanJson,
    revision: u32,
    changes: Vec<String>,
}

pub fn edit(cx: &mut Invocation, args: EditArgs) -> Result<Exit> {
    let service = cx.service()?;
    let base = service.workflow(&args.target.id)?;
    let Revised { replaced: old, stored: new } = match &args.file {
        Some(file) => store(&service, &base, input::read_file(file, user_reader()?.options())?)?,
        None if let Some(wish) = &args.ask => by_model(&service, &base, wish, &args)?,
        None => in_editor(cx, &service, &base)?,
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
        let tracked = new.plan.is_dated().then(|| service.tracked_plan(ResolvedId::Workflow(new.id))).transpose()?;
        view::changes(&mut cx.out, &changes, tracked.as_ref().unwrap_or(&new.plan));
        if let Some(moved) =
            tracked.and_then(|tracked| (*old.plan).clone().tracked_like(&tracked).finish_move(&tracked))
        {
            cx.out.paragraph(moved + ".");
        }
        if old.plan_id != base.plan_id {
            cx.out.paragraph(format!("Merged with what was changed since revision {}.", base.revision));
        }
        cx.out.line(Line::from(format!("Stored as revision {} of ", new.revision)).styled(style::ACCENT.bold(), &id));
        let is_open = service
            .open_run(ResolvedId::Workflow(new.id), None)?
            .is_some_and(|open| !open.run().has_ended() && !open.run().is_tracking());
        match new.plan.first_error() {
            Some(_) => cx.out.command("Mend it", &cx.commands.spell(&["edit", &id])),
            None if is_open => cx.out.command("Move its run to it", &cx.commands.spell(&["resume", &id])),
            None => cx.out.command("Rehearse it", &cx.commands.spell(&["run", &id])),
        }
    }
    Ok(validity(&new.plan))
}

fn by_model(service: &Service, base: &Workflow, wish: &str, args: &EditArgs) -> Result<Revised> {
    if wish.trim().is_empty() {
        return Err(Error::new(Code::InvalidInput, "--ask says nothing", "Say what to change, in quotes."));
    }
    let plan =
        super::model::ask(user_reader()?, args.model.clone(), |planner, cx| planner.change(&base.plan, wish, cx))?;
    let (changes, mut err) = (base.plan.changes_to(&plan), Console::stderr());
    if changes.is_empty() {
        return Ok(unchanged(base));
    }
    if !args.yes {
        view::changes(&mut err, &changes, &plan);
        for command in changes.iter().filter_map(|change| change.commands().1) {
            err.line(Line::of(style::CAUTION, "The model wrote this command:"));
            crate::text::script_lines(command).into_iter().for_each(|line| err.line(Line::spaces(2).plain(line)));
        }
        let answer = if err.can_ask() { err.ask("Take the model's change? [y/N]") } else { None };
        if !matches!(answer.map(|answer| answer.to_lowercase()).as_deref(), Some("y" | "yes")) {
            return Err(Error::new(Code::NotConfirmed, "the plan was not changed", "Answer y, or add --yes."));
        }
    }
    service.revise(base, &base.next(plan))
}

fn in_editor(cx: &Invocation, service: &Service, old: &Workflow) -> Result<Revised> {
    let reader = user_reader()?;
    let original = format::export(&old.plan, old.plan_id, old.id, Format::Toml);
    let mut text = edit_in_editor(&original)?;
    while text != original {
        let draft = format::read(&reader, &text, Kind::PlanFile, reader.options()).map_err(Error::from);
        let error = match draft.and_then(|draft| store(service, old, draft)) {
            Ok(new) => return Ok(new),
            Err(error) => error,
        };
        // Kept before anything is asked, as Ctrl-C is an answer too.
        let path = keep_in_file(&text)?;
        // The revision's own id makes the file a change to that revision, whatever is stored meanwhile.
        let command = cx.commands.quote(&["edit", &old.plan_id.short(), "-f", &path.to_string_lossy()]);
        let kept = format!("Your edit is kept. Once it is mended, {command} stores it.");
        let mut err = Console::stderr();
        if cx.json || !err.can_ask() {
            return Err(error.then(kept));
        }
        print_error(&cx.commands.worded(&error));
        if error.code == Code::RevisionConflict {
            err.paragraph("Take that part of your edit back, and the rest will be merged.");
        }
        if err.ask("Edit it again? [Y/n]").is_none_or(|answer| answer.starts_with(['n', 'N'])) {
            return Err(Error::new(error.code, "the plan was not changed", kept));
        }
        text = edit_in_editor(&text).map_err(|error| error.then(kept))?;
        _ = std::fs::remove_file(path);
    }
    Ok(unchanged(old))
}

fn store(service: &Service, base: &Workflow, draft: Draft) -> Result<Revised> {
    edited_plan(&base.plan, draft)?.map_or_else(|| Ok(unchanged(base)), |plan| service.revise(base, &base.next(plan)))
}

fn unchanged(workflow: &Workflow) -> Revised {
    Revised { replaced: workflow.clone(), stored: workflow.clone() }
}
