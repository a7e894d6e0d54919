//! The one place that decides whether the tagger or the sentence rules read a text.
//! `docs/reading-accuracy.md` gives the figures on each side.

use std::collections::HashSet;

use super::link::{Cause, Linked, Words};
use crate::decompose::lexicon::{Cue, Lexicon};
use crate::decompose::tagger::{Page, Tag, Word, WordClass};
use crate::plan::{Draft, Edge, EdgeKind, Task};

/// The choice is made on this many bytes, so that no long text is read twice.
const OPENING_BYTES: usize = 3000;
/// The tagger must find this many things that the rules miss, and one for every two tasks.
const FEWEST_FINDS: usize = 2;

/// The start of the text, up to the end of a line where there is one. `None` if a command could follow it, or if the
/// text has a code block or the notation in which a plan is written back as text.
pub fn opening(text: &str) -> Option<&str> {
    let (start, rest) = text.split_at(text.floor_char_boundary(OPENING_BYTES));
    let opening = if rest.is_empty() { text } else { start.rsplit_once('\n').map_or(start, |(lines, _)| lines) };
    let rest = &text[opening.len()..];
    (!rest.contains('`')
        && !rest.contains("$ ")
        && !text.contains("~~~")
        && !text.contains("```")
        && !opening.contains("(guess: "))
    .then_some(opening)
}

/// What the tagger finds in a text and the sentence rules do not.
pub struct Finds {
    sizes: usize,
    dates: usize,
    people: usize,
    /// Arrows, and references by or to a task with no verb.
    links: usize,
    /// What the rules take for a task in minutes, and the tagger does not.
    remarks: usize,
    tasks: usize,
    /// The rules find no task at all.
    is_only_reading: bool,
    /// Only the rules read outcomes, alternatives and sentences about numbered steps, and they must not lose a
    /// plain request.
    needs_rules: bool,
}

impl Finds {
    /// Most tidy text fails this, and is spared a second reading.
    pub fn are_possible(page: &Page, linked: &Linked) -> bool {
        let is_name = name_test(page, linked);
        linked
            .items
            .iter()
            .any(|item| item.size.is_some() || item.due.is_some() || item.owner.as_ref().is_some_and(&is_name))
            || terse_links(page, linked) > 0
    }

    pub fn of(lexicon: &Lexicon, page: &Page, linked: &Linked, tagged: &Draft, ruled: &Draft) -> Self {
        let is_name = name_test(page, linked);
        let (mut sizes, mut dates, mut people) = (0, 0, 0);
        for (item, task) in linked.items.iter().zip(&tagged.tasks) {
            let same = same_task(ruled, task).map(|same| &ruled.tasks[same]);
            let opening = task.title.split(' ').next().unwrap_or_default().to_lowercase();
            // The rules take "QA takes a week" for a task of QA's.
            let is_sized = |same: &Task| {
                !same.estimate.is_guess() && same.owner.as_ref().is_none_or(|owner| owner.to_lowercase() != opening)
            };
            sizes += usize::from(!task.estimate.is_guess() && !same.is_some_and(is_sized));
            dates += usize::from(task.dates.due.is_some());
            let owner = item.owner.as_ref().filter(|owner| is_name(owner) && !is_area(lexicon, page, owner));
            people += usize::from(owner.is_some() && same.is_none_or(|same| same.owner.is_none()));
        }
        // The rules made one task of two that each have a size, and so lost a size and its owner.
        let sized: Vec<_> =
            tagged.tasks.iter().filter(|task| !task.estimate.is_guess()).map(|task| same_task(ruled, task)).collect();
        let joined = sized.windows(2).filter(|pair| pair[0].is_some() && pair[0] == pair[1]).count();
        (sizes, people) = (sizes + joined, people + joined);
        let is_minutes = linked.marks.iter().filter(|mark| mark.tag == Tag::Bystander).count() >= 2
            && tagged.tasks.iter().filter(|task| task.owner.is_some()).count() >= 2;
        let titles = |draft: &Draft| draft.tasks.iter().map(|task| task.title.to_lowercase()).collect::<Vec<_>>();
        let [own_order, other_order] =
            [tagged, ruled].map(|draft| draft.edges.iter().map(Edge::ends).collect::<HashSet<_>>());
        let agree = titles(tagged) == titles(ruled) && own_order == other_order;
        Self {
            sizes,
            dates,
            people,
            links: if agree { 0 } else { terse_links(page, linked) },
            remarks: if is_minutes {
                ruled.tasks.iter().filter(|task| same_task(tagged, task).is_none()).count()
            } else {
                0
            },
            tasks: tagged.tasks.len(),
            is_only_reading: ruled.tasks.is_empty(),
            needs_rules: loses_opening_request(page, tagged, ruled)
                || orders_steps_by_number(page, ruled)
                || ruled.tasks.iter().any(|task| task.alternative.is_some())
                || ruled
                    .edges
                    .iter()
                    .any(|edge| edge.always || matches!(edge.kind, EdgeKind::Enables(_) | EdgeKind::Blocks)),
        }
    }

