//! The one table of keys, made of the groups that each part defines. It feeds dispatch, the footer, the help and the
//! command palette.

mod command;

pub use command::{Command, Keys};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Action;
use super::workspace::Workspace;
use super::{commands, demo, views};

/// Of the bindings of one key, the first that is offered is taken.
pub const TABLE: [&KeyGroup; 13] = [
    &commands::MODEL_KEYS,
    &views::WRITING_KEYS,
    &demo::KEYS,
    &views::MONITOR_KEYS,
    &views::LIBRARY_KEYS,
    &commands::DATE_KEYS,
    &commands::RUN_KEYS,
    &commands::EDIT_KEYS,
    &views::GRAPH_KEYS,
    &views::TIMELINE_KEYS,
    &commands::ARRANGE_KEYS,
    &commands::BROWSE_KEYS,
    &commands::GLOBAL_KEYS,
];

pub struct KeyGroup {
    /// Its heading in the help.
    pub title: &'static str,
    pub applies: fn(&Workspace) -> bool,
    pub bindings: &'static [Binding],
}

#[derive(Clone, Copy)]
pub enum Trigger {
    Command(Command),
    /// The editor's keys are fixed: names as [`name_of`] gives them, separated by spaces.
    Keys(&'static str),
}

pub struct Binding {
    pub trigger: Trigger,
    pub action: Action,
    pub help: &'static str,
    /// Its word in the footer, and how early it gets a place there.
    pub hint: Option<(u8, &'static str)>,
    /// Its letter and its words in the selection's menu.
    pub menu: Option<(char, &'static str)>,
}

impl Binding {
    /// While the editor has the keys, a command keeps only those that type nothing.
    pub fn keys(&self, is_typing: bool) -> Vec<&'static str> {
        let types_nothing = |key: &&str| key.starts_with("ctrl-") || key.len() > 1 && key.starts_with('f');
        match self.trigger {
            Trigger::Keys(keys) => keys.split(' ').collect(),
            Trigger::Command(command) => {
                command.keys().iter().map(String::as_str).filter(|key| !is_typing || types_nothing(key)).collect()
            }
        }
    }

    pub const fn hint(mut self, rank: u8, word: &'static str) -> Self {
        self.hint = Some((rank, word));
        self
    }

    pub const fn menu(mut self, letter: char, words: &'static str) -> Self {
        self.menu = Some((letter, words));
        self
    }
}

pub const fn bind(command: Command, action: Action, help: &'static str) -> Binding {
    Binding { trigger: Trigger::Command(command), action, help, hint: None, menu: None }
}

pub const fn key(keys: &'static str, action: Action, help: &'static str) -> Binding {
    Binding { trigger: Trigger::Keys(keys), action, help, hint: None, menu: None }
}

/// A key as a person writes it in their settings, spelled as [`name_of`] would. `None` if there is no such key.
pub fn parse(written: &str) -> Option<String> {
    use KeyCode::*;
    let held = [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT), ("shift-", KeyModifiers::SHIFT)];
    let (mut rest, mut modifiers) = (written, KeyModifiers::NONE);
    while let Some((prefix, modifier)) = held.iter().find(|(prefix, _)| rest.to_ascii_lowercase().starts_with(prefix)) {
        (rest, modifiers) = (&rest[prefix.len()..], modifiers | *modifier);
    }
    let named = [Enter, Esc, Tab, Left, Right, Up, Down, PageUp, PageDown, Home, End, Delete, Backspace, Char(' ')];
    let is_called =
        |code: &KeyCode| [name_of((*code).into()), code.to_string()].iter().any(|name| name.eq_ignore_ascii_case(rest));
    let letter = || match (rest.parse::<char>().ok()?, modifiers) {
        (letter, KeyModifiers::SHIFT) => letter.is_ascii_alphabetic().then(|| Char(letter.to_ascii_uppercase())),
        (letter, KeyModifiers::CONTROL) => Some(Char(letter.to_ascii_lowercase())),
        (letter, _) => Some(Char(letter)),
    };
    let code = named.into_iter().chain((1..=12).map(F)).find(is_called).or_else(letter)?;
    Some(name_of(KeyEvent::new(code, modifiers)))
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
