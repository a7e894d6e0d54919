//! Playing a simulation, and travelling through any run's history.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use crate::run::{Event, FailureAction, Mode, Phase, Request, Status, TaskEvent};
use crate::service::{Result, Start};
use crate::text;
use crate::tui::action::View;
use crate::tui::app::App;
use crate::tui::demo::Pace;
use crate::tui::session::{Playback, Session};

/// In events a second.
pub const SPEEDS: [u32; 8] = [1, 2, 4, 8, 16, 60, 300, 3000];
pub const USUAL_SPEED: usize = 1;
const MOST_FRAMES_A_SECOND: u32 = 30;

impl App {
    pub fn simulate_again(&mut self) -> Result<()> {
        let workflow = self.stored_workflow()?;
        self.save_steps()?;
        let start = Start { requests: vec![Request::SetJobs(self.jobs)], ..Start::default() };
        let journal = self.service.prepare(&workflow, Mode::Simulated, start)?;
        let left =
            self.desk.session.as_ref().filter(|session| !session.is_simulated() && !session.journal.run().has_ended());
        if let Some(mode) = left.map(|session| session.run().mode()) {
            self.tell(format!("This is a new simulation; H goes back to the {} run", mode.name()));
        }
        self.follow(journal, Status::Paused)
    }

    /// The run that keys act on: the open one, or else a new simulation.
    pub fn session_or_new(&mut self) -> Result<&mut Session> {
        if self.session().is_none() {
            self.stored_workflow()?;
            if self.desk.session.is_none() {
                self.simulate_again()?;
            }
        }
        self.desk.session.as_mut().ok_or_else(|| crate::decompose::ReadError::Empty.into())
    }

    /// Stores the events that were simulated since the last frame.
    pub fn save_steps(&mut self) -> Result<()> {
        let Some(session) = &mut self.desk.session else { return Ok(()) };
        let saved = self.service.commit(&mut session.journal);
        if saved.is_err() {
            session.playback = None;
            let seen = self.service.observe(&mut session.journal);
            session.start_over(seen.unwrap_or(Status::Paused));
            self.desk.session.take_if(|session| !session.journal.is_stored());
        }
        saved
    }

    /// Whatever a presenter does to the run takes the demo out of the script's hands.
    fn ready_to_step(&mut self) -> Result<()> {
        self.set_pace(Pace::TakenOver);
        let session = self.session_or_new()?;
        if !session.is_in_past() && session.is_simulated() && *session.run().phase() == Phase::Paused {
            self.ask(Request::Continue.into())?;
        }
        self.follow_run = true;
        if self.view == View::Plan {
            self.view = View::Run;
        }
        Ok(())
    }

    pub(super) fn play(&mut self) -> Result<()> {
        if self.session().is_some_and(|session| !session.is_in_past() && session.run().has_ended()) {
            self.simulate_again()?;
        }
        self.ready_to_step()?;
        let Some(session) = &mut self.desk.session else { return Ok(()) };
        let lock = if session.is_in_past() { None } else { self.service.try_take_over(&mut session.journal)? };
        session.playback = Some(Playback { next_step: Instant::now(), _lock: lock });
        session.caught_up(session.seen());
        self.play_due(Instant::now()).map(drop)
    }

    pub(super) fn pause(&mut self) -> Result<()> {
        match self.stop_playing() {
            true => Ok(()),
            false => self.ask(Request::Pause.into()),
        }
    }

    fn stop_playing(&mut self) -> bool {
        self.desk.session.as_mut().and_then(|session| session.playback.take()).is_some()
    }

    pub fn play_due(&mut self, now: Instant) -> Result<bool> {
        let Some(playback) = self.desk.session.as_mut().and_then(|session| session.playback.as_mut()) else {
            return Ok(false);
        };
        if playback.next_step > now {
            return Ok(false);
        }
        let speed = SPEEDS[self.speed];
        playback.next_step = now + Duration::from_secs(1) / speed.min(MOST_FRAMES_A_SECOND);
        if !(0..speed.div_ceil(MOST_FRAMES_A_SECOND)).all(|_| self.advance()) {
            self.stop_playing();
        }
        Ok(true)
    }

