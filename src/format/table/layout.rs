//! Finds the row of headings, and settles what each column holds.

use super::heading::{Heading, Role};
use super::inference;
use super::rows::{self, Row, Syntax};
use super::values;
use crate::format::Kind;

/// The headings are looked for in this many rows, within this many bytes.
const OPENING: (usize, usize) = (15, 16_384);

#[derive(Clone, Debug)]
pub struct Layout {
    pub columns: Vec<Heading>,
    pub title: usize,
    /// The columns were told by their contents alone.
    pub is_inferred: bool,
}

pub fn opening(text: &str, syntax: Syntax) -> Vec<Row> {
    let head = &text[..text.floor_char_boundary(OPENING.1)];
    if head.contains(syntax.separator()) {
        rows::split(head, syntax, OPENING.0).unwrap_or_default()
    } else {
        Vec::new()
    }
}

/// The syntax in which one of the first rows has the most headings that are known.
pub fn syntax_with_header(text: &str, kind: Kind) -> Option<Syntax> {
    let known = |syntax: Syntax| {
        let headings = opening(text, syntax).iter().find_map(|row| header(row, syntax, kind))?;
        Some((headings.iter().filter(|heading| heading.role != Role::Other).count(), syntax))
    };
    let best = Syntax::ALL.into_iter().rev().filter_map(known).max_by_key(|(known, _)| *known);
    best.map(|(_, syntax)| syntax).or((kind == Kind::Table && is_one_column(text)).then_some(Syntax::Tabs))
}

fn is_one_column(text: &str) -> bool {
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    Heading::of(first).rank.is_some() && matches!(Heading::of(first).role, Role::Title | Role::Name)
}

/// The row's headings, if they are those of a table of tasks.
pub fn header(row: &Row, syntax: Syntax, kind: Kind) -> Option<Vec<Heading>> {
    let filled = row.filled().count();
    if filled < 2 {
        return None;
    }
    let headings: Vec<Heading> = row.cells.iter().map(|cell| Heading::of(&cell.text)).collect();
    let count = |test: fn(&Heading) -> bool| headings.iter().filter(|heading| test(heading)).count();
    let known = count(|heading| heading.rank.is_some() || heading.unit.is_some() && heading.role != Role::Other);
    let planning = count(|heading| heading.role.is_planning());
    let has_title = count(|heading| heading.role == Role::Title) > 0;
    let has_name = count(|heading| matches!(heading.role, Role::Name | Role::Group)) > 0;
    let is_tracked = count(|heading| matches!(heading.role, Role::Status | Role::Command)) > 0;
    let fits = if syntax.occurs_in_prose() && kind != Kind::Table {
        // A sentence may list a few of these words, but is not made of them.
        let is_sentence = row.filled().any(|cell| cell.starts_with("and ") || cell.starts_with("then "));
        let is_named = has_title && (planning > 0 || is_tracked || known > 2) || has_name && planning > 0;
        !is_sentence && known >= 2 && 2 * known >= filled && (is_named || planning > 1 && known + 1 >= filled)
    } else if has_title {
        known >= 2 || planning > 0 || kind == Kind::Table && filled > 2
    } else {
        let is_named = has_name && (planning > 0 || is_tracked && filled > 2 || kind == Kind::Table && known >= 2);
        is_named || known >= 1 && planning > 1
    };
    // "Due | 5 March" above a table is a fact about the plan.
    (fits && !row.filled().any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()) && known < 3)).then_some(headings)
}

