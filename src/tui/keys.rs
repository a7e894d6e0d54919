//! The one table of keys. It feeds dispatch, the footer, the help and the command palette.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::{Action, Action as A, Motion, Pick, View};
use super::graph::{GraphAction as G, Heading};
use crate::plan::Direction;

/// Where a key applies. Where two scopes have the same key, the earlier one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Asking,
    Typing,
    Demo,
    Recovery,
    Library,
    Graph,
    Timeline,
    RunView,
    Running,
    Editing,
    Browsing,
    Always,
}

impl Scope {
    pub fn title(self) -> &'static str {
        match self {
            Self::Asking => "Waiting for the model",
            Self::Typing => "Writing",
            Self::Demo => "Demo",
            Self::Recovery => "Recovery",
            Self::Library => "Library",
            Self::Graph => "Graph",
            Self::Timeline => "Timeline",
            Self::RunView => "This run",
            Self::Running => "Rehearsing and running",
            Self::Editing => "Editing the plan",
            Self::Browsing => "Moving about",
            Self::Always => "Anywhere",
        }
    }
}

pub struct Binding {
    /// Names as [`name_of`] gives them, separated by spaces. The first is the one that the footer shows.
    pub keys: &'static str,
    pub action: Action,
    pub help: &'static str,
    /// Its word in the footer, and how early it gets a place there; `None` keeps it to the help.
    pub hint: Option<(u8, &'static str)>,
}

impl Binding {
    pub fn first_key(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }

