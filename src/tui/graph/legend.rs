//! The row under the picture: the modes that are on, what the marks in use mean, and how much is out of sight.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::{Drawn, Lens};
use crate::diagram::{Diagram, Region, WireKind, WireRole};
use crate::plan::{Origin, Plan, Severity, Task};
use crate::text;
use crate::tui::theme;

const LONGEST_FOCUS_NAME: usize = 16;

#[derive(Clone, Copy)]
pub struct Mark {
    sign: &'static str,
    style: Style,
    /// In full, and for when the row is short of room.
    meanings: [&'static str; 2],
}

/// The marks that the diagram uses, those that most need explaining first.
pub fn marks(plan: &Plan, diagram: &Diagram) -> Vec<Mark> {
    let Diagram { outline, layout } = diagram;
    let role = |role: WireRole| outline.wires.iter().any(|wire| wire.role == role);
    let kind = |kind: WireKind| outline.wires.iter().any(|wire| wire.kind == kind && wire.role != WireRole::Closing);
    let issue = |severity: Severity| outline.nodes.iter().any(|node| node.issue == Some(severity));
    let task =
        |test: fn(&Task) -> bool| outline.nodes.iter().any(|node| node.folded.is_none() && test(&plan[node.tasks[0]]));
    let (error, warning) = (theme::severity(Severity::Error), theme::severity(Severity::Warning));
    let downwards = layout.flow().is_vertical();
    let has_stubs = layout.stubs().any(|wire| outline.wires[wire].kind != WireKind::Excludes);
    let closing = outline.wires.iter().filter(|wire| wire.role == WireRole::Closing).count();
    let closing_stubs = layout.stubs().filter(|&wire| outline.wires[wire].role == WireRole::Closing).count();
    let marks = [
        (closing > closing_stubs, "══", theme::bad(), ["closes a cycle", "cycle"]),
        (closing_stubs > 0, "↺", theme::bad(), ["closes a cycle", "cycle"]),
        (role(WireRole::Critical), "━━", theme::PLAIN, ["critical", "critical"]),
        (kind(WireKind::IfSucceeds), "╌✓", theme::good(), ["if it succeeds", "if ok"]),
        (kind(WireKind::IfFails), "╌✗", theme::bad(), ["if it fails", "if fails"]),
        (kind(WireKind::Excludes), "⊘", theme::PLAIN, ["never together", "apart"]),
        (has_stubs, "←", theme::PLAIN, ["waits for", "waits for"]),
        (has_stubs, "→", theme::PLAIN, ["holds up", "holds up"]),
        (layout.has_joins(), "›┤", theme::PLAIN, ["feeds the lane", "feeds"]),
        (kind(WireKind::Precedes), if downwards { "▼" } else { "▶" }, theme::PLAIN, ["then", "then"]),
        (kind(WireKind::Follows), if downwards { "▽" } else { "▷" }, theme::PLAIN, ["needed by", "needed by"]),
        (issue(Severity::Error), error.glyph, error.style, ["error", "error"]),
        (issue(Severity::Warning), warning.glyph, warning.style, ["warning", "warning"]),
        (task(|task| task.origin == Origin::Implied), "( )", theme::PLAIN, ["implied", "implied"]),
        (task(|task| task.estimate.is_guess()), "~", theme::PLAIN, ["guess", "guess"]),
    ];
    marks.into_iter().filter(|mark| mark.0).map(|(_, sign, style, meanings)| Mark { sign, style, meanings }).collect()
}

pub fn draw(drawn: &Drawn, notice: Option<&str>, window: Region, row: Rect, buf: &mut Buffer) {
    Clear.render(row, buf);
    if let Some(notice) = notice.or(drawn.plan.is_empty().then_some("no tasks to draw")) {
        return Span::styled(format!(" {notice}"), theme::caution()).render(row, buf);
    }
    let state = Line::from(Span::styled(state(drawn, window), theme::accent()));
    let room = usize::from(row.width).saturating_sub(state.width());
    let mut line = Line::from(" ");

    let in_full: usize = drawn.marks.iter().map(|mark| mark.sign.width() + mark.meanings[0].len() + 3).sum();
    for mark in &drawn.marks {
        let meaning = mark.meanings[usize::from(in_full >= room)];
        let spans = [Span::styled(mark.sign, mark.style), Span::styled(format!(" {meaning}  "), theme::muted())];
        if line.width() + spans.iter().map(Span::width).sum::<usize>() <= room {
            line.extend(spans);
        }
    }
    line.render(row, buf);
    state.right_aligned().render(row, buf);
}

/// "critical path only · 1 group folded · ↑3 ↓40 more ".
fn state(drawn: &Drawn, window: Region) -> String {
    let Diagram { outline, layout } = &drawn.diagram;
    let mut parts = Vec::new();
    match &drawn.options.lens {
        Lens::Whole => {}
        Lens::CriticalPath => parts.push("critical path only".to_owned()),
        Lens::Around(centre) => parts.push(format!("focus on {}", text::clip(centre.short(), LONGEST_FOCUS_NAME))),
    }
    if !drawn.options.folds.is_empty() {
        parts.push(format!("{} folded", text::count(drawn.options.folds.len(), "group")));
    }
    let mut beyond = [0; 4];
    for (node, Region { first, last }) in outline.nodes.iter().zip(layout.nodes.iter().map(|placed| placed.region)) {
        let cut = [first.x < window.first.x, first.y < window.first.y, last.y > window.last.y, last.x > window.last.x];
        beyond.iter_mut().zip(cut).for_each(|(count, is_cut)| *count += usize::from(is_cut) * node.tasks.len());
    }
    let counts = "←↑↓→".chars().zip(beyond).filter(|&(_, count)| count > 0);
    let counts: String = counts.map(|(arrow, count)| format!("{arrow}{count} ")).collect();
    if !counts.is_empty() {
        parts.push(counts + "more");
    }
    if parts.is_empty() { String::new() } else { parts.join(" · ") + " " }
}
