//! The interface's state, and the passing of time.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use super::action::{Action, View};
use super::demo::Demo;
use super::desk::{OpenWorkflow, Shown};
use super::editor::Editor;
use super::graph::GraphView;
use super::output::OutputLog;
use super::overlay::Overlay;
use super::session::Session;
use super::views::{Library, Timeline};
use super::widgets::Scroll;
use crate::decompose::Reader;
use crate::plan::TaskIx;
use crate::scenario::Scenario;
use crate::service::{Error, Result, Service};

const NOTICE_LIFE: Duration = Duration::from_secs(5);

/// What only the terminal's owner can do.
pub enum TerminalEffect {
    Quit,
    Suspend,
    EditPlanFile(String),
    Copy(String),
    Notify(String),
    PlayDemo(Box<Scenario>),
}

pub enum Notice {
    /// Goes by itself.
    News(String, Instant),
    /// Stays until the next key.
    Problem(Error),
}

/// What a click on part of the last frame means.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Action(Action),
    Task(TaskIx),
    Editor,
    Example(usize),
    Graph,
    Workflow(usize),
    /// The strip of the run's events.
    Strip,
}

/// Work that is put off until a pause in the typing, or done at intervals.
#[derive(Default)]
pub struct Timers {
    pub read_text: Option<Instant>,
    pub keep_text: Option<Instant>,
    pub poll: Option<Instant>,
}

pub struct App {
    pub service: Service,
    pub reader: Reader,
    pub read_only: bool,
    /// Opened to follow other processes, so it keeps looking at the database.
    pub watching: bool,
    /// The database's version, and the second of the run's clock, when they were last looked at.
    pub observed: (i64, u64),

    pub view: View,
    pub typing: bool,
    pub editor: Editor,
    pub desk: OpenWorkflow,
    pub search: String,
    /// The selection goes wherever the run's latest event is, until the person moves it.
    pub follow_run: bool,
    pub speed: usize,
    /// For the timeline and for new simulations.
    pub jobs: Option<NonZeroUsize>,

    pub list_scroll: Scroll,
    pub graph: GraphView,
    pub timeline: Timeline,
    pub library: Library,
    pub output: OutputLog,
    pub overlay: Option<Overlay>,
    pub notice: Option<Notice>,
    pub demo: Option<Demo>,
    pub asking: Option<super::actions::Asking>,
    /// A plan file that did not parse, kept so that the next edit goes on from it.
    pub unparsed_plan_file: Option<String>,

    pub targets: Vec<(Rect, Target)>,
    pub page_rows: usize,
    pub dragged_from: Option<ratatui::layout::Position>,
    pub timers: Timers,
    pub errands: Vec<TerminalEffect>,
}

impl App {
    pub fn new(service: Service, reader: Reader) -> Result<Self> {
        let summaries = service.list()?;
        let mut known = std::collections::HashSet::new();
        let history =
            summaries.iter().map(|summary| &summary.intention).filter(|text| known.insert(*text)).cloned().collect();
        Ok(Self {
            observed: (service.version()?, 0),
            service,
            reader,
            read_only: false,
            watching: false,
            view: View::Plan,
            typing: false,
            editor: Editor::new(history),
            desk: OpenWorkflow::default(),
            search: String::new(),
            follow_run: true,
            speed: super::actions::USUAL_SPEED,
            jobs: None,
            list_scroll: Scroll::default(),
            graph: GraphView::default(),
            timeline: Timeline::default(),
            library: Library::new(summaries),
            output: OutputLog::default(),
            overlay: None,
            notice: None,
            demo: None,
            asking: None,
            unparsed_plan_file: None,
            targets: Vec::new(),
            page_rows: 10,
            dragged_from: None,
            timers: Timers::default(),
            errands: Vec::new(),
        })
    }

    pub fn shown(&self) -> Option<Shown<'_>> {
        self.desk.shown(self.view, &self.search)
    }

    pub fn session(&self) -> Option<&Session> {
        self.desk.session_in(self.view)
    }

    pub fn tell(&mut self, news: impl Into<String>) {
        self.notice = Some(Notice::News(news.into(), Instant::now() + NOTICE_LIFE));
    }

    /// Shows the error, if there is one.
    pub fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.notice = Some(Notice::Problem(error));
        }
    }

    /// When something is due without a key being pressed. `None` lets the process sleep.
    pub fn next_deadline(&self) -> Option<Instant> {
        let notice = match self.notice {
            Some(Notice::News(_, until)) => Some(until),
            _ => None,
        };
        let playback = self.desk.session.as_ref().and_then(|session| Some(session.playback.as_ref()?.next_step));
        let demo = self.demo.as_ref().and_then(|demo| demo.next_cue);
        let Timers { read_text, keep_text, poll } = self.timers;
        let model = self.asking.as_ref().map(|asking| asking.next_look);
        [notice, playback, demo, model, read_text, keep_text, poll].into_iter().flatten().min()
    }

    /// Does whatever is due, and says whether the screen may have changed.
    pub fn tick(&mut self, now: Instant) -> bool {
        let due = |timer: &mut Option<Instant>| timer.take_if(|at| *at <= now).is_some();
        let mut changed =
            self.notice.take_if(|notice| matches!(notice, Notice::News(_, until) if *until <= now)).is_some();
        if due(&mut self.timers.read_text) {
            self.read_text();
            changed = true;
        }
        if self.timers.keep_text.is_some_and(|at| at <= now) {
            self.keep_text();
        }
        let mut outcomes = vec![self.play_due(now), self.cue_due(now), self.answer_due(now)];
        if due(&mut self.timers.poll) {
            outcomes.push(self.poll());
        }
        for outcome in outcomes {
            changed |= *outcome.as_ref().unwrap_or(&true);
            self.report(outcome.map(drop));
        }
        changed
    }

    /// Work that need not delay a frame: storing simulated events, and deciding when to look at the database again.
    pub fn after_frame(&mut self) -> Result<()> {
        if self.timers.poll.is_none() {
            self.timers.poll = self.poll_interval().map(|interval| Instant::now() + interval);
        }
        self.save_steps()
    }
}
