//! Writes a rehearsal as a scenario file.

use std::fmt::Write;
use std::sync::Arc;

use super::Directive;
use super::action::StepAction;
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

/// A resume first clears the faults that led to it, so the entry after those identifies it.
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
fn explanation(run: &Run, entries: &[Entry]) -> Option<(StepAction, usize)> {
    let same = |(event, entry): (&Event, &Entry)| match (event, &entry.event) {
        (Event::Revised(_, plan), Event::Revised(_, recorded)) => plan == recorded,
        (event, recorded) => event == recorded && entry.at == run.clock(),
    };
    [main_entry(entries), &entries[0]].into_iter().flat_map(|entry| causes(&entry.event)).find_map(|action| {
        let events = match action.directive(run.plan(), run.plan()).ok()? {
            Directive::Request(request) => run.decide(&request).ok()?,
            Directive::Executor(executor_events) => run.on_executor_event(executor_events),
            _ => return None,
        };
        let fits = (1..=entries.len()).contains(&events.len()) && events.iter().zip(entries).all(same);
        fits.then_some((action, events.len()))
    })
}

/// The actions that could have caused the event, simplest first.
fn causes(event: &Event) -> Vec<StepAction> {
    let (task, event) = match event {
        Event::Task(task, event) => (task.to_string(), event),
        Event::RollbackBegan(to) => return vec![StepAction::Choose(None, ResumeOption::Rollback(*to))],
        Event::Revised(_, plan) => return vec![StepAction::Revise(plan.clone())],
        Event::JobsSet(jobs) => return vec![StepAction::Jobs(*jobs)],
        Event::FaultRateSet(rate) => return vec![StepAction::FaultRate(*rate)],
        Event::Paused => return vec![StepAction::Pause],
        Event::Continued => return vec![StepAction::Continue],
        Event::CancelBegan => return vec![StepAction::Cancel],
        Event::VariablesSet(_)
        | Event::Stepping(_)
        | Event::Checkpoint(_)
        | Event::Baselined(_)
        | Event::RolledBack
        | Event::Cancelled
        | Event::Completed => {
            return Vec::new();
        }
    };
    let choosing = |option: ResumeOption| {
        vec![StepAction::Choose(None, option.clone()), StepAction::Choose(Some(task.clone()), option)]
    };
    match event {
        TaskEvent::Chose(Choice::Retry) => choosing(ResumeOption::Retry),
        TaskEvent::Chose(Choice::Skip) | TaskEvent::Stopped => choosing(ResumeOption::Skip),
        TaskEvent::Chose(Choice::Alternative(how)) => {
            [None, Some(how.clone())].into_iter().map(ResumeOption::Alternative).flat_map(choosing).collect()
        }
        TaskEvent::FaultSet(fault) => vec![StepAction::Fault(task, Some(*fault))],
        TaskEvent::FaultCleared => vec![StepAction::Fault(task, None)],
        TaskEvent::Reopened => vec![StepAction::Rerun(task)],
        TaskEvent::DoneByHand => vec![StepAction::Done(task)],
        TaskEvent::Approved => vec![StepAction::Approve(task)],
        TaskEvent::Interrupted => vec![StepAction::Crash],
        _ => Vec::new(),
    }
}

/// The action's lines in a step.
fn written(action: &StepAction) -> String {
    let line = |key: &str, words: &str| format!("{key} = {}\n", string(words));
    let maybe = |key: &str, words: &Option<String>| words.as_ref().map(|words| line(key, words)).unwrap_or_default();
    let on = |verb: &str, task: &str| line("do", verb) + &line("task", task);
    match action {
        StepAction::Fault(task, None) => on("clear", task),
        StepAction::Fault(task, Some(Fault::Always)) => line("fail", &format!("{task}:always")),
        StepAction::Fault(task, Some(Fault::Hang)) => line("fail", &format!("{task}:hang")),
        StepAction::Fault(task, Some(Fault::Times(times))) => line("fail", &format!("{task}:{times}")),
        StepAction::FaultRate(rate) => format!("fail_rate = {}\nseed = {}\n", rate.percent.min(100), rate.seed),
        StepAction::Jobs(jobs) => format!("jobs = {}\n", jobs.map_or(0, usize::from)),
        StepAction::Choose(task, option) => {
            let detail = match option {
                ResumeOption::Alternative(Some(way)) => line("how", &way.title) + &maybe("command", &way.run),
                ResumeOption::Rollback(to) => line("to", &to.map_or("start".into(), |stage| stage.to_string())),
                _ => String::new(),
            };
            line("do", option.name()) + &maybe("task", task) + &detail
        }
        StepAction::Rerun(task) => on("rerun", task),
        StepAction::Done(task) => on("done", task),
        StepAction::Approve(task) => on("approve", task),
        StepAction::Pause => line("do", "pause"),
        StepAction::Continue => line("do", "continue"),
        StepAction::Cancel => line("do", "cancel"),
        StepAction::Crash => line("do", "crash"),
        StepAction::Link(task, after) => on("link", task) + &line("after", after),
        StepAction::Unlink(task, after) => on("unlink", task) + &line("after", after),
        StepAction::Assign(task, owner) => on("assign", task) + &line("to", owner),
        StepAction::Delete(task) => on("delete", task),
        StepAction::Revise(plan) => line("do", "revise") + &format!("plan = {}\n", plan_file(plan)),
    }
}

fn plan_file(plan: &Plan) -> String {
    string(&format::export(plan, PlanId::fresh(), WorkflowId::fresh(), Format::Toml))
}

fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}
