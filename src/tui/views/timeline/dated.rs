//! The timeline of a dated plan: its schedule over the days of the calendar, with today, deadlines and the baseline.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{TimelineView, bars};
use crate::plan::{Actual, GroupName, Grouping, Millis, Moment, Plan, Schedule, Slip, TaskIx};
use crate::text;
use crate::tui::screen::Canvas;
use crate::tui::theme;
use crate::tui::views::task_list::Names;
use crate::tui::widgets::{dotted, line, muted, plain, put, put_all, span};
use crate::tui::workspace::{Row, Shown, present};

const TAIL_WIDTH: usize = 7;
/// A name is cut down to this where that gives every day a column.
const SHORTEST_NAME: usize = 21;
const DAY_OFF: &str = "┊";
const PAUSE: &str = "╌";
const BY_THE_CLOCK: &str = "━";
const WAIT: &str = "·";
const MARKER: &str = "│";

type Cell = (&'static str, Style);

struct Chart<'a> {
    plan: &'a Plan,
    schedule: &'a Schedule,
    /// The position of the left edge, in days.
    from: f64,
    columns_a_day: f64,
    /// The first day that each column touches, and the last.
    days: Vec<(Date, Date)>,
    background: Vec<Cell>,
}

impl<'a> Chart<'a> {
    fn new(view: &TimelineView, plan: &'a Plan, schedule: &'a Schedule, columns: usize) -> Self {
        let (first, last) = schedule.extent(plan);
        let [start, end] = [first, last].map(|at| schedule.calendar().day_position(at));
        let exact = columns as f64 / ((end - start) * view.share_shown());
        // Whole columns for a day keep every weekend the same width.
        let columns_a_day = if exact >= 1.0 { exact.floor() } else { exact };
        let passed = view.left * (end - start);
        let passed = if columns_a_day >= 1.0 { (passed * columns_a_day).round() / columns_a_day } else { passed };
        let day =
            |column: f64| first.date().saturating_add(((passed + column / columns_a_day) as i64).min(3_000_000).days());
        let days = (0..columns).map(|column| (day(column as f64 + 0.01), day(column as f64 + 0.99))).collect();
        let mut chart = Self { plan, schedule, from: start + passed, columns_a_day, days, background: Vec::new() };
        let is_off = |column| chart.columns_a_day >= 0.75 && chart.is_off(column, schedule.calendar());
        chart.background =
            (0..columns).map(|column| (if is_off(column) { DAY_OFF } else { " " }, theme::muted())).collect();
        for (column, style) in chart.markers() {
            chart.background[column] = (MARKER, style);
        }
        chart
    }

    fn exact(&self, at: Moment) -> f64 {
        (self.schedule.calendar().day_position(at) - self.from) * self.columns_a_day
    }

    /// A stretch gets a column however short it is.
    fn columns(&self, start: Moment, end: Moment) -> Range<usize> {
        let first = (self.exact(start) + 0.25).floor();
        let last = (self.exact(end) - 0.25).ceil().max(first + 1.0);
        let all = self.days.len() as f64;
        first.clamp(0.0, all) as usize..last.clamp(0.0, all) as usize
    }

    fn column_of_due(&self, due: Date) -> Option<usize> {
        self.days.iter().rposition(|&(first, last)| (first..=last).contains(&due))
    }

    fn is_off(&self, column: usize, hours: &crate::plan::WorkingTime) -> bool {
        let (first, last) = self.days[column];
        first.series(1.days()).take_while(|&day| day <= last).all(|day| !hours.works_on(day))
    }

    /// Today, and the plan's deadline.
    fn markers(&self) -> Vec<(usize, Style)> {
        let today = Some(self.exact(present(self.plan))).filter(|exact| (0.0..self.days.len() as f64).contains(exact));
        let due = self.plan.draft().settings.due.and_then(|due| self.column_of_due(due));
        due.map(|column| (column, theme::bad()))
            .into_iter()
            .chain(today.map(|exact| (exact as usize, theme::accent())))
            .collect()
    }

    fn ruler(&self) -> [Line<'static>; 2] {
        let is_tick: fn(Date) -> bool = match self.columns_a_day {
            3.0.. => |_| true,
            0.4.. => |day| day.weekday() == Weekday::Monday,
            _ => |day| day.day() == 1,
        };
        let (mut labels, mut rule) = (String::new(), vec![("─", theme::muted()); self.days.len()]);
        for (column, &(first, last)) in self.days.iter().enumerate() {
            let first = column.checked_sub(1).map_or(first, |before| self.days[before].1.saturating_add(1.days()));
            let Some(day) = first.series(1.days()).take_while(|&day| day <= last).find(|&day| is_tick(day)) else {
                continue;
            };
            rule[column].0 = "┬";
            if labels.len() <= column {
                let format = match self.columns_a_day {
                    11.0.. => "%a %-d %b",
                    3.0.. if column == 0 || day.day() == 1 => "%-d %b",
                    7.0.. => "%a %-d",
                    3.0.. => "%-d",
                    0.4.. => "%-d %b",
                    _ => "%b %y",
                };
                labels = format!("{labels:column$}{} ", day.strftime(format));
            }
        }
        self.markers().into_iter().for_each(|(column, style)| rule[column] = ("▼", style));
        [line([plain(labels)]), line(spans(rule))]
    }

