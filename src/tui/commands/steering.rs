//! Choices about a run. In a real run, whatever can start a command is confirmed first.

use super::confirming::{confirm_request, confirm_steering, listing};
use super::{Pick, RunAction, rehearsing};
use crate::plan::{Alternative, Edit, StageId, Task, TaskId, TaskIx, Work};
use crate::run::{Consequence, Mode, Phase, Progress, Report, Request, ResumeOption, Run, Stop};
use crate::service::{Control, Result, find_task};
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph, Prompt};
use crate::tui::workspace::{Cause, Session, Workspace};
use crate::{decompose, text};

/// Goes on with a choice, an approval or a report.
pub(super) fn steer(ws: &mut Workspace, request: Request) -> Result<()> {
    match ws.session().map(|session| session.open.mode()) {
        Some(Mode::Real) => confirm_request(ws, request),
        Some(Mode::Reported) => ws.change_stored_run(|service, run| service.resume_without_commands(run, request)),
        Some(Mode::Simulated) | None => {
            let Some(latest) = ws.open.workflow.clone() else { return Ok(()) };
            let run = ws.simulation_to_change()?.open.simulate_choice(request, &latest)?;
            ws.take_run(run);
            if RunAction::Play.is_offered(ws) { rehearsing::play(ws) } else { Ok(()) }
        }
    }
}

fn control(ws: &mut Workspace, control: Control) -> Result<()> {
    if ws.session().is_some_and(Session::is_simulated) {
        return ws.simulate(control.into());
    }
    ws.change_stored_run(|service, mut run| service.control(&mut run, control, None).map(|()| run))
}

pub(super) fn pause(ws: &mut Workspace) -> Result<()> {
    if ws.open_session_mut().is_some_and(Session::stop_playing) { Ok(()) } else { control(ws, Control::Pause) }
}

/// The run and the task that a choice is about: the failure on offer, unless the selected task waits or runs.
fn task_in_question(ws: &Workspace) -> Option<(&Run, TaskIx)> {
    let (shown, session) = (ws.shown()?, ws.session()?);
    let (run, selected) = shown.in_run(shown.selected)?;
    let waits = RunAction::Stop.is_offered(ws)
        || RunAction::MarkFailed.is_offered(ws)
        || matches!(run.task(selected).progress, Progress::Waiting(_));
    Some((run, session.recovery(Some(selected)).filter(|_| !waits).map_or(selected, |recovery| recovery.task)))
}

pub(super) fn questioned(ws: &Workspace) -> Option<Task> {
    task_in_question(ws).map(|(run, task)| run.plan()[task].clone())
}

pub(super) fn choose(ws: &mut Workspace, pick: Pick) -> Result<()> {
    let Some((run, task)) = task_in_question(ws) else { return Ok(()) };
    let (id, label, mode) = (run.plan()[task].id.clone(), run.plan()[task].label(), run.mode());
    let option = match pick {
        Pick::Retry => ResumeOption::Retry,
        Pick::Skip => ResumeOption::Skip,
        Pick::Rollback => ResumeOption::Rollback(run.latest_checkpoint().map(|checkpoint| checkpoint.stage)),
        Pick::Alternative if run.known_alternative(task).is_some() => ResumeOption::Alternative(None),
        Pick::Alternative => return ask_alternative(ws, id, label, mode),
    };
    steer(ws, Request::Resume(Some(id), option))
}

fn ask_alternative(ws: &mut Workspace, id: TaskId, label: String, mode: Mode) -> Result<()> {
    let heading = format!("What should be tried in place of {label}?");
    ws.open_overlay(Prompt::new(heading, "In words, such as \"use the mirror\".", move |ws, title| {
        if title.is_empty() {
            return Err(crate::run::Refusal::NeedsAlternative(label.clone()).into());
        }
        let (id, title) = (id.clone(), title.to_owned());
        let go = move |ws: &mut Workspace, command: &str| {
            let alternative = Alternative { title: title.clone(), run: (!command.is_empty()).then(|| command.into()) };
            steer(ws, Request::Resume(Some(id.clone()), ResumeOption::Alternative(Some(alternative))))
        };
        match mode {
            Mode::Real => ws.open_overlay(Prompt::new(
                "Its command",
                "Words are never run. Leave it empty to do the step yourself.",
                go,
            )),
            _ => go(ws, ""),
        }
    }))
}

pub(super) fn mend_command(ws: &mut Workspace) -> Result<()> {
    let Some((run, task)) = task_in_question(ws) else { return Ok(()) };
    let (undoing, task) = (matches!(run.phase(), Phase::RollingBack { .. }), run.plan()[task].clone());
    let command = if undoing { task.undo.as_deref() } else { task.work.command() }.unwrap_or_default().to_owned();
    let heading = format!("{} of {}", if undoing { "Undo command" } else { "Command" }, task.label());
    let prompt = Prompt::new(heading, "Finished tasks are not run again.", move |ws, command| {
        let plan = ws.stored_workflow()?.plan;
        let mut mended = plan[find_task(&plan, task.id.as_str())?].clone();
        let command = (!command.is_empty()).then(|| command.to_owned());
        match undoing {
            true => mended.undo = command,
            false => mended.work = command.map_or(Work::Person, Work::Command),
        }
        ws.edit(Edit::Replace(mended), Cause::Silent)?;
        steer(ws, Request::Resume(Some(task.id.clone()), ResumeOption::Retry))
    });
    ws.open_overlay(prompt.with(&command))
}

