//! The loop of an agent that does the work: take a task, report it, recover.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::briefing::Briefing;
use super::standing::{Guided, Others, ids, next_step};
use super::{Call, Caller, Detail, Effect, REST_OF_A_STATUS, ToolResult};
use crate::mcp::arguments::{Count, invalid};
use crate::mcp::schema::ANY_ID;
use crate::mcp::{answer, brief};
use crate::plan::{Alternative, ClaimId, Limit, Millis};
use crate::run::{Progress, Report, Request, ResumeOption};
use crate::service::{Claimant, Code, Error, OpenRun, Result, Service, WorkerReport, find_task, ready_for_work};

const TASKS_SHOWN_BY_DEFAULT: usize = 5;
const NAME_COLUMNS: usize = 60;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NextTasks {
    #[schemars(description = ANY_ID)]
    workflow_id: String,
    /// Start the tasks, so that no other agent gets them
    #[serde(default)]
    claim: bool,
    /// Default: 1 when claiming, else 5
    limit: Option<Count<50>>,
    /// Your name. The claim then has a claimId, and expires unless progress renews it
    worker: Option<String>,
    /// How long it lasts without a report. Default with a worker: 600
    lease_seconds: Option<Count<86_400>>,
}

impl Call for NextTasks {
    const NAME: &str = "pde_next_tasks";
    const TITLE: &str = "Take the next tasks";
    const DESCRIPTION: &str = "Returns the tasks that are ready, critical ones first, each with its prompt and \
        its inputs' outputs, and says what is in progress, failed or waiting. It only looks unless claim is true: \
        then the tasks returned are started and yours alone. Do them, then call pde_report_task.";
    const EFFECT: Effect = Effect::Adds;

    const REST: &str = "pde_get_plan gives whole prompts, and pde_get_checkpoint whole outputs, with detail: full.";

