//! The order that the text gives by naming tasks: "after the build", "step 3 needs step 1".

use super::graph::Cause;
use super::reference::Target;
use super::{Orderer, Place};
use crate::decompose::lexicon::Cue;
use crate::decompose::outline::{Mention, Statement, Tie};
use crate::decompose::steps::{self, Rule};
use crate::decompose::words::{Words, WordsExt};
use crate::plan::{EdgeKind, Estimate, Issue, IssueCode, Outcome, Severity};
use crate::text;

/// "A and B can't run together" is not spelled out for more tasks than this.
const MOST_EXCLUSIVE: usize = 32;

/// What a tie asks of its host.
#[derive(Clone, Debug)]
pub enum Demand {
    Wait(Cause),
    Precede(Cause),
    Join,
    Exclude(Cause),
    Nothing,
}

/// A tie that can be settled only when its host's turn comes.
pub struct Pending {
    pub demand: Demand,
    pub target: Target,
    pub leads: bool,
}

pub fn says(words: Words) -> String {
    format!("the text says {}", text::clip(&format!("\"{}\"", words.trimmed().written()), 80))
}

fn demand(tie: &Tie) -> Demand {
    let cause = |kind| Cause::stated(kind, says(tie.words));
    let words = tie.target.words;
    let condition = |is_inverted: bool| {
        let fails = words.mentions(Cue::Failure) ^ words.mentions(Cue::Not) ^ is_inverted;
        Demand::Wait(cause(EdgeKind::Enables(if fails { Outcome::Failure } else { Outcome::Success })))
    };
    match tie.link.cue {
        Cue::After | Cue::Needs => Demand::Wait(cause(EdgeKind::MustFollow)),
        Cue::Before | Cue::Precedes => Demand::Precede(cause(EdgeKind::MustPrecede)),
        Cue::If => condition(false),
        Cue::Unless => condition(true),
        Cue::Alongside | Cue::Independent => Demand::Join,
        Cue::NotWith => Demand::Exclude(cause(EdgeKind::Blocks)),
        _ => Demand::Nothing,
    }
}

