//! The Timeline view: a Gantt chart of the plan, or of a run against it.

mod axis;
mod bars;
mod dated;
mod keys;
mod schedule;
mod words;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::rc::Rc;
use std::sync::Arc;

use axis::Axis;
use bars::Bar;
pub use keys::{TIMELINE_KEYS, TimelineAction};
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;
use schedule::{Schedule, extent};

use super::task_list::{Names, TaskList};
use super::{Pane, details, draw_no_plan, move_by_wheel};
use crate::plan::{GroupName, Millis, Plan, TaskIx};
use crate::run::Run;
use crate::text;
use crate::tui::action::Action;
use crate::tui::screen::Canvas;
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, put, put_centred, span};
use crate::tui::workspace::{Message, Row, Session, Shown, Workspace};

const DEEPEST_ZOOM: i32 = 16;
const MOST_SCHEDULES: usize = 16;
const TAIL_WIDTH: usize = 9;

type SchedulesByJobs = HashMap<Option<NonZeroUsize>, Rc<Schedule>>;

#[derive(Default)]
pub struct TimelineView {
    /// Shows the plan although there is a run.
    plan_only: bool,
    zoom: i32,
    /// The left edge, as a share of the whole length.
    left: f64,
    /// The selection and zoom that the window was last moved for.
    anchored: Option<(TaskIx, i32)>,
    list: TaskList,
    planned: Option<(Arc<Plan>, SchedulesByJobs)>,
    forecast: Option<Rc<Schedule>>,
}

/// What the chart is drawn from.
struct Chart<'a> {
    shown: &'a Shown<'a>,
    planned: Rc<Schedule>,
    /// The run, its present, and how it is forecast to end.
    actual: Option<(&'a Run, Millis, Rc<Schedule>)>,
}

impl Chart<'_> {
    /// Of the whole axis, in milliseconds.
    fn length(&self) -> f64 {
        let now = self.actual.as_ref().map_or(Millis::ZERO, |(_, now, _)| *now);
        self.planned.run.clock().max(self.expected().run.clock()).max(now).0.max(1) as f64
    }

    /// A real run with no forecast shows only what has happened.
    fn is_history(&self) -> bool {
        self.actual.as_ref().is_some_and(|(run, ..)| !run.has_forecast())
    }
    /// The schedule that is now expected.
    fn expected(&self) -> &Schedule {
        self.actual.as_ref().map_or(&self.planned, |(_, _, forecast)| forecast)
    }
}

impl TimelineView {
    fn share_shown(&self) -> f64 {
        0.5f64.powi(self.zoom)
    }

    fn planned(&mut self, plan: &Arc<Plan>, jobs: Option<NonZeroUsize>) -> Rc<Schedule> {
        self.planned.take_if(|(known, _)| !Arc::ptr_eq(known, plan));
        let (_, schedules) = self.planned.get_or_insert_with(|| (plan.clone(), HashMap::new()));
        schedules
            .entry(jobs)
            .or_insert_with(|| Rc::new(Schedule::new(Run::rehearsal(plan.clone(), jobs).into())))
            .clone()
    }

    fn update_forecast(&mut self, session: &Session) {
        self.forecast.take_if(|known| !Rc::ptr_eq(&known.run, session.forecast()));
        self.forecast.get_or_insert_with(|| Rc::new(Schedule::new(session.forecast().clone())));
    }

