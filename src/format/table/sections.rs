//! Sorts rows into tables and the lines around them.

use super::heading::{Heading, Role};
use super::layout::{self, Layout};
use super::rows::{Row, Syntax};
use super::{inference, values};
use crate::format::{FormatError, Kind};
use crate::text;

/// How many lines may stand around any table of tasks, and around one with owners, sizes or dates.
const LINES_AROUND: (usize, usize) = (4, 30);

pub struct Table {
    /// The heading above it.
    pub name: Option<String>,
    pub layout: Layout,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct Page {
    pub tables: Vec<Table>,
    pub around: Vec<Row>,
}

/// The words of a Markdown heading, or of a line in bold.
pub fn heading_of(row: &Row) -> Option<&str> {
    let line = row.text(0);
    let bold = || line.strip_prefix("**")?.trim_end_matches(':').strip_suffix("**");
    let words = line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' ')).or_else(bold);
    words.map(str::trim).filter(|_| row.cells.len() == 1)
}

impl Page {
    pub fn of(text: &str, rows: Vec<Row>, syntax: Syntax, kind: Kind) -> Option<Self> {
        let mut headers: Vec<(usize, Vec<Heading>)> = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let repeats = headers.last().is_some_and(|(first, _)| rows[*first].filled().eq(row.filled()));
            let may_open = headers.is_empty() || repeats || row.follows_gap || rows[index - 1].cells.len() == 1;
            // Once a table is open, only a row that is plainly headings ends it.
            let (syntax, kind) =
                if headers.is_empty() || repeats { (syntax, kind) } else { (Syntax::Commas, Kind::Text) };
            headers.extend(may_open.then(|| layout::header(row, syntax, kind)).flatten().map(|found| (index, found)));
        }
        if headers.is_empty() && kind == Kind::Table && rows.iter().all(|row| row.cells.len() == 1) {
            headers.push((0, vec![Heading::of(rows.first()?.text(0))]));
        }
        let (mut page, mut rows) = (Self::default(), rows);
        if headers.is_empty() {
            let (layout, first) = inference::layout(&rows)?;
            let body = page.body(rows.split_off(first), text, syntax);
            rows.retain(|row| !row.filled().eq(layout.columns.iter().map(|c| &*c.written).filter(|c| !c.is_empty())));
            page.tables.push(Table { name: None, layout, rows: body });
        }
        for (index, headings) in headers.into_iter().rev() {
            let body = page.body(rows.split_off(index + 1), text, syntax);
            let header = rows.pop();
            let name = rows.iter().rev().take(4).take_while(|row| row.cells.len() == 1).find_map(heading_of);
            match Layout::of(headings, &body) {
                Some(layout) => page.tables.push(Table { name: name.map(str::to_owned), layout, rows: body }),
                None => page.around.extend(header.into_iter().chain(body)),
            }
        }
        page.tables.reverse();
        page.around.extend(rows);
        page.around.sort_by_key(|row| row.span.0);
        (!page.tables.is_empty()).then_some(page)
    }

    /// The rows that belong to the table above them. The others go to `around`.
    fn body(&mut self, mut rows: Vec<Row>, text: &str, syntax: Syntax) -> Vec<Row> {
        let is_wide = rows.iter().any(|row| row.cells.len() > 1);
        let is_line = |row: &Row| {
            let is_sentence = syntax.occurs_in_prose() && values::is_sentence(&text[row.span.range()]);
            row.cells.len() == 1 || is_sentence && 2 * row.cells.len() <= rows[0].cells.len() + 1
        };
        let tail = rows.iter().rposition(|row| !is_line(row)).map_or(0, |last| last + 1);
        let ends = |(index, row): (usize, &Row)| match syntax {
            Syntax::Pipes => !row.is_divided || row.follows_gap && index > 0 && is_other_header(row, text),
            _ => is_wide && index >= tail && row.follows_gap,
        };
        let end = rows.iter().enumerate().position(ends).unwrap_or(rows.len());
        self.around.extend(rows.drain(end..));
        self.around.extend(rows.extract_if(.., |row| heading_of(row).is_some_and(|_| row.text(0).starts_with('#'))));
        rows
    }

    /// In minutes, a table of action items is the plan, and the rest is what was said. `false` if there is none.
    pub fn narrow_to_actions(&mut self, text: &str) -> bool {
        let holds_actions = |table: &Table| {
            let names = table.name.iter().chain([&table.layout.columns[table.layout.title].written]);
            let is_named = |name: String| {
                ["action item", "action point", "next steps", "follow-up"].iter().any(|words| name.contains(words))
            };
            let is_headed = table.name.as_ref().is_some_and(|name| name.to_lowercase().ends_with("actions"));
            (is_headed || names.map(|name| name.to_lowercase()).any(is_named))
                && table.layout.columns.iter().any(|column| column.role.is_planning())
        };
        let is_narrowed = !self.is_mainly_table(text)
            && self.tables.iter().any(holds_actions)
            && !self.around.iter().any(|row| is_box_or_fence(&text[row.span.range()]));
        if is_narrowed {
            self.tables.retain(holds_actions);
            self.around.clear();
        }
        is_narrowed
    }

    /// Whether what stands around the tables is little, and holds no steps of its own.
    pub fn is_mainly_table(&self, text: &str) -> bool {
        let lines = || self.around.iter().filter(|row| heading_of(row).is_none()).map(|row| &text[row.span.range()]);
        let is_step = |line: &str| {
            let marker = line.split(' ').next().unwrap_or(line);
            marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok()) || is_box_or_fence(line)
        };
        let is_plan = |table: &Table| {
            let title = &table.layout.columns[table.layout.title];
            let planning = table.layout.columns.iter().filter(|column| column.role.is_planning()).count();
            planning > 1 && title.rank.is_some() && Heading::of(&title.written).role == Role::Title
        };
        let rows: usize = self.tables.iter().map(|table| table.rows.len()).sum();
        let is_plan = self.tables.iter().any(is_plan);
        let has_list = || lines().any(|line| line.starts_with("- ") || line.starts_with("* "));
        let most = if is_plan { LINES_AROUND.1.min(LINES_AROUND.0 * rows) } else { LINES_AROUND.0 };
        lines().count() <= most && !lines().any(is_step) && (is_plan || !has_list())
    }

    /// Refuses rows whose cells cannot be told apart, since each would land under the wrong heading.
    pub fn check(&self, text: &str, syntax: Syntax) -> Result<(), FormatError> {
        let rows = self.tables.iter().flat_map(|table| table.rows.iter().map(move |row| (table, row)));
        for (table, row) in rows {
            let source = &text[row.span.range()];
            if source.contains('\n') && source.matches('"').count() % 2 == 1 {
                let suggestion = "Close it, and write a quote inside a quoted cell twice.";
                return Err(row.refusal(text, "a quote is opened and never closed", suggestion));
            }
            let headings = table.layout.columns.len();
            if row.cells.len() > headings {
                let (cells, headings) = (row.cells.len(), text::count(headings, "heading"));
                let suggestion = match syntax {
                    Syntax::Pipes => r"Give each column a heading, and write a | inside a cell as \|.".into(),
                    Syntax::Tabs | Syntax::Aligned => "Give each column a heading, with one gap between cells.".into(),
                    _ => {
                        format!("Give each column a heading, and put a cell with \"{}\" in quotes.", syntax.separator())
                    }
                };
                return Err(row.refusal(text, format!("the row has {cells} cells, under {headings}"), suggestion));
            }
        }
        Ok(())
    }
}

fn is_box_or_fence(line: &str) -> bool {
    let rest = line.split_once(' ').map_or("", |(_, rest)| rest);
    line.starts_with("```")
        || line.starts_with("~~~")
        || [line, rest].iter().any(|words| ["[ ]", "[x]", "[X]"].iter().any(|mark| words.starts_with(mark)))
}

/// Whether a Markdown rule follows the row, which then opens a table of something else.
fn is_other_header(row: &Row, text: &str) -> bool {
    text[row.span.1..].lines().nth(1).is_some_and(super::rows::is_rule)
}