impl Orderer<'_> {
    pub(super) fn tasks_of(&self, mention: &Mention) -> Vec<usize> {
        mention.intents.clone().filter(|&intent| self.intents[intent].is_task).collect()
    }

    fn target_of(&self, mention: &Mention, statement: &Statement, own: &[usize]) -> Target {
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
            Target::Tasks { tasks, is_sure: true }
        }
    }

    /// The tasks that a statement speaks of, whether it adds them or only names them.
    fn hosts(&self, statement: &Statement, previous: &[usize]) -> Vec<usize> {
        let is_everything =
            statement.subject.words.word(0) == "everything" || statement.subject.words.word(0) == "nothing";
        match self.target_of(&statement.subject, statement, &[]) {
            Target::Tasks { tasks, .. } => tasks,
            _ if is_everything => (0..self.intents.len()).filter(|&task| self.intents[task].is_task).collect(),
            Target::Latest => previous.last().copied().into_iter().collect(),
            Target::All => previous.to_vec(),
            Target::Unknown
                if statement.ties.is_empty()
                    && !matches!(statement.subject.words.word(0), "the" | "a" | "my" | "our") =>
            {
                previous.to_vec()
            }
            Target::Unknown => Vec::new(),
        }
    }

    /// Adds the edges that need no sense of sequence, and returns the other ties.
    pub(super) fn tie(&mut self, statement: &Statement, previous: &[usize], place: Place) -> Vec<Pending> {
        let hosts = self.hosts(statement, previous);
        let adds_tasks = !self.tasks_of(&statement.subject).is_empty();
        if !adds_tasks {
            self.mark_named(statement, &hosts);
        }
        let mut pending = Vec::new();
        for tie in &statement.ties {
            let (demand, mut target) = (demand(tie), self.target_of(&tie.target, statement, &hosts));
            let points_ahead = matches!(&target, Target::Tasks { tasks, .. } if tasks.iter().any(|task| hosts.first().is_some_and(|host| task > host)));
            let is_by_number = !steps::groups(tie.target.words).is_empty();
            let is_doubtful = place == Place::NumberedItem
                && points_ahead
                && matches!(demand, Demand::Wait(_))
                && !tie.is_remark
                && !is_by_number;
            let is_event = matches!(target, Target::Tasks { is_sure: false, .. })
                && !tie.leads
                && !tie.is_remark
                && adds_tasks
                && (matches!(tie.link.said.word(0), "when" | "during" | "while") || tie.link.cue == Cue::If);
            let has_outcome = tie.target.words.mentions([Cue::Success, Cue::Failure]);
            let is_plain_condition =
                matches!(tie.link.cue, Cue::If | Cue::Unless) && !has_outcome && !tie.target.words.mentions(Cue::Done);
            if place == Place::DictatedItem && !is_by_number
                || is_doubtful
                || is_event
                || is_plain_condition
                || matches!(demand, Demand::Nothing)
            {
                target = Target::Unknown;
            }
            let has_earlier = statement.subject.intents.start > 0;
            let is_understood =
                match &target {
                    Target::Tasks { is_sure, .. } => *is_sure || tie.leads || tie.is_remark,
                    Target::Latest | Target::All => {
                        has_earlier
                            && (tie.leads
                                || !tie.target.words.iter().any(|token| {
                                    token.is_content() && !token.is([Cue::Done, Cue::Success, Cue::Failure])
                                }))
                    }
                    Target::Unknown => false,
                };
            if !is_understood && adds_tasks {
                hosts.iter().for_each(|&host| self.intents[host].restore(tie.words, tie.leads || tie.is_remark));
            }
            if target == Target::Unknown
                && (matches!(tie.link.cue, Cue::Needs | Cue::Precedes) && tie.is_remark
                    || is_by_number && tie.is_remark)
                || !adds_tasks
                    && hosts.is_empty() != (target == Target::Unknown)
                    && !matches!(demand, Demand::Nothing)
                    && !is_plain_condition
            {
                self.ask_which(tie, statement, &hosts);
            }
            match (&target, &demand) {
                (Target::Unknown, _) | (_, Demand::Nothing) if !adds_tasks => {
                    self.unordered.push(statement.subject.words.span())
                }
                _ if hosts.is_empty() => self.unordered.push(statement.subject.words.span()),
                (Target::Tasks { tasks, .. }, _) if !(tie.leads && adds_tasks) => {
                    let replaces_default = place != Place::NumberedItem || tie.is_remark || is_by_number;
                    self.meet(&demand, &hosts, tasks, replaces_default);
                }
                (Target::All, Demand::Precede(cause)) if !tie.leads => {
                    self.foremost.extend(hosts.iter().map(|&host| (host, cause.clone())))
                }
                (Target::All, Demand::Wait(cause)) if !adds_tasks => {
                    self.hindmost.extend(hosts.iter().map(|&host| (host, cause.clone())))
                }
                (_, Demand::Join) if !adds_tasks => hosts.iter().for_each(|&host| self.states[host].is_apart = true),
                (Target::Unknown, Demand::Wait(cause))
                    if tie.leads || has_outcome || tie.target.words.mentions(Cue::Done) =>
                {
                    if place != Place::DictatedItem && has_earlier {
                        let is_check = has_outcome
                            || hosts.first().is_some_and(|&host| {
                                host > 0 && self.intents[host - 1].task.direction == crate::plan::Direction::West
                            });
                        let kind = if is_check && !is_plain_condition { cause.kind } else { EdgeKind::MustFollow };
                        let cause = Cause {
                            kind,
                            basis: crate::plan::Basis::Inferred,
                            reason: format!("{}, which seems to mean the work before it", cause.reason),
                        };
                        pending.push(Pending { demand: Demand::Wait(cause), target: Target::Latest, leads: tie.leads });
                    }
                }
                (Target::Unknown, _) => {}
                _ => pending.push(Pending { demand, target, leads: tie.leads }),
            }
        }
        pending
    }

    pub(super) fn meet(&mut self, demand: &Demand, hosts: &[usize], targets: &[usize], replaces_default: bool) {
        for &host in hosts {
            for &target in targets.iter().filter(|&&target| target != host) {
                match demand {
                    Demand::Wait(cause) => {
                        self.graph.link(target, host, cause);
                        self.states[host].is_placed |= replaces_default && target < host;
                        self.states[host].is_failure_branch |= cause.is_failure();
                    }
                    Demand::Precede(cause) => self.graph.link(host, target, cause),
                    Demand::Join => self.states[host.max(target)].beside.push(host.min(target)),
                    Demand::Exclude(cause) => {
                        self.graph.link(target, host, cause);
                        self.states[host.max(target)].beside.push(host.min(target));
                    }
                    Demand::Nothing => {}
                }
            }
            if self.graph.is_full() {
                return;
            }
        }
    }

    /// "Those can happen at the same time", "the docs come last".
    fn mark_named(&mut self, statement: &Statement, hosts: &[usize]) {
        let (marks, cause) = (
            statement.marks,
            Cause::stated(
                EdgeKind::MustPrecede,
                says(statement.subject.words) + " comes " + &statement.marks.said.written().to_lowercase(),
            ),
        );
        let is_free = marks.has([Cue::Together, Cue::Apart, Cue::Meanwhile]);
        if marks.has(Cue::Exclusive)
            || (is_free && statement.is_negated && !statement.subject.words.mentions(Cue::Independent))
        {
            self.exclude(
                hosts,
                &Cause::stated(EdgeKind::Blocks, "the text says that they cannot run at the same time"),
            );
        } else if is_free {
            match hosts {
                [only] => self.states[*only].is_apart = true,
                _ => self.set_side_by_side(hosts),
            }
        } else if marks.has([Cue::First, Cue::Foremost]) && statement.ties.is_empty() {
            self.foremost.extend(hosts.iter().map(|&host| (host, cause.clone())));
        } else if marks.has(Cue::AtEnd) {
            self.hindmost.extend(hosts.iter().map(|&host| (host, cause.clone())));
        }
        hosts.iter().for_each(|&host| self.intents[host].task.optional |= marks.has(Cue::Optional));
    }

    pub(super) fn set_side_by_side(&mut self, tasks: &[usize]) {
        let Some(&first) = tasks.iter().min() else { return };
        tasks.iter().filter(|&&task| task != first).for_each(|&task| self.states[task].beside.push(first));
    }

    pub(super) fn exclude(&mut self, tasks: &[usize], cause: &Cause) {
        self.set_side_by_side(tasks);
        for (at, &later) in tasks.iter().enumerate().take(MOST_EXCLUSIVE) {
            tasks[..at].iter().for_each(|&earlier| self.graph.link(earlier, later, cause));
        }
    }

    fn ask_which(&mut self, tie: &Tie, statement: &Statement, hosts: &[usize]) {
        let unknown = if hosts.is_empty() { statement.subject.words } else { tie.target.words };
        let name = text::clip(&unknown.trimmed().written(), 60);
        let issue = Issue::new(
            Severity::Warning,
            IssueCode::NotUnderstood,
            format!("An order is given, but \"{name}\" matches no task"),
        );
        let issue = issue.at(unknown.span()).suggest(format!("Which task is \"{name}\"? Use its words, or add it."));
        self.issues.push((issue, hosts.iter().copied().take(8).collect()));
    }

    /// A sentence such as "step 3 follows steps 1 and 2".
    pub(super) fn constrain(&mut self, sentence: Words, list: usize) {
        let is_after = sentence.mentions([Cue::After, Cue::Needs, Cue::Until]);
        let cause = Cause::stated(if is_after { EdgeKind::MustFollow } else { EdgeKind::MustPrecede }, says(sentence));
        for rule in steps::rules(sentence) {
            let mut tasks = |numbers: &[usize]| self.numbered(numbers, list, sentence);
            match rule {
                Rule::Order { earlier, later } => {
                    let (earlier, later) = (tasks(&earlier), tasks(&later));
                    self.meet(&Demand::Wait(cause.clone()), &later, &earlier, true);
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
                    self.exclude(&tasks, &Cause { kind: EdgeKind::Blocks, ..cause.clone() });
                }
                Rule::First(numbers) => {
                    tasks(&numbers).into_iter().for_each(|task| self.foremost.push((task, cause.clone())))
                }
                Rule::Last(numbers) => {
                    tasks(&numbers).into_iter().for_each(|task| self.hindmost.push((task, cause.clone())))
                }
                Rule::Optional(numbers) => {
                    tasks(&numbers).into_iter().for_each(|task| self.intents[task].task.optional = true)
                }
                Rule::Lasts(numbers, length) => tasks(&numbers)
                    .into_iter()
                    .for_each(|task| self.intents[task].task.estimate = Estimate::Stated(length)),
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
