//! The rows of the plan's list: tasks, with headings, suggestions and issues between them.

use std::collections::HashMap;
use std::rc::Rc;

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::decompose::Suggestion;
use crate::plan::{GroupName, IssueCode, Outcome, Plan, Schedule, Severity, TaskIx};
use crate::tui::keys::Command;
use crate::tui::theme;
use crate::tui::views::task_list::Names;
use crate::tui::widgets::{line, muted, plain, span};
use crate::tui::workspace::{Arrangement, Row, Shown};

const MOST_IDS: usize = 12;
/// "26 Feb–12 Mar".
pub const DATES_WIDTH: usize = 13;

const BAR_WIDTH: usize = 30;

pub enum Note {
    Suggestion(Box<Suggestion>),
    /// Its place among the plan's issues.
    Issue(usize),
    /// The chain that makes the plan miss its due date.
    Chain,
}

/// An arrangement's rows, with the notes between them.
pub struct Rows {
    pub arrangement: Rc<Arrangement>,
    pub has_suggestions: bool,
    pub rows: Rc<[Row]>,
    pub notes: Vec<Note>,
}

pub fn rows_of(plan: &Plan, arrangement: Rc<Arrangement>, suggestions: &[Suggestion]) -> Rows {
    let mut beside: HashMap<Option<TaskIx>, Vec<usize>> = HashMap::new();
    for (place, issue) in plan
        .issues()
        .iter()
        .enumerate()
        .filter(|(_, issue)| !matches!(issue.code, IssueCode::MissingDirection | IssueCode::GuessedOrder))
    {
        beside.entry(issue.tasks.first().and_then(|id| plan.find(id.as_str()))).or_default().push(place);
    }
    let (mut rows, mut notes, has_suggestions) = (Vec::new(), Vec::new(), !suggestions.is_empty());
    let mut note = |note: Note| {
        notes.push(note);
        Row::Note(notes.len() - 1)
    };
    for place in beside.remove(&None).into_iter().flatten().take(3) {
        rows.push(note(Note::Issue(place)));
        rows.extend((plan.issues()[place].code == IssueCode::DeadlineMissed).then(|| note(Note::Chain)));
    }
    let mut suggestions = suggestions.iter().cloned().map(Box::new).peekable();
    for &row in arrangement.rows.iter() {
        let belongs_before = |direction| match row {
            Row::Heading(group) => {
                matches!(arrangement.groups[group].name, GroupName::Stage(stage) if stage.lap > 1 || direction < stage.direction)
            }
            _ => false,
        };
        while let Some(suggestion) = suggestions.next_if(|suggestion| belongs_before(suggestion.direction)) {
            rows.push(note(Note::Suggestion(suggestion)));
        }
        rows.push(row);
        if let (Row::Task(task), false) = (row, beside.is_empty()) {
            rows.extend(beside.remove(&Some(task)).into_iter().flatten().map(|place| note(Note::Issue(place))));
        }
    }
    rows.extend(suggestions.map(|suggestion| note(Note::Suggestion(suggestion))));
    Rows { arrangement, has_suggestions, rows: rows.into(), notes }
}

/// A dated plan's heading says when its group's work is done.
pub fn heading_line(plan: &Plan, names: &Names, place: usize) -> Line<'static> {
    let mut row = names.heading(place);
    if let Some((schedule, (start, end))) =
        plan.schedule().and_then(|schedule| Some((schedule, schedule.span_of(&names.group(place).tasks)?)))
    {
        row = names.padded(row);
        row.push_span(muted(format!("{:7}{}", "", schedule.dates(start.date(), end.closing_date()))));
    }
    row
}

pub fn note_line(plan: &Plan, note: &Note, typing: bool) -> Line<'static> {
    match note {
        Note::Suggestion(suggestion) => {
            let Suggestion { direction, title, .. } = &**suggestion;
            let lead = muted(format!("  {direction:<6}empty: "));
            match typing {
                true => line([lead, muted(format!("perhaps \"{title}\""))]),
                false => line([
                    lead,
                    span(format!("{} {}", Command::Menu, &direction.name()[..1]), theme::accent()),
                    muted(format!(" adds \"{title}\"")),
                ]),
            }
        }
        Note::Chain => {
            let chain = plan
                .schedule()
                .map(|schedule| schedule.spell_chain(plan, schedule.chain(), &|task| task.id.short().into()));
            line([muted("  because of "), plain(chain.unwrap_or_default())])
        }
        Note::Issue(place) => {
            let Some(issue) = plan.issues().get(*place) else { return Line::default() };
            let badge = theme::severity(issue.severity);
            let style = if issue.severity == Severity::Info { theme::muted() } else { badge.style };
            line([
                plain(if issue.tasks.is_empty() { "" } else { "    " }),
                badge.span(),
                span(format!(" {}", issue.message), style),
            ])
        }
    }
}

/// Where the task lies between the plan's start and its finish.
fn bar(plan: &Plan, schedule: &Schedule, task: TaskIx) -> [Span<'static>; 2] {
    let column =
        |at| schedule.share_of(plan, (schedule.start(), schedule.finish()), at).clamp(0.0, 1.0) * BAR_WIDTH as f64;
    let Some(slot) = schedule.slot(task) else { return [plain(" ".repeat(BAR_WIDTH + 1)), plain("")] };
    let first = (column(slot.start) as usize).min(BAR_WIDTH - 1);
    let cells = (column(slot.end).round() as usize).saturating_sub(first).max(1);
    let colour = if plan.actual(task).is_done() { theme::muted() } else { theme::direction(plan[task].direction) };
    let work = if slot.critical { "▇" } else { "▒" }.repeat(cells);
    [plain(" ".repeat(first + 1)), span(format!("{work:<0$}", BAR_WIDTH - first), colour)]
}

pub fn task_line(shown: &Shown, names: &Names, index: TaskIx, width: u16) -> Line<'static> {
    let (plan, task) = (shown.plan, &shown.plan[index]);
    let mut row = line(names.task(index));
    match plan.schedule() {
        None => row.push_span(plain(format!(" {:>7}", task.estimate))),
        Some(schedule) => {
            let dates = schedule.slot(index).map(|slot| schedule.dates_of(slot)).unwrap_or_default();
            row.extend([
                plain(format!(" {:>5}", plan.estimate_in_brief(index))),
                plain(format!("  {dates:<DATES_WIDTH$}")),
            ]);
            if usize::from(width) >= row.width() + BAR_WIDTH + 20 {
                row.extend(bar(plan, schedule, index));
            }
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
