//! Making a simulation go wrong.

use crate::plan::TaskId;
use crate::run::{Fault, FaultRate, Request};
use crate::service::{Code, Error, Result};
use crate::tui::keys::Command;
use crate::tui::overlay::{Menu, MenuItem, Prompt};
use crate::tui::workspace::Workspace;

fn number<T: std::str::FromStr>(word: &str, suggestion: &str) -> Result<T> {
    word.parse()
        .map_err(|_| Error::new(Code::InvalidInput, format!("\"{word}\" is not a number that fits"), suggestion))
}

/// The selected task, in a simulation that has yet to settle it.
fn task_to_fail(ws: &mut Workspace) -> Result<(TaskId, String, Option<Fault>)> {
    let selected = ws.shown().map(|shown| shown.task().id.to_string()).unwrap_or_default();
    let run = ws.session_or_new()?.run();
    let task = crate::service::find_task(run.plan(), &selected)?;
    let (state, label) = (run.task(task), run.plan()[task].label());
    if state.progress.is_done() && state.fault.is_none() {
        let message = format!("{label} is already {}", state.progress.status());
        return Err(Error::new(
            Code::InvalidState,
            message,
            format!("Step back with {} to before it ended, or rerun it with {}.", Command::StepBack, Command::Rerun),
        ));
    }
    Ok((run.plan()[task].id.clone(), label, state.fault))
}

fn set_fault(ws: &mut Workspace, task: &TaskId, fault: Option<Fault>) -> Result<()> {
    ws.simulate(Request::SetFault(task.clone(), fault))?;
    if ws.notice.is_none() {
        let latest = ws.session().and_then(|session| session.history().last()).map(|line| line.message.clone());
        latest.into_iter().for_each(|words| ws.notify(words));
    }
    Ok(())
}

pub(super) fn toggle_fault(ws: &mut Workspace) -> Result<()> {
    let (task, _, fault) = task_to_fail(ws)?;
    set_fault(ws, &task, fault.xor(Some(Fault::Always)))
}

pub(super) fn pick_fault(ws: &mut Workspace) -> Result<()> {
    let rate = MenuItem::new("Draw faults for every task, from a seed", ask_fault_rate).key('r');
    let Ok((task, label, _)) = task_to_fail(ws) else { return ask_fault_rate(ws) };
    let scripted = |key, words: &str, fault| {
        let task = task.clone();
        MenuItem::new(words, move |ws| set_fault(ws, &task, fault)).key(key)
    };
    let counted = task.clone();
    let ask_times = move |ws: &mut Workspace| {
        let (task, help) = (counted.clone(), "It then succeeds.");
        let set = move |ws: &mut Workspace, times: &str| {
            set_fault(ws, &task, Some(Fault::Times(number(times, "Give a count such as 2.")?)))
        };
        ws.open_overlay(Prompt::new("How many attempts fail?", help, set).replacing("2"))
    };
    let items = [
        scripted('o', "Fails once", Some(Fault::Times(1))),
        MenuItem::new("Fails a number of times", ask_times).key('n'),
        scripted('a', "Always fails, until you choose how to resume", Some(Fault::Always)),
        scripted('h', "Hangs until its timeout", Some(Fault::Hang)),
        scripted('c', "No fault", None),
        rate,
    ];
    ws.open_overlay(Menu::new(format!("Simulated fault for {label}"), items))
}

fn ask_fault_rate(ws: &mut Workspace) -> Result<()> {
    const HELP: &str = "The percentage of attempts that fail, then the seed. The same seed gives the same run.";
    let current = ws.session_or_new()?.run().fault_rate();
    let prompt = Prompt::new("Simulated faults at a rate", HELP, |ws, answer| {
        let (percent, seed) = answer.split_once([' ', '%']).unwrap_or((answer, ""));
        let seed = if seed.trim().is_empty() { 0 } else { number(seed.trim(), HELP)? };
        ws.simulate(Request::SetFaultRate(FaultRate { percent: number::<u8>(percent, HELP)?.min(100), seed }))
    });
    ws.open_overlay(prompt.replacing(&format!(
        "{}% {}",
        if current.percent == 0 { 20 } else { current.percent },
        current.seed
    )))
}
