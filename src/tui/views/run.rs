//! The Run view: progress, every task's state, and beside them the history, an output or the recovery.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;

use super::task_list::{self, Row, TaskList};
use super::{Pane, draw_no_plan, recovery};
use crate::plan::{Millis, TaskIx, Work};
use crate::run::{Fault, Phase, Progress, Status};
use crate::text;
use crate::tui::action::{Action, View};
use crate::tui::commands::RunAction;
use crate::tui::keys::{KeyGroup, key};
use crate::tui::screen::Canvas;
use crate::tui::theme;
use crate::tui::widgets::{hint, line, muted, panel, plain, put, put_all, span, wrap};
use crate::tui::workspace::{Session, Shown, Workspace};

/// From this width on, the panels are beside the list rather than below it.
const WIDE: u16 = 110;

#[rustfmt::skip]
pub const RUN_VIEW_KEYS: KeyGroup = KeyGroup { title: "This run", applies: |ws| ws.is_browsing(View::Run), bindings: &[
    key("→ l", Action::Run(RunAction::Step), "Step one event forward"),
    key("← h", Action::Run(RunAction::StepBack), "Step one event back"),
    key("B", Action::Run(RunAction::PickRollback), "Roll back to any checkpoint"),
] };

#[derive(Default)]
pub struct RunView {
    /// Between the tasks are the places of their stages.
    list: TaskList<usize>,
    side: Rect,
}

impl Pane for RunView {
    fn layout(&mut self, ws: &Workspace, area: Rect) {
        let Some(shown) = ws.shown() else { return };
        let (rest, wide) = (Rect { y: area.y + 1, height: area.height - 1, ..area }, area.width >= WIDE);
        let [list, side] = match wide {
            true => Layout::horizontal([Constraint::Fill(1), Constraint::Length((area.width * 9 / 20).clamp(54, 90))]),
            false => Layout::vertical([Constraint::Fill(1), Constraint::Length((rest.height / 2).clamp(8, 16))]),
        }
        .areas(rest);
        let stages = shown.plan.stages().iter().enumerate();
        let rows = stages.flat_map(|(place, stage)| {
            [Row::Other(place)].into_iter().chain(stage.tasks.iter().map(|&task| Row::Task(task)))
        });
        self.list.layout(rows.collect(), shown.selected, list.inner(Margin::new(1, u16::from(wide))));
        self.side = side;
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        let Some(shown) = ws.shown() else { return draw_no_plan(area, canvas) };
        draw_tasks(&shown, &self.list, canvas);
        let Some(session) = shown.session else {
            put(&line([muted(" · not run yet")]), area, 0, canvas.buf);
            return draw_invitation(&shown, ws, self.side, canvas.buf);
        };
        put(&progress_line(session, ws, area.width), area, 0, canvas.buf);
        draw_panels(&shown, session, ws, self.side, canvas);
    }

    fn task_with_output(&self, shown: &Shown) -> Option<TaskIx> {
        let session = shown.session?;
        Some(super::task_panel::task_with_output(session.run(), task_in_panel(shown, session)))
    }
}

/// The task that the panel is about: the failure on offer, unless the selected task has something of its own to show.
fn task_in_panel(shown: &Shown, session: &Session) -> TaskIx {
    let is_busy = match session.run().task(shown.selected).progress {
        Progress::Running => !session.is_simulated(),
        progress => matches!(progress, Progress::Waiting(_)),
    };
    session.recovery(Some(shown.selected)).filter(|_| !is_busy).map_or(shown.selected, |recovery| recovery.task)
}

fn draw_panels(shown: &Shown, session: &Session, ws: &Workspace, side: Rect, canvas: &mut Canvas) {
    let task = task_in_panel(shown, session);
    let recovery = session.recovery(Some(task)).filter(|recovery| recovery.task == task);
    let state = session.run().task(task);
    let executes = session.run().work(task) != Work::Person && !state.attempts.is_empty();
    let has_output =
        !session.is_simulated() && (executes || ws.output.len() > 0 || matches!(state.progress, Progress::Waiting(_)));
    let is_quiet = !state.progress.needs_person()
        && session.run().plan()[task].expected_output.is_none()
        && !matches!(session.run().work(task), Work::Agent(_));
    let first_rows = match &recovery {
        // A quiet task leaves most of the room to the history.
        None if has_output && ws.output.len() == 0 && is_quiet => 3,
        _ if side.height < 24 && (recovery.is_some() || has_output) => side.height,
        Some(_) if !has_output => 11,
        None if !has_output => 0,
        _ => side.height * 3 / 5,
    };
    let [first, second] = Layout::vertical([Constraint::Length(first_rows), Constraint::Fill(1)]).areas(side);
    match recovery {
        Some(recovery) => recovery::draw(session, &recovery, has_output.then_some(&ws.output), first, canvas),
        None if has_output => super::task_panel::draw(session, task, ws, first, canvas.buf),
        None => {}
    }
    if !second.is_empty() {
        draw_history(session, second, canvas.buf);
    }
}

