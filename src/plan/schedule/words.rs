//! A schedule's dates in words, the same way for every front.

use jiff::civil::Date;

use super::{Delay, Moment, Schedule, Slot};
use crate::plan::{Millis, Plan, TaskIx};

/// How an end compares with an earlier idea of it, in working time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    Earlier(Millis),
    None,
    Later(Millis),
}

/// A smaller difference is no news in a plan that is counted in days.
const NOTICEABLE: Millis = Millis::MINUTE.times(30);

impl Schedule {
    /// "12 Mar", with the year where that is not the start's.
    pub fn short_date(&self, date: Date) -> String {
        date.strftime(if date.year() == self.start.date().year() { "%-d %b" } else { "%-d %b %Y" }).to_string()
    }

    /// "Fri 12 Mar".
    pub fn day(&self, date: Date) -> String {
        format!("{} {}", date.strftime("%a"), self.short_date(date))
    }

    /// "Fri 12 Mar 14:30".
    pub fn day_and_time(&self, at: Moment) -> String {
        format!("{} {}", self.day(at.date()), at.local().strftime("%H:%M"))
    }

    /// "5 Mar", "1–5 Mar" or "26 Feb–2 Mar".
    pub fn dates(&self, first: Date, last: Date) -> String {
        match () {
            () if first == last => self.short_date(last),
            () if first.first_of_month() == last.first_of_month() => {
                format!("{}–{}", first.day(), self.short_date(last))
            }
            () => format!("{}–{}", self.short_date(first), self.short_date(last)),
        }
    }

    pub fn dates_of(&self, slot: &Slot) -> String {
        self.dates(slot.start.date(), slot.last_day())
    }

    pub fn slip(&self, from: Moment, to: Moment) -> Slip {
        match (self.calendar().between(from, to), self.calendar().between(to, from)) {
            (later, _) if later >= NOTICEABLE => Slip::Later(later),
            (_, earlier) if earlier >= NOTICEABLE => Slip::Earlier(earlier),
            _ => Slip::None,
        }
    }

    /// Of a tracked plan's finish.
    pub fn slip_from_baseline(&self) -> Option<Slip> {
        Some(self.slip(self.baseline_finish()?, self.finish()))
    }

    /// "3 working days later", or "no change".
    pub fn slip_in_words(&self, slip: Slip) -> String {
        match slip {
            Slip::Earlier(length) => format!("{} earlier", self.calendar().in_words(length)),
            Slip::None => "no change".into(),
            Slip::Later(length) => format!("{} later", self.calendar().in_words(length)),
        }
    }

    /// "+3d" or "-4h".
    pub fn slip_in_brief(&self, slip: Slip) -> Option<String> {
        match slip {
            Slip::Earlier(length) => Some(format!("-{}", self.calendar().in_brief(length))),
            Slip::None => None,
            Slip::Later(length) => Some(format!("+{}", self.calendar().in_brief(length))),
        }
    }

    /// The finish, the deadline and the baseline, in sentences.
    pub fn outlook(&self, plan: &Plan) -> String {
        let mut words = format!(
            "{} on {}",
            if self.is_finished() { "Ended" } else { "Ends" },
            self.last_day().strftime("%a %-d %b %Y")
        );
        if let Some(due) = plan.draft().settings.due {
            words += &match self.missed(plan).first().filter(|missed| missed.task.is_none()) {
                Some(&missed) => format!(", {} after it is due on {}", self.overrun_in_words(missed), self.day(due)),
                None => match self.calendar().between(self.finish(), Moment::midnight_after(due)) {
                    spare if spare < self.calendar().day() => format!(", just in time for {}", self.day(due)),
                    spare => format!(", {} before it is due on {}", self.calendar().in_words(spare), self.day(due)),
                },
            };
        }
        match self.slip_from_baseline().zip(self.baseline_finish()) {
            None => words + ".",
            Some((Slip::None, _)) => words + ". That is as the baseline has it.",
            Some((slip, baseline)) => {
                format!(
                    "{words}. That is {} than the baseline, {}.",
                    self.slip_in_words(slip),
                    self.day(baseline.closing_date())
                )
            }
        }
    }

    /// "waits 2d while Sam does #4".
    pub fn delay_in_words(&self, plan: &Plan, task: TaskIx) -> Option<String> {
        let slot = self.slot(task)?;
        let (since, delay) = slot.delay?;
        let (length, owner) =
            (self.calendar().in_brief(self.calendar().between(since, slot.start)), plan[task].owner.as_deref());
        Some(match (delay, owner) {
            (Delay::Behind(other), Some(owner)) if plan[other].is_owned_by(owner) => {
                format!("waits {length} while {owner} does {}", plan[other].id.mention())
            }
            (Delay::Behind(other), _) => format!("waits {length} until {} ends", plan[other].id.mention()),
            (Delay::OwnerAway, owner) => format!("waits {length} while {} is away", owner.unwrap_or("its owner")),
            (Delay::NotBefore(date), _) => format!("waits {length} for {}", self.short_date(date)),
        })
    }
}

impl Plan {
    /// "12 Mar", or the whole date in a plan with no start.
    pub fn date_in_brief(&self, date: Date) -> String {
        self.schedule().map_or(date.to_string(), |schedule| schedule.short_date(date))
    }

    /// How far the task can slip, if at all: in working time on a dated plan's schedule, and otherwise along edges.
    pub fn slack_in_brief(&self, task: TaskIx, has_guesses: bool) -> Option<String> {
        let Some(schedule) = self.schedule() else {
            let timing = Some(self.timing(task)).filter(|timing| !timing.failure_branch && self.cycles().is_empty())?;
            return (timing.slack > Millis::ZERO).then(|| timing.slack.marked(has_guesses));
        };
        Some(schedule.slot(task)?.slack)
            .filter(|&slack| slack > Millis::ZERO)
            .map(|slack| schedule.calendar().in_brief(slack))
    }
    /// "The finish moves from Fri 12 Mar to Wed 17 Mar, 3 working days later". `None` if it stays.
    pub fn finish_move(&self, changed: &Self) -> Option<String> {
        let (old, new) = self.schedule().zip(changed.schedule())?;
        let slip = new.slip(old.finish(), new.finish());
        let by = if slip == Slip::None { String::new() } else { format!(", {}", new.slip_in_words(slip)) };
        match (new.day(old.last_day()), new.day(new.last_day())) {
            (from, to) if from != to => Some(format!("The finish moves from {from} to {to}{by}")),
            (_, day) => (slip != Slip::None).then(|| format!("The finish stays on {day}{by}")),
        }
    }
}
