//! Puts what the statements say into the plan's settings.

use std::num::NonZeroU16;

use jiff::ToSpan;
use jiff::civil::Date;

use super::dates::Dates;
use super::line::{Word, has, is_at};
use super::questions::Questions;
use super::statement::Statement;
use super::topic::{self, Topic};
use super::{People, week};
use crate::plan::{DateRange, Draft, PlanSettings, Share};

const RANGE: &str = "- .. to until till til through thru";

pub fn store(statements: &[Statement], dates: Dates, draft: &mut Draft, questions: &mut Questions) {
    if statements.is_empty() {
        return;
    }
    let (people, settings) = (People::of(draft, statements), &mut draft.settings);
    // A person's share depends on the week.
    statements.iter().filter(|one| one.topic == Topic::Week).for_each(|one| store_week(one, settings, questions));
    for statement in statements {
        let day = statement.words.iter().find(|word| word.is_day());
        let (mut away, mut share) = (Vec::new(), None);
        match statement.topic {
            Topic::Start | Topic::Deadline => {
                let is_start = statement.topic == Topic::Start;
                let (slot, dates) =
                    if is_start { (&mut settings.start, dates.from(dates.today)) } else { (&mut settings.due, dates) };
                match day.and_then(|day| questions.day(dates, day)) {
                    Some(day) if *slot.get_or_insert(day) != day => questions.ask(
                        statement.whole(),
                        "differs from an earlier date, which was kept",
                        "Which is right?",
                    ),
                    Some(day) if !is_start && day < dates.start => {
                        questions.ask(statement.whole(), "lies before the plan's start", "Which year is meant?")
                    }
                    _ => {}
                }
            }
            Topic::Closure | Topic::Absence => away = periods(statement, dates, questions),
            Topic::Share => share = share_of(statement, settings, questions),
            Topic::Week | Topic::Roster | Topic::Label => continue,
        }
        // "The project runs from 8 March to 30 April"
        if let Some(end) =
            statement.words.iter().filter(|word| word.is_day()).nth(1).filter(|_| statement.topic == Topic::Start)
        {
            settings.due = settings.due.or(questions.day(dates, end));
        }
        if day.is_some_and(|day| !week::is_weekday(day)) && statement.topic != Topic::Start {
            settings.start.get_or_insert(dates.start);
        }
        match statement.topic {
            // "I" is everyone in a plan that names nobody.
            Topic::Absence | Topic::Share
                if statement.names.is_empty() && (!people.0.is_empty() || share.is_some()) =>
            {
                questions.ask(statement.whole(), "does not say who", "Who is meant? Write their name.")
            }
            _ if statement.names.is_empty() && !away.is_empty() => {
                settings.calendar.holidays.get_or_insert_default().append(&mut away)
            }
            _ => {}
        }
        for name in statement.names.iter().filter(|_| !away.is_empty() || share.is_some()) {
            if people.key(name).is_none() {
                questions.ask(statement.whole(), "is about someone who has no task", "Which tasks are theirs?");
            }
            let person = settings.people.entry(people.key(name).unwrap_or(name).clone()).or_default();
            person.away.extend(&away);
            person.share = share.or(person.share);
        }
    }
}

fn store_week(statement: &Statement, settings: &mut PlanSettings, questions: &mut Questions) {
    let (words, calendar) = (statement.words, &mut settings.calendar);
    match week::days(words, &calendar.days.clone().unwrap_or_else(week::usual_days)) {
        Some(days) if days.is_empty() => questions.ask(words, "leaves no day to work on", "Which days are worked?"),
        Some(days) => {
            if days.len() < 5 && !words.iter().any(week::is_weekday) {
                questions.ask(
                    words,
                    "was read as starting on Monday",
                    "Which days are worked? Name them, as in Tue-Fri.",
                );
            }
            calendar.days = Some(days);
        }
        None if has(words, "week") => questions.ask(words, "names no days of a week", "Which days are worked?"),
        None => {}
    }
    let from_nine = || {
        week::count(words, "hours").filter(|_| !has(words, "week")).map(|hours| (9 * 60, (60.0 * (9.0 + hours)) as i16))
    };
    match week::hours(words).or_else(from_nine).map(|(from, until)| week::working_hours(from, until)) {
        Some(None) => questions.ask(words, "does not lie within one day", "What are the working hours?"),
        hours => calendar.hours = hours.flatten().or(calendar.hours),
    }
}

