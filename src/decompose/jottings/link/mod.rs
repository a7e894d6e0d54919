//! Joins a page's marks into tasks, each with its details, and the order among them. It parses no size or date.

mod attach;
mod layout;
mod order;
mod people;
mod reference;
mod repair;
mod unstated;
mod untitled;

use std::ops::Range;

use reference::Index;

use crate::decompose::tagger::{Line, ListMark, Mark, Page, Tag, WordClass};

/// Indexes of a page's words.
pub type Words = Range<usize>;

#[derive(Clone, Debug, Default)]
pub struct Item {
    pub title: Words,
    pub line: usize,
    pub owner: Option<Words>,
    /// Who else is named for it.
    pub helpers: Vec<Words>,
    pub size: Option<Words>,
    pub due: Option<Words>,
    pub not_before: Option<Words>,
    /// The headings above it, outermost first.
    pub groups: Vec<Words>,
}

/// Why one task waits for another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// These words name one of the two.
    Reference(Words),
    /// An arrow, or a word such as "then".
    Sequence(Words),
    NumberedList,
    /// Their heading says that its items run in order, or their headings are numbered phases.
    Heading,
    /// The later title points back: by "it", by the earlier one's words or by its owner.
    Pronoun,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub earlier: usize,
    pub later: usize,
    pub cause: Cause,
}

#[derive(Default)]
pub struct Linked {
    pub marks: Vec<Mark>,
    pub items: Vec<Item>,
    pub links: Vec<Link>,
    /// Sizes, dates, people and references that went into no task.
    pub unused: Vec<Mark>,
}

/// A place where a task is named: its title, or a later mention.
#[derive(Clone, Debug)]
struct Anchor {
    item: usize,
    line: usize,
    words: Words,
}

struct Linker<'p> {
    page: &'p Page<'p>,
    marks: &'p [Mark],
    /// For each word, the tag of the mark that it lies in.
    tags: Vec<Option<Tag>>,
    /// In written order.
    anchors: Vec<Anchor>,
    index: Index,
    /// Whether the page is a chat or a mail.
    is_talk: bool,
    out: Linked,
}

pub fn link(page: &Page, marks: &[Mark]) -> Linked {
    let marks = &repair::repaired(page, marks);
    let tags = tags_by_word(page, marks);
    let is_talk = marks.iter().any(|mark| mark.tag == Tag::Speaker);
    let mut linker =
        Linker { page, marks, tags, is_talk, anchors: Vec::new(), index: Index::default(), out: Linked::default() };
    linker.find_tasks();
    linker.find_groups();
    linker.find_owners();
    linker.find_sizes_and_dates();
    linker.find_order();
    Linked { marks: marks.to_vec(), ..linker.out }
}

fn tags_by_word(page: &Page, marks: &[Mark]) -> Vec<Option<Tag>> {
    let mut tags = vec![None; page.words.len()];
    marks.iter().for_each(|mark| tags[mark.words.clone()].fill(Some(mark.tag)));
    tags
}

