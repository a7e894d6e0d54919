//! Turns a request into events, or refuses it. Nothing here changes the run.

use std::sync::Arc;

use super::*;
use crate::plan::{Plan, PlanId, StageId, TaskId, TaskIx, Work};
use crate::text;

type Decision = Result<Vec<Event>, Refusal>;

impl Run {
    pub fn decide(&self, request: &Request) -> Decision {
        let allowed_in_rollback = matches!(
            request,
            Request::Cancel
                | Request::Continue
                | Request::Revise(..)
                | Request::Resume(..)
                | Request::SetJobs(_)
                | Request::SetVariables(_)
                | Request::SetStepping(_)
                | Request::WantUndo(_)
        );
        match (&self.phase, request) {
            (Phase::Cancelling, Request::Cancel | Request::Continue) => return Ok(Vec::new()),
            (Phase::Completed, Request::Rerun(_)) | (Phase::Cancelling, Request::Stop(_, Stop::Fail)) => {}
            (Phase::Completed, Request::Report(_, Report::Reopened)) if self.mode == Mode::Reported => {}
            (Phase::Cancelling | Phase::Cancelled | Phase::Completed, _) => return Err(Refusal::Ended),
            (Phase::RollingBack { .. }, _) if !allowed_in_rollback => return Err(Refusal::RollingBack),
            _ => {}
        }
        match request {
            // Nothing can start in a failed run, and "paused" would hide why.
            Request::Pause if self.status() == Status::Failed => Ok(Vec::new()),
            Request::Pause => Ok((self.phase == Phase::Going).then_some(Event::Paused).into_iter().collect()),
            Request::Continue => Ok(self.unpause().collect()),
            Request::Cancel => Ok(vec![Event::CancelBegan]),
            Request::Approve(id) => self.approve(self.locate(id)?),
            Request::Report(id, report) | Request::ReportAnyway(id, report) => {
                let events = self.report(self.locate(id)?, report, matches!(request, Request::ReportAnyway(..)))?;
                Ok(self.first_baseline().into_iter().chain(events).collect())
            }
            Request::SetTimeLeft(id, left) => match self.locate(id)? {
                task if self.tasks[task].progress.is_under_way() => {
                    Ok(vec![self.event(task, TaskEvent::TimeLeft(*left))])
                }
                task => Err(self.wrong_state(task, "a time left")),
            },
            Request::SetBaseline(baseline) => Ok(vec![Event::Baselined(baseline.clone())]),
            Request::Resume(_, ResumeOption::Rollback(to)) => self.roll_back(*to),
            Request::Resume(id, option) => self.resume(id.as_ref(), option),
            Request::Rerun(id) => self.rerun(self.locate(id)?),
            Request::Revise(plan_id, plan) => self.revise(*plan_id, plan),
            Request::SetFault(..) | Request::SetFaultRate(_) if self.mode != Mode::Simulated => {
                Err(Refusal::NotSimulated)
            }
            Request::SetFault(id, fault) => {
                let fault = fault.filter(|fault| *fault != Fault::Times(0));
                Ok(vec![self.event(self.locate(id)?, fault.map_or(TaskEvent::FaultCleared, TaskEvent::FaultSet))])
            }
            Request::SetFaultRate(rate) => Ok(vec![Event::FaultRateSet(*rate)]),
            Request::SetJobs(jobs) => {
                let ends_sharing = self.shares_job && self.plan.tasks().iter().any(|task| task.instance.is_some());
                Ok((*jobs != self.jobs || ends_sharing).then_some(Event::JobsSet(*jobs)).into_iter().collect())
            }
            Request::SetVariables(variables) => Ok(vec![Event::VariablesSet(variables.clone())]),
            Request::SetStepping(is_stepping) => {
                Ok((*is_stepping != self.is_stepping).then_some(Event::Stepping(*is_stepping)).into_iter().collect())
            }
            Request::Stop(id, stop) => match self.locate(id)? {
                _ if self.mode != Mode::Real => Err(Refusal::NotReal),
                task if self.tasks[task].progress == Progress::Running => {
                    Ok(vec![self.event(task, TaskEvent::StopAsked(*stop))])
                }
                task => Err(self.wrong_state(task, "a stop")),
            },
            Request::WantUndo(id) => match self.locate(id)? {
                task if self.tasks[task].progress.needs_choice() => Ok(vec![self.event(task, TaskEvent::UndoWanted)]),
                task => Err(self.wrong_state(task, "an undo of unfinished work")),
            },
        }
    }

    pub(super) fn event(&self, task: TaskIx, event: TaskEvent) -> Event {
        Event::Task(self.plan[task].id.clone(), event)
    }

    fn locate(&self, id: &TaskId) -> Result<TaskIx, Refusal> {
        self.plan.find(id.as_str()).ok_or_else(|| Refusal::UnknownTask(id.to_string()))
    }

    fn wrong_state(&self, task: TaskIx, request: &str) -> Refusal {
        let status = self.tasks[task].progress.status().to_string();
        Refusal::WrongState { task: self.plan[task].label(), status, request: request.into() }
    }

