//! The dates beside tasks that their reader left, and questions about those that no task or setting holds.

use std::collections::HashSet;
use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;

use super::dates::Dates;
use super::line::{Kind, Line, Word, has, is_at};
use super::questions::Questions;
use super::statement::Statement;
use super::topic::Topic;
use super::week;
use crate::decompose::tagger::WordClass;
use crate::plan::{Draft, Origin, Span, Task};

/// The words this near a date say what it is the date of.
const NEAR: usize = 6;
const LONGEST_TITLE: usize = 24;
/// With one of these, "on Friday" says when something else happens: "book a table on Friday".
const ARRANGES: &str = "book reserve schedule arrange plan organise organize find search check get cancel move invite \
                        order buy for about that which meeting was were";
const CALENDAR_WORDS: &str = "away leave holiday holidays vacation pto ooo sick unavailable off deadline \
                              start starts starting begin begins kickoff kick freeze";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bound {
    Due,
    NotBefore,
    After,
    /// "on Friday", which may also be when something else happens.
    On,
}

/// What the words before a date make of it.
fn bound(lead: &[Word]) -> Option<Bound> {
    let skipped = lead.iter().rev().take_while(|word| word.is("the : is date at noon midday")).count();
    let (cue, rest) = lead[..lead.len() - skipped].split_last()?;
    let clause = rest.rsplit(|word| word.is(", ; (")).next().unwrap_or_default();
    let is_denied = clause.iter().any(|word| word.has_class(WordClass::Negation)) || has(clause, "wait hold");
    Some(match cue.lower.as_str() {
        "than" if is_at(rest, rest.len().wrapping_sub(1), "later") => Bound::Due,
        "than" if is_at(rest, rest.len().wrapping_sub(1), "earlier sooner") => Bound::NotBefore,
        "before" | "until" | "till" if is_denied => Bound::NotBefore,
        "by" | "before" | "due" | "deadline" => Bound::Due,
        "on" if is_at(rest, rest.len().wrapping_sub(1), "due") => Bound::Due,
        "start" | "starts" | "starting" | "earliest" | "beginning" => Bound::NotBefore,
        "from" | "on" if clause.last().is_some_and(|word| word.is("start starts starting only")) => Bound::NotBefore,
        "from" if clause.is_empty() => Bound::NotBefore,
        "after" if !is_denied => Bound::After,
        "on" if !is_denied && !has(clause, "before after until") => Bound::On,
        _ => return None,
    })
}

struct Dater<'d> {
    tasks: &'d mut [Task],
    /// The span and the index of each stated task, in written order.
    places: Vec<(Span, usize)>,
    /// The dates that the reader gave to tasks.
    given: HashSet<Date>,
    dates: Dates,
}

/// Whether the text names a date that is still to come.
pub fn date(
    lines: &[Line],
    statements: &[Statement],
    dates: Dates,
    draft: &mut Draft,
    questions: &mut Questions,
) -> bool {
    if lines.is_empty() {
        return false;
    }
    let stated = draft.tasks.iter().enumerate().filter(|(_, task)| task.origin == Origin::Stated);
    let mut places: Vec<(Span, usize)> = stated.filter_map(|(at, task)| Some((task.span?, at))).collect();
    places.sort_by_key(|(span, _)| span.0);
    let given = draft.tasks.iter().flat_map(|task| [task.dates.due, task.dates.not_before]).flatten().collect();
    let owners: HashSet<String> =
        draft.tasks.iter().filter_map(|task| Some(task.owner.as_ref()?.to_lowercase())).collect();
    on_day_of_deadline(statements, draft);
    let mut dater = Dater { tasks: &mut draft.tasks, places, given, dates };
    let taken: HashSet<usize> = statements.iter().flat_map(Statement::whole).map(|word| word.bytes.start).collect();
    let mut names_date = false;
    for (line, sentence) in lines.iter().flat_map(|line| line.sentences().map(move |sentence| (line, sentence))) {
        let words = &line.words[sentence];
        let is_about_calendar = has(words, CALENDAR_WORDS) && !has(words, "was were");
        for (at, word) in words.iter().enumerate().filter(|(_, word)| !taken.contains(&word.bytes.start)) {
            if word.is_day() && (is_quoted(words, at) || forbids_command(&words[..at])) {
                continue;
            }
            if let Some(limit) = weekly_limit(words, at) {
                let question = "Does it matter? If so, give the task a date before which it must not start.";
                questions.ask(&words[limit], "is a limit that pde cannot keep", question);
            } else if word.is("%") && is_at(words, 1, "is will 's works") && owners.contains(&words[0].lower) {
                let question = "How much do they work on this plan? Write it as in \"Kim works 50%\".";
                questions.ask(&words[..=at], "changes nobody's hours", question);
            } else if word.kind == Kind::Day {
                names_date |= dater.day(words, at, is_about_calendar, questions);
            }
        }
    }
    names_date
}

