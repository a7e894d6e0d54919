//! One run as the interface follows it: live, or at an earlier event.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use crate::plan::{Millis, TaskIx};
use crate::run::{Entry, Mode, Progress, Run, Status};
use crate::service::{HistoryFormatter, HistoryLine, OpenRun, PlayingMark, Recovery, Result, RunUpdate};

pub struct Playback {
    pub next_step: Instant,
    /// Held for as long as it plays.
    pub mark: Option<PlayingMark>,
}

pub struct Session {
    pub open: OpenRun,
    pub playback: Option<Playback>,
    /// Set by the worker once simulated steps could not be stored.
    pub(super) saving_failed: Arc<AtomicBool>,
    past: Option<Run>,
    history: Vec<HistoryLine>,
    formatter: HistoryFormatter,
    /// Both follow from the run, and are worked out when first asked for.
    forecast: OnceCell<Rc<Run>>,
    recovery: RefCell<Option<Rc<Recovery>>>,
}

impl Session {
    pub fn new(open: OpenRun) -> Self {
        let mut session = Self {
            formatter: HistoryFormatter::after(&open, 0),
            open,
            playback: None,
            saving_failed: Arc::default(),
            past: None,
            history: Vec::new(),
            forecast: OnceCell::new(),
            recovery: RefCell::new(None),
        };
        session.catch_up();
        session
    }

    fn catch_up(&mut self) {
        self.history.extend(std::iter::from_fn(|| self.formatter.next_line(&self.open)));
        self.forget_outlook();
    }

    pub fn change(&mut self, change: impl FnOnce(&mut OpenRun) -> Result<()>) -> Result<()> {
        let outcome = change(&mut self.open);
        self.catch_up();
        outcome
    }

    /// With the same run, unless this has read further.
    pub fn replace(&mut self, open: OpenRun) {
        if open.entries().len() >= self.open.entries().len() {
            self.open = open;
            self.open.set_playing(self.is_playing());
            self.catch_up();
        }
    }

    pub fn apply_update(&mut self, update: RunUpdate) -> bool {
        let changed = self.open.apply_update(update);
        if changed {
            self.catch_up();
        }
        changed
    }

    pub fn start_playing(&mut self) {
        self.playback = Some(Playback { next_step: Instant::now(), mark: None });
        self.open.set_playing(true);
    }

    /// Says whether it was playing.
    pub fn stop_playing(&mut self) -> bool {
        self.open.set_playing(false);
        self.playback.take().is_some()
    }

    /// Another process is moving it, and may die at any moment.
    pub fn is_running_elsewhere(&self) -> bool {
        self.open.status() == Status::Running && !self.open.is_playing()
    }

    pub fn forget_outlook(&mut self) {
        self.forecast.take();
        self.recovery.take();
    }

    /// The run as it is shown.
    pub fn run(&self) -> &Run {
        self.past.as_ref().unwrap_or(self.open.run())
    }

    pub fn is_in_past(&self) -> bool {
        self.past.is_some()
    }

    pub fn is_playing(&self) -> bool {
        self.playback.is_some()
    }

    pub fn is_simulated(&self) -> bool {
        self.open.mode() == Mode::Simulated
    }

    /// How many events are shown.
    pub fn position(&self) -> usize {
        self.past.as_ref().map_or(self.open.entries().len(), Run::events)
    }

    pub fn last_entry(&self) -> Option<&Entry> {
        self.open.entries().get(self.position().checked_sub(1)?)
    }

    pub fn history(&self) -> &[HistoryLine] {
        &self.history[..self.position().min(self.history.len())]
    }

    pub fn status(&self) -> Status {
        self.past.as_ref().map_or_else(|| self.open.status(), Run::status)
    }

    pub fn now(&self) -> Millis {
        self.past.as_ref().map_or_else(|| self.open.now(), Run::clock)
    }

    pub fn elapsed(&self) -> Millis {
        self.past.as_ref().map_or_else(|| self.open.elapsed(), Run::clock)
    }

    /// Shows the run after that many events; the present, if there are no more than that.
    pub fn travel(&mut self, position: usize) {
        let (entries, from) = (self.open.entries(), self.position());
        self.past = match self.past.take() {
            _ if position >= entries.len() => None,
            Some(mut past) if past.events() <= position => {
                entries[past.events()..position].iter().for_each(|entry| past.apply(entry));
                Some(past)
            }
            _ => Some(self.open.at(position)),
        };
        self.moved_from(from);
    }

    /// Keeps the forecast across events that it foresaw, since working it out again is most of a step's cost.
    fn moved_from(&mut self, from: usize) {
        let passed = &self.open.entries()[from.min(self.position())..from.max(self.position())];
        if !(passed.iter().all(|entry| entry.event.is_routine()) && self.run().is_on_course()) {
            self.forget_outlook();
        }
    }

    /// One event on: through the history, or further in a simulation.
    pub fn step(&mut self) -> bool {
        if self.is_in_past() {
            self.travel(self.position() + 1);
            return true;
        }
        let (from, stepped) = (self.position(), self.open.step());
        self.history.extend(self.formatter.next_line(&self.open));

        self.moved_from(from);
        stepped
    }

    /// The run as it would end if nothing more failed.
    pub fn forecast(&self) -> &Rc<Run> {
        self.forecast.get_or_init(|| self.run().forecast(self.now()).into())
    }

    /// The failure that waits for a choice: the preferred task's, or else the first.
    pub fn recovery(&self, preferred: Option<TaskIx>) -> Option<Rc<Recovery>> {
        let run = self.run();
        let preferred = preferred.filter(|&task| run.task(task).progress.needs_choice());
        let mut cached = self.recovery.borrow_mut();
        if cached.as_ref().is_none_or(|recovery| preferred.is_some_and(|task| task != recovery.task)) {
            *cached = Recovery::of(run, self.now(), preferred).map(Rc::new);
        }
        cached.clone()
    }

    /// The first task that only a person can move.
    pub fn needs_person(&self) -> Option<TaskIx> {
        self.run().tasks_where(Progress::needs_person).next().filter(|_| !self.run().has_ended())
    }
}
