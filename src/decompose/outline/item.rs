//! A list item is one task, however many verbs it has.

use super::remark::Remarks;
use super::{OutlineBuilder, OutlineEntry, Sequence, within};
use crate::decompose::blocks::{Block, BlockRole};
use crate::decompose::clause::{self, Clause, Force, Imperative, Joint, Mood};
use crate::decompose::duration;
use crate::decompose::intent::Intent;
use crate::decompose::lexicon::Cue;
use crate::decompose::sentences::sentences;
use crate::decompose::token::{Token, tokens};
use crate::decompose::words::{Words, WordsExt};
use crate::plan::Span;

/// This many sub-items with no step among them are taken to be all notes.
pub const MOST_NOTES: usize = 32;

impl<'t> OutlineBuilder<'t> {
    /// Whether a sub-item is a step, not a note or a file name.
    pub(super) fn is_step(&self, child: &'t Block<'t>, parent: Words) -> bool {
        let words = &child.tokens[..];
        let is_marked = matches!(child.role, BlockRole::Item(item) if item.number.is_some() || item.is_struck);
        let is_command = matches!(words, [only] if only.code().is_some_and(|code| code.contains(' ')));
        let asks = || {
            clause::clauses(self.lexicon, words).iter().take(2).any(|clause| {
                clause.link.is_none()
                    && clause.action().is_some_and(|action| action.force == Force::Asked && action.words[0].is_word())
            })
        };
        let is_under_title = || {
            !clause::opens_request(self.lexicon, parent)
                && words.last().and_then(Token::aside).and_then(duration::whole).is_some()
        };
        (is_marked || is_command || asks() && !words.starts(Cue::Advice) || is_under_title())
            && !self.read_remarks(words, &mut Remarks::default())
    }

    pub(super) fn item(&mut self, words: Words<'t>, sequence: Option<Sequence<'t>>, is_numbered: bool) {
        if self.is_foreign {
            return self.whole_item(words, sequence);
        }
        let mut remarks = Remarks::default();
        let (labelled, words) = (words, self.without_label(words, &mut remarks));
        let mut sentences = sentences(words);
        let Some(first) = sentences.next() else { return };
        let mut clauses = clause::clauses(self.lexicon, first);
        let asks = clauses.iter().any(|clause| clause.link.is_none() && clause.action().is_some());
        let is_forbidden = clauses.first().is_some_and(|clause| matches!(clause.mood, Mood::Forbids(_)))
            && clauses.iter().all(|clause| clause.link.is_none());
        let is_aside = first.starts(Cue::Background) && first.word(1) == ":";
        let cues = self.inherited();
        if cues.has(Cue::Excluded)
            || (!is_numbered && (is_aside || !asks && (is_forbidden || cues.has(Cue::Background))))
        {
            return self.note(words);
        }
        self.merge_main_clauses(first, &mut clauses, &mut remarks);
        if is_numbered {
            clauses.iter_mut().for_each(|clause| clause.marks.cues.remove(Cue::First));
        }
        for sentence in sentences.filter(|sentence| !sentence.trimmed().is_empty()) {
            self.remark_or_note(sentence, &mut remarks);
        }
        if cues.has(Cue::Optional) {
            remarks.marks.cues.add(Cue::Optional);
        }
        match self.statements(first, clauses, true).into_iter().find(|statement| !statement.subject.intents.is_empty())
        {
            Some(mut statement) => {
                remarks.apply(&mut statement, &mut self.outline.intents);
                self.outline.entries.push(OutlineEntry::Item { statement, sequence });
            }
            None => self.whole_item(labelled, sequence),
        }
    }

    /// The words as they stand, less a length or an owner in brackets.
    pub(super) fn whole_item(&mut self, words: Words<'t>, sequence: Option<Sequence<'t>>) {
        let mut remarks = Remarks::default();
        let title = self.take_remarks(words.trimmed(), words, &mut remarks);
        self.add_item(&title, words, remarks, sequence);
    }

    /// A document's step: the words as they stand, less a label and remarks in brackets. It always gives a task.
    pub(super) fn literal_item(&mut self, words: Words<'t>, sequence: Option<Sequence<'t>>) {
        let (first, mut remarks) = (self.outline.intents.len(), Remarks::default());
        let unlabelled = self.without_label(words, &mut remarks);
        let title = self.take_remarks(unlabelled, words, &mut remarks);
        let loses_not = |token: &Token| token.aside().is_some_and(|inner| inner.has_word(&["not", "never"]));
        let title = if title.iter().all(Token::is_mark) || remarks.ties.is_empty() && words.iter().any(loses_not) {
            words
        } else {
            &title
        };
        let mut intent = Intent::new(self.lexicon, title, Force::Asked);
        if let [only] = title
            && let Some(quoted) = only
                .text
                .strip_prefix(['"', '“'])
                .and_then(|rest| rest.strip_suffix(['"', '”']))
                .filter(|quoted| !quoted.trim().is_empty())
        {
            let inner = tokens(self.lexicon, quoted, 0..quoted.len());
            intent = Intent::new(self.lexicon, &inner, Force::Asked);
            intent.task.span = Some(title.span());
        }
        self.outline.intents.push(intent);
        let mut statement = self.statement(words, first, Default::default());
        remarks.apply(&mut statement, &mut self.outline.intents);
        self.outline.entries.push(OutlineEntry::Item { statement, sequence });
    }

