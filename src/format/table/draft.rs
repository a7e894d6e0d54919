//! Puts a page's tasks, links, notes and questions together.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;

use super::entries::{self, Entry, RowKind};
use super::heading::Role;
use super::questions::Questions;
use super::rows::Row;
use super::sections::{Page, Table, heading_of};
use super::sizes::Legend;
use super::tasks::TaskMaker;
use super::{links, values};
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::format::prompt::opening;
use crate::plan::{Draft, Issue, IssueCode, Limit, Severity, Task, TaskId};
use crate::text;

pub fn draft(reader: &Reader, text: &str, page: &Page, today: Date) -> Result<Draft, FormatError> {
    let mut questions = Questions::new(text);
    let entries = entries::of(page, &mut questions);
    Limit::Tasks.check(entries.iter().filter(|entry| entry.kind == RowKind::Task).count())?;
    let legend = Legend::of(page.around.iter().map(|row| &text[row.span.range()]));
    let mut maker = TaskMaker::new(reader, text, today, &entries, legend, questions);
    let ids = ids(&entries, text)?;
    let open = entries.iter().zip(&ids).filter(|(entry, _)| entry.kind == RowKind::Task);
    let tasks: Vec<Task> = open.map(|(entry, id)| maker.task(entry, id)).collect::<Result<_, _>>()?;
    if tasks.is_empty() {
        let suggestion = "Add a row for each task, or clear the status of one that is to be done again.";
        return Err(FormatError::invalid(None, "the table has no row that is still to do", suggestion));
    }
    let mut questions = maker.questions;
    let around = lines_around(page, text, &mut questions);
    let edges = [links::edges(&entries, &ids, &around, &mut questions)?, maker.edges].concat();
    let mut notes: Vec<String> = around.into_iter().map(|(_, line)| line).collect();
    let finished: Vec<&str> = entries.iter().filter(|e| e.kind == RowKind::Finished).map(|e| &*e.title).collect();
    notes.extend((!finished.is_empty()).then(|| format!("Left out as finished: {}", text::listed(finished, 20))));
    let mut issues = questions.into_issues();
    issues.extend(page.tables.iter().find(|table| table.layout.is_inferred).map(inferred_columns));
    let mut columns = page.tables.iter().flat_map(|table| &table.layout.columns);
    issues.extend(columns.find(|column| column.is_guess).map(|column| {
        let message =
            format!("The column \"{}\" holds names, so they were read as owners", opening(&column.written, 40));
        Issue::new(Severity::Info, IssueCode::NotUnderstood, message)
            .suggest("Is that right? If not, add a column headed Owner.")
    }));
    let mut draft = Draft { tasks, edges, notes, issues, ..Draft::default() };
    if text.len() <= Limit::TextBytes.most() {
        draft.intention = text.into();
    } else {
        // Too long to keep, so nothing can point into it.
        draft.intention = text::listed(draft.tasks.iter().map(|task| opening(&task.title, 40)), 3);
        draft.tasks.iter_mut().for_each(|task| task.span = None);
        draft.issues.iter_mut().for_each(|issue| issue.span = None);
        draft.edited = true;
    }
    draft.check_limits()?;
    Ok(draft)
}

/// An id for each entry: its own, with 3 as `task-3`, or else the next free number.
fn ids(entries: &[Entry], text: &str) -> Result<Vec<TaskId>, FormatError> {
    let own = |entry: &Entry| match entry.id.parse() {
        _ if entry.id.is_empty() || entry.id.contains(text::is_terminal_code) => None,
        Ok(number) if !entry.table.layout.is_export() => Some(TaskId::numbered(number)),
        _ => Some(TaskId::from(entry.id.as_str())),
    };
    let mut first_with: HashMap<TaskId, &Entry> = HashMap::new();
    let mut ids = Vec::new();
    for entry in entries {
        let id = own(entry).filter(|id| match first_with.get(id) {
            None => first_with.insert(id.clone(), entry).is_none(),
            Some(_) => false,
        });
        // Each table, and each group, may count from 1 again.
        let first = own(entry).filter(|_| id.is_none()).map(|id| first_with[&id]);
        if let Some(first) = first.filter(|first| first.scope == entry.scope && first.group == entry.group) {
            let message =
                format!("the id \"{}\" is also that of \"{}\"", opening(&entry.id, 40), opening(&first.title, 40));
            return Err(entry.row.refusal(text, message, "Give one of them another id."));
        }
        ids.push(id);
    }
    let taken: HashSet<TaskId> = first_with.into_keys().collect();
    let mut free = (1..).map(TaskId::numbered).filter(|id| !taken.contains(id));
    let give = |(id, entry): (Option<TaskId>, &Entry)| {
        // A group's row is no task, and uses up no number.
        id.or_else(|| if entry.kind == RowKind::Group { None } else { free.next() }).unwrap_or(TaskId::numbered(0))
    };
    Ok(ids.into_iter().zip(entries).map(give).collect())
}

fn lines_around<'a>(page: &'a Page, text: &str, questions: &mut Questions) -> Vec<(&'a Row, String)> {
    let mut notes = Vec::new();
    for row in page.around.iter().filter(|row| heading_of(row).is_none() && !row.text(0).starts_with("sep=")) {
        let source = &text[row.span.range()];
        let line = if values::is_sentence(source) { source.into() } else { row.filled().collect::<Vec<_>>().join(" ") };
        let is_below = page.tables[0].rows.first().is_some_and(|first| first.span.0 < row.span.0);
        if is_below && row.is_divided {
            let question = "Is it a task? If so, put it in the table.";
            questions.ask(row, None, &line, "stands outside the table, and was kept as a note", question);
        }
        notes.push((row, line));
    }
    notes
}

fn inferred_columns(table: &Table) -> Issue {
    let names = table.layout.columns.iter().filter_map(|column| match column.role {
        Role::Title => Some("task"),
        Role::Owner => Some("owner"),
        Role::Size => Some("size"),
        Role::Due => Some("due date"),
        _ => None,
    });
    let message = format!("The table has no known headings, so its cells were read as {}", text::listed(names, 4));
    Issue::new(Severity::Info, IssueCode::NotUnderstood, message)
        .suggest("Is that right? If not, put headings above it, such as Task, Owner, Days, After, Due.")
}
