//! Keeps headings as groups where a text was not read as a document.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use crate::plan::Draft;

const MOST_WORDS_IN_A_LABEL: usize = 4;

/// A single heading over all the tasks is a title, and groups nothing.
pub fn keep_as_groups(draft: &mut Draft, text: &str) {
    if draft.tasks.iter().any(|task| !task.group.is_empty()) {
        return;
    }
    let marked = marked(text);
    let labels = if marked.len() > 1 { Vec::new() } else { labels(draft, text) };
    let headings = if labels.len() > 1 { labels } else { marked };
    let heading_of = |start: usize| headings[..headings.partition_point(|bytes| bytes.end <= start)].last();
    let found: Vec<_> = draft.tasks.iter().map(|task| heading_of(task.span?.0)).collect();
    if found.windows(2).any(|pair| pair[0] != pair[1]) {
        for (task, bytes) in draft.tasks.iter_mut().zip(found) {
            let name = bytes.map(|bytes| {
                text[bytes.clone()].trim_matches(|letter: char| letter.is_whitespace() || "#*:".contains(letter))
            });
            task.group.extend(name.filter(|name| !name.is_empty()).map(String::from));
        }
    }
}

fn marked(text: &str) -> Vec<Range<usize>> {
    let events = Parser::new(if text.contains('#') { text } else { "" }).into_offset_iter();
    let headings = events.filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    headings.map(|(_, bytes)| bytes).filter(|bytes| text[bytes.clone()].starts_with('#')).collect()
}

/// Short lines above a list that gave no task and name no owner.
fn labels(draft: &Draft, text: &str) -> Vec<Range<usize>> {
    let is_item = |line: &str| {
        line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '*', '•', '.', ')'])
    };
    let mut starts: Vec<usize> = draft.tasks.iter().filter_map(|task| Some(task.span?.0)).collect();
    starts.sort_unstable();
    let owners: std::collections::HashSet<String> =
        draft.tasks.iter().filter_map(|task| Some(task.owner.as_ref()?.to_lowercase())).collect();
    let (mut found, mut end, mut lines) = (Vec::new(), 0, text.split_inclusive('\n').peekable());
    while let Some(line) = lines.next() {
        let bytes = end..end + line.len();
        end = bytes.end;
        let name = line.trim_end().trim_end_matches(':');
        let is_label = line.starts_with(char::is_alphabetic)
            && name.ends_with(char::is_alphanumeric)
            && name.split_whitespace().count() <= MOST_WORDS_IN_A_LABEL;
        let has_task =
            starts.get(starts.partition_point(|&start| start < bytes.start)).is_some_and(|start| bytes.contains(start));
        if is_label
            && !has_task
            && lines.peek().is_some_and(|next| is_item(next))
            && !owners.contains(&name.to_lowercase())
        {
            found.push(bytes);
        }
    }
    found
}
