//! Which keys do something right now. Only those are dispatched, or shown anywhere.

use super::action::{Action, Pick, View};
use super::app::App;
use super::demo::Pace;
use super::keys::{Binding, Scope, TABLE};
use crate::plan::Origin;
use crate::run::{Mode, Need, Phase, Progress, Status};

impl App {
    /// The bindings that work now, most specific first.
    pub fn bindings(&self) -> impl Iterator<Item = (Scope, &'static Binding)> {
        let in_force = TABLE.iter().filter(|(scope, _)| self.is_in(*scope));
        let all = in_force.flat_map(|(scope, bindings)| bindings.iter().map(|binding| (*scope, binding)));
        all.filter(|(_, binding)| self.offers(binding.action))
    }

    pub fn action_for(&self, key: &str) -> Option<Action> {
        self.bindings()
            .find(|(_, binding)| binding.keys.split(' ').any(|name| name == key))
            .map(|(_, binding)| binding.action)
    }

    /// The bindings that work now, each with the keys that no more specific binding has taken.
    pub fn reachable(&self) -> Vec<(Scope, &'static Binding, Vec<&'static str>)> {
        let mut taken = std::collections::HashSet::new();
        let own_keys = |(scope, binding): (Scope, &'static Binding)| {
            let keys: Vec<&str> = binding.keys.split(' ').filter(|key| taken.insert(*key)).collect();
            (!keys.is_empty()).then_some((scope, binding, keys))
        };
        self.bindings().filter_map(own_keys).collect()
    }

    fn is_in(&self, scope: Scope) -> bool {
        match scope {
            Scope::Always => true,
            Scope::Asking => self.asking.is_some(),
            Scope::Typing => self.typing,
            _ if self.typing => false,
            Scope::Browsing => true,
            Scope::Demo => self.demo.is_some(),
            Scope::Library => self.view == View::Library,
            Scope::Graph => self.view == View::Graph,
            Scope::Timeline => self.view == View::Timeline,
            Scope::RunView => self.view == View::Run,
            // Elsewhere these letters edit the plan, except on a task that is waiting for one of them.
            Scope::Recovery => self.view == View::Run || self.selection_needs_person(),
            Scope::Running => self.view != View::Library,
            Scope::Editing => matches!(self.view, View::Plan | View::Graph),
        }
    }

    fn selection_needs_person(&self) -> bool {
        let selected = self.shown().and_then(|shown| shown.in_run(shown.selected));
        selected.is_some_and(|(run, task)| run.task(task).progress.needs_person() || self.offers(Action::MarkFailed))
    }

    /// For a key that belongs here but does nothing now: why, or at least what it would do.
    pub fn why_not(&self, key: &str) -> Option<String> {
        let in_force = TABLE.iter().filter(|(scope, _)| self.is_in(*scope));
        let mut here = in_force.flat_map(|(scope, bindings)| bindings.iter().map(move |binding| (*scope, binding)));
        let (scope, binding) =
            here.find(|(_, binding)| binding.keys.split(' ').any(|name| name == key)).filter(|_| key != "esc")?;
        let session = self.session();
        let reason = match binding.action {
            Action::Undo => return Some("Nothing to undo since this plan was opened".into()),
            Action::Redo => return Some("Nothing to redo".into()),
            _ if self.read_only => " (this screen is read-only)",
            _ if session.is_none() && matches!(scope, Scope::Recovery | Scope::RunView | Scope::Running) => {
                return Some("There is no run yet: space starts a simulation".into());
            }
            _ if scope == Scope::Recovery && session.is_some_and(|session| session.needs_person().is_none()) => {
                return Some("No task has failed or waits for you".into());
            }
            _ if session.is_some_and(|session| session.is_in_past()) => " (this is the past: > returns to the present)",
            _ if session.is_some_and(|session| session.run().has_ended()) => {
                " (the run has ended: A starts a simulation)"
            }
            _ if session.is_some_and(|session| session.needs_person().is_some()) => {
                " (a task waits for you in the Run view)"
            }
            _ => "",
        };
        Some(format!("Not now: {}{reason}", binding.help))
    }

