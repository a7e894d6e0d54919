//! Plays a scenario with captions, on a library of its own.

mod letters;

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::action::{Action, View};
use super::keys::{Command, KeyGroup, bind};
use super::look::Look;
use super::overlay::{Menu, MenuItem};
use super::widgets::{line, panel, put_centred, span};
use super::workspace::{Cause, Purpose, REWIND_TIME, TerminalEffect, Transition, Workspace};
use super::{commands, theme};
use crate::run::Request;
use crate::scenario::{Directive, Player, Scenario, ShownView};
use crate::service::Result;

const STEP_TIME: Duration = Duration::from_millis(450);
/// However many tasks a plan has, a run through it takes about this long at most.
const LONGEST_RUN: Duration = Duration::from_secs(16);
/// From this height on, a headline is drawn in large letters.
const TALL: u16 = 34;
const GLANCE: Duration = Duration::from_millis(1500);
const READING_TIME_PER_LETTER: Duration = Duration::from_millis(45);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DemoAction {
    Next,
    Auto,
    Hold,
    TakeOver,
    GiveBack,
}

#[rustfmt::skip]
pub const KEYS: KeyGroup = KeyGroup { title: "Demo", applies: |ws| ws.purpose == Purpose::Demo && !ws.focus.typing, bindings: &[
        bind(Command::Open, Action::Demo(DemoAction::Next), "Go on to the next caption").hint(0, "next"),
    bind(Command::Right, Action::Demo(DemoAction::Next), "Go on to the next caption"),
    bind(Command::Play, Action::Demo(DemoAction::Auto), "Let the demo play by itself").hint(0, "play by itself"),
    bind(Command::Play, Action::Demo(DemoAction::Hold), "Hold the demo").hint(0, "hold"),
    bind(Command::Back, Action::Demo(DemoAction::TakeOver), "Take over from the demo").hint(0, "take over"),
    bind(Command::ResumeDemo, Action::Demo(DemoAction::GiveBack), "Let the demo go on").hint(0, "back to the demo"),
] };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Each caption stays for as long as it takes to read.
    ByItself,
    /// Each caption waits for a key.
    ByKey,
    /// The script waits while the presenter acts.
    TakenOver,
    /// The script has ended.
    Over,
}

pub struct Demo {
    title: String,
    caption: String,
    headline: String,
    /// The headline in large letters, where there is room for them.
    banner: Option<Vec<String>>,
    pub pace: Pace,
    player: Player,
    next_cue: Option<Instant>,
    /// A key was pressed, so the script runs on to its next caption.
    released: bool,
}

pub fn menu() -> Menu {
    let items = Scenario::demos().into_iter().map(|scenario| {
        let (title, name) = (scenario.title.clone(), scenario.name.clone());
        let play = |ws: &mut Workspace| {
            ws.effects.push(TerminalEffect::PlayDemo(scenario.into()));
            Ok(())
        };
        MenuItem::new(title, play).detail(name)
    });
    Menu::new("Demos (your library is left alone)", items)
}

impl Demo {
    /// The workspace has the scenario's plan open.
    pub fn begin(scenario: Scenario, by_key: bool, ws: &mut Workspace) -> Result<Self> {
        let mut demo = Self {
            title: scenario.title.clone(),
            caption: scenario.summary.clone(),
            headline: scenario.title.clone(),
            banner: None,
            pace: if by_key { Pace::ByKey } else { Pace::ByItself },
            player: Player::new(scenario),
            next_cue: Some(Instant::now()),
            released: true,
        };
        demo.cue_if_due(ws, Instant::now()).map(|_| demo)
    }

    pub fn next_cue(&self) -> Option<Instant> {
        self.next_cue
    }

    pub fn offers(&self, action: DemoAction) -> bool {
        match action {
            DemoAction::Next | DemoAction::TakeOver => matches!(self.pace, Pace::ByItself | Pace::ByKey),
            DemoAction::Auto => self.pace == Pace::ByKey,
            DemoAction::Hold => self.pace == Pace::ByItself,
            DemoAction::GiveBack => self.pace == Pace::TakenOver,
        }
    }

    pub fn perform(&mut self, ws: &mut Workspace, action: DemoAction) -> Result<()> {
        match action {
            DemoAction::Next => self.next_caption(ws)?,
            DemoAction::Auto | DemoAction::GiveBack => {
                ws.open_session_mut().into_iter().for_each(|session| {
                    session.stop_playing();
                    session.travel(usize::MAX);
                });
                self.set_pace(ws, Pace::ByItself);
            }
            DemoAction::Hold => self.set_pace(ws, Pace::ByKey),
            DemoAction::TakeOver => self.take_over(ws),
        }
        Ok(())
    }

    pub fn take_over(&mut self, ws: &mut Workspace) {
        self.set_pace(ws, Pace::TakenOver);
    }

    fn set_pace(&mut self, ws: &mut Workspace, pace: Pace) {
        if self.pace != Pace::Over {
            (self.pace, self.released, self.next_cue) = (pace, false, (pace == Pace::ByItself).then(Instant::now));
            self.announce(ws);
        }
    }

