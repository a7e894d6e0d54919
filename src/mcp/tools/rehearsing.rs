//! A simulation, one stage at a time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::standing::Guided;
use super::{Call, Caller, Effect, ToolResult};
use crate::mcp::answer;
use crate::mcp::arguments::invalid;
use crate::mcp::schema::ANY_ID;
use crate::plan::{Plan, StageId, TaskId, TaskIx};
use crate::run::{Fault, Mode, Phase, Progress, Request, TaskStatus};
use crate::service::{CheckpointJson, Code, Error, OpenRun, ResolvedId, Result, Service, find_task};
use crate::text;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ExecuteStage {
    #[schemars(description = ANY_ID)]
    workflow_id: String,
    /// Such as stage-south
    stage_id: String,
    /// Ids of tasks to make fail; ID:2 fails only the first 2 attempts
    #[serde(default)]
    fail: Vec<String>,
    /// Begin a new simulation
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
    fn current(&self, service: &Service, id: ResolvedId) -> Result<Option<OpenRun>> {
        let Some(open) = service.open_run(id, None)?.filter(|_| !self.restart) else { return Ok(None) };
        let (run, workflow) = (open.run(), id.workflow().short());
        match run.mode() {
            Mode::Simulated if !run.has_ended() => Ok(Some(open)),
            Mode::Simulated => {
                let is_same = self.fail.is_empty() && service.revision_of(id)?.plan_id == run.plan_id();
                Ok((is_same && *run.phase() == Phase::Completed).then_some(open))
            }
            _ if run.has_ended() => Ok(None),
            mode => Err(Error::new(
                if mode == Mode::Real { Code::RealRunReadOnly } else { Code::RunInProgress },
                format!("workflow {workflow} has an unfinished {} run, and this tool only simulates", mode.name()),
                "pde_next_tasks says where that run stands. To rehearse beside it, pass restart: true, and from then \
                 on the simulation's runId as workflowId.",
            )),
        }
    }
}

impl Call for ExecuteStage {
    const NAME: &str = "pde_execute_stage";
    const TITLE: &str = "Rehearse a stage";
    const DESCRIPTION: &str = "Simulates the plan up to a stage's checkpoint, going on from where the \
        simulation stands, and returns the stage's results and checkpoint. No work is really done.";
    const EFFECT: Effect = Effect::Adds;

    const REST: &str =
        "pde_get_status and pde_get_checkpoint give more from offset: nextOffset, and all with detail: full.";

    fn answer(self, service: &Service, _: &Caller) -> ToolResult {
        let id = service.resolve(&self.workflow_id)?;
        let mut open = match self.current(service, id)? {
            Some(open) if open.run().has_ended() => open,
            Some(mut open) => {
                let scripted =
                    service.script_simulation(&mut open, |plan| self.place(plan).and_then(|_| self.faults(plan)));
                scripted.map_err(|error| match error.code {
                    Code::InvalidState => Error::new(error.code, error, "Pass restart: true to begin afresh."),
                    _ => error,
                })?;
                open
            }
            None => {
                let workflow = service.revision_of(id)?;
                self.place(&workflow.plan)?;
                service.new_simulation(&workflow, self.faults(&workflow.plan)?)?
            }
        };
        let place = self.place(open.run().plan())?;
        // After the last checkpoint only the run's own end is left.
        let is_last = place + 1 == open.run().plan().stages().len();
        service.simulate(&mut open, |run| !is_last && run.is_saved(place))?;

        let run = open.run();
        let stage = &run.plan().stages()[self.place(run.plan())?];
        let result = |&task: &TaskIx| {
            let progress = run.task(task).progress;
            let output = (progress == Progress::Completed).then(|| service.result(&open, task)).transpose()?;
            Ok(TaskResult { task_id: run.plan()[task].id.clone(), status: progress.status(), output })
        };
        let saved = run.checkpoints().iter().rfind(|checkpoint| checkpoint.stage == stage.id && !checkpoint.superseded);
        Ok(answer::of(StageJson {
            stage_id: stage.id,
            results: stage.tasks.iter().map(result).collect::<Result<_>>()?,
            checkpoint: saved.map(|&checkpoint| service.checkpoint(&open, checkpoint)).transpose()?,
            run: Guided::new(&open),
        }))
    }
}
