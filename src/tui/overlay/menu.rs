//! A list to choose from: by its letters where the items have them, otherwise by typing to narrow it.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::{Callback, Overlay, Paragraph, Response, centred, popup};
use crate::plan::TaskId;
use crate::run::Consequence;
use crate::service::Result;
use crate::text;
use crate::tui::action::Motion;
use crate::tui::theme;
use crate::tui::widgets::{Scroll, line, muted, plain, put, put_all, put_right, row_of, scrollbar, span};
use crate::tui::workspace::{Message, Workspace};

const MOST_LEAD_ROWS: usize = 4;

pub struct MenuItem {
    key: Option<char>,
    label: String,
    detail: String,
    /// Typing it puts the item first.
    name: &'static str,
    /// What the view shows while the item is highlighted.
    pub task: Option<TaskId>,
    pub consequence: Option<Consequence>,
    then: Callback,
}

pub struct Menu {
    title: String,
    /// Above the items of a menu that is docked.
    lead: Option<Vec<Paragraph>>,
    lead_rows: Vec<Line<'static>>,
    items: Vec<MenuItem>,
    query: String,
    /// The items that the query leaves.
    matching: Vec<usize>,
    place: usize,
    scroll: Scroll,
    frame: Rect,
    list: Rect,
    /// The places in `matching` that are in view.
    window: Range<usize>,
    label_width: usize,
}

impl MenuItem {
    pub fn new(label: impl Into<String>, then: impl FnOnce(&mut Workspace) -> Result<()> + 'static) -> Self {
        Self {
            key: None,
            label: label.into(),
            detail: String::new(),
            name: "",
            task: None,
            consequence: None,
            then: Box::new(then),
        }
    }

    /// One that only tells the views.
    pub fn sending(label: impl Into<String>, message: Message) -> Self {
        Self::new(label, |ws| {
            ws.send(message);
            Ok(())
        })
    }

