//! Answers to the questions that reading a text raised.

use crate::plan::{EdgeKind, Edit, Issue, IssueCode};
use crate::service::Result;
use crate::text;
use crate::tui::overlay::{Menu, MenuItem};
use crate::tui::workspace::{Cause, Message, Workspace};

pub(super) fn pick_question(ws: &mut Workspace) -> Result<()> {
    let questions = ws.open.head().map(|plan| plan.questions().cloned().collect::<Vec<_>>()).unwrap_or_default();
    match <[Issue; 1]>::try_from(questions) {
        Ok([only]) => ask(ws, only),
        Err(questions) => {
            let item = |question: Issue| MenuItem::new(question.message.clone(), move |ws| ask(ws, question));
            ws.open_overlay(Menu::new("Open questions", questions.into_iter().map(item)))
        }
    }
}

fn ask(ws: &mut Workspace, question: Issue) -> Result<()> {
    let Some(plan) = ws.open.head().cloned() else { return Ok(()) };
    let answer = |label: &str, key, edit| MenuItem::new(label, |ws| ws.edit(edit, Cause::Edit("Answered"))).key(key);
    ws.open.selected = question.tasks.last().cloned().or(ws.open.selected.take());
    if let (IssueCode::GuessedOrder, [earlier, later]) = (question.code, &question.tasks[..]) {
        let title = |id: &crate::plan::TaskId| plan.find(id.as_str()).map(|task| text::clip(&plan[task].title, 30));
        let [first, second] = [earlier, later].map(|id| title(id).unwrap_or_default());
        let link = Edit::Link { earlier: earlier.clone(), later: later.clone(), kind: EdgeKind::MustPrecede };
        let unlink = Edit::Unlink(earlier.clone(), later.clone());
        let answers = [answer("Yes, it waits", 'y', link), answer("No, remove the link", 'n', unlink)];
        return ws.open_overlay(Menu::new(format!("Does \"{second}\" wait for \"{first}\"?"), answers));
    }
    let reword = question.span.map(|words| {
        let quoted = plan.intention().get(words.range()).map(|words| text::clip(words, 40)).unwrap_or_default();
        let go_there = move |ws: &mut Workspace| {
            ws.start_typing();
            ws.send(Message::PlaceCursor(words.0));
            Ok(())
        };
        MenuItem::new("Change the words", go_there).key('i').detail(quoted)
    });
    let title = question.suggestion.clone().unwrap_or(question.message.clone());
    let dismiss = MenuItem::new("The plan is right as it is", |ws| {
        ws.edit(Edit::Dismiss(question), Cause::Silent).map(|()| ws.notify("Question closed; u brings it back"))
    });
    ws.open_overlay(Menu::new(title, reword.into_iter().chain([dismiss.key('d')])))
}
