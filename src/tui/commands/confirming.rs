//! Whatever can start a real command: the service prepares it, this shows it, and `y` commits that same value.

use super::run_form::Form;
use crate::plan::{Plan, TaskId, WorkflowId};
use crate::run::{Mode, Report, Request, ResumeOption};
use crate::service::{
    Code, CommitOutcome, Committed, Consent, Driver, Error, Intent, OpenRun, PlannedStep, PlannedTask, Prepared,
    Preview, ResolvedId, Result, RunSource, Service, Start, Steering, StepRole,
};
use crate::text;
use crate::tui::action::View;
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph};
use crate::tui::theme;
use crate::tui::widgets::{muted, plain, span};
use crate::tui::workspace::{TerminalEffect, Workspace};

#[derive(Clone)]
pub(super) struct Question {
    workflow: WorkflowId,
    title: String,
    /// What `y` does, in words.
    yes: &'static str,
    /// The whole text of the step that it is about.
    text: Vec<String>,
}

enum Answer {
    Going(Box<OpenRun>),
    NeedsTerminal(Box<Driver>),
    Changed(Box<Prepared>),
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
    let start = Start { jobs: ws.open.jobs, ..Start::new(RunSource::Stored(id)) };
    let question = Question { workflow: workflow.id, title: "Run for real?".into(), yes: "run it", text: Vec::new() };
    let earlier = move |service: &Service| {
        let last = service.runs_of(id.workflow())?.into_iter().find(|run| run.mode == Mode::Real);
        Ok((last.map(|run| run.setup.folder), service.revision_of(id)?.plan))
    };
    ws.load_overlay(earlier, move |ws, (folder, plan)| {
        let is_stepping = folder.is_none() && is_document(&plan);
        let start = Start { folder: folder.filter(|folder| folder.is_dir()), is_stepping, ..start };
        let form = Form { question, intent: Intent::Start(start), plan };
        if form.plan.parameters().is_empty() { prepare(ws, form) } else { form.open(ws) }
    })
}

/// Its commands were read from the blocks of a text that was written for people.
fn is_document(plan: &Plan) -> bool {
    let mut commands = plan.tasks().iter().filter(|task| task.span.is_some() && task.work.command().is_some());
    commands.nth(1).is_some() && ["```", "~~~", "\n#"].iter().any(|mark| plan.intention().contains(mark))
}

/// For the open run, which is real.
pub(super) fn confirm_request(ws: &mut Workspace, request: Request) -> Result<()> {
    confirm_steering(ws, request, |_| {})
}

pub(super) fn confirm_steering(ws: &mut Workspace, request: Request, adjust: impl FnOnce(&mut Steering)) -> Result<()> {
    let Some(open) = ws.open_session().map(|session| session.open.clone()) else { return Ok(()) };
    let (plan, (title, yes)) = (open.run().plan().clone(), words(open.run().plan(), &request));
    let text = match &request {
        Request::Report(task, _) => plan.find(task.as_str()).map(|task| plan[task].notes.clone()),
        Request::Approve(task) if !open.run().is_stepping() => {
            plan.find(task.as_str()).map(|task| plan[task].notes.clone())
        }
        _ => None,
    };
    let question = Question { workflow: open.workflow(), title, yes, text: text.unwrap_or_default() };
    let variables = ws.secrets.get(&open.id()).cloned().unwrap_or_default();
    let mut steering = Steering { variables, ..Steering::new(open, request) };
    adjust(&mut steering);
    prepare(ws, Form { question, intent: steering.into(), plan })
}

pub(super) fn prepare(ws: &mut Workspace, form: Form) -> Result<()> {
    let intent = form.intent.clone();
    ws.load_overlay(
        move |service| Ok(service.prepare(intent)),
        |ws, prepared| match prepared {
            Err(error) if error.missing_parameters().iter().any(|missing| form.plan.parameters().contains(missing)) => {
                form.open(ws)
            }
            Ok(prepared) if prepared.preview().is_some_and(|preview| !preview.undos_on_offer.is_empty()) => {
                offer_undo(ws, form, prepared)
            }
            prepared => ask(ws, form, prepared?, false),
        },
    )
}

