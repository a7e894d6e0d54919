//! The Library view: every stored workflow, to be searched, filtered, opened and deleted.

mod draw;
mod list;

use std::ops::Range;
use std::sync::Arc;

pub use draw::ago;
pub use list::Filter;
use list::List;
use ratatui::layout::{Position, Rect};

use super::Pane;

use crate::service::{ResolvedId, Result, Summary};
use crate::text;
use crate::tui::action::{Action, View};
use crate::tui::commands::BrowseAction;
use crate::tui::keys::{Command, KeyGroup, bind};
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph, Prompt};
use crate::tui::screen::{Canvas, Target};
use crate::tui::widgets::Scroll;
use crate::tui::workspace::{Message, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryAction {
    OpenWorkflow,
    FilterStatus,
    DeleteWorkflow,
}

#[rustfmt::skip]
pub const LIBRARY_KEYS: KeyGroup = KeyGroup { title: "Library", applies: |ws| ws.is_browsing(View::Library), bindings: &[
    bind(Command::Open, Action::Library(LibraryAction::OpenWorkflow), "Open the workflow where it was left").hint(0, "open").menu('o', "Open"),
    bind(Command::Delete, Action::Library(LibraryAction::DeleteWorkflow), "Delete the workflow, after asking").menu('D', "Delete"),
    bind(Command::Filter, Action::Library(LibraryAction::FilterStatus), "Filter by status").menu('f', "Filter the list by status"),
] };

pub struct LibraryView {
    list: List,
    scroll: Scroll,
    /// The places in the list that are in view.
    window: Range<usize>,
}

impl LibraryView {
    pub fn new(all: Arc<[Summary]>) -> Self {
        Self { list: List::new(all), scroll: Scroll::default(), window: 0..0 }
    }

    pub fn offers(&self, ws: &Workspace, action: LibraryAction) -> bool {
        match action {
            LibraryAction::OpenWorkflow => self.list.selected().is_some(),
            LibraryAction::DeleteWorkflow => ws.may_write() && self.list.selected().is_some(),
            LibraryAction::FilterStatus => !self.list.all.is_empty(),
        }
    }

    pub fn perform(&mut self, ws: &mut Workspace, action: LibraryAction) -> Result<()> {
        match (action, self.list.selected()) {
            (LibraryAction::FilterStatus, _) => {
                let item = |(key, filter): (char, Filter)| {
                    MenuItem::sending(filter.name(), Message::FilterLibrary(filter))
                        .key(key)
                        .detail(self.list.count(filter))
                };
                ws.open_overlay(Menu::new("Show", Filter::ALL.map(item)))?;
            }
            (LibraryAction::OpenWorkflow, Some(summary)) => ws.open_workflow(ResolvedId::Workflow(summary.id)),
            (LibraryAction::DeleteWorkflow, Some(summary)) => ask_to_delete(ws, summary)?,
            (_, None) => {}
        }
        Ok(())
    }
}

fn ask_to_delete(ws: &mut Workspace, summary: &Summary) -> Result<()> {
    let (id, intention) = (summary.id, text::clip(&summary.title(), 200));
    let delete = move |ws: &mut Workspace| {
        ws.save_steps();
        // It may have to stop what a dead driver left running.
        ws.worker.ask_driver(
            move |service| service.remove(id),
            move |ws, _| {
                if ws.open.id() == Some(id) {
                    ws.close_workflow();
                    ws.send(Message::WriteText(String::new()));
                }
                ws.notify(format!("Deleted {}", id.short()));
                ws.poll_all();
                Ok(())
            },
        )
    };
    ws.load_overlay(
        move |service| service.runs_of(id),
        move |ws, runs| {
            let loss = format!("Its plan and {} go with it. This cannot be undone.", text::count(runs.len(), "run"));
            let paragraphs = [Paragraph::text(intention), Paragraph::default(), Paragraph::text(loss)];
            ws.open_overlay(Page::new(format!("Delete workflow {}?", id.short()), paragraphs).confirm("delete", delete))
        },
    )
}

impl Pane for LibraryView {
    fn layout(&mut self, _: &Workspace, area: Rect) {
        self.window = self.scroll.window(
            self.list.place,
            self.list.listed.len(),
            draw::areas(area, self.list.listed.len())[0].height,
        );
    }

    fn draw(&self, ws: &Workspace, area: Rect, canvas: &mut Canvas) {
        draw::draw(self, ws, area, canvas);
    }

    fn selection_in_words(&self, _: &Workspace) -> String {
        self.list
            .selected()
            .map(|summary| format!("{} {}", summary.id.short(), text::clip(&summary.title(), 60)))
            .unwrap_or_default()
    }

    fn receive(&mut self, _: &mut Workspace, message: &Message) {
        match message {
            Message::Listed(all) => self.list.reload(all),
            Message::FilterLibrary(filter) => self.list.filter(*filter),
            _ => {}
        }
    }

    fn offers_browsing(&self, _: &Workspace, action: BrowseAction) -> bool {
        match action {
            BrowseAction::Move(_) | BrowseAction::Search => !self.list.all.is_empty(),
            BrowseAction::Back => self.list.is_narrowed(),
            BrowseAction::NextMatch | BrowseAction::PreviousMatch => false,
        }
    }

    fn browse(&mut self, ws: &mut Workspace, action: BrowseAction) -> Result<()> {
        match action {
            BrowseAction::Move(motion) => self.list.move_selection(motion, ws.focus.page_rows),
            BrowseAction::Search => {
                self.list.search("");
                ws.open_overlay(Prompt::search())?;
            }
            BrowseAction::Back => self.list.widen(),
            BrowseAction::NextMatch | BrowseAction::PreviousMatch => {}
        }
        Ok(())
    }

    fn search(&mut self, _: &mut Workspace, query: &str) {
        self.list.search(query);
    }

    fn click(&mut self, _: &mut Workspace, target: Target, _: Position) -> Option<Action> {
        let Target::Row(place) = target else { return None };
        (std::mem::replace(&mut self.list.place, place) == place)
            .then_some(Action::Library(LibraryAction::OpenWorkflow))
    }
}
