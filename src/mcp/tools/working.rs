//! The loop of an agent that does the work: take a task, report it, recover.

use serde::Deserialize;
use serde_json::json;

use super::briefing::Briefing;
use super::standing::{Guided, Others, ids, next_step};
use super::{Answer, Call};
use crate::mcp::answer;
use crate::mcp::arguments::{Count, invalid};
use crate::plan::{Alternative, Limit};
use crate::run::{Progress, Refusal, Report, Request, ResumeOption};
use crate::service::{Code, Error, Result, Service, find_rollback_target, find_task, ready_for_work};
use crate::store::Journal;

const TASKS_SHOWN_BY_DEFAULT: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NextTasks {
    workflow_id: String,
    #[serde(default)]
    claim: bool,
    limit: Option<Count<50>>,
}

impl Call for NextTasks {
    fn answer(self, service: &Service) -> Answer {
        let named = service.named(&self.workflow_id)?;
        let limit = self.limit.map(|Count(limit)| limit);
        let (journal, seen, offered) = if self.claim {
            let (journal, claimed) = service.claim(named, limit.unwrap_or(1))?;
            let seen = journal.run().status();
            (journal, seen, claimed)
        } else {
            let (journal, seen) = service.look_at_work(named)?;
            let mut ready = ready_for_work(journal.run());
            ready.truncate(limit.unwrap_or(TASKS_SHOWN_BY_DEFAULT));
            (journal, seen, ready)
        };
        let run = journal.run();
        let tasks = offered.iter().map(|&task| Briefing::new(service, &journal, task)).collect::<Result<Vec<_>>>()?;
        let claimed = self.claim && !offered.is_empty();
        let next = match claimed {
            true => format!("Yours: {}. Do the work, then call pde_report_task.", ids(run, offered.iter().copied())),
            false => next_step(&journal, seen),
        };
        let mut standing = json!({
            "workflowId": journal.record().workflow,
            "runId": journal.is_stored().then(|| journal.id()),
            "mode": journal.is_stored().then(|| run.mode()),
            "status": seen,
            "doneTasks": run.tasks_where(Progress::is_done).count(),
            "totalTasks": run.plan().len(),
            "claimed": claimed,
            "tasks": tasks,
            "moreReady": ready_for_work(run).iter().filter(|task| !offered.contains(task)).count(),
        });
        let Others { in_progress, failed, waiting } = Others::new(run, &offered);
        for (key, lines) in [("inProgress", in_progress), ("failed", failed), ("waiting", waiting)] {
            standing[key] = json!(lines);
        }
        standing["next"] = next.into();
        Ok(answer::of(standing))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReportTask {
    workflow_id: String,
    task_id: String,
    status: State,
    output: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Started,
    Done,
    Failed,
}

impl Call for ReportTask {
    fn answer(self, service: &Service) -> Answer {
        let output = self.output.as_deref();
        Limit::TextBytes.check(output.map_or(0, str::len)).map_err(|limit| {
            Error::new(Code::InputTooLarge, format!("output: {limit}"), "Report a summary, and where the rest is.")
        })?;
        let report = match self.status {
            State::Started if output.is_some_and(|output| !output.is_empty()) => {
                return Err(invalid("output", "a task that has only started has none", "Give it with done or failed."));
            }
            State::Started => Report::Started,
            State::Done => Report::Done,
            State::Failed => Report::failed_with(output),
        };
        let named = service.named(&self.workflow_id)?;
        let (journal, task) = service.report_from_outside(named, &self.task_id, &report, output).map_err(with_tools)?;
        let mut status = Guided::new(&journal);
        let id = &journal.run().plan()[task].id;
        match journal.run().task(task).progress {
            Progress::Running => status.next = format!("Yours: {id}. Do the work, then report it done or failed."),
            Progress::Pending => status.next = format!("{id} gets another attempt. {}", status.next),
            _ => {}
        }
        Ok(answer::of(status))
    }
}

fn with_tools(error: Error) -> Error {
    let suggestion = match error.code {
        _ if error == Refusal::NeedsTask.into() => "Name it in `taskId`.",
        _ if error == Refusal::Ended.into() => "To do the work again, store the plan anew with pde_submit_plan.",
        Code::InvalidState if !error.suggestion.contains("`pde ") => {
            "pde_next_tasks says what is ready, what has been claimed and what has failed."
        }
        _ => return error,
    };
    Error { suggestion: suggestion.into(), ..error }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ResumeWorkflow {
    workflow_id: String,
    option: Choice,
    task_id: Option<String>,
    alternative: Option<String>,
    checkpoint_id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Retry,
    Alternative,
    Skip,
    Rollback,
}

impl ResumeWorkflow {
    fn request(&self, journal: &Journal) -> Result<Request> {
        let plan = journal.run().plan();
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
            (Choice::Rollback, Some(name)) => ResumeOption::Rollback(find_rollback_target(journal, &name)?),
            (Choice::Rollback, None) => {
                ResumeOption::Rollback(journal.run().latest_checkpoint().map(|checkpoint| checkpoint.stage))
            }
        };
        let task = given(&self.task_id).map(|name| find_task(plan, &name)).transpose()?;
        Ok(Request::Resume(task.map(|task| plan[task].id.clone()), option))
    }
}

impl Call for ResumeWorkflow {
    fn answer(self, service: &Service) -> Answer {
        let mut journal = service.started_journal(&self.workflow_id)?;
        service.resume_from_outside(&mut journal, |journal| self.request(journal)).map_err(with_tools)?;
        Ok(answer::of(Guided::new(&journal)))
    }
}
