//! A run's history, its tasks and its checkpoints.

use super::{Console, Line, TaskTable, plan::heading, stage_heading, style};
use crate::cli::invocation::Invocation;
use crate::plan::{Plan, Task, TaskId};
use crate::run::{Progress, TaskStatus, Tone};
use crate::service::{CheckpointJson, HistoryFormatter, HistoryLine, OpenRun};
use crate::text;

/// On a terminal a longer history would only push the outcome's context out of the scrollback.
const MOST_EVENTS: usize = 200;

pub fn event(out: &mut Console, line: &HistoryLine) {
    event_line(out, &line.when(), line.task_id.as_ref(), (line.glyph, line.tone), &line.words());
}

pub fn event_line(out: &mut Console, at: &str, task: Option<&TaskId>, (glyph, tone): (&str, Tone), words: &str) {
    let colour = style::tone(tone);
    let lead = Line::of(style::MUTED, format!("{at:>7}  ")).styled(colour, glyph).plain(" ");
    let colour = if matches!(tone, Tone::Caution | Tone::Bad | Tone::Attention) { colour } else { style::PLAIN };
    let id = task.map(TaskId::short).filter(|id| words.starts_with(id)).unwrap_or_default();
    out.hanging(lead, Line::of(colour.bold(), id).styled(colour, &words[id.len()..]));
}

/// All that its writer says about a step.
pub fn step_text(out: &mut Console, task: &Task) {
    out.hanging(Line::of(style::ATTENTION, "? "), Line::of(style::STRONG, task.label()));
    task.notes.iter().flat_map(|note| note.lines()).for_each(|line| out.hanging("  ", line));
    out.blank();
}

/// The end of the real output, in a column beside the expected one.
pub fn beside_expected(out: &mut Console, indent: usize, expected: &str, output: &[u8]) {
    const MOST_LINES: usize = 12;
    let output = text::text_and_colours(&String::from_utf8_lossy(output), false);
    let (real, expected): (Vec<&str>, Vec<&str>) =
        (output.trim_end().lines().collect(), expected.lines().take(MOST_LINES).collect());
    let real = &real[real.len().saturating_sub(MOST_LINES)..];
    let half = out.room(indent + 3).min(160) / 2;
    let width = expected.iter().map(|line| text::cells(line)).max().unwrap_or(0).max("Expected".len()).min(half);
    let row = |left: &str| Line::spaces(indent).muted(text::fit(left, width)).muted(" │ ");
    out.line(row("Expected").muted("Printed"));
    for place in 0..expected.len().max(real.len()) {
        let [left, right] = [&expected[..], real].map(|lines| lines.get(place).copied().unwrap_or_default());
        out.line(row(left).plain(text::clip(right, 2 * half - width)));
    }
}

/// The events after the first `known`.
pub fn recent_history(cx: &mut Invocation, id: &str, open: &OpenRun, known: usize) {
    let most = if cx.out.is_terminal() { MOST_EVENTS } else { usize::MAX };
    let first = known.max(open.entries().len().saturating_sub(most));
    if first > known {
        cx.out.command(&format!("… {}", text::count(first - known, "earlier event")), &cx.commands.spell(&["log", id]));
    }
    let mut formatter = HistoryFormatter::after(open, first);
    while let Some(line) = formatter.next_line(open) {
        event(&mut cx.out, &line);
    }
    if first < open.entries().len() {
        cx.out.blank();
    }
}

pub fn tasks(out: &mut Console, open: &OpenRun) {
    let (run, plan, now) = (open.run(), open.run().plan(), open.now());
    heading(out, plan);
    let table = TaskTable::new(out, plan, 0);
    for (place, stage) in plan.stages().iter().enumerate() {
        let name = plan.given_checkpoint_name(stage.id).unwrap_or("checkpoint");
        let saved = if run.is_saved(place) { Line::of(style::GOOD, format!("⚑ {name}")) } else { Line::default() };
        out.line(Line::dotted([stage_heading(stage.id), saved]));
        for &task in &stage.tasks {
            let status = open.task_status(task);
            let colour = style::task_status(status);
            let standing = match (status, run.task(task).progress) {
                (TaskStatus::Interrupted, _) => Line::of(colour, status.to_string()),
                (_, Progress::Completed) => Line::of(style::MUTED, run.standing(task, now)),
                _ => Line::of(colour, run.standing(task, now)),
            };
            let owner = plan[task].owner.as_ref().map(|owner| Line::of(style::ACCENT, format!("@{owner}")));
            let claim = open.claim_on(task).filter(|claim| claim.lease.is_some());
            let holder = claim.map(|claim| Line::of(style::MUTED, claim.in_words()));
            let details = Line::dotted([owner.unwrap_or_default(), standing, holder.unwrap_or_default()]);
            table.row(out, Line::of(colour, status.glyph()), task, "", details);
        }
    }
    out.blank();
}

pub fn checkpoint(out: &mut Console, plan: &Plan, checkpoint: &CheckpointJson) {
    let taken = checkpoint.timestamp.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string();
    out.paragraph(Line::dotted([
        Line::of(style::GOOD.bold(), format!("⚑ Checkpoint {}", plan.checkpoint_name(Some(checkpoint.stage_id)))),
        Line::of(style::ACCENT, checkpoint.checkpoint_id.short()),
        Line::of(style::MUTED, taken),
        Line::of(style::CAUTION, if checkpoint.superseded { "superseded" } else { "" }),
    ]));
    let snapshot = &checkpoint.context_snapshot;
    let held = [(&snapshot.completed_tasks, TaskStatus::Completed), (&snapshot.skipped_tasks, TaskStatus::Skipped)];
    for (id, status) in held.into_iter().flat_map(|(ids, status)| ids.iter().map(move |id| (id, status))) {
        let label = plan.find(id.as_str()).map_or_else(|| id.to_string(), |task| plan[task].label());
        out.hanging(Line::of(style::task_status(status), format!("  {} ", status.glyph())), label);
        let last_line = snapshot.outputs.get(id).and_then(|output| output.trim_end().lines().next_back());
        if let Some(words) = last_line {
            out.line(Line::spaces(6).muted(text::clip(words, out.room(6).min(200))));
        }
    }
    let place = &snapshot.environment;
    out.blank();
    out.line(Line::of(
        style::MUTED,
        format!("{} · {} · pde {}", place.folder.display(), place.platform, place.version),
    ));
    out.paragraph(&checkpoint.resume_instructions);
}