    pub(super) fn quoted_item(&mut self, title: Words<'t>, asides: Words<'t>, sequence: Option<Sequence<'t>>) {
        let mut remarks = Remarks::default();
        asides.iter().filter_map(Token::aside).for_each(|inner| self.remark_or_note(inner, &mut remarks));
        self.add_item(title, title, remarks, sequence);
    }

    fn add_item(&mut self, title: &[Token], words: Words<'t>, remarks: Remarks<'t>, sequence: Option<Sequence<'t>>) {
        if title.iter().any(|token| !token.is_mark()) {
            let first = self.outline.intents.len();
            self.outline.intents.push(Intent::new(self.lexicon, title, Force::Asked));
            let mut statement = self.statement(words, first, Default::default());
            remarks.apply(&mut statement, &mut self.outline.intents);
            self.outline.entries.push(OutlineEntry::Item { statement, sequence });
        }
    }

    /// Takes "@sam:" from the front, and a bare "2h" from the end.
    fn without_label(&self, mut words: Words<'t>, remarks: &mut Remarks<'t>) -> Words<'t> {
        if let Some(colon) = (1..words.len().saturating_sub(1).min(4)).find(|&at| matches!(words.word(at), ":" | "—"))
        {
            let label = &words[..colon];
            if remarks.take_fact(label) {
                words = &words[colon + 1..];
            }
        }
        match words {
            [rest @ .., last] if !rest.is_empty() && last.aside().is_some_and(|inner| remarks.take_fact(inner)) => rest,
            [rest @ .., before, last]
                if !rest.is_empty()
                    && last.is_literal()
                    && before.is_content()
                    && !before.is_literal()
                    && !rest.starts(Cue::LastingVerb)
                    && remarks.take_fact(&words[words.len() - 1..]) =>
            {
                &words[..words.len() - 1]
            }
            [.., before, number, unit]
                if before.is_content()
                    && number.is_number()
                    && matches!(&*unit.word, "min" | "mins" | "hr" | "hrs")
                    && remarks.take_fact(&words[words.len() - 2..]) =>
            {
                &words[..words.len() - 2]
            }
            _ => words,
        }
    }

    /// Leaves one main clause, with the links before and after it.
    fn merge_main_clauses(&self, sentence: Words<'t>, clauses: &mut Vec<Clause<'t>>, remarks: &mut Remarks<'t>) {
        let is_main = |clause: &Clause| clause.link.is_none() && !clause.body.is_empty();
        let Some(first) = clauses.iter().position(is_main) else { return clauses.clear() };
        while let Some(last) = clauses.last().filter(|last| clauses.len() > first + 1 && last.joint != Joint::None) {
            let words = within(sentence, Span(last.whole.span().0, last.whole.span().1)).trimmed();
            let is_comment = is_main(last)
                && last.action().is_none()
                && clause::subject_length(last.body).is_some()
                && (last.joint == Joint::Break || last.joint == Joint::Comma && last.body[0].is_grammatical());
            if last.link.is_some_and(|link| link.cue == Cue::Fallback)
                || !(self.read_remarks(words, remarks)
                    || is_comment && {
                        remarks.notes.push(words.written());
                        true
                    })
            {
                break;
            }
            clauses.pop();
        }
        let last = clauses.iter().rposition(is_main).unwrap_or(first);
        let (head, end) = (&clauses[first], clauses[last].body.span().1);
        let keeps_opening = head.action().is_none()
            && !matches!(head.marks.said.word(0), "then" | "finally")
            && !within(sentence, Span(head.marks.said.span().1, end))
                .first()
                .is_some_and(|next| next.is_mark() && !head.marks.said.is_empty());
        let mut action = match head.action() {
            Some(action) => Imperative { force: Force::Asked, ..action.clone() },
            None => {
                let start = if keeps_opening && !head.is_held
                    || matches!(head.mood, Mood::Forbids(_)) && clauses.len() == last + 1
                {
                    head.whole.trimmed()
                } else {
                    head.body
                };
                Imperative {
                    words: within(sentence, Span(start.span().0, head.body.span().1)).to_vec(),
                    force: Force::Asked,
                    owner: None,
                    patient: &[],
                }
            }
        };
        action.words.extend_from_slice(within(sentence, Span(head.body.span().1, end)));
        let mut merged = Clause {
            mood: Mood::Acts(action),
            body: within(sentence, Span(head.body.span().0, end)),
            whole: within(sentence, Span(head.whole.span().0, end)),
            ..head.clone()
        };
        if keeps_opening && head.marks.said.span().0 < head.body.span().0 {
            merged.marks = Default::default();
        }
        merged.marks.cues.remove(Cue::Together);
        clauses.splice(first..=last, [merged]);
    }

    fn remark_or_note(&self, words: Words<'t>, remarks: &mut Remarks<'t>) {
        let (text, last) = words.split_at(words.len().saturating_sub(1));
        let has_remark = last.first().and_then(Token::aside).is_some_and(|inner| self.read_remarks(inner, remarks));
        let words = if has_remark { text } else { words };
        if !words.trimmed().is_empty() && !self.read_remarks(words, remarks) {
            remarks.notes.push(words.written());
        }
    }

    /// A sub-item that is no step belongs to the item above it.
    pub(super) fn annotate_last(&mut self, words: Words<'t>) {
        let mut remarks = Remarks::default();
        self.remark_or_note(words, &mut remarks);
        if let Some(OutlineEntry::Item { statement, .. }) = self.outline.entries.last_mut() {
            remarks.apply(statement, &mut self.outline.intents);
        }
    }
}
