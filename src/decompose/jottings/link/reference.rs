//! Which task some words name: by its number or id, by the words of its title, or by its owner.

use std::collections::HashMap;

use super::{Item, Linker, Words};
use crate::decompose::lexicon::Stem;
use crate::decompose::tagger::{ListMark, Mark, Page, Tag, Word, WordClass};

/// Of the tasks that share a word, only this many on each side of a reference are compared.
const NEAREST: usize = 16;
/// Only this many words of a title or a reference count.
const LONGEST_NAME: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// "3", "1a", "eng-412".
    Label(String),
    Title(Vec<Stem>),
    Stem(Stem),
    /// The first letters of a word, so that "recs" finds "reconciliations".
    Opening(String),
    Initials(String),
    Owner(String),
}

impl Key {
    /// How well it tells one task from another.
    fn weight(&self) -> usize {
        match self {
            Self::Label(_) => 40,
            Self::Title(_) => 20,
            Self::Stem(_) => 6,
            Self::Initials(_) | Self::Owner(_) => 4,
            Self::Opening(_) => 3,
        }
    }
}

/// The tasks under each key, in written order.
#[derive(Default)]
pub struct Index(HashMap<Key, Vec<usize>>);

fn content<'w>(words: &'w [Word<'w>]) -> impl Iterator<Item = &'w Word<'w>> {
    words.iter().filter(|word| word.class.is_content()).take(LONGEST_NAME)
}

fn title_key(words: &[Word]) -> Key {
    Key::Title(content(words).map(|word| word.stem).collect())
}

/// The keys of each word, and of each part of a word such as "fit-out".
fn word_keys(words: &[Word]) -> Vec<Key> {
    let mut keys = Vec::new();
    for word in content(words) {
        keys.push(Key::Stem(word.stem));
        if !word.class.has_digits() {
            keys.extend(word.lower.get(..3).map(|opening| Key::Opening(opening.into())));
            let parts = word.lower.split('-').filter(|part| part.len() > 2 && part.len() < word.lower.len());
            keys.extend(parts.take(3).map(|part| Key::Stem(Stem::of(part))));
        }
    }
    keys
}

impl Index {
    fn file(&mut self, key: Key, item: usize) {
        let items = self.0.entry(key).or_default();
        if items.last() != Some(&item) {
            items.push(item);
        }
    }

    pub fn add(&mut self, page: &Page, item: usize, title: &Mark) {
        let (line, words) = (&page.lines[title.line], &page.words[title.words.clone()]);
        let mut labels: Vec<String> = Vec::new();
        if line.mark == ListMark::Ordinal {
            let above = page.lines[..title.line].iter().rev().take(NEAREST);
            let parent = above.filter(|above| above.mark == ListMark::Ordinal).find(|above| above.indent < line.indent);
            labels.push(line.label.into());
            labels.extend(
                parent
                    .into_iter()
                    .flat_map(|parent| ["", "."].map(|dot| format!("{}{dot}{}", parent.label, line.label))),
            );
        }
        // An id stands at the start of the line, or just before the title.
        let lead = &page.words[line.words.start..title.words.start];
        let ids = lead.iter().take(3).filter(|_| lead.len() <= 8).chain(lead.iter().rev().take(2));
        let is_id = |word: &&Word| {
            matches!(word.class, WordClass::Identifier | WordClass::Number)
                || word.text.len() == 1 && !word.class.is_mark()
        };
        labels.extend(ids.filter(is_id).map(|word| word.lower.clone()));
        labels.extend((words[0].class == WordClass::Identifier).then(|| words[0].lower.clone()));
        let initials = content(words).filter_map(|word| word.lower.chars().next()).collect();
        let labels = labels.into_iter().map(|label| Key::Label(label.to_lowercase()));
        for key in labels.chain([title_key(words), Key::Initials(initials)]).chain(word_keys(words)) {
            self.file(key, item);
        }
    }

    pub fn add_owners(&mut self, page: &Page, items: &[Item]) {
        for (item, owner) in items.iter().enumerate().filter_map(|(at, item)| Some((at, item.owner.as_ref()?))) {
            self.file(Key::Owner(page.words[owner.start].lower.clone()), item);
        }
    }

    pub fn same_title(&self, words: &[Word]) -> Option<usize> {
        self.0.get(&title_key(words))?.last().copied()
    }

    pub fn is_label(&self, word: &Word) -> bool {
        self.0.contains_key(&Key::Label(word.lower.clone()))
    }

    pub fn is_owner(&self, word: &Word) -> bool {
        self.0.contains_key(&Key::Owner(word.lower.clone()))
    }

    pub fn is_in_a_title(&self, word: &Word) -> bool {
        word.class.is_content() && self.0.contains_key(&Key::Stem(word.stem))
    }
}

impl Linker<'_> {
    /// The task other than `own` that the words name best. Of equals, the nearest on the side that `role` expects.
    pub(super) fn named_by(&self, words: &Words, own: Option<usize>, role: Tag) -> Option<usize> {
        let said = &self.page.words[words.start..words.end.min(words.start + LONGEST_NAME)];
        let here = own.unwrap_or(self.out.items.len());
        let mut keys = word_keys(said);
        keys.push(title_key(said));
        for word in said.iter().filter(|word| !word.class.is_mark()) {
            keys.extend((said.len() <= 2 || word.class.has_digits()).then(|| Key::Label(word.lower.clone())));
            keys.extend((word.lower.len() > 1).then(|| Key::Initials(word.lower.clone())));
            keys.push(Key::Owner(word.lower.clone()));
        }
        // "after Kim's draft"
        if words.start >= 2 && self.page.words[words.start - 1].is(&["'s"]) {
            keys.push(Key::Owner(self.page.words[words.start - 2].lower.clone()));
        }
        let mut scores: HashMap<usize, usize> = HashMap::new();
        for (key, items) in keys.iter().filter_map(|key| Some((key, self.index.0.get(key)?))) {
            let middle = items.partition_point(|&item| item < here);
            for &item in items.iter().skip(middle.saturating_sub(NEAREST)).take(2 * NEAREST) {
                *scores.entry(item).or_default() += key.weight();
            }
        }
        let rank = |&(item, score): &(usize, usize)| {
            let is_expected = (item > here) == (role == Tag::Before);
            (score + 4 * usize::from(is_expected), is_expected, std::cmp::Reverse(item.abs_diff(here)))
        };
        let least = if role == Tag::Mention { Key::Stem(said[0].stem).weight() } else { 1 };
        let best = scores.into_iter().filter(|&(item, score)| Some(item) != own && score >= least).max_by_key(rank);
        best.map(|(item, _)| item).or_else(|| self.by_position(said).filter(|&item| Some(item) != own))
    }

    /// "#2" in a list that has no numbers.
    fn by_position(&self, said: &[Word]) -> Option<usize> {
        let [.., hash, number] = said else { return None };
        let item = number.text.parse::<usize>().ok()?.checked_sub(1)?;
        (hash.is(&["#", "step", "item", "task"]) && item < self.out.items.len()).then_some(item)
    }
}