fn offer_undo(ws: &mut Workspace, form: Form, prepared: Prepared) -> Result<()> {
    let failed = prepared.preview().map(|preview| text::listed(&preview.undos_on_offer, 2)).unwrap_or_default();
    let mut with_undo = form.clone();
    if let Intent::Steer(steering) = &mut with_undo.intent {
        steering.undoes_failed = true;
    }
    let items = [
        MenuItem::new("Run its undo too", |ws| prepare(ws, with_undo)).key('u'),
        MenuItem::new("Leave what it did", |ws| ask(ws, form, prepared, false)).key('l'),
    ];
    ws.open_overlay(Menu::new(format!("{} did not finish", text::clip(&failed, 50)), items))
}

fn words(plan: &Plan, request: &Request) -> (String, &'static str) {
    let name = |id: &TaskId| plan.find(id.as_str()).map_or(id.to_string(), |task| text::clip(&plan[task].label(), 40));
    let title = match request {
        Request::Approve(task) => return (format!("Approve {}?", name(task)), "approve"),
        Request::Report(task, Report::Failed(_)) => return (format!("Did {} fail?", name(task)), "it failed"),
        Request::Report(task, _) => return (format!("Is {} done?", name(task)), "it is done"),
        Request::Resume(_, ResumeOption::Rollback(to)) => format!("Roll back to {}?", plan.checkpoint_name(*to)),
        Request::Resume(Some(task), ResumeOption::Skip) => format!("Skip {} and continue?", name(task)),
        Request::Resume(Some(task), _) => format!("Retry {} for real?", name(task)),
        Request::Rerun(task) => format!("Rerun {} for real?", name(task)),
        _ => "Continue the real run?".into(),
    };
    (title, "go ahead")
}

fn ask(ws: &mut Workspace, form: Form, prepared: Prepared, is_repeated: bool) -> Result<()> {
    let Some(preview) = prepared.preview() else { return Ok(()) };
    let question = form.question.clone();
    let changed = is_repeated.then(|| "The plan or the run changed meanwhile, so nothing was started.".into());
    let lasting = text::listed(&preview.lasting_effects, 12);
    let lasting = (!lasting.is_empty()).then(|| format!("The effects of {lasting} cannot be undone."));
    let warnings = [changed, lasting].into_iter().flatten().chain(preview.cautions.clone());
    let text = question.text.iter().flat_map(|note| note.lines()).map(Paragraph::text);
    let text = text.chain((!question.text.is_empty()).then(Paragraph::default));
    let paragraphs = warnings
        .flat_map(|words: String| [Paragraph::new(0, [span(words, theme::caution())]), Paragraph::default()])
        .chain(text)
        .chain(surroundings(preview, matches!(form.intent, Intent::Start(_))))
        .chain(preview.tasks.iter().flat_map(listing));
    let page = Page::new(&question.title, paragraphs).only_once_seen();
    let changed = form.clone();
    let words = if matches!(form.intent, Intent::Start(_)) { "folder, pace, values" } else { "reason, pace, values" };
    ws.open_overlay(
        page.or_change(words, |ws| changed.show(ws)).confirm(question.yes, move |ws| commit(ws, form, prepared)),
    )
}

/// While the terminal is lent to the task. Whatever follows it goes on in the background.
pub fn run_in_foreground(ws: &mut Workspace, driver: Driver) -> Result<()> {
    let service = ws.worker.connect()?;
    let run = service.in_background(service.run_in_foreground(driver)?)?;
    // Its output is not kept, so this is the only chance to read it.
    _ = std::io::Write::write_all(&mut std::io::stderr(), b"\nPress Enter to return to pde.\n");
    _ = std::io::stdin().read_line(&mut String::new());
    ws.take_run(run);
    Ok(())
}

