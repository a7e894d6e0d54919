//! What a clause says of the calendar. It has a topic only if every one of its words belongs to that topic, so that
//! "we start on Monday" has one and "start the server on Monday" has none.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::line::{Kind, Word, has, is_at};
use super::week;
use crate::decompose::tagger::WordClass;

const GRAMMAR: &str = "the a an is are will be 's 're 'll 'm am on of at and : - ( ) , & + = . / also please note fyi nb \
                       reminder that in for has have now only just both all";
/// Words that show that the whole plan is meant.
const PLAN: &str = "we project plan everything everyone everybody team office offices company whole overall final";

const START: &str = "start starts starting begin begins beginning kickoff kick kicks kicking commence commences";
const START_WORDS: &str = "i work sprint date day off from to can planned going officially want 'd like let not can't \
                           cannot until before earliest";
const GOAL: &str = "live launch launched launches launching ship shipped ships open opens opening release released done \
                    finish finished finishes complete completed completion ready deliver delivered delivery handover \
                    end ends target out over";
const DEADLINE_WORDS: &str = "i work thing it this must should need needs got to by before no not later than date hard go \
                              going want aim aiming latest get our";
const CLOSED: &str = "closed shut closure closures shutdown holiday holidays break";
const PLACE: &str = "shop site school lab workshop studio building factory";
const CLOSURE_WORDS: &str = "our public bank national day days off away no nobody work works working non down offsite over \
                             easter christmas xmas good new year there";
const PERIOD_WORDS: &str = "from to until till til through thru between .. inclusive incl starting rest whole";
const AWAY: &str = "away leave holiday holidays hols vacation vacations pto ooo sick absent absence absences unavailable \
                    travelling traveling sabbatical";
const ABSENCE_WORDS: &str = "i off out back returns returning office annual parental maternity paternity not isn't won't \
                             can't available around here work working day days week weeks taking takes going goes \
                             gone then again but joins join joining time conference course training";
const SHARE: &str = "% fte half part mornings afternoons";
const SHARE_WORDS: &str = "i time full works work working available this project capacity about roughly allocated here us \
                           with to can give do does days day hours per week each not doesn't don't off never";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Start,
    Deadline,
    Closure,
    Week,
    Absence,
    Share,
    Roster,
    /// It only announces what follows: "Holidays:".
    Label,
}

/// What must also hold, where the words could mean something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proviso {
    None,
    /// "Kim 60%" is about a person, and "uptime 99%" is not.
    KnownPeople,
    /// "Launch by 3 May" is the task, if there is no other.
    OtherTasks,
}

/// What the clause or the label before a clause was about, which it need not repeat.
#[derive(Clone)]
pub struct Context {
    pub topic: Topic,
    pub names: Vec<String>,
}

pub struct Reading<'l> {
    pub topic: Topic,
    /// In lower case.
    pub names: Vec<String>,
    /// Those after the names, less a reason at the end.
    pub words: &'l [Word],
    pub proviso: Proviso,
    /// It does not say what it is about, so it may be about a task beside it: "due Friday".
    pub is_bare: bool,
}

fn only(words: &[Word], lists: &[&str], is_also: fn(&Word) -> bool) -> bool {
    words
        .iter()
        .all(|word| word.is_day() || is_also(word) || word.is(GRAMMAR) || lists.iter().any(|list| word.is(list)))
}

/// Whether the word could give a clause its topic. Few can, so this spares most clauses the tests below.
pub fn is_cue(word: &Word) -> bool {
    const OTHERS: &str = "deadline due until off out back conference available isn't won't not joins join joining work works \
                          working hours days day timeline runs run project sprint full team people crew staff members \
                          availability note fyi nb reminder calendar dates";
    static CUES: LazyLock<HashSet<&str>> =
        LazyLock::new(|| [START, GOAL, CLOSED, AWAY, SHARE, OTHERS].iter().flat_map(|list| list.split(' ')).collect());
    CUES.contains(word.lower.as_str()) || week::is_weekday(word)
}

/// The topic of what follows a label such as "Team" or "Public holidays".
pub fn of_label(words: &[Word]) -> Option<Topic> {
    let is = |cues, others| {
        has(words, cues) && words.iter().all(|word| word.is(cues) || word.is(others) || word.is("the our :"))
    };
    match () {
        () if is("team people crew staff members", "project core we 're are a of two three four five six") => {
            Some(Topic::Roster)
        }
        () if is("note fyi nb reminder calendar dates", "key") => Some(Topic::Label),
        () if is(CLOSED, "public bank office company and") => Some(Topic::Closure),
        () if is(AWAY, "planned annual and") || is("off availability", "time days team") => Some(Topic::Absence),
        () => None,
    }
}

