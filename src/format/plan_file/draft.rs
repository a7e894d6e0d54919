//! Checks a plan file's values and makes a draft of them.

use std::collections::{HashMap, HashSet};

use super::checker::Checker;
use super::for_each::{self, Repetition};
use super::problem::{Problem, quoted};
use super::{EdgeReason, LINK_KEYS, PathSegment, PlanFile, SAID_SO, Syntax, TaskEntry};
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::format::prompt::opening;
use crate::plan::{Basis, Draft, Edge, EdgeKind, Limit, Outcome, Task, TaskId};
use crate::text;

type LineOf<'a> = &'a dyn Fn(&[PathSegment]) -> Option<usize>;

impl PlanFile {
    pub(in crate::format) fn into_draft_with_lines(
        mut self,
        reader: &Reader,
        line_of: LineOf,
    ) -> Result<Draft, FormatError> {
        Limit::Tasks.check(self.task.len())?;
        Limit::Edges.check(self.task.iter_mut().flat_map(TaskEntry::links).map(|ids| ids.len()).sum())?;
        if self.task.is_empty() {
            return Err(FormatError::invalid(None, "the plan has no tasks", self.syntax.add_a_task()));
        }
        let located = |problem: Problem| {
            let line = line_of(&problem.path);
            problem.at_line(line)
        };
        let index_by_id = index_by_id(&self.task, self.syntax, line_of).map_err(located)?;
        let reasons = std::mem::take(&mut self.reasons);
        let edges = edges(&mut self.task, &index_by_id, line_of);
        let mut tasks: Vec<Task> = Vec::with_capacity(self.task.len());
        let mut names = UsedNames { ids: index_by_id.keys().cloned().collect(), ..UsedNames::default() };
        let directions: HashMap<&str, _> =
            reasons.directions.iter().map(|entry| (entry.task.as_str(), entry)).collect();
        for (index, mut entry) in self.task.drain(..).enumerate() {
            let checker = Checker::of_task(index, &entry.id);
            let repetition = Repetition::take(&mut entry, &checker).map_err(located)?;
            let mut task = checker.task(entry, reader).map_err(located)?;
            if let Some(entry) =
                directions.get(task.id.as_str()).filter(|entry| entry.direction.parse() == Ok(task.direction))
            {
                task.direction_reason.clone_from(&entry.reason);
            }
            let first = tasks.len();
            match repetition {
                Some(repetition) => {
                    Limit::Tasks.check(repetition.count().saturating_add(first))?;
                    tasks.extend(repetition.tasks(task, &checker).map_err(located)?);
                }
                None => tasks.push(task),
            }
            tasks[first..].iter().try_for_each(|task| names.take(task, &checker)).map_err(located)?;
        }
        let edges = explained(for_each::spread(edges, &tasks)?, reasons.edges);
        let settings = self.settings(&tasks, reader.calendar()).and_then(|dates| self.with_running(dates));
        let settings = settings.map_err(located)?;
        let from_titles = || text::listed(tasks.iter().map(|task| opening(&task.title, 40)), 3);
        let intention = self.intention.filter(|words| !words.trim().is_empty()).unwrap_or_else(from_titles);
        let draft = Draft { intention, tasks, edges, settings, notes: self.notes, edited: true, ..Draft::default() };
        draft.check_limits()?;
        Ok(draft)
    }
}

#[derive(Default)]
struct UsedNames {
    ids: HashSet<TaskId>,
    checkpoints: HashSet<String>,
}

impl UsedNames {
    fn take(&mut self, task: &Task, checker: &Checker) -> Result<(), Problem> {
        if task.id != checker.id && !self.ids.insert(task.id.clone()) {
            let what = format!("it gives the id {}, which another task has too", quoted(task.id.as_str()));
            return Err(checker.refuse("for_each", &what, "List each value once, or give the other task another id."));
        }
        match task.checkpoint.as_ref().is_some_and(|name| !self.checkpoints.insert(name.to_lowercase())) {
            true => Err(checker.refuse("checkpoint", "an earlier task has this name too", "Give each its own name.")),
            false => Ok(()),
        }
    }
}

fn index_by_id(entries: &[TaskEntry], syntax: Syntax, line_of: LineOf) -> Result<HashMap<TaskId, usize>, Problem> {
    let mut index_by_id = HashMap::with_capacity(entries.len());
    for (index, entry) in entries.iter().enumerate() {
        let checker = Checker::of_task(index, &entry.id);
        if checker.id.as_str().is_empty() {
            let suggestion = format!("Give it a short name, such as {}.", syntax.pair("id", r#""build""#));
            return Err(checker.refuse("id", "every task needs an id", &suggestion));
        }
        if checker.id.as_str().contains(text::is_terminal_code) {
            return Err(checker.refuse(
                "id",
                "an id cannot hold a line break or control code",
                "Remove that character.",
            ));
        }
        if let Some(first) = index_by_id.insert(checker.id.clone(), index) {
            let line = line_of(&Checker::of_task(first, &entry.id).path("id"));
            let first = line.map_or(format!("task number {}", first + 1), |line| format!("the task on line {line}"));
            return Err(checker.refuse(
                "id",
                &format!("duplicate id: {first} has it too"),
                "Give one of them another id.",
            ));
        }
    }
    Ok(index_by_id)
}

fn edges(entries: &mut [TaskEntry], index_by_id: &HashMap<TaskId, usize>, line_of: LineOf) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        let checker = Checker::of_task(index, &entry.id);
        for ((key, kind, always), ids) in LINK_KEYS.into_iter().zip(entry.links()) {
            for (item, id) in ids.iter().map(|id| id.trim()).enumerate() {
                // The plan reports a link to a missing task, and quotes its reason.
                let line =
                    (!index_by_id.contains_key(id)).then(|| line_of(&checker.path(&format!("{key}.{item}")))).flatten();
                let reason = line.map_or(SAID_SO.into(), |line| format!("line {line} says so"));
                edges
                    .push(Edge { always, ..Edge::between(id.into(), checker.id.clone(), kind, Basis::Stated, reason) });
            }
        }
    }
    edges
}

/// Each edge once: first those with a reason, in its order and its words, then the rest as written.
fn explained(written: Vec<Edge>, reasons: Vec<EdgeReason>) -> Vec<Edge> {
    let edge = |EdgeReason { from, to, r#type, when, basis, reason }| {
        let enables = EdgeKind::Enables(when.unwrap_or(Outcome::Success));
        let kinds = [EdgeKind::MustPrecede, EdgeKind::MustFollow, EdgeKind::Blocks, enables];
        Some(Edge {
            from,
            to,
            kind: kinds.into_iter().find(|kind| kind.name() == r#type)?,
            basis,
            reason,
            always: false,
        })
    };
    let explained: Vec<Edge> = reasons.into_iter().filter_map(edge).collect();
    let always: HashSet<_> = written.iter().filter(|edge| edge.always).map(Edge::meaning).collect();
    let mut open: HashSet<_> = written.iter().map(Edge::meaning).collect();
    let kept = explained.iter().chain(&written).filter(|edge| open.remove(&edge.meaning()));
    kept.map(|edge| Edge { always: always.contains(&edge.meaning()), ..edge.clone() }).collect()
}
