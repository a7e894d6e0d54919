//! Order from position in the text: "then", "meanwhile", numbered lists, phases.

mod branch;
mod marks;
mod place;

use std::collections::BTreeSet;

use marks::shares_step_with;

use super::graph::EdgeCause;
use super::reference::Referent;
use super::stated::{PendingTie, Relation, Wording, says};
use super::{Orderer, infer};
use crate::decompose::lexicon::{Cue, Cues};
use crate::decompose::outline::{Sequence, Statement};
use crate::decompose::words::WordsExt;
use crate::plan::{Basis, EdgeKind, Outcome};

/// What every task of the current step waits for.
#[derive(Clone, Default)]
struct Prerequisites {
    waits: Vec<(usize, EdgeCause)>,
    uses: usize,
}

impl Prerequisites {
    fn on(tasks: Vec<usize>, cause: &EdgeCause) -> Self {
        Self { waits: tasks.into_iter().map(|task| (task, cause.clone())).collect(), uses: 0 }
    }
}

/// A group, or the whole text.
#[derive(Clone, Default)]
struct GroupState {
    start: usize,
    /// Where the current line of work began: "then" looks no further back.
    line_start: usize,
    /// Guesses look no further back than this.
    guess_start: usize,
    prerequisites: Prerequisites,
    /// What the group as a whole waits for.
    base: Prerequisites,
    is_parallel: bool,
}

pub struct Sequencer<'o, 'l> {
    orderer: &'o mut Orderer<'l>,
    group: GroupState,
    outer: Vec<GroupState>,
    /// The tasks so far that nothing waits for yet.
    open: BTreeSet<usize>,
    /// The tasks so far, in written order.
    placed: Vec<usize>,
    /// The first task of the sentence before, and what that sentence began by waiting for.
    last_sentence: (usize, Prerequisites),
    in_sentence: bool,
    scans: place::ScanBudget,
    /// The tasks whose outcome the latest "if" asked about, and which outcome.
    condition: Option<(Vec<usize>, Outcome)>,
    /// The first task under that "if".
    branch_start: Option<usize>,
    /// What "it" was in the latest "while it runs", and the first task that runs beside it.
    running: Option<(Vec<usize>, usize)>,
}

impl<'o, 'l> Sequencer<'o, 'l> {
    pub fn new(orderer: &'o mut Orderer<'l>) -> Self {
        let (open, last_sentence) = Default::default();
        Self {
            orderer,
            group: GroupState::default(),
            outer: Vec::new(),
            open,
            placed: Vec::new(),
            last_sentence,
            in_sentence: false,
            scans: Default::default(),
            condition: None,
            branch_start: None,
            running: None,
        }
    }

    fn next(&self) -> usize {
        self.placed.last().map_or(0, |last| last + 1)
    }

    fn open_since(&self, start: usize) -> Vec<usize> {
        let open: Vec<usize> = self.open.range(start..).copied().collect();
        let has_any = self.placed.last().is_some_and(|&last| last >= start);
        if open.is_empty() && has_any {
            self.open.last().or(self.placed.last()).copied().into_iter().collect()
        } else {
            open
        }
    }

    /// Starts a step that waits for everything since `start`.
    fn step_after(&mut self, start: usize, cause: &EdgeCause) {
        let tasks = self.open_since(start);
        if !tasks.is_empty() {
            self.group.prerequisites = Prerequisites::on(tasks, cause);
            self.group.guess_start = self.next();
        }
    }

    /// Guesses that the next sentence waits for everything since `start`.
    fn go_on_after(&mut self, start: usize) {
        let cause = EdgeCause::inferred("the text tells its steps in order, and that one comes earlier");
        self.group.prerequisites = Prerequisites::on(self.open_since(start), &cause);
    }

    fn follow(&mut self, sequence: Sequence) {
        let reason = match sequence {
            Sequence::Numbered => "the list is numbered, and that step comes earlier".into(),
            Sequence::Written => "the document gives its steps in this order".into(),
            Sequence::Heading(title) => {
                format!("it stands under the later heading \"{}\"", crate::text::clip(&title.written(), 40))
            }
        };
        self.step_after(self.group.start, &EdgeCause::stated(EdgeKind::MustPrecede, reason));
    }

    pub fn open_group(&mut self, sequence: Option<Sequence>, marks: Cues) {
        if let Some(sequence) = sequence {
            self.follow(sequence);
        }
        let start = self.next();
        let guess_start = if marks.has([Cue::Meanwhile, Cue::Apart]) || self.group.is_parallel {
            start
        } else {
            self.group.guess_start
        };
        let prerequisites =
            if marks.has(Cue::Apart) { Prerequisites::default() } else { self.group.prerequisites.clone() };
        let is_parallel = marks.has(Cue::Together) || self.group.is_parallel && self.group.start == start;
        let inner = GroupState {
            start,
            line_start: start,
            guess_start,
            base: prerequisites.clone(),
            prerequisites,
            is_parallel,
        };
        self.outer.push(std::mem::replace(&mut self.group, inner));
    }

