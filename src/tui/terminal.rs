//! Owns the terminal: blocks on events, draws when something changed, and always gives it back as it was.

use std::io::{self, Write, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, Event, MouseEventKind};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::getpgrp;
use ratatui::backend::CrosstermBackend;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::low_level::raise;

use super::app::App;
use super::basic_colours::BasicColours;
use super::look::{self, Look};
use super::overlay::Overlay;
use super::workspace::{PlanFileEdit, TerminalEffect};
use super::{Opening, commands, input, screen};
use crate::service::{self, Service};
use crate::text;

/// How long the loop gets to end by itself after a signal. On a dead terminal, reading never returns.
const SIGNAL_GRACE: Duration = Duration::from_secs(1);
/// A flood of events still lets a frame through this often.
const LONGEST_BATCH: Duration = Duration::from_millis(30);

pub struct Terminal {
    screen: ratatui::Terminal<CrosstermBackend<BasicColours<io::Stdout>>>,
    look: Look,
    told_to_end: Arc<AtomicBool>,
    /// While another program has the terminal, Ctrl-C is meant for it.
    lent: Arc<AtomicBool>,
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(
        stdout(),
        EnterAlternateScreen,
        event::EnableBracketedPaste,
        event::EnableMouseCapture,
        event::EnableFocusChange,
        // Tells shift-enter from enter. A terminal that does not know it ignores it.
        event::PushKeyboardEnhancementFlags(event::KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES)
    )
}

fn leave() {
    // Nothing more can be done for a terminal that has gone.
    _ = execute!(
        stdout(),
        event::PopKeyboardEnhancementFlags,
        event::DisableFocusChange,
        event::DisableMouseCapture,
        event::DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    _ = terminal::disable_raw_mode();
}

impl Terminal {
    pub fn take(look: Look) -> io::Result<Self> {
        let earlier_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            earlier_hook(panic);
        }));
        let (told_to_end, lent) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let (told, is_lent) = (told_to_end.clone(), lent.clone());
        std::thread::spawn(move || {
            let for_us = |signal: &i32| !(is_lent.load(Ordering::SeqCst) && [SIGINT, SIGQUIT].contains(signal));
            let Some(signal) = signals.forever().find(for_us) else { return };
            told.store(true, Ordering::SeqCst);
            // A resize is the one thing that wakes the blocked read.
            _ = raise(SIGWINCH);
            std::thread::sleep(SIGNAL_GRACE);
            leave();
            std::process::exit(128 + signal);
        });
        let screen = ratatui::Terminal::new(CrosstermBackend::new(BasicColours::new(stdout())))?;
        let terminal = Self { screen, look, told_to_end, lent };
        enter()?;
        Ok(terminal)
    }

    pub fn run(&mut self, app: &mut App) -> io::Result<()> {
        let (mut changed, no_colour) = (true, look::wants_no_colour());
        while !self.told_to_end.load(Ordering::SeqCst) {
            let is_typed_ahead = event::poll(Duration::ZERO)?;
            if changed {
                self.screen.draw(|frame| {
                    screen::render(app, frame, self.look);
                    look::finish(frame.buffer_mut(), self.look, no_colour);
                })?;
            }
            if let Some(Overlay::Page(page)) = app.workspace.focus.overlay.as_mut().filter(|_| !is_typed_ahead) {
                page.mark_seen();
            }
            app.after_frame(Instant::now());
            changed = take_events(app)? | app.tick(Instant::now());
            for effect in std::mem::take(&mut app.workspace.effects) {
                match effect {
                    TerminalEffect::Quit => return Ok(()),
                    effect => self.run_effect(app, effect)?,
                }
            }
        }
        Ok(())
    }

    fn run_effect(&mut self, app: &mut App, effect: TerminalEffect) -> io::Result<()> {
        match effect {
            TerminalEffect::Quit => {}
            // The whole group, as the terminal would: a wrapper script that went on waiting would keep the shell away.
            TerminalEffect::Suspend => self.lend(|| killpg(getpgrp(), Signal::SIGTSTP))??,
            TerminalEffect::EditPlanFile(PlanFileEdit { base, text }) => {
                let edited = self.lend(|| service::edit_in_editor(&text))?;
                let outcome =
                    edited.and_then(|text| commands::take_plan_file(&mut app.workspace, PlanFileEdit { base, text }));
                app.workspace.report(outcome);
                app.settle();
            }
            TerminalEffect::RunInForeground(driver) => {
                let outcome = self.lend(|| commands::run_in_foreground(&mut app.workspace, *driver))?;
                app.workspace.report(outcome);
                app.settle();
            }
            TerminalEffect::Copy(text) => {
                super::clipboard::copy_locally(&text);
                execute!(stdout(), CopyToClipboard::to_clipboard_from(text))?;
            }
            TerminalEffect::Notify(words) => {
                write!(stdout(), "\x07\x1b]9;pde: {}\x1b\\", text::clip(&words, 120))?;
                stdout().flush()?;
            }
            TerminalEffect::PlayDemo(scenario) => {
                let (reader, opening) =
                    (app.workspace.reader.clone(), Opening::Demo { scenario: *scenario, by_key: false });
                let demo = Service::in_memory().and_then(|service| super::start(service, reader, opening));
                match demo {
                    Ok(mut demo) => self.run(&mut demo)?,
                    Err(error) => app.workspace.report(Err(error)),
                }
            }
        }
        Ok(())
    }

    /// Gives the terminal back for as long as `elsewhere` takes.
    fn lend<T>(&mut self, elsewhere: impl FnOnce() -> T) -> io::Result<T> {
        self.lent.store(true, Ordering::SeqCst);
        leave();
        let outcome = elsewhere();
        enter()?;
        self.lent.store(false, Ordering::SeqCst);
        let size = self.screen.size()?;
        self.screen.resize(size.into())?;
        Ok(outcome)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        leave();
    }
}

/// Sleeps until an event or the next deadline, then takes every event that is waiting.
fn take_events(app: &mut App) -> io::Result<bool> {
    let patience = app.next_deadline().map(|deadline| deadline.saturating_duration_since(Instant::now()));
    if patience.map_or(Ok(true), event::poll)? {
        let mut next = event::read()?;
        let (began, mut changed) = (Instant::now(), false);
        loop {
            changed |= !matches!(next, Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved);
            input::handle(app, next);
            if !app.workspace.effects.is_empty() || began.elapsed() > LONGEST_BATCH || !event::poll(Duration::ZERO)? {
                return Ok(changed);
            }
            next = event::read()?;
        }
    }
    Ok(false)
}
