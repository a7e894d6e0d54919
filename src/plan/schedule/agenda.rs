//! A plan's tasks as they stand on one day: what is late, under way, next and done.

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Actual, Moment, Slip};
use crate::plan::{Plan, TaskIx};

/// How far "soon" looks ahead.
const DAYS_AHEAD: i64 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standing {
    /// Its due date will be missed, or the baseline had it done before today.
    Late,
    UnderWay,
    /// The schedule starts it today. Without a schedule, all that it waits for is done.
    ToStart,
    Soon,
    Later,
    Done,
}

impl Standing {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Late => "Late",
            Self::UnderWay => "Under way",
            Self::ToStart => "To start today",
            Self::Soon => "In the next seven days",
            Self::Later => "Later",
            Self::Done => "Done",
        }
    }
}

pub struct Agenda<'a> {
    plan: &'a Plan,
    today: Date,
    /// By standing, then by start. The latest done come first.
    pub tasks: Vec<(Standing, TaskIx)>,
}

impl Plan {
    /// For everyone, or for one owner.
    pub fn agenda(&self, now: Moment, owner: Option<&str>) -> Agenda<'_> {
        let mut agenda = Agenda { plan: self, today: now.date(), tasks: Vec::new() };
        let wanted =
            self.order().iter().copied().filter(|&task| owner.is_none_or(|owner| self[task].is_owned_by(owner)));
        agenda.tasks = wanted.filter_map(|task| Some((agenda.standing(task)?, task))).collect();
        let time = |task| match (self.actual(task), self.schedule().and_then(|schedule| schedule.slot(task))) {
            (Actual::Done { end, .. }, _) => -end.0,
            (_, slot) => slot.map_or(0, |slot| slot.start.0),
        };
        agenda.tasks.sort_by_key(|&(standing, task)| (standing, time(task)));
        agenda
    }
}

impl Agenda<'_> {
    pub fn with(&self, standing: Standing) -> impl Iterator<Item = TaskIx> {
        self.tasks.iter().filter(move |(own, _)| *own == standing).map(|&(_, task)| task)
    }

    fn standing(&self, task: TaskIx) -> Option<Standing> {
        let plan = self.plan;
        let start = plan.schedule().and_then(|schedule| schedule.slot(task)).map(|slot| slot.start.date());
        Some(match (plan.actual(task), start) {
            (Actual::Done { .. }, _) => Standing::Done,
            (Actual::Dropped, _) => return None,
            (Actual::NotStarted, _) if plan.timing(task).failure_branch => return None,
            _ if self.lateness(task).is_some() => Standing::Late,
            (Actual::Started { .. }, _) => Standing::UnderWay,
            (_, Some(start)) if start <= self.today => Standing::ToStart,
            (_, Some(start)) if start <= self.today.saturating_add(DAYS_AHEAD.days()) => Standing::Soon,
            (_, None) if plan.waits_for(task).iter().all(|link| !plan.actual(link.task).is_open()) => Standing::ToStart,
            _ => Standing::Later,
        })
    }

    fn lateness(&self, task: TaskIx) -> Option<String> {
        let schedule = self.plan.schedule()?;
        let slot = schedule.slot(task)?;
        if let Some(due) = self.plan[task].dates.due.filter(|&due| slot.last_day().max(self.today) > due) {
            return Some(format!("due {}", schedule.short_date(due)));
        }
        let (_, end) = schedule.baseline_of(task).filter(|(_, end)| end.closing_date() < self.today)?;
        Some(format!("was to end {}", schedule.short_date(end.closing_date())))
    }

    /// What there is to say of a task's time, most useful first.
    pub fn facts(&self, task: TaskIx) -> Vec<String> {
        let Some((schedule, slot)) = self.plan.schedule().and_then(|schedule| Some((schedule, schedule.slot(task)?)))
        else {
            return Vec::new();
        };
        let day = |date: Date| match date {
            date if date == self.today => "today".into(),
            date => schedule.day(date),
        };
        let slip = schedule.baseline_of(task).map_or(Slip::None, |(_, end)| schedule.slip(end, slot.end));
        let slip = schedule.slip_in_brief(slip).map(|slip| format!("{slip} on the baseline"));
        let is_overrun = self.plan.actuals().is_some_and(|actuals| slot.end <= actuals.now);
        let facts = match self.plan.actual(task) {
            Actual::Done { .. } => [Some(format!("done {}", day(slot.last_day()))), slip, None],
            Actual::Started { at, .. } => {
                let end =
                    if is_overrun { "past its estimate".into() } else { format!("ends {}", day(slot.last_day())) };
                [Some(end), self.lateness(task), Some(format!("started {}", day(at.date())))]
            }
            Actual::NotStarted | Actual::Dropped => {
                let end = (slot.last_day() > slot.start.date()).then(|| format!("ends {}", day(slot.last_day())));
                [Some(format!("starts {}", day(slot.start.date()))), self.lateness(task), end]
            }
        };
        facts.into_iter().flatten().collect()
    }

    /// "Sam until 12 Mar", for each person who is away today.
    pub fn absences(&self) -> Vec<String> {
        let Some(schedule) = self.plan.schedule() else { return Vec::new() };
        let away = |owner: String| {
            let person = self.plan.draft().settings.people.get(&owner.to_lowercase())?;
            let last = person.away.iter().filter(|range| range.contains(self.today)).map(|range| range.last).max()?;
            Some(format!("{owner} until {}", schedule.short_date(last)))
        };
        self.plan.owners().into_iter().filter_map(away).collect()
    }
}
