//! How sure the finish is: the schedule's order, placed again for each of thousands of drawn outcomes.

use super::problem::Problem;
use super::{Moment, search};
use crate::plan::{Millis, PerTask, Plan, TaskIx};

/// A small plan gets more outcomes, as they cost little.
const OUTCOMES: std::ops::RangeInclusive<usize> = 2000..=10_000;
const DRAWS: usize = 400_000;
const MOST_BARS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// One for each outcome, ascending. In a plan with no start they count from moment zero.
    finishes: Vec<Moment>,
    /// The share of outcomes in which each task is on the chain that decides the finish.
    critical: PerTask<f64>,
    /// The share of outcomes that meet the plan's due date or, where it has none, every task's.
    pub chance_on_time: Option<f64>,
}

/// One row of a histogram. All of a forecast's rows have the same widths.
pub struct Bar {
    pub label: String,
    pub bar: String,
    /// Of having finished by then.
    pub chance: String,
    pub is_late: bool,
}

impl Plan {
    /// `None` for a plan with a cycle. The same seed gives the same forecast.
    pub fn forecast(&self, seed: u64) -> Option<Forecast> {
        self.forecast_from(seed, (DRAWS / self.len().max(1)).clamp(*OUTCOMES.start(), *OUTCOMES.end()))
    }

    pub fn forecast_from(&self, seed: u64, outcomes: usize) -> Option<Forecast> {
        let undated;
        let (problem, mut placement) = match self.schedule() {
            Some(schedule) => (&schedule.problem, schedule.placement.clone()),
            None if !self.cycles().is_empty() => return None,
            None => {
                undated = Problem::new(self, self.actuals());
                (&undated, search::longest_first(&undated))
            }
        };
        let due = self.draft().settings.due.filter(|_| self.is_dated()).map(Moment::midnight_after);
        let (mut random, mut on_time) = (fastrand::Rng::with_seed(seed), 0_u32);
        let (mut finishes, mut critical) = (Vec::with_capacity(outcomes), PerTask::filled(self.len(), 0_u32));
        let mut lengths = vec![Millis::ZERO; self.len()];
        for _ in 0..outcomes {
            // Drawn in written order, so that two versions of a plan meet the same luck.
            lengths.iter_mut().zip(&problem.jobs).for_each(|(length, job)| *length = job.length.draw(random.f64()));
            placement.update_with(problem, &mut |job| lengths[job]);
            finishes.push(placement.score.finish);
            on_time +=
                u32::from(due.map_or(placement.score.overdue == Millis::ZERO, |due| placement.score.finish <= due));
            let chain = placement.last.into_iter().flat_map(|last| placement.chain_from(last));
            chain.filter(|&job| problem.jobs[job].is_to_do()).for_each(|job| critical[TaskIx::new(job)] += 1);
        }
        finishes.sort_unstable();
        let share = |count: &u32| f64::from(*count) / outcomes as f64;
        let has_due = due.is_some() || problem.jobs.iter().any(|job| job.due.is_some());
        Some(Forecast { finishes, critical: critical.map(share), chance_on_time: has_due.then(|| share(&on_time)) })
    }
}

impl Forecast {
    /// The percentages that are shown.
    pub const LEVELS: [usize; 3] = [50, 80, 95];

    pub fn outcomes(&self) -> usize {
        self.finishes.len()
    }

    /// The finish that this many outcomes in a hundred meet.
    pub fn percentile(&self, percent: usize) -> Moment {
        self.finishes[(self.outcomes() * percent).div_ceil(100).clamp(1, self.outcomes()) - 1]
    }

    /// The share of outcomes that have finished by then.
    pub fn chance_by(&self, moment: Moment) -> f64 {
        self.finishes.partition_point(|&finish| finish <= moment) as f64 / self.outcomes() as f64
    }

