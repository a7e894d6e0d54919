//! Reads a date as people write one: "2027-03-05", "5 March", "Mar 5th", "next Friday", "end of April", "25/3".

use jiff::civil::{Date, Weekday};
use jiff::{Span, ToSpan};

/// Words that change nothing about which day is meant.
const FILLERS: [&str; 11] =
    ["the", "of", "on", "this", "coming", "morning", "noon", "afternoon", "evening", "night", "at"];
/// A date without a year is the next such day, unless one has passed within this many days.
const RECENT_DAYS: i32 = 60;

/// The number of the month that a lower-case word names.
pub fn month(word: &str) -> Option<i8> {
    Some(match word {
        "jan" | "january" => 1,
        "feb" | "february" => 2,
        "mar" | "march" => 3,
        "apr" | "april" => 4,
        "may" => 5,
        "jun" | "june" => 6,
        "jul" | "july" => 7,
        "aug" | "august" => 8,
        "sep" | "sept" | "september" => 9,
        "oct" | "october" => 10,
        "nov" | "november" => 11,
        "dec" | "december" => 12,
        _ => return None,
    })
}

pub fn weekday(word: &str) -> Option<Weekday> {
    Some(match word {
        "mon" | "monday" => Weekday::Monday,
        "tue" | "tues" | "tuesday" => Weekday::Tuesday,
        "wed" | "weds" | "wednesday" => Weekday::Wednesday,
        "thu" | "thur" | "thurs" | "thursday" => Weekday::Thursday,
        "fri" | "friday" => Weekday::Friday,
        "sat" | "saturday" => Weekday::Saturday,
        "sun" | "sunday" => Weekday::Sunday,
        _ => return None,
    })
}

/// What `grammar.toml` lists in place of a name that can only be a weekday's or a month's.
pub fn grammar_entry(word: &str) -> Option<&'static str> {
    match word {
        _ if word.len() > 5 && weekday(word).is_some() => Some("<weekday>"),
        _ if word.len() > 3 && word != "march" && month(word).is_some() => Some("<month>"),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    #[error("it is not a date")]
    NotADate,
    #[error("it could be day-first or month-first")]
    Ambiguous,
}

/// How a text writes dates in numbers, such as 3/4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DayOrder {
    DayFirst,
    MonthFirst,
}

impl DayOrder {
    /// The order that these dates of one text agree on, if any of them shows it.
    pub fn of<'a>(dates: impl IntoIterator<Item = &'a str>, today: Date) -> Option<Self> {
        let fits = |words, order| parse_in_order(words, today, order).is_ok();
        let mut shown =
            dates.into_iter().filter_map(|words| match (fits(words, Self::DayFirst), fits(words, Self::MonthFirst)) {
                (true, false) => Some(Self::DayFirst),
                (false, true) => Some(Self::MonthFirst),
                _ => None,
            });
        shown.next().filter(|&first| shown.all(|order| order == first))
    }
}

/// `words` are the date alone, without "by" or "due".
pub fn parse(words: &str, today: Date) -> Result<Date, DateError> {
    match [DayOrder::DayFirst, DayOrder::MonthFirst].map(|order| parse_in_order(words, today, order)) {
        [Ok(one), Ok(other)] if one != other => Err(DateError::Ambiguous),
        [one, other] => one.or(other),
    }
}

