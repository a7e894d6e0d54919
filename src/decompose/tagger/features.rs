//! What the model sees of a word: the words round it, their shapes and classes, and its place in the line and the text.

use std::collections::HashMap;

use super::class::meaning;
use super::model::PLACES;
use super::{ListMark, Page, Word, WordClass};
use crate::decompose::lexicon::Stem;

/// The hash of a template's number and of its values.
#[derive(Clone, Copy)]
pub struct Feature(u32);

impl Feature {
    pub fn place(self) -> usize {
        self.0 as usize % PLACES
    }
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(7, |hash, &byte| mix(hash, byte.into()))
}

/// Counts above a few differ little.
fn bucket(count: usize) -> u64 {
    [1, 2, 3, 4, 6, 9, 14].partition_point(|&least| least <= count) as u64
}

/// The values of one word that templates combine. All are 0 beyond the ends of a line.
#[derive(Clone, Copy, Default)]
struct Traits {
    word: u64,
    class: u64,
    capitals: u64,
    /// What an ordinary word stands for; for a word of grammar, its class.
    meaning: u64,
    /// A word of grammar itself; for any other word, its class and capitals.
    pattern: u64,
    /// 1 if its stem stood earlier in the text, or 2 if only among the words just before.
    seen: u64,
    comes_again: u64,
    /// Whether it stands somewhere as a person would: after "@", or before ":", "to" or "will".
    acts: u64,
}

#[derive(Default)]
struct Uses {
    first: usize,
    last: usize,
    /// How often it stands as a person would.
    acts: usize,
}

pub struct Features<'p> {
    page: &'p Page<'p>,
    traits: Vec<Traits>,
    /// For each line, the first and last words of the nearest line above that looks like a heading.
    headings: Vec<(u64, u64)>,
}

impl<'p> Features<'p> {
    pub fn of(page: &'p Page<'p>) -> Self {
        let words = &page.words;
        let acts = |at: usize| {
            at > 0 && words[at - 1].text == "@"
                || words.get(at + 1).is_some_and(|next| next.is(&[":", "to", "will", "'s"]))
        };
        let mut uses: HashMap<Stem, Uses> = HashMap::new();
        for (at, word) in words.iter().enumerate().filter(|(_, word)| word.class.is_content()) {
            let entry = uses.entry(word.stem).or_insert(Uses { first: at, ..Uses::default() });
            (entry.last, entry.acts) = (at, entry.acts + usize::from(acts(at)));
        }
        let of_word = |(at, word): (usize, &Word)| {
            let (class, capitals) = (word.class as u64 + 1, capitals(word.text));
            let text = match word.class {
                WordClass::Punctuation if word.text.starts_with("..") || word.text == "…" => hash(b".."),
                WordClass::Punctuation if word.text.starts_with(['–', '—']) => hash(b"-"),
                WordClass::Number | WordClass::Size | WordClass::NumericDate | WordClass::Identifier => word
                    .lower
                    .bytes()
                    .fold(0, |hash, byte| mix(hash, if byte.is_ascii_digit() { 1 } else { byte.into() })),
                _ => hash(word.lower.as_bytes()),
            };
            let is_general = word.class.is_content() || word.class == WordClass::Arrow;
            let pattern = if is_general { mix(class, capitals) } else { text };
            let listed = word.class.is_content().then(|| meaning(&word.lower)).flatten();
            let meaning = listed.map_or(class, u64::from);
            let plain = Traits { word: text, class, capitals, meaning, pattern, ..Traits::default() };
            match uses.get(&word.stem).filter(|_| word.class.is_content() && word.class != WordClass::Size) {
                Some(uses) => Traits {
                    seen: if uses.first + 3 <= at { 1 } else { 2 * u64::from(uses.first < at) },
                    comes_again: (uses.last > at).into(),
                    acts: (uses.acts > usize::from(acts(at))).into(),
                    ..plain
                },
                None => plain,
            }
        };
        let traits: Vec<Traits> = words.iter().enumerate().map(of_word).collect();
        let mut heading = (0, 0);
        let above = |line: &super::Line| {
            let is_short = line.words.len() <= 3 && line.mark == ListMark::None;
            let (above, ends_in_colon) = (heading, words[line.words.end - 1].text == ":");
            if is_short || ends_in_colon || line.mark == ListMark::Heading {
                let last =
                    (line.words.end - 1 - usize::from(ends_in_colon && line.words.len() > 1)).max(line.words.start);
                heading = (traits[line.words.start].word, traits[last].word);
            }
            above
        };
        let headings = page.lines.iter().map(above).collect();
        Self { page, traits, headings }
    }

    fn holds(&self, line: &super::Line, wanted: fn(&Word) -> bool) -> u64 {
        self.page.words[line.words.clone()].iter().any(wanted).into()
    }

