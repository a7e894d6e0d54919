//! The Monitor: every active run at a glance, those that need a person first, and the selected one live.

mod rows;

use std::ops::Range;

use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};

use super::Pane;
use super::run::RunView;
use crate::plan::TaskIx;
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::commands::BrowseAction;
use crate::tui::keys::{Command, KeyGroup, bind};
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{Scroll, line, muted, plain, put, put_centred, row_of, scrollbar, span};
use crate::tui::workspace::{Section, Workspace};

/// From this width on, the selected run is beside the list rather than below it.
const WIDE: u16 = 116;

#[rustfmt::skip]
pub const MONITOR_KEYS: KeyGroup = KeyGroup { title: "Monitor", applies: |ws| ws.is_browsing(View::Monitor), bindings: &[
    bind(Command::Open, Action::OpenRun, "Open the run").hint(1, "open").menu('O', "Open"),
] };

#[derive(Clone, Copy, PartialEq)]
enum Row {
    /// With how many runs it has.
    Heading(Section, usize),
    /// A place among the monitored runs, and which of its rows this is.
    Run(usize, usize),
}

#[derive(Default)]
pub struct MonitorView {
    run: RunView,
    rows: Vec<Row>,
    rows_each: usize,
    scroll: Scroll,
    window: Range<usize>,
    list: Rect,
    /// The selected run's.
    title: Rect,
    live: Rect,
}

fn selected_place(ws: &Workspace) -> Option<usize> {
    ws.monitor.runs.iter().position(|&(_, run)| Some(run) == ws.monitor.selected)
}

impl Pane for MonitorView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        let (runs, is_wide) = (&ws.monitor.runs, area.width >= WIDE);
        let sections = || runs.chunk_by(|a, b| a.0 == b.0);
        let height = |each: usize| runs.len() * each + sections().count();
        let room = match is_wide {
            true => area.height,
            false if ws.has_docked_menu() => 0,
            false => area.height.saturating_sub(13).max(area.height / 3),
        };
        self.rows_each = [4, 3, 2].into_iter().find(|&each| height(each) <= room.into()).unwrap_or(1);
        let [list, _, run] = match is_wide {
            true => Layout::horizontal([
                Constraint::Length((area.width * 9 / 20).min(90)),
                Constraint::Length(1),
                Constraint::Fill(1),
            ]),
            false => Layout::vertical([
                Constraint::Length(height(self.rows_each).min(room.into()) as u16),
                Constraint::Length(0),
                Constraint::Fill(1),
            ]),
        }
        .areas(area);
        let mut places = 0..;
        self.rows.clear();
        for section in sections() {
            self.rows.push(Row::Heading(section[0].0, section.len()));
            let each = self.rows_each;
            self.rows.extend(
                places.by_ref().take(section.len()).flat_map(|place| (0..each).map(move |row| Row::Run(place, row))),
            );
        }
        let selected =
            self.rows.iter().position(|&row| Some(row) == selected_place(ws).map(|place| Row::Run(place, 0)));
        self.window = self.scroll.window(selected.unwrap_or(0), self.rows.len(), list.height);
        self.list = list.inner(Margin::new(u16::from(!is_wide), 0));
        [self.title, self.live] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(run);
        self.run.layout(ws, self.live);
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let Some(session) = ws.monitored_session() else {
            let lines = [line([plain("No run is active.")]), line([muted("One that starts anywhere shows here.")])];
            return put_centred(lines, area, canvas.buf);
        };
        let body = Rect { width: self.list.width.saturating_sub(1), ..self.list };
        for (y, &row) in self.rows[self.window.clone()].iter().enumerate() {
            match row {
                Row::Heading(section, count) => {
                    let style = if section == Section::NeedsYou { theme::attention() } else { theme::PLAIN };
                    put(
                        &line([span(format!(" {section}"), style.patch(theme::STRONG)), muted(format!(" {count}"))]),
                        body,
                        y,
                        canvas.buf,
                    );
                }
                Row::Run(place, row) => {
                    let Some(listed) = ws.monitor.runs.get(place).and_then(|(_, run)| ws.runs.get(run)) else {
                        continue;
                    };
                    let is_selected = selected_place(ws) == Some(place);
                    put(&rows::row(ws, listed, (row, self.rows_each), body.width, is_selected), body, y, canvas.buf);
                    canvas.targets.push((row_of(body, y), Target::Row(place)));
                }
            }
        }
        for y in (area.top()..area.bottom()).filter(|_| self.title.x > area.x) {
            canvas.buf[(self.list.right() - 1, y)].set_symbol("│").set_style(theme::muted());
        }
        scrollbar(&self.window, self.rows.len(), self.list, canvas.buf);
        put(&rows::heading(session, self.title.x == area.x, self.title.width), self.title, 0, canvas.buf);
        self.run.draw(ws, self.live, canvas);
    }

    fn selection_in_words(&self, ws: &Workspace) -> String {
        let words = |shown: crate::tui::workspace::Shown| {
            Some(format!("{} · {}", rows::title(shown.session?), shown.task().label()))
        };
        ws.shown().and_then(words).unwrap_or_default()
    }

    fn offers_browsing(&self, ws: &Workspace, action: BrowseAction) -> bool {
        matches!(action, BrowseAction::Move(_)) && !ws.monitor.runs.is_empty()
    }

    fn browse(&mut self, ws: &mut Workspace, action: BrowseAction) -> Result<()> {
        if let (BrowseAction::Move(motion), Some(place)) = (action, selected_place(ws)) {
            ws.monitor.selected =
                Some(ws.monitor.runs[motion.from(place, ws.monitor.runs.len() - 1, ws.focus.page_rows)].1);
        }
        Ok(())
    }

    fn tasks_with_output(&self, ws: &Workspace) -> Vec<TaskIx> {
        self.run.tasks_with_output(ws)
    }

    fn click(&mut self, ws: &mut Workspace, target: Target, _: Position) -> Option<Action> {
        let Target::Row(place) = target else { return Some(Action::OpenRun) };
        let run = ws.monitor.runs.get(place)?.1;
        (ws.monitor.selected.replace(run) == Some(run)).then_some(Action::OpenRun)
    }
}
