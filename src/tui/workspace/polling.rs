//! Keeping up with what other processes do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Message, Section, Session, TerminalEffect, Workspace};
use crate::plan::{PlanId, RunId, WorkflowId};
use crate::run::Status;
use crate::service::{
    Code, Measurements, OpenRun, ResolvedId, Result, RunCursor, RunUpdate, Service, Summary, Workflow,
};
use crate::tui::action::View;
use crate::tui::worker::Urgency;

/// Well inside the 100 ms within which a change must show. A look that finds nothing written reads one number.
const POLL: Duration = Duration::from_millis(35);
/// A driver can die without writing anything, and asking after each costs more.
const CHECK_DRIVERS: Duration = Duration::from_secs(1);
/// An open run holds its whole history.
const MOST_MONITORED: usize = 200;

#[derive(Default)]
pub struct Polling {
    pub next: Option<Instant>,
    unanswered: usize,
    /// The database's version when it was last read.
    version: Option<i64>,
    drivers_checked: Option<Instant>,
    /// The second of the shown run's clock that was last drawn.
    second: u64,
    listed: Arc<[Summary]>,
    has_monitored: bool,
}

/// What the interface holds, so that the worker reads only what is new.
struct Query {
    /// `None` reads everything.
    version: Option<i64>,
    /// Each with whether to ask after its driver.
    runs: Vec<(RunCursor, bool)>,
    /// Where the Library is shown, whether to ask after the drivers of what it lists.
    library: Option<bool>,
    /// The same for the Monitor.
    monitor: Option<bool>,
    workflow: Option<KnownWorkflow>,
}

struct KnownWorkflow {
    id: WorkflowId,
    latest: Option<PlanId>,
    current_run: Option<RunId>,
    measured_run: Option<RunId>,
    /// A run that starts elsewhere is opened.
    follows_new_runs: bool,
}

struct Findings {
    version: i64,
    is_written: bool,
    updates: Vec<RunUpdate>,
    listed: Option<Vec<Summary>>,
    /// With those of them that were not open yet.
    active: Option<(Vec<RunId>, Vec<OpenRun>)>,
    workflow: Option<(WorkflowId, Result<WorkflowFindings>)>,
}

/// Each is `None` where it is as it was known.
struct WorkflowFindings {
    latest: Option<Workflow>,
    measurements: Option<Measurements>,
    current_run: Option<RunId>,
    new_run: Option<OpenRun>,
}

impl Query {
    fn run(self, service: &Service) -> Result<Findings> {
        let version = service.version()?;
        let is_written = self.version != Some(version);
        // Read before the updates, so that a run which has left the list is seen to have ended.
        let active = self.monitor.filter(|is_due| is_written || *is_due).map(|_| service.active_runs()).transpose()?;
        let active = active.map(|mut active| {
            active.truncate(MOST_MONITORED);
            let unopened = active.iter().filter(|&&run| self.runs.iter().all(|(cursor, _)| cursor.run != run));
            // One that was deleted since the list was read is simply not shown.
            let opened = unopened.filter_map(|&run| service.run(run).ok()).collect();
            (active, opened)
        });
        let stale = self.runs.iter().filter(|(_, is_due)| is_written || *is_due);
        let updates = stale.map(|(cursor, _)| service.read_update(*cursor)).collect::<Result<_>>()?;
        let listed = self.library.filter(|is_due| is_written || *is_due).map(|_| service.list()).transpose()?;
        let workflow = self.workflow.filter(|_| is_written).map(|known| (known.id, known.look(service)));
        Ok(Findings { version, is_written, updates, listed, active, workflow })
    }
}

impl KnownWorkflow {
    fn look(&self, service: &Service) -> Result<WorkflowFindings> {
        let (id, is_revised) = (ResolvedId::Workflow(self.id), Some(service.latest_plan_id(self.id)?) != self.latest);
        let is_measured = service.measured_run(self.id)?.is_some_and(|run| Some(run) != self.measured_run);
        let current_run = service.current_run(self.id)?.filter(|&run| Some(run) != self.current_run);
        Ok(WorkflowFindings {
            latest: is_revised.then(|| service.revision_of(id)).transpose()?,
            measurements: if is_measured { service.measurements(&service.revision_of(id)?)? } else { None },
            current_run,
            new_run: current_run.filter(|_| self.follows_new_runs).map(|run| service.run(run)).transpose()?,
        })
    }
}

impl Workspace {
    /// Looks at everything now, this window's own changes included.
    pub fn poll_all(&mut self) {
        self.poll(None, Urgency::Awaited);
    }

    pub fn next_poll(&self) -> Option<Instant> {
        self.polling.next
    }

    /// Looks if it is time to, and plans the next look. None is planned while nothing outside is expected to change.
    pub fn poll_if_due(&mut self, now: Instant) {
        if self.polling.next.take_if(|due| *due <= now).is_some() {
            self.poll(self.polling.version, Urgency::Background);
        }
        let is_live = |session: &Session| {
            session.is_running_elsewhere() || !session.is_simulated() && !session.open.run().has_ended()
        };
        let may_change =
            self.is_monitoring() || self.lists_running_work() == Some(true) || self.open_session().is_some_and(is_live);
        if self.polling.next.is_none() && self.polling.unanswered == 0 {
            self.polling.next = may_change.then(|| Instant::now() + POLL);
        }
    }