    pub fn close_group(&mut self) {
        self.group = self.outer.pop().unwrap_or_default();
    }

    /// An item of a list whose order is given elsewhere.
    pub fn explicitly_ordered_item(&mut self, statement: &Statement) {
        for task in self.orderer.tasks_of(&statement.subject) {
            self.record(task);
        }
    }

    pub fn item(&mut self, statement: &Statement, sequence: Option<Sequence>, pending: Vec<PendingTie>) {
        let is_beside = statement.marks.has([Cue::Meanwhile, Cue::Apart, Cue::Together])
            || pending.iter().any(|tie| matches!(tie.relation, Relation::Join));
        let before = (self.group.prerequisites.clone(), self.group.guess_start);
        let tasks = self.orderer.tasks_of(&statement.subject);
        let is_placed = tasks
            .iter()
            .all(|&task| self.orderer.states[task].is_placed || !self.orderer.states[task].beside.is_empty());
        let is_conditional = statement.marks.has(Cue::Otherwise) || pending.iter().any(|tie| tie.leads);
        if let Some(sequence) = sequence.filter(|_| !is_beside && !is_placed) {
            self.follow(sequence);
        }
        let start =
            self.placed.last().copied().filter(|_| statement.marks.has(Cue::Beforehand)).unwrap_or(self.group.start);
        self.in_sentence = false;
        self.orderer.pulled_ahead = None;
        self.place_statement(statement, pending, start, self.group.is_parallel, false);
        if sequence.is_none() && (is_conditional || statement.marks.has(Cue::Apart)) {
            (self.group.prerequisites, self.group.guess_start) = before;
        }
        if statement.marks.has(Cue::First) && sequence.is_none() {
            self.group.prerequisites =
                Prerequisites::on(tasks, &EdgeCause::stated(EdgeKind::MustPrecede, says(statement.marks.said)));
        }
    }

    pub fn sentence(&mut self, statements: &[Statement], pending: Vec<Vec<PendingTie>>) {
        let (start, prerequisites) = (self.next(), self.group.prerequisites.clone());
        self.in_sentence = true;
        let mut firsts: Option<(usize, EdgeCause)> = None;
        let mut leads_into: Vec<(Relation, Vec<usize>)> = Vec::new();
        for (index, (statement, mut pending)) in statements.iter().zip(pending).enumerate() {
            let tasks = self.orderer.tasks_of(&statement.subject);
            if tasks.is_empty() {
                self.group.is_parallel |= statement.marks.has(Cue::Together) && self.placed.is_empty();
                self.place_named(statement);
                continue;
            }
            if statement.marks.has([Cue::First, Cue::Foremost])
                && self.placed.last().is_none_or(|&last| last < self.group.line_start)
            {
                firsts = Some((self.next(), EdgeCause::stated(EdgeKind::MustPrecede, says(statement.marks.said))));
            }
            for tie in pending.extract_if(.., |tie| tie.leads && matches!(tie.relation, Relation::Precede(_))) {
                leads_into.push((tie.relation, self.tasks_meant(&tie.target, start)));
            }
            for (relation, later) in &leads_into {
                self.orderer.meet(relation, &tasks, later, true);
            }
            let is_loose = shares_step_with(statements, index, Cue::Together)
                || shares_step_with(statements, index, Cue::Exclusive);
            if statement.marks.has(Cue::Exclusive) {
                let step: Vec<usize> = self
                    .placed
                    .iter()
                    .copied()
                    .rev()
                    .take_while(|&task| task >= start.max(self.group.guess_start))
                    .chain(tasks)
                    .collect();
                self.orderer.exclude(&step, &EdgeCause::stated(EdgeKind::Blocks, says(statement.marks.said)));
            }
            self.place_statement(
                statement,
                pending,
                start,
                is_loose,
                shares_step_with(statements, index, Cue::InOrder),
            );
        }
        if self.next() == start {
            return;
        }
        let (sentence_before, _) = std::mem::replace(&mut self.last_sentence, (start, prerequisites));
        match firsts.filter(|(first, _)| self.group.guess_start <= *first) {
            Some((first, cause)) => self.step_after(first, &cause),
            None if self.group.prerequisites.waits.iter().any(|(_, cause)| cause.kind.condition().is_some()) => {
                (self.group.prerequisites, self.group.guess_start) = (self.group.base.clone(), self.group.line_start);
            }
            // A sentence with no word of order of its own probably belongs after the last "then".
            None if self.group.guess_start >= start
                && self.group.prerequisites.waits.iter().any(|(_, cause)| cause.basis == Basis::Stated) =>
            {
                self.go_on_after(self.group.guess_start);
            }
            None if statements[0].marks.has(Cue::Meanwhile) && sentence_before < start => {
                self.go_on_after(sentence_before);
            }
            None => {}
        }
    }

