//! Reads jottings, minutes and chats with the tagger: tasks that need no verb, with their details in any order.

mod choice;
mod dates;
mod draft;
pub mod link;
mod missed;
mod size;
#[cfg(test)]
mod tests;
mod unused;

use choice::Finds;
use link::Linked;

use super::tagger::{self, Page};
use super::{Options, Reader, pipeline};
use crate::plan::{Draft, Limit};

/// `None` for a text in which the tagger has nothing to add to the sentence rules.
pub fn read(reader: &Reader, text: &str, options: Options) -> Result<Option<Draft>, Limit> {
    let Some(opening) = choice::opening(text) else { return Ok(None) };
    let (page, linked) = tagged(opening);
    if !Finds::are_possible(&page, &linked) {
        return Ok(None);
    }
    let is_whole = opening.len() == text.len();
    let mut draft = draft::draft(reader, &page, &linked, options);
    let ruled = pipeline::read(reader.lexicon(), opening, options.max_depth)?;
    if !Finds::of(&page, &linked, &draft, &ruled).suit_tagger() {
        let can_add = is_whole && !pipeline::is_lone_goal(reader.lexicon(), &ruled);
        return Ok(can_add.then(|| missed::added_to(ruled, &page, &linked, &draft)).flatten());
    }
    if !is_whole {
        let (page, linked) = tagged(text);
        Limit::Tasks.check(linked.items.len())?;
        draft = draft::draft(reader, &page, &linked, options);
    }
    draft.check_limits()?;
    Ok(Some(draft).filter(|draft| !draft.tasks.is_empty()))
}

fn tagged(text: &str) -> (Page<'_>, Linked) {
    let page = Page::of(text);
    let linked = link::link(&page, &tagger::marks(&page));
    (page, linked)
}
