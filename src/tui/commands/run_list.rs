//! The menu of a workflow's runs.

use crate::run::{Choice, Event, TaskEvent};
use crate::service::{OpenRun, ResolvedId, Result, RunRecord, Service};
use crate::tui::overlay::{Menu, MenuItem};
use crate::tui::views::ago;
use crate::tui::workspace::Workspace;

/// Describing a run means replaying it, so older runs go without.
const MOST_REPLAYED: usize = 20;

pub(super) fn pick_run(ws: &mut Workspace) -> Result<()> {
    let Some(workflow) = ws.open.workflow.clone() else { return Ok(()) };
    ws.save_steps();
    let list = move |service: &Service| {
        let described = |(place, run): (usize, RunRecord)| {
            let id = ResolvedId::Run(run.workflow, run.id);
            let open = if place < MOST_REPLAYED { service.open_run(id, Some(&workflow))? } else { None };
            Ok((id, run, open.as_ref().map(particulars).unwrap_or_default()))
        };
        service.runs_of(workflow.id)?.into_iter().enumerate().map(described).collect::<Result<Vec<_>>>()
    };
    ws.load_overlay(list, |ws, runs| {
        let items = runs.into_iter().map(|(id, run, particulars)| {
            let label = format!("{} {} {}{particulars}", run.id.short(), run.mode.name(), run.status.name());
            let detail = if ws.open.run == Some(run.id) { "open".into() } else { ago(run.started_at) };
            let open = move |ws: &mut Workspace| {
                ws.open_workflow(id);
                Ok(())
            };
            MenuItem::new(label, open).detail(detail)
        });
        let menu = Menu::new("Runs of this workflow", items);
        ws.open_overlay(menu)
    })
}

/// What tells a run from its forks: how long it took, and the last choice made in it.
fn particulars(open: &OpenRun) -> String {
    let choice = open.entries().iter().rev().find_map(|entry| match &entry.event {
        Event::Task(task, TaskEvent::Chose(Choice::Retry)) => Some(format!("retried {}", task.mention())),
        Event::Task(task, TaskEvent::Chose(Choice::Skip)) => Some(format!("skipped {}", task.mention())),
        Event::Task(task, TaskEvent::Chose(Choice::Alternative(_))) => {
            Some(format!("alternative for {}", task.mention()))
        }
        Event::Task(task, TaskEvent::Reopened) => Some(format!("reran {}", task.mention())),
        Event::RolledBack => Some("rolled back".into()),
        _ => None,
    });
    let fork = open.record().setup.forked_from.map(|(_, event)| format!("forked at event {event}"));
    [Some(open.run().clock().to_string()), choice, fork]
        .into_iter()
        .flatten()
        .map(|part| format!(" · {part}"))
        .collect()
}
