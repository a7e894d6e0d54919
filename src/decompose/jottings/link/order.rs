//! The order of the tasks: what is stated, then what the layout gives, then guesses.

use std::collections::HashSet;

use super::attach::Break;
use super::{Anchor, Cause, Link, Linker};
use crate::decompose::tagger::{Line, Mark, Tag, Word, WordClass};

/// "Everything", and each side of an arrow, is no more than this many tasks.
pub const WIDEST: usize = 64;
const SEVERAL: [&str; 11] =
    ["both", "all", "everything", "those", "these", "they", "them", "others", "other", "rest", "above"];

/// The links so far, by task.
pub struct Order {
    pub links: Vec<Link>,
    known: HashSet<(usize, usize)>,
    pub before: Vec<Vec<usize>>,
    is_awaited: Vec<bool>,
    /// The task that each one runs beside.
    pub beside: Vec<Option<usize>>,
}

impl Order {
    pub fn add(&mut self, earlier: usize, later: usize, cause: &Cause) {
        if earlier != later && self.known.insert((earlier, later)) {
            self.links.push(Link { earlier, later, cause: cause.clone() });
            self.before[later].push(earlier);
            self.is_awaited[earlier] = true;
        }
    }

    /// The recent tasks before this one that nothing waits for yet.
    pub fn loose_ends(&self, item: usize) -> Vec<usize> {
        (item.saturating_sub(WIDEST)..item).filter(|&earlier| !self.is_awaited[earlier]).collect()
    }

    /// Whether every link points down the page, so that more such links cannot close a circle.
    fn runs_forward(&self) -> bool {
        self.links.iter().all(|link| link.earlier < link.later)
    }
}

