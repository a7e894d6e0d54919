//! What is open: a stored workflow, the plan of text that is not stored yet, one of its runs, and the selected task.

use std::collections::{BTreeSet, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::{EditHistory, Message, PlanFileEdit, Session, Typed, Workspace};
use crate::decompose::Suggestion;
use crate::plan::{Corrections, Direction, GroupName, Grouping, Plan, PlanId, RunId, Task, TaskId, TaskIx, WorkflowId};
use crate::run::{Mode, Progress, Run};
use crate::service::{Measurements, OpenRun, ResolvedId, Result, Service, Workflow};
use crate::tui::action::View;
use crate::tui::theme::{self, Badge};

#[derive(Default)]
pub struct OpenWorkflow {
    /// With this window's changes, which may still be on their way to the database.
    pub workflow: Option<Workflow>,
    pub stored: StoredState,
    /// The editor's text, while that differs from the stored intention.
    pub typed: Option<Typed>,
    /// How the stored plan differs from its text, once changed text has needed it.
    pub corrections: Option<Arc<Corrections>>,
    /// For the plan that [`Self::head`] gives.
    pub suggestions: Vec<Suggestion>,
    pub edits: EditHistory,
    /// A plan file that was refused, kept so that the next edit goes on from it.
    pub refused_file: Option<PlanFileEdit>,
    pub run: Option<RunId>,
    /// For the timeline and for new runs.
    pub jobs: Option<NonZeroUsize>,
    pub selected: Option<TaskId>,
    /// Commands act on these together.
    pub marked: BTreeSet<TaskId>,
    /// `None` is the plan's usual one.
    pub grouping: Option<Grouping>,
    pub folds: HashSet<GroupName>,
    /// The selection goes wherever the run's latest event is, until the person moves it.
    pub follows_run: bool,
    /// In lower case.
    pub search: String,
    /// The one owner whose day is shown.
    pub person: Option<String>,
}

/// What the database held for the workflow when it was last looked at.
#[derive(Default)]
pub struct StoredState {
    pub latest: Option<PlanId>,
    /// The latest revision, until the person has finished what they are doing and it can be shown.
    pub unseen: Option<Workflow>,
    /// The run that the workflow's id stands for.
    pub current_run: Option<RunId>,
    pub measurements: Option<Measurements>,
    /// Revisions that were sent to the worker and are not answered yet.
    pub unanswered: usize,
}

/// A workflow as it is read to be opened.
pub struct Opened {
    workflow: Workflow,
    stored: StoredState,
    run: Option<OpenRun>,
}

/// What a view draws. Its plan always has a task.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub plan: &'a Arc<Plan>,
    pub session: Option<&'a Session>,
    pub selected: TaskIx,
    pub marked: &'a BTreeSet<TaskId>,
    /// In lower case.
    pub search: &'a str,
}

impl OpenWorkflow {
    pub fn id(&self) -> Option<WorkflowId> {
        self.workflow.as_ref().map(|workflow| workflow.id)
    }

    pub fn typed_plan(&self) -> Option<&Arc<Plan>> {
        self.typed.as_ref()?.plan.as_ref().ok()
    }

    /// Text in which the offline reader found no plan.
    pub fn unread_text(&self) -> Option<&str> {
        self.typed.as_ref().filter(|typed| typed.plan.is_err()).map(|typed| typed.text.as_str())
    }

    /// The plan that edits apply to.
    pub fn head(&self) -> Option<&Arc<Plan>> {
        self.typed_plan().or(self.workflow.as_ref().map(|workflow| &workflow.plan))
    }

    pub fn suggestion(&self, direction: Direction) -> Option<&Suggestion> {
        self.suggestions.iter().find(|suggestion| suggestion.direction == direction)
    }

    /// The stored plan, if storing the typed text revises it: it does unless the text is about something else.
    pub fn replanned(&self) -> Option<&Arc<Plan>> {
        let (stored, typed) = self.workflow.as_ref().zip(self.typed_plan())?;
        typed.draft().has_subject_of(stored.plan.draft()).then_some(&stored.plan)
    }
}

impl Opened {
    pub fn load(service: &Service, id: ResolvedId) -> Result<Self> {
        let latest = Some(service.latest_plan_id(id.workflow())?);
        let workflow = service.revision_of(id)?;
        // A finished run of an older revision is history: it opens only when it is asked for.
        let run = service.open_run(id, Some(&workflow))?.map(|open| service.take_up_dates(open)).transpose()?.filter(
            |open| {
                open.run().plan_id() == workflow.plan_id || !open.run().has_ended() && open.mode() != Mode::Simulated
            },
        );
        let (current_run, measurements) = (service.current_run(workflow.id)?, service.measurements(&workflow)?);
        Ok(Self { workflow, run, stored: StoredState { latest, current_run, measurements, ..StoredState::default() } })
    }
}

