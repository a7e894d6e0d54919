use super::EditError;
use crate::plan::{Estimate, Millis, Origin, Task, Work};

/// One task that does the work of both.
pub fn merged(kept: &Task, absorbed: &Task, kept_goes_first: bool) -> Result<Task, EditError> {
    let (first, second) = if kept_goes_first { (kept, absorbed) } else { (absorbed, kept) };
    let repeats = first.title.to_lowercase() == second.title.to_lowercase();
    let work = match (&first.work, &second.work) {
        (work, Work::Person) | (Work::Person, work) => work.clone(),
        (a, b) if a == b => a.clone(),
        (Work::Command(a), Work::Command(b)) => Work::Command(in_turn(a, b)),
        _ => return Err(EditError::Unmergeable("commands or agents")),
    };
    let has_commands = |task: &Task| task.work.command().is_some() || task.undo.is_some();
    if has_commands(first) && has_commands(second) && first.commands != second.commands {
        return Err(EditError::Unmergeable("shells"));
    }
    let length = (first.estimate.length() + second.estimate.length()).min(Millis::LONGEST - Millis::SECOND);
    let mut task = kept.clone();
    if !repeats {
        task.title = format!("{} and {}", first.title, mid_sentence(&second.title));
        task.estimate = match (first.estimate, second.estimate) {
            (Estimate::Stated(a), Estimate::Stated(b)) => Estimate::Stated(a + b),
            (a, b) if a.is_guess() || b.is_guess() => Estimate::Guessed(length),
            _ => Estimate::stated(length),
        };
    }
    // A step that was a person's still waits for one.
    task.approve = first.approve || second.approve || (first.work == Work::Person) != (second.work == Work::Person);
    task.work = work;
    task.commands = if has_commands(absorbed) { &absorbed.commands } else { &kept.commands }.clone();
    task.dates.not_before = first.dates.not_before.max(second.dates.not_before);
    task.dates.due = first.dates.due.into_iter().chain(second.dates.due).min();
    task.undo = match (&second.undo, &first.undo) {
        (Some(a), Some(b)) if a != b => Some(in_turn(a, b)),
        (a, b) => a.clone().or(b.clone()),
    };
    task.timeout = first.timeout.zip(second.timeout).map(|(a, b)| (a + b).min(Millis::LONGEST - Millis::SECOND));
    task.repeatable &= absorbed.repeatable;
    task.optional &= absorbed.optional;
    task.hard_to_undo |= absorbed.hard_to_undo;
    task.origin = if absorbed.origin == Origin::Stated { Origin::Stated } else { kept.origin };
    task.span = kept.span.or(absorbed.span);
    task.owner = task.owner.or(absorbed.owner.clone());
    task.alternative = task.alternative.or(absorbed.alternative.clone());
    task.notes = union(&first.notes, &second.notes);
    task.outputs = union(&first.outputs, &second.outputs);
    task.requires = union(&first.requires, &second.requires);
    task.requires.retain(|check| first.requires.contains(check) || !first.ensures.contains(check));
    task.ensures = union(&first.ensures, &second.ensures);
    Ok(task)
}

/// A command that runs the second if the first succeeds, each in its own shell where it could affect the other.
fn in_turn(first: &str, second: &str) -> String {
    let alone = |command: &str| match () {
        () if command.contains(['\n', '#']) => format!("(\n{command}\n)"),
        () if command.contains([';', '&', '|', '=']) || command.trim_start().starts_with("cd ") => {
            format!("( {command} )")
        }
        () => command.to_owned(),
    };
    format!("{} && {}", alone(first), alone(second))
}

/// "Write tests" becomes "write tests"; "API review" stays.
fn mid_sentence(title: &str) -> String {
    let mut letters = title.chars();
    match letters.next() {
        Some(initial) if letters.clone().take_while(|c| *c != ' ').all(char::is_lowercase) => {
            initial.to_lowercase().chain(letters).collect()
        }
        _ => title.to_owned(),
    }
}

fn union<T: Clone + PartialEq>(first: &[T], second: &[T]) -> Vec<T> {
    first.iter().chain(second.iter().filter(|item| !first.contains(item))).cloned().collect()
}
