//! Turns linked marks into a draft: parsed sizes and dates, edges with reasons, notes and questions.

use std::collections::HashMap;

use jiff::civil::Date;

use super::link::{Cause, Item, Link, Linked, Words};
use super::unused::{MOST_QUESTIONS, Unused};
use super::{size, title};
use crate::decompose::calendar::Dates;
use crate::decompose::date::DateError;
use crate::decompose::tagger::{ListMark, Page, WordClass};
use crate::decompose::{Options, Reader};
use crate::plan::{Basis, Draft, Edge, EdgeKind, Estimate, Issue, Span, Task, TaskId};
use crate::text;

const OPTIONAL: [&str; 5] = ["optional", "nice to have", "nice-to-have", "if there is time", "if time"];

struct Drafter<'p> {
    reader: &'p Reader,
    page: &'p Page<'p>,
    dates: Dates,
    /// Each owner's name as it was first written, by its lower case.
    names: HashMap<String, String>,
    issues: Vec<Issue>,
}

pub fn draft(reader: &Reader, page: &Page, linked: &Linked, options: Options, dates: Dates) -> Draft {
    let mut drafter = Drafter { reader, page, dates, names: HashMap::new(), issues: Vec::new() };
    let mut draft = Draft { intention: page.text.into(), ..Draft::default() };
    draft.tasks = (0..linked.items.len()).map(|at| drafter.task(&linked.items, at, options.max_depth)).collect();
    draft.edges = linked.links.iter().map(|link| edge(page, link)).collect();
    drafter
        .issues
        .extend(linked.unused.iter().filter_map(|mark| Unused::Unattached(mark.tag).question(page, &mark.words)));
    drafter.keep_the_rest(linked, &mut draft);
    draft.issues = drafter.issues;
    draft.issues.sort_by_key(|issue| issue.span.map(|span| span.0));
    draft.issues.truncate(MOST_QUESTIONS);
    draft
}

impl Drafter<'_> {
    fn written(&self, words: &Words) -> String {
        title::written(self.page, words)
    }

    fn date(&self, words: &Words) -> Result<Date, DateError> {
        let words = self.page.words[words.clone()].iter().filter_map(|word| match word.lower.as_str() {
            "nxt" => Some("next"),
            "wk" => Some("week"),
            "by" | "due" | "am" | "pm" | "lunchtime" | "midday" | "latest" | "'s" => None,
            other => Some(other),
        });
        self.dates.day(&words.collect::<Vec<_>>().join(" "))
    }

    fn task(&mut self, items: &[Item], at: usize, max_depth: usize) -> Task {
        let (item, bytes) = (&items[at], self.page.bytes(&items[at].title));
        let title = title::title(self.reader.lexicon(), self.page, item, &items[..at]);
        let mut task = self.reader.task(TaskId::numbered(at + 1), &title);
        task.span = Some(Span(bytes.start, bytes.end));
        task.group = item.groups.iter().take(max_depth).map(|group| self.written(group)).collect();
        task.owner = item.owner.as_ref().map(|owner| {
            let name = self.written(owner);
            self.names.entry(name.to_lowercase()).or_insert(name).clone()
        });
        task.notes = item.helpers.iter().map(|helper| format!("With {}", self.written(helper))).collect();
        let size = |words| size::parse(self.reader.lexicon(), self.page.written(words)).ok_or(Unused::NoLength);
        let date = |words| self.date(words).map_err(Unused::NoDate);
        let mut questions = Vec::new();
        let mut ask = |unused: Unused, words| questions.extend(unused.question(self.page, words));
        if let Some(size) = item.size.as_ref().and_then(|words| size(words).map_err(|why| ask(why, words)).ok()) {
            task.estimate = Estimate::Stated(size);
        }
        [task.dates.due, task.dates.not_before] = [&item.due, &item.not_before]
            .map(|words| words.as_ref().and_then(|words| date(words).map_err(|why| ask(why, words)).ok()));
        // A wait is not the work of whoever heads its line.
        task.owner.take_if(|_| !task.estimate.is_guess() && self.page.words[item.title.start].is(&["wait"]));
        self.issues.extend(questions.into_iter().map(|issue| issue.about([task.id.clone()])));
        task
    }

    /// No words are lost. A sentence with no task is a note on the plan, and one that says more than its marks is a
    /// note on its last task.
    fn keep_the_rest(&mut self, linked: &Linked, draft: &mut Draft) {
        let (page, mut is_marked) = (self.page, vec![false; self.page.words.len()]);
        linked.marks.iter().for_each(|mark| is_marked[mark.words.clone()].fill(true));
        let items_before = |word: usize| linked.items.partition_point(|item| item.title.start < word);
        for (number, line) in page.lines.iter().enumerate() {
            let ends =
                line.words.clone().filter(|&at| at + 1 == line.words.end || !is_marked[at] && page.ends_sentence(at));
            let mut start = line.words.start;
            for end in ends {
                let sentence = std::mem::replace(&mut start, end + 1)..end + 1;
                let rest = || sentence.clone().filter(|&at| !is_marked[at]).map(|at| &page.words[at]);
                let content = rest().filter(|word| word.class.is_content()).count();
                let matters =
                    content > 2 || rest().any(|word| matches!(word.class, WordClass::Code | WordClass::Negation));
                let tasks = items_before(sentence.start)..items_before(sentence.end);
                for task in tasks.clone() {
                    let end =
                        linked.items.get(task + 1).map_or(sentence.end, |next| next.title.start.min(sentence.end));
                    let details = page.written(&(linked.items[task].title.end - 1..end)).to_lowercase();
                    draft.tasks[task].optional = OPTIONAL.iter().any(|words| details.contains(words));
                }
                match tasks.last() {
                    Some(last) if matters && !draft.tasks[last].optional => {
                        draft.tasks[last].notes.push(self.written(&sentence))
                    }
                    None if content > 0 => draft.notes.push(self.written(&sentence)),
                    _ => {}
                }
            }
            let (next, item_line) =
                (items_before(line.words.start), |item: usize| linked.items.get(item).map(|item| item.line));
            let is_like = |other: Option<usize>, number: usize| {
                other == Some(number)
                    && (page.lines[number].mark, page.lines[number].indent) == (line.mark, line.indent)
            };
            let is_listed = matches!(line.mark, ListMark::Bullet | ListMark::Ordinal)
                && !is_marked[line.words.clone()].contains(&true);
            if is_listed
                && is_like(item_line(next.wrapping_sub(1)), number.wrapping_sub(1))
                && is_like(item_line(next), number + 1)
            {
                self.issues.extend(Unused::Untitled.question(page, &line.words));
            }
        }
    }
}

fn edge(page: &Page, link: &Link) -> Edge {
    let said = |words| text::clip(page.written(words), 40);
    let (kind, basis, reason) = match &link.cause {
        Cause::Reference(words) => {
            (EdgeKind::MustFollow, Basis::Stated, format!("the text ties them by \"{}\"", said(words)))
        }
        Cause::Sequence(words) => (EdgeKind::MustPrecede, Basis::Stated, format!("the text says \"{}\"", said(words))),
        Cause::NumberedList => (EdgeKind::MustPrecede, Basis::Stated, "the list is numbered".into()),
        Cause::Heading => (EdgeKind::MustPrecede, Basis::Stated, "the headings give this order".into()),
        Cause::Pronoun => (EdgeKind::MustPrecede, Basis::Inferred, "its words point back at that task".into()),
    };
    Edge::between(TaskId::numbered(link.earlier + 1), TaskId::numbered(link.later + 1), kind, basis, reason)
}
