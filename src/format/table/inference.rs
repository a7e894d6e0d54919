//! Tells columns by their contents, where their headings are missing or unknown.

use std::collections::HashSet;

use super::heading::{AFTER, Heading, Role};
use super::layout::{self, Layout};
use super::rows::{Row, Syntax};
use super::{links, values};
use crate::format::Kind;

/// A column is judged by this many of its cells.
const SAMPLE: usize = 40;

type CellTest = fn(&str) -> bool;

/// Whether most of the column's values pass the test.
pub fn mostly(rows: &[Row], column: usize, test: CellTest) -> bool {
    let cells = rows.iter().filter(|row| row.is_divided).map(|row| row.text(column));
    let sample: Vec<&str> = cells.filter(|cell| !values::is_blank(cell)).take(SAMPLE).collect();
    2 * sample.iter().filter(|cell| test(cell)).count() > sample.len()
}

/// The syntax of a table that has no known headings. Outside a file that is named as a table, commas count only
/// where every line is plainly a row.
pub fn syntax(text: &str, kind: Kind) -> Option<Syntax> {
    let fits = |syntax: &Syntax| {
        let rows = layout::opening(text, *syntax);
        let is_allowed = !syntax.occurs_in_prose() || kind == Kind::Table && *syntax != Syntax::Aligned;
        (is_allowed || is_grid(&rows)) && layout(&rows).is_some()
    };
    Syntax::ALL.into_iter().find(fits)
}

/// Whether several rows all have a few words, a name and a size, each in the same column.
fn is_grid(rows: &[Row]) -> bool {
    let all = |column: usize, test: CellTest| rows.iter().all(|row| test(row.text(column)));
    let is_short = |cell: &str| {
        cell.starts_with(char::is_alphanumeric) && cell.split(' ').count() <= 6 && !cell.contains([':', '.'])
    };
    rows.len() > 2
        && all(0, is_short)
        && (1..4).any(|at| all(at, values::is_size))
        && (1..4).any(|at| all(at, values::is_name))
        && rows.iter().all(|row| row.filled().skip(3).all(|cell| links::has_cue(cell) || values::is_date(cell)))
}

/// The layout, and the place of the first row of tasks. It takes a column of sizes, or dates and owners.
pub fn layout(rows: &[Row]) -> Option<(Layout, usize)> {
    let first = rows.iter().position(|row| row.filled().count() > 1)?;
    let width = rows.iter().map(|row| row.cells.len()).max()?;
    let rows = &rows[first..];
    let tests: [(Role, CellTest); 7] = [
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
    // Beside the task, a column of single words is owners, with or without capitals.
    let is_word = |cell: &str| cell.chars().all(char::is_alphabetic);
    if let Some(column) = (title + 1..width)
        .find(|&at| roles[at] == Role::Title && mostly(rows, at, is_word))
        .filter(|_| !roles.contains(&Role::Owner))
    {
        roles[column] = Role::Owner;
    }
    for column in 0..width {
        let role = roles[column];
        if !role.repeats() && roles[..column].contains(&role) || role == Role::Id && column > title {
            roles[column] = Role::Other;
        }
    }

    let is_plan = roles.contains(&Role::Size) || roles.contains(&Role::Due) && roles.contains(&Role::Owner);
    let is_value = |cell: &str| values::is_size(cell) || values::is_date(cell);
    let is_header = rows[0].filled().count() == roles.len() - usize::from(rows[0].text(0).is_empty())
        && !rows[0].filled().any(is_value);
    let column = |(index, role)| Heading {
        written: if is_header { rows[0].text(index).into() } else { String::new() },
        ..Heading::unnamed(role)
    };
    let mut columns: Vec<Heading> = roles.into_iter().enumerate().map(column).collect();
    fill_in(&mut columns, &rows[usize::from(is_header)..]);
    let layout = Layout { columns, title, is_inferred: true };
    let is_even = 2 * rows.iter().filter(|row| !row.text(title).is_empty() && row.is_divided).count() > rows.len();
    (is_plan && is_even && rows.len() > 1).then_some((layout, first + usize::from(is_header)))
}

/// Under an unknown heading, cells that say "after …" are remarks, and sizes or owners count if no column has them.
pub fn fill_in(columns: &mut [Heading], rows: &[Row]) {
    for index in 0..columns.len() {
        let column = &columns[index];
        if column.role != Role::Other || column.rank.is_some() || column.is_any(&["actual", "spent"]) {
            continue;
        }
        let lacks = |role: Role| columns.iter().all(|column| column.role != role);
        columns[index].role = if mostly(rows, index, links::has_cue) {
            Role::Remarks
        } else if lacks(AFTER) && !column.is_any(&["parent", "related"]) && names_earlier_rows(columns, rows, index) {
            AFTER
        } else if lacks(Role::Size)
            && lacks(Role::Most)
            && !column.is_any(&["time"])
            && mostly(rows, index, values::is_size)
        {
            Role::Size
        } else if lacks(Role::Owner) && mostly(rows, index, |cell| cell.starts_with('@')) {
            Role::Owner
        } else if lacks(Role::Owner) && may_name_people(column, rows, index) {
            columns[index].is_guess = true;
            Role::Owner
        } else {
            Role::Other
        };
    }
}

/// Whether the column holds nothing but the ids or titles of rows above.
fn names_earlier_rows(columns: &[Heading], rows: &[Row], column: usize) -> bool {
    let naming: Vec<usize> =
        (0..columns.len()).filter(|&at| matches!(columns[at].role, Role::Id | Role::Title)).collect();
    let (mut above, mut is_used) = (HashSet::new(), false);
    for row in rows.iter().take(SAMPLE) {
        let cell = row.text(column).to_lowercase().replace(" and ", ",");
        if !values::is_blank(&cell) {
            is_used = true;
            if !cell.split([',', ';', '+', '&']).all(|name| above.contains(name.trim())) {
                return false;
            }
        }
        above.extend(naming.iter().map(|&at| row.text(at).to_lowercase()));
    }
    is_used
}

/// Whether the column may be of people: it holds names, under a heading that is not known to be for other things.
fn may_name_people(column: &Heading, rows: &[Row], index: usize) -> bool {
    const THINGS: &str = "priority prio risk impact urgency severity type kind label tag component room location where \
                          place site venue city country region department dept customer client reporter creator \
                          reviewer approver requester requested consulted informed channel platform tool system \
                          environment env material equipment frequency result outcome output resolution backup cc";
    let is_grade = |cell: &str| ["High", "Medium", "Low", "Yes", "No"].contains(&cell) || cell.len() == 1;
    !column.is_any(&THINGS.split_whitespace().collect::<Vec<_>>())
        && mostly(rows, index, values::is_name)
        && !mostly(rows, index, is_grade)
}
