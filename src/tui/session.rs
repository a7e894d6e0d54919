//! One run as the interface follows it: live, or at an earlier event.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use crate::plan::{Millis, TaskIx};
use crate::run::{Entry, Mode, Progress, Run, Status};
use crate::service::{HistoryFormatter, HistoryLine, Recovery, Result, Service, as_recovered};
use crate::store::{DriverLock, Journal};

pub struct Playback {
    pub next_step: Instant,
    /// Tells other processes that the simulation is running.
    pub _lock: Option<DriverLock>,
}

pub struct Session {
    pub journal: Journal,
    pub playback: Option<Playback>,
    /// As last observed, with whether a driver lives.
    seen: Status,
    past: Option<Run>,
    /// The run with what a dead driver left running marked as interrupted.
    recovered: Option<Run>,
    history: Vec<HistoryLine>,
    formatter: HistoryFormatter,
    forecast: OnceCell<Rc<Run>>,
    recovery: RefCell<Option<Rc<Recovery>>>,
}

impl Session {
    pub fn new(journal: Journal, seen: Status) -> Self {
        let mut session = Self {
            formatter: HistoryFormatter::after(&journal, 0),
            journal,
            playback: None,
            seen,
            past: None,
            recovered: None,
            history: Vec::new(),
            forecast: OnceCell::new(),
            recovery: RefCell::new(None),
        };
        session.caught_up(seen);
        session
    }

    /// To be called whenever the journal has changed.
    pub fn caught_up(&mut self, seen: Status) {
        self.seen = seen;
        self.recovered = (seen == Status::Interrupted).then(|| as_recovered(self.journal.run(), seen).into_owned());
        self.history.extend(std::iter::from_fn(|| self.formatter.next_line(&self.journal)));
        self.forget_outlook();
    }

    /// Reads what has been stored since, by this process or another.
    pub fn observe(&mut self, service: &Service) -> Result<()> {
        let seen = service.observe(&mut self.journal)?;
        // While this process plays a simulation, the lock that makes it look driven is its own.
        let seen = if self.is_playing() && self.is_simulated() { Status::Paused } else { seen };
        if (seen, self.journal.entries().len()) != (self.seen, self.history.len()) {
            self.caught_up(seen);
        }
        Ok(())
    }

    /// After events that were shown turned out not to be stored.
    pub fn start_over(&mut self, seen: Status) {
        (self.formatter, self.history, self.past) = (HistoryFormatter::after(&self.journal, 0), Vec::new(), None);
        self.caught_up(seen);
    }

    pub fn forget_outlook(&mut self) {
        self.forecast.take();
        self.recovery.take();
    }

    /// The run as it is shown.
    pub fn run(&self) -> &Run {
        self.past.as_ref().or(self.recovered.as_ref()).unwrap_or(self.journal.run())
    }

    pub fn is_in_past(&self) -> bool {
        self.past.is_some()
    }

    pub fn is_playing(&self) -> bool {
        self.playback.is_some()
    }

    pub fn is_simulated(&self) -> bool {
        self.journal.record().mode == Mode::Simulated
    }

    /// How many events are shown.
    pub fn position(&self) -> usize {
        self.past.as_ref().map_or(self.journal.entries().len(), Run::events)
    }

    pub fn last_entry(&self) -> Option<&Entry> {
        self.journal.entries().get(self.position().checked_sub(1)?)
    }

    pub fn history(&self) -> &[HistoryLine] {
        &self.history[..self.position().min(self.history.len())]
    }

    pub fn seen(&self) -> Status {
        self.seen
    }

    pub fn status(&self) -> Status {
        match self.run().status() {
            status if self.is_in_past() => status,
            Status::Running if self.is_simulated() && !self.is_playing() && self.seen != Status::Running => {
                Status::Paused
            }
            status if self.is_simulated() => status,
            _ => self.seen,
        }
    }

    pub fn now(&self) -> Millis {
        if self.is_in_past() || self.seen == Status::Interrupted { self.run().clock() } else { self.journal.now() }
    }

    /// Shows the run after that many events; the present, if there are no more than that.
    pub fn travel(&mut self, position: usize) {
        let (entries, from) = (self.journal.entries(), self.position());
        self.past = match self.past.take() {
            _ if position >= entries.len() => None,
            Some(mut past) if past.events() <= position => {
                entries[past.events()..position].iter().for_each(|entry| past.apply(entry));
                Some(past)
            }
            _ => Some(self.journal.at(position)),
        };
        self.moved_from(from);
    }

    /// Keeps the forecast across events that it foresaw, since working it out again is most of a step's cost.
    fn moved_from(&mut self, from: usize) {
        let passed = &self.journal.entries()[from.min(self.position())..from.max(self.position())];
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
        let (from, stepped) = (self.position(), self.journal.step());
        self.history.extend(self.formatter.next_line(&self.journal));
        self.seen = Status::Paused;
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
