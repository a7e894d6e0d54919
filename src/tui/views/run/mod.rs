//! The Run view: the run plays on the graph, and below it are its outputs, its recovery and its history.

mod history;
mod looks;
mod progress;
mod recovery;
mod task_panel;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

pub use progress::{time_left, whole};

use super::picture::Picture;
use super::{Pane, details, draw_no_plan};
use crate::plan::{RunId, TaskIx, Work};
use crate::run::Progress;
use crate::service::Result;
use crate::tui::graph::{GraphAction, RunScene, Scene};
use crate::tui::keys::Command;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{hint, line, muted, panel, put, put_all};
use crate::tui::workspace::{Message, Session, Shown, Workspace};

const NARROWEST_OUTPUT: u16 = 36;
/// The error, its context and four options, with the frame.
const RECOVERY_ROWS: u16 = 8;

pub struct RunView {
    picture: Picture,
    /// The run that it was last laid out for, and the room for its picture.
    sized_for: Option<(Option<RunId>, Rect)>,
    graph: Rect,
    /// Below the graph.
    band: Rect,
}

impl Default for RunView {
    fn default() -> Self {
        Self { picture: Picture::of_run(), sized_for: None, graph: Rect::ZERO, band: Rect::ZERO }
    }
}

impl RunView {
    pub fn perform(&mut self, ws: &mut Workspace, action: GraphAction) -> Result<()> {
        self.picture.perform(ws, action)
    }

    /// The tasks that get a panel each: the marked ones, or else the one in question and whatever else is running.
    fn tasks_in_panels(&self, ws: &Workspace, shown: &Shown, session: &Session) -> Vec<TaskIx> {
        let run = session.run();
        let most = usize::from(self.band.width / NARROWEST_OUTPUT).clamp(1, 6);
        if !shown.marked.is_empty() && !session.is_simulated() {
            return shown.plan.indexes().filter(|&task| shown.is_marked(task)).take(most).collect();
        }
        let is_busy = match run.task(shown.selected).progress {
            Progress::Running => !session.is_simulated(),
            progress => matches!(progress, Progress::Waiting(_)),
        };
        let first = session
            .recovery(Some(shown.selected))
            .filter(|_| !is_busy)
            .map_or(shown.selected, |recovery| recovery.task);
        let prints = |task: &TaskIx| !session.is_simulated() && run.work(*task) != Work::Person;
        let others = session.running().iter().copied().filter(|task| *task != first && prints(task));
        let progress = run.task(first).progress;
        let mut tasks: Vec<TaskIx> = match () {
            // What asks for a decision needs the room of two.
            () if progress.needs_person() => {
                return [first].into_iter().chain(others.take(most.saturating_sub(2))).collect();
            }
            () if progress != Progress::Running && ws.open.follows_run && others.clone().next().is_some() => {
                others.take(most).collect()
            }
            () => [first].into_iter().chain(others).take(most).collect(),
        };
        tasks.sort_unstable();
        tasks
    }

    fn draw_band(&self, ws: &Workspace, shown: &Shown, session: &Session, canvas: &mut Canvas) {
        let (run, tasks) = (session.run(), self.tasks_in_panels(ws, shown, session));
        let recovery = |task| session.recovery(Some(task)).filter(|recovery| recovery.task == task);
        let asks = |task: TaskIx| run.task(task).progress.needs_person() || recovery(task).is_some();
        let has_panel = |task: TaskIx| {
            asks(task)
                || !session.is_simulated() && (run.work(task) != Work::Person || !run.task(task).attempts.is_empty())
        };
        let shares: Vec<u16> = tasks.iter().map(|&task| 1 + u16::from(asks(task))).collect();
        let has_history = self.band.width >= (shares.iter().sum::<u16>() + 1).max(3) * NARROWEST_OUTPUT;
        if !has_history && !tasks.iter().any(|&task| has_panel(task))
            || ws.focus.is_narrated && !tasks.iter().any(|&task| asks(task))
        {
            return history::draw(session, self.band, canvas.buf);
        }
        let history = Constraint::Length(if has_history {
            (self.band.width / (shares.len() as u16 + 1)).min(self.band.width * 2 / 5).min(70)
        } else {
            0
        });
        let [panels, history] = Layout::horizontal([Constraint::Fill(1), history]).areas(self.band);
        let areas = Layout::horizontal(shares.into_iter().map(Constraint::Fill)).split(panels);
        for (&task, &area) in tasks.iter().zip(areas.iter()) {
            match recovery(task) {
                Some(recovery) => recovery::draw(ws, session, &recovery, area, canvas),
                None if has_panel(task) => task_panel::draw(session, task, ws, area, canvas.buf),
                None => details::draw(ws, &Shown { selected: task, ..*shown }, area, canvas.buf),
            }
        }
        if has_history {
            history::draw(session, history, canvas.buf);
        }
    }
}

