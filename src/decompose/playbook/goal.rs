//! A one-line goal, taken apart into the words that fill a playbook's blanks.

use crate::decompose::intent;
use crate::decompose::lexicon::{Cue, Lexicon, WorkKind};
use crate::decompose::token::{Shape, Token};
use crate::decompose::words::{Words, WordsExt};
use crate::text::capitalised;

pub const BLANKS: [&str; 6] = ["goal", "thing", "problem", "target", "with", "using"];
/// A goal with more words than this before any "with" is a particular instruction.
const LONGEST_GOAL: usize = 9;
const MOST_EXTRAS: usize = 6;
/// What "make X …" can ask X to be or do, beside the adjectives that their endings give away.
const QUALITIES: &str = "more less much fast faster quicker snappier better safer safe secure cheaper easier simpler \
                         smaller bigger nicer prettier cleaner warmer greener ready compliant efficient robust \
                         resilient modern work run load look feel scale";

pub struct Goal<'t> {
    pub(super) words: Words<'t>,
    /// The words before "with" or "using".
    pub(super) core: Words<'t>,
    /// What it acts on. Empty in "learn to swim".
    pub(super) object: Words<'t>,
    /// The verb that it means, where that is not its first word.
    verb: Option<&'static str>,
    thing: String,
    target: String,
    with: Vec<String>,
    using: Vec<String>,
}

impl<'t> Goal<'t> {
    /// `None` for a specific instruction, which needs no expanding: "fix the typo in `main.rs`".
    pub fn of(lexicon: &Lexicon, words: Words<'t>) -> Option<Self> {
        let is_extra = |token: &Token| matches!(&*token.word, "with" | "using" | "via");
        let core = &words[..words.iter().position(is_extra).unwrap_or(words.len())];
        let complement = complement(core);
        let rest = core.at_most(complement.map_or(core.len(), |(start, _)| start)).from(1).past(Cue::Particle);
        let is_pinpoint = |token: &Token| match token.shape {
            Shape::Code | Shape::Quote => true,
            Shape::Name => {
                token.word.contains(['/', '_']) && token.word != "ci/cd"
                    || token.word.ends_with(char::is_alphabetic)
                        && token.word.contains('.')
                        && !token.word.ends_with(".js")
            }
            _ => token.is(Cue::Trifle),
        };
        let is_chore = words.starts(Cue::LightVerb)
            && words.word(0) != "pass"
            && intent::of_object(lexicon, intent::object(rest))
                .is_some_and(|(kind, _)| matches!(kind, WorkKind::Test | WorkKind::Review));
        let to = rest.iter().position(|token| matches!(&*token.word, "to" | "onto"));
        let target = to
            .map(|to| &rest[to + 1..])
            .filter(|target| !target.first().is_some_and(|first| first.verb.is_some_and(|verb| verb.is_work)))
            .and_then(noun_phrase);
        let object = noun_phrase(rest).or(target).unwrap_or_default();
        if core.len() < 2 || core.len() > LONGEST_GOAL || is_chore || core.iter().any(is_pinpoint) {
            return None;
        }
        let (mut with, mut using) = (Vec::new(), Vec::new());
        for (index, part) in words[core.len()..].split(is_extra).enumerate().skip(1) {
            let marker = words.iter().filter(|token| is_extra(token)).nth(index - 1)?;
            let items = part.split(|token| matches!(&*token.word, "," | "and")).filter(|item| !item.is_empty());
            // "with my sister" names company, and "with Rust" a means: neither is a part to add.
            for item in items.filter(|item| !matches!(item.word(0), "my" | "our" | "the")) {
                let is_product = item.len() == 1 && item[0].text.starts_with(char::is_uppercase);
                let list = if marker.word == "with" && !is_product { &mut with } else { &mut using };
                list.push(item.written());
            }
        }
        let (thing, target) = (named_again(object), named_again(target.unwrap_or(object)));
        Some(Self { words, core, object, verb: complement.map(|(_, verb)| verb), thing, target, with, using })
    }

    pub fn starts_with(&self, verb: &str) -> bool {
        if let Some(meant) = self.verb {
            return verb.eq_ignore_ascii_case(meant);
        }
        !verb.trim().is_empty()
            && verb.split_whitespace().enumerate().all(|(at, word)| self.core.word(at) == word.to_lowercase())
    }

    /// Whether it has the words for every blank that must be filled.
    pub fn can_fill(&self, template: &str) -> bool {
        !self.thing.is_empty() || !["{thing}", "{target}", "{problem}"].iter().any(|blank| template.contains(blank))
    }

    /// One title, or one for each "with" or "using" that the template asks for.
    pub fn fill(&self, template: &str) -> Vec<String> {
        let names_fault = self.core.mentions([Cue::Failure, Cue::Fault]);
        let problem = if names_fault { self.thing.clone() } else { format!("the problem with {}", self.thing) };
        let blanks = [
            ("{goal}", &self.words.written()),
            ("{thing}", &self.thing),
            ("{target}", &self.target),
            ("{problem}", &problem),
        ];
        let mut titles =
            vec![blanks.into_iter().fold(template.to_owned(), |title, (blank, words)| title.replace(blank, words))];
        for (blank, items) in
            [("{with}", &self.with), ("{using}", &self.using)].into_iter().filter(|(blank, _)| template.contains(blank))
        {
            titles = titles
                .iter()
                .flat_map(|title| items.iter().take(MOST_EXTRAS).map(|item| title.replace(blank, item)))
                .collect();
        }
        titles.iter().map(|title| capitalised(title)).collect()
    }
}

/// The leading noun phrase. An adverb, as in "retire early", is none, and "support" takes in what it is for.
fn noun_phrase<'t>(words: Words<'t>) -> Option<Words<'t>> {
    let object = intent::object(words);
    let nouns = object.past(Cue::Determiner);
    if nouns.is_empty() || object.len() == 1 && object.word(0).ends_with("ly") {
        return None;
    }
    let is_support = nouns.len() == 1 && [words.word(object.len() - 1), words.word(object.len())] == ["support", "for"];
    let more = if is_support { 1 + intent::object(words.from(object.len() + 1)).len() } else { 0 };
    Some(if more > 1 { words.at_most(object.len() + more) } else { object })
}

/// As it would be named a second time: "a blog" becomes "the blog".
fn named_again(object: &[Token]) -> String {
    if matches!(object.word(0), "a" | "an") { format!("the {}", object.from(1).written()) } else { object.written() }
}

/// Of "make the page load faster": where the words after the object start, and the verb that says the same.
fn complement(core: &[Token]) -> Option<(usize, &'static str)> {
    let is_quality = |word: &str| {
        QUALITIES.split(' ').any(|quality| quality == word)
            || word.len() > 6
                && ["ible", "able", "ive", "ous", "less", "friendly"].iter().any(|end| word.ends_with(end))
    };
    // In "make a responsive site", the quality comes before the noun.
    let follows_noun = |&at: &usize| !core.is_at(at - 1, Cue::Determiner) && !matches!(core.word(1), "a" | "an");
    let start = (2..core.len()).filter(follows_noun).find(|&at| is_quality(core.word(at)))?;
    let is_speed = core[start..].has_word(&["faster", "fast", "quicker", "quickly", "snappier"]);
    (core.word(0) == "make").then_some((start, if is_speed { "speed up" } else { "improve" }))
}
