//! What happens without being asked, one event at a time, so that a journal can stop and go on anywhere.

use super::*;
use crate::plan::{Millis, OnFailure, TaskId, TaskIx};

/// What a driver must do once an event is committed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Start(TaskIx),
    /// Check the `ensures` of a step that a person says is done.
    Verify(TaskIx),
    Undo(TaskIx),
    /// End whatever is left of an interrupted attempt.
    Sweep(TaskId),
    Stop(TaskId),
    StopAll,
}

impl Run {
    /// The event that is due at `now`, if any.
    pub fn next(&self, now: Millis) -> Option<Event> {
        self.next_automatic().or_else(|| self.next_start(now))
    }

    /// When the next backoff ends. Nothing else is due by the clock alone.
    pub fn next_timer(&self) -> Option<Millis> {
        self.queues.next_retry().filter(|_| self.phase == Phase::Going)
    }

    pub(super) fn has_free_job(&self) -> bool {
        self.phase == Phase::Going && self.jobs.is_none_or(|jobs| self.queues.running().len() < jobs.get())
    }

    pub(super) fn next_start(&self, now: Millis) -> Option<Event> {
        let task = match self.mode {
            Mode::Reported => None,
            _ if self.has_free_job() => self.best_ready(now),
            _ => self.sharer_of_job(),
        };
        Some(self.event(task?, TaskEvent::Started))
    }

    /// A ready task of the `for_each` that has the run's one job.
    fn sharer_of_job(&self) -> Option<TaskIx> {
        let &(_, running) = self.queues.running().first().filter(|_| self.shares_job && self.phase == Phase::Going)?;
        let shared = self.plan[running].instance.as_ref().filter(|instance| instance.at_once.is_some())?;
        self.ready().find(|&task| self.plan[task].instance.as_ref().is_some_and(|other| other.of == shared.of))
    }

    /// The start of this task and no other, if it is ready.
    pub fn start_of(&self, task: &TaskId) -> Option<Event> {
        let task = self.plan.find(task.as_str()).filter(|_| self.phase == Phase::Going)?;
        (self.queues.is_queued(task) && self.is_unobstructed(task)).then(|| self.event(task, TaskEvent::Started))
    }

    /// The next event that needs no executor, and so no driver.
    pub fn next_without_driver(&self) -> Option<Event> {
        self.next_automatic().filter(|event| self.effect(event).is_none())
    }

    /// The next event that needs neither a request nor a free job.
    pub(super) fn next_automatic(&self) -> Option<Event> {
        let first_running = self.queues.running().first().map(|&(_, task)| task);
        if let Some(task) = self.exhausted_fault.filter(|_| !self.has_ended()) {
            return Some(self.event(task, TaskEvent::FaultCleared));
        }
        match (&self.phase, first_running) {
            (Phase::Completed | Phase::Cancelled, _) => None,
            // Real work takes time to stop, and its executor says when it has.
            (Phase::Cancelling | Phase::RollingBack { .. }, Some(task)) => {
                (self.mode != Mode::Real).then(|| self.event(task, TaskEvent::Stopped))
            }
            (Phase::Cancelling, None) => {
                let cleanup = self.cleanups_on_cancel().first().copied();
                Some(cleanup.map_or(Event::Cancelled, |task| self.event(task, TaskEvent::Started)))
            }
            (Phase::RollingBack { to, undoing: Undoing::Next }, None) => {
                let undo = self.undo_order(*to).first().copied();
                Some(undo.map_or(Event::RolledBack, |task| self.event(task, TaskEvent::UndoStarted)))
            }
            (Phase::RollingBack { .. }, None) => None,
            (Phase::Going | Phase::Paused, _) => match self.plan.stages().get(self.stages_saved) {
                None => Some(Event::Completed),
                Some(stage) if self.queues.stage_is_done(self.stages_saved) => Some(Event::Checkpoint(stage.id)),
                Some(_) => self.queues.next_automatic_event().map(|(task, event)| self.event(task, event.clone())),
            },
        }
    }

    /// The tasks whose `undo` a real rollback runs, latest completion first.
    pub fn undo_order(&self, to: Option<crate::plan::StageId>) -> Vec<TaskIx> {
        let has_undo = |&task: &TaskIx| self.will_be_undone(task);
        let mut tasks: Vec<TaskIx> =
            self.tasks_after(to).filter(|_| self.mode == Mode::Real).filter(has_undo).collect();
        tasks.sort_by_key(|&task| std::cmp::Reverse(self.tasks[task].settled_after));
        tasks
    }

    pub(super) fn will_be_undone(&self, task: TaskIx) -> bool {
        let state = &self.tasks[task];
        let has_effects = state.progress == Progress::Completed || state.progress.needs_choice() && state.undo_wanted;
        has_effects && self.plan[task].undo.is_some()
    }

