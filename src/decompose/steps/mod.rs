//! Steps named by number: "step 3 can't start before steps 1 and 2".

mod groups;
mod sense;

use groups::StepGroup;
pub use groups::groups;
use sense::{StepRelation, by_opening, sense};

use super::clause;
use super::duration;
use super::lexicon::{Cue, Lexicon};
use super::token::Token;
use super::words::{Words, WordsExt};
use crate::plan::Size;

#[derive(Debug, PartialEq, Eq)]
pub enum Rule {
    Order { earlier: Vec<usize>, later: Vec<usize> },
    Parallel(Vec<usize>),
    Exclusive(Vec<usize>),
    First(Vec<usize>),
    Last(Vec<usize>),
    Optional(Vec<usize>),
    Lasts(Vec<usize>, Size),
}

/// Whether the sentence only says how numbered steps relate, and asks for nothing new.
pub fn is_constraint(lexicon: &Lexicon, sentence: Words) -> bool {
    let groups = groups(sentence);
    let is_bare = || {
        sentence
            .iter()
            .all(|token| token.is_grammatical() || !token.phrases.is_empty() || token.is_mark() || token.text.len() < 4)
    };
    if groups.is_empty()
        || !(groups.iter().any(|group| group.is_labelled)
            || groups.iter().map(|group| group.numbers.len()).sum::<usize>() > 1 && is_bare())
    {
        return false;
    }
    let asks_more = |clause: &clause::Clause| {
        let words = clause.action().filter(|_| clause.link.is_none()).map_or(&[][..], |action| &action.words);
        words.iter().skip(1).any(Token::is_content) && self::groups(words).is_empty()
    };
    !clause::clauses(lexicon, sentence).iter().any(asks_more) && !rules(sentence).is_empty()
}

pub fn rules(sentence: Words) -> Vec<Rule> {
    let mut groups = groups(sentence);
    // "After step 1, step 2 and step 3 can start": the comma ends the opening clause.
    if let [only] = &groups[..]
        && let Some(comma) = only
            .place
            .clone()
            .find(|&at| sentence.word(at) == ",")
            .filter(|_| by_opening(&sentence[..only.place.start]).is_some())
    {
        let later = self::groups(&sentence[comma..])
            .into_iter()
            .map(|group| StepGroup { place: group.place.start + comma..group.place.end + comma, ..group });
        groups = self::groups(&sentence[..comma]).into_iter().chain(later).collect();
    }
    let gap = |index: usize| {
        let start =
            index.checked_sub(1).map_or(0, |before| groups.get(before).map_or(sentence.len(), |group| group.place.end));
        &sentence[start..groups.get(index).map_or(sentence.len(), |group| group.place.start).max(start)]
    };
    let sizes = groups.iter().enumerate().filter_map(|(index, group)| {
        let before = || duration::whole(gap(0)).filter(|_| index == 0);
        Some(Rule::Lasts(group.numbers.clone(), size_at_start(gap(index + 1)).or_else(before)?))
    });
    let mut rules: Vec<Rule> = sizes.collect();
    let (mut subject, mut opening) = (0, gap(0));
    for index in 1..=groups.len() {
        let (between, is_first) = (gap(index), index == subject + 1);
        let new_clause = clause_break(between).filter(|&at| {
            !is_first
                || duration::whole(&between[..at]).is_some()
                || between.word(at) == ";"
                    && gap(index + 1).mentions([Cue::Needs, Cue::After])
                    && index + 1 < groups.len()
        });
        if index == groups.len() || new_clause.is_some() {
            if is_first || groups[index - 1].numbers.len() > 1 && between.mentions([Cue::Exclusive]) {
                rules.extend(of_one_group(groups[index - 1].numbers.clone(), opening, between));
            }
            (subject, opening) = (index, between.from(new_clause.unwrap_or(0)));
            continue;
        }
        if let Some(order) = between_two(&groups[index - 1], between, &groups[index]) {
            rules.extend(order);
            continue;
        }
        let goes_on_from_subject =
            !is_first && between.trimmed().is_at(0, Cue::Conjunction) && !between.mentions([Cue::Then, Cue::Finally]);
        let (left, right) = (
            groups[if goes_on_from_subject { subject } else { index - 1 }].numbers.clone(),
            groups[index].numbers.clone(),
        );
        let closing = if index + 1 == groups.len() { gap(index + 1) } else { &[] };
        let by_number = if left.first() <= right.first() { StepRelation::Forward } else { StepRelation::Backward };
        rules.push(match sense(if is_first { opening } else { &[] }, between, closing).unwrap_or(by_number) {
            StepRelation::Forward => Rule::Order { earlier: left, later: right },
            StepRelation::Backward => Rule::Order { earlier: right, later: left },
            StepRelation::Parallel => Rule::Parallel([right, left].concat()),
            StepRelation::Exclusive => Rule::Exclusive([left, right].concat()),
        });
    }
    rules
}

