//! Asking a model for a plan or for a task's steps, on a thread, and showing what its answer would change.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use crate::agent::{Context, Event};
use crate::plan::{Change, Draft, Edit, Plan, PlanId, Task, TaskId};
use crate::service::{Code, Error, ModelPlanner, Result};
use crate::text;
use crate::tui::action::View;
use crate::tui::app::App;
use crate::tui::overlay::{Page, Paragraph};
use crate::tui::theme;
use crate::tui::widgets::{muted, plain, span};

const LOOK_EVERY: Duration = Duration::from_millis(100);
const SPINNER: [char; 4] = ['|', '/', '-', '\\'];

/// A question that a model is working on. Dropping it cancels the request.
pub struct Asking {
    about: String,
    latest: Option<String>,
    began: Instant,
    /// What the desk held when it was asked: an answer fits nothing else.
    asked_of: (String, Option<PlanId>),
    news: Receiver<News>,
    answer: Option<Result<Proposal>>,
    cancelled: Arc<AtomicBool>,
    pub next_look: Instant,
}

enum News {
    Progress(Event),
    Answer(Result<Proposal>),
}

enum Proposal {
    Whole(Draft),
    Steps(TaskId, Vec<Task>),
}

impl Drop for Asking {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

impl Asking {
    /// For the status line.
    pub fn words(&self) -> String {
        let elapsed = self.began.elapsed();
        let spinner = SPINNER[(elapsed.as_millis() / LOOK_EVERY.as_millis()) as usize % SPINNER.len()];
        let latest = self.latest.as_ref().map(|latest| format!(" · {latest}")).unwrap_or_default();
        format!("{spinner} The model is {} · {}s{latest}", self.about, elapsed.as_secs())
    }

    fn listen(&mut self) {
        while self.answer.is_none() {
            match self.news.try_recv() {
                Ok(News::Progress(event)) => self.latest = Some(event.into_note().words()),
                Ok(News::Answer(answer)) => self.answer = Some(answer),
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => {
                    self.answer = Some(Err(Error::new(Code::ModelFailed, "the request ended early", "Try again.")));
                }
            }
        }
    }
}

impl App {
    pub(super) fn plan_with_model(&mut self) -> Result<()> {
        self.read_text();
        let offline = self.desk.head().filter(|_| !self.has_unread_text()).cloned();
        let intention = offline.as_ref().map_or(self.editor.text(), |plan| plan.intention()).to_owned();
        crate::plan::Limit::TextBytes.check(intention.len())?;
        let planner = ModelPlanner::new(self.reader.clone(), None)?;
        self.typing = false;
        self.ask_model("planning".into(), move |cx| {
            planner.plan(&intention, offline.as_deref().map(Plan::draft), cx).map(Proposal::Whole)
        })
    }

    pub(super) fn break_down(&mut self) -> Result<()> {
        let planner = ModelPlanner::new(self.reader.clone(), None)?;
        let (plan, task) = self.edited_task()?;
        let index = crate::service::find_task(&plan, task.id.as_str())?;
        self.ask_model(format!("breaking down {}", text::clip(&task.label(), 40)), move |cx| {
            planner.steps(&plan, index, cx).map(|steps| Proposal::Steps(task.id, steps))
        })
    }

    pub(super) fn cancel_asking(&mut self) {
        self.asking = None;
        self.tell("Cancelled; the plan is as it was");
    }

    /// The editor holds text in which the offline reader found no plan.
    fn has_unread_text(&self) -> bool {
        matches!(self.desk.preview, Some(Err(_)))
    }

    fn on_the_desk(&self) -> (String, Option<PlanId>) {
        (self.editor.text().into(), self.desk.workflow.as_ref().map(|workflow| workflow.plan_id))
    }

    fn ask_model(
        &mut self,
        about: String,
        ask: impl FnOnce(&Context) -> Result<Proposal> + Send + 'static,
    ) -> Result<()> {
        let ((sender, news), cancelled) = (channel(), Arc::<AtomicBool>::default());
        let is_cancelled = cancelled.clone();
        let work = move || {
            let (stop, tell) =
                (|| is_cancelled.load(Ordering::Relaxed), |event| _ = sender.send(News::Progress(event)));
            _ = sender.send(News::Answer(ask(&Context::new().stop_when(&stop).on_event(&tell))));
        };
        let unstarted = |error| Error::new(Code::IoError, format!("cannot start the request: {error}"), "Try again.");
        std::thread::Builder::new().spawn(work).map_err(unstarted)?;
        let (began, asked_of) = (Instant::now(), self.on_the_desk());
        self.asking =
            Some(Asking { about, latest: None, began, asked_of, news, answer: None, cancelled, next_look: began });
        Ok(())
    }

