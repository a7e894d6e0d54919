//! Reporting people's progress. Nothing here starts a command, so nothing asks first, and `u` takes a report back.

use super::editing::edited_task;
use crate::format;
use crate::plan::{Actual, Calendar, Plan, Task, TaskId};
use crate::run::Mode;
use crate::service::dates::When;
use crate::service::{Code, Error, OpenRun, ResolvedId, Result, now};
use crate::text;
use crate::tui::action::View;
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph, Prompt};
use crate::tui::workspace::{PastReport, TerminalEffect, Workspace};

fn actual_in(run: &OpenRun, task: &TaskId) -> Actual {
    run.actuals(run.run()).tasks.get(task).copied().unwrap_or_default()
}

/// The selected task, and where it stands.
fn selected(ws: &mut Workspace) -> Result<(Task, Actual)> {
    let (_, task) = edited_task(ws)?;
    let actual = ws.open_session().map(|session| actual_in(&session.open, &task.id));
    Ok((task, actual.unwrap_or_default()))
}

fn in_words(plan: &Plan, task: &TaskId, actual: Actual) -> String {
    let label = plan.find(task.as_str()).map_or(task.to_string(), |task| text::clip(&plan[task].label(), 40));
    let on = |date| if date == now().date() { String::new() } else { format!(" on {}", plan.date_in_brief(date)) };
    match actual {
        Actual::Started { left: Some((_, left)), .. } => format!("{label} has {left} left"),
        Actual::Started { at, .. } => format!("{label} started{}", on(at.date())),
        Actual::Done { end, .. } => format!("{label} is done{}", on(end.closing_date())),
        Actual::NotStarted | Actual::Dropped => format!("{label} has not started"),
    }
}

/// A task that it waits for and that is not done.
fn open_input(plan: &Plan, task: &TaskId) -> Option<String> {
    let input = plan.waits_for(plan.find(task.as_str())?).iter().find(|link| plan.actual(link.task).is_open())?;
    Some(plan[input.task].id.mention())
}

fn send(ws: &mut Workspace, task: TaskId, (from, to): (Actual, Actual), is_undo: bool) -> Result<()> {
    let (workflow, id) = (ws.stored_workflow()?.id, task.clone());
    ws.keep_dates_current();
    let (before, after_edits) = (ws.shown().map(|shown| shown.plan.clone()), ws.open.edits.undo.len());
    // In the day's list a finished task moves to the end, and the selection stays where the work is.
    let leaves_list = to.is_done() && !is_undo && ws.focus.view == View::Run;
    let following = before.as_ref().filter(|_| leaves_list).and_then(|plan| {
        let agenda = plan.agenda(now(), ws.open.person.as_deref());
        let open =
            agenda.tasks.iter().filter(|(_, other)| plan.actual(*other).is_open()).map(|&(_, other)| &plan[other].id);
        open.clone().skip_while(|other| **other != task).chain(open).find(|other| **other != task).cloned()
    });
    ws.worker.ask(
        move |service| service.track(workflow, &id, from, to),
        move |ws, run| {
            let (plan, after) = (run.tracked_plan(), actual_in(&run, &task));
            let news = format!("{}{}", if is_undo { "Undone: " } else { "" }, in_words(&plan, &task, after));
            let early = (!is_undo && from == Actual::NotStarted).then(|| open_input(&plan, &task)).flatten();
            let news = news + &early.map(|input| format!(", before {input} is done")).unwrap_or_default();
            let moved = before.and_then(|before| before.finish_move(&plan));
            ws.notify([news].into_iter().chain(moved).collect::<Vec<_>>().join(". "));
            if ws.open.id() == Some(workflow) {
                // Reopening and restoring give the same state, which an earlier report must still recognise.
                let earlier = ws.open.edits.reports.iter_mut().rfind(|earlier| is_undo && earlier.task == task);
                earlier.into_iter().for_each(|earlier| earlier.after = after);
                ws.open.edits.reports.extend((!is_undo).then(|| PastReport {
                    after_edits,
                    task: task.clone(),
                    before: from,
                    after,
                }));
                ws.take_run(run);
                ws.open.selected = following.or(Some(task));
            }
            Ok(())
        },
    );
    Ok(())
}

pub(super) fn tick(ws: &mut Workspace) -> Result<()> {
    let tasks = super::editing::edited_tasks(ws)?.1;
    super::editing::refuse_too_many(&tasks)?;
    let actuals = ws.open_session().map(|session| session.open.actuals(session.open.run()));
    let actual =
        |task: &Task| actuals.as_ref().and_then(|actuals| actuals.tasks.get(&task.id).copied()).unwrap_or_default();
    // Of several, those that are furthest behind move on, so that one key never both finishes and reopens.
    let stage = |task: &Task| usize::from(actual(task) != Actual::NotStarted) + usize::from(!actual(task).is_open());
    let least = tasks.iter().map(stage).min();
    for task in tasks.iter().filter(|task| Some(stage(task)) == least) {
        let from = actual(task);
        let to = match from {
            Actual::NotStarted if !task.is_milestone() => from.redated(true, now()),
            Actual::NotStarted | Actual::Started { .. } => from.redated(false, now()),
            Actual::Done { .. } | Actual::Dropped => Actual::NotStarted,
        };
        send(ws, task.id.clone(), (from, to), false)?;
    }
    Ok(())
}

