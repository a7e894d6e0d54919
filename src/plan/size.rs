//! How long a task takes, in the units that its writer used.
//!
//! On a calendar "1d" is a working day and "24h" is three of them, so the units are part of the meaning.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Millis;

/// One amount such as "1w 2d". Each part is the clock time that its unit stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    years: Millis,
    months: Millis,
    weeks: Millis,
    days: Millis,
    /// What was written in hours or less.
    time: Millis,
}

/// An amount, or a range of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "Stored")]
pub struct Size {
    least: Option<Amount>,
    most: Amount,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Written(String),
    /// Format 1 kept no unit.
    Length(Millis),
}

impl Amount {
    /// `count` of a unit that [`Millis::unit`] gave.
    pub fn of(count: f64, unit: Millis) -> Self {
        let (length, none) = (unit.scaled(count), Self::default());
        match unit {
            Millis::YEAR => Self { years: length, ..none },
            Millis::MONTH => Self { months: length, ..none },
            Millis::WEEK => Self { weeks: length, ..none },
            Millis::DAY => Self { days: length, ..none },
            _ => Self { time: length, ..none },
        }
    }

    /// With a day of 24 hours.
    pub fn length(self) -> Millis {
        self.years + self.months + self.weeks + self.days + self.time
    }

    /// The hours of work on a calendar with such a day and so many days a week. A year has 52 weeks.
    pub fn working(self, day: Millis, days_a_week: usize) -> Millis {
        let count = |part: Millis, unit: Millis| part.0 as f64 / unit.0 as f64;
        let years = count(self.years, Millis::YEAR) + count(self.months, Millis::MONTH) / 12.0;
        let weeks = years * 52.0 + count(self.weeks, Millis::WEEK);
        day.scaled(weeks * days_a_week as f64 + count(self.days, Millis::DAY)) + self.time
    }
}

impl std::ops::Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            years: self.years + other.years,
            months: self.months + other.months,
            weeks: self.weeks + other.weeks,
            days: self.days + other.days,
            time: self.time + other.time,
        }
    }
}

/// Whole days and the rest, which is how such a length is shown.
impl From<Millis> for Amount {
    fn from(length: Millis) -> Self {
        let length = length.min(Millis::LONGEST - Millis(1));
        let time = Millis(length.0 % Millis::DAY.0);
        Self { days: length - time, time, ..Self::default() }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let under_an_hour = Millis(self.time.0 % Millis::HOUR.0);
        let counted = [
            (self.years, Millis::YEAR, "y"),
            (self.months, Millis::MONTH, "mo"),
            (self.weeks, Millis::WEEK, "w"),
            (self.days, Millis::DAY, "d"),
            (self.time - under_an_hour, Millis::HOUR, "h"),
        ];
        let written = counted.into_iter().filter(|(part, ..)| *part > Millis::ZERO);
        let mut parts: Vec<String> =
            written.map(|(part, unit, name)| format!("{}{name}", part.0 as f64 / unit.0 as f64)).collect();
        if under_an_hour > Millis::ZERO || parts.is_empty() {
            parts.push(under_an_hour.exact());
        }
        f.pad(&parts.join(" "))
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let refusal = || format!("\"{text}\" is not a duration: write one like 90s, 5m, 1h 30m or 2d");
        let mut rest = text.trim();
        if rest == "0" {
            return Ok(Self::default());
        }
        let mut total = None::<Self>;
        while !rest.is_empty() {
            let (number, after) =
                rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').ok_or_else(refusal)?);
            let after = after.trim_start();
            let (unit, after) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
            let part = Self::of(number.parse().map_err(|_| refusal())?, Millis::unit(unit).ok_or_else(refusal)?);
            total = Some(total.unwrap_or_default() + part);
            rest = after.trim_start();
        }
        match total.ok_or_else(refusal)? {
            total if total.length() >= Millis::LONGEST => {
                Err(format!("\"{text}\" is too long: stay under 1,000 years"))
            }
            total => Ok(total),
        }
    }
}

impl Size {
    /// Only `most`, unless `least` is shorter.
    pub fn between(least: Amount, most: Amount) -> Self {
        let size = Self::from(most);
        Self { least: Some(least).filter(|least| least.length() < size.length()), ..size }
    }

    /// The lower end if it is a range, and the upper end.
    pub fn ends(self) -> (Option<Amount>, Amount) {
        (self.least, self.most)
    }

    /// The upper end, with a day of 24 hours.
    pub fn length(self) -> Millis {
        self.most.length()
    }
}

impl std::ops::Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::between(self.least.unwrap_or(self.most) + other.least.unwrap_or(other.most), self.most + other.most)
    }
}

/// Cut down to the longest that reads back.
impl From<Amount> for Size {
    fn from(most: Amount) -> Self {
        Self { least: None, most: if most.length() < Millis::LONGEST { most } else { most.length().into() } }
    }
}

impl From<Millis> for Size {
    fn from(length: Millis) -> Self {
        Amount::from(length).into()
    }
}

/// "3-5d" or "4h-1d", which reads back as the same size.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = self.most.to_string();
        let Some(least) = self.least.map(|least| least.to_string()) else { return f.pad(&most) };
        let count = sole_unit(&most).filter(|unit| sole_unit(&least) == Some(unit));
        f.pad(&format!("{}-{most}", count.and_then(|unit| least.strip_suffix(unit)).unwrap_or(&least)))
    }
}

/// The "d" of "5d"; `None` for an amount of several parts.
fn sole_unit(amount: &str) -> Option<&str> {
    let unit = amount.trim().trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim_start();
    unit.chars().all(char::is_alphabetic).then_some(unit)
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((least, most)) = text.split_once(['-', '–']).filter(|(least, _)| !least.trim().is_empty()) else {
            return text.parse::<Amount>().map(Self::from);
        };
        let shared_unit = sole_unit(most).filter(|_| sole_unit(least) == Some("")).unwrap_or_default();
        let (most, least): (Amount, Amount) = (most.parse()?, format!("{}{shared_unit}", least.trim()).parse()?);
        if least.length() > most.length() {
            return Err(format!("\"{text}\" is a range that goes down: write the shorter end first"));
        }
        Ok(Self::between(least, most))
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        size.to_string()
    }
}

impl TryFrom<Stored> for Size {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        match stored {
            Stored::Written(text) => text.parse(),
            Stored::Length(length) => Ok(length.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_keeps_its_units_and_its_range() {
        for text in ["0s", "24h", "1d", "1.5d", "2w", "1w 2d 3h 4m", "3-5d", "4h-1d", "1h 30m-2h", "0.5-1mo", "0s-1h"] {
            let size: Size = text.parse().unwrap();
            assert_eq!(size.to_string(), text);
            assert_eq!(serde_json::from_value::<Size>(serde_json::json!(size)).unwrap(), size);
        }
        let [day, hours, range] = ["1d", "24h", "3 – 5 days"].map(|text| text.parse::<Size>().unwrap());
        assert!(day != hours && day.length() == hours.length());
        assert_eq!((range.length(), (range + day).to_string()), (Millis::DAY.times(5), "4-6d".into()));
    }

    #[test]
    fn a_length_of_format_1_is_in_days_and_hours() {
        assert_eq!(serde_json::from_str::<Size>("129600000").unwrap().to_string(), "1d 12h");
    }

    #[test]
    fn what_is_no_size_is_refused() {
        for text in ["5-3d", "3-", "-3d", "3-5", "1-2-3d", "2-1d 4h", "999y-1000y"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