    /// What is charted, and with how many jobs.
    fn subject<'a>(&self, ws: &'a Workspace) -> Option<(Shown<'a>, Option<NonZeroUsize>)> {
        let shown = ws.shown()?;
        let session = shown.session.filter(|_| !self.plan_only);
        Some((Shown { session, ..shown }, session.map_or(ws.open.jobs, |session| session.run().jobs())))
    }

    /// One of the schedules that the layout has worked out.
    fn schedule(&self, jobs: Option<NonZeroUsize>) -> Option<&Rc<Schedule>> {
        self.planned.as_ref()?.1.get(&jobs)
    }

    fn chart<'a>(&self, shown: &'a Shown<'a>, jobs: Option<NonZeroUsize>) -> Option<Chart<'a>> {
        let actual = shown.session.zip(self.forecast.clone());
        let actual = actual.map(|(session, forecast)| (session.run(), session.now(), forecast));
        let history = actual.as_ref().filter(|(run, ..)| !run.has_forecast()).map(|(_, _, history)| history);
        Some(Chart { shown, planned: history.or(self.schedule(jobs))?.clone(), actual })
    }

    /// Moves the window of time to the selected task when the selection or the zoom has changed. `extent` is where
    /// that lies, as shares of the whole.
    fn scroll_to_selection(&mut self, selected: TaskIx, extent: Option<(f64, f64)>) {
        let (share, anchor) = (self.share_shown(), (selected, self.zoom));
        if self.anchored.replace(anchor) != Some(anchor)
            && let Some((start, end)) = extent
        {
            self.left = self.left.max(end - share).min(start - share / 16.0);
        }
        self.left = self.left.clamp(0.0, 1.0 - share);
    }
}

/// For the headline, the ruler, the rows, the foot and the details.
fn areas(ws: &Workspace, shown: &Shown, area: Rect) -> [Rect; 5] {
    let rows = ws.arrangement(shown).rows.len() + 5;
    let spare = usize::from(area.height).saturating_sub(rows + 1).min(14) as u16;
    let details = Constraint::Length(if spare >= 5 && !ws.focus.is_narrated { spare } else { 0 });
    let [chart, details] = Layout::vertical([Constraint::Fill(1), details]).areas(area);
    let rows = [Constraint::Length(2), Constraint::Length(1), Constraint::Fill(1), Constraint::Length(2)];
    let [top, ruler, body, foot] = Layout::vertical(rows).areas(chart.inner(Margin::new(1, 0)));
    [top, ruler, body, foot, details]
}

impl Pane for TimelineView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        let Some((shown, jobs)) = self.subject(ws).filter(|(shown, _)| shown.plan.first_error().is_none()) else {
            return;
        };
        if let Some(schedule) = shown.plan.schedule() {
            let share = |at| schedule.share_of(shown.plan, schedule.extent(shown.plan), at);
            self.scroll_to_selection(
                shown.selected,
                schedule.slot(shown.selected).map(|slot| (share(slot.start), share(slot.end))),
            );
        } else {
            self.planned.take_if(|(_, schedules)| schedules.len() > MOST_SCHEDULES);
            words::other_job_counts(jobs).chain([jobs]).for_each(|jobs| _ = self.planned(shown.plan, jobs));
            shown.session.into_iter().for_each(|session| self.update_forecast(session));
            let shares = self.chart(&shown, jobs).and_then(|chart| {
                let (start, end) = extent(&chart.expected().run, shown.selected)?;
                Some((start.0 as f64 / chart.length(), end.0 as f64 / chart.length()))
            });
            self.scroll_to_selection(shown.selected, shares);
        }
        let arrangement = ws.arrangement(&shown);
        self.list.layout(&arrangement.rows, arrangement.row_of(shown.selected), areas(ws, &shown, area)[2]);
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let Some((shown, jobs)) = &self.subject(ws) else { return draw_no_plan(area, canvas) };
        if let Some(error) = shown.plan.first_error() {
            let lines = [
                line([plain("A plan with an error has no timeline.")]),
                line([]),
                line([span(&error.message, theme::bad())]),
            ];
            return put_centred(lines, area, canvas.buf);
        }
        let [top, ruler, body, foot, details] = areas(ws, shown, area);
        details::draw(ws, shown, details, canvas.buf);
        let names = Names::new(shown, ws.arrangement(shown), (usize::from(body.width) / 3).max(24));
        if let Some(schedule) = shown.plan.schedule() {
            return dated::draw(self, shown, names, schedule, [top, ruler, body, foot], canvas);
        }
        let Some(chart) = self.chart(shown, *jobs) else { return };

        let others = words::other_job_counts(*jobs).filter_map(|jobs| Some((jobs, self.schedule(jobs)?.run.clock())));
        let headline = match shown.session {
            Some(_) => words::against_plan(&chart, *jobs),
            None => words::finish_by_jobs(&chart, *jobs, others.collect()),
        };
        put(&headline, top, 0, canvas.buf);
        put(&words::about_selected(&chart), foot, 0, canvas.buf);
        put(&words::legend(&chart), foot, 1, canvas.buf);

        let name_width = names.width;
        let columns = body.width.saturating_sub((name_width + TAIL_WIDTH + 2) as u16);
        let axis = Axis { from: self.left * chart.length(), length: self.share_shown() * chart.length(), columns };
        draw_ruler(
            axis,
            &chart,
            Rect { x: ruler.x + name_width as u16 + 1, width: axis.columns + TAIL_WIDTH as u16, ..ruler },
            canvas,
        );
        self.list.draw(&names, true, canvas, |row| match &row {
            Row::Heading(group) | Row::Note(group) => heading_row(&chart, &names, *group, axis),
            Row::Task(task) => {
                let mut bar = Bar::new(axis);
                match &chart.actual {
                    Some((run, now, forecast)) => bar.actual(&chart.planned, forecast, run, *now, *task),
                    None => bar.planned(&chart.planned, *task),
                }
                let runs = extent(&chart.planned.run, *task).is_some();
                let critical = runs && chart.planned.slack[*task] == Millis::ZERO;
                let name = names.task_if_critical(*task, critical);
                line(
                    name.into_iter()
                        .chain([plain(" ")])
                        .chain(bar.spans())
                        .chain([words::tail(&chart, *task, TAIL_WIDTH)]),
                )
            }
        });
    }

    fn receive(&mut self, _: &mut Workspace, message: &Message) {
        match message {
            Message::WorkflowClosed(_) => *self = Self::default(),
            Message::RunOpened => self.plan_only = false,
            _ => {}
        }
    }

    fn wheel(&mut self, columns: i32, rows: i32) -> Option<Action> {
        move_by_wheel(rows).or(Some(Action::Timeline(if columns < 0 {
            TimelineAction::Earlier
        } else {
            TimelineAction::Later
        })))
    }
}