pub fn parse_in_order(words: &str, today: Date, order: DayOrder) -> Result<Date, DateError> {
    let words = words.to_lowercase();
    let is_time = |word: &&str| {
        let hour = word.strip_suffix("am").or(word.strip_suffix("pm")).unwrap_or(word);
        word.split(':').all(|part| part.len() <= 4)
            && (word.contains(':') || hour != *word)
            && hour.chars().all(|c| c.is_ascii_digit() || c == ':')
    };
    let parts = words.split([' ', '\u{a0}', ',']).filter(|word| !is_time(word)).flat_map(|word| {
        // The time of "2027-03-05t09:00".
        let day = word.split_once('t').filter(|(day, time)| day.len() == 10 && time.contains(':'));
        day.map_or(word, |(day, _)| day).split(['/', '-', '.'])
    });
    let mut parts: Vec<Part> = parts.filter(|part| !part.is_empty() && !FILLERS.contains(part)).map(Part::of).collect();
    // "Friday 5 March" says the day twice, and "EOD Friday" adds only a time.
    if let [Part::Weekday(_), Part::Number(_) | Part::Month(_) | Part::Ordinal(_), ..]
    | [Part::Word("eod" | "cob"), _, ..] = parts[..]
    {
        parts.remove(0);
    } else if let [_, .., Part::Word("eod" | "cob")] = parts[..] {
        parts.pop();
    }
    on_the_calendar(&parts, today, order).or_else(|| from_today(&parts, today)).ok_or(DateError::NotADate)
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Number(i16),
    /// "5th"
    Ordinal(i16),
    Month(i16),
    Weekday(Weekday),
    Word(&'a str),
}

impl<'a> Part<'a> {
    fn of(word: &'a str) -> Self {
        let digits = |word: &str| word.parse().ok().filter(|_| !word.starts_with('+'));
        let ordinal = || ["st", "nd", "rd", "th"].iter().find_map(|ending| digits(word.strip_suffix(ending)?));
        digits(word)
            .map(Self::Number)
            .or_else(|| ordinal().map(Self::Ordinal))
            .or_else(|| month(word).map(|month| Self::Month(month.into())))
            .or_else(|| weekday(word).map(Self::Weekday))
            .unwrap_or(Self::Word(word))
    }
}

fn on_the_calendar(parts: &[Part], today: Date, order: DayOrder) -> Option<Date> {
    use Part::{Month, Number, Ordinal, Word};
    let (month, day, rest) = match *parts {
        [Number(year @ 1000..), Number(month) | Month(month), Number(day)] => return date(year, month, day),
        [Number(day) | Ordinal(day), Month(month), ref rest @ ..]
        | [Month(month), Number(day @ ..=31) | Ordinal(day), ref rest @ ..] => (month, day, rest),
        [Number(day), Number(month), ref rest @ ..] if order == DayOrder::DayFirst => (month, day, rest),
        [Number(month), Number(day), ref rest @ ..] => (month, day, rest),
        [Word("start" | "beginning"), Month(month), ref rest @ ..] => (month, 1, rest),
        [Word("mid" | "middle"), Month(month), ref rest @ ..] => (month, 15, rest),
        [Word("end"), Month(_), ..] => {
            let middle: Vec<Part> = [Word("mid")].into_iter().chain(parts[1..].iter().copied()).collect();
            return on_the_calendar(&middle, today, order).map(Date::last_of_month);
        }
        [Ordinal(day)] => {
            let months = (0..3).filter_map(|ahead| today.first_of_month().checked_add(ahead.months()).ok());
            return months.filter_map(|month| date(month.year(), month.month().into(), day)).find(|&day| day >= today);
        }
        _ => return None,
    };
    match *rest {
        [] => {
            let earliest = today.saturating_sub(RECENT_DAYS.days());
            (earliest.year()..earliest.year() + 5)
                .filter_map(|year| date(year, month, day))
                .find(|&day| day >= earliest)
        }
        [Number(year @ ..=99)] => date(2000 + year, month, day),
        [Number(year @ 1000..)] => date(year, month, day),
        _ => None,
    }
}

fn date(year: i16, month: i16, day: i16) -> Option<Date> {
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

fn from_today(parts: &[Part], today: Date) -> Option<Date> {
    use Part::{Number, Word};
    let in_week = |weeks: i8, day: Weekday| {
        today
            .checked_add((7 * weeks + day.to_monday_zero_offset() - today.weekday().to_monday_zero_offset()).days())
            .ok()
    };
    let coming = |day| today.yesterday().ok()?.nth_weekday(1, day).ok();
    match *parts {
        [Word("today" | "tonight" | "eod" | "cob")] | [Word("end"), Word("day" | "today")] => Some(today),
        [Word("tomorrow" | "tmrw" | "tmr" | "tmw" | "tomoz" | "2moro")] => today.tomorrow().ok(),
        [Part::Weekday(day)] | [Word("end"), Word("day"), Part::Weekday(day)] => coming(day),
        [Word("next"), Part::Weekday(day)] | [Part::Weekday(day), Word("next"), Word("week")] => in_week(1, day),
        [Word("eow" | "week")] | [Word("end"), Word("week")] => coming(Weekday::Friday),
        [Word("end"), Word("next"), Word("week")] => in_week(1, Weekday::Friday),
        [Word("next"), Word("week")] => in_week(1, Weekday::Monday),
        [Word("eom")] | [Word("end"), Word("month")] | [Word("month"), Word("end")] => Some(today.last_of_month()),
        [Word("next"), Word("month")] => today.last_of_month().tomorrow().ok(),
        [Word("end"), Word("next"), Word("month")] => today.last_of_month().tomorrow().ok().map(Date::last_of_month),
        [Word("eoy")] | [Word("end"), Word("year")] | [Word("year"), Word("end")] => Some(today.last_of_year()),
        [Word("in"), Number(count), Word(unit)] => {
            let span = match unit.trim_end_matches('s') {
                "day" => Span::new().try_days(count),
                "week" => Span::new().try_weeks(count),
                "month" => Span::new().try_months(count),
                _ => return None,
            };
            today.checked_add(span.ok()?).ok()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    const WEDNESDAY: Date = date(2027, 3, 3);

    #[test]
    fn a_date_is_read_however_it_is_written() {
        let cases = [
            ("2027-03-05|2027/3/5|5 March|March 5th|the 5th of March|5-Mar-27|Fri, Mar 5, 2027|the 5th", "2027-03-05"),
            ("Friday|this fri|EOD Friday|Friday 5pm|end of the week|in 2 days|2027-03-05T09:00", "2027-03-05"),
            ("25/3|3/25|25.03.2027|3/25/27|2027-03-25 00:00:00", "2027-03-25"),
            ("today|Wednesday|EOD|3/3", "2027-03-03"),
            ("next Friday|Friday next week|end of next week", "2027-03-12"),
            ("end of April|end of next month", "2027-04-30"),
            ("20 Feb", "2027-02-20"),
            ("1 Jan", "2028-01-01"),
            ("29 Feb", "2028-02-29"),
        ];
        for (forms, day) in cases {
            for words in forms.split('|') {
                assert_eq!(parse(words, WEDNESDAY), Ok(day.parse().unwrap()), "{words}");
            }
        }
    }

    #[test]
    fn other_words_are_no_date() {
        for words in ["", "May", "5", "30 Feb", "13/13", "soon", "5 March 202", "ma 5", "3 days"] {
            assert_eq!(parse(words, WEDNESDAY), Err(DateError::NotADate), "{words}");
        }
    }

    #[test]
    fn the_other_dates_settle_the_order_of_day_and_month() {
        assert_eq!(parse("3/4", WEDNESDAY), Err(DateError::Ambiguous));
        assert_eq!(DayOrder::of(["3/4", "5 March", "25/4"], WEDNESDAY), Some(DayOrder::DayFirst));
        assert_eq!(DayOrder::of(["4/25", "25/4"], WEDNESDAY), None);
        assert_eq!(parse_in_order("3/4", WEDNESDAY, DayOrder::MonthFirst), Ok(date(2027, 3, 4)));
    }
}
