//! An averaged structured perceptron with a margin. It counts in integers, so every machine trains the same model.

use super::cases::Case;
use super::variation::{Random, Variations};
use crate::decompose::tagger::features::{Feature, Features};
use crate::decompose::tagger::label::{LABELS, Label};
use crate::decompose::tagger::model::{LINE_START, Scores, TRANSITIONS, WEIGHTS, best_labels, transition};
use crate::decompose::tagger::{ListMark, Mark, Page, Tag};

const PASSES: usize = 60;
/// The right label must win by this much.
const MARGIN: i32 = 200;
/// This share of the features is hidden each time, so that the model leans on no one word.
const HIDDEN_PERCENT: usize = 12;
const VARIED_PERCENT: usize = 85;
const PLAIN_PERCENT: usize = 6;

struct Perceptron {
    weights: Vec<i32>,
    /// Each change times the step at which it was made, from which the average follows.
    timed: Vec<i64>,
    step: i64,
}

/// The bytes of a model.
pub fn train(cases: &[&Case]) -> Vec<u8> {
    let mut perceptron = Perceptron { weights: vec![0; WEIGHTS], timed: vec![0; WEIGHTS], step: 1 };
    let (variations, mut random, mut cases) = (Variations::of(cases), Random(1), cases.to_vec());
    for _ in 0..PASSES {
        (1..cases.len()).rev().for_each(|last| cases.swap(last, random.below(last + 1)));
        for &case in &cases {
            let varied = random.percent(VARIED_PERCENT).then(|| variations.vary(case, &mut random));
            perceptron.learn(varied.as_ref().unwrap_or(case), &mut random);
            if random.percent(PLAIN_PERCENT) {
                perceptron.learn(&variations.plain_steps(&mut random), &mut random);
            }
        }
    }
    perceptron.averaged()
}

impl Perceptron {
    fn learn(&mut self, case: &Case, random: &mut Random) {
        let text = case.text();
        let page = Page::of(&text);
        let (features, labels) = (Features::of(&page), labels(&page, &case.marks(&page)));
        for (number, line) in page.lines.iter().enumerate().filter(|(_, line)| line.mark != ListMark::Ticked) {
            let mut words: Vec<Vec<Feature>> = Vec::new();
            features.of_line(number, |all| {
                words.push(all.iter().copied().filter(|_| !random.percent(HIDDEN_PERCENT)).collect());
            });
            self.learn_line(&words, &labels[line.words.clone()]);
        }
    }

    fn learn_line(&mut self, words: &[Vec<Feature>], right: &[Label]) {
        let scores: Vec<Scores> = words.iter().zip(right).map(|(word, &right)| self.scores(word, right)).collect();
        let found = best_labels(&scores, &self.weights[TRANSITIONS..]);
        for (labels, change) in [(right, 1), (&found[..], -1)] {
            for (at, word) in words.iter().enumerate() {
                let before = at.checked_sub(1).map_or(LINE_START, |before| labels[before]);
                self.add(TRANSITIONS + transition(before, labels[at]), change);
                if found[at] != right[at] {
                    word.iter().for_each(|feature| self.add(feature.place() + labels[at].0, change));
                }
            }
        }
        self.step += 1;
    }

    fn scores(&self, features: &[Feature], right: Label) -> Scores {
        let mut scores = [0; LABELS];
        scores[right.0] = -MARGIN;
        for feature in features {
            scores.iter_mut().zip(&self.weights[feature.place()..]).for_each(|(score, weight)| *score += weight);
        }
        scores
    }

    fn add(&mut self, place: usize, change: i32) {
        self.weights[place] += change;
        self.timed[place] += self.step * i64::from(change);
    }

    /// Scaled so that the largest weight just fits a byte.
    fn averaged(&self) -> Vec<u8> {
        let sums =
            || self.weights.iter().zip(&self.timed).map(|(&weight, timed)| i64::from(weight) * self.step - timed);
        let largest = sums().map(i64::abs).max().unwrap_or(0).max(1);
        sums().map(|sum| ((254 * sum + sum.signum() * largest) / (2 * largest)) as u8).collect()
    }
}

fn labels(page: &Page, marks: &[Mark]) -> Vec<Label> {
    let mut labels = vec![Label::BEFORE_TITLE; page.words.len()];
    for mark in marks {
        labels[mark.words.clone()].fill(Label(2 * mark.tag as usize + 1));
        labels[mark.words.start] = Label(2 * mark.tag as usize);
    }
    for line in &page.lines {
        let mut outside = Label::BEFORE_TITLE;
        for at in line.words.clone() {
            match labels[at].tag() {
                Some(Tag::Title | Tag::Mention) => outside = Label::AFTER_TITLE,
                Some(Tag::After | Tag::Before) => outside = Label::AFTER_REFERENCE,
                Some(_) => {}
                None => {
                    if page.ends_sentence(at) || page.words[at].text == ";" {
                        outside = Label::BEFORE_TITLE;
                    }
                    labels[at] = outside;
                }
            }
        }
    }
    labels
}
