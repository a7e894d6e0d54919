//! Looks ahead by simulating a copy: the ETA, and what each resume option would lead to.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::*;
use crate::plan::{Alternative, Millis, PerTask, Plan, TaskIx};
use crate::text;

/// What would follow from a resume option, if nothing else fails.
#[derive(Clone, Debug, PartialEq)]
pub struct Consequence {
    pub option: ResumeOption,
    /// The option in words.
    pub title: String,
    /// Tasks that have run and would run again.
    pub redone: Vec<TaskIx>,
    /// Tasks that would run without the skipped task's result.
    pub without_input: Vec<TaskIx>,
    /// Tasks that would not run at all.
    pub not_taken: Vec<TaskIx>,
    /// Tasks whose real effects no `undo` command takes back.
    pub not_undone: Vec<TaskIx>,
    /// Failed tasks whose own `undo` a rollback offers to run.
    pub undos_on_offer: Vec<TaskIx>,
    /// From now to the end.
    pub remaining: Millis,
}

impl Run {
    /// A whole run of the plan in which nothing fails.
    pub fn rehearsal(plan: Arc<Plan>, jobs: Option<NonZeroUsize>) -> Self {
        let mut run = Self::new(uuid::Uuid::nil().into(), plan, Mode::Simulated);
        run.record(Millis::ZERO, Event::JobsSet(jobs));
        run.finished()
    }

    /// The run as it would end if, from `now` on, every task took its estimate and every failed one were retried.
    pub fn forecast(&self, now: Millis) -> Self {
        self.as_simulation(now).finished()
    }

    /// A command's title says nothing of how long it takes, so a real run with guessed ones shows no times ahead.
    pub fn has_forecast(&self) -> bool {
        let is_guess =
            |task: &crate::plan::Task| task.estimate.is_guess() && (task.work.command().is_some() || task.only_polls());
        self.mode != Mode::Real || !self.plan.tasks().iter().any(is_guess)
    }

    /// Whether routine events leave the forecast as it is: a simulation in which nothing hangs or has failed.
    pub fn is_on_course(&self) -> bool {
        let deviates = |state: &TaskState| state.progress.needs_choice() || state.fault == Some(Fault::Hang);
        self.mode == Mode::Simulated && !self.tasks.values().any(deviates)
    }

    fn as_simulation(&self, now: Millis) -> Self {
        let mut run = self.clone();
        run.mode = Mode::Simulated;
        run.clock = run.clock.max(now);
        run.fault_rate = FaultRate::default();
        run.exhausted_fault = None;
        match &mut run.phase {
            Phase::RollingBack { undoing, .. } => *undoing = Undoing::Next,
            phase @ Phase::Paused => *phase = Phase::Going,
            _ => {}
        }
        for state in run.tasks.values_mut() {
            state.fault = None;
            state.progress = match state.progress {
                Progress::Waiting(Need::Step) | Progress::Claimed => Progress::Running,
                Progress::Waiting(Need::Approval) => Progress::Pending,
                other => other,
            };
        }
        run.requeue_all();
        run
    }

    fn apply_request(&mut self, request: &Request) {
        for event in self.decide(request).unwrap_or_default() {
            self.record(self.clock, event);
        }
    }

    fn finished(mut self) -> Self {
        self.apply_request(&Request::Resume(None, ResumeOption::Retry));
        while self.step().is_some() {}
        self
    }

    /// The share of the planned work that is done, weighted by duration.
    pub fn share_done(&self, now: Millis) -> f64 {
        let (mut done, mut all) = (0.0, 0.0);
        for (task, state) in self.tasks.iter() {
            let never_needed = state.attempts.is_empty() && self.plan.timing(task).failure_branch;
            if never_needed || matches!(state.progress, Progress::NotTaken { provisional: false }) {
                continue;
            }
            // A milestone still counts for something.
            let length = self.plan[task].estimate.length().0.max(1) as f64;
            let spent = state.attempts.last().map_or(0.0, |attempt| (now - attempt.start).0 as f64);
            all += length;
            done += match state.progress {
                progress if progress.is_done() => length,
                Progress::Running => spent.min(length * 0.95),
                _ => 0.0,
            };
        }
        if all > 0.0 { done / all } else { 1.0 }
    }

    /// How far the running attempt has come, short of the end. `None` where nothing says how long it takes.
    pub fn share_of_attempt(&self, task: TaskIx, now: Millis) -> Option<f64> {
        let start = self.tasks[task].attempts.last()?.start;
        let is_known = self.mode == Mode::Simulated || !self.plan[task].estimate.is_guess();
        is_known.then(|| ((now - start).0 as f64 / (self.simulated_end(task) - start).0.max(1) as f64).min(0.95))
    }

    /// The tasks that are held because they wait for this one.
    pub fn held_by(&self, task: TaskIx) -> Vec<TaskIx> {
        self.held_by_any(&[task]).marked().collect()
    }

    /// For each task, whether a failed or interrupted one holds it.
    pub fn held(&self) -> PerTask<bool> {
        self.held_by_any(
            &self.tasks_where(Progress::needs_choice).filter(|&task| !self.is_handled(task)).collect::<Vec<_>>(),
        )
    }

    fn held_by_any(&self, failed: &[TaskIx]) -> PerTask<bool> {
        let aborts = failed.iter().any(|&task| self.tasks[task].progress.aborts());
        let later = self.plan.descendants(failed.iter().copied());
        let is_open = |progress| matches!(progress, Progress::Pending | Progress::NotTaken { provisional: true });
        let is_held = |(task, state): (TaskIx, &TaskState)| {
            is_open(state.progress) && (aborts || later[task]) && !self.queues.is_follower(task)
        };
        self.tasks.iter().map(is_held).collect()
    }

