//! A list to choose from: by its letters where the items have them, otherwise by typing to narrow it.

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use unicode_width::UnicodeWidthStr;

use super::{Deed, Overlay, Reply, popup};
use crate::service::Result;
use crate::text;
use crate::tui::action::Motion;
use crate::tui::app::App;
use crate::tui::theme;
use crate::tui::widgets::{Scroll, line, muted, plain, put, put_right, row_of, scrollbar, span};

pub struct Item {
    key: Option<char>,
    label: String,
    detail: String,
    deed: Deed,
}

pub struct Menu {
    title: String,
    items: Vec<Item>,
    query: String,
    /// The items that the query leaves.
    matching: Vec<usize>,
    place: usize,
    scroll: Scroll,
    /// The frame, the list, and the first item in it, as last drawn.
    drawn: (Rect, Rect, usize),
}

impl Item {
    pub fn new(label: impl Into<String>, deed: impl Fn(&mut App) -> Result<()> + 'static) -> Self {
        Self { key: None, label: label.into(), detail: String::new(), deed: Rc::new(deed) }
    }

    pub fn key(self, key: char) -> Self {
        Self { key: Some(key), ..self }
    }

    pub fn detail(self, detail: impl ToString) -> Self {
        Self { detail: detail.to_string(), ..self }
    }
}

impl From<Menu> for Overlay {
    fn from(menu: Menu) -> Self {
        Self::Menu(menu)
    }
}

impl Menu {
    pub fn new(title: impl Into<String>, items: impl IntoIterator<Item = Item>) -> Self {
        let items: Vec<Item> = items.into_iter().collect();
        let matching = (0..items.len()).collect();
        Self {
            title: title.into(),
            items,
            query: String::new(),
            matching,
            place: 0,
            scroll: Scroll::default(),
            drawn: Default::default(),
        }
    }

    fn is_searchable(&self) -> bool {
        self.items.iter().all(|item| item.key.is_none())
    }

    pub fn narrow(&mut self, change: impl FnOnce(&mut String)) {
        if self.is_searchable() {
            change(&mut self.query);
            let query = self.query.to_lowercase();
            let label = |place: usize| self.items[place].label.to_lowercase();
            self.matching = (0..self.items.len())
                .filter(|&place| query.split_whitespace().all(|word| label(place).contains(word)))
                .collect();
            self.matching.sort_by_cached_key(|&place| !label(place).starts_with(&query));
            self.place = 0;
        }
    }

    pub fn scroll(&mut self, motion: Motion) {
        self.place = motion.from(self.place, self.matching.len().saturating_sub(1), self.drawn.1.height.into());
    }

    fn choose(&self, place: usize) -> Reply {
        self.matching.get(place).map_or(Reply::Stay, |&item| Reply::Do(self.items[item].deed.clone()))
    }

    pub fn key(&mut self, key: KeyEvent, name: &str) -> Reply {
        let letter = key.code.as_char().filter(|_| !name.starts_with("ctrl-") && !name.starts_with("alt-"));
        if let Some(place) = letter.and_then(|letter| self.items.iter().position(|item| item.key == Some(letter))) {
            return self.choose(place);
        }
        match (key.code, letter) {
            (KeyCode::Esc, _) => return Reply::Close,
            (KeyCode::Enter, _) => return self.choose(self.place),
            (KeyCode::Backspace, _) => self.narrow(|query| _ = query.pop()),
            (_, Some(letter)) if self.is_searchable() => self.narrow(|query| query.push(letter)),
            (_, Some('q')) => return Reply::Close,
            _ => Motion::of_key(name).into_iter().for_each(|motion| self.scroll(motion)),
        }
        Reply::Stay
    }

    pub fn click(&self, at: Position) -> Reply {
        let (frame, list, first) = self.drawn;
        match (list.contains(at), frame.contains(at)) {
            (true, _) => self.choose(first + usize::from(at.y - list.y)),
            (false, true) => Reply::Stay,
            (false, false) => Reply::Close,
        }
    }

    pub fn render(&mut self, within: Rect, buf: &mut Buffer) -> Option<Position> {
        let widest =
            |of: fn(&Item) -> &str| self.items.iter().take(200).map(|item| of(item).width()).max().unwrap_or(0);
        let wanted = (widest(|item| &item.label) + widest(|item| &item.detail) + 12).max(self.title.width() + 6);
        let query_rows = usize::from(self.is_searchable());
        let size = (wanted.clamp(44, 90) as u16, self.items.len().clamp(1, 18) + query_rows);
        let (frame, inner) = popup(&self.title, theme::ACCENT, size, within, buf);
        let list =
            Rect { y: inner.y + query_rows as u16, height: inner.height.saturating_sub(query_rows as u16), ..inner };

        let window = self.scroll.window(self.place, self.matching.len(), list.height);
        self.drawn = (frame, list, window.start);
        for (row, place) in window.clone().enumerate() {
            let item = &self.items[self.matching[place]];
            let detail = text::clip(
                &item.detail,
                usize::from(list.width).saturating_sub(item.label.width() + 4).max(usize::from(list.width) / 3),
            );
            let room = usize::from(list.width).saturating_sub(detail.width() + 4);
            let key = span(item.key.map_or(String::new(), |key| format!("{key} ")), theme::ACCENT.patch(theme::STRONG));
            put(&line([key, plain(text::clip(&item.label, room))]), list, row, buf);
            put_right(&line([muted(detail)]), list, row, buf);
            if place == self.place {
                buf.set_style(row_of(list, row), theme::SELECTED_ROW);
            }
        }
        if self.matching.is_empty() {
            put(&line([muted("Nothing matches.")]), list, 0, buf);
        }
        scrollbar(&window, self.matching.len(), Rect { width: list.width + 2, ..list }, buf);
        self.is_searchable().then(|| {
            let typed = line([span("> ", theme::ACCENT), plain(&self.query)]);
            put(&typed, inner, 0, buf);
            if self.query.is_empty() {
                put_right(&line([muted("type to narrow")]), inner, 0, buf);
            }
            Position::new(inner.x + typed.width().min(inner.width.into()) as u16, inner.y)
        })
    }
}
