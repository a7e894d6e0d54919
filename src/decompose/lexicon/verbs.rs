//! Which words are verbs, and in what form.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Base,
    /// "builds"
    Present,
    /// "building"
    Gerund,
    /// "built": the past tense or the participle.
    Past,
}

/// How a word that can be a verb is mostly used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Verb,
    Either,
    Noun,
}

#[derive(Clone, Copy, Debug)]
pub struct Verb<'a> {
    pub base: &'a str,
    pub form: Form,
    pub usage: Usage,
    /// It is listed under a kind of work.
    pub is_work: bool,
}

#[derive(Default)]
pub struct Dictionary {
    pub usage: HashMap<&'static str, Usage>,
    pub irregular: HashMap<&'static str, &'static str>,
    pub common: HashSet<&'static str>,
}

pub static DICTIONARY: LazyLock<Dictionary> = LazyLock::new(|| {
    let mut dictionary = Dictionary::default();
    dictionary.usage.reserve(9000);
    for (class, words) in
        include_str!("../../../assets/lexicon/verbs.txt").lines().filter_map(|line| line.split_once(' '))
    {
        let words = words.split(' ');
        match class {
            "verb" => dictionary.usage.extend(words.map(|word| (word, Usage::Verb))),
            "either" => dictionary.usage.extend(words.map(|word| (word, Usage::Either))),
            "noun" => dictionary.usage.extend(words.map(|word| (word, Usage::Noun))),
            "common" => dictionary.common.extend(words),
            "past" => dictionary.irregular.extend(words.filter_map(|pair| pair.split_once(':'))),
            _ => {}
        }
    }
    dictionary
});

/// Whether a word that is no verb is an ordinary word all the same, and so not a name.
pub fn is_common(word: &str) -> bool {
    let has_ending =
        ["ly", "ion", "ing", "ment", "ity", "ness", "ed"].iter().any(|ending| word.len() > 6 && word.ends_with(ending));
    has_ending || DICTIONARY.common.contains(word)
}

/// The bases that a regular inflection could come from, likeliest first.
pub fn uninflected(word: &str) -> Option<(Form, Vec<String>)> {
    let endings = [("ing", Form::Gerund), ("ed", Form::Past), ("s", Form::Present)];
    let (root, form) = endings.into_iter().find_map(|(ending, form)| Some((word.strip_suffix(ending)?, form)))?;
    if root.len() < 2 || !root.is_ascii() {
        return None;
    }
    let short = &root[..root.len() - 1];
    let mut bases = match form {
        Form::Present => vec![root.to_owned()],
        // A short root would have doubled its last letter: "taping" is "tape", never "tap".
        _ if ends_short(root) => vec![format!("{root}e"), root.to_owned()],
        _ => vec![root.to_owned(), format!("{root}e")],
    };
    if let Some(stem) = root.strip_suffix(if form == Form::Present { "ie" } else { "i" }) {
        bases.push(format!("{stem}y"));
    } else if (form == Form::Present && root.ends_with('e')) || short.ends_with(&root[short.len()..]) {
        bases.push(short.to_owned());
    }
    Some((form, bases))
}

fn ends_short(root: &str) -> bool {
    let is_vowel = |letter: &u8| b"aeiou".contains(letter);
    matches!(root.as_bytes(), [.., vowel, last] if is_vowel(vowel) && !is_vowel(last))
}

/// What is left of a word without its endings, so that "translate" and "translations" compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stem(u64);

impl Stem {
    pub fn of(word: &str) -> Self {
        const ENDINGS: [&[&str]; 5] = [
            &["ies", "sis", "s"],
            &["ication", "ied", "ing", "ion", "ed", "al", "er", "y"],
            &["ment"],
            &["ate", "at", "e"],
            &["ment", "s", "z"],
        ];
        let mut root = word;
        for endings in ENDINGS {
            let shorter = endings.iter().find_map(|ending| root.strip_suffix(ending).filter(|rest| rest.len() >= 3));
            root = shorter.unwrap_or(root);
        }
        let mut letters = root.as_bytes();
        if let [rest @ .., last] = letters
            && rest.last() == Some(last)
            && last.is_ascii_alphabetic()
        {
            letters = rest;
        }
        // FNV-1a
        Self(
            letters
                .iter()
                .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)),
        )
    }
}
