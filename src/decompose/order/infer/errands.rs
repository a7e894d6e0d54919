//! Tells a list of unrelated jobs from the steps of one procedure.

use super::{WINDOW, layer};
use crate::decompose::intent::Intent;
use crate::decompose::lexicon::{Cue, Kind};
use crate::decompose::order::Orderer;
use crate::decompose::outline::{Entry, Statement};
use crate::plan::Direction;

/// Notes the tasks that custom must not tie to the ones listed with them.
pub fn mark_errands(orderer: &mut Orderer, entries: &[Entry]) {
    for run in entries.chunk_by(|one, next| is_one_job(one) && is_one_job(next)) {
        let tasks: Vec<usize> =
            run.iter().flat_map(statements).flat_map(|statement| orderer.tasks_of(&statement.subject)).collect();
        if run.iter().flat_map(statements).any(is_ordered) || tasks.len() > WINDOW {
            continue;
        }
        let intents: Vec<&Intent> = tasks.iter().map(|&task| &orderer.intents[task]).collect();
        if are_unrelated(&intents) && !is_procedure(&intents) {
            tasks.iter().skip(1).for_each(|&task| orderer.states[task].is_errand = true);
        }
    }
}

fn statements<'e, 't>(entry: &'e Entry<'t>) -> &'e [Statement<'t>] {
    match entry {
        Entry::Item { statement, sequence: None } => std::slice::from_ref(statement),
        Entry::Sentence(statements) => statements,
        _ => &[],
    }
}

fn is_one_job(entry: &Entry) -> bool {
    matches!(statements(entry), [only] if !is_ordered(only))
}

fn is_ordered(statement: &Statement) -> bool {
    !statement.ties.is_empty() || statement.marks.has([Cue::Then, Cue::First, Cue::Finally])
}

fn are_unrelated(intents: &[&Intent]) -> bool {
    let stands_alone = |(at, intent): (usize, &&Intent)| {
        let topic = &intent.topic;
        let points_back = topic.is_generic || topic.cues.has([Cue::OneBack, Cue::ManyBack, Cue::AllBack]);
        !(points_back && at > 0) && intents[..at].iter().all(|earlier| !earlier.topic.shares_noun(topic))
    };
    intents.iter().enumerate().all(stands_alone)
}

fn is_procedure(intents: &[&Intent]) -> bool {
    let count = |holds: &dyn Fn(&Intent) -> bool| intents.iter().filter(|intent| holds(intent)).count();
    let directions: Vec<Direction> = intents.iter().map(|intent| intent.task.direction).collect();
    let goes_round = directions.is_sorted() && directions.first() != directions.last();
    let steps = count(&|intent| matches!(intent.kind, Kind::Operate | Kind::Prepare));
    goes_round
        || 2 * steps >= intents.len()
        || intents.first().is_some_and(|first| first.topic.is_groundwork)
        || count(&|intent| matches!(intent.kind, Kind::Deploy | Kind::Integrate | Kind::Design | Kind::Decide)) > 0
        || directions.contains(&Direction::East)
        || count(&|intent| layer(intent).is_some()) > 1
}
