//! The order that a passage gives to numbered steps: "step 3 needs step 1".

use super::Orderer;
use super::graph::EdgeCause;
use super::stated::{Relation, says};
use crate::decompose::lexicon::Cue;
use crate::decompose::steps::{self, Rule};
use crate::decompose::words::{Words, WordsExt};
use crate::plan::{EdgeKind, Estimate, Issue, IssueCode, Severity};

impl Orderer<'_> {
    /// A sentence such as "step 3 follows steps 1 and 2".
    pub(super) fn constrain(&mut self, sentence: Words, list: usize) {
        let is_after = sentence.mentions([Cue::After, Cue::Needs, Cue::Until]);
        let cause =
            EdgeCause::stated(if is_after { EdgeKind::MustFollow } else { EdgeKind::MustPrecede }, says(sentence));
        for rule in steps::rules(sentence) {
            let mut tasks = |numbers: &[usize]| self.numbered(numbers, list, sentence);
            match rule {
                Rule::Order { earlier, later } => {
                    let (earlier, later) = (tasks(&earlier), tasks(&later));
                    self.meet(&Relation::Wait(cause.clone()), &later, &earlier, true);
                }
                Rule::Parallel(numbers) => {
                    let tasks = tasks(&numbers);
                    self.set_side_by_side(&tasks);
                    if let [only] = tasks[..] {
                        self.states[only].is_apart = true;
                    }
                }
                Rule::Exclusive(numbers) => {
                    let tasks = tasks(&numbers);
                    self.exclude(&tasks, &EdgeCause { kind: EdgeKind::Blocks, ..cause.clone() });
                }
                Rule::First(numbers) => {
                    tasks(&numbers).into_iter().for_each(|task| self.before_all.push((task, cause.clone())))
                }
                Rule::Last(numbers) => {
                    tasks(&numbers).into_iter().for_each(|task| self.after_all.push((task, cause.clone())))
                }
                Rule::Optional(numbers) => {
                    tasks(&numbers).into_iter().for_each(|task| self.intents[task].task.optional = true)
                }
                Rule::Lasts(numbers, size) => tasks(&numbers)
                    .into_iter()
                    .for_each(|task| self.intents[task].task.estimate = Estimate::Stated(size)),
            }
        }
    }

    fn numbered(&mut self, numbers: &[usize], list: usize, sentence: Words) -> Vec<usize> {
        let steps = &self.lists[list].steps;
        if let Some(missing) = numbers.iter().find(|number| !steps.contains_key(number)) {
            let issue = Issue::new(
                Severity::Warning,
                IssueCode::NotUnderstood,
                format!("An order names step {missing}, which is not in the list"),
            );
            self.issues.push((issue.at(sentence.span()).suggest("Which step is meant?"), Vec::new()));
        }
        numbers.iter().filter_map(|number| steps.get(number).cloned()).flatten().collect()
    }
}
