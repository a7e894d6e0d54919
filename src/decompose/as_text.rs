//! A draft as a numbered list that reads back as the same tasks in the same order.

use std::collections::{BTreeSet, HashMap};

use super::lexicon::BUILT_IN;
use super::token::tokens;
use super::{Reader, duration, intent, pipeline};
use crate::plan::{Draft, EdgeKind, Estimate, Outcome, Size, Task, TaskId};
use crate::text;

/// A longer list of steps is split over several brackets.
const STEPS_PER_REMARK: usize = 8;

/// The draft's tasks, implied ones too, as text to build on.
pub fn as_text(draft: &Draft) -> String {
    let numbers: HashMap<&TaskId, usize> =
        draft.tasks.iter().zip(1..).map(|(task, number)| (&task.id, number)).collect();
    let mut ties: Vec<Vec<(usize, EdgeKind)>> = vec![Vec::new(); draft.tasks.len() + 1];
    for edge in &draft.edges {
        let (earlier, later) = edge.ends();
        if let Some((&earlier, &later)) = numbers.get(earlier).zip(numbers.get(later)) {
            ties[later].push((earlier, edge.kind));
        }
    }
    // A plain item waits for all that is still open above it, so that much can go unsaid.
    let mut open = Some(BTreeSet::new());
    let mut text = String::new();
    for (task, number) in draft.tasks.iter().zip(1..) {
        let ties = &ties[number];
        let is_plain = |&(earlier, kind): &(usize, EdgeKind)| {
            earlier < number && matches!(kind, EdgeKind::MustPrecede | EdgeKind::MustFollow)
        };
        open = open.filter(|_| ties.iter().all(is_plain));
        let waits: BTreeSet<usize> = ties.iter().map(|&(earlier, _)| earlier).collect();
        let order = if open.as_ref() == Some(&waits) { Vec::new() } else { order_remarks(ties) };
        if let Some(open) = &mut open {
            waits.iter().for_each(|earlier| _ = open.remove(earlier));
            open.insert(number);
        }
        text += &item(number, task, order);
    }
    text
}

fn order_remarks(ties: &[(usize, EdgeKind)]) -> Vec<String> {
    let (mut plain, mut others) = (Vec::new(), Vec::new());
    for &(earlier, kind) in ties {
        match kind {
            EdgeKind::MustPrecede | EdgeKind::MustFollow => plain.push(earlier.to_string()),
            EdgeKind::Blocks => others.push(format!("not at the same time as {earlier}")),
            EdgeKind::Enables(Outcome::Success) => others.push(format!("if {earlier} succeeds")),
            EdgeKind::Enables(Outcome::Failure) => others.push(format!("if {earlier} fails")),
        }
    }
    let is_free = ties.iter().all(|&(_, kind)| kind == EdgeKind::Blocks);
    let after = plain.chunks(STEPS_PER_REMARK).map(|steps| format!("after {}", text::listed(steps, STEPS_PER_REMARK)));
    is_free.then(|| "no dependencies".to_owned()).into_iter().chain(after).chain(others).collect()
}

fn item(number: usize, task: &Task, order: Vec<String>) -> String {
    let title = text::one_line(&task.title);
    let alone = pipeline::read(&BUILT_IN, &format!("1. Start\n2. {title}\n3. End"), super::DEFAULT_DEPTH).ok();
    let reread =
        alone.as_ref().filter(|draft| draft.tasks.len() == 3 && draft.edges.len() == 2).map(|draft| &draft.tasks[1]);
    // Quotes keep a title whole where its words would be read as order or remarks.
    let is_safe = reread.is_some_and(|reread| reread.title == title) && !pipeline::could_refer(&BUILT_IN, &title);
    let mut line = if is_safe { format!("{number}. {title}") } else { format!("{number}. \"{title}\"") };
    let command = task
        .work
        .command()
        .filter(|command| !title.contains(&format!("`{command}`")) && title != *command && !command.contains('\n'));
    let mut unsaid = Reader::default().task(task.id.clone(), &title);
    command.into_iter().for_each(|command| intent::give_command(&mut unsaid, command));
    let estimate = match task.estimate {
        Estimate::Guessed(length) => (task.estimate != unsaid.estimate).then(|| format!("guess: {}", length.exact())),
        Estimate::Stated(size) => Some(size_remark(size)),
        Estimate::Measured(length) => Some(length.exact()),
    };
    let facts = [
        estimate,
        task.owner.as_ref().map(|owner| format!("owner: {}", text::one_line(owner))),
        task.optional.then(|| "optional".into()),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let alternative = task.alternative.iter().map(|other| format!("or else {}", text::one_line(&other.title)));
    for remark in Some(facts).filter(|facts| !facts.is_empty()).into_iter().chain(order).chain(alternative) {
        line += &format!(" ({remark})");
    }
    line + &command.map_or(String::new(), |command| format!("\n   $ {command}")) + "\n"
}

/// Without its spaces where they would split it, as in "1h 30m-2h".
fn size_remark(size: Size) -> String {
    let spaced = size.to_string();
    let reads_back = duration::whole(&tokens(&BUILT_IN, &spaced, 0..spaced.len())) == Some(size);
    if reads_back { spaced } else { spaced.replace(' ', "") }
}
