//! Turns a script into cues, one at a time, looking at the plan and the run as they now are.

use std::collections::VecDeque;
use std::sync::Arc;

use super::action::task_in;
use super::step::{Step, Until};
use super::{Cue, Scenario};
use crate::plan::{Plan, PlanId};
use crate::run::{ExecutorEvent, Mode, Run};

/// What is next within a step.
#[derive(Clone, Copy)]
enum Part {
    Show,
    Select,
    Say,
    Act,
    /// How many events it has asked for, and how many the run had when it last asked.
    Play(usize, Option<usize>),
    Check,
}

pub struct Player {
    steps: Vec<Step>,
    step: usize,
    part: Part,
    said: usize,
    /// What a scripted agent did, and the run has yet to hear.
    news: VecDeque<ExecutorEvent>,
    surprises: Vec<String>,
}

impl Player {
    pub fn new(scenario: Scenario) -> Self {
        Self { steps: scenario.steps, step: 0, part: Part::Show, said: 0, news: VecDeque::new(), surprises: Vec::new() }
    }

    /// `run` is `None` until the first `Request`, `Executor` or `Step` has made the front start a simulation.
    /// What no longer fits, because a presenter has changed things, is passed over.
    pub fn next(&mut self, plan: &Plan, run: Option<&Run>) -> Option<Cue> {
        while let Some(step) = self.steps.get(self.step) {
            if let Some(news) = self.news.pop_front() {
                return Some(Cue::Executor(news));
            }
            let line = step.line;
            match self.advance(plan, run) {
                Ok(None) => {}
                Ok(cue) => return cue,
                Err(surprise) => self.surprises.push(format!("line {line}: {surprise}")),
            }
        }
        None
    }

    /// How many captions have been said, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.said, self.steps.iter().filter(|step| step.say.is_some()).count())
    }

    /// What was passed over, and each expectation that did not hold.
    pub(super) fn into_surprises(self) -> Vec<String> {
        self.surprises
    }

    fn advance(&mut self, plan: &Plan, run: Option<&Run>) -> Result<Option<Cue>, String> {
        let (step, part) = (&self.steps[self.step], self.part);
        self.part = match part {
            Part::Show => Part::Select,
            Part::Select => Part::Say,
            Part::Say => Part::Act,
            Part::Act => Part::Play(0, None),
            Part::Play(..) => Part::Check,
            Part::Check => Part::Show,
        };
        match part {
            Part::Show => Ok(step.show.map(Cue::Show)),
            Part::Select => {
                step.select.as_ref().map(|name| Ok(Cue::Select(task_in(plan, name)?.id.clone()))).transpose()
            }
            Part::Say => {
                self.said += usize::from(step.say.is_some());
                Ok(step.say.clone().map(Cue::Say))
            }
            Part::Act => {
                if let Some(script) = &step.agent {
                    self.news = with_run(plan, run, |run| script.news(run))??;
                }
                let cue = step.action.as_ref().map(|action| action.cue(plan, run.map_or(plan, |run| run.plan())));
                cue.map(|cue| fitting(cue?, plan, run)).transpose()
            }
            Part::Play(played, events_before) => {
                let Some(until) = &step.play else { return Ok(None) };
                let events = run.map_or(0, Run::events);
                // A front that did not take the last step, or went back, would be asked for ever.
                if events_before.is_some_and(|before| events <= before) {
                    return Ok(None);
                }
                let Some(next) = with_run(plan, run, Run::peek)? else {
                    let stopped = "the run stopped before what the step plays to";
                    return if *until == Until::End { Ok(None) } else { Err(stopped.into()) };
                };
                if !until.is_met_by(&next.event, played + 1, run.map_or(plan, |run| run.plan())) {
                    self.part = Part::Play(played + 1, Some(events));
                }
                Ok(Some(Cue::Step))
            }
            Part::Check => {
                let surprises = step.expect.iter().flat_map(|expect| expect.surprises(plan, run));
                self.surprises.extend(surprises.map(|surprise| format!("line {}: {surprise}", step.line)));
                self.step += 1;
                Ok(None)
            }
        }
    }
}

/// The cue, unless the front would have to refuse it.
fn fitting(cue: Cue, plan: &Plan, run: Option<&Run>) -> Result<Cue, String> {
    match &cue {
        Cue::Edit(edit) => drop(plan.edited(edit.clone()).map_err(|error| error.to_string())?),
        Cue::Request(request) => {
            drop(with_run(plan, run, |run| run.decide(request))?.map_err(|error| error.to_string())?)
        }
        _ => with_run(plan, run, |_| ())?,
    }
    Ok(cue)
}

/// Looks at the run, or at the one that the front would start.
fn with_run<T>(plan: &Plan, run: Option<&Run>, look: impl FnOnce(&Run) -> T) -> Result<T, String> {
    match (run, plan.first_error()) {
        (Some(run), _) => Ok(look(run)),
        (None, Some(error)) => Err(format!("the plan will not run: {}", error.message)),
        (None, None) => Ok(look(&Run::new(PlanId::fresh(), Arc::new(plan.clone()), Mode::Simulated))),
    }
}