/// With "Launch: 1 March", a task "on launch day" is on that day.
fn on_day_of_deadline(statements: &[Statement], draft: &mut Draft) {
    let deadlines = statements.iter().filter(|statement| statement.topic == Topic::Deadline);
    for event in deadlines.flat_map(|deadline| deadline.words).filter(|word| word.is("launch release opening handover"))
    {
        let phrase = format!(" on {} day", event.lower);
        for task in draft.tasks.iter_mut().filter(|task| task.title.to_lowercase().contains(&phrase)) {
            task.dates.not_before = task.dates.not_before.or(draft.settings.due);
        }
    }
}

/// "Do not run `x` until tomorrow" gives no task, so its day is nobody's.
fn forbids_command(words: &[Word]) -> bool {
    let is_ban = |three: &[Word]| {
        three[0].has_class(WordClass::Negation) && three[1].is("run") && three[2].has_class(WordClass::Code)
    };
    words[words.len().saturating_sub(LONGEST_TITLE)..].windows(3).any(is_ban)
}

/// A date in quotation marks is part of what is written or said.
fn is_quoted(words: &[Word], at: usize) -> bool {
    let marks = |words: &[Word]| words.iter().map(|word| word.lower.matches(['"', '“', '”']).count()).sum::<usize>();
    marks(&words[at.saturating_sub(LONGEST_TITLE)..at]) % 2 == 1
        && marks(&words[at..words.len().min(at + LONGEST_TITLE)]) > 0
}

/// "not on a Friday", "no deploys at weekends" or "only on Tuesdays", which ends at `at`.
fn weekly_limit(words: &[Word], at: usize) -> Option<Range<usize>> {
    let (day, lead) = (&words[at], &words[at.saturating_sub(NEAR)..at]);
    if !week::is_weekday(day) || has(&lead[lead.len().saturating_sub(1)..], "by before until till than after") {
        return None;
    }
    let lead = lead.rsplit(|word| word.is(", ; ( :")).next()?;
    let is_any = !day.is_day() || is_at(lead, lead.len().wrapping_sub(1), "a on");
    let limits = |word: &Word| {
        word.has_class(WordClass::Negation) || word.is("avoid except") || word.is("only") && !day.is_day()
    };
    match lead.iter().rposition(limits).filter(|_| is_any) {
        Some(start) => Some(at - lead.len() + start..at + 1),
        None => (!day.is_day() && is_at(words, at + 1, "only")).then_some(at..at + 2),
    }
}

