//! The order that the text gives by naming tasks: "after the build", "the page needs the endpoint".

use super::ban::without_prohibition;
use super::graph::EdgeCause;
use super::infer::WINDOW;
use super::reference::Referent;
use super::{ListMembership, Orderer};
use crate::decompose::lexicon::Cue;
use crate::decompose::outline::{Mention, Statement, Tie, says_any_order};
use crate::decompose::steps;
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};
use crate::decompose::{clause, duration};
use crate::plan::{Basis, Direction, EdgeKind, Issue, IssueCode, Outcome, Severity};
use crate::text;

/// "A and B can't run together" is not spelled out for more tasks than this.
const MOST_EXCLUSIVE: usize = 32;

/// How a tie relates its own task to the tasks that it names.
#[derive(Clone, Debug)]
pub enum Relation {
    /// It waits for them.
    Wait(EdgeCause),
    /// They wait for it.
    Precede(EdgeCause),
    /// It runs beside them.
    Join,
    /// It never runs beside them.
    Exclude(EdgeCause),
    /// No order follows.
    Nothing,
}

/// A tie that is resolved later, when the sequencer reaches its task.
pub struct PendingTie {
    pub relation: Relation,
    pub target: Referent,
    pub leads: bool,
    pub wording: Wording,
}

/// How a tie names its target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    /// "when it finishes"
    It,
    /// "once the locks are gone": no task is named, so it is the work before.
    Event,
    /// "if the disk is full": it is not how a task ends.
    Condition,
    Other,
}

pub fn says(words: Words) -> String {
    format!("the text says {}", text::clip(&format!("\"{}\"", words.trimmed().written()), 80))
}

fn relation(tie: &Tie) -> Relation {
    let cause = |kind| EdgeCause::stated(kind, says(tie.words));
    let words = tie.target.words;
    let condition = |is_inverted: bool| {
        let fails =
            (words.mentions(Cue::Failure) && !words.mentions(Cue::Calm)) ^ words.mentions(Cue::Not) ^ is_inverted;
        Relation::Wait(cause(EdgeKind::Enables(if fails { Outcome::Failure } else { Outcome::Success })))
    };
    match tie.link.cue {
        Cue::After | Cue::Needs => Relation::Wait(cause(EdgeKind::MustFollow)),
        Cue::Before | Cue::Precedes => Relation::Precede(cause(EdgeKind::MustPrecede)),
        Cue::If => condition(false),
        Cue::Unless => condition(true),
        Cue::Alongside | Cue::Independent => Relation::Join,
        Cue::NotWith => Relation::Exclude(cause(EdgeKind::Blocks)),
        _ => Relation::Nothing,
    }
}

fn is_everything(statement: &Statement) -> bool {
    statement.subject.intents.is_empty() && matches!(statement.subject.words.word(0), "everything" | "nothing" | "none")
}

fn is_by_number(tie: &Tie) -> bool {
    !steps::groups(tie.target.words).is_empty()
}

/// "if the file exists" asks about the world, not about how a task ended.
fn is_plain_condition(tie: &Tie) -> bool {
    let words = tie.target.words;
    let is_denial = words.mentions(Cue::Not) && words.is_at(0, Cue::OneBack);
    let is_echo = words.len() <= 3
        && words.is_at(0, [Cue::OneBack, Cue::ManyBack])
        && words[1..].iter().all(|token| token.is([Cue::Be, Cue::Auxiliary, Cue::Not]));
    matches!(tie.link.cue, Cue::If | Cue::Unless)
        && !is_denial
        && !is_echo
        && !words.mentions([Cue::Success, Cue::Failure])
        && (!words.mentions(Cue::Done) || words.word(words.len() - 1).starts_with("exist"))
}

/// "once she is here" puts work off; "when the user clicks" only describes it.
fn is_awaited_event(tie: &Tie) -> bool {
    matches!(tie.link.said.word(0), "once" | "as") && clause::subject_length(tie.target.words).is_some()
}

fn is_time(words: Words) -> bool {
    words.mentions(Cue::Day) || duration::leading(words).is_some() || words.word(0).ends_with('m')
}

