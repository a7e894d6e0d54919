//! The runs that the Monitor lists. The selected one is shown without being opened.

use std::collections::HashMap;

use super::{Message, Opened, Session, Workspace};
use crate::plan::RunId;
use crate::run::Status;
use crate::service::{ResolvedId, Result, Service};
use crate::tui::action::{Action, View};
use crate::tui::worker::Urgency;

const MOST_ENDED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Section {
    #[strum(to_string = "Needs you")]
    NeedsYou,
    Running,
    Paused,
    /// While this window watched.
    Ended,
}

#[derive(Default)]
pub struct Monitor {
    /// By section, then newest first.
    pub runs: Vec<(Section, RunId)>,
    pub selected: Option<RunId>,
    /// Of the task that matters most in each run.
    pub last_lines: HashMap<RunId, String>,
}

fn section(session: &Session) -> Section {
    match session.open.status() {
        Status::Completed | Status::Cancelled => Section::Ended,
        Status::Failed | Status::Interrupted | Status::Waiting => Section::NeedsYou,
        _ if session.needs_person().is_some()
            || session.open.silence().is_some()
            || session.open.unreachable().is_some() =>
        {
            Section::NeedsYou
        }
        Status::Paused => Section::Paused,
        Status::Running | Status::Planned => Section::Running,
    }
}

impl Workspace {
    pub fn is_monitoring(&self) -> bool {
        self.focus.view == View::Monitor || self.is_watching()
    }

    pub fn monitored_session(&self) -> Option<&Session> {
        self.runs.get(&self.monitor.selected?)
    }

    /// Those that have ended since they were listed `before` stay, so that a watcher sees how.
    pub(super) fn list_monitored(&mut self, before: &[(Section, RunId)], mut runs: Vec<RunId>) {
        let has_ended = |run: &RunId| self.runs.get(run).is_some_and(|session| session.open.run().has_ended());
        let gone = before.iter().map(|&(_, run)| run).filter(|run| !runs.contains(run));
        runs.extend(gone.filter(has_ended).take(MOST_ENDED).collect::<Vec<_>>());
        self.runs.retain(|run, _| runs.contains(run) || Some(*run) == self.open.run);
        let mut listed: Vec<&Session> = runs.iter().filter_map(|run| self.runs.get(run)).collect();
        listed.sort_by_cached_key(|session| (section(session), std::cmp::Reverse(session.open.record().started_at)));
        let monitor = &mut self.monitor;
        monitor.runs = listed.into_iter().map(|session| (section(session), session.open.id())).collect();
        let selected = monitor.runs.iter().find(|&&(_, run)| Some(run) == monitor.selected);
        let needs_you = monitor.runs.first().filter(|(section, _)| *section == Section::NeedsYou);
        // An ended run gives the selection up when it ends, or when another comes to need a person.
        let gives_way = |ended: &(Section, RunId)| {
            let is_news = |needing| !before.contains(needing) || !before.contains(ended);
            ended.0 == Section::Ended && self.focus.overlay.is_none() && needs_you.is_some_and(is_news)
        };
        monitor.selected =
            selected.filter(|selected| !gives_way(selected)).or(monitor.runs.first()).map(|&(_, run)| run);
    }

    pub(super) fn read_last_lines(&mut self) {
        let attempt = |&(_, run): &(Section, RunId)| {
            let session = self.runs.get(&run).filter(|session| !session.is_simulated())?;
            Some((run, session.run().attempt(session.foremost_task()?)))
        };
        let attempts: Vec<_> = self.monitor.runs.iter().filter_map(attempt).collect();
        let read = move |service: &Service| {
            attempts
                .into_iter()
                .filter_map(|(run, attempt)| Some((run, service.last_line(run, &attempt).ok()??)))
                .collect()
        };
        self.worker.submit(Urgency::Background, read, |workspace, lines: HashMap<RunId, String>| {
            Ok(std::mem::replace(&mut workspace.monitor.last_lines, lines) != workspace.monitor.last_lines)
        });
    }

    /// Opens the selected run's workflow, and then performs the action.
    pub fn open_monitored(&mut self, action: Action) -> Result<()> {
        let Some(open) = self.monitored_session().map(|session| &session.open) else { return Ok(()) };
        let (workflow, run) = (open.workflow(), open.id());
        if self.open.run == Some(run) {
            self.send(Message::Perform(action));
            return Ok(());
        }
        self.save_steps();
        self.worker.ask(
            move |service| Opened::load(service, ResolvedId::Run(workflow, run)),
            move |workspace, opened| {
                let is_waiting = workspace.is_browsing(View::Monitor) && workspace.focus.overlay.is_none();
                if is_waiting && workspace.monitor.selected == Some(run) {
                    workspace.show_opened(opened);
                    workspace.focus.view = View::Monitor;
                    workspace.messages.extend((workspace.open.run == Some(run)).then_some(Message::Perform(action)));
                }
                Ok(())
            },
        );
        Ok(())
    }
}
