//! The Today view: what is late, under way and next, for everyone or for one person.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;

use super::Pane;
use super::task_list::{self, Row, TaskList};
use crate::plan::{Agenda, Moment, Plan, Standing, TaskIx};
use crate::service::now;
use crate::text;
use crate::tui::screen::Canvas;
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, put, put_all, span, wrap};
use crate::tui::workspace::{Shown, Workspace};

const WIDEST_OWNER: usize = 12;

#[derive(Default)]
pub struct TodayView {
    /// Between the tasks are their standings, each with how many have it.
    list: TaskList<(Standing, usize)>,
    /// From top to bottom.
    tasks: Vec<TaskIx>,
}

pub fn present(plan: &Plan) -> Moment {
    plan.actuals().map_or_else(now, |actuals| actuals.now)
}

fn headline(shown: &Shown, agenda: &Agenda, person: Option<&str>, width: u16) -> Vec<Line<'static>> {
    let day = present(shown.plan).local().strftime("%A %-d %B").to_string();
    let done = format!("{} of {} done", agenda.with(Standing::Done).count(), agenda.tasks.len());
    let away = Some(agenda.absences())
        .filter(|away| !away.is_empty())
        .map(|away| span(format!("away: {}", away.join(", ")), theme::ATTENTION));
    let parts = [
        Some(span(day, theme::STRONG)),
        person.map(|person| span(format!("@{person}"), theme::ACCENT)),
        Some(plain(done)),
        away,
    ];
    let first = line(parts.into_iter().flatten().flat_map(|part| [muted(" · "), part]).skip(1));
    let outlook = shown.plan.schedule().map(|schedule| schedule.outlook(shown.plan)).unwrap_or_default();
    [first].into_iter().chain(wrap(line([plain(outlook)]), width, 0)).collect()
}

fn areas(area: Rect) -> [Rect; 2] {
    let head = if area.width < 130 { 3 } else { 2 } + u16::from(area.height > 26);
    Layout::vertical([Constraint::Length(head), Constraint::Fill(1)]).areas(area.inner(Margin::new(1, 0)))
}

impl Pane for TodayView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        let Some(shown) = ws.shown() else { return };
        let agenda = shown.plan.agenda(present(shown.plan), ws.open.person.as_deref());
        let sections = agenda.tasks.chunk_by(|a, b| a.0 == b.0);
        let rows = sections.flat_map(|section| {
            [Row::Other((section[0].0, section.len()))]
                .into_iter()
                .chain(section.iter().map(|&(_, task)| Row::Task(task)))
        });
        self.list.layout(rows.collect(), shown.selected, areas(area)[1]);
        self.tasks = agenda.tasks.iter().map(|&(_, task)| task).collect();
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let Some(shown) = ws.shown() else { return };
        let (plan, person, [head, list]) = (shown.plan, ws.open.person.as_deref(), areas(area));
        let agenda = plan.agenda(present(plan), person);
        put_all(&headline(&shown, &agenda, person, head.width), head, canvas.buf);
        if self.tasks.is_empty() {
            return put(&line([muted("They have no task any more. @ picks another person.")]), list, 0, canvas.buf);
        }
        let owner = |task: TaskIx| {
            plan[task].owner.as_ref().filter(|_| person.is_none()).map(|owner| format!("@{owner}")).unwrap_or_default()
        };
        let owner_width =
            self.tasks.iter().take(500).map(|&task| text::cells(&owner(task))).max().unwrap_or(0).min(WIDEST_OWNER);
        let id_width = task_list::id_width(plan);
        let name_width = task_list::name_width(plan, id_width, usize::from(list.width) * 2 / 5);
        self.list.draw(Some(name_width as u16 + 1), canvas, |row| match *row {
            Row::Other((standing, count)) => {
                let style = if standing == Standing::Late { theme::BAD.patch(theme::STRONG) } else { theme::STRONG };
                line([span(standing.heading(), style), muted(format!(" {count}"))])
            }
            Row::Task(task) => {
                let mut row = line(task_list::task_name(&shown, task, id_width, name_width));
                row.push_span(muted(format!(" {}", text::fit(&owner(task), owner_width))));
                for (place, fact) in agenda.facts(task).into_iter().enumerate() {
                    let fact = if place == 0 && plan.actual(task).is_open() {
                        plain(format!(" {fact}"))
                    } else {
                        muted(format!("{} {fact}", if place > 0 { " ·" } else { "" }))
                    };
                    row.extend((row.width() + fact.width() < list.width.into()).then_some(fact));
                }
                row
            }
        });
    }

    fn rows(&self, plan: &Plan) -> Vec<TaskIx> {
        self.tasks.iter().copied().filter(|task| task.index() < plan.len()).collect()
    }
}
