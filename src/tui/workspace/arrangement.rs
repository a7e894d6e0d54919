//! The shown plan's tasks under their headings, as every view lists and folds them, and which of them are chosen.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use jiff::civil::Date;

use super::{Shown, Workspace};
use crate::plan::{Direction, Group, GroupName, Grouping, Moment, PerTask, Plan, TaskId, TaskIx};
use crate::service::now;
use crate::text;
use crate::tui::action::View;

const WIDEST_ID: usize = 14;

#[derive(Clone, PartialEq)]
enum Order {
    By(Grouping),
    /// For everyone, or for one person.
    Day(Date, Option<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    /// A place among the groups.
    Heading(usize),
    Task(TaskIx),
    /// A place among what a view adds of its own.
    Note(usize),
}

pub struct Arrangement {
    plan: Arc<Plan>,
    order: Order,
    folds: HashSet<GroupName>,
    pub groups: Vec<Group>,
    pub folded: Rc<[Group]>,
    pub rows: Rc<[Row]>,
    /// Where the selection can be, from top to bottom. A folded group's first task stands for it.
    pub stops: Vec<TaskIx>,
    group_of: PerTask<Option<usize>>,
    pub id_width: usize,
    /// By [`Direction`].
    pub counts: [usize; 4],
}

pub fn present(plan: &Plan) -> Moment {
    plan.actuals().map_or_else(now, |actuals| actuals.now)
}

impl Arrangement {
    fn new(plan: &Arc<Plan>, order: Order, folds: &HashSet<GroupName>) -> Self {
        let groups = match &order {
            Order::By(grouping) => plan.grouped(*grouping),
            Order::Day(_, person) => {
                let group = |section: &[_]| {
                    let (standings, tasks): (Vec<_>, _) = section.iter().copied().unzip();
                    Group { name: GroupName::Standing(standings[0]), tasks }
                };
                plan.agenda(present(plan), person.as_deref()).tasks.chunk_by(|a, b| a.0 == b.0).map(group).collect()
            }
        };
        let (mut rows, mut stops, mut group_of) = (Vec::new(), Vec::new(), PerTask::filled(plan.len(), None));
        for (place, Group { name, tasks }) in groups.iter().enumerate() {
            tasks.iter().for_each(|&task| group_of[task] = Some(place));
            rows.push(Row::Heading(place));
            if folds.contains(name) {
                stops.extend(tasks.first());
            } else {
                stops.extend(tasks);
                rows.extend(tasks.iter().copied().map(Row::Task));
            }
        }
        let titled = plan.tasks().iter().filter(|task| task.title != task.id.as_str());
        Self {
            id_width: titled.map(|task| text::cells(task.id.short())).max().unwrap_or(0).min(WIDEST_ID),
            counts: Direction::ALL.map(|direction| plan.count(direction)),
            folded: groups.iter().filter(|group| folds.contains(&group.name)).cloned().collect(),
            plan: plan.clone(),
            folds: folds.clone(),
            rows: rows.into(),
            order,
            groups,
            stops,
            group_of,
        }
    }

    /// `None` for the list of a day.
    pub fn grouping(&self) -> Option<Grouping> {
        if let Order::By(grouping) = self.order { Some(grouping) } else { None }
    }

    pub fn group_of(&self, task: TaskIx) -> Option<&Group> {
        self.groups.get(self.group_of[task]?)
    }

    pub fn is_folded(&self, group: &Group) -> bool {
        self.folds.contains(&group.name)
    }

    /// The folded group that hides the task.
    pub fn fold_of(&self, task: TaskIx) -> Option<&Group> {
        self.group_of(task).filter(|group| self.is_folded(group))
    }

    /// The row that shows the task, or the heading that hides it.
    pub fn row_of(&self, task: TaskIx) -> Row {
        self.group_of[task].filter(|_| self.fold_of(task).is_some()).map_or(Row::Task(task), Row::Heading)
    }

    /// A place among the stops.
    pub fn stop_of(&self, task: TaskIx) -> Option<usize> {
        let task = self.fold_of(task).map_or(task, |group| group.tasks[0]);
        self.stops.iter().position(|&stop| stop == task)
    }
}

impl Workspace {
    /// Worked out when it is first asked for after a change.
    pub fn arrangement(&self, shown: &Shown) -> Rc<Arrangement> {
        let mut known = self.arrangement.borrow_mut();
        let same = known.as_ref().filter(|known| Arc::ptr_eq(&known.plan, shown.plan));
        let order = match self.open.grouping {
            _ if self.focus.view == View::Run && self.shows_today() => {
                Order::Day(present(shown.plan).date(), self.open.person.clone())
            }
            Some(grouping) => Order::By(grouping),
            None => Order::By(self.usual_grouping(shown.plan)),
        };
        match same.filter(|known| known.order == order && known.folds == self.open.folds) {
            Some(same) => same.clone(),
            None => known.insert(Arrangement::new(shown.plan, order, &self.open.folds).into()).clone(),
        }
    }

    /// The writer's own headings, where the text has any near its start.
    fn usual_grouping(&self, plan: &Plan) -> Grouping {
        if plan.tasks().iter().take(500).any(|task| !task.group.is_empty()) { Grouping::Group } else { Grouping::Stage }
    }

    /// The folded group that the selection is in.
    pub fn selected_fold(&self) -> Option<Group> {
        let shown = self.shown().filter(|_| self.focus.view.shows_open_plan() && !self.open.folds.is_empty())?;
        self.arrangement(&shown).fold_of(shown.selected).cloned()
    }

    /// Whether commands act on marked tasks or a folded group, and not on the selected task.
    pub fn has_several_chosen(&self) -> bool {
        let Some(shown) = self.shown().filter(|_| self.focus.view.shows_open_plan()) else { return false };
        !shown.marked.is_empty()
            || !self.open.folds.is_empty() && self.arrangement(&shown).fold_of(shown.selected).is_some()
    }

    /// The marked tasks, or else those of the selected fold, or else the selected one.
    pub fn chosen(&self) -> Vec<TaskId> {
        let Some(shown) = self.shown() else { return Vec::new() };
        let tasks = match self.selected_fold() {
            _ if !shown.marked.is_empty() => shown.plan.indexes().filter(|&task| shown.is_marked(task)).collect(),
            Some(group) => group.tasks,
            None => vec![shown.selected],
        };
        tasks.into_iter().map(|task| shown.plan[task].id.clone()).collect()
    }

    pub fn chosen_in_words(&self) -> String {
        match (self.shown(), self.selected_fold()) {
            (None, _) => String::new(),
            (Some(shown), _) if !shown.marked.is_empty() => text::count(shown.marked.len(), "marked task"),
            (_, Some(group)) => format!("{}: {}", group.name, text::count(group.tasks.len(), "task")),
            (Some(shown), None) => shown.task().label(),
        }
    }

    /// Selects the task, and unfolds its group.
    pub fn reveal(&mut self, task: TaskId) {
        (self.open.selected, self.open.follows_run) = (Some(task), false);
        self.selected_fold().into_iter().for_each(|group| _ = self.open.folds.remove(&group.name));
    }

    /// Keeps the selection on the task that a menu's highlighted item is about.
    pub fn select_highlighted(&mut self) {
        let task = self.focus.overlay.as_ref().and_then(|overlay| overlay.highlighted()?.task.clone());
        task.into_iter().for_each(|task| self.reveal(task));
    }
}