impl Linker<'_> {
    fn find_tasks(&mut self) {
        let has_arrow =
            |line: &Line| self.page.words[line.words.clone()].iter().any(|word| word.class == WordClass::Arrow);
        let chains: Vec<bool> = self.page.lines.iter().map(has_arrow).collect();
        for mark in self.marks.iter().filter(|mark| matches!(mark.tag, Tag::Title | Tag::Mention)) {
            let words = &self.page.words[mark.words.clone()];
            let names_something =
                words.iter().any(|word| word.class.is_content() && !word.is(&["em", "one", "former", "latter"]))
                    || mark.tag == Tag::Title && words.iter().any(|word| !word.class.is_mark());
            // A step that two chains share is one task, and so is one that a speaker repeats.
            let repeated = self.index.same_title(words).filter(|&item| {
                let line = self.out.items[item].line;
                self.is_talk
                    || chains[line] && line != mark.line
                    || chains[mark.line] && !self.follows_in_chain(item, mark)
            });
            let opens_sentence = self.lead_of(mark, 3).len() < 3 && !self.is_talk;
            let known = match mark.tag {
                Tag::Title => repeated,
                // "Room allocation" is not "staff allocation" again.
                _ if opens_sentence
                    && words.len() > 1
                    && words.iter().any(|word| word.class.is_content() && !self.index.is_in_a_title(word)) =>
                {
                    None
                }
                _ if names_something => self.named_by(&mark.words, None, Tag::Mention),
                _ => self.anchors.last().map(|anchor| anchor.item),
            };
            let Some(item) = known.or_else(|| names_something.then(|| self.add_item(mark))) else { continue };
            self.anchors.push(Anchor { item, line: mark.line, words: mark.words.clone() });
        }
    }

    /// "sand -> paint -> sand" sands twice.
    fn follows_in_chain(&self, item: usize, mark: &Mark) -> bool {
        let earlier = &self.out.items[item];
        let mut between = (earlier.title.end..mark.words.start).rev().take(attach::LONGEST_GAP);
        earlier.line == mark.line && !between.any(|at| self.ends_clause(at))
    }

    fn ends_clause(&self, at: usize) -> bool {
        let word = &self.page.words[at];
        self.tags[at].is_none() && (self.page.ends_sentence(at) || word.is(&[";", "|"]) && !word.in_brackets)
    }

    fn add_item(&mut self, mark: &Mark) -> usize {
        let item = self.out.items.len();
        self.index.add(self.page, item, mark);
        self.out.items.push(Item { title: mark.words.clone(), line: mark.line, ..Item::default() });
        item
    }

    /// A heading holds the tasks below it, until one that is no deeper.
    fn find_groups(&mut self) {
        const DEEPEST: usize = 8;
        let depth = |line: &Line| match line.mark {
            ListMark::Heading => line.label.len(),
            ListMark::None => DEEPEST + 2 * line.indent,
            _ => DEEPEST + 2 * line.indent + 1,
        };
        let mut open: Vec<&Mark> = Vec::new();
        let mut headings = self.marks.iter().filter(|mark| mark.tag == Tag::Group).peekable();
        for item in &mut self.out.items {
            while let Some(heading) = headings.next_if(|heading| heading.words.start < item.title.start) {
                open.retain(|outer| depth(&self.page.lines[outer.line]) < depth(&self.page.lines[heading.line]));
                open.truncate(DEEPEST);
                open.push(heading);
            }
            open.retain(|outer| depth(&self.page.lines[outer.line]) <= depth(&self.page.lines[item.line]));
            item.groups = open.iter().map(|heading| heading.words.clone()).collect();
        }
    }

    fn find_sizes_and_dates(&mut self) {
        for mark in self.marks.iter().filter(|mark| matches!(mark.tag, Tag::Size | Tag::Due | Tag::OtherDate)) {
            // The calendar asks about "not on a Friday".
            let is_excluded = matches!(self.lead_of(mark, 3), [not, on, ..] | [_, not, on] if not.class == WordClass::Negation && on.is(&["on"]));
            if is_excluded || self.page.words.get(mark.words.end).is_some_and(|next| next.is(&["ago"])) {
                continue;
            }
            let is_start = mark.tag != Tag::Size && self.says_not_before(mark);
            let is_deadline = self.lead_of(mark, 3).iter().any(|word| word.is(&["due", "deadline", "promised"]));
            let anchor = self
                .anchor_of(mark)
                .filter(|anchor| mark.tag != Tag::OtherDate || (is_start || is_deadline) && anchor.line == mark.line);
            let slot = anchor.map(|anchor| anchor.item).map(|item| match (&mut self.out.items[item], mark.tag) {
                (item, Tag::Size) => &mut item.size,
                (item, _) if is_start => &mut item.not_before,
                (item, _) => &mut item.due,
            });
            match slot {
                Some(slot @ None) => *slot = Some(mark.words.clone()),
                _ => self.out.unused.push(mark.clone()),
            }
        }
    }

    /// "from 3 May", "can't start before 1 March".
    fn says_not_before(&self, date: &Mark) -> bool {
        let lead = self.lead_of(date, 4);
        let is_denied = lead.iter().any(|word| word.class == WordClass::Negation);
        lead.last().is_some_and(|last| {
            last.is(&["from", "after", "starting", "starts", "start", "earliest"])
                || is_denied && last.is(&["before", "until", "till", "til"])
        })
    }
}
