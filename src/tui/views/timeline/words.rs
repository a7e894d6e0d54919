//! What the timeline says around its chart.

use std::num::NonZeroUsize;

use ratatui::text::{Line, Span};

use super::schedule::extent;
use super::{Chart, bars};
use crate::plan::{Millis, TaskIx};
use crate::text;
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, span};

type Jobs = Option<NonZeroUsize>;

fn jobs_in_words(jobs: Jobs) -> String {
    jobs.map_or("no limit".into(), |jobs| text::count(jobs.get(), "job"))
}

/// The counts worth comparing with this one.
pub fn other_job_counts(jobs: Jobs) -> impl Iterator<Item = Jobs> {
    let counts = jobs.map_or(vec![1, 2], |jobs| vec![jobs.get() - 1, jobs.get() + 1]);
    counts.into_iter().filter_map(NonZeroUsize::new).map(Some).chain(jobs.map(|_| None))
}

fn time(chart: &Chart, time: Millis) -> String {
    time.marked(time > Millis::ZERO && chart.shown.plan.has_guesses() && !chart.is_history())
}

/// With no forecast, a task that is running lasts until now.
fn expected_extent(chart: &Chart, task: TaskIx) -> Option<(Millis, Millis)> {
    let (start, end) = extent(&chart.expected().run, task)?;
    let going_on =
        chart.actual.as_ref().filter(|(run, ..)| chart.is_history() && run.task(task).progress.is_under_way());
    Some((start, going_on.map_or(end, |(_, now, _)| *now)))
}

pub fn finish_by_jobs(chart: &Chart, jobs: Jobs, others: Vec<(Jobs, Millis)>) -> Line<'static> {
    let with = jobs.map_or("With no limit on jobs".into(), |_| format!("With {}", jobs_in_words(jobs)));
    let finish = span(format!("{with}: {}", time(chart, chart.planned.run.clock())), theme::STRONG);
    let others = others
        .into_iter()
        .flat_map(|(jobs, end)| [muted(format!("   {} ", jobs_in_words(jobs))), plain(time(chart, end))]);
    line(std::iter::once(finish).chain(others))
}

pub fn against_plan(chart: &Chart, jobs: Jobs) -> Line<'static> {
    let Some((run, now, forecast)) = &chart.actual else { return Line::default() };
    let (planned, end) = (chart.planned.run.clock(), forecast.run.clock());
    if !run.has_forecast() {
        let lead = if run.has_ended() { format!("Ended after {end}") } else { format!("{now} elapsed") };
        return line([span(lead, theme::STRONG), muted(" · no forecast until its commands have been timed")]);
    }
    let lead = if run.has_ended() {
        format!("Ended after {end}")
    } else {
        format!("{} elapsed, ETA {}", now, time(chart, end))
    };
    let drift = match end.cmp(&planned) {
        std::cmp::Ordering::Equal => span("on time", theme::good()),
        std::cmp::Ordering::Less => span(format!("{} early", planned - end), theme::good()),
        std::cmp::Ordering::Greater => span(format!("{} late", end - planned), theme::caution()),
    };
    let jobs = jobs.map_or("no limit on jobs".into(), |_| jobs_in_words(jobs));
    line([
        span(lead, theme::STRONG),
        muted(" · planned "),
        plain(time(chart, planned)),
        muted(" · "),
        drift,
        muted(format!(" · {jobs}")),
    ])
}

