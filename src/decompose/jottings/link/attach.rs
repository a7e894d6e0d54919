//! Which task a size, date, person or reference belongs to: the one with the weakest break in between.

use super::{Anchor, Linker};
use crate::decompose::tagger::{ListMark, Mark, Tag, Word, WordClass};

/// Words further apart than this are not searched, which keeps the time linear.
pub const LONGEST_GAP: usize = 60;

/// The strongest break between two places in a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    None,
    Comma,
    Conjunction,
    Clause,
    Sentence,
}

impl Linker<'_> {
    /// The unmarked words just before a mark on its line.
    pub(super) fn lead_of(&self, mark: &Mark, most: usize) -> &[Word<'_>] {
        let before = (self.page.lines[mark.line].words.start..mark.words.start).rev().take(most);
        let count = before.take_while(|&at| self.tags[at].is_none() && !self.ends_clause(at)).count();
        &self.page.words[mark.words.start - count..mark.words.start]
    }

    pub(super) fn break_between(&self, start: usize, end: usize) -> Break {
        let strength = |at: usize| {
            let word = &self.page.words[at];
            match self.tags[at] {
                Some(Tag::Then | Tag::Meanwhile) => Break::Clause,
                Some(_) => Break::None,
                None if word.in_brackets => Break::None,
                None if self.page.ends_sentence(at) => Break::Sentence,
                None if word.is(&[";"]) => Break::Clause,
                None if word.is(&["and", "but", "while", "so", "+", "&", "plus"]) && !self.joins_like_marks(at) => {
                    Break::Conjunction
                }
                None if word.is(&[",", "|", "/", "//", "·", "•"]) => Break::Comma,
                None => Break::None,
            }
        };
        if end > start + LONGEST_GAP {
            Break::Sentence
        } else {
            (start..end).map(strength).max().unwrap_or(Break::None)
        }
    }

    /// The "and" of "Kim and Jo" or "after the audit and the survey".
    fn joins_like_marks(&self, at: usize) -> bool {
        let next = self.tags[at + 1..].iter().take(2).find_map(|tag| *tag);
        at > 0 && next == self.tags[at - 1] && matches!(next, Some(Tag::Owner | Tag::After | Tag::Before))
    }

    /// The places where a task is named before and after a word.
    pub(super) fn anchors_round(&self, word: usize) -> (Option<&Anchor>, Option<&Anchor>) {
        let next = self.anchors.partition_point(|anchor| anchor.words.start < word);
        (next.checked_sub(1).map(|previous| &self.anchors[previous]), self.anchors.get(next))
    }

    pub(super) fn anchor_of(&self, mark: &Mark) -> Option<&Anchor> {
        let (previous, next) = self.anchors_round(mark.words.start);
        let Some(next) = next.filter(|next| next.line == mark.line) else {
            return previous.filter(|previous| self.goes_on_from(previous, mark));
        };
        let ahead = self.break_between(mark.words.end, next.words.start);
        let Some(own) = previous.filter(|previous| previous.line == mark.line) else {
            return if ahead == Break::Sentence {
                previous.or(Some(next).filter(|_| mark.tag != Tag::Due))
            } else {
                Some(next)
            };
        };
        let behind = self.break_between(own.words.end, mark.words.start);
        let goes_ahead = match () {
            () if self.page.words[mark.words.start].in_brackets && behind < Break::Clause => false,
            () if behind == ahead && behind >= Break::Clause => false,
            () if behind == ahead => matches!(mark.tag, Tag::Owner | Tag::Claim) && self.is_subject(mark),
            () if mark.tag == Tag::After && ahead == Break::Comma && behind == Break::Conjunction => true,
            () => {
                ahead < behind && (ahead == Break::None || behind >= Break::Clause) && !self.closes_fields(mark, behind)
            }
        };
        Some(if goes_ahead { next } else { own })
    }

    /// Whether a mark is still about the last task: on its line, indented under it, in the same paragraph of prose, in
    /// a field such as "Owner: Kim", or in a reply.
    fn goes_on_from(&self, previous: &Anchor, mark: &Mark) -> bool {
        let (line, above) = (&self.page.lines[mark.line], &self.page.lines[previous.line]);
        let is_near = mark.line <= previous.line + 4;
        let is_brief =
            mark.words.start - line.words.start <= 2 || self.page.words[line.words.start].class == WordClass::Pronoun;
        previous.line == mark.line
            || is_near
                && (line.indent > above.indent || above.mark == ListMark::Quote || is_brief && !line.follows_blank)
            || is_near
                && self.is_talk
                && (!line.follows_blank
                    || mark.tag == Tag::Claim
                    || self.tags[line.words.start..mark.words.start]
                        .iter()
                        .take(LONGEST_GAP)
                        .any(|&tag| tag == Some(Tag::Speaker)))
    }

    /// In "poster, 2d, Kim - leaflet", nothing but a mark stands before the next task.
    fn closes_fields(&self, mark: &Mark, behind: Break) -> bool {
        behind == Break::Comma && mark.tag != Tag::Owner && self.page.words[mark.words.end].class.is_mark()
    }

    /// Whether a person stands before what they do: "Kim to …", "Kim will …", "Kim: …".
    pub(super) fn is_subject(&self, mark: &Mark) -> bool {
        let next = self.page.words[mark.words.end..self.page.lines[mark.line].words.end].first();
        next.is_some_and(|next| next.is(&["to", ":"]) || next.class == WordClass::Auxiliary)
    }
}
