//! Headings give no order, but a launch in the last section of a project does not come before the work.

use std::collections::HashSet;

use crate::plan::{Basis, Draft, Edge, EdgeKind, Task, TaskId};

const HEADINGS: [&str; 9] =
    ["launch", "release", "go-live", "go live", "rollout", "roll-out", "cutover", "deploy", "ship"];

/// The section's first decision or step that is hard to undo waits for all that is written before it, and the steps
/// after that go as written. Each is a guess, so a task that says what it waits for keeps just that.
pub fn put_last(draft: &mut Draft) {
    let Some(heading) = draft.tasks.last().and_then(|last| last.group.first()) else { return };
    let first = draft.tasks.iter().rposition(|task| task.group.first() != Some(heading)).map_or(0, |before| before + 1);
    let is_launch = HEADINGS.iter().any(|word| heading.to_lowercase().starts_with(word));
    let is_gate =
        |task: &Task| task.hard_to_undo || task.title.to_lowercase().replace([' ', '-', '/'], "").contains("gonogo");
    let Some(gate) =
        (first..draft.tasks.len()).find(|&task| is_gate(&draft.tasks[task])).filter(|_| is_launch && first > 0)
    else {
        return;
    };
    let (before, launch) = draft.tasks.split_at(gate);
    let in_launch: HashSet<_> = launch.iter().map(|task| &task.id).collect();
    let links = || draft.edges.iter().filter(|edge| edge.kind != EdgeKind::Blocks);
    let place = |id: &TaskId| launch.iter().position(|task| task.id == *id);
    let goes_back =
        links().any(|edge| in_launch.contains(edge.ends().0) && place(edge.ends().1) < place(edge.ends().0));
    if goes_back || links().any(|edge| edge.kind.condition().is_some()) {
        return;
    }
    let placed: HashSet<_> = links().filter(|edge| edge.basis == Basis::Stated).map(|edge| edge.ends().1).collect();
    let linked: HashSet<_> = links().map(Edge::ends).collect();
    let followed: HashSet<_> =
        links().map(Edge::ends).filter(|(_, later)| !in_launch.contains(later)).map(|(id, _)| id).collect();
    let loose_ends =
        before.iter().filter(|task| !followed.contains(&task.id) && !task.optional).map(|task| (task, &launch[0]));
    let pairs = loose_ends.chain(launch.iter().zip(&launch[1..]));
    let open =
        pairs.filter(|(earlier, later)| !placed.contains(&later.id) && !linked.contains(&(&earlier.id, &later.id)));
    let reason = format!("\"{heading}\" is the last section, and goes as written");
    let edge = |(earlier, later): (&Task, &Task)| {
        Edge::between(earlier.id.clone(), later.id.clone(), EdgeKind::MustPrecede, Basis::Inferred, &reason)
    };
    let added: Vec<Edge> = open.map(edge).collect();
    draft.edges.extend(added);
}
