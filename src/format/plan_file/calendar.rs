//! A plan file's `start`, `due`, `[calendar]` and `[people]`, read and written.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::problem::Problem;
use super::write::{Pair, key, row, string, strings};
use super::{DateEntry, PathSegment, PlanFile};
use crate::plan::{Calendar, DateRange, Person, PlanSettings, Share, Task, TaskId, Weekday, iso_date};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct CalendarEntry {
    days: Option<Vec<String>>,
    hours: Option<String>,
    holidays: Option<Vec<DateEntry>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct PersonEntry {
    away: Vec<DateEntry>,
    share: Option<f64>,
    order: Vec<String>,
}

fn refuse(keys: &[&str], item: Option<usize>, what: &str, suggestion: &str) -> Problem {
    let path = keys.iter().map(|&key| PathSegment::Key(key.into())).chain(item.map(PathSegment::Item));
    Problem::new(path.collect(), None, what, suggestion)
}

fn ranges(keys: &[&str], entries: &[DateEntry]) -> Result<Vec<DateRange>, Problem> {
    let suggestion = "Write a day as 2027-03-26, or several as \"2027-03-26..2027-03-29\".";
    let range = |(item, entry): (usize, &DateEntry)| {
        entry.text().parse().map_err(|what: String| refuse(keys, Some(item), &what, suggestion))
    };
    entries.iter().enumerate().map(range).collect()
}

impl CalendarEntry {
    pub(super) fn check(&self) -> Result<Calendar, Problem> {
        let (keys, suggestion) = (["calendar", "days"], r#"List the working days, such as ["mon", "tue", "wed"]."#);
        let day = |(item, day): (usize, &String)| {
            day.parse().map_err(|what: String| refuse(&keys, Some(item), &what, suggestion))
        };
        let days: Option<Vec<Weekday>> =
            self.days.as_ref().map(|days| days.iter().enumerate().map(day).collect()).transpose()?;
        if days.as_ref().is_some_and(Vec::is_empty) {
            return Err(refuse(&keys, None, "the calendar has no working day", suggestion));
        }
        let hours = |hours: &str| {
            hours
                .parse()
                .map_err(|what: String| refuse(&["calendar", "hours"], None, &what, "Write it like \"09:00-17:00\"."))
        };
        Ok(Calendar {
            days,
            hours: self.hours.as_deref().map(hours).transpose()?,
            holidays: self.holidays.as_ref().map(|holidays| ranges(&["calendar", "holidays"], holidays)).transpose()?,
        })
    }
}

impl PersonEntry {
    fn check(&self, name: &str, tasks: &[Task]) -> Result<Person, Problem> {
        let share = self.share.map(Share::of).transpose();
        let share =
            share.map_err(|what| refuse(&["people", name, "share"], None, &what, "Write 0.5 for half time."))?;
        let ids: std::collections::HashSet<&str> =
            tasks.iter().filter(|_| !self.order.is_empty()).map(|task| task.id.as_str()).collect();
        let pinned = |(item, id): (usize, &String)| match id.trim() {
            id if ids.contains(id) => Ok(TaskId::from(id)),
            id => {
                let what = format!("there is no task {}", super::problem::quoted(id));
                Err(refuse(
                    &["people", name, "order"],
                    Some(item),
                    &what,
                    "List the ids of their tasks, first to last.",
                ))
            }
        };
        Ok(Person {
            away: ranges(&["people", name, "away"], &self.away)?,
            share: share.flatten(),
            pinned_order: self.order.iter().enumerate().map(pinned).collect::<Result<_, _>>()?,
        })
    }
}

impl PlanFile {
    /// A dated plan takes from `usual` what its own calendar leaves out.
    pub(super) fn settings(&self, tasks: &[Task], usual: &Calendar) -> Result<PlanSettings, Problem> {
        let date = |key, entry: &Option<DateEntry>| {
            let date = entry.as_ref().map(|entry| iso_date(&entry.text())).transpose();
            date.map_err(|what| refuse(&[key], None, &what, "Write it as 2027-03-31."))
        };
        let (start, calendar) = (date("start", &self.start)?, self.calendar.check()?);
        let mut people = BTreeMap::new();
        for (name, entry) in &self.people {
            if people.insert(name.trim().to_lowercase(), entry.check(name, tasks)?).is_some() {
                return Err(refuse(
                    &["people", name],
                    None,
                    "this person is listed twice",
                    "Capitals make no difference: join the two.",
                ));
            }
        }
        let calendar = if start.is_some() { calendar.or(usual) } else { calendar };
        Ok(PlanSettings { start, due: date("due", &self.due)?, calendar, people, ..PlanSettings::default() })
    }
}

/// Each table's name, which is empty for the top of the file, and its keys.
pub(super) fn tables(settings: &PlanSettings) -> Vec<(String, Vec<Pair>)> {
    let range =
        |range: &DateRange| if range.first == range.last { range.to_string() } else { string(&range.to_string()) };
    let Calendar { days, hours, holidays } = &settings.calendar;
    let [name, shared_shell] = super::running::top(settings);
    let top = vec![
        name,
        shared_shell,
        ("start", settings.start.map(|date| date.to_string())),
        ("due", settings.due.map(|date| date.to_string())),
    ];
    let calendar = vec![
        ("days", days.as_ref().map(|days| strings(days.iter().map(Weekday::to_string)))),
        ("hours", hours.map(|hours| string(&hours.to_string()))),
        ("holidays", holidays.as_ref().map(|holidays| row(holidays.iter().map(range)))),
    ];
    let people = settings.people.iter().map(|(name, Person { away, share, pinned_order })| {
        let keys = vec![
            ("away", (!away.is_empty()).then(|| row(away.iter().map(range)))),
            ("share", share.map(|share| share.fraction().to_string())),
            ("order", (!pinned_order.is_empty()).then(|| strings(pinned_order.iter().map(TaskId::as_str)))),
        ];
        (format!("people.{}", key(name)), keys)
    });
    let all = [(String::new(), top), ("calendar".into(), calendar)]
        .into_iter()
        .chain(people)
        .chain(super::running::tables(settings));
    all.filter(|(_, keys)| keys.iter().any(|(_, value)| value.is_some())).collect()
}
