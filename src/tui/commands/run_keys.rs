//! The actions on a run: their keys, when each is offered, and what it calls.

use super::{confirming, faults, reading, rehearsing, responding, run_list, sharing, steering};
use crate::plan::Work;
use crate::run::{Mode, Need, Phase, Progress, Request, Status, Stop};
use crate::service::Result;
use crate::tui::action::{Action, View};
use crate::tui::keys::{Command, KeyGroup, bind};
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
    Respond,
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
pub const RUN_KEYS: KeyGroup = KeyGroup { title: "Rehearsing and running", applies: |ws| !ws.focus.typing && ws.focus.view != View::Library, bindings: &[
    bind(Command::Respond, Action::Run(RunAction::Respond), "Answer what needs you: a failure, an approval or a step").hint(0, "respond").menu('r', "Respond"),
    bind(Command::Done, Action::Run(RunAction::MarkDone), "Say that the task is done").menu('d', "It is done"),
    bind(Command::Failed, Action::Run(RunAction::MarkFailed), "Say that the task failed").menu('F', "It failed"),
    bind(Command::Skip, Action::Run(RunAction::Choose(Pick::Skip)), "Skip the task and continue").menu('-', "Skip it"),
    bind(Command::Retry, Action::Run(RunAction::Choose(Pick::Retry)), "Retry the same way"),
    bind(Command::Alternative, Action::Run(RunAction::Choose(Pick::Alternative)), "Retry with the alternative"),
    bind(Command::RollBack, Action::Run(RunAction::Choose(Pick::Rollback)), "Roll back to the checkpoint on offer"),
    bind(Command::RollBackTo, Action::Run(RunAction::PickRollback), "Roll back to any checkpoint"),
    bind(Command::Mend, Action::Run(RunAction::MendCommand), "Mend the command and retry"),
    bind(Command::Output, Action::Run(RunAction::Output), "Read the task's output").hint(2, "output").menu('o', "Output"),
    bind(Command::Stop, Action::Run(RunAction::Stop), "Stop the task, and let the others go on").menu('X', "Stop it"),
    bind(Command::Restart, Action::Run(RunAction::Restart), "Restart the task").menu('T', "Restart it"),
    bind(Command::Foreground, Action::Run(RunAction::Foreground), "Run the task on this terminal, where it can ask and show").menu('!', "Run it in the foreground"),
    bind(Command::Play, Action::Run(RunAction::Play), "Play the simulation").hint(0, "simulate"),
    bind(Command::Play, Action::Run(RunAction::Replay), "Play the history from here").hint(0, "replay"),
    bind(Command::Play, Action::Run(RunAction::Pause), "Pause").hint(0, "pause"),
    bind(Command::Play, Action::Run(RunAction::Continue), "Continue the run").hint(0, "continue"),
    bind(Command::Step, Action::Run(RunAction::Step), "Step one event forward").hint(4, "step"),
    bind(Command::StepBack, Action::Run(RunAction::StepBack), "Step one event back").hint(4, "back"),
    bind(Command::NextLandmark, Action::Run(RunAction::NextLandmark), "Jump to the next checkpoint or failure"),
    bind(Command::PreviousLandmark, Action::Run(RunAction::PreviousLandmark), "Jump to the previous checkpoint or failure"),
    bind(Command::Start, Action::Run(RunAction::ToStart), "Jump to the start of the run"),
    bind(Command::Present, Action::Run(RunAction::ToPresent), "Return to the present"),
    bind(Command::Fork, Action::Run(RunAction::Fork), "Fork the simulation from this event"),
    bind(Command::Faster, Action::Run(RunAction::Faster), "Play faster").hint(7, "faster"),
    bind(Command::Slower, Action::Run(RunAction::Slower), "Play slower"),
    bind(Command::Fail, Action::Run(RunAction::Fail), "Make the task fail in a simulation, or clear its fault").hint(2, "fail").menu('f', "Make it fail in a simulation"),
    bind(Command::Faults, Action::Run(RunAction::PickFault), "Script a fault, or draw faults from a seed").menu('F', "Script a fault"),
    bind(Command::Rerun, Action::Run(RunAction::Rerun), "Rerun the task with what depends on it").menu('A', "Run it again"),
    bind(Command::Checkpoints, Action::Run(RunAction::Checkpoints), "Open a checkpoint"),
    bind(Command::Simulate, Action::Run(RunAction::SimulateAgain), "Start a new simulation"),
    bind(Command::RunForReal, Action::Run(RunAction::RunForReal), "Run for real, after showing the commands").hint(1, "run for real").menu('R', "Run the plan for real"),
    bind(Command::Pace, Action::Run(RunAction::ChangePace), "Go one step at a time, or stop doing so").menu('P', "One step at a time, or run the rest"),
    bind(Command::Cancel, Action::Run(RunAction::Cancel), "Cancel the run").menu('C', "Cancel the run"),
    bind(Command::Runs, Action::Run(RunAction::PickRun), "Open another run of this workflow, or compare its runs"),
    bind(Command::SaveScenario, Action::Run(RunAction::SaveScenario), "Save this rehearsal as a scenario file"),
] };

