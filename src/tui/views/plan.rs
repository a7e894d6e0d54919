//! The Plan view: the editor, the wheel, and the tasks under their directions.

use std::collections::HashMap;

use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::task_list::{self, Row};
use super::{Canvas, details, welcome, wheel};
use crate::decompose::Suggestion;
use crate::plan::{Issue, IssueCode, Millis, Origin, Outcome, Plan, Severity, StageId, TaskIx};
use crate::service::Code;
use crate::text;
use crate::tui::action::Action;
use crate::tui::app::{App, Target};
use crate::tui::desk::Shown;
use crate::tui::theme;
use crate::tui::widgets::{line, muted, panel, plain, put_all, put_right, span, wrap};

const MOST_IDS: usize = 12;

enum Between<'a> {
    Stage(StageId),
    Suggestion(&'a Suggestion),
    Issue(&'a Issue),
}

pub fn draw(app: &mut App, area: Rect, canvas: &mut Canvas) -> Option<Position> {
    let most_rows = if app.typing { area.height * 2 / 5 } else { area.height / 6 };
    let text_rows = app.editor.rows(area.width - 4, most_rows.max(2)).max(2);
    let shown = app.desk.shown(app.view, &app.search);
    // The details give way to the wheel: while typing altogether, otherwise down to two rows of facts.
    let room = area.height - text_rows;
    let detail_rows = match room.saturating_sub(2 + wheel::HEIGHT) {
        _ if shown.is_none() => 0,
        ..3 if app.typing => 0,
        spare if app.typing => (room / 4).clamp(4, 8).min(spare),
        spare => (room / 3).min(spare).clamp(4, 11),
    };
    let rows = [Constraint::Length(text_rows + 2), Constraint::Fill(1), Constraint::Length(detail_rows)];
    let [text, middle, foot] = Layout::vertical(rows).areas(area);

    let inner = panel("Intention", if app.typing { theme::ACCENT } else { theme::MUTED }, text, canvas.buf);
    canvas.targets.push((text, Target::Editor));
    let colours =
        shown.filter(|shown| shown.plan.intention() == app.editor.text()).map(|shown| Colours::of(&shown, !app.typing));
    let reveal = shown.filter(|_| !app.typing && colours.is_some()).and_then(|shown| Some(shown.task().span?.0));
    let cursor = app.editor.render(inner, canvas.buf, reveal, |offset| {
        colours.as_ref().map_or(theme::PLAIN, |colours| colours.at(offset))
    });
    if shown.is_some_and(|shown| shown.plan.draft().edited) {
        put_right(&line([muted(" the tasks say more than this text ")]), text.inner(Margin::new(2, 0)), 0, canvas.buf);
    }

    let has_wheel = middle.height >= wheel::HEIGHT && middle.width >= 76;
    let [left, list] =
        Layout::horizontal([Constraint::Length(if has_wheel { wheel::WIDTH + 1 } else { 1 }), Constraint::Fill(1)])
            .areas(middle);
    let margin = u16::from(left.height > wheel::HEIGHT + 1);
    wheel::draw(
        shown.map(|shown| &**shown.plan),
        Rect { y: left.y + margin, height: left.height - margin, ..left },
        canvas.buf,
    );
    match (shown, &app.desk.preview) {
        (Some(shown), _) => {
            let suggestions =
                if shown.session.is_some_and(|session| session.is_in_past()) { &[][..] } else { &app.desk.suggestions };
            let rows = rows_of(shown.plan, suggestions);
            let spare = u16::from(rows.len() + 1 < list.height.into());
            let list = Rect { y: list.y + spare, height: list.height - spare, ..list };
            let id_width = task_list::id_width(shown.plan);
            let name_width = task_list::name_width(
                shown.plan,
                id_width,
                usize::from(list.width).saturating_sub(22).max(usize::from(list.width) * 3 / 5),
            );
            task_list::draw(
                &rows,
                shown.selected,
                (!app.typing).then_some(name_width as u16 + 1),
                &mut app.list_scroll,
                list,
                canvas,
                |row| match row {
                    Row::Task(task) => task_line(&shown, *task, id_width, name_width, list.width - 1),
                    Row::Other(between) => between_line(between, app.typing),
                },
            );
            details::draw(&shown, !app.typing, foot, canvas.buf);
        }
        (None, Some(Err(error))) if !app.editor.text().trim().is_empty() => {
            let by_model = match (error.code == Code::PromptTooVague && app.offers(Action::PlanWithModel), app.typing) {
                (true, true) => "Or press ctrl-g to have a model plan it.",
                (true, false) => "Or press M to have a model plan it.",
                (false, _) => "",
            };
            let words = [
                line([]),
                line([plain(text::capitalised(&error.message) + ".")]),
                line([muted(&error.suggestion)]),
                line([muted(by_model)]),
            ];
            put_all(
                &words.into_iter().flat_map(|words| wrap(words, list.width - 1, 0)).collect::<Vec<_>>(),
                list,
                canvas.buf,
            );
        }
        (None, _) => {
            let area = Rect { width: list.width - 1, ..list };
            welcome::examples(app.editor.example, !app.library.is_empty(), area, canvas);
        }
    }
    app.typing.then_some(cursor)
}

/// The style of each stretch of the intention. Words that became no task are dimmed.
struct Colours {
    /// By where they start.
    phrases: Vec<(std::ops::Range<usize>, Style)>,
    doubts: Vec<std::ops::Range<usize>>,
}

impl Colours {
    fn of(shown: &Shown, mark_selected: bool) -> Self {
        let phrase = |index: TaskIx| {
            let task = &shown.plan[index];
            // Every implied task points at the same goal, which belongs to no one direction.
            let style = if task.origin == Origin::Implied { theme::STRONG } else { theme::direction(task.direction) };
            let style = if mark_selected && index == shown.selected {
                style.patch(theme::STRONG).add_modifier(Modifier::UNDERLINED)
            } else {
                style
            };
            Some((task.span?.range(), style))
        };
        let mut phrases: Vec<_> = shown.plan.indexes().filter_map(phrase).collect();
        phrases.sort_by_key(|(range, _)| range.start);
        Self {
            phrases,
            doubts: shown.plan.issues().iter().filter_map(|issue| Some(issue.span?.range())).take(200).collect(),
        }
    }

    fn at(&self, offset: usize) -> Style {
        let begun = &self.phrases[..self.phrases.partition_point(|(range, _)| range.start <= offset)];
        let phrase = begun.iter().rev().take(8).find(|(range, _)| range.contains(&offset));
        let style =
            phrase.map_or(if self.phrases.is_empty() { theme::PLAIN } else { theme::MUTED }, |(_, style)| *style);
        if self.doubts.iter().any(|range| range.contains(&offset)) {
            style.add_modifier(Modifier::UNDERLINED)
        } else {
            style
        }
    }
}

fn rows_of<'a>(plan: &'a Plan, suggestions: &'a [Suggestion]) -> Vec<Row<Between<'a>>> {
    let mut beside: HashMap<Option<TaskIx>, Vec<&Issue>> = HashMap::new();
    for issue in plan.issues().iter().filter(|issue| issue.code != IssueCode::MissingDirection) {
        beside.entry(issue.tasks.first().and_then(|id| plan.find(id.as_str()))).or_default().push(issue);
    }
    let mut issues_of =
        |task| beside.remove(&task).into_iter().flatten().map(|issue| Row::Other(Between::Issue(issue)));
    let mut rows: Vec<_> = issues_of(None).take(3).collect();
    let mut suggestions = suggestions.iter().peekable();
    for stage in plan.stages() {
        while let Some(suggestion) =
            suggestions.next_if(|suggestion| stage.id.lap > 1 || suggestion.direction < stage.id.direction)
        {
            rows.push(Row::Other(Between::Suggestion(suggestion)));
        }
        rows.push(Row::Other(Between::Stage(stage.id)));
        for &task in &stage.tasks {
            rows.push(Row::Task(task));
            rows.extend(issues_of(Some(task)));
        }
    }
    rows.extend(suggestions.map(|suggestion| Row::Other(Between::Suggestion(suggestion))));
    rows
}

fn between_line(between: &Between, typing: bool) -> Line<'static> {
    match between {
        Between::Stage(stage) => line(task_list::stage_heading(*stage)),
        Between::Suggestion(Suggestion { direction, title, .. }) if typing => {
            line([muted(format!("{direction:<6}empty: perhaps \"{title}\""))])
        }
        Between::Suggestion(Suggestion { direction, title, .. }) => line([
            muted(format!("{direction:<6}empty: ")),
            span(&direction.name()[..1], theme::ACCENT),
            muted(format!(" adds \"{title}\"")),
        ]),
        Between::Issue(issue) => {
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

fn task_line(shown: &Shown, index: TaskIx, id_width: usize, name_width: usize, width: u16) -> Line<'static> {
    let (plan, task) = (shown.plan, &shown.plan[index]);
    let mut row = line(task_list::task_name(shown, index, id_width, name_width));
    row.push_span(plain(format!(" {:>7}", task.estimate)));
    let owner = task.owner.as_ref().map(|owner| format!("@{owner}"));
    let room = usize::from(width).saturating_sub(row.width() + 2 + owner.as_ref().map_or(0, |owner| owner.width() + 2));
    // As many ids as fit, so that a task with many inputs never looks free to start.
    let inputs = |condition, before: &str, after: &str| {
        let links = plan.waits_for(index).iter().filter(|link| link.condition == condition);
        let ids: Vec<&str> = links.map(|link| plan[link.task].id.short()).collect();
        let naming = |named: usize| match ids.len() - named {
            0 => format!("{before} {}{after}", ids.join(", ")),
            more => format!("{before} {} +{more}{after}", ids[..named].join(", ")),
        };
        let fitting = (1..=ids.len().min(MOST_IDS)).rev().map(naming).find(|note| note.width() <= room);
        fitting.or_else(|| (!ids.is_empty()).then(|| format!("{before} …")))
    };
    let slack = plan.timing(index).slack;
    let notes = [
        owner.clone(),
        inputs(Some(Outcome::Success), "if", " succeeds"),
        inputs(Some(Outcome::Failure), "if", " fails"),
        inputs(None, "after", ""),
        plan.excludes(index).first().map(|link| format!("not with {}", plan[link.task].id.short())),
        task.optional.then(|| "optional".into()),
        (slack > Millis::ZERO && !plan.timing(index).failure_branch && plan.cycles().is_empty())
            .then(|| format!("slack {}", slack.marked(plan.has_guesses()))),
    ];
    // Half a note is worse than none; the panel below has them all.
    for note in notes.into_iter().flatten().map(|note| muted(format!("  {note}"))) {
        if row.width() + note.width() <= width.into() {
            row.push_span(note);
        }
    }
    row
}
