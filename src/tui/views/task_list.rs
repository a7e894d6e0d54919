//! Tasks under their stages, as the Plan and Run views list them.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::plan::{Origin, Plan, StageId, TaskIx};
use crate::text;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme::{self, Badge};
use crate::tui::widgets::{Scroll, muted, plain, put, row_of, scrollbar, span};
use crate::tui::workspace::Shown;

/// A row is a task, or something that the view draws between tasks.
pub enum Row<T> {
    Task(TaskIx),
    Other(T),
}

/// Rows that scroll to keep the selected task in view.
pub struct TaskList<T> {
    rows: Vec<Row<T>>,
    selected: Option<usize>,
    window: Range<usize>,
    area: Rect,
    scroll: Scroll,
}

impl<T> Default for TaskList<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), selected: None, window: 0..0, area: Rect::ZERO, scroll: Scroll::default() }
    }
}

impl<T> TaskList<T> {
    pub fn layout(&mut self, rows: Vec<Row<T>>, selected: TaskIx, area: Rect) {
        self.selected = rows.iter().position(|row| matches!(row, Row::Task(task) if *task == selected));
        self.window = self.scroll.window(self.selected.unwrap_or(0), rows.len(), area.height);
        (self.rows, self.area) = (rows, area);
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// Draws the visible rows only. The selected one is lit up to the column `lit`.
    pub fn draw(&self, lit: Option<u16>, canvas: &mut Canvas, line_of: impl Fn(&Row<T>) -> Line<'static>) {
        let (rows, window, area) = (&self.rows, self.window.clone(), self.area);
        let body = Rect { width: area.width.saturating_sub(1), ..area };
        for (place, row) in rows[window.clone()].iter().enumerate() {
            put(&line_of(row), body, place, canvas.buf);
            if let Row::Task(task) = row {
                canvas.targets.push((row_of(body, place), Target::Task(*task)));
            }
            if self.selected == Some(window.start + place) {
                canvas.buf[(body.x, body.y + place as u16)].set_symbol("▸").set_style(theme::ACCENT);
                if let Some(lit) = lit {
                    canvas.buf.set_style(
                        Rect { x: body.x + 3, width: lit.min(body.width).saturating_sub(3), ..row_of(body, place) },
                        theme::SELECTED_ROW,
                    );
                }
            }
        }
        scrollbar(&window, rows.len(), area, canvas.buf);
    }
}

pub fn stage_heading(stage: StageId) -> [Span<'static>; 2] {
    let style = theme::direction(stage.direction);
    [span(format!("{:<6}", stage.direction), style.patch(theme::STRONG)), span(stage.title(), style)]
}

/// Wide enough for the ids of a plan, short of crowding out the titles.
pub fn id_width(plan: &Plan) -> usize {
    let titled = plan.tasks().iter().filter(|task| task.title != task.id.as_str());
    titled.map(|task| task.id.short().width()).max().unwrap_or(0).min(14)
}

/// The run's glyph for the task where there is a run; otherwise whether it is critical.
fn badge(shown: &Shown, task: TaskIx, critical: bool) -> Badge {
    shown.badge(task).unwrap_or(Badge {
        glyph: if critical { "◆" } else { "◇" },
        style: theme::direction(shown.plan[task].direction),
    })
}

/// Margin, glyph, id and title, in exactly `width` cells.
pub fn task_name(shown: &Shown, index: TaskIx, id_width: usize, width: usize) -> Vec<Span<'static>> {
    marked_name(shown, index, shown.plan.is_critical(index), id_width, width)
}

/// The same, for a view that has its own measure of what is critical.
pub fn marked_name(shown: &Shown, index: TaskIx, critical: bool, id_width: usize, width: usize) -> Vec<Span<'static>> {
    let task = &shown.plan[index];
    let id = match task.id.number() {
        _ if task.title == task.id.as_str() => String::new(),
        Some(number) => format!("{number:>id_width$} "),
        None => text::fit(task.id.as_str(), id_width) + " ",
    };
    let implied = task.origin == Origin::Implied;
    let style = match (shown.matches(index), implied) {
        (true, _) => theme::MATCH,
        (false, true) => theme::PLAIN.add_modifier(Modifier::ITALIC),
        (false, false) => theme::PLAIN,
    };
    let lead = [
        plain("  "),
        badge(shown, index, critical).span(),
        plain(" "),
        muted(id),
        muted(if implied { "+ " } else { "" }),
    ];
    let room = width.saturating_sub(lead.iter().map(Span::width).sum());
    let title = text::clip(&task.title, room);
    let padding = plain(" ".repeat(room.saturating_sub(title.width())));
    lead.into_iter().chain([span(title, style), padding]).collect()
}

/// Room for the longest title, within what the view can spare.
pub fn name_width(plan: &Plan, id_width: usize, most: usize) -> usize {
    let longest = plan
        .tasks()
        .iter()
        .take(500)
        .map(|task| task.title.width() + if task.origin == Origin::Implied { 2 } else { 0 })
        .max();
    (longest.unwrap_or(0) + id_width + 5).min(most)
}
