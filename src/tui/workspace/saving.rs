//! Changes to the plan. Each shows at once and is stored by the worker, which merges or refuses it.

use std::sync::Arc;

use super::{Message, PlanFileEdit, Typed, Workspace};
use crate::decompose::ReadError;
use crate::plan::{Actual, Change, Edit, Ids, Plan, PlanId, TaskId};
use crate::run::{Mode, Request, Status};
use crate::service::{Code, Error, ResolvedId, Result, Revised, Service, Workflow};
use crate::text;
use crate::tui::keys::Command;
use crate::tui::worker::Urgency;

/// Why the plan changes, which decides what is said of it and what is kept if it is refused.
pub enum Cause {
    /// With the words that come before the list of changes.
    Edit(&'static str),
    /// With what was deleted, in words.
    Deletion(String),
    /// The typed text is planned again.
    Text,
    PlanFile(PlanFileEdit),
    /// Something else will say what happened.
    Silent,
    Undo,
    Redo,
}

/// Only this window's changes, so that undoing one leaves other people's in place.
#[derive(Default)]
pub struct EditHistory {
    pub undo: Vec<PastEdit>,
    pub redo: Vec<PastEdit>,
    pub reports: Vec<PastReport>,
}

pub struct PastReport {
    /// How many edits could be undone when it was made, which places it among them.
    pub after_edits: usize,
    pub task: TaskId,
    pub before: Actual,
    pub after: Actual,
}

pub struct PastEdit {
    /// The id that it was sent to the worker with.
    sent_as: PlanId,
    pub before: Arc<Plan>,
    pub after: Arc<Plan>,
}

impl EditHistory {
    fn record(&mut self, edit: PastEdit, cause: &Cause) {
        if !matches!(cause, Cause::Undo | Cause::Redo) {
            self.redo.clear();
        }
        if matches!(cause, Cause::Undo) { &mut self.redo } else { &mut self.undo }.push(edit);
    }

    /// Puts what was stored in place of what was sent; `None` if nothing was.
    fn settle(&mut self, sent_as: PlanId, stored: Option<&Revised>) {
        for edits in [&mut self.undo, &mut self.redo] {
            let Some(place) = edits.iter().rposition(|edit| edit.sent_as == sent_as) else { continue };
            let edit = |revised: &Revised| PastEdit {
                sent_as,
                before: revised.replaced.plan.clone(),
                after: revised.stored.plan.clone(),
            };
            edits.splice(place..=place, stored.map(edit));
        }
    }
}

fn in_brief(changes: &[Change]) -> String {
    match changes {
        [only] => only.to_string(),
        [first, rest @ ..] => format!("{first}, and {}", text::count(rest.len(), "more change")),
        [] => "The text is changed; the tasks are the same".into(),
    }
}

impl Cause {
    fn words(&self, Revised { replaced, stored }: &Revised) -> Option<String> {
        let changes = || in_brief(&replaced.plan.changes_to(&stored.plan));
        Some(match self {
            Self::Silent => return None,
            _ if replaced.plan_id == stored.plan_id => "The same change was made elsewhere".into(),
            Self::Edit(lead) => format!("{lead}: {}", changes()),
            Self::Deletion(label) => format!("Deleted {label}; {} takes that back", Command::Undo),
            Self::Text => format!("Stored as revision {} of {}", stored.revision, stored.id.short()),
            Self::PlanFile(_) => changes(),
            Self::Undo => format!("Undone: {}", in_brief(&stored.plan.changes_to(&replaced.plan))),
            Self::Redo => format!("Redone: {}", changes()),
        })
    }
}

impl Workspace {
    /// The open workflow, after storing any text that was typed since.
    pub fn stored_workflow(&mut self) -> Result<Workflow> {
        if self.open.typed.as_ref().is_some_and(Typed::contests_edits) {
            let next = format!(
                "Press {}, then enter, to plan again from the text; or {}, to drop the typing.",
                Command::Write,
                Command::Undo
            );
            return Err(Error::new(Code::InvalidState, "the text has changed something that you had corrected", next));
        }
        if self.open.typed_plan().is_some() {
            self.store_typed()?;
        }
        self.open.workflow.clone().ok_or_else(|| ReadError::Empty.into())
    }

