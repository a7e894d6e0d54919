//! The one table of keys, made of the groups that each part defines. It feeds dispatch, the footer, the help and the
//! command palette.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Action;
use super::workspace::Workspace;
use super::{commands, demo, views};

/// Where two groups have the same key, the earlier one wins.
pub const TABLE: [&KeyGroup; 13] = [
    &commands::MODEL_KEYS,
    &views::WRITING_KEYS,
    &demo::KEYS,
    &commands::DATE_KEYS,
    &commands::RECOVERY_KEYS,
    &views::LIBRARY_KEYS,
    &views::GRAPH_KEYS,
    &views::TIMELINE_KEYS,
    &views::RUN_VIEW_KEYS,
    &commands::RUN_KEYS,
    &commands::EDIT_KEYS,
    &commands::BROWSE_KEYS,
    &commands::GLOBAL_KEYS,
];

pub struct KeyGroup {
    /// Its heading in the help.
    pub title: &'static str,
    pub applies: fn(&Workspace) -> bool,
    pub bindings: &'static [Binding],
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

    pub const fn hint(mut self, rank: u8, word: &'static str) -> Self {
        self.hint = Some((rank, word));
        self
    }
}

pub const fn key(keys: &'static str, action: Action, help: &'static str) -> Binding {
    Binding { keys, action, help, hint: None }
}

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
