//! What the editor and the prompts share: a plain text area, and text that is safe to put in it.

use ratatui::layout::{Position, Rect};
use ratatui_textarea::{DataCursor, TextArea};

use super::theme;
use crate::text;

const UNDO_STEPS: usize = 5000;

/// Pasted or stored text as the editor holds it: plain line ends, and no terminal codes.
pub fn editable(text: &str) -> String {
    text::printable(&text.replace("\r\n", "\n").replace('\r', "\n")).into_owned()
}

/// A text area with none of the library's own decoration: the terminal draws the cursor.
pub fn plain_text_area() -> TextArea<'static> {
    let mut area = TextArea::default();
    area.set_cursor_line_style(theme::PLAIN);
    area.set_cursor_style(theme::PLAIN);
    area.set_selection_style(theme::SELECTED);
    area.set_placeholder_style(theme::muted());
    area.set_max_histories(UNDO_STEPS);
    area
}

/// The text area takes the half-width kana sound marks before the cursor for combining ones.
fn uncounted_cells(text_area: &TextArea, screen_row: usize) -> usize {
    let (DataCursor(row, column), DataCursor(_, first)) = (text_area.cursor(), text_area.screen_to_data(screen_row, 0));
    let before = text_area.lines().get(row).into_iter().flat_map(|line| line.chars().take(column).skip(first));
    before.filter(|letter| text::SOUND_MARKS.contains(letter)).count()
}

/// Where the terminal's cursor belongs, for a text area that was just drawn in `area`.
pub fn cursor_in(text_area: &TextArea, area: Rect) -> Position {
    let (cursor, (top, left)) = (text_area.screen_cursor(), text_area.scroll_offset());
    let offset = |place: usize, from: u16, room: u16| place.saturating_sub(from.into()).min(room.into()) as u16;
    Position::new(
        area.x + offset(cursor.col + uncounted_cells(text_area, cursor.row), left, area.width),
        area.y + offset(cursor.row, top, area.height.saturating_sub(1)),
    )
}
