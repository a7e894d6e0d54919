//! A wait for a delivery that is written beside a task's own size: "order the glass, 1 day, lead time 6 weeks".

use std::ops::Range;

use super::excerpt::Excerpt;
use super::lexicon::Lexicon;
use super::token::tokens;
use super::words::{WordsExt, with_article};
use super::{ReadError, duration};
use crate::plan::{Basis, Draft, Edge, EdgeKind, Estimate, Origin, Size, Span, Task, TaskId};

const CUES: [&str; 5] = ["lead time", "lead-time", "arrive", "delivery", "delivered"];
/// All that such a clause holds besides its size.
const WORDS: &str = "lead time lead-time arrive arrives delivery delivered be to in for of is are a the then and plus + \
                     with but it they which will take takes about around roughly ~ : .";
/// A longer line is a paragraph, in which a size may belong to anything.
const LONGEST_LINE: usize = 300;
/// Each costs a pass over the plan.
const MOST_WAITS: usize = 200;

struct Wait {
    /// With the mark that sets it off.
    cut: Range<usize>,
    size: Size,
}

/// The first size among the words, and whether the other words are all of a lead time.
fn size_in(lexicon: &Lexicon, text: &str) -> Option<(Size, bool)> {
    let text = text.replace(['(', ')'], " ");
    let words = tokens(lexicon, &text, 0..text.len());
    let (at, (size, used)) = (0..words.len()).find_map(|at| Some((at, duration::leading(words.from(at))?)))?;
    let mut others = words[..at].iter().chain(&words[at + used..]);
    Some((size, others.all(|other| WORDS.split_whitespace().any(|word| word == other.word))))
}

fn has_cue(words: &str) -> bool {
    let lower = words.to_ascii_lowercase();
    CUES.iter().any(|cue| lower.contains(cue))
}

fn waits(lexicon: &Lexicon, text: &str) -> Vec<Wait> {
    let of_line = |(start, line): (usize, &str)| {
        let marks =
            line.match_indices([',', ';', '(']).chain(line.match_indices(" - ")).chain(line.match_indices(". "));
        let wait = |(at, mark): (usize, &str)| {
            let clause = line[at + mark.len()..].split([',', ';', '(', ')', '\r', '\n']).next()?.split(" - ").next()?;
            let (size, _) = size_in(lexicon, clause).filter(|&(_, is_all)| is_all && has_cue(clause))?;
            // With no size of its own, the task is the wait.
            size_in(lexicon, &line[..at])?;
            let end = at + mark.len() + clause.len();
            Some(Wait { cut: start + at..start + end + usize::from(mark == "(" && line[end..].starts_with(')')), size })
        };
        marks.into_iter().find_map(wait)
    };
    let lines = text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
    let lines = lines.filter(|(_, line)| line.len() <= LONGEST_LINE && !line.contains(['`', '|']) && has_cue(line));
    lines.filter_map(of_line).take(MOST_WAITS).collect()
}

/// Gives `reader` the text without its lead times, and adds a task for each.
pub fn read(
    lexicon: &Lexicon,
    text: &str,
    reader: impl Fn(&str) -> Result<Draft, ReadError>,
) -> Result<Draft, ReadError> {
    let waits = if text.contains("```") { Vec::new() } else { waits(lexicon, text) };
    let mut draft = if waits.is_empty() {
        reader(text)?
    } else {
        let excerpt = Excerpt::without(text, &waits.iter().map(|wait| wait.cut.clone()).collect::<Vec<_>>());
        let mut draft = reader(&excerpt.text)?;
        excerpt.restore(&mut draft, text);
        waits.iter().for_each(|wait| add(&mut draft, wait));
        draft
    };
    draft.tasks.iter_mut().for_each(|task| size_arrival(lexicon, task));
    Ok(draft)
}

/// The wait goes between the task before it on its line and all that follows that task.
fn add(draft: &mut Draft, Wait { cut, size }: &Wait) {
    let line = draft.intention[..cut.start].rfind('\n').map_or(0, |end| end + 1);
    let words = draft.intention[cut.clone()].trim_start_matches(|c: char| !c.is_alphanumeric());
    let (start, said) = (cut.end - words.len(), words.trim_end_matches(|c: char| !c.is_alphanumeric()).to_owned());
    let on_line = draft.tasks.iter().filter(|task| task.span.is_some_and(|span| (line..cut.start).contains(&span.0)));
    let Some(order) = on_line.max_by_key(|task| task.span.map(|span| span.0)) else { return draft.notes.push(said) };
    let id = TaskId::numbered(draft.tasks.len() + 1);
    let thing = order.outputs.first().map_or("the delivery".into(), |output| with_article(output));
    let mut wait = Task::new(id.clone(), format!("Wait for {thing}"), order.direction, Estimate::Stated(*size));
    (wait.origin, wait.span, wait.dates.elapsed) = (Origin::Implied, Some(Span(start, start + said.len())), true);
    (wait.group, wait.direction_reason) = (order.group.clone(), "it goes with the task that it follows".into());
    let order = order.id.clone();
    for edge in draft.edges.iter_mut().filter(|edge| edge.kind != EdgeKind::Blocks && *edge.ends().0 == order) {
        *if edge.from == order { &mut edge.from } else { &mut edge.to } = id.clone();
    }
    draft.edges.push(Edge::between(
        order,
        id,
        EdgeKind::MustPrecede,
        Basis::Stated,
        format!("the text says \"{said}\""),
    ));
    draft.tasks.push(wait);
}

/// "The glass arrives 3 weeks after ordering" is the wait itself.
fn size_arrival(lexicon: &Lexicon, task: &mut Task) {
    let after_verb = [" arrive ", " arrives "].iter().find_map(|verb| Some(task.title.split_once(verb)?.1));
    let Some(rest) = after_verb.filter(|_| task.estimate.is_guess() && task.work.command().is_none()) else { return };
    let words = tokens(lexicon, rest, 0..rest.len());
    let words = words.from(usize::from(matches!(words.word(0), "in" | "within" | "after")));
    if let Some((size, _)) =
        duration::leading(words).filter(|&(_, used)| matches!(words.word(used), "" | "after" | "later"))
    {
        (task.estimate, task.dates.elapsed) = (Estimate::Stated(size), true);
    }
}
