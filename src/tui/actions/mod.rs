//! What each action does. Nothing here draws.

mod browsing;
mod editing;
mod faults;
mod fields;
mod library;
mod model;
mod reading;
mod rehearsing;
mod sharing;
mod steering;
mod undoing;
mod watching;
mod writing;

pub use model::Asking;
pub use rehearsing::{SPEEDS, USUAL_SPEED};

use super::action::{Action, View};
use super::app::{App, TerminalEffect};
use super::demo::Pace;
use crate::service::Result;

impl App {
    pub fn perform_if_offered(&mut self, action: Action) -> Result<()> {
        if self.offers(action) { self.perform(action) } else { Ok(()) }
    }

    pub fn perform(&mut self, action: Action) -> Result<()> {
        use Action::*;
        let position = self.session().map_or(0, |session| session.position());
        match action {
            StartTyping => (self.view, self.typing) = (View::Plan, true),
            StopTyping => self.leave_editor(),
            NewIntention => self.new_intention()?,
            Store => self.store_intention()?,
            NextItem => self.type_text(&format!("\n{}", self.editor.next_marker().unwrap_or_default())),
            NewLine => self.type_text("\n"),
            UndoText => self.rewrite(|editor| editor.undo()),
            RedoText => self.rewrite(|editor| editor.redo()),
            OlderIntention => self.rewrite(|editor| editor.recall_older()),
            NewerIntention => self.rewrite(|editor| editor.recall_newer()),
            NextExample => self.next_example(),
            PreviousExample => self.editor.example = self.editor.example.and_then(|place| place.checked_sub(1)),
            UseExample => self.use_example(),
            PickIntention => self.pick_intention()?,

            Show(view) => self.show(view)?,
            NextView => self.show(self.view.after(1))?,
            PreviousView => self.show(self.view.after(View::ALL.len() - 1))?,
            Move(motion) => self.move_selection(motion),
            Graph(action) => self.act_on_graph(action),
            Search => self.start_search()?,
            NextMatch => self.go_to_match(1),
            PreviousMatch => self.go_to_match(-1),
            Back => self.back(),
            Details => self.read_details()?,
            Issues => self.read_issues()?,
            Palette => self.open_palette()?,
            Help => self.read_help()?,
            Suspend => self.errands.push(TerminalEffect::Suspend),
            Quit => self.errands.push(TerminalEffect::Quit),

            EditTask => self.pick_field()?,
            AddTask => self.add_task()?,
            Rename => self.rename()?,
            Split => self.split()?,
            PlanWithModel => self.plan_with_model()?,
            BreakDown => self.break_down()?,
            CancelAsking => self.cancel_asking(),
            Merge => self.merge()?,
            DeleteTask => self.delete_task()?,
            Link => self.link()?,
            Unlink => self.unlink()?,
            DropImplied => self.drop_implied()?,
            AsText => self.write_as_text(),
            Accept(direction) => self.accept_suggestion(direction)?,
            Undo => self.undo()?,
            Redo => self.redo()?,
            ExternalEditor => self.edit_plan_file()?,
            CopyChecklist => self.copy_checklist()?,
            Export => self.pick_export()?,

            MoreJobs => self.change_jobs(true)?,
            FewerJobs => self.change_jobs(false)?,
            ByOwner => self.timeline.by_owner ^= true,
            PlanOrRun => self.timeline.plan_only ^= true,
            ZoomIn => self.timeline.zoom(1),
            ZoomOut => self.timeline.zoom(-1),
            Earlier => self.timeline.pan(-1.0),
            Later => self.timeline.pan(1.0),

            Play | Replay => self.play()?,
            Pause => self.pause()?,
            Step => self.step()?,
            StepBack => self.travel(position.saturating_sub(1)),
            NextLandmark => self.next_landmark()?,
            PreviousLandmark => self.previous_landmark(),
            ToStart => self.travel(0),
            ToPresent => self.travel(usize::MAX),
            Fork => self.fork()?,
            Faster => self.set_speed(self.speed + 1),
            Slower => self.set_speed(self.speed.saturating_sub(1)),
            Fail => self.toggle_fault()?,
            PickFault => self.pick_fault()?,
            SimulateAgain => self.simulate_again()?,
            SaveScenario => self.save_scenario()?,

            RunForReal => self.run_for_real()?,
            Continue => self.resume(crate::run::Request::Continue)?,
            Cancel => self.cancel()?,
            Approve => self.approve()?,
            MarkDone => self.mark_done()?,
            MarkFailed => self.mark_failed()?,
            Choose(pick) => self.choose(pick)?,
            MendCommand => self.mend_command()?,
            PickRollback => self.pick_rollback()?,
            Rerun => self.rerun()?,
            Checkpoints => self.pick_checkpoint()?,
            Output => self.read_output()?,
            PickRun => self.pick_run()?,

            OpenWorkflow => self.open_selected()?,
            FilterStatus => self.pick_filter()?,
            DeleteWorkflow => self.delete_selected()?,

            PickDemo => self.pick_demo()?,
            DemoNext => self.next_caption()?,
            DemoAuto | DemoGiveBack => self.set_pace(Pace::ByItself),
            DemoHold => self.set_pace(Pace::ByKey),
            DemoTakeOver => self.set_pace(Pace::TakenOver),
        }
        Ok(())
    }
}
