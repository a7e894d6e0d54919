//! What each event does to a run.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::queues::Readiness;
use super::*;
use crate::plan::{Millis, Plan, PlanDiff, StageId, TaskIx};

impl Run {
    pub fn apply(&mut self, entry: &Entry) {
        self.clock = self.clock.max(entry.at);
        self.events += 1;
        self.end_backoffs();
        match &entry.event {
            Event::Task(id, event) => {
                if let Some(task) = self.plan.find(id.as_str()) {
                    self.apply_to_task(task, event);
                }
            }
            Event::Checkpoint(stage) => {
                self.stages_saved += 1;
                self.checkpoints.push(Checkpoint {
                    stage: *stage,
                    at: self.clock,
                    event: self.events - 1,
                    superseded: false,
                });
            }
            Event::RollbackBegan(to) => {
                self.keep_checkpoints(self.stages_up_to(*to));
                self.phase = Phase::RollingBack { to: *to, undoing: Undoing::Next };
            }
            Event::RolledBack => {
                if let Phase::RollingBack { to, .. } = self.phase {
                    self.reset(self.tasks_after(to).collect());
                }
                self.phase = if self.mode == Mode::Real { Phase::Paused } else { Phase::Going };
            }
            Event::Revised(plan_id, plan) => match plan.diffs_from(std::mem::replace(&mut self.plan_id, *plan_id)) {
                Some(diffs) => self.apply_diffs(diffs),
                None => self.move_to(plan.built()),
            },
            Event::JobsSet(jobs) => {
                (self.jobs, self.shares_job) = (*jobs, false);
                self.written_order = self.mode == Mode::Real && *jobs == Some(NonZeroUsize::MIN);
                self.requeue_all();
            }
            Event::FaultRateSet(rate) => self.fault_rate = *rate,
            Event::Baselined(baseline) => self.baseline = Some(baseline.clone()),
            Event::VariablesSet(variables) => self.variables.extend(variables.clone()),
            Event::Stepping(is_stepping) => {
                self.is_stepping = *is_stepping;
                let waiting: Vec<TaskIx> =
                    self.tasks_where(|progress| progress == Progress::Waiting(Need::Approval)).collect();
                for task in waiting.into_iter().filter(|&task| !self.plan[task].approve && !is_stepping) {
                    self.tasks[task].progress = Progress::Pending;
                }
                self.requeue_all();
            }
            Event::Paused => self.phase = Phase::Paused,
            Event::Continued => self.phase = Phase::Going,
            Event::CancelBegan => self.phase = Phase::Cancelling,
            Event::Cancelled => {
                let open: Vec<TaskIx> = self.tasks_where(|progress| !progress.is_decided()).collect();
                for task in open {
                    self.end_attempt(task, AttemptResult::Stopped);
                    self.tasks[task].progress = Progress::Cancelled;
                }
                self.requeue_all();
                self.phase = Phase::Cancelled;
            }
            Event::Completed => self.phase = Phase::Completed,
        }
    }