impl Workspace {
    /// Opens what an id names, at the event where it was left.
    pub fn open_workflow(&mut self, id: ResolvedId) {
        self.save_steps();
        let view = self.focus.view;
        self.worker.ask(
            move |service| Opened::load(service, id),
            move |workspace, opened| {
                // Someone who has gone on to other things meanwhile is not pulled away from them.
                if workspace.is_browsing(view) && workspace.focus.overlay.is_none() {
                    workspace.show_opened(opened);
                }
                Ok(())
            },
        );
    }

    pub fn show_opened(&mut self, Opened { workflow, stored, run }: Opened) {
        self.close_workflow();
        self.open.stored = stored;
        self.set_workflow(workflow);
        self.show(if run.is_some() { View::Run } else { View::Plan });
        if let Some(run) = run {
            let is_tracking = run.run().is_tracking();
            self.follow(run);
            self.select_what_needs_attention();
            // The day's list begins with what is late or under way.
            self.open.selected.take_if(|_| is_tracking);
        }
    }

    pub fn close_workflow(&mut self) {
        self.close_run();
        let typed = std::mem::take(&mut self.open).typed;
        self.send(Message::WorkflowClosed(typed.map(|typed| typed.text).filter(|text| !text.is_empty())));
    }

    pub(super) fn set_workflow(&mut self, workflow: Workflow) {
        self.send(Message::PlanShown(workflow.plan.clone()));
        self.open.marked.retain(|task| workflow.plan.find(task.as_str()).is_some());
        self.open.workflow = Some(workflow);
        self.set_typed(None);
    }

    pub fn set_typed(&mut self, typed: Option<Typed>) {
        self.open.typed = typed;
        self.open.suggestions = self.open.head().map(|plan| self.reader.suggestions(plan)).unwrap_or_default();
    }

    /// The run that the view shows. Text that is not stored yet has none, but never hides one from the Run view.
    pub fn session(&self) -> Option<&Session> {
        match self.focus.view {
            View::Monitor => self.monitored_session(),
            view => self.open_session().filter(|_| view == View::Run || self.open.typed_plan().is_none()),
        }
    }

    /// The revision that the view shows, before anything that has happened is taken into its schedule.
    pub(super) fn shown_revision(&self) -> Option<&Arc<Plan>> {
        Some(match (self.focus.view, self.session()) {
            (View::Library, _) | (View::Monitor, None) => return None,
            (View::Plan, _) if self.open.unread_text().is_some() => return None,
            (View::Run | View::Timeline | View::Monitor, Some(session)) => session.run().plan(),
            (_, Some(session)) if session.is_in_past() => session.run().plan(),
            _ => self.open.head()?,
        })
    }

    pub fn shown(&self) -> Option<Shown<'_>> {
        let (session, plan) = (self.session(), self.dates.tracked(self.shown_revision()?));
        let first = || plan.stages().first()?.tasks.first().copied();
        if self.focus.view == View::Monitor {
            static NONE: BTreeSet<TaskId> = BTreeSet::new();
            return Some(Shown {
                plan,
                session,
                selected: session?.foremost_task().or_else(first)?,
                marked: &NONE,
                search: "",
            });
        }
        let selected = self.open.selected.as_ref().and_then(|id| plan.find(id.as_str()));
        let selected =
            selected.or_else(|| plan.indexes().next().filter(|&task| !plan[task].group.is_empty()).or_else(first))?;
        Some(Shown { plan, session, selected, marked: &self.open.marked, search: &self.open.search })
    }

    pub fn select(&mut self, task: TaskIx) {
        // A click can arrive for a frame whose plan has just been replaced.
        if let Some(id) = self.shown().and_then(|shown| Some(shown.plan.tasks().get(task.index())?.id.clone())) {
            (self.open.selected, self.open.follows_run) = (Some(id), false);
        }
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

    /// The plan is dated, and any run that is shown is the record of people's work on it.
    pub fn is_tracked(&self) -> bool {
        self.plan.schedule().is_some() && self.session.is_none_or(|session| session.run().is_tracking())
    }

    pub fn badge(&self, task: TaskIx) -> Option<Badge> {
        // Work that people have yet to begin keeps the mark that says whether it is critical.
        let has_news =
            |&(run, task): &(&Run, TaskIx)| !run.is_tracking() || run.task(task).progress != Progress::Pending;
        self.in_run(task).filter(has_news).map(|(run, task)| theme::progress(run.task(task)))
    }

    pub fn is_marked(&self, task: TaskIx) -> bool {
        self.marked.contains(&self.plan[task].id)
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
