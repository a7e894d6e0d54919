//! Finds the steps that words name: "steps 1 and 2", "the third step", "#3".

use std::ops::Range;

use crate::decompose::blocks::ordinal;
use crate::decompose::duration;
use crate::decompose::lexicon::Cue;
use crate::decompose::token::Token;
use crate::decompose::words::WordsExt;

/// "steps 1 to 100000" is cut short here.
const WIDEST_RANGE: usize = 1000;
/// A longer sentence is not searched for steps to its end.
const MOST_WORDS: usize = 2000;
const COUNTS: [[&str; 2]; 12] = [
    ["one", "first"],
    ["two", "second"],
    ["three", "third"],
    ["four", "fourth"],
    ["five", "fifth"],
    ["six", "sixth"],
    ["seven", "seventh"],
    ["eight", "eighth"],
    ["nine", "ninth"],
    ["ten", "tenth"],
    ["eleven", "eleventh"],
    ["twelve", "twelfth"],
];

/// Steps that are named together, and where.
#[derive(Clone, Debug)]
pub struct StepGroup {
    pub numbers: Vec<usize>,
    pub place: Range<usize>,
    pub is_labelled: bool,
}

/// One step's number and how many words say it: "step 3", "the third step", "#3", "3".
fn step_at(words: &[Token], in_list: bool) -> Option<(usize, usize, bool)> {
    let count = |word: &str, form: usize| COUNTS.iter().position(|names| names[form] == word).map(|index| index + 1);
    let article = usize::from(words.word(0) == "the");
    let by_ending =
        |word: &str| ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)?.parse().ok());
    if let Some(number) = count(words.word(article), 1).or_else(|| by_ending(words.word(article))) {
        let next = words.from(article + 1);
        if next.is_at(0, Cue::Step)
            && (article == 1
                || in_list
                || !next.get(1).is_some_and(|label| {
                    label.is_number() || count(&label.word, 0).is_some() || label.is_word() && label.word.len() == 1
                }))
        {
            return Some((number, article + 2, true));
        }
        // "the first step precedes the third", "the first and second steps"
        if article == 1
            && next.first().is_none_or(|next| next.is_mark() || next.is(Cue::Conjunction))
            && words.word(1).starts_with(char::is_alphabetic)
        {
            return Some((number, 2, false));
        }
    }
    let label = usize::from(words.is_at(0, Cue::Step) && words.word(0) != "no");
    let token = words.get(label)?;
    let token = match token.aside() {
        Some([only]) => only,
        _ => token,
    };
    let next = words.from(label + 1);
    let is_letter = token.word.len() == 1
        && token.is_word()
        && (token.word != "a" && token.word != "i"
            || label == 1
            || token.text == "A"
            || next.first().is_none_or(|next| !next.is_content()));
    let number = match () {
        () if token.is_number() || is_letter => ordinal(&token.word)?,
        () if label == 1 || in_list => count(&token.word, 0)?,
        () => return None,
    };
    let counts_things = label == 0
        && (duration::leading(words).is_some()
            || next.first().is_some_and(|noun| {
                noun.is_content()
                    && noun.verb.is_none()
                    && !noun.is([Cue::Done, Cue::Needs])
                    && !next.starts([Cue::Before, Cue::Precedes, Cue::Needs])
            }));
    (!counts_things).then_some((number, label + 1, label == 1 || token.text.starts_with('#')))
}

pub fn groups(words: &[Token]) -> Vec<StepGroup> {
    let words = words.at_most(MOST_WORDS);
    let mut groups: Vec<StepGroup> = Vec::new();
    let mut at = 0;
    while at < words.len() {
        if let Some((low, high)) = words
            .word(at)
            .split_once('-')
            .and_then(|(low, high)| low.parse::<usize>().ok().zip(high.parse::<usize>().ok()))
            .filter(|_| at > 0 && words[at - 1].is(Cue::Step))
        {
            groups.push(StepGroup {
                numbers: (low..=high).take(WIDEST_RANGE).collect(),
                place: at - 1..at + 1,
                is_labelled: true,
            });
        }
        let Some((number, length, is_labelled)) = step_at(&words[at..], false) else {
            at += 1;
            continue;
        };
        let mut group = StepGroup { numbers: vec![number], place: at..at + length, is_labelled };
        while extend(&mut group, words, !groups.is_empty()) {}
        at = group.place.end;
        groups.push(group);
    }
    groups
}

/// Takes the next step into the group, unless it is the subject of the next clause.
fn extend(group: &mut StepGroup, words: &[Token], is_object: bool) -> bool {
    let rest = words.from(group.place.end);
    let joiner = match [rest.word(0), rest.word(1), rest.word(2)] {
        ["as", "well", "as"] => 3,
        [",", "and" | "or", _] | ["and", "also", _] => 2,
        ["," | "and" | "or" | "nor" | "+" | "plus" | "through" | "to" | "-", ..] => 1,
        _ => return false,
    };
    let Some((number, length, is_labelled)) = step_at(rest.from(joiner), group.is_labelled) else { return false };
    let after = rest.from(joiner + length);
    let last = group.numbers.last().copied().unwrap_or(0);
    if matches!(rest.word(0), "through" | "to" | "-") {
        if words.word(group.place.start) != "steps" {
            return false;
        }
        group.numbers.extend((last + 1..=number).take(WIDEST_RANGE));
    } else {
        let has_comma = rest.word(0) == ",";
        let has_predicate =
            after.first().is_some_and(|next| !next.is_mark() && !next.is(Cue::Conjunction) && next.word != "to");
        let names_more = (1..after.len().min(12))
            .take_while(|&at| !after[at - 1].is_mark())
            .any(|at| step_at(&after[at..], false).is_some());
        let lists_on = matches!(after.word(0), "," | "and")
            && (is_labelled == (words.word(group.place.start) != "steps") || !group.is_labelled)
            && rest.word(joiner) != "steps";
        let is_closed = words[group.place.clone()].has_word(&["and"]);
        let ends_clause = has_comma
            && (is_closed
                || has_predicate && (joiner == 1 || group.numbers.len() == 1)
                || is_labelled && !lists_on && group.numbers.len() == 1 && !is_object
                || rest.word(joiner) == "steps");
        if ends_clause || after.word(0) == "→" && is_object || (is_object && has_predicate && names_more) {
            return false;
        }
        group.numbers.push(number);
    }
    group.place.end += joiner + length;
    group.is_labelled |= is_labelled && words.word(group.place.start) == "the";
    true
}
