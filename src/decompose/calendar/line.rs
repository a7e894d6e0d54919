//! The lines that may speak of the calendar, as words. All the words of one day are joined into one.

use std::ops::Range;

use crate::decompose::date;
use crate::decompose::tagger::{ListMark, Page, WordClass};

/// A bare number takes its month from a date no more than this many words after it.
const FURTHEST_MONTH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Day,
    /// The "8" of "8-12 March".
    DayOfOthersMonth,
    Other(WordClass),
}

#[derive(Clone, Debug)]
pub struct Word {
    pub lower: String,
    pub bytes: Range<usize>,
    pub kind: Kind,
    pub spaced: bool,
    pub is_capitalised: bool,
    pub is_ordinary: bool,
    pub ends_sentence: bool,
}

impl Word {
    /// `list` has a space between its words.
    pub fn is(&self, list: &str) -> bool {
        let (list, word, mut start) = (list.as_bytes(), self.lower.as_bytes(), 0);
        // A plain loop, since every word meets many lists.
        while start + word.len() <= list.len() {
            let mut end = start;
            while end < list.len() && list[end] != b' ' {
                end += 1;
            }
            if end - start == word.len() && list[start..end] == *word {
                return true;
            }
            start = end + 1;
        }
        false
    }

    pub fn is_day(&self) -> bool {
        !matches!(self.kind, Kind::Other(_))
    }

    pub fn has_class(&self, class: WordClass) -> bool {
        self.kind == Kind::Other(class)
    }

    pub fn has_digits(&self) -> bool {
        self.lower.contains(|c: char| c.is_ascii_digit())
    }

    pub fn number(&self) -> Option<f64> {
        let named = (1..).zip("one two three four five six seven eight nine ten".split(' '));
        let named = || named.clone().find(|(_, name)| *name == self.lower).map(|(number, _)| number.into());
        if self.has_digits() { self.lower.replace(',', ".").parse().ok() } else { named() }
    }
}

pub fn has(words: &[Word], list: &str) -> bool {
    words.iter().any(|word| word.is(list))
}

pub fn is_at(words: &[Word], at: usize, list: &str) -> bool {
    words.get(at).is_some_and(|word| word.is(list))
}

pub struct Line {
    /// With its line break.
    pub bytes: Range<usize>,
    /// Never empty.
    pub words: Vec<Word>,
    pub mark: ListMark,
    pub is_indented: bool,
    /// No text stands before it, but for headings.
    pub is_first: bool,
    pub is_last: bool,
    pub follows_blank: bool,
    /// It names the whole plan: it is the first line, and a heading or above a list.
    pub is_title: bool,
}

impl Line {
    pub fn sentences(&self) -> impl Iterator<Item = Range<usize>> {
        let lengths = self.words.split_inclusive(|word| word.ends_sentence).map(<[Word]>::len);
        lengths.scan(0, |start, length| Some(std::mem::replace(start, *start + length)..*start))
    }
}

/// Code is left out, so that no command is ever changed.
pub fn lines(text: &str) -> Vec<Line> {
    let (mut lines, mut start, end_of_text) = (Vec::<Line>::new(), 0, text.trim_end().len());
    let (mut closer, mut is_first, mut follows_blank, mut is_under_label) = (None::<&str>, true, true, false);
    for whole in text.split_inclusive('\n') {
        let bytes = start..start + whole.len();
        start = bytes.end;
        let body = whole.trim();
        if let Some(awaited) = closer {
            let closes = if awaited == "-->" { body.contains(awaited) } else { body.starts_with(awaited) };
            closer = closer.filter(|_| !closes);
            continue;
        }
        closer = opened(body);
        if closer.is_none() && (is_under_label || may_concern_calendar(body)) && !body.starts_with(['$', '|']) {
            let page = Page::of(whole);
            let is_code = |line: &&crate::decompose::tagger::Line| line.indent >= 4 && line.mark == ListMark::None;
            if let Some(line) = page.lines.first().filter(|line| !is_code(line)) {
                let next = text[bytes.end..].trim_start();
                let is_above_list = next.starts_with(['-', '*', '•', '#']) || next.starts_with("1.");
                let words = join_days(words(&page, bytes.start));
                let is_brief = words.len() <= 4;
                is_under_label = is_brief && (is_under_label || has(&words, "team people crew staff members"));
                lines.push(Line {
                    words,
                    mark: line.mark,
                    is_indented: line.indent > 0,
                    is_first,
                    is_last: bytes.end >= end_of_text,
                    follows_blank,
                    is_title: is_first
                        && (line.mark == ListMark::Heading && text[..bytes.start].trim().is_empty()
                            || line.mark == ListMark::None && is_above_list),
                    bytes,
                });
            }
        }
        is_first &= body.is_empty() || body.starts_with('#');
        follows_blank = body.is_empty();
    }
    lines
}

