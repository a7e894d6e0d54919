//! Finds what is wrong with a plan, and scores it.

use std::collections::HashMap;

use super::issue::Aspect;
use super::{Direction, Issue, IssueCode, OnFailure, Outcome, PerTask, Plan, Severity, TaskIx};
use crate::text;

/// A loop longer than this is spelled out by its two ends.
const LONGEST_SPELLED_LOOP: usize = 12;

pub fn issues(plan: &Plan) -> Vec<Issue> {
    let still_applies = |issue: &&Issue| issue.tasks.iter().all(|id| plan.find(id.as_str()).is_some());
    let mut issues = super::schedule::deadlines::issues(plan);
    issues.extend(plan.draft.issues.iter().filter(still_applies).cloned());
    issues.extend(cycles(plan));
    issues.extend(broken_references(plan));
    issues.extend(plan.indexes().flat_map(|task| of_task(plan, task)));
    issues.extend(repeats(plan));
    issues.extend(unchecked_deliveries(plan));
    issues.extend(super::guesses::questions(plan));
    issues.extend(empty_directions(plan));
    issues.sort_by_key(|issue| issue.severity);
    issues
}

/// 100, less 40 for each error, 15 for each warning and 5 for each note of that aspect.
pub fn score(issues: &[Issue], aspect: Aspect) -> u8 {
    let cost = |issue: &Issue| match issue.severity {
        Severity::Error => 40,
        Severity::Warning => 15,
        Severity::Info => 5,
    };
    issues.iter().filter(|issue| issue.code.aspect() == Some(aspect)).map(cost).fold(100, u8::saturating_sub)
}

impl Plan {
    /// "1 Build the client → 2 Build the server → 1 Build the client".
    pub fn spell_loop(&self, tasks: &[TaskIx]) -> String {
        let mut steps: Vec<String> =
            tasks.iter().chain(tasks.first()).map(|&task| text::clip(&self[task].label(), 60)).collect();
        if steps.len() > LONGEST_SPELLED_LOOP + 1 {
            let middle = LONGEST_SPELLED_LOOP / 2..steps.len() - LONGEST_SPELLED_LOOP / 2;
            steps.splice(middle.clone(), [format!("({} more)", middle.len())]);
        }
        steps.join(" → ")
    }
}

fn cycles(plan: &Plan) -> impl Iterator<Item = Issue> {
    plan.cycles().iter().map(|tasks| {
        let message = format!("These tasks wait for each other in a circle: {}", plan.spell_loop(tasks));
        Issue::new(Severity::Error, IssueCode::CircularDependency, message)
            .about(tasks.iter().map(|&task| plan[task].id.clone()))
            .suggest("Decide which of them goes first, and remove the order that says otherwise.")
    })
}

fn broken_references(plan: &Plan) -> Vec<Issue> {
    let mut issues = Vec::new();
    if plan.is_empty() {
        let issue = Issue::new(Severity::Error, IssueCode::PromptTooVague, "The plan has no tasks");
        issues.push(issue.suggest("Say what should be done, such as \"write the parser, then test it\"."));
    }
    for task in plan.indexes().filter(|&task| plan.find(plan[task].id.as_str()) != Some(task)) {
        let id = &plan[task].id;
        let issue = Issue::new(Severity::Error, IssueCode::DuplicateId, format!("Two tasks have the id \"{id}\""));
        issues.push(issue.about([id.clone()]).suggest("Give one of them another id."));
    }
    for edge in plan.edges() {
        for (missing, other) in [(&edge.from, &edge.to), (&edge.to, &edge.from)] {
            if plan.find(missing.as_str()).is_none() {
                let reason = text::clip(&edge.reason, 80);
                let message = format!("\"{other}\" is linked to \"{missing}\", which is not a task ({reason})");
                // Searching for a near id is slow in a large plan, so only the first few get one.
                let ids = plan.tasks().iter().map(|task| task.id.as_str()).filter(|id| *id != other.as_str());
                let suggestion = match (issues.len() < 10).then(|| text::nearest(missing.as_str(), ids)).flatten() {
                    Some(near) => format!("Did you mean \"{near}\"? If not, add the task or remove the link."),
                    None => "Add the task or remove the link.".into(),
                };
                let issue = Issue::new(Severity::Error, IssueCode::MissingDependency, message);
                issues.push(issue.about([other.clone()]).suggest(suggestion));
            }
        }
    }
    issues
}

