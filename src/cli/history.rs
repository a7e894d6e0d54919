//! `pde history`.

use std::num::NonZeroUsize;

use super::args::Target;
use super::console::Console;
use super::invocation::Invocation;
use super::line::Line;
use super::{Exit, style};
use crate::service::{Comparison, Result};
use crate::text;

const TIME_COLUMNS: usize = 9;
const LABEL_COLUMNS: usize = 28;
/// Kept free for what is said about a task.
const FINDING_COLUMNS: usize = 24;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  pde history release -n 5")]
pub struct HistoryArgs {
    #[command(flatten)]
    target: Target,
    /// How many of the latest real runs to compare
    #[arg(short = 'n', long, value_name = "N", default_value = "20")]
    limit: NonZeroUsize,
}

pub fn history(cx: &mut Invocation, args: HistoryArgs) -> Result<Exit> {
    let service = cx.service()?;
    let workflow = service.resolve(&args.target.id)?.workflow();
    let comparison = service.compare_runs(workflow, args.limit.get())?;
    if cx.json {
        cx.out.json(&comparison);
    } else if comparison.runs.is_empty() {
        cx.out.command("It has had no real run. Start one", &cx.commands.spell(&["run", &workflow.short(), "--real"]));
    } else {
        runs(&mut cx.out, &comparison);
        tasks(&mut cx.out, &comparison);
    }
    Ok(Exit::Done)
}

fn runs(out: &mut Console, comparison: &Comparison) {
    for run in &comparison.runs {
        let started =
            run.started_at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("  %F %H:%M  ").to_string();
        let lead = Line::of(style::ACCENT.bold(), run.run_id.short()).muted(started);
        let status = Line::of(style::status(run.status), run.status.name());
        let facts =
            [run.elapsed_seconds.0.to_string(), run.started_by.clone().unwrap_or_default(), run.params_in_words()];
        out.hanging(lead, Line::dotted([status].into_iter().chain(facts.map(Line::from))));
    }
}

fn tasks(out: &mut Console, Comparison { runs, tasks }: &Comparison) {
    let Some(widest) = tasks.iter().map(|task| text::cells(&task.label).min(LABEL_COLUMNS)).max() else { return };
    let shown = (out.room(widest + FINDING_COLUMNS) / TIME_COLUMNS).clamp(1, runs.len());
    out.blank();
    let ids: String = runs.iter().take(shown).map(|run| format!("{:>TIME_COLUMNS$}", run.run_id.short())).collect();
    out.line(Line::spaces(widest).styled(style::ACCENT, ids));
    for task in tasks {
        let times = task.seconds.iter().take(shown).map(|took| took.map_or("-".into(), |took| took.0.to_string()));
        let times: String = times.map(|took| format!("{took:>TIME_COLUMNS$}")).collect();
        let findings = task.findings().into_iter().map(|finding| Line::of(style::CAUTION, finding));
        out.hanging(Line::from(text::fit(&task.label, widest)).plain(times).plain("  "), Line::dotted(findings));
    }
}
