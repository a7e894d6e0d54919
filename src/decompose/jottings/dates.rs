//! The dates of a page: those of tasks, and those that belong to the whole plan.

use jiff::civil::Date;

use super::link::{Linked, Words};
use crate::decompose::date::{self, DateError, DayOrder};
use crate::decompose::tagger::{Mark, Page, Tag, Word};
use crate::plan::{DateRange, PlanSettings, Share};

/// The words this near a date say what it is the date of.
const NEAR: usize = 5;
const HALF: Share = Share(std::num::NonZeroU16::new(500).unwrap());

pub struct Dates<'p> {
    page: &'p Page<'p>,
    today: Date,
    order: Option<DayOrder>,
}

impl<'p> Dates<'p> {
    pub fn of(page: &'p Page<'p>, linked: &Linked, today: Date) -> Self {
        let dates = linked.marks.iter().filter(|mark| matches!(mark.tag, Tag::Due | Tag::OtherDate));
        Self { page, today, order: DayOrder::of(dates.map(|mark| page.written(&mark.words)), today) }
    }

    pub fn parse(&self, words: &Words) -> Result<Date, DateError> {
        let plainly = |word: &'p Word| match word.lower.as_str() {
            "tmr" | "tmw" | "tomoz" | "2moro" => "tomorrow",
            "nxt" => "next",
            "wk" => "week",
            "by" | "due" | "am" | "pm" | "lunchtime" | "midday" | "latest" | "'s" => "",
            other => other,
        };
        let words: Vec<&str> = self.page.words[words.clone()].iter().map(plainly).collect();
        match self.order {
            Some(order) => date::parse_in_order(&words.join(" "), self.today, order),
            None => date::parse(&words.join(" "), self.today),
        }
    }

    /// Takes a date or a person that no task has as a fact about the plan, if the words round it say which.
    pub fn settle(&self, mark: &Mark, settings: &mut PlanSettings) -> bool {
        let line = &self.page.lines[mark.line].words;
        let in_sentence = |&at: &usize| !self.page.ends_sentence(at);
        let before = (line.start..mark.words.start).rev().take(NEAR).take_while(in_sentence);
        let lead: Vec<&Word> = before.map(|at| &self.page.words[at]).take_while(|word| word.text != ",").collect();
        let rest = (mark.words.end..line.end).take(NEAR).take_while(in_sentence).map(|at| &self.page.words[at]);
        let leads = |any_of: &[&str]| lead.iter().any(|word| word.is(any_of));
        if matches!(mark.tag, Tag::Owner | Tag::Bystander) {
            let rest: Vec<&str> = rest.map(|word| word.lower.as_str()).take_while(|&word| word != ",").collect();
            let is_half_time = rest.contains(&"half-time") || rest.windows(2).any(|pair| pair == ["half", "time"]);
            if is_half_time {
                settings.people.entry(self.page.written(&mark.words).to_lowercase()).or_default().share = Some(HALF);
            }
            return is_half_time;
        }
        let Some(date) = self.parse(&mark.words).ok().filter(|_| matches!(mark.tag, Tag::Due | Tag::OtherDate)) else {
            return false;
        };
        match () {
            () if leads(&["closed", "shut", "holiday"]) && leads(&["office", "we", "public", "bank", "holiday"]) => {
                settings.calendar.holidays.get_or_insert_default().push(DateRange { first: date, last: date });
            }
            () if leads(&["start", "starts", "starting", "begin", "kickoff", "kick-off"])
                && settings.start.is_none() =>
            {
                settings.start = Some(date);
            }
            () if leads(&["by", "before", "deadline", "due"]) && settings.due.is_none() => settings.due = Some(date),
            () => return false,
        }
        true
    }
}
