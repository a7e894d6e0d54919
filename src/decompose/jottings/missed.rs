//! What the tagger adds to a text that the sentence rules read: due dates, and questions about sizes that they missed.

use super::choice::same_task;
use super::link::Linked;
use super::unused::Unused;
use crate::decompose::tagger::{Page, Tag};
use crate::plan::Draft;

/// `None` if there is nothing to add.
pub fn added_to(mut ruled: Draft, page: &Page, linked: &Linked, tagged: &Draft) -> Option<Draft> {
    let mut is_changed = false;
    for (item, found) in linked.items.iter().zip(&tagged.tasks) {
        let Some(task) = same_task(&ruled, found).map(|same| &mut ruled.tasks[same]) else { continue };
        let lead = |start: usize| page.words.get(start.wrapping_sub(1));
        let is_deadline = item.due.as_ref().and_then(|due| lead(due.start)).is_some_and(|word| word.is(&["by", "due"]));
        if is_deadline && found.dates.due.is_some() {
            task.dates.due = found.dates.due;
            ruled.settings.start = tagged.settings.start;
            is_changed = true;
        }
        // After "for", "in" or "every", a length is part of what is to be done.
        let size = item.size.as_ref().filter(|size| {
            lead(size.start).is_some_and(|word| word.class.is_mark() || size.start == item.title.end && size.len() == 1)
        });
        if let Some(size) = size.filter(|_| task.estimate.is_guess() && !found.estimate.is_guess()) {
            ruled
                .issues
                .extend(Unused::Unattached(Tag::Size).question(page, size).map(|issue| issue.about([task.id.clone()])));
            is_changed = true;
        }
    }
    is_changed.then_some(ruled)
}