pub fn of_clause<'l>(clause: &'l [Word], context: Option<&Context>) -> Option<Reading<'l>> {
    let (implied, words) = (context.map(|context| context.topic), without_reason(clause));
    let (names, length) = names(words);
    let has_rare_name = words[..length].iter().any(|word| !word.is_ordinary || word.is("@"));
    let is_listed = has(&words[..length], ",") && !has(words, "are both all work have");
    let said = &words[length..];
    if !names.is_empty() && said.is_empty() {
        let proviso = if has_rare_name { Proviso::None } else { Proviso::KnownPeople };
        return (implied == Some(Topic::Roster)).then_some(Reading {
            topic: Topic::Roster,
            names,
            words: said,
            proviso,
            is_bare: false,
        });
    }
    if !names.is_empty()
        && !is_listed
        && !is_at(said, 0, ",")
        && let Some((topic, is_plain)) = of_person(said, implied)
    {
        let is_sure = is_plain && (has_rare_name || is_at(said, 0, "is are 's will works") && words[0].is_capitalised)
            || implied.is_some();
        let proviso = if is_sure { Proviso::None } else { Proviso::KnownPeople };
        return Some(Reading { topic, names, words: said, proviso, is_bare: false });
    }
    let earlier = context.map_or(&[][..], |context| &context.names);
    if (!earlier.is_empty() && !has(words, PLAN) || is_at(words, 0, "i") && has(words, "'m am 'll will"))
        && let Some((topic, _)) = of_person(words, implied)
        && (!earlier.is_empty() || words.iter().any(Word::is_day))
    {
        return Some(Reading { topic, names: earlier.to_vec(), words, proviso: Proviso::None, is_bare: false });
    }
    of_plan(words, implied)
}

/// Without "(bank holiday)" or "for a wedding" at its end, unless that is what it says.
fn without_reason(words: &[Word]) -> &[Word] {
    let is_free = |word: &Word| {
        !word.is_day()
            && word.number().is_none()
            && !word.is(", ; : and")
            && !word.is(SHARE)
            && !word.has_class(WordClass::Unit)
            || word.is("day")
    };
    let free = words.iter().rev().take(5).take_while(|word| is_free(word)).count();
    let opens = |&at: &usize| words[at].is("for at") || words[at].is("(") && is_at(words, words.len() - 1, ")");
    let start = (words.len() - free..words.len()).find(opens).filter(|&at| at > 0);
    let says_topic = |words: &[Word]| has(words, CLOSED) || has(words, AWAY) || has(words, "off out");
    start
        .map(|start| words.split_at(start))
        .filter(|(main, reason)| says_topic(main) || !says_topic(reason) && reason[0].is("("))
        .map_or(words, |(main, _)| main)
}

/// The names that the words open with, and how many words they take.
fn names(words: &[Word]) -> (Vec<String>, usize) {
    let is_name = |at: usize| {
        words.get(at).is_some_and(|word| {
            let Kind::Other(class) = word.kind else { return false };
            let could_be =
                class.is_content() && !word.has_digits() && class != WordClass::Code || word.is("will") && at == 0;
            could_be
                && ![
                    PLAN,
                    PLACE,
                    START,
                    CLOSED,
                    AWAY,
                    ABSENCE_WORDS,
                    SHARE,
                    SHARE_WORDS,
                    CLOSURE_WORDS,
                    "note fyi nb reminder",
                ]
                .iter()
                .any(|list| word.is(list) && word.lower != "will")
        })
    };
    let (mut names, mut length, mut at) = (Vec::new(), 0, 0);
    loop {
        at += usize::from(is_at(words, at, "@"));
        if !is_name(at) {
            return (names, length);
        }
        let has_surname = is_name(at + 1) && words[at].is_capitalised && words[at + 1].is_capitalised;
        length = at + 1 + usize::from(has_surname);
        names.push(words[at..length].iter().map(|word| word.lower.as_str()).collect::<Vec<_>>().join(" "));
        at = length + words[length..].iter().take_while(|word| word.is(", and & + /")).count();
        if at == length && !is_at(words, at, "@") {
            return (names, length);
        }
    }
}

