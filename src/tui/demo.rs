//! Plays a scenario with captions, on a library of its own.

use std::time::{Duration, Instant};

use super::action::View;
use super::app::{App, TerminalEffect};
use super::overlay::{Item, Menu};
use crate::decompose::Reader;
use crate::plan::Plan;
use crate::run::Status;
use crate::scenario::{Cue, Player, Scenario, Scene};
use crate::service::{Result, Service};
use crate::store::ResolvedId;

const STEP_TIME: Duration = Duration::from_millis(450);
/// However many tasks a plan has, a run through it takes about this long at most.
const LONGEST_RUN: Duration = Duration::from_secs(16);
const GLANCE: Duration = Duration::from_millis(1500);
const READING_TIME_PER_LETTER: Duration = Duration::from_millis(45);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    ByItself,
    ByKey,
    TakenOver,
    Over,
}

pub struct Demo {
    pub title: String,
    pub caption: String,
    pub pace: Pace,
    pub player: Player,
    pub next_cue: Option<Instant>,
    /// A key was pressed, so the script runs on to its next caption.
    released: bool,
}

impl App {
    pub fn for_demo(service: Service, reader: Reader, scenario: Scenario, by_key: bool) -> Result<Self> {
        let workflow = service.save(Plan::from(scenario.draft(&reader)?))?;
        let mut app = Self::new(service, reader)?;
        app.open_named(ResolvedId::Workflow(workflow.id))?;
        app.demo = Some(Demo {
            title: scenario.title.clone(),
            caption: scenario.summary.clone(),
            pace: if by_key { Pace::ByKey } else { Pace::ByItself },
            player: Player::new(scenario),
            next_cue: Some(Instant::now()),
            released: true,
        });
        app.cue_due(Instant::now())?;
        Ok(app)
    }

    pub(super) fn pick_demo(&mut self) -> Result<()> {
        let items = Scenario::demos().into_iter().map(|scenario| {
            let (title, name) = (scenario.title.clone(), scenario.name.clone());
            Item::new(title, move |app| {
                let _: () = app.errands.push(TerminalEffect::PlayDemo(Box::new(scenario.clone())));
                Ok(())
            })
            .detail(name)
        });
        self.open(Menu::new("Demos (your library is left alone)", items))
    }

    pub fn set_pace(&mut self, pace: Pace) {
        let Some(demo) = self.demo.as_mut().filter(|demo| demo.pace != Pace::Over) else { return };
        (demo.pace, demo.released) = (pace, false);
        demo.next_cue = (pace == Pace::ByItself).then(Instant::now);
        if pace == Pace::ByItself
            && let Some(session) = &mut self.desk.session
        {
            session.playback = None;
            session.travel(usize::MAX);
        }
    }

    /// Runs on to the next caption; at once, if the script is already on its way there.
    pub(super) fn next_caption(&mut self) -> Result<()> {
        let Some(demo) = &mut self.demo else { return Ok(()) };
        let hurry = std::mem::replace(&mut demo.released, true);
        demo.next_cue = Some(Instant::now());
        self.cue_due(Instant::now())?;
        while let Some(due) = self.demo.as_ref().filter(|demo| hurry && demo.released).and_then(|demo| demo.next_cue) {
            self.cue_due(due)?;
        }
        Ok(())
    }

    pub fn cue_due(&mut self, now: Instant) -> Result<bool> {
        // Out of `self` while it acts, so that its own actions do not count as the presenter's.
        let Some(mut demo) = self.demo.take_if(|demo| demo.next_cue.is_some_and(|due| due <= now)) else {
            return Ok(false);
        };
        let pause = self.follow_script(&mut demo);
        demo.next_cue = match pause {
            Ok(Some(pause)) if demo.released || demo.pace == Pace::ByItself => Some(now + pause),
            Ok(Some(_)) => None,
            Ok(None) | Err(_) => {
                demo.pace = if pause.is_ok() { Pace::Over } else { Pace::TakenOver };
                None
            }
        };
        self.demo = Some(demo);
        pause.map(|_| true)
    }

    /// Performs cues until one is worth looking at, and says for how long. `None` at the end.
    fn follow_script(&mut self, demo: &mut Demo) -> Result<Option<Duration>> {
        loop {
            let Some(plan) = self.desk.head().cloned() else { return Ok(None) };
            let run = self.desk.session.as_ref().map(|session| session.journal.run());
            match demo.player.next(&plan, run) {
                None => return Ok(None),
                Some(Cue::Say(caption)) => {
                    let reading_time = GLANCE + READING_TIME_PER_LETTER * caption.len().min(1000) as u32;
                    (demo.caption, demo.released) = (caption, false);
                    return Ok(Some(reading_time));
                }
                Some(Cue::Show(scene)) => self.show(match scene {
                    Scene::Plan => View::Plan,
                    Scene::Graph => View::Graph,
                    Scene::Timeline => View::Timeline,
                    Scene::Run => View::Run,
                })?,
                Some(Cue::Select(task)) => self.desk.selected = Some(task),
                Some(Cue::Edit(edit)) => self.edit(edit)?,
                Some(Cue::Request(request)) => {
                    self.ask(request.into())?;
                    self.jobs = self.session().and_then(|session| session.run().jobs());
                }
                Some(Cue::Executor(news)) => {
                    let session = self.session_or_new()?;
                    session.journal.on_executor_event(news);
                    session.caught_up(Status::Paused);
                    return Ok(Some(STEP_TIME));
                }
                Some(Cue::Step) => {
                    self.session_or_new()?;
                    self.follow_run = true;
                    self.advance();
                    return Ok(Some(STEP_TIME.min(LONGEST_RUN / (plan.len().max(1) * 2) as u32)));
                }
            }
        }
    }
}
