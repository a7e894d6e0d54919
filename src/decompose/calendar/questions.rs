//! Questions about dates and limits that the plan does not hold.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::dates::Dates;
use super::line::Word;
use crate::decompose::date::{self, DateError};
use crate::plan::{DateRange, Draft, Issue, IssueCode, Severity, Span};
use crate::text;

const MOST_QUESTIONS: usize = 20;

pub struct Questions<'t> {
    text: &'t str,
    /// The start and end of what the reader has asked about already.
    asked: BTreeMap<usize, usize>,
    pub issues: Vec<Issue>,
}

impl<'t> Questions<'t> {
    pub fn new(text: &'t str, draft: &Draft) -> Self {
        let unused = draft.issues.iter().filter(|issue| issue.code == IssueCode::TextNotUsed);
        Self {
            text,
            asked: unused.filter_map(|issue| issue.span).map(|span| (span.0, span.1)).collect(),
            issues: Vec::new(),
        }
    }

    pub fn ask(&mut self, words: &[Word], problem: &str, question: &str) {
        let Some(span) = words.first().zip(words.last()).map(|(first, last)| Span(first.bytes.start, last.bytes.end))
        else {
            return;
        };
        let is_asked = self.asked.range(..span.1).next_back().is_some_and(|(_, &end)| end > span.0);
        if !is_asked && self.issues.len() < MOST_QUESTIONS {
            self.asked.insert(span.0, span.1);
            let message = format!("\"{}\" {problem}", text::clip(&self.text[span.range()], 60));
            self.issues.push(Issue::new(Severity::Warning, IssueCode::TextNotUsed, message).at(span).suggest(question));
        }
    }

    /// The days that a word means. Where its weekday is wrong, its number holds and there is a question.
    pub fn period(&mut self, dates: Dates, day: &Word) -> Option<DateRange> {
        let words = std::slice::from_ref(day);
        let period = dates.period(day).map_err(|error| {
            let (problem, question) = about(error);
            self.ask(words, problem, question);
        });
        let first = period.ok()?.first;
        let said = day.lower.split(' ').next().and_then(date::weekday);
        if said.is_some_and(|weekday| weekday != first.weekday()) {
            let problem = format!("was read as {}", first.strftime("%A %-d %B %Y"));
            self.ask(words, &problem, "Which is right, the weekday or the date?");
        }
        period.ok()
    }

    pub fn day(&mut self, dates: Dates, day: &Word) -> Option<Date> {
        self.period(dates, day).and(dates.day(&day.lower).ok())
    }
}

/// What is wrong with a date, and the question to ask.
pub fn about(error: DateError) -> (&'static str, &'static str) {
    match error {
        DateError::NotADate => ("is not a day on the calendar", "Which day is meant?"),
        DateError::Ambiguous => ("could be day-first or month-first", "Which day is meant? Write the month's name."),
    }
}
