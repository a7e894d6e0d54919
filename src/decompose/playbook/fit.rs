//! Whether a playbook is meant for a goal.

use serde::{Deserialize, Serialize};

use super::Goal;
use crate::decompose::lexicon::Stem;
use crate::decompose::tagger::meaning;
use crate::decompose::token::Token;
use crate::decompose::words::WordsExt;

const SETS: &str = include_str!("../../../assets/playbooks/words.txt");

/// Sets that hold every noun to which `assets/tagger/words.txt` gives one of these letters.
const SORTS: [(&str, &[u8]); 3] = [("group", b"g"), ("activity", b"a"), ("abstract", b"n")];

/// One kind of goal. A list that is empty asks for nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fit {
    /// The goal starts with one of these.
    verbs: Vec<String>,
    /// It holds one of these.
    nouns: Vec<String>,
    /// Its object ends in one of these.
    objects: Vec<String>,
    /// It holds none of these.
    unless: Vec<String>,
}

impl Fit {
    pub fn fits(&self, goal: &Goal) -> bool {
        fits(goal, &self.verbs, &self.nouns, &self.objects, &self.unless)
    }
}

pub fn fits(goal: &Goal, verbs: &[String], nouns: &[String], objects: &[String], unless: &[String]) -> bool {
    let is_object = |noun: &String| (0..goal.object.len()).any(|start| is_noun(&goal.object[start..], noun));
    verbs.iter().any(|verb| goal.starts_with(verb))
        && (nouns.is_empty() || holds_any(goal, nouns))
        && (objects.is_empty() || objects.iter().any(is_object))
        && !holds_any(goal, unless)
}

pub fn holds_any(goal: &Goal, nouns: &[String]) -> bool {
    nouns.iter().any(|noun| match noun.as_str() {
        "{version}" => has_version(goal.core),
        "{definite}" => goal.object.word(0) == "the",
        "{indefinite}" => matches!(goal.object.word(0), "a" | "an" | "another" | "my" | "our" | "your"),
        "{number}" => goal.core.iter().any(|token| token.word.starts_with(|c: char| c.is_ascii_digit())),
        _ => (1..=noun.split(' ').count().max(3))
            .any(|length| goal.words.from(1).windows(length).any(|run| is_noun(run, noun))),
    })
}

/// "v2", "2.0" or the "19" of "React 19", but not the count in "ship 3 parcels".
fn has_version(words: &[Token]) -> bool {
    words.iter().enumerate().any(|(at, token)| {
        let is_number = token.word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        is_number && (token.word.contains(['v', '.']) || !words.get(at + 1).is_some_and(Token::is_content))
    })
}

/// Whether the words are the noun, or one of the set that it names.
fn is_noun(words: &[Token], noun: &str) -> bool {
    let Some(set) = noun.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
        let noun = noun.to_lowercase();
        return words.iter().map(|token| Stem::of(&token.word)).eq(noun.split_whitespace().map(Stem::of));
    };
    if let Some((_, letters)) = SORTS.iter().find(|(name, _)| *name == set) {
        let by_ending =
            |word: &str| ["ness", "ity", "ship", "ism", "hood"].iter().any(|end| word.ends_with(end)).then_some(b'n');
        let letter = |word: &Token| meaning(&word.word).or_else(|| by_ending(&word.word));
        return matches!(words, [word] if letter(word).is_some_and(|letter| letters.contains(&letter)));
    }
    // Not by stem, which would take "building" for "build".
    let written = words.iter().map(|token| &*token.word).collect::<Vec<_>>().join(" ");
    let lines = SETS.lines().skip_while(|line| line.trim_matches(['[', ']']) != set).skip(1);
    let mut members = lines.take_while(|line| !line.is_empty()).flat_map(|line| line.split(',')).map(str::trim);
    members.any(|member| written.strip_prefix(member).is_some_and(|ending| matches!(ending, "" | "s" | "es")))
}
