//! What each reading of a text takes from the other.

use std::collections::HashSet;

use super::choice::same_task;
use super::link::Linked;
use super::unused::Unused;
use crate::decompose::tagger::{Page, Tag};
use crate::plan::{Draft, Edge, Task, TaskId, Work};

/// The tagger's reading with the other reader's commands, and with their order. The model never decides that words
/// are a command. `None` if a command has no task of its own there.
pub fn with_commands(mut tagged: Draft, other: &Draft) -> Option<Draft> {
    let same: Vec<Option<usize>> = other.tasks.iter().map(|task| same_task(&tagged, task)).collect();
    let mut runs = HashSet::new();
    for (task, same) in other.tasks.iter().zip(&same) {
        let Work::Command(command) = &task.work else { continue };
        let own = &mut tagged.tasks[same.filter(|&same| runs.insert(same))?];
        let title = if own.title.contains(command) || !task.title.contains(command) { &own.title } else { &task.title };
        *own = Task {
            id: own.id.clone(),
            title: title.clone(),
            estimate: if own.estimate.is_guess() { task.estimate } else { own.estimate },
            owner: own.owner.take().or(task.owner.clone()),
            group: std::mem::take(&mut own.group),
            dates: own.dates,
            ..task.clone()
        };
    }
    let place = |id: &TaskId| *same.get(id.number()?.checked_sub(1)?)?;
    let runs_forward = tagged.edges.iter().all(|edge| edge.ends().0.number() < edge.ends().1.number());
    // A command waits for all that it waited for, directly or not, since the tasks between may now be side by side.
    for &later in (0..tagged.tasks.len()).filter_map(|task| runs.get(&task)) {
        let (mut open, mut seen) = (vec![later], HashSet::new());
        while let Some(task) = open.pop() {
            for edge in other.edges.iter().filter(|edge| place(edge.ends().1) == Some(task)) {
                let Some(earlier) = place(edge.ends().0).filter(|&earlier| earlier < later && seen.insert(earlier))
                else {
                    continue;
                };
                let ends = (TaskId::numbered(earlier + 1), TaskId::numbered(later + 1));
                if !runs_forward {
                    return None;
                }
                if tagged.edges.iter().all(|known| known.ends() != (&ends.0, &ends.1)) {
                    tagged.edges.push(Edge::between(ends.0, ends.1, edge.kind, edge.basis, &edge.reason));
                }
                open.extend((!runs.contains(&earlier)).then_some(earlier));
            }
        }
    }
    tagged.settings.commands = other.settings.commands.clone();
    tagged.settings.shared_shell = other.settings.shared_shell;
    Some(tagged)
}

/// Asks about the sizes that the tagger found and the sentence rules missed.
pub fn ask_about_sizes(ruled: &mut Draft, page: &Page, linked: &Linked, tagged: &Draft) {
    for (item, found) in linked.items.iter().zip(&tagged.tasks) {
        let Some(task) = same_task(ruled, found).map(|same| &ruled.tasks[same]) else { continue };
        let lead = |start: usize| page.words.get(start.wrapping_sub(1));
        // After "for", "in" or "every", a length is part of what is to be done.
        let size = item.size.as_ref().filter(|size| {
            lead(size.start).is_some_and(|word| word.class.is_mark() || size.start == item.title.end && size.len() == 1)
        });
        if let Some(size) = size.filter(|_| task.estimate.is_guess() && !found.estimate.is_guess()) {
            let question = Unused::Unattached(Tag::Size).question(page, size);
            ruled.issues.extend(question.map(|issue| issue.about([task.id.clone()])));
        }
    }
}
