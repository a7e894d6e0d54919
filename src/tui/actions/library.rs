//! Opening, filtering and deleting stored workflows.

use crate::run::{Choice, Event, Mode, Status, TaskEvent};
use crate::service::Result;
use crate::store::{Journal, ResolvedId};
use crate::text;
use crate::tui::action::View;
use crate::tui::app::{App, TerminalEffect};
use crate::tui::overlay::{Item, Menu, Page, Paragraph};
use crate::tui::views::{Filter, ago};

/// Telling a run's story means replaying it, so older runs go without.
const MOST_REPLAYED: usize = 20;

impl App {
    /// Says whether anything in it changed.
    pub fn reload_library(&mut self) -> Result<bool> {
        let summaries = self.service.list()?;
        let needs_person = [Status::Waiting, Status::Failed, Status::Interrupted];
        // The open run speaks for itself.
        let open = self.desk.workflow.as_ref().map(|workflow| workflow.id);
        let newly_stuck = summaries.iter().find(|summary| {
            let is_work = summary.run.is_some_and(|(_, mode)| mode != Mode::Simulated) && Some(summary.id) != open;
            is_work
                && needs_person.contains(&summary.status)
                && self.library.status_of(summary.id) == Some(Status::Running)
        });
        if let Some(stuck) = newly_stuck.filter(|_| self.watching) {
            self.errands.push(TerminalEffect::Notify(format!("{}: {}", stuck.status.name(), stuck.intention)));
        }
        self.library.reload(summaries, &self.service)
    }

    /// Opens what an id names, at the event where it was left.
    pub fn open_named(&mut self, named: ResolvedId) -> Result<()> {
        let workflow = self.service.revision_of(named)?;
        let journal = self.service.journal(named, Some(&workflow))?;
        self.close_workflow()?;
        self.desk.current_run = self.service.current_run(workflow.id)?;
        // A finished run of an older revision is history: it opens only when it is asked for.
        let journal = journal.filter(|journal| {
            let run = journal.run();
            run.plan_id() == workflow.plan_id || !run.has_ended() && run.mode() != Mode::Simulated
        });
        self.set_workflow(workflow);
        (self.view, self.typing) = (View::Plan, false);
        if let Some(mut journal) = journal {
            let seen = self.service.observe(&mut journal)?;
            self.follow(journal, seen)?;
            self.view = View::Run;
            self.attend();
        }
        Ok(())
    }

    pub(super) fn open_selected(&mut self) -> Result<()> {
        self.library.selected().map(|summary| summary.id).map_or(Ok(()), |id| self.open_named(ResolvedId::Workflow(id)))
    }

    pub(super) fn pick_filter(&mut self) -> Result<()> {
        let items = Filter::ALL.map(|(key, filter)| {
            Item::new(filter.name(), move |app| {
                let _: () = app.library.filter(filter);
                Ok(())
            })
            .key(key)
            .detail(self.library.count(filter))
        });
        self.open(Menu::new("Show", items))
    }

    pub(super) fn delete_selected(&mut self) -> Result<()> {
        let Some(summary) = self.library.selected() else { return Ok(()) };
        let (id, runs) = (summary.id, self.service.runs_of(summary.id)?.len());
        let loss = format!("Its plan and {} go with it. This cannot be undone.", text::count(runs, "run"));
        let paragraphs =
            [Paragraph::text(text::clip(&summary.intention, 200)), Paragraph::default(), Paragraph::text(loss)];
        self.open(Page::new(format!("Delete workflow {}?", id.short()), paragraphs).confirm("delete", move |app| {
            app.save_steps()?;
            app.service.remove(id)?;
            if app.desk.workflow.as_ref().is_some_and(|open| open.id == id) {
                app.close_workflow()?;
                app.rewrite(|editor| editor.set(""));
            }
            app.tell(format!("Deleted {}", id.short()));
            app.reload_library().map(drop)
        }))
    }

    pub(super) fn pick_run(&mut self) -> Result<()> {
        self.save_steps()?;
        let Some(workflow) = self.desk.workflow.as_ref().map(|workflow| workflow.id) else { return Ok(()) };
        let open = self.desk.session.as_ref().map(|session| session.journal.id());
        let mut items = Vec::new();
        for (place, run) in self.service.runs_of(workflow)?.into_iter().enumerate() {
            let named = ResolvedId::Run(workflow, run.id);
            let journal = match place {
                ..MOST_REPLAYED => self.service.journal(named, self.desk.workflow.as_ref())?,
                _ => None,
            };
            let story = journal.as_ref().map(story).unwrap_or_default();
            let label = format!("{} {} {}{story}", run.id.short(), run.mode.name(), run.status.name());
            let detail = if open == Some(run.id) { "open".into() } else { ago(run.started_at) };
            items.push(Item::new(label, move |app| app.open_named(named)).detail(detail));
        }
        self.open(Menu::new("Runs of this workflow", items))
    }
}

/// What tells a run from its forks: how long it took, and the last choice made in it.
fn story(journal: &Journal) -> String {
    let choice = journal.entries().iter().rev().find_map(|entry| match &entry.event {
        Event::Task(task, TaskEvent::Chose(Choice::Retry)) => Some(format!("retried {}", task.mention())),
        Event::Task(task, TaskEvent::Chose(Choice::Skip)) => Some(format!("skipped {}", task.mention())),
        Event::Task(task, TaskEvent::Chose(Choice::Alternative(_))) => {
            Some(format!("alternative for {}", task.mention()))
        }
        Event::Task(task, TaskEvent::Reopened) => Some(format!("reran {}", task.mention())),
        Event::RolledBack => Some("rolled back".into()),
        _ => None,
    });
    let fork = journal.record().setup.forked_from.map(|(_, event)| format!("forked at event {event}"));
    [Some(journal.run().clock().to_string()), choice, fork]
        .into_iter()
        .flatten()
        .map(|part| format!(" · {part}"))
        .collect()
}