    /// Takes one step, and says whether playing should go on.
    pub fn advance(&mut self) -> bool {
        let Some(session) = &mut self.desk.session else { return false };
        let was_in_past = session.is_in_past();
        let stepped = session.step();
        let run = session.run();
        let failed_for_good = match session.last_entry().map(|entry| &entry.event) {
            Some(Event::Task(id, TaskEvent::Failed(_, FailureAction::Hold | FailureAction::Abort))) => {
                run.plan().find(id.as_str()).filter(|&task| stepped && !run.is_handled(task))
            }
            _ => None,
        };
        let stuck = failed_for_good.or_else(|| session.needs_person().filter(|_| !stepped));
        let goes_on = stepped && !run.has_ended() && was_in_past == session.is_in_past();
        if let Some(task) = stuck.filter(|_| !was_in_past) {
            self.desk.selected = Some(run.plan()[task].id.clone());
            if !self.typing && self.view != View::Library {
                self.view = View::Run;
            }
            return false;
        }
        self.follow_latest_event();
        goes_on
    }

    pub(super) fn follow_latest_event(&mut self) {
        let latest = self.desk.session.as_ref().and_then(|session| {
            session.journal.entries()[..session.position()].iter().rev().find_map(|entry| entry.event.task())
        });
        if let Some(task) = latest.filter(|_| self.follow_run && !self.typing && self.overlay.is_none()) {
            self.desk.selected = Some(task.clone());
        }
    }

    pub(super) fn step(&mut self) -> Result<()> {
        self.stop_playing();
        self.ready_to_step()?;
        self.advance();
        Ok(())
    }

    pub fn travel(&mut self, position: usize) {
        self.stop_playing();
        self.set_pace(Pace::TakenOver);
        self.desk.session.iter_mut().for_each(|session| session.travel(position));
        self.follow_run = true;
        self.follow_latest_event();
    }

    pub(super) fn next_landmark(&mut self) -> Result<()> {
        self.stop_playing();
        self.ready_to_step()?;
        let at_landmark =
            |app: &App| app.session().and_then(Session::last_entry).is_some_and(|entry| entry.event.is_landmark());
        while self.advance() && !at_landmark(self) {}
        Ok(())
    }

    pub(super) fn previous_landmark(&mut self) {
        let Some(session) = self.session() else { return };
        let earlier = &session.journal.entries()[..session.position().saturating_sub(1)];
        self.travel(earlier.iter().rposition(|entry| entry.event.is_landmark()).map_or(0, |place| place + 1));
    }

    /// Goes on from the event that is shown, in a new run.
    pub(super) fn fork(&mut self) -> Result<()> {
        self.save_steps()?;
        let Some(session) = &self.desk.session else { return Ok(()) };
        let (position, parent) = (session.position(), session.journal.id().short());
        self.follow(session.journal.fork(position), Status::Paused)?;
        self.tell(format!("Forked at event {position}. Run {parent} keeps its history; H lists the runs"));
        Ok(())
    }

    pub(super) fn set_speed(&mut self, speed: usize) {
        self.speed = speed.min(SPEEDS.len() - 1);
        self.tell(format!("{} a second", text::count(SPEEDS[self.speed] as usize, "event")));
    }

    /// Goes round from no limit to one job, and up to as many as the plan can use.
    pub(super) fn change_jobs(&mut self, more: bool) -> Result<()> {
        let Some(plan) = self.shown().map(|shown| shown.plan.clone()) else { return Ok(()) };
        let choices = self.timeline.most_useful_jobs(&plan) + 1;
        let current = self.jobs.map_or(0, NonZeroUsize::get).min(choices - 1);
        self.jobs = NonZeroUsize::new((current + if more { 1 } else { choices - 1 }) % choices);
        let follows = self
            .session()
            .is_some_and(|session| session.is_simulated() && !session.is_in_past() && !session.run().has_ended());
        if follows && !self.read_only && !self.timeline.plan_only {
            return self.ask(Request::SetJobs(self.jobs).into());
        }
        self.timeline.plan_only = true;
        Ok(())
    }
}
