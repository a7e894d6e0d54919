//! The latest events of a run, one line each.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::plan::Plan;
use crate::service::HistoryLine;
use crate::text;
use crate::tui::theme;
use crate::tui::widgets::{line, muted, panel, plain, put_all, span};
use crate::tui::workspace::Session;

const SHORTEST_TITLE: usize = 14;

pub fn draw(session: &Session, area: Rect, buf: &mut Buffer) {
    let inner = panel("History", theme::muted(), area, buf);
    let lines = session.history();
    let latest = &lines[lines.len().saturating_sub(inner.height.into())..];
    let row = |entry: &HistoryLine| {
        let when = entry.when() + " ";
        let words = in_brief(session.run().plan(), entry, usize::from(inner.width).saturating_sub(when.len() + 2));
        let style = if entry.number == lines.len() { theme::STRONG } else { theme::PLAIN };
        line([muted(when), span(entry.glyph, theme::tone(entry.tone)), plain(" "), span(words, style)])
    };
    let mut rows: Vec<Line> = latest.iter().map(row).collect();
    rows.extend(rows.is_empty().then(|| line([muted("Nothing has happened yet.")])));
    put_all(&rows, inner, buf);
}

/// The later clauses give way, and then the task's title, so that what happened to it still shows.
fn in_brief(plan: &Plan, entry: &HistoryLine, columns: usize) -> String {
    let (words, task) = (entry.words(), entry.task_id.as_ref().and_then(|id| plan.find(id.as_str())));
    let Some((task, rest)) = task.and_then(|task| Some((&plan[task], words.strip_prefix(&plan[task].label())?))) else {
        return words;
    };
    let breaks = rest.rmatch_indices([';', ',', '(', ':']).map(|(place, _)| rest[..place].trim_end());
    let mut versions = [rest].into_iter().chain(breaks);
    let rest = versions
        .clone()
        .find(|rest| text::cells(&task.title) + text::cells(rest) <= columns)
        .or(versions.by_ref().last())
        .unwrap_or(rest);
    let room = columns.saturating_sub(text::cells(rest)).max(SHORTEST_TITLE.max(columns * 2 / 5));
    text::clip(&task.title, room) + rest
}
