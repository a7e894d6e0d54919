//! The order that no words state: numbered lists and phases, and then guesses.

use super::order::{Order, WIDEST};
use super::{Cause, Linker, Words};
use crate::decompose::tagger::{ListMark, Tag, Word, WordClass};

impl Linker<'_> {
    /// Numbered items and phases run in order, unless the writer gives the order item by item.
    pub(super) fn follow_layout(&self, order: &mut Order) {
        let (items, words) = (&self.out.items, &self.page.words);
        let is_itemised = order.links.iter().any(|link| match &link.cause {
            Cause::Reference(said) => link.earlier + 1 != link.later || words[said.end - 1].class.has_digits(),
            _ => false,
        });
        let phase = |item: usize| items[item].groups.iter().find(|group| is_phase(&words[(*group).clone()]));
        let (mut phase_start, mut earlier_phase) = (0, Vec::new());
        for later in 1..items.len() {
            let (above, line) = (&self.page.lines[items[later - 1].line], &self.page.lines[items[later].line]);
            if phase(later) != phase(later - 1) {
                let is_next = phase(later).is_some() && phase(later - 1).is_some();
                earlier_phase =
                    order.loose_ends(later).into_iter().filter(|&end| is_next && end >= phase_start).collect();
                phase_start = later;
            }
            if !order.before[later].is_empty() {
                continue;
            }
            let are_siblings = above.indent == line.indent && items[later - 1].groups == items[later].groups;
            let is_numbered =
                [above, line].iter().all(|line| line.mark == ListMark::Ordinal) && !matches!(line.label, "1" | "a");
            let cause = match items[later].groups.last() {
                Some(group) if are_siblings && self.says_in_order(group) => Some(Cause::Heading),
                _ => (are_siblings && is_numbered && !is_itemised).then_some(Cause::NumberedList),
            };
            match (cause, order.beside[later].filter(|&other| other < later)) {
                (Some(cause), Some(other)) => order.before[other]
                    .clone()
                    .into_iter()
                    .take(WIDEST)
                    .for_each(|earlier| order.add(earlier, later, &cause)),
                (Some(cause), None) => {
                    let mate = order.beside[later - 1].filter(|&mate| mate < later);
                    mate.into_iter().chain([later - 1]).for_each(|earlier| order.add(earlier, later, &cause));
                }
                (None, _) => earlier_phase.iter().for_each(|&earlier| order.add(earlier, later, &Cause::Heading)),
            }
        }
    }

    fn says_in_order(&self, group: &Words) -> bool {
        let line = &self.page.lines[self.page.lines.partition_point(|line| line.words.end <= group.start)];
        let words = &self.page.words[group.start..line.words.end.min(group.end + 6)];
        let says = |any_of: &[&str]| words.iter().any(|word| word.is(any_of));
        says(&["in"]) && says(&["order", "sequence"]) && !says(&["any", "no"])
    }

    /// "Patch it" and "fix pen test findings" go on from the task before, and "check Kim's draft" from Kim's task.
    pub(super) fn guess_from_pronouns(&self, order: &mut Order) {
        for (later, item) in self.out.items.iter().enumerate().skip(1) {
            let (own, above) =
                (&self.page.words[item.title.clone()], &self.page.words[self.out.items[later - 1].title.clone()]);
            let uses_result = matches!(above, [.., one, two] if one.class.is_content() && own.windows(3).skip(1).any(|words| [words[0].stem, words[1].stem] == [one.stem, two.stem]));
            let points_back = uses_result || own.get(1).is_some_and(|word| word.is(&["it", "them"]));
            if points_back && order.before[later].is_empty() && order.beside[later].is_none() {
                order.add(later - 1, later, &Cause::Pronoun);
            }
            let possessive = item
                .title
                .clone()
                .skip(1)
                .find(|&at| self.page.words[at].is(&["'s"]) && self.index.is_owner(&self.page.words[at - 1]));
            let used = possessive.and_then(|at| self.named_by(&(at - 1..item.title.end), Some(later), Tag::After));
            used.into_iter()
                .filter(|&earlier| earlier < later)
                .for_each(|earlier| order.add(earlier, later, &Cause::Pronoun));
        }
    }
}

fn is_phase(heading: &[Word]) -> bool {
    matches!(heading, [name, number, ..] if name.is(&["phase", "stage"]) && matches!(number.class, WordClass::Number | WordClass::NumberWord))
}
