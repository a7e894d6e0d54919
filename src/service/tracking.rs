//! Tracking a plan day after day: reports with their times, the baseline, and the plan as it now stands.

use std::sync::Arc;

use super::actuals::actuals;
use super::steering::apply_undriven;
use super::{Code, Error, OpenRun, ReportDetails, ResolvedId, Result, Service, find_task, now};
use crate::plan::{Actual, Moment, Plan, TaskId, WorkflowId};
use crate::run::{Mode, Report, Request};
use crate::store::{Attribution, Journal, RequestBatch};

fn batch(request: Request, at: Option<Moment>, by: Option<&str>) -> RequestBatch {
    let Attribution { author, happened_at, reason } = Attribution::current_user();
    let (author, happened_at) = (by.map(String::from).or(author), at.map(Moment::timestamp).or(happened_at));
    RequestBatch { attribution: Attribution { author, happened_at, reason }, ..request.into() }
}

fn in_words(at: Moment) -> String {
    at.local().strftime("%a %-d %b %Y at %H:%M").to_string()
}

/// Refuses a time in the future, and an end before the start.
pub fn refuse_impossible(actual: Actual) -> Result<()> {
    let (start, latest) = match actual {
        Actual::Started { at, .. } => (None, at),
        Actual::Done { start, end } => (start, end),
        Actual::NotStarted | Actual::Dropped => return Ok(()),
    };
    if latest > now() {
        let message = format!("{} is in the future: it is now {}", in_words(latest), in_words(now()));
        return Err(Error::new(
            Code::InvalidInput,
            message,
            "Report it when it has happened, or give an earlier time.",
        ));
    }
    if let Some(start) = start.filter(|&start| start > latest) {
        let message = format!("the task cannot end on {}, as it started on {}", in_words(latest), in_words(start));
        return Err(Error::new(Code::InvalidInput, message, "Give a later time, or correct its start first."));
    }
    Ok(())
}

/// What a report comes to. With a time or a time left, it may correct an earlier one.
pub(super) fn batches(
    journal: &Journal,
    task: &str,
    report: &Report,
    details: &ReportDetails,
) -> Result<Vec<RequestBatch>> {
    let (run, by) = (journal.run(), details.by.as_deref());
    let (task, calendar) = (find_task(run.plan(), task)?, &run.plan().draft().settings.calendar);
    let id = run.plan()[task].id.clone();
    let at =
        details.at.map(|when| if *report == Report::Started { when.as_start(calendar) } else { when.as_end(calendar) });
    let known = at.or(details.left.map(|_| now())).map(|_| actuals(journal, run).tasks[&id]);
    let mut batches = Vec::new();
    match (report, known, at) {
        (Report::Started, Some(Actual::Started { .. }), None) => {}
        (Report::Started, Some(known @ (Actual::Started { .. } | Actual::Done { .. })), Some(at))
        | (Report::Done, Some(known @ Actual::Done { .. }), Some(at))
            if run.mode() == Mode::Reported =>
        {
            batches = steps(&id, known, known.redated(*report == Report::Started, at), by)?;
        }
        _ => {
            let start = if let Some(Actual::Started { at, .. }) = known { Some(at) } else { None };
            at.map_or(Ok(()), |end| refuse_impossible(Actual::Done { start, end }))?;
            let request =
                if details.anyway && *report != Report::Reopened { Request::ReportAnyway } else { Request::Report };
            batches.push(RequestBatch {
                output: details.output.clone(),
                ..batch(request(id.clone(), report.clone()), at, by).because(details.reason.clone())
            });
        }
    }
    batches.extend(details.left.map(|left| batch(Request::SetTimeLeft(id, left), None, by)));
    Ok(batches)
}

/// The reports that take a task from one state to another, in or out of order.
fn steps(id: &TaskId, from: Actual, to: Actual, by: Option<&str>) -> Result<Vec<RequestBatch>> {
    refuse_impossible(to)?;
    let report = |report, at| batch(Request::ReportAnyway(id.clone(), report), Some(at), by);
    let (start, left, end) = match to {
        Actual::Started { at, left } => (Some(at), left, None),
        Actual::Done { start, end } => (start, None, Some(end)),
        Actual::NotStarted | Actual::Dropped => (None, None, None),
    };
    let goes_on = matches!(from, Actual::Started { at, left: said } if Some(at) == start && (left.or(said) == left || end.is_some()));
    let reopens = from != Actual::NotStarted && !goes_on;
    let steps = [
        reopens.then(|| batch(Request::Report(id.clone(), Report::Reopened), None, by)),
        start.filter(|_| !goes_on).map(|at| report(Report::Started, at)),
        left.map(|(said, left)| batch(Request::SetTimeLeft(id.clone(), left), Some(said), by)),
        end.map(|at| report(Report::Done, at)),
    ];
    Ok(steps.into_iter().flatten().collect())
}

