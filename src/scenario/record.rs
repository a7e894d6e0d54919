//! Writes a rehearsal as a scenario file.

use std::fmt::Write;
use std::sync::Arc;

use super::Cue;
use super::action::Action;
use crate::format::{self, Format};
use crate::plan::{Plan, PlanId, WorkflowId};
use crate::run::{Choice, Entry, Event, Fault, Mode, ResumeOption, Run, TaskEvent};
use crate::text;

const CAPTION_COLUMNS: usize = 140;

/// A rehearsal as a scenario file, with plain captions, that plays back to the same events.
pub fn record(title: &str, first_plan: &Plan, entries: &[Entry]) -> String {
    let mut run = Run::new(PlanId::fresh(), Arc::new(first_plan.clone()), Mode::Simulated);
    let summary = format!("A rehearsal of {}.", text::count(first_plan.len(), "task"));
    let mut file = format!("title = {}\nsummary = {}\n\n", string(title), string(&summary));
    _ = writeln!(file, "plan = {}", plan_file(first_plan));
    let opening = format!(
        "The plan: {}, {} along the critical path.",
        text::count(first_plan.len(), "task"),
        first_plan.duration()
    );
    _ = write!(file, "\n[[step]]\nshow = \"plan\"\nsay = {}\n\n[[step]]\nshow = \"run\"\n", string(&opening));

    let mut rest = entries;
    while !rest.is_empty() {
        let (mut played, mut landmark) = (0, None);
        while let Some(entry) = rest.first().filter(|&entry| landmark.is_none() && run.peek().as_ref() == Some(entry)) {
            landmark = (entry.event.is_landmark() || entry.event == Event::Completed).then(|| caption(&run, entry));
            run.apply(entry);
            (played, rest) = (played + 1, &rest[1..]);
        }
        if played > 0 {
            _ = writeln!(file, "play = {played}");
            file.extend(landmark.map(|caption| format!("\n[[step]]\nsay = {caption}\n")));
            continue;
        }
        let Some((action, events)) = explanation(&run, rest) else {
            file += "\n# The rehearsal goes on with events that no script can bring about.\n";
            break;
        };
        _ = write!(file, "\n[[step]]\nsay = {}\n{}", caption(&run, main_entry(rest)), written(&action));
        rest[..events].iter().for_each(|entry| run.apply(entry));
        rest = &rest[events..];
    }
    if rest.is_empty() && !entries.is_empty() {
        _ = write!(file, "\n[expect]\nstatus = \"{}\"\nelapsed = \"{}\"\n", run.status().name(), run.clock().exact());
    }
    file
}

fn caption(run: &Run, entry: &Entry) -> String {
    string(&text::clip(&format!("{}.", run.narrate(entry).words), CAPTION_COLUMNS))
}

/// A choice first clears the faults that called for it, and is known by the event that follows.
fn main_entry(entries: &[Entry]) -> &Entry {
    let is_clearing = |entry: &&Entry| matches!(entry.event, Event::Task(_, TaskEvent::FaultCleared));
    let is_choice = |entry: &&Entry| {
        matches!(
            entry.event,
            Event::RollbackBegan(_) | Event::Task(_, TaskEvent::Chose(_) | TaskEvent::Reopened | TaskEvent::DoneByHand)
        )
    };
    entries.iter().find(|entry| !is_clearing(entry)).filter(is_choice).unwrap_or(&entries[0])
}

/// The action that gives the next entries, and how many of them it gives.
fn explanation(run: &Run, entries: &[Entry]) -> Option<(Action, usize)> {
    let same = |(event, entry): (&Event, &Entry)| match (event, &entry.event) {
        (Event::Revised(_, plan), Event::Revised(_, recorded)) => plan == recorded,
        (event, recorded) => event == recorded && entry.at == run.clock(),
    };
    [main_entry(entries), &entries[0]].into_iter().flat_map(|entry| causes(&entry.event)).find_map(|action| {
        let events = match action.cue(run.plan(), run.plan()).ok()? {
            Cue::Request(request) => run.decide(&request).ok()?,
            Cue::Executor(news) => run.on_executor_event(news),
            _ => return None,
        };
        let fits = (1..=entries.len()).contains(&events.len()) && events.iter().zip(entries).all(same);
        fits.then_some((action, events.len()))
    })
}

