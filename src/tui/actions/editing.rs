//! Changing the plan's shape. Every change is a new revision, and can be undone.

use std::sync::Arc;

use crate::decompose::Options;
use crate::format::{self, Format, Kind};
use crate::plan::{Change, Direction, EdgeKind, Edit, Outcome, Plan, Task, TaskId};
use crate::run::{Mode, Request};
use crate::service::{Error, Result};
use crate::text;
use crate::tui::app::{App, Notice, TerminalEffect};
use crate::tui::overlay::{Item, Menu, Prompt};

pub(super) fn in_brief(changes: &[Change]) -> String {
    match changes {
        [only] => only.to_string(),
        [first, rest @ ..] => format!("{first}, and {}", text::count(rest.len(), "more change")),
        [] => "The text is changed; the tasks are the same".into(),
    }
}

impl App {
    /// The stored plan and its selected task, which is what edits apply to.
    pub(super) fn edited_task(&mut self) -> Result<(Arc<Plan>, Task)> {
        let selected = self.shown().map(|shown| shown.task().id.clone()).ok_or(crate::decompose::ReadError::Empty)?;
        let plan = self.stored_workflow()?.plan;
        let task = plan[crate::service::find_task(&plan, selected.as_str())?].clone();
        Ok((plan, task))
    }

    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        let deed = match edit {
            Edit::Split { .. } => "Split",
            Edit::Merge { .. } => "Merged",
            Edit::DropImplied { .. } => "Implied tasks removed",
            _ => "Edited",
        };
        let edited = self.stored_workflow()?.plan.edited(edit)?;
        self.revise(Arc::new(edited)).map(|()| self.preface(deed))
    }

    /// Stores a revision that `u` takes back.
    pub(super) fn revise(&mut self, plan: Arc<Plan>) -> Result<()> {
        if let Some(replaced) = self.replace_plan(plan, in_brief)? {
            self.desk.undo.push(replaced);
            self.desk.redo.clear();
        }
        Ok(())
    }

    /// Returns the plan that was replaced, unless nothing changed.
    pub(super) fn replace_plan(
        &mut self,
        plan: Arc<Plan>,
        describe: impl FnOnce(&[Change]) -> String,
    ) -> Result<Option<Arc<Plan>>> {
        let Some(old) = self.desk.workflow.clone() else { return Ok(None) };
        let changes = old.plan.changes_to(&plan);
        if changes.is_empty() && old.plan.intention() == plan.intention() && old.plan.tasks() == plan.tasks() {
            self.tell("Nothing changed");
            return Ok(None);
        }
        let workflow = self.service.revise(old.id, plan)?;
        let revise = Request::Revise(workflow.plan_id, workflow.plan.clone());
        self.set_workflow(workflow);
        self.unparsed_plan_file = None;
        let mut news = describe(&changes);
        let run = self.desk.session.as_ref().map(|session| session.journal.run());
        match run.map(|run| (run.mode(), run.has_ended(), run.decide(&revise).is_ok())) {
            None => {}
            // Edited commands never start unseen, so a real run moves only with a confirmed choice.
            Some((Mode::Real, false, _)) => news += ". The run takes it up when you retry or continue",
            Some((_, false, true)) => {
                self.travel(usize::MAX);
                self.ask(revise.into())?;
            }
            Some((Mode::Reported, false, false)) => {
                news += ". The run keeps its own revision, as this changes finished work"
            }
            Some(_) => {
                self.save_steps()?;
                self.desk.session = None;
            }
        }
        self.tell(news);
        Ok(Some(old.plan))
    }

    /// Says what was done, before the list of what it changed.
    fn preface(&mut self, deed: &str) {
        if let Some(Notice::News(news, _)) = &mut self.notice {
            *news = format!("{deed}: {news}");
        }
    }

    /// A title is kept as it was typed, unless it also gives an estimate, an owner or a command.
    fn typed_task(&self, id: TaskId, words: &str) -> Task {
        let read = self.reader.read(words, Options { expand: false, ..Options::default() });
        match read.map(|draft| <[Task; 1]>::try_from(draft.tasks)) {
            Ok(Ok([task])) if !task.estimate.is_guess() || task.owner.is_some() || task.work.command().is_some() => {
                Task { id, span: None, ..task }
            }
            _ => self.reader.task(id, words),
        }
    }

    fn add(
        &mut self,
        title: &str,
        direction: Option<Direction>,
        after: Vec<TaskId>,
        before: Vec<TaskId>,
    ) -> Result<()> {
        let id = self.stored_workflow()?.plan.draft().fresh_id();
        let mut task = self.typed_task(id.clone(), title);
        if let Some(direction) = direction.filter(|&direction| direction != task.direction) {
            (task.direction, task.direction_reason) = (direction, format!("suggested for {direction}"));
        }
        self.edit(Edit::Add { task, after, before })?;
        self.desk.selected = Some(id);
        Ok(())
    }

    pub(super) fn add_task(&mut self) -> Result<()> {
        let (_, task) = self.edited_task()?;
        let help = format!("It will wait for {}. Afterwards, L links it to others and U unlinks it.", task.label());
        self.open(Prompt::new("Add a task", help, move |app, title| {
            app.add(title, None, vec![task.id.clone()], Vec::new())
        }))
    }

    pub(super) fn accept_suggestion(&mut self, direction: Direction) -> Result<()> {
        let Some(suggestion) = self.desk.suggestion(direction).cloned() else { return Ok(()) };
        self.add(&suggestion.title, Some(direction), suggestion.after, suggestion.before)
    }

    pub(super) fn split(&mut self) -> Result<()> {
        let (_, task) = self.edited_task()?;
        let (id, help) = (task.id.clone(), "Separate the parts with semicolons. They run one after the other.");
        let prompt = Prompt::new(format!("Split {}", task.label()), help, move |app, answer| {
            let titles = answer.split([';', '\n']).map(str::trim).filter(|title| !title.is_empty());
            let mut parts: Vec<Task> =
                titles.map(|title| app.typed_task(id.clone(), &text::capitalised(title))).collect();
            if parts.len() == 1 {
                parts = app
                    .reader
                    .read(answer, Options { expand: false, ..Options::default() })
                    .map_or(parts, |draft| draft.tasks);
                parts.iter_mut().for_each(|part| part.span = None);
            }
            app.edit(Edit::Split { task: id.clone(), parts })
        });
        self.open(prompt.with(&task.title))
    }

    fn pick_other_task(
        &mut self,
        title: String,
        picked: impl Fn(&mut App, &Task, &Task) -> Result<()> + Copy + 'static,
    ) -> Result<()> {
        let (plan, task) = self.edited_task()?;
        let task = Arc::new(task);
        let items = plan.indexes().filter(|&other| plan[other].id != task.id).map(|other| {
            let (owned, task) = (plan.clone(), task.clone());
            Item::new(plan[other].label(), move |app| picked(app, &task, &owned[other])).detail(plan[other].direction)
        });
        self.open(Menu::new(title, items))
    }

    pub(super) fn merge(&mut self) -> Result<()> {
        let title = format!("Merge into {}", self.edited_task()?.1.label());
        self.pick_other_task(title, |app, task, other| {
            app.edit(Edit::Merge { keep: task.id.clone(), absorb: other.id.clone() })
        })
    }

    pub(super) fn delete_task(&mut self) -> Result<()> {
        let (plan, task) = self.edited_task()?;
        let order: Vec<&TaskId> =
            plan.stages().iter().flat_map(|stage| &stage.tasks).map(|&task| &plan[task].id).collect();
        let place = order.iter().position(|id| **id == task.id).unwrap_or(0);
        self.edit(Edit::Delete(task.id.clone()))?;
        self.desk.selected = order.get(place + 1).or(order.get(place.saturating_sub(1))).map(|id| (*id).clone());
        self.tell(format!("Deleted {}; u brings it back", task.label()));
        Ok(())
    }

    pub(super) fn link(&mut self) -> Result<()> {
        let title = format!("Link {} with", self.edited_task()?.1.label());
        self.pick_other_task(title, |app, task, other| {
            let (this, that) = (task.id.short(), other.id.short());
            let kinds = [
                ('a', format!("{this} starts after {that}"), EdgeKind::MustFollow, other, task),
                ('b', format!("{this} completes before {that}"), EdgeKind::MustPrecede, task, other),
                ('s', format!("{this} runs only if {that} succeeds"), EdgeKind::Enables(Outcome::Success), other, task),
                ('f', format!("{this} runs only if {that} fails"), EdgeKind::Enables(Outcome::Failure), other, task),
                ('n', format!("{this} never runs at the same time as {that}"), EdgeKind::Blocks, task, other),
            ];
            let items = kinds.map(|(key, label, kind, earlier, later)| {
                let edit = Edit::Link { earlier: earlier.id.clone(), later: later.id.clone(), kind };
                Item::new(label, move |app| app.edit(edit.clone())).key(key).detail(kind.name())
            });
            app.open(Menu::new(
                format!("{} and {}", text::clip(&task.label(), 32), text::clip(&other.label(), 32)),
                items,
            ))
        })
    }

    pub(super) fn unlink(&mut self) -> Result<()> {
        let (plan, task) = self.edited_task()?;
        let items = plan.edges().iter().filter(|edge| edge.touches(&task.id)).map(|edge| {
            let (earlier, later) = edge.ends();
            let (relation, other) = match edge.kind {
                EdgeKind::Blocks => ("never beside", if *earlier == task.id { later } else { earlier }),
                _ if *later == task.id => ("waits for", earlier),
                _ => ("holds up", later),
            };
            let other_label = plan.find(other.as_str()).map_or(other.to_string(), |other| plan[other].label());
            let edit = Edit::Unlink(task.id.clone(), other.clone());
            Item::new(format!("{relation} {other_label}"), move |app| app.edit(edit.clone())).detail(edge.basis.name())
        });
        self.open(Menu::new(format!("Remove a link of {}", task.label()), items))
    }

    pub(super) fn drop_implied(&mut self) -> Result<()> {
        let plan = self.stored_workflow()?.plan;
        let read = self.reader.read(plan.intention(), Options { expand: false, ..Options::default() }).ok();
        let goal = read.and_then(|draft| draft.tasks.into_iter().next());
        let goal = goal.unwrap_or_else(|| self.reader.task(plan.draft().fresh_id(), plan.intention()));
        self.edit(Edit::DropImplied { goal })
    }

    pub(super) fn edit_plan_file(&mut self) -> Result<()> {
        let workflow = self.stored_workflow()?;
        let exported = || format::export(&workflow.plan, workflow.plan_id, workflow.id, Format::Toml);
        self.errands.push(TerminalEffect::EditPlanFile(self.unparsed_plan_file.clone().unwrap_or_else(exported)));
        Ok(())
    }

    pub fn take_plan_file(&mut self, text: String) -> Result<()> {
        let old = self.stored_workflow()?.plan;
        let read = format::read(&self.reader, &text, Kind::PlanFile, Options::default()).map_err(Error::from).and_then(
            |mut draft| {
                format::carry_over(old.draft(), &mut draft);
                let plan = Plan::from(draft);
                match plan.first_error().filter(|error| !old.issues().contains(error)) {
                    Some(error) => Err(error.into()),
                    None => Ok(plan),
                }
            },
        );
        match read {
            Ok(plan) => self.revise(Arc::new(plan)),
            Err(error) => {
                self.unparsed_plan_file = Some(text);
                Err(Error { suggestion: format!("{} Your text is kept: V opens it again.", error.suggestion), ..error })
            }
        }
    }
}
