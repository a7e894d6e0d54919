//! Holds the parts together: it routes actions and messages to their owners, and lets time pass.

use std::time::{Duration, Instant};

use super::action::{Action, AppAction, View};
use super::bars::Header;
use super::demo::{self, Demo};
use super::keys::Command;
use super::overlay::Overlay;
use super::screen::Targets;
use super::views::Views;
use super::worker::{Lane, SLOW};
use super::workspace::{Message, Notice, Purpose, TerminalEffect, Workspace};
use super::{commands, keymap};
use crate::service::{Result, Summary};

/// How long quitting waits for a driver's answer before it takes the request back.
const LAST_WAIT_FOR_DRIVERS: Duration = Duration::from_secs(1);

pub struct App {
    pub workspace: Workspace,
    pub views: Views,
    pub header: Header,
    pub demo: Option<Demo>,
    /// What a click on each part of the last frame means.
    pub targets: Targets,
    /// What the worker has been kept waiting by, for the status row.
    pub slow_lane: Option<Lane>,
}

impl App {
    pub fn new(workspace: Workspace, summaries: Vec<Summary>) -> Self {
        let views = Views::new(summaries);
        Self { workspace, views, header: Header::default(), demo: None, targets: Vec::new(), slow_lane: None }
    }

    pub fn offers(&self, action: Action) -> bool {
        let (ws, views) = (&self.workspace, &self.views);
        match action {
            Action::App(AppAction::PickDemo) => ws.purpose != Purpose::Demo,
            Action::App(AppAction::Menu) => !views.get(ws.focus.view, ws).selection_in_words(ws).is_empty(),
            Action::App(_) => true,
            Action::Arrange(action) => action.is_offered(ws),
            Action::OpenRun => ws.monitor.selected.is_some(),
            Action::Browse(action) => views.get(ws.focus.view, ws).offers_browsing(ws, action),
            Action::Read(action) => action.is_offered(ws),
            Action::Graph(_) => ws.shown().is_some(),
            Action::Edit(action) => action.is_offered(ws),
            Action::Run(action) => action.is_offered(ws),
            Action::Date(action) => action.is_offered(ws),
            Action::Write(action) => views.plan.offers(ws, action),
            Action::Timeline(action) => views.timeline.offers(ws, action),
            Action::Library(action) => views.library.offers(ws, action),
            Action::Demo(action) => self.demo.as_ref().is_some_and(|demo| demo.offers(action)),
        }
    }

    pub fn perform_if_offered(&mut self, action: Action) -> Result<()> {
        if self.offers(action) { self.perform(action) } else { Ok(()) }
    }

    pub fn perform(&mut self, action: Action) -> Result<()> {
        let (ws, views) = (&mut self.workspace, &mut self.views);
        // Long text is read in a pause of the typing, and any other action ends the typing.
        if !matches!(action, Action::Write(_)) {
            views.plan.read_text_if_due(ws, None);
        }
        let monitored = ws.monitor.selected.filter(|_| ws.focus.view == View::Monitor);
        match action {
            Action::App(action) => self.perform_own(action),
            Action::OpenRun => ws.open_monitored(Action::App(AppAction::Show(View::Run))),
            // A run is only looked at until somebody acts on it.
            Action::Run(_) if monitored.is_some() && monitored != ws.open.run => ws.open_monitored(action),
            Action::Arrange(action) => action.perform(ws),
            Action::Browse(action) => views.get_mut(ws.focus.view, ws).browse(ws, action),
            Action::Read(action) => action.perform(ws),
            Action::Edit(action) => action.perform(ws),
            Action::Run(action) => action.perform(ws),
            Action::Date(action) => action.perform(ws),
            Action::Write(action) => views.plan.perform(ws, action),
            Action::Graph(action) if ws.focus.view == View::Run => views.run.perform(ws, action),
            Action::Graph(action) => views.graph.perform(ws, action),
            Action::Timeline(action) => views.timeline.perform(ws, action),
            Action::Library(action) => views.library.perform(ws, action),
            Action::Demo(action) => self.demo.as_mut().map_or(Ok(()), |demo| demo.perform(ws, action)),
        }
    }

    fn perform_own(&mut self, action: AppAction) -> Result<()> {
        let view = self.workspace.focus.view;
        match action {
            AppAction::Show(view) => self.workspace.show(view),
            AppAction::NextView => self.workspace.show(view.after(1)),
            AppAction::PreviousView => self.workspace.show(view.after(View::ALL.len() - 1)),
            AppAction::PickDemo => self.workspace.open_overlay(demo::menu())?,
            AppAction::Menu => self.workspace.open_overlay(keymap::menu(self))?,
            AppAction::ToggleMotion => {
                self.workspace.animation.is_on ^= true;
                let state = if self.workspace.animation.is_on { "on" } else { "off" };
                self.workspace.notify(format!("Motion is {state}; {} changes that", Command::Motion));
            }
            AppAction::Palette => self.workspace.open_overlay(keymap::palette(self))?,
            AppAction::Help => self.workspace.open_overlay(keymap::help(self))?,
            AppAction::Suspend => self.workspace.effects.push(TerminalEffect::Suspend),
            AppAction::Quit => self.workspace.effects.push(TerminalEffect::Quit),
        }
        Ok(())
    }

