//! Markdown tables as rows.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::rows::{self, Cell, Row};
use crate::plan::Span;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH);

/// The rows of every table, and each other line as a row of one cell.
/// `None` where CommonMark finds no table, or leaves rows out of one, as it does after a blank line.
pub fn rows(text: &str) -> Option<Vec<Row>> {
    let other_lines = |from: usize, to: usize| {
        rows::lines(&text[from..to.max(from)], from, |line| vec![Cell { text: line.trim().into(), markup: None }])
    };
    let (mut rows, mut cells, mut words) = (Vec::new(), Vec::new(), String::new());
    let (mut table_end, mut cell_end) = (0, 0);
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        match event {
            Event::Start(Tag::Table(_)) => {
                rows.extend(other_lines(table_end, range.start));
                table_end = range.end;
            }
            Event::Start(Tag::TableCell) => words.clear(),
            Event::End(TagEnd::TableCell) => {
                cells.push(with_markup(&words, &text[range.clone()]));
                cell_end = range.end;
            }
            Event::End(end @ (TagEnd::TableHead | TagEnd::TableRow)) => {
                // CommonMark drops cells past the last heading, which would cut a command short at its pipe.
                let excess = text.get(cell_end..range.end).unwrap_or_default();
                cells.push(cell(excess.trim().trim_matches('|')));
                let span = rows::trimmed(text, Span(range.start, range.end));
                let row = Row::new(std::mem::take(&mut cells), span, end == TagEnd::TableHead);
                rows.extend((!row.cells.is_empty()).then(|| Row { is_divided: text[range].contains('|'), ..row }));
            }
            event => push_words(&mut words, event),
        }
    }
    rows.extend(other_lines(table_end, text.len()));
    let is_stray = |row: &Row| !row.is_divided && row.text(0).starts_with('|');
    (table_end > 0 && !rows.iter().any(is_stray)).then_some(rows)
}

/// A cell of a table that CommonMark does not take for one.
pub fn cell(source: &str) -> Cell {
    if !source.contains(['*', '_', '`', '[', '~', '<', '&', '\\']) || source.contains('|') {
        return with_markup(source, source);
    }
    let mut words = String::new();
    Parser::new_ext(&format!("| {source} |\n|-|"), OPTIONS).for_each(|event| push_words(&mut words, event));
    with_markup(&words, source)
}

fn push_words(words: &mut String, event: Event) {
    match event {
        Event::InlineHtml(tag) if tag.to_lowercase().trim_end_matches([' ', '/', '>']) == "<br" => words.push('\n'),
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => words.push_str(&text),
        _ => {}
    }
}

fn with_markup(words: &str, source: &str) -> Cell {
    let (words, source) = (words.trim(), source.trim());
    Cell { text: words.into(), markup: (words != source).then(|| source.into()) }
}

/// Where the cell's links lead.
pub fn addresses(cell: &Cell) -> Vec<String> {
    let address = |event| match event {
        Event::Start(Tag::Link { dest_url, .. }) if !cell.text.contains(&*dest_url) => Some(dest_url.to_string()),
        _ => None,
    };
    cell.markup.iter().flat_map(|markup| Parser::new(markup).filter_map(address)).collect()
}