    /// The four resume options for a failed or interrupted task.
    pub fn options(&self, task: TaskIx, now: Millis) -> Vec<Consequence> {
        let latest = self.latest_checkpoint().map(|checkpoint| checkpoint.stage);
        let alternative = ResumeOption::Alternative(self.known_alternative(task).cloned());
        let options = match self.phase {
            Phase::RollingBack { .. } => vec![ResumeOption::Retry, ResumeOption::Skip],
            _ => vec![ResumeOption::Retry, alternative, ResumeOption::Skip, ResumeOption::Rollback(latest)],
        };
        options.into_iter().map(|option| self.consequence(task, option, now)).collect()
    }

    pub fn consequence(&self, task: TaskIx, option: ResumeOption, now: Millis) -> Consequence {
        let mut future = self.as_simulation(now);
        let from = future.clock;
        // An alternative that has yet to be named is taken to last as long as the task.
        let tried = match &option {
            ResumeOption::Alternative(None) => {
                ResumeOption::Alternative(Some(Alternative { title: String::new(), run: None }))
            }
            other => other.clone(),
        };
        future.apply_request(&Request::Resume(Some(self.plan[task].id.clone()), tried));
        let future = future.finished();

        let has_run =
            |&other: &TaskIx| !self.tasks[other].attempts.is_empty() && self.tasks[other].progress != Progress::Pending;
        let runs = |other: TaskIx| future.tasks[other].attempts.len() > self.tasks[other].attempts.len();
        let mut consequence = Consequence {
            title: self.option_title(&option),
            redone: self.plan.indexes().filter(has_run).filter(|&other| runs(other)).collect(),
            remaining: future.clock - from,
            ..Consequence::of_nothing(option)
        };
        match consequence.option {
            ResumeOption::Skip if !matches!(self.phase, Phase::RollingBack { .. }) => {
                let waiting = self.plan.holds_up(task).iter().filter(|link| link.condition.is_none());
                consequence.without_input = waiting.map(|link| link.task).filter(|&other| runs(other)).collect();
                let dropped = |&other: &TaskIx| {
                    matches!(future.tasks[other].progress, Progress::NotTaken { .. })
                        && !self.plan.timing(other).failure_branch
                };
                consequence.not_taken = self.plan.descendants([task]).marked().filter(dropped).collect();
            }
            ResumeOption::Rollback(to) => {
                (consequence.not_undone, consequence.undos_on_offer) = (self.not_undone(to), self.undos_on_offer(to));
            }
            _ => {}
        }
        consequence
    }

    /// The tasks whose effects a rollback to after `stage` would leave in place.
    pub fn not_undone(&self, stage: Option<crate::plan::StageId>) -> Vec<TaskIx> {
        let leaves_effects = |&task: &TaskIx| match self.tasks[task].progress {
            Progress::Completed => self.mode == Mode::Reported || self.plan[task].undo.is_none(),
            progress if progress.needs_choice() && self.mode == Mode::Real => self.plan[task].undo.is_none(),
            progress => progress != Progress::Pending && !self.tasks[task].attempts.is_empty(),
        };
        self.tasks_after(stage).filter(|_| self.mode != Mode::Simulated).filter(leaves_effects).collect()
    }

    fn option_title(&self, option: &ResumeOption) -> String {
        match (option, matches!(self.phase, Phase::RollingBack { .. })) {
            (ResumeOption::Retry, true) => "Retry the undo".into(),
            (ResumeOption::Skip, true) => "Go on without this undo".into(),
            (ResumeOption::Retry, _) => "Retry the same way".into(),
            (ResumeOption::Alternative(Some(_)), _) => "Retry with the alternative".into(),
            (ResumeOption::Alternative(None), _) => "Retry with an alternative".into(),
            (ResumeOption::Skip, _) => "Skip and continue".into(),
            (ResumeOption::Rollback(to), _) => format!("Roll back to {}", self.plan.checkpoint_name(*to)),
        }
    }
}

impl Consequence {
    pub fn of_nothing(option: ResumeOption) -> Self {
        let (redone, without_input, not_taken, not_undone, undos_on_offer) = Default::default();
        Self {
            option,
            title: String::new(),
            redone,
            without_input,
            not_taken,
            not_undone,
            undos_on_offer,
            remaining: Millis::ZERO,
        }
    }
    /// Its effects in a few words, each naming tasks by their short ids.
    pub fn effects(&self, plan: &Plan) -> Vec<String> {
        let names = |tasks: &[TaskIx]| text::listed(tasks.iter().map(|&task| plan[task].id.mention()), 3);
        let verb = if self.without_input.len() == 1 { "runs" } else { "run" };
        let alternative = match &self.option {
            ResumeOption::Alternative(Some(alternative)) => Some(format!("\"{}\"", alternative.title)),
            ResumeOption::Alternative(None) => Some("asks which".into()),
            _ => None,
        };
        let lists = [
            (&self.not_undone, format!("cannot undo {}", names(&self.not_undone))),
            (&self.undos_on_offer, format!("offers to undo {}", names(&self.undos_on_offer))),
            (&self.redone, format!("redoes {}", names(&self.redone))),
            (&self.without_input, format!("{} {verb} without it", names(&self.without_input))),
            (&self.not_taken, format!("{} not taken", names(&self.not_taken))),
        ];
        match alternative {
            Some(alternative) => vec![alternative],
            None => lists.into_iter().filter(|(tasks, _)| !tasks.is_empty()).map(|(_, words)| words).collect(),
        }
    }
}