fn draw_ruler(axis: Axis, chart: &Chart, area: Rect, canvas: &mut Canvas) {
    let mut at = |time: Millis, words: Line<'static>| {
        if let Some(column) = axis.column(time) {
            put(&words, Rect { x: area.x + column as u16, width: area.width - column as u16, ..area }, 0, canvas.buf);
        }
    };
    let mut bar = Bar::new(axis);
    bar.stretch((Millis::ZERO, Millis(u64::MAX)), "─", theme::muted());
    at(Millis(axis.from as u64), line(bar.spans()));
    for time in axis.ticks() {
        let label = if time == Millis::ZERO { "0".into() } else { time.exact().replace(' ', "") };
        at(time, line([muted("┬"), plain(text::clip(&label, 8))]));
    }
    if let Some((_, now, _)) = chart.actual.as_ref().filter(|(run, ..)| !run.has_ended()) {
        at(*now, line([span("▼", theme::accent())]));
    }
}

fn heading_row(chart: &Chart, names: &Names, place: usize, axis: Axis) -> Line<'static> {
    let (group, mut row, name_width) = (names.group(place), names.heading(place), names.width);
    let is_folded = names.arrangement.is_folded(group);
    if matches!(group.name, GroupName::Owner(_)) && !is_folded {
        row.extend(words::load(chart, &group.tasks));
        return row;
    }
    let (mut row, mut bar) = (names.padded(row), Bar::new(axis));
    let extents = || group.tasks.iter().filter_map(|&task| extent(&chart.expected().run, task));
    if is_folded && let Some(span) = extents().map(|(start, _)| start).min().zip(extents().map(|(_, end)| end).max()) {
        bar.stretch(span, bars::SUMMARY, theme::PLAIN);
    }
    let taken = chart.actual.as_ref().map_or(0, |(run, ..)| run.checkpoints().len());
    for (place, checkpoint) in chart
        .expected()
        .run
        .checkpoints()
        .iter()
        .enumerate()
        .filter(|(_, checkpoint)| group.name == GroupName::Stage(checkpoint.stage))
    {
        let stands = place < taken && !checkpoint.superseded;
        bar.mark(checkpoint.at, "⚑", if stands { theme::good() } else { theme::muted() });
    }
    row.extend(bar.spans().skip(row.width().saturating_sub(name_width + 1)));
    row
}
