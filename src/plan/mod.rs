//! Tasks, edges and all that follows from them: stages, validation, the critical path and slack.

pub mod blanks;
mod calendar;
mod deferred;
mod diff;
mod direction;
mod draft;
mod edge;
mod edit;
mod graph;
mod grouping;
mod guesses;
mod ids;
mod index;
pub mod invocation;
mod issue;
mod limits;
mod quoting;
mod reach;
mod recovery;
mod running;
#[cfg(test)]
pub mod samples;
mod schedule;
pub mod script;
mod settings;
mod size;
mod splice;
mod stage;
mod task;
#[cfg(test)]
mod tests;
mod time;
mod timing;
mod validate;

use std::collections::HashMap;
use std::fmt;
use std::ops::{Deref, Index};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize, Serializer};

pub use calendar::{Calendar, DateRange, Person, Share, TaskDates, Weekday, WorkingHours, iso_date};
use deferred::Deferred;
pub use diff::{PlanDiff, StagedDraft};
pub use direction::Direction;
pub use draft::Draft;
pub use edge::{Basis, Edge, EdgeKind, Outcome};
pub use edit::{Change, Conflict, Corrections, Edit, EditError, Ids, Replanned};
use graph::Graph;
pub use graph::{Arrow, Link};
pub use grouping::{Group, GroupName, Grouping};
pub use ids::{CheckpointId, ClaimId, PlanId, RunId, WorkflowId};
pub use index::{PerTask, TaskIx};
pub use issue::{Aspect, Issue, IssueCode, Severity};
pub use limits::Limit;
pub use recovery::{ATTEMPTS, Alternative, OnFailure, RecoveryChoice};
pub use schedule::{
    Actual, Actuals, Agenda, Baseline, Forecast, Moment, Remedy, Schedule, Slip, Slot, Standing, Trial, WorkingTime,
};
pub use settings::{CommandSettings, Instance, Parameter, PlanSettings, WorkflowName};
pub use size::{Amount, Size};
pub use stage::{Execution, Stage, StageId, StageNumber};
pub use task::{AgentSpec, Check, Estimate, Origin, Span, Task, TaskId, Work, is_default};
pub use time::Millis;
pub use timing::Timing;

/// A draft with everything worked out. Any draft gives one: what is wrong with it shows in its issues.
#[derive(Clone, Deserialize)]
#[serde(from = "Draft")]
pub struct Plan {
    /// Empty in a deferred plan, so read it through [`Self::draft`].
    draft: Draft,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Built(Box<Derived>),
    /// Only a journal's `Revised` events hold one of these.
    Deferred(Deferred),
}

/// What follows from a draft.
#[derive(Clone)]
pub struct Derived {
    by_id: HashMap<TaskId, TaskIx>,
    graph: Graph,
    exclusions: PerTask<Vec<Link>>,
    stages: Vec<Stage>,
    stage_of: PerTask<usize>,
    timing: PerTask<Timing>,
    /// Along edges alone.
    longest_path: Vec<TaskIx>,
    issues: OnceLock<Vec<Issue>>,
    planned: OnceLock<Arc<Schedule>>,
    /// Only in a copy that [`Plan::tracked`] made: what has happened, and the schedule from there.
    tracking: Option<(Arc<Actuals>, OnceLock<Arc<Schedule>>)>,
}

impl From<Draft> for Plan {
    fn from(draft: Draft) -> Self {
        Self::derive(draft, None)
    }
}

/// Keeps the stages that were stored, whatever today's rule would give.
impl From<StagedDraft> for Plan {
    fn from(StagedDraft { draft, stages }: StagedDraft) -> Self {
        let stages = (stages.len() == draft.tasks.len()).then(|| stages.into_iter().map(StageId::from).collect());
        Self::derive(draft, stages)
    }
}

impl Deref for Plan {
    type Target = Derived;

    fn deref(&self) -> &Derived {
        match &self.form {
            Form::Built(derived) => derived,
            Form::Deferred(deferred) => deferred.plan(),
        }
    }
}