    /// Stores the plan of the typed text, as a revision or as a new workflow.
    pub fn store_typed(&mut self) -> Result<()> {
        if let Some(plan) = self.open.typed.as_ref().map(|typed| typed.plan.clone()).transpose()? {
            match self.open.replanned().cloned() {
                Some(stored) => self.change_plan(&stored, plan, Cause::Text)?,
                None => self.create_workflow(plan),
            }
            self.open.selected.take_if(|_| self.focus.typing);
        }
        self.focus.typing = false;
        Ok(())
    }

    pub fn create_workflow(&mut self, plan: Arc<Plan>) {
        let (first, selected, jobs) = (Workflow::new(plan), self.open.selected.take(), self.open.jobs);
        self.open.typed = None;
        self.close_workflow();
        (self.open.selected, self.open.jobs, self.open.stored.latest) = (selected, jobs, Some(first.plan_id));
        self.set_workflow(first.clone());
        let create = move |service: &Service| (service.create(&first), first);
        self.worker.submit(Urgency::Awaited, create, |workspace, (created, first)| {
            match &created {
                Ok(()) => {
                    workspace.notify(format!("Stored as {}", first.id.short()));
                    workspace.send(Message::TextStored(first.plan));
                }
                Err(_) if workspace.open.id() == Some(first.id) => workspace.close_keeping_text(),
                Err(_) => {}
            }
            created.map(|()| true)
        });
    }

    /// For a workflow that the database does not have: its text stays in the editor, as unplanned.
    pub(super) fn close_keeping_text(&mut self) {
        let typed = self.open.typed.take().map(|typed| typed.text);
        let text = typed.or_else(|| Some(self.open.workflow.as_ref()?.plan.intention().into()));
        self.close_workflow();
        self.send(Message::RestoreText(text.unwrap_or_default()));
    }

    pub fn edit(&mut self, edit: Edit, cause: Cause) -> Result<()> {
        let plan = self.stored_workflow()?.plan;
        self.change_plan(&plan, plan.edited(edit)?.into(), cause)
    }

    /// Makes the change from `base` to `plan` in the open workflow, which may have changed since `base`.
    pub fn change_plan(&mut self, base: &Arc<Plan>, mut plan: Arc<Plan>, cause: Cause) -> Result<()> {
        let Some(current) = self.open.workflow.clone() else { return Ok(()) };
        if !Arc::ptr_eq(base, &current.plan) {
            let merged = plan.rebased(base, &current.plan, Ids::Stable);
            plan = merged.map_err(|conflict| Error::of_conflict(&conflict, current.id))?.into();
        }
        if plan == current.plan {
            self.notify("Nothing changed");
            return Ok(());
        }
        let next = current.next(plan.clone());
        self.open.edits.record(PastEdit { sent_as: next.plan_id, before: current.plan.clone(), after: plan }, &cause);
        (self.open.refused_file, self.is_touched) = (None, true);
        self.open.stored.unanswered += 1;
        self.set_workflow(next.clone());
        let revise = move |service: &Service| {
            let revised = service.revise(&current, &next);
            let revised = revised.map(|revised| (cause.words(&revised), revised));
            // After a refusal the window goes back to what is stored.
            let latest = || service.revision_of(ResolvedId::Workflow(current.id)).unwrap_or(current);
            (revised.map_err(|error| (error, latest())), next, cause)
        };
        self.worker.submit(Urgency::Awaited, revise, |workspace, (revised, sent, cause)| match revised {
            Ok((words, revised)) => workspace.after_revision(&sent, revised, words, &cause).map(|()| true),
            Err((error, latest)) => Err(workspace.after_refusal(&sent, latest, cause, error)),
        });
        Ok(())
    }

    /// `false` if the workflow is no longer open.
    fn take_answer(&mut self, sent: &Workflow, revised: Option<&Revised>, latest: Workflow) -> bool {
        if self.open.id() != Some(sent.id) {
            return false;
        }
        self.open.edits.settle(sent.plan_id, revised);
        self.open.stored.unanswered = self.open.stored.unanswered.saturating_sub(1);
        self.note_latest(latest);
        true
    }

