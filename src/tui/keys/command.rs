//! The commands by name, and the keys that each has. A key belongs to one command, so it means one thing everywhere.

use std::collections::HashMap;
use std::fmt;

use strum::IntoEnumIterator;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
#[rustfmt::skip]
pub enum Command {
    // Moving about.
    Up, Down, Left, Right, PageUp, PageDown, First, Last, PanUp, PanDown, PanLeft, PanRight,
    Open, Menu, Back, Search, NextMatch, PreviousMatch, Filter,
    Plan, Graph, Timeline, Run, Monitor, Library, NextView, PreviousView,
    Palette, Help, Demos, Motion, Suspend, Quit,
    // What is shown.
    Mark, Fold, FoldAll, Arrange, ZoomIn, ZoomOut, Lanes, Focus, CriticalOnly, NextCritical, PreviousCritical,
    MoreJobs, FewerJobs, PlanOrRun, Person, Issues,
    // The plan.
    New, Write, Edit, Add, Rename, Split, Merge, Delete, Link, Unlink, Questions, Guesses, DropImplied, AsText,
    SuggestEast, SuggestSouth, SuggestWest, SuggestNorth, Undo, Redo, PlanFile, Copy, Export, ModelPlan, BreakDown, Ask,
    // Dates and progress.
    Done, Progress, Forecast, WhatIf, Calendar, Update, PinEarlier, PinLater,
    // Runs.
    Play, Step, StepBack, NextLandmark, PreviousLandmark, Start, Present, Fork, Faster, Slower, Fail, Faults,
    Simulate, SaveScenario, RunForReal, Pace, Cancel, Runs, Checkpoints, Output, Rerun, ResumeDemo,
    Respond, Retry, Alternative, Skip, RollBack, RollBackTo, Mend, Failed, Stop, Restart, Foreground,
}

impl Command {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Names as [`super::name_of`] gives them, separated by spaces.
    #[rustfmt::skip]
    fn default_keys(self) -> &'static str {
        use Command::*;
        match self {
            Up => "↑ k", Down => "↓ j", Left => "← h", Right => "→ l",
            PageUp => "pgup ctrl-u", PageDown => "pgdn ctrl-d", First => "g home", Last => "G end",
            PanUp => "shift-↑", PanDown => "shift-↓", PanLeft => "shift-←", PanRight => "shift-→",
            Open => "enter", Menu => "m", Back => "esc", Search => "/", NextMatch => "n", PreviousMatch => "N",
            Plan => "1", Graph => "2", Timeline => "3", Run => "4", Monitor => "5", Library => "6 f3",
            NextView => "tab", PreviousView => "shift-tab",
            Palette => ":", Help => "? f1", Demos => "f2", Suspend => "ctrl-z", Quit => "q ctrl-c",
            Mark => "x", Fold => "z", FoldAll => "Z", Arrange => "v", ZoomIn => "+ =", ZoomOut => "-",
            NextCritical => "}", PreviousCritical => "{", MoreJobs => "J", FewerJobs => "K", Person => "@",
            New => "ctrl-n", Write => "i", Edit => "e", Add => "a", Delete => "delete", Questions => "Q",
            Undo => "u", Redo => "ctrl-r",
            Done => "d", Progress => "p", Forecast => "%", WhatIf => "t", Calendar => "c", Update => "Y",
            Play => "space", Step => ".", StepBack => ",", NextLandmark => "]", PreviousLandmark => "[",
            Faster => ">", Slower => "<", Fail => "f", RunForReal => "R", Output => "o", Respond => "r",
            ResumeDemo => "D",
            _ => "",
        }
    }

    /// The first is the one that hints show.
    pub fn keys(self) -> &'static [String] {
        crate::tui::settings::current().keys.0.get(&self).map_or(&[], Vec::as_slice)
    }
}

/// What to type for it: its key, or else its name in the palette.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.keys().first(), Self::Palette.keys().first()) {
            (Some(key), _) => f.pad(key),
            (None, palette) => f.pad(&format!("{}{}", palette.map_or("", String::as_str), self.name())),
        }
    }
}

pub struct Keys(HashMap<Command, Vec<String>>);

impl Keys {
    /// The chosen keys take the place of those commands' own, and are taken from any other command.
    pub fn with(mut chosen: HashMap<Command, Vec<String>>) -> Self {
        let taken: Vec<String> = chosen.values().flatten().cloned().collect();
        for command in Command::iter() {
            let usual = command.default_keys().split_whitespace().map(String::from);
            chosen.entry(command).or_insert_with(|| usual.filter(|key| !taken.contains(key)).collect());
        }
        Self(chosen)
    }

    /// A key that two commands have.
    pub fn clash(&self) -> Option<(&str, Command, Command)> {
        let mut owners = HashMap::new();
        let mut all = Command::iter().flat_map(|command| self.0[&command].iter().map(move |key| (key, command)));
        all.find_map(|(key, command)| {
            Some((key.as_str(), owners.insert(key, command).filter(|&other| other != command)?, command))
        })
    }
}
