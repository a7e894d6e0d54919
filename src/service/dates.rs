//! Dates and times that a person types into a field or a flag.

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Time};

use super::{Code, Error, Result, now};
use crate::decompose::date::{self, DateError};
use crate::plan::{Calendar, DateRange, Moment, Plan, iso_date};
use crate::text;

fn refusal(message: String, example: &str) -> Error {
    Error::new(Code::InvalidInput, message, format!("Write it like {example}."))
}

/// The day from which "Friday" and "next week" are counted: today, or the start of a plan that has yet to begin.
pub fn today_for(plan: &Plan, now: Moment) -> Date {
    plan.draft().settings.start.map_or(now.date(), |start| start.max(now.date()))
}

/// "2027-03-05", "5 March" or "Friday", counted from `today`.
pub fn day(words: &str, today: Date) -> Result<Date> {
    date::parse(words.trim(), today).map_err(|error| {
        let message = match (error, iso_date(words)) {
            (DateError::Ambiguous, _) | (_, Ok(_)) => format!("\"{}\" will not do: {error}", text::clip(words, 60)),
            (_, Err(message)) => message,
        };
        refusal(message, "2027-03-05, 5 March or Friday")
    })
}

/// Days and spans of days, with commas between them: "8-12 March, 2027-04-01".
pub fn days(words: &str, today: Date) -> Result<Vec<DateRange>> {
    let mut days = Vec::new();
    let mut rest = words.trim();
    while !rest.is_empty() {
        // The comma of "March 8, 2027" parts nothing.
        let is_year = |after: &str| {
            after.split([',', ';']).next().is_some_and(|word| word.trim().parse::<u16>().is_ok_and(|year| year > 999))
        };
        let end = rest
            .match_indices([',', ';'])
            .map(|(at, _)| at)
            .find(|&at| !is_year(&rest[at + 1..]))
            .unwrap_or(rest.len());
        let part = rest[..end].trim();
        let read = match part.parse() {
            Ok(range) => Ok(vec![range]),
            Err(message) if part.contains("..") && !part.contains(char::is_alphabetic) => Err(message),
            Err(_) => crate::decompose::days(part, today),
        };
        days.extend(read.map_err(|message| refusal(message, "8-12 March, next week or 2027-03-08..2027-03-12"))?);
        rest = rest[end..].trim_start_matches([',', ';', ' ']);
    }
    Ok(days)
}

/// When something happened: a day, and perhaps a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct When(Date, Option<Time>);

impl When {
    /// "yesterday", "Monday 14:00", "3 days ago", "5 March" or "2027-03-05T14:00". A weekday is the latest such day.
    pub fn parse(words: &str) -> Result<Self> {
        let (today, words) = (now().date(), words.trim().to_lowercase());
        if let Some(time) = words.parse::<DateTime>().ok().filter(|_| words.contains(':')) {
            // A time with an offset is not local.
            let time = words.parse::<jiff::Timestamp>().map_or(time, |exact| Moment::from(exact).local());
            return Ok(Self(time.date(), Some(time.time())));
        }
        let (rest, last) = words.rsplit_once(' ').unwrap_or(("", &words));
        let formats = ["%H:%M", "%I:%M%p", "%I%p"];
        let time = formats.iter().find_map(|format| Time::strptime(format, last).ok());
        if time.is_none() && (last.contains(':') || ["am", "pm"].iter().any(|half| last.ends_with(half))) {
            return Err(refusal(format!("\"{}\" is not a time of day", text::clip(&words, 60)), "yesterday 14:30"));
        }
        let words = if time.is_some() { rest.trim_end_matches(" at") } else { &words };
        let days_ago = match words.split(' ').collect::<Vec<_>>()[..] {
            ["now"] => return Ok(Self(today, Some(now().local().time()))),
            [""] if time.is_some() => Some(0),
            ["yesterday"] => Some(1),
            [count, "day" | "days", "ago"] => count.parse::<u16>().ok(),
            _ => None,
        };
        let weekday = words.strip_prefix("last ").unwrap_or(words);
        let date = match days_ago {
            Some(days) => today.saturating_sub(i64::from(days).days()),
            None if weekday.parse::<crate::plan::Weekday>().is_ok() => {
                day(weekday, today.saturating_sub(if weekday == words { 6 } else { 7 }.days()))?
            }
            None => day(words, today)?,
        };
        Ok(Self(date, time))
    }

    /// A day alone means the hour at which work begins.
    pub fn as_start(self, calendar: &Calendar) -> Moment {
        self.or(Moment::of_local(self.0.to_datetime(calendar.working_hours().from)))
    }

    /// A day alone means the hour at which work ends.
    pub fn as_end(self, calendar: &Calendar) -> Moment {
        match calendar.working_hours().until {
            until if until == Time::midnight() => self.or(Moment::midnight_after(self.0)),
            until => self.or(Moment::of_local(self.0.to_datetime(until))),
        }
    }

    fn or(self, usual: Moment) -> Moment {
        match self {
            Self(date, Some(time)) => Moment::of_local(date.to_datetime(time)),
            Self(date, None) if date == now().date() => usual.min(now()),
            Self(..) => usual,
        }
    }
}
