//! Changes to try on a dated plan, and the few that would win the most time.

use std::collections::BTreeMap;

use super::{Moment, Schedule};
use crate::plan::{Basis, DateRange, Edit, EditError, Estimate, Millis, Plan, Size, Task, TaskId, TaskIx, Work};
use crate::text;

/// Each costs a search, so a larger plan gets fewer.
const TRIES: std::ops::RangeInclusive<usize> = 6..=30;
const TASKS_TRIED: usize = 3000;
const MOST_OFFERED: usize = 5;
const MOST_COMBINED: usize = 3;
const HELPERS_TRIED: usize = 2;
/// Owners that are no one person, and so can take nothing off anybody.
const GROUPS: [&str; 5] = ["everyone", "everybody", "all", "team", "the team"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trial {
    Away(String, Vec<DateRange>),
    Resize(TaskId, Size),
    Hand(TaskId, String),
    Cut(Vec<TaskId>),
    /// The earlier task and the later one.
    Unlink(TaskId, TaskId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    /// Several only where no one change is enough.
    pub trials: Vec<Trial>,
    /// In working time.
    pub gain: Millis,
    /// Of the plan, or of the task whose due date is missed by the most.
    pub end: Moment,
    pub meets_deadline: bool,
}

impl Trial {
    /// "hand #7 to Jo".
    fn in_brief(&self) -> String {
        match self {
            Self::Away(name, _) => format!("{name} is away"),
            Self::Resize(task, size) => format!("{} takes {size}", task.mention()),
            Self::Hand(task, owner) => format!("hand {} to {owner}", task.mention()),
            Self::Cut(tasks) => format!("drop {}", text::listed(tasks.iter().map(TaskId::mention), 3)),
            Self::Unlink(earlier, later) => format!("unlink {} from {}", later.mention(), earlier.mention()),
        }
    }
    /// "Hand #7 Tax rules to Jo".
    pub fn in_words(&self, plan: &Plan) -> String {
        let label = |id: &TaskId| {
            plan.find(id.as_str()).map_or(id.to_string(), |task| {
                format!("{}{}", if id.number().is_some() { "#" } else { "" }, text::clip(&plan[task].label(), 36))
            })
        };
        match self {
            Self::Away(name, days) => {
                let dates = |range: &DateRange| {
                    plan.schedule().map_or(range.to_string(), |schedule| schedule.dates(range.first, range.last))
                };
                format!("{name} is away {}", text::listed(days.iter().map(dates), 3))
            }
            Self::Resize(task, size) => format!("{} takes {size}", label(task)),
            Self::Hand(task, owner) => format!("Hand {} to {owner}", label(task)),
            Self::Cut(tasks) => format!("Drop {}", text::listed(tasks.iter().map(label), 2)),
            Self::Unlink(earlier, later) => format!("Start {} without waiting for {}", label(later), earlier.mention()),
        }
    }
}

impl Remedy {
    pub fn in_words(&self, plan: &Plan) -> String {
        match &self.trials[..] {
            [only] => only.in_words(plan),
            several => text::capitalised(&several.iter().map(|trial| trial.in_brief()).collect::<Vec<_>>().join(", ")),
        }
    }
    /// "wins 3d: 12 Mar, in time".
    pub fn gain_in_words(&self, plan: &Plan) -> String {
        let Some(schedule) = plan.schedule() else { return String::new() };
        let in_time = if self.meets_deadline { ", in time" } else { "" };
        format!(
            "wins {}: {}{in_time}",
            schedule.calendar().in_brief(self.gain),
            schedule.short_date(self.end.closing_date())
        )
    }
}

impl Plan {
    /// The changed plan, which is tracked if this one is.
    pub fn tried(&self, trial: &Trial) -> Result<Self, EditError> {
        let task = |id: &TaskId| {
            self.find(id.as_str()).map(|task| self[task].clone()).ok_or_else(|| EditError::UnknownTask(id.clone()))
        };
        let changed = match trial.clone() {
            Trial::Away(name, days) => {
                let mut settings = self.draft().settings.clone();
                settings.people.entry(name.to_lowercase()).or_default().away.extend(days);
                self.edited(Edit::Settings(Box::new(settings)))
            }
            Trial::Resize(id, size) => {
                self.edited(Edit::Replace(Task { estimate: Estimate::Stated(size), ..task(&id)? }))
            }
            Trial::Hand(id, owner) => self.edited(Edit::Replace(Task { owner: Some(owner), ..task(&id)? })),
            Trial::Cut(tasks) => tasks.into_iter().try_fold(self.clone(), |plan, task| plan.edited(Edit::Delete(task))),
            Trial::Unlink(earlier, later) => self.edited(Edit::Unlink(earlier, later)),
        }?;
        Ok(changed.tracked_like(self))
    }

    pub fn tried_together(&self, trials: &[Trial]) -> Result<Self, EditError> {
        trials.iter().try_fold(self.clone(), |plan, trial| plan.tried(trial))
    }

    /// The greatest gain first: for the due date that is missed by the most, or else for the finish.
    pub fn remedies(&self) -> Vec<Remedy> {
        let Some(schedule) = self.schedule() else { return Vec::new() };
        let open = schedule
            .missed(self)
            .into_iter()
            .filter(|missed| missed.task.is_none_or(|task| self.actual(task).is_open()));
        // Of equals the first, which is the plan's own.
        let worst = open.min_by_key(|missed| std::cmp::Reverse(missed.end.since(Moment::midnight_after(missed.due))));
        let target = worst.and_then(|missed| missed.task).map(|task| &self[task].id);
        let Some((before, _)) = self.end_of(target) else { return Vec::new() };
        let remedy = |trials: Vec<Trial>, end: Moment| {
            let meets_deadline = worst.is_some_and(|missed| end <= Moment::midnight_after(missed.due));
            Remedy { trials, gain: schedule.calendar().between(end, before), end, meets_deadline }
        };
        let tried = self.tried_for(target);
        let mut offered: Vec<Remedy> = Vec::new();
        for (end, trial, _) in tried.iter().filter(|(end, ..)| *end < before) {
            let repeats = |other: &Remedy| match (&other.trials[0], trial) {
                (Trial::Hand(one, _), Trial::Hand(two, _)) => one == two,
                // Dropping more for no more gain is no remedy.
                (Trial::Cut(_), Trial::Cut(many)) => many.len() > 1,
                _ => false,
            };
            offered.extend((!offered.iter().any(repeats)).then(|| remedy(vec![trial.clone()], *end)));
        }

        // One change may be too little, or only make another chain the critical one.
        let is_enough = |end| end < before && (worst.is_none() || remedy(Vec::new(), end).meets_deadline);
        let best_alone = offered.first().map_or(before, |best| best.end);
        let (mut next, mut trials, mut combined) = (tried.into_iter().next(), Vec::new(), None::<Remedy>);
        while let Some((end, trial, changed)) = next {
            trials.push(trial);
            if end < combined.as_ref().map_or(best_alone, |best| best.end) {
                combined = Some(remedy(trials.clone(), end));
            }
            let goes_on = !is_enough(end) && trials.len() < MOST_COMBINED;
            next = goes_on.then(|| changed.tried_for(target).into_iter().next()).flatten();
        }
        combined.into_iter().chain(offered).take(MOST_OFFERED).collect()
    }

    /// When that task ends, or without one the plan, and the chain that decides it.
    fn end_of(&self, target: Option<&TaskId>) -> Option<(Moment, Vec<TaskIx>)> {
        let schedule = self.schedule()?;
        let Some(id) = target else { return Some((schedule.finish(), schedule.chain.clone())) };
        let task = self.find(id.as_str())?;
        Some((schedule.slot(task)?.end, schedule.chain_to(task)))
    }

    /// The changes that make nothing later, each with the target's new end and the changed plan, the earliest first.
    fn tried_for(&self, target: Option<&TaskId>) -> Vec<(Moment, Trial, Self)> {
        let Some((schedule, (before, chain))) = self.schedule().zip(self.end_of(target)) else { return Vec::new() };
        let mut tried: Vec<(Moment, Trial, Self)> = Vec::new();
        for trial in self
            .trials(schedule, &chain)
            .into_iter()
            .take((TASKS_TRIED / self.len()).clamp(*TRIES.start(), *TRIES.end()))
        {
            let is_no_later = |changed: &Self| changed.schedule().is_some_and(|new| new.finish() <= schedule.finish());
            let Some(changed) = self.tried(&trial).ok().filter(is_no_later) else { continue };
            if let Some((end, _)) = changed.end_of(target).filter(|(end, _)| *end <= before) {
                tried.insert(tried.partition_point(|(other, ..)| *other <= end), (end, trial, changed));
            }
        }
        tried
    }

    /// What could shorten the chain, the likeliest first.
    fn trials(&self, schedule: &Schedule, chain: &[TaskIx]) -> Vec<Trial> {
        let id = |task: TaskIx| self[task].id.clone();
        let is_waiting =
            |task: &TaskIx| self.actual(*task) == super::Actual::NotStarted && schedule.slot(*task).is_some();
        let mut longest: Vec<TaskIx> = chain.iter().copied().filter(is_waiting).collect();
        longest.sort_unstable_by_key(|&task| (std::cmp::Reverse(self[task].estimate.length()), task));

        let optional: Vec<TaskId> =
            self.indexes().filter(is_waiting).filter(|&task| self[task].optional).map(id).collect();
        let cuts = longest.iter().filter(|&&task| self[task].optional).map(|&task| Trial::Cut(vec![id(task)]));
        let cuts = cuts.chain((optional.len() > 1 && optional.len() <= *TRIES.end()).then_some(Trial::Cut(optional)));

        let is_guess = |pair: &&[TaskIx]| {
            let links = self.waits_for(pair[1]).iter().filter(|link| link.task == pair[0]);
            links.map(|link| self.edges()[link.edge].basis).reduce(|a, b| if a == Basis::Stated { a } else { b })
                == Some(Basis::Inferred)
        };
        let unlinks = chain.windows(2).filter(is_guess).map(|pair| Trial::Unlink(id(pair[0]), id(pair[1])));

        let by_people = longest.iter().filter(|&&task| self[task].work == Work::Person && !self[task].dates.elapsed);
        let helpers: Vec<(TaskIx, Vec<&str>)> =
            by_people.take(*TRIES.end()).map(|&task| (task, self.freest(schedule, task))).collect();
        let handovers = (0..HELPERS_TRIED).flat_map(|choice| {
            helpers.iter().filter_map(move |(task, names)| Some(Trial::Hand(id(*task), (*names.get(choice)?).into())))
        });

        // In turns, so that a long list of one kind does not crowd out the others.
        let kinds: [Vec<Trial>; 3] = [cuts.collect(), unlinks.collect(), handovers.collect()];
        (0..*TRIES.end()).flat_map(|place| kinds.iter().filter_map(move |kind| kind.get(place).cloned())).collect()
    }

    /// The other owners, those with the most time from when the task could start first.
    fn freest(&self, schedule: &Schedule, task: TaskIx) -> Vec<&str> {
        let Some((slot, owner)) = schedule.slot(task).zip(self[task].owner.as_deref()) else { return Vec::new() };
        let (from, until) = (slot.delay.map_or(slot.start, |(since, _)| since), slot.end);
        let mut spare: BTreeMap<String, (&str, Millis)> = BTreeMap::new();
        for other in self.indexes().filter(|&other| !self[other].is_owned_by(owner)) {
            let (Some(name), Some(hours)) = (self[other].owner.as_deref(), schedule.hours_of(other)) else { continue };
            let left = &mut spare.entry(name.to_lowercase()).or_insert_with(|| (name, hours.between(from, until))).1;
            *left = *left
                - schedule
                    .slot(other)
                    .map_or(Millis::ZERO, |busy| hours.between(busy.start.max(from), busy.end.min(until)));
        }
        let mut free: Vec<(&str, Millis)> = spare
            .into_values()
            .filter(|(name, left)| *left > Millis::ZERO && !GROUPS.contains(&name.to_lowercase().as_str()))
            .collect();
        (0..HELPERS_TRIED)
            .filter_map(|_| Some(free.remove((0..free.len()).rev().max_by_key(|&place| free[place].1)?).0))
            .collect()
    }
}
