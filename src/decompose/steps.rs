//! Steps named by number: "step 3 can't start before steps 1 and 2".

use std::ops::Range;

use super::blocks::ordinal;
use super::clause;
use super::duration;
use super::lexicon::{Cue, Lexicon};
use super::token::Token;
use super::words::{Words, WordsExt};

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
pub struct Group {
    pub numbers: Vec<usize>,
    pub place: Range<usize>,
    is_labelled: bool,
}

impl Group {
    pub fn is_labelled(&self) -> bool {
        self.is_labelled
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Rule {
    Order { earlier: Vec<usize>, later: Vec<usize> },
    Parallel(Vec<usize>),
    Exclusive(Vec<usize>),
    First(Vec<usize>),
    Last(Vec<usize>),
    Optional(Vec<usize>),
    Lasts(Vec<usize>, crate::plan::Millis),
}

/// One step's number and how many words say it: "step 3", "the third step", "#3", "3".
fn step_at(words: &[Token], in_list: bool) -> Option<(usize, usize, bool)> {
    let count = |word: &str, form: usize| COUNTS.iter().position(|names| names[form] == word).map(|index| index + 1);
    let article = usize::from(words.word(0) == "the");
    if let Some(number) = count(words.word(article), 1)
        .filter(|_| words.is_at(article + 1, Cue::Step) && (article == 1 || step_at(words.from(1), false).is_none()))
    {
        return Some((number, article + 2, true));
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

pub fn groups(words: &[Token]) -> Vec<Group> {
    let words = words.at_most(MOST_WORDS);
    let mut groups: Vec<Group> = Vec::new();
    let mut at = 0;
    while at < words.len() {
        if let Some((low, high)) = words
            .word(at)
            .split_once('-')
            .and_then(|(low, high)| low.parse::<usize>().ok().zip(high.parse::<usize>().ok()))
            .filter(|_| at > 0 && words[at - 1].is(Cue::Step))
        {
            groups.push(Group {
                numbers: (low..=high).take(WIDEST_RANGE).collect(),
                place: at - 1..at + 1,
                is_labelled: true,
            });
        }
        let Some((number, length, is_labelled)) = step_at(&words[at..], false) else {
            at += 1;
            continue;
        };
        let mut group = Group { numbers: vec![number], place: at..at + length, is_labelled };
        while extend(&mut group, words, !groups.is_empty()) {}
        at = group.place.end;
        groups.push(group);
    }
    groups
}

/// Takes the next step into the group, unless it is the subject of the next clause.
fn extend(group: &mut Group, words: &[Token], is_object: bool) -> bool {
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
        let is_closed = words[group.place.clone()].iter().any(|token| token.word == "and");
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
    true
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sense {
    Forward,
    Backward,
    Parallel,
    Exclusive,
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
            .map(|group| Group { place: group.place.start + comma..group.place.end + comma, ..group });
        groups = self::groups(&sentence[..comma]).into_iter().chain(later).collect();
    }
    let gap = |index: usize| {
        let start = index.checked_sub(1).map_or(0, |before| groups[before].place.end);
        &sentence[start..groups.get(index).map_or(sentence.len(), |group| group.place.start).max(start)]
    };
    let mut rules = Vec::new();
    let (mut subject, mut opening) = (0, gap(0));
    for index in 1..=groups.len() {
        let (between, is_first) = (gap(index), index == subject + 1);
        let new_clause = clause_break(between).filter(|&at| {
            !is_first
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
        let goes_on_from_subject =
            !is_first && between.trimmed().is_at(0, Cue::Conjunction) && !between.mentions([Cue::Then, Cue::Finally]);
        let (left, right) = (
            groups[if goes_on_from_subject { subject } else { index - 1 }].numbers.clone(),
            groups[index].numbers.clone(),
        );
        let closing = if index + 1 == groups.len() { gap(index + 1) } else { &[] };
        let by_number = if left.first() <= right.first() { Sense::Forward } else { Sense::Backward };
        rules.push(match sense(if is_first { opening } else { &[] }, between, closing).unwrap_or(by_number) {
            Sense::Forward => Rule::Order { earlier: left, later: right },
            Sense::Backward => Rule::Order { earlier: right, later: left },
            Sense::Parallel => Rule::Parallel([right, left].concat()),
            Sense::Exclusive => Rule::Exclusive([left, right].concat()),
        });
    }
    rules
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
    Some(match () {
        () if says(&[Cue::Exclusive]) || says(&[Cue::Not]) && says(&[Cue::Meanwhile]) => Rule::Exclusive(numbers),
        () if says(&[Cue::Together, Cue::Independent, Cue::Apart, Cue::AllBack])
            && !says(&[Cue::After, Cue::Before, Cue::First, Cue::Finally]) =>
        {
            Rule::Parallel(numbers)
        }
        () if says(&[Cue::Optional]) => Rule::Optional(numbers),
        () if says(&[Cue::First, Cue::Foremost]) => Rule::First(numbers),
        () if says(&[Cue::Finally, Cue::AtEnd]) => Rule::Last(numbers),
        () => Rule::Lasts(numbers, duration::whole(closing)?),
    })
}

fn sense(opening: Words, between: Words, closing: Words) -> Option<Sense> {
    let is_negated = opening.mentions(Cue::Not) || between.mentions(Cue::Not);
    if between.mentions([Cue::Alongside, Cue::NotWith])
        || opening.starts(Cue::Alongside)
        || between.trimmed().starts(Cue::Meanwhile)
    {
        return Some(if is_negated { Sense::Exclusive } else { Sense::Parallel });
    }
    let by_closing = || {
        (closing.mentions(Cue::Beforehand)
            || closing.iter().any(|token| token.word == "first" || token.word.starts_with("prereq")))
        .then_some(Sense::Backward)
    };
    by_opening(opening)
        .or_else(|| by_middle(between, is_negated))
        .or_else(by_closing)
        .or(opening.mentions(Cue::First).then_some(Sense::Forward))
}

fn by_opening(opening: Words) -> Option<Sense> {
    let opening = opening.trimmed().past([Cue::Conjunction, Cue::Filler]);
    let states_purpose = matches!(opening.word(0), "to" | "for") || opening.starts(Cue::InOrder);
    if (opening.mentions(Cue::Before) || opening.last_cue(Cue::Precedes).is_some()) && !opening.mentions(Cue::After)
        || states_purpose
    {
        return Some(Sense::Backward);
    }
    (opening.mentions([Cue::After, Cue::Until, Cue::If, Cue::Unless]) || opening.word(0) == "with")
        .then_some(Sense::Forward)
}

/// The last word of order between two steps decides.
fn by_middle(between: Words, is_negated: bool) -> Option<Sense> {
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
            Some(Cue::Then | Cue::Finally) => Some(Sense::Forward),
            Some(Cue::Precedes) if is_negated && matches!(rest.word(0), "precede" | "come" | "go") => {
                Some(Sense::Backward)
            }
            Some(Cue::After | Cue::Needs)
                if is_negated
                    && rest.at_most(2).iter().any(|token| token.word == "after")
                    && (at == 0 || between.word(at - 1) != "until" || between.word(at.saturating_sub(2)) == "left") =>
            {
                Some(Sense::Forward)
            }
            Some(Cue::Needs | Cue::Precedes) if is_negated && !between.mentions([Cue::Until, Cue::Before]) => {
                Some(Sense::Parallel)
            }
            Some(Cue::Before) if is_negated => Some(Sense::Backward),
            Some(Cue::Before | Cue::Precedes) => Some(Sense::Forward),
            Some(_) => Some(Sense::Backward),
            None if rest[0].word == "→" => Some(Sense::Forward),
            None if matches!(rest.word(0), "allows" | "lets" | "feeds" | "triggers") => Some(Sense::Forward),
            None if matches!(rest.word(0), "succeeds" | "prerequisite" | "←")
                && (rest.len() == 1 || rest.word(0) != "succeeds") =>
            {
                Some(Sense::Backward)
            }
            None if matches!(rest.word(0), "first" | "so" | "order" | "for") => sense.or(Some(Sense::Forward)),
            None => sense,
        };
        at += found.map_or(1, |(_, length)| length);
    }
    sense
}
