//! The open runs. A simulation changes here and is stored afterwards; any other run changes through the worker.

use std::sync::atomic::Ordering;

use super::{Cause, Message, Session, Workspace};
use crate::decompose::ReadError;
use crate::plan::{RunId, TaskId};
use crate::run::{Mode, Request};
use crate::service::{OpenRun, Result, Service};
use crate::tui::keys::Command;
use crate::tui::worker::Urgency;

impl Workspace {
    pub fn open_session(&self) -> Option<&Session> {
        self.runs.get(&self.open.run?)
    }

    pub fn open_session_mut(&mut self) -> Option<&mut Session> {
        self.runs.get_mut(&self.open.run?)
    }

    /// Makes this the open workflow's run.
    pub fn follow(&mut self, run: OpenRun) {
        self.close_run();
        if run.mode() == Mode::Simulated {
            self.open.jobs = run.run().jobs();
        }
        (self.open.run, self.open.follows_run) = (Some(run.id()), true);
        self.runs.insert(run.id(), Session::new(run));
        self.send(Message::RunOpened);
    }

    pub(super) fn close_run(&mut self) {
        self.save_steps();
        let Some(run) = self.open.run.take() else { return };
        match self.runs.get_mut(&run).filter(|_| self.monitor.runs.iter().any(|&(_, listed)| listed == run)) {
            Some(monitored) => {
                monitored.stop_playing();
                monitored.travel(usize::MAX);
            }
            None => _ = self.runs.remove(&run),
        }
    }

    /// Takes in a run that the worker has changed: the open one, or a new one of the open workflow.
    pub fn take_run(&mut self, run: OpenRun) {
        if self.open.id() != Some(run.workflow()) {
            return;
        }
        match self.open_session_mut().filter(|session| session.open.id() == run.id()) {
            Some(session) => session.replace(run),
            None => self.follow(run),
        }
        // Somebody who ticks tasks off keeps their place in the list.
        self.open.follows_run = !self.open_session().is_some_and(|session| session.run().is_tracking());
        self.select_what_needs_attention();
        self.poll_all();
    }

    /// Has the worker change the open run, which is real or reported.
    pub fn change_stored_run(
        &mut self,
        change: impl FnOnce(&Service, OpenRun) -> Result<OpenRun> + Send + 'static,
    ) -> Result<()> {
        let Some((id, mode)) = self.open_session().map(|session| (session.open.id(), session.open.mode())) else {
            return Ok(());
        };
        let job = move |service: &Service| change(service, service.run(id)?);
        let then = move |workspace: &mut Self, run| {
            if workspace.open.run == Some(id) {
                workspace.take_run(run);
            }
            Ok(())
        };
        if mode == Mode::Real {
            return self.worker.ask_driver(job, then);
        }
        self.worker.ask(job, then);
        Ok(())
    }

    pub fn start_simulation(&mut self) -> Result<()> {
        let mut workflow = self.stored_workflow()?;
        let stored = &self.open.stored;
        let latest = stored.latest.filter(|_| stored.unanswered == 0).unwrap_or(workflow.plan_id);
        let measurements = stored.measurements.as_ref().filter(|_| latest == workflow.plan_id);
        let left = self.open_session().map(|session| session.open.run());
        let left = left.filter(|run| run.mode() != Mode::Simulated && !run.has_ended()).map(|run| run.mode());
        let measured = measurements.and_then(|measurements| measurements.applied_to(&workflow.plan));
        if let Some(plan) = measured.filter(|plan| plan.first_error().is_none()) {
            self.change_plan(&workflow.plan, plan.into(), Cause::Silent)?;
            workflow = self.stored_workflow()?;
        }
        let latest = if self.open.stored.unanswered > 0 { workflow.plan_id } else { latest };
        self.follow(OpenRun::simulation(&workflow, latest, vec![Request::SetJobs(self.open.jobs)])?);
        if let Some(mode) = left {
            self.notify(format!("This is a new simulation; {} goes back to the {} run", Command::Runs, mode.name()));
        }
        Ok(())
    }