/// The topic of what is said of a person, and whether it could hardly be said of a thing.
fn of_person(words: &[Word], implied: Option<Topic>) -> Option<(Topic, bool)> {
    let is_number: fn(&Word) -> bool = |word| word.number().is_some();
    let has_day = words.iter().any(Word::is_day);
    let is_weekly = has(words, "work works working off only") && week::is_weekly(words);
    let counts_days =
        has(words, "days day hours") && has(words, "a per / each") && words.iter().any(is_number) && !has_day;
    let is_share = has(words, "% fte mornings afternoons") || has(words, "half part full") && has(words, "time days");
    if (is_weekly || counts_days || is_share && !has_day)
        && only(words, &[SHARE, SHARE_WORDS, "through thru"], |word| word.number().is_some() || week::is_weekday(word))
    {
        return Some((Topic::Share, has(words, "time works fte") && !is_at(words, 0, ":")));
    }
    let is_denied = has(words, "not isn't won't can't") && has(words, "available around here work working in");
    let is_away = has(words, AWAY) || has_day && arrives(words) || is_denied || has(words, "off conference");
    let is_implied = has_day
        && matches!(implied, Some(Topic::Absence | Topic::Closure))
        && !has(words, "work working available here");
    // "Kim: take a holiday" and "Kim to leave on Friday" are tasks.
    let is_deed = is_at(words, 0, "to will") && !is_at(words, 1, "be not")
        || has(words, "course training") && !has(words, "on at");
    ((is_away || has(words, "out back") && has_day || is_implied)
        && !is_deed
        && only(words, &[AWAY, ABSENCE_WORDS, PERIOD_WORDS], is_number))
    .then_some((Topic::Absence, has_day && is_away || has(words, "until till") && is_away))
}

/// "Kim joins on 8 March" and "Kim is available from 8 March": the day is the first at work.
pub fn arrives(words: &[Word]) -> bool {
    let is_present = has(words, "available") && has(words, "from") && !has(words, "not isn't won't to until -");
    is_present || has(words, "joins join joining")
}

fn of_plan(words: &[Word], implied: Option<Topic>) -> Option<Reading<'_>> {
    let days = words.iter().filter(|word| word.is_day()).count();
    let reading = |topic, proviso, is_bare| Some(Reading { topic, names: Vec::new(), words, proviso, is_bare });
    let (is_bare, nothing): (bool, fn(&Word) -> bool) = (!has(words, PLAN), |_| false);
    if week::is_stated(words, implied == Some(Topic::Week))
        && only(words, &[PLAN, PLACE, week::WORDS], week::is_time_or_weekday)
    {
        return reading(Topic::Week, Proviso::None, is_bare && !has(words, "working hours"));
    }
    let is_numbered: fn(&Word) -> bool = if has(words, "sprint") { |word| word.number().is_some() } else { nothing };
    let is_span = days == 2 && has(words, "timeline runs run project sprint") && has(words, "to until - through");
    if (days == 1 && has(words, START) || is_span)
        && only(words, &[PLAN, START, START_WORDS, "timeline runs run through"], is_numbered)
    {
        return reading(Topic::Start, Proviso::None, is_bare);
    }
    // "The new site must be live by …"
    let modal = words.iter().take(5).position(|word| word.is("must has needs should goes"));
    let subject = modal.filter(|_| has(words, "live open") && is_at(words, 0, "the our")).unwrap_or(0);
    let rest = &words[subject..];
    if days == 1 && only(rest, &[PLAN, GOAL, DEADLINE_WORDS, "deadline due goes until"], nothing) {
        let is_limit = has(rest, "deadline due")
            || !is_bare && has(rest, "have") && has(rest, "until")
            || has(rest, GOAL)
                && (has(rest, "must need needs should has have date :")
                    || has(rest, "by before than") && has(rest, "live done ready"));
        let is_launch = has(rest, "launch release") && has(rest, "is we");
        if is_limit || is_launch || has(rest, GOAL) && has(rest, "by before than live target") {
            // Only where it opens the text can "it" be the plan.
            let is_limit = is_limit && !has(rest, "it this") && (!has(rest, "until") || !is_bare);
            return reading(
                Topic::Deadline,
                if is_limit { Proviso::None } else { Proviso::OtherTasks },
                is_bare && subject == 0,
            );
        }
    }
    let is_closed = has(words, CLOSED)
        || !is_bare && has(words, "off away")
        || has(words, "no nobody non") && has(words, "work works working");
    let is_holiday: fn(&Word) -> bool = |word| word.has_class(WordClass::Day);
    // A bare "closed: 3 May" says when a ticket was closed.
    let is_record = is_at(words, 0, "closed") && is_at(words, 1, ":");
    if days > 0
        && (is_closed || implied == Some(Topic::Closure))
        && !is_record
        && only(words, &[PLAN, PLACE, CLOSED, CLOSURE_WORDS, PERIOD_WORDS], is_holiday)
    {
        return reading(Topic::Closure, Proviso::None, false);
    }
    None
}
