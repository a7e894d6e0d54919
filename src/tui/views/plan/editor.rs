//! The intention editor: a text area that knows lists, history and the colour of each phrase.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};
use unicode_width::UnicodeWidthStr;

use crate::tui::text_field::{cursor_in, editable, plain_text_area};

pub struct Editor {
    area: TextArea<'static>,
    /// The lines joined, kept so that drawing does not join them again.
    text: String,
    touched: bool,
    /// Fingerprints of the texts before and after each [`Self::set`], which the text area takes as two steps.
    replacements: Vec<(u64, u64)>,
    /// Earlier intentions, newest first.
    history: Vec<String>,
    /// The place in the history that is shown, and the text that it replaced.
    recalled: Option<(usize, String)>,
    /// The highlighted example on the empty screen.
    pub example: Option<usize>,
    shown_in: Rect,
    /// Where the cursor was left, while the text area's own is elsewhere to scroll the text.
    parked_cursor: Option<DataCursor>,
}

fn fingerprint(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}

impl Editor {
    pub fn new(history: Vec<String>) -> Self {
        let mut area = plain_text_area();
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_placeholder_text("What do you want to get done? Type or paste it, as prose or as a list.");
        Self {
            area,
            text: String::new(),
            touched: false,
            replacements: Vec::new(),
            history,
            recalled: None,
            example: None,
            shown_in: Rect::ZERO,
            parked_cursor: None,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn is_touched(&self) -> bool {
        self.touched
    }

    pub fn history(&self) -> &[String] {
        &self.history
    }

    /// Makes a change, and says whether the text is now different.
    fn change(&mut self, change: impl FnOnce(&mut TextArea<'static>) -> bool) -> bool {
        self.restore_cursor();
        let changed = change(&mut self.area);
        if changed {
            self.text = self.area.lines().join("\n");
            (self.touched, self.recalled, self.example) = (true, None, None);
        }
        changed
    }

    pub fn key(&mut self, key: KeyEvent) -> bool {
        self.change(|area| area.input(key))
    }

    pub fn insert(&mut self, text: &str) -> bool {
        self.change(|area| area.insert_str(editable(text)))
    }

    /// Replaces the text, in a way that can be undone.
    pub fn set(&mut self, text: &str) {
        let before = (!self.is_empty()).then(|| fingerprint(&self.text));
        self.change(|area| area.clear() | area.insert_str(editable(text)));
        self.replacements.extend(before.map(|before| (before, fingerprint(&self.text))));
    }

    pub fn undo(&mut self) {
        let text = fingerprint(&self.text);
        self.undo_word();
        if self.is_empty() && self.replacements.iter().any(|&(_, after)| after == text) {
            self.change(TextArea::undo);
        }
    }

    fn undo_word(&mut self) {
        self.change(|area| {
            let mut undone = false;
            loop {
                let (before, DataCursor(row, column)) = (area.lines().len(), area.cursor());
                let length = |area: &TextArea| area.lines().get(row).map(|line| line.chars().count());
                let length_before = length(area);
                if !area.undo() {
                    return undone;
                }
                let one_typed = area.lines().len() == before && length(area).map(|length| length + 1) == length_before;
                if undone && !(one_typed && area.cursor() == DataCursor(row, column.saturating_sub(1))) {
                    return area.redo();
                }
                undone = true;
                let DataCursor(row, column) = area.cursor();
                let previous = column.checked_sub(1).and_then(|column| area.lines()[row].chars().nth(column));
                if !one_typed || previous.is_none_or(char::is_whitespace) {
                    return true;
                }
            }
        });
    }

    pub fn redo(&mut self) {
        let text = fingerprint(&self.text);
        self.change(TextArea::redo);
        if self.is_empty()
            && self.replacements.iter().any(|&(before, after)| before == text && after != fingerprint(""))
        {
            self.change(TextArea::redo);
        }
    }

    fn current_line(&self) -> &str {
        &self.area.lines()[self.area.cursor().0]
    }

    pub fn line_up_to_cursor(&self) -> &str {
        let line = self.current_line();
        &line[..line.char_indices().nth(self.area.cursor().1).map_or(line.len(), |(offset, _)| offset)]
    }

    pub fn replace_before_cursor(&mut self, letters: usize, text: &str) {
        self.change(|area| {
            (0..letters).fold(false, |changed, _| area.delete_char() | changed) | area.insert_str(editable(text))
        });
    }

    /// The marker of the next list item, where the cursor is in an item that has text.
    pub fn next_marker(&self) -> Option<String> {
        list_item(self.current_line()).filter(|(_, rest)| !rest.trim().is_empty()).map(|(next, _)| next)
    }

    /// Removes a list marker that was started and left empty.
    pub fn drop_empty_item(&mut self) -> bool {
        let is_empty_item = list_item(self.current_line()).is_some_and(|(_, rest)| rest.trim().is_empty());
        is_empty_item
            && self.change(|area| {
                area.move_cursor(CursorMove::End);
                area.delete_line_by_head() | area.delete_newline()
            })
    }

    pub fn remember(&mut self, intention: &str) {
        self.history.retain(|earlier| earlier != intention);
        self.history.insert(0, intention.into());
        self.recalled = None;
    }

    fn next_older(&self) -> Option<usize> {
        let from = self.recalled.as_ref().map_or(0, |(place, _)| place + 1);
        (from..self.history.len()).find(|&place| self.history[place] != self.text)
    }

    /// Up moves the cursor in a longer text, unless that text itself came from the history.
    pub fn can_recall_older(&self) -> bool {
        let one_row = self.area.lines().len() == 1 && self.text.width() < self.shown_in.width.into();
        (one_row || self.is_empty() || self.recalled.is_some()) && self.next_older().is_some()
    }

    pub fn can_recall_newer(&self) -> bool {
        self.recalled.is_some()
    }

    pub fn recall_older(&mut self) {
        let Some(place) = self.next_older() else { return };
        let typed = self.recalled.take().map_or_else(|| self.text.clone(), |(_, typed)| typed);
        self.set(&self.history[place].clone());
        self.recalled = Some((place, typed));
    }

    pub fn recall_newer(&mut self) {
        let Some((place, typed)) = self.recalled.take() else { return };
        let newer = place.checked_sub(1);
        self.set(&newer.map_or(&typed, |place| &self.history[place]).clone());
        self.recalled = newer.map(|place| (place, typed));
    }

    /// The cursor's place in bytes of the text.
    pub fn cursor_offset(&self) -> usize {
        self.offset_of(self.area.cursor(), self.line_start(self.area.cursor().0))
    }

    fn line_start(&self, row: usize) -> usize {
        self.area.lines()[..row].iter().map(|line| line.len() + 1).sum()
    }

    fn offset_of(&self, DataCursor(row, column): DataCursor, line_start: usize) -> usize {
        let line = &self.area.lines()[row];
        line_start + line.char_indices().nth(column).map_or(line.len(), |(offset, _)| offset)
    }

    pub fn click(&mut self, at: Position) {
        self.parked_cursor = None;
        let row = at.y.saturating_sub(self.shown_in.y) + self.area.scroll_offset().0;
        self.jump(self.area.screen_to_data(row.into(), at.x.saturating_sub(self.shown_in.x).into()));
    }

    fn jump(&mut self, DataCursor(row, column): DataCursor) {
        let narrow = |place: usize| u16::try_from(place).unwrap_or(u16::MAX);
        self.area.move_cursor(CursorMove::Jump(narrow(row), narrow(column)));
    }

    /// Roughly how many rows the text takes, counting no further than `most`.
    pub fn rows(&self, width: u16, most: u16) -> u16 {
        let wrapped = |line: &String| {
            let start: String = line.chars().take(usize::from(width) * usize::from(most)).collect();
            crate::tui::widgets::wrap(start.into(), width, 0).len()
        };
        self.area.lines().iter().take(most.into()).map(wrapped).sum::<usize>().min(most.into()) as u16
    }

    pub fn restore_cursor(&mut self) {
        self.parked_cursor.take().into_iter().for_each(|cursor| self.jump(cursor));
    }

    /// Scrolls to the byte at `reveal`, or else to the cursor.
    pub fn layout(&mut self, area: Rect, reveal: Option<usize>) {
        self.shown_in = area;
        self.restore_cursor();
        if let Some(offset) = reveal {
            let cursor = self.area.cursor();
            self.place_cursor(offset);
            // With some of the lines around it.
            let (row, top, rows) =
                (self.area.screen_cursor().row as i64, i64::from(self.area.scroll_offset().0), i64::from(area.height));
            let wanted = top.min(row - rows / 3).max(row + rows / 4 + 1 - rows).max(0);
            self.area.scroll((i16::try_from(wanted - top).unwrap_or(0), 0));
            self.place_cursor(offset);
            self.parked_cursor = Some(cursor);
        }
    }

    pub fn place_cursor(&mut self, offset: usize) {
        if let Some(before) = self.text.get(..offset) {
            let column = before.chars().rev().take_while(|&letter| letter != '\n').count();
            self.parked_cursor = None;
            self.jump(DataCursor(before.matches('\n').count(), column));
        }
    }

    /// Typing then replaces them.
    pub fn select(&mut self, words: crate::plan::Span) {
        self.area.cancel_selection();
        self.place_cursor(words.0);
        self.area.start_selection();
        self.place_cursor(words.1);
    }

    /// The bytes that the next drawing may show.
    pub fn bytes_in_view(&self) -> std::ops::Range<usize> {
        let (cursor, reach) =
            (self.cursor_offset(), usize::from(self.shown_in.width) * usize::from(self.shown_in.height) * 4);
        cursor.saturating_sub(reach)..cursor + reach
    }

    /// Draws the text, each byte in the style that `style_at` gives it, and returns the cursor's position.
    pub fn draw(&self, buf: &mut Buffer, style_at: impl Fn(usize) -> Style) -> Position {
        let area = self.shown_in;
        self.area.render(area, buf);
        let top = usize::from(self.area.scroll_offset().0);
        let mut previous_start = None;
        for (row, y) in (area.top()..area.bottom()).enumerate().take_while(|_| !self.is_empty()) {
            let first = self.area.screen_to_data(top + row, 0);
            // Past the text, every row maps to the last one.
            if previous_start.replace(first) == Some(first) {
                break;
            }
            let start = self.offset_of(first, self.line_start(first.0));
            let next = self.area.screen_to_data(top + row + 1, 0);
            let length = if next.0 == first.0 && next != first { next.1 - first.1 } else { usize::MAX };
            let mut column = 0;
            for (offset, letter) in
                self.text[start..].char_indices().take(length).take_while(|(_, letter)| *letter != '\n')
            {
                let Some(cell) = buf.cell_mut((area.x + column, y)).filter(|_| column < area.width) else { break };
                cell.set_style(style_at(start + offset));
                let tab = u16::from(self.area.tab_length());
                column += if letter == '\t' {
                    tab - column % tab
                } else {
                    crate::text::cells(letter.encode_utf8(&mut [0; 4])) as u16
                };
            }
        }
        cursor_in(&self.area, area)
    }
}

/// For a line that is a list item: the marker of the item after it, and its own text.
fn list_item(line: &str) -> Option<(String, &str)> {
    let body = line.trim_start();
    let indent = &line[..line.len() - body.len()];
    let (marker, rest) = body.split_once(' ')?;
    let next = match marker {
        "-" | "*" | "+" | "•" => marker.to_owned(),
        _ => {
            let counter = marker.strip_suffix(['.', ')'])?;
            let next = match (counter.parse::<u16>(), counter.as_bytes()) {
                (Ok(number), _) => (u32::from(number) + 1).to_string(),
                (_, [letter @ (b'a'..=b'y' | b'A'..=b'Y')]) => char::from(letter + 1).to_string(),
                _ => return None,
            };
            next + &marker[counter.len()..]
        }
    };
    Some(match ["[ ]", "[x]", "[X]"].iter().find_map(|checkbox| rest.strip_prefix(checkbox)) {
        Some(rest) => (format!("{indent}{next} [ ] "), rest),
        None => (format!("{indent}{next} "), rest),
    })
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyCode;

    use super::*;

    #[test]
    fn lists_go_on_in_their_own_style() {
        let next = |line| list_item(line).map(|(next, _)| next);
        assert_eq!(next("9. Ship it").as_deref(), Some("10. "));
        assert_eq!(next("  b) Ship it").as_deref(), Some("  c) "));
        assert_eq!(next("- [x] Ship it").as_deref(), Some("- [ ] "));
        assert_eq!(next("Done. Ship it"), None);
    }

    #[test]
    fn undo_takes_back_a_word_and_leaves_what_was_pasted() {
        let mut editor = Editor::new(Vec::new());
        editor.insert("Build");
        "ing the app".chars().for_each(|letter| _ = editor.key(KeyCode::Char(letter).into()));
        let texts: Vec<String> = (0..4).map(|_| (editor.undo(), editor.text().to_owned()).1).collect();
        assert_eq!(texts, ["Building the ", "Building ", "Build", ""]);
    }

    #[test]
    fn a_replacement_is_undone_and_redone_in_one_step() {
        let mut editor = Editor::new(Vec::new());
        editor.set("old text");
        editor.set("new text");
        editor.undo();
        assert_eq!(editor.text(), "old text");
        editor.redo();
        assert_eq!(editor.text(), "new text");
    }

    #[test]
    fn the_history_gives_back_what_was_being_typed() {
        let mut editor = Editor::new(vec!["newer".into(), "older".into()]);
        editor.insert("half");
        editor.recall_older();
        editor.recall_older();
        assert_eq!(editor.text(), "older");
        editor.recall_newer();
        editor.recall_newer();
        assert_eq!(editor.text(), "half");
    }
}
