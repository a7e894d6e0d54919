//! Sizes in words, with their units and ranges: "30 min", "~1h30m", "half an hour", "2-3 days".

use super::lexicon::Cue;
use super::token::Token;
use super::words::WordsExt;
use crate::plan::{Amount, Millis, Size};

const NUMBERS: [(&str, f64); 26] = [
    ("a", 1.0),
    ("an", 1.0),
    ("one", 1.0),
    ("two", 2.0),
    ("three", 3.0),
    ("four", 4.0),
    ("five", 5.0),
    ("six", 6.0),
    ("seven", 7.0),
    ("eight", 8.0),
    ("nine", 9.0),
    ("ten", 10.0),
    ("eleven", 11.0),
    ("twelve", 12.0),
    ("fourteen", 14.0),
    ("fifteen", 15.0),
    ("eighteen", 18.0),
    ("twenty", 20.0),
    ("twenty-four", 24.0),
    ("twenty-five", 25.0),
    ("thirty", 30.0),
    ("forty", 40.0),
    ("forty-five", 45.0),
    ("fifty", 50.0),
    ("sixty", 60.0),
    ("ninety", 90.0),
];

/// The size, where the words say nothing else: "takes about 2 hours".
pub fn whole(words: &[Token]) -> Option<Size> {
    // "she needs 2 days"
    let is_need =
        matches!(words.trimmed().word(0), "he" | "she" | "they") && matches!(words.trimmed().word(1), "need" | "needs");
    let words = hedged(if is_need { words.trimmed().from(2) } else { words });
    // "a 5-minute job"
    let words =
        words.from(usize::from(words.word(0) == "a" && words.word(1).starts_with(|c: char| c.is_ascii_digit())));
    let (size, used) = leading(words)?;
    hedged(words.from(used)).is_empty().then_some(size)
}

fn hedged<'w, 'a>(mut words: &'w [Token<'a>]) -> &'w [Token<'a>] {
    loop {
        let rest =
            words.trimmed().past([Cue::Roughly, Cue::Takes, Cue::Timing, Cue::Modal, Cue::OneBack, Cue::Question]);
        if rest.len() == words.len() {
            return rest;
        }
        words = rest;
    }
}

/// The size that the words start with, and how many of them say it.
pub fn leading(words: &[Token]) -> Option<(Size, usize)> {
    let (mut total, mut used) = term(words)?;
    loop {
        let joiner = usize::from(matches!(words.word(used), "and" | ","));
        match term(words.from(used + joiner)).filter(|(part, _)| part.length() < total.length()) {
            Some((part, length)) => (total, used) = (total + part, used + joiner + length),
            None => return Some((total, used)),
        }
    }
}

fn term(words: &[Token]) -> Option<(Size, usize)> {
    let first = words.word(0);
    if let [hours, minutes, seconds] = first.splitn(4, ':').collect::<Vec<_>>()[..] {
        let part = |unit: Millis, digits: &str| Some(Amount::of(digits.parse::<u16>().ok()?.into(), unit));
        let sum = part(Millis::HOUR, hours)? + part(Millis::MINUTE, minutes)? + part(Millis::SECOND, seconds)?;
        return Some((sum.into(), 1));
    }
    if first.starts_with(|c: char| c.is_ascii_digit()) && first.ends_with(char::is_alphabetic) {
        return Some((one_word(first)?, 1));
    }
    let mut least = None;
    let (mut most, mut used) = match [first, words.word(1), words.word(2)] {
        ["half", "a" | "an", _] | ["a", "half", _] => (0.5, 2),
        ["half", ..] => (0.5, 1),
        ["a", "couple", "of"] => (2.0, 3),
        ["a", "couple", _] => (2.0, 2),
        ["a", "few", _] => (3.0, 2),
        ["several", ..] => (3.0, 1),
        ["a", "quarter", "of"] if words.word(3) == "an" => (0.25, 4),
        [low, "to" | "-" | "—" | "or", high] if number(low).is_some() => {
            least = number(low);
            (number(high)?, 3)
        }
        _ => {
            least = first.split_once('-').and_then(|(low, _)| low.replace(',', "").parse().ok());
            (number(first)?, 1)
        }
    };
    let half_at = |at: usize| [words.word(at), words.word(at + 1), words.word(at + 2)] == ["and", "a", "half"];
    if half_at(used) {
        (most, used) = (most + 0.5, used + 3);
    }
    used += usize::from(matches!(words.word(used), "working" | "business" | "full" | "more"));
    let unit = Millis::unit(words.word(used))?;
    let (most, used) = if half_at(used + 1) { (most + 0.5, used + 4) } else { (most, used + 1) };
    Some((Size::between(Amount::of(least.unwrap_or(most), unit), Amount::of(most, unit)), used))
}

/// "1h30m", "30-minute", "2-3h". Of a range that goes down, only the second end counts.
fn one_word(word: &str) -> Option<Size> {
    let word = match word.rsplit_once('-') {
        Some((number, unit)) if unit.starts_with(char::is_alphabetic) => {
            format!("{}{unit}", number.replace("-to-", "-"))
        }
        _ => word.to_owned(),
    };
    word.parse().ok().or_else(|| word.split_once('-')?.1.parse().ok())
}

/// Of "2-3", the upper end.
fn number(word: &str) -> Option<f64> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return NUMBERS.iter().find(|(name, _)| *name == word).map(|(_, value)| *value);
    }
    match word.split_once('/') {
        Some((top, bottom)) => Some(top.parse::<f64>().ok()? / bottom.parse::<f64>().ok()?),
        None => word.rsplit('-').next()?.replace(',', "").parse().ok(),
    }
}
