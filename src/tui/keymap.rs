//! Which commands do something right now. Only those are dispatched, or shown in the footer, the menu, the help and
//! the palette.

use std::collections::HashSet;

use super::action::{Action, AppAction};
use super::app::App;
use super::commands::BrowseAction;
use super::graph::GraphAction;
use super::keys::{Binding, Command, KeyGroup, TABLE, Trigger};
use super::overlay::{Menu, MenuItem, Page, Paragraph};
use super::theme;
use super::widgets::{muted, plain, span};
use super::workspace::{Message, Workspace};
use crate::text;

const KEYS_WIDTH: u16 = 18;
const EDITOR_KEYS: &str = "Arrows, home, end, ctrl-w, ctrl-k and the other usual keys edit the text; shift selects.";

/// A binding that works now, with the keys that no more specific one has taken.
pub struct Reachable {
    pub group: &'static KeyGroup,
    pub binding: &'static Binding,
    pub keys: Vec<&'static str>,
}

/// The bindings of the groups that apply, most specific first.
fn in_force(ws: &Workspace) -> impl Iterator<Item = (&'static KeyGroup, &'static Binding)> {
    let groups = TABLE.into_iter().filter(|group| (group.applies)(ws));
    groups.flat_map(|group| group.bindings.iter().map(move |binding| (group, binding)))
}

fn bound_to(ws: &Workspace, key: &str) -> impl Iterator<Item = &'static Binding> {
    in_force(ws).map(|(_, binding)| binding).filter(move |binding| binding.keys(ws.focus.typing).contains(&key))
}

pub fn action_for(app: &App, key: &str) -> Option<Action> {
    bound_to(&app.workspace, key).map(|binding| binding.action).find(|&action| app.offers(action))
}

pub fn reachable(app: &App) -> Vec<Reachable> {
    let mut taken = HashSet::new();
    let own_keys = |(group, binding): (_, &'static Binding)| {
        let mut keys = binding.keys(app.workspace.focus.typing);
        keys.retain(|key| !taken.contains(key));
        (!keys.is_empty() && app.offers(binding.action)).then(|| {
            taken.extend(keys.iter().copied());
            Reachable { group, binding, keys }
        })
    };
    in_force(&app.workspace).filter_map(own_keys).collect()
}

/// For a key that belongs here but does nothing now: why, or at least what it would do.
pub fn why_not(ws: &Workspace, key: &str) -> Option<String> {
    let binding = bound_to(ws, key).next().filter(|binding| {
        !matches!(binding.trigger, Trigger::Command(Command::Back | Command::Left | Command::Right))
    })?;
    let own_reason = match binding.action {
        Action::Edit(action) => action.why_not(),
        Action::Run(action) => action.why_not(ws),
        Action::Date(action) => action.why_not(ws),
        _ => None,
    };
    let reason = match ws.session() {
        _ if !ws.may_write() => " (this screen is read-only)".into(),
        Some(session) if session.is_in_past() => {
            format!(" (this is the past: {} returns to the present)", Command::Back)
        }
        Some(session) if session.run().has_ended() => " (the run has ended)".into(),
        Some(session) if session.needs_person().is_some() => {
            format!(" (a task waits for you: {} answers it)", Command::Respond)
        }
        _ => String::new(),
    };
    Some(own_reason.unwrap_or_else(|| format!("Not now: {}{reason}", binding.help)))
}

fn key_of(app: &App, binding: &Binding) -> &'static str {
    let key = binding.keys(app.workspace.focus.typing).into_iter().next();
    key.filter(|key| action_for(app, key) == Some(binding.action)).unwrap_or_default()
}

/// What can be done to the selection.
pub fn menu(app: &App) -> Menu {
    let mut letters = HashSet::new();
    let item = |(_, binding): (_, &Binding)| {
        let (letter, words) =
            binding.menu.filter(|(letter, _)| app.offers(binding.action) && letters.insert(*letter))?;
        let key = Some(key_of(app, binding)).filter(|key| !key.is_empty()).map(|key| format!("key {key}"));
        Some(MenuItem::sending(words, Message::Perform(binding.action)).key(letter).detail(key.unwrap_or_default()))
    };
    let ws = &app.workspace;
    Menu::new(app.views.get(ws.focus.view, ws).selection_in_words(ws), in_force(ws).filter_map(item))
}

pub fn palette(app: &App) -> Menu {
    let mut listed = vec![Action::App(AppAction::Palette)];
    let mut items = Vec::new();
    for (_, binding @ &Binding { action, .. }) in in_force(&app.workspace) {
        let is_motion = matches!(
            action,
            Action::Browse(BrowseAction::Move(_)) | Action::Graph(GraphAction::Move(_) | GraphAction::Pan(_))
        );
        if !is_motion && !listed.contains(&action) && app.offers(action) {
            let name = if let Trigger::Command(command) = binding.trigger { command.name() } else { "" };
            let item = MenuItem::sending(binding.help, Message::Perform(action));
            items.push(item.named(name).detail(format!("{name} {:>5}", key_of(app, binding))));
            listed.push(action);
        }
    }
    Menu::new("Commands", items)
}

pub fn help(app: &App) -> Page {
    let mut paragraphs = Vec::new();
    for group in reachable(app).chunk_by(|a, b| a.group.title == b.group.title) {
        paragraphs.extend(Paragraph::heading(group[0].group.title));
        paragraphs.extend(group.iter().map(|Reachable { binding, keys, .. }| {
            let keys = text::fit(&keys[..keys.len().min(2)].join(" "), KEYS_WIDTH.into());
            Paragraph::new(KEYS_WIDTH, [span(keys, theme::accent()), plain(binding.help)])
        }));
    }
    let note = match app.workspace.focus.typing {
        true => EDITOR_KEYS.into(),
        false => format!(
            "{} lists what can be done to the selection, and {} every command. These keys are shortcuts:",
            Command::Menu,
            Command::Palette
        ),
    };
    Page::new("Keys", [Paragraph::new(0, [muted(note)])].into_iter().chain(paragraphs))
}
