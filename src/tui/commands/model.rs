//! Asking a model for a plan, a task's steps or a change, and showing what its answer would change.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::editing::edited_task;
use crate::agent::planning::titles_so_far;
use crate::agent::{Context, Event, ModelOffer};
use crate::plan::{Change, Draft, Edit, Limit, Plan, PlanId, Task, TaskId};
use crate::service::{Code, Error, ModelPlanner, Result, about_model_offers, find_task, model_offers, remember_model};
use crate::text;
use crate::tui::action::View;
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph, Prompt};
use crate::tui::theme;
use crate::tui::widgets::{muted, plain, span};
use crate::tui::worker::Lane;
use crate::tui::workspace::{Cause, Workspace};

const FRAME_TIME: Duration = Duration::from_millis(100);
const SPINNER: [char; 4] = ['|', '/', '-', '\\'];

/// A question that a model is working on. Dropping it cancels the request.
pub struct ModelRequest {
    about: String,
    began: Instant,
    /// The typed text and the revision when it was asked: an answer fits nothing else.
    asked_of: (Option<String>, Option<PlanId>),
    shared: Arc<Progress>,
    answer: Option<Result<Proposal>>,
    /// For the status row.
    pub words: String,
    /// Of the tasks that have arrived.
    pub titles: Vec<String>,
    pub next_frame: Instant,
}

/// Shared with the thread that asks.
#[derive(Default)]
struct Progress {
    latest: Mutex<String>,
    titles: Mutex<Vec<String>>,
    warnings: Mutex<Vec<String>>,
    is_cancelled: AtomicBool,
}

enum Proposal {
    Whole(Box<Draft>),
    Steps(TaskId, Vec<Task>),
    Change(Box<Plan>),
}

#[derive(Clone)]
enum Question {
    /// The text, and the offline plan of it.
    Whole(String, Option<Arc<Plan>>),
    Steps(Arc<Plan>, TaskId),
    Change(Arc<Plan>, String),
}

impl Question {
    fn in_words(&self) -> String {
        match self {
            Self::Whole(..) => "planning".into(),
            Self::Steps(_, task) => format!("breaking down {}", task.mention()),
            Self::Change(..) => "changing the plan".into(),
        }
    }

    fn put_to(self, planner: &ModelPlanner, cx: &Context) -> Result<Proposal> {
        Ok(match self {
            Self::Whole(text, offline) => {
                Proposal::Whole(planner.plan(&text, offline.as_deref().map(Plan::draft), cx)?.into())
            }
            Self::Steps(plan, task) => {
                Proposal::Steps(task.clone(), planner.steps(&plan, find_task(&plan, task.as_str())?, cx)?)
            }
            Self::Change(plan, wish) => Proposal::Change(planner.change(&plan, &wish, cx)?.into()),
        })
    }
}

