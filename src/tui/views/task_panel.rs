//! One task of a real or reported run: what it asks of a person, its command, and its output.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;

use crate::plan::TaskIx;
use crate::run::{Need, Progress, Run};
use crate::text;
use crate::tui::theme;
use crate::tui::widgets::{hint, line, muted, panel, plain, put_all, put_right, span, wrap};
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
    let inner = panel(&task.label(), if need.is_some() { theme::ATTENTION } else { theme::MUTED }, area, buf);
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
            let question = question(need, ws.may_write());
            let room = usize::from(inner.height).saturating_sub(question.len());
            if lead.len() > room {
                put_right(
                    &line([muted(" enter: more ")]),
                    area.inner(Margin::new(2, 0)),
                    usize::from(area.height) - 1,
                    buf,
                );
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
    let expected = run.plan()[writer].expected_output.as_ref().filter(|_| need.is_none() || writer != index);
    let [left, right] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Fill(expected.is_some().into())]).spacing(2).areas(rest);
    let heading = match writer == index {
        true => expected.map(|_| "Printed".to_owned()),
        false => Some(format!(
            "{} printed{}",
            run.plan()[writer].id.mention(),
            if ws.output.len() == 0 { " nothing" } else { "" }
        )),
    };
    let room = usize::from(rest.height).saturating_sub(heading.is_some().into());
    let left = if expected.is_some() { left } else { rest };
    let mut printed: Vec<Line> = heading.map(|words| line([muted(words)])).into_iter().collect();
    printed.extend(ws.output.tail(usize::MAX, left.width, room, ""));
    printed.extend((printed.is_empty() && lead.is_empty()).then(|| line([muted("No output yet.")])));
    put_all(&printed, left, buf);
    let Some(expected) = expected else { return };
    let expected = expected.lines().map(|words| line([plain(words)]));
    put_all(&[line([muted("Expected")])].into_iter().chain(expected).collect::<Vec<_>>(), right, buf);
}

fn question(need: Need, may_answer: bool) -> Vec<Line<'static>> {
    let (words, keys) = match need {
        Need::Approval => ("It waits for your approval.", [("p", "approve"), ("s", "skip it")]),
        Need::Step => ("This is a step for a person.", [("d", "it is done"), ("f", "it failed")]),
    };
    let keys = may_answer.then(|| line(keys.into_iter().flat_map(|(key, does)| hint(key, does))));
    [line([span(words, theme::ATTENTION)])].into_iter().chain(keys).collect()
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
