//! Real runs on Temporal. The database holds a copy of each one's journal, which whoever reads it brings up to date.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Code, Error, ResolvedId, Result, Service, Workflow};
use crate::plan::{Millis, Plan, PlanId, RunId, WorkflowId};
use crate::run::Event;
use crate::store::{Journal, RequestBatch, RequestOutcome, RunRecord};
use crate::temporal::{self, Origin, Page, Server, TemporalError};

/// Long enough for a server to restart without a healthy task counting as interrupted.
const USUAL_HEARTBEAT_TIMEOUT: Millis = Millis::MINUTE;
/// Those that follow a run share one question in this time; after a failure, in the longer one.
const REST: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(3)];
const SHORTEST_ID: usize = 8;

type LastSync = (Instant, Result<()>);
static LAST_SYNCS: LazyLock<Mutex<HashMap<RunId, LastSync>>> = LazyLock::new(Mutex::default);

impl From<TemporalError> for Error {
    fn from(error: TemporalError) -> Self {
        let suggestion = match &error {
            TemporalError::NoWorker(queue) if queue == temporal::USUAL_QUEUE => "Start one with `pde worker`.".into(),
            TemporalError::NoWorker(queue) => format!("Start one with `pde worker --queue {queue}`."),
            TemporalError::NoAnswer => {
                "Start `pde worker` on the run's queue. The run goes on once one is there.".into()
            }
            _ => "Check the server, and TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE or your temporal.toml.".to_owned(),
        };
        Self::new(Code::TemporalUnavailable, error, suggestion)
    }
}

/// Takes tasks from the queue until it is told to stop.
pub fn serve_queue(queue: Option<&str>, log: fn(&str)) -> Result<()> {
    Ok(temporal::serve(queue.unwrap_or(temporal::USUAL_QUEUE), super::models::router_for_tasks, log)?)
}

/// Refuses a plan that could not run there now. Returns where it would.
pub(super) fn check_plan(plan: &Plan) -> Result<String> {
    temporal::check_size(plan).map_err(|why| {
        Error::new(
            Code::InputTooLarge,
            format!("the plan is too large for Temporal: {why}"),
            "Split it, or run it here.",
        )
    })?;
    let server = Server::connect()?;
    server.check_workers(plan)?;
    Ok(format!("Temporal at {}, from the queue {}", server.address, crate::text::listed(temporal::queues_of(plan), 5)))
}

pub(super) fn submit(journal: &Journal) -> Result<()> {
    let timeout = std::env::var("PDE_HEARTBEAT_TIMEOUT").ok().map(|written| {
        let invalid =
            || Error::new(Code::InvalidConfig, "PDE_HEARTBEAT_TIMEOUT is not a time of 2s or more", "Write it as 90s.");
        written.parse::<Millis>().ok().filter(|&timeout| timeout >= Millis(2000)).ok_or_else(invalid)
    });
    let origin = Origin::of(journal, timeout.transpose()?.unwrap_or(USUAL_HEARTBEAT_TIMEOUT));
    let may_have_started = format!("It may have started all the same: `pde status {}` finds it.", journal.id().short());
    Server::connect()?.start(origin).map_err(|error| Error::from(error).then(may_have_started))
}

fn ids(record: &RunRecord) -> (WorkflowId, RunId) {
    (record.workflow, record.id)
}

impl Service {
    /// Copies what is new, unless that was tried a moment ago.
    pub(super) fn sync_if_due(&self, run: RunId) -> Result<()> {
        let last = LAST_SYNCS.lock().unwrap_or_else(PoisonError::into_inner).get(&run).cloned();
        match last.filter(|(at, outcome)| at.elapsed() < REST[usize::from(outcome.is_err())]) {
            Some((_, outcome)) => outcome,
            None => self.sync(run),
        }
    }

    fn sync(&self, run: RunId) -> Result<()> {
        let outcome = self.copy_new_entries(run);
        LAST_SYNCS.lock().unwrap_or_else(PoisonError::into_inner).insert(run, (Instant::now(), outcome.clone()));
        outcome
    }

    fn copy_new_entries(&self, run: RunId) -> Result<()> {
        loop {
            let (record, known) = self.stored(|store| Ok((store.run(run)?, store.count_entries(run)?)))?;
            if record.has_ended() {
                return Ok(());
            }
            let Page { entries, has_more } = Server::connect()?.entries(ids(&record), known)?;
            if entries.is_empty() {
                return Ok(());
            }
            let mut journal = self.stored(|store| Journal::load(store, record, None))?;
            // Another process may have copied them meanwhile.
            if journal.entries().len() != known {
                continue;
            }
            for entry in entries {
                if let Event::Revised(id, plan) = &entry.event {
                    self.copy_revision(journal.record().workflow, *id, plan)?;
                }
                entry.copy_to(&mut journal);
            }
            if self.try_write(|store| journal.commit(store).map(drop))? {
                super::notify::announce(&journal, known);
                if !has_more {
                    return Ok(());
                }
            }
        }
    }

    /// Stores a revision that was made on another machine.
    fn copy_revision(&self, id: WorkflowId, plan_id: PlanId, plan: &std::sync::Arc<Plan>) -> Result<()> {
        let is_stored = |name: String| self.stored(|store| Ok(!store.named(&name)?.is_empty()));
        while !is_stored(plan_id.to_string())? {
            if !is_stored(id.to_string())? {
                return self.create(&Workflow { id, plan_id, revision: 1, plan: plan.clone() });
            }
            let latest = self.revision_of(ResolvedId::Workflow(id))?;
            self.try_write(|store| store.add_revision(&latest, &Workflow { plan_id, ..latest.next(plan.clone()) }))?;
        }
        Ok(())
    }

    pub(super) fn send_remotely(&self, journal: &mut Journal, batch: &RequestBatch) -> Result<RequestOutcome> {
        let outcome = Server::connect()?.request(ids(journal.record()), batch.clone()).map_err(|error| {
            Error::from(error).then("The request may still be applied, so look at the status first.")
        })?;
        self.sync(journal.id())?;
        self.stored(|store| journal.refresh(store)).map(|_| outcome)
    }

    /// Copies a run that this database has never seen, if the id could be one and Temporal has it.
    pub(super) fn fetch_remote(&self, prefix: &str) -> Result<Option<ResolvedId>> {
        let could_be_one = prefix.len() >= SHORTEST_ID && prefix.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        let server = match could_be_one.then(Server::connect) {
            Some(Ok(server)) => server,
            Some(Err(error)) if std::env::var_os("TEMPORAL_ADDRESS").is_some() => return Err(error.into()),
            _ => return Ok(None),
        };
        let Some((workflow, run)) = server.find(prefix)? else { return Ok(None) };
        let Origin { record, plan_id, plan, .. } = server.origin((workflow, run))?;
        if ids(&record) != (workflow, run) || !record.is_remote() {
            return Ok(None);
        }
        self.copy_revision(workflow, plan_id, &plan)?;

        self.update(&mut Journal::of_record(record, plan), |_| Ok(()))?;
        Ok(Some(ResolvedId::Run(workflow, run)))
    }
}
