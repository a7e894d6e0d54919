//! When a job runs. GitHub calls a job skipped both where its branch was not taken and where a failure holds it, so
//! the failures further back tell the two apart.

use std::collections::BTreeSet;

use crate::plan::{Link, OnFailure, Outcome, PerTask, Plan, TaskIx};

pub struct Conditions<'a> {
    plan: &'a Plan,
    /// The tasks with a condition or an `always` link, and all after them.
    is_conditional: PerTask<bool>,
}

impl<'a> Conditions<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut is_conditional = PerTask::filled(plan.len(), false);
        for &task in plan.order() {
            let is_special =
                |link: &Link| link.condition.is_some() || plan.is_always(link) || is_conditional[link.task];
            is_conditional[task] = plan.waits_for(task).iter().any(is_special);
        }
        Self { plan, is_conditional }
    }

    /// The jobs that it needs, and its `if`, unless GitHub's usual one is right.
    pub fn of(&self, task: TaskIx, ids: &PerTask<String>) -> (BTreeSet<TaskIx>, Option<String>) {
        let (plan, inputs) = (self.plan, self.plan.waits_for(task));
        let mut needs: BTreeSet<TaskIx> = inputs.iter().map(|link| link.task).collect();
        if !self.is_conditional[task] {
            return (needs, None);
        }
        let before = plan.ancestors([task]);
        let earlier: Vec<TaskIx> = before.marked().collect();
        // What a clean-up or a recovery step follows may have failed.
        let recoveries = earlier.iter().filter(|&&other| plan.timing(task).failure_branch && !plan.is_cleanup(other));
        let links =
            recoveries.chain([&task]).flat_map(|&other| plan.waits_for(other)).filter(|link| plan.is_always(link));
        let ends: Vec<TaskIx> = links.map(|link| link.task).collect();
        let before_ends = plan.ancestors(ends.iter().copied());
        let may_fail =
            |other: TaskIx| ends.contains(&other) || before_ends[other] || is_handled_for(plan, task, &before, other);
        let result = |other: TaskIx, test: &str| format!("needs.{}.result {test}", ids[other]);
        let mut terms = vec![if plan.is_cleanup(task) { "always()".to_owned() } else { "!cancelled()".into() }];
        let holding: Vec<TaskIx> = earlier.iter().copied().filter(|&other| !may_fail(other)).collect();
        if holding.len() == earlier.len() {
            terms.push("!failure()".into());
        } else {
            terms.extend(holding.iter().map(|&other| result(other, "!= 'failure'")));
            needs.extend(&holding);
        }
        for link in inputs.iter().filter(|link| !plan.is_always(link)) {
            let may_be_skipped = plan[link.task].strategy().on_failure == OnFailure::Skip;
            let outcome = |test: &str| format!("needs.{}.outputs.outcome {test} 'skipped'", ids[link.task]);
            match link.condition {
                Some(Outcome::Success) => {
                    terms.push(result(link.task, "== 'success'"));
                    terms.extend(may_be_skipped.then(|| outcome("!=")));
                }
                Some(Outcome::Failure) if may_be_skipped => {
                    terms.push(format!("({} || {})", result(link.task, "== 'failure'"), outcome("==")))
                }
                Some(Outcome::Failure) => terms.push(result(link.task, "== 'failure'")),
                None => {}
            }
        }
        if inputs.iter().any(|link| plan.is_always(link)) {
            terms.extend((!plan.is_cleanup(task)).then(|| "failure()".into()));
        } else if inputs.iter().all(|link| link.condition.is_none()) {
            // A task is not taken if none of the tasks just before it was.
            let implied = plan.ancestors(inputs.iter().map(|link| link.task));
            let taken = inputs.iter().filter(|link| !implied[link.task]).map(|link| result(link.task, "!= 'skipped'"));
            terms.push(format!("({})", taken.collect::<Vec<_>>().join(" || ")));
        }
        (needs, Some(terms.join(" && ")))
    }
}

/// Whether a failure branch lets the task go on. `before` marks the task's ancestors.
fn is_handled_for(plan: &Plan, task: TaskIx, before: &PerTask<bool>, failed: TaskIx) -> bool {
    let leads_here = |other: TaskIx| other == task || before[other];
    let later = plan.holds_up(failed).iter().filter(|link| !plan.is_always(link));
    let handlers: Vec<TaskIx> =
        later.clone().filter(|link| link.condition == Some(Outcome::Failure)).map(|link| link.task).collect();
    if handlers.is_empty() {
        return false;
    }
    let handling = plan.descendants(handlers.iter().copied());
    let handles = |other: TaskIx| handlers.contains(&other) || handling[other];
    let is_held = later.clone().any(|link| link.condition.is_none() && leads_here(link.task) && !handles(link.task));
    !is_held && (handles(task) || plan[failed].strategy().on_failure != OnFailure::Abort)
}
