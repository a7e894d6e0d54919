//! A size that the tagger marked, as a length of time.

use crate::decompose::duration;
use crate::decompose::lexicon::Lexicon;
use crate::decompose::token::tokens;
use crate::plan::Size;

/// `None` for words that are no length of time, such as "3 pts" or "two sprints".
pub fn parse(lexicon: &Lexicon, written: &str) -> Option<Size> {
    let lower = written.to_lowercase().replace(['–', '—'], "-").replace('½', ".5").replace("half-", "half ");
    let words: Vec<String> = lower.split(|c: char| c.is_whitespace() || "~+'’".contains(c)).map(plainly).collect();
    let plain = words
        .join(" ")
        .trim_start_matches("to ")
        .replace("a 2 weeks", "2 weeks")
        .replace("an half", "half")
        .replace("a half a", "half a");
    let plain = match plain.trim() {
        bare if bare.starts_with("couple")
            || bare.starts_with("few")
            || matches!(bare, "hour" | "day" | "week" | "month") =>
        {
            format!("a {bare}")
        }
        half if half.starts_with(".5") => format!("0{half}"),
        other => other.to_owned(),
    };
    let words = tokens(lexicon, &plain, 0..plain.len());
    let (size, used) = duration::leading(&words)?;
    // A number that is left over would change the size: "2 days to 3 weeks", "3 days x 4".
    words[used..].iter().all(|word| !word.text.contains(|c: char| c.is_ascii_digit())).then_some(size)
}

/// A word as `duration` knows it, or "" for one that says nothing of the length.
fn plainly(word: &str) -> String {
    let word = word.trim_end_matches("ish").trim_end_matches('-');
    let (number, unit) = word.split_at(word.rfind(|c: char| c.is_ascii_digit()).map_or(0, |last| last + 1));
    let unit = match unit {
        "fortnight" if number.is_empty() => "2 weeks",
        "morning" | "afternoon" if number.is_empty() => "half a day",
        "mth" | "mths" | "mos" => "months",
        "dy" | "dys" | "wd" | "person-days" | "man-days" => "days",
        "another" if number.is_empty() => "a",
        "about" | "approx" | "good" | "further" | "solid" | "whole" | "extra" | "calendar" | "clear" => "",
        _ => unit,
    };
    // "1,5 hours" has a decimal comma, and "1,500 hours" does not.
    let is_decimal = number.rsplit_once(',').is_some_and(|(_, digits)| digits.len() < 3);
    format!("{}{unit}", if is_decimal { number.replace(',', ".") } else { number.into() })
}
