//! The menu of a workflow's runs.

use crate::plan::WorkflowId;
use crate::run::{Choice, Event, Mode, TaskEvent};
use crate::service::{Comparison, OpenRun, ResolvedId, Result, RunRecord, Service};
use crate::text;
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph};
use crate::tui::theme;
use crate::tui::views::ago;
use crate::tui::widgets::{muted, plain, span};
use crate::tui::workspace::Workspace;

/// Describing a run means replaying it, so older runs go without.
const MOST_REPLAYED: usize = 20;
const MOST_TIMES: usize = 3;
const LABEL_COLUMNS: usize = 22;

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
        let second = runs.iter().filter(|(_, run, _)| run.mode == Mode::Real).nth(1).map(|(_, run, _)| run.workflow);
        let comparison = second.map(|workflow| MenuItem::new("Compare the real runs", move |ws| compare(ws, workflow)));
        let items = runs.into_iter().map(|(id, run, particulars)| {
            let label = format!("{} {} {}{particulars}", run.id.short(), run.mode.name(), run.status.name());
            let detail = if ws.open.run == Some(run.id) { "open".into() } else { ago(run.started_at) };
            let open = move |ws: &mut Workspace| {
                ws.open_workflow(id);
                Ok(())
            };
            MenuItem::new(label, open).detail(detail)
        });
        let menu = Menu::new("Runs of this workflow", items.chain(comparison).collect::<Vec<_>>());
        ws.open_overlay(menu)
    })
}

fn compare(ws: &mut Workspace, workflow: WorkflowId) -> Result<()> {
    ws.load_overlay(
        move |service| service.compare_runs(workflow, MOST_REPLAYED),
        |ws, Comparison { runs, tasks }| {
            let runs = runs.iter().map(|run| {
                let (name, badge) = (format!("{} ", run.run_id.short()), theme::status(run.status));
                let facts = format!(" · {} · {} {}", ago(run.started_at), run.elapsed_seconds.0, run.params_in_words());
                Paragraph::new(2, [span(name, theme::accent()), span(run.status.name(), badge.style), plain(facts)])
            });
            let tasks = tasks.iter().map(|task| {
                let times =
                    task.seconds.iter().take(MOST_TIMES).map(|took| took.map_or("-".into(), |took| took.0.to_string()));
                let times: String = times.map(|took| format!("{took:>8}")).collect();
                let findings = span(format!("  {}", task.findings().join(", ")), theme::caution());
                Paragraph::new(
                    LABEL_COLUMNS as u16,
                    [plain(text::fit(&task.label, LABEL_COLUMNS)), muted(times), findings],
                )
            });
            let paragraphs = runs.chain(Paragraph::heading("Each task, newest run first")).chain(tasks);
            ws.open_overlay(Page::new("Real runs compared", paragraphs))
        },
    )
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
    let values = open.variables().into_iter().map(|(name, value)| Some(text::clip(&format!("{name}={value}"), 24)));
    [Some(open.run().clock().to_string()), choice, fork]
        .into_iter()
        .chain(values)
        .flatten()
        .map(|part| format!(" · {part}"))
        .collect()
}
