//! A plan's dates, its working time and its people, as they are stored and as a plan file writes them.

use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize};

use super::{TaskId, is_default};

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DateRange {
    pub first: Date,
    pub last: Date,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Weekday {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkingHours {
    pub from: Time,
    /// Midnight is the end of the day.
    pub until: Time,
}

/// What is left out is Monday to Friday, 09:00 to 17:00, with no holidays.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calendar {
    #[serde(skip_serializing_if = "is_default")]
    pub days: Option<Vec<Weekday>>,
    #[serde(skip_serializing_if = "is_default")]
    pub hours: Option<WorkingHours>,
    #[serde(skip_serializing_if = "is_default")]
    pub holidays: Option<Vec<DateRange>>,
}

/// The part of a working day that a person gives to the plan, in thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share(pub NonZeroU16);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Person {
    #[serde(skip_serializing_if = "is_default")]
    pub away: Vec<DateRange>,
    /// `None` is full time.
    #[serde(skip_serializing_if = "is_default")]
    pub share: Option<Share>,
    /// Tasks that they do in this order, whatever a schedule would choose.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned_order: Vec<TaskId>,
}

/// What ties one task to the calendar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskDates {
    #[serde(skip_serializing_if = "is_default")]
    pub not_before: Option<Date>,
    #[serde(skip_serializing_if = "is_default")]
    pub due: Option<Date>,
    /// It passes round the clock and takes nobody's time.
    #[serde(skip_serializing_if = "is_default")]
    pub elapsed: bool,
}

impl DateRange {
    pub fn contains(self, date: Date) -> bool {
        (self.first..=self.last).contains(&date)
    }
}

impl fmt::Display for DateRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { write!(f, "{}", self.first) } else { write!(f, "{}..{}", self.first, self.last) }
    }
}

/// A date as a plan file writes it. The error says what is wrong with it.
pub fn iso_date(written: &str) -> Result<Date, String> {
    let (written, quoted) = (written.trim(), crate::text::clip(written.trim(), 60));
    let has_the_form = written
        .split('-')
        .map(|part| part.bytes().all(|byte| byte.is_ascii_digit()).then_some(part.len()))
        .eq([4, 2, 2].map(Some));
    match written.parse() {
        Ok(date) if has_the_form => Ok(date),
        Ok(_) => Err(format!("\"{quoted}\" is more than a date, and pde takes whole days here")),
        Err(_) if has_the_form => Err(format!("there is no such day as {quoted}")),
        Err(_) => Err(format!("\"{quoted}\" is not a date")),
    }
}

impl FromStr for DateRange {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let (first, last) = written.split_once("..").unwrap_or((written, written));
        let quoted = crate::text::clip(written, 60);
        if written.contains("..") && (first.trim().is_empty() || last.trim().is_empty()) {
            return Err(format!("\"{quoted}\" has no {}", if last.trim().is_empty() { "end" } else { "beginning" }));
        }
        let (first, last) = (iso_date(first)?, iso_date(last)?);
        if last < first { Err(format!("\"{quoted}\" ends before it begins")) } else { Ok(Self { first, last }) }
    }
}

impl Weekday {
    pub const ALL: [Self; 7] = [Self::Mon, Self::Tue, Self::Wed, Self::Thu, Self::Fri, Self::Sat, Self::Sun];
}

impl FromStr for Weekday {
    type Err = String;

    /// Its name, or the first three letters or more.
    fn from_str(written: &str) -> Result<Self, String> {
        let word = written.trim().to_lowercase();
        let monday = jiff::civil::date(2024, 1, 1).series(jiff::ToSpan::days(1));
        let mut names = monday.map(|day| day.strftime("%A").to_string().to_lowercase()).zip(Self::ALL);
        let found = names.find(|(name, _)| word.len() >= 3 && name.starts_with(&word));
        found
            .map(|(_, day)| day)
            .ok_or_else(|| format!("\"{}\" is not a day of the week", crate::text::clip(written, 60)))
    }
}

impl fmt::Display for WorkingHours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let until =
            if self.until == Time::midnight() { "24:00".into() } else { self.until.strftime("%H:%M").to_string() };
        write!(f, "{}-{until}", self.from.strftime("%H:%M"))
    }
}

impl FromStr for WorkingHours {
    type Err = String;

    /// "09:00-17:00" or "9-17".
    fn from_str(written: &str) -> Result<Self, String> {
        let quoted = crate::text::clip(written, 60);
        let minutes = |time: &str| {
            let (hour, minute) = time.trim().split_once(':').unwrap_or((time.trim(), "00"));
            let (hour, minute) = (
                hour.parse::<u8>().ok()?,
                minute.parse::<u8>().ok().filter(|&number| number < 60 && minute.len() == 2)?,
            );
            Some(i32::from(hour) * 60 + i32::from(minute)).filter(|&minutes| minutes <= 24 * 60)
        };
        let time = |minutes: i32| jiff::civil::time((minutes / 60 % 24) as i8, (minutes % 60) as i8, 0, 0);
        match written.split_once(['-', '–']).and_then(|(from, until)| minutes(from).zip(minutes(until))) {
            Some((from, until)) if from < until => Ok(Self { from: time(from), until: time(until) }),
            Some(_) => Err(format!("\"{quoted}\" does not end after it begins, on a clock of 24 hours")),
            None => Err(format!("\"{quoted}\" is not a pair of times")),
        }
    }
}

impl Calendar {
    /// Never empty.
    pub fn working_days(&self) -> &[Weekday] {
        self.days.as_deref().filter(|days| !days.is_empty()).unwrap_or(&Weekday::ALL[..5])
    }

    pub fn working_hours(&self) -> WorkingHours {
        self.hours
            .unwrap_or(WorkingHours { from: jiff::civil::time(9, 0, 0, 0), until: jiff::civil::time(17, 0, 0, 0) })
    }

    /// With `defaults` for what this leaves out.
    pub fn or(self, defaults: &Self) -> Self {
        let Self { days, hours, holidays } = defaults.clone();
        Self { days: self.days.or(days), hours: self.hours.or(hours), holidays: self.holidays.or(holidays) }
    }
}

impl Share {
    /// `None` for full time.
    pub fn of(fraction: f64) -> Result<Option<Self>, String> {
        match NonZeroU16::new((fraction * 1000.0).round() as u16).filter(|_| fraction <= 1.0) {
            Some(thousandths) => Ok(Some(Self(thousandths)).filter(|share| share.fraction() < 1.0)),
            None => Err(format!("{fraction} is not a share of a working day, which is above 0 and at most 1")),
        }
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0.get()) / 1000.0
    }
}