    fn unpause(&self) -> impl Iterator<Item = Event> {
        (self.phase == Phase::Paused).then_some(Event::Continued).into_iter()
    }

    /// A resume option clears the simulated fault that made the task fail.
    fn clear_fault(&self, task: TaskIx) -> Option<Event> {
        let was_simulated = self.tasks[task].failure.as_ref().is_some_and(|failure| failure.cause == Cause::Simulated);
        let may_recur = self.tasks[task].fault.is_some() || !self.tasks[task].fault_cleared;
        (was_simulated && may_recur).then(|| self.event(task, TaskEvent::FaultCleared))
    }

    fn approve(&self, task: TaskIx) -> Decision {
        match self.tasks[task].progress {
            Progress::Waiting(Need::Approval) | Progress::Pending if self.plan[task].approve || self.is_stepping => {
                Ok(vec![self.event(task, TaskEvent::Approved)])
            }
            _ => Err(self.wrong_state(task, "an approval")),
        }
    }

    /// The first report fixes the schedule that lateness is measured against.
    fn first_baseline(&self) -> Option<Event> {
        let schedule =
            (self.baseline.is_none() && self.mode != Mode::Simulated).then(|| self.plan.planned_schedule())??;
        Some(Event::Baselined(schedule.as_baseline(&self.plan).into()))
    }

    fn report(&self, task: TaskIx, report: &Report, anyway: bool) -> Decision {
        let progress = self.tasks[task].progress;
        let ending = match report {
            Report::Reopened if self.mode != Mode::Reported => return Err(Refusal::NotReported),
            Report::Reopened if self.tasks[task].attempts.is_empty() || progress == Progress::Pending => {
                return Err(self.wrong_state(task, "that report"));
            }
            Report::Reopened => return Ok(vec![self.event(task, TaskEvent::Reverted)]),
            Report::Started => None,
            Report::Done if self.mode == Mode::Real && !self.plan[task].ensures.is_empty() => Some(TaskEvent::Claimed),
            Report::Done => Some(TaskEvent::Completed),
            Report::Failed(message) => Some(self.failed(task, Failure::of_work(message))),
        };
        let events: Vec<TaskEvent> = match (progress, report) {
            (Progress::Waiting(Need::Step), Report::Started) if self.plan.is_dated() => vec![TaskEvent::TakenUp],
            (Progress::Waiting(Need::Step), _) => ending.into_iter().collect(),
            (Progress::Running, Report::Done | Report::Failed(_)) if self.mode == Mode::Reported => {
                ending.into_iter().collect()
            }
            (Progress::Failed { .. } | Progress::Interrupted, Report::Done) => {
                return Ok(self
                    .clear_fault(task)
                    .into_iter()
                    .chain([self.event(task, TaskEvent::DoneByHand)])
                    .collect());
            }
            (Progress::Pending | Progress::Waiting(Need::Approval), _) => {
                // An approval is never passed over, and in a real run only a person's own step is.
                let needs_approval = self.plan[task].approve && !self.tasks[task].approved;
                let may_pass =
                    anyway && !needs_approval && (self.mode == Mode::Reported || self.work(task) == Work::Person);
                if let Some(obstacle) = self.obstacle(task).filter(|_| !may_pass) {
                    return Err(Refusal::NotReady { task: self.plan[task].label(), obstacle });
                }
                match (self.mode, report) {
                    (Mode::Reported, _) => [TaskEvent::Started].into_iter().chain(ending).collect(),
                    (Mode::Real, _) if self.work(task) == Work::Person => {
                        if !self.plan[task].requires.is_empty() {
                            let obstacle = "the run must be resumed first, to check its `requires`".into();
                            return Err(Refusal::NotReady { task: self.plan[task].label(), obstacle });
                        }
                        let taken_up =
                            (*report == Report::Started && self.plan.is_dated()).then_some(TaskEvent::TakenUp);
                        [TaskEvent::Asked(Need::Step)].into_iter().chain(taken_up).chain(ending).collect()
                    }
                    (_, Report::Done) => vec![TaskEvent::DoneByHand],
                    _ => return Err(self.wrong_state(task, "that report")),
                }
            }
            _ => return Err(self.wrong_state(task, "that report")),
        };
        Ok(events.into_iter().map(|event| self.event(task, event)).collect())
    }

