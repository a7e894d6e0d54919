//! Where a run has got to, and the ways on from there.

use super::{DETAILS, Line, short_ids, style};
use crate::cli::invocation::Invocation;
use crate::plan::Millis;
use crate::run::{Mode, Phase, Progress, ResumeOption, Run, Status};
use crate::service::{OpenRun, Recovery};
use crate::text;

const SCRIPT_LINES: usize = 6;
const OUTPUT_LINES: usize = 8;
const OUTPUT_BYTES: usize = 16 << 10;
/// In the output of a program that could not ask.
const NEEDS_TERMINAL: [&str; 5] = ["terminal", "tty", "password", "passphrase", "inappropriate ioctl"];
const MOST_STEPS: usize = 6;

pub fn outcome(cx: &mut Invocation, id: &str, open: &OpenRun) {
    let (run, plan, seen) = (open.run(), open.run().plan(), open.status());
    let waiting = run.tasks_where(|progress| matches!(progress, Progress::Waiting(_))).map(|task| &plan[task]);
    let told = waiting.filter(|task| !task.notes.is_empty() && run.mode() == Mode::Real && seen == Status::Waiting);
    told.take(MOST_STEPS).for_each(|task| super::step_text(&mut cx.out, task));
    let tally = |words: &str, test: fn(Progress) -> bool| match run.tasks_where(test).count() {
        0 => Line::default(),
        tasks => Line::from(format!("{tasks} {words}")),
    };
    let completed = run.tasks_where(|progress| progress == Progress::Completed).count();
    let mode = run.mode().name();
    let guessed = run.mode() == Mode::Simulated && plan.has_guesses();
    cx.out.paragraph(Line::dotted([
        Line::from(format!("{}{} run ", mode[..1].to_uppercase(), &mode[1..]))
            .styled(style::ACCENT, id)
            .styled(style::status(seen).bold(), format!(" {}", seen.name())),
        format!("{completed} of {} done", text::count(plan.len(), "task")).into(),
        tally("skipped", |progress| progress == Progress::Skipped),
        tally("not taken", |progress| matches!(progress, Progress::NotTaken { .. })),
        if plan.is_dated() && run.mode() != Mode::Real {
            Line::default()
        } else {
            open.elapsed().marked(guessed).into()
        },
    ]));
    if plan.is_dated() && seen != Status::Cancelled {
        super::outlook(&mut cx.out, &open.tracked_plan());
    }
    if run.is_tracking() && seen == Status::Running {
        return cx.out.command("Write an update", &cx.commands.spell(&["summary", id]));
    }
    if let Some(log) = open.driver_log() {
        cx.out.line(Line::from("Its driver died. What it said is in ").styled(style::ACCENT, log.to_string_lossy()));
    }
    if run.tasks_where(|progress| progress == Progress::Interrupted).next().is_some() {
        let cautions = cx.service().map(|service| service.still_running(open)).unwrap_or_default();
        cautions.iter().for_each(|caution| cx.out.paragraph(Line::of(style::CAUTION, caution)));
    }
    let steps = cx.commands.steps(id, run, seen);
    steps.iter().take(MOST_STEPS).for_each(|step| cx.out.command(&step.purpose, &step.command));
    if steps.len() > MOST_STEPS {
        cx.out.line(Line::of(style::MUTED, format!("… and {} more", steps.len() - MOST_STEPS)));
    }
    if seen == Status::Running && run.mode() == Mode::Real {
        cx.out.command("Follow it", &cx.commands.spell(&["watch", id]));
    }
}

