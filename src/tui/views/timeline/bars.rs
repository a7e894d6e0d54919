//! One row of the chart.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

use super::axis::Axis;
use super::schedule::{Schedule, extent};
use crate::plan::{Millis, TaskIx};
use crate::run::{AttemptResult, Mode, Run};
use crate::tui::theme;

pub const NO_SLACK: &str = "▇";
pub const HAS_SLACK: &str = "▒";
/// From the first start in a folded group to its last end.
pub const SUMMARY: &str = "━";
pub const SLACK: &str = "┄";
pub const WAITS: &str = "▚";
pub const PLANNED: &str = "▁";
pub const OFF_PLAN: &str = "▓";
pub const FORECAST: &str = "░";

pub struct Bar {
    axis: Axis,
    cells: Vec<(&'static str, Style)>,
}

impl Bar {
    pub fn new(axis: Axis) -> Self {
        Self { axis, cells: vec![(" ", theme::PLAIN); axis.columns.into()] }
    }

    fn fill(&mut self, columns: Range<usize>, symbol: &'static str, style: Style) {
        self.cells.get_mut(columns).into_iter().flatten().for_each(|cell| *cell = (symbol, style));
    }

    pub fn stretch(&mut self, (start, end): (Millis, Millis), symbol: &'static str, style: Style) {
        self.fill(self.axis.columns(start, end), symbol, style);
    }

    pub fn mark(&mut self, at: Millis, symbol: &'static str, style: Style) {
        self.axis.column(at).into_iter().for_each(|column| self.fill(column..column + 1, symbol, style));
    }

    fn wait(&mut self, schedule: &Schedule, task: TaskIx) {
        if let Some(wait) = schedule.waits[task] {
            let (symbol, style) = if wait.collides { (WAITS, theme::attention()) } else { ("·", theme::muted()) };
            self.stretch((wait.from, wait.until), symbol, style);
        }
    }

    pub fn planned(&mut self, schedule: &Schedule, task: TaskIx) {
        let Some((start, end)) = extent(&schedule.run, task) else { return };
        self.wait(schedule, task);
        if schedule.slack[task] > Millis::ZERO {
            self.stretch((end, end + schedule.slack[task]), SLACK, theme::muted());
        }
        let symbol = match schedule.slack[task] == Millis::ZERO {
            _ if start == end => "◆",
            true => NO_SLACK,
            false => HAS_SLACK,
        };
        self.stretch((start, end), symbol, theme::direction(schedule.run.plan()[task].direction));
    }

    /// What has happened and what is forecast, over what was planned.
    pub fn actual(&mut self, planned: &Schedule, forecast: &Schedule, run: &Run, now: Millis, task: TaskIx) {
        let colour = theme::direction(run.plan()[task].direction);
        let on_plan = extent(&planned.run, task).map_or(0..0, |(start, end)| self.axis.columns(start, end));
        if forecast.waits[task].is_some_and(|wait| wait.collides) {
            self.wait(forecast, task);
        }
        self.fill(on_plan.clone(), PLANNED, theme::muted());
        let ahead = forecast
            .run
            .task(task)
            .attempts
            .iter()
            .filter_map(|attempt| Some((attempt.start.max(now), attempt.end?.0)));
        ahead.filter(|(_, end)| *end > now).for_each(|stretch| self.stretch(stretch, FORECAST, colour));
        for attempt in &run.task(task).attempts {
            let (end, result) = attempt.end.unwrap_or((now, AttemptResult::Succeeded));
            let columns = self.axis.columns(attempt.start, end);
            let failed = matches!(result, AttemptResult::Failed | AttemptResult::Stopped);
            for column in columns.clone() {
                self.fill(
                    column..column + 1,
                    if on_plan.contains(&column) || planned.run.mode() == Mode::Real { NO_SLACK } else { OFF_PLAN },
                    if failed { theme::bad() } else { colour },
                );
            }
            if failed && !columns.is_empty() {
                self.fill(columns.end - 1..columns.end, "✗", theme::bad());
            }
        }
    }

    pub fn spans(self) -> impl Iterator<Item = Span<'static>> {
        self.cells.into_iter().map(|(symbol, style)| Span::styled(symbol, style))
    }
}