    fn answer(self, service: &Service, caller: &Caller) -> ToolResult {
        let id = service.resolve(&self.workflow_id)?;
        let limit = self.limit.map_or(if self.claim { 1 } else { TASKS_SHOWN_BY_DEFAULT }, |Count(limit)| limit);
        let limit = if caller.detail == Detail::Brief { limit.min(brief::FEWEST_ITEMS) } else { limit };
        let (open, offered, claims) = if self.claim {
            let worker = self.worker.map(|name| crate::text::clip(name.trim(), NAME_COLUMNS));
            let lease = self.lease_seconds.map(|Count(seconds)| Millis(seconds as u64 * 1000));
            let (open, claims) =
                service.claim(id, limit, &Claimant { worker: worker.filter(|name| !name.is_empty()), lease })?;
            if let Err(cancelled) = caller.check_not_cancelled() {
                return service.release_claims(id, &claims).and(Err(cancelled));
            }
            (open, claims.iter().map(|&(task, _)| task).collect(), claims)
        } else {
            let open = service.look_at_work(id)?;
            let mut ready = ready_for_work(open.run());
            ready.truncate(limit);
            (open, ready, Vec::new())
        };
        let run = open.run();
        let briefing =
            |(place, &task)| Briefing::new(service, &open, task, claims.get::<usize>(place).map(|(_, claim)| claim));
        let tasks = offered.iter().enumerate().map(briefing).collect::<Result<Vec<_>>>()?;
        let claimed = !claims.is_empty();
        let next = match claimed {
            true if let Some(lease) = claims[0].1.lease => format!(
                "Yours: {}. Do the work, then call pde_report_task with its claimId. Report progress within every {lease}.",
                ids(run, offered.iter().copied())
            ),
            true => format!("Yours: {}. Do the work, then call pde_report_task.", ids(run, offered.iter().copied())),
            false => next_step(&open),
        };
        let mut standing = json!({
            "workflowId": open.workflow(),
            "runId": open.is_stored().then(|| open.id()),
            "mode": open.is_stored().then(|| run.mode()),
            "status": open.status(),
            "doneTasks": run.tasks_where(Progress::is_done).count(),
            "totalTasks": run.plan().len(),
            "claimed": claimed,
            "tasks": tasks,
            "moreReady": ready_for_work(run).iter().filter(|task| !offered.contains(task)).count(),
        });
        let Others { in_progress, failed, waiting } = Others::new(&open, &offered);
        for (key, lines) in [("inProgress", in_progress), ("failed", failed), ("waiting", waiting)] {
            standing[key] = json!(lines);
        }
        standing["next"] = next.into();
        Ok(answer::of(standing))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReportTask {
    #[schemars(description = ANY_ID)]
    workflow_id: String,
    task_id: String,
    status: State,
    /// With done: the result, which later tasks receive. With failed: the reason. With progress: a line to show
    output: Option<String>,
    /// From pde_next_tasks. A report on a claim that has ended is refused
    claim_id: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Started,
    Progress,
    Done,
    Failed,
}

impl Call for ReportTask {
    const NAME: &str = "pde_report_task";
    const TITLE: &str = "Report a task";
    const DESCRIPTION: &str = "Records your work on a task and returns the run's status. started claims it, \
        and is refused if it is already claimed. progress renews your lease. After failed, the task is offered again \
        while it has attempts left.";
    const EFFECT: Effect = Effect::Adds;

    const REST: &str = REST_OF_A_STATUS;

    fn answer(self, service: &Service, _: &Caller) -> ToolResult {
        let output = self.output.as_deref();
        Limit::TextBytes.check(output.map_or(0, str::len)).map_err(|limit| {
            Error::new(Code::InputTooLarge, format!("output: {limit}"), "Report a summary, and where the rest is.")
        })?;
        let report = match self.status {
            State::Started if output.is_some_and(|output| !output.is_empty()) => {
                return Err(invalid("output", "a task that has only started has none", "Give it with done or failed."));
            }
            State::Started if self.claim_id.is_none() => Some(Report::Started),
            State::Started | State::Progress => None,
            State::Done => Some(Report::Done),
            State::Failed => Some(Report::failed_with(output)),
        };
        let id = service.resolve(&self.workflow_id)?;
        let claim = self.claim_id.map(|id| id.trim().parse::<uuid::Uuid>().map(ClaimId::from)).transpose();
        let claim =
            claim.map_err(|_| invalid("claimId", "no claim has this id", "Give it as pde_next_tasks gave it."))?;
        let (open, task) =
            service.report_from_outside(id, &WorkerReport { task: &self.task_id, report, output, claim })?;
        let mut status = Guided::new(&open);
        let id = &open.run().plan()[task].id;
        match open.run().task(task).progress {
            Progress::Running => status.next = format!("Yours: {id}. Do the work, then report it done or failed."),
            Progress::Pending => status.next = format!("{id} gets another attempt. {}", status.next),
            _ => {}
        }
        Ok(answer::of(status))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ResumeWorkflow {
    #[schemars(description = ANY_ID)]
    workflow_id: String,
    option: Choice,
    /// Default: every failed task
    task_id: Option<String>,
    /// What to try instead; default: the task's own
    alternative: Option<String>,
    /// For rollback: a checkpoint's id, a stage id or "start"; default: the latest
    checkpoint_id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Retry,
    Alternative,
    Skip,
    Rollback,
}

impl ResumeWorkflow {
    fn request(&self, open: &OpenRun) -> Result<Request> {
        let plan = open.run().plan();
        let given = |words: &Option<String>| words.clone().filter(|words| !words.trim().is_empty());
        let (how, checkpoint) = (given(&self.alternative), given(&self.checkpoint_id));
        if how.is_some() && self.option != Choice::Alternative {
            return Err(invalid("alternative", "it goes with the option alternative", "Leave one of the two out."));
        }
        if checkpoint.is_some() && self.option != Choice::Rollback {
            return Err(invalid("checkpointId", "it goes with the option rollback", "Leave one of the two out."));
        }
        Limit::TextBytes
            .check(how.as_ref().map_or(0, String::len))
            .map_err(|limit| invalid("alternative", limit, "Say it in a few words."))?;
        let option = match (self.option, checkpoint) {
            (Choice::Retry, _) => ResumeOption::Retry,
            (Choice::Alternative, _) => ResumeOption::Alternative(how.map(|title| Alternative { title, run: None })),
            (Choice::Skip, _) => ResumeOption::Skip,
            (Choice::Rollback, Some(name)) => ResumeOption::Rollback(open.find_rollback_target(&name)?),
            (Choice::Rollback, None) => {
                ResumeOption::Rollback(open.run().latest_checkpoint().map(|checkpoint| checkpoint.stage))
            }
        };
        let task = given(&self.task_id).map(|name| find_task(plan, &name)).transpose()?;
        Ok(Request::Resume(task.map(|task| plan[task].id.clone()), option))
    }
}

impl Call for ResumeWorkflow {
    const NAME: &str = "pde_resume_workflow";
    const TITLE: &str = "Recover from a failure";
    const DESCRIPTION: &str = "Goes on after a task has failed for good: retry it, try an alternative, skip \
        it, or roll back to a checkpoint, which makes all later tasks pending again. A simulation then plays to its \
        end.";
    const EFFECT: Effect = Effect::Destroys;

    const REST: &str = REST_OF_A_STATUS;

    fn answer(self, service: &Service, _: &Caller) -> ToolResult {
        let open = service.resume_from_outside(service.started_run(&self.workflow_id)?, |open| self.request(open))?;
        Ok(answer::of(Guided::new(&open)))
    }
}