fn commit(ws: &mut Workspace, mut form: Form, prepared: Prepared) -> Result<()> {
    let commit = |service: &Service| match service.commit(prepared, Consent::AsShown)? {
        CommitOutcome::Committed(Committed::ToDrive(driver)) if driver.needs_terminal() => {
            Ok(Answer::NeedsTerminal(driver))
        }
        CommitOutcome::Committed(committed) => service.in_background(committed).map(|run| Answer::Going(run.into())),
        CommitOutcome::Changed(again) => Ok(Answer::Changed(again)),
    };
    let mut secrets = form.intent.variables_mut().clone();
    secrets
        .retain(|name, _| form.plan.parameters().iter().any(|parameter| parameter.secret && parameter.name == *name));
    ws.worker.ask_driver(commit, move |ws, answer| {
        let is_here = ws.open.id() == Some(form.question.workflow) && !ws.focus.typing && ws.focus.overlay.is_none();
        match answer {
            Answer::Going(run) => {
                if matches!(form.intent, Intent::Start(_)) && is_here {
                    ws.show(View::Run);
                }
                ws.secrets.insert(run.id(), secrets);
                ws.take_run(*run);
                Ok(())
            }
            Answer::NeedsTerminal(driver) => {
                ws.secrets.insert(driver.run(), secrets);
                ws.effects.push(TerminalEffect::RunInForeground(driver));
                Ok(())
            }
            Answer::Changed(again) if is_here => {
                ws.poll_all();
                ask(ws, form, *again, true)
            }
            Answer::Changed(_) => Err(Error::new(
                Code::NotConfirmed,
                "the plan or the run changed, so nothing was started",
                "Ask again, to see the commands as they are now.",
            )),
        }
    })
}

fn surroundings(preview: &Preview, starts_run: bool) -> Vec<Paragraph> {
    let jobs = preview.jobs.filter(|_| starts_run && !preview.is_stepping);
    let pace = jobs.map(|jobs| {
        format!(
            ", {} at a time ({} in the timeline changes that).",
            text::count(jobs.get(), "job"),
            crate::tui::keys::Command::MoreJobs
        )
    });
    let place = [muted(preview.lead()), plain(preview.folder()), muted(pace.unwrap_or_default())];
    let variable = |(name, value)| Paragraph::new(4, [muted("  with "), plain(format!("{name}={value}"))]);
    let how = if preview.is_stepping {
        "One step at a time: each command is shown again, and waits for you."
    } else {
        "It goes on if you quit."
    };
    let lasts = starts_run.then(|| Paragraph::new(0, [muted(how)]));
    let variables = preview.variables.iter().map(variable);
    [Paragraph::new(0, place)].into_iter().chain(variables).chain(lasts).chain([Paragraph::default()]).collect()
}

pub(super) fn listing(task: &PlannedTask) -> Vec<Paragraph> {
    // "6 Run `make`" would say the command twice.
    if let ([step @ PlannedStep { role: StepRole::Command, .. }], None) = (&task.steps[..], &task.condition)
        && let Some(lead) = task.label.strip_suffix(&format!("`{}`", step.text))
        && let [line] = &text::script_lines(&step.text)[..]
    {
        return vec![Paragraph::command([span(lead, theme::STRONG), muted("$ ")], plain(line))];
    }
    let condition = task.condition.iter().flat_map(|condition| [muted(" · "), span(condition, theme::caution())]);
    let heading = Paragraph::new(2, [span(&task.label, theme::STRONG)].into_iter().chain(condition));
    let steps = task.steps.iter().flat_map(|step| match step.role {
        role if role.is_command() => Paragraph::script(role.label(), &step.text, theme::PLAIN),
        role => {
            let labels = std::iter::once(role.label()).chain(std::iter::repeat(""));
            labels.zip(step.text.split('\n')).map(|(label, line)| Paragraph::step(label, line)).collect()
        }
    });
    std::iter::once(heading).chain(steps).collect()
}
