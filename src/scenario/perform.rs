//! Plays a scenario from end to end with no screen.

use std::sync::Arc;

use super::{Directive, Player, Scenario, ShownView};
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::plan::{Change, Plan, PlanId};
use crate::run::{Entry, Event, Mode, Narration, Request, Run, Status};

pub enum Moment {
    Caption(String),
    View(ShownView, Arc<Plan>),
    /// What an edit changed, and the plan that it left.
    Edit(Vec<Change>, Arc<Plan>),
    Event(Entry, Narration),
}

pub struct Performance {
    pub moments: Vec<Moment>,
    /// Steps that could not be played, and expectations that did not hold.
    pub mismatches: Vec<String>,
    plan: Arc<Plan>,
    run: Option<Run>,
}

pub fn perform(scenario: &Scenario, reader: &Reader) -> Result<Performance, FormatError> {
    let plan = Arc::new(Plan::from(scenario.draft(reader)?));
    let mut performance = Performance { moments: Vec::new(), mismatches: Vec::new(), plan, run: None };
    let mut player = Player::new(scenario.clone());
    while let Some(directive) = player.next(&performance.plan, performance.run.as_ref()) {
        performance.follow(directive);
    }
    Ok(Performance { mismatches: player.into_mismatches(), ..performance })
}

impl Performance {
    pub fn status(&self) -> Status {
        self.run.as_ref().map_or(Status::Planned, Run::status)
    }

    fn follow(&mut self, directive: Directive) {
        match directive {
            Directive::Say(caption) => self.moments.push(Moment::Caption(caption.words)),
            Directive::Show(scene) => self.moments.push(Moment::View(scene, self.plan.clone())),
            Directive::Select(_) => {}
            Directive::Edit(edit) => {
                let Ok(edited) = self.plan.edited(edit).map(Arc::new) else { return };
                self.moments.push(Moment::Edit(self.plan.changes_to(&edited), edited.clone()));
                self.plan = edited.clone();
                if self.run.is_some() {
                    self.follow(Directive::Request(Request::Revise(PlanId::fresh(), edited)));
                }
            }
            Directive::Request(request) => {
                let events = self.run().decide(&request).unwrap_or_default();
                self.happen(events);
                if let Request::Revise(_, plan) = request {
                    self.plan = plan;
                }
            }
            Directive::Executor(executor_events) => {
                let events = self.run().on_executor_event(executor_events);
                self.happen(events);
            }
            Directive::Step => self.run().peek().into_iter().for_each(|entry| self.apply(entry)),
        }
    }

    fn run(&mut self) -> &mut Run {
        self.run.get_or_insert_with(|| Run::new(PlanId::fresh(), self.plan.clone(), Mode::Simulated))
    }

    fn happen(&mut self, events: Vec<Event>) {
        let at = self.run().clock();
        events.into_iter().for_each(|event| self.apply(Entry { at, event }));
    }

    fn apply(&mut self, entry: Entry) {
        let told = self.run().narrate(&entry);
        self.run().apply(&entry);
        self.moments.push(Moment::Event(entry, told));
    }
}
