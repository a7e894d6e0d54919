//! Keeps the shown plan's schedule in step with its run and the clock, and its forecast in step with that.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Workspace;
use crate::plan::{Forecast, Millis, Moment, Plan, RunId};
use crate::service::now;
use crate::tui::action::View;
use crate::tui::worker::Lane;

/// What a tracked schedule was worked out from, besides the revision.
#[derive(Clone, Copy, PartialEq)]
struct Source {
    run: RunId,
    events: usize,
    /// Of the present, where that matters.
    minute: u64,
}

#[derive(Default)]
pub(super) struct Dates {
    /// A revision, and its tracked copy.
    tracked: Option<(Arc<Plan>, Source, Arc<Plan>)>,
    /// With the plan that it is for.
    forecast: Option<(Arc<Plan>, Option<Arc<Forecast>>)>,
    next_minute: Option<Instant>,
}

impl Dates {
    /// The revision with what has happened in its schedule, or else the revision itself.
    pub(super) fn tracked<'a>(&'a self, revision: &'a Arc<Plan>) -> &'a Arc<Plan> {
        self.tracked
            .as_ref()
            .filter(|(known, ..)| Arc::ptr_eq(known, revision))
            .map_or(revision, |(.., tracked)| tracked)
    }
}

impl Workspace {
    /// Says whether the screen may have changed.
    pub fn keep_dates_current(&mut self) -> bool {
        // A text that is being typed is tracked too, so that its finish can be compared with the stored plan's.
        let work = self.open_session().filter(|session| !session.is_simulated() && self.open.replanned().is_some());
        let shown = self.shown_revision().filter(|plan| plan.is_dated()).zip(self.session().or(work));
        let mut has_changed = false;
        if let Some((revision, session)) = shown {
            let is_live = !session.is_simulated() && !session.is_in_past() && !session.run().has_ended();
            let minute = if is_live { now().since(Moment::default()).0 / Millis::MINUTE.0 } else { 0 };
            let source = Source { run: session.open.id(), events: session.position(), minute };
            has_changed = !self
                .dates
                .tracked
                .as_ref()
                .is_some_and(|(known, from, _)| Arc::ptr_eq(known, revision) && *from == source);
            if has_changed {
                let tracked = revision.tracked(session.open.actuals(session.run()));
                self.dates.tracked = Some((revision.clone(), source, tracked.into()));
            }
            if has_changed || self.dates.next_minute.is_some_and(|next| next <= Instant::now()) {
                self.dates.next_minute = is_live.then(|| Instant::now() + Duration::from(Millis::MINUTE));
            }
        } else {
            (self.dates.tracked, self.dates.next_minute) = (None, None);
        }
        self.forecast_if_stale();
        self.select_within_the_day();
        has_changed
    }

    /// The day's list has an order of its own, and may hold one person's tasks only.
    fn select_within_the_day(&mut self) {
        let Some(shown) = self.shown().filter(|_| self.focus.view == View::Run && self.shows_today()) else { return };
        let person = self.open.person.as_deref();
        if self.open.selected.is_none() || person.is_some_and(|person| !shown.task().is_owned_by(person)) {
            let first = shown.plan.agenda(now(), person).tasks.first().map(|&(_, task)| shown.plan[task].id.clone());
            self.open.selected = first;
        }
    }

    /// When the schedule next moves on with the clock.
    pub fn next_minute(&self) -> Option<Instant> {
        self.dates.next_minute
    }

    /// One at a time, so that fast typing starts no crowd of threads.
    fn forecast_if_stale(&mut self) {
        let Some(plan) = self.shown().map(|shown| shown.plan).filter(|plan| plan.is_dated()).cloned() else {
            self.dates.forecast = None;
            return;
        };
        if !self.worker.is_busy(Lane::Forecast)
            && !self.dates.forecast.as_ref().is_some_and(|(known, _)| Arc::ptr_eq(known, &plan))
        {
            let draw = move || (plan.forecast(0).map(Arc::new), plan);
            // Without a thread the header only goes without its odds.
            _ = self.worker.on_own_thread(Lane::Forecast, draw, |ws, (forecast, plan)| {
                ws.dates.forecast = Some((plan, forecast));
                Ok(())
            });
        }
    }

    /// Of the shown plan, or for a moment of the one before it.
    pub fn forecast(&self) -> Option<&Forecast> {
        self.dates.forecast.as_ref()?.1.as_deref()
    }

    /// Whether the day's work takes the Run view's place.
    pub fn shows_today(&self) -> bool {
        match self.open_session() {
            Some(session) => session.run().is_tracking() && session.run().plan().schedule().is_some(),
            None => self.open.head().is_some_and(|plan| plan.schedule().is_some()),
        }
    }

    /// How a change to the open plan moves its finish, from where the work stands.
    pub(super) fn finish_move(&self, old: &Plan, new: &Plan) -> Option<String> {
        let work = self.open_session().filter(|session| !session.is_simulated() && new.is_dated());
        match work.map(|session| session.open.actuals(session.open.run())) {
            Some(actuals) => old.tracked(actuals.clone()).finish_move(&new.tracked(actuals)),
            None => old.finish_move(new),
        }
    }
}