/// What closes the code block or the comment that the line opens.
fn opened(line: &str) -> Option<&str> {
    if line.rsplit_once("<!--").is_some_and(|(_, rest)| !rest.contains("-->")) {
        return Some("-->");
    }
    let fence = &line[line.find("```").or_else(|| line.find("~~~"))?..];
    let (fence, rest) = fence.split_at(fence.len() - fence.trim_start_matches(&fence[..1]).len());
    (!rest.contains(fence)).then_some(fence)
}

/// A quick test, which most lines fail.
#[rustfmt::skip]
fn may_concern_calendar(line: &str) -> bool {
    let joins_numbers = |three: &[u8]| three[0].is_ascii_digit() && matches!(three[1], b'/' | b'-' | b'.' | b':') && three[2].is_ascii_digit();
    let is_keyword = |word: &str| {
        date::month(word).is_some() || date::weekday(word.strip_suffix('s').unwrap_or(word)).is_some()
            || word.len() <= 4 && word.starts_with(|c: char| c.is_ascii_digit()) && matches!(&word[word.len().saturating_sub(2)..], "st" | "nd" | "rd" | "th" | "am" | "pm")
            || matches!(word, "today" | "tonight" | "tomorrow" | "tmrw" | "eod" | "eow" | "eom" | "week" | "month" | "year"
                | "weekend" | "weekends" | "weekdays" | "time" | "fte" | "mornings" | "afternoons" | "work" | "works"
                | "working" | "hours" | "team" | "people" | "crew" | "staff" | "members" | "away" | "off" | "leave" | "sick"
                | "holiday" | "holidays" | "vacation" | "vacations" | "pto" | "ooo" | "absences" | "availability"
                | "unavailable" | "closures" | "closed" | "deadline" | "due" | "start" | "starts" | "begin" | "begins")
    };
    line.contains('%')
        || line.as_bytes().windows(3).any(joins_numbers)
        || line.to_ascii_lowercase().split(|c: char| !c.is_ascii_alphanumeric()).any(is_keyword)
}

/// The tagger's words outside quotes, cut at hyphens, but for those of "2027-03-05" and "Mary-Jane".
fn words(page: &Page, offset: usize) -> Vec<Word> {
    let mut words = Vec::new();
    let is_quote = |word: &crate::decompose::tagger::Word| word.text.starts_with(['"', '“', '”']);
    let (last_quote, mut is_quoted) = (page.words.iter().rposition(is_quote), false);
    for (at, word) in page.words.iter().enumerate().filter(|(_, word)| !word.text.starts_with('*')) {
        is_quoted = (is_quoted ^ is_quote(word)) && Some(at) < last_quote;
        if is_quoted && !is_quote(word) {
            continue;
        }
        let is_capitalised = |text: &str| text.starts_with(char::is_uppercase);
        let is_name = |part: &str| is_capitalised(part) && WordClass::of(&part.to_lowercase()) == WordClass::Unknown;
        let is_whole = word.class.is_mark()
            || word.class == WordClass::Code
            || word.class == WordClass::NumericDate && word.text.matches('-').count() == 2
            || word.text.split('-').next_back().is_some_and(is_name);
        let cuts =
            word.text.match_indices(['-', '–']).filter(|_| !is_whole).flat_map(|(at, dash)| [at, at + dash.len()]);
        let mut start = 0;
        for end in cuts.chain([word.text.len()]) {
            let text = &word.text[start..end];
            let lower = text.to_lowercase().replace('’', "'").replace(['–', '—'], "-");
            let class = if text.len() == word.text.len() { word.class } else { WordClass::of(&lower) };
            words.push(Word {
                lower,
                bytes: offset + word.start + start..offset + word.start + end,
                kind: Kind::Other(class),
                spaced: word.spaced && start == 0,
                is_capitalised: is_capitalised(text),
                is_ordinary: word.is_ordinary(),
                ends_sentence: page.ends_sentence(at),
            });
            start = end;
        }
    }
    words
}

