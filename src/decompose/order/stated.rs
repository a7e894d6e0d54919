//! The order that the text gives by naming tasks: "after the build", "the page needs the endpoint".

use super::graph::Cause;
use super::infer::WINDOW;
use super::reference::Target;
use super::{Orderer, Place};
use crate::decompose::lexicon::Cue;
use crate::decompose::outline::{Mention, Statement, Tie, frees_order};
use crate::decompose::steps;
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};
use crate::decompose::{clause, duration};
use crate::plan::{Basis, Direction, EdgeKind, Issue, IssueCode, Outcome, Severity};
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

fn demand(tie: &Tie) -> Demand {
    let cause = |kind| Cause::stated(kind, says(tie.words));
    let words = tie.target.words;
    let condition = |is_inverted: bool| {
        let fails =
            (words.mentions(Cue::Failure) && !words.mentions(Cue::Calm)) ^ words.mentions(Cue::Not) ^ is_inverted;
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

/// A title drops the "don't" of "don't merge until it is green", so the link has to say the opposite.
fn without_the_ban(tie: &Tie) -> String {
    let said = tie.link.said;
    let opposite = match (said.cue(clause::LINKS).map(|(cue, _)| cue), tie.link.cue) {
        (Some(Cue::Until), Cue::After) if clause::subject_length(tie.target.words).is_some() => "once",
        (Some(Cue::Until), Cue::After) if said.word(0) == "without" => "after",
        (Some(Cue::Until | Cue::Before), Cue::After) => "not before",
        (Some(Cue::Unless), Cue::If) => "only if",
        (Some(Cue::If), Cue::Unless) => "unless",
        (Some(Cue::Alongside), Cue::NotWith) => return format!("not {}", tie.words.written()),
        _ => return tie.words.written(),
    };
    format!("{opposite} {}", tie.target.words.written())
}

fn is_time(words: Words) -> bool {
    words.mentions(Cue::Day) || duration::leading(words).is_some() || words.word(0).ends_with('m')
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
        match self.target_of(&statement.subject, statement, &[]) {
            Target::Tasks { tasks, .. } => tasks,
            _ if is_everything(statement) => {
                let place = statement.subject.intents.start;
                (place.saturating_sub(WINDOW)..self.written.min(place + WINDOW))
                    .filter(|&task| self.intents[task].is_task)
                    .collect()
            }
            Target::Latest => previous.last().copied().into_iter().collect(),
            Target::All if previous.len() == 1 => {
                (0..=previous[0]).rev().take(WINDOW).filter(|&task| self.intents[task].is_task).take(2).collect()
            }
            Target::All => previous.to_vec(),
            Target::Unknown
                if statement.ties.is_empty()
                    && (statement.subject.words.has_word(&["order"])
                        || !matches!(statement.subject.words.word(0), "the" | "a" | "my" | "our")) =>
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
            let is_placed = statement.marks.has([Cue::First, Cue::Foremost, Cue::AtEnd]);
            if is_placed && hosts.is_empty() && statement.ties.is_empty() {
                self.unordered.push(statement.subject.words.span());
                self.ask_which(statement.subject.words, &[]);
            }
        }
        if statement.marks.has(Cue::Independent) {
            hosts.iter().for_each(|&host| self.states[host].is_placed = true);
        }
        let mut pending = Vec::new();
        for tie in &statement.ties {
            let target = self.trusted_target(tie, statement, &hosts, place);
            if adds_tasks {
                pending.extend(self.tie_new_tasks(tie, target, &hosts, place));
            } else {
                self.tie_named_tasks(tie, target, statement, &hosts);
            }
        }
        pending
    }

    /// What the tie points at, unless it more likely speaks of an event or a state than of a task.
    fn trusted_target(&self, tie: &Tie, statement: &Statement, hosts: &[usize], place: Place) -> Target {
        let target = self.target_of(&tie.target, statement, if is_everything(statement) { &[] } else { hosts });
        if matches!(target, Target::Tasks { .. }) && is_by_number(tie) {
            return target;
        }
        let is_in_passing = !tie.leads && !tie.is_remark && !statement.subject.intents.is_empty();
        let is_doubtful = match (&target, demand(tie)) {
            (_, Demand::Nothing) => true,
            (Target::Tasks { is_sure: false, .. }, _) if is_in_passing => {
                matches!(tie.link.said.word(0), "when" | "during" | "while") || tie.link.cue == Cue::If
            }
            (Target::Tasks { tasks, .. }, Demand::Wait(_)) if place == Place::NumberedItem && !tie.is_remark => {
                tasks.iter().max() > hosts.iter().max()
            }
            _ => false,
        };
        if is_doubtful || is_plain_condition(tie) || place == Place::DictatedItem { Target::Unknown } else { target }
    }

    fn tie_new_tasks(&mut self, tie: &Tie, target: Target, hosts: &[usize], place: Place) -> Option<Pending> {
        let (demand, words) = (demand(tie), tie.target.words);
        let previous = (0..hosts[0]).rev().take(WINDOW).find(|&task| self.intents[task].is_task);
        let is_state = |token: &Token| !token.is_content() || token.is([Cue::Done, Cue::Success, Cue::Failure]);
        let is_understood = match &target {
            Target::Tasks { is_sure, .. } => *is_sure || tie.leads || tie.is_remark,
            Target::Latest | Target::All => previous.is_some() && (tie.leads || words.iter().all(is_state)),
            Target::Unknown => tie.leads && previous.is_some() && tie.link.cue == Cue::After,
        };
        if !is_understood {
            let is_aside = previous.is_some()
                && tie.link.cue == Cue::After
                && !tie.is_remark
                && (matches!(target, Target::Latest | Target::All) || words.starts(Cue::Person));
            for &host in hosts {
                let intent = &mut self.intents[host];
                // A long clause of time would bury a short title.
                if is_aside && (1..words.len().saturating_sub(3)).contains(&intent.topic.nouns.len()) {
                    intent.task.notes.push(tie.words.written());
                } else {
                    intent.restore(tie.words, &without_the_ban(tie), tie.leads || tie.is_remark);
                }
            }
        }
        match (target, demand) {
            (Target::Tasks { tasks, .. }, demand) if !tie.leads => {
                self.meet(&demand, hosts, &tasks, place != Place::NumberedItem || tie.is_remark || is_by_number(tie));
            }
            (Target::All, Demand::Precede(_))
                if words.starts(Cue::Person) && words.has_word(&["go", "set", "come"]) => {}
            (Target::All, Demand::Precede(cause)) if !tie.leads => {
                self.foremost.extend(hosts.iter().map(|&host| (host, cause.clone())));
            }
            // In "check it before it goes out", "it" is the thing, and no earlier task.
            (Target::Latest, Demand::Precede(_)) if !tie.leads && !is_understood => {}
            (Target::Unknown, _) if place == Place::DictatedItem => {}
            (Target::Unknown, Demand::Wait(cause))
                if tie.leads || words.mentions([Cue::Success, Cue::Failure, Cue::Done]) || is_awaited_event(tie) =>
            {
                let is_outcome = words.mentions([Cue::Success, Cue::Failure])
                    || words.mentions(Cue::Not) && words.mentions(Cue::Done)
                    || self.intents[previous?].task.direction == Direction::West;
                let kind = if is_outcome && !is_plain_condition(tie) { cause.kind } else { EdgeKind::MustFollow };
                let reason = format!("{}, which seems to mean the work before it", cause.reason);
                let demand = Demand::Wait(Cause { kind, basis: Basis::Inferred, reason });
                let wording = match () {
                    () if tie.link.cue == Cue::After => Wording::Event,
                    () if kind == EdgeKind::MustFollow => Wording::Condition,
                    () => Wording::Other,
                };
                return Some(Pending { demand, target: Target::Latest, leads: tie.leads, wording });
            }
            (Target::Unknown, Demand::Wait(_) | Demand::Precede(_))
                if tie.is_remark && !is_plain_condition(tie) && !is_time(words) =>
            {
                self.ask_which(words, hosts)
            }
            (Target::Unknown, _) => {}
            (target, demand) => {
                let wording =
                    if words.word(0) == "it" && tie.link.cue == Cue::After { Wording::It } else { Wording::Other };
                return Some(Pending { demand, target, leads: tie.leads, wording });
            }
        }
        None
    }

    /// "The dashboard depends on the endpoint": both ends are tasks from elsewhere, or it is background.
    fn tie_named_tasks(&mut self, tie: &Tie, target: Target, statement: &Statement, hosts: &[usize]) {
        let with = |cause: Cause| hosts.iter().map(move |&host| (host, cause.clone()));
        match (&target, demand(tie)) {
            (Target::Tasks { tasks, .. }, demand) if !hosts.is_empty() => self.meet(&demand, hosts, tasks, true),
            (Target::All, Demand::Precede(cause)) if !hosts.is_empty() => self.foremost.extend(with(cause)),
            (Target::All, Demand::Wait(cause)) if !hosts.is_empty() => self.hindmost.extend(with(cause)),
            (Target::Latest, demand) if !hosts.is_empty() => {
                let latest = (0..statement.subject.intents.start)
                    .rev()
                    .take(WINDOW)
                    .find(|task| self.intents[*task].is_task && !hosts.contains(task));
                self.unordered.extend(latest.is_none().then(|| statement.subject.words.span()));
                self.meet(&demand, hosts, latest.as_slice(), true);
            }
            (_, Demand::Join) if !hosts.is_empty() => hosts.iter().for_each(|&host| self.states[host].is_apart = true),
            (_, demand) => {
                self.unordered.push(statement.subject.words.span());
                let is_half_known = hosts.is_empty() == matches!(target, Target::Tasks { .. });
                if is_half_known
                    && !matches!(demand, Demand::Nothing)
                    && !is_plain_condition(tie)
                    && !is_time(tie.target.words)
                {
                    self.ask_which(if hosts.is_empty() { statement.subject.words } else { tie.target.words }, hosts);
                }
            }
        }
    }

    pub(super) fn meet(&mut self, demand: &Demand, hosts: &[usize], targets: &[usize], replaces_default: bool) {
        for &host in hosts {
            for &target in targets.iter().filter(|&&target| target != host) {
                match demand {
                    Demand::Wait(cause) => {
                        self.graph.link(target, host, cause);
                        self.states[host].is_placed |= replaces_default;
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
        if marks.has(Cue::Exclusive) || (is_free && statement.is_negated && !frees_order(statement.subject.words)) {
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

    fn ask_which(&mut self, unknown: Words, hosts: &[usize]) {
        let name = text::clip(&unknown.trimmed().written(), 60);
        let issue = Issue::new(
            Severity::Warning,
            IssueCode::NotUnderstood,
            format!("An order is given, but \"{name}\" matches no task"),
        );
        let issue = issue.at(unknown.span()).suggest(format!("Which task is \"{name}\"? Use its words, or add it."));
        self.issues.push((issue, hosts.iter().copied().take(8).collect()));
    }
}
