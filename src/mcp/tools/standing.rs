//! Where a run stands, and what an agent should do about it.

use serde::Serialize;

use crate::plan::{TaskId, TaskIx};
use crate::run::{Mode, Need, Phase, Progress, Run, Status};
use crate::service::{ClaimJson, OpenRun, StatusJson, ready_for_work};
use crate::text;

const MOST_LISTED: usize = 20;

/// The contract's status, with the next step.
#[derive(Serialize)]
pub struct Guided {
    #[serde(flatten)]
    status: StatusJson,
    pub next: String,
}

impl Guided {
    pub fn new(open: &OpenRun) -> Self {
        Self { status: StatusJson::new(open), next: next_step(open) }
    }
}

/// The tasks that are neither ready nor done, the first few of each kind.
pub struct Others {
    pub in_progress: Vec<Line>,
    pub failed: Vec<Line>,
    pub waiting: Vec<Line>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    task_id: TaskId,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    claim: Option<ClaimJson>,
}

impl Others {
    /// Pending tasks count as waiting only while nothing is on offer.
    pub fn new(open: &OpenRun, offered: &[TaskIx]) -> Self {
        let run = open.run();
        let reason = |task: TaskIx| match run.task(task).progress {
            Progress::Failed { .. } => run.task(task).failure.as_ref().map(|failure| failure.message.clone()),
            Progress::Interrupted => Some("it was interrupted".into()),
            Progress::Waiting(Need::Step) => Some("a person does this step".into()),
            Progress::Waiting(Need::Approval) | Progress::Pending => run.obstacle(task),
            _ => None,
        };
        let lines = |tasks: &mut dyn Iterator<Item = TaskIx>| {
            let line = |task: TaskIx| Line {
                task_id: run.plan()[task].id.clone(),
                description: run.plan()[task].title.clone(),
                reason: reason(task),
                claim: ClaimJson::of(open, task),
            };
            tasks.take(MOST_LISTED).map(line).collect()
        };
        let held = run.tasks_where(|progress| progress == Progress::Pending && offered.is_empty());
        Self {
            in_progress: lines(&mut run.tasks_where(is_running).filter(|task| !offered.contains(task))),
            failed: lines(&mut run.tasks_where(Progress::needs_choice)),
            waiting: lines(&mut run.tasks_where(needs_person).chain(held)),
        }
    }
}

fn is_running(progress: Progress) -> bool {
    progress == Progress::Running
}

fn needs_person(progress: Progress) -> bool {
    matches!(progress, Progress::Waiting(_))
}

pub fn ids(run: &Run, tasks: impl IntoIterator<Item = TaskIx>) -> String {
    text::listed(tasks.into_iter().map(|task| run.plan()[task].id.as_str()), 3)
}

pub fn next_step(open: &OpenRun) -> String {
    let (run, id) = (open.run(), open.workflow().short());
    let such = |test: fn(Progress) -> bool| Some(ids(run, run.tasks_where(test))).filter(|ids| !ids.is_empty());
    let choice = such(Progress::needs_choice).map(|failed| {
        format!("Failed: {failed}. Choose retry, alternative, skip or rollback with pde_resume_workflow.")
    });
    match (run.mode(), open.status()) {
        (Mode::Simulated, Status::Completed) => "The rehearsal is over. pde_next_tasks begins the work itself.".into(),
        (_, Status::Completed) => "The workflow is completed: nothing is left to do.".into(),
        (_, Status::Cancelled) => "A person cancelled the run: stop working on it.".into(),
        (Mode::Real, _) => "This is a real run, which a person steers. You can only read it.".into(),
        (Mode::Simulated, _) => choice.unwrap_or_else(|| {
            let stages = run.plan().stages().iter().enumerate();
            let open = stages.filter(|&(place, _)| !run.is_saved(place)).map(|(_, stage)| stage.id.to_string());
            format!("pde_execute_stage goes on with {}.", text::listed(open, 3))
        }),
        (Mode::Reported, _) if *run.phase() == Phase::Paused => {
            "A person paused the run. Report what you have begun, start nothing new, and ask again later.".into()
        }
        (Mode::Reported, _) => {
            let ready = Some(ids(run, ready_for_work(run))).filter(|ids| !ids.is_empty());
            let running = such(is_running).filter(|_| ready.is_none()).map(|running| {
                format!("Nothing is ready. In progress: {running}. Report what is yours, or ask again later.")
            });
            let ready = ready.map(|ready| format!("Ready: {ready}. Take one with pde_next_tasks and claim: true."));
            let approval = such(needs_person)
                .map(|tasks| format!("Waiting for approval: {tasks}. Ask a person to run `pde approve {id} TASK`."));
            [ready, running, choice, approval].into_iter().flatten().collect::<Vec<_>>().join(" ")
        }
    }
}
