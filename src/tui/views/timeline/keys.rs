//! The Timeline's actions: their keys, when each is offered, and what it does.

use std::num::NonZeroUsize;

use super::{DEEPEST_ZOOM, TimelineView};

use crate::run::Request;
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::keys::{Command, KeyGroup, bind};
use crate::tui::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimelineAction {
    MoreJobs,
    FewerJobs,
    ZoomIn,
    ZoomOut,
    Earlier,
    Later,
    PlanOrRun,
}

#[rustfmt::skip]
pub const TIMELINE_KEYS: KeyGroup = KeyGroup { title: "Timeline", applies: |ws| ws.is_browsing(View::Timeline), bindings: &[
    bind(Command::MoreJobs, Action::Timeline(TimelineAction::MoreJobs), "Try one more job at a time").hint(1, "jobs"),
    bind(Command::FewerJobs, Action::Timeline(TimelineAction::FewerJobs), "Try one job fewer"),
    bind(Command::ZoomIn, Action::Timeline(TimelineAction::ZoomIn), "Zoom in").hint(3, "zoom"),
    bind(Command::ZoomOut, Action::Timeline(TimelineAction::ZoomOut), "Zoom out"),
    bind(Command::Left, Action::Timeline(TimelineAction::Earlier), "Move to earlier"),
    bind(Command::Right, Action::Timeline(TimelineAction::Later), "Move to later"),
    bind(Command::PlanOrRun, Action::Timeline(TimelineAction::PlanOrRun), "Switch between the plan and the run"),
] };

impl TimelineView {
    pub fn offers(&self, ws: &Workspace, action: TimelineAction) -> bool {
        ws.shown().is_some_and(|shown| match action {
            TimelineAction::ZoomOut | TimelineAction::Earlier | TimelineAction::Later => self.zoom > 0,
            TimelineAction::PlanOrRun | TimelineAction::MoreJobs | TimelineAction::FewerJobs
                if shown.plan.is_dated() =>
            {
                false
            }
            TimelineAction::PlanOrRun => shown.session.is_some(),
            _ => shown.plan.first_error().is_none(),
        })
    }

    pub fn perform(&mut self, ws: &mut Workspace, action: TimelineAction) -> Result<()> {
        match action {
            TimelineAction::MoreJobs => self.change_jobs(ws, true)?,
            TimelineAction::FewerJobs => self.change_jobs(ws, false)?,
            TimelineAction::PlanOrRun => self.plan_only ^= true,
            TimelineAction::ZoomIn => self.zoom = DEEPEST_ZOOM.min(self.zoom + 1),
            TimelineAction::ZoomOut => self.zoom = 0.max(self.zoom - 1),
            TimelineAction::Earlier => self.left -= self.share_shown() / 4.0,
            TimelineAction::Later => self.left += self.share_shown() / 4.0,
        }
        Ok(())
    }

    /// Goes round from no limit to one job, and up to as many as the plan can use.
    fn change_jobs(&mut self, ws: &mut Workspace, more: bool) -> Result<()> {
        let Some(shown) = ws.shown() else { return Ok(()) };
        let choices = self.planned(shown.plan, None).peak() + 1;
        let is_simulating = shown
            .session
            .is_some_and(|session| session.is_simulated() && !session.is_in_past() && !session.run().has_ended());
        let current = ws.open.jobs.map_or(0, NonZeroUsize::get).min(choices - 1);
        ws.open.jobs = NonZeroUsize::new((current + if more { 1 } else { choices - 1 }) % choices);
        if is_simulating && ws.may_write() && !self.plan_only {
            return ws.simulate(Request::SetJobs(ws.open.jobs));
        }
        self.plan_only = true;
        Ok(())
    }
}
