//! Keeping up with what other processes do.

use std::time::Duration;

use crate::run::{Mode, Status};
use crate::service::Result;
use crate::store::{Journal, ResolvedId};
use crate::tui::action::View;
use crate::tui::app::{App, TerminalEffect};
use crate::tui::session::Session;

/// Well inside the 100 ms within which a change must show.
const LIVE_POLL: Duration = Duration::from_millis(25);
/// While nothing runs, only another person or agent can change anything.
const QUIET_POLL: Duration = Duration::from_millis(70);

impl App {
    /// Makes this the open run, storing it if it is new.
    pub(super) fn follow(&mut self, mut journal: Journal, seen: Status) -> Result<()> {
        self.service.commit(&mut journal)?;
        self.desk.current_run = self.service.current_run(journal.record().workflow)?;
        // A new run may have begun with a revision of its own, holding measured estimates.
        if self.desk.workflow.as_ref().is_some_and(|open| open.plan_id != journal.run().plan_id()) {
            self.catch_up_with_revision()?;
        }
        if journal.record().mode == Mode::Simulated {
            self.jobs = journal.run().jobs();
        }
        self.desk.session = Some(Session::new(journal, seen));
        (self.timeline.plan_only, self.follow_run) = (false, true);
        Ok(())
    }

    /// `None` where nothing outside this process is expected to change the screen.
    pub fn poll_interval(&self) -> Option<Duration> {
        let open =
            self.desk.session.as_ref().filter(|session| !session.is_simulated() && !session.journal.run().has_ended());
        let listed = self.view == View::Library && self.library.has_live_runs();
        if listed || open.is_some_and(|session| session.seen() == Status::Running) {
            Some(LIVE_POLL)
        } else {
            (self.watching || open.is_some()).then_some(QUIET_POLL)
        }
    }

    /// Looks at the database, and says whether the screen may have changed.
    pub fn poll(&mut self) -> Result<bool> {
        self.save_steps()?;
        let version = self.service.version()?;
        let written = std::mem::replace(&mut self.observed.0, version) != version;
        let mut changed = written | self.poll_run(written)?;
        if self.view == View::Library && (written || self.library.has_live_runs()) {
            changed |= self.reload_library()?;
        }
        if written {
            self.poll_workflow()?;
        }
        Ok(changed)
    }

    fn poll_run(&mut self, written: bool) -> Result<bool> {
        let Some(session) = &mut self.desk.session else { return Ok(false) };
        let (events, was, needed) = (session.journal.entries().len(), session.seen(), session.needs_person());
        // A driver can die without writing anything.
        if written || was == Status::Running {
            session.observe(&self.service)?;
        }
        if (events, was) == (session.journal.entries().len(), session.seen()) {
            let second = session.now().0 / 1000;
            let ticked = std::mem::replace(&mut self.observed.1, second) != second;
            if ticked {
                session.forget_outlook();
            }
            return Ok(ticked && was == Status::Running);
        }
        if session.is_in_past() {
            return Ok(true);
        }
        let (run, waiting) = (session.run(), session.needs_person());
        let news = match waiting {
            Some(task) if needed != waiting => {
                Some(format!("{}: {}", run.plan()[task].label(), run.standing(task, session.now())))
            }
            None if session.seen() == Status::Completed && !session.is_simulated() => {
                Some("the run is completed".into())
            }
            _ => None,
        };
        self.errands.extend(news.map(TerminalEffect::Notify));
        self.follow_run |= needed.is_none() && waiting.is_some();
        self.attend();
        Ok(true)
    }

    /// Selects the task that needs a person, or else the one that the latest event is about.
    pub(super) fn attend(&mut self) {
        self.follow_latest_event();
        let waiting =
            self.desk.session.as_ref().and_then(|session| Some(&session.run().plan()[session.needs_person()?].id));
        if let Some(task) = waiting.filter(|_| self.follow_run && !self.typing && self.overlay.is_none()) {
            self.desk.selected = Some(task.clone());
        }
    }

    /// Takes up a revision that was stored elsewhere, unless the person is in the middle of their own.
    fn catch_up_with_revision(&mut self) -> Result<()> {
        let Some(open) = self.desk.workflow.as_ref().filter(|_| self.desk.preview.is_none() && self.overlay.is_none())
        else {
            return Ok(());
        };
        if self.service.latest_plan_id(open.id)? != open.plan_id {
            let latest = self.service.revision_of(ResolvedId::Workflow(open.id))?;
            self.set_workflow(latest);
        }
        Ok(())
    }

    fn poll_workflow(&mut self) -> Result<()> {
        let Some(id) = self.desk.workflow.as_ref().map(|workflow| workflow.id) else { return Ok(()) };
        if let Err(error) = self.service.latest_plan_id(id) {
            self.close_workflow()?;
            self.read_text();
            return Err(error);
        }
        self.catch_up_with_revision()?;
        let current = self.service.current_run(id)?;
        if std::mem::replace(&mut self.desk.current_run, current) != current
            && self.watching
            && let Some(mut journal) = self.service.journal(ResolvedId::Workflow(id), self.desk.workflow.as_ref())?
        {
            let seen = self.service.observe(&mut journal)?;
            self.follow(journal, seen)?;
        }
        Ok(())
    }
}
