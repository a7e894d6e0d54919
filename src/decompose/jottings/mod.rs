//! Reads jottings, minutes and chats with the tagger: tasks that need no verb, with their details in any order.

mod choice;
mod draft;
pub mod link;
mod merge;
pub mod size;
#[cfg(test)]
mod tests;
mod title;
mod unused;

use choice::Finds;
use link::Linked;
pub use unused::asks_for_link;

use super::calendar::Dates;
use super::tagger::{self, Page};
use super::{Options, Reader, pipeline};
use crate::plan::{Draft, Limit, Severity};

pub enum Reading {
    Tagged(Draft),
    /// By the sentence rules, to which the tagger has too little to add.
    Ruled(Draft),
}

pub fn read(reader: &Reader, text: &str, options: Options, dates: Dates) -> Result<Reading, Limit> {
    let by_rules = |text| pipeline::read(reader.lexicon(), text, options.max_depth);
    let Some((page, linked)) =
        choice::opening(text).map(tagged).filter(|(page, linked)| Finds::are_possible(page, linked))
    else {
        return by_rules(text).map(Reading::Ruled);
    };
    let is_whole = page.text.len() == text.len();
    let mut draft = draft::draft(reader, &page, &linked, options, dates);
    let mut ruled = by_rules(page.text)?;
    let suits = Finds::of(reader.lexicon(), &page, &linked, &draft, &ruled).suit_tagger() && !draft.tasks.is_empty();
    if suits && !is_whole {
        let (page, linked) = tagged(text);
        Limit::Tasks.check(linked.items.len())?;
        draft = draft::draft(reader, &page, &linked, options, dates);
    }
    if !suits && is_whole && !pipeline::is_lone_goal(reader.lexicon(), &ruled) {
        merge::ask_about_sizes(&mut ruled, &page, &linked, &draft);
    }
    match suits.then(|| merge::with_commands(draft, &ruled)).flatten() {
        Some(draft) => draft.check_limits().map(|()| Reading::Tagged(draft)),
        None if is_whole => Ok(Reading::Ruled(ruled)),
        None => by_rules(text).map(Reading::Ruled),
    }
}

/// A command in backticks makes a list a document. If the list is jottings all the same, the tagger reads it.
pub fn in_place_of(document: Draft, reader: &Reader, options: Options, dates: Dates) -> Draft {
    let text = &*document.intention;
    let is_plain = |line: &str| {
        !line.trim_start().starts_with(['$', '>', '|', '<']) && !line.contains("] ") && !line.starts_with("    ")
    };
    let has_command = document.tasks.iter().any(|task| task.work.command().is_some());
    let has_doubts = document.issues.iter().any(|issue| issue.severity != Severity::Info);
    if !has_command || has_doubts || choice::opening(text) != Some(text) || !text.lines().all(is_plain) {
        return document;
    }
    let (page, linked) = tagged(text);
    let draft = draft::draft(reader, &page, &linked, options, dates);
    let suits = Finds::of(reader.lexicon(), &page, &linked, &draft, &document).suit_tagger();
    suits.then(|| merge::with_commands(draft, &document)).flatten().unwrap_or(document)
}

fn tagged(text: &str) -> (Page<'_>, Linked) {
    let page = Page::of(text);
    let linked = link::link(&page, &tagger::marks(&page));
    (page, linked)
}
