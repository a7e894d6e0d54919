//! One run as the interface follows it: live, or at an earlier event.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::animation::{Rewind, Transition};
use crate::plan::{Millis, PerTask, TaskIx};
use crate::run::{Entry, Event, Mode, Progress, Run, Status};
use crate::service::{HistoryLine, OpenRun, PlayingMark, Recovery, Replay, Result, RunUpdate};

/// A forecast takes longer for a larger plan, so it is kept for this long for each task.
const FORECAST_LIFE: Duration = Duration::from_millis(5);
/// A jump over more events than this shows no rollback on its way.
const MOST_EVENTS_ANIMATED: usize = 8;

pub struct Playback {
    pub next_step: Instant,
    /// Held for as long as it plays.
    pub mark: Option<PlayingMark>,
}

/// What one pass over the tasks finds.
#[derive(Default)]
struct Census {
    needs_person: Option<TaskIx>,
    running: Vec<TaskIx>,
    done: usize,
}

pub struct Session {
    pub open: OpenRun,
    pub playback: Option<Playback>,
    /// The way to the next event, while events are played.
    pub approach: Option<Transition>,
    pub rewind: Option<Rewind>,
    /// Set by the worker once simulated steps could not be stored.
    pub(super) saving_failed: Arc<AtomicBool>,
    replay: Replay,
    is_in_past: bool,
    /// These follow from the run, and are worked out when first asked for.
    census: OnceCell<Census>,
    forecast: OnceCell<(Instant, Rc<Run>)>,
    held: OnceCell<Option<PerTask<bool>>>,
    recovery: RefCell<Option<Rc<Recovery>>>,
}

impl Session {
    pub fn new(open: OpenRun) -> Self {
        Self {
            replay: Replay::of(&open),
            open,
            playback: None,
            approach: None,
            rewind: None,
            saving_failed: Arc::default(),
            is_in_past: false,
            census: OnceCell::new(),
            forecast: OnceCell::new(),
            held: OnceCell::new(),
            recovery: RefCell::new(None),
        }
    }

    fn catch_up(&mut self) {
        if !self.is_in_past {
            self.travel(usize::MAX);
        }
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
        self.approach = None;
        self.playback.take().is_some()
    }

    /// Another process is moving it, and may die at any moment.
    pub fn is_running_elsewhere(&self) -> bool {
        self.open.status() == Status::Running && !self.open.is_playing()
    }

    fn forget_outlook(&mut self) {
        self.forecast.take();
        self.held.take();
        self.recovery.take();
    }

    /// What lies ahead of real work changes with the clock.
    pub(super) fn let_time_pass(&mut self) {
        let life = FORECAST_LIFE * self.run().plan().len() as u32;
        if !self.is_simulated() && self.forecast.get().is_some_and(|(made, _)| made.elapsed() > life) {
            self.forecast.take();
        }
    }

    /// The run as it is shown.
    pub fn run(&self) -> &Run {
        if self.is_in_past { self.replay.run() } else { self.open.run() }
    }

    pub fn is_in_past(&self) -> bool {
        self.is_in_past
    }

    pub fn is_playing(&self) -> bool {
        self.playback.is_some()
    }

    pub fn is_simulated(&self) -> bool {
        self.open.mode() == Mode::Simulated
    }

    /// How many events are shown.
    pub fn position(&self) -> usize {
        self.replay.run().events()
    }

    pub fn last_entry(&self) -> Option<&Entry> {
        self.open.entries().get(self.position().checked_sub(1)?)
    }

    pub fn history(&self) -> &[HistoryLine] {
        self.replay.lines()
    }

    pub fn landmarks(&self) -> &[usize] {
        self.replay.landmarks()
    }

    pub fn status(&self) -> Status {
        if self.is_in_past { Run::status(self.run()) } else { self.open.status() }
    }

    pub fn now(&self) -> Millis {
        if self.is_in_past { self.run().clock() } else { self.open.now() }
    }

    pub fn elapsed(&self) -> Millis {
        if self.is_in_past { self.run().clock() } else { self.open.elapsed() }
    }

