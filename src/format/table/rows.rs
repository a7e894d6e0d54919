//! Text as rows of cells.

use csv::{ReaderBuilder, StringRecord};

use super::markdown;
use crate::format::FormatError;
use crate::plan::{Limit, Span};
use crate::text::LineIndex;

pub const MOST_COLUMNS: usize = 1000;
/// Room for headings, groups and finished work beside the tasks.
pub const MOST_ROWS: usize = Limit::Tasks.most() + 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Tabs,
    Pipes,
    Semicolons,
    Commas,
    /// Columns lined up with spaces.
    Aligned,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub text: String,
    /// Its Markdown, where that differs from its text.
    pub markup: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// Without the empty ones at the end.
    pub cells: Vec<Cell>,
    pub span: Span,
    /// Whether it has a separator, even with nothing after it.
    pub is_divided: bool,
    pub follows_gap: bool,
}

impl Syntax {
    pub const ALL: [Self; 5] = [Self::Tabs, Self::Pipes, Self::Semicolons, Self::Commas, Self::Aligned];

    pub fn separator(self) -> &'static str {
        match self {
            Self::Tabs => "\t",
            Self::Pipes => "|",
            Self::Semicolons => ";",
            Self::Commas => ",",
            Self::Aligned => "  ",
        }
    }

    /// Whether sentences hold its separator too.
    pub fn occurs_in_prose(self) -> bool {
        !matches!(self, Self::Tabs | Self::Pipes)
    }
}

impl Cell {
    fn plain(text: &str) -> Self {
        Self { text: text.trim().into(), markup: None }
    }
}

impl Row {
    pub fn new(mut cells: Vec<Cell>, span: Span, follows_gap: bool) -> Self {
        let is_divided = cells.len() > 1;
        cells.truncate(cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1));
        Self { cells, span, is_divided, follows_gap }
    }

    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.text)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.as_str()).filter(|text| !text.is_empty())
    }

    pub fn refusal(&self, text: &str, message: impl Into<String>, suggestion: impl Into<String>) -> FormatError {
        FormatError::invalid(Some(LineIndex::of(text).at(self.span.0)), message, suggestion)
    }
}

/// A line such as `|---|:--|` or `+====+`.
pub fn is_rule(line: &str) -> bool {
    line.contains(['-', '=']) && line.chars().all(|c| "-=+:|".contains(c) || c.is_whitespace())
}

/// At most `most` rows that are not empty.
pub fn split(text: &str, syntax: Syntax, most: usize) -> Result<Vec<Row>, FormatError> {
    if syntax == Syntax::Aligned {
        let rows: Vec<Row> = lines(text, 0, aligned()).take(most.min(MOST_ROWS + 1)).collect();
        return if rows.len() > MOST_ROWS { Err(Limit::Tasks.into()) } else { Ok(rows) };
    }
    let mut reader = ReaderBuilder::new()
        .delimiter(syntax.separator().as_bytes()[0])
        .quoting(syntax != Syntax::Pipes)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut rows, mut record, mut start) = (Vec::<Row>::new(), StringRecord::new(), 0);
    // A flexible reader of valid UTF-8 in memory has no way to fail.
    while rows.len() < most && reader.read_record(&mut record).unwrap_or(false) {
        let end = text.floor_char_boundary(reader.position().byte() as usize);
        let span = trimmed(text, Span(start, end));
        start = end;
        if record.iter().all(|field| field.trim().is_empty()) || is_rule(&text[span.range()]) {
            continue;
        }
        let between = &text[rows.last().map_or(0, |row| row.span.1)..span.0];
        let cell = |field| if syntax == Syntax::Pipes { markdown::cell(field) } else { Cell::plain(field) };
        // Jira and Confluence write headings between double pipes.
        let is_doubled = syntax == Syntax::Pipes && rows.is_empty() && text[span.range()].starts_with("|| ");
        let cells = record.iter().step_by(1 + usize::from(is_doubled)).take(MOST_COLUMNS).map(cell).collect();
        rows.push(Row::new(cells, span, between.matches('\n').count() > 1));
        if rows.len() > MOST_ROWS {
            return Err(Limit::Tasks.into());
        }
    }
    Ok(rows)
}

/// A row for each line that is not blank. The text starts at `offset` of the whole.
pub fn lines(text: &str, offset: usize, mut cells: impl FnMut(&str) -> Vec<Cell>) -> impl Iterator<Item = Row> {
    let (mut start, mut follows_gap) = (0, false);
    text.split_inclusive('\n').filter_map(move |line| {
        let Span(from, to) = trimmed(text, Span(start, start + line.len()));
        start += line.len();
        let gap = std::mem::replace(&mut follows_gap, from == to);
        (from < to && !is_rule(line)).then(|| Row::new(cells(line.trim_end()), Span(offset + from, offset + to), gap))
    })
}

/// Splits lines at runs of spaces. Where cells are left empty, the others go under the heading that they line up with.
fn aligned() -> impl FnMut(&str) -> Vec<Cell> {
    let mut starts: Vec<usize> = Vec::new();
    move |line| {
        let (mut pieces, mut column) = (Vec::new(), 0);
        for piece in line.split("  ") {
            if !piece.trim().is_empty() && pieces.len() < MOST_COLUMNS {
                pieces.push((column + usize::from(piece.starts_with(' ')), Cell::plain(piece)));
            }
            column += piece.chars().count() + 2;
        }
        if starts.len() < 2 {
            starts = pieces.iter().map(|(start, _)| *start).collect();
        }
        if pieces.len() >= starts.len() || pieces.len() == 1 {
            return pieces.into_iter().map(|(_, cell)| cell).collect();
        }
        let mut cells = Vec::new();
        for (start, cell) in pieces {
            let under = starts.partition_point(|&heading| heading <= start + 1).saturating_sub(1);
            cells.resize(under.max(cells.len()), Cell::default());
            cells.push(cell);
        }
        cells
    }
}

pub fn trimmed(text: &str, span: Span) -> Span {
    let part = text[span.range()].trim_start();
    let start = span.1 - part.len();
    Span(start, start + part.trim_end().len())
}
