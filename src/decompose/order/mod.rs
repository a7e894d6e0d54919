//! The fifth layer: the outline becomes edges. Stated order comes first, then position in the text, then guesses.

mod ban;
mod constraints;
mod graph;
mod infer;
mod reference;
mod sequence;
mod stated;

use graph::{EdgeCause, IntentGraph};
use reference::IntentIndex;
use sequence::Sequencer;
use stated::PendingTie;

use super::clause::Force;
use super::intent::{Intent, Topic};
use super::lexicon::{Cue, Lexicon, WorkKind};
use super::outline::{List, OutlineEntry, Statement};
use super::steps::{self, Rule};
use super::words::WordsExt;
use crate::plan::{Direction, Edge, Estimate, Issue, Millis, Origin, Span, Task, TaskId};

/// "Everything else" is linked for no more than this many first or last tasks.
const MOST_FIRST_OR_LAST: usize = 16;

pub struct Ordered {
    pub tasks: Vec<Task>,
    pub edges: Vec<Edge>,
    pub issues: Vec<Issue>,
    /// Statements that looked like an order and name no tasks, so they are background.
    pub background: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ListMembership {
    /// In prose, or in a list without numbers.
    Elsewhere,
    /// An item of a numbered list.
    NumberedItem,
    /// An item of a list whose order is stated in full elsewhere in the text.
    ExplicitlyOrderedItem,
}

#[derive(Clone, Default)]
struct TaskOrdering {
    /// The text names what it waits for, so its position says nothing.
    is_placed: bool,
    /// Neither its position nor a guess orders it.
    is_apart: bool,
    /// Earlier tasks that it runs beside.
    beside: Vec<usize>,
    is_failure_branch: bool,
    is_seen: bool,

    is_prose: bool,
    /// It is one of several unrelated jobs, and not the first of them.
    is_unrelated_job: bool,
    /// The first task of its sentence, if it is not that itself.
    in_prose_after: Option<usize>,
}

struct Orderer<'l> {
    index: IntentIndex<'l>,
    intents: Vec<Intent>,
    /// How many intents the text has; milestones come after them.
    written: usize,
    lists: &'l [List],
    states: Vec<TaskOrdering>,
    graph: IntentGraph,
    /// Tasks that go before, or after, everything else.
    before_all: Vec<(usize, EdgeCause)>,
    after_all: Vec<(usize, EdgeCause)>,
    /// After "but first": the tasks that the next ones go before.
    pulled_ahead: Option<(Vec<usize>, EdgeCause)>,
    issues: Vec<(Issue, Vec<usize>)>,
    unordered: Vec<Span>,
}

pub fn order(lexicon: &Lexicon, mut intents: Vec<Intent>, entries: &[OutlineEntry], lists: &[List]) -> Ordered {
    let index = IntentIndex::new(lexicon, &intents);
    index.drop_restatements(&mut intents);
    let written = intents.len();
    let mut orderer = Orderer {
        index,
        intents,
        written,
        lists,
        states: vec![TaskOrdering::default(); written],
        graph: IntentGraph::new(written),
        before_all: Vec::new(),
        after_all: Vec::new(),
        pulled_ahead: None,
        issues: Vec::new(),
        unordered: Vec::new(),
    };
    let explicitly_ordered = explicitly_ordered(entries, lists, written);
    let pending = orderer.read_ties(entries, &explicitly_ordered);
    infer::survey_lists(&mut orderer, entries);
    let mut sequencer = Sequencer::new(&mut orderer);
    for (entry, mut pending) in entries.iter().zip(pending) {
        match entry {
            OutlineEntry::Open { sequence, marks } => sequencer.open_group(*sequence, *marks),
            OutlineEntry::Close => sequencer.close_group(),
            OutlineEntry::Item { statement, .. } if explicitly_ordered[statement.subject.intents.start] => {
                sequencer.explicitly_ordered_item(statement)
            }
            OutlineEntry::Item { statement, sequence } => {
                sequencer.item(statement, *sequence, pending.pop().unwrap_or_default())
            }
            OutlineEntry::Sentence(statements) => sequencer.sentence(statements, pending),
            OutlineEntry::Constraint { .. } => {}
        }
    }
    orderer.link_outermost();
    orderer.finish()
}

/// The steps whose whole order is given by a passage after their list.
fn explicitly_ordered(entries: &[OutlineEntry], lists: &[List], size: usize) -> Vec<bool> {
    let mut is_dictated = vec![false; lists.len()];
    for entry in entries {
        match entry {
            OutlineEntry::Constraint { words, list } => {
                is_dictated[*list] |= steps::rules(words)
                    .iter()
                    .any(|rule| matches!(rule, Rule::Order { .. } | Rule::First(_) | Rule::Last(_)));
            }
            OutlineEntry::Sentence(statements) => {
                let frees = |statement: &&Statement| {
                    statement.marks.has(Cue::Together)
                        && statement.subject.intents.is_empty()
                        && statement.subject.words.mentions([Cue::Step, Cue::ManyBack, Cue::AllBack, Cue::Independent])
                };
                for statement in statements.iter().filter(frees).filter(|statement| statement.list < lists.len()) {
                    is_dictated[statement.list] |=
                        lists[statement.list].steps.values().any(|step| step.end == statement.subject.intents.start);
                }
            }
            _ => {}
        }
    }
    let mut explicitly_ordered = vec![false; size];
    let steps =
        lists.iter().zip(is_dictated).filter(|(_, is_dictated)| *is_dictated).flat_map(|(list, _)| list.steps.values());
    steps.flat_map(Clone::clone).for_each(|task| explicitly_ordered[task] = true);
    explicitly_ordered
}

