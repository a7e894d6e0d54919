//! A status update to send, in Markdown: the finish, and what is done, late, under way and next.

use std::fmt::Write;

use super::markdown::escape;
use crate::plan::{Forecast, Moment, Plan, Standing, TaskIx};
use crate::text;

const MOST_LISTED: usize = 15;

/// For everyone, or for one owner.
pub fn summary(plan: &Plan, now: Moment, owner: Option<&str>) -> String {
    let whose = owner.map(|owner| format!(" for {owner}")).unwrap_or_default();
    let title = format!("{}: status{whose} on {}", plan.headline(), now.local().strftime("%a %-d %b %Y"));
    let mut page = format!("# {}\n\n", escape(&title, ""));
    let agenda = plan.agenda(now, owner);
    if let Some(schedule) = plan.schedule() {
        page += &schedule.outlook(plan);
        if let Some(forecast) = plan.forecast(0).filter(|_| !schedule.is_finished()) {
            let on_time = forecast
                .chance_on_time
                .map(|chance| format!(", and {} likely to be on time", Forecast::percent(chance)));
            let by = Forecast::name(plan, forecast.percentile(80));
            _ = write!(page, " It is 80% likely to end by {by}{}.", on_time.unwrap_or_default());
        }
        page += " ";
    }
    let done = agenda.with(Standing::Done).count();
    _ = writeln!(
        page,
        "{done} of {} {} done.",
        text::count(agenda.tasks.len(), "task"),
        if done == 1 { "is" } else { "are" }
    );

    let mut next: Vec<TaskIx> = agenda.with(Standing::ToStart).chain(agenda.with(Standing::Soon)).collect();
    if next.is_empty() {
        next.extend(agenda.with(Standing::Later).take(3));
    }
    let listed = [Standing::Done, Standing::Late, Standing::UnderWay]
        .map(|standing| (standing.heading(), agenda.with(standing).collect()));
    for (heading, tasks) in listed.into_iter().chain([("Next", next)]).filter(|(_, tasks)| !tasks.is_empty()) {
        _ = writeln!(page, "\n## {heading}\n");
        for &task in tasks.iter().take(MOST_LISTED) {
            let owner = plan[task].owner.as_ref().filter(|_| owner.is_none()).map(|owner| format!(" ({owner})"));
            let facts =
                Some(agenda.facts(task).join(", ")).filter(|facts| !facts.is_empty()).map(|facts| format!(": {facts}"));
            let words = format!("{}{}{}", plan[task].title, owner.unwrap_or_default(), facts.unwrap_or_default());
            _ = writeln!(page, "- {}", escape(&words, ""));
        }
        if let Some(more @ 1..) = tasks.len().checked_sub(MOST_LISTED) {
            _ = writeln!(page, "- and {more} more");
        }
    }
    if let away @ [_, ..] = &agenda.absences()[..] {
        _ = writeln!(page, "\nAway: {}.", escape(&away.join(", "), ""));
    }
    page
}