impl Pane for RunView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        let Some(shown) = ws.shown() else { return };
        let rest = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
        let is_real = shown.session.is_some_and(|session| !session.is_simulated());
        let usual = match rest.height {
            ..24 if ws.focus.is_narrated => 0,
            _ if ws.focus.is_narrated => 6,
            ..24 if is_real => 7,
            ..24 => 5,
            rows if is_real => rows / 3,
            rows => rows / 4,
        };
        let asks =
            shown.session.is_some_and(|session| session.needs_person().is_some() || session.recovery(None).is_some());
        let wanted = match () {
            () if ws.has_docked_menu() => 0,
            () if asks && ws.focus.is_narrated => usual.max(6),
            () if asks => usual.max(if is_real { RECOVERY_ROWS + 3 } else { RECOVERY_ROWS }),
            () => usual,
        };
        // The picture keeps its shape while a panel or a menu takes some of its room.
        let (run, room) = (
            shown.session.map(|session| session.open.id()),
            Rect { height: rest.height.saturating_sub(usual), ..rest },
        );
        let kept =
            self.sized_for.filter(|&(known, room)| known == run && room.width == rest.width && ws.has_docked_menu());
        let (_, room) = *self.sized_for.insert(kept.unwrap_or((run, room)));
        self.picture.take_folds(ws, &shown);
        let rows = self.picture.widget.size_for(shown.plan, room);
        let most = rest.height.saturating_sub(wanted);
        let rows = if wanted == 0 || ws.focus.is_narrated { most } else { most.min(rows.saturating_add(2)) };
        // A box is three rows high, and a part of one shows nothing.
        let rows = if rows < 3 { 0 } else { rows };
        [self.graph, self.band] = Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)]).areas(rest);
        self.picture.widget.show_in(shown.plan, Some(shown.selected), self.graph);
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let Some(shown) = ws.shown() else { return draw_no_plan(area, canvas) };
        let looks = looks::Looks::of(ws, &shown);
        let is_saved = |stage| shown.session.is_some_and(|session| session.run().is_saved(stage));
        let run = RunScene { is_saved: &is_saved, note: &|task| looks.note(task), detail: &|task| looks.detail(task) };
        self.picture.widget.draw(
            &Scene { plan: shown.plan, look: &|task| looks.look(task), run: Some(run) },
            self.graph,
            canvas.buf,
        );
        canvas.targets.push((self.graph, Target::Picture));
        let top = shown
            .session
            .map_or_else(|| line([muted(" · not run yet")]), |session| progress::describe(session, ws, area.width));
        put(&top, area, 0, canvas.buf);
        match shown.session {
            _ if self.band.is_empty() => {}
            Some(session) => self.draw_band(ws, &shown, session, canvas),
            None => draw_invitation(&shown, ws, self.band, canvas.buf),
        }
    }

    fn receive(&mut self, _: &mut Workspace, message: &Message) {
        if let Message::WorkflowClosed(_) = message {
            *self = Self { band: self.band, ..Self::default() };
        }
    }

    fn tasks_with_output(&self, ws: &Workspace) -> Vec<TaskIx> {
        let Some((shown, session)) = ws.shown().zip(ws.session()) else { return Vec::new() };
        let tasks = self.tasks_in_panels(ws, &shown, session).into_iter();
        tasks.map(|task| task_panel::task_with_output(session.run(), task)).collect()
    }

    fn picture(&mut self) -> Option<&mut Picture> {
        Some(&mut self.picture)
    }
}

fn draw_invitation(shown: &Shown, ws: &Workspace, area: Rect, buf: &mut Buffer) {
    let inner = panel("Rehearse it", theme::muted(), area, buf);
    let ways = [
        (Command::Play, "plays a simulation; nothing real happens"),
        (Command::Fail, "makes the selected task fail in it"),
        (Command::RunForReal, "runs the plan for real, after showing the commands"),
        (Command::Step, "steps one event at a time"),
    ];
    let lines = match shown.plan.first_error() {
        Some(error) => super::describe_issue(error).rows(inner.width),
        None if !ws.may_write() => vec![line([muted("A run that starts elsewhere shows here.")])],
        None => ways.map(|(key, does)| line(hint(format!("{key:<5}"), does))).into(),
    };
    put_all(&lines, inner, buf);
}
