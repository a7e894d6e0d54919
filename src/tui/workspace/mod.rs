//! What the parts of the interface share: the open workflow, the open runs, the focus and the worker.

mod animation;
mod arrangement;
mod dates;
mod monitor;
mod output;
mod polling;
mod runs;
mod saving;
mod session;
mod typed;
mod workflow;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use animation::{Animation, REWIND_TIME, Transition};
pub use arrangement::{Arrangement, Row, present};
pub use monitor::Section;
pub use output::OutputLog;
pub use saving::{Cause, EditHistory, PastReport};
pub use session::Session;
use typed::Typed;
pub use workflow::{OpenWorkflow, Opened, Shown};

use super::action::{Action, View};
use super::commands::{ModelRequest, Speed};
use super::overlay::{Overlay, Page, Paragraph};
use super::views::Filter;
use super::worker::{Lane, Urgency, Worker};
use crate::decompose::Reader;
use crate::plan::{Plan, RunId};
use crate::scenario::{Considered, Scenario};
use crate::service::{Driver, ErrorJson, Result, Service, Summary, Variables, Workflow};

const NOTICE_LIFE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Work,
    /// It follows other processes, so it keeps looking at the database.
    Watch {
        read_only: bool,
    },
    /// On a library of its own, with no real run and no model.
    Demo,
}

/// What only the terminal's owner can do.
pub enum TerminalEffect {
    Quit,
    Suspend,
    EditPlanFile(PlanFileEdit),
    RunInForeground(Box<Driver>),
    Copy(String),
    Notify(String),
    PlayDemo(Box<Scenario>),
}

/// A plan file's text, and the revision that it is a change to.
#[derive(Clone)]
pub struct PlanFileEdit {
    pub base: Workflow,
    pub text: String,
}

pub enum Notice {
    /// Goes by itself, at that time.
    Info(String, Instant),
    /// Stays until the next key.
    Problem(ErrorJson),
}

/// For the views, whose state is their own. Each gets every message, once the action that sent it has ended.
pub enum Message {
    Perform(Action),
    /// What is typed in the search field, for the view that is shown.
    Search(String),
    /// With the text that was typed for it and never planned.
    WorkflowClosed(Option<String>),
    /// The open workflow is at another revision.
    PlanShown(Arc<Plan>),
    /// Typed text has reached the database as this plan.
    TextStored(Arc<Plan>),
    /// Puts text in the editor as if it had been typed.
    WriteText(String),
    /// The same for text that is kept already.
    RestoreText(String),
    /// In the editor.
    SelectWords(crate::plan::Span),
    RunOpened,
    Listed(Arc<[Summary]>),
    FilterLibrary(Filter),
}

/// What has the keys.
pub struct Focus {
    pub view: View,
    pub typing: bool,
    pub overlay: Option<Overlay>,
    /// A demo's script is in charge.
    pub is_narrated: bool,
    /// The resume option that its caption is about.
    pub considered: Option<Considered>,
    /// How far a page key moves.
    pub page_rows: usize,
}

pub struct Workspace {
    pub reader: Reader,
    pub purpose: Purpose,
    pub focus: Focus,
    pub open: OpenWorkflow,
    /// The open workflow's run, and those that the Monitor lists.
    pub runs: HashMap<RunId, Session>,
    /// What was typed for the real runs of this window, so that each step does not ask again. It is never stored.
    pub secrets: HashMap<RunId, Variables>,
    pub monitor: monitor::Monitor,
    pub outputs: output::Outputs,
    pub animation: Animation,
    pub speed: Speed,
    pub model: Option<ModelRequest>,
    pub notice: Option<Notice>,
    pub worker: Worker,
    /// The plan or the run was changed or moved through, which takes a demo over.
    pub is_touched: bool,
    pub effects: Vec<TerminalEffect>,
    messages: Vec<Message>,
    polling: polling::Polling,
    dates: dates::Dates,
    arrangement: RefCell<Option<Rc<Arrangement>>>,
}

