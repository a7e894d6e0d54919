//! How each task of a run looks in one frame.

use crate::plan::{Millis, TaskIx};
use crate::run::{Consequence, Fault, Mode, Phase, Progress, ResumeOption};
use crate::service::Recovery;
use crate::tui::graph::{Fill, Signal, TaskLook};
use crate::tui::theme::{self, Badge};
use crate::tui::views::picture::plain_look;
use crate::tui::workspace::{Session, Shown, Workspace};

/// Work of unknown length shows a bar of this share of its box, which crosses it in this time.
const SWEEP: (f64, Millis) = (0.25, Millis(3000));

pub struct Looks<'a> {
    ws: &'a Workspace,
    shown: &'a Shown<'a>,
    clock: Millis,
    recovery: Option<std::rc::Rc<Recovery>>,
}

/// The resume option that is highlighted in a menu, or that a demo's caption is about.
pub fn considered<'a>(ws: &'a Workspace, recovery: Option<&'a Recovery>) -> Option<&'a Consequence> {
    let highlighted = ws.focus.overlay.as_ref().and_then(|overlay| overlay.highlighted()?.consequence.as_ref());
    let narrated = |name: &str| recovery?.options.iter().find(|option| option.option.name() == name);
    highlighted.or_else(|| narrated(ws.focus.considered?.into()))
}

fn lit(look: TaskLook, glyph: &'static str, style: ratatui::style::Style, to: f64) -> TaskLook {
    TaskLook {
        badge: Some(Badge { glyph, style }),
        fill: Some(Fill { from: 0.0, to, style }),
        signal: Signal::Nothing,
        ..look
    }
}

impl<'a> Looks<'a> {
    pub fn of(ws: &'a Workspace, shown: &'a Shown<'a>) -> Self {
        let clock = shown.session.map_or(Millis::ZERO, |session| session.clock_at(&ws.animation));
        Self { ws, shown, clock, recovery: shown.session.and_then(|session| session.recovery(Some(shown.selected))) }
    }

    pub fn look(&self, task: TaskIx) -> TaskLook {
        let look = plain_look(self.shown, task);
        let Some(session) = self.shown.session else { return look };
        let (run, animation) = (session.run(), &self.ws.animation);
        let (state, option) = (run.task(task), considered(self.ws, self.recovery.as_deref()));
        let is_taken_back =
            matches!(run.phase(), Phase::RollingBack { to, .. } if Some(run.plan().stage_id(task)) > *to);
        let rewound =
            session.rewind.as_ref().filter(|_| animation.is_on).and_then(|rewind| rewind.left_of(task, animation.now));
        if let Some(look) = option.and_then(|option| self.under(option, task, look)) {
            return look;
        }
        let filled = |to, style| Some(Fill { from: 0.0, to, style });
        match (state.progress, rewound) {
            (Progress::Pending, Some(left)) => lit(look, "↺", theme::caution(), left),
            (progress, _) if is_taken_back && progress != Progress::Pending => lit(look, "↺", theme::caution(), 1.0),
            (Progress::Running, _) => TaskLook { fill: self.work_done(session, task), ..look },
            (Progress::Waiting(_), _) => TaskLook { fill: filled(1.0, theme::attention()), ..look },
            (progress, _) if progress.needs_choice() => {
                TaskLook { fill: filled(1.0, theme::bad()), signal: Signal::Hold, ..look }
            }
            (Progress::Completed | Progress::Skipped, _) => TaskLook { signal: Signal::Done, ..look },
            _ if option.is_none() && session.is_held(task) => {
                TaskLook { badge: Some(Badge { glyph: "‖", style: theme::bad() }), signal: Signal::Hold, ..look }
            }
            (Progress::Pending, _) if state.spent == 0 && state.fault.is_some_and(|fault| fault != Fault::Times(0)) => {
                TaskLook { badge: Some(Badge { glyph: "↯", style: theme::attention() }), ..look }
            }
            _ => look,
        }
    }

    /// `None` for a task that the option leaves as it is.
    fn under(&self, option: &Consequence, task: TaskIx, look: TaskLook) -> Option<TaskLook> {
        let is_failed = self.recovery.as_ref().is_some_and(|recovery| recovery.task == task);
        Some(match option.option {
            ResumeOption::Skip if is_failed => lit(look, "↷", theme::muted(), 1.0),
            ResumeOption::Rollback(_) if option.redone.contains(&task) => lit(look, "↺", theme::caution(), 1.0),
            _ if option.redone.contains(&task) => lit(look, "↻", theme::caution(), 1.0),
            _ if option.not_taken.contains(&task) => lit(look, "∅", theme::muted(), 1.0),
            _ if option.without_input.contains(&task) => lit(look, "▲", theme::caution(), 1.0),
            _ => return None,
        })
    }

    fn work_done(&self, session: &Session, task: TaskIx) -> Option<Fill> {
        let is_silent = session.open.silence().is_some() && !session.is_in_past();
        let style = match session.open.overrun_of(task).filter(|_| !session.is_in_past()) {
            _ if is_silent => theme::muted(),
            Some(_) => theme::caution(),
            None => theme::accent(),
        };
        if let Some(share) = session.run().share_of_attempt(task, self.clock) {
            return Some(Fill { from: 0.0, to: share.max(0.08), style });
        }
        let phase = if self.ws.animation.is_on && !is_silent {
            (self.clock.0 % SWEEP.1.0) as f64 / SWEEP.1.0 as f64
        } else {
            0.0
        };
        let from = (1.0 - (2.0 * phase - 1.0).abs()) * (1.0 - SWEEP.0);
        Some(Fill { from, to: from + SWEEP.0, style })
    }

    /// A command's title says nothing of how long it takes, so a real run shows what it took in place of a guess.
    pub fn detail(&self, task: TaskIx) -> Option<String> {
        let run = self.shown.session.filter(|session| session.run().mode() == Mode::Real)?.run();
        let ended = run.task(task).attempts.last().filter(|_| run.task(task).progress == Progress::Completed);
        let took = ended.and_then(|attempt| Some(super::whole(attempt.end?.0 - attempt.start).to_string()));
        took.or_else(|| run.plan()[task].estimate.is_guess().then(String::new))
    }

    pub fn note(&self, task: TaskIx) -> String {
        let Some(session) = self.shown.session else { return String::new() };
        let fault = session.run().task(task).fault.filter(|&fault| fault != Fault::Times(0));
        let standing = if session.is_held(task) { "held".into() } else { session.run().standing(task, session.now()) };
        format!("{standing} {}", fault.map(|fault| format!("↯ {}", fault.words())).unwrap_or_default()).trim().into()
    }
}
