//! The one answer to whatever needs a person: an approval, a step, or the choice after a failure.

use super::{Pick, RunAction, steering};
use crate::run::{Consequence, Need, Progress, ResumeOption, Run};
use crate::service::Result;
use crate::text;
use crate::tui::action::View;
use crate::tui::overlay::{Menu, MenuItem, Paragraph};
use crate::tui::theme;
use crate::tui::widgets::span;
use crate::tui::workspace::Workspace;

impl Pick {
    pub fn of(option: &ResumeOption) -> Self {
        match option {
            ResumeOption::Retry => Self::Retry,
            ResumeOption::Alternative(_) => Self::Alternative,
            ResumeOption::Skip => Self::Skip,
            ResumeOption::Rollback(_) => Self::Rollback,
        }
    }

    /// How long the run would still take, and what the option does to it.
    pub fn outlook(run: &Run, option: &Consequence) -> String {
        let left = option.remaining.marked(run.plan().has_guesses() && option.remaining.0 > 0);
        let left = run.has_forecast().then(|| format!("{:<14}", format!("{left} left")));
        left.unwrap_or_default() + &option.effects(run.plan()).join("; ")
    }
}

pub(super) fn respond(ws: &mut Workspace) -> Result<()> {
    let Some((shown, session)) = ws.shown().zip(ws.session()) else { return Ok(()) };
    let run = session.run();
    let selected =
        shown.in_run(shown.selected).map(|(_, task)| task).filter(|&task| run.task(task).progress.needs_person());
    let Some(task) = selected.or(session.needs_person()).or_else(|| Some(session.recovery(None)?.task)) else {
        return Ok(());
    };
    let (id, progress) = (run.plan()[task].id.clone(), run.task(task).progress);
    if ws.focus.view != View::Monitor {
        ws.show(View::Run);
        ws.open.marked.clear();
        ws.reveal(id);
    }
    match progress {
        Progress::Waiting(Need::Approval) => steering::approve(ws),
        Progress::Waiting(Need::Step) => steering::mark_done(ws),
        _ => pick_option(ws),
    }
}

fn pick_option(ws: &mut Workspace) -> Result<()> {
    let Some((shown, session)) = ws.shown().zip(ws.session()) else { return Ok(()) };
    let Some(recovery) = session.recovery(Some(shown.selected)) else { return Ok(()) };
    // An item is about the failure that it was offered for, wherever the run has moved the selection since.
    let (run, failed) = (session.run(), session.run().plan()[recovery.task].id.clone());
    let item = |label: &str, key, action: RunAction| {
        let failed = failed.clone();
        let perform = move |ws: &mut Workspace| match steering::questioned(ws).is_some_and(|task| task.id == failed)
            && action.is_offered(ws)
        {
            true => action.perform(ws),
            false => Err(crate::run::Refusal::Moved.into()),
        };
        MenuItem::new(label, perform).key(key)
    };
    let options = recovery.options.iter().map(|option| {
        let pick = Pick::of(&option.option);
        let key = match pick {
            Pick::Retry => 'r',
            Pick::Alternative => 'a',
            Pick::Skip => 's',
            Pick::Rollback => 'b',
        };
        item(&option.title, key, RunAction::Choose(pick)).detail(Pick::outlook(run, option)).leading_to(option.clone())
    });
    let others = [
        ("Mend the command and retry", 'm', RunAction::MendCommand),
        ("I did it by hand", 'd', RunAction::MarkDone),
        ("Roll back further", 'B', RunAction::PickRollback),
        ("Retry in the foreground", '!', RunAction::Foreground),
    ];
    let others = others
        .into_iter()
        .filter(|(.., action)| action.is_offered(ws))
        .map(|(label, key, action)| item(label, key, action));
    let error = Paragraph::new(0, [span(text::clip(&recovery.error, 150), theme::bad())]);
    let menu = Menu::new(
        format!("How should the run go on after {}?", run.plan()[recovery.task].label()),
        options.chain(others),
    );
    ws.open_overlay(menu.docked([error]))
}
