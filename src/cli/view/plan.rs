//! A plan, stage by stage.

use super::{Console, Line, TaskTable, issues, short_ids, stage_heading, style};
use crate::format::json::IssueJson;
use crate::plan::{Change, Execution, Link, Origin, Outcome, PerTask, Plan, TaskIx, Work};
use crate::run::Run;
use crate::{diagram, text};

const MOST_IDS: usize = 6;
const GRAPH_WIDTH_IN_PIPE: usize = 120;

pub fn plan(out: &mut Console, plan: &Plan) {
    heading(out, plan);
    let estimates = plan.indexes().map(|task| plan.estimate_in_brief(task).len());
    let table = TaskTable::new(out, plan, estimates.max().unwrap_or(0));
    let has_guesses = plan.has_guesses();
    let mut closing = PerTask::filled(plan.len(), Vec::new());
    plan.closing_edges().iter().for_each(|arrow| closing[arrow.later].push(arrow.earlier));
    for stage in plan.stages() {
        let how = match stage.execution {
            Execution::Sequential => "",
            Execution::Parallel => "parallel",
            Execution::Conditional => "conditional",
        };
        out.line(Line::dotted([stage_heading(stage.id), Line::of(style::MUTED, how)]));
        for &index in &stage.tasks {
            let task = &plan[index];
            let mark = match plan.is_critical(index) {
                _ if plan.actual(index).is_done() => Line::of(style::GOOD, "✓"),
                true => Line::of(style::direction(task.direction), "◆"),
                false => Line::of(style::MUTED, "◇"),
            };
            table.row(
                out,
                mark,
                index,
                &plan.estimate_in_brief(index),
                details(plan, index, &closing[index], has_guesses),
            );
            match &task.work {
                Work::Person => {}
                Work::Command(command) => {
                    for (number, line) in command.lines().enumerate() {
                        let lead = table.indent().muted(if number == 0 { "$ " } else { "  " });
                        out.hanging(lead, Line::of(style::MUTED, line));
                    }
                }
                Work::Agent(agent) => out.hanging(table.indent().muted("» "), Line::of(style::MUTED, &agent.role)),
            }
        }
    }
    out.blank();
    for note in &plan.draft().notes {
        out.hanging(Line::of(style::MUTED, "note: "), note);
    }
    for parameter in plan.parameters() {
        out.hanging(Line::of(style::MUTED, "parameter: "), parameter.in_words());
    }
    if !plan.draft().notes.is_empty() || !plan.parameters().is_empty() {
        out.blank();
    }
    verdict(out, plan, " (◆)");
}

pub fn graph(out: &mut Console, plan: &Plan) {
    heading(out, plan);
    let width = Some(out.room(0)).filter(|&room| room < usize::MAX).unwrap_or(GRAPH_WIDTH_IN_PIPE);
    diagram::as_lines(plan, width).into_iter().for_each(|line| out.line(line));
    out.blank();
    verdict(out, plan, " (heavy lines)");
}

/// What an edit did, and what it leaves.
pub fn changes(out: &mut Console, changes: &[Change], plan: &Plan) {
    for change in changes {
        let sign = match change {
            Change::Added(_) | Change::Linked(_) => Line::of(style::GOOD, "+ "),
            Change::Removed(_) | Change::Unlinked(_) => Line::of(style::BAD, "- "),
            Change::Changed { .. } | Change::Setting(_) => Line::of(style::CAUTION, "~ "),
        };
        out.hanging(sign, change.to_string());
    }
    if !changes.is_empty() {
        out.blank();
    }
    verdict(out, plan, "");
}

/// `legend` says how the view above marked the critical path.
fn verdict(out: &mut Console, plan: &Plan, legend: &str) {
    issues::list(out, &plan.issues().iter().map(IssueJson::from).collect::<Vec<_>>(), issues::MOST_IN_PLAN);
    out.paragraph(summary(plan, legend));
    super::outlook(out, plan);
}

/// The intention's first line, as far as it fits.
pub fn heading(out: &mut Console, plan: &Plan) {
    let Some(first) = Some(text::title_line(plan.intention())).filter(|first| !first.is_empty()) else { return };
    let first = format!("{first}{}", if plan.intention().trim().contains('\n') { " …" } else { "" });
    out.line(Line::of(style::STRONG, text::clip(&first, out.room(0).min(200))));
    out.blank();
}

