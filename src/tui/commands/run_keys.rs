//! The actions on a run: their keys, when each is offered, and what it calls.

use super::{confirming, faults, reading, rehearsing, run_list, sharing, steering};
use crate::run::{Mode, Need, Phase, Progress, Request, Status, Stop};
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::keys::{KeyGroup, key};
use crate::tui::workspace::{Purpose, Session, Shown, Workspace};

/// A resume option, before its details are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Retry,
    Alternative,
    Skip,
    Rollback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunAction {
    Play,
    Replay,
    Pause,
    Step,
    StepBack,
    NextLandmark,
    PreviousLandmark,
    ToStart,
    ToPresent,
    Fork,
    Faster,
    Slower,
    Fail,
    PickFault,
    SimulateAgain,
    SaveScenario,
    RunForReal,
    Continue,
    Cancel,
    Approve,
    MarkDone,
    MarkFailed,
    Choose(Pick),
    MendCommand,
    Stop,
    Restart,
    Foreground,
    ChangePace,
    PickRollback,
    Rerun,
    Checkpoints,
    Output,
    PickRun,
}

#[rustfmt::skip]
pub const RECOVERY_KEYS: KeyGroup = KeyGroup { title: "Recovery", applies: answers_a_task, bindings: &[
        key("s", Action::Run(RunAction::Stop), "Stop the task, and let the others go on").hint(1, "stop"),
    key("r", Action::Run(RunAction::Restart), "Restart the task").hint(2, "restart"),
    key("r", Action::Run(RunAction::Choose(Pick::Retry)), "Retry the same way").hint(0, "retry"),
    key("a", Action::Run(RunAction::Choose(Pick::Alternative)), "Retry with the alternative").hint(0, "alternative"),
    key("s", Action::Run(RunAction::Choose(Pick::Skip)), "Skip and continue").hint(0, "skip"),
    key("b", Action::Run(RunAction::Choose(Pick::Rollback)),
        "Roll back to the checkpoint on offer").hint(0, "roll back"),
    key("d", Action::Run(RunAction::MarkDone), "Say that the task is done").hint(0, "done"),
    key("m", Action::Run(RunAction::MendCommand), "Mend the command and retry").hint(1, "mend command"),
    key("!", Action::Run(RunAction::Foreground), "Run it on this terminal, where it can ask and show").hint(2, "foreground"),
] };

#[rustfmt::skip]
pub const RUN_KEYS: KeyGroup = KeyGroup { title: "Rehearsing and running", applies: is_at_a_workflow, bindings: &[
    key("space", Action::Run(RunAction::Play), "Play the simulation").hint(1, "simulate"),
    key("space", Action::Run(RunAction::Replay), "Play the history from here").hint(1, "replay"),
    key("space", Action::Run(RunAction::Pause), "Pause").hint(1, "pause"),
    key("space", Action::Run(RunAction::Continue), "Continue the run").hint(1, "continue"),
    key(".", Action::Run(RunAction::Step), "Step one event forward").hint(2, "step"),
    key(",", Action::Run(RunAction::StepBack), "Step one event back").hint(4, "back"),
    key("]", Action::Run(RunAction::NextLandmark), "Jump to the next checkpoint or failure"),
    key("[", Action::Run(RunAction::PreviousLandmark), "Jump to the previous checkpoint or failure"),
    key("<", Action::Run(RunAction::ToStart), "Jump to the start of the run"),
    key(">", Action::Run(RunAction::ToPresent), "Return to the present").hint(1, "present"),
    key("Y", Action::Run(RunAction::Fork), "Fork the simulation from this event").hint(2, "fork"),
    key("+ =", Action::Run(RunAction::Faster), "Play faster").hint(7, "faster"),
    key("-", Action::Run(RunAction::Slower), "Play slower"),
    key("f", Action::Run(RunAction::Fail), "Make the task fail, or clear its fault").hint(2, "fail"),
    key("F", Action::Run(RunAction::PickFault), "Script a fault, or draw faults from a seed"),
    key("p", Action::Run(RunAction::Approve), "Approve the task").hint(0, "approve"),
    key("f", Action::Run(RunAction::MarkFailed), "Say that the task failed").hint(1, "failed"),
    key("t", Action::Run(RunAction::Rerun), "Rerun the task with what depends on it"),
    key("c", Action::Run(RunAction::Checkpoints), "Open a checkpoint").hint(3, "checkpoints"),
    key("o", Action::Run(RunAction::Output), "Read the task's output").hint(3, "output"),
    key("A", Action::Run(RunAction::SimulateAgain), "Start a new simulation"),
    key("R", Action::Run(RunAction::RunForReal), "Run for real, after showing the commands").hint(8, "run for real"),
        key("w", Action::Run(RunAction::ChangePace), "Go one step at a time, or stop doing so").hint(5, "pace"),
    key("C", Action::Run(RunAction::Cancel), "Cancel the run").hint(8, "cancel"),
    key("H", Action::Run(RunAction::PickRun), "Open another run of this workflow"),
    key("P", Action::Run(RunAction::SaveScenario), "Save this rehearsal as a scenario file"),
] };