    /// Shows the run after that many events; the present, if there are no more than that.
    pub fn travel(&mut self, position: usize) {
        let from = self.position();
        self.replay.go_to(&self.open, position);
        let (entries, to) = (self.open.entries(), self.position());
        (self.is_in_past, self.approach) = (to < entries.len(), None);
        self.census.take();
        let passed = &entries[from.min(to)..from.max(to)];
        if to < from || passed.len() > MOST_EVENTS_ANIMATED {
            self.rewind = None;
        } else if passed.iter().any(|entry| entry.event == Event::RolledBack) {
            self.rewind = Rewind::after(self.run(), entries[..to].iter().map(|entry| &entry.event));
        }
        // The forecast is kept across events that it foresaw, since working it out again is most of a step's cost.
        if !(passed.iter().all(|entry| entry.event.is_routine()) && self.run().is_on_course()) {
            self.forget_outlook();
        }
    }

    /// One event on: through the history, or further in a simulation.
    pub fn step(&mut self) -> bool {
        let stepped = self.is_in_past || self.open.step();
        self.travel(self.position() + 1);
        stepped
    }

    pub fn has_just_rolled_back(&self) -> bool {
        self.last_entry().is_some_and(|entry| entry.event == Event::RolledBack)
    }

    /// The run as it would end if nothing more failed.
    pub fn forecast(&self) -> &Rc<Run> {
        // Where titles are all that there is to go by, the run as it stands is all that is shown.
        let ahead = || if self.run().has_forecast() { self.run().forecast(self.now()) } else { self.run().clone() };
        &self.forecast.get_or_init(|| (Instant::now(), ahead().into())).1
    }

    /// The failure that waits for a choice: the preferred task's, or else the first.
    pub fn recovery(&self, preferred: Option<TaskIx>) -> Option<Rc<Recovery>> {
        let run = self.run();
        if self.needs_person().is_none() && self.status() != Status::Failed {
            return None;
        }
        let preferred = preferred.filter(|&task| run.task(task).progress.needs_choice());
        let mut cached = self.recovery.borrow_mut();
        if cached.as_ref().is_none_or(|recovery| preferred.is_some_and(|task| task != recovery.task)) {
            *cached = Recovery::of(run, self.now(), preferred).map(Rc::new);
        }
        cached.clone()
    }

    /// Whether it cannot start because another task has failed.
    pub fn is_held(&self, task: TaskIx) -> bool {
        let held = || Some(self.run()).filter(|_| self.needs_person().is_some()).map(Run::held);
        self.held.get_or_init(held).as_ref().is_some_and(|held| held[task])
    }

    fn census(&self) -> &Census {
        self.census.get_or_init(|| {
            let (run, mut census) = (self.run(), Census::default());
            for task in run.plan().indexes() {
                match run.task(task).progress {
                    Progress::Running => census.running.push(task),
                    progress if progress.is_done() => census.done += 1,
                    progress if progress.needs_person() && !run.has_ended() => {
                        _ = census.needs_person.get_or_insert(task)
                    }
                    _ => {}
                }
            }
            census
        })
    }

    /// The first task that only a person can move.
    pub fn needs_person(&self) -> Option<TaskIx> {
        self.census().needs_person
    }

    pub fn running(&self) -> &[TaskIx] {
        &self.census().running
    }

    pub fn done(&self) -> usize {
        self.census().done
    }

    /// The task that needs a person, or else the one that has run longest, or else that of the latest event.
    pub fn foremost_task(&self) -> Option<TaskIx> {
        let (run, entries) = (self.run(), &self.open.entries()[..self.position()]);
        let longest =
            || self.running().iter().copied().min_by_key(|&task| run.task(task).attempts.last().map(|last| last.start));
        let latest = || run.plan().find(entries.iter().rev().find_map(|entry| entry.event.task())?.as_str());
        self.needs_person().or_else(longest).or_else(latest)
    }

    pub fn need_in_words(&self) -> Option<String> {
        let (run, task) = (self.run(), self.needs_person()?);
        Some(format!("{}: {}", run.plan()[task].label(), run.standing(task, self.now())))
    }
}