pub(super) fn pick_rollback(ws: &mut Workspace) -> Result<()> {
    let Some(run) = ws.session().map(|session| session.run()) else { return Ok(()) };
    let standing = run.checkpoints().iter().rev().filter(|checkpoint| !checkpoint.superseded);
    let item = |to: Option<StageId>| {
        let mut item = MenuItem::new(run.plan().checkpoint_name(to), move |ws| {
            steer(ws, Request::Resume(None, ResumeOption::Rollback(to)))
        });
        let redone: Vec<TaskIx> =
            run.tasks_after(to).filter(|&task| run.task(task).progress != Progress::Pending).collect();
        // A stage's name says little in a runbook, whose steps change direction all the time.
        let stage = run.plan().stages().iter().find(|stage| Some(stage.id) == to);
        let kept =
            stage.and_then(|stage| stage.tasks.last()).map(|&task| format!(", keeps {}", run.plan()[task].label()));
        item = item.detail(format!("redoes {}{}", text::count(redone.len(), "task"), kept.unwrap_or_default()));
        item.leading_to(Consequence { redone, ..Consequence::of_nothing(ResumeOption::Rollback(to)) })
    };
    let menu =
        Menu::new("Roll back to", standing.map(|checkpoint| Some(checkpoint.stage)).chain([None]).take(200).map(item));
    ws.open_overlay(menu.docked([]))
}

pub(super) fn rerun(ws: &mut Workspace) -> Result<()> {
    let Some(task) = ws.shown().map(|shown| shown.task().id.clone()) else { return Ok(()) };
    steer(ws, Request::Rerun(task))
}

pub(super) fn approve(ws: &mut Workspace) -> Result<()> {
    let Some(task) = questioned(ws) else { return Ok(()) };
    match task.work.command().is_some_and(decompose::needs_terminal) && RunAction::Foreground.is_offered(ws) {
        true => in_foreground(ws),
        false => steer(ws, Request::Approve(task.id)),
    }
}

pub(super) fn stop(ws: &mut Workspace, stop: Stop) -> Result<()> {
    let Some(task) = questioned(ws) else { return Ok(()) };
    let (verb, yes, words) = match stop {
        Stop::Fail => {
            ("Stop", "stop it", "It then counts as failed, and what waits for it is held. Other tasks go on.")
        }
        Stop::Restart => ("Restart", "restart it", "It is stopped, and starts again at once. Other tasks go on."),
    };
    let page = Page::new(format!("{verb} {}?", text::clip(&task.label(), 50)), [Paragraph::text(words)]);
    ws.open_overlay(page.confirm(yes, move |ws| control(ws, Control::Stop(task.id, stop))))
}

pub(super) fn in_foreground(ws: &mut Workspace) -> Result<()> {
    let Some((run, task)) = task_in_question(ws) else { return Ok(()) };
    let id = run.plan()[task].id.clone();
    let request = match run.task(task).progress.needs_choice() {
        true => Request::Resume(Some(id.clone()), ResumeOption::Retry),
        false => Request::Approve(id.clone()),
    };
    confirm_steering(ws, request, |steering| steering.foreground = Some(id))
}

pub(super) fn change_pace(ws: &mut Workspace) -> Result<()> {
    confirm_steering(ws, Request::Continue, |steering| steering.is_stepping = Some(!steering.run.run().is_stepping()))
}

pub(super) fn mark_done(ws: &mut Workspace) -> Result<()> {
    questioned(ws).map_or(Ok(()), |task| steer(ws, Request::Report(task.id, Report::Done)))
}

pub(super) fn mark_failed(ws: &mut Workspace) -> Result<()> {
    let Some(task) = questioned(ws) else { return Ok(()) };
    let (heading, help) =
        (format!("Why did {} fail?", task.label()), format!("Its recovery follows: {}.", task.strategy()));
    ws.open_overlay(Prompt::new(heading, help, move |ws, reason| {
        steer(ws, Request::Report(task.id.clone(), Report::failed_with(Some(reason))))
    }))
}

pub(super) fn cancel(ws: &mut Workspace) -> Result<()> {
    let mut paragraphs =
        vec![Paragraph::text("What is running is stopped, and the run cannot be resumed. Its history stays.")];
    if let Some(cleanups) = ws.open_session().and_then(|session| session.open.cancel_preview()) {
        paragraphs.extend(Paragraph::heading("These then run"));
        paragraphs.extend(cleanups.cautions.iter().map(Paragraph::text).chain(cleanups.tasks.iter().flat_map(listing)));
    }
    let page = Page::new("Cancel the run?", paragraphs);
    ws.open_overlay(page.confirm("cancel the run", |ws| control(ws, Control::Cancel)))
}