/// Outside the Run view these letters edit the plan, except on a task that is waiting for one of them.
fn answers_a_task(ws: &Workspace) -> bool {
    let selected = ws.shown().filter(|_| !ws.focus.typing).and_then(|shown| shown.in_run(shown.selected));
    ws.is_browsing(View::Run)
        || selected
            .is_some_and(|(run, task)| run.task(task).progress.needs_person() || RunAction::MarkFailed.is_offered(ws))
}

fn is_at_a_workflow(ws: &Workspace) -> bool {
    !ws.focus.typing && ws.focus.view != View::Library
}

impl RunAction {
    pub fn is_offered(self, ws: &Workspace) -> bool {
        let Some(shown) = ws.shown() else { return false };
        let may_start = ws.may_write() && shown.plan.first_error().is_none();
        let may_go_real = may_start && ws.purpose != Purpose::Demo;
        match (self, shown.session) {
            // Offered for an invalid plan too, so that the key can say why it will not run.
            (Self::Play | Self::Step, None) => ws.may_write(),
            (Self::Fail | Self::PickFault, None) | (Self::SimulateAgain, Some(_)) => may_start,
            (Self::RunForReal, session) => {
                may_go_real && session.is_none_or(|session| session.is_simulated() || session.open.run().has_ended())
            }
            (Self::PickRun, session) => session.is_some() || ws.open.stored.current_run.is_some(),
            (_, Some(session)) => self.fits(ws, &shown, session),
            (_, None) => false,
        }
    }

    fn fits(self, ws: &Workspace, shown: &Shown, session: &Session) -> bool {
        let (run, past, playing) = (session.run(), session.is_in_past(), session.is_playing());
        let (simulated, may_write) = (session.is_simulated(), ws.may_write());
        // Changing a simulation in the past forks it; the past of real work is only there to be read.
        let steerable = may_write && !run.has_ended() && (simulated || !past);
        let task = shown.in_run(shown.selected).map(|(_, task)| task);
        let progress = task.map(|task| run.task(task).progress);
        let is_real = run.mode() == Mode::Real;
        let is_running = is_real && progress == Some(Progress::Running);
        let stuck = || steerable && !is_running && session.recovery(task).is_some();
        let held = matches!(session.status(), Status::Failed | Status::Waiting);
        let going = !matches!(run.phase(), Phase::RollingBack { .. } | Phase::Cancelling);
        match self {
            Self::Play => may_write && simulated && !playing && !past && !held,
            Self::Replay => past && !playing,
            Self::Pause => {
                playing
                    || steerable && !simulated && session.status() == Status::Running && *run.phase() == Phase::Going
            }
            Self::Continue => {
                let stands_still = *run.phase() == Phase::Paused || session.status() == Status::Interrupted;
                steerable && !simulated && stands_still && (!stuck() || run.ready().next().is_some())
            }
            Self::Step | Self::NextLandmark => past || may_write && simulated && !run.has_ended() && !held,
            Self::StepBack | Self::PreviousLandmark | Self::ToStart => session.position() > 0,
            Self::ToPresent => past,
            Self::Fork => may_write && simulated && past,
            Self::Faster | Self::Slower => simulated || past,
            Self::Fail | Self::PickFault => steerable && simulated && going,
            Self::SaveScenario => simulated && session.position() > 0,
            Self::Cancel => steerable && !past,
            Self::Approve => steerable && progress == Some(Progress::Waiting(Need::Approval)),
            Self::MarkFailed => {
                let is_reported = run.mode() == Mode::Reported;
                steerable
                    && task.is_some_and(|task| match run.task(task).progress {
                        Progress::Running => is_reported,
                        Progress::Pending => is_reported && run.obstacle(task).is_none(),
                        progress => progress == Progress::Waiting(Need::Step),
                    })
            }
            Self::MarkDone => Self::MarkFailed.fits(ws, shown, session) || going && stuck(),
            Self::Choose(Pick::Retry) => stuck(),
            Self::Choose(Pick::Skip) => stuck() || steerable && matches!(progress, Some(Progress::Waiting(_))),
            Self::Choose(Pick::Alternative | Pick::Rollback) => going && stuck(),
            Self::MendCommand => run.mode() == Mode::Real && stuck(),
            Self::Stop => steerable && is_running,
            Self::Restart => steerable && is_running && going,
            Self::Foreground => {
                let is_held =
                    |progress| matches!(progress, Progress::Waiting(Need::Approval)) || progress.needs_choice();
                let has_command = task.is_some_and(|task| run.work(task).command().is_some());
                steerable
                    && is_real
                    && going
                    && has_command
                    && progress.is_some_and(is_held)
                    && session.status() != Status::Running
            }
            Self::ChangePace => steerable && is_real && going && ws.focus.view == View::Run,
            Self::PickRollback => steerable && going && session.position() > 0,
            Self::Rerun => {
                let begun = progress.is_some_and(|progress| progress != Progress::Pending);
                may_write && begun && going && (simulated || !past) && *run.phase() != Phase::Cancelled
            }
            Self::Checkpoints => !run.checkpoints().is_empty(),
            Self::Output => !simulated && task.is_some_and(|task| !run.task(task).attempts.is_empty()),
            Self::SimulateAgain | Self::RunForReal | Self::PickRun => self.is_offered(ws),
        }
    }

