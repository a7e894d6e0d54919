//! What moves between two events of a run. Frames are drawn only while something does.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{Session, Workspace};
use crate::plan::{Millis, TaskIx};
use crate::run::{Event, Progress, Run, Status};
use crate::tui::action::View;

const SMOOTH: Duration = Duration::from_millis(50);
/// Real work takes seconds or hours.
const CALM: Duration = Duration::from_millis(250);
pub const REWIND_TIME: Duration = Duration::from_millis(1400);

pub struct Animation {
    pub is_on: bool,
    /// The moment that frames show.
    pub now: Instant,
    pub next_frame: Option<Instant>,
}

impl Default for Animation {
    fn default() -> Self {
        Self { is_on: crate::tui::settings::current().has_motion, now: Instant::now(), next_frame: None }
    }
}

#[derive(Clone, Copy)]
pub struct Transition {
    began: Instant,
    length: Duration,
}

impl Transition {
    pub fn of(length: Duration) -> Self {
        Self { began: Instant::now(), length }
    }

    pub fn share(self, now: Instant) -> f64 {
        now.saturating_duration_since(self.began).div_duration_f64(self.length.max(SMOOTH)).min(1.0)
    }
}

/// The tasks that a rollback took back empty one after another, the latest first.
pub struct Rewind {
    transition: Transition,
    places: HashMap<TaskIx, usize>,
}

impl Rewind {
    /// If a rollback has just ended with the last of these events.
    pub fn after<'a>(run: &Run, events: impl DoubleEndedIterator<Item = &'a Event>) -> Option<Self> {
        let to = events.rev().find_map(|event| if let Event::RollbackBegan(to) = event { Some(*to) } else { None })?;
        let begun = |task| Some((run.task(task).attempts.last()?.start, task));
        let mut tasks: Vec<_> = run
            .tasks_after(to)
            .filter(|&task| run.task(task).progress == Progress::Pending)
            .filter_map(begun)
            .collect();
        tasks.sort_unstable();
        let places = tasks.into_iter().rev().map(|(_, task)| task).zip(0..).collect();
        Some(Self { transition: Transition::of(REWIND_TIME), places })
    }

    /// How full the task still is.
    pub fn left_of(&self, task: TaskIx, now: Instant) -> Option<f64> {
        let emptied = self.transition.share(now) * self.places.len() as f64 - *self.places.get(&task)? as f64;
        (emptied < 1.0).then_some(1.0 - emptied.max(0.0))
    }
}

impl Session {
    /// The run's clock as a frame shows it: on its way to the next event, while that is being played.
    pub fn clock_at(&self, animation: &Animation) -> Millis {
        let next =
            || if self.is_in_past() { self.open.entries().get(self.position()).cloned() } else { self.run().peek() };
        match self.approach.filter(|_| animation.is_on).and_then(|approach| Some((approach, next()?.at))) {
            Some((approach, next)) => self.now() + (next - self.now()).scaled(approach.share(animation.now)),
            None => self.now(),
        }
    }

    fn frame_time(&self, now: Instant) -> Option<Duration> {
        let transitions = self.approach.iter().chain(self.rewind.as_ref().map(|rewind| &rewind.transition));
        let works = !self.is_simulated()
            && !self.is_in_past()
            && self.status() == Status::Running
            && self.open.silence().is_none();
        match transitions.into_iter().any(|transition| transition.share(now) < 1.0) {
            true => Some(SMOOTH),
            false => (works && !self.run().is_tracking() && !self.running().is_empty()).then_some(CALM),
        }
    }
}

impl Workspace {
    /// Says whether a frame is due.
    pub fn animate(&mut self, now: Instant) -> bool {
        self.animation.now = now;
        self.animation.next_frame.take_if(|due| *due <= now).is_some()
    }

    pub fn plan_next_frame(&mut self, now: Instant) {
        let session = self.session().filter(|_| self.animation.is_on && self.focus.view == View::Run);
        let wait = session.and_then(|session| session.frame_time(self.animation.now));
        self.animation.next_frame = wait.map(|wait| self.animation.next_frame.unwrap_or(now + wait).min(now + wait));
    }
}