/// The error, the checkpoint on offer, and each resume option with what it would lead to.
pub fn recovery(cx: &mut Invocation, id: &str, run: &Run, recovery: &Recovery, output: &[u8]) {
    let (plan, task, out) = (run.plan(), recovery.task, &mut cx.out);
    let attempts = match (run.task(task).progress, run.task(task).attempts.len()) {
        (Progress::Failed { .. }, 0 | 1) => " failed".into(),
        (Progress::Failed { .. }, attempts) => format!(" failed after {attempts} attempts"),
        _ => String::new(),
    };
    out.hanging(Line::of(style::BAD.bold(), "✗ "), Line::of(style::BAD.bold(), plan[task].label() + &attempts));
    let is_undo = matches!(run.phase(), Phase::RollingBack { .. });
    let command = if is_undo { plan[task].undo.clone() } else { run.work(task).command().map(String::from) };
    let command = command.filter(|_| run.mode() == Mode::Real);
    let script = command.as_deref().map(text::script_lines).unwrap_or_default();
    for (lead, line) in std::iter::once("  $ ").chain(std::iter::repeat("    ")).zip(script.iter().take(SCRIPT_LINES)) {
        out.line(Line::of(style::MUTED, lead).plain(text::clip(line, out.room(4).min(400))));
    }
    if script.len() > SCRIPT_LINES {
        out.line(Line::of(style::MUTED, format!("    … and {} more", script.len() - SCRIPT_LINES)));
    }
    out.hanging("  ", &recovery.error);
    let end = String::from_utf8_lossy(&output[output.len().saturating_sub(OUTPUT_BYTES)..]);
    let end = text::text_and_colours(&end, false);
    let lines: Vec<&str> = end.trim_end().lines().filter(|_| end.trim() != recovery.error).collect();
    for line in &lines[lines.len().saturating_sub(OUTPUT_LINES)..] {
        out.line(Line::of(style::MUTED, "  │ ").plain(text::clip(line, out.room(4).min(400))));
    }
    let label = |task| plan[task].label();
    let others = run.tasks_where(Progress::needs_choice).filter(|&other| other != task).map(label);
    let kept = run.latest_checkpoint().map(|checkpoint| {
        let kept = run.tasks_where(|progress| progress == Progress::Completed);
        let kept = short_ids(plan, kept.filter(|&task| plan.stage_id(task) <= checkpoint.stage), 6);
        plan.checkpoint_name(Some(checkpoint.stage))
            + &if kept.is_empty() { kept } else { format!(", which keeps {kept}") }
    });
    let facts = [
        ("Holds", text::listed(run.held_by(task).into_iter().map(label), 3)),
        ("Also failed", text::listed(others, 3)),
        ("Checkpoint", kept.unwrap_or("none yet".into())),
    ];
    for (name, fact) in facts.into_iter().filter(|(_, fact)| !fact.is_empty()) {
        out.hanging(Line::of(style::MUTED, format!("  {name}: ")), fact);
    }
    out.blank();
    let widest = recovery.options.iter().map(|option| Line::from(&option.title).width()).max().unwrap_or(0);
    for option in &recovery.options {
        let remaining = match option.remaining {
            Millis::ZERO => "nothing left to wait for".into(),
            _ if !run.has_forecast() => String::new(),
            remaining => format!("{} to go", remaining.marked(plan.has_guesses())),
        };
        let effects = option.effects(plan).into_iter().chain([remaining]).map(Line::from);
        let title = Line::of(style::STRONG, &option.title);
        if out.room(widest + 4) < DETAILS {
            out.hanging("  ", title);
            out.hanging("    ", Line::dotted(effects));
        } else {
            out.hanging(Line::spaces(2).then(title.padded(widest + 2)), Line::dotted(effects));
        }
        out.line(Line::spaces(4).styled(style::ACCENT, cx.commands.choosing(id, run, task, &option.option)));
    }
    out.blank();
    if command.is_some() {
        let is_alternative = !is_undo && run.task(task).alternative.is_some();
        let again = if is_alternative { ResumeOption::Alternative(None) } else { ResumeOption::Retry };
        let retry = cx.commands.choosing(id, run, task, &again);
        out.command("Correct the command", &format!("{retry} --command 'NEW COMMAND'"));
    }
    if run.mode() == Mode::Real && !is_undo {
        out.command("If you do it by hand", &cx.commands.for_task("report", id, &plan[task].id, &["done"]));
        if command.is_some() && NEEDS_TERMINAL.iter().any(|sign| end.to_lowercase().contains(sign)) {
            let words = ["resume", id, "--foreground", "--task", plan[task].id.as_str()];
            out.command("If it needs a terminal", &cx.commands.spell(&words));
        }
        out.blank();
    }
}
