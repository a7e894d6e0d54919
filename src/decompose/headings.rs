//! Keeps Markdown headings as groups where a text was not read as a document.

use pulldown_cmark::{Event, Parser, Tag};

use crate::plan::Draft;

/// A single heading over all the tasks is a title, and groups nothing.
pub fn keep_as_groups(draft: &mut Draft, text: &str) {
    if !text.contains('#') || draft.tasks.iter().any(|task| !task.group.is_empty()) {
        return;
    }
    let headings =
        Parser::new(text).into_offset_iter().filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    let headings: Vec<_> =
        headings.map(|(_, bytes)| bytes).filter(|bytes| text[bytes.clone()].starts_with('#')).collect();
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
