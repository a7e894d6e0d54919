//! Stored workflows and their runs, one to a line.

use jiff::Timestamp;

use super::{Console, Line, style};
use crate::service::{RunRecord, Summary};
use crate::text;

const MOST_RUNS: usize = 5;
const INTENTION_COLUMNS: usize = 36;

pub fn library(out: &mut Console, summaries: &[Summary]) {
    let cells = |summary: &Summary| {
        [
            Line::of(style::ACCENT.bold(), summary.id.short()),
            Line::of(style::status(summary.status), summary.status.name()),
            Line::of(style::MUTED, summary.run.map_or("", |(_, mode)| mode.name())),
            Line::of(style::MUTED, age(summary.created_at)),
            Line::of(style::MUTED, text::count(summary.task_count, "task")),
        ]
    };
    let rows: Vec<[Line; 5]> = summaries.iter().map(cells).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let mut widths: Vec<usize> = (0..5).map(widest).map(|width| if width > 0 { width + 2 } else { 0 }).collect();
    // The intention is what tells workflows apart, so the last columns give way to it.
    while widths.len() > 2 && out.room(widths.iter().sum()) < INTENTION_COLUMNS {
        widths.pop();
    }
    for (summary, row) in summaries.iter().zip(rows) {
        let lead =
            row.into_iter().zip(&widths).fold(Line::default(), |lead, (cell, &width)| lead.then(cell.padded(width)));
        let intention = text::clip(&summary.title(), out.room(lead.width()).min(120));
        out.line(lead.plain(intention));
    }
}

pub fn runs(out: &mut Console, runs: &[RunRecord]) {
    for run in runs.iter().take(MOST_RUNS) {
        out.line(Line::dotted([
            Line::from("  run ").styled(style::ACCENT, run.id.short()),
            run.mode.name().into(),
            Line::of(style::status(run.status), run.status.name()),
            Line::of(style::MUTED, age(run.started_at)),
            text::clip(
                &run.setup
                    .variables
                    .iter()
                    .map(|(name, value)| format!("{name}={value}"))
                    .collect::<Vec<_>>()
                    .join(" "),
                40,
            )
            .into(),
        ]));
    }
    if runs.len() > MOST_RUNS {
        out.line(Line::of(style::MUTED, format!("  … and {}", text::count(runs.len() - MOST_RUNS, "earlier run"))));
    }
}

fn age(then: Timestamp) -> String {
    match Timestamp::now().as_second() - then.as_second() {
        ..60 => "just now".into(),
        seconds @ ..3600 => format!("{}m ago", seconds / 60),
        seconds @ ..86_400 => format!("{}h ago", seconds / 3600),
        seconds => format!("{}d ago", seconds / 86_400),
    }
}
