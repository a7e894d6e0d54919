//! Tables of tasks: CSV, TSV, pasted cells, Markdown tables and workbooks. Each row is one task.
//!
//! A syntax splits the text into rows, `layout` says what each column holds, and `draft` makes the tasks and links.

mod dates;
mod draft;
mod entries;
mod escape;
mod heading;
mod inference;
mod layout;
mod links;
mod markdown;
mod questions;
mod references;
mod rows;
mod sections;
mod sizes;
mod tasks;
#[cfg(test)]
mod tests;
mod values;
pub mod workbook;
mod write;

pub use write::write;

use rows::Syntax;
use sections::Page;

use super::{FormatError, Kind};
use crate::decompose::{Options, Reader};
use crate::plan::{Draft, Limit};

/// Whether the text opens as a table of tasks does.
pub fn recognises(text: &str) -> bool {
    layout::syntax_with_header(text, Kind::Unknown).is_some()
}

/// `None` where the text's main content is not a table of tasks.
pub fn read(reader: &Reader, text: &str, kind: Kind, options: Options) -> Result<Option<Draft>, FormatError> {
    let Some(page) = page(text, kind)? else {
        if kind == Kind::Table && !text.trim().is_empty() {
            let suggestion = "Write a task in each row, under a heading such as Task.";
            let no_tasks =
                || FormatError::invalid(None, "the table has headings, but no column of tasks under them", suggestion);
            return Err(layout::syntax_with_header(text, kind).map_or_else(no_task_column, |_| no_tasks()));
        }
        return Ok(None);
    };
    draft::draft(reader, text, &page, options.today).map(Some)
}

fn page(text: &str, kind: Kind) -> Result<Option<Page>, FormatError> {
    // One sentence is no table, and setting up a CSV reader is a good part of the time that planning it takes.
    if kind != Kind::Table && !text.trim().contains(['\n', '\t', '|']) {
        return Ok(None);
    }
    let with_header = layout::syntax_with_header(text, kind);
    let is_small = text.len() <= Limit::TextBytes.most();
    let has_rule = || is_small && text.lines().any(|line| line.contains('|') && rows::is_rule(line));
    let markdown = (matches!(with_header, None | Some(Syntax::Pipes)) && has_rule()).then(|| markdown::rows(text));
    let (syntax, mut rows) = match markdown.flatten() {
        Some(rows) => (Syntax::Pipes, rows),
        None => match with_header.or_else(|| inference::syntax(text, kind)) {
            Some(syntax) => (syntax, rows::split(text, syntax, usize::MAX)?),
            None => return Ok(None),
        },
    };
    // A chat puts a whole table in a code fence.
    if text.trim_start().starts_with("```") && text.trim_end().ends_with("```") && text.matches("```").count() == 2 {
        rows.retain(|row| !row.text(0).starts_with("```"));
    }
    let Some(mut page) = Page::of(text, rows, syntax, kind) else { return Ok(None) };
    if !(kind == Kind::Table || page.narrow_to_actions(text) || page.is_mainly_table(text)) {
        return Ok(None);
    }
    page.check(text, syntax)?;
    Ok(Some(page))
}

fn no_task_column() -> FormatError {
    let suggestion = "Put a row of headings above the tasks, such as Task, Owner, Days, After, Due.";
    FormatError::invalid(None, "no column is headed as the tasks", suggestion)
}
