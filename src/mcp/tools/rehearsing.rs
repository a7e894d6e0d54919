//! A simulation, one stage at a time.

use serde::{Deserialize, Serialize};

use super::standing::Guided;
use super::{Answer, Call};
use crate::mcp::answer;
use crate::mcp::arguments::invalid;
use crate::plan::{Plan, StageId, TaskId, TaskIx};
use crate::run::{Fault, Mode, Phase, Progress, Request, TaskStatus};
use crate::service::{CheckpointJson, Code, Error, Result, Service, Start, find_task};
use crate::store::{Journal, ResolvedId};
use crate::text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ExecuteStage {
    workflow_id: String,
    stage_id: String,
    #[serde(default)]
    fail: Vec<String>,
    #[serde(default)]
    restart: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StageJson {
    stage_id: StageId,
    results: Vec<TaskResult>,
    /// Null where a failure stopped the simulation short of it.
    checkpoint: Option<CheckpointJson>,
    #[serde(flatten)]
    run: Guided,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskResult {
    task_id: TaskId,
    status: TaskStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
}

impl ExecuteStage {
    /// The stage's place in the plan.
    fn place(&self, plan: &Plan) -> Result<usize> {
        let wanted = self.stage_id.parse::<StageId>().ok();
        plan.stages().iter().position(|stage| Some(stage.id) == wanted).ok_or_else(|| {
            let stages = text::listed(plan.stages().iter().map(|stage| stage.id.to_string()), 8);
            let problem = format!("the plan has no stage \"{}\"", text::clip(&self.stage_id, 60));
            invalid("stageId", problem, format!("Its stages are {stages}."))
        })
    }

    fn faults(&self, plan: &Plan) -> Result<Vec<Request>> {
        let fault = |written: &String| {
            let (task, fault) = match plan.named(written) {
                Some(_) => (written.clone(), Fault::Always),
                None => Fault::for_task(written)
                    .map_err(|problem| invalid("fail", text::clip(&problem, 200), "Write TASK or TASK:TIMES."))?,
            };
            Ok(Request::SetFault(plan[find_task(plan, &task)?].id.clone(), Some(fault)))
        };
        self.fail.iter().map(fault).collect()
    }

    /// The simulation to go on with, if there is one.
    fn current(&self, service: &Service, named: ResolvedId) -> Result<Option<Journal>> {
        let Some(journal) = service.journal(named, None)?.filter(|_| !self.restart) else { return Ok(None) };
        let (run, id) = (journal.run(), named.workflow().short());
        match run.mode() {
            Mode::Simulated if !run.has_ended() => Ok(Some(journal)),
            Mode::Simulated => {
                let is_same = self.fail.is_empty() && service.revision_of(named)?.plan_id == run.plan_id();
                Ok((is_same && *run.phase() == Phase::Completed).then_some(journal))
            }
            _ if run.has_ended() => Ok(None),
            mode => Err(Error::new(
                if mode == Mode::Real { Code::RealRunReadOnly } else { Code::RunInProgress },
                format!("workflow {id} has an unfinished {} run, and this tool only simulates", mode.name()),
                "pde_next_tasks says where that run stands. To rehearse beside it, pass restart: true, and from then \
                 on the simulation's runId as workflowId.",
            )),
        }
    }
}

impl Call for ExecuteStage {
    fn answer(self, service: &Service) -> Answer {
        let named = service.named(&self.workflow_id)?;
        let mut journal = match self.current(service, named)? {
            Some(journal) if journal.run().has_ended() => journal,
            Some(mut journal) => {
                let revise = service.newer_revision(&journal)?;
                let plan = if let Some(Request::Revise(_, plan)) = &revise { plan } else { journal.run().plan() };
                self.place(plan)?;
                let faults = self.faults(plan)?;
                let requests: Vec<Request> = revise.into_iter().chain(faults).collect();
                service.steer(&mut journal, &requests.into()).map_err(|error| match error.code {
                    Code::InvalidState => Error { suggestion: "Pass restart: true to begin afresh.".into(), ..error },
                    _ => error,
                })?;
                journal
            }
            None => {
                let workflow = service.revision_of(named)?;
                self.place(&workflow.plan)?;
                let start = Start { requests: self.faults(&workflow.plan)?, ..Start::default() };
                service.prepare(&workflow, Mode::Simulated, start)?
            }
        };
        let place = self.place(journal.run().plan())?;
        // After the last checkpoint only the run's own end is left.
        let is_last = place + 1 == journal.run().plan().stages().len();
        service.simulate(&mut journal, |run| !is_last && run.is_saved(place))?;

        let run = journal.run();
        let stage = &run.plan().stages()[self.place(run.plan())?];
        let result = |&task: &TaskIx| {
            let progress = run.task(task).progress;
            let output = (progress == Progress::Completed).then(|| service.result(&journal, run, task)).transpose()?;
            Ok(TaskResult { task_id: run.plan()[task].id.clone(), status: progress.status(), output })
        };
        let saved = run.checkpoints().iter().rfind(|checkpoint| checkpoint.stage == stage.id && !checkpoint.superseded);
        Ok(answer::of(StageJson {
            stage_id: stage.id,
            results: stage.tasks.iter().map(result).collect::<Result<_>>()?,
            checkpoint: saved.map(|&checkpoint| service.checkpoint(&journal, checkpoint)).transpose()?,
            run: Guided::new(&journal),
        }))
    }
}