fn draw_tasks(shown: &Shown, list: &TaskList<usize>, canvas: &mut Canvas) {
    let area = list.area();
    let id_width = task_list::id_width(shown.plan);
    let name_width = task_list::name_width(
        shown.plan,
        id_width,
        usize::from(area.width).saturating_sub(24).min(usize::from(area.width) * 2 / 3),
    );
    list.draw(Some(name_width as u16 + 1), canvas, |row| match *row {
        Row::Other(place) => {
            let mut heading = line(task_list::stage_heading(shown.plan.stages()[place].id));
            heading.extend(
                shown
                    .session
                    .filter(|session| session.run().is_saved(place))
                    .map(|_| shown.plan.given_checkpoint_name(shown.plan.stages()[place].id).unwrap_or("checkpoint"))
                    .map(|name| span(format!("  ⚑ {name}"), theme::GOOD)),
            );
            heading
        }
        Row::Task(task) => {
            let mut row = line(task_list::task_name(shown, task, id_width, name_width));
            if let Some(session) = shown.session {
                let state = session.run().task(task);
                let style =
                    if state.progress == Progress::Completed { theme::MUTED } else { theme::progress(state).style };
                let standing = session.run().standing(task, session.now());
                row.extend((!standing.is_empty()).then(|| span(format!("  {standing}"), style)));
                row.extend(
                    state
                        .fault
                        .filter(|&fault| fault != Fault::Times(0))
                        .map(|fault| span(format!("  ↯ {}", fault.words()), theme::ATTENTION)),
                );
            }
            row
        }
    });
}

fn progress_line(session: &Session, ws: &Workspace, width: u16) -> Line<'static> {
    let (run, now) = (session.run(), session.now());
    let status = session.status();
    let (badge, share) = (theme::status(status), run.share_done(now));
    let is_pausing = status == Status::Running && *run.phase() == Phase::Paused;
    let bar = usize::from(width / 8);
    let filled = (share * bar as f64) as usize;
    let guessed = run.plan().has_guesses();
    let elapsed = session.elapsed();
    let mut words = line([
        span(
            format!(" {} {:<9} ", badge.glyph, if is_pausing { "pausing" } else { status.name() }),
            badge.style.patch(theme::STRONG),
        ),
        span("━".repeat(filled), badge.style),
        muted("─".repeat(bar - filled.min(bar))),
        plain(format!(" {:>3.0}%", (share * 100.0).floor())),
        muted(" · "),
        plain(match run.schedule() {
            Some(schedule) => schedule.day_and_time(schedule.origin().plus(now)),
            None => format!(
                "{} elapsed",
                whole(elapsed).marked(guessed && session.is_simulated() && elapsed > Millis::ZERO)
            ),
        }),
    ]);
    let mut add = |part: String| words.extend([muted(" · "), plain(part)]);
    // The header gives a dated plan's finish.
    if !run.has_ended() && status != Status::Failed && !run.plan().is_dated() && run.has_forecast() {
        add(format!("{} left", whole(session.forecast().clock() - now).marked(guessed)));
    }
    if run.is_stepping() && !run.has_ended() {
        add("one step at a time".into());
    } else if let Some(jobs) = run.jobs() {
        add(text::count(jobs.get(), "job"));
    }
    if session.is_playing() {
        add(format!("{}/s", ws.speed.events_a_second()));
    }
    if run.fault_rate().percent > 0 {
        words.extend([
            muted(" · "),
            span(format!("↯ {}% seed {}", run.fault_rate().percent, run.fault_rate().seed), theme::ATTENTION),
        ]);
    }
    words
}

/// A clock that shows milliseconds would flicker.
fn whole(time: Millis) -> Millis {
    Millis::SECOND.times(time.0 / Millis::SECOND.0)
}

fn draw_invitation(shown: &Shown, ws: &Workspace, area: Rect, buf: &mut Buffer) {
    let inner = panel("Rehearse it", theme::MUTED, area, buf);
    let ways = [
        ("space", "plays a simulation; nothing real happens"),
        (".    ", "steps one event at a time"),
        ("f    ", "makes the selected task fail"),
        ("R    ", "runs it for real, after showing the commands"),
    ];
    let lines = match shown.plan.first_error() {
        Some(error) => super::describe_issue(error).rows(inner.width),
        None if !ws.may_write() => vec![line([muted("A run that starts elsewhere shows here.")])],
        None => ways.map(|(key, does)| line(hint(key, does))).into(),
    };
    put_all(&lines, inner, buf);
}

fn draw_history(session: &Session, area: Rect, buf: &mut Buffer) {
    let inner = panel("History", theme::MUTED, area, buf);
    let latest = session.history().iter().rev().enumerate().flat_map(|(age, entry)| {
        let when = entry.when();
        let hang = when.len() as u16 + 3;
        let words = span(entry.words(), if age == 0 { theme::STRONG } else { theme::PLAIN });
        let entry = line([muted(when + " "), span(entry.glyph, theme::tone(entry.tone)), plain(" "), words]);
        wrap(entry, inner.width, hang).into_iter().rev()
    });
    let mut rows: Vec<Line> = latest.take(inner.height.into()).collect();
    rows.reverse();
    if rows.is_empty() {
        rows.push(line([muted("Nothing has happened yet.")]));
    }
    put_all(&rows, inner, buf);
}
