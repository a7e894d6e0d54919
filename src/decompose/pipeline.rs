//! Runs the layers in turn: blocks, sentences, clauses, intents, order.

use super::blocks::{Block, BlockRole, blocks};
use super::clause;
use super::lexicon::{Cue, Lexicon};
use super::sentences::sentences;
use super::token::tokens;
use super::words::{Words, WordsExt};
use super::{doubts, order, outline};
use crate::plan::{Draft, Limit, Span};

pub fn read(lexicon: &Lexicon, text: &str, max_depth: usize) -> Result<Draft, Limit> {
    let blocks = blocks(lexicon, text);
    let is_foreign = doubts::is_foreign(&blocks);
    let outline = outline::outline(lexicon, &blocks, max_depth, is_foreign);
    Limit::Tasks.check(outline.intents.len())?;
    let ordered = order::order(lexicon, outline.intents, &outline.entries, &outline.lists);
    let mut notes = outline.notes;
    notes.extend(sentences_at(&blocks, &ordered.background));
    notes.sort_by_cached_key(|note| note.span().0);

    let mut issues = outline.issues;
    issues.extend(is_foreign.then(|| doubts::foreign(Span(0, text.len()))));
    issues.extend(ordered.issues);
    issues.extend(doubts::vague_words(&blocks, &ordered.tasks));
    issues.extend(doubts::unnamed_objects(&ordered.tasks));
    issues.extend(doubts::possible_requests(&notes));
    issues.extend(doubts::circles(&notes));
    let notes = notes.iter().map(|note| note.written()).collect();
    let draft =
        Draft { intention: text.into(), tasks: ordered.tasks, edges: ordered.edges, notes, issues, ..Draft::default() };
    draft.check_limits()?;
    Ok(draft)
}

/// The sentences in which any of the spans, which are in written order, starts.
fn sentences_at<'t>(blocks: &'t [Block<'t>], spans: &[Span]) -> Vec<Words<'t>> {
    let holds_one = |sentence: &Words| {
        let Span(start, end) = sentence.span();
        spans.get(spans.partition_point(|span| span.0 < start)).is_some_and(|span| span.0 < end)
    };
    if spans.is_empty() {
        Vec::new()
    } else {
        blocks.iter().flat_map(|block| sentences(&block.tokens)).filter(holds_one).collect()
    }
}

/// Whether the text is one sentence that asks for one thing and says nothing else about it.
pub fn is_lone_goal(lexicon: &Lexicon, draft: &Draft) -> bool {
    let [task] = &draft.tasks[..] else { return false };
    let is_bare = task.estimate.is_guess()
        && task.work.command().is_none()
        && task.alternative.is_none()
        && task.notes.is_empty();
    let is_prose = || matches!(&blocks(lexicon, &draft.intention)[..], [only] if only.role == BlockRole::Paragraph && !is_unfinished(&only.tokens));
    is_bare && draft.notes.is_empty() && draft.issues.is_empty() && !could_refer(lexicon, &task.title) && is_prose()
}

fn is_unfinished(words: Words) -> bool {
    let hangs = [Cue::Conjunction, Cue::Then, Cue::Preposition, Cue::Determiner];
    words.last().is_some_and(|last| matches!(&*last.word, "," | ";" | ":") || last.is(hangs))
}

/// Whether a title holds a word such as "after" or "it", which could tie it to another task.
pub fn could_refer(lexicon: &Lexicon, title: &str) -> bool {
    let words = tokens(lexicon, title, 0..title.len());
    words.mentions(clause::LINKS)
        || matches!(words.word(1), "it" | "them")
        || words.iter().any(|token| token.aside().is_some())
}