    pub fn deliver_messages(&mut self) {
        while let messages = self.workspace.take_messages()
            && !messages.is_empty()
        {
            for message in messages {
                let ws = &mut self.workspace;
                match message {
                    Message::Perform(action) => {
                        let outcome = self.perform_if_offered(action);
                        self.workspace.report(outcome);
                    }
                    Message::Search(query) => self.views.get_mut(ws.focus.view, ws).search(ws, &query),
                    message => {
                        View::ALL.into_iter().for_each(|view| self.views.get_mut(view, ws).receive(ws, &message))
                    }
                }
            }
        }
    }

    /// Applies the worker's replies, and all that follows from them. Says whether the screen may have changed.
    pub fn settle(&mut self) -> bool {
        let mut changed = false;
        loop {
            let ws = &mut self.workspace;
            let shown = commands::show_answer(ws);
            changed |= report(ws, shown) | ws.show_unseen_revision();
            self.deliver_messages();
            self.workspace.select_highlighted();
            self.follow_shown_output();
            changed |= self.workspace.keep_dates_current();
            let Some(reply) = self.workspace.worker.next_reply() else { break };
            let applied = reply(&mut self.workspace);
            changed |= report(&mut self.workspace, applied);
        }
        let slow_lane = self.workspace.worker.slow_lane();
        changed | (std::mem::replace(&mut self.slow_lane, slow_lane) != slow_lane)
    }

    /// Keeps an output log for each task whose output is on the screen.
    fn follow_shown_output(&mut self) {
        let ws = &self.workspace;
        let wanted = || {
            let shown = ws.shown()?;
            let session = shown.session.filter(|session| !session.is_simulated())?;
            let (tasks, attempts_back) = match &ws.focus.overlay {
                Some(Overlay::Output(viewer)) => (vec![shown.in_run(shown.selected)?.1], viewer.attempts_back),
                _ => (self.views.get(ws.focus.view, ws).tasks_with_output(ws), 0),
            };
            let attempt = |task| {
                let mut attempt = session.run().attempt(task);
                attempt.number = attempt.number.saturating_sub(attempts_back).max(1);
                (session.open.id(), attempt)
            };
            Some(tasks.into_iter().map(attempt).collect())
        };
        if let Some(wanted) = wanted() {
            self.workspace.follow_outputs(wanted);
        }
    }

    /// When something is due without a key being pressed. `None` lets the process sleep.
    pub fn next_deadline(&self) -> Option<Instant> {
        let ws = &self.workspace;
        let notice = if let Some(Notice::Info(_, until)) = ws.notice { Some(until) } else { None };
        let playback = ws.open_session().and_then(|session| Some(session.playback.as_ref()?.next_step));
        let (demo, model) =
            (self.demo.as_ref().and_then(Demo::next_cue), ws.model.as_ref().map(|model| model.next_frame));
        let others = [self.views.plan.next_reading(), ws.next_poll(), ws.next_minute(), ws.worker.next_look()];
        [notice, playback, demo, model, ws.animation.next_frame].into_iter().chain(others).flatten().min()
    }

    /// Does whatever is due, and says whether the screen may have changed.
    pub fn tick(&mut self, now: Instant) -> bool {
        let ws = &mut self.workspace;
        let expired = ws.notice.take_if(|notice| matches!(notice, Notice::Info(_, until) if *until <= now)).is_some();
        let cued = self.demo.as_mut().map_or(Ok(false), |demo| demo.cue_if_due(ws, now));
        let changed = expired
            | report(ws, cued)
            | self.views.plan.read_text_if_due(ws, Some(now))
            | commands::play_if_due(ws, now)
            | ws.animate(now)
            | ws.model.as_mut().is_some_and(|model| model.animate(now));
        self.settle() | changed
    }

    /// Work that need not delay a frame: storing simulated events, and looking at the database again.
    pub fn after_frame(&mut self, now: Instant) {
        self.workspace.save_steps();
        self.workspace.poll_if_due(now);
        self.workspace.plan_next_frame(now);
    }

    /// Waits until every change has reached the database, and gives the first error. `is_slow` is called if that
    /// takes long.
    pub fn finish(&mut self, is_slow: impl FnOnce()) -> Result<()> {
        self.workspace.save_steps();
        let (began, mut is_slow, mut outcome) = (Instant::now(), Some(is_slow), Ok(()));
        while [Lane::Database, Lane::Driver].into_iter().any(|lane| self.workspace.worker.is_busy(lane)) {
            if let Some(reply) = self.workspace.worker.reply_within(SLOW) {
                outcome = outcome.and(reply(&mut self.workspace).map(drop));
                self.deliver_messages();
                self.workspace.save_steps();
            } else if self.workspace.worker.is_busy(Lane::Database) {
                is_slow.take().into_iter().for_each(|say| say());
            }
            if began.elapsed() > LAST_WAIT_FOR_DRIVERS {
                self.workspace.worker.stop_waiting_for_drivers();
            }
        }
        outcome
    }
}

/// Shows any error, and says whether the screen has changed.
fn report(ws: &mut Workspace, changed: Result<bool>) -> bool {
    changed.unwrap_or_else(|error| {
        ws.report(Err(error));
        true
    })
}