/// `closing` are the tasks that it waits for in a circle.
fn details(plan: &Plan, index: TaskIx, closing: &[TaskIx], has_guesses: bool) -> Line {
    let task = &plan[index];
    let links = |condition, always| {
        plan.waits_for(index).iter().filter(move |link| link.condition == condition && plan.is_always(link) == always)
    };
    let waiting = |condition| links(condition, false);
    let phrase = |before: &str, tasks: Vec<TaskIx>| match tasks.is_empty() {
        true => Line::default(),
        false => Line::from(format!("{before} {}", short_ids(plan, tasks, MOST_IDS))),
    };
    let tasks = |links: &mut dyn Iterator<Item = &Link>| links.map(|link| link.task).collect::<Vec<_>>();
    let closing = short_ids(plan, closing.iter().copied(), MOST_IDS);
    let slot = plan.schedule().and_then(|schedule| Some((schedule, schedule.slot(index)?)));
    let flag = |holds: bool, words: &str| Line::of(style::MUTED, if holds { words } else { "" });
    Line::dotted([
        slot.map(|(schedule, slot)| Line::from(schedule.dates_of(slot))).unwrap_or_default(),
        task.owner.as_ref().map(|owner| Line::of(style::ACCENT, format!("@{owner}"))).unwrap_or_default(),
        task.dates
            .not_before
            .map(|date| Line::from(format!("not before {}", plan.date_in_brief(date))))
            .unwrap_or_default(),
        task.dates.due.map(|date| Line::from(format!("due {}", plan.date_in_brief(date)))).unwrap_or_default(),
        phrase("after", tasks(&mut waiting(None))),
        phrase("always after", tasks(&mut links(None, true))),
        phrase("on any failure up to", tasks(&mut links(Some(Outcome::Failure), true))),
        phrase("on success of", tasks(&mut waiting(Some(Outcome::Success)))),
        phrase("on failure of", tasks(&mut waiting(Some(Outcome::Failure)))),
        Line::of(style::BAD, if closing.is_empty() { closing } else { format!("after {closing} (cycle)") }),
        phrase("not with", tasks(&mut plan.excludes(index).iter())),
        plan.slack_in_brief(index, has_guesses)
            .map(|slack| Line::of(style::MUTED, format!("slack {slack}")))
            .unwrap_or_default(),
        flag(task.dates.elapsed, "by the clock"),
        flag(task.optional, "optional"),
        flag(task.approve, "needs approval"),
        flag(task.poll.is_some(), "polls"),
        task.checkpoint.as_ref().map(|name| Line::of(style::GOOD, format!("⚑ {name}"))).unwrap_or_default(),
        flag(task.alternative.is_some(), "has an alternative"),
        flag(task.origin == Origin::Implied, "implied"),
    ])
}

fn summary(plan: &Plan, legend: &str) -> Line {
    let length = match (plan.cycles(), plan.schedule()) {
        (_, Some(schedule)) => {
            let work = schedule.calendar().in_words(schedule.calendar().between(schedule.start(), schedule.finish()));
            format!("{work} from {} along the critical chain{legend}", schedule.day(schedule.start().date()))
        }
        ([], None) => format!("{} along the critical path{legend}", plan.duration()),
        _ => "no critical path".into(),
    };
    let is_valid = plan.first_error().is_none();
    let rehearsed =
        (is_valid && !plan.is_dated() && plan.may_queue()).then(|| Run::rehearsal(plan.clone().into(), None).clock());
    let with_turns = rehearsed.filter(|&rehearsed| rehearsed > plan.duration().length());
    let with_turns = with_turns.map(|length| format!("{} as tasks wait their turn", length.marked(plan.has_guesses())));
    let parts = [text::count(plan.len(), "task"), length, with_turns.unwrap_or_default()];
    let verdict = match plan.questions().count() {
        open @ 1.. if is_valid => Line::of(style::CAUTION, text::count(open, "question")),
        _ => issues::verdict(is_valid),
    };
    Line::dotted(parts.map(Line::from).into_iter().chain([verdict]))
}