    /// Calls `each` with the features of each word of a line in turn.
    pub fn of_line(&self, number: usize, mut each: impl FnMut(&[Feature])) {
        let (page, line) = (self.page, &self.page.lines[number]);
        let (words, traits) = (&page.words[line.words.clone()], &self.traits[line.words.clone()]);
        let at = |index: usize| traits.get(index).copied().unwrap_or_default();
        let (mark, length, last) = (line.mark as u64, bucket(words.len()), at(words.len() - 1));
        let neighbour = |other: Option<&super::Line>| {
            other.map_or((0, 0, 0, 0), |other| {
                let layout = mix(mix(other.mark as u64 + 1, other.indent.cmp(&line.indent) as u64), mark);
                let detailed = self
                    .holds(other, |word| matches!(word.class, WordClass::Size | WordClass::Waits) || word.text == "@");
                (
                    layout,
                    self.traits[other.words.end - 1].pattern,
                    bucket(other.words.len()),
                    1 + detailed + 2 * u64::from(other.follows_blank),
                )
            })
        };
        let above = neighbour(page.lines.get(number.wrapping_sub(1)));
        let below = neighbour(page.lines.get(number + 1));
        let gaps = 2 * u64::from(line.follows_blank)
            + u64::from(page.lines.get(number + 1).is_some_and(|next| next.follows_blank));
        let has = |class: WordClass| u64::from(words.iter().any(|word| word.class == class));
        let (arrows, sizes) = (has(WordClass::Arrow), has(WordClass::Size) | has(WordClass::Unit));
        let style = traits.iter().fold(0, |style, word| style | 1 << word.capitals) >> 1;
        let heading = self.headings[number];
        let is_first_person = |word: &Word| word.is(&["i", "ill", "im", "me", "mine"]);
        let claims = self.holds(line, is_first_person);
        let claims_below = page.lines.get(number + 1).map_or(0, |next| self.holds(next, is_first_person));
        let first_mark =
            (0..words.len()).find(|&at| words[at].class.is_mark()).map_or(0, |at| mix(traits[at].pattern, bucket(at)));
        // The lines that name a chat's speakers are laid out alike.
        let opening = |line: &super::Line| {
            self.traits[line.words.clone()].iter().skip(1).take(2).fold(0, |hash, word| mix(hash, word.pattern))
        };
        let mut others = (number.saturating_sub(2)..page.lines.len().min(number + 3)).filter(|&other| other != number);
        let is_echoed = u64::from(others.any(|other| opening(&page.lines[other]) == opening(line)));
        let mut features = Vec::new();
        let (mut phrase, mut sentence, mut cue, mut grammar) = (0..0, 0..0, 0, 0);
        let (mut mood, mut sentence_has_size, mut phrase_has_size) = (0, 0, 0);
        let is_size = |word: &Word| matches!(word.class, WordClass::Size | WordClass::Unit);
        for (i, word) in words.iter().enumerate() {
            if i >= phrase.end {
                phrase = i..(i..words.len()).find(|&end| words[end].class.is_mark()).unwrap_or(words.len()).max(i + 1);
                phrase_has_size = words[phrase.clone()].iter().any(is_size).into();
            }
            if i >= sentence.end {
                let ends = |&end: &usize| page.ends_sentence(line.words.start + end) || words[end].text == ";";
                sentence = i..(i..words.len()).find(ends).map_or(words.len(), |end| end + 1);
                (cue, grammar, mood) = (0, 0, mood_of(&words[sentence.clone()]));
                sentence_has_size = words[sentence.clone()].iter().any(is_size).into();
            }
            let (p3, p2, p1) = (at(i.wrapping_sub(3)), at(i.wrapping_sub(2)), at(i.wrapping_sub(1)));
            let (w, n1, n2, n3) = (at(i), at(i + 1), at(i + 2), at(i + 3));
            let (opener, closer) = (at(phrase.start.wrapping_sub(1)), at(phrase.end));
            let (into, left) = (bucket(i - phrase.start), bucket(phrase.end - i - 1));
            let next_grammar = (i + 1..words.len().min(i + 7)).find(|&next| !words[next].class.is_content());
            let next_grammar = next_grammar.map_or(0, |next| at(next).pattern);
            let (letters, is_first) = (word.lower.as_bytes(), u64::from(i == 0));
            let spacing = 2 * u64::from(word.spaced) + u64::from(words.get(i + 1).is_some_and(|next| next.spaced));
            let brackets = u64::from(word.in_brackets);
            #[rustfmt::skip]
            let templates: [[u64; 4]; _] = [
                // The word.
                [0; 4], [w.word, 0, 0, 0], [w.class, 0, 0, 0], [w.capitals, style, is_first, 0], [w.pattern, spacing, 0, 0],
                [hash(&letters[letters.len().saturating_sub(3)..]), 0, 0, 0],
                [hash(&letters[letters.len().saturating_sub(2)..]), w.class, 0, 0],
                [hash(&letters[letters.len().saturating_sub(1)..]), w.class, bucket(letters.len()), 0],
                // Its neighbours.
                [p1.word, 0, 0, 0], [n1.word, 0, 0, 0], [p2.word, 0, 0, 0], [n2.word, 0, 0, 0],
                [p1.word, w.word, 0, 0], [w.word, n1.word, 0, 0], [p2.word, p1.word, 0, 0], [n1.word, n2.word, 0, 0],
                [p1.pattern, w.pattern, 0, 0], [w.pattern, n1.pattern, 0, 0], [p1.pattern, w.pattern, n1.pattern, 0],
                [p2.pattern, p1.pattern, w.class, 0], [w.class, n1.pattern, n2.pattern, 0],
                [p1.class, w.class, 0, 0], [w.class, n1.class, 0, 0], [p3.class, p2.class, p1.class, 0],
                [n1.class, n2.class, n3.class, 0], [p1.capitals, w.capitals, n1.capitals, style],
                [w.meaning, w.capitals, w.class, 0], [p1.pattern, w.meaning, 0, 0], [w.meaning, n1.pattern, 0, 0],
                [p1.meaning, w.meaning, n1.meaning, 0], [w.meaning, into.min(1), left.min(1), is_first],
                // The same word elsewhere.
                [w.seen, w.comes_again, w.capitals, 0], [w.seen, p1.pattern, 0, 0], [w.seen, cue, 0, 0],
                [p1.seen, w.seen, n1.seen, arrows], [w.acts, w.pattern, w.seen, 0], [w.seen, n1.pattern, 0, 0],
                // Its phrase, which runs between marks, and its sentence.
                [opener.pattern, closer.pattern, into, left], [opener.pattern, into, w.pattern, 0],
                [closer.pattern, left, w.pattern, 0], [at(phrase.start).word, into.min(2), 0, 0],
                [at(phrase.end - 1).word, left.min(2), 0, 0], [closer.pattern, at(phrase.end + 1).class, left.min(2), 0],
                [grammar, next_grammar, 0, 0], [grammar, w.class, 0, 0], [next_grammar, w.class, 0, 0],
                [cue, w.class, brackets, 0], [brackets, w.pattern, 0, 0], [at(sentence.start).word, 0, 0, 0],
                [mood, sentence_has_size, brackets, 0], [at(sentence.end - 1).pattern, sentence_has_size, mood.min(1), 0],
                [at(phrase.start).class, at(phrase.start).meaning, opener.pattern, phrase_has_size],
                [next_grammar, sentence_has_size, u64::from(grammar == 0), w.meaning],
                // Its line.
                [first_mark, is_first, w.capitals, is_echoed], [is_echoed, claims_below, bucket(i).min(3), w.class],
                [above.3, below.3, is_first, bucket(number).min(1)], [claims, opener.pattern, closer.pattern, left.min(1)],
                [bucket(i), mark, w.pattern, 0], [at(0).word, is_first, 0, 0], [arrows, sizes, mark, is_first],
                [bucket(number).min(2), length, last.pattern, sizes], [above.0, below.0, length.min(4), 0],
                [below.0, last.pattern, gaps, bucket(number).min(1)], [above.1, above.2, is_first, mark],
                [below.2, length, gaps, bucket(number).min(1)], [heading.0, mark, 0, 0], [heading.1, 0, 0, 0],
                [bucket(page.lines.len() - number - 1).min(3), length, w.capitals, gaps],
            ];
            features.clear();
            for (template, [a, b, c, d]) in (1..).zip(templates) {
                features.push(Feature((mix(mix(mix(mix(mix(0, template), a), b), c), d) >> 32) as u32));
            }
            each(&features);
            match word.class {
                WordClass::Waits | WordClass::Precedes | WordClass::Negation | WordClass::Arrow => cue = w.class,
                _ if word.is(&[")", "]", "|"]) => cue = 0,
                _ => {}
            }
            grammar = if word.class.is_content() || word.class == WordClass::Determiner { grammar } else { w.pattern };
        }
    }
}

fn capitals(text: &str) -> u64 {
    match (text.starts_with(char::is_uppercase), text.contains(char::is_lowercase)) {
        (false, false) => 0,
        (false, true) => 1,
        (true, true) => 2,
        (true, false) => 3,
    }
}

/// One bit for each sign that a sentence reports, forbids, states or asks.
fn mood_of(sentence: &[Word]) -> u64 {
    let bit = |word: &Word| match word.lower.as_str() {
        "was" | "were" | "already" | "did" | "yesterday" | "decided" | "agreed" => 1,
        _ if word.class == WordClass::Negation => 2,
        "is" | "are" => 4,
        "will" | "'ll" | "please" | "pls" | "can" | "could" | "must" | "should" => 8,
        _ if word.class == WordClass::Waits => 16,
        _ => 0,
    };
    sentence.iter().fold(0, |mood, word| mood | bit(word))
}
