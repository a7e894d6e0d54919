//! A task for each direction that a plan leaves empty.

use crate::plan::{Direction, Plan, TaskId, TaskIx};
use crate::text;

/// A task that would fill an empty direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub direction: Direction,
    pub title: String,
    pub after: Vec<TaskId>,
    pub before: Vec<TaskId>,
}

pub fn suggestions(plan: &Plan) -> Vec<Suggestion> {
    let is_empty = |&direction: &Direction| !plan.is_empty() && plan.count(direction) == 0;
    Direction::ALL.into_iter().filter(is_empty).map(|direction| suggestion(plan, direction)).collect()
}

/// It follows the last work of the earlier directions, and precedes the first of the later ones that can wait for it.
fn suggestion(plan: &Plan, direction: Direction) -> Suggestion {
    let usual = || plan.indexes().filter(|&task| !plan.timing(task).failure_branch);
    let is_earlier = |task: TaskIx| plan[task].direction < direction && !plan.timing(task).failure_branch;
    let after: Vec<TaskIx> = usual()
        .filter(|&task| is_earlier(task) && !plan.holds_up(task).iter().any(|link| is_earlier(link.task)))
        .collect();
    let precedes = plan.ancestors(after.iter().copied());
    let is_later = |task: TaskIx| plan[task].direction > direction && !precedes[task];
    let before: Vec<TaskIx> = usual()
        .filter(|&task| is_later(task) && !plan.waits_for(task).iter().any(|link| is_later(link.task)))
        .collect();

    let made = usual().filter(|&task| plan[task].direction == Direction::South);
    let neighbours = if direction == Direction::East { &before } else { &after };
    let nearest = neighbours.iter().copied().filter(|&task| plan[task].direction == Direction::South);
    let things = things(plan, nearest).or_else(|| things(plan, made)).or_else(|| things(plan, usual()));
    let title = match (direction, things) {
        (Direction::East, Some(things)) => format!("Find out what is needed for {things}"),
        (Direction::East, None) => "Find out what is needed".into(),
        (Direction::South, Some(things)) if !after.is_empty() => format!("Make the changes that follow from {things}"),
        (Direction::South, Some(things)) => format!("Prepare what is needed for {things}"),
        (Direction::South, None) => "Make the change".into(),
        (Direction::West, things) => format!("Check {}", things.as_deref().unwrap_or("the result")),
        (Direction::North, things) => format!("Report on {}", things.as_deref().unwrap_or("the result")),
    };
    let ids = |tasks: Vec<TaskIx>| tasks.into_iter().map(|task| plan[task].id.clone()).collect();
    Suggestion { direction, title, after: ids(after), before: ids(before) }
}

/// What the tasks leave behind: "the schema and the API".
fn things(plan: &Plan, tasks: impl Iterator<Item = TaskIx>) -> Option<String> {
    let mut names: Vec<String> = Vec::new();
    for name in tasks.filter_map(|task| plan[task].outputs.first()).map(|output| super::words::with_article(output)) {
        if !names.contains(&name) {
            names.push(name);
        }
        if let [first, _, _] = &names[..] {
            return Some(format!("{first} and the rest"));
        }
    }
    (!names.is_empty()).then(|| text::listed(names, 2))
}
