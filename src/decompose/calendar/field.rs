//! Days that are typed into a field of their own, in the words that a text would use for an absence.

use jiff::civil::Date;

use super::dates::Dates;
use super::questions::Questions;
use super::statement::Statement;
use super::topic::{Proviso, Topic};
use super::{line, settings};
use crate::plan::{DateRange, Draft};

/// "8-12 March" or "next week". What would be a question about a text is an error here.
pub fn days(words: &str, today: Date) -> Result<Vec<DateRange>, String> {
    let lines = line::lines(words);
    let no_days = || format!("\"{}\" names no days", crate::text::clip(words, 60));
    let [line] = &lines[..] else { return Err(no_days()) };
    if !line.words.iter().any(line::Word::is_day) {
        return Err(no_days());
    }
    let (topic, place) = (Topic::Absence, 0..line.words.len());
    let statement =
        Statement { topic, names: Vec::new(), words: &line.words, proviso: Proviso::None, line, place, is_bare: false };
    let mut questions = Questions::new(words, &Draft::default());
    let days = settings::periods(&statement, Dates::of(&lines, &[], today), &mut questions);
    questions.issues.into_iter().next().map_or(Ok(days), |question| Err(question.message))
}