    /// Why a task that has not started cannot start now, in words.
    pub fn obstacle(&self, task: TaskIx) -> Option<String> {
        let label = |other: TaskIx| self.plan[other].label();
        let inputs = self.plan.waits_for(task).iter().map(|link| link.task);
        if self.tasks[task].progress == Progress::Waiting(Need::Approval) {
            Some("it waits for approval".into())
        } else if !self.queues.is_queued(task) {
            let open: Vec<String> = inputs.filter(|&input| !self.tasks[input].progress.is_done()).map(label).collect();
            let aborting = self.tasks_where(Progress::aborts).next();
            Some(match aborting.filter(|_| open.is_empty()) {
                Some(failed) => format!("{} failed and holds everything", label(failed)),
                None if open.is_empty() => "its conditions are not met".into(),
                None => format!("it waits for {}", text::listed(open, 3)),
            })
        } else if let Some(other) = self.conflicting_task(task) {
            Some(format!("it may not overlap {}", label(other)))
        } else if !self.is_unobstructed(task) {
            let busy =
                self.tasks_where(Progress::is_under_way).find(|&other| self.queues.share_an_owner(task, other))?;
            Some(format!("{} is busy with {}", self.plan[task].owner.as_deref()?, label(busy)))
        } else {
            (self.phase == Phase::Paused && self.mode == Mode::Reported).then(|| "the run is paused".into())
        }
    }

    fn resume(&self, id: Option<&TaskId>, option: &ResumeOption) -> Decision {
        if let Phase::RollingBack { to, undoing } = &self.phase {
            return match (undoing, option) {
                (Undoing::Failed(..), ResumeOption::Retry) => Ok(vec![Event::RollbackBegan(*to)]),
                (Undoing::Failed(task, _), ResumeOption::Skip) => Ok(vec![self.event(*task, TaskEvent::UndoSkipped)]),
                _ => Err(Refusal::RollingBack),
            };
        }
        let tasks: Vec<TaskIx> = match id {
            Some(id) => vec![self.locate(id)?],
            None => self.tasks_where(Progress::needs_choice).collect(),
        };
        match (tasks.len(), option) {
            (0, _) => return Err(Refusal::NothingFailed),
            (2.., ResumeOption::Alternative(Some(_))) => return Err(Refusal::NeedsTask),
            _ => {}
        }
        let mut events = Vec::new();
        for task in tasks {
            let progress = self.tasks[task].progress;
            let choice = match option {
                // A step or an approval that nobody means to give can be skipped too.
                ResumeOption::Skip if matches!(progress, Progress::Waiting(_)) => {
                    events.push(self.event(task, TaskEvent::Stopped));
                    Choice::Skip
                }
                _ if !progress.needs_choice() => return Err(self.wrong_state(task, "a resume option")),
                ResumeOption::Skip => Choice::Skip,
                ResumeOption::Alternative(given) => Choice::Alternative(
                    (given.as_ref().or(self.known_alternative(task)).cloned())
                        .ok_or_else(|| Refusal::NeedsAlternative(self.plan[task].label()))?,
                ),
                ResumeOption::Retry | ResumeOption::Rollback(_) => Choice::Retry,
            };
            events.extend(self.clear_fault(task));
            events.push(self.event(task, TaskEvent::Chose(choice)));
        }
        Ok(events.into_iter().chain(self.unpause()).collect())
    }

    /// The plan's alternative for the task, or else the one last given for it.
    pub fn known_alternative(&self, task: TaskIx) -> Option<&crate::plan::Alternative> {
        self.plan[task].alternative.as_ref().or(self.tasks[task].alternative.as_ref())
    }

    fn roll_back(&self, to: Option<StageId>) -> Decision {
        if matches!(self.phase, Phase::RollingBack { undoing: Undoing::Running(_), .. }) {
            return Err(Refusal::RollingBack);
        }
        let stands =
            |stage| self.checkpoints.iter().any(|checkpoint| checkpoint.stage == stage && !checkpoint.superseded);
        if let Some(stage) = to.filter(|&stage| !stands(stage)) {
            return Err(Refusal::NoCheckpoint(stage.title()));
        }
        Ok(self.tasks_after(to).filter_map(|task| self.clear_fault(task)).chain([Event::RollbackBegan(to)]).collect())
    }

    fn rerun(&self, task: TaskIx) -> Decision {
        if self.tasks[task].progress == Progress::Pending {
            return Err(self.wrong_state(task, "a rerun"));
        }
        let redone = self.plan.descendants([task]);
        let running =
            self.tasks_where(|progress| progress == Progress::Running).find(|&other| other == task || redone[other]);
        match running.filter(|_| self.mode == Mode::Real) {
            Some(running) => Err(self.wrong_state(running, "a rerun")),
            None => Ok(self.clear_fault(task).into_iter().chain([self.event(task, TaskEvent::Reopened)]).collect()),
        }
    }

    fn revise(&self, plan_id: PlanId, plan: &Arc<Plan>) -> Decision {
        if plan_id == self.plan_id {
            return Ok(Vec::new());
        }
        if let Some(error) = plan.first_error() {
            return Err(Refusal::InvalidPlan(error.message.clone()));
        }
        let begun = |progress| matches!(progress, Progress::Completed | Progress::Running | Progress::Claimed);
        let changed = |&task: &TaskIx| {
            plan.find(self.plan[task].id.as_str()).is_none_or(|revised| plan[revised].work != self.plan[task].work)
        };
        match self.tasks_where(begun).find(changed) {
            Some(task) => Err(Refusal::ChangesFinishedWork(self.plan[task].label())),
            None => Ok(vec![Event::Revised(plan_id, plan.clone())]),
        }
    }
}
