//! The top row: the views' tabs, and the plan's figures.

use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::plan::{Issue, IssueCode, Millis, Plan, Schedule, Severity};
use crate::run::Run;
use crate::text;
use crate::tui::action::{Action, AppAction, View};
use crate::tui::keys::Command;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, put, put_right, span};
use crate::tui::workspace::Workspace;

const WIDE: u16 = 116;

/// The least important go first when there is no room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Importance {
    Reassurance,
    Background,
    Odds,
    Length,
    Finding,
    Finish,
    Error,
}

#[derive(Default)]
pub struct Header {
    /// How long the plan takes as tasks wait their turn, where any may have to.
    rehearsed: Option<(Arc<Plan>, Millis)>,
}

impl Header {
    pub fn layout(&mut self, ws: &Workspace) {
        let Some(plan) = ws.shown().filter(|_| ws.focus.view.shows_open_plan()).map(|shown| shown.plan) else { return };
        if !self.rehearsed.as_ref().is_some_and(|(known, _)| Arc::ptr_eq(known, plan)) {
            let may_queue = plan.first_error().is_none() && !plan.is_dated() && plan.may_queue();
            self.rehearsed = may_queue.then(|| (plan.clone(), Run::rehearsal(plan.clone(), None).clock()));
        }
    }

    pub fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let mut tabs = line([span(" pde ", theme::STRONG)]);
        let commands =
            [Command::Plan, Command::Graph, Command::Timeline, Command::Run, Command::Monitor, Command::Library];
        for (command, view) in commands.into_iter().zip(View::ALL) {
            // The figures need the room more than the keys do.
            let key =
                command.keys().first().filter(|_| area.width >= WIDE).map(|key| format!(" {key}")).unwrap_or_default();
            let start = tabs.width() as u16;
            let name = if view == View::Run && ws.shows_today() { "Today".into() } else { view.to_string() };
            if view == ws.focus.view {
                tabs.push_span(span(
                    format!("{key} {name} "),
                    theme::accent().patch(theme::SELECTED).patch(theme::STRONG),
                ));
            } else {
                tabs.extend([muted(key), plain(format!(" {name} "))]);
            }
            let tab = Rect { x: area.x + start, width: tabs.width() as u16 - start, ..area };
            canvas.targets.push((tab, Target::Action(Action::App(AppAction::Show(view)))));
        }
        put(&tabs, area, 0, canvas.buf);

        let mut parts = self.summary(ws);
        let room = usize::from(area.width).saturating_sub(tabs.width() + 1);
        while parts.iter().map(|(_, part)| part.width() + 3).sum::<usize>() > room + 2 {
            (0..parts.len()).min_by_key(|&place| parts[place].0).into_iter().for_each(|least| _ = parts.remove(least));
        }
        let joined = parts.into_iter().flat_map(|(_, part)| [muted(" · "), part]).skip(1);
        put_right(&line(joined.chain([plain(" ")])), area, 0, canvas.buf);
    }

    fn summary(&self, ws: &Workspace) -> Vec<(Importance, Span<'static>)> {
        use Importance::*;
        let mut parts = Vec::from_iter((!ws.may_write()).then(|| (Background, span("read-only", theme::caution()))));
        let Some(shown) = ws.shown().filter(|_| ws.focus.view.shows_open_plan()) else { return parts };
        // A missed deadline shows in the colour of the finish.
        let is_shown = |issue: &&Issue| issue.code != IssueCode::DeadlineMissed || !issue.tasks.is_empty();
        let findings = || shown.plan.issues().iter().filter(|issue| !issue.is_question()).filter(is_shown);
        let count = |severity| findings().filter(|issue| issue.severity == severity).count();
        if ws.open.typed_plan().is_some() && shown.session.is_none() {
            parts.push((Background, muted("not stored")));
        }
        parts.push((Background, plain(text::count(shown.plan.len(), "task"))));
        if let Some(schedule) = shown.plan.schedule() {
            parts.extend(dates(ws, shown.plan, schedule));
        } else if shown.plan.first_error().is_none() && shown.session.is_none_or(|session| session.run().has_forecast())
        {
            let (critical, least) = (shown.plan.duration(), self.rehearsed.as_ref().map(|&(_, least)| least));
            if let Some(least) = least.filter(|&least| least > critical.length()) {
                parts.insert(0, (Background, muted(format!("critical path {critical}"))));
                parts.push((Length, plain(least.marked(shown.plan.has_guesses()))));
            } else {
                parts.push((Length, plain(critical.to_string())));
            }
        }
        let open = [(count(Severity::Warning), "warning"), (shown.plan.questions().count(), "question")];
        match (count(Severity::Error), open.map(|(count, _)| count)) {
            (0, [0, 0]) => parts.push((Reassurance, span("no questions", theme::good()))),
            (0, _) => {
                let counted = open.into_iter().filter(|&(count, _)| count > 0);
                parts.extend(counted.map(|(count, what)| (Finding, span(text::count(count, what), theme::caution()))));
            }
            (errors, _) => parts.push((Error, span(text::count(errors, "error"), theme::bad()))),
        }
        parts
    }
}

fn dates(ws: &Workspace, plan: &Plan, schedule: &Schedule) -> impl Iterator<Item = (Importance, Span<'static>)> {
    let due = plan.draft().settings.due;
    let is_missed = due.is_some_and(|due| schedule.last_day() > due);
    let slip =
        schedule.slip_from_baseline().and_then(|slip| schedule.slip_in_brief(slip)).map(|slip| format!(" {slip}"));
    let finish = format!(
        "{}{}{}",
        if is_missed { "▲ " } else { "" },
        schedule.day(schedule.last_day()),
        slip.unwrap_or_default()
    );
    let likely =
        ws.forecast().filter(|_| !schedule.is_finished()).map(|forecast| forecast.percentile(80).closing_date());
    let parts = [
        Some((
            Importance::Finish,
            span(finish, if is_missed { theme::bad().patch(theme::STRONG) } else { theme::STRONG }),
        )),
        likely.map(|date| (Importance::Odds, plain(format!("80% by {}", schedule.short_date(date))))),
        due.map(|due| (Importance::Length, plain(format!("due {}", schedule.short_date(due))))),
    ];
    parts.into_iter().flatten()
}
