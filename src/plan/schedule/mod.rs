//! The one schedule of a dated plan: when each task starts and ends, with people, absences and deadlines.

mod actuals;
mod agenda;
pub(super) mod deadlines;
mod dispatch;
mod forecast;
mod moment;
mod placement;
mod problem;
mod search;
mod spread;
#[cfg(test)]
mod tests;
mod what_if;
mod words;
mod working_time;

use std::sync::{Arc, OnceLock};

pub use actuals::{Actual, Actuals, Baseline};
pub use agenda::{Agenda, Standing};
pub use forecast::Forecast;
use jiff::civil::Date;
pub use moment::Moment;
use placement::{Cause, Placement, Tails};
use problem::{JobState, Pace, Problem};
pub use what_if::{Remedy, Trial};
pub use words::Slip;
pub use working_time::WorkingTime;

use super::{Derived, Form, Millis, PerTask, Plan, TaskId, TaskIx};

const MOST_TIED_CHAINS: usize = 8;

/// Why a task starts later than what it waits for allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    /// Its owner does that task first, or the two may not overlap.
    Behind(TaskIx),
    OwnerAway,
    NotBefore(Date),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub start: Moment,
    pub end: Moment,
    /// On the chain that decides the finish.
    pub critical: bool,
    /// The working time by which it can slip without moving the finish, absences aside.
    pub slack: Millis,
    /// Since when, and why.
    pub delay: Option<(Moment, Delay)>,
}

impl Slot {
    /// The date on which it ends.
    pub fn last_day(&self) -> Date {
        if self.end > self.start { self.end.closing_date() } else { self.end.closing_date().max(self.start.date()) }
    }
}

#[derive(Debug)]
pub struct Schedule {
    problem: Problem,
    placement: Placement,
    /// `None` for a task that is dropped, or that runs only after a failure.
    slots: PerTask<Option<Slot>>,
    chain: Vec<TaskIx>,
    start: Moment,
    /// Of a tracked plan: its finish, and each task's start and end.
    baseline: Option<(Moment, PerTask<Option<StartAndEnd>>)>,
}

type StartAndEnd = (Moment, Moment);

impl Schedule {
    /// As planned, from the order that the revision before it had.
    pub(super) fn planned(plan: &Plan) -> Self {
        let (problem, known) = (Problem::new(plan, None), &plan.draft().turns);
        let usual = search::following(&problem, &ranks(plan, known));
        let placement = search::improved(&problem, usual, !known.is_empty());
        Self::new(plan, problem, placement)
    }

    /// From what has happened and the present. People keep the planned order for as long as nothing is lost by it.
    pub(super) fn tracked(plan: &Plan, planned: &Self, actuals: &Actuals) -> Self {
        let problem = Problem::new(plan, Some(actuals));
        let mut placement =
            search::following(&problem, &planned.placement.place.iter().copied().map(Some).collect::<Vec<_>>());
        if placement.score > planned.placement.score {
            placement = search::improved(&problem, placement, true);
        }
        let baseline = actuals.baseline.clone().unwrap_or_else(|| planned.as_baseline(plan));
        let mut extents = PerTask::filled(plan.len(), None);
        for (id, start, end) in baseline.tasks {
            plan.find(id.as_str()).into_iter().for_each(|task| extents[task] = Some((start, end)));
        }
        let mut tracked = Self { baseline: Some((baseline.finish, extents)), ..Self::new(plan, problem, placement) };
        // For as long as all goes as planned, the chain is the planned one, with the tasks that are done.
        let extent = |slot: &Option<Slot>| slot.map(|slot| (slot.start, slot.end));
        if tracked.slots.values().map(extent).eq(planned.slots.values().map(extent)) {
            tracked.set_chain(planned.chain.clone());
        }
        tracked
    }

