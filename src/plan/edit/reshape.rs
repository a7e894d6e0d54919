//! Simpler shapes for a whole plan. Each keeps the conditions on which a task runs.

use super::add_edges;
use crate::plan::{Basis, Direction, Draft, Edge, EdgeKind, Limit, PerTask, Plan, TaskIx};

impl Draft {
    /// One task at a time, in an order that the plan already allows.
    ///
    /// A task put behind one that is not taken would not be taken either, so the tasks that a condition bears on are
    /// kept apart by `blocks` edges instead of joining the chain.
    pub fn chained(self) -> Self {
        let link = |plan: &Plan, earlier: TaskIx, later: TaskIx, kind| {
            let (earlier, later) = (plan[earlier].id.clone(), plan[later].id.clone());
            Edge::between(earlier, later, kind, Basis::Inferred, crate::plan::guesses::ONE_AT_A_TIME)
        };
        let plan = Plan::from(self);
        let branches = branches(&plan);
        // Nor does an input that lets a task run whichever branch is taken: a longer path would come to imply its edge.
        let joins = branches.marked().filter(|&task| plan.waits_for(task).iter().any(|link| branches[link.task]));
        let apart =
            with_descendants(&plan, joins.flat_map(|task| plan.waits_for(task)).map(|link| link.task).collect());
        let staged = plan.stages().iter().flat_map(|stage| stage.tasks.iter().copied());
        let (aside, chain): (Vec<TaskIx>, Vec<TaskIx>) = staged.partition(|&task| branches[task] || apart[task]);
        let links: Vec<Edge> =
            chain.windows(2).map(|pair| link(&plan, pair[0], pair[1], EdgeKind::MustPrecede)).collect();
        let mut draft = plan.draft;
        add_edges(&mut draft.edges, links);

        let plan = Plan::from(draft);
        let overlaps = aside.into_iter().flat_map(|task| {
            let (plan, earlier, later) = (&plan, plan.ancestors([task]), plan.descendants([task]));
            let unordered = plan.indexes().filter(move |&other| other != task && !earlier[other] && !later[other]);
            unordered.map(move |other| link(plan, other, task, EdgeKind::Blocks))
        });
        // Each pair may come twice. Past this many, the draft is over the limit either way.
        let exclusions: Vec<Edge> = overlaps.take(2 * Limit::Edges.most() + 2).collect();
        let mut draft = Self { edited: true, ..plan.draft };
        add_edges(&mut draft.edges, exclusions);
        draft
    }

    /// Every task in SOUTH, with its edges as they are.
    pub fn in_one_stage(mut self) -> Self {
        for task in &mut self.tasks {
            task.direction = Direction::South;
            task.direction_reason = "the plan has one stage".into();
        }
        Self { edited: true, ..self }
    }

    /// A to-do list in one stage, written in an order that works. Only the edges that conditions rest on stay.
    pub fn flat(self) -> Self {
        let plan = Plan::from(self.in_one_stage());
        let branches = branches(&plan);
        let leading = plan.ancestors(branches.marked());
        let matters = |edge: &&Edge| {
            let later = plan.find(edge.ends().1.as_str());
            edge.kind != EdgeKind::Blocks && later.is_some_and(|task| branches[task] || leading[task])
        };
        let edges = plan.edges().iter().filter(matters).cloned().collect();
        let tasks = plan.order().iter().map(|&task| plan[task].clone()).collect();
        Self { tasks, edges, ..plan.draft }
    }
}

/// The tasks that run on a condition, and all that waits for them.
fn branches(plan: &Plan) -> PerTask<bool> {
    let conditional = |&task: &TaskIx| plan.waits_for(task).iter().any(|link| link.condition.is_some());
    with_descendants(plan, plan.indexes().filter(conditional).collect())
}

fn with_descendants(plan: &Plan, tasks: Vec<TaskIx>) -> PerTask<bool> {
    let mut marked = plan.descendants(tasks.iter().copied());
    tasks.into_iter().for_each(|task| marked[task] = true);
    marked
}
