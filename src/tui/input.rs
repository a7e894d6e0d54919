//! Turns keys, pastes and the mouse into actions.

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::action::{Action, AppAction, Motion};
use super::app::App;
use super::commands::ArrangeAction;
use super::keymap;
use super::keys::name_of;
use super::screen::Target;
use super::views::{WHEEL_ROWS, WriteAction};
use crate::service::Result;

pub fn handle(app: &mut App, event: Event) {
    app.workspace.is_touched = false;
    let outcome = match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => press(app, key),
        Event::Paste(text) => paste(app, &text),
        Event::Mouse(mouse) => use_mouse(app, mouse),
        Event::FocusGained => {
            app.workspace.poll_all();
            Ok(())
        }
        _ => Ok(()),
    };
    app.workspace.report(outcome);
    app.deliver_messages();
    if let Some(demo) = app.demo.as_mut().filter(|_| app.workspace.is_touched) {
        demo.take_over(&mut app.workspace);
    }
    app.settle();
}

fn press(app: &mut App, key: KeyEvent) -> Result<()> {
    let name = name_of(key);
    let (action, ws) = (keymap::action_for(app, &name), &mut app.workspace);
    ws.notice = None;
    let leaves = matches!(action, Some(Action::App(AppAction::Quit | AppAction::Suspend))) && name.starts_with("ctrl-");
    match (ws.focus.overlay.take_if(|_| !leaves), action) {
        (Some(overlay), _) => return overlay.key(ws, key, &name),
        (None, Some(action)) => return app.perform(action),
        (None, None) if !ws.focus.typing => keymap::why_not(ws, &name).into_iter().for_each(|reason| ws.notify(reason)),
        (None, None) if name != "enter" => app.views.plan.type_key(ws, key),
        (None, None) => {}
    }
    Ok(())
}

fn paste(app: &mut App, text: &str) -> Result<()> {
    app.workspace.notice = None;
    if let Some(overlay) = app.workspace.focus.overlay.take() {
        return overlay.paste(&mut app.workspace, text);
    }
    if !app.workspace.may_write() {
        return Ok(());
    }
    // Outside the editor, a paste is a new intention, not an addition to a stored one.
    if !app.workspace.focus.typing {
        let is_unplanned = app.workspace.open.typed.is_some();
        app.perform(Action::Write(if is_unplanned { WriteAction::StartTyping } else { WriteAction::NewIntention }))?;
        app.deliver_messages();
    }
    app.views.plan.paste(&mut app.workspace, text)
}

fn use_mouse(app: &mut App, mouse: MouseEvent) -> Result<()> {
    let (at, ws) = (Position::new(mouse.column, mouse.row), &mut app.workspace);
    match mouse.kind {
        MouseEventKind::ScrollUp => scroll(app, 0, -1),
        MouseEventKind::ScrollDown => scroll(app, 0, 1),
        MouseEventKind::ScrollLeft => scroll(app, -1, 0),
        MouseEventKind::ScrollRight => scroll(app, 1, 0),
        MouseEventKind::Down(MouseButton::Left) => match ws.focus.overlay.take() {
            Some(overlay) => overlay.click(ws, at),
            None => click(app, at),
        },
        MouseEventKind::Drag(MouseButton::Left) if ws.focus.overlay.is_none() => {
            let is_taken = app.views.get_mut(ws.focus.view, ws).drag(Some(at));
            if !is_taken && matches!(target_at(app, at), Some((_, Target::Strip))) { click(app, at) } else { Ok(()) }
        }
        _ => {
            app.views.get_mut(ws.focus.view, ws).drag(None);
            Ok(())
        }
    }
}

fn scroll(app: &mut App, columns: i32, rows: i32) -> Result<()> {
    let focus = &mut app.workspace.focus;
    if let Some(overlay) = &mut focus.overlay {
        (0..WHEEL_ROWS * rows.abs()).for_each(|_| overlay.scroll(Motion::of_wheel(rows)));
        return Ok(());
    }
    app.views
        .get_mut(focus.view, &app.workspace)
        .wheel(columns, rows)
        .map_or(Ok(()), |action| app.perform_if_offered(action))
}

fn target_at(app: &App, at: Position) -> Option<(Rect, Target)> {
    app.targets.iter().rfind(|(area, _)| area.contains(at)).copied()
}

fn click(app: &mut App, at: Position) -> Result<()> {
    let Some((area, target)) = target_at(app, at) else { return Ok(()) };
    let ws = &mut app.workspace;
    ws.notice = None;
    match target {
        Target::Action(action) => app.perform_if_offered(action)?,
        Target::Task(task) => {
            app.perform(Action::Write(WriteAction::StopTyping))?;
            app.workspace.select(task);
        }
        Target::Group(task) => {
            app.perform(Action::Write(WriteAction::StopTyping))?;
            app.workspace.select(task);
            app.perform_if_offered(Action::Arrange(ArrangeAction::Fold))?;
        }
        Target::Strip => {
            let events = ws.session().map_or(0, |session| session.open.entries().len());
            ws.travel(usize::from(at.x - area.x) * events / usize::from(area.width - 1).max(1));
        }
        Target::Editor | Target::Picture | Target::Row(_) => {
            let action = app.views.get_mut(ws.focus.view, ws).click(ws, target, at);
            action.map_or(Ok(()), |action| app.perform_if_offered(action))?;
        }
    }
    Ok(())
}