impl Orderer<'_> {
    /// For each entry and each of its statements, the ties that are left for the sequencer.
    fn read_ties(&mut self, entries: &[OutlineEntry], explicitly_ordered: &[bool]) -> Vec<Vec<Vec<PendingTie>>> {
        let mut previous: Vec<usize> = Vec::new();
        let mut of_entry = |entry: &OutlineEntry| match entry {
            OutlineEntry::Item { statement, sequence } => {
                let place = match sequence {
                    _ if explicitly_ordered[statement.subject.intents.start] => ListMembership::ExplicitlyOrderedItem,
                    Some(_) => ListMembership::NumberedItem,
                    None => ListMembership::Elsewhere,
                };
                previous = self.tasks_of(&statement.subject);
                vec![self.tie(statement, &[], place)]
            }
            OutlineEntry::Sentence(statements) => {
                let mut is_fresh = true;
                let of_statement = |statement: &Statement| {
                    let pending = self.tie(statement, &previous, ListMembership::Elsewhere);
                    let tasks = self.tasks_of(&statement.subject);
                    if !tasks.is_empty()
                        && (std::mem::take(&mut is_fresh)
                            || statement.marks.has(Cue::Then)
                            || previous.len() > infer::WINDOW)
                    {
                        previous.clear();
                    }
                    previous.extend(tasks);
                    pending
                };
                statements.iter().map(of_statement).collect()
            }
            OutlineEntry::Constraint { words, list } => {
                self.constrain(words, *list);
                Vec::new()
            }
            OutlineEntry::Open { .. } | OutlineEntry::Close => Vec::new(),
        };
        entries.iter().map(&mut of_entry).collect()
    }

    fn link_outermost(&mut self) {
        let tasks: Vec<usize> = (0..self.written).filter(|&task| self.intents[task].is_task).collect();
        let (mut before_all, mut after_all) =
            (std::mem::take(&mut self.before_all), std::mem::take(&mut self.after_all));
        before_all.truncate(MOST_FIRST_OR_LAST);
        after_all.truncate(MOST_FIRST_OR_LAST);
        let among = |chosen: &[(usize, EdgeCause)], task: usize| chosen.iter().any(|(other, _)| *other == task);
        let roots: Vec<usize> = tasks
            .iter()
            .copied()
            .filter(|&task| self.graph.before(task).is_empty() && !among(&before_all, task))
            .collect();
        for (first, cause) in &before_all {
            roots.iter().for_each(|&root| self.graph.link_if_consistent(*first, root, cause));
        }
        let ends: Vec<usize> = tasks
            .into_iter()
            .filter(|&task| {
                self.graph.after(task).is_empty() && !among(&after_all, task) && !self.states[task].is_failure_branch
            })
            .collect();
        for (last, cause) in &after_all {
            ends.iter().for_each(|&end| self.graph.link_if_consistent(end, *last, cause));
        }
    }

    /// A task of no length that stands for many, so that two wide groups need few edges.
    fn add_milestone(&mut self, before: usize) -> usize {
        let mut task =
            Task::new(TaskId::from(""), "Finish the earlier steps", Direction::West, Estimate::stated(Millis::ZERO));
        task.direction_reason = "it joins one large group of tasks to the next".into();
        (task.origin, task.span) = (Origin::Implied, self.intents[before].task.span);
        self.intents.push(Intent {
            task,
            kind: WorkKind::Integrate,
            topic: Topic::default(),
            force: Force::Asked,
            verb_length: 0,
            is_task: true,
        });
        self.states.push(TaskOrdering::default());
        self.graph.add_node();
        self.intents.len() - 1
    }

    fn finish(self) -> Ordered {
        let mut tasks = Vec::with_capacity(self.intents.len());
        let number = |intent: Intent| {
            let id = intent.is_task.then(|| TaskId::numbered(tasks.len() + 1))?;
            tasks.push(Task { id: id.clone(), ..intent.task });
            Some(id)
        };
        let ids: Vec<Option<TaskId>> = self.intents.into_iter().map(number).collect();
        let edge = |arc: graph::IntentEdge| {
            let EdgeCause { kind, basis, reason, always } = arc.cause;
            let edge = Edge::between(ids[arc.earlier].clone()?, ids[arc.later].clone()?, kind, basis, reason);
            Some(Edge { always, ..edge })
        };
        let edges = self.graph.into_arcs().into_iter().filter_map(edge).collect();
        let issues = self
            .issues
            .into_iter()
            .map(|(issue, about)| issue.about(about.into_iter().filter_map(|task| ids[task].clone())));
        Ordered { tasks, edges, issues: issues.collect(), background: self.unordered }
    }
}
