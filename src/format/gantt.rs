//! The timeline for Mermaid.

use std::fmt::Write;

use super::drawing::mermaid_text;
use super::prompt::opening;
use crate::plan::{Actual, Forecast, Grouping, Millis, Moment, Plan, Schedule};

const LABEL_CHARS: usize = 48;

/// In a gantt a line that opens with a keyword or a date is a statement, and a colon ends a task's name.
fn label(words: &str) -> String {
    let words = opening(words, LABEL_CHARS);
    let mut letters = words.chars();
    let first = letters.next().map_or(String::new(), |first| format!("#{};", u32::from(first)));
    let plain = |c: char| c.is_alphanumeric() || " ,.'()/+-?!".contains(c);
    let is_plain = words.chars().all(plain) && words.starts_with(char::is_alphabetic);
    let keywords = [
        "gantt",
        "title",
        "section",
        "date",
        "axis",
        "tick",
        "includes",
        "excludes",
        "inclusive",
        "today",
        "top",
        "week",
        "click",
        "call",
        "href",
        "acc",
    ];
    if is_plain && !keywords.iter().any(|keyword| words.to_lowercase().starts_with(keyword)) {
        return words;
    }
    first + &mermaid_text(&format!("x{}", letters.as_str()))[1..].replace(':', "#58;")
}

pub fn write(plan: &Plan, schedule: &Schedule, grouping: Grouping) -> String {
    let length = schedule.finish().since(schedule.start());
    // A plan with no start is drawn from the first of January, so that the day of the year counts its days.
    let time = |at: Moment| match plan.is_dated() {
        true => at.local().strftime("%Y-%m-%dT%H:%M:%S").to_string(),
        false => {
            let since = jiff::SignedDuration::from_millis(Forecast::length(at).0.cast_signed());
            jiff::civil::date(2001, 1, 1).at(0, 0, 0, 0).saturating_add(since).strftime("%Y-%m-%dT%H:%M:%S").to_string()
        }
    };
    let axis = match (plan.is_dated(), length > Millis::DAY.times(2)) {
        (true, true) => "%-d %b",
        (true, false) => "%a %H:%M",
        (false, true) => "day %-j",
        (false, false) if length < Millis::MINUTE.times(10) => "%M:%S",
        (false, false) => "%H:%M",
    };
    let title = plan.headline();
    // Mermaid's own `excludes` would move the ends, which are worked out already.
    let mut chart =
        format!("gantt\n  title {}\n  dateFormat YYYY-MM-DDTHH:mm:ss\n  axisFormat {axis}\n", label(&title));
    if plan.is_dated() && (Millis::WEEK.times(3)..Millis::WEEK.times(16)).contains(&length) {
        chart += "  tickInterval 1week\n  weekday monday\n";
    }
    if plan.actuals().is_none() || !plan.is_dated() {
        chart += "  todayMarker off\n";
    }
    for group in plan.grouped(grouping) {
        _ = writeln!(chart, "  section {}", label(&group.name.to_string()));
        for (task, slot) in group.tasks.into_iter().filter_map(|task| Some((task, schedule.slot(task)?))) {
            let tags = [
                (slot.critical, "crit, "),
                (plan.actual(task).is_done(), "done, "),
                (matches!(plan.actual(task), Actual::Started { .. }), "active, "),
                (plan[task].is_milestone(), "milestone, "),
            ];
            let tags: String = tags.into_iter().filter(|(applies, _)| *applies).map(|(_, tag)| tag).collect();
            let owner =
                plan[task].owner.as_ref().filter(|_| grouping != Grouping::Person).map(|owner| format!(" ({owner})"));
            let name = label(&(opening(&plan[task].title, LABEL_CHARS - 12) + &owner.unwrap_or_default()));
            _ = writeln!(chart, "    {name} :{tags}t{}, {}, {}", task.index() + 1, time(slot.start), time(slot.end));
        }
    }
    if let Some(due) = plan.draft().settings.due.filter(|_| plan.is_dated()) {
        let end = time(Moment::midnight_after(due));
        _ = writeln!(chart, "  section Deadline\n    Due {} :milestone, due, {end}, {end}", schedule.short_date(due));
    }
    chart
}