    fn new(plan: &Plan, problem: Problem, placement: Placement) -> Self {
        let (calendar, tails) = (&problem.calendars[0], Tails::of(&problem, &placement, &vec![0; plan.len()]));
        let finish = calendar.worked(placement.score.finish);
        let slot = |task: TaskIx| {
            let (job, placed) = (&problem.jobs[task.index()], &placement.jobs[task.index()]);
            let start = match job.state {
                JobState::LeftOut => return None,
                JobState::Started(at) => at,
                JobState::Open | JobState::Done(..) => placed.start,
            };
            let slack = finish - (tails.end[task.index()] - tails.length[task.index()] + tails.tail[task.index()]);
            let slack = Millis(if job.is_to_do() { slack.max(0).unsigned_abs() } else { 0 });
            let delay = (job.state == JobState::Open).then(|| delay(plan, &problem, &placement, task)).flatten();
            Some(Slot { start, end: placed.end, critical: false, slack, delay })
        };
        let slots: PerTask<Option<Slot>> = plan.indexes().map(slot).collect();
        let start = slots.values().flatten().map(|slot| slot.start).min().unwrap_or(problem.origin);
        let mut schedule = Self { problem, placement, slots, chain: Vec::new(), start, baseline: None };
        // Of several chains that end together, the one with the most steps is the likeliest to slip.
        let Placement { last, jobs, .. } = &schedule.placement;
        let ends_last = |&job: &usize| {
            schedule.problem.jobs[job].is_to_do() && last.is_some_and(|last| jobs[job].end == jobs[last].end)
        };
        let chains = schedule.placement.order.iter().rev().copied().filter(ends_last).take(MOST_TIED_CHAINS);
        let chain =
            chains.map(|job| schedule.chain_to(TaskIx::new(job))).min_by_key(|chain| std::cmp::Reverse(chain.len()));
        schedule.set_chain(chain.unwrap_or_default());
        schedule
    }

    fn set_chain(&mut self, chain: Vec<TaskIx>) {
        self.slots.values_mut().flatten().for_each(|slot| slot.critical = false);
        for &task in &chain {
            self.slots[task].iter_mut().for_each(|slot| (slot.critical, slot.slack) = (true, Millis::ZERO));
        }
        self.chain = chain;
    }

    /// Nothing is left to do.
    pub fn is_finished(&self) -> bool {
        self.placement.last.is_none()
    }

    pub fn start(&self) -> Moment {
        self.start
    }

    pub fn finish(&self) -> Moment {
        self.placement.score.finish
    }

    pub fn last_day(&self) -> Date {
        self.finish().closing_date().max(self.start.date())
    }

    pub fn working_days(&self) -> f64 {
        self.calendar().days_between(self.start, self.finish())
    }

    pub fn slot(&self, task: TaskIx) -> Option<&Slot> {
        self.slots[task].as_ref()
    }

    /// The tasks that decide the finish, first to last.
    /// From the first start of these tasks to their last end.
    pub fn span_of(&self, tasks: &[TaskIx]) -> Option<(Moment, Moment)> {
        let slots = || tasks.iter().filter_map(|&task| self.slot(task));
        slots().map(|slot| slot.start).min().zip(slots().map(|slot| slot.end).max())
    }

    pub fn chain(&self) -> &[TaskIx] {
        &self.chain
    }

    /// The tasks still to do that decide when this one ends, and itself.
    pub fn chain_to(&self, task: TaskIx) -> Vec<TaskIx> {
        let jobs = self.placement.chain_from(task.index()).filter(|&job| self.problem.jobs[job].is_to_do());
        let mut chain: Vec<TaskIx> = jobs.map(TaskIx::new).collect();
        chain.reverse();
        chain
    }

    /// The plan's own, without anybody's absences.
    pub fn calendar(&self) -> &WorkingTime {
        &self.problem.calendars[0]
    }

    /// The hours in which the task moves. `None` if it goes on round the clock.
    pub fn hours_of(&self, task: TaskIx) -> Option<&WorkingTime> {
        match self.problem.jobs[task.index()].pace {
            Pace::Working(calendar) => Some(&self.problem.calendars[calendar]),
            Pace::Clock | Pace::ClockFrom(_) => None,
        }
    }