impl Plan {
    fn derive(draft: Draft, stages: Option<PerTask<StageId>>) -> Self {
        let by_id: HashMap<TaskId, TaskIx> =
            draft.tasks.iter().enumerate().rev().map(|(index, task)| (task.id.clone(), TaskIx::new(index))).collect();
        let mut arrows = Vec::new();
        let mut exclusions = PerTask::filled(draft.tasks.len(), Vec::new());
        for (index, edge) in draft.edges.iter().enumerate() {
            let (earlier, later) = edge.ends();
            let (Some(&earlier), Some(&later)) = (by_id.get(earlier), by_id.get(later)) else { continue };
            if edge.kind != EdgeKind::Blocks {
                arrows.push(Arrow { earlier, later, edge: index, condition: edge.kind.condition() });
            } else if earlier != later {
                exclusions[earlier].push(Link { task: later, edge: index, condition: None });
                exclusions[later].push(Link { task: earlier, edge: index, condition: None });
            }
        }
        let graph = Graph::new(draft.tasks.len(), &arrows);
        let (stages, stage_of) = stage::group(&stages.unwrap_or_else(|| stage::assign(&draft.tasks, &graph)), &graph);
        let (timing, longest_path) = timing::measure(&draft.tasks, &graph);
        let (issues, planned, tracking) = Default::default();
        let derived =
            Derived { by_id, graph, exclusions, stages, stage_of, timing, longest_path, issues, planned, tracking };
        Self { draft, form: Form::Built(Box::new(derived)) }
    }

    pub fn draft(&self) -> &Draft {
        match &self.form {
            Form::Built(_) => &self.draft,
            Form::Deferred(deferred) => &deferred.plan().draft,
        }
    }

    pub fn intention(&self) -> &str {
        &self.draft().intention
    }

    /// The intention's first sentence, for a title.
    pub fn headline(&self) -> String {
        let line = crate::text::title_line(self.intention());
        crate::text::clip(line.split(". ").next().unwrap_or_default().trim_end_matches(['.', ':']), 80)
    }

    pub fn tasks(&self) -> &[Task] {
        &self.draft().tasks
    }

    pub fn edges(&self) -> &[Edge] {
        &self.draft().edges
    }

    pub fn len(&self) -> usize {
        self.draft().tasks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.draft().tasks.is_empty()
    }

    /// Every task, in written order.
    pub fn indexes(&self) -> impl DoubleEndedIterator<Item = TaskIx> + Clone + use<> {
        (0..self.len()).map(TaskIx::new)
    }

    /// Every task after all that it waits for, and otherwise in written order.
    pub fn order(&self) -> &[TaskIx] {
        &self.graph.order
    }

    /// The task's place in [`Self::order`].
    pub fn rank(&self, task: TaskIx) -> usize {
        self.graph.rank[task]
    }

    pub fn find(&self, id: &str) -> Option<TaskIx> {
        self.by_id.get(id).copied()
    }

    /// Takes a task's id, or the bare number of `task-3`.
    pub fn named(&self, name: &str) -> Option<TaskIx> {
        self.find(name).or_else(|| self.find(&format!("task-{name}")))
    }

    pub fn count(&self, direction: Direction) -> usize {
        self.tasks().iter().filter(|task| task.direction == direction).count()
    }

    /// The tasks that it waits for directly, in written order. Edges that close a cycle are left out.
    pub fn waits_for(&self, task: TaskIx) -> &[Link] {
        &self.graph.before[task]
    }

    /// The tasks that wait for it directly, in written order. Edges that close a cycle are left out.
    pub fn holds_up(&self, task: TaskIx) -> &[Link] {
        &self.graph.after[task]
    }

    /// The tasks that it never runs beside.
    pub fn excludes(&self, task: TaskIx) -> &[Link] {
        &self.exclusions[task]
    }

    /// Whether all that `task` waits for is `chosen`, leaving aside edges that a longer path implies.
    pub fn waits_only_for(&self, task: TaskIx, chosen: impl Fn(TaskIx) -> bool) -> bool {
        self.graph.waits_only_for(task, chosen)
    }

    /// One cycle for each strongly connected component, with each task before the next and the last before the first.
    pub fn cycles(&self) -> &[Vec<TaskIx>] {
        &self.graph.cycles
    }

