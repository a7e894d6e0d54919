//! Reads a simulated or forecast run as a schedule: who waits, for what, and which waits delay the end.

use std::collections::HashMap;
use std::rc::Rc;

use crate::plan::{Millis, PerTask, TaskIx};
use crate::run::Run;

/// A stretch in which a task had all its inputs and did not start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    pub from: Millis,
    pub until: Millis,
    /// The task whose end let it start.
    pub behind: TaskIx,
    /// That task has the same owner.
    pub collides: bool,
}

pub struct Schedule {
    pub run: Rc<Run>,
    pub waits: PerTask<Option<Wait>>,
    /// On the chain of tasks, each let start by the one before, that ends last.
    pub sets_finish: PerTask<bool>,
    /// How long each can be late before it delays the end, with the others in their places.
    pub slack: PerTask<Millis>,
}

/// From the start of a task's first attempt to the end of its last.
pub fn extent(run: &Run, task: TaskIx) -> Option<(Millis, Millis)> {
    let attempts = &run.task(task).attempts;
    Some((attempts.first()?.start, attempts.last()?.end.map_or(run.clock(), |(end, _)| end)))
}

impl Schedule {
    pub fn new(run: Rc<Run>) -> Self {
        let plan = run.plan().clone();
        let extents: PerTask<_> = plan.indexes().map(|task| extent(&run, task)).collect();
        let mut ending = HashMap::new();
        for (task, (_, end)) in
            extents.iter().filter_map(|(task, extent)| Some((task, extent.filter(|(start, end)| end > start)?)))
        {
            ending.insert((end, plan[task].owner.as_deref()), task);
            ending.entry((end, None)).or_insert(task);
        }
        // The end of the latest input, which a task that never ran passes on.
        let mut latest_input: PerTask<Option<(Millis, TaskIx)>> = PerTask::filled(plan.len(), None);
        let mut waits = PerTask::filled(plan.len(), None);
        for &task in plan.order() {
            let inputs = plan.waits_for(task).iter();
            latest_input[task] = inputs
                .filter_map(|link| extents[link.task].map(|(_, end)| (end, link.task)).or(latest_input[link.task]))
                .max();
            let from = latest_input[task].map_or(Millis::ZERO, |(end, _)| end);
            waits[task] = extents[task].filter(|(start, _)| *start > from).and_then(|(until, _)| {
                let owner = plan[task].owner.as_deref();
                let behind = *ending.get(&(until, owner)).or_else(|| ending.get(&(until, None)))?;
                Some(Wait { from, until, behind, collides: owner.is_some() && plan[behind].owner.as_deref() == owner })
            });
        }

        let mut sets_finish = PerTask::filled(plan.len(), false);
        let mut next = plan.order().iter().copied().max_by_key(|&task| extents[task].map(|(_, end)| end));
        while let Some(task) = next.filter(|&task| !sets_finish[task]) {
            sets_finish[task] = true;
            next = waits[task].map(|wait: Wait| wait.behind).or(latest_input[task].map(|(_, input)| input));
        }

        // Latest starts first, so that a task's slack is known before that of what it follows.
        let mut by_start: Vec<TaskIx> = plan.order().iter().copied().filter(|&task| extents[task].is_some()).collect();
        by_start.sort_by_key(|&task| extents[task].map(|(start, _)| start));
        let (mut deadline, mut slack) =
            (PerTask::filled(plan.len(), run.clock()), PerTask::filled(plan.len(), Millis::ZERO));
        let mut owner_needed_at = HashMap::new();
        for (task, (start, end)) in by_start.into_iter().rev().filter_map(|task| Some((task, extents[task]?))) {
            let owner = plan[task].owner.as_deref();
            let due = owner
                .and_then(|owner| owner_needed_at.get(owner))
                .map_or(deadline[task], |&needed: &Millis| needed.min(deadline[task]));
            slack[task] = if sets_finish[task] { Millis::ZERO } else { due - end };
            let latest_start = start + slack[task];
            owner_needed_at.extend(owner.map(|owner| (owner, latest_start)));
            for earlier in plan.waits_for(task).iter().map(|link| link.task).chain(waits[task].map(|wait| wait.behind))
            {
                deadline[earlier] = deadline[earlier].min(latest_start);
            }
        }
        Self { run, waits, sets_finish, slack }
    }

    /// The most tasks that run at one time.
    pub fn peak(&self) -> usize {
        let extents = self.run.plan().indexes().filter_map(|task| extent(&self.run, task));
        let mut changes: Vec<(Millis, isize)> = extents.flat_map(|(start, end)| [(start, 1), (end, -1)]).collect();
        changes.sort_unstable();
        let running =
            changes.into_iter().scan(0, |running, (_, change)| Some(*running + change).inspect(|&now| *running = now));
        running.max().unwrap_or(0).max(1) as usize
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::plan::samples::sketch;

    #[test]
    fn one_owners_tasks_collide_and_set_the_finish() {
        let mut draft = sketch("a:south:30 b:south:20 c:south:10 free:south:15", "b>c");
        draft.tasks[..2].iter_mut().for_each(|task| task.owner = Some("Sam".into()));
        let schedule = Schedule::new(Run::rehearsal(Arc::new(draft.into()), None).into());
        let [a, b, _, free] = [0, 1, 2, 3].map(TaskIx::new);
        assert_eq!(
            schedule.waits[b],
            Some(Wait { from: Millis::ZERO, until: Millis::MINUTE.times(30), behind: a, collides: true })
        );
        assert_eq!(schedule.sets_finish.marked().count(), 3);
        assert_eq!(
            (schedule.slack[a], schedule.slack[free], schedule.peak()),
            (Millis::ZERO, Millis::MINUTE.times(45), 2)
        );
    }
}
