//! Steps that the document says to run however the others ended. A plain "Cleanup" is not one: it may delete what a
//! recovery needs.

use std::collections::HashSet;

use super::phrases::{Phrase, Wording};
use super::section::Section;
use super::step::Step;
use super::title::Labelled;
use super::tree::Node;
use crate::plan::{Draft, EdgeKind, TaskId};

fn is_despite_failure(wording: Wording) -> bool {
    wording.has(Phrase::Despite) && wording.has(Phrase::Failure) && !wording.has(Phrase::Ban)
}

fn says_so(words: &str) -> bool {
    let wording = Wording::of(words);
    is_despite_failure(wording) || wording.has(Phrase::Regardless) && !wording.has(Phrase::Ban)
}

fn opens_with_always(words: &str) -> bool {
    words.trim_start().get(..6).is_some_and(|start| start.eq_ignore_ascii_case("always"))
}

/// "Cleanup (always)", "Unlock, even if a step failed", or "Cleanup" with such words under it.
pub fn is_section_of_them(section: &Section) -> bool {
    let Some(name) = section.heading.as_ref().map(|heading| Labelled::of(&heading.plain).words) else { return false };
    let wording = Wording::of(name);
    let is_cleanup = wording.opens(Phrase::Cleanup);
    is_despite_failure(wording)
        || is_cleanup && (says_so(name) || name.split(['(', ',', ':']).skip(1).any(opens_with_always))
        || is_cleanup && section.nodes.iter().filter_map(Node::paragraph).any(|text| says_so(&text.plain))
}

/// Without "always", "even if it fails" is about the step's own failure.
pub fn runs_always(step: &Step) -> bool {
    let words = Labelled::of(step.words).words;
    step.place.runs_always || (opens_with_always(words) || Wording::of(words).opens(Phrase::Cleanup)) && says_so(words)
}

/// The title without the words that make it a clean-up, which the sentence rules would take for a condition.
pub fn bare(title: &str) -> String {
    let mut cuts = title.match_indices(['(', ',']).chain(title.match_indices(" even ")).map(|(at, _)| at);
    let is_aside = |rest: &str| says_so(rest) || opens_with_always(&rest[1..]);
    let main = cuts.find(|&at| at > 0 && is_aside(&title[at..])).map_or(title, |at| title[..at].trim_end());
    crate::text::capitalised(main.strip_prefix("Always ").unwrap_or(main))
}

pub fn link(draft: &mut Draft, cleanups: &HashSet<TaskId>) {
    let is_plain = |kind: EdgeKind| kind != EdgeKind::Blocks && kind.condition().is_none();
    for edge in draft.edges.iter_mut().filter(|edge| is_plain(edge.kind) && cleanups.contains(edge.ends().1)) {
        (edge.always, edge.reason) = (true, "the document says to do it whatever happens".into());
    }
}
