//! The reader's knowledge of words, loaded from `assets/lexicon` and the user's own file.

mod cue;
mod kind;
mod verbs;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

pub use cue::{Cue, Cues};
pub use kind::{KindInfo, WorkKind};

pub use verbs::{DICTIONARY, Stem, Verb, VerbForm, WordUsage, is_common, uninflected};

use super::user_file::{self, UserFileError};

/// A phrase of the lexicon, filed under its first word.
#[derive(Clone, Debug)]
pub struct Phrase<Meaning> {
    pub rest: Vec<String>,
    pub meaning: Meaning,
}

/// The phrases that start with one word, longest first.
type Phrases<Meaning> = HashMap<String, Vec<Phrase<Meaning>>>;

#[derive(Clone, Default)]
pub struct Lexicon {
    cues: Phrases<Cue>,
    verbs: Phrases<WorkKind>,
    /// Filed under their last word, since that is the head of a noun phrase.
    objects: Phrases<WorkKind>,
    /// Filed under their verb. The rest of each is one word that may follow it.
    senses: Phrases<WorkKind>,
    spellings: HashMap<String, String>,
    kinds: BTreeMap<WorkKind, KindInfo>,
}

#[derive(Deserialize)]
struct GrammarFile {
    spellings: HashMap<String, String>,
    cues: BTreeMap<Cue, String>,
}

#[derive(Deserialize)]
struct KindRow {
    direction: crate::plan::Direction,
    estimate: user_file::Length,
    does: String,
    #[serde(default)]
    hard_to_undo: bool,
    verbs: String,
    #[serde(default)]
    objects: String,
    #[serde(default)]
    senses: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UserRow {
    #[serde(default)]
    verbs: Vec<String>,
    #[serde(default)]
    objects: Vec<String>,
    estimate: Option<user_file::Length>,
}

pub static BUILT_IN: LazyLock<Lexicon> = LazyLock::new(|| {
    let grammar: GrammarFile =
        toml::from_str(include_str!("../../../assets/lexicon/grammar.toml")).expect("grammar.toml is well formed");
    let kinds: BTreeMap<WorkKind, KindRow> =
        toml::from_str(include_str!("../../../assets/lexicon/kinds.toml")).expect("kinds.toml is well formed");
    let mut lexicon = Lexicon { spellings: grammar.spellings, ..Lexicon::default() };
    let mut start = Vec::new();
    lexicon.cues.reserve(1500);
    lexicon.verbs.reserve(800);
    for (cue, entries) in &grammar.cues {
        for entry in entries.split(',') {
            variants(entry, &mut start, &mut |words| file(&mut lexicon.cues, words.iter().copied(), *cue));
        }
    }
    for (name, KindRow { direction, estimate, does, hard_to_undo, verbs, objects, senses }) in kinds {
        for entry in senses.split(',') {
            variants(entry, &mut Vec::new(), &mut |words| file(&mut lexicon.senses, words.iter().copied(), name));
        }
        let estimate = estimate.0;
        let info = KindInfo { name, direction, does, estimate, hard_to_undo, verbs: Vec::new(), objects: Vec::new() };
        lexicon.kinds.insert(name, info);
        lexicon.learn(name, verbs.split(','), objects.split(','));
    }
    lexicon
});

/// Calls `found` with every wording of an entry such as "thanks so|very? much".
fn variants<'a>(entry: &'a str, start: &mut Vec<&'a str>, found: &mut impl FnMut(&[&'a str])) {
    let entry = entry.trim_ascii();
    if entry.is_empty() {
        return found(start);
    }
    let (slot, rest) = entry.split_once(' ').unwrap_or((entry, ""));
    for word in slot.trim_end_matches('?').split('|') {
        start.push(word);
        variants(rest, start, found);
        start.pop();
    }
    if slot.ends_with('?') {
        variants(rest, start, found);
    }
}

/// A later phrase goes before an earlier one of its length, so the user's words win.
fn file<'a, Meaning>(phrases: &mut Phrases<Meaning>, words: impl IntoIterator<Item = &'a str>, meaning: Meaning) {
    let mut words = words.into_iter().map(str::to_owned);
    let Some(first) = words.next() else { return };
    let (known, rest) = (phrases.entry(first).or_insert_with(|| Vec::with_capacity(1)), words.collect::<Vec<_>>());
    known.insert(known.partition_point(|phrase| phrase.rest.len() > rest.len()), Phrase { rest, meaning });
}

impl Lexicon {
    pub fn with_user_words(name: &str, contents: &str) -> Result<Self, UserFileError> {
        let rows: BTreeMap<WorkKind, UserRow> = user_file::parse(name, &crate::text::straightened_toml(contents))?;
        let mut lexicon = BUILT_IN.clone();
        for (kind, row) in rows {
            row.verbs.iter().for_each(|verb| _ = lexicon.senses.remove(&verb.trim().to_lowercase()));
            lexicon.learn(kind, row.verbs.iter().map(String::as_str), row.objects.iter().map(String::as_str));
            if let Some((info, estimate)) = lexicon.kinds.get_mut(&kind).zip(row.estimate) {
                info.estimate = estimate.0;
            }
        }
        Ok(lexicon)
    }

