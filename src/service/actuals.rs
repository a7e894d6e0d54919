//! Reads a run's history as what happened to each task, and when.

use std::collections::HashMap;
use std::sync::Arc;

use super::{OpenRun, now};
use crate::plan::{Actual, Actuals, Millis, Moment, Plan, TaskId, Work};
use crate::run::{Event, Mode, Progress, Run, TaskEvent};
use crate::store::Journal;

/// A task that is started and done within this was only ticked off, so nobody knows when it began.
const AT_ONCE: Millis = Millis::MINUTE;

/// When an entry happened: by the plan's calendar in a simulation, and as its author says in a reported run.
pub(super) fn moment_of(journal: &Journal, entry: usize, plan: &Plan) -> Moment {
    let (record, at) = (journal.record(), journal.entries()[entry].at);
    match (record.mode, journal.attribution(entry).and_then(|attribution| attribution.happened_at)) {
        (Mode::Simulated, _) => {
            plan.planned_schedule().map_or(Moment::default(), |schedule| schedule.origin()).plus(at)
        }
        (_, Some(said)) => said.into(),
        // What follows by itself from a report happens with it.
        (Mode::Reported, None) if journal.attribution(entry).is_none() && entry > 0 => {
            let report = (0..entry).rfind(|&earlier| journal.attribution(earlier).is_some());
            report.map_or(journal.stamp(entry).into(), |report| moment_of(journal, report, plan))
        }
        (Mode::Reported, None) => journal.stamp(entry).into(),
        (Mode::Real, None) => Moment::from(record.attribution.happened_at.unwrap_or(record.started_at)).plus(at),
    }
}

/// `run` is the journal's run, at its end or after an earlier event.
pub(super) fn actuals(journal: &Journal, run: &Run) -> Actuals {
    let (plan, events) = (run.plan(), run.events().min(journal.entries().len()));
    let mut said: HashMap<&TaskId, Actual> = HashMap::new();
    for (number, entry) in journal.entries()[..events].iter().enumerate() {
        let Event::Task(id, event) = &entry.event else { continue };
        let (at, actual) = (moment_of(journal, number, plan), said.entry(id).or_default());
        // A driver only hands a step to a person, who begins it when they say so.
        let is_handed_over =
            || run.mode() == Mode::Real && plan.find(id.as_str()).is_some_and(|task| run.work(task) == Work::Person);
        *actual = match (event, *actual) {
            (TaskEvent::Started, _) if is_handed_over() => Actual::NotStarted,
            (TaskEvent::Started | TaskEvent::TakenUp, _) => Actual::Started { at, left: None },
            (TaskEvent::TimeLeft(left), Actual::Started { at: start, .. }) => {
                Actual::Started { at: start, left: Some((at, *left)) }
            }
            (TaskEvent::Completed | TaskEvent::DoneByHand, Actual::Started { at: start, .. })
                if run.mode() != Mode::Reported || at.since(start) >= AT_ONCE =>
            {
                Actual::Done { start: Some(start), end: at }
            }
            (TaskEvent::Completed | TaskEvent::DoneByHand, _) => Actual::Done { start: None, end: at },
            (_, unchanged) => unchanged,
        };
    }
    let actual = |task| {
        let said = said.get(&plan[task].id).copied().unwrap_or_default();
        let actual = match run.task(task).progress {
            Progress::Completed => said,
            Progress::Skipped | Progress::NotTaken { provisional: false } => Actual::Dropped,
            progress if progress.is_under_way() && !said.is_done() => said,
            _ => Actual::NotStarted,
        };
        (plan[task].id.clone(), actual)
    };
    let latest = events.checked_sub(1).map(|last| moment_of(journal, last, plan));
    let now = match run.mode() {
        Mode::Simulated => run.schedule().map_or(Moment::default(), |schedule| schedule.origin()).plus(run.clock()),
        _ if events < journal.entries().len() => latest.unwrap_or_else(|| moment_of(journal, 0, plan)),
        Mode::Reported => now(),
        Mode::Real => now().max(latest.unwrap_or_default()),
    };
    Actuals { now, tasks: plan.indexes().map(actual).collect(), baseline: run.baseline().cloned() }
}

impl OpenRun {
    /// `run` is this run, now or after an earlier event.
    pub fn actuals(&self, run: &Run) -> Arc<Actuals> {
        Arc::new(actuals(&self.journal, run))
    }

    /// Its plan, with a schedule that goes on from what has happened and from the present.
    pub fn tracked_plan(&self) -> Plan {
        self.run().plan().tracked(self.actuals(self.run()))
    }
}