impl Layout {
    /// Gives each role to one column, by its heading and then by what it holds.
    pub fn of(mut columns: Vec<Heading>, rows: &[Row]) -> Option<Self> {
        let [has_id, has_size, is_export] =
            [Role::Id, Role::Size, Role::Keys].map(|role| columns.iter().any(|column| column.role == role));
        for (index, column) in columns.iter_mut().enumerate() {
            let mostly = |test: fn(&str) -> bool| inference::mostly(rows, index, test);
            column.role = match column.role {
                Role::Title if is_export => Role::Title,
                Role::Title if mostly(values::is_size) => Role::Size,
                Role::Title | Role::Name if mostly(values::is_id) && !has_id => Role::Id,
                Role::Title | Role::Name if mostly(values::is_id) => Role::Other,
                Role::Id if column.is_any(&["order", "seq", "sequence"]) && mostly(values::is_words) => Role::Remarks,
                Role::Link(_) if mostly(values::is_date) && !is_export => Role::Start,
                Role::Successors if mostly(values::is_date) => Role::Due,
                Role::Least | Role::Most if has_size || !mostly(values::is_amount) => Role::Other,
                Role::Size if column.rank.is_none() && column.unit.is_some() && !mostly(values::is_amount) => {
                    Role::Other
                }
                Role::Due if column.is_any(&["by", "done"]) && mostly(values::is_name) => Role::Owner,
                Role::Due if column.is_any(&["when", "day", "target"]) && !mostly(values::is_date) => Role::Remarks,
                Role::Size if column.unit.is_none() && column.is_any(&["time"]) && !mostly(values::is_amount) => {
                    Role::Remarks
                }
                Role::Other if column.written.is_empty() && mostly(values::is_checkbox) => Role::Status,
                Role::Other if column.written.is_empty() && index == 0 && mostly(values::is_id) => Role::Id,
                role => role,
            };
        }
        let is_filled = |index: &usize| rows.iter().any(|row| !row.text(*index).is_empty());
        let plainest = |columns: &[Heading], role: Role| {
            let having = (0..columns.len()).filter(|&index| columns[index].role == role).filter(is_filled);
            // Beside "Days", a "Size" of S, M or L is no length.
            let is_unfit = |index: usize| role == Role::Size && !inference::mostly(rows, index, values::is_amount);
            having.min_by_key(|&index| (is_unfit(index), columns[index].rank.unwrap_or(usize::MAX)))
        };
        let is_words = |&index: &usize| {
            let is_full = 4 * rows.iter().filter(|row| !row.text(index).is_empty()).count() > 3 * rows.len();
            columns[index].role == Role::Other && is_full && inference::mostly(rows, index, values::is_words)
        };
        let named = plainest(&columns, Role::Title).or_else(|| {
            // Beside "Item" or "Description", a "Name" is a person's.
            let is_person = |index: usize| {
                columns[index].is_any(&["name"])
                    && columns.iter().all(|column| column.role != Role::Owner)
                    && inference::mostly(rows, index, values::is_name)
            };
            let names = (0..columns.len()).filter(|&index| columns[index].role == Role::Name).filter(is_filled);
            names.min_by_key(|&index| (is_person(index), columns[index].rank))
        });
        let group = || (0..columns.len()).rfind(|&index| columns[index].role == Role::Group);
        let title = named.or_else(|| {
            let is_unique = |&index: &usize| rows.windows(2).all(|pair| pair[0].text(index) != pair[1].text(index));
            group().filter(is_unique).into_iter().chain((0..columns.len()).find(is_words)).min().or_else(group)
        })?;
        let has_owner =
            columns.iter().any(|column| column.role == Role::Owner && !column.is_any(&["team", "role", "trade"]));
        for (index, column) in columns.iter_mut().enumerate() {
            column.role = match column.role {
                _ if index == title => Role::Title,
                Role::Name if column.is_any(&["name"]) && !has_owner => Role::Owner,
                Role::Title | Role::Name if column.is_any(&["description", "summary"]) => Role::Remarks,
                Role::Title | Role::Name => Role::Other,
                role => role,
            };
        }
        for index in 0..columns.len() {
            let role = columns[index].role;
            if !role.repeats() && plainest(&columns, role).is_some_and(|plainest| plainest != index) {
                columns[index].role = Role::Other;
            }
        }
        inference::fill_in(&mut columns, rows);
        Some(Self { columns, title, is_inferred: false })
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.columns.iter().position(|column| column.role == role)
    }

    /// Whether pde wrote the table, so that its cells are to be taken exactly as they are.
    pub fn is_export(&self) -> bool {
        self.column(Role::Keys).is_some()
    }
}
