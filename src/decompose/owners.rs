//! Finds owners that were left at the end of a title.

use std::collections::HashSet;

use crate::plan::Draft;

/// "Order badges - Priya" is Priya's, if she owns another task.
pub fn take_known(draft: &mut Draft) {
    let known: HashSet<String> = draft.tasks.iter().filter_map(|task| task.owner.clone()).collect();
    for task in draft.tasks.iter_mut().filter(|task| task.owner.is_none() && !known.is_empty()) {
        let mut splits = [" - ", " – ", " — ", ", "].into_iter().filter_map(|mark| task.title.rsplit_once(mark));
        // "Invite Tom, Mei" ends in a list of people.
        let lists_people = |title: &str| {
            title.rsplit(' ').next().is_some_and(|last| last.starts_with(char::is_uppercase) && known.contains(last))
        };
        if let Some((title, name)) = splits.find(|(title, name)| known.contains(*name) && !lists_people(title)) {
            (task.owner, task.title) = (Some(name.into()), title.into());
        }
    }
}
