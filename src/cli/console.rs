//! Writes lines to a terminal or a pipe. A failed write is kept for the end, so it never stops a command halfway.

use std::io::{self, BufWriter, IsTerminal, Write};

use serde::Serialize;

use super::line::Line;
use super::style;
use crate::format::json;
use crate::service::{Code, Error, Result};
use crate::text;

/// Text is not wrapped any narrower than this, however small the terminal.
const NARROWEST: usize = 12;

pub struct Console {
    sink: BufWriter<Box<dyn Write>>,
    is_terminal: bool,
    colour: bool,
    /// `None` in a pipe, where lines stay whole.
    width: Option<usize>,
    failure: Option<io::Error>,
    /// The widths of the lines at the bottom that are redrawn in place.
    block: Vec<usize>,
}

impl Console {
    pub fn stdout() -> Self {
        Self::on(io::stdout())
    }

    pub fn stderr() -> Self {
        Self::on(io::stderr())
    }

    fn on(stream: impl Write + IsTerminal + 'static) -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let is_terminal = stream.is_terminal();
        let measured = || is_terminal.then(crossterm::terminal::size)?.ok().map(|(columns, _)| usize::from(columns));
        let width = variable("COLUMNS").and_then(|columns| columns.parse().ok()).or_else(measured);
        Self {
            sink: BufWriter::new(Box::new(stream)),
            is_terminal,
            colour: is_terminal && variable("NO_COLOR").is_none() && variable("TERM").as_deref() != Some("dumb"),
            width: width.filter(|&columns| columns > 0),
            failure: None,
            block: Vec::new(),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// The columns that are left after `used`.
    pub fn room(&self, used: usize) -> usize {
        self.width.map_or(usize::MAX, |width| width.saturating_sub(used).max(NARROWEST))
    }

    fn write(&mut self, bytes: &[u8]) {
        if self.failure.is_none() {
            self.failure = self.sink.write_all(bytes).err();
        }
    }

    /// Never wrapped, so that a command in it can be copied.
    pub fn line(&mut self, line: impl Into<Line>) {
        self.write((line.into().render(self.colour) + "\n").as_bytes());
    }

    pub fn blank(&mut self) {
        self.write(b"\n");
    }

    /// `body` wrapped beside `lead`.
    pub fn hanging(&mut self, lead: impl Into<Line>, body: impl Into<Line>) {
        let mut lead = lead.into();
        let indent = lead.width();
        for line in body.into().wrapped(self.room(indent)) {
            self.line(std::mem::replace(&mut lead, Line::spaces(indent)).then(line));
        }
    }

    pub fn paragraph(&mut self, body: impl Into<Line>) {
        self.hanging("", body);
    }

    /// What a command is for, and the command: on one line where both fit.
    pub fn command(&mut self, purpose: &str, command: &str) {
        let (purpose, command) = (Line::from(format!("{purpose}: ")), Line::of(style::ACCENT, command));
        if command.width() <= self.room(purpose.width()) {
            self.line(purpose.then(command));
        } else {
            self.paragraph(purpose);
            self.line(Line::spaces(2).then(command));
        }
    }

    pub fn json(&mut self, value: &impl Serialize) {
        self.write((json::to_string(value, true) + "\n").as_bytes());
    }

    /// Byte for byte to a pipe; to a terminal, only its text and colours.
    pub fn exactly(&mut self, bytes: &[u8]) {
        if !self.is_terminal {
            return self.write(bytes);
        }
        let shown = text::text_and_colours(&String::from_utf8_lossy(bytes), self.colour);
        self.write(shown.as_bytes());
    }

    pub fn bell(&mut self) {
        if self.is_terminal {
            self.write(b"\x07");
        }
    }

    pub fn can_redraw(&self) -> bool {
        self.is_terminal && self.failure.is_none() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
    }

    /// Takes the place of the block that was drawn before. It must be erased before anything else is written.
    pub fn draw_block(&mut self, lines: Vec<Line>) {
        self.erase_block();
        let rows = crossterm::terminal::size().map_or(0, |(_, rows)| usize::from(rows));
        // What scrolls off the top could not be erased.
        let hidden = if rows > 0 { (lines.len() + 1).saturating_sub(rows) } else { 0 };
        for line in lines.into_iter().skip(hidden) {
            self.block.push(line.width());
            self.line(line);
        }
    }

    pub fn erase_block(&mut self) {
        if self.block.is_empty() {
            return;
        }
        // The window may have been resized, and its lines wrapped anew.
        let columns = crossterm::terminal::size().ok().map(|(columns, _)| usize::from(columns));
        self.width = columns.filter(|&columns| columns > 0).or(self.width);
        let columns = self.width.unwrap_or(usize::MAX);
        let rows: usize = self.block.drain(..).map(|width| width.div_ceil(columns).max(1)).sum();
        self.write(format!("\r\x1b[{rows}A\x1b[J").as_bytes());
    }

    pub fn can_ask(&self) -> bool {
        self.is_terminal && io::stdin().is_terminal()
    }

    /// Asks on this console, and reads the answer from stdin. `None` where there is nobody to ask, or no answer.
    pub fn ask(&mut self, question: &str) -> Option<String> {
        if !self.can_ask() {
            return None;
        }
        self.write((Line::of(style::STRONG, question).render(self.colour) + " ").as_bytes());
        self.flush();
        let mut answer = String::new();
        (io::stdin().read_line(&mut answer).ok()? > 0).then(|| answer.trim().to_owned())
    }

    /// Like [`Self::ask`], without showing what is typed.
    pub fn ask_unseen(&mut self, question: &str) -> Option<String> {
        use crossterm::event::{Event, KeyCode, KeyModifiers, read};
        crossterm::terminal::enable_raw_mode().ok()?;
        self.write((Line::of(style::STRONG, question).render(self.colour) + " ").as_bytes());
        self.flush();
        let mut typed = String::new();
        let answer = loop {
            let key = match read() {
                Ok(Event::Key(key)) => key,
                Ok(_) => continue,
                Err(_) => break None,
            };
            match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
                (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => break Some(typed),
                (KeyCode::Char('c' | 'd'), true) => break None,
                (KeyCode::Char('u'), true) => typed.clear(),
                (KeyCode::Backspace, _) => _ = typed.pop(),
                (KeyCode::Char(letter), false) => typed.push(letter),
                _ => {}
            }
        };
        _ = crossterm::terminal::disable_raw_mode();
        self.blank();
        answer
    }

    /// Sends what was written, and says whether nobody reads it any more.
    pub fn is_closed(&mut self) -> bool {
        self.flush();
        self.failure.is_some()
    }

    pub fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.sink.flush().err();
        }
    }

    /// A reader that has gone away, or a terminal that has hung up, is no error.
    pub fn finish(&mut self) -> Result<()> {
        self.flush();
        match self.failure.as_ref().filter(|error| !self.is_terminal && error.kind() != io::ErrorKind::BrokenPipe) {
            None => Ok(()),
            Some(error) => Err(Error::new(
                Code::IoError,
                format!("the output could not be written: {error}"),
                "Check where it is redirected to, and the free space there.",
            )),
        }
    }
}
