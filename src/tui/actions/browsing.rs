//! Moving between views and tasks, and searching.

use crate::plan::TaskIx;
use crate::service::Result;
use crate::tui::action::{Action, Motion, View};
use crate::tui::app::App;
use crate::tui::graph::GraphAction;
use crate::tui::keys::Scope;
use crate::tui::overlay::{Item, Menu, Prompt};

impl App {
    pub fn show(&mut self, view: View) -> Result<()> {
        self.stop_typing();
        self.view = view;
        if view == View::Library { self.reload_library().map(drop) } else { Ok(()) }
    }

    pub fn select(&mut self, task: TaskIx) {
        // A click can arrive for a frame whose plan has just been replaced.
        if let Some(id) = self.shown().and_then(|shown| Some(shown.plan.tasks().get(task.index())?.id.clone())) {
            (self.desk.selected, self.follow_run) = (Some(id), false);
        }
    }

    /// The tasks from top to bottom, and the selected one's place among them.
    fn rows(&self) -> Option<(Vec<TaskIx>, usize)> {
        let shown = self.shown()?;
        let tasks: Vec<TaskIx> = match self.view {
            View::Timeline => self.timeline.groups(shown.plan).into_iter().flat_map(|group| group.tasks).collect(),
            _ => shown.plan.stages().iter().flat_map(|stage| stage.tasks.iter().copied()).collect(),
        };
        let place = tasks.iter().position(|&task| task == shown.selected)?;
        Some((tasks, place))
    }

    pub(super) fn move_selection(&mut self, motion: Motion) {
        if self.view == View::Library {
            self.library.move_selection(motion, self.page_rows);
        } else if let Some((tasks, place)) = self.rows() {
            self.select(tasks[motion.from(place, tasks.len() - 1, self.page_rows)]);
        }
    }

    pub(super) fn act_on_graph(&mut self, action: GraphAction) {
        let Some((plan, selected)) = self.shown().map(|shown| (shown.plan.clone(), shown.selected)) else { return };
        if let Some(task) = self.graph.act(action, &plan, Some(selected)).filter(|&task| task != selected) {
            self.select(task);
        }
    }

    pub(super) fn start_search(&mut self) -> Result<()> {
        let apply = |app: &mut App, query: &str| {
            if app.view == View::Library {
                app.library.search(query);
            } else {
                app.search = query.trim().to_lowercase();
                app.go_to_match(0);
            }
        };
        apply(self, "");
        self.open(Prompt::search(apply))
    }

    /// Goes to the nearest match, beginning `step` rows from the selection and going round.
    pub(super) fn go_to_match(&mut self, step: isize) {
        let (Some((mut tasks, place)), Some(shown)) = (self.rows(), self.shown()) else { return };
        let first = (place + usize::from(step > 0)) % tasks.len();
        tasks.rotate_left(first);
        let mut matches = tasks.into_iter().filter(|&task| shown.matches(task));
        if let Some(task) = if step < 0 { matches.next_back() } else { matches.next() } {
            self.select(task);
        }
    }

    pub(super) fn back(&mut self) {
        if self.view == View::Library {
            self.library.widen();
        } else if self.search.is_empty() {
            self.travel(usize::MAX);
        } else {
            self.search.clear();
        }
    }

    pub(super) fn open_palette(&mut self) -> Result<()> {
        let mut listed = vec![Action::Palette];
        let mut bindings: Vec<_> = self.bindings().collect();
        bindings.retain(|(_, binding)| {
            let is_motion =
                matches!(binding.action, Action::Move(_) | Action::Graph(GraphAction::Move(_) | GraphAction::Pan(_)));
            let is_new = !is_motion && !listed.contains(&binding.action);
            listed.push(binding.action);
            is_new
        });
        bindings.sort_by_key(|(scope, _)| *scope == Scope::Always);
        let items = bindings.into_iter().map(|(_, binding)| {
            let key = Some(binding.first_key()).filter(|key| self.action_for(key) == Some(binding.action));
            Item::new(binding.help, |app| app.perform_if_offered(binding.action)).detail(key.unwrap_or_default())
        });
        let menu = Menu::new("Commands", items);
        self.open(menu)
    }
}