    /// `None` unless the Library is shown.
    fn lists_running_work(&self) -> Option<bool> {
        let is_running = |summary: &Summary| summary.status == Status::Running;
        (self.focus.view == View::Library).then(|| self.polling.listed.iter().any(is_running))
    }

    fn poll(&mut self, version: Option<i64>, urgency: Urgency) {
        self.save_steps();
        let is_due = self.polling.drivers_checked.is_none_or(|checked| checked.elapsed() >= CHECK_DRIVERS);
        if is_due {
            self.polling.drivers_checked = Some(Instant::now());
        }
        let (stored, is_monitoring) = (&self.open.stored, self.is_monitoring());
        let followed = self.runs.values().filter(|session| is_monitoring || Some(session.open.id()) == self.open.run);
        let query = Query {
            version,
            runs: followed
                .map(|session| {
                    (
                        session.open.cursor(),
                        is_due && (session.is_running_elsewhere() || session.open.record().is_remote()),
                    )
                })
                .collect(),
            library: self.lists_running_work().map(|is_running| is_running && is_due),
            monitor: is_monitoring.then_some(is_due),
            workflow: self.open.id().map(|id| KnownWorkflow {
                id,
                latest: stored.latest,
                current_run: stored.current_run,
                measured_run: stored.measurements.as_ref().map(|measurements| measurements.run),
                follows_new_runs: self.is_watching() && self.focus.view != View::Monitor,
            }),
        };
        self.polling.unanswered += 1;
        self.worker.submit(
            urgency,
            move |service| query.run(service),
            |workspace, findings| {
                workspace.polling.unanswered -= 1;
                workspace.take_findings(findings?)
            },
        );
    }

    fn take_findings(&mut self, findings: Findings) -> Result<bool> {
        self.polling.version = Some(findings.version);
        let mut changed = findings.is_written;
        if findings.is_written {
            self.outputs.mark_stale();
        }
        for update in findings.updates {
            changed |= self.take_update(update);
        }
        if let Some(listed) = findings.listed.filter(|listed| findings.is_written || *self.polling.listed != *listed) {
            self.polling.listed = listed.into();
            self.send(Message::Listed(self.polling.listed.clone()));
            changed = true;
        }
        if let Some((active, opened)) = findings.active {
            let before = std::mem::take(&mut self.monitor.runs);
            for run in opened {
                let id = run.id();
                // One that came and got stuck between two looks has made no sound yet.
                let is_new = self.polling.has_monitored && !self.runs.contains_key(&id);
                let alert = self.runs.entry(id).or_insert_with(|| Session::new(run)).need_in_words().filter(|_| is_new);
                self.effects.extend(alert.map(TerminalEffect::Notify));
            }
            self.polling.has_monitored = true;
            self.list_monitored(&before, active);
            changed |= self.monitor.runs != before || self.tick_monitor();
            if findings.is_written {
                self.read_last_lines();
            }
        }
        match findings.workflow.filter(|(id, _)| Some(*id) == self.open.id()).map(|(_, found)| found) {
            Some(Ok(found)) => self.take_workflow_findings(found),
            Some(Err(error)) => {
                if error.code == Code::WorkflowNotFound {
                    self.close_keeping_text();
                }
                return Err(error);
            }
            None => {}
        }
        Ok(self.tick_clock() || changed)
    }

    fn take_update(&mut self, update: RunUpdate) -> bool {
        let id = update.cursor.run;
        let Some(session) = self.runs.get_mut(&id) else { return false };
        let needed = session.needs_person();
        let changed = session.apply_update(update);
        if !changed || session.is_in_past() {
            return changed;
        }
        let waiting = session.needs_person();
        let alert = match waiting {
            Some(_) if needed != waiting => session.need_in_words(),
            None if session.status() == Status::Completed && !session.is_simulated() && Some(id) == self.open.run => {
                Some("the run is completed".into())
            }
            _ => None,
        };
        self.effects.extend(alert.map(TerminalEffect::Notify));
        if Some(id) != self.open.run {
            return true;
        }
        self.open.follows_run |= needed.is_none() && waiting.is_some();
        self.outputs.mark_stale();
        self.select_what_needs_attention();
        true
    }

    /// Whether the Monitor shows a clock that is running.
    fn tick_monitor(&mut self) -> bool {
        let ticks = self.focus.view == View::Monitor
            && self.monitor.runs.iter().any(|&(section, _)| section <= Section::Running);
        if ticks {
            self.runs.values_mut().for_each(Session::let_time_pass);
        }
        ticks
    }

    fn take_workflow_findings(&mut self, found: WorkflowFindings) {
        found.latest.into_iter().for_each(|latest| self.note_latest(latest));
        let stored = &mut self.open.stored;
        stored.measurements = found.measurements.or(stored.measurements.take());
        stored.current_run = found.current_run.or(stored.current_run);
        if let Some(run) = found.new_run.filter(|run| Some(run.id()) != self.open.run) {
            self.follow(run);
        }
    }

    /// Whether a running run's clock shows another second.
    fn tick_clock(&mut self) -> bool {
        let shown = self.open.run.filter(|_| self.focus.view.shows_open_plan());
        let Some(session) = shown.and_then(|run| self.runs.get_mut(&run)) else { return false };
        let second = session.now().0 / 1000;
        let has_ticked = std::mem::replace(&mut self.polling.second, second) != second && !session.is_simulated();
        if has_ticked {
            session.let_time_pass();
        }
        has_ticked && matches!(session.status(), Status::Running | Status::Waiting)
    }
}
