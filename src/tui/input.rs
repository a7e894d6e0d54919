//! Turns keys, pastes and the mouse into actions.

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::action::{Action, Motion, View};
use super::app::{App, Target};
use super::keys::name_of;
use crate::service::Result;

const WHEEL_ROWS: i32 = 3;

impl App {
    pub fn handle(&mut self, event: Event) {
        let outcome = match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            Event::FocusGained => self.poll().map(drop),
            _ => Ok(()),
        };
        self.report(outcome);
    }

    fn key(&mut self, key: KeyEvent) -> Result<()> {
        self.notice = None;
        let name = name_of(key);
        match self.action_for(&name) {
            Some(action @ (Action::Quit | Action::Suspend)) if name.starts_with("ctrl-") => self.perform(action),
            _ if self.overlay.is_some() => self.overlay_key(key, &name),
            Some(action) => self.perform(action),
            None if self.typing && name != "enter" => {
                let changed = self.editor.key(key);
                self.typed(changed);
                Ok(())
            }
            None => {
                self.why_not(&name).filter(|_| !self.typing).into_iter().for_each(|reason| self.tell(reason));
                Ok(())
            }
        }
    }

    fn paste(&mut self, text: &str) -> Result<()> {
        self.notice = None;
        if self.overlay.is_some() {
            return self.overlay_paste(text);
        }
        if !self.offers(Action::StartTyping) {
            return Ok(());
        }
        // Outside the editor, a paste is a new intention, not an addition to a stored one.
        if !self.typing {
            self.perform(if self.desk.preview.is_some() { Action::StartTyping } else { Action::NewIntention })?;
        }
        crate::plan::Limit::TextBytes.check(self.editor.text().len() + text.len())?;
        let changed = self.editor.insert(text);
        self.typed(changed);
        Ok(())
    }

    fn mouse(&mut self, mouse: MouseEvent) -> Result<()> {
        let at = Position::new(mouse.column, mouse.row);
        let wheel = match mouse.kind {
            MouseEventKind::ScrollUp => Some((0, -1)),
            MouseEventKind::ScrollDown => Some((0, 1)),
            MouseEventKind::ScrollLeft => Some((-1, 0)),
            MouseEventKind::ScrollRight => Some((1, 0)),
            _ => None,
        };
        match (mouse.kind, wheel) {
            (_, Some((columns, rows))) => self.wheel(columns, rows),
            (MouseEventKind::Down(MouseButton::Left), _) if self.overlay.is_some() => self.overlay_click(at),
            (MouseEventKind::Down(MouseButton::Left), _) => self.click(at),
            (MouseEventKind::Drag(MouseButton::Left), _) => self.drag(at),
            _ => {
                self.dragged_from = None;
                Ok(())
            }
        }
    }

    fn wheel(&mut self, columns: i32, rows: i32) -> Result<()> {
        let motion = if rows < 0 { Motion::Up } else { Motion::Down };
        let action = match (&mut self.overlay, self.view, columns) {
            (Some(overlay), ..) => {
                return {
                    let _: () = (0..WHEEL_ROWS * rows.abs()).for_each(|_| overlay.scroll(motion));
                    Ok(())
                };
            }
            (None, View::Graph, _) => {
                return {
                    self.graph.scroll(columns * WHEEL_ROWS * 2, rows * WHEEL_ROWS);
                    Ok(())
                };
            }
            (None, _, 0) => Action::Move(motion),
            (None, View::Timeline, ..0) => Action::Earlier,
            (None, View::Timeline, _) => Action::Later,
            _ => return Ok(()),
        };
        self.perform_if_offered(action)
    }

    fn target_at(&self, at: Position) -> Option<(ratatui::layout::Rect, Target)> {
        self.targets.iter().rfind(|(area, _)| area.contains(at)).copied()
    }

    fn click(&mut self, at: Position) -> Result<()> {
        let Some((area, target)) = self.target_at(at) else { return Ok(()) };
        self.notice = None;
        match target {
            Target::Action(action) => self.perform_if_offered(action)?,
            Target::Editor => {
                self.perform_if_offered(Action::StartTyping)?;
                self.editor.click(at);
            }
            Target::Example(place) => {
                self.editor.example = Some(place);
                self.perform_if_offered(Action::UseExample)?;
            }
            Target::Task(task) => {
                self.perform(Action::StopTyping)?;
                self.select(task);
            }
            Target::Graph => {
                self.dragged_from = Some(at);
                self.graph.task_at(at).into_iter().for_each(|task| self.select(task));
            }
            Target::Workflow(place) if self.library.place == place => self.perform_if_offered(Action::OpenWorkflow)?,
            Target::Workflow(place) => self.library.place = place,
            Target::Strip => {
                let events = self.session().map_or(0, |session| session.journal.entries().len());
                self.travel(usize::from(at.x - area.x) * events / usize::from(area.width - 1).max(1));
            }
        }
        Ok(())
    }

    fn drag(&mut self, to: Position) -> Result<()> {
        match (self.dragged_from, self.target_at(to)) {
            (Some(from), _) => {
                self.graph.scroll(i32::from(from.x) - i32::from(to.x), i32::from(from.y) - i32::from(to.y));
                self.dragged_from = Some(to);
                Ok(())
            }
            (None, Some((_, Target::Strip))) if self.overlay.is_none() => self.click(to),
            _ => Ok(()),
        }
    }
}
