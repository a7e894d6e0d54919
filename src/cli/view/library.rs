//! Stored workflows and their runs, one to a line.

use jiff::Timestamp;

use super::{Console, Line, style};
use crate::store::{RunRecord, Summary};
use crate::text;

const MOST_RUNS: usize = 5;

pub fn library(out: &mut Console, summaries: &[Summary]) {
    let standing = |summary: &Summary| {
        let status = Line::of(style::status(summary.status), summary.status.name());
        status.muted(summary.run.map(|(_, mode)| format!(" ({})", mode.name())).unwrap_or_default())
    };
    let widest = summaries.iter().map(|summary| standing(summary).width()).max().unwrap_or(0);
    let digits = summaries.iter().map(|summary| summary.task_count.to_string().len()).max().unwrap_or(0);
    for summary in summaries {
        let lead = Line::of(style::ACCENT.bold(), summary.id.short())
            .muted(format!("  {:>8}  ", age(summary.created_at)))
            .then(standing(summary).padded(widest))
            .muted(format!("  {:>1$}  ", text::count(summary.task_count, "task"), digits + " tasks".len()));
        let words: Vec<&str> = summary.intention.split_whitespace().take(60).collect();
        let intention = text::clip(&words.join(" "), out.room(lead.width()).min(120));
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