    fn bar(&self, task: TaskIx) -> Vec<Cell> {
        let mut cells = self.background.clone();
        let Some(slot) = self.schedule.slot(task) else { return cells };
        let mut fill = |columns: Range<usize>, cell: Cell| columns.for_each(|column| cells[column] = cell);
        if let Some((since, _)) = slot.delay {
            self.columns(since, slot.start)
                .filter(|&column| self.background[column].0 == " ")
                .for_each(|column| fill(column..column + 1, (WAIT, theme::muted())));
        }
        if let Some((start, end)) =
            self.schedule.baseline_of(task).filter(|&(_, end)| self.schedule.slip(end, slot.end) != Slip::None)
        {
            fill(self.columns(start, end), (bars::PLANNED, theme::muted()));
        }
        let (colour, hours) = (theme::direction(self.plan[task].direction), self.schedule.hours_of(task));
        let work = match self.plan.actual(task) {
            _ if slot.start == slot.end && self.plan[task].is_milestone() => ("◆", colour),
            Actual::Done { .. } => (bars::OFF_PLAN, theme::muted()),
            _ if hours.is_none() => (BY_THE_CLOCK, colour),
            _ if slot.critical => (bars::NO_SLACK, colour),
            _ => (bars::HAS_SLACK, colour),
        };
        let columns = self.columns(slot.start, slot.end);
        for column in columns.clone() {
            let pauses = columns.len() > 1 && hours.is_some_and(|hours| self.is_off(column, hours));
            fill(column..column + 1, if pauses { (PAUSE, theme::muted()) } else { work });
        }
        if let Some((due, column)) = self.plan[task].dates.due.and_then(|due| Some((due, self.column_of_due(due)?))) {
            let is_late = slot.last_day() > due;
            if is_late || !columns.contains(&column) {
                fill(column..column + 1, ("⚑", if is_late { theme::bad() } else { theme::PLAIN }));
            }
        }
        cells
    }