    /// What a chart covers: whole days with all the work, the baseline, and a deadline or a today that is near.
    pub fn extent(&self, plan: &Plan) -> (Moment, Moment) {
        if !plan.is_dated() {
            return (self.start, self.finish().max(self.start.plus(Millis::SECOND)));
        }
        let near = self.finish().plus(self.finish().since(self.start).scaled(0.5).max(Millis::WEEK));
        let (due, now) = (
            plan.draft().settings.due.map(Moment::midnight_after),
            plan.actuals().map(|actuals| actuals.now.plus(Millis(1))),
        );
        let last = due
            .into_iter()
            .chain(now)
            .filter(|&at| at <= near)
            .chain(self.baseline_finish())
            .fold(self.finish(), Moment::max);
        let first = self.start.min(self.origin()).date();
        (Moment::midnight_before(first), Moment::midnight_after(last.closing_date().max(first)))
    }

    /// How far along a chart of that extent the moment lies. Nights take no room in a dated one.
    pub fn share_of(&self, plan: &Plan, (from, until): (Moment, Moment), at: Moment) -> f64 {
        let position = |at: Moment| if plan.is_dated() { self.calendar().day_position(at) } else { at.0 as f64 };
        (position(at) - position(from)) / (position(until) - position(from))
    }

    /// Where a simulation's clock begins.
    pub fn origin(&self) -> Moment {
        self.problem.origin
    }

    /// On a simulation's clock: when an attempt that is ready then would start and end.
    pub fn attempt(&self, task: TaskIx, ready: Millis) -> (Millis, Millis) {
        let job = &self.problem.jobs[task.index()];
        let (start, end) = self.problem.place(job, self.origin().plus(ready), job.length.planned);
        (start.since(self.origin()), end.since(self.origin()))
    }

    /// Each task's place in an order that has every task after all that it waits for, its owner's turns included.
    pub fn rank(&self, task: TaskIx) -> usize {
        self.placement.place[task.index()]
    }

    /// How many pinned pairs the links do not allow.
    pub fn broken_pins(&self) -> usize {
        self.problem.broken_pins.len()
    }

    pub fn baseline_finish(&self) -> Option<Moment> {
        self.baseline.as_ref().map(|(finish, _)| *finish)
    }

    /// The task's start and end in the baseline, if it was there.
    pub fn baseline_of(&self, task: TaskIx) -> Option<(Moment, Moment)> {
        self.baseline.as_ref()?.1[task]
    }

    pub fn as_baseline(&self, plan: &Plan) -> Baseline {
        let tasks =
            self.slots.iter().filter_map(|(task, slot)| slot.map(|slot| (plan[task].id.clone(), slot.start, slot.end)));
        Baseline { finish: self.finish(), tasks: tasks.collect() }
    }

    /// Each person's tasks in their order, one person after another.
    fn turns(&self, plan: &Plan) -> Vec<TaskId> {
        let firsts = (0..plan.len())
            .filter(|&job| self.problem.jobs[job].worker.is_some() && self.placement.jobs[job].previous.is_none());
        let mut firsts: Vec<(usize, usize)> =
            firsts.filter_map(|job| Some((self.problem.jobs[job].worker?, job))).collect();
        firsts.sort_unstable();
        let jobs = firsts
            .into_iter()
            .flat_map(|(_, first)| std::iter::successors(Some(first), |&job| self.placement.jobs[job].next));
        jobs.map(|job| plan[TaskIx::new(job)].id.clone()).collect()
    }

    /// The finish if `later` did not wait for `earlier`, with everybody's order as it is.
    pub(super) fn finish_without(&self, earlier: TaskIx, later: TaskIx) -> Moment {
        let mut problem = self.problem.clone();
        problem.jobs[later.index()].inputs.retain(|&input| input != earlier.index());
        Placement::new(&problem, self.placement.order.clone()).score.finish
    }
}

fn ranks(plan: &Plan, turns: &[TaskId]) -> Vec<Option<usize>> {
    let mut ranks = vec![None; plan.len()];
    for (rank, task) in turns.iter().filter_map(|id| plan.find(id.as_str())).enumerate() {
        ranks[task.index()] = Some(rank);
    }
    ranks
}

