//! Resolves references to tasks: "the migration", "once the tests pass", "2 and 3".

use std::collections::HashMap;

use crate::decompose::clause::Force;
use crate::decompose::intent::{Intent, of_object};
use crate::decompose::lexicon::{Cue, Lexicon, Stem, WorkKind};
use crate::decompose::outline::List;
use crate::decompose::steps;
use crate::decompose::token::Token;
use crate::decompose::words::WordsExt;
use crate::plan::Direction::{self, North};

/// Only this many tasks on either side that share a word are considered.
const NEAREST: usize = 12;
const MOST_WORDS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Referent {
    /// `is_sure` where the words say nothing but which tasks they mean.
    Tasks {
        tasks: Vec<usize>,
        is_sure: bool,
    },
    /// "it", "that".
    Latest,
    /// "both", "they", "you are finished".
    All,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IndexKey {
    Word(Stem),
    Kind(WorkKind),
}

pub struct IntentIndex<'l> {
    lexicon: &'l Lexicon,
    holders: HashMap<IndexKey, Vec<usize>>,
}

impl<'l> IntentIndex<'l> {
    pub fn new(lexicon: &'l Lexicon, intents: &[Intent]) -> Self {
        let mut holders: HashMap<IndexKey, Vec<usize>> = HashMap::new();
        for (index, intent) in intents.iter().enumerate().filter(|(_, intent)| intent.is_task) {
            let words = intent.topic.nouns.iter().copied().chain(intent.topic.verb).chain(owner_stem(intent));
            for key in words.map(IndexKey::Word).chain([IndexKey::Kind(intent.kind)]) {
                holders.entry(key).or_default().push(index);
            }
        }
        Self { lexicon, holders }
    }