    /// Its size, or how far it is from the baseline.
    fn tail(&self, task: TaskIx) -> Span<'static> {
        let ends = self.schedule.baseline_of(task).zip(self.schedule.slot(task));
        let slip = ends.map_or(Slip::None, |((_, planned), slot)| self.schedule.slip(planned, slot.end));
        let style = match slip {
            Slip::Earlier(_) => theme::good(),
            Slip::None => theme::muted(),
            Slip::Later(_) => theme::caution(),
        };
        let words = self.schedule.slip_in_brief(slip).unwrap_or_else(|| self.plan.estimate_in_brief(task));
        span(format!("{:>TAIL_WIDTH$}", text::clip(&words, TAIL_WIDTH - 1)), style)
    }

    fn heading(&self, names: &Names, place: usize) -> Line<'static> {
        let (group, mut row, mut cells) = (names.group(place), names.heading(place), self.background.clone());
        if let Some((start, end)) = self.schedule.span_of(&group.tasks).filter(|_| names.arrangement.is_folded(group)) {
            self.columns(start, end).for_each(|column| cells[column] = (bars::SUMMARY, theme::PLAIN));
        }
        if let GroupName::Owner(Some(owner)) = &group.name {
            let person = self.plan.draft().settings.people.get(&owner.to_lowercase());
            let away = person.map_or(&[][..], |person| &person.away);
            let is_away =
                |(first, last): (Date, Date)| away.iter().any(|range| range.first <= last && first <= range.last);
            cells
                .iter_mut()
                .zip(&self.days)
                .filter(|(_, days)| is_away(**days))
                .for_each(|(cell, _)| *cell = (bars::WAITS, theme::attention()));
            let share =
                person.and_then(|person| person.share).map(|share| format!(" at {:.0}%", share.fraction() * 100.0));
            let slots = group.tasks.iter().filter_map(|&task| {
                Some(
                    self.schedule
                        .hours_of(task)?
                        .between(self.schedule.slot(task)?.start, self.schedule.slot(task)?.end),
                )
            });
            let busy =
                format!(" {}{}", self.schedule.calendar().in_brief(slots.sum::<Millis>()), share.unwrap_or_default());
            let pinned = person.filter(|person| !person.pinned_order.is_empty()).map_or("", |_| ", pinned");
            row.push_span(muted(busy + pinned));
        }
        let mut row = names.padded(row);
        row.extend(spans(cells).skip(row.width().saturating_sub(names.width + 1)));
        row
    }

    fn about(&self, task: TaskIx) -> Line<'static> {
        let (plan, schedule) = (self.plan, self.schedule);
        let Some(slot) = schedule.slot(task) else {
            return line([plain("It is not in the schedule: it is dropped, or runs only after a failure.")]);
        };
        let slack = match plan.slack_in_brief(task, false) {
            _ if !plan.actual(task).is_open() => "done".into(),
            _ if slot.critical => "decides the finish".into(),
            slack => slack.map_or("no slack".into(), |slack| format!("slack {slack}")),
        };
        let parts = [
            Some(span(text::clip(&plan[task].label(), 24), theme::STRONG)),
            Some(plain(schedule.dates_of(slot))),
            Some(plain(slack)),
            schedule.delay_in_words(plan, task).map(plain),
            plan[task].dates.due.map(|due| {
                span(
                    format!("due {}", schedule.short_date(due)),
                    if slot.last_day() > due { theme::bad() } else { theme::PLAIN },
                )
            }),
        ];
        line(dotted(parts))
    }

    fn legend(&self, grouping: Option<Grouping>) -> Line<'static> {
        let any = |test: &dyn Fn(TaskIx) -> bool| self.plan.indexes().any(test);
        let has_marker = |style| self.markers().iter().any(|&(_, own)| own == style);
        let is_away = grouping == Some(Grouping::Person)
            && self.plan.draft().settings.people.values().any(|person| !person.away.is_empty());
        let marks = [
            (true, bars::NO_SLACK, theme::PLAIN, "critical"),
            (true, bars::HAS_SLACK, theme::PLAIN, "can slip"),
            (has_marker(theme::accent()), MARKER, theme::accent(), "today"),
            (has_marker(theme::bad()), MARKER, theme::bad(), "due"),
            (any(&|task| self.plan.actual(task).is_done()), bars::OFF_PLAN, theme::muted(), "done"),
            (self.schedule.baseline_finish().is_some(), bars::PLANNED, theme::muted(), "baseline"),
            (is_away, bars::WAITS, theme::attention(), "away"),
            (true, WAIT, theme::muted(), "waits"),
            (any(&|task| self.schedule.hours_of(task).is_none()), BY_THE_CLOCK, theme::PLAIN, "by the clock"),
            (any(&|task| self.plan[task].dates.due.is_some()), "⚑", theme::PLAIN, "task due"),
            (self.background.iter().any(|cell| cell.0 == DAY_OFF), DAY_OFF, theme::muted(), "day off"),
        ];
        line(
            marks
                .into_iter()
                .filter(|mark| mark.0)
                .flat_map(|(_, mark, style, meaning)| [span(mark, style), muted(format!(" {meaning}  "))]),
        )
    }
}

fn spans(cells: Vec<Cell>) -> impl Iterator<Item = Span<'static>> {
    cells.into_iter().map(|(symbol, style)| Span::styled(symbol, style))
}

pub fn draw(
    view: &TimelineView,
    shown: &Shown,
    mut names: Names,
    schedule: &Schedule,
    areas: [Rect; 4],
    canvas: &mut Canvas,
) {
    let (plan, [top, ruler, body, foot], name_width) = (shown.plan, areas, names.width);
    let (room, (first, last)) = (usize::from(body.width).saturating_sub(TAIL_WIDTH + 2), schedule.extent(plan));
    let days = (schedule.calendar().day_position(last) - schedule.calendar().day_position(first)) as usize;
    let name_width =
        room.checked_sub(days).filter(|&left| left >= SHORTEST_NAME).map_or(name_width, |left| left.min(name_width));
    names.width = name_width;
    let chart = Chart::new(view, plan, schedule, room.saturating_sub(name_width).max(1));

    let is_missed = plan.draft().settings.due.is_some_and(|due| schedule.last_day() > due);
    let outlook =
        span(schedule.outlook(plan), if is_missed { theme::caution().patch(theme::STRONG) } else { theme::STRONG });
    put(&line([outlook]), top, 0, canvas.buf);
    let indent = name_width as u16 + 1;
    put_all(
        &chart.ruler(),
        Rect { x: ruler.x + indent, y: ruler.y - 1, width: ruler.width - indent, height: 2 },
        canvas.buf,
    );
    put(&chart.about(shown.selected), foot, 0, canvas.buf);
    put(&chart.legend(names.arrangement.grouping()), foot, 1, canvas.buf);
    view.list.draw(&names, true, canvas, |row| match &row {
        Row::Heading(group) | Row::Note(group) => chart.heading(&names, *group),
        Row::Task(task) => {
            let name = names.task(*task);
            line(name.into_iter().chain([plain(" ")]).chain(spans(chart.bar(*task))).chain([chart.tail(*task)]))
        }
    });
}
