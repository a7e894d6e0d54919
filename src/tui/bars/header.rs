//! The top row: the views' tabs, and the plan's figures.

use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::plan::{Millis, Plan, Severity};
use crate::run::Run;
use crate::text;
use crate::tui::action::{Action, AppAction, View};
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, put, put_right, span};
use crate::tui::workspace::Workspace;

/// The first thing to go when there is no room.
const NOTHING_OPEN: &str = "no questions";

#[derive(Default)]
pub struct Header {
    /// How long the plan takes as tasks wait their turn, where any may have to.
    rehearsed: Option<(Arc<Plan>, Millis)>,
}

impl Header {
    pub fn layout(&mut self, ws: &Workspace) {
        let Some(plan) = ws.shown().map(|shown| shown.plan) else { return };
        if !self.rehearsed.as_ref().is_some_and(|(known, _)| Arc::ptr_eq(known, plan)) {
            let may_queue = plan.first_error().is_none() && plan.may_queue();
            self.rehearsed = may_queue.then(|| (plan.clone(), Run::rehearsal(plan.clone(), None).clock()));
        }
    }

    pub fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let mut tabs = line([span(" pde ", theme::STRONG)]);
        for (number, view) in (1..).zip(View::ALL) {
            let start = tabs.width() as u16;
            if view == ws.focus.view {
                tabs.push_span(span(
                    format!(" {number} {view} "),
                    theme::ACCENT.patch(theme::SELECTED).patch(theme::STRONG),
                ));
            } else {
                tabs.extend([muted(format!(" {number} ")), plain(format!("{view} "))]);
            }
            let tab = Rect { x: area.x + start, width: tabs.width() as u16 - start, ..area };
            canvas.targets.push((tab, Target::Action(Action::App(AppAction::Show(view)))));
        }
        put(&tabs, area, 0, canvas.buf);

        let mut parts = self.summary(ws);
        let room = usize::from(area.width).saturating_sub(tabs.width() + 1);
        while parts.iter().map(|part| part.width() + 3).sum::<usize>() > room + 2 {
            if parts.pop_if(|last| last.content == NOTHING_OPEN).is_none() {
                parts.remove(0);
            }
        }
        let joined = parts.into_iter().flat_map(|part| [muted(" · "), part]).skip(1);
        put_right(&line(joined.chain([plain(" ")])), area, 0, canvas.buf);
    }

    /// Least important first, since those go first when there is no room.
    fn summary(&self, ws: &Workspace) -> Vec<Span<'static>> {
        let mut parts = Vec::from_iter((!ws.may_write()).then(|| span("read-only", theme::CAUTION)));
        let Some(shown) = ws.shown() else { return parts };
        let findings = || shown.plan.issues().iter().filter(|issue| !issue.is_question());
        let count = |severity| findings().filter(|issue| issue.severity == severity).count();
        if ws.open.typed_plan().is_some() && shown.session.is_none() {
            parts.push(muted("not stored"));
        }
        parts.push(plain(text::count(shown.plan.len(), "task")));
        if shown.plan.first_error().is_none() {
            let (critical, least) = (shown.plan.duration(), self.rehearsed.as_ref().map(|&(_, least)| least));
            if let Some(least) = least.filter(|&least| least > critical.length()) {
                parts.insert(0, muted(format!("critical path {critical}")));
                parts.push(plain(least.marked(shown.plan.has_guesses())));
            } else {
                parts.push(plain(critical.to_string()));
            }
        }
        let open = [(count(Severity::Warning), "warning"), (shown.plan.questions().count(), "question")];
        match (count(Severity::Error), open.map(|(count, _)| count)) {
            (0, [0, 0]) => parts.push(span(NOTHING_OPEN, theme::GOOD)),
            (0, _) => {
                let counted = open.into_iter().filter(|&(count, _)| count > 0);
                parts.extend(counted.map(|(count, what)| span(text::count(count, what), theme::CAUTION)));
            }
            (errors, _) => parts.push(span(text::count(errors, "error"), theme::BAD)),
        }
        parts
    }
}
