//! A point in time, and the local clock that it is read on.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::plan::Millis;

pub const DAY: i64 = Millis::DAY.0 as i64;
const EPOCH: Date = jiff::civil::date(1970, 1, 1);
/// Changes of the clocks are looked up this far from a plan's start.
const YEARS_OF_CHANGES: (i64, i64) = (2, 30);

static LOCAL_ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// Milliseconds since 1970. Sums stop at [`Self::LAST`], so every one has a date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Moment(pub(super) i64);

impl Moment {
    /// In the year 9990.
    pub const LAST: Self = Self(253_100_000_000_000);

    /// A time that a change of the clocks skips or repeats is taken as jiff takes it.
    pub fn of_local(time: DateTime) -> Self {
        LOCAL_ZONE.to_timestamp(time).map_or(Self::LAST, Self::from)
    }

    pub fn midnight_before(date: Date) -> Self {
        Self::of_local(date.to_datetime(Time::midnight()))
    }

    /// Work is on time for a due date if it ends by this.
    pub fn midnight_after(date: Date) -> Self {
        date.tomorrow().map_or(Self::LAST, Self::midnight_before)
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }

    pub fn local(self) -> DateTime {
        LOCAL_ZONE.to_datetime(self.timestamp())
    }

    pub fn date(self) -> Date {
        self.local().date()
    }

    /// The date of work that ends now. Midnight belongs to the day before it.
    pub fn closing_date(self) -> Date {
        Self(self.0 - 1).date()
    }

    pub fn plus(self, length: Millis) -> Self {
        Self(self.0.saturating_add_unsigned(length.0)).min(Self::LAST)
    }

    /// Zero if it is not later.
    pub fn since(self, earlier: Self) -> Millis {
        Millis((self.0 - earlier.0).max(0).unsigned_abs())
    }

    /// "2027-03-05T17:00".
    pub fn iso(self) -> String {
        self.local().strftime("%Y-%m-%dT%H:%M").to_string()
    }
}

impl From<Timestamp> for Moment {
    fn from(time: Timestamp) -> Self {
        Self(time.as_millisecond()).min(Self::LAST)
    }
}

/// Days since 1970.
pub fn day_number(date: Date) -> i64 {
    date.duration_since(EPOCH).as_hours() / 24
}

/// A time zone as a short table, since a search converts millions of moments.
/// Local time is in milliseconds since 1970 on the wall clock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offsets {
    first: i64,
    /// From each moment on, that offset.
    changes: Vec<(i64, i64)>,
}

impl Offsets {
    pub fn local(around: Date) -> Self {
        Self::of(&LOCAL_ZONE, around)
    }

    pub fn of(zone: &TimeZone, around: Date) -> Self {
        let [from, until] = [-YEARS_OF_CHANGES.0, YEARS_OF_CHANGES.1]
            .map(|years| Moment(day_number(around.saturating_add(years.years())) * DAY).min(Moment::LAST).timestamp());
        let length = |offset: jiff::tz::Offset| i64::from(offset.seconds()) * 1000;
        let changes = zone.following(from).take_while(|change| change.timestamp() < until);
        Self {
            first: length(zone.to_offset(from)),
            changes: changes.map(|change| (change.timestamp().as_millisecond(), length(change.offset()))).collect(),
        }
    }

    fn offset(&self, has_come: impl Fn(i64, i64) -> bool) -> i64 {
        // Most plans end within a few changes of the first, so a scan beats a binary search.
        self.changes.iter().take_while(|&&(since, offset)| has_come(since, offset)).last().map_or(self.first, |c| c.1)
    }

    pub fn to_local(&self, moment: Moment) -> i64 {
        moment.0 + self.offset(|since, _| since <= moment.0)
    }

    pub fn to_moment(&self, local: i64) -> Moment {
        Moment(local - self.offset(|since, offset| since + offset <= local)).min(Moment::LAST)
    }
}
