//! The Today view: what is late, under way and next, for everyone or for one person.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;

use super::task_list::{Names, TaskList};
use super::{Pane, details};
use crate::plan::{Agenda, Standing, TaskIx};
use crate::text;
use crate::tui::screen::Canvas;
use crate::tui::theme;
use crate::tui::widgets::{dotted, line, muted, plain, put, put_all, span, wrap};
use crate::tui::workspace::{Row, Shown, Workspace, present};

const WIDEST_OWNER: usize = 12;

#[derive(Default)]
pub struct TodayView {
    list: TaskList,
}

fn headline(shown: &Shown, agenda: &Agenda, person: Option<&str>, width: u16) -> Vec<Line<'static>> {
    let day = present(shown.plan).local().strftime("%A %-d %B").to_string();
    let done = format!("{} of {} done", agenda.with(Standing::Done).count(), agenda.tasks.len());
    let away = Some(agenda.absences())
        .filter(|away| !away.is_empty())
        .map(|away| span(format!("away: {}", away.join(", ")), theme::attention()));
    let parts = [
        Some(span(day, theme::STRONG)),
        person.map(|person| span(format!("@{person}"), theme::accent())),
        Some(plain(done)),
        away,
    ];
    let first = line(dotted(parts));
    let outlook = shown.plan.schedule().map(|schedule| schedule.outlook(shown.plan)).unwrap_or_default();
    [first].into_iter().chain(wrap(line([plain(outlook)]), width, 0)).collect()
}

/// For the headline, the list and the selected task.
fn areas(ws: &Workspace, area: Rect, rows: usize) -> [Rect; 3] {
    let head = if area.width < 130 { 3 } else { 2 } + u16::from(area.height > 26);
    let [head, rest] = Layout::vertical([Constraint::Length(head), Constraint::Fill(1)]).areas(area);
    let [list, details] = details::beside_or_below(ws, rest, rows);
    [head.inner(Margin::new(1, 0)), list.inner(Margin::new(1, 0)), details]
}

impl Pane for TodayView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        let Some(shown) = ws.shown() else { return };
        let arrangement = ws.arrangement(&shown);
        self.list.layout(
            &arrangement.rows,
            arrangement.row_of(shown.selected),
            areas(ws, area, arrangement.rows.len())[1],
        );
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let Some(shown) = ws.shown() else { return };
        let (plan, person, arrangement) = (shown.plan, ws.open.person.as_deref(), ws.arrangement(&shown));
        let [head, list, details] = areas(ws, area, arrangement.rows.len());
        let agenda = plan.agenda(present(plan), person);
        put_all(&headline(&shown, &agenda, person, head.width), head, canvas.buf);
        if arrangement.rows.is_empty() {
            let words =
                format!("They have no task any more. {} picks another person.", crate::tui::keys::Command::Person);
            return put(&line([muted(words)]), list, 0, canvas.buf);
        }
        details::draw(ws, &shown, details, canvas.buf);
        let owner = |task: TaskIx| {
            plan[task].owner.as_ref().filter(|_| person.is_none()).map(|owner| format!("@{owner}")).unwrap_or_default()
        };
        let owner_width = agenda
            .tasks
            .iter()
            .take(500)
            .map(|&(_, task)| text::cells(&owner(task)))
            .max()
            .unwrap_or(0)
            .min(WIDEST_OWNER);
        let names = Names::new(&shown, arrangement, usize::from(list.width) * 2 / 5);
        self.list.draw(&names, true, canvas, |row| match row {
            Row::Heading(group) | Row::Note(group) => names.heading(group),
            Row::Task(task) => {
                let mut row = line(names.task(task));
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
}
