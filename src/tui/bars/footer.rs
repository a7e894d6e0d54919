//! The bottom row: the most useful of the keys that work now.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::tui::action::{Action, AppAction};
use crate::tui::keymap::Reachable;
use crate::tui::screen::{Canvas, Target};
use crate::tui::widgets::{hint, line, plain, put};
use crate::tui::workspace::Workspace;

pub fn draw(ws: &Workspace, reachable: &[Reachable], area: Rect, canvas: &mut Canvas) {
    let mut footer = line([plain(" ")]);
    if let Some(overlay) = &ws.focus.overlay {
        footer.extend(overlay.hints().iter().flat_map(|(key, does)| hint(key, does)));
        return put(&footer, area, 0, canvas.buf);
    }
    let help = line(hint(if ws.focus.typing { "f1" } else { "?" }, "help"));
    let mut hints: Vec<_> = reachable
        .iter()
        .filter_map(|Reachable { binding, keys, .. }| Some((binding.hint?, keys[0], binding.action)))
        .collect();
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
        if !word.is_empty() && start + width + help.width() <= usize::from(area.width) + 1 {
            footer.extend(hint(key, word));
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
