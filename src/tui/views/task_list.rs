//! Tasks under their headings, as the Plan, Timeline and Today views list them.

use std::ops::Range;
use std::rc::Rc;

use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};

use crate::plan::{Group, GroupName, Grouping, Origin, Standing, TaskIx};
use crate::text;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme::{self, Badge};
use crate::tui::widgets::{Scroll, line, muted, plain, put, row_of, scrollbar, span};
use crate::tui::workspace::{Arrangement, Row, Shown};

/// Rows that scroll to keep the selection in view.
#[derive(Default)]
pub struct TaskList {
    rows: Rc<[Row]>,
    selected: Option<usize>,
    window: Range<usize>,
    area: Rect,
    scroll: Scroll,
}

impl TaskList {
    pub fn layout(&mut self, rows: &Rc<[Row]>, selected: Row, area: Rect) {
        self.selected = rows.iter().position(|&row| row == selected);
        self.window = self.scroll.window(self.selected.unwrap_or(0), rows.len(), area.height);
        (self.rows, self.area) = (rows.clone(), area);
    }

    /// Draws the visible rows only. With `is_lit` the selected one's name is lit.
    pub fn draw(&self, names: &Names, is_lit: bool, canvas: &mut Canvas, line_of: impl Fn(Row) -> Line<'static>) {
        let body = Rect { width: self.area.width.saturating_sub(1), ..self.area };
        for (place, &row) in self.rows[self.window.clone()].iter().enumerate() {
            put(&line_of(row), body, place, canvas.buf);
            let cells = row_of(body, place);
            match row {
                Row::Task(task) => canvas.targets.push((cells, Target::Task(task))),
                Row::Heading(group) => {
                    canvas.targets.push((cells, Target::Group(names.arrangement.groups[group].tasks[0])))
                }
                Row::Note(_) => {}
            }
            if self.selected == Some(self.window.start + place) {
                if let Row::Task(_) = row {
                    canvas.buf[cells].set_symbol("▌").set_style(theme::accent());
                }
                let from = if let Row::Task(_) = row { 3 + 2 * u16::from(names.shows_direction) } else { 1 };
                let lit = Rect { x: body.x + from, width: (names.width as u16 + 1).saturating_sub(from), ..cells };
                canvas.buf.set_style(lit.intersection(cells), if is_lit { theme::SELECTED_ROW } else { theme::PLAIN });
            }
        }
        scrollbar(&self.window, self.rows.len(), self.area, canvas.buf);
    }
}

/// The first column of a list.
pub struct Names<'a> {
    shown: &'a Shown<'a>,
    pub arrangement: Rc<Arrangement>,
    /// The headings do not say it.
    shows_direction: bool,
    pub width: usize,
}

impl<'a> Names<'a> {
    /// With room for the longest title, within what the view can spare.
    pub fn new(shown: &'a Shown<'a>, arrangement: Rc<Arrangement>, most: usize) -> Self {
        let shows_direction = arrangement.grouping() != Some(Grouping::Stage);
        let titles = shown.plan.tasks().iter().take(500);
        let longest =
            titles.map(|task| text::cells(&task.title) + if task.origin == Origin::Implied { 2 } else { 0 }).max();
        let width = longest.unwrap_or(0) + arrangement.id_width + 5 + 2 * usize::from(shows_direction);
        Self { shown, arrangement, shows_direction, width: width.max(24).min(most) }
    }

    pub fn group(&self, place: usize) -> &Group {
        &self.arrangement.groups[place]
    }

    /// Margin, glyph, id and title, in exactly `width` cells.
    pub fn task(&self, task: TaskIx) -> Vec<Span<'static>> {
        self.task_if_critical(task, self.shown.plan.is_critical(task))
    }

    /// The same, for a view that has its own measure of what is critical.
    pub fn task_if_critical(&self, index: TaskIx, is_critical: bool) -> Vec<Span<'static>> {
        let (shown, task, id_width) = (self.shown, &self.shown.plan[index], self.arrangement.id_width);
        let id = match task.id.number() {
            _ if task.title == task.id.as_str() => String::new(),
            Some(number) => format!("{number:>id_width$} "),
            None => text::fit(task.id.as_str(), id_width) + " ",
        };
        let (implied, colour) = (task.origin == Origin::Implied, theme::direction(task.direction));
        let style = match (shown.matches(index), implied) {
            (true, _) => theme::hit(),
            (false, true) => theme::PLAIN.add_modifier(Modifier::ITALIC),
            (false, false) => theme::PLAIN,
        };
        let lead = [
            span(if shown.is_marked(index) { " ●" } else { "  " }, theme::attention()),
            shown.badge(index).unwrap_or(Badge { glyph: if is_critical { "◆" } else { "◇" }, style: colour }).span(),
            span(if self.shows_direction { format!(" {} ", &task.direction.name()[..1]) } else { " ".into() }, colour),
            muted(id),
            muted(if implied { "+ " } else { "" }),
        ];
        let room = self.width.saturating_sub(lead.iter().map(|part| text::cells(&part.content)).sum());
        let title = text::clip(&task.title, room);
        let padding = plain(" ".repeat(room.saturating_sub(text::cells(&title))));
        lead.into_iter().chain([span(title, style), padding]).collect()
    }

    /// A folded group also says how many tasks it hides, and the most urgent state among them.
    pub fn heading(&self, place: usize) -> Line<'static> {
        let group = self.group(place);
        let is_folded = self.arrangement.is_folded(group);
        let mut heading = line([muted(if is_folded { "▸ " } else { "▾ " })]);
        let name = |name: String, style| span(text::clip(&name, self.width.saturating_sub(6).max(30)), style);
        match &group.name {
            GroupName::Stage(stage) => {
                let style = theme::direction(stage.direction);
                heading.extend([
                    span(format!("{:<6}", stage.direction), style.patch(theme::STRONG)),
                    span(stage.title(), style),
                ]);
            }
            GroupName::Owner(Some(owner)) => heading.push_span(name(format!("@{owner}"), theme::STRONG)),
            late @ GroupName::Standing(Standing::Late) => {
                heading.push_span(name(late.to_string(), theme::bad().patch(theme::STRONG)))
            }
            other => heading.push_span(name(other.to_string(), theme::STRONG)),
        }
        if is_folded || matches!(group.name, GroupName::Standing(_)) {
            heading.push_span(muted(format!(" {}", group.tasks.len())));
        }
        if is_folded {
            let badge = group.tasks.iter().filter_map(|&task| self.shown.badge(task)).max_by_key(Badge::urgency);
            let badge = badge
                .filter(|badge| badge.glyph != "✓" || group.tasks.iter().all(|&task| self.shown.badge(task).is_some()));
            let is_marked = !self.shown.marked.is_empty() && group.tasks.iter().any(|&task| self.shown.is_marked(task));
            heading.extend(badge.into_iter().flat_map(|badge| [plain(" "), badge.span()]));
            heading.extend(is_marked.then(|| span(" ●", theme::attention())));
        }
        heading
    }

    /// The heading, padded up to the column after the names.
    pub fn padded(&self, mut heading: Line<'static>) -> Line<'static> {
        heading.push_span(plain(" ".repeat((self.width + 1).saturating_sub(heading.width()))));
        heading
    }
}
