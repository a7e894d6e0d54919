//! How the words around two step numbers relate those steps.

use crate::decompose::lexicon::Cue;
use crate::decompose::words::{Words, WordsExt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepRelation {
    Forward,
    Backward,
    Parallel,
    Exclusive,
}

pub fn sense(opening: Words, between: Words, closing: Words) -> Option<StepRelation> {
    let is_negated = opening.mentions(Cue::Not) || between.mentions(Cue::Not);
    let (starts, ended) = (["start", "starts", "begin", "begins"], ["done", "finished", "complete", "completed"]);
    let when = between.iter().position(|token| token.word == "when").map(|at| between.split_at(at));
    // "step 1 must be done when step 2 starts": here "when" marks the later step.
    if when.is_some_and(|(before, after)| {
        before.has_word(&ended) && (after.has_word(&starts) || closing.has_word(&starts)) && !is_negated
    }) {
        return Some(StepRelation::Forward);
    }
    if opening.word(0) == "when" && opening.has_word(&starts) && closing.has_word(&ended)
        || is_negated && closing.has_word(&["unfinished", "incomplete", "pending", "outstanding", "undone"])
    {
        return Some(StepRelation::Backward);
    }
    if between.mentions([Cue::Alongside, Cue::NotWith])
        || opening.starts(Cue::Alongside)
        || between.trimmed().starts(Cue::Meanwhile)
    {
        return Some(if is_negated { StepRelation::Exclusive } else { StepRelation::Parallel });
    }
    let by_closing = || {
        (closing.mentions(Cue::Beforehand)
            || closing.iter().any(|token| token.word == "first" || token.word.starts_with("prereq")))
        .then_some(StepRelation::Backward)
    };
    by_opening(opening)
        .or_else(|| by_middle(between, is_negated))
        .or_else(by_closing)
        .or((opening.mentions(Cue::First) || opening.word(0) == "follow").then_some(StepRelation::Forward))
}

pub fn by_opening(opening: Words) -> Option<StepRelation> {
    let opening = opening.trimmed().past([Cue::Conjunction, Cue::Filler]);
    let states_purpose = matches!(opening.word(0), "to" | "for") || opening.starts(Cue::InOrder);
    if (opening.mentions(Cue::Before) || opening.last_cue(Cue::Precedes).is_some() || opening.word(0) == "precede")
        && !opening.mentions(Cue::After)
        || states_purpose
    {
        return Some(StepRelation::Backward);
    }
    (opening.mentions([Cue::After, Cue::Until, Cue::If, Cue::Unless]) || opening.word(0) == "with")
        .then_some(StepRelation::Forward)
}

/// The last word of order between two steps decides.
fn by_middle(between: Words, is_negated: bool) -> Option<StepRelation> {
    let (mut sense, mut at) = (None, 0);
    while at < between.len() {
        let rest = &between[at..];
        let is_modal = rest.word(0).starts_with("need") && rest.word(1) == "to" && rest.word(0) != "needed";
        let cues = [
            Cue::Then,
            Cue::Finally,
            Cue::Beforehand,
            Cue::After,
            Cue::Until,
            Cue::Before,
            Cue::If,
            Cue::Unless,
            Cue::Needs,
            Cue::Precedes,
            Cue::Uses,
        ];
        let found = rest.cue(cues).filter(|_| !is_modal);
        sense = match found.map(|(cue, _)| cue) {
            Some(Cue::Then | Cue::Finally) => Some(StepRelation::Forward),
            Some(Cue::Precedes) if is_negated && matches!(rest.word(0), "precede" | "come" | "go") => {
                Some(StepRelation::Backward)
            }
            Some(Cue::Needs) if is_negated && rest.word(0) == "follow" && between.mentions([Cue::Modal, Cue::Able]) => {
                Some(StepRelation::Forward)
            }
            Some(Cue::After | Cue::Needs)
                if is_negated
                    && rest.at_most(2).has_word(&["after"])
                    && (at == 0 || between.word(at - 1) != "until" || between.word(at.saturating_sub(2)) == "left") =>
            {
                Some(StepRelation::Forward)
            }
            Some(Cue::Needs | Cue::Precedes) if is_negated && !between.mentions([Cue::Until, Cue::Before]) => {
                Some(StepRelation::Parallel)
            }
            Some(Cue::Before) if is_negated => Some(StepRelation::Backward),
            Some(Cue::Before | Cue::Precedes) => Some(StepRelation::Forward),
            Some(_) => Some(StepRelation::Backward),
            None if rest[0].word == "→" => Some(StepRelation::Forward),
            None if rest[0].word == "<" => {
                Some(if rest.len() == 1 { StepRelation::Forward } else { StepRelation::Backward })
            }
            None if rest.starts(Cue::StepFollows) => Some(StepRelation::Backward),
            None if rest.starts(Cue::StepLeads) => sense.or(Some(StepRelation::Forward)),
            None if matches!(rest.word(0), "succeeds" | "prerequisite" | "←")
                && (rest.len() == 1 || rest.word(0) != "succeeds") =>
            {
                Some(StepRelation::Backward)
            }
            None if matches!(rest.word(0), "first" | "so" | "order" | "for") => sense.or(Some(StepRelation::Forward)),
            None => sense,
        };
        at += found.map_or(1, |(_, length)| length);
    }
    sense
}
