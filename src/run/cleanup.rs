//! Tasks with an `always` edge: clean-ups, and what a document says to do after any failure.

use std::collections::BTreeSet;

use super::followers::Followers;
use super::queues::Readiness;
use super::{Mode, Need, Progress, Run};
use crate::plan::{Link, Outcome, PerTask, TaskIx, Work};

impl Run {
    fn always_inputs(&self, task: TaskIx) -> impl Iterator<Item = &Link> + Clone {
        self.plan.waits_for(task).iter().filter(|link| self.plan.is_always(link))
    }

    fn has_begun(&self, task: TaskIx) -> bool {
        !self.tasks[task].attempts.is_empty()
    }

    pub(super) fn may_still_move(&self, task: TaskIx) -> bool {
        let progress = self.tasks[task].progress;
        let may_be_approved = progress == Progress::Waiting(Need::Approval) && !self.queues.is_aborted(task);
        progress.is_under_way() || self.queues.is_in_any(task) || may_be_approved
    }

    /// Requeues these tasks and the followers that their change reaches.
    ///
    /// It goes in the plan's order, so a follower that becomes ready stops the change from spreading past it.
    pub(super) fn update_followers(&mut self, changed: impl IntoIterator<Item = TaskIx>) {
        let plan = self.plan.clone();
        let mut pending: BTreeSet<usize> = changed.into_iter().map(|task| plan.rank(task)).collect();
        while let Some(rank) = pending.pop_first() {
            let task = plan.order()[rank];
            self.requeue(task);
            if self.pass_marks_on(task) {
                pending.extend(plan.holds_up(task).iter().map(|link| plan.rank(link.task)));
            }
        }
    }

    /// Says whether the tasks that wait for this one must be looked at again.
    pub(super) fn pass_marks_on(&mut self, task: TaskIx) -> bool {
        let (is_moving, has_begun) = (self.may_still_move(task), self.has_begun(task));
        let Some(followers) = &mut self.queues.followers else { return false };
        let (progress, later) = (self.tasks[task].progress, self.plan.holds_up(task));
        let is_follower = followers.inputs[task].all > 0;
        match is_follower && progress.is_under_way() && followers.moving.reach(task) {
            true => followers.overtaken.insert(task),
            false => followers.overtaken.remove(&task),
        };
        let has_changed = followers.moving.set(task, is_moving, later) | followers.begun.set(task, has_begun, later);
        has_changed || is_follower && progress.is_decided()
    }

    /// What its `always` edges allow.
    pub(super) fn readiness_after_endings(&self, followers: &Followers, task: TaskIx) -> Readiness {
        if followers.inputs[task].undecided > 0 && (!self.queues.has_failures() || followers.moving.reach(task)) {
            return Readiness::Blocked;
        }
        let (inputs, progress) = (self.always_inputs(task), |link: &Link| self.tasks[link.task].progress);
        let went_wrong = inputs.clone().any(|link| !progress(link).is_done());
        let wants_failure = inputs.clone().all(|link| link.condition == Some(Outcome::Failure));
        match (followers.begun.reach(task) && (went_wrong || !wants_failure), went_wrong) {
            (true, _) => Readiness::Ready,
            (false, true) => Readiness::Blocked,
            (false, false) => Readiness::NotTaken { provisional: false },
        }
    }

    /// Whether the task is a clean-up that ran although the work before it is not done. What waits for it is held.
    pub(super) fn follows_unfinished_work(&self, task: TaskIx) -> bool {
        self.queues.followers.as_ref().is_some_and(|followers| followers.inputs[task].unfinished > 0)
    }

    /// A clean-up under way that the task comes before.
    pub(super) fn cleanup_under_way(&self, task: TaskIx) -> Option<TaskIx> {
        let mut overtaken = self.queues.followers.as_ref()?.overtaken.iter().copied();
        overtaken.find(|&later| self.plan.leads_to([task], later))
    }

    pub(super) fn start_reopens_followers(&self, task: TaskIx) -> bool {
        self.queues.followers.as_ref().is_some_and(|followers| followers.has_ended_after(task))
    }

    /// The task starts again, so whatever always follows it has to as well.
    pub(super) fn reopen_followers(&mut self, task: TaskIx) {
        let Some(followers) = self.queues.followers.as_ref().filter(|_| self.start_reopens_followers(task)) else {
            return;
        };
        let later = self.plan.descendants([task]);
        let has_ended = |&follower: &TaskIx| later[follower] && self.tasks[follower].progress != Progress::Pending;
        let mut again: Vec<TaskIx> = followers.tasks.iter().copied().filter(has_ended).collect();
        let recovery = self.plan.descendants(again.iter().copied().filter(|&first| !self.plan.is_cleanup(first)));
        again.extend(recovery.marked().filter(|&step| self.plan.timing(step).failure_branch));
        again.retain(|&follower| self.tasks[follower].progress != Progress::Running);
        if !again.is_empty() {
            self.reset(again);
        }
    }

    /// The clean-ups that a cancel would still run, in order. One that needs a person is left out.
    pub fn cleanups_on_cancel(&self) -> Vec<TaskIx> {
        let mut due = Vec::new();
        let Some(followers) = self.queues.followers.as_ref().filter(|_| self.mode == Mode::Real) else { return due };
        let mut is_due = PerTask::filled(self.plan.len(), false);
        for &task in &followers.tasks {
            let state = &self.tasks[task];
            let is_open = matches!(state.progress, Progress::Pending | Progress::Running) && !state.started_in_cancel;
            let needs_person = self.work(task) == Work::Person || self.plan[task].approve && !state.approved;
            let is_met = |link: &Link| {
                let has_succeeded = self.tasks[link.task].progress == Progress::Completed || is_due[link.task];
                self.plan.is_always(link) || has_succeeded && link.condition != Some(Outcome::Failure)
            };
            if is_open
                && !needs_person
                && self.plan.is_cleanup(task)
                && self.plan.waits_for(task).iter().all(is_met)
                && followers.begun.reach(task)
            {
                is_due[task] = true;
                due.push(task);
            }
        }
        due
    }
}
