//! What "then", "first" and "meanwhile" do to the step that is being built.

use super::{Prerequisites, Sequencer};
use crate::decompose::lexicon::Cue;
use crate::decompose::order::graph::EdgeCause;
use crate::decompose::order::infer;
use crate::decompose::order::stated::says;
use crate::decompose::outline::Statement;
use crate::decompose::words::WordsExt;
use crate::plan::EdgeKind;

impl Sequencer<'_, '_> {
    pub(super) fn obey_marks(&mut self, statement: &Statement, tasks: &[usize], start: usize, opens_sentence: bool) {
        let marks = statement.marks;
        let cause =
            EdgeCause { always: marks.has(Cue::Always), ..EdgeCause::stated(EdgeKind::MustPrecede, says(marks.said)) };
        let has_earlier = !self.placed.is_empty();
        let has_peers = tasks.len() > 1 || !opens_sentence;
        if statement.opens_topic && has_earlier && !marks.has([Cue::Then, Cue::Finally]) {
            (self.group.line_start, self.group.prerequisites) = (self.next(), self.group.base.clone());
            self.group.guess_start = if self.group.is_parallel { self.next() } else { self.group.guess_start };
        }
        if marks.has(Cue::Foremost) {
            self.orderer.before_all.extend(tasks.iter().map(|&task| (task, cause.clone())));
            (self.group.prerequisites, self.group.guess_start) = (Prerequisites::default(), self.next());
        } else if marks.has(Cue::AtEnd)
            || marks.has(Cue::Finally) && !has_earlier && self.in_sentence && statement.ties.is_empty()
        {
            self.orderer.after_all.extend(tasks.iter().map(|&task| (task, cause.clone())));
            tasks.iter().for_each(|&task| self.orderer.states[task].is_apart = true);
        } else if marks.has([Cue::Beforehand, Cue::First])
            && has_earlier
            && !marks.has(Cue::Then)
            && statement.ties.is_empty()
        {
            let from = if opens_sentence { self.last_sentence.0 } else { start };
            let later: Vec<usize> =
                self.placed.iter().rev().take(infer::WINDOW).take_while(|&&task| task >= from).copied().collect();
            let later: Vec<usize> = later
                .into_iter()
                .filter(|&task| self.orderer.graph.before(task).iter().all(|&earlier| earlier < from || earlier > task))
                .collect();
            self.orderer.pulled_ahead = Some((later, cause));
            (self.group.prerequisites, self.group.guess_start) = (self.group.base.clone(), self.next());
            return;
        } else if marks.has(Cue::Otherwise) {
            self.otherwise(cause);
        } else if marks.has(Cue::Finally) {
            self.step_after(if opens_sentence { self.group.start } else { self.group.line_start }, &cause);
        } else if marks.has(Cue::Then) {
            let since = if opens_sentence { self.group.line_start } else { start.max(self.group.line_start) };
            self.step_after(if self.next() > since { since } else { 0 }, &cause);
            // "Paint it. It has to be washed and then sanded first."
            if !opens_sentence
                && statement.marks.has(Cue::Beforehand)
                && self.orderer.pulled_ahead.as_ref().is_some_and(|(later, _)| later.iter().all(|&task| task < start))
            {
                let own = self.placed.last().copied().into_iter().collect();
                self.group.prerequisites = Prerequisites::on(own, &cause);
                return;
            }
        } else if marks.has(Cue::Together) && has_peers {
            return;
        } else if marks.has(Cue::Apart) {
            (self.group.prerequisites, self.group.guess_start) = (Prerequisites::default(), self.next());
            self.group.line_start = if marks.said.span().0 < statement.subject.words.span().0 {
                self.next()
            } else {
                self.group.line_start
            };
        } else if marks.has(Cue::Meanwhile) {
            self.group.prerequisites =
                if opens_sentence { self.last_sentence.1.clone() } else { self.group.prerequisites.clone() };
            self.group.guess_start = self.next();
        } else if !opens_sentence {
            return;
        }
        self.orderer.pulled_ahead = None;
    }
}

/// Whether a statement between the same two "then"s as this one has the mark.
pub(super) fn shares_step_with(statements: &[Statement], index: usize, mark: Cue) -> bool {
    let opens_step = |statement: &Statement| {
        statement.marks.has([Cue::Then, Cue::Finally]) || statement.ties.iter().any(|tie| tie.leads)
    };
    let later = statements[index + 1..].iter().take(infer::WINDOW).take_while(|statement| !opens_step(statement));
    let from = (index.saturating_sub(infer::WINDOW)..=index)
        .rev()
        .find(|&at| opens_step(&statements[at]))
        .unwrap_or(index.saturating_sub(infer::WINDOW));
    // In "fetch A and B in parallel, join them" the mark covers only what stands before it.
    let looks_ahead = |statement: &&Statement| {
        statement.subject.intents.len() < 2 && statement.marks.said.span().0 <= statement.subject.words.span().0
    };
    statements[from..index]
        .iter()
        .filter(looks_ahead)
        .chain([&statements[index]])
        .chain(later)
        .any(|statement| statement.marks.has(mark))
}
