//! Which words are verbs, and in what form.

use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerbForm {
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
pub enum WordUsage {
    Verb,
    Either,
    Noun,
}

#[derive(Clone, Copy, Debug)]
pub struct Verb<'a> {
    pub base: &'a str,
    pub form: VerbForm,
    pub usage: WordUsage,
    /// It is listed under a kind of work.
    pub is_work: bool,
}

/// Sorted lists that point into the embedded file, which load faster than any table.
#[derive(Default)]
pub struct Dictionary {
    verbs: Vec<&'static str>,
    either: Vec<&'static str>,
    nouns: Vec<&'static str>,
    irregular: Vec<(&'static str, &'static str)>,
    common: Vec<&'static str>,
}

pub static DICTIONARY: LazyLock<Dictionary> = LazyLock::new(|| {
    let mut dictionary = Dictionary::default();
    for line in include_str!("../../../assets/lexicon/verbs.txt").lines() {
        let mut words = line.split_ascii_whitespace();
        match words.next() {
            Some("verb") => dictionary.verbs.extend(words),
            Some("either") => dictionary.either.extend(words),
            Some("noun") => dictionary.nouns.extend(words),
            Some("common") => dictionary.common.extend(words),
            Some("past") => dictionary.irregular.extend(words.filter_map(|pair| pair.split_once(':'))),
            _ => {}
        }
    }
    dictionary
});

/// Byte by byte: most words differ in their first two, and a call to `memcmp` costs more than that.
fn search<T>(sorted: &[T], word: impl Fn(&T) -> &str, wanted: &str) -> Option<usize> {
    sorted.binary_search_by(|entry| word(entry).bytes().cmp(wanted.bytes())).ok()
}

impl Dictionary {
    pub fn usage(&self, base: &str) -> Option<(&'static str, WordUsage)> {
        let lists = [(&self.verbs, WordUsage::Verb), (&self.either, WordUsage::Either), (&self.nouns, WordUsage::Noun)];
        lists.into_iter().find_map(|(words, usage)| Some((words[search(words, |word| word, base)?], usage)))
    }

    pub fn base_of_irregular(&self, form: &str) -> Option<&'static str> {
        search(&self.irregular, |(form, _)| form, form).map(|at| self.irregular[at].1)
    }
}

/// Whether a word that is no verb is an ordinary word all the same, and so not a name.
pub fn is_common(word: &str) -> bool {
    let has_ending =
        ["ly", "ion", "ing", "ment", "ity", "ness", "ed"].iter().any(|ending| word.len() > 6 && word.ends_with(ending));
    has_ending || search(&DICTIONARY.common, |word| word, word).is_some()
}

/// The bases that a regular inflection could come from, likeliest first.
pub fn uninflected(word: &str) -> Option<(VerbForm, Vec<String>)> {
    let endings = [("ing", VerbForm::Gerund), ("ed", VerbForm::Past), ("s", VerbForm::Present)];
    let (root, form) = endings.into_iter().find_map(|(ending, form)| Some((word.strip_suffix(ending)?, form)))?;
    if root.len() < 2 || !root.is_ascii() {
        return None;
    }
    let short = &root[..root.len() - 1];
    let mut bases = match form {
        VerbForm::Present => vec![root.to_owned()],
        // A short root would have doubled its last letter: "taping" is "tape", never "tap".
        _ if ends_short(root) => vec![format!("{root}e"), root.to_owned()],
        _ => vec![root.to_owned(), format!("{root}e")],
    };
    // "fixes" is "fix", but "nodes" is not "nod".
    let takes_es = form == VerbForm::Present && root.ends_with('e') && short.ends_with(['s', 'x', 'z', 'h', 'o']);
    if let Some(stem) = root.strip_suffix(if form == VerbForm::Present { "ie" } else { "i" }) {
        bases.push(format!("{stem}y"));
    } else if takes_es || short.ends_with(&root[short.len()..]) {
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
            &["ment", "s", "z", "y"],
        ];
        // "the cleanup" is the task that cleans up.
        let mut root = match word {
            "backup" | "cleanup" | "setup" | "writeup" | "warmup" => &word[..word.len() - "up".len()],
            "backups" => "back",
            "cutover" | "handover" => &word[..word.len() - "over".len()],
            "rollout" => "roll",
            "teardown" => "tear",
            _ => word,
        };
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_are_sorted_for_searching() {
        let lists = [&DICTIONARY.verbs, &DICTIONARY.either, &DICTIONARY.nouns, &DICTIONARY.common];
        assert!(lists.iter().all(|words| words.len() > 100 && words.is_sorted()));
        assert!(DICTIONARY.irregular.is_sorted_by_key(|&(form, _)| form));
    }
}
