//! Finds the title that the model missed, where a size or a reference shows that there is a task.

use super::repair::{Repairer, is_task};
use crate::decompose::tagger::{Line, Mark, Tag, WordClass};

const FIELD_NAMES: [&str; 7] = ["total", "estimate", "effort", "size", "duration", "time", "budget"];

impl Repairer<'_> {
    /// In "design 3 days, QA 1 week" and "ship it, then wait 2 days", the words just before the last size are a task.
    pub(super) fn second_size_has_its_own_task(&self, marks: &mut Vec<Mark>) {
        let (words, mut is_closed, mut repaired) = (&self.page.words, false, Vec::<Mark>::new());
        for mark in marks.drain(..) {
            if mark.tag == Tag::Size && is_closed {
                let is_free =
                    |&at: &usize| words[at].class.is_content() && matches!(self.tags[at], None | Some(Tag::Owner));
                let before = (self.page.lines[mark.line].words.start + 1..mark.words.start).rev();
                if let Some(start) = before.take(2).take_while(is_free).last()
                    && words[start - 1].is(&[",", "then"])
                    && !words[start].in_brackets
                {
                    let kept = repaired.partition_point(|earlier| earlier.words.end <= start);
                    repaired.truncate(kept);
                    repaired.push(Mark { tag: Tag::Title, line: mark.line, words: start..mark.words.start });
                }
            }
            is_closed = matches!(mark.tag, Tag::Size | Tag::Then) || is_closed && !is_task(mark.tag);
            repaired.push(mark);
        }
        *marks = repaired;
    }

    /// A list item or a short line that has a size or waits for something is a task, whatever its first words look like.
    pub(super) fn field_list_has_a_title(&self, marks: &mut Vec<Mark>) {
        let Some(first) = marks.first() else { return };
        let (number, line) = (first.line, &self.page.lines[first.line]);
        let has = |wanted: &[Tag]| marks.iter().any(|mark| wanted.contains(&mark.tag));
        if has(&[Tag::Title, Tag::Mention, Tag::Speaker, Tag::Claim, Tag::Group]) || !has(&[Tag::Size, Tag::After]) {
            return;
        }
        let is_like = |other: &Line| {
            (other.mark, other.indent) == (line.mark, line.indent)
                && self.tags[other.words.clone()].contains(&Some(Tag::Title))
        };
        let is_listed =
            [number.wrapping_sub(1), number + 1].iter().filter_map(|&other| self.page.lines.get(other)).any(is_like);
        let is_free =
            |at: usize| self.page.words[at].class.is_content() && matches!(self.tags[at], None | Some(Tag::Owner));
        let end = line.words.clone().find(|&at| !is_free(at)).unwrap_or(line.words.end);
        let ends_field = end < line.words.end
            && (self.tags[end].is_some() || self.page.words[end].is(&[",", "(", "-", "|", "[", "after"]));
        if is_listed
            && ends_field
            && end > line.words.start
            && !self.has_claims
            && !self.page.words[line.words.start].is(&FIELD_NAMES)
        {
            marks.retain(|mark| mark.words.start >= end);
            marks.insert(0, Mark { tag: Tag::Title, line: number, words: line.words.start..end });
        }
    }

    /// In "Gravy takes 15 minutes", what is sized is a task, though it looks like a name or has no mark.
    pub(super) fn sized_subject_is_a_task(&self, marks: &mut Vec<Mark>) {
        let words = &self.page.words;
        let mut found = Vec::new();
        for size in marks.iter().filter(|mark| mark.tag == Tag::Size) {
            let line = &self.page.lines[size.line].words;
            let is_inside = |&at: &usize| !self.page.ends_sentence(at) && words[at].text != ";";
            let start =
                (line.start..size.words.start).rev().take(12).take_while(is_inside).last().unwrap_or(size.words.start);
            let end = (size.words.end..line.end)
                .take(24)
                .take_while(is_inside)
                .last()
                .map_or(size.words.end, |last| last + 1);
            let start = start + usize::from(words[start].is(&["the"]));
            let subject =
                start..start + (start..size.words.start).take_while(|&at| words[at].class.is_content()).count();
            let is_free = self.tags[subject.clone()].iter().all(|tag| matches!(tag, None | Some(Tag::Owner)));
            let verb = &words[subject.end.min(size.words.start)..size.words.start];
            let is_sized = verb.iter().any(|word| word.is(&["takes", "take", "lasts", "last"]))
                && !verb.iter().any(|word| word.class == WordClass::Pronoun)
                || verb.first().is_some_and(|word| word.is(&["is", "are"]))
                    && !self.tags[subject.clone()].contains(&Some(Tag::Owner));
            if !subject.is_empty()
                && is_free
                && is_sized
                && !self.tags[start..end].iter().flatten().any(|&tag| is_task(tag))
            {
                found.push(Mark { tag: Tag::Title, line: size.line, words: subject });
            }
        }
        found.dedup();
        marks.retain(|mark| found.binary_search_by(|title| overlap(title, mark)).is_err());
        marks.extend(found);
        marks.sort_by_key(|mark| mark.words.start);
    }
}

/// `Equal` where the two share a word.
fn overlap(one: &Mark, other: &Mark) -> std::cmp::Ordering {
    (one.words.start >= other.words.end).cmp(&(one.words.end <= other.words.start))
}