    fn apply_to_task(&mut self, task: TaskIx, event: &TaskEvent) {
        let now = self.clock;
        let state = &mut self.tasks[task];
        match event {
            TaskEvent::Started => {
                state.attempts.push(Attempt { start: now, end: None });
                (state.retry_at, state.stopping) = (None, None);
                state.started_in_cancel = self.phase == Phase::Cancelling;
                self.set_progress(task, Progress::Running);
                self.reopen_followers(task);
            }
            TaskEvent::ShellChanged(change) => self.shell_changes.push((self.attempt(task), change.clone())),
            TaskEvent::StopAsked(stop) => state.stopping = Some(*stop),
            TaskEvent::UndoWanted => (state.undo_wanted, state.settled_after) = (true, self.events),
            TaskEvent::Asked(need) => {
                // A person took the step up before a driver reached it.
                if *need == Need::Step && state.progress == Progress::Pending {
                    state.attempts.push(Attempt { start: now, end: None });
                    state.retry_at = None;
                }
                self.set_progress(task, Progress::Waiting(*need));
            }
            TaskEvent::Approved => {
                state.approved = true;
                self.set_progress(task, Progress::Pending);
            }
            TaskEvent::Claimed => self.set_progress(task, Progress::Claimed),
            TaskEvent::Verifying => self.set_progress(task, Progress::Running),
            TaskEvent::Completed => {
                state.failure = None;
                self.end_attempt(task, AttemptResult::Succeeded);
                self.set_progress(task, Progress::Completed);
            }
            TaskEvent::DoneByHand => {
                state.failure = None;
                state.attempts.push(Attempt { start: now, end: Some((now, AttemptResult::ByHand)) });
                self.reconsider(task, Progress::Completed);
            }
            TaskEvent::Failed(failure, action) => self.fail(task, failure, *action),
            TaskEvent::NotTaken { provisional } => {
                self.set_progress(task, Progress::NotTaken { provisional: *provisional })
            }
            TaskEvent::Interrupted => {
                self.end_attempt(task, AttemptResult::Stopped);
                self.set_progress(
                    task,
                    if self.plan[task].repeatable { Progress::Pending } else { Progress::Interrupted },
                );
            }
            TaskEvent::Stopped => {
                self.end_attempt(task, AttemptResult::Stopped);
                self.set_progress(task, Progress::Pending);
            }
            TaskEvent::Chose(choice) => {
                state.spent = 0;
                match choice {
                    Choice::Retry => state.alternative = None,
                    Choice::Alternative(alternative) => state.alternative = Some(alternative.clone()),
                    Choice::Skip => {}
                }
                self.reconsider(task, if *choice == Choice::Skip { Progress::Skipped } else { Progress::Pending });
            }
            TaskEvent::Reopened => {
                self.keep_checkpoints(self.plan.stage_index(task));
                self.reset(self.plan.descendants([task]).marked().chain([task]).collect());
                self.phase = Phase::Going;
            }
            TaskEvent::Reverted => {
                (state.spent, state.retry_at, state.failure, state.alternative) = (0, None, None, None);
                self.end_attempt(task, AttemptResult::Stopped);
                self.keep_checkpoints(self.plan.stage_index(task));
                self.reconsider(task, Progress::Pending);
                if self.phase == Phase::Completed {
                    self.phase = Phase::Going;
                }
            }
            TaskEvent::UndoStarted => self.set_undoing(Undoing::Running(task)),
            TaskEvent::UndoFailed(error) => self.set_undoing(Undoing::Failed(task, error.clone())),
            TaskEvent::Undone | TaskEvent::UndoSkipped => {
                self.set_undoing(Undoing::Next);
                self.set_progress(task, Progress::Pending);
            }
            TaskEvent::FaultSet(fault) => self.set_fault(task, Some(*fault)),
            TaskEvent::FaultCleared => self.set_fault(task, None),
            TaskEvent::TakenUp | TaskEvent::TimeLeft(_) | TaskEvent::Agent(_) => {}
        }
    }

    fn end_attempt(&mut self, task: TaskIx, result: AttemptResult) {
        if let Some(attempt) = self.tasks[task].attempts.last_mut() {
            attempt.end.get_or_insert((self.clock, result));
        }
    }

    fn fail(&mut self, task: TaskIx, failure: &Failure, action: FailureAction) {
        self.end_attempt(task, AttemptResult::Failed);
        let state = &mut self.tasks[task];
        state.failure = Some(failure.clone());
        state.spent = state.spent.saturating_add(1);
        if let Some(Fault::Times(left)) = &mut state.fault {
            *left = left.saturating_sub(1);
            self.exhausted_fault = (*left == 0).then_some(task);
        }
        let progress = match action {
            FailureAction::RetryAfter(pause) => {
                state.retry_at = Some(self.clock + pause);
                Progress::Pending
            }
            FailureAction::TryAlternative => {
                state.alternative = self.plan[task].alternative.clone();
                state.spent = 0;
                Progress::Pending
            }
            FailureAction::Skip => Progress::Skipped,
            FailureAction::Hold => Progress::Failed { aborts: false },
            FailureAction::Abort => Progress::Failed { aborts: true },
        };
        self.set_progress(task, progress);
    }

    /// Changes a task's outcome, and resets the later tasks whose state followed from the old one.
    fn reconsider(&mut self, task: TaskIx, progress: Progress) {
        // A skipped task has still failed, so its failure branch goes on as it is.
        let closes_branch = progress != Progress::Skipped && self.tasks[task].progress.has_failed();
        let behind = self.queues.may_reset_others(closes_branch).then(|| self.plan.tasks_behind(task));
        for later in behind.into_iter().flatten() {
            match self.tasks[later].progress {
                Progress::NotTaken { .. } | Progress::Waiting(Need::Approval) => {}
                Progress::Waiting(Need::Step) | Progress::Failed { .. } if closes_branch => {
                    self.end_attempt(later, AttemptResult::Stopped);
                    self.tasks[later].spent = 0;
                }
                _ => continue,
            }
            self.set_progress(later, Progress::Pending);
        }
        self.set_progress(task, progress);
    }

