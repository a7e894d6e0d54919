//! A dated plan's finish, its day, and how sure it is.

use super::{Console, Line, TaskTable, plan::heading, style};
use crate::plan::{Actual, Forecast, Plan, Remedy, Standing};
use crate::service::now;
use crate::text;

const BAR_COLUMNS: usize = 30;
const MOST_DRIVERS: usize = 5;

/// Nothing for a plan with no schedule.
pub fn outlook(out: &mut Console, plan: &Plan) {
    if let Some(schedule) = plan.schedule() {
        let is_missed = schedule.missed(plan).first().is_some_and(|missed| missed.task.is_none());
        out.paragraph(Line::of(if is_missed { style::CAUTION.bold() } else { style::STRONG }, schedule.outlook(plan)));
    }
}

pub fn agenda(out: &mut Console, plan: &Plan) {
    heading(out, plan);
    let (agenda, table) = (plan.agenda(now(), None), TaskTable::new(out, plan, 0));
    for section in agenda.tasks.chunk_by(|a, b| a.0 == b.0) {
        let standing = section[0].0;
        out.line(Line::of(
            if standing == Standing::Late { style::BAD.bold() } else { style::STRONG },
            standing.heading(),
        ));
        for &(_, task) in section {
            let mark = match plan.actual(task) {
                Actual::Done { .. } => Line::of(style::GOOD, "✓"),
                Actual::Started { .. } => Line::of(style::ACCENT, "▶"),
                _ => Line::of(style::MUTED, if plan.is_critical(task) { "◆" } else { "◇" }),
            };
            let owner = plan[task].owner.as_ref().map(|owner| Line::of(style::ACCENT, format!("@{owner}")));
            table.row(
                out,
                mark,
                task,
                "",
                Line::dotted(owner.into_iter().chain(agenda.facts(task).into_iter().map(Line::from))),
            );
        }
    }
    out.blank();
}

pub fn forecast(out: &mut Console, plan: &Plan, forecast: &Forecast) {
    heading(out, plan);
    outlook(out, plan);
    forecast.in_words(plan).into_iter().for_each(|sentence| out.paragraph(sentence));
    out.blank();
    let bars = forecast.bars(plan, BAR_COLUMNS.min(out.room(26)));
    for bar in bars {
        let colour = if bar.is_late { style::CAUTION } else { style::ACCENT };
        out.line(Line::from(format!("  {} ", bar.label)).styled(colour, bar.bar).muted(format!(" {}", bar.chance)));
    }
    if let drivers @ [_, ..] = &forecast.drivers(plan)[..] {
        out.blank();
        out.line(Line::of(style::STRONG, "Most often decides the finish"));
        for &(task, share) in drivers.iter().take(MOST_DRIVERS) {
            let (owner, estimate) =
                (plan[task].owner.as_ref().map(|owner| format!("@{owner}")), plan.estimate_in_brief(task));
            let parts = [
                text::clip(&plan[task].label(), 56).into(),
                Line::of(style::MUTED, estimate),
                Line::of(style::ACCENT, owner.unwrap_or_default()),
            ];
            out.hanging(format!("  {:>4}  ", Forecast::percent(share)), Line::dotted(parts));
        }
    }
}

/// Each with the command that tries it.
pub fn remedies(out: &mut Console, plan: &Plan, remedies: &[Remedy], command: &dyn Fn(&Remedy) -> String) {
    if !remedies.is_empty() {
        out.blank();
        out.line(Line::of(style::STRONG, "What would win the most"));
    }
    for remedy in remedies {
        out.hanging(
            "  ",
            Line::dotted([remedy.in_words(plan).into(), Line::of(style::GOOD, remedy.gain_in_words(plan))]),
        );
        out.line(Line::spaces(4).styled(style::ACCENT, command(remedy)));
    }
}
