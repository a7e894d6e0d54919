//! The stored form of a plan's dates, its working time and its people.

use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize};

use super::{TaskId, is_default};

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DateRange {
    pub first: Date,
    pub last: Date,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
    pub until: Time,
}

/// What is left out comes from the user's defaults.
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
pub struct Share(pub std::num::NonZeroU16);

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
