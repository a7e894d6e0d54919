//! Work that a person or an outside agent does, and the run that it belongs to.

use super::{Code, Error, NextStep, OpenRun, Result, Service, find_task};
use crate::run::{Mode, Report, Request};
use crate::store::{Journal, RequestBatch, ResolvedId};

/// A run that has taken a report.
pub struct Reported {
    pub run: OpenRun,
    /// How many events it had before.
    pub known: usize,
}

impl Service {
    /// Goes to the run that the id names, or to the workflow's unfinished real or reported run. Otherwise it starts a
    /// reported run, unless it says that a task which failed in the simulation is done, or the work has ended.
    pub fn report(&self, id: ResolvedId, task: &str, report: &Report, output: Option<&str>) -> Result<Reported> {
        let attempt = || self.report_to(self.run_for_report(id, task, report)?, task, report, output);
        // Of two first reports at once, one starts the run and the other joins it.
        attempt().or_else(|error: Error| if error.code == Code::RunInProgress { attempt() } else { Err(error) })
    }

    /// Starts a reported run with this report, whatever runs have gone before.
    pub fn report_anew(&self, id: ResolvedId, task: &str, report: &Report, output: Option<&str>) -> Result<Reported> {
        self.report_to(self.new_reported_run(id)?, task, report, output)
    }

    fn report_to(&self, mut journal: Journal, task: &str, report: &Report, output: Option<&str>) -> Result<Reported> {
        let known = journal.entries().len();
        let fits = |revise: &Request| journal.run().mode() == Mode::Reported && journal.run().decide(revise).is_ok();
        let revise = self.move_to_latest(&journal)?.filter(fits);
        let plan = if let Some(Request::Revise(_, plan)) = &revise { plan } else { journal.run().plan() };
        let request = Request::Report(plan[find_task(plan, task)?].id.clone(), report.clone());
        let requests: Vec<Request> = revise.into_iter().chain([request]).collect();
        self.send_without_driving(&mut journal, &RequestBatch { output: output.map(Into::into), ..requests.into() })?;
        Ok(Reported { run: self.observed(journal)?, known })
    }

    fn run_for_report(&self, id: ResolvedId, task: &str, report: &Report) -> Result<Journal> {
        let takes_it = |journal: &Journal| {
            let run = journal.run();
            let has_failed = find_task(run.plan(), task).is_ok_and(|task| run.task(task).progress.needs_choice());
            let is_open = !run.has_ended() && (run.mode() != Mode::Simulated || *report == Report::Done && has_failed);
            is_open || matches!(id, ResolvedId::Run(..))
        };
        match self.journal(id, None)? {
            Some(journal) if takes_it(&journal) => Ok(journal),
            // A script that reports late must not begin the work again.
            Some(ended) if ended.run().mode() != Mode::Simulated => {
                let (id, status) = (id.workflow().short(), ended.run().status().name());
                Err(Error::new(
                    Code::InvalidState,
                    format!("the run of workflow {id} is {status}"),
                    NextStep::StartNewRun,
                ))
            }
            _ => self.new_reported_run(id),
        }
    }

    fn new_reported_run(&self, id: ResolvedId) -> Result<Journal> {
        self.begin(&self.revision_of(id)?, Mode::Reported)
    }
}

impl Report {
    /// A failure whose message is the first line of the output that came with it.
    pub fn failed_with(output: Option<&str>) -> Self {
        let reason = output.and_then(|output| output.trim().lines().next());
        Self::Failed(reason.map_or("reported as failed".into(), |reason| crate::text::clip(reason, 200)))
    }
}