fn of_task(plan: &Plan, index: TaskIx) -> Vec<Issue> {
    let task = &plan[index];
    let mut issues = Vec::new();
    let mut warn = |code, problem: String, suggestion: &str| {
        let issue = Issue::new(Severity::Warning, code, format!("{} {problem}", task.label()));
        issues.push(issue.about([task.id.clone()]).suggest(suggestion));
    };
    if task.strategy().on_failure == OnFailure::Alternative && task.alternative.is_none() {
        let problem = "falls back on an alternative, but has none".into();
        warn(IssueCode::MissingAlternative, problem, "Give it an alternative, or another recovery.");
    }
    if let Some(timeout) =
        plan.timeout_of(index).filter(|&limit| !task.estimate.is_guess() && limit < task.estimate.length())
    {
        let problem = format!("takes {} but times out after {timeout}", task.estimate);
        warn(IssueCode::TimeoutTooShort, problem, "Raise the timeout, or lower the estimate.");
    }
    let needs_both = |same: &&[super::Link]| {
        [Outcome::Success, Outcome::Failure].iter().all(|&when| same.iter().any(|link| link.condition == Some(when)))
    };
    if let Some(links) = plan.waits_for(index).chunk_by(|a, b| a.task == b.task).find(needs_both) {
        let problem = format!("needs {} both to succeed and to fail, so it never runs", plan[links[0].task].label());
        warn(IssueCode::UnreachableTask, problem, "Keep one of the two conditions.");
    }
    let goes_on = |script: &&str| {
        let ends_command =
            |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.ends_with(['\\', '&', '|']);
        script.lines().map(str::trim).filter(ends_command).nth(1).is_some() && !script.contains("set -e")
    };
    if plan.shell_of(index).is_none() && task.work.command().filter(goes_on).is_some() {
        let message = format!("The script of {} goes on after a command that fails", task.label());
        let issue = Issue::new(Severity::Info, IssueCode::ScriptGoesOn, message).about([task.id.clone()]);
        issues.push(issue.suggest("Give it shell = \"sh\" to stop at the first one."));
    }
    issues
}

/// Warns of the same title twice in a stage with no order between the two, which is probably a mistake.
fn repeats(plan: &Plan) -> Vec<Issue> {
    let mut issues = Vec::new();
    for group in plan.parallel_groups() {
        let mut seen = HashMap::new();
        for task in group.into_iter().filter(|&task| !plan.timing(task).failure_branch).map(|task| &plan[task]) {
            let key = (task.title.to_lowercase(), &task.owner, task.work.command());
            if let Some(first) = seen.insert(key, task).filter(|first| first.id != task.id) {
                let message = format!("{} repeats task {}", task.label(), first.id.short());
                let issue = Issue::new(Severity::Warning, IssueCode::DuplicateTask, message);
                issues.push(issue.about([task.id.clone()]).suggest("Merge them, or say how they differ."));
            }
        }
    }
    issues
}

fn unchecked_deliveries(plan: &Plan) -> Vec<Issue> {
    // Whether something made reaches the task without passing through a check.
    let mut unchecked = PerTask::filled(plan.len(), false);
    let checked = plan.descendants(plan.indexes().filter(|&task| plan[task].direction == Direction::West));
    let mut issues = Vec::new();
    for &index in plan.order() {
        let task = &plan[index];
        let inherits = plan.waits_for(index).iter().any(|link| unchecked[link.task]);
        let delivers = task.direction == Direction::North && task.hard_to_undo;
        if delivers && inherits && !checked[index] {
            let message = format!("{} is hard to undo, and nothing checks the work before it", task.label());
            let issue = Issue::new(Severity::Warning, IssueCode::UncheckedDelivery, message);
            issues.push(issue.about([task.id.clone()]).suggest("Add a test or a review before it."));
        }
        unchecked[index] = !delivers && (inherits || task.direction == Direction::South);
    }
    issues
}

fn empty_directions(plan: &Plan) -> impl Iterator<Item = Issue> {
    Direction::ALL.into_iter().filter(|&direction| !plan.is_empty() && plan.count(direction) == 0).map(|direction| {
        let question = match direction {
            Direction::East => "Is there anything to find out first?",
            Direction::South => "Is there anything to make or change?",
            Direction::West => "How will the result be checked?",
            Direction::North => "Who gets the result, or should hear of it?",
        };
        let message = format!("No task {} ({direction})", direction.work());
        Issue::new(Severity::Info, IssueCode::MissingDirection, message).suggest(question)
    })
}