    /// Lets the views know whether the script is in charge, and whether it is playing the run.
    fn announce(&self, ws: &mut Workspace) {
        ws.focus.is_narrated = self.pace != Pace::TakenOver;
        ws.focus.considered.take_if(|_| !ws.focus.is_narrated);
        if let Some(session) = ws.open_session_mut() {
            session.open.set_playing(self.next_cue.is_some() || session.is_playing());
        }
    }

    /// Runs on to the next caption; at once, if the script is already on its way there.
    fn next_caption(&mut self, ws: &mut Workspace) -> Result<()> {
        let hurry = std::mem::replace(&mut self.released, true);
        self.next_cue = Some(Instant::now());
        self.cue_if_due(ws, Instant::now())?;
        while let Some(due) = self.next_cue.filter(|_| hurry && self.released) {
            self.cue_if_due(ws, due)?;
        }
        Ok(())
    }

    /// Says whether anything was due.
    pub fn cue_if_due(&mut self, ws: &mut Workspace, now: Instant) -> Result<bool> {
        if self.next_cue.is_none_or(|due| due > now) {
            return Ok(false);
        }
        let pause = self.follow_script(ws);
        // What the script does is not the presenter's doing.
        ws.is_touched = false;
        self.next_cue = match pause {
            Ok(Some(pause)) => (self.released || self.pace == Pace::ByItself).then(|| now + pause),
            Ok(None) | Err(_) => {
                self.pace = if pause.is_ok() { Pace::Over } else { Pace::TakenOver };
                None
            }
        };
        self.announce(ws);
        pause.map(|_| true)
    }

    /// Performs cues until one is worth looking at, and says for how long. `None` at the end.
    fn follow_script(&mut self, ws: &mut Workspace) -> Result<Option<Duration>> {
        loop {
            // The next cue depends on the run having taken up an edit. The database is in memory, so this is quick.
            while ws.open.stored.unanswered > 0
                && let Some(reply) = ws.worker.reply_within(STEP_TIME)
            {
                reply(ws)?;
            }
            let Some(plan) = ws.open.head().cloned() else { return Ok(None) };
            match self.player.next(&plan, ws.open_session().map(|session| session.open.run())) {
                None => return Ok(None),
                Some(Directive::Say(caption)) => {
                    let reading_time = GLANCE + READING_TIME_PER_LETTER * caption.words.len().min(1000) as u32;
                    (self.caption, self.released, ws.focus.considered) = (caption.words, false, caption.considered);
                    caption.headline.into_iter().for_each(|headline| self.headline = headline);
                    return Ok(Some(reading_time));
                }
                Some(Directive::Show(scene)) => ws.show(match scene {
                    ShownView::Plan => View::Plan,
                    ShownView::Graph => View::Graph,
                    ShownView::Timeline => View::Timeline,
                    ShownView::Run => View::Run,
                }),
                Some(Directive::Select(task)) => ws.open.selected = Some(task),
                Some(Directive::Edit(edit)) => ws.edit(edit, Cause::Edit("Edited"))?,
                // A run refers only to stored revisions.
                Some(Directive::Request(Request::Revise(_, revised))) => {
                    ws.session_or_new()?;
                    ws.change_plan(&plan, revised, Cause::Silent)?;
                }
                Some(Directive::Request(request)) => {
                    ws.simulate(request)?;
                    ws.open.jobs = ws.session().and_then(|session| session.run().jobs());
                }
                Some(Directive::Executor(event)) => {
                    ws.session_or_new()?.change(|run| run.simulate_executor(event))?;
                    return Ok(Some(STEP_TIME));
                }
                Some(Directive::Step) => {
                    ws.session_or_new()?;
                    ws.open.follows_run = true;
                    commands::advance(ws);
                    let (pause, session) =
                        (STEP_TIME.min(LONGEST_RUN / (plan.len().max(1) * 2) as u32), ws.session_or_new()?);

                    session.approach = Some(Transition::of(pause));
                    return Ok(Some(if session.has_just_rolled_back() { REWIND_TIME } else { pause }));
                }
            }
        }
    }

    /// The rows that it takes of a screen.
    pub fn layout(&mut self, screen: Rect, look: Look) -> u16 {
        let is_tall = screen.height >= TALL && !look.ascii;
        self.banner = letters::rows(&self.headline, screen.width - 8).filter(|_| is_tall);
        if is_tall { 4 + letters::HEIGHT } else { 4 }
    }

    pub fn draw(&self, area: Rect, buf: &mut Buffer) {
        let (said, all) = self.player.progress();
        let state = match self.pace {
            Pace::ByItself | Pace::ByKey => format!("{said}/{all}"),
            Pace::TakenOver => "you have taken over".into(),
            Pace::Over => format!("the end: explore, or {} to leave", Command::Quit),
        };
        let title = if self.banner.is_some() { &self.title } else { &self.headline };
        let inner = panel(&format!("{title} · {state}"), theme::attention(), area, buf);
        let style = if self.pace == Pace::TakenOver { theme::muted() } else { theme::STRONG };
        let banner = self.banner.iter().flatten().map(|row| line([span(row, theme::attention())]));
        put_centred(banner.chain([line([span(&self.caption, style)])]), inner.outer(Margin::new(2, 0)), buf);
    }
}
