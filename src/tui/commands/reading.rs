//! Pages to read: a task, the issues, a checkpoint, an output.

use crate::plan::Aspect;
use crate::run::Checkpoint;
use crate::service::{CheckpointJson, Result};
use crate::text;

use crate::tui::overlay::{Menu, MenuItem, OutputViewer, Overlay, Page, Paragraph};
use crate::tui::theme;
use crate::tui::views::{describe, describe_issue};
use crate::tui::widgets::{muted, plain, span};
use crate::tui::workspace::Workspace;

pub(super) fn read_details(ws: &mut Workspace) -> Result<()> {
    ws.shown()
        .map(|shown| Page::new(shown.task().label(), describe(&shown)))
        .map_or(Ok(()), |page| ws.open_overlay(page))
}

pub(super) fn read_issues(ws: &mut Workspace) -> Result<()> {
    let Some(plan) = ws.shown().map(|shown| shown.plan) else { return Ok(()) };
    let verdict =
        if plan.first_error().is_some() { span("not valid", theme::bad()) } else { span("valid", theme::good()) };
    let scores =
        format!(" · coherence {} · completeness {}", plan.score(Aspect::Coherence), plan.score(Aspect::Completeness));
    let mut paragraphs = vec![Paragraph::new(0, [verdict, plain(scores)])];
    if !plan.issues().is_empty() {
        paragraphs.extend(Paragraph::heading("Issues").into_iter().chain(plan.issues().iter().map(describe_issue)));
    }
    if !plan.draft().notes.is_empty() {
        paragraphs.extend(
            Paragraph::heading("Notes from the text").into_iter().chain(plan.draft().notes.iter().map(Paragraph::text)),
        );
    }
    ws.open_overlay(Page::new("The plan", paragraphs))
}

pub(super) fn pick_checkpoint(ws: &mut Workspace) -> Result<()> {
    let Some((plan, checkpoints)) =
        ws.session().map(|session| (session.run().plan().clone(), session.run().checkpoints().to_vec()))
    else {
        return Ok(());
    };
    if let [only] = checkpoints[..] {
        return read_checkpoint(ws, only);
    }
    let items = checkpoints.into_iter().rev().map(|checkpoint| {
        let detail = if checkpoint.superseded { "superseded".into() } else { format!("at {}", checkpoint.at) };
        MenuItem::new(format!("⚑ {}", plan.checkpoint_name(Some(checkpoint.stage))), move |ws| {
            read_checkpoint(ws, checkpoint)
        })
        .detail(detail)
    });
    ws.open_overlay(Menu::new("Checkpoints", items))
}

fn read_checkpoint(ws: &mut Workspace, checkpoint: Checkpoint) -> Result<()> {
    let Some(run) = ws.open.run else { return Ok(()) };
    ws.save_steps();
    ws.load_overlay(
        move |service| service.checkpoint(&service.run(run)?, checkpoint),
        move |ws, saved| show_checkpoint(ws, checkpoint, &saved),
    )
}

fn show_checkpoint(ws: &mut Workspace, checkpoint: Checkpoint, saved: &CheckpointJson) -> Result<()> {
    let Some(plan) = ws.session().map(|session| session.run().plan()) else { return Ok(()) };
    let label = |id: &crate::plan::TaskId| plan.find(id.as_str()).map_or(id.to_string(), |task| plan[task].label());
    let (snapshot, setup) = (&saved.context_snapshot, &saved.context_snapshot.environment);
    let superseded = checkpoint.superseded.then(|| span(" · superseded", theme::caution()));
    let mut paragraphs = vec![
        Paragraph::field("To resume", [plain(&saved.resume_instructions)]),
        Paragraph::field(
            "Taken",
            [plain(format!("{} into the run, at event {}", checkpoint.at, checkpoint.event + 1))]
                .into_iter()
                .chain(superseded),
        ),
        Paragraph::field(
            "Where",
            [plain(format!("{} · {} · pde {}", setup.folder.display(), setup.platform, setup.version))],
        ),
        Paragraph::field("Id", [plain(saved.checkpoint_id.to_string())]),
    ];
    paragraphs.extend(Paragraph::heading("Snapshot"));
    for id in &snapshot.completed_tasks {
        paragraphs.push(Paragraph::new(2, [span("✓ ", theme::good()), plain(label(id))]));
        let output = snapshot.outputs.get(id).and_then(|output| output.trim().lines().last()).map(text::without_codes);
        paragraphs.extend(
            output.map(|output| Paragraph::new(4, [muted(format!("    {}", text::clip(output.trim_end(), 160)))])),
        );
    }
    paragraphs.extend(
        snapshot
            .skipped_tasks
            .iter()
            .map(|id| Paragraph::new(2, [span("↷ ", theme::caution()), plain(label(id)), muted(" skipped")])),
    );
    let title = format!("Checkpoint {}", plan.checkpoint_name(Some(checkpoint.stage)));
    ws.open_overlay(Page::new(title, paragraphs))
}

pub(super) fn read_output(ws: &mut Workspace) -> Result<()> {
    ws.open.follows_run = false;
    ws.open_overlay(Overlay::Output(OutputViewer::default()))
}