    /// For a key that was pressed although it is not offered.
    pub fn why_not(self, ws: &Workspace) -> Option<&'static str> {
        let answers = matches!(self, Self::Choose(_) | Self::MarkDone | Self::MendCommand);
        match ws.session() {
            _ if !ws.may_write() => None,
            None => Some("There is no run yet: space starts a simulation"),
            Some(session) => {
                (answers && session.needs_person().is_none()).then_some("No task has failed or waits for you")
            }
        }
    }

    /// Its word in the footer, where the table's would mislead. An empty one keeps it out.
    pub fn footer_word(self, ws: &Workspace) -> Option<&'static str> {
        // A plan of dates and people is tracked more than it is rehearsed, so those keys get the room.
        let is_tracked = ws.shown().is_some_and(|shown| shown.is_tracked());
        match self {
            Self::Approve | Self::Choose(_) | Self::MarkDone | Self::ToPresent | Self::Continue => None,
            _ if is_tracked => Some(""),
            Self::ChangePace => {
                ws.session().map(|session| if session.run().is_stepping() { "run the rest" } else { "" })
            }
            Self::Play => ws.session().map(|session| if session.run().has_ended() { "simulate again" } else { "play" }),
            Self::Fail => {
                let (run, task) = ws.shown().and_then(|shown| shown.in_run(shown.selected))?;
                run.task(task).fault.map(|_| "clear fault")
            }
            _ => None,
        }
    }

    pub fn perform(self, ws: &mut Workspace) -> Result<()> {
        let position = ws.session().map_or(0, Session::position);
        match self {
            Self::Play | Self::Replay => rehearsing::play(ws)?,
            Self::Pause => steering::pause(ws)?,
            Self::Step => rehearsing::step(ws)?,
            Self::StepBack => ws.travel(position.saturating_sub(1)),
            Self::NextLandmark => rehearsing::next_landmark(ws)?,
            Self::PreviousLandmark => rehearsing::previous_landmark(ws),
            Self::ToStart => ws.travel(0),
            Self::ToPresent => ws.travel(usize::MAX),
            Self::Fork => ws.fork()?,
            Self::Faster => rehearsing::change_speed(ws, 1),
            Self::Slower => rehearsing::change_speed(ws, -1),
            Self::Fail => faults::toggle_fault(ws)?,
            Self::PickFault => faults::pick_fault(ws)?,
            Self::SimulateAgain => ws.start_simulation()?,
            Self::SaveScenario => sharing::save_scenario(ws)?,
            Self::RunForReal => confirming::run_for_real(ws)?,
            Self::Continue => steering::steer(ws, Request::Continue)?,
            Self::Cancel => steering::cancel(ws)?,
            Self::Approve => steering::approve(ws)?,
            Self::MarkDone => steering::mark_done(ws)?,
            Self::MarkFailed => steering::mark_failed(ws)?,
            Self::Choose(pick) => steering::choose(ws, pick)?,
            Self::MendCommand => steering::mend_command(ws)?,
            Self::Stop => steering::stop(ws, Stop::Fail)?,
            Self::Restart => steering::stop(ws, Stop::Restart)?,
            Self::Foreground => steering::in_foreground(ws)?,
            Self::ChangePace => steering::change_pace(ws)?,
            Self::PickRollback => steering::pick_rollback(ws)?,
            Self::Rerun => steering::rerun(ws)?,
            Self::Checkpoints => reading::pick_checkpoint(ws)?,
            Self::Output => reading::read_output(ws)?,
            Self::PickRun => run_list::pick_run(ws)?,
        }
        Ok(())
    }
}
