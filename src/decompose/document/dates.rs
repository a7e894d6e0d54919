//! Dates in a document's words: "by Friday", "due: 2027-03-05", "not before 5 March".

use jiff::civil::Date;

use super::facts::GROUP_LABEL;
use crate::decompose::date::{self, DateError, DayOrder};
use crate::plan::{Issue, IssueCode, Severity, Span, TaskDates};

const MOST_WORDS: usize = 5;
const SEPARATORS: [char; 7] = [' ', ',', ';', '-', '–', '—', '|'];
/// A longer cue comes before one that it starts with.
const CUES: [(Bound, &[&str]); 2] = [
    (
        Bound::Start,
        &["not before", "no earlier than", "not until", "on or after", "starting", "starts", "start date", "start"],
    ),
    (
        Bound::Due,
        &[
            "due by",
            "due date",
            "due",
            "deadline",
            "no later than",
            "on or before",
            "by",
            "before",
            "eta",
            "target date",
            "📅",
        ],
    ),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Start,
    Due,
}

/// A date as it was written.
#[derive(Clone)]
pub struct Dated {
    bound: Bound,
    words: String,
}

/// The sentence without the dates that close it or are set off in it, and all its dates.
pub fn take(sentence: &str, today: Date) -> (String, Vec<Dated>) {
    let (mut words, mut dates) = (sentence.to_owned(), Vec::new());
    let (mut at, mut is_quoted, mut is_code) = (0, false, false);
    while let Some(c) = words[at..].chars().next() {
        is_code ^= c == '`';
        is_quoted ^= !is_code && matches!(c, '"' | '“' | '”');
        let opens_word = !is_code && !is_quoted && (at == 0 || words[..at].ends_with([' ', '(', '[']));
        if opens_word && words[at..].starts_with(GROUP_LABEL) {
            break;
        }
        let Some((dated, length)) = opens_word.then(|| leading(&words[at..], today)).flatten() else {
            at += c.len_utf8();
            continue;
        };
        dates.push(dated);
        (words, at) = match without(&words[..at], &words[at + length..]) {
            Some((before, after)) => (format!("{before}{after}"), before.len()),
            None => (words, at + length),
        };
    }
    (words, dates)
}

/// The cue and the date that the words open with, and their length.
fn leading(words: &str, today: Date) -> Option<(Dated, usize)> {
    let opens = |cue: &&str| {
        words.get(..cue.len()).is_some_and(|start| start.eq_ignore_ascii_case(cue))
            && words[cue.len()..].starts_with([' ', ':'])
    };
    let (bound, cue) = CUES.iter().find_map(|&(bound, cues)| Some((bound, cues.iter().copied().find(opens)?)))?;
    let rest = words[cue.len()..].trim_start_matches([':', ' ']);
    let phrase = rest.split([')', ']', '(', ';', '|', '`']).next()?.split(" - ").next()?;
    let ends = phrase.match_indices(' ').map(|(at, _)| at).chain([phrase.len()]).take(MOST_WORDS);
    let is_date = |date: &&str| {
        let last = date.rsplit(' ').next().unwrap_or_default();
        // "by 5 March, 2 days" does not name the year 2.
        let hangs =
            ["the", "of", "on", "this", "at"].contains(&last) || last.len() < 4 && date.ends_with(&format!(", {last}"));
        // "2.4" is a version, and "group by week" names no day.
        let has_form = date.contains(|c: char| c.is_alphabetic() || c == '/') && *date != "week"
            || date.split(['-', '.']).any(|part| part.len() == 4 && part.parse::<u16>().is_ok());
        !hangs
            && has_form
            && match date::parse(date, today) {
                // "Delete the logs before 2020-01-01" sets no deadline.
                Ok(day) => cue != "before" || day >= today,
                Err(error) => error == DateError::Ambiguous,
            }
    };
    let date = ends.map(|end| phrase[..end].trim_end_matches([',', '.', ':', '!', ' '])).filter(is_date).last()?;
    Some((Dated { bound, words: date.into() }, words.len() - rest.len() + date.len()))
}

/// What is left on each side of a date. `None` where the sentence runs on through it.
fn without<'w>(before: &'w str, after: &'w str) -> Option<(&'w str, &'w str)> {
    let runs_on = after.starts_with(' ') && !after[1..].starts_with(['(', '[', '-', '–', '—', '|', '@']);
    let before = before.trim_end_matches(SEPARATORS);
    let Some(outside) = before.strip_suffix(['(', '[']) else {
        let before = before.strip_suffix(" is").or(before.strip_suffix(" are")).unwrap_or(before);
        let after = if before.is_empty() { after.trim_start_matches([' ', ',', ':']) } else { after };
        return (!runs_on).then_some((before, after));
    };
    let after = after.trim_start_matches(SEPARATORS);
    (!runs_on).then(|| after.strip_prefix([')', ']']).map_or((before, after), |after| (outside.trim_end(), after)))
}

/// Reads the dates of one document, which settle each other's order of day and month.
pub struct DateReader {
    today: Date,
    order: Option<DayOrder>,
}

impl DateReader {
    pub fn new(dates: &[&Dated], today: Date) -> Self {
        Self { today, order: DayOrder::of(dates.iter().map(|dated| &*dated.words), today) }
    }

    /// The first date of each kind counts. The questions point at `span`.
    pub fn read(&self, dates: &[Dated], span: Span) -> (TaskDates, Vec<Issue>) {
        let (mut read, mut questions) = (TaskDates::default(), Vec::new());
        for Dated { bound, words } in dates {
            let day = match self.order {
                Some(order) => date::parse_in_order(words, self.today, order),
                None => date::parse(words, self.today),
            };
            let slot = if *bound == Bound::Due { &mut read.due } else { &mut read.not_before };
            match day {
                Ok(day) => _ = slot.get_or_insert(day),
                Err(_) => {
                    let message = format!("\"{words}\" could be day-first or month-first");
                    let issue = Issue::new(Severity::Warning, IssueCode::TextNotUsed, message).at(span);
                    questions.push(issue.suggest("Which day is meant? Write the month's name."));
                }
            }
        }
        (read, questions)
    }
}
