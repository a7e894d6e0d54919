//! The line above a run: its status, how far it has come and how long it may take.

use ratatui::text::Line;

use crate::plan::Millis;
use crate::run::{Phase, Status};
use crate::text;
use crate::tui::theme;
use crate::tui::widgets::{dotted, line, plain, progress_bar, span};
use crate::tui::workspace::{Session, Workspace};

/// A clock that shows milliseconds would flicker.
pub fn whole(time: Millis) -> Millis {
    Millis::SECOND.times(time.0 / Millis::SECOND.0)
}

/// `None` where nothing says. A dated plan has a finish in its place.
pub fn time_left(session: &Session) -> Option<String> {
    let run = session.run();
    let is_known =
        !run.has_ended() && session.status() != Status::Failed && !run.plan().is_dated() && run.has_forecast();
    let is_rough = run.plan().has_guesses() || !session.is_simulated();
    // Work that is overdue gives no clue to what is left of it.
    let left = is_known
        .then(|| whole(session.forecast().clock() - session.now()))
        .filter(|&left| left > Millis::ZERO || session.is_simulated())?;
    Some(format!("{} left", left.marked(is_rough)))
}

pub fn describe(session: &Session, ws: &Workspace, width: u16) -> Line<'static> {
    let (run, now, status) = (session.run(), session.now(), session.status());
    let is_timed = run.has_forecast() || run.has_ended();
    let share = if is_timed { run.share_done(now) } else { session.done() as f64 / run.plan().len().max(1) as f64 };
    let (badge, elapsed) = (theme::status(status), session.elapsed());
    let name = if status == Status::Running && *run.phase() == Phase::Paused { "pausing" } else { status.name() };
    let is_guess = session.is_simulated() && elapsed > Millis::ZERO && run.plan().has_guesses();
    let silence = session.open.silence().filter(|_| !session.is_in_past());
    let pace = match run.jobs() {
        _ if run.is_stepping() && !run.has_ended() => Some("one step at a time".into()),
        jobs => jobs.filter(|jobs| session.running().len() <= jobs.get()).map(|jobs| text::count(jobs.get(), "job")),
    };
    let rate = run.fault_rate();
    let parts = [
        Some(plain(format!(" {:>3.0}%", (share * 100.0).floor()))),
        silence.map(|silence| span(format!("driver silent for {}", whole(silence)), theme::bad())),
        Some(plain(match run.schedule() {
            Some(schedule) => schedule.day_and_time(schedule.origin().plus(now)),
            None => format!("{} elapsed", whole(elapsed).marked(is_guess)),
        })),
        time_left(session).map(plain),
        pace.map(plain),
        session.is_playing().then(|| plain(format!("{}/s", ws.speed.events_a_second()))),
        (rate.percent > 0).then(|| span(format!("↯ {}% seed {}", rate.percent, rate.seed), theme::attention())),
    ];
    let mut words = line([span(format!(" {} {name:<9} ", badge.glyph), badge.style.patch(theme::STRONG))]);
    words.extend(progress_bar(share, usize::from(width / 8), badge.style));
    words.extend(dotted(parts));
    words
}