    fn after_revision(
        &mut self,
        sent: &Workflow,
        revised: Revised,
        words: Option<String>,
        cause: &Cause,
    ) -> Result<()> {
        let mut sentences = Vec::from_iter(words);
        sentences.extend(self.finish_move(&revised.replaced.plan, &revised.stored.plan));
        if self.take_answer(sent, Some(&revised), revised.stored.clone()) {
            if revised.stored.plan_id != sent.plan_id {
                sentences.push("Merged with changes made elsewhere".into());
            }
            if self.open.stored.unanswered == 0 {
                sentences.extend(self.move_run_to(&revised.stored)?.map(String::from));
            }
        }
        if matches!(cause, Cause::Text) {
            self.send(Message::TextStored(sent.plan.clone()));
        }
        if !matches!(cause, Cause::Silent) {
            self.notify(sentences.join(". "));
        }
        Ok(())
    }

    fn after_refusal(&mut self, sent: &Workflow, latest: Workflow, cause: Cause, error: Error) -> Error {
        match (self.take_answer(sent, None, latest), cause) {
            (true, Cause::Text) if self.show_unseen_revision() => {
                self.send(Message::RestoreText(sent.plan.intention().into()));
                error.then("Your text is kept in the editor.")
            }
            (true, Cause::PlanFile(file)) => self.keep_refused_file(file, error),
            _ => error,
        }
    }

    pub fn keep_refused_file(&mut self, file: PlanFileEdit, error: Error) -> Error {
        self.open.refused_file = Some(file);
        error.then(format!("Your text is kept: {} opens it again.", Command::PlanFile))
    }

    pub(super) fn note_latest(&mut self, latest: Workflow) {
        (self.open.stored.latest, self.open.stored.unseen) = (Some(latest.plan_id), Some(latest));
    }

    /// Shows the latest revision, unless the person is in the middle of a change to the one that they see.
    pub fn show_unseen_revision(&mut self) -> bool {
        let is_idle = self.open.stored.unanswered == 0
            && self.open.typed.is_none()
            && !self.focus.typing
            && self.focus.overlay.is_none();
        let latest = self.open.stored.unseen.take_if(|_| is_idle);
        let Some((latest, shown)) = latest.zip(self.open.workflow.as_ref()).filter(|(a, b)| a.plan_id != b.plan_id)
        else {
            return false;
        };
        // A merge may have given the selected task another id.
        let title = |plan: &Plan| Some(plan[plan.find(self.open.selected.as_ref()?.as_str())?].title.clone());
        if let Some(sought) = title(&shown.plan).filter(|sought| Some(sought) != title(&latest.plan).as_ref())
            && let Some(task) = latest.plan.tasks().iter().find(|task| task.title == sought)
        {
            self.open.selected = Some(task.id.clone());
        }
        self.set_workflow(latest);
        true
    }

    /// Says so where the open run does not simply follow.
    fn move_run_to(&mut self, revision: &Workflow) -> Result<Option<&'static str>> {
        let open = self.open_session().map(|session| &session.open);
        let Some(open) = open.filter(|open| open.run().plan_id() != revision.plan_id) else { return Ok(None) };
        match (open.mode(), !open.run().has_ended(), open.fits(revision)) {
            // Edited commands never start unseen, so a real run moves only with a confirmed choice.
            (Mode::Real, true, _) => return Ok(Some("The run takes it up when you retry or continue")),
            (Mode::Reported, true, false) => {
                return Ok(Some("The run keeps its own revision, as this changes finished work"));
            }
            (Mode::Reported, true, true) => self.change_stored_run(Service::take_up_revision)?,
            (Mode::Reported, false, _) if open.status() == Status::Completed && open.run().is_tracking() => {
                self.change_stored_run(Service::take_up_revision)?;
            }
            (Mode::Simulated, true, true) => {
                self.travel(usize::MAX);
                self.simulate(Request::Revise(revision.plan_id, revision.plan.clone()))?;
            }
            _ => self.close_run(),
        }
        Ok(None)
    }
}
