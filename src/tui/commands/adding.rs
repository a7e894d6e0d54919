//! Adding a task, which is typed as a line of the editor would be.

use super::editing::{EDITED, edited_task};
use crate::decompose::Options;
use crate::format::{self, Kind};
use crate::plan::{Basis, Direction, Draft, EdgeKind, Edit, Plan, Task, TaskId};
use crate::service::{Result, dates, now};
use crate::text;
use crate::tui::overlay::Prompt;
use crate::tui::workspace::Workspace;

/// Of the plan's tasks that the words could name.
const MOST_CANDIDATES: usize = 30;

pub(super) struct Typed {
    pub task: Task,
    after: Vec<TaskId>,
    before: Vec<TaskId>,
}

/// Reads the words as the last item of a list of the tasks that they could name. A title that gives nothing else is
/// kept as it was typed.
pub(super) fn read(ws: &Workspace, plan: &Plan, words: &str) -> Typed {
    let (id, lower) = (plan.draft().fresh_id(), words.to_lowercase());
    let is_named = |task: &&Task| {
        task.title.to_lowercase().split_whitespace().any(|word| word.len() > 2 && word != "the" && lower.contains(word))
    };
    let candidates: Vec<&Task> = plan.tasks().iter().filter(is_named).take(MOST_CANDIDATES).collect();
    let options = Options { expand: false, today: dates::today_for(plan, now()), ..ws.reader.options() };
    let among = |others: &[&Task]| {
        let lines: Vec<String> = others.iter().map(|task| format!("- {}\n", text::one_line(&task.title))).collect();
        let draft = format::read(&ws.reader, &format!("{}- {words}", lines.concat()), Kind::Unknown, options).ok()?;
        last_item(draft, others, &lines)
    };
    let with_links = among(&candidates).filter(|typed| !typed.after.is_empty() || !typed.before.is_empty());
    let says_more = |Typed { task, .. }: &Typed| {
        !task.estimate.is_guess()
            || task.owner.is_some()
            || task.work.command().is_some()
            || task.optional
            || task.dates != Default::default()
    };
    let as_typed = || Typed { task: ws.reader.task(id.clone(), words), after: Vec::new(), before: Vec::new() };
    let mut typed = match (with_links, among(&[]).filter(says_more)) {
        // Among plain titles, one jotted line may lose its size.
        (Some(linked), Some(alone)) if linked.task.estimate.is_guess() && !alone.task.estimate.is_guess() => {
            Typed { task: alone.task, ..linked }
        }
        (linked, alone) => linked.or(alone).unwrap_or_else(as_typed),
    };
    let owner = typed.task.owner.take().map(|name| crate::service::find_owner(plan, &name).unwrap_or(name));
    typed.task = Task { id, owner, span: None, ..typed.task };
    typed
}

/// `None` unless the text after `lines` gave exactly one task.
fn last_item(draft: Draft, others: &[&Task], lines: &[String]) -> Option<Typed> {
    let ends: Vec<usize> =
        lines.iter().scan(0, |end, line| Some(*end + line.len()).inspect(|&next| *end = next)).collect();
    let line_of = |task: &Task| task.span.map(|words| ends.partition_point(|&end| end <= words.0));
    let [mut task] = <[Task; 1]>::try_from(
        draft.tasks.iter().filter(|task| line_of(task) == Some(lines.len())).cloned().collect::<Vec<_>>(),
    )
    .ok()?;
    task.dates.due = task.dates.due.or(draft.settings.due);
    let known = |id: &TaskId| Some(others.get(line_of(draft.tasks.iter().find(|task| task.id == *id)?)?)?.id.clone());
    let is_order = |kind| matches!(kind, EdgeKind::MustPrecede | EdgeKind::MustFollow);
    let links =
        draft.edges.iter().filter(|edge| edge.basis == Basis::Stated && is_order(edge.kind)).map(|edge| edge.ends());
    let after =
        links.clone().filter(|(_, later)| **later == task.id).filter_map(|(earlier, _)| known(earlier)).collect();
    let before = links.filter(|(earlier, _)| **earlier == task.id).filter_map(|(_, later)| known(later)).collect();
    Some(Typed { task, after, before })
}

/// Where the words name no other task, it waits for `beside`.
fn placed(ws: &Workspace, plan: &Plan, beside: &Task, words: &str) -> Typed {
    let mut typed = read(ws, plan, words);
    typed.task.group.clone_from(&beside.group);
    if typed.after.is_empty() && typed.before.is_empty() {
        typed.after.push(beside.id.clone());
    }
    typed
}

fn in_words(plan: &Plan, Typed { task, after, before }: &Typed) -> String {
    let titles = |lead: &str, ids: &[TaskId]| {
        let titles = ids.iter().filter_map(|id| plan.find(id.as_str())).map(|task| text::clip(&plan[task].title, 30));
        (!ids.is_empty()).then(|| format!("{lead} {}", text::listed(titles, 3)))
    };
    let size = if let crate::plan::Estimate::Stated(size) = task.estimate {
        size.to_string()
    } else {
        task.estimate.to_string()
    };
    let parts = [
        Some(task.title.clone()),
        Some(task.direction.to_string()),
        Some(size),
        task.owner.as_ref().map(|owner| format!("@{owner}")),
        task.dates.not_before.map(|date| format!("not before {}", plan.date_in_brief(date))),
        task.dates.due.map(|date| format!("due {}", plan.date_in_brief(date))),
        task.optional.then(|| "optional".into()),
        titles("after", after),
        titles("before", before),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn add(ws: &mut Workspace, Typed { task, after, before }: Typed) -> Result<()> {
    let (plan, id) = (ws.stored_workflow()?.plan, task.id.clone());
    let has_date = task.dates.due.or(task.dates.not_before).is_some();
    let added = plan.edited(Edit::Add { task, after, before })?;
    let added = if has_date { super::fields::dated(ws, added)? } else { added };
    ws.change_plan(&plan, added.into(), EDITED)?;
    ws.reveal(id);
    Ok(())
}

pub(super) fn add_task(ws: &mut Workspace) -> Result<()> {
    let (plan, beside) = edited_task(ws)?;
    let help = format!("Such as \"new logo 3d @kim after the audit\". Otherwise it waits for {}.", beside.label());
    let (shown, same) = (plan.clone(), beside.clone());
    let preview = move |ws: &Workspace, words: &str| {
        (!words.is_empty()).then(|| in_words(&shown, &placed(ws, &shown, &same, words)))
    };
    let prompt = Prompt::new("Add a task", help, move |ws, words| {
        let plan = ws.stored_workflow()?.plan;
        add(ws, placed(ws, &plan, &beside, words))
    });
    ws.open_overlay(prompt.completing(plan.owners(), true).previewing(preview))
}

pub(super) fn accept_suggestion(ws: &mut Workspace, direction: Direction) -> Result<()> {
    let Some(suggestion) = ws.open.suggestion(direction).cloned() else { return Ok(()) };
    let id = ws.stored_workflow()?.plan.draft().fresh_id();
    let mut task = ws.reader.task(id, &suggestion.title);
    if task.direction != direction {
        (task.direction, task.direction_reason) = (direction, format!("suggested for {direction}"));
    }
    add(ws, Typed { task, after: suggestion.after, before: suggestion.before })
}
