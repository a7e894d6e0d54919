//! A plan reduced to what decides its schedule. Jobs are numbered as the plan's tasks are.

use std::collections::HashMap;

use super::moment::Offsets;
use super::spread::Spread;
use super::{Actual, Actuals, Moment, WorkingTime, dispatch};
use crate::plan::{Millis, Plan, Task, TaskIx, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
    Open,
    /// It waits for nothing any more, and its length is what is left of it.
    Started(Moment),
    Done(Moment, Moment),
    /// It takes no time, and passes on what it waits for.
    LeftOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// It starts at any hour and goes on round the clock.
    Clock,
    /// The same, but it starts in the hours of the calendar with this number.
    ClockFrom(usize),
    /// It moves only in the hours of the calendar with this number.
    Working(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub state: JobState,
    pub pace: Pace,
    pub length: Spread,
    /// The person whose turn it needs.
    pub worker: Option<usize>,
    pub earliest: Moment,
    pub due: Option<Moment>,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    pub excluded: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub jobs: Vec<Job>,
    /// Every job after its inputs.
    pub topological: Vec<usize>,
    pub workers: usize,
    /// The plan's, then those of people who are ever away.
    pub calendars: Vec<WorkingTime>,
    /// Time zero of a simulation: the morning of the plan's start.
    pub origin: Moment,
    /// Pairs that a person pinned in this order, against the plan's links.
    pub broken_pins: Vec<(usize, usize)>,
}

impl Job {
    pub fn is_to_do(&self) -> bool {
        matches!(self.state, JobState::Open | JobState::Started(_))
    }
}

impl Problem {
    /// In a plan with no start, everything takes clock time from moment zero.
    pub fn new(plan: &Plan, actuals: Option<&Actuals>) -> Self {
        let settings = &plan.draft().settings;
        let zone = Offsets::local(settings.start.unwrap_or_default());
        let mut calendars = vec![WorkingTime::new(&settings.calendar, &[], zone.clone())];
        let mut calendar_of = HashMap::new();
        for (name, person) in settings.people.iter().filter(|(_, person)| !person.away.is_empty()) {
            calendar_of.insert(name.as_str(), calendars.len());
            calendars.push(WorkingTime::new(&settings.calendar, &person.away, zone.clone()));
        }
        let origin = settings.start.map_or(Moment::default(), |start| calendars[0].morning_of(start));
        let now = actuals.filter(|_| plan.is_dated()).map_or(origin, |actuals| actuals.now);
        let (worker_of, workers) = plan.workers();

        let job = |index: TaskIx| {
            let task = &plan[index];
            let owner = task.owner.as_ref().filter(|_| worker_of[index].is_some()).map(|owner| owner.to_lowercase());
            let calendar = owner.as_deref().and_then(|owner| calendar_of.get(owner).copied()).unwrap_or(0);
            let share =
                owner.and_then(|owner| settings.people.get(&owner)?.share).map_or(1.0, |share| share.fraction());
            let pace = if plan.is_dated() { pace_of(task, calendar) } else { Pace::Clock };
            let measure = |amount| match pace {
                Pace::Working(_) => calendars[0].length_of(amount).scaled(1.0 / share),
                Pace::Clock | Pace::ClockFrom(_) => amount.length(),
            };
            let spent_since = |since: Moment| match pace {
                Pace::Working(calendar) => calendars[calendar].between(since, now),
                Pace::Clock | Pace::ClockFrom(_) => actuals.map_or(now, |actuals| actuals.now).since(since),
            };
            let whole = Spread::of(task.estimate, &measure);
            let (state, length) =
                match actuals.and_then(|actuals| actuals.tasks.get(&task.id)).copied().unwrap_or_default() {
                    Actual::NotStarted if !plan.timing(index).failure_branch => (JobState::Open, whole),
                    Actual::NotStarted | Actual::Dropped => (JobState::LeftOut, whole),
                    Actual::Done { .. } if !plan.is_dated() => (JobState::LeftOut, whole),
                    Actual::Started { at, left: None } => (JobState::Started(at.min(now)), whole.less(spent_since(at))),
                    Actual::Started { at, left: Some((said, left)) } => {
                        let left = Spread::of(crate::plan::Estimate::Stated(left), &measure);
                        (JobState::Started(at.min(now)), left.less(spent_since(said)))
                    }
                    Actual::Done { start, end } => {
                        let likely_start = || match pace {
                            Pace::Working(calendar) => calendars[calendar].start_for(end, whole.planned),
                            Pace::Clock | Pace::ClockFrom(_) => Moment(end.0.saturating_sub_unsigned(whole.planned.0)),
                        };
                        (JobState::Done(start.unwrap_or_else(|| likely_start().max(origin)).min(end), end), whole)
                    }
                };
            let dates = Some(task.dates).filter(|_| plan.is_dated()).unwrap_or_default();
            let waits = matches!(state, JobState::Open | JobState::LeftOut);
            let is_to_do = matches!(state, JobState::Open | JobState::Started(_));
            let not_before = dates.not_before.map_or(origin, |date| calendars[0].morning_of(date).max(origin));
            let mut inputs: Vec<usize> =
                plan.waits_for(index).iter().map(|link| link.task.index()).filter(|_| waits).collect();
            inputs.dedup();
            Job {
                state,
                pace,
                length,
                worker: worker_of[index].filter(|_| is_to_do),
                earliest: if state == JobState::Open { not_before.max(now) } else { now },
                due: dates.due.filter(|_| is_to_do).map(Moment::midnight_after),
                inputs,
                outputs: Vec::new(),
                excluded: plan.excludes(index).iter().map(|link| link.task.index()).filter(|_| is_to_do).collect(),
            }
        };
        let mut jobs: Vec<Job> = plan.indexes().map(job).collect();
        for later in 0..jobs.len() {
            jobs[later].inputs.clone().into_iter().for_each(|input| jobs[input].outputs.push(later));
            jobs[later].excluded =
                jobs[later].excluded.iter().copied().filter(|&other| jobs[other].is_to_do()).collect();
        }
        let topological = plan.order().iter().map(|task| task.index()).collect();
        let mut problem = Self { jobs, topological, workers, calendars, origin, broken_pins: Vec::new() };
        problem.pin(plan);
        problem
    }

    /// Makes each pinned order a chain of inputs, as far as the links allow.
    fn pin(&mut self, plan: &Plan) {
        let mut pinned_after = vec![None; self.jobs.len()];
        for (name, person) in plan.draft().settings.people.iter().filter(|_| plan.is_dated()) {
            let tasks = person.pinned_order.iter().filter_map(|id| plan.find(id.as_str()));
            let theirs =
                tasks.filter(|&task| plan[task].is_owned_by(name) && self.jobs[task.index()].state == JobState::Open);
            theirs.map(TaskIx::index).fold(None, |earlier, job| {
                pinned_after[job] = earlier.filter(|&earlier| earlier != job);
                Some(job)
            });
        }
        if pinned_after.iter().all(Option::is_none) {
            return;
        }
        self.topological = dispatch::order(self, &vec![0; self.jobs.len()], &pinned_after);
        let place = super::placement::places(&self.topological);
        for (later, earlier) in pinned_after.into_iter().enumerate().filter_map(|(job, earlier)| Some((job, earlier?)))
        {
            if place[earlier] > place[later] {
                self.broken_pins.push((earlier, later));
            } else if !self.jobs[later].inputs.contains(&earlier) {
                self.jobs[later].inputs.push(earlier);
                self.jobs[earlier].outputs.push(later);
            }
        }
    }

    /// The start and end of that much of a job, if it may begin at `ready`.
    pub fn place(&self, job: &Job, ready: Moment, length: Millis) -> (Moment, Moment) {
        match job.pace {
            Pace::Working(calendar) if length > Millis::ZERO => self.calendars[calendar].place(ready, length),
            Pace::ClockFrom(calendar) if job.state == JobState::Open => {
                let start = self.calendars[calendar].place(ready, Millis::ZERO).0;
                (start, start.plus(length))
            }
            _ => (ready, ready.plus(length)),
        }
    }
}

fn pace_of(task: &Task, calendar: usize) -> Pace {
    match task.work {
        _ if task.dates.elapsed => Pace::Clock,
        Work::Person => Pace::Working(calendar),
        _ if task.owner.is_some() => Pace::ClockFrom(calendar),
        Work::Command(_) | Work::Agent(_) => Pace::Clock,
    }
}
