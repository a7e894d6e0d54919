//! Keeps ids with their tasks when a changed text is read again.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::plan::{Draft, TaskId};

/// Past this many titles, comparing their words is not worth its time.
const MOST_COMPARED: usize = 200;

fn words(title: &str) -> HashSet<String> {
    title.split_whitespace().filter(|word| word.len() > 3).map(str::to_lowercase).collect()
}

impl Draft {
    /// At least half of the words in the shorter one's titles are in the other's too.
    pub fn has_subject_of(&self, other: &Draft) -> bool {
        let [own, theirs] = [self, other].map(|draft| -> HashSet<String> {
            draft.tasks.iter().take(MOST_COMPARED).flat_map(|task| words(&task.title)).collect()
        });
        own.intersection(&theirs).count() * 2 >= own.len().min(theirs.len())
    }

    /// Gives each task the id that it had in `old`: that of the same title, or else of one with most of the same words.
    /// The others get numbers that `old` has never used, unless the text gives them a free id of their own.
    pub fn adopt_ids_of(&mut self, old: &Draft) {
        let mut by_title = HashMap::<String, VecDeque<&TaskId>>::new();
        old.tasks.iter().for_each(|task| by_title.entry(task.title.to_lowercase()).or_default().push_back(&task.id));
        let same_title = |title: &str| by_title.get_mut(&title.to_lowercase())?.pop_front().cloned();
        let kept: Vec<Option<TaskId>> = self.tasks.iter().map(|task| task.title.as_str()).map(same_title).collect();

        let taken: HashSet<&TaskId> = kept.iter().flatten().collect();
        let left = old.tasks.iter().filter(|task| !taken.contains(&task.id)).take(MOST_COMPARED);
        let mut left: Vec<_> = left.map(|task| (task.id.clone(), words(&task.title))).collect();
        self.retired_number = old.highest_number();
        let mut unused = self.retired_number;
        let in_use: HashSet<&TaskId> = old.tasks.iter().map(|task| &task.id).collect();
        let mut renamed = HashMap::new();
        for (task, kept) in self.tasks.iter_mut().zip(kept) {
            let id = kept.unwrap_or_else(|| {
                let new = words(&task.title);
                let reworded =
                    left.iter().position(|(_, old)| old.intersection(&new).count() * 2 > old.len().max(new.len()));
                match reworded {
                    Some(place) => left.remove(place).0,
                    None if task.id.number().is_none() && !in_use.contains(&task.id) => task.id.clone(),
                    None => {
                        unused = unused.saturating_add(1);
                        TaskId::numbered(unused)
                    }
                }
            });
            renamed.insert(std::mem::replace(&mut task.id, id.clone()), id);
        }
        self.rename_references(&renamed);
    }

    pub(super) fn rename(&mut self, renamed: &HashMap<TaskId, TaskId>) {
        for task in &mut self.tasks {
            task.id = renamed.get(&task.id).unwrap_or(&task.id).clone();
        }
        self.rename_references(renamed);
    }

    /// Makes edges and issues follow tasks whose ids have changed.
    pub(super) fn rename_references(&mut self, renamed: &HashMap<TaskId, TaskId>) {
        let in_edges = self.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]);
        let in_orders = self.settings.people.values_mut().flat_map(|person| &mut person.pinned_order);
        for id in in_edges
            .chain(in_orders)
            .chain(&mut self.turns)
            .chain(self.issues.iter_mut().flat_map(|issue| &mut issue.tasks))
        {
            renamed.get(id).into_iter().for_each(|new| *id = new.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::plan::samples::sketch;
    use crate::plan::{Draft, TaskId};

    fn numbered(titles: &[&str]) -> Draft {
        let mut draft = sketch(&"t ".repeat(titles.len()), "");
        for (number, (task, title)) in (1..).zip(draft.tasks.iter_mut().zip(titles)) {
            (task.id, task.title) = (TaskId::numbered(number), (*title).into());
        }
        draft
    }

    #[test]
    fn ids_stay_with_their_tasks_and_are_never_used_twice() {
        let old = numbered(&["Write the parser", "Test the whole parser", "Back up the database"]);
        let mut new = numbered(&["Celebrate", "write the parser", "Test the whole parser again"]);
        new.adopt_ids_of(&old);
        assert_eq!(new.tasks.iter().map(|task| task.id.short()).collect::<Vec<_>>(), ["4", "1", "2"]);
        assert_eq!(new.fresh_id().short(), "5");
    }
}
