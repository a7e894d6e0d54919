//! The linear model: hashed weights, and the best labels for a line by Viterbi's algorithm.

use super::features::{Feature, Features};
use super::label::{LABELS, Label, push_marks};
use super::{ListMark, Mark, Page};

/// A feature's weights, one for each label, start at its hash among this many places.
pub const PLACES: usize = 1 << 19;
/// Then come the weights of each label after each label, and at the start of a line.
pub const TRANSITIONS: usize = PLACES + LABELS;
pub const WEIGHTS: usize = TRANSITIONS + (LABELS + 1) * LABELS;
pub const LINE_START: Label = Label(LABELS);
const IMPOSSIBLE: i64 = i64::MIN / 4;

pub type Scores = [i32; LABELS];

/// Each weight is one signed byte, so the file is used as it lies.
#[derive(Clone, Copy)]
pub struct Model<'w>(pub &'w [u8]);

impl Model<'_> {
    pub const BUILT_IN: Model<'static> = Model(include_bytes!("../../../assets/tagger/model.bin"));

    pub fn marks(self, page: &Page) -> Vec<Mark> {
        let transitions: Vec<i32> =
            self.0[TRANSITIONS..WEIGHTS].iter().map(|&byte| byte.cast_signed().into()).collect();
        let (features, mut marks) = (Features::of(page), Vec::new());
        for (number, line) in page.lines.iter().enumerate().filter(|(_, line)| line.mark != ListMark::Ticked) {
            let mut scores = Vec::with_capacity(line.words.len());
            features.of_line(number, |features| scores.push(self.scores(features)));
            push_marks(&best_labels(&scores, &transitions), number, line.words.start, &mut marks);
        }
        marks
    }

    fn scores(self, features: &[Feature]) -> Scores {
        let mut scores = [0; LABELS];
        for feature in features {
            let weights = &self.0[feature.place()..feature.place() + LABELS];
            // A plain loop, as this is most of the work and is built with little optimisation.
            let mut label = 0;
            while label < LABELS {
                scores[label] += weights[label] as i8 as i32;
                label += 1;
            }
        }
        scores
    }
}

pub fn transition(from: Label, to: Label) -> usize {
    to.0 * (LABELS + 1) + from.0
}

pub fn best_labels(scores: &[Scores], transitions: &[i32]) -> Vec<Label> {
    let mut best = [IMPOSSIBLE; LABELS + 1];
    best[LINE_START.0] = 0;
    let mut came_from = Vec::with_capacity(scores.len());
    for word in scores {
        let (mut next, mut sources) = ([IMPOSSIBLE; LABELS + 1], [0u8; LABELS]);
        for to in 0..LABELS {
            let weights = &transitions[transition(Label(0), Label(to))..][..=LABELS];
            let (mut from, last) = if Label(to).continues_mark() { (to - 1, to) } else { (0, LABELS) };
            let (mut top, mut source) = (i64::MIN, from);
            while from <= last {
                let score = best[from] + weights[from] as i64;
                if score > top {
                    (top, source) = (score, from);
                }
                from += 1;
            }
            (next[to], sources[to]) = (top + word[to] as i64, source as u8);
        }
        best = next;
        came_from.push(sources);
    }
    let mut label = (0..LABELS).max_by_key(|&label| best[label]).unwrap_or_default();
    let mut labels = vec![Label(label); scores.len()];
    for (at, sources) in came_from.iter().enumerate().rev() {
        labels[at] = Label(label);
        label = sources[label].into();
    }
    labels
}
