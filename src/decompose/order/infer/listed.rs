//! Tasks that are listed with no word of order: unrelated jobs, steps in order, or steps out of order.

use super::{WINDOW, layer, thing};
use crate::decompose::intent::Intent;
use crate::decompose::lexicon::{Cue, Stem, WorkKind};
use crate::decompose::order::Orderer;
use crate::decompose::order::graph::EdgeCause;
use crate::decompose::outline::{OutlineEntry, Statement};
use crate::plan::Direction;

/// Verbs of upkeep, whose work leads to no next step.
const CHORES: &str = "bleed cancel clean defrost descale dust empty feed hoover iron mend mop mow oil polish renew sweep tidy vacuum water weed";

/// Looks at each such list as a whole, before any of its tasks is placed.
pub fn survey_lists(orderer: &mut Orderer, entries: &[OutlineEntry]) {
    for run in entries.chunk_by(|one, next| is_one_job(one) && is_one_job(next)) {
        let tasks: Vec<usize> =
            run.iter().flat_map(statements).flat_map(|statement| orderer.tasks_of(&statement.subject)).collect();
        if run.iter().flat_map(statements).any(is_ordered) {
            continue;
        }
        tasks.chunks(WINDOW).for_each(|tasks| put_producers_first(orderer, tasks));
        let intents: Vec<&Intent> = tasks.iter().map(|&task| &orderer.intents[task]).collect();
        if matches!(run, [OutlineEntry::Sentence(_)]) && is_run_of_steps(&intents) {
            let cause = EdgeCause::inferred("steps that are listed in one sentence run as written");
            tasks.windows(2).for_each(|pair| orderer.graph.link_if_consistent(pair[0], pair[1], &cause));
        } else if tasks.len() <= WINDOW && are_unrelated(&intents) && !is_procedure(&intents) {
            tasks.iter().skip(1).for_each(|&task| orderer.states[task].is_unrelated_job = true);
        }
    }
}

/// "Publish the chart, check the chart, write the chart": it has to exist first, and is checked before it goes out.
fn put_producers_first(orderer: &mut Orderer, tasks: &[usize]) {
    for &maker in tasks.iter().skip(1) {
        let made = &orderer.intents[maker];
        let is_made = made.kind == WorkKind::Build || made.topic.verb == Some(Stem::of("write"));
        if !is_made || made.topic.is_indefinite || made.topic.object_length == 0 {
            continue;
        }
        let is_on_it = |&task: &usize| {
            let (own, theirs) = (made.topic.object(), &orderer.intents[task].topic);
            let same_thing =
                theirs.object().ends_with(own) || own.ends_with(theirs.object()) && theirs.object_length > 0;
            same_thing && theirs.verb != made.topic.verb && orderer.intents[task].task.direction >= Direction::West
        };
        let users: Vec<usize> = tasks.iter().copied().filter(is_on_it).collect();
        let Some(&first) = users.first().filter(|&&first| first < maker) else { continue };
        // Where other work on it comes first, the list is in order and the thing is being made again.
        if tasks
            .iter()
            .take_while(|&&task| task < first)
            .any(|&task| orderer.intents[task].topic.shares_noun(&made.topic))
        {
            continue;
        }
        let cause = EdgeCause::inferred(format!("{} has to exist first", thing(made)));
        let (checks, deliveries): (Vec<usize>, Vec<usize>) =
            users.iter().partition(|&&task| orderer.intents[task].task.direction == Direction::West);
        for &user in &users {
            orderer.graph.link_if_consistent(maker, user, &cause);
            orderer.states[user].is_placed |= user < maker;
        }
        for (&check, &delivery) in
            checks.iter().flat_map(|check| deliveries.iter().map(move |delivery| (check, delivery)))
        {
            orderer.graph.link_if_consistent(check, delivery, &EdgeCause::inferred("a delivery waits for its checks"));
        }
    }
}

fn statements<'e, 't>(entry: &'e OutlineEntry<'t>) -> &'e [Statement<'t>] {
    match entry {
        OutlineEntry::Item { statement, sequence: None } => std::slice::from_ref(statement),
        OutlineEntry::Sentence(statements) => statements,
        _ => &[],
    }
}

fn is_one_job(entry: &OutlineEntry) -> bool {
    matches!(statements(entry), [only] if !is_ordered(only))
}

fn is_ordered(statement: &Statement) -> bool {
    !statement.ties.is_empty() || statement.marks.has([Cue::Then, Cue::First, Cue::Finally])
}

fn are_unrelated(intents: &[&Intent]) -> bool {
    let stands_alone = |(at, intent): (usize, &&Intent)| {
        let topic = &intent.topic;
        let points_back = topic.is_generic
            || topic.object_length == 0 && intent.kind != WorkKind::Contact
            || topic.cues.has([Cue::OneBack, Cue::ManyBack, Cue::AllBack]);
        !(points_back && at > 0) && intents[..at].iter().all(|earlier| !earlier.topic.shares_noun(topic))
    };
    intents.iter().enumerate().all(stands_alone)
}

/// "Cut the fabric, pin the pieces, sew the seams, hem the dress": several steps that are not errands, like work on
/// different things, or the layers of a program.
fn is_run_of_steps(intents: &[&Intent]) -> bool {
    const FEWEST: usize = 4;
    let count = |holds: &dyn Fn(&Intent) -> bool| intents.iter().filter(|intent| holds(intent)).count();
    let is_chore = |intent: &Intent| CHORES.split(' ').any(|verb| intent.topic.verb == Some(Stem::of(verb)));
    let errands = count(&|intent| {
        matches!(intent.kind, WorkKind::Acquire | WorkKind::Contact | WorkKind::Fix) || is_chore(intent)
    });
    let deliveries = count(&|intent| matches!(intent.kind, WorkKind::Deploy | WorkKind::Test | WorkKind::Document));
    intents.len() >= FEWEST
        && count(&|intent| intent.topic.verb == intents[0].topic.verb) < intents.len()
        && count(&|intent| layer(intent).is_some()) < 2
        && deliveries < 2
        && !(2 * errands >= intents.len() && are_unrelated(intents))
}

fn is_procedure(intents: &[&Intent]) -> bool {
    let count = |holds: &dyn Fn(&Intent) -> bool| intents.iter().filter(|intent| holds(intent)).count();
    let directions: Vec<Direction> = intents.iter().map(|intent| intent.task.direction).collect();
    let goes_round = directions.is_sorted() && directions.first() != directions.last();
    let steps = count(&|intent| matches!(intent.kind, WorkKind::Operate | WorkKind::Prepare));
    goes_round
        || 2 * steps >= intents.len()
        || intents.first().is_some_and(|first| first.topic.is_groundwork)
        || count(&|intent| {
            matches!(intent.kind, WorkKind::Deploy | WorkKind::Integrate | WorkKind::Design | WorkKind::Decide)
        }) > 0
        || directions.contains(&Direction::East)
        || count(&|intent| layer(intent).is_some()) > 1
}