    /// Makes tasks pending again. Their attempts and faults stay: history is only added to.
    pub(super) fn reset(&mut self, tasks: Vec<TaskIx>) {
        for task in tasks {
            self.end_attempt(task, AttemptResult::Stopped);
            let TaskState { attempts, fault, fault_cleared, .. } = std::mem::take(&mut self.tasks[task]);
            self.tasks[task] = TaskState { attempts, fault, fault_cleared, ..TaskState::default() };
        }
        self.requeue_all();
    }

    fn set_fault(&mut self, task: TaskIx, fault: Option<Fault>) {
        self.tasks[task].fault = fault;
        self.tasks[task].fault_cleared = fault.is_none();
        self.exhausted_fault.take_if(|spent| *spent == task);
        self.requeue(task);
    }

    fn set_undoing(&mut self, now: Undoing) {
        if let Phase::RollingBack { undoing, .. } = &mut self.phase {
            *undoing = now;
        }
    }

    fn keep_checkpoints(&mut self, stages: usize) {
        self.stages_saved = self.stages_saved.min(stages);
        let current = self.checkpoints.iter_mut().filter(|checkpoint| !checkpoint.superseded);
        current.skip(stages).for_each(|checkpoint| checkpoint.superseded = true);
    }

    /// Has the same result as [`Self::move_to`], without building a plan where only words change.
    fn apply_diffs(&mut self, diffs: &[PlanDiff]) {
        let is_rechecked = |progress| matches!(progress, Progress::NotTaken { .. } | Progress::Waiting(Need::Approval));
        if !self.plan.try_reword(diffs) {
            self.move_to(Arc::new(self.plan.with(diffs)));
        } else if self.tasks_where(is_rechecked).next().is_some() {
            self.move_to(self.plan.clone());
        } else {
            self.supersede_stale_checkpoints();
        }
    }

    fn move_to(&mut self, plan: Arc<Plan>) {
        let old_plan = std::mem::replace(&mut self.plan, plan.clone());
        let carry =
            |task: TaskIx| old_plan.find(plan[task].id.as_str()).map(|old| std::mem::take(&mut self.tasks[old]));
        self.tasks = plan.indexes().map(carry).map(Option::unwrap_or_default).collect();
        let not_taken = self.tasks.map(|state| matches!(state.progress, Progress::NotTaken { .. }));
        for task in plan.indexes() {
            let same_work =
                old_plan.find(plan[task].id.as_str()).is_some_and(|old| old_plan[old].work == plan[task].work);
            // An approval was for the command as it then stood.
            self.tasks[task].approved &= same_work;
            match self.tasks[task].progress {
                // These followed from the old edges, so they are worked out again.
                Progress::NotTaken { .. } | Progress::Waiting(Need::Approval) => {}
                Progress::Waiting(Need::Step) if !same_work => self.end_attempt(task, AttemptResult::Stopped),
                _ => continue,
            }
            self.tasks[task].progress = Progress::Pending;
        }
        let relocate = |task: TaskIx| plan.find(old_plan[task].id.as_str());
        self.exhausted_fault = self.exhausted_fault.and_then(relocate);
        if let Phase::RollingBack { undoing: Undoing::Running(task) | Undoing::Failed(task, _), .. } = &mut self.phase {
            *task = relocate(*task).unwrap_or(TaskIx::new(0));
        }
        self.requeue_all();
        // What is still not taken stays so, or its stage would lose its checkpoint.
        for &task in plan.order().iter().filter(|&&task| not_taken[task]) {
            if let Readiness::NotTaken { provisional } = self.readiness(task) {
                self.set_progress(task, Progress::NotTaken { provisional });
            }
        }
        self.supersede_stale_checkpoints();
    }

    fn supersede_stale_checkpoints(&mut self) {
        let current = self.checkpoints.iter().filter(|checkpoint| !checkpoint.superseded);
        let holds = |(index, (checkpoint, stage)): &(usize, (&Checkpoint, &crate::plan::Stage))| {
            checkpoint.stage == stage.id && self.queues.stage_is_done(*index)
        };
        self.keep_checkpoints(current.zip(self.plan.stages()).enumerate().take_while(holds).count());
    }

    fn stages_up_to(&self, last: Option<StageId>) -> usize {
        self.plan.stages().partition_point(|stage| Some(stage.id) <= last)
    }

    /// The tasks that a rollback to after `stage` makes pending.
    pub fn tasks_after(&self, stage: Option<StageId>) -> impl Iterator<Item = TaskIx> {
        self.plan.stages()[self.stages_up_to(stage)..].iter().flat_map(|stage| stage.tasks.iter().copied())
    }

    /// Applies an event that happens at `at`, and returns it as a journal entry.
    pub fn record(&mut self, at: Millis, event: Event) -> Entry {
        let entry = Entry { at: at.max(self.clock), event };
        self.apply(&entry);
        entry
    }
}
