//! A plan file as TOML text, and the lines that its values stand on.

use std::cell::LazyCell;
use std::collections::HashSet;

use toml::de::{DeTable, DeValue};

use super::{PlanFile, Step, problem};
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::plan::Draft;

/// A mended quote can uncover another, but not for long.
const MENDING_ROUNDS: usize = 3;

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
    let (file, mended) = parse(text)?;
    let text = mended.as_deref().unwrap_or(text);
    // Only a file with a fault needs its lines.
    let located = LazyCell::new(|| (document(text), Lines::of(text)));
    file.into_draft_with_lines(reader, &|path| {
        let (mut value, mut start) = (&located.0, None);
        for inner in path.iter().map_while(|step| {
            let inner = match step {
                Step::Key(key) if key == "task" => value.get("task").or(value.get("tasks")),
                Step::Key(key) => value.get(key.as_str()),
                Step::Item(index) => value.get(*index),
            }?;
            value = inner.get_ref();
            Some(inner)
        }) {
            start = Some(inner.span().start);
        }
        start.map(|offset| located.1.at(offset))
    })
}

/// The file, and its text if that had to be mended first.
pub fn parse(text: &str) -> Result<(PlanFile, Option<String>), FormatError> {
    let mut mended: Option<String> = None;
    let mut rounds = 0..MENDING_ROUNDS;
    loop {
        let text = mended.as_deref().unwrap_or(text);
        let line = |error: &toml::de::Error| error.span().map(|span| Lines::of(text).at(span.start));
        let error = match toml::Deserializer::parse(text).map(serde_path_to_error::deserialize) {
            Ok(Ok(file)) => return Ok((file, mended)),
            Ok(Err(error)) => {
                let document = document(text);
                let tasks = document.get("task").or(document.get("tasks"));
                let id = |index: usize| tasks?.get_ref().get(index)?.get_ref().get("id")?.get_ref().as_str();
                return Err(problem::of_shape(error.path(), error.inner().message(), id).at_line(line(error.inner())));
            }
            Err(error) => error,
        };
        match rounds.next().and_then(|_| straightened(text)) {
            Some(better) => mended = Some(better),
            None => {
                let message = format!("this is not valid TOML: {}", crate::text::one_line(error.message()));
                let suggestion = if error.message().contains("duplicate key") {
                    "Give each key once, and start each task with a line [[task]]."
                } else {
                    "Write key = \"text\" or key = [\"a\", \"b\"]. Text with \\ or \" in it can go in 'single quotes'."
                };
                return Err(FormatError::invalid(line(&error), message, suggestion));
            }
        }
    }
}

fn document(text: &str) -> DeValue<'_> {
    DeValue::Table(DeTable::parse_recoverable(text).0.into_inner())
}

/// Undoes a word processor's quotes and spaces, but only on lines that do not parse: elsewhere they may be meant.
fn straightened(text: &str) -> Option<String> {
    let plain = |c: char| match c {
        '“' | '”' | '„' | '‟' | '«' | '»' => '"',
        '‘' | '’' | '‚' | '‛' => '\'',
        '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => ' ',
        other => other,
    };
    if text.chars().all(|c| plain(c) == c) {
        return None;
    }
    let lines = Lines::of(text);
    let errors = DeTable::parse_recoverable(text).1;
    let faulty: HashSet<usize> = errors.iter().filter_map(|error| Some(lines.at(error.span()?.start))).collect();
    let mut mended = String::with_capacity(text.len());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if faulty.contains(&number) { mended.extend(line.chars().map(plain)) } else { mended.push_str(line) }
    }
    (mended != text).then_some(mended)
}

/// Where each line ends.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&end| end < offset) + 1
    }
}