    pub fn suit_tagger(&self) -> bool {
        let finds = self.sizes + self.dates + self.people + self.links + self.remarks;
        let is_enough = finds >= FEWEST_FINDS && 2 * finds >= self.tasks || self.sizes == self.tasks;
        !self.needs_rules && (is_enough || self.is_only_reading && self.sizes + self.dates + self.people > 0)
    }
}

/// "Backend" and "QA" head a part of the work as often as they name who does it.
fn is_area(lexicon: &Lexicon, page: &Page, name: &Words) -> bool {
    let line = &page.lines[page.lines.partition_point(|line| line.words.end <= name.start)];
    line.words.len() <= 2
        && lexicon.cues_from(&page.words[name.start].lower).iter().any(|phrase| {
            phrase.rest.is_empty()
                && matches!(phrase.meaning, Cue::Role | Cue::DataLayer | Cue::ApiLayer | Cue::ScreenLayer)
        })
}

/// Whether "Step 3 follows step 1", or the like, stands below the last task.
fn orders_steps_by_number(page: &Page, ruled: &Draft) -> bool {
    let end = ruled.tasks.iter().filter_map(|task| task.span).map(|span| span.1).max().unwrap_or(usize::MAX);
    let names_step =
        |pair: &&[Word]| pair[0].start > end && pair[0].is(&["step", "steps"]) && pair[1].class == WordClass::Number;
    !ruled.edges.is_empty() && page.words.windows(2).filter(names_step).count() > 1
}

/// Whether the text opens with a whole sentence such as "Paint the fence." that is no task of the tagger's.
fn loses_opening_request(page: &Page, tagged: &Draft, ruled: &Draft) -> bool {
    let is_request =
        matches!(&page.words[..], [_, the, _, stop, ..] if the.class == WordClass::Determiner && stop.text == ".");
    let first = ruled.tasks.first().filter(|first| is_request && first.span.is_some_and(|span| span.0 == 0));
    first.is_some_and(|first| tagged.tasks.iter().all(|task| task.title != first.title))
}

/// The task of the other reading that holds some of the same words.
pub fn same_task(reading: &Draft, task: &Task) -> Option<usize> {
    let own = task.span?;
    reading.tasks.iter().position(|other| other.span.is_some_and(|span| span.0 < own.1 && own.0 < span.1))
}

/// Whether an owner could hardly be anything else: it stands where only a person does, or is no ordinary word.
fn name_test<'p>(page: &'p Page, linked: &Linked) -> impl Fn(&Words) -> bool + 'p {
    let is_talk = [Tag::Speaker, Tag::Claim].iter().all(|&tag| linked.marks.iter().any(|mark| mark.tag == tag));
    let owners = linked.items.iter().filter_map(|item| Some(&page.words[item.owner.as_ref()?.start]));
    let has_several =
        owners.filter(|word| !word.is_ordinary()).map(|word| &word.lower).collect::<HashSet<_>>().len() > 1;
    let is_plan = page.lines.len() > 1 || linked.items.iter().any(|item| item.size.is_some());
    move |name| {
        let (before, after) = (page.words.get(name.start.wrapping_sub(1)), page.words.get(name.end));
        let first = &page.words[name.start];
        let is_set_off = before.is_some_and(|word| word.is(&["@"])) || after.is_some_and(|word| word.is(&["will"]));
        let is_quoted = before.is_some_and(|word| word.is(&["'", "\"", "‘", "“"]));
        // In one line of chat, an unknown word is more often slang or a slip.
        let is_capitalised = first.text.starts_with(char::is_uppercase) && first.text.contains(char::is_lowercase);
        let is_unusual = has_several
            && (is_plan || is_capitalised && (first.in_brackets || after.is_some_and(|word| word.is(&[":", "to"]))))
            && !first.is_ordinary()
            && name.len() <= 2;
        first.class.is_content() && !is_quoted && (is_talk || is_set_off || is_unusual)
    }
}

fn terse_links(page: &Page, linked: &Linked) -> usize {
    let lacks_verb = |item: usize| {
        let title = &page.words[linked.items[item].title.clone()];
        (title[0].class != WordClass::Verb || title.len() == 1)
            && title.len() <= 4
            && title.iter().all(|word| word.class.is_content())
    };
    let is_terse = |link: &&super::link::Link| match &link.cause {
        Cause::Sequence(words) => page.words[words.start].class == WordClass::Arrow,
        Cause::Reference(words) => {
            let is_prose =
                page.words.get(words.start.wrapping_sub(1)).is_some_and(|word| word.class == WordClass::Determiner);
            !is_prose && lacks_verb(link.earlier) && lacks_verb(link.later)
        }
        _ => false,
    };
    linked.links.iter().filter(is_terse).count()
}
