//! Tasks with an `always` edge: clean-ups, and what a document says to do after any failure.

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

    fn may_still_move(&self, task: TaskIx) -> bool {
        let progress = self.tasks[task].progress;
        let may_be_approved = progress == Progress::Waiting(Need::Approval) && !self.queues.is_aborted(task);
        progress.is_under_way() || self.queues.is_in_any(task) || may_be_approved
    }

    /// What its `always` edges allow.
    pub(super) fn readiness_after_endings(&self, task: TaskIx) -> Readiness {
        let (inputs, progress) = (self.always_inputs(task), |link: &Link| self.tasks[link.task].progress);
        let is_held = inputs.clone().any(|link| !progress(link).is_decided());
        if is_held && !self.queues.has_failures() {
            return Readiness::Blocked;
        }
        let before = self.plan.ancestors([task]);
        if is_held && before.marked().any(|earlier| self.may_still_move(earlier)) {
            return Readiness::Blocked;
        }
        let went_wrong = inputs.clone().any(|link| !progress(link).is_done());
        let wants_failure = inputs.clone().all(|link| link.condition == Some(Outcome::Failure));
        match (before.marked().any(|earlier| self.has_begun(earlier)) && (went_wrong || !wants_failure), went_wrong) {
            (true, _) => Readiness::Ready,
            (false, true) => Readiness::Blocked,
            (false, false) => Readiness::NotTaken { provisional: false },
        }
    }

    /// Whether the task is a clean-up that ran although the work before it is not done. What waits for it is held.
    pub(super) fn follows_unfinished_work(&self, task: TaskIx) -> bool {
        let is_unfinished = |link: &Link| link.condition.is_none() && !self.tasks[link.task].progress.is_done();
        self.queues.is_follower(task) && self.always_inputs(task).any(is_unfinished)
    }

    /// A clean-up under way that the task comes before.
    pub(super) fn cleanup_under_way(&self, task: TaskIx) -> Option<TaskIx> {
        let mut followers = self.queues.followers().iter().copied();
        followers.find(|&later| self.tasks[later].progress.is_under_way() && self.plan.ancestors([later])[task])
    }

    /// The task starts again, so whatever always follows it has to as well.
    pub(super) fn reopen_followers(&mut self, task: TaskIx) {
        let has_ended = |&&later: &&TaskIx| self.tasks[later].progress != Progress::Pending;
        let ended: Vec<TaskIx> = self.queues.followers().iter().filter(has_ended).copied().collect();
        if ended.is_empty() {
            return;
        }
        let later = self.plan.descendants([task]);
        let mut again: Vec<TaskIx> = ended.into_iter().filter(|&follower| later[follower]).collect();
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
        let mut is_due = PerTask::filled(self.plan.len(), false);
        for &task in self.queues.followers().iter().filter(|_| self.mode == Mode::Real) {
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
                && self.plan.ancestors([task]).marked().any(|earlier| self.has_begun(earlier))
            {
                is_due[task] = true;
                due.push(task);
            }
        }
        due
    }
}
