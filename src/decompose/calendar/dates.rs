//! Which day a text's words mean: counted from the plan's start, and in the order of day and month that it uses.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::line::{Line, Word};
use super::statement::Statement;
use super::topic::Topic;
use crate::decompose::date::{self, DateError, DayOrder};
use crate::plan::DateRange;

#[derive(Clone, Copy, Debug)]
pub struct Dates {
    pub today: Date,
    /// The plan's own start, or else today.
    pub start: Date,
    order: Option<DayOrder>,
}

impl Dates {
    pub(super) fn of(lines: &[Line], statements: &[Statement], today: Date) -> Self {
        let days = lines.iter().flat_map(|line| &line.words).filter(|word| word.is_day() && word.has_digits());
        let dates = Self { today, start: today, order: DayOrder::of(days.map(|day| day.lower.as_str()), today) };
        let start = statements.iter().find(|statement| statement.topic == Topic::Start);
        let start = start.and_then(|start| dates.day(&start.words.iter().find(|word| word.is_day())?.lower).ok());
        Self { start: start.unwrap_or(today), ..dates }
    }

    /// The same words, counted from another day.
    pub(super) fn from(self, start: Date) -> Self {
        Self { start, ..self }
    }

    /// Of a month or a week, the first day. `words` are in lower case.
    pub fn day(self, words: &str) -> Result<Date, DateError> {
        let words = match words.split_once(' ') {
            None if date::month(words).is_some() => &format!("start {words}"),
            Some(("week", rest)) => rest.split_once(' ').map_or(rest, |(_, day)| day),
            _ => words,
        };
        match self.order {
            Some(order) => date::parse_in_order(words, self.start, order),
            None => date::parse(words, self.start),
        }
    }

    /// All the days of "next week" or "April", and the one day of anything else.
    pub(super) fn period(self, word: &Word) -> Result<DateRange, DateError> {
        let first = match word.lower.as_str() {
            "this week" | "this month" => self.start,
            words => self.day(words)?,
        };
        let last = match word.lower.split_once(' ') {
            None if date::month(&word.lower).is_some() => first.last_of_month(),
            Some(("this" | "next", "month")) => first.last_of_month(),
            Some(("this" | "next", "week") | ("week", _)) => {
                first.saturating_add(first.weekday().until(Weekday::Sunday).days())
            }
            _ => first,
        };
        Ok(DateRange { first, last })
    }
}
