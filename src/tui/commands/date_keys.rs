//! The actions on a plan's dates and on people's progress: their keys, when each is offered, and what it calls.

use super::{calendar, tracking, what_if};
use crate::plan::{Actual, Work};
use crate::run::{Mode, Need, Phase, Progress};
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::keys::{Command, KeyGroup, bind};
use crate::tui::workspace::{Shown, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateAction {
    Tick,
    Progress,
    Calendar,
    WhatIf,
    Forecast,
    Summary,
    Earlier,
    Later,
    PickPerson,
}

#[rustfmt::skip]
pub const DATE_KEYS: KeyGroup = KeyGroup { title: "Dates and progress", applies: |ws| !ws.focus.typing && ws.focus.view.shows_open_plan(), bindings: &[
    bind(Command::Done, Action::Date(DateAction::Tick), "Start the task, finish it, or reopen it").hint(0, "start").menu('d', "Start, finish or reopen"),
    bind(Command::Progress, Action::Date(DateAction::Progress), "Say when it started or ended, or how much is left").hint(4, "progress").menu('p', "Say when, or how much is left"),
    bind(Command::Forecast, Action::Date(DateAction::Forecast), "See how sure the finish is").hint(1, "how sure"),
    bind(Command::WhatIf, Action::Date(DateAction::WhatIf), "Try a change, and see the finish move").hint(1, "what if").menu('t', "Try a change"),
    bind(Command::Calendar, Action::Date(DateAction::Calendar), "Set the start, the deadline, holidays and absences").hint(3, "calendar"),
    bind(Command::Update, Action::Date(DateAction::Summary), "Copy a status report to share, or a real run's story").hint(3, "report"),
    bind(Command::PinEarlier, Action::Date(DateAction::Earlier), "Pin the task one place earlier in its owner's order").menu('K', "Earlier in its owner's order"),
    bind(Command::PinLater, Action::Date(DateAction::Later), "Pin the task one place later in its owner's order").menu('J', "Later in its owner's order"),
    bind(Command::Person, Action::Date(DateAction::PickPerson), "Show one person's day, or everyone's").hint(1, "whose day"),
] };

/// Whether people's reports on the selected task go to a reported run, now or from the first one on.
fn takes_reports(shown: &Shown) -> bool {
    let is_for_people = || shown.plan.is_dated() || shown.plan.tasks().iter().all(|task| task.work == Work::Person);
    match (shown.session, shown.in_run(shown.selected)) {
        (None, _) => is_for_people(),
        (Some(_), None) => false,
        (Some(_), Some((run, task))) => match (run.mode(), run.task(task).progress) {
            (_, progress) if progress.needs_choice() || progress == Progress::Waiting(Need::Approval) => false,
            (Mode::Reported, progress) => {
                matches!(progress, Progress::Pending | Progress::Running | Progress::Completed)
                    && matches!(run.phase(), Phase::Going | Phase::Paused | Phase::Completed)
            }
            (Mode::Simulated | Mode::Real, _) => false,
        },
    }
}

impl DateAction {
    pub fn is_offered(self, ws: &Workspace) -> bool {
        let Some(shown) = ws.shown() else { return false };
        let is_valid = shown.plan.first_error().is_none();
        let may_change = ws.may_write() && shown.session.is_none_or(|session| !session.is_in_past());
        let is_reported = shown.session.is_some_and(|session| session.run().mode() == Mode::Reported);
        match self {
            Self::Progress | Self::Earlier | Self::Later if ws.has_several_chosen() => false,
            Self::Tick | Self::Progress => may_change && is_valid && takes_reports(&shown),
            Self::Calendar => may_change && (shown.session.is_none() || is_reported),
            Self::WhatIf => may_change && is_valid && shown.is_tracked(),
            Self::Forecast => is_valid,
            Self::Summary => {
                is_valid && (shown.is_tracked() || shown.session.is_some_and(|session| !session.is_simulated()))
            }
            Self::Earlier | Self::Later => {
                may_change && shown.is_tracked() && calendar::swapped(&shown, self == Self::Later).is_some()
            }
            Self::PickPerson => ws.focus.view == View::Run && ws.shows_today() && shown.plan.may_queue(),
        }
    }

    /// For a key that was pressed although it is not offered.
    pub fn why_not(self, ws: &Workspace) -> Option<String> {
        let shown = ws.shown().filter(|_| ws.may_write())?;
        Some(match self {
            Self::Tick if shown.session.is_some() => {
                format!("This is not the record of people's work: {} opens another run", Command::Runs)
            }
            Self::Tick => format!("This plan has commands: {} runs it for real", Command::RunForReal),
            _ if !shown.plan.is_dated() => format!("The plan has no dates yet: {} gives it a start", Command::Calendar),
            Self::PickPerson => format!("{} shows the day, where {} picks a person", Command::Run, Command::Person),
            _ => return None,
        })
    }

    /// Its word in the footer, where the table's would mislead. An empty one keeps it out.
    pub fn footer_word(self, ws: &Workspace) -> Option<&'static str> {
        let shown = ws.shown()?;

        match (self, shown.in_run(shown.selected).map(|(run, task)| run.task(task).progress)) {
            (Self::Tick, Some(Progress::Running)) => Some("done"),
            (Self::Tick, Some(Progress::Completed)) => Some("reopen"),
            (Self::Tick, Some(_)) => None,
            (Self::Progress, _) if shown.plan.actual(shown.selected) == Actual::NotStarted => Some(""),
            (Self::Summary, _) if shown.session.is_none() => Some(""),
            _ => (!shown.is_tracked()).then_some(""),
        }
    }

    pub fn perform(self, ws: &mut Workspace) -> Result<()> {
        match self {
            Self::Tick => tracking::tick(ws),
            Self::Progress => tracking::pick_progress(ws),
            Self::Calendar => calendar::pick_setting(ws),
            Self::WhatIf => what_if::pick_trial(ws),
            Self::Forecast => what_if::read_forecast(ws),
            Self::Summary => tracking::copy_summary(ws),
            Self::Earlier | Self::Later => calendar::pin(ws, self == Self::Later),
            Self::PickPerson => tracking::pick_person(ws),
        }
    }
}