    /// The tasks that failed or were interrupted, and whose `undo` a rollback runs only if a person wants it.
    pub fn undos_on_offer(&self, to: Option<crate::plan::StageId>) -> Vec<TaskIx> {
        let is_offered = |&task: &TaskIx| {
            self.tasks[task].progress.needs_choice() && self.plan[task].undo.is_some() && !self.tasks[task].undo_wanted
        };
        self.tasks_after(to).filter(|_| self.mode == Mode::Real).filter(is_offered).collect()
    }

    /// The journal's events for an executor's event. There are none if its attempt is no longer the current one.
    pub fn on_executor_event(&self, event: ExecutorEvent) -> Vec<Event> {
        let current = |attempt: &AttemptId| {
            let task = self.plan.find(attempt.task.as_str())?;
            (self.tasks[task].progress == Progress::Running && self.attempt(task) == *attempt).then_some(task)
        };
        let undoing = match self.phase {
            Phase::RollingBack { undoing: Undoing::Running(task), .. } => Some(task),
            _ => None,
        };
        let events: Vec<(TaskIx, TaskEvent)> = match event {
            ExecutorEvent::Ended(attempt, ending) => {
                current(&attempt).map(|task| (task, self.ended(task, ending))).into_iter().collect()
            }
            ExecutorEvent::Agent(attempt, note) => {
                current(&attempt).map(|task| (task, TaskEvent::Agent(note))).into_iter().collect()
            }
            ExecutorEvent::ShellChanged(attempt, change) => {
                current(&attempt).map(|task| (task, TaskEvent::ShellChanged(change.into()))).into_iter().collect()
            }
            ExecutorEvent::UndoEnded(id, result) => {
                let event = result.map_or_else(TaskEvent::UndoFailed, |()| TaskEvent::Undone);
                undoing.filter(|&task| self.plan[task].id == id).map(|task| (task, event)).into_iter().collect()
            }
            ExecutorEvent::DriverLost => {
                let lost_undo = undoing.map(|task| (task, TaskEvent::UndoFailed("the undo was interrupted".into())));
                let running = self.tasks_where(|progress| progress == Progress::Running);
                running.map(|task| (task, TaskEvent::Interrupted)).chain(lost_undo).collect()
            }
        };
        events.into_iter().map(|(task, event)| self.event(task, event)).collect()
    }

    fn ended(&self, task: TaskIx, ending: Ending) -> TaskEvent {
        match ending {
            Ending::Succeeded => TaskEvent::Completed,
            Ending::Failed(failure) => self.failed(task, failure),
            Ending::NeedsPerson => TaskEvent::Asked(Need::Step),
            Ending::Stopped => match (self.tasks[task].stopping, &self.phase) {
                // Only what waits for it is held, whatever its strategy, so that the other tasks go on.
                (Some(Stop::Fail), _) => {
                    TaskEvent::Failed(Failure::of_work("a person stopped it"), FailureAction::Hold)
                }
                (None, Phase::Going | Phase::Paused) => TaskEvent::Interrupted,
                _ => TaskEvent::Stopped,
            },
        }
    }

    /// A failed attempt, with the action that the task's strategy calls for.
    pub(super) fn failed(&self, task: TaskIx, failure: Failure) -> TaskEvent {
        let (strategy, state) = (self.plan[task].strategy(), &self.tasks[task]);
        let failures = state.spent.saturating_add(1);
        let untried_alternative = state.alternative.is_none() && self.plan[task].alternative.is_some();
        let action = match strategy.on_failure {
            OnFailure::Abort if failure.cause == Cause::Precondition => FailureAction::Abort,
            _ if failure.cause == Cause::Precondition => FailureAction::Hold,
            _ if failures < strategy.attempts => FailureAction::RetryAfter(strategy.backoff_after(failures)),
            OnFailure::Alternative if untried_alternative => FailureAction::TryAlternative,
            OnFailure::Skip => FailureAction::Skip,
            OnFailure::Abort => FailureAction::Abort,
            OnFailure::Retry | OnFailure::Alternative => FailureAction::Hold,
        };
        TaskEvent::Failed(failure, action)
    }

    /// What an event that is about to be applied asks of a real run's driver.
    pub fn effect(&self, event: &Event) -> Option<Effect> {
        if self.mode != Mode::Real {
            return None;
        }
        match event {
            Event::CancelBegan | Event::RollbackBegan(_) => Some(Effect::StopAll),
            Event::Task(id, event) => {
                let task = self.plan.find(id.as_str())?;
                match event {
                    TaskEvent::Started => Some(Effect::Start(task)),
                    TaskEvent::Verifying => Some(Effect::Verify(task)),
                    TaskEvent::StopAsked(_) => Some(Effect::Stop(id.clone())),
                    TaskEvent::UndoStarted => Some(Effect::Undo(task)),
                    TaskEvent::Chose(_) if self.tasks[task].progress == Progress::Interrupted => {
                        Some(Effect::Sweep(id.clone()))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
