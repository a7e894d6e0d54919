//! What changed from one revision of a plan to the next. These types are the stored form.

use std::borrow::{BorrowMut, Cow};

use serde::{Deserialize, Serialize};

use super::settings::PlanSettings;
use super::splice::{self, Splice};
use super::{Draft, Edge, Issue, Span, StageNumber, Task, TaskId, is_default};

/// A draft with the stage of each of its tasks, which is all that a revision stores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StagedDraft {
    pub draft: Draft,
    pub stages: Vec<StageNumber>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanDiff {
    /// It also moves every span that follows a change, so those tasks and issues are not stored again.
    #[serde(skip_serializing_if = "is_default")]
    intention: Vec<Splice<String>>,
    #[serde(skip_serializing_if = "is_default")]
    tasks: Vec<Splice<Vec<Task>>>,
    #[serde(skip_serializing_if = "is_default")]
    stages: Vec<Splice<Vec<StageNumber>>>,
    #[serde(skip_serializing_if = "is_default")]
    edges: Vec<Splice<Vec<Edge>>>,
    #[serde(skip_serializing_if = "is_default")]
    settings: Option<Box<PlanSettings>>,
    #[serde(skip_serializing_if = "is_default")]
    turns: Vec<Splice<Vec<TaskId>>>,
    #[serde(skip_serializing_if = "is_default")]
    notes: Vec<Splice<Vec<String>>>,
    #[serde(skip_serializing_if = "is_default")]
    issues: Vec<Splice<Vec<Issue>>>,
    #[serde(skip_serializing_if = "is_default")]
    retired_number: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    edited: Option<bool>,
}

impl PlanDiff {
    pub fn between((old, old_stages): (&Draft, &[StageNumber]), (new, stages): (&Draft, &[StageNumber])) -> Self {
        // No `..`, so that a new field of `Draft` does not compile until it is stored here.
        let Draft { intention, tasks, edges, settings, turns, notes, issues, retired_number, edited } = new;
        let intention = splice::diff_text(&old.intention, intention);
        let (mut old_tasks, mut old_issues) = (Cow::from(&old.tasks), Cow::from(&old.issues));
        if !intention.is_empty() {
            move_spans(&intention, old_tasks.to_mut(), old_issues.to_mut());
        }
        let same_tasks = splice::anchors(&old.tasks, tasks, |task| &task.id);
        let stages_line_up = (old_stages.len(), stages.len()) == (old.tasks.len(), tasks.len());
        let same_edges = splice::anchors(&old.edges, edges, |edge| (&edge.from, &edge.to, edge.kind));
        let same_issues = splice::anchors(&old.issues, issues, |issue| (&issue.message, &issue.tasks));
        Self {
            intention,
            tasks: splice::diff(&old_tasks, tasks, &same_tasks),
            stages: splice::diff(old_stages, stages, if stages_line_up { &same_tasks } else { &[] }),
            edges: splice::diff(&old.edges, edges, &same_edges),
            settings: (old.settings != *settings).then(|| Box::new(settings.clone())),
            turns: splice::diff(&old.turns, turns, &splice::anchors(&old.turns, turns, |id| id)),
            notes: splice::diff(&old.notes, notes, &splice::anchors(&old.notes, notes, |note| note)),
            issues: splice::diff(&old_issues, issues, &same_issues),
            retired_number: (old.retired_number != *retired_number).then_some(*retired_number),
            edited: (old.edited != *edited).then_some(*edited),
        }
    }

    /// How many tasks it leaves of a plan that had `count`. `None` if it cannot be that plan's.
    pub fn task_count_after(&self, count: usize) -> Option<usize> {
        splice::length_after(&self.tasks, count)
            .filter(|&after| splice::length_after(&self.stages, count) == Some(after))
    }

    /// Whether it changes only words, on which neither the graph, the timing nor a run's state depends.
    pub(super) fn only_rewords(&self, draft: &Draft) -> bool {
        let rewords = |(old, new): (&Task, &Task)| {
            let Task { title, direction_reason, span, notes, outputs, .. } = old.clone();
            *old == Task { title, direction_reason, span, notes, outputs, ..new.clone() }
        };
        let rewords_all = |Splice { at, removed, added }: &Splice<Vec<Task>>| {
            *removed == added.len() && draft.tasks.iter().skip(*at).zip(added).all(rewords)
        };
        self.stages.is_empty()
            && self.edges.is_empty()
            && self.turns.is_empty()
            && self.settings.is_none()
            && self.tasks.iter().all(rewords_all)
    }

    /// For a diff that [only rewords](Self::only_rewords) the draft.
    pub(super) fn reword(&self, draft: &mut Draft) {
        let mut tasks = std::mem::take(&mut draft.tasks);
        self.apply_to_all_but_graph(draft, &mut tasks);
        draft.tasks = tasks;
    }

    fn apply_to_all_but_graph<T: From<Task> + BorrowMut<Task>>(&self, draft: &mut Draft, tasks: &mut Vec<T>) {
        if !self.intention.is_empty() {
            draft.intention = splice::apply_text(&self.intention, &draft.intention);
            move_spans(&self.intention, tasks, &mut draft.issues);
        }
        splice::apply(&self.tasks, tasks);
        splice::apply(&self.turns, &mut draft.turns);
        splice::apply(&self.notes, &mut draft.notes);
        splice::apply(&self.issues, &mut draft.issues);
        if let Some(settings) = &self.settings {
            draft.settings.clone_from(settings);
        }
        draft.retired_number = self.retired_number.unwrap_or(draft.retired_number);
        draft.edited = self.edited.unwrap_or(draft.edited);
    }
}

impl StagedDraft {
    pub fn with<'a>(self, diffs: impl IntoIterator<Item = &'a PlanDiff>) -> Self {
        let mut diffs = diffs.into_iter().peekable();
        if diffs.peek().is_none() {
            return self;
        }
        // Boxed, so that each of thousands of insertions moves pointers and not whole tasks.
        let Self { mut draft, mut stages } = self;
        let mut tasks: Vec<Box<Task>> = draft.tasks.drain(..).map(Box::new).collect();
        let mut edges: Vec<Box<Edge>> = draft.edges.drain(..).map(Box::new).collect();
        for diff in diffs {
            diff.apply_to_all_but_graph(&mut draft, &mut tasks);
            splice::apply(&diff.edges, &mut edges);
            splice::apply(&diff.stages, &mut stages);
        }
        draft.tasks.extend(tasks.into_iter().map(|task| *task));
        draft.edges.extend(edges.into_iter().map(|edge| *edge));
        Self { draft, stages }
    }
}

/// Moves each offset by what the text gained and lost before it.
fn move_spans<T: BorrowMut<Task>>(text: &[Splice<String>], tasks: &mut [T], issues: &mut [Issue]) {
    let total = |(added, removed): &mut (usize, usize), splice: &Splice<String>| {
        (*added, *removed) = (*added + splice.added.len(), removed.saturating_add(splice.removed));
        Some((splice.at.saturating_add(splice.removed), *added, *removed))
    };
    let totals: Vec<(usize, usize, usize)> = text.iter().scan((0, 0), total).collect();
    let moved = |offset: usize| match totals[..totals.partition_point(|&(end, ..)| end <= offset)].last() {
        Some(&(_, added, removed)) => offset.saturating_add(added).saturating_sub(removed),
        None => offset,
    };
    let of_tasks = tasks.iter_mut().map(|task| &mut task.borrow_mut().span);
    for span in of_tasks.chain(issues.iter_mut().map(|issue| &mut issue.span)).flatten() {
        *span = Span(moved(span.0), moved(span.1));
    }
}
