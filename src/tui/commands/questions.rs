//! The inbox of questions that reading a text raised, and the links that it guessed.

use std::rc::Rc;
use std::sync::Arc;

use crate::plan::{
    Basis, EdgeKind, Edit, Estimate, Issue, IssueCode, Plan, PlanSettings, Task, TaskDates, TaskId, TaskIx,
};
use crate::service::{Result, dates, now};
use crate::text;
use crate::tui::keys::Command;
use crate::tui::overlay::{Menu, MenuItem, Paragraph};
use crate::tui::theme;
use crate::tui::widgets::{muted, span};
use crate::tui::workspace::{Cause, Message, Workspace};

/// More could not be read through.
const MOST_REVIEWED: usize = 500;

fn title(plan: &Plan, task: &TaskId, columns: usize) -> String {
    plan.find(task.as_str()).map_or(task.to_string(), |task| text::clip(&plan[task].title, columns))
}

/// Asks the question at `place`. An answer brings the next.
pub(super) fn ask(ws: &mut Workspace, place: usize) -> Result<()> {
    let Some(plan) = ws.open.head().cloned() else { return Ok(()) };
    let count = plan.questions().count();
    let Some(question) = plan.questions().nth(place) else {
        ws.notify(if count == 0 {
            "No question is left".into()
        } else {
            format!("{} left for later", text::count(count, "question"))
        });
        return Ok(());
    };
    let answer = |label: &str, key, edit| {
        MenuItem::new(label, move |ws| ws.edit(edit, Cause::Silent).and_then(|()| ask(ws, place))).key(key)
    };
    let (asked, why, mut answers) = match (question.code, &question.tasks[..]) {
        (IssueCode::GuessedOrder, [earlier, later]) => {
            let link = Edit::Link { earlier: earlier.clone(), later: later.clone(), kind: EdgeKind::MustPrecede };
            let asked = format!("Does \"{}\" wait for \"{}\"?", title(&plan, later, 50), title(&plan, earlier, 50));
            let cost = question
                .message
                .rsplit_once(" by a guess, which ")
                .map(|(_, cost)| format!("It is a guess, and {cost}."));
            let unlink = Edit::Unlink(earlier.clone(), later.clone());
            (asked, cost, vec![answer("Yes, it waits", 'y', link), answer("No, remove the link", 'n', unlink)])
        }
        _ => {
            let right = answer("The plan is right as it is", 'y', Edit::Dismiss(question.clone()));
            let asked = format!("{}.", text::capitalised(question.message.trim_end_matches('.')));
            (
                asked,
                question.suggestion.clone(),
                [right].into_iter().chain(uses(ws, &plan, question, place)).chain(rewording(&plan, question)).collect(),
            )
        }
    };
    answers.push(MenuItem::new("Leave it for later", move |ws| ask(ws, place + 1)).key('l'));
    let lead = [Some(span(asked, theme::STRONG)), why.map(muted)]
        .into_iter()
        .flatten()
        .map(|words| Paragraph::new(0, [words]));
    let answers = answers.into_iter().map(|answer| answer.about(task_in_question(&plan, question)));
    ws.open_overlay(Menu::new(format!("Question {} of {count}", place + 1), answers).docked(lead))
}

/// One edit that also closes the question, so that one undo takes both back.
fn settle(ws: &mut Workspace, base: &Arc<Plan>, question: Issue, edit: Edit, place: usize) -> Result<()> {
    let changed = base.edited(Edit::Dismiss(question))?.edited(edit)?;
    ws.change_plan(base, changed.into(), Cause::Silent).and_then(|()| ask(ws, place))
}

