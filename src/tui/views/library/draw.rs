//! Draws the Library: a row for each workflow, and the text of the selected one where there is room.

use jiff::Timestamp;
use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::{Filter, LibraryView};
use crate::plan::Millis;
use crate::service::Summary;
use crate::text;
use crate::tui::keys::Command;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{
    hint, line, muted, panel, plain, put, put_all, put_centred, put_right, row_of, scrollbar, span, wrap,
};
use crate::tui::workspace::Workspace;

/// "5m ago".
pub fn ago(time: Timestamp) -> String {
    match Millis(u64::try_from(Timestamp::now().as_millisecond() - time.as_millisecond()).unwrap_or(0)) {
        age if age < Millis::MINUTE => "just now".into(),
        age => format!("{} ago", age.exact().split(' ').next().unwrap_or_default()),
    }
}

/// For the list and for the text.
pub fn areas(area: Rect, workflows: usize) -> [Rect; 2] {
    let below = Rect { y: area.y + 2, height: area.height - 2, ..area };
    let [list, text] = match usize::from(below.height).saturating_sub(workflows + 1) {
        _ if area.width >= 150 => Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]),
        spare => Layout::vertical([Constraint::Fill(1), Constraint::Length((spare as u16).max(below.height / 4))]),
    }
    .areas(below);
    [list.inner(Margin::new(1, 0)), text]
}

pub fn draw(view: &LibraryView, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (stored, window) = (&view.list, view.window.clone());
    let [list, preview] = areas(area, stored.listed.len());
    let mut heading = line([plain(text::count(stored.listed.len(), "workflow"))]);
    if stored.is_narrowed() {
        heading.push_span(muted(format!(" of {}", stored.all.len())));
        heading.extend(
            (stored.filter != Filter::All).then(|| span(format!(" · {}", stored.filter.name()), theme::accent())),
        );
        heading.extend((!stored.query.is_empty()).then(|| span(format!(" · \"{}\"", stored.query), theme::accent())));
        heading.push_span(muted(format!("  ({} shows all)", Command::Back)));
    }
    put(&heading, area.inner(Margin::new(1, 0)), 1, canvas.buf);
    let Some(selected) = stored.selected() else {
        let lines = match stored.all.is_empty() {
            true => [line([plain("Nothing is stored yet.")]), line(hint(Command::Write, "writes an intention"))],
            false => [line([plain("Nothing matches.")]), line([])],
        };
        return put_centred(lines, area, canvas.buf);
    };
    let body = Rect { width: list.width - 1, ..list };
    for (row, place) in window.clone().enumerate() {
        let summary = &stored.all[stored.listed[place]];
        let (badge, facts) = (theme::status(summary.status), particulars(ws, summary, body.width));
        let status = span(format!(" {} {:<12}", badge.glyph, summary.status.name()), badge.style);
        let room = usize::from(body.width).saturating_sub(status.width() + text::cells(&facts) + 1);
        put(&line([status, plain(text::clip(&summary.title(), room))]), body, row, canvas.buf);
        put_right(&line([muted(facts)]), body, row, canvas.buf);
        canvas.targets.push((row_of(body, row), Target::Row(place)));
        if place == stored.place {
            canvas.buf.set_style(row_of(body, row), theme::SELECTED_ROW);
        }
    }
    scrollbar(&window, stored.listed.len(), list, canvas.buf);
    let inner = panel(&format!("Workflow {}", selected.id.short()), theme::muted(), preview, canvas.buf);
    let most = usize::from(inner.width) * usize::from(inner.height);
    let rows = selected
        .intention
        .lines()
        .flat_map(|words| wrap(line([plain(words.chars().take(most).collect::<String>())]), inner.width, 0));
    put_all(&rows.take(inner.height.into()).collect::<Vec<_>>(), inner, canvas.buf);
}

fn particulars(ws: &Workspace, summary: &Summary, width: u16) -> String {
    let mode = summary.run.filter(|_| width >= 90).map_or("", |(_, mode)| mode.name());
    let open = if ws.open.id() == Some(summary.id) { "open" } else { "" };
    let (tasks, age) = (text::count(summary.task_count, "task"), ago(summary.created_at));
    format!("{} {tasks:>9} {age:>9} ", format!("{open}  {mode}").trim())
}
