//! Asks about the links that were guessed and that decide when the plan ends.

use super::{Basis, Issue, IssueCode, Millis, Origin, PerTask, Plan, Severity, TaskIx};
use crate::text;

/// The reason of the links that a request for one task at a time adds. They are no guess.
pub(super) const ONE_AT_A_TIME: &str = "the plan does one task at a time";
/// Each costs a pass over the plan.
const MOST_TRIED: usize = 12;
const MOST_ASKED: usize = 3;

/// Those that add the most come first. A question is about the earlier task and the later one, in that order.
pub fn questions(plan: &Plan) -> Vec<Issue> {
    let is_written = |task: TaskIx| plan[task].origin == Origin::Stated && plan[task].span.is_some();
    let is_guess = |&(earlier, later): &(TaskIx, TaskIx)| {
        let mut edges =
            plan.waits_for(later).iter().filter(|link| link.task == earlier).map(|link| &plan.edges()[link.edge]);
        is_written(earlier)
            && is_written(later)
            && edges.all(|edge| edge.basis == Basis::Inferred && edge.reason != ONE_AT_A_TIME)
    };
    let guesses = plan.critical_path().windows(2).map(|pair| (pair[0], pair[1]));
    let guesses = guesses.filter(|&(earlier, later)| plan.precedes_directly(earlier, later)).filter(is_guess);
    let added = |link: (TaskIx, TaskIx)| match plan.schedule() {
        Some(schedule) => {
            (schedule.calendar().between(schedule.finish_without(link.0, link.1), schedule.finish()), link)
        }
        None => (plan.duration().length() - length_without(plan, link), link),
    };
    let mut guesses: Vec<_> = guesses.take(MOST_TRIED).map(added).filter(|&(added, _)| added > Millis::ZERO).collect();
    guesses.sort_by_key(|&(added, _)| std::cmp::Reverse(added));
    let question = |(added, (earlier, later)): (Millis, (TaskIx, TaskIx))| {
        let [first, second] = [earlier, later].map(|task| text::clip(&plan[task].title, 40));
        let added =
            plan.schedule().map_or(added.marked(plan.has_guesses()), |schedule| schedule.calendar().in_words(added));
        let message = format!("\"{second}\" waits for \"{first}\" by a guess, which adds {added}");
        Issue::new(Severity::Info, IssueCode::GuessedOrder, message)
            .about([earlier, later].map(|task| plan[task].id.clone()))
            .suggest("Does it wait? Say so in the text, or link or unlink the two.")
    };
    guesses.into_iter().take(MOST_ASKED).map(question).collect()
}

fn length_without(plan: &Plan, left_out: (TaskIx, TaskIx)) -> Millis {
    let mut finish = PerTask::filled(plan.len(), Millis::ZERO);
    for &task in plan.order() {
        let inputs = plan.waits_for(task).iter().filter(|link| (link.task, task) != left_out);
        let start = inputs.map(|link| finish[link.task]).max().unwrap_or_default();
        finish[task] = if plan.timing(task).failure_branch { start } else { start + plan[task].estimate.length() };
    }
    finish.values().copied().max().unwrap_or_default()
}
