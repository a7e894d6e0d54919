//! What a scenario says should hold, and how that is checked.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::plan::{Issue, IssueCode, Millis, Plan, Severity, StageId, TaskIx};
use crate::run::{Progress, Run, Status, TaskStatus};

/// Whatever is left out is not checked. Tasks go by their short ids.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    tasks: Option<usize>,
    /// Every ordering edge, as "earlier -> later".
    edges: Option<BTreeSet<String>>,
    stages: Option<Vec<StageId>>,
    #[serde(default)]
    execution: BTreeMap<StageId, String>,
    critical_path: Option<Vec<String>>,
    parallelizable: Option<usize>,
    has_cycles: Option<bool>,
    valid: Option<bool>,
    #[serde(default)]
    issues: Vec<ExpectedIssue>,
    status: Option<Status>,
    #[serde(default)]
    task_status: BTreeMap<String, TaskStatus>,
    #[serde(default)]
    attempts: BTreeMap<String, usize>,
    /// Those that are not superseded.
    checkpoints: Option<Vec<StageId>>,
    resume_options: Option<Vec<String>>,
    elapsed: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedIssue {
    severity: Severity,
    code: IssueCode,
    /// Words that its message holds.
    #[serde(default)]
    says: Vec<String>,
}

impl ExpectedIssue {
    fn describes(&self, issue: &Issue) -> bool {
        (issue.severity, issue.code) == (self.severity, self.code)
            && self.says.iter().all(|words| issue.message.contains(words))
    }
}

#[derive(Default)]
struct Surprises(Vec<String>);

impl Surprises {
    /// Compares the two as JSON, which is also how they are shown.
    fn compare<T: Serialize>(&mut self, what: &str, expected: Option<&impl Serialize>, found: impl FnOnce() -> T) {
        let Some(expected) = expected.map(|expected| serde_json::json!(expected)) else { return };
        let found = serde_json::json!(found());
        if expected != found {
            self.0.push(format!("{what}: expected {expected}, found {found}"));
        }
    }
}

impl Expect {
    /// Each expectation that does not hold, in words.
    pub fn mismatches(&self, plan: &Plan, run: Option<&Run>) -> Vec<String> {
        let mut mismatches = Surprises::default();
        self.check_plan(plan, &mut mismatches);
        self.check_run(run, &mut mismatches);
        mismatches.0
    }

    fn check_plan(&self, plan: &Plan, found: &mut Surprises) {
        let short = |task: TaskIx| plan[task].id.short();
        found.compare("tasks", self.tasks.as_ref(), || plan.len());
        found.compare("edges", self.edges.as_ref(), || {
            let open = plan.indexes().flat_map(|task| plan.waits_for(task).iter().map(move |link| (link.task, task)));
            let all = open.chain(plan.closing_edges().iter().map(|arrow| (arrow.earlier, arrow.later)));
            all.map(|(earlier, later)| format!("{} -> {}", short(earlier), short(later))).collect::<BTreeSet<_>>()
        });
        found
            .compare("stages", self.stages.as_ref(), || plan.stages().iter().map(|stage| stage.id).collect::<Vec<_>>());
        for (id, execution) in &self.execution {
            let stage = plan.stages().iter().find(|stage| stage.id == *id);
            found.compare(&format!("execution of {id}"), Some(execution), || stage.map(|stage| stage.execution));
        }
        let path = || plan.critical_path().iter().map(|&task| short(task)).collect::<Vec<_>>();
        found.compare("critical_path", self.critical_path.as_ref(), path);
        found.compare("parallelizable", self.parallelizable.as_ref(), || plan.parallelizable());
        found.compare("has_cycles", self.has_cycles.as_ref(), || !plan.cycles().is_empty());
        found.compare("valid", self.valid.as_ref(), || plan.first_error().is_none());
        for missing in self.issues.iter().filter(|wanted| !plan.issues().iter().any(|issue| wanted.describes(issue))) {
            found.compare("issues", Some(missing), || plan.issues());
        }
    }

    fn check_run(&self, run: Option<&Run>, found: &mut Surprises) {
        let state = |name: &str| run.and_then(|run| Some(run.task(run.plan().named(name)?)));
        found.compare("status", self.status.as_ref(), || run.map_or(Status::Planned, Run::status));
        for (name, status) in &self.task_status {
            found
                .compare(&format!("status of {name}"), Some(status), || state(name).map(|task| task.progress.status()));
        }
        for (name, attempts) in &self.attempts {
            found.compare(&format!("attempts of {name}"), Some(attempts), || {
                state(name).map(|task| task.attempts.len())
            });
        }
        found.compare("checkpoints", self.checkpoints.as_ref(), || {
            let standing = run.into_iter().flat_map(Run::checkpoints).filter(|checkpoint| !checkpoint.superseded);
            standing.map(|checkpoint| checkpoint.stage).collect::<Vec<_>>()
        });
        found.compare("resume_options", self.resume_options.as_ref(), || {
            let options =
                run.and_then(|run| Some(run.options(run.tasks_where(Progress::needs_choice).next()?, run.clock())));
            options.iter().flatten().map(|consequence| consequence.option.name()).collect::<Vec<_>>()
        });
        let elapsed = self.elapsed.as_ref().map(|text| text.parse().map_or_else(|_| text.clone(), Millis::exact));
        found.compare("elapsed", elapsed.as_ref(), || run.map(|run| run.clock().exact()));
    }
}