fn delay(plan: &Plan, problem: &Problem, placement: &Placement, task: TaskIx) -> Option<(Moment, Delay)> {
    let placed = &placement.jobs[task.index()];
    let present = plan.actuals().map_or(problem.origin, |actuals| actuals.now.max(problem.origin));
    let ends = plan.waits_for(task).iter().map(|link| placement.jobs[link.task.index()].end);
    let since = ends.fold(present, Moment::max);
    let not_before = plan[task].dates.not_before.filter(|&date| date >= since.date() && placed.cause.is_none());
    let delay = match (placed.cause.filter(|cause| placement.jobs[cause.job()].end > since), not_before) {
        // A pinned order is an input here, but not one of the plan's.
        (Some(Cause::Turn(job) | Cause::Input(job)), _) => Delay::Behind(TaskIx::new(job)),
        (None, Some(date)) => Delay::NotBefore(date),
        (None, None) => Delay::OwnerAway,
    };
    (problem.calendars[0].between(since, placed.start) > Millis::ZERO).then_some((since, delay))
}

impl Plan {
    pub fn is_dated(&self) -> bool {
        self.draft().settings.start.is_some()
    }

    /// `None` unless the plan is dated and has no cycle.
    pub fn schedule(&self) -> Option<&Schedule> {
        let planned = self.planned_schedule()?;
        let Some((actuals, tracked)) = &self.tracking else { return Some(planned) };
        Some(tracked.get_or_init(|| Arc::new(Schedule::tracked(self, planned, actuals))))
    }

    /// Whatever has happened since.
    pub fn planned_schedule(&self) -> Option<&Schedule> {
        let can_be_placed = self.is_dated() && self.cycles().is_empty();
        can_be_placed.then(|| &**self.planned.get_or_init(|| Arc::new(Schedule::planned(self))))
    }

    /// For a chart of a plan that has no start: everything takes clock time from moment zero.
    pub fn schedule_without_dates(&self) -> Option<Schedule> {
        let problem = self.cycles().is_empty().then(|| Problem::new(self, None))?;
        let placement = search::longest_first(&problem);
        Some(Schedule::new(self, problem, placement))
    }

    /// A copy whose schedule, critical path and issues go on from what has happened.
    pub fn tracked(&self, actuals: Arc<Actuals>) -> Self {
        // Worked out here, so that every copy shares it.
        self.planned_schedule();
        let derived =
            Derived { issues: OnceLock::new(), tracking: Some((actuals, OnceLock::new())), ..(**self).clone() };
        Self { draft: self.draft().clone(), form: Form::Built(Box::new(derived)) }
    }

    /// Tracked with the same actuals and the same baseline as `other`, if that is.
    pub fn tracked_like(self, other: &Self) -> Self {
        let Some(actuals) = other.actuals() else { return self };
        let baseline = actuals.baseline.clone().or_else(|| Some(other.planned_schedule()?.as_baseline(other)));
        self.tracked(Arc::new(Actuals { baseline, ..actuals.clone() }))
    }

    pub fn actuals(&self) -> Option<&Actuals> {
        self.tracking.as_ref().map(|(actuals, _)| &**actuals)
    }

    pub fn actual(&self, task: TaskIx) -> Actual {
        self.actuals().and_then(|actuals| actuals.tasks.get(&self[task].id)).copied().unwrap_or_default()
    }

    /// `next`, which is a change to this plan, with this plan's order of work to start its own from.
    pub fn followed_by(&self, next: super::Draft) -> Self {
        let mut next = Self::from(super::Draft { turns: self.draft().turns.clone(), ..next });
        if !next.is_dated() {
            next.draft.turns.clear();
        } else if let Some(schedule) = self.planned_schedule()
            // The same problem with the same start gives the same order, and costs no storage.
            && next.cycles().is_empty()
            && Problem::new(&next, None) != schedule.problem
        {
            next.draft.turns = schedule.turns(self);
        }
        next
    }
}