    /// The tasks that ever decide the finish, most often first; of equals, the longer.
    pub fn drivers(&self, plan: &Plan) -> Vec<(TaskIx, f64)> {
        let mut drivers: Vec<_> =
            self.critical.iter().filter(|(_, share)| **share > 0.0).map(|(task, share)| (task, *share)).collect();
        let length = |task: TaskIx| plan[task].estimate.length();
        drivers.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(length(b.0).cmp(&length(a.0))).then(a.0.cmp(&b.0)));
        drivers
    }

    /// A few bars, each the share of outcomes that finish after the bar before it and by its own moment.
    /// In a dated plan they end on whole days, and days on which nothing can finish are left out.
    pub fn histogram(&self, plan: &Plan) -> Vec<(Moment, f64)> {
        // The rarest outcomes would flatten the rest, so the bars at the ends take them in.
        let (first, last) = (self.percentile(1), self.percentile(99));
        let mut ends: Vec<Moment> = match plan.schedule() {
            Some(_) => {
                let mut days = vec![Moment::midnight_after(first.closing_date())];
                for &finish in self.finishes.iter().filter(|&&finish| finish <= last) {
                    days.extend((Some(&finish) > days.last()).then(|| Moment::midnight_after(finish.closing_date())));
                }
                days.chunks(days.len().div_ceil(MOST_BARS)).filter_map(|days| days.last().copied()).collect()
            }
            None => {
                (1..=MOST_BARS).map(|bar| first.plus(last.since(first).scaled(bar as f64 / MOST_BARS as f64))).collect()
            }
        };
        ends.dedup();
        let by = |place: usize| if place + 1 == ends.len() { 1.0 } else { self.chance_by(ends[place]) };
        (0..ends.len()).map(|place| (ends[place], by(place) - place.checked_sub(1).map_or(0.0, by))).collect()
    }

    /// The dates of [`Self::LEVELS`] and the chance of being on time, as sentences.
    pub fn in_words(&self, plan: &Plan) -> Vec<String> {
        let [p50, p80, p95] = Self::LEVELS.map(|percent| Self::name(plan, self.percentile(percent)));
        let by = if plan.is_dated() { "by" } else { "within" };
        let on_time = self.chance_on_time.map(Self::percent).map(|chance| match plan.draft().settings.due {
            Some(due) => format!("The chance of ending by {} is {chance}.", plan.date_in_brief(due)),
            None => format!("The chance of meeting every due date is {chance}."),
        });
        [format!("50% {by} {p50}, 80% {by} {p80}, 95% {by} {p95}.")].into_iter().chain(on_time).collect()
    }

    /// The histogram as text, with bars of at most that many columns.
    pub fn bars(&self, plan: &Plan, columns: usize) -> Vec<Bar> {
        let histogram = self.histogram(plan);
        let tallest = histogram.iter().map(|&(_, share)| share).fold(0.0, f64::max);
        let widest = histogram.iter().map(|&(by, _)| Self::name(plan, by).len()).max().unwrap_or(0);
        let due = plan.draft().settings.due.filter(|_| plan.is_dated()).map(Moment::midnight_after);
        let bar = |(by, share): (Moment, f64)| Bar {
            label: format!("by {:widest$}", Self::name(plan, by)),
            bar: format!("{:columns$}", "▇".repeat((share / tallest * columns as f64).ceil() as usize)),
            chance: format!("{:>4}", Self::percent(self.chance_by(by))),
            is_late: due.is_some_and(|due| by > due),
        };
        histogram.into_iter().map(bar).collect()
    }

    /// "Thu 18 Mar", or in a plan with no start the time until then.
    pub fn name(plan: &Plan, finish: Moment) -> String {
        plan.schedule().map_or_else(|| Self::length(finish).to_string(), |schedule| schedule.day(finish.closing_date()))
    }

    /// Of a finish in a plan with no start.
    pub fn length(finish: Moment) -> Millis {
        finish.since(Moment::default())
    }

    /// "64%". Only what is certain reads as 0% or 100%.
    pub fn percent(share: f64) -> String {
        match (share * 100.0).round() {
            0.0 if share > 0.0 => "<1%".into(),
            100.0 if share < 1.0 => ">99%".into(),
            percent => format!("{percent}%"),
        }
    }
}
