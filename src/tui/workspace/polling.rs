//! Keeping up with what other processes do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Message, Session, TerminalEffect, Workspace};
use crate::plan::{PlanId, RunId, WorkflowId};
use crate::run::{Mode, Status};
use crate::service::{
    Code, Measurements, OpenRun, ResolvedId, Result, RunCursor, RunUpdate, Service, Summary, Workflow,
};
use crate::tui::action::View;
use crate::tui::worker::Urgency;

/// Well inside the 100 ms within which a change must show.
const LIVE_POLL: Duration = Duration::from_millis(25);
/// While nothing runs, only another person or agent can change anything.
const QUIET_POLL: Duration = Duration::from_millis(70);
/// An open run holds its whole history, so only this many of the Library's show their progress.
const MOST_LISTED_RUNS: usize = 50;

#[derive(Default)]
pub struct Polling {
    pub next: Option<Instant>,
    unanswered: usize,
    /// The database's version when it was last read.
    version: Option<i64>,
    /// The second of the open run's clock that was last drawn.
    second: u64,
    listed: Arc<[Summary]>,
}

/// What the interface holds, so that the worker reads only what is new.
struct Query {
    /// `None` reads everything.
    version: Option<i64>,
    /// Each with whether it is running: a driver can die without writing anything.
    runs: Vec<(RunCursor, bool)>,
    /// Where the Library is shown, whether it lists anything as running.
    library: Option<bool>,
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
    /// With the live runs that were not open yet.
    listed: Option<(Vec<Summary>, Vec<OpenRun>)>,
    workflow: Option<(WorkflowId, Result<WorkflowFindings>)>,
}

/// Each is `None` where it is as it was known.
struct WorkflowFindings {
    latest: Option<Workflow>,
    measurements: Option<Measurements>,
    current_run: Option<RunId>,
    new_run: Option<OpenRun>,
}

fn live_runs(listed: &[Summary]) -> impl Iterator<Item = RunId> {
    listed.iter().filter_map(Summary::unfinished_work).take(MOST_LISTED_RUNS)
}

impl Query {
    fn run(self, service: &Service) -> Result<Findings> {
        let version = service.version()?;
        let is_written = self.version != Some(version);
        let stale = self.runs.iter().filter(|(_, is_running)| is_written || *is_running);
        let updates = stale.map(|(cursor, _)| service.read_update(*cursor)).collect::<Result<_>>()?;
        let listed = self.library.filter(|is_live| is_written || *is_live).map(|_| service.list()).transpose()?;
        let listed = listed.map(|listed| {
            let unopened = live_runs(&listed).filter(|run| self.runs.iter().all(|(cursor, _)| cursor.run != *run));
            // One that was deleted since the list was read is simply not shown.
            let opened = unopened.filter_map(|run| service.run(run).ok()).collect();
            (listed, opened)
        });
        let workflow = self.workflow.filter(|_| is_written).map(|known| (known.id, known.look(service)));
        Ok(Findings { version, is_written, updates, listed, workflow })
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
        let open = self.open_session();
        let is_live = self.lists_running_work() == Some(true) || open.is_some_and(Session::is_running_elsewhere);
        let may_change = open.is_some_and(|session| !session.is_simulated() && !session.open.run().has_ended());
        let interval = if is_live { Some(LIVE_POLL) } else { (may_change || self.is_watching()).then_some(QUIET_POLL) };
        if self.polling.next.is_none() && self.polling.unanswered == 0 {
            self.polling.next = interval.map(|interval| Instant::now() + interval);
        }
    }

    /// `None` unless the Library is shown.
    fn lists_running_work(&self) -> Option<bool> {
        let is_running = |summary: &Summary| summary.status == Status::Running;
        (self.focus.view == View::Library).then(|| self.polling.listed.iter().any(is_running))
    }

    fn poll(&mut self, version: Option<i64>, urgency: Urgency) {
        self.save_steps();
        let (stored, library) = (&self.open.stored, self.lists_running_work());
        let followed =
            self.runs.values().filter(|session| library.is_some() || Some(session.open.id()) == self.open.run);
        let query = Query {
            version,
            runs: followed.map(|session| (session.open.cursor(), session.is_running_elsewhere())).collect(),
            library,
            workflow: self.open.id().map(|id| KnownWorkflow {
                id,
                latest: stored.latest,
                current_run: stored.current_run,
                measured_run: stored.measurements.as_ref().map(|measurements| measurements.run),
                follows_new_runs: self.is_watching(),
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
            self.output.mark_stale();
        }
        for update in findings.updates {
            changed |= self.take_update(update);
        }
        if let Some((listed, opened)) = findings.listed {
            changed |= self.take_list(listed, opened);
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
        if !changed || session.is_in_past() || Some(id) != self.open.run {
            return changed;
        }
        let (run, waiting) = (session.run(), session.needs_person());
        let alert = match waiting {
            Some(task) if needed != waiting => {
                Some(format!("{}: {}", run.plan()[task].label(), run.standing(task, session.now())))
            }
            None if session.status() == Status::Completed && run.mode() != Mode::Simulated => {
                Some("the run is completed".into())
            }
            _ => None,
        };
        self.effects.extend(alert.map(TerminalEffect::Notify));
        self.open.follows_run |= needed.is_none() && waiting.is_some();
        self.output.mark_stale();
        self.select_what_needs_attention();
        true
    }

    fn take_list(&mut self, listed: Vec<Summary>, opened: Vec<OpenRun>) -> bool {
        let kept: Vec<RunId> = live_runs(&listed).chain(self.open.run).collect();
        self.runs.retain(|run, _| kept.contains(run));
        let changed = !opened.is_empty() || *self.polling.listed != listed;
        opened.into_iter().for_each(|run| _ = self.runs.entry(run.id()).or_insert_with(|| Session::new(run)));
        self.polling.listed = listed.into();
        self.send(Message::Listed(self.polling.listed.clone()));
        changed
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
        let Some(session) = self.open.run.and_then(|run| self.runs.get_mut(&run)) else { return false };
        let second = session.now().0 / 1000;
        let has_ticked = std::mem::replace(&mut self.polling.second, second) != second && !session.is_simulated();
        if has_ticked {
            session.forget_outlook();
        }
        has_ticked && matches!(session.status(), Status::Running | Status::Waiting)
    }
}