impl Service {
    /// Where the id is a dated workflow's: its latest real or reported run, whatever was simulated since.
    pub(super) fn tracked_run(&self, id: ResolvedId) -> Result<Option<ResolvedId>> {
        let ResolvedId::Workflow(workflow) = id else { return Ok(None) };
        let runs = self.stored(|store| store.runs_of(workflow))?;
        let latest = runs.iter().position(|run| run.mode != Mode::Simulated);
        let is_hidden = latest.is_some_and(|place| place > 0 && runs[place].status == crate::run::Status::Completed);
        let is_dated = is_hidden && self.revision_of(id)?.plan.is_dated();
        Ok(latest.filter(|_| is_dated).map(|place| ResolvedId::Run(workflow, runs[place].id)))
    }

    /// A reported run of a dated plan on the latest revision, as its next report would find it. Nothing is stored.
    pub fn with_latest_dates(&self, mut run: OpenRun) -> Result<OpenRun> {
        let latest = (run.mode() == Mode::Reported).then(|| self.move_to_latest(&run.journal)).transpose()?.flatten();
        if matches!(latest, Some(Request::Revise(_, plan)) if plan.is_dated()) {
            run.journal = self.continued(run.journal)?;
            self.catch_up(run.journal_mut())?;
        }
        Ok(run)
    }

    /// The same, and stored where the database can be written, for a front that goes on following the run.
    pub fn take_up_dates(&self, run: OpenRun) -> Result<OpenRun> {
        let moved = self.with_latest_dates(run.clone())?;
        if moved.run().plan_id() == run.run().plan_id() {
            return Ok(run);
        }
        match self.take_up_revision(run.clone()) {
            Err(error) if error.code == Code::DatabaseReadOnly => Ok(run),
            outcome => outcome,
        }
    }

    /// The plan that the id names, tracked by the run of its work if it has one. Only its own id picks a simulation.
    pub fn tracked_plan(&self, id: ResolvedId) -> Result<Arc<Plan>> {
        let plan = self.revision_of(id)?.plan;
        let run = match id {
            ResolvedId::Run(_, run) => Some(run),
            _ => {
                let work = self
                    .stored(|store| store.runs_of(id.workflow()))?
                    .into_iter()
                    .find(|run| run.mode != Mode::Simulated);
                work.filter(|run| run.status != crate::run::Status::Cancelled).map(|run| run.id)
            }
        };
        let Some(run) = run.map(|run| self.run(run)).transpose()? else { return Ok(plan) };
        Ok(plan.tracked(run.actuals(run.run())).into())
    }

    fn reported_run(&self, workflow: WorkflowId, task: &str) -> Result<Journal> {
        let journal = self.run_for_report(ResolvedId::Workflow(workflow), task, &Report::Reopened)?;
        if journal.record().mode == Mode::Real {
            let message = "a real run of this plan is under way";
            return Err(Error::new(
                Code::RunInProgress,
                message,
                super::NextStep::ResumeOrCancel(ResolvedId::Workflow(workflow)),
            ));
        }
        Ok(journal)
    }

    /// Records that the task now stands at `to`, unless somebody has moved it from `from` meanwhile.
    pub fn track(&self, workflow: WorkflowId, task: &TaskId, from: Actual, to: Actual) -> Result<OpenRun> {
        let mut journal = self.reported_run(workflow, task.as_str())?;
        self.update(&mut journal, |journal| {
            self.catch_up(journal)?;
            let label = journal.run().plan()[find_task(journal.run().plan(), task.as_str())?].label();
            if actuals(journal, journal.run()).tasks[task] != from {
                let message = format!("{label} was reported on elsewhere meanwhile");
                return Err(Error::new(Code::InvalidState, message, "Nothing was changed. Look at it again."));
            }
            steps(task, from, to, None)?.iter().try_for_each(|batch| apply_undriven(journal, batch))
        })?;
        self.observed(journal)
    }

    /// Makes the schedule as it now stands the one that lateness is measured against.
    pub fn set_baseline(&self, id: ResolvedId) -> Result<OpenRun> {
        let mut journal = self.run_for_report(id, "", &Report::Started)?;
        let request = |journal: &Journal| {
            let plan = journal.run().plan().tracked(actuals(journal, journal.run()).into());
            let undated = || {
                Error::new(
                    Code::InvalidState,
                    "the plan has no start, so it has no schedule",
                    "Give it a start date first.",
                )
            };
            Ok::<_, Error>(Request::SetBaseline(plan.schedule().ok_or_else(undated)?.as_baseline(&plan).into()).into())
        };
        if journal.record().mode == Mode::Reported {
            self.update(&mut journal, |journal| {
                self.catch_up(journal)?;
                apply_undriven(journal, &request(journal)?)
            })?;
        } else {
            let batch = request(&journal)?;
            self.send_without_driving(&mut journal, &batch)?;
        }
        self.observed(journal)
    }
}