/// `None` for full time, or with a question.
fn share_of(statement: &Statement, settings: &PlanSettings, questions: &mut Questions) -> Option<Share> {
    let (words, usual) = (statement.words, settings.calendar.days.clone().unwrap_or_else(week::usual_days));
    let day =
        settings.calendar.hours.map_or(8.0, |hours| hours.from.duration_until(hours.until).as_secs_f64() / 3600.0);
    let days = usual.len() as f64;
    let named = || {
        let named = week::days(words, &usual).filter(|_| words.iter().any(week::is_weekday))?;
        let question = "Is that close enough? If not, give the dates on which they are away.";
        questions.ask(
            statement.whole(),
            "was read as a share of every day, as pde has no week for one person",
            question,
        );
        Some(named.len() as f64 / days)
    };
    let share = week::count(words, "%")
        .map(|percent| percent / 100.0)
        .or_else(|| week::count(words, "fte"))
        .or_else(|| Some(week::count(words, "hours")? / if has(words, "week") { day * days } else { day }))
        .or_else(|| Some(week::count(words, "day days")? / days))
        .or_else(named)
        .or(has(words, "half mornings afternoons").then_some(0.5))
        .or(has(words, "full").then_some(1.0));
    let thousandths =
        share.filter(|share| *share <= 1.0).and_then(|share| NonZeroU16::new((1000.0 * share).round() as u16));
    if thousandths.is_none() {
        questions.ask(
            statement.whole(),
            "gives no part of a working week",
            "How much do they work? Write it as 60% or 3 days a week.",
        );
    }
    thousandths.filter(|share| share.get() < 1000).map(Share)
}

/// The days of an absence or a closure.
pub(super) fn periods(statement: &Statement, dates: Dates, questions: &mut Questions) -> Vec<DateRange> {
    let words = statement.words;
    let (mut periods, mut is_open, mut after_last) = (Vec::<DateRange>::new(), true, 0);
    for (at, day) in words.iter().enumerate().filter(|(_, word)| word.is_day()) {
        let (lead, is_later) = (&words[after_last..at], after_last > 0);
        after_last = at + 1;
        let is_back = has(lead, "back returns returning") || topic::arrives(words);
        let is_end = is_back
            || has(lead, "until till til through thru")
            || is_later && (has(lead, RANGE) || has(lead, "and") && has(&words[..at], "between"));
        let first = periods.last().filter(|_| is_end && is_later).map(|period| period.first);
        let Some(mut period) = questions.period(dates.from(first.unwrap_or(dates.start)), day) else {
            return Vec::new();
        };
        if is_end {
            periods.pop_if(|_| is_later);
            let last = if is_back { period.first.saturating_sub(1.day()) } else { period.last };
            period = DateRange { first: first.unwrap_or(dates.start), last };
        }
        is_open = !is_end && has(lead, "from starting");
        periods.push(period);
    }
    if let Some(period) = periods.last_mut().filter(|period| period.first == period.last)
        && let Some(last) = end_by_length(words, period.first)
    {
        (period.last, is_open) = (last, false);
    }
    if is_open {
        periods.pop();
        questions.ask(statement.whole(), "has no end, so it was left out", "From when until when?");
    }
    if periods.iter().any(|period| period.last < period.first) {
        questions.ask(statement.whole(), "ends before it starts, so it was left out", "From when until when?");
    }
    periods.retain(|period| period.first <= period.last);
    periods
}

/// The last day of "for two weeks" or "for 3 days", which are working days.
fn end_by_length(words: &[Word], first: Date) -> Option<Date> {
    let one_week = || (0..words.len()).any(|at| words[at].is("a") && is_at(words, at + 1, "week")).then_some(1.0);
    let days =
        week::count(words, "day days").or_else(|| Some(5.0 * week::count(words, "week weeks").or_else(one_week)?))?;
    let working_days = first.series(1.day()).filter(|day| day.weekday().to_monday_zero_offset() < 5);
    working_days.take(days.min(2000.0).ceil() as usize).last()
}