impl Linker<'_> {
    pub(super) fn find_order(&mut self) {
        let count = self.out.items.len();
        let mut order = Order {
            links: Vec::new(),
            known: HashSet::new(),
            before: vec![Vec::new(); count],
            is_awaited: vec![false; count],
            beside: vec![None; count],
        };
        let mut marks = self.unmarked_references();
        marks.extend(self.prerequisites());
        marks.extend(self.marks.iter().cloned());
        marks.sort_by_key(|mark| mark.words.start);
        for mark in marks {
            let is_used = match mark.tag {
                Tag::After | Tag::Before | Tag::Beside => self.follow_reference(&mark, &mut order),
                Tag::Then => self.follow_sequence(&mark, &mut order),
                Tag::Meanwhile => {
                    let item = self.anchor_of(&mark).map(|anchor| anchor.item);
                    item.into_iter().for_each(|item| order.beside[item] = item.checked_sub(1));
                    true
                }
                _ => true,
            };
            self.out.unused.extend((!is_used).then_some(mark));
        }
        if order.runs_forward() {
            self.follow_layout(&mut order);
            self.guess_from_pronouns(&mut order);
        }
        self.out.links = order.links;
    }

    /// The words after "after" or "needs" where the model marked nothing, so that no stated order is lost in silence.
    fn unmarked_references(&self) -> Vec<Mark> {
        let (words, mut found) = (&self.page.words, Vec::new());
        for (number, line) in self.page.lines.iter().enumerate() {
            for cue in line.words.clone().filter(|&at| self.tags[at].is_none()) {
                let is_denied = words[line.words.start.max(cue.saturating_sub(2))..cue]
                    .iter()
                    .any(|word| word.class == WordClass::Negation);
                let waits = match words[cue].class {
                    WordClass::Waits => !is_denied || words[cue].is(&["until", "till", "til"]),
                    WordClass::Precedes => is_denied,
                    _ => words[cue].is(&["wait", "without"]),
                };
                let is_open = |&at: &usize| {
                    self.tags[at].is_none()
                        && words[at].class != WordClass::Waits
                        && (words[at].is(&["#", ":"]) || !words[at].class.is_mark())
                };
                let end = cue + 1 + (cue + 1..line.words.end).take(6).take_while(is_open).count();
                let names_task = |word: &Word| {
                    word.is(&SEVERAL)
                        || word.is(&["that"])
                        || self.index.is_in_a_title(word)
                        || word.class.has_digits() && self.index.is_label(word)
                };
                let is_marked = self.tags.get(end).is_some_and(|tag| {
                    end < line.words.end && matches!(tag, Some(Tag::After | Tag::Before | Tag::Size))
                });
                let (previous, next) = self.anchors_round(cue);
                let is_near_task = [previous, next].into_iter().flatten().any(|anchor| anchor.line == number);
                if waits && !is_marked && is_near_task && words[cue + 1..end].iter().any(names_task) {
                    found.push(Mark { tag: Tag::After, line: number, words: cue + 1..end });
                }
            }
        }
        found
    }

    /// "…, the primer has to be dry", where a task of that name exists.
    fn prerequisites(&self) -> Vec<Mark> {
        let is_required = |rest: &[Word]| {
            matches!(rest, [must, be, ..] if must.is(&["must"]) && be.is(&["be"]))
                || matches!(rest, [has, _, be, ..] if has.is(&["has", "have", "needs"]) && be.is(&["be"]))
        };
        let of_line = |(number, line): (usize, &Line)| {
            let words = &self.page.words[..line.words.end];
            let is_free =
                |at: usize| matches!(self.tags[at], None | Some(Tag::Owner)) && self.index.is_in_a_title(&words[at]);
            let at = line
                .words
                .clone()
                .skip(1)
                .find(|&at| words[at - 1].is(&[",", "(", "-"]) && is_required(&words[at + 1..]) && is_free(at))?;
            self.anchors_round(at).0.filter(|anchor| anchor.line == number).map(|_| Mark {
                tag: Tag::After,
                line: number,
                words: at..at + 1,
            })
        };
        self.page.lines.iter().enumerate().filter_map(of_line).collect()
    }

    fn follow_reference(&self, mark: &Mark, order: &mut Order) -> bool {
        let Some(anchor) = self.anchor_of(mark) else { return false };
        let (own, said) = (anchor.item, &self.page.words[mark.words.clone()]);
        let is_vague = said
            .iter()
            .all(|word| !word.class.is_content() || matches!(word.class, WordClass::Finished | WordClass::NumberWord));
        let named = self
            .named_by(&mark.words, Some(own), mark.tag)
            .filter(|_| !is_vague || said.len() == 1 && said[0].text.len() == 1);
        let earlier =
            self.anchors[..self.anchors.partition_point(|other| other.words.start < mark.words.start)].iter().rev();
        let previous = earlier.take(WIDEST).map(|anchor| anchor.item).find(|&item| item != own);
        let mut others = match named {
            Some(item) => vec![item],
            None if said.iter().any(|word| word.is(&SEVERAL)) => self.several(said, own, mark.tag, order),
            None if is_vague => Vec::from_iter(previous),
            None => Vec::new(),
        };
        // "needs 2, 3" and "dep ENG-4 ENG-7" name several.
        let labels = mark.words.clone().filter(|&at| {
            said.len() > 1 && self.page.words[at].class.has_digits() && self.index.is_label(&self.page.words[at])
        });
        others.extend(labels.take(WIDEST).filter_map(|at| self.named_by(&(at..at + 1), Some(own), mark.tag)));
        let cause = Cause::Reference(mark.words.clone());
        // "… and …, both after the audit". In "once both the audit and the survey are in", it is what is waited for.
        let is_for_both = self.lead_of(mark, 3).windows(2).any(|pair| {
            pair[0].is(&["both"]) && pair[1].is(&["after", "once", "need", "require", "depend", "wait", "follow"])
        });
        let partner = previous.filter(|&item| is_for_both && self.out.items[item].line == mark.line);
        for &other in &others {
            match mark.tag {
                Tag::After => [own].into_iter().chain(partner).for_each(|later| order.add(other, later, &cause)),
                Tag::Before => order.add(own, other, &cause),
                _ => order.beside[own] = Some(other),
            }
        }
        !others.is_empty()
    }

    /// The tasks that "both", "those" or "everything" stands for.
    fn several(&self, said: &[Word], own: usize, role: Tag, order: &Order) -> Vec<usize> {
        let says = |any_of: &[&str]| said.iter().any(|word| word.is(any_of));
        let ends = order.loose_ends(own);
        match () {
            () if role == Tag::Before => (own + 1..self.out.items.len()).take(WIDEST).collect(),
            () if says(&["both", "two"]) && ends.len() < 2 => (own.saturating_sub(2)..own).collect(),
            () if says(&["both", "two"]) => ends[ends.len() - 2..].to_vec(),
            () if says(&["they", "them"]) && !says(&["all"]) || ends.is_empty() => Vec::from_iter(own.checked_sub(1)),
            () => ends,
        }
    }

    /// Links the step before an arrow or a "then" to the step after it. A step may be several tasks: "a + b -> c".
    fn follow_sequence(&self, mark: &Mark, order: &mut Order) -> bool {
        let split = self.anchors.partition_point(|anchor| anchor.words.start < mark.words.start);
        let is_arrow = self.page.words[mark.words.start].class == WordClass::Arrow;
        let ends_line = self.page.lines[mark.line].words.end <= mark.words.end + 1;
        let Some(first) = self.anchors.get(split).filter(|next| next.line <= mark.line + usize::from(ends_line)) else {
            return false;
        };
        let Some(last) = split.checked_sub(1).map(|last| &self.anchors[last]) else { return !is_arrow };
        let is_one_step = |pair: &&[Anchor]| {
            let gap = self.break_between(pair[0].words.end, pair[1].words.start);
            pair[0].line == pair[1].line && gap < Break::Clause && (is_arrow || gap == Break::Conjunction)
        };
        let mut earlier = vec![last.item];
        earlier.extend(
            self.anchors[..split].windows(2).rev().take(WIDEST).take_while(is_one_step).map(|pair| pair[0].item),
        );
        earlier.extend(order.beside[last.item].filter(|_| !is_arrow));
        if self.page.words[mark.words.end - 1].is(&["finally", "lastly", "last"]) {
            earlier.extend(order.loose_ends(first.item));
        }
        let mut later = vec![first.item];
        later.extend(self.anchors[split..].windows(2).take(WIDEST).take_while(is_one_step).map(|pair| pair[1].item));
        let cause = Cause::Sequence(mark.words.clone());
        earlier.iter().for_each(|&earlier| later.iter().for_each(|&later| order.add(earlier, later, &cause)));
        true
    }
}