    pub fn key(self, key: char) -> Self {
        Self { key: Some(key), ..self }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub fn about(self, task: Option<TaskId>) -> Self {
        Self { task, ..self }
    }

    pub fn leading_to(self, consequence: Consequence) -> Self {
        Self { consequence: Some(consequence), ..self }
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
    pub fn new(title: impl Into<String>, items: impl IntoIterator<Item = MenuItem>) -> Self {
        let items: Vec<MenuItem> = items.into_iter().collect();
        let matching = (0..items.len()).collect();
        Self {
            title: title.into(),
            lead: None,
            lead_rows: Vec::new(),
            items,
            query: String::new(),
            matching,
            place: 0,
            scroll: Scroll::default(),
            frame: Rect::ZERO,
            list: Rect::ZERO,
            window: 0..0,
            label_width: 0,
        }
    }

    /// At the foot of the view, which goes on showing what the items are about.
    pub fn docked(self, lead: impl IntoIterator<Item = Paragraph>) -> Self {
        Self { lead: Some(lead.into_iter().collect()), ..self }
    }

    pub fn starting_at(self, place: usize) -> Self {
        Self { place: place.min(self.matching.len().saturating_sub(1)), ..self }
    }

    pub fn docked_at(&self) -> Option<Rect> {
        self.lead.as_ref().map(|_| self.frame)
    }

    pub fn highlighted(&self) -> Option<&MenuItem> {
        self.items.get(*self.matching.get(self.place)?)
    }

    fn is_searchable(&self) -> bool {
        self.items.iter().all(|item| item.key.is_none())
    }

    pub fn narrow(&mut self, change: impl FnOnce(&mut String)) {
        if self.is_searchable() {
            change(&mut self.query);
            let query = self.query.to_lowercase();
            let label = |place: usize| format!("{} {}", self.items[place].label.to_lowercase(), self.items[place].name);
            self.matching = (0..self.items.len())
                .filter(|&place| query.split_whitespace().all(|word| label(place).contains(word)))
                .collect();
            self.matching.sort_by_cached_key(|&place| {
                (query.is_empty() || self.items[place].name != query, !label(place).starts_with(&query))
            });
            self.place = 0;
        }
    }

    pub fn scroll(&mut self, motion: Motion) {
        self.place = motion.from(self.place, self.matching.len().saturating_sub(1), self.list.height.into());
    }

    fn choose(&mut self, place: usize) -> Response {
        self.matching.get(place).map_or(Response::Stay, |&item| Response::Do(self.items.swap_remove(item).then))
    }

    pub fn key(&mut self, key: KeyEvent, name: &str) -> Response {
        let letter = key.code.as_char().filter(|_| !name.starts_with("ctrl-") && !name.starts_with("alt-"));
        if let Some(place) = letter.and_then(|letter| self.items.iter().position(|item| item.key == Some(letter))) {
            return self.choose(place);
        }
        match (key.code, letter) {
            (KeyCode::Esc, _) => return Response::Close,
            (KeyCode::Enter, _) => return self.choose(self.place),
            (KeyCode::Backspace, _) => self.narrow(|query| _ = query.pop()),
            _ if name == "ctrl-u" && !self.query.is_empty() => self.narrow(String::clear),
            (_, Some(letter)) if self.is_searchable() => self.narrow(|query| query.push(letter)),
            (_, Some('q')) => return Response::Close,
            _ => Motion::of_key(name).into_iter().for_each(|motion| self.scroll(motion)),
        }
        Response::Stay
    }

    pub fn click(&mut self, at: Position) -> Response {
        let (frame, list, first) = (self.frame, self.list, self.window.start);
        match (list.contains(at), frame.contains(at)) {
            (true, _) => self.choose(first + usize::from(at.y - list.y)),
            (false, true) => Response::Stay,
            (false, false) => Response::Close,
        }
    }

    pub fn layout(&mut self, within: Rect) {
        let widest =
            |of: fn(&MenuItem) -> &str| self.items.iter().take(200).map(|item| of(item).width()).max().unwrap_or(0);
        let wanted = (widest(|item| &item.label) + widest(|item| &item.detail) + 12).max(self.title.width() + 6);
        let query_rows = usize::from(self.is_searchable());
        let (frame, inner) = match &self.lead {
            None => centred((wanted.clamp(44, 90) as u16, self.items.len().clamp(1, 24) + query_rows), within),
            Some(lead) => {
                self.lead_rows = lead
                    .iter()
                    .flat_map(|words| words.rows(within.width.saturating_sub(4)))
                    .take(MOST_LEAD_ROWS)
                    .collect();
                let rows = self.lead_rows.len()
                    + query_rows
                    + self.items.len().clamp(1, usize::from(within.height / 3).max(6));
                let height = (rows as u16 + 2).min(within.height);
                let frame = Rect { y: within.bottom() - height, height, ..within };
                (frame, frame.inner(Margin::new(2, 1)))
            }
        };
        let above = ((query_rows + self.lead_rows.len()) as u16).min(inner.height);
        let list = Rect { y: inner.y + above, height: inner.height - above, ..inner };
        self.label_width = widest(|item| &item.label);

        self.window = self.scroll.window(self.place, self.matching.len(), list.height);
        (self.frame, self.list) = (frame, list);
    }

    pub fn draw(&self, within: Rect, buf: &mut Buffer) -> Option<Position> {
        let inner = popup(&self.title, theme::accent(), self.frame, within, buf);
        put_all(&self.lead_rows, inner, buf);
        let inner = Rect { y: inner.y + self.lead_rows.len() as u16, ..inner }.intersection(inner);
        let (list, window) = (self.list, self.window.clone());
        for (row, place) in window.clone().enumerate() {
            let item = &self.items[self.matching[place]];
            let detail = text::clip(
                &item.detail,
                usize::from(list.width).saturating_sub(item.label.width() + 4).max(usize::from(list.width) / 3),
            );
            let room = usize::from(list.width).saturating_sub(detail.width() + 4);
            let key =
                span(item.key.map_or(String::new(), |key| format!("{key} ")), theme::accent().patch(theme::STRONG));
            if self.lead.is_some() {
                // Across a whole screen, details at the far edge would be hard to match with their rows.
                let label = text::fit(&item.label, self.label_width.min(usize::from(list.width) * 2 / 3));
                put(&line([key, plain(label), muted(format!("  {}", item.detail))]), list, row, buf);
            } else {
                put(&line([key, plain(text::clip(&item.label, room))]), list, row, buf);
                put_right(&line([muted(detail)]), list, row, buf);
            }
            if place == self.place {
                buf.set_style(row_of(list, row), theme::SELECTED_ROW);
            }
        }
        if self.matching.is_empty() {
            put(&line([muted("Nothing matches.")]), list, 0, buf);
        }
        scrollbar(&window, self.matching.len(), Rect { width: list.width + 2, ..list }, buf);
        self.is_searchable().then(|| {
            let typed = line([span("> ", theme::accent()), plain(&self.query)]);
            put(&typed, inner, 0, buf);
            if self.query.is_empty() {
                put_right(&line([muted("type to narrow")]), inner, 0, buf);
            }
            Position::new(inner.x + typed.width().min(inner.width.into()) as u16, inner.y)
        })
    }
}