pub(super) fn take_back(ws: &mut Workspace, report: PastReport) -> Result<()> {
    send(ws, report.task, (report.after, report.before), true)
}

pub(super) fn pick_progress(ws: &mut Workspace) -> Result<()> {
    type Change = fn(Actual, &str, &Calendar) -> Result<Actual>;
    let (task, from) = selected(ws)?;
    let asking = |label: &'static str, key, help: &'static str, change: Change| {
        let (id, title) = (task.id.clone(), format!("{}: {}", text::clip(&task.label(), 44), label.to_lowercase()));
        let answered = move |ws: &mut Workspace, answer: &str| {
            let to = change(from, answer, &ws.stored_workflow()?.plan.draft().settings.calendar)?;
            crate::service::refuse_impossible(to)?;
            send(ws, id.clone(), (from, to), false)
        };
        MenuItem::new(label, move |ws| ws.open_overlay(Prompt::new(title, help, answered))).key(key)
    };
    let when = "Such as yesterday, Monday, 5 March or today 14:00.";
    let time_left: Change = |from, answer, _| {
        let left = answer
            .parse()
            .map_err(|problem: String| Error::new(Code::InvalidInput, problem, "Correct it, or press esc."))?;
        let at = match from {
            Actual::Started { at, .. } | Actual::Done { start: Some(at), .. } => at,
            _ => now(),
        };
        Ok(Actual::Started { at, left: Some((now(), left)) })
    };
    let (start, left, end) = match from {
        Actual::Started { at, left } => (Some(at), left.map(|(_, left)| left.to_string()), None),
        Actual::Done { start, end } => (start, None, Some(end)),
        Actual::NotStarted | Actual::Dropped => (None, None, None),
    };
    let [start, end] =
        [start, end].map(|at| at.map(|at| at.local().strftime("%a %-d %b %H:%M").to_string()).unwrap_or_default());
    let items = [
        asking("Started on", 's', when, |from, answer, calendar| {
            Ok(from.redated(true, When::parse(answer)?.as_start(calendar)))
        })
        .detail(start),
        asking("Done on", 'd', when, |from, answer, calendar| {
            Ok(from.redated(false, When::parse(answer)?.as_end(calendar)))
        })
        .detail(end),
        asking("Time left", 'l', "From now, such as 2d, 4h or 1-3d.", time_left).detail(left.unwrap_or_default()),
    ];
    let id = task.id.clone();
    let reopen =
        MenuItem::new("Not started after all", move |ws| send(ws, id, (from, Actual::NotStarted), false)).key('n');
    let items = items.into_iter().chain((from != Actual::NotStarted).then_some(reopen));
    ws.open_overlay(Menu::new(format!("Progress of {}", task.label()), items))
}

pub(super) fn copy_summary(ws: &mut Workspace) -> Result<()> {
    let Some(shown) = ws.shown() else { return Ok(()) };
    if let Some(open) = shown.session.map(|session| &session.open).filter(|open| open.mode() == Mode::Real) {
        let id = ResolvedId::Run(open.workflow(), open.id());
        return ws.load_overlay(move |service| service.summary(id, None), show_copied);
    }
    let work = shown.session.filter(|_| shown.plan.actuals().is_none());
    let tracked = work.map(|session| shown.plan.tracked(session.open.actuals(session.run())));
    let plan = tracked.as_ref().unwrap_or(shown.plan);
    let summary =
        format::summary(plan, plan.actuals().map_or_else(now, |actuals| actuals.now), ws.open.person.as_deref());
    show_copied(ws, summary)
}

fn show_copied(ws: &mut Workspace, summary: String) -> Result<()> {
    let line =
        |line: &str| Paragraph::new(if line.starts_with('-') { 2 } else { 0 }, [crate::tui::widgets::plain(line)]);
    let page = Page::new("Sent to the clipboard; `pde summary` prints it", summary.lines().map(line));
    ws.effects.push(TerminalEffect::Copy(summary));
    ws.open_overlay(page)
}

pub(super) fn pick_person(ws: &mut Workspace) -> Result<()> {
    let owners = ws.shown().map(|shown| shown.plan.owners()).unwrap_or_default();
    let item = |person: Option<String>| {
        MenuItem::new(person.clone().unwrap_or("The whole team".into()), |ws| {
            (ws.open.person, ws.open.selected) = (person, None);
            Ok(())
        })
    };
    ws.open_overlay(Menu::new("Whose day?", [None].into_iter().chain(owners.into_iter().map(Some)).map(item)))
}
