//! What does not carry over to GitHub Actions.

use super::{APPROVAL, holds_expression, needs_person};
use crate::plan::{OnFailure, Plan, TaskIx, Work};
use crate::text;

const MOST_INPUTS: usize = 25;

pub fn warnings(plan: &Plan) -> Vec<String> {
    let about = |applies: &dyn Fn(TaskIx) -> bool, words: &str| {
        let tasks = text::listed(plan.indexes().filter(|&task| applies(task)).map(|task| plan[task].id.as_str()), 5);
        (!tasks.is_empty()).then(|| format!("{words} ({tasks})"))
    };
    let (parameters, settings) = (plan.parameters(), &plan.draft().settings);
    let has_command = |task: TaskIx| plan[task].scripts().next().is_some();
    let shares_files = plan.indexes().filter(|&task| has_command(task)).nth(1).is_some();
    let is_chain = plan.order().windows(2).all(|pair| plan.waits_for(pair[1]).iter().any(|link| link.task == pair[0]));
    let mut owners = std::collections::HashSet::new();
    let is_limited = |task: TaskIx| {
        !plan.excludes(task).is_empty() || plan[task].instance.as_ref().is_some_and(|each| each.at_once.is_some())
    };
    let shares_owner = plan.tasks().iter().filter_map(|task| task.owner.as_ref()).any(|owner| !owners.insert(owner));
    let secrets = text::listed(parameters.iter().filter(|parameter| parameter.secret).map(|secret| &secret.name), 8);
    let left_out =
        text::listed(parameters.iter().filter(|parameter| holds_expression(parameter)).map(|known| &known.name), 8);
    let reads_again =
        |task: TaskIx| plan[task].scripts().any(|script| parameters.iter().any(|known| known.is_read_again_by(script)));
    let has_person_instead = |task: TaskIx| {
        plan[task].strategy().on_failure == OnFailure::Alternative
            && plan[task].alternative.as_ref().is_some_and(|other| other.run.is_none())
    };
    let found = [
        shares_files.then(|| {
            "each job starts from a fresh checkout, so files are not shared; only the first 64 KiB of a task's output reach later tasks".into()
        }),
        (shares_files && settings.shared_shell).then(|| "a folder or a variable that one step sets does not reach the next".into()),
        about(&|task| needs_person(plan, task), &format!("nobody is asked unless you give the GitHub environment \"{APPROVAL}\" required reviewers")),
        (!secrets.is_empty()).then(|| format!("add {secrets} to the repository's secrets")),
        (!is_chain).then(|| "jobs that do not wait for each other run at once, and go on when another fails".into()),
        about(&is_limited, "not_with and at_once are not kept"),
        (shares_owner && !is_chain).then(|| "one owner's tasks may run at once".into()),
        about(&|task| plan[task].undo.is_some() || plan[task].checkpoint.is_some(), "there are no checkpoints and no rollback, so no undo runs"),
        about(&|task| matches!(plan[task].work, Work::Agent(_)), "an agent's job fails, as only pde runs agents"),
        about(&has_person_instead, "an alternative that is for a person is not tried"),
        about(&|task| plan.commands_of(task).queue.is_some(), "every job runs on ubuntu-latest, whatever its queue"),
        about(&|task| plan[task].scripts().any(|script| script.contains("PDE_PROMPT_FILE")), "$PDE_PROMPT_FILE is not set"),
        about(&reads_again, "an input is handed to another shell, and nothing checks it first"),
        about(&|task| plan.timeout_of(task).is_some_and(|limit| limit > crate::plan::Millis::HOUR.times(6)), "GitHub ends a job after six hours"),
        (!left_out.is_empty()).then(|| format!("the default and the choices of {left_out} are left out, as they look like an expression")),
        (parameters.iter().filter(|parameter| !parameter.secret).count() > MOST_INPUTS)
            .then(|| format!("GitHub takes at most {MOST_INPUTS} inputs")),
    ];
    found.into_iter().flatten().collect()
}