impl Drop for ModelRequest {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl ModelRequest {
    /// Says whether its words have changed.
    pub fn animate(&mut self, now: Instant) -> bool {
        if now < self.next_frame {
            return false;
        }
        let elapsed = self.began.elapsed();
        let spinner = SPINNER[(elapsed.as_millis() / FRAME_TIME.as_millis()) as usize % SPINNER.len()];
        let latest = self.shared.latest.lock().map(|latest| latest.clone()).unwrap_or_default();
        self.words = format!("{spinner} The model is {} · {}s{latest}", self.about, elapsed.as_secs());
        self.titles = self.shared.titles.lock().map(|titles| titles.clone()).unwrap_or_default();
        self.next_frame = now + FRAME_TIME;
        true
    }
}

pub(super) fn plan_with_model(ws: &mut Workspace) -> Result<()> {
    let offline = ws.open.head().filter(|_| ws.open.unread_text().is_none()).cloned();
    let intention = ws.open.unread_text().or(offline.as_deref().map(Plan::intention)).unwrap_or_default().to_owned();
    Limit::TextBytes.check(intention.len())?;
    ask(ws, Question::Whole(intention, offline))
}

pub(super) fn break_down(ws: &mut Workspace) -> Result<()> {
    let (plan, task) = edited_task(ws)?;
    ask(ws, Question::Steps(plan, task.id))
}

pub(super) fn say_what_to_change(ws: &mut Workspace) -> Result<()> {
    let (plan, _) = edited_task(ws)?;
    let help = "Such as: split the backend work in two, and put QA before the launch. You see the difference first.";
    ws.open_overlay(Prompt::new("Tell a model what to change", help, move |ws, wish| match wish {
        "" => Err(Error::new(Code::InvalidInput, "nothing was asked", "Say what to change, or press esc.")),
        wish => ask(ws, Question::Change(plan.clone(), wish.into())),
    }))
}

/// Offers what the machine has, if no model is configured.
fn ask(ws: &mut Workspace, question: Question) -> Result<()> {
    let offers = match ModelPlanner::new(ws.reader.clone(), None) {
        Err(error) if error.code == Code::NoModel => {
            Some(model_offers()).filter(|offers| !offers.is_empty()).ok_or(error)?
        }
        configured => return configured.and_then(|_| start(ws, question, None)),
    };
    let item = |(offer, key): (ModelOffer, char)| {
        let (name, destination, question) =
            (offer.name, format!("sends your text {}", offer.destination()), question.clone());
        let page = [
            Paragraph::text(format!("pde {destination}.")),
            Paragraph::default(),
            Paragraph::text(about_model_offers()),
        ];
        let confirm = Page::new(format!("Use {name}?"), page).confirm("use it", |ws| start(ws, question, Some(offer)));
        MenuItem::new(name, |ws| ws.open_overlay(confirm)).key(key).detail(destination)
    };
    ws.open_overlay(Menu::new("No model is set up yet. This machine has", offers.into_iter().zip('1'..='9').map(item)))
}

pub(super) fn cancel(ws: &mut Workspace) -> Result<()> {
    ws.model = None;
    ws.notify("Cancelled; the plan is as it was");
    Ok(())
}

fn what_is_open(ws: &Workspace) -> (Option<String>, Option<PlanId>) {
    (ws.open.typed.as_ref().map(|typed| typed.text.clone()), ws.open.workflow.as_ref().map(|open| open.plan_id))
}

fn start(ws: &mut Workspace, question: Question, chosen: Option<ModelOffer>) -> Result<()> {
    let (shared, began) = (Arc::<Progress>::default(), Instant::now());
    let (progress, reader, about) = (shared.clone(), ws.reader.clone(), question.in_words());
    ws.focus.typing = false;
    let work = move || {
        let stop = || progress.is_cancelled.load(Ordering::Relaxed);
        let note = |event: Event| {
            let (is_warning, words) = (matches!(event, Event::Warning { .. }), event.into_note().words());
            _ = progress.latest.lock().map(|mut latest| *latest = format!(" · {words}"));
            _ = progress.warnings.lock().map(|mut warnings| warnings.extend(is_warning.then_some(words)));
        };
        let show = |reply: &str| _ = progress.titles.lock().map(|mut titles| *titles = titles_so_far(reply));
        let cx = Context::new().stop_when(&stop).on_event(&note).on_text(&show);
        chosen.map_or(Ok(()), |offer| remember_model(&offer, &cx))?;
        question.put_to(&ModelPlanner::new(reader, None)?, &cx)
    };
    ws.worker.on_own_thread(Lane::Model, work, move |ws, answer| {
        if let Some(request) = ws.model.as_mut().filter(|request| request.began == began) {
            request.answer = Some(answer);
        }
        Ok(())
    })?;
    let asked_of = what_is_open(ws);
    ws.model = Some(ModelRequest {
        about,
        began,
        asked_of,
        shared,
        answer: None,
        words: String::new(),
        titles: Vec::new(),
        next_frame: began,
    });
    Ok(())
}

/// Says whether there was one. An answer waits for whatever is open, so that a key meant for that cannot accept it.
pub fn show_answer(ws: &mut Workspace) -> Result<bool> {
    let request = ws.model.as_mut().filter(|_| ws.focus.overlay.is_none());
    let Some(answer) = request.and_then(|request| request.answer.take()) else { return Ok(false) };
    let request = ws.model.take();
    let warning = request.as_ref().and_then(|request| request.shared.warnings.lock().ok()?.pop());
    let still_fits = request.is_some_and(|request| request.asked_of == what_is_open(ws));
    let kept = if ws.open.unread_text().is_some() { "Your text is kept." } else { "The plan is as it was." };
    let proposal = answer.map_err(|error| error.preceded_by(kept))?;
    if !still_fits {
        let message = "the plan changed while the model worked, so its answer no longer fits";
        return Err(Error::new(Code::InvalidState, message, "Ask again."));
    }
    propose(ws, proposal, warning).map(|()| true)
}

fn propose(ws: &mut Workspace, proposal: Proposal, warning: Option<String>) -> Result<()> {
    let nothing = Arc::new(Plan::from(Draft::default()));
    let current = ws.open.head().filter(|_| ws.open.unread_text().is_none()).unwrap_or(&nothing);
    let (title, proposed) = match proposal {
        Proposal::Whole(draft) => {
            ("Take the model's plan?", Plan::from(Draft { retired_number: current.draft().highest_number(), ..*draft }))
        }
        Proposal::Steps(task, parts) => ("Take the model's steps?", current.edited(Edit::Split { task, parts })?),
        Proposal::Change(plan) => ("Take the model's change?", *plan),
    };
    let changes = current.changes_to(&proposed);
    if changes.is_empty() {
        ws.notify("The model would change nothing");
        return Ok(());
    }
    let size = |plan: &Plan| format!("{}, {}", text::count(plan.len(), "task"), plan.duration());
    let before = if current.is_empty() { String::new() } else { format!("{} → ", size(current)) };
    let mut page = vec![Paragraph::text(format!("{before}{}", size(&proposed)))];
    if !current.is_empty() {
        page.push(Paragraph::new(0, [muted(format!("You can undo it with {}.", crate::tui::keys::Command::Undo))]));
    }
    page.extend(warning.map(|words| Paragraph::new(0, [span(text::capitalised(&words) + ".", theme::caution())])));
    if changes.iter().any(|change| change.commands().1.is_some()) {
        let warning = "The model wrote the commands below. None runs until you confirm a real run.";
        page.push(Paragraph::new(0, [span(warning, theme::caution())]));
    }
    page.push(Paragraph::default());
    page.extend(changes.iter().flat_map(paragraphs));
    ws.open_overlay(Page::new(title, page).confirm("accept", move |ws| accept(ws, proposed.into())))
}

fn accept(ws: &mut Workspace, plan: Arc<Plan>) -> Result<()> {
    ws.show(if ws.focus.view.shows_open_plan() { ws.focus.view } else { View::Plan });
    if ws.open.unread_text().is_some() {
        ws.create_workflow(plan);
        return Ok(());
    }
    // The offline plan is stored first, so that there is a revision to go back to.
    ws.store_typed()?;
    let base = ws.stored_workflow()?.plan;
    ws.change_plan(&base, plan, Cause::Edit("Accepted"))
}

fn paragraphs(change: &Change) -> Vec<Paragraph> {
    let sign = match change {
        Change::Added(_) | Change::Linked(_) => span("+ ", theme::good()),
        Change::Removed(_) | Change::Unlinked(_) => span("- ", theme::bad()),
        Change::Changed { .. } | Change::Setting(_) => span("~ ", theme::caution()),
    };
    let (old, new) = change.commands();
    let rows = |command: Option<&str>, label, style| {
        command.map(|text| Paragraph::script(label, text, style)).unwrap_or_default()
    };
    let heading = Paragraph::new(2, [sign, plain(change.to_string())]);
    [vec![heading], rows(old, "was $", theme::muted()), rows(new, "$", theme::caution())].concat()
}