/// What a person may have done to bring the event about, the plainest first.
fn causes(event: &Event) -> Vec<Action> {
    let (task, event) = match event {
        Event::Task(task, event) => (task.to_string(), event),
        Event::RollbackBegan(to) => return vec![Action::Choose(None, ResumeOption::Rollback(*to))],
        Event::Revised(_, plan) => return vec![Action::Revise(plan.clone())],
        Event::JobsSet(jobs) => return vec![Action::Jobs(*jobs)],
        Event::FaultRateSet(rate) => return vec![Action::FaultRate(*rate)],
        Event::Paused => return vec![Action::Pause],
        Event::Continued => return vec![Action::Continue],
        Event::CancelBegan => return vec![Action::Cancel],
        Event::Checkpoint(_) | Event::RolledBack | Event::Cancelled | Event::Completed => return Vec::new(),
    };
    let choosing =
        |option: ResumeOption| vec![Action::Choose(None, option.clone()), Action::Choose(Some(task.clone()), option)];
    match event {
        TaskEvent::Chose(Choice::Retry) => choosing(ResumeOption::Retry),
        TaskEvent::Chose(Choice::Skip) | TaskEvent::Stopped => choosing(ResumeOption::Skip),
        TaskEvent::Chose(Choice::Alternative(how)) => {
            [None, Some(how.clone())].into_iter().map(ResumeOption::Alternative).flat_map(choosing).collect()
        }
        TaskEvent::FaultSet(fault) => vec![Action::Fault(task, Some(*fault))],
        TaskEvent::FaultCleared => vec![Action::Fault(task, None)],
        TaskEvent::Reopened => vec![Action::Rerun(task)],
        TaskEvent::DoneByHand => vec![Action::Done(task)],
        TaskEvent::Approved => vec![Action::Approve(task)],
        TaskEvent::Interrupted => vec![Action::Crash],
        _ => Vec::new(),
    }
}

/// The action's lines in a step.
fn written(action: &Action) -> String {
    let line = |key: &str, words: &str| format!("{key} = {}\n", string(words));
    let maybe = |key: &str, words: &Option<String>| words.as_ref().map(|words| line(key, words)).unwrap_or_default();
    let on = |verb: &str, task: &str| line("do", verb) + &line("task", task);
    match action {
        Action::Fault(task, None) => on("clear", task),
        Action::Fault(task, Some(Fault::Always)) => line("fail", &format!("{task}:always")),
        Action::Fault(task, Some(Fault::Hang)) => line("fail", &format!("{task}:hang")),
        Action::Fault(task, Some(Fault::Times(times))) => line("fail", &format!("{task}:{times}")),
        Action::FaultRate(rate) => format!("fail_rate = {}\nseed = {}\n", rate.percent.min(100), rate.seed),
        Action::Jobs(jobs) => format!("jobs = {}\n", jobs.map_or(0, usize::from)),
        Action::Choose(task, option) => {
            let detail = match option {
                ResumeOption::Alternative(Some(way)) => line("how", &way.title) + &maybe("command", &way.run),
                ResumeOption::Rollback(to) => line("to", &to.map_or("start".into(), |stage| stage.to_string())),
                _ => String::new(),
            };
            line("do", option.name()) + &maybe("task", task) + &detail
        }
        Action::Rerun(task) => on("rerun", task),
        Action::Done(task) => on("done", task),
        Action::Approve(task) => on("approve", task),
        Action::Pause => line("do", "pause"),
        Action::Continue => line("do", "continue"),
        Action::Cancel => line("do", "cancel"),
        Action::Crash => line("do", "crash"),
        Action::Link(task, after) => on("link", task) + &line("after", after),
        Action::Unlink(task, after) => on("unlink", task) + &line("after", after),
        Action::Assign(task, owner) => on("assign", task) + &line("to", owner),
        Action::Delete(task) => on("delete", task),
        Action::Revise(plan) => line("do", "revise") + &format!("plan = {}\n", plan_file(plan)),
    }
}

fn plan_file(plan: &Plan) -> String {
    string(&format::export(plan, PlanId::fresh(), WorkflowId::fresh(), Format::Toml))
}

fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}
