//! Tells columns by their contents, where their headings are missing or unknown.

use super::heading::{Heading, Role};
use super::layout::{self, Layout};
use super::rows::{Row, Syntax};
use super::{links, values};
use crate::format::Kind;

/// A column is judged by this many of its cells.
const SAMPLE: usize = 40;

/// Whether most of the column's values pass the test.
pub fn mostly(rows: &[Row], column: usize, test: fn(&str) -> bool) -> bool {
    let cells = rows.iter().filter(|row| row.is_divided).map(|row| row.text(column));
    let sample: Vec<&str> = cells.filter(|cell| !values::is_blank(cell)).take(SAMPLE).collect();
    2 * sample.iter().filter(|cell| test(cell)).count() > sample.len()
}

/// The syntax of a table that has no known headings. Commas count only in a file that is named as a table.
pub fn syntax(text: &str, kind: Kind) -> Option<Syntax> {
    let fits = |syntax: &Syntax| {
        let is_allowed = !syntax.occurs_in_prose() || kind == Kind::Table && *syntax != Syntax::Aligned;
        is_allowed && layout(&layout::opening(text, *syntax)).is_some()
    };
    Syntax::ALL.into_iter().find(fits)
}

/// The layout, and the place of the first row of tasks. It takes a column of sizes, or dates and owners.
pub fn layout(rows: &[Row]) -> Option<(Layout, usize)> {
    let first = rows.iter().position(|row| row.filled().count() > 1)?;
    let width = rows.iter().map(|row| row.cells.len()).max()?;
    let rows = &rows[first..];
    let tests: [(Role, fn(&str) -> bool); 7] = [
        (Role::Status, values::is_status),
        (Role::Size, values::is_size),
        (Role::Due, values::is_date),
        (Role::Remarks, links::has_cue),
        (Role::Id, values::is_id),
        (Role::Owner, values::is_name),
        (Role::Title, values::is_words),
    ];
    let role = |column| tests.iter().find(|(_, test)| mostly(rows, column, *test)).map_or(Role::Other, |test| test.0);
    let mut roles: Vec<Role> = (0..width).map(role).collect();
    // "Design" and "Ana" look alike, and the task is written first.
    let title = roles.iter().position(|role| *role == Role::Title).or(roles.iter().position(|r| *r == Role::Owner))?;
    roles[title] = Role::Title;
    for column in 0..width {
        let role = roles[column];
        if !role.repeats() && roles[..column].contains(&role) || role == Role::Id && column > title {
            roles[column] = Role::Other;
        }
    }
    if roles.iter().filter(|role| **role == Role::Title).count() > 1 || !roles.contains(&Role::Title) {
        return None;
    }
    let is_plan = roles.contains(&Role::Size) || roles.contains(&Role::Due) && roles.contains(&Role::Owner);
    let is_value = |cell: &str| values::is_size(cell) || values::is_date(cell);
    let is_header = rows[0].filled().count() == roles.len() - usize::from(rows[0].text(0).is_empty())
        && !rows[0].filled().any(is_value);
    let column = |(index, role)| Heading {
        written: if is_header { rows[0].text(index).into() } else { String::new() },
        ..Heading::unnamed(role)
    };
    let layout = Layout { columns: roles.into_iter().enumerate().map(column).collect(), title, is_inferred: true };
    let is_even = 2 * rows.iter().filter(|row| !row.text(title).is_empty() && row.is_divided).count() > rows.len();
    (is_plan && is_even && rows.len() > 1).then_some((layout, first + usize::from(is_header)))
}

/// Under an unknown heading, cells that say "after …" are remarks, and sizes or owners count if no column has them.
pub fn fill_in(columns: &mut [Heading], rows: &[Row]) {
    for index in 0..columns.len() {
        let column = &columns[index];
        if column.role != Role::Other || column.rank.is_some() || column.is_any(&["actual", "spent", "remaining"]) {
            continue;
        }
        let lacks = |role: Role| columns.iter().all(|column| column.role != role);
        columns[index].role = if mostly(rows, index, links::has_cue) {
            Role::Remarks
        } else if lacks(Role::Size) && !column.is_any(&["time"]) && mostly(rows, index, values::is_size) {
            Role::Size
        } else if lacks(Role::Owner) && (mostly(rows, index, |cell| cell.starts_with('@')) || names_people(column)) {
            Role::Owner
        } else {
            Role::Other
        };
    }
}

/// Whether the heading is a word for people who do work, such as "Student" or "Organiser".
fn names_people(column: &Heading) -> bool {
    const WORKERS: &str = "student pupil helper worker employee teammate colleague kid child parent doer cook chef \
                           writer editor designer analyst technician tech operator organiser organizer coordinator \
                           manager driver champion captain intern installer tester researcher presenter host";
    column.is_any(&WORKERS.split(' ').collect::<Vec<_>>())
}
