//! The calendar in a text: its start, deadline, holidays, people and working week, and the dates of its tasks.
//!
//! `line` finds the days among the words and `statement` the clauses that speak only of the calendar. Those are cut out
//! before a reader sees the text. `settings` stores what they say, and `tasks` and `waits` do the same for each task.

mod dates;
mod field;
mod line;
mod questions;
mod settings;
mod statement;
mod tasks;
#[cfg(test)]
mod tests;
mod topic;
mod waits;
mod week;

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;

pub use dates::Dates;
pub use field::days;
use questions::Questions;
pub use questions::about;
use statement::Statement;
use topic::{Proviso, Topic};

use super::ReadError;
use super::excerpt::Excerpt;
use crate::plan::Draft;

/// Gives `reader` the text without its statements about the calendar, and puts what they say into its draft.
pub fn read(
    text: &str,
    today: Date,
    reader: &dyn Fn(&str, Dates) -> Result<Draft, ReadError>,
) -> Result<Draft, ReadError> {
    let lines = line::lines(text);
    let mut statements = statement::statements(&lines);
    let read_without = |statements: &[Statement]| -> Result<(Draft, Dates), ReadError> {
        let dates = Dates::of(&lines, statements, today);
        let cuts = statement::cuts(statements);
        if cuts.is_empty() {
            return Ok((reader(text, dates)?, dates));
        }
        let excerpt = Excerpt::without(text, &cuts);
        let mut draft = reader(&excerpt.text, dates)?;
        excerpt.restore(&mut draft, text);
        let said =
            cuts.into_iter().map(|cut| text[cut].trim_matches(|c: char| c.is_whitespace() || ",;:-*•#".contains(c)));
        draft.notes.splice(..0, said.flat_map(str::lines).map(str::to_owned));
        Ok((draft, dates))
    };
    let mut reading = read_without(&statements);
    let count = statements.len();
    if statements.iter().any(|statement| statement.proviso != Proviso::None) {
        let people = reading.as_ref().ok().map(|(draft, _)| People::of(draft, &statements));
        statements.retain(|statement| match (statement.proviso, &people) {
            (Proviso::None, _) | (Proviso::OtherTasks, Some(_)) => true,
            (Proviso::KnownPeople, Some(people)) => statement.names.iter().all(|name| people.key(name).is_some()),
            (_, None) => false,
        });
    }
    if statements.len() < count {
        reading = read_without(&statements);
    }
    let (mut draft, dates) = reading?;
    let mut questions = Questions::new(text, &draft);
    settings::store(&statements, dates, &mut draft, &mut questions);
    let names_date = tasks::date(&lines, &statements, dates, &mut draft, &mut questions);
    finish(&mut draft, names_date, today, questions);
    waits::mark(&mut draft);
    Ok(draft)
}

/// The same for a table, whose cells hold its tasks' dates. Only the lines round it, which are its notes, are read.
pub fn date_table(draft: &mut Draft, today: Date) {
    let text = draft.intention.clone();
    let notes: HashSet<&str> = draft.notes.iter().map(|note| note.trim()).collect();
    let mut lines = if notes.is_empty() { Vec::new() } else { line::lines(&text) };
    lines.retain(|line| notes.contains(text[line.bytes.clone()].trim()));
    let mut statements = statement::statements(&lines);
    let people = People::of(draft, &statements);
    statements.retain(|statement| {
        statement.proviso != Proviso::KnownPeople || statement.names.iter().all(|name| people.key(name).is_some())
    });
    let mut questions = Questions::new(&text, draft);
    let has_dates = draft.settings.start.take().is_some();
    settings::store(&statements, Dates::of(&lines, &statements, today), draft, &mut questions);
    finish(draft, has_dates, today, questions);
}

fn finish(draft: &mut Draft, names_date: bool, today: Date, questions: Questions) {
    let settings = &mut draft.settings;
    let is_dated = names_date
        || settings.due.is_some()
        || settings.calendar.holidays.is_some()
        || settings.people.values().any(|person| !person.away.is_empty())
        || draft.tasks.iter().any(|task| task.dates.due.or(task.dates.not_before).is_some());
    if is_dated {
        settings.start.get_or_insert(today);
    }
    draft.issues.extend(questions.issues);
}

/// The plan's owners and its roster, in lower case, by whole name and by first name.
struct People(HashMap<String, String>);

impl People {
    fn of(draft: &Draft, statements: &[Statement]) -> Self {
        let rosters = statements.iter().filter(|one| one.topic == Topic::Roster && one.proviso == Proviso::None);
        let listed = rosters.flat_map(|roster| roster.names.iter().cloned());
        let owners = draft.tasks.iter().filter_map(|task| Some(task.owner.as_ref()?.to_lowercase()));
        let names: Vec<String> = listed.chain(owners).collect();
        let by_first_name = names.iter().filter_map(|name| Some((name.split_once(' ')?.0.to_owned(), name.clone())));
        Self(by_first_name.chain(names.iter().map(|name| (name.clone(), name.clone()))).collect())
    }

    fn key(&self, name: &str) -> Option<&String> {
        self.0.get(name).or_else(|| self.0.get(name.split_once(' ')?.0).filter(|key| !key.contains(' ')))
    }
}
