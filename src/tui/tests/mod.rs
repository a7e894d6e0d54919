//! Drives the interface by its keys, and reads its screen.

mod arranging;
mod dates;
mod editing;
mod monitor;
mod picture;
mod random;
mod running;
mod screens;
mod windows;

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;

use super::app::App;
use super::worker::{Lane, Urgency};
use super::workspace::Session;
use super::{Opening, input, screen, start};
use crate::decompose::Reader;
use crate::plan::Plan;
use crate::run::Run;
use crate::service::{ResolvedId, Service};

const FEATURE: &str = "Analyze requirements, create database schema, create API endpoints, write unit tests, \
                       write integration tests, deploy";

const MEETUP: &str = r#"
intention = "Hold the meetup"
[[task]]
id = "date"
title = "Choose a date"
direction = "east"
estimate = "30m"
owner = "Ana"
[[task]]
id = "venue"
title = "Book the venue"
direction = "south"
after = ["date"]
estimate = "2h"
owner = "Ana"
[[task]]
id = "slides"
title = "Prepare the slides 日本語"
direction = "south"
after = ["date"]
estimate = "3h"
owner = "Ana"
run = "make slides"
[[task]]
id = "rehearse"
title = "Rehearse the talk"
direction = "west"
after = ["slides", "venue"]
estimate = "1h"
owner = "Ben"
[[task]]
id = "rewrite"
title = "Rewrite the talk"
direction = "south"
if_failed = ["rehearse"]
estimate = "2h"
[[task]]
id = "announce"
title = "Announce the meetup"
direction = "north"
if_succeeded = ["rehearse"]
not_with = ["rewrite"]
estimate = "15m"
"#;

struct User {
    app: App,
    size: (u16, u16),
}

/// The inverse of `keys::name_of`.
fn key_named(name: &str) -> KeyEvent {
    let prefixes = [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT), ("shift-", KeyModifiers::SHIFT)];
    if let Some((rest, held)) = prefixes.into_iter().find_map(|(prefix, held)| Some((name.strip_prefix(prefix)?, held)))
    {
        return KeyEvent::new(key_named(rest).code, held);
    }
    use KeyCode::*;
    let named = [Enter, Esc, Tab, Left, Right, Up, Down, PageUp, PageDown, Home, End, Delete, Backspace, Char(' ')];
    let found =
        named.into_iter().chain((1..=12).map(F)).map(KeyEvent::from).find(|key| super::keys::name_of(*key) == name);
    found.unwrap_or_else(|| Char(name.parse().unwrap()).into())
}

impl User {
    fn new() -> Self {
        Self::launching(Opening::Editor)
    }

    fn launching(opening: Opening) -> Self {
        Self::of(Service::in_memory().unwrap(), opening)
    }

    fn of(service: Service, opening: Opening) -> Self {
        Self { app: start(service, Reader::default(), opening).unwrap(), size: (80, 24) }
    }

    /// Runs on the worker's own connection, after all that it was given before.
    fn with_service<T: Send + 'static>(&mut self, job: impl FnOnce(&Service) -> T + Send + 'static) -> T {
        let (sender, found) = std::sync::mpsc::channel();
        self.app.workspace.worker.submit(
            Urgency::Background,
            move |service| _ = sender.send(job(service)),
            |_, ()| Ok(false),
        );
        self.rest();
        found.recv().unwrap()
    }

    fn stored(&mut self) -> Vec<crate::service::Summary> {
        self.with_service(|service| service.list().unwrap())
    }

    fn open(&mut self, id: ResolvedId) -> &mut Self {
        self.app.workspace.open_workflow(id);
        self.rest()
    }

    /// Waits for the worker, however slow the machine is.
    fn rest(&mut self) -> &mut Self {
        self.app.settle();
        while [Lane::Database, Lane::Driver, Lane::Search, Lane::Forecast]
            .into_iter()
            .any(|lane| self.app.workspace.worker.is_busy(lane))
        {
            let ws = &mut self.app.workspace;
            let outcome = ws.worker.reply_within(Duration::from_secs(60)).expect("the worker is stuck")(ws);
            ws.report(outcome.map(drop));
            self.app.settle();
        }
        self
    }

    fn with_plan(text: &str) -> Self {
        let mut user = Self::new();
        user.paste(text).press("ctrl-s");
        user
    }

    fn send(&mut self, event: Event) -> &mut Self {
        input::handle(&mut self.app, event);
        self.rest().frame();
        self.rest()
    }

    /// Key names, separated by spaces. `:name` goes through the palette.
    fn press(&mut self, keys: &str) -> &mut Self {
        for name in keys.split(' ') {
            match name.strip_prefix(':').filter(|command| !command.is_empty()) {
                Some(command) => self.press(":").paste(command).press("enter"),
                None => self.send(Event::Key(key_named(name))),
            };
        }
        self
    }

    /// The style of the first cell of the words.
    #[track_caller]
    fn style_of(&mut self, words: &str) -> ratatui::style::Style {
        let frame = self.frame();
        let screen = text_of(&frame);
        let found =
            screen.lines().enumerate().find_map(|(row, line)| Some((line[..line.find(words)?].chars().count(), row)));
        let (column, row) = found.unwrap_or_else(|| panic!("\"{words}\" is not on the screen:\n{screen}"));
        frame[(column as u16, row as u16)].style()
    }

    #[track_caller]
    fn lacks(&mut self, words: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(words), "\"{words}\" is on the screen:\n{screen}");
        self
    }

    fn sized(mut self, columns: u16, rows: u16) -> Self {
        self.size = (columns, rows);
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|letter| _ = self.send(Event::Key(KeyCode::Char(letter).into())));
        self
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.send(Event::Paste(text.into()))
    }

    /// Lets time pass until nothing more is due.
    fn wait(&mut self) -> &mut Self {
        let mut now = Instant::now();
        for _ in 0..2000 {
            if self.app.next_deadline().is_none() {
                return self;
            }
            now += Duration::from_secs(60);
            self.app.tick(now);
            self.app.after_frame(now);
            self.rest();
        }
        panic!("the interface never comes to rest");
    }

    fn frame(&mut self) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        let buffer =
            terminal.draw(|frame| screen::render(&mut self.app, frame, Default::default())).unwrap().buffer.clone();
        self.app.after_frame(Instant::now());
        buffer
    }

    fn screen(&mut self) -> String {
        let mut screen = text_of(&self.frame());
        for summary in self.stored() {
            screen = screen.replace(&summary.id.short(), "[ident.]");
        }
        screen
    }

    #[track_caller]
    fn sees(&mut self, words: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(words), "\"{words}\" is not on the screen:\n{screen}");
        self
    }

    fn plan(&self) -> &Plan {
        &self.app.workspace.open.workflow.as_ref().unwrap().plan
    }

    fn session(&self) -> &Session {
        self.app.workspace.open_session().unwrap()
    }

    fn run(&self) -> &Run {
        self.session().run()
    }
}

fn text_of(buffer: &Buffer) -> String {
    let row = |cells: &[ratatui::buffer::Cell]| {
        let mut hidden = 0;
        let mut shown = |symbol: &&str| {
            let is_shown = hidden == 0;
            hidden = if is_shown { unicode_width::UnicodeWidthStr::width(*symbol).max(1) } else { hidden } - 1;
            is_shown
        };
        cells.iter().map(|cell| cell.symbol()).filter(&mut shown).collect::<String>().trim_end().to_owned() + "\n"
    };
    buffer.content.chunks(buffer.area.width.max(1).into()).map(row).collect()
}