    /// The run that keys act on: the open one, or else a new simulation.
    pub fn session_or_new(&mut self) -> Result<&mut Session> {
        if self.session().is_none() {
            self.stored_workflow()?;
            // Planning again leaves the run behind, which the worker's answer would only find later.
            if self.open.run.is_none()
                || self.open.stored.unanswered > 0 && self.open_session().is_some_and(Session::is_simulated)
            {
                self.start_simulation()?;
            }
        }
        self.open_session_mut().ok_or_else(|| ReadError::Empty.into())
    }

    /// The simulation to change: a fork, if an earlier event of the open one is shown.
    pub fn simulation_to_change(&mut self) -> Result<&mut Session> {
        self.is_touched = true;
        if self.session_or_new()?.is_in_past() {
            self.fork()?;
        }
        self.session_or_new()
    }

    pub fn simulate(&mut self, request: Request) -> Result<()> {
        self.simulation_to_change()?.change(|run| run.simulate_request(request))
    }

    /// Goes on from the event that is shown, in a new run.
    pub fn fork(&mut self) -> Result<()> {
        let Some(session) = self.open_session_mut() else { return Ok(()) };
        let (position, parent) = (session.position(), session.open.id().short());
        let fork = session.open.fork(position)?;
        self.follow(fork);
        self.notify(format!(
            "Forked at event {position}. Run {parent} keeps its history; {} lists the runs",
            Command::Runs
        ));
        Ok(())
    }

    /// Sends the events that were simulated since the last call to the database.
    pub fn save_steps(&mut self) {
        let Some(session) = self.open_session_mut() else { return };
        let Some(steps) = session.open.take_steps() else { return };
        let (id, workflow, has_failed) = (session.open.id(), session.open.workflow(), session.saving_failed.clone());
        let save = move |service: &Service| {
            // Later steps would follow a history that the database does not have.
            if has_failed.load(Ordering::Relaxed) {
                return None;
            }
            let saved = service.save_steps(&steps).inspect_err(|_| has_failed.store(true, Ordering::Relaxed));
            Some(saved.and_then(|()| service.current_run(workflow)).map_err(|error| (error, service.run(id).ok())))
        };
        self.worker.submit(Urgency::Background, save, move |workspace, saved| match saved {
            Some(Ok(current)) if workspace.open.id() == Some(workflow) => {
                workspace.open.stored.current_run = current;
                Ok(false)
            }
            Some(Err((error, stored))) if workspace.open.id() == Some(workflow) => {
                workspace.return_to_stored(id, stored);
                Err(error)
            }
            _ => Ok(false),
        });
    }

    fn return_to_stored(&mut self, id: RunId, stored: Option<OpenRun>) {
        if self.open.run.take_if(|open| *open == id).is_some() {
            self.runs.remove(&id);
            stored.into_iter().for_each(|stored| self.follow(stored));
        }
    }

    /// Shows the open run after that many events.
    pub fn travel(&mut self, position: usize) {
        if let Some(session) = self.open_session_mut() {
            session.stop_playing();
            session.travel(position);
        }
        (self.is_touched, self.open.follows_run) = (true, true);
        self.select_latest_event();
    }

    pub fn select_latest_event(&mut self) {
        let latest = self.open_session().and_then(|session| {
            session.open.entries()[..session.position()].iter().rev().find_map(|entry| entry.event.task())
        });
        self.select_if_following(latest.cloned());
    }

    /// Selects the task that needs a person, or else the one that the latest event is about.
    pub fn select_what_needs_attention(&mut self) {
        self.select_latest_event();
        let waiting = self.open_session().and_then(|session| Some(&session.run().plan()[session.needs_person()?].id));
        self.select_if_following(waiting.cloned());
    }

    fn select_if_following(&mut self, task: Option<TaskId>) {
        if task.is_some() && self.open.follows_run && !self.focus.typing && self.focus.overlay.is_none() {
            self.open.selected = task;
        }
    }
}
