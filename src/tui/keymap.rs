//! Which keys do something right now. Only those are dispatched, or shown in the footer, the help and the palette.

use std::collections::HashSet;

use super::action::{Action, AppAction};
use super::app::App;
use super::commands::BrowseAction;
use super::graph::GraphAction;
use super::keys::{Binding, KeyGroup, TABLE};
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
    in_force(ws).map(|(_, binding)| binding).filter(move |binding| binding.keys.split(' ').any(|name| name == key))
}

pub fn action_for(app: &App, key: &str) -> Option<Action> {
    bound_to(&app.workspace, key).map(|binding| binding.action).find(|&action| app.offers(action))
}

pub fn reachable(app: &App) -> Vec<Reachable> {
    let mut taken = HashSet::new();
    let own_keys = |(group, binding): (_, &'static Binding)| {
        let keys: Vec<&str> = binding.keys.split(' ').filter(|key| taken.insert(*key)).collect();
        (!keys.is_empty()).then_some(Reachable { group, binding, keys })
    };
    in_force(&app.workspace).filter(|(_, binding)| app.offers(binding.action)).filter_map(own_keys).collect()
}

/// For a key that belongs here but does nothing now: why, or at least what it would do.
pub fn why_not(ws: &Workspace, key: &str) -> Option<String> {
    // The keys for dates lie over others, which have the better reason wherever they apply too.
    let binding =
        bound_to(ws, key).min_by_key(|binding| matches!(binding.action, Action::Date(_))).filter(|_| key != "esc")?;
    let own_reason = match binding.action {
        Action::Edit(action) => action.why_not(),
        Action::Run(action) => action.why_not(ws),
        Action::Date(action) => action.why_not(ws),
        _ => None,
    };
    let reason = match ws.session() {
        _ if !ws.may_write() => " (this screen is read-only)",
        Some(session) if session.is_in_past() => " (this is the past: > returns to the present)",
        Some(session) if session.run().has_ended() => " (the run has ended: A starts a simulation)",
        Some(session) if session.needs_person().is_some() => " (a task waits for you in the Run view)",
        _ => "",
    };
    Some(own_reason.map_or_else(|| format!("Not now: {}{reason}", binding.help), Into::into))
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
            let key = Some(binding.first_key()).filter(|key| action_for(app, key) == Some(action));
            items.push(MenuItem::sending(binding.help, Message::Perform(action)).detail(key.unwrap_or_default()));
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
            Paragraph::new(KEYS_WIDTH, [span(keys, theme::ACCENT), plain(binding.help)])
        }));
    }
    let note =
        if app.workspace.focus.typing { EDITOR_KEYS } else { "Only keys that do something here and now are listed." };
    paragraphs.extend([Paragraph::default(), Paragraph::new(0, [muted(note)])]);
    Page::new("Keys", paragraphs.into_iter().skip(1))
}
