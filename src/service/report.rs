//! Work that a person or an outside agent does, and the run that it belongs to.

use super::dates::When;
use super::steering::apply_undriven;
use super::{Code, Error, NextStep, OpenRun, Result, Service, find_task, tracking};
use crate::plan::Size;
use crate::run::{Mode, Phase, Report};
use crate::store::{Journal, ResolvedId};

/// What may come with a report.
#[derive(Clone, Debug, Default)]
pub struct ReportDetails {
    pub output: Option<String>,
    /// When it happened, if not now.
    pub at: Option<When>,
    pub left: Option<Size>,
    /// Who did it, if not this user.
    pub by: Option<String>,
    pub reason: Option<String>,
    /// It is taken although the task is not ready.
    pub anyway: bool,
}

/// A run that has taken a report.
pub struct Reported {
    pub run: OpenRun,
    /// How many events it had before.
    pub known: usize,
}

impl Service {
    /// Goes to the run that the id names, or to the workflow's unfinished real or reported run. Otherwise it starts a
    /// reported run, unless it says that a task which failed in the simulation is done, or the work has ended.
    pub fn report(&self, id: ResolvedId, task: &str, report: &Report, details: &ReportDetails) -> Result<Reported> {
        self.refuse_overlap(id)?;
        let attempt = || self.report_to(self.run_for_report(id, task, report)?, task, report, details);
        // Of two first reports at once, one starts the run and the other joins it.
        attempt().or_else(|error: Error| if error.code == Code::RunInProgress { attempt() } else { Err(error) })
    }

    /// Starts a reported run with this report, whatever runs have gone before.
    pub fn report_anew(
        &self,
        id: ResolvedId,
        task: &str,
        report: &Report,
        details: &ReportDetails,
    ) -> Result<Reported> {
        self.report_to(self.new_reported_run(id)?, task, report, details)
    }

    fn report_to(
        &self,
        mut journal: Journal,
        task: &str,
        report: &Report,
        details: &ReportDetails,
    ) -> Result<Reported> {
        let known = journal.entries().len();
        if journal.record().mode == Mode::Reported {
            self.update(&mut journal, |journal| {
                self.catch_up(journal)?;
                tracking::batches(journal, task, report, details)?
                    .iter()
                    .try_for_each(|batch| apply_undriven(journal, batch))
            })?;
        } else {
            for batch in tracking::batches(&journal, task, report, details)? {
                self.send_without_driving(&mut journal, &batch)?;
            }
        }
        Ok(Reported { run: self.observed(journal)?, known })
    }

    /// For a dated plan that has grown since all of it was done: a copy of its run that can go on.
    pub(super) fn continued(&self, journal: Journal) -> Result<Journal> {
        if !journal.run().is_tracking() || *journal.run().phase() != Phase::Completed {
            return Ok(journal);
        }
        let Some(revise) = self.move_to_latest(&journal)? else { return Ok(journal) };
        let fork = journal.fork(journal.entries().len().saturating_sub(1));
        Ok(if fork.run().decide(&revise).is_ok() { fork } else { journal })
    }

    pub(super) fn run_for_report(&self, id: ResolvedId, task: &str, report: &Report) -> Result<Journal> {
        let takes_it = |journal: &Journal| {
            let run = journal.run();
            let has_failed = find_task(run.plan(), task).is_ok_and(|task| run.task(task).progress.needs_choice());
            let is_open = !run.has_ended() && (run.mode() != Mode::Simulated || *report == Report::Done && has_failed);
            let may_reopen = run.mode() == Mode::Reported && *run.phase() == Phase::Completed;
            is_open || may_reopen && *report == Report::Reopened || matches!(id, ResolvedId::Run(..))
        };
        match self
            .journal(self.tracked_run(id)?.unwrap_or(id), None)?
            .map(|journal| self.continued(journal))
            .transpose()?
        {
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