    fn near(&self, keys: impl Iterator<Item = IndexKey>, place: usize) -> Vec<usize> {
        let mut found = Vec::new();
        for holders in keys.filter_map(|key| self.holders.get(&key)) {
            let middle = holders.partition_point(|&holder| holder < place);
            found.extend(&holders[middle.saturating_sub(NEAREST)..holders.len().min(middle + NEAREST)]);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Drops an action that is only mentioned, if it refers to another task.
    pub fn drop_restatements(&self, intents: &mut [Intent]) {
        let is_passing = |intent: &Intent| matches!(intent.force, Force::Named | Force::Permitted | Force::Alluded);
        for index in 0..intents.len() {
            let named = &intents[index];
            if !named.is_task || !is_passing(named) {
                continue;
            }
            let words = named.topic.nouns.iter().copied().chain(named.topic.verb).map(IndexKey::Word);
            let mut others =
                self.near(words.chain([IndexKey::Kind(named.kind)]), index).into_iter().chain(index.checked_sub(1));
            let stands = |other: usize| intents[other].is_task && (other < index || !is_passing(&intents[other]));
            let is_wait = named.topic.verb == Some(Stem::of("wait"));
            let repeats = |other: usize| match () {
                () if is_wait => other < index && awaits(named, &intents[other]),
                () => restates(named, &intents[other], other + 1 == index),
            };
            if others.any(|other| stands(other) && repeats(other)) {
                intents[index].is_task = false;
            }
        }
    }

    /// `place` is how many intents come before the words, and `own` the ones that they cannot mean.
    pub fn resolve(
        &self,
        words: &[Token],
        intents: &[Intent],
        list: Option<&List>,
        place: usize,
        own: &[usize],
    ) -> Referent {
        let words = words.at_most(MOST_WORDS);
        let numbers = steps::groups(words)
            .into_iter()
            .filter(|group| group.is_labelled || group.place.start <= 1)
            .flat_map(|group| group.numbers);
        let numbered: Vec<usize> = numbers.filter_map(|number| list?.steps.get(&number).cloned()).flatten().collect();
        if !numbered.is_empty() {
            return Referent::Tasks { tasks: numbered, is_sure: true };
        }
        let (mut tasks, mut is_sure) = (Vec::new(), false);
        for part in words.split(|token| matches!(&*token.word, "and" | "," | "or")) {
            let (found, sure) = self.best(part, words, intents, place, own);
            is_sure |= sure;
            tasks.extend(found);
        }
        let is_bare =
            || words.iter().all(|token| !token.is_content() || token.is([Cue::Done, Cue::Success, Cue::Failure]));
        match () {
            () if !tasks.is_empty() => Referent::Tasks { tasks, is_sure },
            () if words.at_most(3).mentions([Cue::AllBack, Cue::ManyBack])
                || (words.starts(Cue::Person) && is_bare()) =>
            {
                Referent::All
            }
            () if words.is_at(0, Cue::OneBack)
                || words.word(0) == "which"
                || is_bare()
                || words.mentions(Cue::Previous) =>
            {
                Referent::Latest
            }
            () => Referent::Unknown,
        }
    }

    fn best(
        &self,
        part: &[Token],
        whole: &[Token],
        intents: &[Intent],
        place: usize,
        own: &[usize],
    ) -> (Vec<usize>, bool) {
        let is_state = |token: &Token| token.is([Cue::Done, Cue::Success, Cue::Failure]);
        let words: Vec<&Token> = part.iter().filter(|token| token.is_content() && !token.is(Cue::Step)).collect();
        let by_noun = (1..=part.len()).find_map(|end| of_object(self.lexicon, &part[..end])).map(|(kind, _)| kind);
        let has_outcome = whole.mentions([Cue::Success, Cue::Failure]);
        let score = |intent: &Intent| -> usize {
            let of_word = |token: &&Token| match () {
                () if intent.topic.verb == Some(token.stem) && !token.is(Cue::Done) => 6,
                () if is_state(token) && token.verb.is_some() => 0,
                () if intent.topic.head() == Some(token.stem) => 5,
                () if intent.topic.nouns.contains(&token.stem) || owner_stem(intent) == Some(token.stem) => 4,
                () => 0,
            };
            let score = words.iter().map(of_word).sum::<usize>() + 3 * usize::from(by_noun == Some(intent.kind));
            score + 2 * usize::from(score > 0 && has_outcome && intent.task.direction == Direction::West)
        };
        let keys = words.iter().map(|token| IndexKey::Word(token.stem)).chain(by_noun.map(IndexKey::Kind));
        let scored: Vec<(usize, usize)> = self
            .near(keys, place)
            .into_iter()
            .filter(|task| intents[*task].is_task && !own.contains(task))
            .map(|task| (score(&intents[task]), task))
            .collect();
        let Some(top) = scored.iter().map(|&(score, _)| score).max().filter(|&top| top > 0) else {
            return (Vec::new(), false);
        };
        let mut best: Vec<usize> =
            scored.iter().filter(|&&(score, _)| score + usize::from(top < 6) >= top).map(|&(_, task)| task).collect();
        if best[0] < place {
            best.retain(|&task| task < place);
        } else {
            best.reverse();
        }
        let is_plural = part.mentions(Cue::AllBack) || words.iter().any(|token| token.is_plural() && !is_state(token));
        if !is_plural {
            best.drain(..best.len() - 1);
        }
        let topic = &intents[best[0]].topic;
        let is_known = |token: &&Token| {
            is_state(token) || topic.verb == Some(token.stem) || topic.nouns.contains(&token.stem) || token.possessive
        };
        let is_sure = words.iter().all(is_known)
            || whole.mentions([Cue::Done, Cue::Success])
            || by_noun.is_some()
            || words.iter().any(|token| topic.verb == Some(token.stem));
        (best, is_sure)
    }
}

fn owner_stem(intent: &Intent) -> Option<Stem> {
    intent.task.owner.as_ref().map(|owner| Stem::of(&owner.to_lowercase()))
}

fn restates(named: &Intent, other: &Intent, is_just_before: bool) -> bool {
    let (own, theirs) = (&named.topic, &other.topic);
    let names_nothing = own.nouns.is_empty() || own.is_generic && own.cues.has(Cue::Result);
    let is_contained = |few: &[Stem], many: &[Stem]| few.iter().all(|noun| many.contains(noun));
    let same_thing = own.head().is_some_and(|head| theirs.nouns.contains(&head))
        && (is_contained(own.object(), &theirs.nouns) || is_contained(theirs.object(), &own.nouns));
    let is_nominal = own.verb.is_some_and(|verb| theirs.head() == Some(verb))
        || theirs.verb.is_some_and(|verb| own.head() == Some(verb));
    if own.verb == theirs.verb {
        let differ = own.nouns.len() > own.object_length
            && theirs.nouns.len() > theirs.object_length
            && own.nouns.last() != theirs.nouns.last()
            && !is_contained(&own.nouns, &theirs.nouns);
        return names_nothing
            || theirs.nouns.is_empty()
            || (same_thing || own.object_length == 0 && own.shares_noun(theirs)) && !differ
            || theirs.object_length == 0 && theirs.cues.has([Cue::OneBack, Cue::ManyBack])
            || own.is_pronoun && named.force == Force::Named
            || named.force == Force::Alluded
                && own.head().is_some_and(|head| theirs.object().contains(&head))
                && own.object_length == 1
                && !differ;
    }
    let is_finding = named.task.direction == Direction::East
        && other.task.direction == Direction::East
        && is_just_before
        && named.kind == WorkKind::Research;
    let is_synonym = named.kind == other.kind
        && !matches!(named.kind, WorkKind::Change | WorkKind::Operate | WorkKind::Prepare)
        && (same_thing || names_nothing || own.object_length == 0 && own.shares_noun(theirs));
    is_finding
        || is_synonym
        || (named.force == Force::Permitted
            && same_thing
            && named.task.direction == North
            && other.task.direction == North)
        || (named.force == Force::Alluded
            && other.force != Force::Alluded
            && (own.shares_noun(theirs) || names_nothing || is_nominal))
        || (is_nominal && names_nothing)
}

/// Whether "wait for the build to finish" speaks of this task.
fn awaits(wait: &Intent, other: &Intent) -> bool {
    let is_named = |word: Option<Stem>| word.is_some_and(|word| wait.topic.nouns.contains(&word));
    wait.topic.nouns.len() < 2 || is_named(other.topic.verb) || is_named(other.topic.head())
}