fn join_days(words: Vec<Word>) -> Vec<Word> {
    let (mut joined, mut at) = (Vec::<Word>::new(), 0);
    while at < words.len() {
        let (kind, length, month) = match day_length(&words, at) {
            Some(length) if length > 1 || !words[at].has_class(WordClass::Day) => (Kind::Day, length, None),
            whole => match (borrowed_month(&words, at, &joined), whole) {
                (Some((length, month)), _) => (Kind::DayOfOthersMonth, length, Some(month)),
                (None, Some(length)) => (Kind::Day, length, None),
                (None, None) => (words[at].kind, 1, None),
            },
        };
        let parts = &words[at..at + length];
        let lower = parts.iter().map(|word| word.lower.as_str()).chain(month.as_deref()).collect::<Vec<_>>().join(" ");
        let lower = match parts {
            [in_, count, unit] if in_.is("in") => format!("in {} {}", count.number().unwrap_or(1.0), unit.lower),
            _ => lower.replace("w / c", "week of"),
        };
        let bytes = parts[0].bytes.start..parts[length - 1].bytes.end;
        joined.push(Word { lower, bytes, kind, ..parts[0].clone() });
        at += length;
    }
    joined
}

fn is_day_number(word: &Word) -> bool {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.lower.strip_suffix(end)).unwrap_or(&word.lower);
    digits.len() <= 2 && digits.parse::<u8>().is_ok()
}

/// How many words the day at `at` has.
fn day_length(words: &[Word], at: usize) -> Option<usize> {
    let is = |offset: usize, list| is_at(words, at + offset, list);
    let before = |list| is_at(words, at.wrapping_sub(1), list);
    let is_weekday = |offset: usize| words.get(at + offset).is_some_and(|word| date::weekday(&word.lower).is_some());
    if is_weekday(0) {
        let gap = 1 + usize::from(is(1, ","));
        // "sat" and "sun" are words too, and Good Friday is not this week's.
        let is_meant = !before("good easter black cyber last every each")
            && (!is(0, "sat sun wed") || words[at].is_capitalised || before("- by on to until") || is(1, "-"));
        let next_week = usize::from(is(1, "next") && is(2, "week"));
        let dated = calendar_length(words, at + gap).filter(|&length| length > 1 || words[at + gap].lower.len() > 4);
        let is_ordinal = words.get(at + 1).is_some_and(|day| is_day_number(day) && day.number().is_none());
        let dated = dated.or((is_ordinal && borrowed_month(words, at, &[]).is_none()).then_some(1));
        return dated.map(|length| gap + length).or(is_meant.then_some(1 + 2 * next_week));
    }
    if is(0, "week") && is(1, "of commencing beginning starting") {
        return Some(2 + calendar_length(words, at + 2)?);
    }
    if is(0, "w") && is(1, "/") && is(2, "c") {
        return Some(3 + calendar_length(words, at + 3)?);
    }
    let is_count = words
        .get(at + 1)
        .is_some_and(|count| count.number().is_some_and(|count| count.fract() == 0.0) || count.is("a"));
    if is(0, "in")
        && is_count
        && is(2, "day days week weeks month months")
        && before("due start starts begin begins off")
    {
        return Some(3);
    }
    if is(0, "year month") && is(1, "end") {
        return Some(2);
    }
    if is(0, "end start beginning mid middle") {
        let gap = 1 + (1..4).take_while(|&offset| is(offset, "of the this next -")).count();
        let is_month = words.get(at + gap).is_some_and(|word| date::month(&word.lower).is_some());
        let is_phrase = is_month && (gap > 1 || !is(0, "start")) || is(0, "end") && is(gap, "week month year day");
        return (is_phrase && calendar_length(words, at + gap).is_none()).then_some(gap + 1);
    }
    let is_month = date::grammar_entry(&words[at].lower).is_some() || is(0, "march may") && words[at].is_capitalised;
    calendar_length(words, at).or(match () {
        () if is(0, "next this") && (is(1, "week month") || is_weekday(1)) => Some(2),
        () if is(0, "today tonight tomorrow tmrw tmr eod eow eom") => {
            Some(1 + usize::from(is(0, "eod") && (is_weekday(1) || is(1, "today tomorrow"))))
        }
        () if is_month && before("in of all during until from by for through") => Some(1),
        () => None,
    })
}