    pub fn offers(&self, action: Action) -> bool {
        use Action::*;
        let shown = self.shown();
        let may_write = !self.read_only;
        let editable =
            may_write && shown.is_some() && self.desk.session.as_ref().is_none_or(|session| !session.is_in_past());
        let several = shown.as_ref().is_some_and(|shown| shown.plan.len() > 1);
        let pace = self.demo.as_ref().map(|demo| demo.pace);
        match action {
            StopTyping | NewLine | Show(_) | NextView | PreviousView | Palette | Help | Suspend | Quit => true,
            StartTyping | NewIntention => may_write,
            Store => !self.editor.is_empty(),
            UndoText | RedoText => self.editor.is_touched(),
            NextItem => self.editor.next_marker().is_some(),
            NextExample => self.editor.is_empty(),
            PreviousExample | UseExample => self.editor.is_empty() && self.editor.example.is_some(),
            OlderIntention => self.editor.can_recall_older(),
            NewerIntention => self.editor.can_recall_newer(),
            PickIntention => !self.editor.history().is_empty(),

            Move(_) | Search if self.view == View::Library => !self.library.is_empty(),
            Back if self.view == View::Library => self.library.is_narrowed(),
            Move(_) | Search | Graph(_) | Details | Issues | CopyChecklist | Export => shown.is_some(),
            NextMatch | PreviousMatch => shown.is_some() && !self.search.is_empty(),
            Back => !self.search.is_empty() || self.offers(ToPresent),

            EditTask | AddTask | Rename | Split | ExternalEditor | AsText if !editable => false,
            EditTask | AddTask | Rename | Split | ExternalEditor => true,
            // A demo promises to use no network.
            PlanWithModel | BreakDown if self.asking.is_some() || self.demo.is_some() => false,
            PlanWithModel => editable || may_write && shown.is_none() && !self.editor.is_empty(),
            BreakDown => editable,
            CancelAsking => true,
            Merge | DeleteTask | Link => editable && several,
            Unlink => {
                editable
                    && shown.is_some_and(|shown| shown.plan.edges().iter().any(|edge| edge.touches(&shown.task().id)))
            }
            DropImplied | AsText => {
                editable
                    && shown.is_some_and(|shown| shown.plan.tasks().iter().any(|task| task.origin == Origin::Implied))
            }
            // With a search under way, N goes to the previous match.
            Accept(direction) => {
                editable
                    && self.view == View::Plan
                    && self.search.is_empty()
                    && self.desk.suggestion(direction).is_some()
            }
            Undo if self.desk.preview.is_some() => may_write && self.desk.workflow.is_some(),
            Undo => editable && !self.desk.undo.is_empty(),
            Redo => editable && !self.desk.redo.is_empty() && self.desk.preview.is_none(),

            MoreJobs | FewerJobs | ByOwner | ZoomIn => shown.is_some_and(|shown| shown.plan.first_error().is_none()),
            ZoomOut | Earlier | Later => shown.is_some() && self.timeline.is_zoomed(),
            PlanOrRun => self.session().is_some(),

            OpenWorkflow => self.library.selected().is_some(),
            DeleteWorkflow => may_write && self.library.selected().is_some(),
            FilterStatus => !self.library.is_empty(),

            PickDemo => self.demo.is_none(),
            DemoNext | DemoTakeOver => matches!(pace, Some(Pace::ByItself | Pace::ByKey)),
            DemoAuto => pace == Some(Pace::ByKey),
            DemoHold => pace == Some(Pace::ByItself),
            DemoGiveBack => pace == Some(Pace::TakenOver),
            _ => self.offers_for_run(action),
        }
    }

    fn offers_for_run(&self, action: Action) -> bool {
        use Action::*;
        let Some(shown) = self.shown() else { return false };
        let may_write = !self.read_only;
        let may_start = may_write && shown.plan.first_error().is_none();
        let may_go_real = may_start && self.demo.is_none();
        let Some(session) = self.session() else {
            return match action {
                // Offered for an invalid plan too, so that the key can say why it will not run.
                Play | Step => may_write,
                Fail | PickFault => may_start,
                RunForReal => may_go_real,
                PickRun => self.desk.current_run.is_some(),
                _ => false,
            };
        };
        let (run, past, playing) = (session.run(), session.is_in_past(), session.is_playing());
        let simulated = run.mode() == Mode::Simulated;
        // Changing a simulation in the past forks it; the past of real work is only there to be read.
        let steerable = may_write && !run.has_ended() && (simulated || !past);
        let task = shown.in_run(shown.selected).map(|(_, task)| task);
        let progress = task.map(|task| run.task(task).progress);
        let stuck = || session.recovery(task).filter(|_| steerable);
        let held = matches!(session.status(), Status::Failed | Status::Waiting);
        let going = !matches!(run.phase(), Phase::RollingBack { .. } | Phase::Cancelling);
        match action {
            Play => may_write && simulated && !playing && !past && !held,
            Replay => past && !playing,
            Pause => {
                playing
                    || steerable && !simulated && session.status() == Status::Running && *run.phase() == Phase::Going
            }
            Continue => {
                let has_work = stuck().is_none() || run.ready().next().is_some();
                steerable
                    && !simulated
                    && has_work
                    && (*run.phase() == Phase::Paused || session.status() == Status::Interrupted)
            }
            Step => past || may_write && simulated && !run.has_ended() && !held,
            NextLandmark => self.offers(Step),
            StepBack | PreviousLandmark | ToStart => session.position() > 0,
            ToPresent => past,
            Fork => may_write && simulated && past,
            Faster | Slower => simulated || past,
            Fail | PickFault => steerable && simulated && going,
            SimulateAgain => may_start,
            SaveScenario => simulated && session.position() > 0,
            RunForReal => may_go_real && (simulated || session.journal.run().has_ended()),
            Cancel => steerable && !past,
            Approve => steerable && progress == Some(Progress::Waiting(Need::Approval)),
            MarkFailed => {
                let reportable = run.mode() == Mode::Reported && task.is_some_and(|task| self.may_report(run, task));
                steerable && (reportable || progress == Some(Progress::Waiting(Need::Step)))
            }
            MarkDone => self.offers(MarkFailed) || going && stuck().is_some(),
            Choose(Pick::Retry) => stuck().is_some(),
            Choose(Pick::Skip) => stuck().is_some() || steerable && matches!(progress, Some(Progress::Waiting(_))),
            Choose(Pick::Alternative | Pick::Rollback) => going && stuck().is_some(),
            MendCommand => run.mode() == Mode::Real && stuck().is_some(),
            PickRollback => steerable && going && session.position() > 0,
            Rerun => {
                let begun = progress.is_some_and(|progress| progress != Progress::Pending);
                may_write && begun && going && (simulated || !past) && *run.phase() != Phase::Cancelled
            }
            Checkpoints => !run.checkpoints().is_empty(),
            Output => !simulated && task.is_some_and(|task| !run.task(task).attempts.is_empty()),
            PickRun => true,
            _ => false,
        }
    }

    fn may_report(&self, run: &crate::run::Run, task: crate::plan::TaskIx) -> bool {
        match run.task(task).progress {
            Progress::Running => true,
            Progress::Pending => run.obstacle(task).is_none(),
            _ => false,
        }
    }
}