    const fn hint(mut self, rank: u8, word: &'static str) -> Self {
        self.hint = Some((rank, word));
        self
    }
}

const fn key(keys: &'static str, action: Action, help: &'static str) -> Binding {
    Binding { keys, action, help, hint: None }
}

#[rustfmt::skip]
pub const TABLE: &[(Scope, &[Binding])] = &[
    (Scope::Asking, &[
        key("esc", A::CancelAsking, "Stop waiting for the model").hint(0, "cancel"),
    ]),
    (Scope::Typing, &[
        key("enter", A::UseExample, "Use this example").hint(0, "use it"),
        key("enter", A::NextItem, "Start the next item; on an empty item, store the plan").hint(0, "next item"),
        key("enter ctrl-s", A::Store, "Store the plan").hint(0, "store the plan"),
        key("↓", A::NextExample, "Pick an example").hint(1, "examples"),
        key("↑", A::PreviousExample, "Go back up"),
        key("↑", A::OlderIntention, "Recall an earlier intention").hint(4, "earlier"),
        key("↓", A::NewerIntention, "Recall a later intention"),
        key("ctrl-p", A::PickIntention, "Search earlier intentions"),
        key("ctrl-j alt-enter shift-enter", A::NewLine, "Start a new line").hint(2, "new line"),
        key("ctrl-u ctrl-7", A::UndoText, "Undo typing").hint(5, "undo"),
        key("ctrl-r", A::RedoText, "Redo typing"),
        key("ctrl-g alt-m", A::PlanWithModel, "Plan the intention with a model"),
        key("esc tab", A::StopTyping, "Leave the editor and browse").hint(3, "browse"),
    ]),
    (Scope::Demo, &[
        key("enter →", A::DemoNext, "Go on to the next caption").hint(0, "next"),
        key("space", A::DemoAuto, "Let the demo play by itself").hint(0, "play by itself"),
        key("space", A::DemoHold, "Hold the demo").hint(0, "hold"),
        key("esc", A::DemoTakeOver, "Take over from the demo").hint(0, "take over"),
        key("D", A::DemoGiveBack, "Let the demo go on").hint(2, "back to the demo"),
    ]),
    (Scope::Recovery, &[
        key("r", A::Choose(Pick::Retry), "Retry the same way").hint(0, "retry"),
        key("a", A::Choose(Pick::Alternative), "Retry with the alternative").hint(0, "alternative"),
        key("s", A::Choose(Pick::Skip), "Skip and continue").hint(0, "skip"),
        key("b", A::Choose(Pick::Rollback), "Roll back to the checkpoint on offer").hint(0, "roll back"),
        key("d", A::MarkDone, "Say that the task is done").hint(0, "done"),
        key("m", A::MendCommand, "Mend the command and retry").hint(1, "mend command"),
    ]),
    (Scope::Library, &[
        key("enter", A::OpenWorkflow, "Open the workflow where it was left").hint(0, "open"),
        key("f", A::FilterStatus, "Filter by status").hint(2, "filter"),
        key("d delete", A::DeleteWorkflow, "Delete the workflow").hint(3, "delete"),
    ]),
    (Scope::Graph, &[
        key("← h", A::Graph(G::Move(Heading::Left)), "Move left"),
        key("→ l", A::Graph(G::Move(Heading::Right)), "Move right"),
        key("↑ k", A::Graph(G::Move(Heading::Up)), "Move up"),
        key("↓ j", A::Graph(G::Move(Heading::Down)), "Move down"),
        key("}", A::Graph(G::NextCritical), "Next task on the critical path").hint(3, "along critical"),
        key("{", A::Graph(G::PreviousCritical), "Previous task on the critical path"),
        key("v", A::Graph(G::ToggleLanes), "Switch between boxes and lanes").hint(3, "lanes/boxes"),
        key("!", A::Graph(G::ToggleCriticalOnly), "Show the critical path only").hint(6, "critical only"),
        key("w", A::Graph(G::ToggleFocus), "Focus on the task's neighbourhood").hint(4, "focus"),
        key("z", A::Graph(G::ToggleFold), "Fold or unfold the task's stage").hint(6, "fold"),
        key("shift-←", A::Graph(G::Pan(Heading::Left)), "Pan left"),
        key("shift-→", A::Graph(G::Pan(Heading::Right)), "Pan right"),
        key("shift-↑", A::Graph(G::Pan(Heading::Up)), "Pan up"),
        key("shift-↓", A::Graph(G::Pan(Heading::Down)), "Pan down"),
    ]),
    (Scope::Timeline, &[
        key("J", A::MoreJobs, "Try one more job at a time").hint(1, "jobs"),
        key("K", A::FewerJobs, "Try one job fewer"),
        key("w", A::ByOwner, "Group by owner, or by stage").hint(2, "who does what"),
        key("z", A::ZoomIn, "Zoom in").hint(3, "zoom"),
        key("Z", A::ZoomOut, "Zoom out"),
        key("← h", A::Earlier, "Pan to earlier"),
        key("→ l", A::Later, "Pan to later"),
        key("v", A::PlanOrRun, "Switch between the plan and the run").hint(5, "plan/run"),
    ]),
    (Scope::RunView, &[
        key("→ l", A::Step, "Step one event forward"),
        key("← h", A::StepBack, "Step one event back"),
        key("B", A::PickRollback, "Roll back to any checkpoint"),
    ]),
    (Scope::Running, &[
        key("space", A::Play, "Play the simulation").hint(1, "simulate"),
        key("space", A::Replay, "Play the history from here").hint(1, "replay"),
        key("space", A::Pause, "Pause").hint(1, "pause"),
        key("space", A::Continue, "Continue the run").hint(1, "continue"),
        key(".", A::Step, "Step one event forward").hint(2, "step"),
        key(",", A::StepBack, "Step one event back").hint(4, "back"),
        key("]", A::NextLandmark, "Jump to the next checkpoint or failure"),
        key("[", A::PreviousLandmark, "Jump to the previous checkpoint or failure"),
        key("<", A::ToStart, "Jump to the start of the run"),
        key(">", A::ToPresent, "Return to the present").hint(1, "present"),
        key("Y", A::Fork, "Fork the simulation from this event").hint(2, "fork"),
        key("+ =", A::Faster, "Play faster").hint(7, "faster"),
        key("-", A::Slower, "Play slower"),
        key("f", A::Fail, "Make the task fail, or clear its fault").hint(2, "fail"),
        key("F", A::PickFault, "Script a fault, or draw faults from a seed"),
        key("p", A::Approve, "Approve the task").hint(0, "approve"),
        key("f", A::MarkFailed, "Say that the task failed").hint(1, "failed"),
        key("t", A::Rerun, "Rerun the task with what depends on it"),
        key("c", A::Checkpoints, "Open a checkpoint").hint(3, "checkpoints"),
        key("o", A::Output, "Read the task's output").hint(3, "output"),
        key("A", A::SimulateAgain, "Start a new simulation"),
        key("R", A::RunForReal, "Run for real, after showing the commands").hint(8, "run for real"),
        key("C", A::Cancel, "Cancel the run").hint(8, "cancel"),
        key("H", A::PickRun, "Open another run of this workflow"),
        key("P", A::SaveScenario, "Save this rehearsal as a scenario file"),
    ]),
    (Scope::Editing, &[
        key("a", A::AddTask, "Add a task after this one").hint(6, "add"),
        key("r", A::Rename, "Rename the task"),
        key("s", A::Split, "Split the task"),
        key("b", A::BreakDown, "Break the task down with a model"),
        key("M", A::PlanWithModel, "Plan the whole intention with a model"),
        key("m", A::Merge, "Merge another task into it"),
        key("d delete", A::DeleteTask, "Delete the task"),
        key("L", A::Link, "Link it with another task").hint(7, "link"),
        key("U", A::Unlink, "Remove one of its links"),
        key("X", A::DropImplied, "Remove the implied tasks").hint(2, "drop implied"),
        key("T", A::AsText, "Write the tasks into the editor as text").hint(2, "as text"),
        key("E", A::Accept(Direction::East), "Accept the suggestion for EAST"),
        key("S", A::Accept(Direction::South), "Accept the suggestion for SOUTH"),
        key("W", A::Accept(Direction::West), "Accept the suggestion for WEST"),
        key("N", A::Accept(Direction::North), "Accept the suggestion for NORTH"),
    ]),
    (Scope::Browsing, &[
        key("↓ j", A::Move(Motion::Down), "Move down"),
        key("↑ k", A::Move(Motion::Up), "Move up"),
        key("pgdn ctrl-d", A::Move(Motion::PageDown), "Move down a page"),
        key("pgup ctrl-u", A::Move(Motion::PageUp), "Move up a page"),
        key("g home", A::Move(Motion::First), "Go to the first"),
        key("G end", A::Move(Motion::Last), "Go to the last"),
        key("enter", A::Details, "Read all about the task").hint(5, "details"),
        key("e", A::EditTask, "Edit the task: direction, estimate, owner, command, recovery, links").hint(3, "edit"),
        key("u", A::Undo, "Undo the last change to the plan").hint(4, "undo"),
        key("ctrl-r", A::Redo, "Redo it"),
        key("V", A::ExternalEditor, "Open the plan in $EDITOR"),
        key("I", A::Issues, "Read the plan's issues, scores and notes"),
        key("y", A::CopyChecklist, "Copy the plan as a Markdown checklist").hint(8, "copy"),
        key("x", A::Export, "Export the plan"),
        key("i", A::StartTyping, "Edit the intention").hint(4, "write"),
        key("/", A::Search, "Search").hint(5, "search"),
        key("n", A::NextMatch, "Go to the next match").hint(1, "next match"),
        key("N", A::PreviousMatch, "Go to the previous match"),
        key("esc", A::Back, "Clear the search, or return to the present"),
        key("1", A::Show(View::Plan), "Show the plan"),
        key("2", A::Show(View::Graph), "Show the graph"),
        key("3", A::Show(View::Timeline), "Show the timeline"),
        key("4", A::Show(View::Run), "Show the run"),
        key("5", A::Show(View::Library), "Show the library"),
        key("tab", A::NextView, "Show the next view"),
        key("shift-tab", A::PreviousView, "Show the previous view"),
        key(":", A::Palette, "Find a command by name").hint(9, "commands"),
        key("?", A::Help, "Show the keys"),
        key("q", A::Quit, "Quit; everything is kept").hint(9, "quit"),
    ]),
    (Scope::Always, &[
        key("ctrl-n", A::NewIntention, "Start a new intention").hint(6, "new"),
        key("f2", A::PickDemo, "Play a demo"),
        key("f3", A::Show(View::Library), "Show the library"),
        key("f1", A::Help, "Show the keys"),
        key("ctrl-z", A::Suspend, "Suspend to the shell"),
        key("ctrl-c", A::Quit, "Quit; everything is kept"),
    ]),
];

/// A key as the table and the help spell it: "a", "ctrl-r", "shift-←".
pub fn name_of(key: KeyEvent) -> String {
    let name = match key.code {
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(letter) => letter.to_string(),
        KeyCode::F(number) => format!("f{number}"),
        KeyCode::Enter => "enter".into(),
        KeyCode::Esc => "esc".into(),
        KeyCode::Tab | KeyCode::BackTab => "tab".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::PageUp => "pgup".into(),
        KeyCode::PageDown => "pgdn".into(),
        KeyCode::Home => "home".into(),
        KeyCode::End => "end".into(),
        KeyCode::Delete => "delete".into(),
        KeyCode::Backspace => "backspace".into(),
        _ => String::new(),
    };
    // A letter carries its own shift.
    let shift = key.code == KeyCode::BackTab
        || key.modifiers.contains(KeyModifiers::SHIFT) && !matches!(key.code, KeyCode::Char(_));
    let held = [
        (key.modifiers.contains(KeyModifiers::CONTROL), "ctrl-"),
        (key.modifiers.contains(KeyModifiers::ALT), "alt-"),
        (shift, "shift-"),
    ];
    held.into_iter().filter(|(held, _)| *held).map(|(_, prefix)| prefix).collect::<String>() + &name
}