impl Orderer<'_> {
    pub(super) fn tasks_of(&self, mention: &Mention) -> Vec<usize> {
        mention.intents.clone().filter(|&intent| self.intents[intent].is_task).collect()
    }

    fn target_of(&self, mention: &Mention, statement: &Statement, own: &[usize]) -> Referent {
        let tasks = self.tasks_of(mention);
        if tasks.is_empty() {
            self.index.resolve(
                mention.words,
                &self.intents,
                self.lists.get(statement.list),
                statement.subject.intents.start,
                own,
            )
        } else {
            Referent::Tasks { tasks, is_sure: true }
        }
    }

    /// The tasks that a statement speaks of, whether it adds them or only names them.
    fn subjects(&self, statement: &Statement, previous: &[usize]) -> Vec<usize> {
        match self.target_of(&statement.subject, statement, &[]) {
            Referent::Tasks { tasks, .. } => tasks,
            _ if is_everything(statement) => {
                let place = statement.subject.intents.start;
                (place.saturating_sub(WINDOW)..self.written.min(place + WINDOW))
                    .filter(|&task| self.intents[task].is_task)
                    .collect()
            }
            Referent::Latest => previous.last().copied().into_iter().collect(),
            Referent::All if previous.len() == 1 => {
                (0..=previous[0]).rev().take(WINDOW).filter(|&task| self.intents[task].is_task).take(2).collect()
            }
            Referent::All => previous.to_vec(),
            Referent::Unknown
                if statement.ties.is_empty()
                    && (statement.subject.words.has_word(&["order"])
                        || !matches!(statement.subject.words.word(0), "the" | "a" | "my" | "our")) =>
            {
                previous.to_vec()
            }
            Referent::Unknown => Vec::new(),
        }
    }

    /// Adds the edges that do not depend on position, and returns the other ties.
    pub(super) fn tie(&mut self, statement: &Statement, previous: &[usize], place: ListMembership) -> Vec<PendingTie> {
        let subjects = self.subjects(statement, previous);
        let adds_tasks = !self.tasks_of(&statement.subject).is_empty();
        if adds_tasks && statement.ban.is_some() && self.drops_ban(statement, &subjects, place) {
            return Vec::new();
        }
        if !adds_tasks {
            self.mark_named(statement, &subjects);
            let is_placed = statement.marks.has([Cue::First, Cue::Foremost, Cue::AtEnd]);
            if is_placed && subjects.is_empty() && statement.ties.is_empty() {
                self.unordered.push(statement.subject.words.span());
                self.ask_which(statement.subject.words, &[]);
            }
        }
        if statement.marks.has(Cue::Independent) {
            subjects.iter().for_each(|&subject_task| self.states[subject_task].is_placed = true);
        }
        let mut pending = Vec::new();
        for tie in &statement.ties {
            let target = self.trusted_target(tie, statement, &subjects, place);
            if adds_tasks {
                pending.extend(self.tie_new_tasks(tie, target, &subjects, place));
            } else {
                self.tie_named_tasks(tie, target, statement, &subjects);
            }
        }
        pending
    }

    /// What the tie points at, unless it more likely speaks of an event or a state than of a task.
    pub(super) fn trusted_target(
        &self,
        tie: &Tie,
        statement: &Statement,
        subjects: &[usize],
        place: ListMembership,
    ) -> Referent {
        let target = self.target_of(&tie.target, statement, if is_everything(statement) { &[] } else { subjects });
        if matches!(target, Referent::Tasks { .. }) && is_by_number(tie) {
            return target;
        }
        let is_in_passing = !tie.leads && !tie.is_remark && !statement.subject.intents.is_empty();
        let is_doubtful = match (&target, relation(tie)) {
            (_, Relation::Nothing) => true,
            (Referent::Tasks { is_sure: false, .. }, _) if is_in_passing => {
                matches!(tie.link.said.word(0), "when" | "during" | "while") || tie.link.cue == Cue::If
            }
            (Referent::Tasks { tasks, .. }, Relation::Wait(_))
                if place == ListMembership::NumberedItem && !tie.is_remark =>
            {
                tasks.iter().max() > subjects.iter().max()
            }
            _ => false,
        };
        if is_doubtful || is_plain_condition(tie) || place == ListMembership::ExplicitlyOrderedItem {
            Referent::Unknown
        } else {
            target
        }
    }

    fn tie_new_tasks(
        &mut self,
        tie: &Tie,
        target: Referent,
        subjects: &[usize],
        place: ListMembership,
    ) -> Option<PendingTie> {
        let (relation, words) = (relation(tie), tie.target.words);
        let previous = (0..subjects[0]).rev().take(WINDOW).find(|&task| self.intents[task].is_task);
        let is_state = |token: &Token| !token.is_content() || token.is([Cue::Done, Cue::Success, Cue::Failure]);
        let is_understood = match &target {
            Referent::Tasks { is_sure, .. } => *is_sure || tie.leads || tie.is_remark,
            Referent::Latest | Referent::All => previous.is_some() && (tie.leads || words.iter().all(is_state)),
            Referent::Unknown => tie.leads && previous.is_some() && tie.link.cue == Cue::After,
        };
        if !is_understood {
            let is_aside = previous.is_some()
                && tie.link.cue == Cue::After
                && !tie.is_remark
                && (matches!(target, Referent::Latest | Referent::All) || words.starts(Cue::Person));
            for &subject_task in subjects {
                let intent = &mut self.intents[subject_task];
                // A long time clause becomes a note, to keep the title short.
                if is_aside && (1..words.len().saturating_sub(3)).contains(&intent.topic.nouns.len()) {
                    intent.task.notes.push(tie.words.written());
                } else {
                    intent.restore(tie.words, &without_prohibition(tie), tie.leads || tie.is_remark);
                }
            }
        }
        match (target, relation) {
            (Referent::Tasks { tasks, .. }, relation) if !tie.leads => {
                self.meet(
                    &relation,
                    subjects,
                    &tasks,
                    place != ListMembership::NumberedItem || tie.is_remark || is_by_number(tie),
                );
            }
            (Referent::All, Relation::Precede(_))
                if words.starts(Cue::Person) && words.has_word(&["go", "set", "come"]) => {}
            (Referent::All, Relation::Precede(cause)) if !tie.leads => {
                self.before_all.extend(subjects.iter().map(|&subject_task| (subject_task, cause.clone())));
            }
            // In "check it before it goes out", "it" is the thing, and no earlier task.
            (Referent::Latest, Relation::Precede(_)) if !tie.leads && !is_understood => {}
            (Referent::Unknown, _) if place == ListMembership::ExplicitlyOrderedItem => {}
            (Referent::Unknown, Relation::Wait(cause))
                if tie.leads || words.mentions([Cue::Success, Cue::Failure, Cue::Done]) || is_awaited_event(tie) =>
            {
                let is_outcome = words.mentions([Cue::Success, Cue::Failure])
                    || words.mentions(Cue::Not) && words.mentions(Cue::Done)
                    || self.intents[previous?].task.direction == Direction::West;
                let kind = if is_outcome && !is_plain_condition(tie) { cause.kind } else { EdgeKind::MustFollow };
                let reason = format!("{}, which seems to mean the work before it", cause.reason);
                let relation = Relation::Wait(EdgeCause { kind, basis: Basis::Inferred, reason, always: false });
                let wording = match () {
                    () if tie.link.cue == Cue::After => Wording::Event,
                    () if kind == EdgeKind::MustFollow => Wording::Condition,
                    () => Wording::Other,
                };
                return Some(PendingTie { relation, target: Referent::Latest, leads: tie.leads, wording });
            }
            (Referent::Unknown, Relation::Wait(_) | Relation::Precede(_))
                if tie.is_remark && !is_plain_condition(tie) && !is_time(words) =>
            {
                self.ask_which(words, subjects)
            }
            (Referent::Unknown, _) => {}
            (target, relation) => {
                let wording =
                    if words.word(0) == "it" && tie.link.cue == Cue::After { Wording::It } else { Wording::Other };
                return Some(PendingTie { relation, target, leads: tie.leads, wording });
            }
        }
        None
    }

    /// "The dashboard depends on the endpoint": both ends are tasks from elsewhere, or it is background.
    fn tie_named_tasks(&mut self, tie: &Tie, target: Referent, statement: &Statement, subjects: &[usize]) {
        let with = |cause: EdgeCause| subjects.iter().map(move |&subject_task| (subject_task, cause.clone()));
        match (&target, relation(tie)) {
            (Referent::Tasks { tasks, .. }, relation) if !subjects.is_empty() => {
                self.meet(&relation, subjects, tasks, true)
            }
            (Referent::All, Relation::Precede(cause)) if !subjects.is_empty() => self.before_all.extend(with(cause)),
            (Referent::All, Relation::Wait(cause)) if !subjects.is_empty() => self.after_all.extend(with(cause)),
            (Referent::Latest, relation) if !subjects.is_empty() => {
                let latest = (0..statement.subject.intents.start)
                    .rev()
                    .take(WINDOW)
                    .find(|task| self.intents[*task].is_task && !subjects.contains(task));
                self.unordered.extend(latest.is_none().then(|| statement.subject.words.span()));
                self.meet(&relation, subjects, latest.as_slice(), true);
            }
            (_, Relation::Join) if !subjects.is_empty() => {
                subjects.iter().for_each(|&subject_task| self.states[subject_task].is_apart = true)
            }
            (_, relation) => {
                self.unordered.push(statement.subject.words.span());
                let is_half_known = subjects.is_empty() == matches!(target, Referent::Tasks { .. });
                if is_half_known
                    && !matches!(relation, Relation::Nothing)
                    && !is_plain_condition(tie)
                    && !is_time(tie.target.words)
                {
                    self.ask_which(
                        if subjects.is_empty() { statement.subject.words } else { tie.target.words },
                        subjects,
                    );
                }
            }
        }
    }

    pub(super) fn meet(&mut self, relation: &Relation, subjects: &[usize], targets: &[usize], replaces_default: bool) {
        for &subject_task in subjects {
            for &target in targets.iter().filter(|&&target| target != subject_task) {
                match relation {
                    Relation::Wait(cause) => {
                        self.graph.link(target, subject_task, cause);
                        self.states[subject_task].is_placed |= replaces_default;
                        self.states[subject_task].is_failure_branch |= cause.is_failure();
                    }
                    Relation::Precede(cause) => self.graph.link(subject_task, target, cause),
                    Relation::Join => self.states[subject_task.max(target)].beside.push(subject_task.min(target)),
                    Relation::Exclude(cause) => {
                        self.graph.link(target, subject_task, cause);
                        self.states[subject_task.max(target)].beside.push(subject_task.min(target));
                    }
                    Relation::Nothing => {}
                }
            }
            if self.graph.is_full() {
                return;
            }
        }
    }

    /// "Those can happen at the same time", "the docs come last".
    fn mark_named(&mut self, statement: &Statement, subjects: &[usize]) {
        let (marks, cause) = (
            statement.marks,
            EdgeCause::stated(
                EdgeKind::MustPrecede,
                says(statement.subject.words) + " comes " + &statement.marks.said.written().to_lowercase(),
            ),
        );
        let is_free = marks.has([Cue::Together, Cue::Apart, Cue::Meanwhile]);
        if marks.has(Cue::Exclusive) || (is_free && statement.is_negated && !says_any_order(statement.subject.words)) {
            self.exclude(
                subjects,
                &EdgeCause::stated(EdgeKind::Blocks, "the text says that they cannot run at the same time"),
            );
        } else if is_free {
            match subjects {
                [only] => self.states[*only].is_apart = true,
                _ => self.set_side_by_side(subjects),
            }
        } else if marks.has([Cue::First, Cue::Foremost]) && statement.ties.is_empty() {
            self.before_all.extend(subjects.iter().map(|&subject_task| (subject_task, cause.clone())));
        } else if marks.has(Cue::AtEnd) {
            self.after_all.extend(subjects.iter().map(|&subject_task| (subject_task, cause.clone())));
        }
        subjects.iter().for_each(|&subject_task| self.intents[subject_task].task.optional |= marks.has(Cue::Optional));
    }

    pub(super) fn set_side_by_side(&mut self, tasks: &[usize]) {
        let Some(&first) = tasks.iter().min() else { return };
        tasks.iter().filter(|&&task| task != first).for_each(|&task| self.states[task].beside.push(first));
    }

    pub(super) fn exclude(&mut self, tasks: &[usize], cause: &EdgeCause) {
        self.set_side_by_side(tasks);
        for (at, &later) in tasks.iter().enumerate().take(MOST_EXCLUSIVE) {
            tasks[..at].iter().for_each(|&earlier| self.graph.link(earlier, later, cause));
        }
    }

    fn ask_which(&mut self, unknown: Words, subjects: &[usize]) {
        let name = text::clip(&unknown.trimmed().written(), 60);
        let issue = Issue::new(
            Severity::Warning,
            IssueCode::NotUnderstood,
            format!("An order is given, but \"{name}\" matches no task"),
        );
        let issue = issue.at(unknown.span()).suggest(format!("Which task is \"{name}\"? Use its words, or add it."));
        self.issues.push((issue, subjects.iter().copied().take(8).collect()));
    }
}