/// "5 March", "the 5th of March 2027", "March 5, 2027", "5/3", "2027-03-05" or "the 5th".
fn calendar_length(words: &[Word], at: usize) -> Option<usize> {
    let word = |offset: usize| words.get(at + offset);
    let is = |offset: usize, list| is_at(words, at + offset, list);
    let is_noun =
        |offset| word(offset).is_some_and(|next| matches!(next.kind, Kind::Other(class) if class.is_content()));
    // In "step 3 may start", "may" is no month.
    let is_month = |offset| {
        word(offset).is_some_and(|word| {
            date::month(&word.lower).is_some()
                && (word.lower != "may" || word.is_capitalised || !is_noun(offset + 1) && !is(offset + 1, "be not"))
        })
    };
    let is_day = |offset| word(offset).is_some_and(is_day_number);
    let with_year = |length: usize| {
        let gap = usize::from(is(length, ", -"));
        let is_year =
            word(length + gap).is_some_and(|year| year.lower.parse::<u16>().is_ok_and(|year| year / 200 == 10));
        length + if is_year { gap + 1 } else { 0 }
    };
    let the = usize::from(is(0, "the"));
    let first = word(the)?;
    let gap = |offset: usize, list| {
        offset + usize::from(is(offset, list) && (!is(offset, "-") || !words[at + offset].spaced))
    };
    if is_day(the) && is_month(gap(the + 1, "of -")) {
        return Some(with_year(gap(the + 1, "of -") + 1));
    }
    let day = gap(1, "the -");
    if is_month(0) && is_day(day) && !word(day + 1).is_some_and(|next| next.has_class(WordClass::Unit)) {
        return Some(with_year(day + 1));
    }
    let parts: Vec<&str> = first.lower.split(['/', '-', '.']).collect();
    let is_numeric = parts.iter().all(|part| part.parse::<u16>().is_ok())
        && match parts[..] {
            [day, month] => first.lower.contains('/') && day.len() <= 2 && month.len() <= 2 && !first.is("24/7 50/50"),
            [one, _, three] => one.len() == 4 || three.len() == 4 || first.lower.contains('/'),
            _ => false,
        };
    let counts = word(1)
        .is_some_and(|next| next.has_class(WordClass::Unit) || next.has_class(WordClass::Plural) || next.is("of"));
    let is_ordinal = the == 1
        && is_day(1)
        && first.number().is_none()
        && !is_noun(2)
        && borrowed_month(words, at + 1, &[]).is_none();
    (the == 0 && is_numeric && !(counts && parts.len() == 2) || is_ordinal).then_some(the + 1)
}

/// For "8" or "Mon 8" in "8-12 March" and "March 2, 8 and 9": its length, and the month and year that it shares.
fn borrowed_month(words: &[Word], at: usize, earlier: &[Word]) -> Option<(usize, String)> {
    const JOINERS: &str = "- , and & + / to until till through thru";
    let length = 1 + usize::from(date::weekday(&words.get(at)?.lower).is_some());
    words.get(at + length - 1).filter(|word| is_day_number(word))?;
    let is_passed =
        |word: &&Word| word.is(JOINERS) || word.is("the of") || is_day_number(word) || word.has_class(WordClass::Day);
    let rest = &words[at + length..];
    let passed = rest.iter().take(FURTHEST_MONTH).take_while(is_passed).count();
    let is_month = |word: &&Word| date::month(&word.lower).is_some();
    let follows_number = passed > 1 && (is_day_number(&rest[passed - 1]) || rest[passed - 1].is("of"));
    if let Some(month) = rest.get(passed).filter(is_month).filter(|_| follows_number && rest[0].is(JOINERS)) {
        let year = rest.get(passed + 1).filter(|year| year.lower.len() == 4 && year.number().is_some());
        return Some((length, year.map_or(month.lower.clone(), |year| format!("{} {}", month.lower, year.lower))));
    }
    let [.., day, joiner] = earlier else { return None };
    let mut parts = day.lower.split(' ').skip_while(|part| date::weekday(part).is_some() || *part == ",");
    let month =
        if day.kind == Kind::Day { parts.next() } else { parts.last() }.filter(|part| date::month(part).is_some())?;
    let ends = rest.first().is_none_or(|next| !next.has_class(WordClass::Unit) && !next.is("%"));
    (day.is_day() && joiner.is(JOINERS) && ends).then(|| (length, month.to_owned()))
}
