//! Playing a simulation, and moving through any run's history.

use std::time::{Duration, Instant};

use crate::run::{Event, FailureAction, Phase, Request, TaskEvent};
use crate::service::{Result, Service};
use crate::text;
use crate::tui::action::View;
use crate::tui::worker::Urgency;
use crate::tui::workspace::{REWIND_TIME, Session, Transition, Workspace};

/// In events a second.
const SPEEDS: [u32; 8] = [1, 2, 4, 8, 16, 60, 300, 3000];
const MOST_FRAMES_A_SECOND: u32 = 30;

/// A place in [`SPEEDS`].
#[derive(Clone, Copy)]
pub struct Speed(usize);

impl Default for Speed {
    fn default() -> Self {
        Self(1)
    }
}

impl Speed {
    pub fn events_a_second(self) -> u32 {
        SPEEDS[self.0]
    }
}

pub(super) fn change_speed(ws: &mut Workspace, steps: isize) {
    ws.speed = Speed(ws.speed.0.saturating_add_signed(steps).min(SPEEDS.len() - 1));
    ws.notify(format!("{} a second", text::count(ws.speed.events_a_second() as usize, "event")));
}

fn ready_to_step(ws: &mut Workspace) -> Result<()> {
    ws.is_touched = true;
    let session = ws.session_or_new()?;
    session.stop_playing();
    if !session.is_in_past() && session.is_simulated() && *session.run().phase() == Phase::Paused {
        ws.simulate(Request::Continue)?;
    }
    ws.open.follows_run = true;
    if ws.focus.view == View::Plan {
        ws.focus.view = View::Run;
    }
    Ok(())
}

pub(super) fn play(ws: &mut Workspace) -> Result<()> {
    if ws.session().is_some_and(|session| !session.is_in_past() && session.run().has_ended()) {
        ws.start_simulation()?;
    }
    ready_to_step(ws)?;
    let session = ws.session_or_new()?;
    session.start_playing();
    if let Some(id) = (session.is_simulated() && !session.is_in_past()).then(|| session.open.id()) {
        ws.worker.submit(
            Urgency::Background,
            move |service: &Service| service.mark_playing(id),
            move |ws, mark| {
                let playback = ws.runs.get_mut(&id).and_then(|session| session.playback.as_mut());
                // Without the mark, other windows only take the simulation for paused.
                playback.into_iter().zip(mark).for_each(|(playback, mark)| playback.mark = Some(mark));
                Ok(false)
            },
        );
    }
    play_if_due(ws, Instant::now());
    Ok(())
}

/// Says whether it played.
pub fn play_if_due(ws: &mut Workspace, now: Instant) -> bool {
    let speed = ws.speed.events_a_second();
    if ws.open_session().and_then(|session| session.playback.as_ref()).is_none_or(|playback| playback.next_step > now) {
        return false;
    }
    let pause = Duration::from_secs(1) / speed.min(MOST_FRAMES_A_SECOND);
    let (goes_on, has_motion) = ((0..speed.div_ceil(MOST_FRAMES_A_SECOND)).all(|_| advance(ws)), ws.animation.is_on);
    match ws.open_session_mut() {
        Some(session) if goes_on => {
            let pause = if session.has_just_rolled_back() && has_motion { REWIND_TIME } else { pause };
            session.playback.iter_mut().for_each(|playback| playback.next_step = now + pause);
            session.approach = Some(Transition::of(pause));
        }
        session => _ = session.map(Session::stop_playing),
    }
    true
}

/// Takes one step, and says whether playing should go on.
pub fn advance(ws: &mut Workspace) -> bool {
    let Some(session) = ws.open_session_mut() else { return false };
    let was_in_past = session.is_in_past();
    let stepped = session.step();
    let run = session.run();
    let failed_for_good = match session.last_entry().map(|entry| &entry.event) {
        Some(Event::Task(id, TaskEvent::Failed(_, FailureAction::Hold | FailureAction::Abort))) => {
            run.plan().find(id.as_str()).filter(|&task| stepped && !run.is_handled(task))
        }
        _ => None,
    };
    let stuck = failed_for_good.or_else(|| session.needs_person().filter(|_| !stepped));
    let goes_on = stepped && !run.has_ended() && was_in_past == session.is_in_past();
    if let Some(task) = stuck.filter(|_| !was_in_past) {
        ws.open.selected = Some(run.plan()[task].id.clone());
        if !ws.focus.typing && ws.focus.view.shows_open_plan() {
            ws.focus.view = View::Run;
        }
        return false;
    }
    ws.select_latest_event();
    goes_on
}

pub(super) fn step(ws: &mut Workspace) -> Result<()> {
    ready_to_step(ws).map(|()| _ = advance(ws))
}

pub(super) fn next_landmark(ws: &mut Workspace) -> Result<()> {
    ready_to_step(ws)?;
    let at_landmark =
        |ws: &Workspace| ws.session().and_then(Session::last_entry).is_some_and(|entry| entry.event.is_landmark());
    while advance(ws) && !at_landmark(ws) {}
    Ok(())
}

pub(super) fn previous_landmark(ws: &mut Workspace) {
    let Some(session) = ws.session() else { return };
    let earlier = session.landmarks().iter().rfind(|&&place| place + 1 < session.position());
    ws.travel(earlier.map_or(0, |place| place + 1));
}
