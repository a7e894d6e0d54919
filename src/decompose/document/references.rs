//! Dependencies that name steps by id, number or title: "(depends on T001)", "Requires: build", "T3 blocks T4".

use std::collections::HashMap;

use super::phrases::{Phrase, Wording};
use super::step::{Form, Found};
use super::text::{field, sentences};
use super::title::{Labelled, is_id};
use crate::plan::Span;

/// "T001-T900" is cut short here.
const WIDEST_RANGE: usize = 200;
/// A longer sentence is not searched for ids.
const LONGEST_STATEMENT: usize = 300;

/// Steps by index.
pub struct Reference {
    pub earlier: usize,
    pub later: usize,
    pub words: String,
}

#[derive(Default)]
pub struct References {
    pub links: Vec<Reference>,
    /// The fields that were read, and so are no notes.
    pub fields: Vec<Span>,
}

/// The steps that each name stands for, in lower case. A group's name stands for all its steps.
struct Names(HashMap<String, Vec<usize>>);

impl Names {
    fn of(found: &Found) -> Self {
        let mut names: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, step) in found.steps.iter().enumerate() {
            let labelled = Labelled::of(step.words);
            let title = Some(labelled.words).filter(|_| step.form == Form::Heading);
            let groups =
                found.path(step.place).into_iter().filter_map(|group| Labelled::of(found.groups[group].title).number);
            let own_number = labelled.number.filter(|_| !labelled.says_step || step.form == Form::Heading);
            for name in labelled.id.into_iter().chain(own_number).chain(title).chain(groups) {
                names.entry(name.trim_matches('`').to_lowercase()).or_default().push(index);
            }
        }
        Self(names)
    }

    fn get(&self, name: &str) -> Option<&[usize]> {
        self.0.get(&name.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()).map(Vec::as_slice)
    }

    /// The steps that a list such as "T1, T2 and T5-T7" or "build, test" names.
    fn listed(&self, list: &str, ids_only: bool) -> Vec<usize> {
        let mut steps = Vec::new();
        for part in list.split([',', ';']).flat_map(|part| part.split(" and ")) {
            if let Some(named) = self.get(part).filter(|_| !ids_only) {
                steps.extend(named.iter().rev().take(WIDEST_RANGE));
                continue;
            }
            for word in
                part.split([' ', '(', ')', '/', '+']).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
            {
                let is_named = |word: &str| is_id(word) || !ids_only && word.starts_with(|c: char| c.is_ascii_digit());
                let range = word
                    .split_once(['-', '–'])
                    .and_then(|(low, high)| Some(*self.get(low)?.first()?..=*self.get(high)?.last()?));
                match self.get(word).filter(|_| is_named(word)) {
                    Some(named) => steps.extend(named.iter().rev().take(WIDEST_RANGE)),
                    None => steps.extend(range.into_iter().flatten().take(WIDEST_RANGE)),
                }
            }
        }
        steps
    }
}

/// The words before and after the first phrase of the class.
fn around(sentence: &str, class: Phrase) -> Option<(&str, &str)> {
    if sentence.len() > LONGEST_STATEMENT || !Wording::of(sentence).has(class) {
        return None;
    }
    let mut starts = std::iter::once(0).chain(sentence.match_indices([' ', '(']).map(|(at, _)| at + 1));
    let opens = |&at: &usize| {
        sentence[at..].starts_with(char::is_alphabetic)
            && Wording::of(&sentence[at..sentence.floor_char_boundary(at + 24)]).opens(class)
    };
    starts.find(opens).map(|at| sentence.split_at(at))
}

impl References {
    pub fn of(found: &Found) -> Self {
        let (names, mut references) = (Names::of(found), Self::default());
        if names.0.is_empty() {
            return references;
        }
        for (index, step) in found.steps.iter().enumerate() {
            let words = Labelled::of(step.words).words;
            for (_, list) in sentences(words).into_iter().filter_map(|sentence| around(sentence, Phrase::Dependency)) {
                references.add(&names.listed(list, true), &[index], list);
            }
            for text in step.details() {
                let Some((label, list)) = field(&text.plain) else { continue };
                let (label, count) = (Wording::of(label), references.links.len());
                if label.is(Phrase::Dependency) {
                    references.add(&names.listed(list, false), &[index], &text.plain);
                } else if label.is(Phrase::Blocks) {
                    references.add(&[index], &names.listed(list, false), &text.plain);
                }
                references.fields.extend((references.links.len() > count).then_some(text.span));
            }
        }
        let details = found.steps.iter().flat_map(|step| &step.body).filter_map(|node| node.paragraph());
        for sentence in found
            .notes
            .iter()
            .copied()
            .chain(details)
            .flat_map(|note| sentences(&note.plain))
            .flat_map(|sentence| sentence.split("; "))
        {
            if Wording::of(sentence).has(Phrase::Negation) {
                continue;
            }
            if let Some((earlier, later)) = around(sentence, Phrase::Blocks) {
                references.add(&names.listed(earlier, true), &names.listed(later, true), sentence);
            } else if let Some((later, earlier)) = around(sentence, Phrase::Dependency) {
                references.add(&names.listed(earlier, true), &names.listed(later, true), sentence);
            }
        }
        references
    }

    fn add(&mut self, earlier: &[usize], later: &[usize], words: &str) {
        let words = words.trim_end_matches([')', '.']);
        let pairs = earlier.iter().flat_map(|&earlier| later.iter().map(move |&later| (earlier, later)));
        let pairs = pairs.filter(|(earlier, later)| earlier != later).take(WIDEST_RANGE);
        self.links.extend(pairs.map(|(earlier, later)| Reference { earlier, later, words: words.to_owned() }));
    }
}
