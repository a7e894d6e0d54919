//! Who does each task: the person beside it, the speaker who takes it, or the person whom it stands under.

use super::attach::Break;
use super::{Linker, Words};
use crate::decompose::tagger::{ListMark, Mark, Tag};

/// One name is given to no more than this many tasks that follow it in a line.
const MOST_IN_LINE: usize = 12;
/// So many words may stand before a name that heads a list: "Jobs this week for Kim:".
const LONGEST_LEAD_IN: usize = 8;

impl Linker<'_> {
    pub(super) fn find_owners(&mut self) {
        let signature = self.marks.iter().find(|mark| mark.tag == Tag::Speaker);
        let (mut speaker, mut headings, mut subjects) = (signature, Vec::new(), Vec::new());
        let mut claimed = vec![false; self.out.items.len()];
        for mark in self.marks {
            let (person, anchor) = match mark.tag {
                Tag::Speaker => {
                    speaker = Some(mark);
                    continue;
                }
                Tag::Owner if self.heads_tasks(mark) => {
                    headings.push(mark);
                    continue;
                }
                Tag::Owner
                    if mark.words.len() == 1
                        && self.page.words[mark.words.start].is(&["you", "u", "he", "she", "they", "someone"]) =>
                {
                    continue;
                }
                Tag::Owner if self.is_talk && self.page.words[mark.words.start].is(&["i", "me"]) => {
                    (speaker, self.anchor_of(mark))
                }
                Tag::Owner => (Some(mark), self.anchor_of(mark)),
                Tag::Claim => (speaker, self.anchor_of(mark)),
                _ => continue,
            };
            let Some(anchor) = anchor.cloned() else {
                self.out.unused.extend((mark.tag == Tag::Owner).then(|| mark.clone()));
                continue;
            };
            claimed[anchor.item] |= mark.tag == Tag::Claim;
            let Some(person) = person.map(|person| person.words.clone()) else { continue };
            if anchor.words.start > mark.words.start {
                subjects.push((anchor.words.start, person.clone()));
            }
            self.give(anchor.item, person, mark.tag == Tag::Claim && anchor.line == mark.line);
        }
        subjects.into_iter().for_each(|(first, person)| self.give_rest_of_sentence(first, &person));
        self.give_to_headings(&headings, &claimed);
        self.index.add_owners(self.page, &self.out.items);
    }

    /// A speaker who takes a task takes it from whoever was asked.
    fn give(&mut self, item: usize, person: Words, takes_over: bool) {
        let item = &mut self.out.items[item];
        match &item.owner {
            Some(owner) if self.page.written(owner).eq_ignore_ascii_case(self.page.written(&person)) => {}
            Some(_) if !takes_over => item.helpers.push(person),
            _ => item.owner = Some(person),
        }
    }

    /// "Kim will book the hall and order the food."
    fn give_rest_of_sentence(&mut self, first: usize, person: &Words) {
        let first = self.anchors.partition_point(|anchor| anchor.words.start < first);
        for pair in self.anchors[first..].windows(2).take(MOST_IN_LINE) {
            let is_new_sentence = self.break_between(pair[0].words.end, pair[1].words.start) == Break::Sentence
                // "…, and the fitting is an hour" has a subject of its own.
                || self.page.words.get(pair[1].words.end).is_some_and(|next| next.is(&["is", "are", "takes", "will", "needs"]));
            let owner = &mut self.out.items[pair[1].item].owner;
            if pair[0].line != pair[1].line || is_new_sentence || owner.is_some() {
                return;
            }
            *owner = Some(person.clone());
        }
    }

    /// A name on a line with no task, above a list or at the top of a letter.
    fn heads_tasks(&self, mark: &Mark) -> bool {
        let (previous, next) = self.anchors_round(mark.words.start);
        let Some(next) = next.filter(|next| next.line > mark.line) else { return false };
        let Some(previous) = previous else {
            // A name deep in an opening paragraph heads nothing.
            let words = &self.page.lines[mark.line].words;
            return mark.words.start - words.start <= LONGEST_LEAD_IN;
        };
        let (line, above, below) =
            (&self.page.lines[mark.line], &self.page.lines[previous.line], &self.page.lines[next.line]);
        let is_list_below = below.indent > line.indent
            || line.mark != below.mark && !matches!(below.mark, ListMark::None | ListMark::Quote);
        let is_alone = line.words.len() <= mark.words.len() + 2 && line.indent <= above.indent;
        previous.line < mark.line
            && (above.mark != ListMark::Quote || line.indent < above.indent)
            && (is_alone || is_list_below && line.indent <= above.indent)
    }

    fn give_to_headings(&mut self, headings: &[&Mark], claimed: &[bool]) {
        let (lines, mut headings, mut current) = (&self.page.lines, headings.iter().peekable(), None::<&Mark>);
        for (item, &is_claimed) in self.out.items.iter_mut().zip(claimed) {
            while let Some(heading) = headings.next_if(|heading| heading.line < item.line) {
                current = current.filter(|first| first.line == heading.line).or(Some(heading));
            }
            current = current.filter(|heading| {
                let indent = lines[heading.line].indent;
                let opens_other_part = |group: &Words| {
                    let line = lines.partition_point(|line| line.words.end <= group.start);
                    line > heading.line && lines[line].indent <= indent && lines[line].mark == lines[heading.line].mark
                };
                lines[item.line].indent >= indent && !item.groups.iter().any(opens_other_part)
            });
            if item.owner.is_none() && !is_claimed {
                item.owner = current.map(|heading| heading.words.clone());
            }
        }
    }
}
