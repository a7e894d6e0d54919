//! Turns a script into directives, one at a time, from the current plan and run.

use std::collections::VecDeque;
use std::sync::Arc;

use super::action::task_in;
use super::step::{Step, Until};
use super::{Caption, Directive, Scenario};
use crate::plan::{Plan, PlanId};
use crate::run::{ExecutorEvent, Mode, Run};

/// The phases of a step, in order.
#[derive(Clone, Copy)]
enum StepPhase {
    /// Switch to its view.
    Show,
    /// Select its task.
    Select,
    /// Show its caption.
    Say,
    /// Do its action.
    Act,
    /// Simulate. Holds how many events it has asked for, and how many the run had when it last asked.
    Play(usize, Option<usize>),
    /// Check its expectations.
    Check,
}

pub struct Player {
    steps: Vec<Step>,
    step: usize,
    phase: StepPhase,
    said: usize,
    /// A scripted agent's events that have not been given to the run yet.
    executor_events: VecDeque<ExecutorEvent>,
    mismatches: Vec<String>,
}

impl Player {
    pub fn new(scenario: Scenario) -> Self {
        Self {
            steps: scenario.steps,
            step: 0,
            phase: StepPhase::Show,
            said: 0,
            executor_events: VecDeque::new(),
            mismatches: Vec::new(),
        }
    }

    /// `run` is `None` until the first `Request`, `Executor` or `Step` has made the front start a simulation.
    /// A step that no longer applies, because the user has changed the plan or the run, is skipped.
    pub fn next(&mut self, plan: &Plan, run: Option<&Run>) -> Option<Directive> {
        while let Some(step) = self.steps.get(self.step) {
            if let Some(event) = self.executor_events.pop_front() {
                return Some(Directive::Executor(event));
            }
            let line = step.line;
            match self.advance(plan, run) {
                Ok(None) => {}
                Ok(directive) => return directive,
                Err(mismatch) => self.mismatches.push(format!("line {line}: {mismatch}")),
            }
        }
        None
    }

    /// How many captions have been said, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.said, self.steps.iter().filter(|step| step.say.is_some()).count())
    }

    /// What was passed over, and each expectation that did not hold.
    pub(super) fn into_mismatches(self) -> Vec<String> {
        self.mismatches
    }

    fn advance(&mut self, plan: &Plan, run: Option<&Run>) -> Result<Option<Directive>, String> {
        let (step, phase) = (&self.steps[self.step], self.phase);
        self.phase = match phase {
            StepPhase::Show => StepPhase::Select,
            StepPhase::Select => StepPhase::Say,
            StepPhase::Say => StepPhase::Act,
            StepPhase::Act => StepPhase::Play(0, None),
            StepPhase::Play(..) => StepPhase::Check,
            StepPhase::Check => StepPhase::Show,
        };
        match phase {
            StepPhase::Show => Ok(step.show.map(Directive::Show)),
            StepPhase::Select => {
                step.select.as_ref().map(|name| Ok(Directive::Select(task_in(plan, name)?.id.clone()))).transpose()
            }
            StepPhase::Say => {
                self.said += usize::from(step.say.is_some());
                let caption = |words| Caption { words, headline: step.headline.clone(), considered: step.consider };
                Ok(step.say.clone().map(caption).map(Directive::Say))
            }
            StepPhase::Act => {
                if let Some(script) = &step.agent {
                    self.executor_events = with_run(plan, run, |run| script.executor_events(run))??;
                }
                let directive =
                    step.action.as_ref().map(|action| action.directive(plan, run.map_or(plan, |run| run.plan())));
                directive.map(|directive| if_accepted(directive?, plan, run)).transpose()
            }
            StepPhase::Play(played, events_before) => {
                let Some(until) = &step.play else { return Ok(None) };
                let events = run.map_or(0, Run::events);
                // Stop if the run has not advanced since the last request, or this would loop for ever.
                if events_before.is_some_and(|before| events <= before) {
                    return Ok(None);
                }
                let Some(next) = with_run(plan, run, Run::peek)? else {
                    let stopped = "the run stopped before what the step plays to";
                    return if *until == Until::End { Ok(None) } else { Err(stopped.into()) };
                };
                if !until.is_met_by(&next.event, played + 1, run.map_or(plan, |run| run.plan())) {
                    self.phase = StepPhase::Play(played + 1, Some(events));
                }
                Ok(Some(Directive::Step))
            }
            StepPhase::Check => {
                let mismatches = step.expect.iter().flat_map(|expect| expect.mismatches(plan, run));
                self.mismatches.extend(mismatches.map(|mismatch| format!("line {}: {mismatch}", step.line)));
                self.step += 1;
                Ok(None)
            }
        }
    }
}

/// The directive, unless the front would have to refuse it.
fn if_accepted(directive: Directive, plan: &Plan, run: Option<&Run>) -> Result<Directive, String> {
    match &directive {
        Directive::Edit(edit) => drop(plan.edited(edit.clone()).map_err(|error| error.to_string())?),
        Directive::Request(request) => {
            drop(with_run(plan, run, |run| run.decide(request))?.map_err(|error| error.to_string())?)
        }
        _ => with_run(plan, run, |_| ())?,
    }
    Ok(directive)
}

/// Looks at the run, or at the one that the front would start.
fn with_run<T>(plan: &Plan, run: Option<&Run>, look: impl FnOnce(&Run) -> T) -> Result<T, String> {
    match (run, plan.first_error()) {
        (Some(run), _) => Ok(look(run)),
        (None, Some(error)) => Err(format!("the plan will not run: {}", error.message)),
        (None, None) => Ok(look(&Run::new(PlanId::fresh(), Arc::new(plan.clone()), Mode::Simulated))),
    }
}