    fn learn<'a>(
        &mut self,
        kind: WorkKind,
        verbs: impl Iterator<Item = &'a str>,
        objects: impl Iterator<Item = &'a str>,
    ) {
        let Some(info) = self.kinds.get_mut(&kind) else { return };
        let tidy = |entry: &str| Some(entry.trim().to_lowercase()).filter(|entry| !entry.is_empty());
        for verb in verbs.filter_map(tidy) {
            file(&mut self.verbs, verb.split_whitespace(), kind);
            info.verbs.push(verb);
        }
        for object in objects.filter_map(tidy) {
            file(&mut self.objects, object.split_whitespace().rev(), kind);
            info.objects.push(object);
        }
    }

    pub fn kinds(&self) -> impl Iterator<Item = &KindInfo> {
        self.kinds.values()
    }

    pub fn kind(&self, kind: WorkKind) -> &KindInfo {
        &self.kinds[&kind]
    }

    /// The words that a contraction or a common slip stands for.
    pub fn spelled_out(&self, word: &str) -> Option<&str> {
        self.spellings.get(word).map(String::as_str)
    }

    pub fn cues_from(&self, word: &str) -> &[Phrase<Cue>] {
        self.cues.get(word).map_or(&[], Vec::as_slice)
    }

    pub fn verbs_from(&self, base: &str) -> &[Phrase<WorkKind>] {
        self.verbs.get(base).map_or(&[], Vec::as_slice)
    }

    /// The kind that a verb has with this word after it, where that is not its usual one.
    pub fn sense_of(&self, verb: &str, word: &str) -> Option<WorkKind> {
        let fits = |sense: &&Phrase<WorkKind>| {
            sense.rest.iter().any(|known| known == word || word.strip_suffix('s') == Some(known))
        };
        Some(self.senses.get(verb)?.iter().find(fits)?.meaning)
    }

    /// The objects that end in this word or its singular. The rest of each is listed backwards.
    pub fn objects_ending(&self, word: &str) -> &[Phrase<WorkKind>] {
        let singular = || self.objects.get(word.strip_suffix('s')?);
        self.objects.get(word).or_else(singular).map_or(&[], Vec::as_slice)
    }

    pub fn verb(&self, word: &str) -> Option<Verb<'_>> {
        let plain = self.base_verb(word, VerbForm::Base);
        if plain.is_some_and(|verb| verb.is_work) {
            return plain;
        }
        if let Some(base) = DICTIONARY
            .base_of_irregular(word)
            .filter(|_| plain.is_none_or(|verb| verb.usage != WordUsage::Verb || word.ends_with("nd")))
        {
            return self.base_verb(base, VerbForm::Past);
        }
        plain.or_else(|| {
            let (form, bases) = verbs::uninflected(word)?;
            bases.iter().filter_map(|base| self.base_verb(base, form)).min_by_key(|verb| !verb.is_work)
        })
    }

    /// The verb of work that a word spells with two letters swapped: "chekc", "updaet".
    pub fn mistyped_verb(&self, word: &str) -> Option<Verb<'_>> {
        if !(4..=12).contains(&word.len()) || !word.is_ascii() || is_common(word) {
            return None;
        }
        let mut letters = [0; 12];
        (1..word.len() - 1).find_map(|at| {
            let letters = &mut letters[..word.len()];
            letters.copy_from_slice(word.as_bytes());
            letters.swap(at, at + 1);
            let base = str::from_utf8(letters).ok().filter(|base| self.verbs.contains_key(*base))?;
            self.base_verb(base, VerbForm::Base).filter(|verb| verb.is_work)
        })
    }

    fn base_verb(&self, base: &str, form: VerbForm) -> Option<Verb<'_>> {
        let listed = DICTIONARY.usage(base);
        match self.verbs.get_key_value(base) {
            Some((base, phrases)) => {
                // A phrasal verb ("figure out") makes its first word a verb of work; a compound ("unit test") does not.
                let is_work =
                    phrases.iter().any(|phrase| phrase.rest.first().is_none_or(|second| self.is_particle(second)));
                let unlisted = if is_work { WordUsage::Verb } else { WordUsage::Noun };
                Some(Verb { base, form, usage: listed.map_or(unlisted, |(_, usage)| usage), is_work })
            }
            None => listed.map(|(base, usage)| Verb { base, form, usage, is_work: false }),
        }
    }

    fn is_particle(&self, word: &str) -> bool {
        self.cues_from(word)
            .iter()
            .any(|phrase| phrase.rest.is_empty() && matches!(phrase.meaning, Cue::Particle | Cue::Preposition))
    }

    /// The verb after a prefix: "run" in "re-run", "pin" in "unpin".
    pub fn verb_within(&self, word: &str) -> Option<Verb<'_>> {
        let after_prefix = ["re", "un", "de", "pre", "auto"].iter().filter_map(|prefix| word.strip_prefix(prefix));
        let parts = word
            .rsplit_once('-')
            .filter(|(first, _)| first.len() > 1)
            .map(|(_, last)| last)
            .into_iter()
            .chain(after_prefix.filter(|rest| rest.len() > 3));
        parts
            .filter_map(|part| self.base_verb(part, VerbForm::Base))
            .find(|verb| verb.is_work || verb.usage == WordUsage::Verb)
    }
}
