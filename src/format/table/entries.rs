//! What each row stands for: a task, finished work, or a group of the rows below it.

use std::collections::HashSet;

use super::escape::{decode, unguard};
use super::heading::Role;
use super::questions::Questions;
use super::rows::Row;
use super::sections::{Page, Table};
use super::values;
use super::write::BETWEEN_GROUPS;

/// Groups nested deeper than this are flattened.
const DEEPEST: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    Task,
    Finished,
    Group,
}

pub struct Entry<'a> {
    pub table: &'a Table,
    /// The place of its table on the page.
    pub scope: usize,
    pub row: &'a Row,
    pub kind: RowKind,
    /// As written, or empty.
    pub id: String,
    pub title: String,
    pub group: Vec<String>,
    /// The places of the group rows that it stands under, outermost first.
    pub parents: Vec<usize>,
}

pub fn of<'a>(page: &'a Page, questions: &mut Questions) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    for (scope, table) in page.tables.iter().enumerate() {
        let layout = &table.layout;
        let has_merged_groups = has_merged_groups(table);
        let (mut parents, mut last_groups) = (Vec::<usize>::new(), Vec::new());
        for (index, row) in table.rows.iter().enumerate() {
            let (id, written) = (id_of(table, row), unguard(row.text(layout.title)));
            let (id, written) =
                numbered(written).filter(|_| layout.column(Role::Id).is_none()).unwrap_or((id, written));
            if !layout.is_export() && row.filled().next().into_iter().chain([written]).any(values::is_total) {
                continue;
            }
            let is_parent = table.rows.get(index + 1).is_some_and(|next| is_within(&id_of(table, next), &id));
            let is_group = !layout.is_export() && (is_parent || is_group_heading(table, index));
            let written =
                if is_group && written.is_empty() { row.filled().last().unwrap_or_default() } else { written };
            let (is_ticked, title) = if layout.is_export() { (false, decode(written)) } else { title_of(written) };
            if title.is_empty() {
                let details =
                    row.filled().filter(|cell| *cell != id && !values::is_open(cell) && !values::is_blank(cell));
                let details = details.collect::<Vec<_>>().join(", ");
                if !details.is_empty() {
                    questions.ask(row, None, &details, "is in a row that names no task", "What is the task?");
                }
                continue;
            }
            // A numbered group holds the rows that extend its number, and any other holds all up to the next.
            parents.retain(|&parent| {
                let parent = &entries[parent];
                if parent.id.is_empty() { !is_group || is_parent } else { is_within(&id, &parent.id) }
            });
            parents.truncate(DEEPEST);
            let own_groups = groups_of(table, row);
            if !own_groups.is_empty() || !has_merged_groups {
                last_groups = own_groups;
            }
            let name = table.name.iter().filter(|_| page.tables.len() > 1).cloned();
            let mut group: Vec<String> = name.chain(parents.iter().map(|&p| entries[p].title.clone())).collect();
            group.extend(last_groups.iter().filter(|name| !group.contains(name)).cloned().collect::<Vec<_>>());
            let kind = match () {
                () if is_group => RowKind::Group,
                () if is_ticked || is_finished(table, row) => RowKind::Finished,
                () => RowKind::Task,
            };
            entries.push(Entry { table, scope, row, kind, id, title, group, parents: parents.clone() });
            parents.extend(is_group.then_some(entries.len() - 1));
        }
    }
    entries
}

fn id_of(table: &Table, row: &Row) -> String {
    let written = table.layout.column(Role::Id).map_or("", |column| unguard(row.text(column)));
    if table.layout.is_export() {
        decode(written)
    } else if values::is_blank(written) || row.filled().count() == 1 && !values::is_id(written) {
        String::new()
    } else {
        written.trim_start_matches('#').trim_end_matches(['.', ')']).trim_end_matches(".0").into()
    }
}

/// The id and the words of "3. Dig" or "B) Fill".
fn numbered(title: &str) -> Option<(String, &str)> {
    let (marker, words) = title.split_once(' ')?;
    Some((marker.strip_suffix(['.', ')']).filter(|id| values::is_id(id))?.into(), words))
}

/// Whether 2.1 lies within 2.
fn is_within(id: &str, outer: &str) -> bool {
    let rest = id.strip_prefix(outer).and_then(|rest| rest.strip_prefix('.'));
    !outer.is_empty() && rest.is_some()
}

/// Whether it is ticked, and its words on one line.
fn title_of(cell: &str) -> (bool, String) {
    let unticked = ["[ ] ", "☐ "].iter().find_map(|mark| cell.strip_prefix(mark));
    let ticked = ["[x] ", "[X] ", "☑ ", "✅ ", "✓ ", "✔ "].iter().find_map(|mark| cell.strip_prefix(mark));
    let words = ticked.or(unticked).unwrap_or(cell);
    let words = if words.contains(char::is_alphanumeric) { words } else { "" };
    (ticked.is_some(), words.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn is_finished(table: &Table, row: &Row) -> bool {
    let mut cells = table.layout.columns.iter().zip(&row.cells);
    cells.any(|(column, cell)| match column.role {
        // A workbook stores 100% as 1, and a column headed "Done" may count so too.
        Role::Status if cell.text == "1" => !column.is_any(&["statu", "state"]),
        Role::Status => {
            values::is_finished(&cell.text) || column.is_any(&["completed", "date"]) && values::is_date(&cell.text)
        }
        Role::Title => cell.markup.as_ref().is_some_and(|markup| markup.starts_with("~~") && markup.ends_with("~~")),
        _ => false,
    })
}

/// A row with one cell, above others, that is set off as a heading: in bold, as "Phase 2", or in another column.
fn is_group_heading(table: &Table, index: usize) -> bool {
    let row = &table.rows[index];
    let mut filled = row.cells.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty());
    let (Some((column, cell)), None) = (filled.next(), filled.next()) else { return false };
    let first_word = cell.text.split(' ').next().unwrap_or_default().to_lowercase();
    let is_set_off = cell.markup.as_ref().is_some_and(|markup| markup.starts_with("**") && markup.ends_with("**"))
        || cell.text.ends_with(':')
        || ["phase", "sprint", "week"].contains(&first_word.as_str())
        || (column < table.layout.title || table.layout.columns[column].role == Role::Group)
            && values::is_words(&cell.text);
    is_set_off && table.rows.get(index + 1).is_some_and(|next| next.filled().count() > 1)
}

fn groups_of(table: &Table, row: &Row) -> Vec<String> {
    let cells = table.layout.columns.iter().zip(&row.cells).filter(|(column, _)| column.role == Role::Group);
    let mut names = Vec::new();
    for (column, cell) in cells.filter(|(_, cell)| !cell.text.is_empty()) {
        let path = unguard(&cell.text).split(BETWEEN_GROUPS);
        if table.layout.is_export() {
            names.extend(path.map(decode));
        } else if cell.text.parse::<u32>().is_ok() {
            names.push(format!("{} {}", column.written, cell.text));
        } else if !values::is_blank(&cell.text) {
            names.extend(path.take(DEEPEST).map(str::to_owned));
        }
    }
    names
}

/// Whether each group is named only in its first row, as merged cells are saved.
fn has_merged_groups(table: &Table) -> bool {
    let Some(column) = table.layout.column(Role::Group).filter(|_| !table.layout.is_export()) else { return false };
    let mut seen = HashSet::new();
    let mut names = table.rows.iter().map(|row| row.text(column)).peekable();
    names.peek().is_some_and(|first| !first.is_empty()) && names.all(|name| name.is_empty() || seen.insert(name))
}
