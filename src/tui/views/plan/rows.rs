//! The rows of the plan's list: tasks, with headings, suggestions and issues between them.

use std::collections::HashMap;

use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use crate::decompose::Suggestion;
use crate::plan::{GroupName, IssueCode, Outcome, Plan, Severity, TaskIx};
use crate::tui::theme;
use crate::tui::views::task_list::{self, Row};
use crate::tui::widgets::{line, muted, plain, span};
use crate::tui::workspace::Shown;

const MOST_IDS: usize = 12;
/// "26 Feb–12 Mar".
pub const DATES_WIDTH: usize = 13;

pub enum Between {
    Heading(GroupName),
    Suggestion(Box<Suggestion>),
    /// Its place among the plan's issues.
    Issue(usize),
    /// The chain that makes the plan miss its due date.
    Chain,
}

pub fn rows_of(plan: &Plan, suggestions: &[Suggestion]) -> Vec<Row<Between>> {
    let mut beside: HashMap<Option<TaskIx>, Vec<usize>> = HashMap::new();
    for (place, issue) in plan
        .issues()
        .iter()
        .enumerate()
        .filter(|(_, issue)| !matches!(issue.code, IssueCode::MissingDirection | IssueCode::GuessedOrder))
    {
        beside.entry(issue.tasks.first().and_then(|id| plan.find(id.as_str()))).or_default().push(place);
    }
    let mut issues_of =
        |task| beside.remove(&task).into_iter().flatten().map(|issue| Row::Other(Between::Issue(issue)));
    let mut rows: Vec<_> = issues_of(None).take(3).collect();
    let is_missed = |row: &Row<Between>| matches!(row, Row::Other(Between::Issue(place)) if plan.issues()[*place].code == IssueCode::DeadlineMissed);
    if let Some(place) = rows.iter().position(is_missed) {
        rows.insert(place + 1, Row::Other(Between::Chain));
    }
    let mut suggestions = suggestions.iter().cloned().map(Box::new).peekable();
    for group in plan.grouped(plan.usual_grouping()) {
        let belongs_before =
            |direction| matches!(group.name, GroupName::Stage(stage) if stage.lap > 1 || direction < stage.direction);
        while let Some(suggestion) = suggestions.next_if(|suggestion| belongs_before(suggestion.direction)) {
            rows.push(Row::Other(Between::Suggestion(suggestion)));
        }
        rows.push(Row::Other(Between::Heading(group.name)));
        for task in group.tasks {
            rows.push(Row::Task(task));
            rows.extend(issues_of(Some(task)));
        }
    }
    rows.extend(suggestions.map(|suggestion| Row::Other(Between::Suggestion(suggestion))));
    rows
}

pub fn between_line(plan: &Plan, between: &Between, typing: bool) -> Line<'static> {
    match between {
        Between::Heading(GroupName::Stage(stage)) => line(task_list::stage_heading(*stage)),
        Between::Heading(name) => line([span(name.to_string(), theme::STRONG)]),
        Between::Suggestion(suggestion) => {
            let Suggestion { direction, title, .. } = &**suggestion;
            let lead = muted(format!("{direction:<6}empty: "));
            match typing {
                true => line([lead, muted(format!("perhaps \"{title}\""))]),
                false => line([lead, span(&direction.name()[..1], theme::ACCENT), muted(format!(" adds \"{title}\""))]),
            }
        }
        Between::Chain => {
            let chain = plan
                .schedule()
                .map(|schedule| schedule.spell_chain(plan, schedule.chain(), &|task| task.id.short().into()));
            line([muted("  because of "), plain(chain.unwrap_or_default())])
        }
        Between::Issue(place) => {
            let Some(issue) = plan.issues().get(*place) else { return Line::default() };
            let badge = theme::severity(issue.severity);
            let style = if issue.severity == Severity::Info { theme::MUTED } else { badge.style };
            line([
                plain(if issue.tasks.is_empty() { "" } else { "    " }),
                badge.span(),
                span(format!(" {}", issue.message), style),
            ])
        }
    }
}

pub fn task_line(shown: &Shown, index: TaskIx, id_width: usize, name_width: usize, width: u16) -> Line<'static> {
    let (plan, task) = (shown.plan, &shown.plan[index]);
    let mut row = line(task_list::task_name(shown, index, id_width, name_width));
    match plan.schedule() {
        None => row.push_span(plain(format!(" {:>7}", task.estimate))),
        Some(schedule) => {
            let dates = schedule.slot(index).map(|slot| schedule.dates_of(slot)).unwrap_or_default();
            row.extend([
                plain(format!(" {:>5}", plan.estimate_in_brief(index))),
                plain(format!("  {dates:<DATES_WIDTH$}")),
            ]);
        }
    }
    let owner = task.owner.as_ref().map(|owner| format!("@{owner}"));
    let room = usize::from(width).saturating_sub(row.width() + 2 + owner.as_ref().map_or(0, |owner| owner.width() + 2));
    // As many ids as fit, so that a task with many inputs never looks free to start.
    let inputs = |(condition, always), before: &str, after: &str| {
        let links =
            plan.waits_for(index).iter().filter(|link| link.condition == condition && plan.is_always(link) == always);
        let ids: Vec<&str> = links.map(|link| plan[link.task].id.short()).collect();
        let naming = |named: usize| match ids.len() - named {
            0 => format!("{before} {}{after}", ids.join(", ")),
            more => format!("{before} {} +{more}{after}", ids[..named].join(", ")),
        };
        let fitting = (1..=ids.len().min(MOST_IDS)).rev().map(naming).find(|note| note.width() <= room);
        fitting.or_else(|| (!ids.is_empty()).then(|| format!("{before} …")))
    };

    let notes = [
        owner.clone(),
        inputs((Some(Outcome::Success), false), "if", " succeeds"),
        inputs((Some(Outcome::Failure), false), "if", " fails"),
        inputs((Some(Outcome::Failure), true), "if any up to", " fails"),
        inputs((None, true), "always after", ""),
        inputs((None, false), "after", ""),
        plan.excludes(index).first().map(|link| format!("not with {}", plan[link.task].id.short())),
        task.optional.then(|| "optional".into()),
        plan.slack_in_brief(index, plan.has_guesses()).map(|slack| format!("slack {slack}")),
    ];
    // Half a note is worse than none; the panel below has them all.
    for note in notes.into_iter().flatten().map(|note| muted(format!("  {note}"))) {
        if row.width() + note.width() <= width.into() {
            row.push_span(note);
        }
    }
    row
}
