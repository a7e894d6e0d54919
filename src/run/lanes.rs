//! The ready tasks, by owner: one owner does one task at a time.

use std::collections::{BTreeSet, HashMap};

use super::queues::Priority;
use crate::plan::{PerTask, Plan, TaskIx};

/// The lane of the tasks that have no owner, which is always free.
const SHARED: usize = 0;

#[derive(Clone, Debug, Default, PartialEq)]
struct Lane {
    ready: BTreeSet<Priority>,
    under_way: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lanes {
    lane_of: PerTask<usize>,
    lanes: Vec<Lane>,
    /// The first ready task of each free lane, so that choosing one costs no pass over the owners.
    heads: BTreeSet<Priority>,
}

impl Lanes {
    pub fn new(plan: &Plan) -> Self {
        let mut owners = HashMap::new();
        let mut number = |owner| {
            let next = owners.len() + 1;
            *owners.entry(owner).or_insert(next)
        };
        let lane_of = plan.tasks().iter().map(|task| task.owner.as_deref().map_or(SHARED, &mut number)).collect();
        Self { lane_of, lanes: vec![Lane::default(); owners.len() + 1], heads: BTreeSet::new() }
    }

    pub fn join(&mut self, priority: Priority) {
        self.change(priority.1, |lane| _ = lane.ready.insert(priority));
    }

    pub fn leave(&mut self, priority: Priority) {
        self.change(priority.1, |lane| _ = lane.ready.remove(&priority));
    }

    pub fn recount(&mut self, task: TaskIx, was_under_way: bool, is_under_way: bool) {
        self.change(task, |lane| {
            lane.under_way = lane.under_way + usize::from(is_under_way) - usize::from(was_under_way)
        });
    }

    pub fn is_free_for(&self, task: TaskIx) -> bool {
        self.lane_of[task] == SHARED || self.lane(task).under_way == 0
    }

    /// The ready tasks of every free lane.
    pub fn ready(&self) -> impl Iterator<Item = TaskIx> {
        self.heads.iter().flat_map(|&(_, head)| &self.lane(head).ready).map(|&(_, task)| task)
    }

    /// The first of those that `may_start`.
    pub fn best(&self, may_start: impl Fn(TaskIx) -> bool) -> Option<TaskIx> {
        let mut best: Option<&Priority> = None;
        for head in &self.heads {
            if best.is_some_and(|best| best < head) {
                break;
            }
            best = self.lane(head.1).ready.iter().find(|&&(_, task)| may_start(task)).into_iter().chain(best).min();
        }
        best.map(|&(_, task)| task)
    }

    fn lane(&self, task: TaskIx) -> &Lane {
        &self.lanes[self.lane_of[task]]
    }

    fn head(&self, task: TaskIx) -> Option<Priority> {
        self.lane(task).ready.first().copied().filter(|_| self.is_free_for(task))
    }

    fn change(&mut self, task: TaskIx, change: impl FnOnce(&mut Lane)) {
        let before = self.head(task);
        change(&mut self.lanes[self.lane_of[task]]);
        let after = self.head(task);
        if before != after {
            before.iter().for_each(|head| _ = self.heads.remove(head));
            self.heads.extend(after);
        }
    }
}