    /// Takes the model's news, and says whether the screen has changed.
    pub fn answer_due(&mut self, now: Instant) -> Result<bool> {
        let Some(asking) = self.asking.as_mut().filter(|asking| asking.next_look <= now) else { return Ok(false) };
        asking.next_look = now + LOOK_EVERY;
        asking.listen();
        // An answer waits for whatever is open, so that a key meant for that cannot accept it.
        let Some(answer) = asking.answer.take_if(|_| self.overlay.is_none()) else { return Ok(true) };
        let asked_of = self.asking.take().map(|asking| asking.asked_of.clone());
        let kept = if self.has_unread_text() { "Your text is kept." } else { "The plan is as it was." };
        let proposal = answer.map_err(|error| Error { suggestion: format!("{kept} {}", error.suggestion), ..error })?;
        if asked_of != Some(self.on_the_desk()) {
            let message = "the plan changed while the model worked, so its answer no longer fits";
            return Err(Error::new(Code::InvalidState, message, "Ask again."));
        }
        self.propose(proposal).map(|()| true)
    }

    fn propose(&mut self, proposal: Proposal) -> Result<()> {
        let nothing = Arc::new(Plan::from(Draft::default()));
        let current = self.desk.head().filter(|_| !self.has_unread_text()).unwrap_or(&nothing);
        let (title, proposed) = match proposal {
            Proposal::Whole(mut draft) => {
                draft.retired_number = current.draft().highest_number();
                ("Take the model's plan?", Plan::from(draft))
            }
            Proposal::Steps(task, parts) => ("Take the model's steps?", current.edited(Edit::Split { task, parts })?),
        };
        let changes = current.changes_to(&proposed);
        if changes.is_empty() {
            self.tell("The model would change nothing");
            return Ok(());
        }
        let size = |plan: &Plan| format!("{}, {}", text::count(plan.len(), "task"), plan.duration());
        let before = if current.is_empty() { String::new() } else { format!("{} → ", size(current)) };
        let mut page = vec![Paragraph::text(format!("{before}{}", size(&proposed)))];
        if !current.is_empty() {
            page.push(Paragraph::new(0, [muted("You can undo it with u.")]));
        }
        if changes.iter().any(|change| commands(change).1.is_some()) {
            let warning = "The model wrote the commands below. None runs until you confirm a real run.";
            page.push(Paragraph::new(0, [span(warning, theme::CAUTION)]));
        }
        page.push(Paragraph::default());
        page.extend(changes.iter().flat_map(paragraphs));
        let proposed = Arc::new(proposed);
        self.open(Page::new(title, page).confirm("accept", move |app| app.accept_proposal(proposed.clone())))
    }

    fn accept_proposal(&mut self, plan: Arc<Plan>) -> Result<()> {
        if self.view == View::Library {
            self.view = View::Plan;
        }
        self.typing = false;
        if self.has_unread_text() {
            let workflow = self.service.save(plan)?;
            self.close_workflow()?;
            self.tell(format!("Stored as {}", workflow.id.short()));
            self.set_workflow(workflow);
            self.timers.keep_text = Some(Instant::now());
            return Ok(());
        }
        // The offline plan is stored first, so that there is a revision to go back to.
        if self.desk.previewed().is_some() {
            self.store_preview()?;
        }
        self.revise(plan)
    }
}

/// The command that a change takes away, and the one that it brings.
fn commands(change: &Change) -> (Option<&str>, Option<&str>) {
    match change {
        Change::Added(task) => (None, task.work.command()),
        Change::Removed(task) => (task.work.command(), None),
        Change::Changed { old, new } if old.work != new.work => (old.work.command(), new.work.command()),
        _ => (None, None),
    }
}

fn paragraphs(change: &Change) -> Vec<Paragraph> {
    let sign = match change {
        Change::Added(_) | Change::Linked(_) => span("+ ", theme::GOOD),
        Change::Removed(_) | Change::Unlinked(_) => span("- ", theme::BAD),
        Change::Changed { .. } => span("~ ", theme::CAUTION),
    };
    let (old, new) = commands(change);
    let rows = |command: Option<&str>, lead: &str, style| -> Vec<Paragraph> {
        let leads = std::iter::once(lead).chain(std::iter::repeat("        "));
        let lines = command.into_iter().flat_map(|command| command.split('\n'));
        leads.zip(lines).map(|(lead, line)| Paragraph::new(8, [muted(lead), span(line, style)])).collect()
    };
    let heading = Paragraph::new(2, [sign, plain(change.to_string())]);
    [vec![heading], rows(old, "  was $ ", theme::MUTED), rows(new, "      $ ", theme::CAUTION)].concat()
}