impl RunAction {
    /// What can be done to a run that is only looked at. The rest needs it open.
    fn suits_the_monitor(self) -> bool {
        use RunAction::*;
        matches!(
            self,
            Respond
                | Choose(_)
                | MarkDone
                | MarkFailed
                | MendCommand
                | PickRollback
                | Foreground
                | Output
                | Stop
                | Restart
                | Pause
                | Continue
                | Cancel
        )
    }

    fn is_about_one_task(self) -> bool {
        use RunAction::*;
        matches!(
            self,
            MarkDone
                | MarkFailed
                | Choose(_)
                | MendCommand
                | Stop
                | Restart
                | Foreground
                | Output
                | Rerun
                | Fail
                | PickFault
        )
    }

    pub fn is_offered(self, ws: &Workspace) -> bool {
        let is_out_of_reach = ws.focus.view == View::Monitor
            && (!self.suits_the_monitor() || ws.session().is_some_and(Session::is_simulated));
        if is_out_of_reach || self.is_about_one_task() && ws.has_several_chosen() {
            return false;
        }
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
            Self::Respond => steerable && (session.needs_person().is_some() || session.recovery(None).is_some()),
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
            Self::ChangePace => steerable && is_real && going,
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
    pub fn why_not(self, ws: &Workspace) -> Option<String> {
        match ws.session() {
            _ if !ws.may_write() => None,
            None if ws.focus.view == View::Monitor => Some("No run is active".into()),
            None => Some(format!("There is no run yet: {} starts a simulation", Command::Play)),
            Some(_) => (self == Self::Respond).then(|| "No task has failed or waits for you".into()),
        }
    }

    /// Its word in the footer, where the table's would mislead. An empty one keeps it out.
    pub fn footer_word(self, ws: &Workspace) -> Option<&'static str> {
        // A plan of dates and people is tracked more than it is rehearsed, so those keys get the room.
        let is_tracked = ws.shown().is_some_and(|shown| shown.is_tracked());
        match self {
            Self::Respond => {
                let (shown, session) = ws.shown().zip(ws.session())?;
                let selected = shown
                    .in_run(shown.selected)
                    .map(|(_, task)| task)
                    .filter(|&task| session.run().task(task).progress.needs_person());
                Some(match selected.or(session.needs_person()).map(|task| session.run().task(task).progress) {
                    Some(Progress::Waiting(Need::Approval)) => "approve",
                    Some(Progress::Waiting(Need::Step)) => "it is done",
                    _ => "recover",
                })
            }
            Self::Continue => None,
            _ if is_tracked => Some(""),
            Self::Step | Self::StepBack | Self::Faster
                if ws.focus.view == View::Plan
                    || ws.session().is_some_and(|session| !session.is_simulated() && !session.is_in_past()) =>
            {
                Some("")
            }
            Self::RunForReal => {
                ws.shown()?.plan.tasks().iter().take(500).all(|task| task.work == Work::Person).then_some("")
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
            Self::Respond => responding::respond(ws)?,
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
