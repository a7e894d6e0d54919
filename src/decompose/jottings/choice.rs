//! The one place that decides whether the tagger or the sentence rules read a text.
//! `docs/reading-accuracy.md` gives the figures on each side.

use std::collections::HashSet;

use super::link::{Cause, Linked, Words};
use crate::decompose::tagger::{Page, Tag, WordClass};
use crate::plan::{Draft, Edge, EdgeKind, Task};

/// The choice is made on this many bytes, so that no long text is read twice.
const OPENING_BYTES: usize = 3000;
/// The tagger must find this many things that the rules miss, and one for every two tasks.
const FEWEST_FINDS: usize = 2;

/// The start of the text, up to the end of a line where there is one. `None` if a command could follow it.
pub fn opening(text: &str) -> Option<&str> {
    let (start, rest) = text.split_at(text.floor_char_boundary(OPENING_BYTES));
    let opening = if rest.is_empty() { text } else { start.rsplit_once('\n').map_or(start, |(lines, _)| lines) };
    let rest = &text[opening.len()..];
    (!rest.contains('`') && !rest.contains("$ ") && !rest.contains("~~~")).then_some(opening)
}

/// What the tagger finds in a text and the sentence rules do not.
#[derive(Debug)]
pub struct Finds {
    sizes: usize,
    dates: usize,
    people: usize,
    /// Arrows, and references by or to a task with no verb.
    links: usize,
    tasks: usize,
    /// The rules find no task at all.
    is_only_reading: bool,
    /// Only the rules read commands, outcomes and alternatives.
    needs_rules: bool,
}

impl Finds {
    /// Most tidy text fails this, and is spared a second reading.
    pub fn are_possible(page: &Page, linked: &Linked) -> bool {
        linked.items.iter().any(|item| item.size.is_some() || item.due.is_some())
            || names(page, linked).next().is_some()
            || terse_links(page, linked) > 0
    }

    pub fn of(page: &Page, linked: &Linked, tagged: &Draft, ruled: &Draft) -> Self {
        let count = |draft: &Draft, has: fn(&Task) -> bool| draft.tasks.iter().filter(|task| has(task)).count();
        let gain = |has| count(tagged, has).saturating_sub(count(ruled, has));
        let owners: HashSet<String> = ruled.tasks.iter().filter_map(|task| Some(task.owner.as_ref()?.to_lowercase())).collect();
        let names: HashSet<String> = names(page, linked).map(|name| page.written(name).to_lowercase()).collect();
        let titles = |draft: &Draft| draft.tasks.iter().map(|task| task.title.to_lowercase()).collect::<Vec<_>>();
        let [own_order, other_order] = [tagged, ruled].map(|draft| draft.edges.iter().map(Edge::ends).collect::<HashSet<_>>());
        let agree = titles(tagged) == titles(ruled) && own_order == other_order;
        Self {
            sizes: gain(|task| !task.estimate.is_guess()),
            dates: gain(|task| task.dates.due.is_some()),
            people: names.difference(&owners).count(),
            links: if agree { 0 } else { terse_links(page, linked) },
            tasks: tagged.tasks.len(),
            is_only_reading: ruled.tasks.is_empty(),
            needs_rules: ruled.tasks.iter().any(|task| task.work.command().is_some() || task.alternative.is_some())
                || ruled.edges.iter().any(|edge| matches!(edge.kind, EdgeKind::Enables(_) | EdgeKind::Blocks)),
        }
    }

    pub fn suit_tagger(&self) -> bool {
        if std::env::var("J_WHY").is_ok() { eprintln!("[{self:?}"); }
        if let Ok(side) = std::env::var("J_SIDE") { return side == "t"; }
        let finds = self.sizes + self.dates + self.people + self.links;
        let is_enough = finds >= FEWEST_FINDS && 2 * finds >= self.tasks;
        !self.needs_rules && (is_enough || self.is_only_reading && self.sizes + self.dates > 0)
    }
}

/// The owners that could hardly be anything else: they stand where only a person does, or are no ordinary word.
fn names<'l>(page: &'l Page, linked: &'l Linked) -> impl Iterator<Item = &'l Words> {
    let is_talk = linked.marks.iter().any(|mark| mark.tag == Tag::Speaker) && linked.marks.iter().any(|mark| mark.tag == Tag::Claim);
    linked.items.iter().filter_map(|item| item.owner.as_ref()).filter(move |name| {
        let (before, after) = (page.words.get(name.start.wrapping_sub(1)), page.words.get(name.end));
        let first = &page.words[name.start];
        let is_set_off = before.is_some_and(|word| word.is(&["@"])) || after.is_some_and(|word| word.is(&["will"]));
        let is_quoted = before.is_some_and(|word| word.is(&["'", "\"", "‘", "“"]));
        first.class.is_content() && !is_quoted && (is_talk || is_set_off || !first.is_ordinary() && name.len() <= 2)
    })
}

fn terse_links(page: &Page, linked: &Linked) -> usize {
    let lacks_verb = |item: usize| {
        let title = &page.words[linked.items[item].title.clone()];
        title[0].class != WordClass::Verb && title.len() <= 4 && title.iter().all(|word| word.class.is_content())
    };
    let is_terse = |link: &&super::link::Link| match &link.cause {
        Cause::Sequence(words) => page.words[words.start].class == WordClass::Arrow,
        Cause::Reference(_) => lacks_verb(link.earlier) && lacks_verb(link.later),
        _ => false,
    };
    linked.links.iter().filter(is_terse).count()
}
