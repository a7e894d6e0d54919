//! A plan file as TOML text, and the lines that its values stand on.

use std::borrow::Cow;
use std::cell::LazyCell;

use toml::de::{DeTable, DeValue};

use super::{PathSegment, PlanFile, Syntax, problem};
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::plan::{Calendar, Draft, Limit};
use crate::text::{LineIndex, straightened_toml};

/// Whether it opens as TOML does, and has a `[[task]]` header.
pub fn recognises(text: &str) -> bool {
    let statement =
        |line: &str| line.split('#').next().unwrap_or_default().replace(char::is_whitespace, "").to_lowercase();
    let mut statements = text.lines().map(statement).filter(|statement| !statement.is_empty()).peekable();
    statements.peek().is_some_and(|first| first.starts_with('[') || first.contains('='))
        && statements.any(|statement| {
            ["[[task]]", "[[tasks]]", "task=[", "tasks=["].iter().any(|opening| statement.starts_with(opening))
        })
}

pub fn read(reader: &Reader, text: &str) -> Result<Draft, FormatError> {
    let (file, text) = parse(text)?;
    // Only a file with a fault needs its lines.
    let located = LazyCell::new(|| (document(&text), LineIndex::of(&text)));
    file.into_draft_with_lines(reader, &|path| {
        let (mut value, mut start) = (&located.0, None);
        for inner in path.iter().map_while(|step| {
            let inner = match step {
                PathSegment::Key(key) if key == "task" => value.get("task").or(value.get("tasks")),
                PathSegment::Key(key) => value.get(key.as_str()),
                PathSegment::Item(index) => value.get(*index),
            }?;
            value = inner.get_ref();
            Some(inner)
        }) {
            start = Some(inner.span().start);
        }
        start.map(|offset| located.1.at(offset))
    })
}

/// The user's usual calendar: the keys of a plan file's `[calendar]`, with or without that line.
pub fn read_calendar(text: &str) -> Result<Calendar, FormatError> {
    let has_header = text.lines().any(|line| line.trim_start().starts_with("[calendar]"));
    let file = parse(&if has_header { text.into() } else { format!("[calendar]\n{text}") })
        .map_err(|error| match error {
            FormatError::Invalid { line, message, suggestion } => {
                FormatError::Invalid { line: line.map(|line| line - usize::from(!has_header)), message, suggestion }
            }
            other => other,
        })?
        .0;
    file.calendar.check().map_err(|problem| problem.at_line(None))
}

/// The file, and its text as it was read. Only a text that does not parse is straightened.
pub fn parse(text: &str) -> Result<(PlanFile, Cow<'_, str>), FormatError> {
    // Parsing takes about eighty times a file's size in memory, so the tasks are counted first.
    let inline = text
        .split('{')
        .skip(1)
        .filter(|table| table.trim_start().strip_prefix("id").is_some_and(|rest| rest.trim_start().starts_with('=')));
    Limit::Tasks
        .check(text.lines().filter(|line| line.trim_start().starts_with("[[task")).count().max(inline.count()))?;
    if let Ok(parsed) = toml::Deserializer::parse(text) {
        return Ok((shaped(parsed, text)?, text.into()));
    }
    let text = straightened_toml(text);
    let parsed = toml::Deserializer::parse(&text).map_err(|error| {
        let message = format!("this is not valid TOML: {}", crate::text::one_line(error.message()));
        let suggestion = if error.message().contains("duplicate key") {
            "Give each key once, and start each task with a line [[task]]."
        } else if error.message().contains("date") {
            "Write a day that exists, as 2027-03-31. A span of days goes in quotes: \"2027-03-26..2027-03-29\"."
        } else {
            "Write key = \"text\" or key = [\"a\", \"b\"]. Text with \\ or \" in it can go in 'single quotes'."
        };
        FormatError::invalid(line_of(&error, &text), message, suggestion)
    })?;
    Ok((shaped(parsed, &text)?, text))
}

fn shaped(parsed: toml::Deserializer, text: &str) -> Result<PlanFile, FormatError> {
    serde_path_to_error::deserialize(parsed).map_err(|error| {
        let document = document(text);
        let tasks = document.get("task").or(document.get("tasks"));
        let id = |index: usize| tasks?.get_ref().get(index)?.get_ref().get("id")?.get_ref().as_str();
        problem::of_shape(error.path(), error.inner().message(), Syntax::Toml, id).at_line(line_of(error.inner(), text))
    })
}

fn line_of(error: &toml::de::Error, text: &str) -> Option<usize> {
    error.span().map(|span| LineIndex::of(text).at(span.start))
}

fn document(text: &str) -> DeValue<'_> {
    DeValue::Table(DeTable::parse_recoverable(text).0.into_inner())
}
