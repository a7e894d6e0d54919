//! One run in the Monitor's list: its name and progress, what it is doing, and what it last printed.

use ratatui::text::{Line, Span};

use crate::plan::Millis;
use crate::run::{Mode, Need, Progress, Status};
use crate::text;
use crate::tui::theme::{self, Badge};
use crate::tui::views::ago;
use crate::tui::views::run::{time_left, whole};
use crate::tui::widgets::{dotted, line, muted, plain, progress_bar, span};
use crate::tui::workspace::{Session, Workspace};

const BAR: usize = 8;

pub fn title(session: &Session) -> String {
    let plan = session.run().plan();
    let name = plan.draft().settings.name.as_ref().map_or_else(|| plan.headline(), |name| name.0.clone());
    session
        .open
        .variables()
        .into_iter()
        .take(3)
        .fold(name, |title, (name, value)| format!("{title} {}", text::clip(&format!("{name}={value}"), 24)))
}

/// Above the selected run. Below the list it is also a rule.
pub fn heading(session: &Session, is_rule: bool, width: u16) -> Line<'static> {
    let record = session.open.record();
    let parts = [
        Some(span(text::clip(&title(session), usize::from(width) / 2), theme::STRONG)),
        Some(muted(record.mode.name())),
        record.attribution.author.as_ref().map(muted),
        Some(muted(ago(record.started_at))),
    ];
    let mut heading = line([muted(if is_rule { "── " } else { " " })].into_iter().chain(dotted(parts)));
    heading.extend(
        is_rule.then(|| muted(format!(" {}", "─".repeat(usize::from(width).saturating_sub(heading.width() + 1))))),
    );
    heading
}

/// Of `count` rows for the run. With fewer, what the later ones say moves up as far as it fits.
pub fn row(
    ws: &Workspace,
    session: &Session,
    (row, count): (usize, usize),
    width: u16,
    is_selected: bool,
) -> Line<'static> {
    let printed = || ws.monitor.last_lines.get(&session.open.id()).map(|last| muted(format!("> {last}")));
    let mut words = line([span(if is_selected && row < 3 { "▌" } else { " " }, theme::accent())]);
    let ([elapsed, ahead], is_roomy) = (times(session), width >= 72);
    match (row, count) {
        (0, 1) => {
            words.extend(name_and_progress(session, usize::from(width / 4).clamp(12, 28), is_selected));
            words.extend([plain(" ")].into_iter().chain(dotted(doing(session).into_iter().chain([
                elapsed,
                ahead,
                printed(),
            ]))));
        }
        (0, _) => {
            words.extend(name_and_progress(
                session,
                usize::from(width).saturating_sub(if is_roomy { 43 } else { 27 }).clamp(14, 40),
                is_selected,
            ));
            words.extend([plain("  ")].into_iter().chain(dotted([elapsed, ahead.filter(|_| is_roomy)])));
        }
        (1, _) => words.extend([plain("  ")].into_iter().chain(dotted(
            [ahead.filter(|_| !is_roomy)].into_iter().chain(doing(session)).chain([printed().filter(|_| count == 2)]),
        ))),
        (2, _) => words.extend([plain("  ")].into_iter().chain(printed())),
        _ => {}
    }
    words
}

fn name_and_progress(session: &Session, columns: usize, is_selected: bool) -> Vec<Span<'static>> {
    let run = session.run();
    let badge = match session.needs_person() {
        _ if session.open.silence().is_some() => Badge { glyph: "↯", style: theme::bad() },
        Some(task) => theme::progress(run.task(task)),
        None => theme::status(session.status()),
    };
    let name = span(text::fit(&title(session), columns), if is_selected { theme::SELECTED_ROW } else { theme::STRONG });
    let count = plain(format!(" {:>5}", format!("{}/{}", session.done(), run.plan().len())));
    let bar = progress_bar(session.done() as f64 / run.plan().len().max(1) as f64, BAR, badge.style);
    [badge.span(), plain(" "), name, plain(" ")].into_iter().chain(bar).chain([count]).collect()
}

fn since_last_event(session: &Session) -> Millis {
    whole(session.open.now() - session.run().clock())
}

fn times(session: &Session) -> [Option<Span<'static>>; 2] {
    let run = session.run();
    if let Some(schedule) = run.plan().schedule().filter(|_| run.is_tracking()) {
        return [run.plan().draft().settings.due.map(|due| plain(format!("due {}", schedule.short_date(due)))), None];
    }
    let ahead = match session.status() {
        Status::Waiting | Status::Failed | Status::Paused if !session.is_simulated() => {
            Some(format!("waits {}", since_last_event(session)))
        }
        Status::Running if session.open.silence().is_none() => time_left(session),
        _ => None,
    };
    [Some(plain(whole(session.elapsed()).to_string())), ahead.map(muted)]
}

/// What is wrong with it, and then what it is at.
fn doing(session: &Session) -> [Option<Span<'static>>; 2] {
    let run = session.run();
    let title = |task| text::clip(&run.plan()[task].title, 30);
    let overrun = session
        .running()
        .iter()
        .filter_map(|&task| session.open.overrun_of(task))
        .max_by(|a, b| a.factor.total_cmp(&b.factor));
    let is_reported = run.mode() == Mode::Reported && !run.is_tracking() && !run.has_ended();
    let quietest = session.open.claims().map(|(_, claim)| claim).min_by_key(|claim| claim.renewed_at);
    let unheard = quietest.map_or_else(|| since_last_event(session), |claim| whole(claim.silence()));
    let warning = match (session.open.silence(), overrun) {
        _ if let Some(error) = session.open.unreachable() => Some(span(&error.message, theme::bad())),
        (Some(silence), _) => Some(span(format!("driver silent for {}", whole(silence)), theme::bad())),
        _ if session.status() == Status::Interrupted => Some(span("its driver died", theme::bad())),
        _ if let Some((_, claim)) = session.open.claims().find(|(_, claim)| claim.is_quiet()) => {
            Some(span(format!("{} silent for {}", claim.holder(), whole(claim.silence())), theme::caution()))
        }
        (_, Some(overrun)) => Some(span(overrun.in_words(), theme::caution())),
        _ if is_reported && unheard >= Millis::MINUTE && quietest.is_none_or(|claim| claim.lease.is_none()) => {
            Some(span(format!("nothing heard for {unheard}"), theme::caution()))
        }
        _ => None,
    };
    let with_holder = |task| match session.open.claim_on(task).filter(|claim| claim.lease.is_some()) {
        Some(claim) => format!("{} ({})", title(task), claim.in_words()),
        None => title(task),
    };
    let skipped = run.tasks_where(|progress| run.has_ended() && progress == Progress::Skipped).count();
    let at = match session.needs_person().map(|task| (task, run.task(task))) {
        Some((task, state)) => span(
            match (state.progress, &state.failure) {
                (Progress::Waiting(Need::Approval), _) => format!("approve \"{}\"", title(task)),
                (Progress::Waiting(Need::Step), _) => format!("do \"{}\"", title(task)),
                (Progress::Failed { .. }, Some(failure)) => format!("{}: {}", title(task), failure.message),
                _ => format!("{} was interrupted", title(task)),
            },
            theme::progress(state).style,
        ),
        None if run.has_ended() && skipped > 0 => {
            span(format!("{}, {skipped} skipped", session.status().name()), theme::caution())
        }
        None if session.running().is_empty() => muted(session.status().name()),
        None => plain(text::listed(session.running().iter().map(|&task| with_holder(task)), 3)),
    };
    [warning, Some(at)]
}
