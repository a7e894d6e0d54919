//! Finds the clauses that speak only of the calendar, and the bytes to cut so that no reader takes them for tasks.

use std::ops::Range;

use super::line::{Line, Word, has, is_at};
use super::topic::{self, Context, Proviso, Reading, Topic};
use crate::decompose::tagger::ListMark;

const LONGEST_STATEMENT: usize = 32;
const MOST_CLAUSES: usize = 8;

pub struct Statement<'l> {
    pub topic: Topic,
    /// In lower case.
    pub names: Vec<String>,
    /// What it says of them.
    pub words: &'l [Word],
    pub proviso: Proviso,
    pub line: &'l Line,
    /// Its place among the line's words.
    pub place: Range<usize>,
    pub(super) is_bare: bool,
}

impl Statement<'_> {
    pub fn whole(&self) -> &[Word] {
        &self.line.words[self.place.clone()]
    }
}

fn separates(word: &Word) -> bool {
    word.ends_sentence || word.is(", ; : ( ) | and but so because as") || word.is("-") && word.spaced
}

#[derive(Default)]
struct Finder<'l> {
    found: Vec<Statement<'l>>,
    /// The label whose list is being read.
    heading: Option<Context>,
    /// A label that is cut out with the first statement under it.
    label: Option<Statement<'l>>,
    /// Where the last line that held only statements ends.
    end_of_calendar: Option<usize>,
}

/// In written order.
pub fn statements(lines: &[Line]) -> Vec<Statement<'_>> {
    let mut finder = Finder::default();
    lines.iter().for_each(|line| finder.line(line));
    let mut found = finder.found;
    // Several bare starts or deadlines are fields of tasks.
    for topic in [Topic::Start, Topic::Deadline] {
        let is_field = |statement: &Statement| statement.topic == topic && statement.is_bare;
        if found.iter().filter(|statement| is_field(statement)).count() > 1 {
            found.retain(|statement| !is_field(statement) || statement.line.is_first);
        }
    }
    found
}

impl<'l> Finder<'l> {
    fn line(&mut self, line: &'l Line) {
        let follows_calendar = self.end_of_calendar.is_some_and(|end| end + 2 >= line.bytes.start);
        if !follows_calendar || line.mark == ListMark::Heading || line.follows_blank && self.label.is_none() {
            (self.heading, self.label) = (None, None);
        }
        if let Some(topic) = topic::of_label(&line.words) {
            self.heading = Some(Context { topic, names: Vec::new() });
            (self.label, self.end_of_calendar) = (Some(label(line, 0..line.words.len())), Some(line.bytes.end));
            return;
        }
        if matches!(line.mark, ListMark::Ordinal | ListMark::Ticked | ListMark::Quote) {
            return;
        }
        let mut is_all_calendar = true;
        for sentence in line.sentences() {
            let stands_alone = is_all_calendar && (line.is_first || line.follows_blank || follows_calendar);
            is_all_calendar &= self.sentence(line, sentence, is_all_calendar, stands_alone);
        }
        self.end_of_calendar = is_all_calendar.then_some(line.bytes.end);
    }

