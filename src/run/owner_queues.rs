//! The ready tasks, by owner: one owner does one task at a time.

use std::collections::BTreeSet;

use super::queues::Priority;
use crate::plan::{PerTask, Plan, TaskIx};

/// The queue of the tasks that have no owner, which is always free.
const UNOWNED: usize = 0;

#[derive(Clone, Debug, Default, PartialEq)]
struct OwnerQueue {
    ready: BTreeSet<Priority>,
    under_way: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OwnerQueues {
    queue_of: PerTask<usize>,
    queues: Vec<OwnerQueue>,
    /// The first ready task of each free queue, so that choosing one costs no pass over the owners.
    heads: BTreeSet<Priority>,
}

impl OwnerQueues {
    pub fn new(plan: &Plan) -> Self {
        let (workers, count) = plan.workers();
        let queue_of = workers.map(|worker| worker.map_or(UNOWNED, |worker| worker + 1));
        Self { queue_of, queues: vec![OwnerQueue::default(); count + 1], heads: BTreeSet::new() }
    }

    pub fn join(&mut self, priority: Priority) {
        self.change(priority.1, |queue| _ = queue.ready.insert(priority));
    }

    pub fn leave(&mut self, priority: Priority) {
        self.change(priority.1, |queue| _ = queue.ready.remove(&priority));
    }

    pub fn recount(&mut self, task: TaskIx, was_under_way: bool, is_under_way: bool) {
        self.change(task, |queue| {
            queue.under_way = queue.under_way + usize::from(is_under_way) - usize::from(was_under_way)
        });
    }

    pub fn are_shared(&self, one: TaskIx, other: TaskIx) -> bool {
        self.queue_of[one] == self.queue_of[other]
    }

    pub fn is_free_for(&self, task: TaskIx) -> bool {
        self.queue_of[task] == UNOWNED || self.queue(task).under_way == 0
    }

    /// The ready tasks of every free queue.
    pub fn ready(&self) -> impl Iterator<Item = TaskIx> {
        self.heads.iter().flat_map(|&(_, head)| &self.queue(head).ready).map(|&(_, task)| task)
    }

    /// The first of those that `may_start`.
    pub fn best(&self, may_start: impl Fn(TaskIx) -> bool) -> Option<TaskIx> {
        let mut best: Option<&Priority> = None;
        for head in &self.heads {
            if best.is_some_and(|best| best < head) {
                break;
            }
            best = self.queue(head.1).ready.iter().find(|&&(_, task)| may_start(task)).into_iter().chain(best).min();
        }
        best.map(|&(_, task)| task)
    }

    fn queue(&self, task: TaskIx) -> &OwnerQueue {
        &self.queues[self.queue_of[task]]
    }

    fn head(&self, task: TaskIx) -> Option<Priority> {
        self.queue(task).ready.first().copied().filter(|_| self.is_free_for(task))
    }

    fn change(&mut self, task: TaskIx, change: impl FnOnce(&mut OwnerQueue)) {
        let before = self.head(task);
        change(&mut self.queues[self.queue_of[task]]);
        let after = self.head(task);
        if before != after {
            before.iter().for_each(|head| _ = self.heads.remove(head));
            self.heads.extend(after);
        }
    }
}