    /// `start` is the first task of the sentence, or of the list.
    fn place_statement(
        &mut self,
        statement: &Statement,
        pending: Vec<PendingTie>,
        start: usize,
        is_loose: bool,
        in_order: bool,
    ) {
        let tasks = self.orderer.tasks_of(&statement.subject);
        let opens_sentence = self.next() <= start;
        for tie in statement.ties.iter().filter(|tie| tie.leads && !matches!(tie.link.cue, Cue::Before | Cue::Precedes))
        {
            self.orderer.tasks_of(&tie.target).into_iter().for_each(|task| self.place(task, true, false));
        }
        self.obey_marks(statement, &tasks, start, opens_sentence);
        if in_order && !opens_sentence {
            self.step_after(start, &EdgeCause::stated(EdgeKind::MustPrecede, "the text gives them in order"));
        }
        let mut has_floor =
            statement.marks.has([Cue::Then, Cue::Finally]) && !self.group.prerequisites.waits.is_empty();
        for tie in pending {
            let mut targets = self.tasks_meant(&tie.target, start);
            match tie.wording {
                Wording::Condition if tie.leads => targets = self.asked_plainly(targets),
                Wording::Event if tie.leads => {
                    targets = self.open_since(if opens_sentence { self.last_sentence.0 } else { start })
                }
                // "While it runs, write the notes. When it ends, restart."
                Wording::It if matches!(tie.relation, Relation::Wait(_)) => {
                    if let Some((running, _)) =
                        self.running.take().filter(|(_, beside)| *beside >= self.group.guess_start)
                    {
                        targets = running;
                    }
                }
                _ => {}
            }
            if let Relation::Wait(cause) = &tie.relation
                && let Some(outcome) = cause.kind.condition()
            {
                self.branch(&tie, &targets, outcome, cause, &tasks);
            } else if let (Relation::Wait(cause), true) = (&tie.relation, tie.leads) {
                if !std::mem::replace(&mut has_floor, true) {
                    self.group.prerequisites = Prerequisites::default();
                }
                self.group.prerequisites.waits.splice(..0, Prerequisites::on(targets, cause).waits);
                self.group.guess_start = self.next();
            } else if let (Relation::Join, true) = (&tie.relation, tie.leads) {
                self.running = Some((targets.clone(), self.next()));
                for &later in targets.iter().filter(|&target| Some(target) > tasks.first()) {
                    self.orderer.states[later].beside.extend(tasks.first());
                }
                let earlier = targets.first().map_or(Vec::new(), |&target| self.orderer.graph.before(target).to_vec());
                self.group.prerequisites =
                    Prerequisites::on(earlier, &EdgeCause::inferred("the work that it runs beside waits for that too"));
                self.group.guess_start = self.next();
            } else {
                self.orderer.meet(&tie.relation, &tasks, &targets, true);
            }
        }
        let is_tied = !statement.ties.is_empty()
            && statement.ties.iter().all(|tie| tie.link.cue == Cue::After && !tie.is_remark)
            && self.in_sentence;
        let first_of_step = self
            .placed
            .iter()
            .rev()
            .take(infer::WINDOW)
            .take_while(|&&task| task >= start.max(self.group.guess_start))
            .last()
            .copied();
        for (at, &task) in tasks.iter().enumerate() {
            let peer = if at > 0 { Some(tasks[0]) } else { first_of_step.filter(|_| is_loose) };
            self.orderer.states[task].beside.extend(peer);
            self.orderer.states[task].in_prose_after = (!opens_sentence && self.in_sentence).then_some(start);
            self.orderer.states[task].is_prose = self.in_sentence;
            self.orderer.states[task].is_placed &= !statement.marks.has([Cue::Then, Cue::Finally]);
            if is_tied && self.orderer.states[task].beside.is_empty() {
                infer::find_producers(
                    self.orderer,
                    task,
                    &self.placed[self.placed.len().saturating_sub(infer::WINDOW)..],
                );
            }
            self.place(task, true, statement.marks.has(Cue::Also));
        }
        self.place_named(statement);
    }

    fn place_named(&mut self, statement: &Statement) {
        let mut named: Vec<usize> = statement.ties.iter().flat_map(|tie| self.orderer.tasks_of(&tie.target)).collect();
        named.retain(|task| !self.orderer.states[*task].is_seen);
        for task in named {
            let is_later = self.orderer.graph.after(task).is_empty();
            self.place(task, !is_later || self.orderer.graph.before(task).is_empty(), false);
        }
    }

    fn tasks_meant(&self, target: &Referent, start: usize) -> Vec<usize> {
        match target {
            Referent::Tasks { tasks, .. } => tasks.clone(),
            Referent::All => self.open_since(if self.next() > start + 1 {
                start
            } else {
                self.group.start.min(self.next().saturating_sub(1))
            }),
            Referent::Latest => self.open.last().or(self.placed.last()).copied().into_iter().collect(),
            Referent::Unknown => Vec::new(),
        }
    }
}
