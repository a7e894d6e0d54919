//! Makes one task for each combination of a `for_each`'s values.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;

use super::checker::Checker;
use super::problem::{Problem, quoted};
use super::{Scalar, TaskEntry};
use crate::plan::{Edge, EdgeKind, Instance, Limit, Task, TaskId};
use crate::text;

/// What a task's `for_each`, `instance_of` and `at_once` say.
pub(super) struct Repetition {
    values: Vec<(String, Vec<String>)>,
    /// Of a task that an export wrote out as one of several.
    of: Option<TaskId>,
    at_once: Option<NonZeroUsize>,
}

impl Repetition {
    pub fn take(entry: &mut TaskEntry, checker: &Checker) -> Result<Option<Self>, Problem> {
        let (lists, of) = (entry.for_each.take(), entry.instance_of.take().map(|of| TaskId::from(of.trim())));
        let at_once = entry.at_once.map(|most| {
            let most = usize::try_from(most).ok().and_then(NonZeroUsize::new);
            let most = most.filter(|_| lists.is_some() || of.is_some());
            most.ok_or_else(|| {
                checker.refuse("at_once", "it needs a for_each, and a number from 1", "Correct it, or leave it out.")
            })
        });
        let at_once = at_once.transpose()?;
        let list = |(name, values): (String, Vec<Scalar>)| {
            let key = format!("for_each.{name}");
            checker.variable_name(&key, &name)?;
            let values = values.into_iter().map(|value| checker.value(&key, value)).collect::<Result<Vec<_>, _>>()?;
            Ok((name, values))
        };
        let values: Vec<(String, Vec<String>)> =
            lists.clone().into_iter().flatten().map(list).collect::<Result<_, _>>()?;
        if lists.is_some() && (values.is_empty() || values.iter().any(|(_, values)| values.is_empty())) {
            return Err(checker.refuse(
                "for_each",
                "it has no values",
                r#"Write it like { HOST = ["web1", "web2"] }."#,
            ));
        }
        Ok((lists.is_some() || of.is_some()).then_some(Self { values, of, at_once }))
    }

    pub fn count(&self) -> usize {
        self.values.iter().fold(1, |count: usize, (_, values)| count.saturating_mul(values.len()))
    }

    pub fn tasks(self, task: Task, checker: &Checker) -> Result<Vec<Task>, Problem> {
        let mut combinations = vec![BTreeMap::new()];
        for (name, values) in &self.values {
            let with = |known: &BTreeMap<String, String>, value: &String| {
                known.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
            };
            combinations =
                combinations.iter().flat_map(|known| values.iter().map(|value| with(known, value))).collect();
        }
        if task.checkpoint.is_some() && combinations.len() > 1 {
            let suggestion = "Put it on a task that waits for them all, such as a milestone with estimate = \"0s\".";
            return Err(checker.refuse(
                "checkpoint",
                "a for_each makes several tasks, and a checkpoint follows one",
                suggestion,
            ));
        }
        let instance = |values: BTreeMap<String, String>| {
            let mut one = task.clone();
            if self.of.is_none() {
                let words: Vec<&str> = values.values().map(String::as_str).collect();
                if let Some(value) = words.iter().find(|value| value.contains(text::is_terminal_code)) {
                    let what =
                        format!("{} has a line break or control code, so it cannot be part of an id", quoted(value));
                    return Err(checker.refuse("for_each", &what, "Remove that character."));
                }
                one.id = format!("{}-{}", task.id, words.join("-")).as_str().into();
                one.title = match task.title == task.id.as_str() {
                    true => one.id.to_string(),
                    false => format!("{} ({})", task.title, words.join(", ")),
                };
            }
            let of = self.of.clone().unwrap_or(task.id.clone());
            Ok(Task { instance: Some(Instance { of, values, at_once: self.at_once }.into()), ..one })
        };
        combinations.into_iter().map(instance).collect()
    }
}

/// An edge to or from the id that was written stands for one with each of its tasks.
pub(super) fn spread(edges: Vec<Edge>, tasks: &[Task]) -> Result<Vec<Edge>, Limit> {
    let mut members = HashMap::<&TaskId, Vec<TaskId>>::new();
    for (task, instance) in tasks.iter().filter_map(|task| Some((task, task.instance.as_ref()?))) {
        members.entry(&instance.of).or_default().push(task.id.clone());
    }
    if members.is_empty() {
        return Ok(edges);
    }
    tasks.iter().for_each(|task| _ = members.remove(&task.id));
    let count = |id: &TaskId| members.get(id).map_or(1, Vec::len);
    Limit::Edges.check(edges.iter().map(|edge| count(&edge.from) * count(&edge.to)).sum())?;
    let mut spread = Vec::new();
    for edge in &edges {
        let ends = |id| members.get(id).map_or(std::slice::from_ref(id), Vec::as_slice);
        let pairs = ends(&edge.from).iter().flat_map(|from| ends(&edge.to).iter().map(move |to| (from, to)));
        let pairs = pairs.filter(|(from, to)| from != to || edge.kind != EdgeKind::Blocks);
        spread.extend(pairs.map(|(from, to)| Edge { from: from.clone(), to: to.clone(), ..edge.clone() }));
    }
    Ok(spread)
}
