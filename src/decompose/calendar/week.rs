//! Working days and hours: "we work Mon-Thu, 10-6", "weekends too", "no work on Fridays".

use jiff::civil::{Time, Weekday as Day};

use super::line::{Word, has, is_at};
use crate::decompose::date;
use crate::decompose::tagger::WordClass;
use crate::plan::{Weekday, WorkingHours};

/// The words of a statement about the week, beside its days and times.
pub const WORDS: &str = "i our work works working hours days day week weekend weekends weekdays open closed shut off too \
                         as well including included incl no not don't do never nobody from to until till through thru \
                         between every daily per am pm can normal usual core business except";
const DAYS: [Weekday; 7] =
    [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri, Weekday::Sat, Weekday::Sun];
const RANGE: &str = "- to until till through thru";

fn weekday(word: &Word) -> Option<Day> {
    date::weekday(&word.lower).or_else(|| date::weekday(word.lower.strip_suffix('s')?))
}

pub fn is_weekday(word: &Word) -> bool {
    weekday(word).is_some() || word.is("weekend weekends weekdays")
}

pub fn is_time_or_weekday(word: &Word) -> bool {
    is_weekday(word) || time(word).is_some() || word.number().is_some()
}

/// Whether the words speak of every week, and not of one day.
pub fn is_weekly(words: &[Word]) -> bool {
    let named = words.iter().filter(|word| is_weekday(word));
    let is_habit = has(words, "work works working days every only") && !has(words, "off not no");
    words.iter().all(|word| !word.is_day() || is_weekday(word))
        && (named.clone().any(|word| !word.is_day())
            || named.count() > usize::from(!has(words, "too also every")) && is_habit)
}

pub fn is_stated(words: &[Word], is_implied: bool) -> bool {
    let says_work = has(words, "work works working open") && words[0].number().is_none() || is_implied;
    // "Office hours: Tuesday 2-4" is when someone can be seen.
    let has_hours = hours(words).is_some_and(|(from, until)| says_work || until - from > 4 * 60);
    let weekdays = words.iter().filter(|word| is_weekday(word)).count();
    let is_one_visit = weekdays == 1 && hours(words).is_some() && !has(words, "weekdays weekends");
    words.iter().all(|word| !word.is_day() || is_weekday(word))
        && !is_one_visit
        && (has_hours && (says_work || is_at(words, 0, "hours office core business our") || weekdays > 1)
            || is_weekly(words) && (says_work || has(words, "days closed shut off too well no included including"))
            || is_implied && weekdays > 1
            || matches!(words, [_, dash, day, week] if dash.is("-") && day.is("day") && week.is("week"))
            || says_work
                && (count(words, "day days").is_some() && has(words, "week")
                    || count(words, "hours").is_some() && has(words, "day daily"))
            || says_work && has(words, "every") && has(words, "day"))
}

/// The number before a unit: the 3 of "3 days" and of "3-day".
pub fn count(words: &[Word], units: &str) -> Option<f64> {
    (0..words.len()).find_map(|at| {
        words[at].number().filter(|_| is_at(words, at + 1 + usize::from(is_at(words, at + 1, "-")), units))
    })
}

/// The working days once these words apply to `usual`. `None` if they name no day.
pub fn days(words: &[Word], usual: &[Weekday]) -> Option<Vec<Weekday>> {
    let place = |day: Day| day.to_monday_zero_offset() as usize;
    let (mut named, mut excepted) = ([false; 7], [false; 7]);
    for (at, word) in words.iter().enumerate() {
        let days = if has(&words[..at], "except") { &mut excepted } else { &mut named };
        match weekday(word) {
            Some(last) => {
                let first = words
                    .get(at.wrapping_sub(2))
                    .filter(|_| is_at(words, at - 1, RANGE))
                    .and_then(weekday)
                    .unwrap_or(last);
                first.cycle_forward().take(1 + first.until(last) as usize).for_each(|day| days[place(day)] = true);
            }
            None if word.is("weekend weekends") => days[5..].fill(true),
            None if word.is("weekdays") => days[..5].fill(true),
            None if word.is("every") && is_at(words, at + 1, "day") => days.fill(true),
            None => {}
        }
    }
    if let Some(count @ 1.0..=7.0) = count(words, "day days").filter(|_| has(words, "week") && !named.contains(&true)) {
        named[..count as usize].fill(true);
    }
    let is_ruled_out = has(words, "no not don't doesn't never nobody off closed shut");
    let is_added =
        has(words, "too also well including included incl") || named[..5] == [false; 5] && !has(words, "only");
    let works = |at: usize| match usual.contains(&DAYS[at]) {
        is_usual if is_ruled_out => is_usual && !named[at],
        is_usual => (named[at] || is_usual && is_added) && !excepted[at],
    };
    named.contains(&true).then(|| (0..7).filter(|&at| works(at)).map(|at| DAYS[at]).collect())
}

pub fn usual_days() -> Vec<Weekday> {
    DAYS[..5].to_vec()
}

/// "9", "9:30", "9.30am" or "6pm", as minutes after midnight.
fn time(word: &Word) -> Option<i16> {
    let digits = word.lower.trim_end_matches("am").trim_end_matches("pm");
    let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "00"));
    let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok().filter(|_| minute.len() == 2)?);
    let afternoon = if word.lower.ends_with("pm") && hour < 12 { 12 } else { 0 };
    (hour <= 24 && minute < 60).then(|| 60 * i16::from(hour + afternoon) + i16::from(minute))
}

/// The two times of "10-6" or "9am to 5:30pm", in minutes after midnight.
pub fn hours(words: &[Word]) -> Option<(i16, i16)> {
    let clock = |at: usize| {
        let minutes = time(words.get(at)?)?;
        let is_pm = is_at(words, at + 1, "pm") && minutes < 12 * 60;
        Some((minutes + if is_pm { 12 * 60 } else { 0 }, at + 1 + usize::from(is_at(words, at + 1, "am pm"))))
    };
    (0..words.len()).find_map(|at| {
        let (from, joiner) = clock(at).filter(|&(_, next)| is_at(words, next, RANGE) || is_at(words, next, "and"))?;
        let (until, next) = clock(joiner + 1)?;
        let is_length =
            words.get(next).is_some_and(|word| word.has_class(WordClass::Unit) || word.is("working work business"));
        let is_afternoon = until <= from && until < 12 * 60 && !words[next - 1].lower.ends_with("am");
        (!is_length).then_some((from, until + if is_afternoon { 12 * 60 } else { 0 }))
    })
}

/// `None` for hours that do not lie within one day.
pub fn working_hours(from: i16, until: i16) -> Option<WorkingHours> {
    let time = |minutes: i16| Time::new((minutes / 60).try_into().ok()?, (minutes % 60) as i8, 0, 0).ok();
    Some(WorkingHours { from: time(from)?, until: time(until)? }).filter(|_| from < until)
}
