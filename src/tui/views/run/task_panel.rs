//! One task of a real or reported run: what it asks of a person, its command, and its output.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use crate::plan::TaskIx;
use crate::run::{Need, Progress, Run};
use crate::text;
use crate::tui::keys::Command;
use crate::tui::theme;
use crate::tui::widgets::{hint, line, muted, panel, plain, put_all, put_on_edge, span, wrap};
use crate::tui::workspace::{Session, Workspace};

/// The task itself, unless it is the next step of a walk. Then it is the step before, whose output decides that.
pub fn task_with_output(run: &Run, task: TaskIx) -> TaskIx {
    let is_next = run.is_stepping() && matches!(run.task(task).progress, Progress::Waiting(_));
    let done = run.tasks_where(|progress| is_next && progress == Progress::Completed);
    let ended = |&earlier: &TaskIx| run.task(earlier).attempts.last().and_then(|last| Some(last.end?.0));
    done.filter(|&earlier| run.work(earlier).command().is_some()).max_by_key(ended).unwrap_or(task)
}

pub fn draw(session: &Session, index: TaskIx, ws: &Workspace, area: Rect, buf: &mut Buffer) {
    let (run, task) = (session.run(), &session.run().plan()[index]);
    let need = if let Progress::Waiting(need) = run.task(index).progress { Some(need) } else { None };
    let state = run.task(index);
    let overrun = session.open.overrun_of(index).filter(|_| !session.is_in_past()).map(|overrun| overrun.in_words());
    let standing = match state.attempts.last() {
        Some(attempt) if state.progress == Progress::Running && state.spent == 0 && state.stopping.is_none() => {
            super::whole(session.now() - attempt.start).to_string()
        }
        _ => run.standing(index, session.now()),
    };
    let holder = session.open.claim_on(index).filter(|_| !session.is_in_past()).map(|claim| claim.in_words());
    let facts: String = [standing]
        .into_iter()
        .chain(holder)
        .chain(overrun)
        .filter(|fact| !fact.is_empty())
        .map(|fact| format!(" · {fact}"))
        .collect();
    let label = text::clip(&task.label(), usize::from(area.width).saturating_sub(text::cells(&facts) + 6).max(12));
    let badge = theme::progress(state);
    let style = if need.is_some() || state.progress == Progress::Running { badge.style } else { theme::muted() };
    let inner = panel(&format!("{} {label}{facts}", badge.glyph), style, area, buf);
    let script = run.work(index).command().map(text::script_lines).unwrap_or_default();
    let script = script
        .into_iter()
        .enumerate()
        .map(|(place, words)| line([muted(if place == 0 { "$ " } else { "  " }), plain(words)]));
    let mut lead: Vec<Line> = Vec::new();
    match need {
        Some(need) => {
            let notes = task.notes.iter().flat_map(|note| note.lines());
            lead.extend(notes.flat_map(|note| wrap(line([plain(note)]), inner.width, 0)).chain(script));
            let question = wrap(question(need, ws.may_write()), inner.width, 0);
            let room = usize::from(inner.height).saturating_sub(question.len());
            if lead.len() > room {
                put_on_edge(Command::Open, "more", area, buf);
            }
            lead.truncate(room);
            lead.extend(question);
        }
        // The output needs the room.
        None => lead.extend(script.take(1.max(usize::from(inner.height) / 4))),
    }
    lead.extend(agent_notes(session, index, usize::from(inner.height) / 2));
    put_all(&lead, inner, buf);

    let [_, rest] = Layout::vertical([Constraint::Length(lead.len() as u16), Constraint::Fill(1)]).areas(inner);
    let writer = task_with_output(run, index);
    let output = ws.outputs.of(&run.plan()[writer].id);
    let expected = run.plan()[writer].expected_output.as_ref().filter(|_| need.is_none() || writer != index);
    let [left, right] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Fill(expected.is_some().into())]).spacing(2).areas(rest);
    let heading = match writer == index {
        true => expected.map(|_| "Printed".to_owned()),
        false => Some(format!(
            "{} printed{}",
            run.plan()[writer].id.mention(),
            if output.len() == 0 { " nothing" } else { "" }
        )),
    };
    let room = usize::from(rest.height).saturating_sub(heading.is_some().into());
    let left = if expected.is_some() { left } else { rest };
    let mut printed: Vec<Line> = heading.map(|words| line([muted(words)])).into_iter().collect();
    printed.extend(output.tail(usize::MAX, left.width, room, ""));
    printed.extend((printed.is_empty() && lead.is_empty()).then(|| line([muted("No output yet.")])));
    put_all(&printed, left, buf);
    let Some(expected) = expected else { return };
    let expected = expected.lines().map(|words| line([plain(words)]));
    put_all(&[line([muted("Expected")])].into_iter().chain(expected).collect::<Vec<_>>(), right, buf);
}

fn question(need: Need, may_answer: bool) -> Line<'static> {
    let (words, does) = match need {
        Need::Approval => ("It waits for your approval.  ", "approve"),
        Need::Step => ("This is a step for a person.  ", "it is done"),
    };
    let keys =
        hint(Command::Respond, does).into_iter().chain(hint(Command::Menu, "skip, and more")).filter(|_| may_answer);
    line([span(words, theme::attention())].into_iter().chain(keys))
}

/// The latest, oldest first.
fn agent_notes(session: &Session, task: TaskIx, most: usize) -> Vec<Line<'static>> {
    let id = &session.run().plan()[task].id;
    let recent = session.history().iter().rev().take(200);
    let notes = recent.filter(|entry| entry.event == "agent" && entry.task_id.as_ref() == Some(id)).take(most);
    let words = |message: &str| message.split_once('»').map_or("", |(_, note)| note.trim()).to_owned();
    let mut notes: Vec<Line> =
        notes.map(|entry| line([span(words(&entry.message), theme::tone(entry.tone))])).collect();
    notes.reverse();
    notes
}
