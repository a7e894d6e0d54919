//! A one-line goal, taken apart into the words that fill a playbook's blanks.

use crate::decompose::intent;
use crate::decompose::lexicon::{Cue, Lexicon, Stem, WorkKind};
use crate::decompose::token::{Shape, Token};
use crate::decompose::words::{Words, WordsExt};
use crate::text::capitalised;

pub const BLANKS: [&str; 6] = ["goal", "thing", "problem", "target", "with", "using"];
/// A goal with more words than this before any "with" is a particular instruction.
const LONGEST_GOAL: usize = 9;
const MOST_EXTRAS: usize = 6;
/// Among a playbook's nouns, this stands for any version number.
const VERSION: &str = "{version}";

pub struct Goal<'t> {
    words: Words<'t>,
    /// The words before "with" or "using".
    core: Words<'t>,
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
        let rest = core.from(1).past(Cue::Particle);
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
            && intent::of_object(lexicon, intent::object(rest))
                .is_some_and(|(kind, _)| matches!(kind, WorkKind::Test | WorkKind::Review));
        let to = rest.iter().position(|token| matches!(&*token.word, "to" | "onto"));
        let target = to
            .map(|to| &rest[to + 1..])
            .filter(|target| !target.first().is_some_and(|first| first.verb.is_some_and(|verb| verb.is_work)))
            .and_then(noun_phrase);
        let thing = noun_phrase(rest).or(target.clone())?;
        if core.len() > LONGEST_GOAL || is_chore || core.iter().any(is_pinpoint) {
            return None;
        }
        let (mut with, mut using) = (Vec::new(), Vec::new());
        let mut list = &mut with;
        for (index, part) in words[core.len()..].split(is_extra).enumerate().skip(1) {
            let marker = words.iter().filter(|token| is_extra(token)).nth(index - 1)?;
            list = if marker.word == "with" { &mut with } else { &mut using };
            let items = part.split(|token| matches!(&*token.word, "," | "and")).filter(|item| !item.is_empty());
            list.extend(items.map(WordsExt::written));
        }
        list.truncate(MOST_EXTRAS);
        Some(Self { words, core, target: target.unwrap_or(thing.clone()), thing, with, using })
    }

    pub fn starts_with(&self, verb: &str) -> bool {
        !verb.trim().is_empty()
            && verb.split_whitespace().enumerate().all(|(at, word)| self.core.word(at) == word.to_lowercase())
    }

    pub fn holds_any(&self, nouns: &[String]) -> bool {
        let is_version = |token: &Token| token.word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        let holds = |noun: &String| {
            let stems: Vec<Stem> = noun.to_lowercase().split_whitespace().map(Stem::of).collect();
            let matches = |run: &[Token]| run.iter().map(|token| Stem::of(&token.word)).eq(stems.iter().copied());
            if noun == VERSION {
                self.core.iter().any(is_version)
            } else {
                self.words[1..].windows(stems.len().max(1)).any(matches)
            }
        };
        nouns.iter().any(holds)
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

/// The leading noun phrase, as it would be named a second time: "a blog" becomes "the blog".
fn noun_phrase(words: &[Token]) -> Option<String> {
    let object = intent::object(words);
    let nouns = Some(object.past(Cue::Determiner)).filter(|nouns| !nouns.is_empty())?;
    Some(if matches!(object.word(0), "a" | "an") { format!("the {}", nouns.written()) } else { object.written() })
}
