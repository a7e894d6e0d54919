//! When a job runs. GitHub calls a job skipped both where its branch was not taken and where a failure holds it, so
//! the failures further back tell the two apart.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::plan::{Link, OnFailure, Outcome, PerTask, Plan, TaskIx};

pub struct Conditions<'a> {
    plan: &'a Plan,
    /// The tasks with a condition or an `always` link, and all after them.
    is_conditional: PerTask<bool>,
    /// The tasks after one that has a failure branch, or after a step of a recovery.
    follows_handling: PerTask<bool>,
    /// The tasks in no branch, whose job is skipped only where a failure holds it.
    is_always_taken: PerTask<bool>,
}

impl<'a> Conditions<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut is_conditional = PerTask::filled(plan.len(), false);
        let (mut follows_handling, mut is_always_taken) = (is_conditional.clone(), is_conditional.clone());
        let is_handled: PerTask<bool> =
            plan.indexes().map(|task| plan.failure_handlers(task).next().is_some()).collect();
        for &task in plan.order() {
            let is_recovery = |link: &Link| plan.is_always(link) && link.condition.is_some();
            let is_handling = |link: &Link| is_handled[link.task] || is_recovery(link) || follows_handling[link.task];
            follows_handling[task] = plan.waits_for(task).iter().any(is_handling);
            let is_special =
                |link: &Link| link.condition.is_some() || plan.is_always(link) || is_conditional[link.task];
            is_conditional[task] = plan.waits_for(task).iter().any(is_special);
            is_always_taken[task] = plan.waits_for(task).iter().all(|link| link.condition.is_none())
                && !plan.waits_only_for(task, |input| !is_always_taken[input]);
        }
        Self { plan, is_conditional, follows_handling, is_always_taken }
    }

    /// The jobs that it needs, and its `if`, unless GitHub's usual one is right.
    pub fn of(&self, task: TaskIx, ids: &PerTask<String>) -> (BTreeSet<TaskIx>, Option<String>) {
        let (plan, inputs) = (self.plan, self.plan.waits_for(task));
        let mut needs: BTreeSet<TaskIx> = inputs.iter().map(|link| link.task).collect();
        if !self.is_conditional[task] {
            return (needs, None);
        }
        let result = |other: TaskIx, test: &str| format!("needs.{}.result {test}", ids[other]);
        let mut terms = vec![if plan.is_cleanup(task) { "always()".to_owned() } else { "!cancelled()".into() }];
        if !self.follows_handling[task] && !plan.is_cleanup(task) {
            terms.push("!failure()".into());
        } else {
            let (holding, must_have_run) = holding(plan, task, &self.is_always_taken);
            terms.extend(must_have_run.map(|other| result(other, "!= 'skipped'")));
            needs.extend(must_have_run);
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
            let taken = plan.nearest_inputs(task).into_iter().map(|input| result(input, "!= 'skipped'"));
            terms.push(format!("({})", taken.collect::<Vec<_>>().join(" || ")));
        }
        (needs, Some(terms.join(" && ")))
    }
}

/// The earlier tasks whose failure holds this one.
///
/// The search ends at a task that every path passes: its job has tested those before it. Where this task could start
/// although that job was skipped, as after a clean-up, that task is returned too, and must have run.
fn holding(plan: &Plan, task: TaskIx, is_always_taken: &PerTask<bool>) -> (BTreeSet<TaskIx>, Option<TaskIx>) {
    let (mut holding, mut leads_here) = (BTreeSet::new(), HashSet::new());
    // By rank, whether the task may fail: what a clean-up or a recovery step follows may.
    let mut pending = BTreeMap::from([(plan.rank(task), false)]);
    let (mut open, mut is_only_way) = (1, true);
    while open > 0
        && let Some((rank, may_fail)) = pending.pop_last()
    {
        let (other, inputs) = (plan.order()[rank], plan.waits_for(plan.order()[rank]));
        open -= usize::from(!may_fail);
        if other != task && !may_fail && !is_handled_for(plan, task, &leads_here, other) {
            holding.insert(other);
        }
        if other != task && pending.is_empty() && !plan.is_cleanup(other) && (is_only_way || is_always_taken[other]) {
            return (holding, (!is_only_way).then_some(other));
        }
        leads_here.insert(other);
        is_only_way &= !inputs.is_empty() && !inputs.iter().any(|link| plan.is_always(link));
        let excuses = other == task || plan.timing(task).failure_branch && !plan.is_cleanup(other);
        for link in inputs {
            let before = pending.get(&plan.rank(link.task)).copied();
            let may_fail = may_fail || excuses && plan.is_always(link) || before == Some(true);
            pending.insert(plan.rank(link.task), may_fail);
            open = open + usize::from(!may_fail) - usize::from(before == Some(false));
        }
    }
    (holding, None)
}

/// Whether a failure branch lets the task go on. `leads_here` has the task and its ancestors that come after `failed`.
fn is_handled_for(plan: &Plan, task: TaskIx, leads_here: &HashSet<TaskIx>, failed: TaskIx) -> bool {
    let handlers = plan.failure_handlers(failed);
    let handles =
        |other: TaskIx| handlers.clone().any(|handler| handler == other) || plan.leads_to(handlers.clone(), other);
    let holds = |link: &Link| {
        link.condition.is_none() && !plan.is_always(link) && leads_here.contains(&link.task) && !handles(link.task)
    };
    handlers.clone().next().is_some()
        && !plan.holds_up(failed).iter().any(holds)
        && (plan[failed].strategy().on_failure != OnFailure::Abort || handles(task))
}
