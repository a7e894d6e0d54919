//! Questions about paths longer than one edge.

use std::collections::{BTreeSet, BinaryHeap, HashSet};

use super::graph::{Graph, Link};
use super::{PerTask, Plan, TaskIx};

impl Graph {
    /// Whether every task that `task` waits for is `chosen`, leaving aside edges that a longer path implies.
    pub fn waits_only_for(&self, task: TaskIx, chosen: impl Fn(TaskIx) -> bool) -> bool {
        let inputs = self.before[task].iter().map(|link| link.task);
        if !inputs.clone().any(&chosen) {
            return false;
        }
        // Walk back from the chosen ones, latest first, and stop as soon as the walk has passed another input.
        let mut walk: BinaryHeap<usize> = inputs.clone().filter(|&input| chosen(input)).map(|t| self.rank[t]).collect();
        let mut others: Vec<usize> = inputs.filter(|&input| !chosen(input)).map(|input| self.rank[input]).collect();
        others.sort_unstable();
        let mut seen: HashSet<usize> = walk.iter().copied().collect();
        while let Some(&other) = others.last() {
            if seen.contains(&other) {
                others.pop();
                continue;
            }
            let Some(rank) = walk.pop().filter(|&rank| rank > other) else { return false };
            let earlier = self.before[self.order[rank]].iter().map(|link| self.rank[link.task]);
            walk.extend(earlier.filter(|&rank| seen.insert(rank)));
        }
        true
    }
}

fn spread(links: &PerTask<Vec<Link>>, from: impl IntoIterator<Item = TaskIx>) -> PerTask<bool> {
    let mut reached = links.map(|_| false);
    let mut pending: Vec<TaskIx> = from.into_iter().collect();
    while let Some(task) = pending.pop() {
        for link in &links[task] {
            if !std::mem::replace(&mut reached[link.task], true) {
                pending.push(link.task);
            }
        }
    }
    reached
}

impl Plan {
    /// All that waits for these tasks, directly or not.
    pub fn descendants(&self, of: impl IntoIterator<Item = TaskIx>) -> PerTask<bool> {
        spread(&self.graph.after, of)
    }

    /// As [`Self::descendants`], at a cost that follows their number and not the plan's size.
    pub fn tasks_behind(&self, task: TaskIx) -> BTreeSet<TaskIx> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![task]);
        while let Some(next) = pending.pop() {
            pending.extend(self.holds_up(next).iter().map(|link| link.task).filter(|&later| reached.insert(later)));
        }
        reached
    }

    /// All that these tasks wait for, directly or not.
    pub fn ancestors(&self, of: impl IntoIterator<Item = TaskIx>) -> PerTask<bool> {
        spread(&self.graph.before, of)
    }

    /// Whether the task waits for one of these, directly or not. Only the part of the order between them is searched.
    pub fn leads_to(&self, earlier: impl IntoIterator<Item = TaskIx>, task: TaskIx) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), Vec::from_iter(earlier));
        while let Some(next) = pending.pop() {
            for later in self.holds_up(next).iter().map(|link| link.task) {
                if later == task {
                    return true;
                }
                pending.extend((self.rank(later) < self.rank(task) && seen.insert(later)).then_some(later));
            }
        }
        false
    }

    /// The tasks that it waits for, without those that a longer path implies.
    pub fn nearest_inputs(&self, task: TaskIx) -> Vec<TaskIx> {
        let inputs = |task: TaskIx| self.waits_for(task).iter().map(|link| link.task);
        let first = inputs(task).map(|input| self.rank(input)).min().unwrap_or_default();
        let (mut implied, mut pending) = (HashSet::new(), Vec::from_iter(inputs(task)));
        while let Some(next) = pending.pop() {
            pending.extend(inputs(next).filter(|&earlier| self.rank(earlier) >= first && implied.insert(earlier)));
        }
        inputs(task).filter(|input| !implied.contains(input)).collect()
    }

    /// Tasks at the same depth, in groups of two or more. No task of a group waits for another.
    pub fn parallel_groups(&self) -> Vec<Vec<TaskIx>> {
        let mut depth = PerTask::filled(self.len(), 0);
        let mut groups = vec![Vec::new(); self.len()];
        for &task in self.order() {
            depth[task] = self.waits_for(task).iter().map(|link| depth[link.task] + 1).max().unwrap_or(0);
        }
        depth.iter().for_each(|(task, &depth)| groups[depth].push(task));
        groups.retain(|group| group.len() > 1);
        groups
    }

    /// How many tasks can run at the same time as another.
    pub fn parallelizable(&self) -> usize {
        let (behind, ahead) = (self.sole_ends(true), self.sole_ends(false));
        let unordered: Vec<TaskIx> = self.indexes().filter(|&task| !(behind[task] && ahead[task])).collect();
        let restricted = |&task: &TaskIx| self[task].owner.is_some() || !self.excludes(task).is_empty();
        let (restricted, free): (Vec<TaskIx>, Vec<TaskIx>) = unordered.into_iter().partition(restricted);
        free.len() + restricted.chunks(u128::BITS as usize).map(|batch| self.overlapping_among(batch)).sum::<usize>()
    }

    /// Marks each task that is the only loose end of the order up to it, and so comes after all of those.
    fn sole_ends(&self, forwards: bool) -> PerTask<bool> {
        let links = if forwards { &self.graph.before } else { &self.graph.after };
        let (mut sole, mut covered) = (links.map(|_| false), links.map(|_| false));
        let mut loose_ends = 0;
        for step in 0..self.len() {
            let task = self.order()[if forwards { step } else { self.len() - 1 - step }];
            loose_ends += 1;
            loose_ends -= links[task].iter().filter(|link| !std::mem::replace(&mut covered[link.task], true)).count();
            sole[task] = loose_ends == 1;
        }
        sole
    }

    /// Gives each task of the batch one bit, and counts those that some task is neither ordered with nor kept from.
    fn overlapping_among(&self, batch: &[TaskIx]) -> usize {
        let mut own = PerTask::filled(self.len(), 0u128);
        let mut by_owner = std::collections::HashMap::<&str, u128>::new();
        for (bit, &task) in batch.iter().enumerate() {
            own[task] = 1 << bit;
            self[task].owner.iter().for_each(|owner| *by_owner.entry(owner).or_default() |= 1 << bit);
        }
        let gather = |bits: &PerTask<u128>, links: &[Link]| links.iter().fold(0, |all, link| all | bits[link.task]);
        let (mut earlier, mut later) = (own.clone(), own.clone());
        self.order().iter().for_each(|&task| earlier[task] |= gather(&earlier, self.waits_for(task)));
        self.order().iter().rev().for_each(|&task| later[task] |= gather(&later, self.holds_up(task)));
        let apart = self.indexes().fold(u128::MAX, |apart, task| {
            let same_owner = self[task].owner.as_deref().and_then(|owner| by_owner.get(owner)).unwrap_or(&0);
            apart & (earlier[task] | later[task] | same_owner | gather(&own, self.excludes(task)))
        });
        batch.len() - apart.count_ones() as usize
    }
}
