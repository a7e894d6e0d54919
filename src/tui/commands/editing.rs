//! Changing the plan's shape. Every change is a new revision, and can be undone.

use std::sync::Arc;

use crate::decompose::{self, Options};
use crate::format::{self, Format, Kind};
use crate::plan::{EdgeKind, Edit, Outcome, Plan, Task, TaskId};
use crate::service::{Code, Error, Result, edited_plan};
use crate::text;
use crate::tui::overlay::{Menu, MenuItem, Prompt};
use crate::tui::workspace::{Cause, Message, PlanFileEdit, TerminalEffect, Workspace};

const MOST_ONE_BY_ONE: usize = 200;
pub(super) const EDITED: Cause = Cause::Edit("Edited");

/// The stored plan and its selected task, which is what edits apply to.
pub(super) fn edited_task(ws: &mut Workspace) -> Result<(Arc<Plan>, Task)> {
    let selected = ws.shown().map(|shown| shown.task().id.clone()).ok_or(decompose::ReadError::Empty)?;
    let plan = ws.stored_workflow()?.plan;
    let task = plan[crate::service::find_task(&plan, selected.as_str())?].clone();
    Ok((plan, task))
}

/// The same for all the tasks that are chosen.
pub(super) fn edited_tasks(ws: &mut Workspace) -> Result<(Arc<Plan>, Vec<Task>)> {
    let (chosen, plan) = (ws.chosen(), ws.stored_workflow()?.plan);
    let task = |id: &TaskId| Ok(plan[crate::service::find_task(&plan, id.as_str())?].clone());
    let tasks = chosen.iter().map(task).collect::<Result<_>>()?;
    Ok((plan, tasks))
}

/// For a command that works through its tasks one by one.
pub(super) fn refuse_too_many(tasks: &[Task]) -> Result<()> {
    let message = format!("that is done to at most {MOST_ONE_BY_ONE} tasks at once");
    if tasks.len() > MOST_ONE_BY_ONE { Err(Error::new(Code::InputTooLarge, message, "Choose fewer.")) } else { Ok(()) }
}

pub(super) fn split(ws: &mut Workspace) -> Result<()> {
    let (plan, task) = edited_task(ws)?;
    let (id, help) = (task.id.clone(), "Separate the parts with semicolons. They run one after the other.");
    let prompt = Prompt::new(format!("Split {}", task.label()), help, move |ws, answer| {
        let titles = answer.split([';', '\n']).map(str::trim).filter(|title| !title.is_empty());
        let mut parts: Vec<Task> =
            titles.map(|title| super::adding::read(ws, &plan, &text::capitalised(title)).task).collect();
        if parts.len() == 1 {
            parts = ws
                .reader
                .read(answer, Options { expand: false, ..ws.reader.options() })
                .map_or(parts, |draft| draft.tasks);
            parts.iter_mut().for_each(|part| part.span = None);
        }
        ws.edit(Edit::Split { task: id.clone(), parts }, Cause::Edit("Split"))
    });
    ws.open_overlay(prompt.with(&task.title))
}

fn pick_other_task(
    ws: &mut Workspace,
    title: String,
    picked: impl Fn(&mut Workspace, &Task, &Task) -> Result<()> + Copy + 'static,
) -> Result<()> {
    let (plan, task) = edited_task(ws)?;
    let task = Arc::new(task);
    let items = plan.indexes().filter(|&other| plan[other].id != task.id).map(|other| {
        let (owned, task) = (plan.clone(), task.clone());
        MenuItem::new(plan[other].label(), move |ws| picked(ws, &task, &owned[other])).detail(plan[other].direction)
    });
    ws.open_overlay(Menu::new(title, items))
}

pub(super) fn merge(ws: &mut Workspace) -> Result<()> {
    let title = format!("Merge into {}", edited_task(ws)?.1.label());
    pick_other_task(ws, title, |ws, task, other| {
        ws.edit(Edit::Merge { keep: task.id.clone(), absorb: other.id.clone() }, Cause::Edit("Merged"))
    })
}

pub(super) fn delete_task(ws: &mut Workspace) -> Result<()> {
    let (words, shown) = (ws.chosen_in_words(), ws.shown().ok_or(decompose::ReadError::Empty)?);
    let (arrangement, chosen) = (ws.arrangement(&shown), ws.chosen());
    let (above, below) = arrangement.stops.split_at(arrangement.stop_of(shown.selected).unwrap_or(0));
    let mut nearest = below.iter().chain(above.iter().rev()).map(|&task| &shown.plan[task].id);
    let next = nearest.find(|id| !chosen.contains(id)).cloned();
    let (plan, tasks) = edited_tasks(ws)?;
    refuse_too_many(&tasks)?;
    let rest =
        tasks.into_iter().try_fold(plan.clone(), |plan, task| plan.edited(Edit::Delete(task.id)).map(Arc::new))?;
    ws.change_plan(&plan, rest, Cause::Deletion(words))?;
    ws.open.selected = next;
    Ok(())
}

