//! Looks words up in `phrases.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::text::code_spans;

/// A class of phrases. `phrases.toml` lists the members of each, and says what it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phrase {
    Background,
    Subject,
    Prerequisite,
    Excluded,
    Finished,
    Record,
    Actions,
    Next,
    Work,
    Phase,
    Recovery,
    Failure,
    Occasional,
    Cleanup,
    Attendance,
    Description,
    Procedure,
    Instruction,
    Gesture,
    Duty,
    Aside,
    Opening,
    Statement,
    Preview,
    Outcome,
    Ban,
    Reminder,
    Negation,
    Forbids,
    Example,
    Output,
    Alternative,
    Variant,
    Choice,
    Condition,
    Undoing,
    Warning,
    GoAhead,
    Despite,
    Regardless,
    Hold,
    Halt,
    ByHand,
    Dependency,
    Blocks,
    Program,
    Subcommand,
}

impl Phrase {
    fn bit(self) -> u64 {
        1 << self as u8
    }
}

/// The phrases by their first word: the words that follow it, and the class.
type Index = HashMap<String, Vec<(Vec<String>, Phrase)>>;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let classes: HashMap<Phrase, String> =
        toml::from_str(include_str!("../../../assets/documents/phrases.toml")).expect("the built-in phrases are valid");
    let mut index = Index::new();
    for (class, list) in classes {
        for mut words in list.split(',').map(|phrase| phrase.split_whitespace().map(str::to_owned)) {
            if let Some(first) = words.next() {
                index.entry(first).or_default().push((words.collect(), class));
            }
        }
    }
    index
});

pub fn is_program(name: &str) -> bool {
    is_word_of(Phrase::Program, name)
}

/// Whether the class has the word exactly as it is written.
pub fn is_word_of(class: Phrase, word: &str) -> bool {
    INDEX.get(word).is_some_and(|phrases| phrases.iter().any(|(_, found)| *found == class))
}

/// Which phrases some words hold, and where. A code span counts as one unknown word.
#[derive(Clone, Copy, Default)]
pub struct Wording {
    anywhere: u64,
    first: u64,
    last: u64,
    whole: u64,
    pub words: usize,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let (mut prose, mut at) = (String::with_capacity(text.len()), 0);
        for code in code_spans(text) {
            prose.extend([&text[at..code.start], " 0 "]);
            at = code.end;
        }
        prose += &text[at..];
        if prose.contains('\'') || !prose.is_ascii() {
            prose.retain(|c| !matches!(c, '\'' | '’'));
        }
        prose.make_ascii_lowercase();
        let words: Vec<&str> = prose.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut wording = Self { words: words.len(), ..Self::default() };
        for (at, word) in words.iter().enumerate() {
            for (rest, class) in INDEX.get(*word).into_iter().flatten() {
                let end = at + 1 + rest.len();
                if words.get(at + 1..end).is_some_and(|next| next == rest) {
                    let bit_if = |holds: bool| if holds { class.bit() } else { 0 };
                    wording.anywhere |= class.bit();
                    wording.first |= bit_if(at == 0);
                    wording.last |= bit_if(end == words.len());
                    wording.whole |= bit_if(at == 0 && end == words.len());
                }
            }
        }
        wording
    }

    pub fn has(self, class: Phrase) -> bool {
        self.anywhere & class.bit() != 0
    }

    pub fn opens(self, class: Phrase) -> bool {
        self.first & class.bit() != 0
    }

    pub fn ends(self, class: Phrase) -> bool {
        self.last & class.bit() != 0
    }

    pub fn is(self, class: Phrase) -> bool {
        self.whole & class.bit() != 0
    }

    pub fn opens_or_ends(self, class: Phrase) -> bool {
        self.opens(class) || self.ends(class)
    }

    pub fn is_ban(self) -> bool {
        self.opens(Phrase::Ban) && !self.opens(Phrase::Reminder)
    }
}
