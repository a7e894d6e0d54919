//! Draws the Library: two rows for each workflow, with how far its live run has come.

use jiff::Timestamp;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;

use super::{Filter, LibraryView};
use crate::plan::Millis;
use crate::run::Progress;
use crate::service::Summary;
use crate::text;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{hint, line, muted, plain, put, put_centred, row_of, scrollbar, span};
use crate::tui::workspace::Workspace;

/// "5m ago".
pub fn ago(time: Timestamp) -> String {
    match Millis(u64::try_from(Timestamp::now().as_millisecond() - time.as_millisecond()).unwrap_or(0)) {
        age if age < Millis::MINUTE => "just now".into(),
        age => format!("{} ago", age.exact().split(' ').next().unwrap_or_default()),
    }
}

pub fn list_area(area: Rect) -> Rect {
    Rect { y: area.y + 2, height: area.height - 2, ..area.inner(Margin::new(1, 0)) }
}

pub fn draw(view: &LibraryView, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (stored, window, list) = (&view.list, view.window.clone(), list_area(area));
    let area = area.inner(Margin::new(1, 0));
    let mut heading = line([plain(text::count(stored.listed.len(), "workflow"))]);
    if stored.is_narrowed() {
        heading.push_span(muted(format!(" of {}", stored.all.len())));
        heading.extend(
            (stored.filter != Filter::All).then(|| span(format!(" · {}", stored.filter.name()), theme::ACCENT)),
        );
        heading.extend((!stored.query.is_empty()).then(|| span(format!(" · \"{}\"", stored.query), theme::ACCENT)));
        heading.push_span(muted("  (esc shows all)"));
    }
    put(&heading, area, 1, canvas.buf);
    if stored.listed.is_empty() {
        let lines = match (stored.filter, stored.all.is_empty()) {
            (Filter::Active, _) => {
                [line([plain("No run is active.")]), line([muted("One that starts anywhere shows here.")])]
            }
            (_, true) => [line([plain("Nothing is stored yet.")]), line(hint("i", "writes an intention"))],
            _ => [line([plain("Nothing matches.")]), line([])],
        };
        return put_centred(lines, list, canvas.buf);
    }
    let body = Rect { width: list.width - 1, ..list };
    for (row, place) in window.clone().enumerate().map(|(row, place)| (row * 2, place)) {
        let summary = &stored.all[stored.listed[place]];
        let badge = theme::status(summary.status);
        let status = span(format!(" {} {:<12}", badge.glyph, summary.status.name()), badge.style);
        put(&line([status, plain(text::clip(&summary.title(), body.width.into()))]), body, row, canvas.buf);
        put(&particulars(ws, summary), body, row + 1, canvas.buf);
        canvas.targets.extend([row, row + 1].map(|row| (row_of(body, row), Target::Row(place))));
        if place == stored.place {
            canvas.buf.set_style(row_of(body, row), theme::SELECTED_ROW);
        }
    }
    scrollbar(&window, stored.listed.len(), list, canvas.buf);
}

fn particulars(ws: &Workspace, summary: &Summary) -> Line<'static> {
    let mode = summary.run.map_or("", |(_, mode)| mode.name());
    let mut words = line([muted(format!("   {mode:<12}{} · ", summary.id.short()))]);
    match summary.unfinished_work().and_then(|run| ws.runs.get(&run)) {
        Some(session) => {
            let run = session.open.run();
            let done = run.tasks_where(Progress::is_done).count();
            words.push_span(plain(format!("{done}/{} done", run.plan().len())));
            let current = run.tasks_where(Progress::needs_person).next();
            if let Some(task) = current.or_else(|| run.tasks_where(Progress::is_under_way).next()) {
                words.extend([
                    muted(" · "),
                    theme::progress(run.task(task)).span(),
                    plain(format!(" {}", run.plan()[task].label())),
                ]);
            }
        }
        None => {
            words.push_span(muted(format!("{} · {}", text::count(summary.task_count, "task"), ago(summary.created_at))))
        }
    }
    words.extend((ws.open.id() == Some(summary.id)).then(|| span(" · open", theme::ACCENT)));
    words
}
