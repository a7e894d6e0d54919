//! Gathers tasks into nodes, and puts those in order.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

use super::outline::{Node, Subject};
use crate::plan::{Group, GroupName, PerTask, Plan, TaskIx};

/// The nodes in the plan's order, as far as folding allows, and each shown task's node.
pub fn gather(plan: &Plan, shown: &PerTask<bool>, subject: Subject) -> (Vec<Node>, PerTask<Option<usize>>) {
    let (titles, part_of) = parts(plan, shown, subject.folds);
    let (mut nodes, mut node_of_part) = (Vec::<Node>::new(), vec![None; titles.len()]);
    let mut node_of = PerTask::filled(plan.len(), None);
    for &task in plan.order().iter().filter(|&&task| shown[task]) {
        let node = part_of[task].map_or(nodes.len(), |part| *node_of_part[part].get_or_insert(nodes.len()));
        if node == nodes.len() {
            let (folded, stage) = (part_of[task].map(|part| titles[part].clone()), Some(plan.stage_index(task)));
            nodes.push(Node { tasks: Vec::new(), folded, stage, critical: false, in_loop: false, issue: None });
        }
        nodes[node].tasks.push(task);
        nodes[node].critical |= plan.is_critical(task);
        nodes[node].stage.take_if(|stage| *stage != plan.stage_index(task));
        node_of[task] = Some(node);
    }
    if !subject.by_stage || nodes.iter().any(|node| node.stage.is_none()) {
        nodes.iter_mut().for_each(|node| node.stage = None);
    }
    in_order(plan, &nodes, &node_of)
}

fn in_order(plan: &Plan, nodes: &[Node], node_of: &PerTask<Option<usize>>) -> (Vec<Node>, PerTask<Option<usize>>) {
    let later_nodes = |node: usize| {
        let links = nodes[node].tasks.iter().flat_map(|&task| plan.holds_up(task));
        links.filter_map(|link| node_of[link.task]).filter(move |&later| later != node)
    };
    let rank = |node: usize| Reverse((nodes[node].stage, node));
    let mut open = vec![0; nodes.len()];
    (0..nodes.len()).flat_map(later_nodes).for_each(|later| open[later] += 1);
    let mut free: BinaryHeap<_> = (0..nodes.len()).filter(|&node| open[node] == 0).map(rank).collect();
    let (mut ordered, mut place_of) = (Vec::new(), PerTask::filled(plan.len(), None));
    while let Some(Reverse((_, node))) = free.pop() {
        nodes[node].tasks.iter().for_each(|&task| place_of[task] = Some(ordered.len()));
        ordered.push(nodes[node].clone());
        for later in later_nodes(node) {
            open[later] -= 1;
            free.extend((open[later] == 0).then(|| rank(later)));
        }
    }
    (ordered, place_of)
}

/// The title of each folded node, and the one that each task is in. Two groups may each wait for the other, so a
/// group is split into several parts where one node would close a cycle.
fn parts(plan: &Plan, shown: &PerTask<bool>, folds: &[Group]) -> (Vec<String>, PerTask<Option<usize>>) {
    let (mut fold_of, mut part_of) = (PerTask::filled(plan.len(), None), PerTask::filled(plan.len(), None));
    if folds.is_empty() {
        return (Vec::new(), part_of);
    }
    for (fold, group) in folds.iter().enumerate() {
        group.tasks.iter().filter(|&&task| shown[task]).for_each(|&task| fold_of[task] = Some(fold));
    }
    let mut open: PerTask<usize> = plan.indexes().map(|task| plan.waits_for(task).len()).collect();
    // For each group, how many links from outside it have yet to be passed.
    let mut from_outside = vec![0; folds.len()];
    for (task, fold) in fold_of.iter().filter_map(|(task, fold)| Some((task, (*fold)?))) {
        from_outside[fold] += plan.waits_for(task).iter().filter(|link| fold_of[link.task] != Some(fold)).count();
    }
    // Tasks outside any fold sort first, since passing them can only make a part larger.
    let mut ready: BTreeSet<(Option<usize>, TaskIx)> =
        plan.indexes().filter(|&task| open[task] == 0).map(|task| (fold_of[task], task)).collect();
    let mut whole: Vec<usize> = (0..folds.len()).filter(|&fold| from_outside[fold] == 0).collect();
    let mut fold_of_part = Vec::new();
    while let Some(&(first, _)) = ready.first() {
        let fold = first.map(|first| whole.pop().unwrap_or(first));
        let (part, mut is_used) = (fold.map(|_| fold_of_part.len()), false);
        while let Some(&(_, task)) = ready.range((fold, TaskIx::new(0))..).next().filter(|(own, _)| *own == fold) {
            ready.remove(&(fold, task));
            (part_of[task], is_used) = (part, true);
            for later in plan.holds_up(task).iter().map(|link| link.task) {
                open[later] -= 1;
                ready.extend((open[later] == 0).then_some((fold_of[later], later)));
                if let Some(other) = fold_of[later].filter(|&other| Some(other) != fold) {
                    from_outside[other] -= 1;
                    whole.extend((from_outside[other] == 0).then_some(other));
                }
            }
        }
        fold_of_part.extend(fold.filter(|_| is_used));
    }
    (titles(folds, &fold_of_part), part_of)
}

/// "Backend", or "Backend 1/2" and "Backend 2/2".
fn titles(folds: &[Group], fold_of_part: &[usize]) -> Vec<String> {
    let (mut totals, mut counted) = (vec![0; folds.len()], HashMap::new());
    fold_of_part.iter().for_each(|&fold| totals[fold] += 1);
    let title = |&fold: &usize| {
        let name = match &folds[fold].name {
            GroupName::Stage(stage) => stage.title(),
            name => crate::text::clip(&name.to_string(), 60),
        };
        let number = counted.entry(fold).and_modify(|number| *number += 1).or_insert(1);
        if totals[fold] == 1 { name } else { format!("{name} {number}/{}", totals[fold]) }
    };
    fold_of_part.iter().map(title).collect()
}
