//! The bottom row: the most useful of the keys that work now.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::tui::action::{Action, AppAction};
use crate::tui::keymap::Reachable;
use crate::tui::screen::{Canvas, Target};
use crate::tui::widgets::{hint, line, plain, put};
use crate::tui::workspace::Workspace;

/// More than this is not read.
const MOST_HINTS: usize = 9;

pub fn draw(ws: &Workspace, reachable: &[Reachable], area: Rect, canvas: &mut Canvas) {
    let mut footer = line([plain(" ")]);
    if let Some(overlay) = &ws.focus.overlay {
        footer.extend(overlay.hints().iter().flat_map(|(key, does)| hint(key, does)));
        return put(&footer, area, 0, canvas.buf);
    }
    let help = reachable.iter().find(|found| found.binding.action == Action::App(AppAction::Help));
    let help = line(hint(help.map_or("", |help| help.keys[0]), if help.is_some() { "help" } else { "" }));
    let mut shown = 0;
    let mut hints: Vec<_> = reachable
        .iter()
        .filter_map(|Reachable { binding, keys, .. }| Some((binding.hint?, keys[0], binding.action)))
        .collect();
    hints.retain(|(.., action)| {
        !ws.focus.is_narrated || matches!(action, Action::Demo(_) | Action::App(AppAction::Quit | AppAction::NextView))
    });
    hints.sort_by_key(|((rank, _), ..)| *rank);
    for ((_, word), key, action) in hints {
        let word = match action {
            Action::Write(action) => action.footer_word(ws).unwrap_or(word),
            Action::Run(action) => action.footer_word(ws).unwrap_or(word),
            Action::Edit(action) => action.footer_word(ws).unwrap_or(word),
            Action::Date(action) => action.footer_word(ws).unwrap_or(word),
            _ => word,
        };
        let (start, width) = (footer.width(), key.width() + word.width() + 3);
        if !word.is_empty() && shown < MOST_HINTS && start + width + help.width() <= usize::from(area.width) + 1 {
            footer.extend(hint(key, word));
            shown += 1;
            canvas
                .targets
                .push((Rect { x: area.x + start as u16, width: width as u16, ..area }, Target::Action(action)));
        }
    }
    put(&footer, area, 0, canvas.buf);
    let corner = Rect { x: area.right() + 1 - help.width() as u16, width: help.width() as u16 - 1, ..area };
    canvas.buf.set_line(corner.x, corner.y, &help, corner.width);
    canvas.targets.push((corner, Target::Action(Action::App(AppAction::Help))));
}
