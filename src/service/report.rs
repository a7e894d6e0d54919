//! Work that a person or an outside agent does, and the run that it belongs to.

use super::{Code, Error, Result, Service, Start, find_task};
use crate::run::{Mode, Report, Request};
use crate::store::{DriverLock, Journal, RequestBatch, ResolvedId};

/// A run that has taken a report.
pub struct Reported {
    pub journal: Journal,
    /// How many events it had before.
    pub known: usize,
    /// As [`Service::steer`] returns it.
    pub lock: Option<DriverLock>,
}

impl Service {
    /// Goes to the run that the id names, or to the workflow's unfinished real or reported run. Otherwise it starts a
    /// reported run, unless it says that a task which failed in the simulation is done, or the work has ended.
    pub fn report(&self, named: ResolvedId, task: &str, report: &Report, output: Option<&str>) -> Result<Reported> {
        let attempt = || self.report_to(self.run_for_report(named, task, report)?, task, report, output);
        // Of two first reports at once, one starts the run and the other joins it.
        attempt().or_else(|error: Error| if error.code == Code::RunInProgress { attempt() } else { Err(error) })
    }

    /// Starts a reported run with this report, whatever runs have gone before.
    pub fn report_anew(
        &self,
        named: ResolvedId,
        task: &str,
        report: &Report,
        output: Option<&str>,
    ) -> Result<Reported> {
        self.report_to(self.new_reported_run(named)?, task, report, output)
    }

    fn report_to(&self, mut journal: Journal, task: &str, report: &Report, output: Option<&str>) -> Result<Reported> {
        let known = journal.entries().len();
        let fits = |revise: &Request| journal.run().mode() == Mode::Reported && journal.run().decide(revise).is_ok();
        let revise = self.newer_revision(&journal)?.filter(fits);
        let plan = if let Some(Request::Revise(_, plan)) = &revise { plan } else { journal.run().plan() };
        let request = Request::Report(plan[find_task(plan, task)?].id.clone(), report.clone());
        let ask = RequestBatch {
            requests: revise.into_iter().chain([request]).collect(),
            output: output.map(Into::into),
            ..RequestBatch::default()
        };
        let lock = self.steer(&mut journal, &ask)?;
        Ok(Reported { journal, known, lock })
    }

    fn run_for_report(&self, named: ResolvedId, task: &str, report: &Report) -> Result<Journal> {
        let takes_it = |journal: &Journal| {
            let run = journal.run();
            let has_failed = find_task(run.plan(), task).is_ok_and(|task| run.task(task).progress.needs_choice());
            let is_open = !run.has_ended() && (run.mode() != Mode::Simulated || *report == Report::Done && has_failed);
            is_open || matches!(named, ResolvedId::Run(..))
        };
        match self.journal(named, None)? {
            Some(journal) if takes_it(&journal) => Ok(journal),
            // A script that reports late must not begin the work again.
            Some(ended) if ended.run().mode() != Mode::Simulated => {
                let (id, status) = (named.workflow().short(), ended.run().status().name());
                let suggestion = "To do the work again, give the first report --new-run.";
                Err(Error::new(Code::InvalidState, format!("the run of workflow {id} is {status}"), suggestion))
            }
            _ => self.new_reported_run(named),
        }
    }

    fn new_reported_run(&self, named: ResolvedId) -> Result<Journal> {
        self.prepare(&self.revision_of(named)?, Mode::Reported, Start::default())
    }
}

impl Report {
    /// A failure whose message is the first line of the output that came with it.
    pub fn failed_with(output: Option<&str>) -> Self {
        let reason = output.and_then(|output| output.trim().lines().next());
        Self::Failed(reason.map_or("reported as failed".into(), |reason| crate::text::clip(reason, 200)))
    }
}
