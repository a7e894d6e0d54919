//! The Timeline view: a Gantt chart of the plan, or of a run against it.

mod axis;
mod bars;
mod schedule;
mod words;

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::rc::Rc;
use std::sync::Arc;

use axis::Axis;
use bars::Bar;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;
use schedule::{Schedule, extent};

use super::Canvas;
use super::task_list::{self, Row};
use crate::plan::{Millis, Plan, StageId, TaskIx};
use crate::run::Run;
use crate::text;
use crate::tui::desk::Shown;
use crate::tui::session::Session;
use crate::tui::theme;
use crate::tui::widgets::{Scroll, line, muted, plain, put, put_centred, span};

const DEEPEST_ZOOM: i32 = 16;
const TAIL_WIDTH: usize = 9;

type SchedulesByJobs = HashMap<Option<NonZeroUsize>, Rc<Schedule>>;

#[derive(Default)]
pub struct Timeline {
    pub by_owner: bool,
    /// Shows the plan although there is a run.
    pub plan_only: bool,
    zoom: i32,
    /// The left edge, as a share of the whole length.
    left: f64,
    /// The selection and zoom that the window was last moved for.
    anchored: Option<(TaskIx, i32)>,
    scroll: Scroll,
    planned: Option<(Arc<Plan>, SchedulesByJobs)>,
    forecast: Option<Rc<Schedule>>,
}

pub enum Heading {
    Stage(StageId),
    Owner(Option<String>),
}

pub struct Group {
    heading: Heading,
    pub tasks: Vec<TaskIx>,
}

/// What the chart is drawn from.
struct Chart<'a> {
    shown: &'a Shown<'a>,
    planned: Rc<Schedule>,
    /// The run, its present, and how it is forecast to end.
    actual: Option<(&'a Run, Millis, Rc<Schedule>)>,
}

impl Chart<'_> {
    /// The schedule that is now expected.
    fn expected(&self) -> &Schedule {
        self.actual.as_ref().map_or(&self.planned, |(_, _, forecast)| forecast)
    }
}

impl Timeline {
    pub fn is_zoomed(&self) -> bool {
        self.zoom > 0
    }

    fn share_shown(&self) -> f64 {
        0.5f64.powi(self.zoom)
    }

    pub fn zoom(&mut self, steps: i32) {
        self.zoom = (self.zoom + steps).clamp(0, DEEPEST_ZOOM);
    }

    pub fn pan(&mut self, quarters: f64) {
        self.left += quarters * self.share_shown() / 4.0;
    }

    pub fn groups(&self, plan: &Plan) -> Vec<Group> {
        if !self.by_owner {
            return plan
                .stages()
                .iter()
                .map(|stage| Group { heading: Heading::Stage(stage.id), tasks: stage.tasks.clone() })
                .collect();
        }
        let mut owners = BTreeMap::<_, Vec<TaskIx>>::new();
        for &task in plan.order() {
            owners.entry((plan[task].owner.is_none(), &plan[task].owner)).or_default().push(task);
        }
        owners.into_iter().map(|((_, owner), tasks)| Group { heading: Heading::Owner(owner.clone()), tasks }).collect()
    }

    fn planned(&mut self, plan: &Arc<Plan>, jobs: Option<NonZeroUsize>) -> Rc<Schedule> {
        self.planned.take_if(|(known, schedules)| !Arc::ptr_eq(known, plan) || schedules.len() > 16);
        let (_, schedules) = self.planned.get_or_insert_with(|| (plan.clone(), HashMap::new()));
        schedules
            .entry(jobs)
            .or_insert_with(|| Rc::new(Schedule::new(Run::rehearsal(plan.clone(), jobs).into())))
            .clone()
    }

    fn forecast(&mut self, session: &Session) -> Rc<Schedule> {
        self.forecast.take_if(|known| !Rc::ptr_eq(&known.run, session.forecast()));
        self.forecast.get_or_insert_with(|| Rc::new(Schedule::new(session.forecast().clone()))).clone()
    }

    /// How long the plan takes with no limit on jobs.
    pub fn least_time(&mut self, plan: &Arc<Plan>) -> Millis {
        self.planned(plan, None).run.clock()
    }

    /// More jobs than this change nothing.
    pub fn most_useful_jobs(&mut self, plan: &Arc<Plan>) -> usize {
        self.planned(plan, None).peak()
    }