pub(super) fn link(ws: &mut Workspace) -> Result<()> {
    let title = format!("Link {} with", edited_task(ws)?.1.label());
    pick_other_task(ws, title, |ws, task, other| {
        let (this, that) = (task.id.short(), other.id.short());
        let kinds = [
            ('a', format!("{this} starts after {that}"), EdgeKind::MustFollow, other, task),
            ('b', format!("{this} completes before {that}"), EdgeKind::MustPrecede, task, other),
            ('s', format!("{this} runs only if {that} succeeds"), EdgeKind::Enables(Outcome::Success), other, task),
            ('f', format!("{this} runs only if {that} fails"), EdgeKind::Enables(Outcome::Failure), other, task),
            ('n', format!("{this} never runs at the same time as {that}"), EdgeKind::Blocks, task, other),
        ];
        let items = kinds.map(|(key, label, kind, earlier, later)| {
            let edit = Edit::Link { earlier: earlier.id.clone(), later: later.id.clone(), kind };
            MenuItem::new(label, move |ws| ws.edit(edit, EDITED)).key(key).detail(kind.name())
        });
        ws.open_overlay(Menu::new(
            format!("{} and {}", text::clip(&task.label(), 32), text::clip(&other.label(), 32)),
            items,
        ))
    })
}

pub(super) fn unlink(ws: &mut Workspace) -> Result<()> {
    let (plan, task) = edited_task(ws)?;
    let items = plan.edges().iter().filter(|edge| edge.touches(&task.id)).map(|edge| {
        let (earlier, later) = edge.ends();
        let (relation, other) = match edge.kind {
            EdgeKind::Blocks => ("never beside", if *earlier == task.id { later } else { earlier }),
            _ if *later == task.id => ("waits for", earlier),
            _ => ("holds up", later),
        };
        let other_label = plan.find(other.as_str()).map_or(other.to_string(), |other| plan[other].label());
        let edit = Edit::Unlink(task.id.clone(), other.clone());
        MenuItem::new(format!("{relation} {other_label}"), move |ws| ws.edit(edit, EDITED)).detail(edge.basis.name())
    });
    ws.open_overlay(Menu::new(format!("Remove a link of {}", task.label()), items))
}

pub(super) fn drop_implied(ws: &mut Workspace) -> Result<()> {
    let plan = ws.stored_workflow()?.plan;
    let read = ws.reader.read(plan.intention(), Options { expand: false, ..ws.reader.options() }).ok();
    let goal = read.and_then(|draft| draft.tasks.into_iter().next());
    let goal = goal.unwrap_or_else(|| ws.reader.task(plan.draft().fresh_id(), plan.intention()));
    ws.edit(Edit::DropImplied { goal }, Cause::Edit("Implied tasks removed"))
}

pub(super) fn write_as_text(ws: &mut Workspace) -> Result<()> {
    if let Some(plan) = ws.open.head() {
        let text = decompose::as_text(plan.draft());
        let lost = decompose::lost_as_text(&ws.reader, plan.draft(), &text);
        ws.start_typing();
        ws.send(Message::WriteText(text.trim_end().into()));
        lost.into_iter().for_each(|words| ws.notify(words));
    }
    Ok(())
}

pub(super) fn edit_plan_file(ws: &mut Workspace) -> Result<()> {
    let base = ws.stored_workflow()?;
    let exported = || PlanFileEdit { text: format::export(&base.plan, base.plan_id, base.id, Format::Toml), base };
    ws.effects.push(TerminalEffect::EditPlanFile(ws.open.refused_file.clone().unwrap_or_else(exported)));
    Ok(())
}

/// Takes the text as the user's editor saved it.
pub fn take_plan_file(ws: &mut Workspace, file: PlanFileEdit) -> Result<()> {
    let draft = format::read(&ws.reader, &file.text, Kind::PlanFile, ws.reader.options()).map_err(Error::from);
    let changed = draft.and_then(|draft| edited_plan(&file.base.plan, draft)).and_then(|plan| {
        let plan = plan.map_or_else(|| file.base.plan.clone(), Arc::new);
        ws.change_plan(&file.base.plan, plan, Cause::PlanFile(file.clone()))
    });
    changed.map_err(|error| ws.keep_refused_file(file, error))
}