    /// Whether all of it is statements.
    fn sentence(&mut self, line: &'l Line, sentence: Range<usize>, opens_line: bool, stands_alone: bool) -> bool {
        let words = &line.words[..sentence.end];
        let cues: Vec<usize> = sentence.clone().filter(|&at| topic::is_cue(&words[at])).collect();
        if cues.is_empty() && self.heading.is_none() {
            self.label = None;
            return false;
        }
        let (mut at, mut context, mut is_all_calendar) = (sentence.start, self.heading.clone(), true);
        while at < words.len() {
            if separates(&words[at]) {
                at += 1;
                continue;
            }
            let is_end = |&end: &usize| words.get(end).is_none_or(separates);
            let clause_end = (at + 1..=words.len()).find(is_end).unwrap_or(words.len());
            let label_end = (at + 1..clause_end.min(at + 4)).find(|&end| words[end].is("is are")).unwrap_or(clause_end);
            if let Some(topic) = topic::of_label(&words[at..label_end])
                && is_at(words, label_end, if topic == Topic::Roster { ": - is are" } else { ":" })
                && !words[at].is("closed")
            {
                (context, self.label) =
                    (Some(Context { topic, names: Vec::new() }), Some(label(line, at..label_end + 1)));
                at = label_end + 1;
                continue;
            }
            let is_for_plan = |reading: &Reading, end: usize| {
                let is_item = line.mark == ListMark::Bullet || line.is_indented;
                let ends_sentence = end + 1 >= words.len();
                let is_field = has(reading.words, ":") || has(reading.words, "deadline");
                match reading.proviso {
                    Proviso::OtherTasks => {
                        !is_item && (line.is_title || stands_alone && line.is_first) && is_all_calendar
                    }
                    _ if !reading.is_bare || line.is_title => true,
                    _ if is_item => {
                        opens_line && is_all_calendar && (stands_alone && is_field || reading.topic == Topic::Week)
                    }
                    _ if !is_all_calendar => false,
                    _ if at > sentence.start || stands_alone => true,
                    // "We start on 8 March. Must be done by 30 April."
                    _ if ends_sentence
                        && self
                            .found
                            .last()
                            .is_some_and(|last| last.topic == Topic::Start && std::ptr::eq(last.line, line)) =>
                    {
                        true
                    }
                    _ => {
                        ends_sentence
                            && !has(reading.words, "due done ready")
                            && (opens_line || line.is_last && words.len() == line.words.len())
                    }
                }
            };
            let cue = cues.get(cues.partition_point(|&cue| cue < at)).map_or(usize::MAX, |cue| cue + 1);
            let shortest = if context.is_some() { clause_end } else { clause_end.max(cue) };
            let mut ends = (shortest..=words.len().min(at + LONGEST_STATEMENT))
                .filter(is_end)
                .take(MOST_CLAUSES)
                .collect::<Vec<_>>()
                .into_iter()
                .rev();
            let reading = ends.find_map(|end| {
                let open = words[at..end]
                    .iter()
                    .fold(0, |open, word| open + i32::from(word.is("(")) - i32::from(word.is(")")));
                let end = end + usize::from(open == 1 && is_at(words, end, ")"));
                let is_whole = (open == 0 || is_at(words, end - 1, ")") && open == 1)
                    && !is_at(words, end - 1, ", ; : - and . ! ?");
                let reading =
                    topic::of_clause(&words[at..end], context.as_ref().filter(|_| is_whole)).filter(|_| is_whole)?;
                is_for_plan(&reading, end).then_some((reading, end))
            });
            let Some((Reading { topic, names, words: said, proviso, is_bare }, end)) = reading else {
                (context, self.label, is_all_calendar, at) = (None, None, false, clause_end);
                continue;
            };
            // A roster goes on after a remark on one of its people.
            let is_roster = context.as_ref().is_some_and(|context| context.topic == Topic::Roster);
            let is_role = topic == Topic::Roster && is_at(words, at.wrapping_sub(1), "(");
            if !is_role {
                let last_names = names[if topic == Topic::Roster { names.len() - 1 } else { 0 }..].to_vec();
                context = Some(Context { topic: if is_roster { Topic::Roster } else { topic }, names: last_names });
            }
            let (names, proviso) = if is_role { (Vec::new(), Proviso::None) } else { (names, proviso) };
            self.found.extend(self.label.take());
            self.found.push(Statement { topic, names, words: said, proviso, line, place: at..end, is_bare });
            at = end;
        }
        is_all_calendar
    }
}

fn label(line: &Line, place: Range<usize>) -> Statement<'_> {
    Statement {
        topic: Topic::Label,
        names: Vec::new(),
        words: &[],
        proviso: Proviso::None,
        line,
        place,
        is_bare: false,
    }
}

/// The bytes of the statements and of the marks that join them to the rest, in order. A heading is left whole.
pub fn cuts(statements: &[Statement]) -> Vec<Range<usize>> {
    let mut cuts: Vec<Range<usize>> = Vec::new();
    let are_joined = |one: &Statement, next: &Statement| {
        one.line.bytes == next.line.bytes && one.line.words[one.place.end..next.place.start].iter().all(separates)
    };
    for run in statements.chunk_by(are_joined) {
        let (line, words) = (run[0].line, &run[0].line.words);
        let (mut start, mut end) = (run[0].place.start, run[run.len() - 1].place.end);
        if line.mark == ListMark::Heading && run[0].topic != Topic::Label {
            continue;
        }
        let brackets =
            words[start..end].iter().fold(0, |open, word| open + i32::from(word.is("(")) - i32::from(word.is(")")));
        end += usize::from(brackets > 0 && is_at(words, end, ")"));
        let before = words[..start]
            .iter()
            .rev()
            .take_while(|word| separates(word) && !word.ends_sentence && !word.is(")"))
            .count();
        let opens_sentence = start == before || words[start - before - 1].ends_sentence;
        let is_bracketed = is_at(words, start.wrapping_sub(1), "(");
        let takes_lead = match () {
            () if is_bracketed && is_at(words, end, ")") => {
                (start, end) = (start - 1, end + 1);
                !opens_sentence
            }
            () => !opens_sentence && !is_bracketed,
        };
        let cut = if takes_lead {
            start -= if is_bracketed { 0 } else { before };
            words[start - 1].bytes.end..words[end - 1].bytes.end
        } else {
            start = if opens_sentence { run[0].place.start - before } else { start };
            end += words[end..].iter().take_while(|word| separates(word) && !word.is("( as")).count();
            match words.get(end) {
                None if start == 0 => line.bytes.clone(),
                None => words[start].bytes.start..words[end - 1].bytes.end,
                Some(next) => words[start].bytes.start..next.bytes.start,
            }
        };
        let start = cuts.last().map_or(0, |last| last.end).max(cut.start);
        cuts.push(start..cut.end.max(start));
    }
    cuts
}