impl Dater<'_> {
    /// Whether it makes the plan dated.
    fn day(&mut self, words: &[Word], at: usize, is_about_calendar: bool, questions: &mut Questions) -> bool {
        let (day, lead) = (&words[at], &words[at.saturating_sub(NEAR)..at]);
        let (task, date) = (self.task_of(words, at), self.dates.day(&day.lower));
        let is_past = date.is_ok_and(|date| date < self.dates.start.min(self.dates.today));
        let is_arranged = |task: usize| {
            self.tasks[task]
                .title
                .split(' ')
                .take(LONGEST_TITLE)
                .any(|word| ARRANGES.split(' ').any(|verb| word.eq_ignore_ascii_case(verb)))
        };
        let is_after_title = |task: usize| self.tasks[task].span.is_some_and(|span| span.0 < day.bytes.start);
        // In "move on 19 March" the verb has no object that the day could belong to.
        let is_bare_verb = |task: usize| {
            lead.len() >= 2 && self.tasks[task].span.is_some_and(|span| span.0 == lead[lead.len() - 2].bytes.start)
        };
        let is_set_off =
            lead.len() < 2 || lead[lead.len() - 2].is(", ; ( - then and") || task.is_some_and(is_bare_verb);
        let bound = bound(lead).filter(|&bound| {
            bound != Bound::On || task.is_some_and(|task| is_set_off || is_after_title(task) && !is_arranged(task))
        });
        // "Move day is 19 March"
        let is_named_day = is_at(lead, lead.len().wrapping_sub(1), "is") && !has(lead, ", ; ( that and if when");
        let bound = bound.or((is_named_day && task.is_some_and(is_after_title)).then_some(Bound::On));
        if date.is_ok_and(|date| self.given.contains(&date)) {
            // What is on a day does not happen before it.
            let is_event = bound == Some(Bound::On);
            let own = task.map(|task| &mut self.tasks[task].dates).filter(|dates| is_event && dates.due == date.ok());
            own.into_iter().for_each(|dates| dates.not_before = dates.not_before.or(dates.due));
            return questions.day(self.dates, day).is_some();
        }
        if is_past && !(task.is_some() && has(&lead[lead.len().saturating_sub(2)..], "by due deadline")) {
            return false;
        }
        let Some((task, bound)) = task.zip(bound) else {
            // "3/4" with nothing round it may be a fraction.
            let is_plain = day.has_digits() && day.lower.len() > 5 && !day.lower.starts_with("in ");
            // A date in a title or a header says when the text was written.
            let is_told = is_plain
                && !has(lead, "meeting minutes sync date sent updated was were")
                && has(lead, "on from until till is to");
            let is_unused =
                task.is_none() && (bound.is_some() || is_about_calendar || is_told) && date != Ok(self.dates.today);
            let is_known = (is_plain && task.is_some() || is_unused) && questions.day(self.dates, day).is_some();
            if is_known && is_unused {
                let question = "What happens then? Write it beside its task, or as in \"Kim is away 8-12 March\".";
                questions.ask(&words[at..=at], "is a date that went into no task", question);
            }
            return is_known;
        };
        let Some(date) = questions.day(self.dates, day) else { return true };
        let dates = &mut self.tasks[task].dates;
        let slot = if bound == Bound::Due { &mut dates.due } else { &mut dates.not_before };
        let date = if bound == Bound::After { date.saturating_add(1.day()) } else { date };
        if *slot.get_or_insert(date) != date {
            questions.ask(&words[at..=at], "is a second date for one task", "Which date holds?");
        }
        true
    }

    /// The task that holds the word at `at`, or stands beside it in its sentence, or has it as a field: "Due: Friday".
    fn task_of(&self, words: &[Word], at: usize) -> Option<usize> {
        let (start, end) = (words[0].bytes.start, words[words.len() - 1].bytes.end);
        let next = self.places.partition_point(|(span, _)| span.0 <= words[at].bytes.start);
        let previous = next.checked_sub(1).map(|previous| self.places[previous]);
        let next = self.places.get(next).copied().filter(|(span, _)| span.0 < end);
        let is_inside = previous.is_some_and(|(span, _)| span.1 > words[at].bytes.start);
        let opens_next = has(&words[at.saturating_sub(3)..at], "then and ;") && !is_inside;
        let is_field = at <= 4
            && words.len() <= at + 2
            && has(&words[..at], "due deadline start starts by before")
            && words[..at].iter().all(|word| {
                word.is("due deadline start starts by before not date the it this is 's must be done ready needed on :")
            });
        let own = previous.filter(|(span, _)| span.1 > start || is_field);
        if opens_next { next.or(own) } else { own.or(next) }.map(|(_, task)| task)
    }
}