    /// The edges without which there would be no cycle.
    pub fn closing_edges(&self) -> &[Arrow] {
        &self.graph.closing
    }

    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// The index of the task's stage among [`Self::stages`].
    pub fn stage_index(&self, task: TaskIx) -> usize {
        self.stage_of[task]
    }

    pub fn stage_id(&self, task: TaskIx) -> StageId {
        self.stages[self.stage_of[task]].id
    }

    /// Each task's stage, in written order.
    pub fn stage_numbers(&self) -> Vec<StageNumber> {
        self.indexes().map(|task| self.stage_id(task).into()).collect()
    }

    pub fn timing(&self, task: TaskIx) -> Timing {
        self.timing[task]
    }

    /// Of a dated plan, its schedule's chain. Empty where the plan has a cycle.
    pub fn critical_path(&self) -> &[TaskIx] {
        self.schedule().map_or(&self.longest_path, Schedule::chain)
    }

    pub fn is_critical(&self, task: TaskIx) -> bool {
        match self.schedule() {
            Some(schedule) => schedule.slot(task).is_some_and(|slot| slot.critical),
            None => self.timing[task].on_longest_path,
        }
    }

    /// A dated plan shows a size as it was written, since its units are working time.
    pub fn estimate_in_brief(&self, task: TaskIx) -> String {
        match self[task].estimate {
            Estimate::Stated(size) if self.is_dated() => size.to_string(),
            estimate => estimate.to_string(),
        }
    }

    /// For each task the number of the person whose turn it needs, and how many such people there are.
    pub fn workers(&self) -> (PerTask<Option<usize>>, usize) {
        let mut numbers = HashMap::new();
        let mut worker = |task: &Task| {
            let takes_time = !(task.dates.elapsed || self.is_dated() && task.is_milestone());
            let owner = task.owner.as_ref().filter(|_| takes_time)?;
            let next = numbers.len();
            Some(*numbers.entry(if self.is_dated() { owner.to_lowercase() } else { owner.clone() }).or_insert(next))
        };
        (self.tasks().iter().map(&mut worker).collect(), numbers.len())
    }

    /// The length of the longest path along edges, with days of 24 hours; a guess if any part of it is.
    pub fn duration(&self) -> Estimate {
        let estimates = self.longest_path.iter().map(|&task| self[task].estimate);
        let length = estimates.clone().map(Estimate::length).sum();
        if estimates.clone().any(Estimate::is_guess) { Estimate::Guessed(length) } else { Estimate::stated(length) }
    }

    /// Whether any estimate is a guess, which makes slack and limited schedules guesses too.
    pub fn has_guesses(&self) -> bool {
        self.tasks().iter().any(|task| task.estimate.is_guess())
    }

    /// Owners, `blocks` edges and `at_once` keep tasks apart, which the critical path knows nothing of.
    pub fn may_queue(&self) -> bool {
        let is_limited = |task: &Task| task.instance.as_ref().is_some_and(|instance| instance.at_once.is_some());
        self.indexes()
            .any(|task| self[task].owner.is_some() || !self.excludes(task).is_empty() || is_limited(&self[task]))
    }

    /// Errors first.
    pub fn issues(&self) -> &[Issue] {
        match &self.form {
            Form::Built(derived) => derived.issues.get_or_init(|| validate::issues(self)),
            Form::Deferred(deferred) => deferred.plan().issues(),
        }
    }

    pub fn first_error(&self) -> Option<&Issue> {
        self.issues().first().filter(|issue| issue.severity == Severity::Error)
    }

    pub fn questions(&self) -> impl Iterator<Item = &Issue> {
        self.issues().iter().filter(|issue| issue.is_question())
    }

    pub fn score(&self, aspect: Aspect) -> u8 {
        validate::score(self.issues(), aspect)
    }
}

impl Index<TaskIx> for Plan {
    type Output = Task;

    fn index(&self, task: TaskIx) -> &Task {
        &self.draft().tasks[task.index()]
    }
}

impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        self.draft() == other.draft()
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("draft", self.draft()).field("stages", &self.stages).finish_non_exhaustive()
    }
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.draft().serialize(serializer)
    }
}
