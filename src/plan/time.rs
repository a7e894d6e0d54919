use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A length of time, or a moment on a run's clock. Sums saturate, so no estimate can overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Millis(pub u64);

const UNITS: [(&str, &str, Millis); 5] = [
    ("d", "day", Millis::DAY),
    ("h", "hour", Millis::HOUR),
    ("m", "minute", Millis::MINUTE),
    ("s", "second", Millis::SECOND),
    ("ms", "millisecond", Millis(1)),
];

impl Millis {
    pub const ZERO: Self = Self(0);
    pub const SECOND: Self = Self(1000);
    pub const MINUTE: Self = Self::SECOND.times(60);
    pub const HOUR: Self = Self::MINUTE.times(60);
    pub const DAY: Self = Self::HOUR.times(24);
    pub const WEEK: Self = Self::DAY.times(7);
    pub const MONTH: Self = Self::DAY.times(30);
    pub const YEAR: Self = Self::DAY.times(365);
    /// The longest estimate. The longest plan of such tasks still fits SQLite's integers.
    pub const LONGEST: Self = Self::DAY.times(365 * 1000);

    pub const fn times(self, factor: u64) -> Self {
        Self(self.0.saturating_mul(factor))
    }

    /// Rounded to the millisecond, and kept between zero and [`Self::LONGEST`].
    pub fn scaled(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor).round() as u64).min(Self::LONGEST)
    }

    /// The length of a unit such as "min" or "hours". A month is 30 days and a year 365.
    pub fn unit(word: &str) -> Option<Self> {
        Some(match word.to_lowercase().as_str() {
            "ms" | "millisecond" | "milliseconds" => Self(1),
            "s" | "sec" | "secs" | "second" | "seconds" => Self::SECOND,
            "m" | "min" | "mins" | "minute" | "minutes" => Self::MINUTE,
            "h" | "hr" | "hrs" | "hour" | "hours" => Self::HOUR,
            "d" | "day" | "days" => Self::DAY,
            "w" | "wk" | "wks" | "week" | "weeks" => Self::WEEK,
            "mo" | "month" | "months" => Self::MONTH,
            "y" | "yr" | "yrs" | "year" | "years" => Self::YEAR,
            _ => return None,
        })
    }

    fn parts(self) -> impl Iterator<Item = (u64, &'static str, &'static str)> {
        let mut rest = self.0;
        UNITS.into_iter().filter_map(move |(short, long, unit)| {
            let amount = rest / unit.0;
            rest %= unit.0;
            (amount > 0).then_some((amount, short, long))
        })
    }

    /// Rounded to its two largest units, which is all that a person reads.
    fn rounded(self) -> Self {
        let step = match self {
            long if long >= Self::DAY => Self::HOUR,
            long if long >= Self::HOUR => Self::MINUTE,
            long if long >= Self::SECOND => Self::SECOND,
            _ => return self,
        };
        step.times(self.0.saturating_add(step.0 / 2) / step.0)
    }

    /// The shortest round step for a ruler that is at least this many milliseconds long.
    pub fn round_step(least: f64) -> Self {
        let steps: [(Self, &[u64]); 5] = [
            (Self(1), &[1, 10, 50, 100, 250, 500]),
            (Self::SECOND, &[1, 2, 5, 10, 15, 30]),
            (Self::MINUTE, &[1, 2, 5, 10, 15, 30]),
            (Self::HOUR, &[1, 2, 3, 6, 12]),
            (Self::DAY, &[1, 2, 5, 10, 20, 50, 100]),
        ];
        let mut round = steps.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |&count| unit.times(count)));
        let longest = Self::DAY.times(100);
        round.find(|step| step.0 as f64 >= least).unwrap_or(longest.times((least / longest.0 as f64).ceil() as u64))
    }

    /// "1h 30m 5s": reads back as the same length.
    pub fn exact(self) -> String {
        let parts: Vec<String> = self.parts().map(|(amount, short, _)| format!("{amount}{short}")).collect();
        if parts.is_empty() { "0s".into() } else { parts.join(" ") }
    }

    /// "1 hour 30 minutes".
    pub fn in_words(self) -> String {
        let parts: Vec<String> =
            self.rounded().parts().map(|(amount, _, long)| crate::text::count(amount as usize, long)).collect();
        if parts.is_empty() { "0 seconds".into() } else { parts.join(" ") }
    }

    /// "~1h 30m" where the length rests on a guess.
    pub fn marked(self, is_guess: bool) -> String {
        format!("{}{self}", if is_guess { "~" } else { "" })
    }
}

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.rounded().exact())
    }
}

impl FromStr for Millis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(super::Amount::length)
    }
}

impl Add for Millis {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Millis {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Millis {
    fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
        lengths.fold(Self::ZERO, Add::add)
    }
}

impl From<Duration> for Millis {
    fn from(duration: Duration) -> Self {
        Self(u64::try_from(duration.as_millis()).unwrap_or(u64::MAX))
    }
}

impl From<Millis> for Duration {
    fn from(length: Millis) -> Self {
        Self::from_millis(length.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_back_exactly() {
        for text in ["0s", "250ms", "1h 30m", "2d 3h 4m 5s 6ms"] {
            assert_eq!(text.parse::<Millis>().map(Millis::exact).as_deref(), Ok(text));
        }
        assert_eq!("1.5 hours".parse(), Ok(Millis::MINUTE.times(90)));
    }

    #[test]
    fn what_is_no_duration_is_refused() {
        for text in ["", "5", "m", "-5m", "5 fortnights", "1.2.3h", "99999999999999999999999d"] {
            assert!(text.parse::<Millis>().is_err(), "{text}");
        }
    }

    #[test]
    fn people_read_two_units() {
        assert_eq!((Millis::MINUTE.times(90) + Millis(3000)).to_string(), "1h 30m");
        assert_eq!((Millis::HOUR - Millis(100)).to_string(), "1h");
        assert_eq!(Millis::MINUTE.times(61).in_words(), "1 hour 1 minute");
    }
}