/// What a size, a date or a reference that went into no task could be for.
fn uses(ws: &Workspace, plan: &Arc<Plan>, question: &Issue, place: usize) -> Vec<MenuItem> {
    let unused = question.span.filter(|_| question.code == IssueCode::TextNotUsed);
    let Some(words) = unused.and_then(|span| plan.intention().get(span.range())) else { return Vec::new() };
    let near = task_in_question(plan, question);
    // No task can wait for itself.
    let is_link = crate::decompose::asks_for_link(question);
    let item = |label: &str, key, edit: Rc<dyn Fn(&Task) -> Edit>| {
        let (title, plan, question, near) = (label.to_owned(), plan.clone(), question.clone(), near.clone());
        let pick = move |ws: &mut Workspace| {
            let item = |task: TaskIx| {
                let (base, question, edit) = (plan.clone(), question.clone(), edit.clone());
                let answer = move |ws: &mut Workspace| settle(ws, &base, question, edit(&base[task]), place);
                MenuItem::new(plan[task].label(), answer).about(Some(plan[task].id.clone()))
            };
            let near = near.and_then(|id| plan.find(id.as_str()));
            let tasks = plan.indexes().filter(|&task| !is_link || Some(task) != near);
            let first = near.map_or(0, |near| near.index().saturating_sub(usize::from(is_link)));
            ws.open_overlay(Menu::new(title, tasks.map(item)).starting_at(first))
        };
        MenuItem::new(label, pick).key(key)
    };
    let day = dates::day(words, dates::today_for(plan, now())).ok().filter(|_| plan.is_dated());
    match (ws.reader.size(words), day, near.clone()) {
        (Some(size), ..) => {
            let resize = move |task: &Task| Edit::Replace(Task { estimate: Estimate::Stated(size), ..task.clone() });
            vec![item("Pick the task that takes this long", 't', Rc::new(resize))]
        }
        (_, Some(day), _) => {
            let dated = |task: &Task, dates| Edit::Replace(Task { dates, ..task.clone() });
            let due = move |task: &Task| dated(task, TaskDates { due: Some(day), ..task.dates });
            let start = move |task: &Task| dated(task, TaskDates { not_before: Some(day), ..task.dates });
            let settings = Edit::Settings(PlanSettings { due: Some(day), ..plan.draft().settings.clone() }.into());
            let (base, question) = (plan.clone(), question.clone());
            let deadline = move |ws: &mut Workspace| settle(ws, &base, question, settings, place);
            vec![
                MenuItem::new("The whole plan is due then", deadline).key('p'),
                item("Pick the task that is due then", 'd', Rc::new(due)),
                item("Pick the task that starts then", 's', Rc::new(start)),
            ]
        }
        (.., Some(later)) if is_link && plan.len() > 1 => {
            let label = format!("Pick the task that \"{}\" waits for", title(plan, &later, 30));
            let link = move |task: &Task| Edit::Link {
                earlier: task.id.clone(),
                later: later.clone(),
                kind: EdgeKind::MustFollow,
            };
            vec![item(&label, 'w', Rc::new(link))]
        }
        _ => Vec::new(),
    }
}

/// Its own task, or the one whose words come just before its own.
fn task_in_question(plan: &Plan, question: &Issue) -> Option<TaskId> {
    let before = |start| plan.tasks().iter().filter(move |task| task.span.is_some_and(|words| words.0 <= start));
    let nearest =
        || before(question.span?.0).max_by_key(|task| task.span.map(|words| words.0)).map(|task| task.id.clone());
    question.tasks.last().cloned().or_else(nearest)
}

fn rewording(plan: &Plan, question: &Issue) -> Option<MenuItem> {
    let words = question.span?;
    let go_there = move |ws: &mut Workspace| {
        ws.start_typing();
        ws.send(Message::SelectWords(words));
        Ok(())
    };
    Some(
        MenuItem::new("Change the words", go_there)
            .key('i')
            .detail(text::clip(plan.intention().get(words.range())?, 60)),
    )
}

/// Lists the guessed links with the highlight at `place`. The list stays open while links are dropped.
pub(super) fn review_guesses(ws: &mut Workspace, place: usize) -> Result<()> {
    let plan = ws.stored_workflow()?.plan;
    let guesses: Vec<_> = plan.edges().iter().filter(|edge| edge.basis == Basis::Inferred).collect();
    if guesses.is_empty() {
        ws.notify("No link is a guess");
        return Ok(());
    }
    let items = guesses.iter().take(MOST_REVIEWED).enumerate().map(|(place, edge)| {
        let (earlier, later) = edge.ends();
        let relation = if edge.kind == EdgeKind::Blocks { "never beside" } else { "after" };
        let label = format!("{} {relation} {}", text::fit(&title(&plan, later, 24), 24), title(&plan, earlier, 24));
        let unlink = Edit::Unlink(earlier.clone(), later.clone());
        let drop =
            move |ws: &mut Workspace| ws.edit(unlink, Cause::Edit("Dropped")).and_then(|()| review_guesses(ws, place));
        MenuItem::new(label, drop).detail(&edge.reason).about(Some(later.clone()))
    });
    let all = MenuItem::new("All of them", |ws| ws.edit(Edit::DropGuessedLinks, Cause::Edit("Dropped")));
    let lead = muted(format!("Enter drops a link. Afterwards {} brings it back.", Command::Undo));
    let menu = Menu::new(text::count(guesses.len(), "guessed link"), items.chain([all]));
    ws.open_overlay(menu.docked([Paragraph::new(0, [lead])]).starting_at(place.min(guesses.len() - 1)))
}
