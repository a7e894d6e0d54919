//! What is open: a stored workflow, the plan of text not stored yet, a run, and the selected task.

use std::sync::Arc;

use super::action::View;
use super::session::Session;
use super::theme::{self, Badge};
use crate::decompose::Suggestion;
use crate::plan::{Direction, Plan, RunId, Task, TaskId, TaskIx};
use crate::run::Run;
use crate::service::Result;
use crate::store::Workflow;

#[derive(Default)]
pub struct OpenWorkflow {
    pub workflow: Option<Workflow>,
    /// The reading of the editor's text, while that differs from the stored intention.
    pub preview: Option<Result<Arc<Plan>>>,
    /// For the plan that [`OpenWorkflow::head`] gives.
    pub suggestions: Vec<Suggestion>,
    pub session: Option<Session>,
    /// The run that the workflow stood for when it was last looked at.
    pub current_run: Option<RunId>,
    pub selected: Option<TaskId>,
    pub undo: Vec<Arc<Plan>>,
    pub redo: Vec<Arc<Plan>>,
}

/// What a view draws. Its plan always has a task.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub plan: &'a Arc<Plan>,
    pub session: Option<&'a Session>,
    pub selected: TaskIx,
    /// In lower case.
    pub search: &'a str,
}

impl OpenWorkflow {
    pub fn previewed(&self) -> Option<&Arc<Plan>> {
        self.preview.as_ref()?.as_ref().ok()
    }

    /// The plan that edits apply to.
    pub fn head(&self) -> Option<&Arc<Plan>> {
        self.previewed().or(self.workflow.as_ref().map(|workflow| &workflow.plan))
    }

    pub fn suggestion(&self, direction: Direction) -> Option<&Suggestion> {
        self.suggestions.iter().find(|suggestion| suggestion.direction == direction)
    }

    /// Text that is not stored yet has no run, but it never hides one from the Run view.
    pub fn session_in(&self, view: View) -> Option<&Session> {
        self.session.as_ref().filter(|_| view == View::Run || self.previewed().is_none())
    }

    pub fn shown<'a>(&'a self, view: View, search: &'a str) -> Option<Shown<'a>> {
        let session = self.session_in(view);
        let plan = match (view, session) {
            (View::Library, _) => return None,
            (View::Plan, _) if matches!(self.preview, Some(Err(_))) => return None,
            (View::Run | View::Timeline, Some(session)) => session.run().plan(),
            (_, Some(session)) if session.is_in_past() => session.run().plan(),
            _ => self.head()?,
        };
        let selected = self.selected.as_ref().and_then(|id| plan.find(id.as_str()));
        let selected = selected.or_else(|| plan.stages().first()?.tasks.first().copied())?;
        Some(Shown { plan, session, selected, search })
    }
}

impl<'a> Shown<'a> {
    pub fn task(&self) -> &'a Task {
        &self.plan[self.selected]
    }

    /// The run, and the task's place in it, which differs where the plan was edited since.
    pub fn in_run(&self, task: TaskIx) -> Option<(&'a Run, TaskIx)> {
        let run = self.session?.run();
        Some((
            run,
            if Arc::ptr_eq(run.plan(), self.plan) { task } else { run.plan().find(self.plan[task].id.as_str())? },
        ))
    }

    pub fn badge(&self, task: TaskIx) -> Option<Badge> {
        self.in_run(task).map(|(run, task)| theme::progress(run.task(task)))
    }

    pub fn matches(&self, task: TaskIx) -> bool {
        let task = &self.plan[task];
        let fields = [Some(task.title.as_str()), task.owner.as_deref(), task.work.command()];
        let owner = self.search.strip_prefix('@').zip(task.owner.as_ref());
        !self.search.is_empty()
            && (owner.is_some_and(|(sought, owner)| owner.to_lowercase().starts_with(sought))
                || task.id.short() == self.search
                || task.id.as_str() == self.search
                || fields.into_iter().flatten().any(|field| field.to_lowercase().contains(self.search)))
    }
}
