//! What a person can do in the interface.

use super::commands::{ArrangeAction, BrowseAction, DateAction, EditAction, ReadAction, RunAction};
use super::demo::DemoAction;
use super::graph::GraphAction;
use super::views::{LibraryAction, TimelineAction, WriteAction};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum View {
    Plan,
    Graph,
    Timeline,
    Run,
    Monitor,
    Library,
}

impl View {
    pub const ALL: [Self; 6] = [Self::Plan, Self::Graph, Self::Timeline, Self::Run, Self::Monitor, Self::Library];

    /// The others list runs or workflows.
    pub fn shows_open_plan(self) -> bool {
        !matches!(self, Self::Monitor | Self::Library)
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

    pub fn of_wheel(rows: i32) -> Self {
        if rows < 0 { Self::Up } else { Self::Down }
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

/// Each kind is offered and performed by the part that defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    App(AppAction),
    Browse(BrowseAction),
    Arrange(ArrangeAction),
    Read(ReadAction),
    Edit(EditAction),
    Run(RunAction),
    Date(DateAction),
    Write(WriteAction),
    Graph(GraphAction),
    Timeline(TimelineAction),
    /// The one that is selected in the Monitor.
    OpenRun,
    Library(LibraryAction),
    Demo(DemoAction),
}

/// What concerns the interface as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AppAction {
    Show(View),
    NextView,
    PreviousView,
    PickDemo,
    Menu,
    ToggleMotion,
    Palette,
    Help,
    Suspend,
    Quit,
}