/// "step 2 takes an hour and…", "step 2, which takes an hour, …", "step 2 (1h)".
fn size_at_start(words: Words) -> Option<Size> {
    let words = words.first().and_then(Token::aside).unwrap_or(words).trimmed();
    let end = words.iter().position(|token| matches!(&*token.word, "," | ";" | "and" | "but" | "while"));
    duration::whole(words).or_else(|| duration::whole(&words[..end?]))
}

/// "step 3 comes between steps 1 and 4".
fn between_two(middle: &StepGroup, words: Words, ends: &StepGroup) -> Option<[Rule; 2]> {
    let [first, last] = ends.numbers[..] else { return None };
    (words.last()?.word == "between").then(|| {
        let middle = || middle.numbers.clone();
        [Rule::Order { earlier: vec![first], later: middle() }, Rule::Order { earlier: middle(), later: vec![last] }]
    })
}

/// Where a new clause starts in the words between two steps, if one does.
fn clause_break(between: Words) -> Option<usize> {
    let at =
        between.iter().rposition(|token| matches!(&*token.word, "," | ";" | "and" | "but" | "while" | "whereas"))?;
    let rest = between.from(at + 1);
    let has_comma = between[..=at].iter().any(Token::is_mark);
    let relates = rest.mentions([
        Cue::Then,
        Cue::Finally,
        Cue::Needs,
        Cue::Precedes,
        Cue::Question,
        Cue::Alongside,
        Cue::Beforehand,
    ]) || (rest.mentions([Cue::Before, Cue::After, Cue::Until])
        && !(has_comma && between.word(at) != "but"));
    (!relates || between.word(at) == "while" && has_comma).then_some(at + usize::from(between.word(at) == "while"))
}

fn of_one_group(numbers: Vec<usize>, opening: Words, closing: Words) -> Option<Rule> {
    let says = |cues: &[Cue]| cues.iter().any(|&cue| opening.mentions(cue) || closing.mentions(cue));
    if duration::whole(closing).is_some() {
        return None;
    }
    let names_the_rest = closing.has_word(&["all", "other", "others", "everything", "rest", "anything"]);
    let direction = sense(&[], closing, &[]);
    Some(match () {
        () if closing.has_word(&["previous", "preceding"])
            && !names_the_rest
            && direction == Some(StepRelation::Backward) =>
        {
            Rule::Order { earlier: vec![numbers.first()?.checked_sub(1)?], later: numbers }
        }
        () if names_the_rest
            && closing.mentions([Cue::Before, Cue::Precedes])
            && direction == Some(StepRelation::Forward) =>
        {
            Rule::First(numbers)
        }
        () if names_the_rest && direction == Some(StepRelation::Backward) && !says(&[Cue::Not]) => Rule::Last(numbers),
        () if says(&[Cue::Exclusive]) || says(&[Cue::Not]) && says(&[Cue::Meanwhile]) => Rule::Exclusive(numbers),
        () if says(&[Cue::Together, Cue::Independent, Cue::Apart, Cue::AllBack])
            && !says(&[Cue::After, Cue::Before, Cue::First, Cue::Finally]) =>
        {
            Rule::Parallel(numbers)
        }
        () if says(&[Cue::Optional]) => Rule::Optional(numbers),
        () if says(&[Cue::First, Cue::Foremost]) => Rule::First(numbers),
        () if says(&[Cue::Finally, Cue::AtEnd]) => Rule::Last(numbers),
        () => return None,
    })
}