    pub fn draw(&mut self, shown: &Shown, jobs: Option<NonZeroUsize>, area: Rect, canvas: &mut Canvas) {
        if let Some(error) = shown.plan.first_error() {
            let lines = [
                line([plain("A plan with an error has no timeline.")]),
                line([]),
                line([span(&error.message, theme::BAD)]),
            ];
            return put_centred(lines, area, canvas.buf);
        }
        let session = shown.session.filter(|_| !self.plan_only);
        let shown = &Shown { session, ..*shown };
        let jobs = session.map_or(jobs, |session| session.run().jobs());
        let actual = session.map(|session| (session.run(), session.now(), self.forecast(session)));
        let chart = Chart { shown, planned: self.planned(shown.plan, jobs), actual };

        let rows = [Constraint::Length(2), Constraint::Length(1), Constraint::Fill(1), Constraint::Length(2)];
        let [top, ruler, body, foot] = Layout::vertical(rows).areas(area.inner(Margin::new(1, 0)));
        let others = words::other_job_counts(jobs).map(|jobs| (jobs, self.planned(shown.plan, jobs).run.clock()));
        let headline = if session.is_some() {
            words::against_plan(&chart, jobs)
        } else {
            words::finish_by_jobs(&chart, jobs, others.collect())
        };
        put(&headline, top, 0, canvas.buf);
        put(&words::about_selected(&chart), foot, 0, canvas.buf);
        put(&words::legend(session.is_some()), foot, 1, canvas.buf);

        let id_width = task_list::id_width(shown.plan);
        let name_width = task_list::name_width(shown.plan, id_width, usize::from(body.width) / 3).max(22);
        let axis = self.axis(&chart, body.width.saturating_sub((name_width + TAIL_WIDTH + 2) as u16));
        draw_ruler(
            axis,
            &chart,
            Rect { x: ruler.x + name_width as u16 + 1, width: axis.columns + TAIL_WIDTH as u16, ..ruler },
            canvas,
        );
        let groups = self.groups(shown.plan);
        let rows: Vec<Row<&Group>> = groups
            .iter()
            .flat_map(|group| [Row::Other(group)].into_iter().chain(group.tasks.iter().map(|&task| Row::Task(task))))
            .collect();
        task_list::draw(
            &rows,
            shown.selected,
            Some(name_width as u16),
            &mut self.scroll,
            body,
            canvas,
            |row| match row {
                Row::Other(group) => heading_row(&chart, group, axis, name_width),
                Row::Task(task) => {
                    let mut bar = Bar::new(axis);
                    match &chart.actual {
                        Some((run, now, forecast)) => bar.actual(&chart.planned, forecast, run, *now, *task),
                        None => bar.planned(&chart.planned, *task),
                    }
                    let runs = extent(&chart.planned.run, *task).is_some();
                    let critical = runs && chart.planned.slack[*task] == Millis::ZERO;
                    let name = task_list::marked_name(shown, *task, critical, id_width, name_width);
                    line(
                        name.into_iter()
                            .chain([plain(" ")])
                            .chain(bar.spans())
                            .chain([words::tail(&chart, *task, TAIL_WIDTH)]),
                    )
                }
            },
        );
    }

    /// The window of time, moved to the selected task when the selection or the zoom has changed.
    fn axis(&mut self, chart: &Chart, columns: u16) -> Axis {
        let whole = chart.planned.run.clock().max(chart.expected().run.clock()).0.max(1) as f64;
        let (share, anchor) = (self.share_shown(), (chart.shown.selected, self.zoom));
        if self.anchored.replace(anchor) != Some(anchor)
            && let Some((start, end)) = extent(&chart.expected().run, chart.shown.selected)
        {
            let (start, end) = (start.0 as f64 / whole, end.0 as f64 / whole);
            self.left = self.left.max(end - share).min(start - share / 16.0);
        }
        self.left = self.left.clamp(0.0, 1.0 - share);
        Axis { from: self.left * whole, length: share * whole, columns }
    }
}

fn draw_ruler(axis: Axis, chart: &Chart, area: Rect, canvas: &mut Canvas) {
    let mut at = |time: Millis, words: Line<'static>| {
        if let Some(column) = axis.column(time) {
            put(&words, Rect { x: area.x + column as u16, width: area.width - column as u16, ..area }, 0, canvas.buf);
        }
    };
    let mut bar = Bar::new(axis);
    bar.stretch((Millis::ZERO, Millis(u64::MAX)), "─", theme::MUTED);
    at(Millis(axis.from as u64), line(bar.spans()));
    for time in axis.ticks() {
        let label = if time == Millis::ZERO { "0".into() } else { time.exact().replace(' ', "") };
        at(time, line([muted("┬"), plain(text::clip(&label, 8))]));
    }
    if let Some((_, now, _)) = chart.actual.as_ref().filter(|(run, ..)| !run.has_ended()) {
        at(*now, line([span("▼", theme::ACCENT)]));
    }
}

fn heading_row(chart: &Chart, group: &Group, axis: Axis, name_width: usize) -> Line<'static> {
    let stage = match &group.heading {
        Heading::Owner(owner) => return words::owner(chart, owner.as_deref(), &group.tasks),
        Heading::Stage(stage) => *stage,
    };
    let mut row = line(task_list::stage_heading(stage));
    row.push_span(plain(" ".repeat((name_width + 1).saturating_sub(row.width()))));
    let mut bar = Bar::new(axis);
    let taken = chart.actual.as_ref().map_or(0, |(run, ..)| run.checkpoints().len());
    for (place, checkpoint) in
        chart.expected().run.checkpoints().iter().enumerate().filter(|(_, checkpoint)| checkpoint.stage == stage)
    {
        let stands = place < taken && !checkpoint.superseded;
        bar.mark(checkpoint.at, "⚑", if stands { theme::GOOD } else { theme::MUTED });
    }
    row.extend(bar.spans().skip(row.width().saturating_sub(name_width + 1)));
    row
}