impl Workspace {
    pub fn new(worker: Worker, reader: Reader, purpose: Purpose) -> Self {
        Self {
            reader,
            purpose,
            focus: Focus {
                view: View::Plan,
                typing: false,
                overlay: None,
                is_narrated: false,
                considered: None,
                page_rows: 10,
            },
            open: OpenWorkflow::default(),
            runs: HashMap::new(),
            secrets: HashMap::new(),
            monitor: monitor::Monitor::default(),
            outputs: output::Outputs::default(),
            animation: Animation::default(),
            arrangement: RefCell::default(),
            speed: Speed::default(),
            model: None,
            notice: None,
            worker,
            is_touched: false,
            effects: Vec::new(),
            messages: Vec::new(),
            polling: polling::Polling::default(),
            dates: dates::Dates::default(),
        }
    }

    pub fn may_write(&self) -> bool {
        self.purpose != Purpose::Watch { read_only: true }
    }

    pub fn has_docked_menu(&self) -> bool {
        self.focus.overlay.as_ref().is_some_and(|overlay| overlay.docked_at().is_some())
    }

    pub fn is_watching(&self) -> bool {
        matches!(self.purpose, Purpose::Watch { .. })
    }

    /// Whether the view is shown and the editor does not have the keys.
    pub fn is_browsing(&self, view: View) -> bool {
        self.focus.view == view && !self.focus.typing
    }

    pub fn show(&mut self, view: View) {
        (self.focus.view, self.focus.typing) = (view, false);
        if view == View::Monitor {
            self.open_session_mut().into_iter().for_each(|session| session.travel(usize::MAX));
        }
        if !view.shows_open_plan() {
            self.poll_all();
        }
    }

    pub fn start_typing(&mut self) {
        (self.focus.view, self.focus.typing) = (View::Plan, true);
    }

    pub fn send(&mut self, message: Message) {
        self.messages.push(message);
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    pub fn notify(&mut self, words: impl Into<String>) {
        self.notice = Some(Notice::Info(words.into(), Instant::now() + NOTICE_LIFE));
    }

    /// Shows the error, if there is one.
    pub fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            tracing::warn!(code = ?error.code, "the interface shows an error");
            self.notice = Some(Notice::Problem(super::hints::worded(&error)));
        }
    }

    /// It cannot fail, and gives a `Result` so that an action can end with it.
    pub fn open_overlay(&mut self, overlay: impl Into<Overlay>) -> Result<()> {
        self.focus.overlay = Some(overlay.into());
        Ok(())
    }

    /// For an overlay that needs the database. A stand-in holds its place, so that it never takes the keys by
    /// surprise, and closing that drops the result.
    pub fn load_overlay<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&Service) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let asked = Instant::now();
        self.worker.submit(Urgency::Awaited, job, move |workspace, found| match workspace.take_stand_in(asked) {
            true => then(workspace, found?).map(|()| true),
            false => Ok(false),
        });
        self.open_overlay(Overlay::Loading(asked, Page::new("One moment", [Paragraph::text("Reading the database…")])))
    }

    /// The same for an overlay that takes a search or thousands of outcomes to work out.
    pub fn work_out_overlay<T: Send + 'static>(
        &mut self,
        job: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let asked = Instant::now();
        let then = move |workspace: &mut Self, found| {
            if workspace.take_stand_in(asked) { then(workspace, found) } else { Ok(()) }
        };
        self.worker.on_own_thread(Lane::Search, job, then)?;
        self.open_overlay(Overlay::Loading(asked, Page::new("One moment", [Paragraph::text("Working it out…")])))
    }

    /// `false` if it was closed meanwhile.
    fn take_stand_in(&mut self, asked: Instant) -> bool {
        self.focus.overlay.take_if(|overlay| matches!(overlay, Overlay::Loading(since, _) if *since == asked)).is_some()
    }
}
