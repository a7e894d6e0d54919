//! What a person can do in the interface.

use super::graph::GraphAction;
use crate::plan::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Plan,
    Graph,
    Timeline,
    Run,
    Library,
}

impl View {
    pub const ALL: [Self; 5] = [Self::Plan, Self::Graph, Self::Timeline, Self::Run, Self::Library];

    pub fn title(self) -> &'static str {
        ["Plan", "Graph", "Timeline", "Run", "Library"][self as usize]
    }

    pub fn after(self, steps: usize) -> Self {
        Self::ALL[(self as usize + steps) % Self::ALL.len()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    First,
    Last,
}

impl Motion {
    /// Where it leads from `place`, among places up to `last`.
    pub fn from(self, place: usize, last: usize, page: usize) -> usize {
        match self {
            Self::Up => place.saturating_sub(1),
            Self::Down => place + 1,
            Self::PageUp => place.saturating_sub(page),
            Self::PageDown => place + page,
            Self::First => 0,
            Self::Last => last,
        }
        .min(last)
    }

    /// For whatever scrolls inside an overlay.
    pub fn of_key(name: &str) -> Option<Self> {
        Some(match name {
            "↑" | "k" => Self::Up,
            "↓" | "j" => Self::Down,
            "pgup" | "ctrl-u" => Self::PageUp,
            "pgdn" | "ctrl-d" | "space" => Self::PageDown,
            "home" | "g" => Self::First,
            "end" | "G" => Self::Last,
            _ => return None,
        })
    }
}

/// A resume option, before its details are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Retry,
    Alternative,
    Skip,
    Rollback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    // Writing
    StartTyping,
    StopTyping,
    NewIntention,
    Store,
    NextItem,
    NewLine,
    UndoText,
    RedoText,
    NextExample,
    PreviousExample,
    UseExample,
    OlderIntention,
    NewerIntention,
    PickIntention,
    // Moving about
    Show(View),
    NextView,
    PreviousView,
    Move(Motion),
    Graph(GraphAction),
    Search,
    NextMatch,
    PreviousMatch,
    Back,
    Details,
    Issues,
    Palette,
    Help,
    Suspend,
    Quit,
    // Editing
    EditTask,
    AddTask,
    Rename,
    Split,
    PlanWithModel,
    BreakDown,
    CancelAsking,
    Merge,
    DeleteTask,
    Link,
    Unlink,
    DropImplied,
    AsText,
    Accept(Direction),
    Undo,
    Redo,
    ExternalEditor,
    CopyChecklist,
    Export,
    // The timeline
    MoreJobs,
    FewerJobs,
    ByOwner,
    ZoomIn,
    ZoomOut,
    Earlier,
    Later,
    PlanOrRun,
    // Rehearsing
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
    // Steering
    RunForReal,
    Continue,
    Cancel,
    Approve,
    MarkDone,
    MarkFailed,
    Choose(Pick),
    MendCommand,
    PickRollback,
    Rerun,
    Checkpoints,
    Output,
    PickRun,
    // The library
    OpenWorkflow,
    FilterStatus,
    DeleteWorkflow,
    // Demos
    PickDemo,
    DemoNext,
    DemoAuto,
    DemoHold,
    DemoTakeOver,
    DemoGiveBack,
}