/// At the end of a row: the estimate, or how much later than planned the task ends.
pub fn tail(chart: &Chart, task: TaskIx, width: usize) -> Span<'static> {
    let end = |schedule: &super::Schedule| extent(&schedule.run, task).map(|(_, end)| end);
    let (words, style) = match (end(&chart.planned), end(chart.expected())) {
        (_, None) => ("not run".into(), theme::muted()),
        (Some(_), _) if chart.is_history() => (
            expected_extent(chart, task).map(|(start, end)| (end - start).to_string()).unwrap_or_default(),
            theme::muted(),
        ),
        _ if chart.actual.as_ref().is_some_and(|(run, ..)| run.mode() == crate::run::Mode::Real)
            && chart.shown.plan[task].estimate.is_guess() =>
        {
            (String::new(), theme::muted())
        }
        (Some(planned), Some(end)) if end >= planned + Millis::SECOND => {
            (format!("+{}", end - planned), theme::caution())
        }
        (Some(planned), Some(end)) if planned >= end + Millis::SECOND => (format!("-{}", planned - end), theme::good()),
        _ => (chart.shown.plan[task].estimate.to_string(), theme::muted()),
    };
    span(format!("{:>width$}", text::clip(&words, width - 1)), style)
}

/// How much work an owner has, and which of it must queue.
pub fn load(chart: &Chart, tasks: &[TaskIx]) -> Line<'static> {
    let schedule = chart.expected();
    let busy: Millis =
        tasks.iter().filter_map(|&task| extent(&schedule.run, task)).map(|(start, end)| end - start).sum();
    let collisions =
        || tasks.iter().filter_map(|&task| Some((task, schedule.waits[task].filter(|wait| wait.collides)?)));
    let delays_end = collisions().any(|(task, _)| schedule.sets_finish[task]);
    let mut row = line([muted(format!("  {} · {} of work", text::count(tasks.len(), "task"), time(chart, busy)))]);
    if collisions().next().is_some() {
        let waiting = text::listed(collisions().map(|(task, _)| chart.shown.plan[task].id.mention()), 3);
        row.extend([muted(" · "), span(format!("{waiting} must queue"), theme::attention())]);
        row.extend(delays_end.then(|| span(" · holds up the finish", theme::bad())));
    }
    row
}

pub fn about_selected(chart: &Chart) -> Line<'static> {
    let (plan, task, schedule) = (chart.shown.plan, chart.shown.selected, chart.expected());
    let mut words = line([span(text::clip(&plan[task].label(), 28), theme::STRONG)]);
    let mut add = |part: Span<'static>| words.extend([muted(" · "), part]);
    let Some((start, end)) = expected_extent(chart, task) else {
        add(plain(if chart.is_history() { "has not run" } else { "does not run unless something fails" }));
        return words;
    };
    add(plain(format!("{} to {}", time(chart, start), time(chart, end))));
    if chart.is_history() {
        return words;
    }
    if let Some(wait) = schedule.waits[task] {
        let (length, other) = (wait.until - wait.from, plan[wait.behind].id.mention());
        match plan[task].owner.as_ref().filter(|_| wait.collides) {
            Some(owner) => add(span(format!("waits {length} while {owner} does {other}"), theme::attention())),
            None => add(plain(format!("waits {length} until {other} ends"))),
        }
    }
    add(plain(match schedule.slack[task] {
        _ if schedule.sets_finish[task] => "sets the finish".into(),
        Millis::ZERO => "no slack".into(),
        slack => format!("slack {}", time(chart, slack)),
    }));
    words
}

pub fn legend(chart: &Chart) -> Line<'static> {
    let marks: &[(&str, &str)] = match chart.actual.is_some() {
        true if chart.is_history() => &[(bars::NO_SLACK, "ran"), ("✗", "failed"), ("⚑", "checkpoint")],
        true => &[
            (bars::NO_SLACK, "as planned"),
            (bars::OFF_PLAN, "off plan"),
            (bars::FORECAST, "forecast"),
            (bars::PLANNED, "planned"),
            ("✗", "failed"),
            ("⚑", "checkpoint"),
        ],
        false => &[
            (bars::NO_SLACK, "cannot slip"),
            (bars::HAS_SLACK, "can slip"),
            (bars::SLACK, "slack"),
            (bars::WAITS, "owner busy"),
            ("·", "queued"),
            ("⚑", "checkpoint"),
        ],
    };
    line(marks.iter().map(|(mark, meaning)| muted(format!("{mark} {meaning}  "))))
}
