//! Whatever can start a real command: the service prepares it, this shows it, and `y` commits that same value.

use crate::plan::{Plan, TaskId, WorkflowId};
use crate::run::{Report, Request, ResumeOption, checkpoint_name};
use crate::service::{
    Code, CommitOutcome, Consent, Error, Intent, PlannedStep, PlannedTask, Prepared, Preview, ResolvedId, Result,
    RunSource, Service, Start, StepRole,
};
use crate::text;
use crate::tui::action::View;
use crate::tui::overlay::{Page, Paragraph};
use crate::tui::theme;
use crate::tui::widgets::{muted, plain, span};
use crate::tui::workspace::Workspace;

#[derive(Clone)]
struct Question {
    workflow: WorkflowId,
    title: String,
    /// What `y` does, in words.
    yes: &'static str,
    starts_run: bool,
}

pub(super) fn run_for_real(ws: &mut Workspace) -> Result<()> {
    let (workflow, stored) = (ws.stored_workflow()?, &ws.open.stored);
    let is_earlier_revision =
        stored.unanswered == 0 && stored.unseen.is_none() && stored.latest != Some(workflow.plan_id);
    let id = if is_earlier_revision {
        ResolvedId::Plan(workflow.id, workflow.plan_id)
    } else {
        ResolvedId::Workflow(workflow.id)
    };
    let start = Start { source: RunSource::Stored(id), jobs: ws.open.jobs, variables: Default::default() };
    let question = Question { workflow: workflow.id, title: "Run for real?".into(), yes: "run it", starts_run: true };
    ws.load_overlay(|service| service.prepare(Intent::Start(start)), |ws, prepared| ask(ws, question, prepared, false))
}

/// For the open run, which is real.
pub(super) fn confirm_request(ws: &mut Workspace, request: Request) -> Result<()> {
    let Some(open) = ws.open_session().map(|session| &session.open) else { return Ok(()) };
    let (id, (title, yes)) = (open.id(), words(open.run().plan(), &request));
    let question = Question { workflow: open.workflow(), title, yes, starts_run: false };
    let prepare = move |service: &Service| service.prepare(Intent::steer(service.run(id)?, request));
    ws.load_overlay(prepare, |ws, prepared| ask(ws, question, prepared, false))
}

fn words(plan: &Plan, request: &Request) -> (String, &'static str) {
    let name = |id: &TaskId| plan.find(id.as_str()).map_or(id.to_string(), |task| text::clip(&plan[task].label(), 40));
    let title = match request {
        Request::Approve(task) => return (format!("Approve {}?", name(task)), "approve"),
        Request::Report(task, Report::Failed(_)) => return (format!("Did {} fail?", name(task)), "it failed"),
        Request::Report(task, _) => return (format!("Is {} done?", name(task)), "it is done"),
        Request::Resume(_, ResumeOption::Rollback(to)) => format!("Roll back to {}?", checkpoint_name(*to)),
        Request::Resume(Some(task), ResumeOption::Skip) => format!("Skip {} and continue?", name(task)),
        Request::Resume(Some(task), _) => format!("Retry {} for real?", name(task)),
        Request::Rerun(task) => format!("Rerun {} for real?", name(task)),
        _ => "Continue the real run?".into(),
    };
    (title, "go ahead")
}

fn ask(ws: &mut Workspace, question: Question, prepared: Prepared, is_repeated: bool) -> Result<()> {
    let Some(preview) = prepared.preview() else { return Ok(()) };
    let changed = is_repeated.then(|| "The plan or the run changed meanwhile, so nothing was started.".into());
    let lasting = text::listed(&preview.lasting_effects, 12);
    let lasting = (!lasting.is_empty()).then(|| format!("The effects of {lasting} cannot be undone."));
    let warnings = [changed, lasting].into_iter().flatten();
    let paragraphs = warnings
        .flat_map(|words: String| [Paragraph::new(0, [span(words, theme::CAUTION)]), Paragraph::default()])
        .chain(surroundings(preview, question.starts_run))
        .chain(preview.tasks.iter().flat_map(listing));
    let page = Page::new(&question.title, paragraphs).only_once_seen();
    ws.open_overlay(page.confirm(question.yes, move |ws| commit(ws, question, prepared)))
}

fn commit(ws: &mut Workspace, question: Question, prepared: Prepared) -> Result<()> {
    let commit = |service: &Service| match service.commit(prepared, Consent::AsShown)? {
        CommitOutcome::Committed(committed) => service.in_background(committed).map(Ok),
        CommitOutcome::Changed(again) => Ok(Err(again)),
    };
    ws.worker.ask_driver(commit, move |ws, answer| {
        let is_here = ws.open.id() == Some(question.workflow) && !ws.focus.typing && ws.focus.overlay.is_none();
        match answer {
            Ok(run) => {
                if question.starts_run && is_here {
                    ws.show(View::Run);
                }
                ws.take_run(run);
                Ok(())
            }
            Err(again) if is_here => {
                ws.poll_all();
                ask(ws, question, *again, true)
            }
            Err(_) => Err(Error::new(
                Code::NotConfirmed,
                "the plan or the run changed, so nothing was started",
                "Ask again, to see the commands as they are now.",
            )),
        }
    })
}

fn surroundings(preview: &Preview, starts_run: bool) -> Vec<Paragraph> {
    let jobs = preview.jobs.filter(|_| starts_run);
    let pace =
        jobs.map(|jobs| format!(", {} at a time (J in the timeline changes that).", text::count(jobs.get(), "job")));
    let place = [muted(preview.lead()), plain(preview.folder.to_string_lossy()), muted(pace.unwrap_or_default())];
    let variable = |(name, value)| Paragraph::new(4, [muted("  with "), plain(format!("{name}={value}"))]);
    let lasts = starts_run.then(|| Paragraph::new(0, [muted("It goes on if you quit.")]));
    let variables = preview.variables.iter().map(variable);
    [Paragraph::new(0, place)].into_iter().chain(variables).chain(lasts).chain([Paragraph::default()]).collect()
}

fn listing(task: &PlannedTask) -> Vec<Paragraph> {
    // "6 Run `make`" would say the command twice.
    if let ([step @ PlannedStep { role: StepRole::Command, .. }], None) = (&task.steps[..], &task.condition)
        && let Some(lead) = task.label.strip_suffix(&format!("`{}`", step.text))
        && let [line] = &text::script_lines(&step.text)[..]
    {
        return vec![Paragraph::command([span(lead, theme::STRONG), muted("$ ")], plain(line))];
    }
    let condition = task.condition.iter().flat_map(|condition| [muted(" · "), span(condition, theme::CAUTION)]);
    let heading = Paragraph::new(2, [span(&task.label, theme::STRONG)].into_iter().chain(condition));
    let steps = task.steps.iter().flat_map(|step| match step.role {
        StepRole::Waits | StepRole::Passes | StepRole::Agent | StepRole::Shell => {
            vec![Paragraph::step(step.role.label(), &step.text)]
        }
        _ => Paragraph::script(step.role.label(), &step.text, theme::PLAIN),
    });
    std::iter::once(heading).chain(steps).collect()
}
