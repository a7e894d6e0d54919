//! The dependency graph on screen: what is in view, and how keys and the mouse change that.

mod draw;
mod legend;
mod lights;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::theme::Badge;
pub use crate::diagram::Heading;
pub use crate::diagram::glyph::ascii;
use crate::diagram::{Diagram, Dimensions, Outline, Point, Preference, Region, Subgraph};
use crate::plan::{Plan, StageId, TaskId, TaskIx};

/// What keys act on until the first frame says how much room there is.
const ASSUMED_ROOM: Dimensions = Dimensions { width: 80, height: 15 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphAction {
    /// Along an edge with or against the flow, and to a neighbour across it.
    Move(Heading),
    NextCritical,
    PreviousCritical,
    Pan(Heading),
    ToggleLanes,
    ToggleCriticalOnly,
    ToggleFocus,
    ToggleFold,
}

pub struct Scene<'a> {
    pub plan: &'a Arc<Plan>,
    /// A task's run status; `None` when there is no run.
    pub badge: &'a dyn Fn(TaskIx) -> Option<Badge>,
    /// Whether a task is a hit of the search.
    pub matches: &'a dyn Fn(TaskIx) -> bool,
}

/// A [`Subgraph`] that outlasts a revision of the plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Lens {
    #[default]
    Whole,
    CriticalPath,
    Around(TaskId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Options {
    preference: Preference,
    lens: Lens,
    folds: BTreeSet<StageId>,
}

/// A diagram, and all that it was made from.
struct Drawn {
    plan: Arc<Plan>,
    options: Options,
    room: Dimensions,
    diagram: Diagram,
    marks: Vec<legend::Mark>,
}

#[derive(Default)]
pub struct GraphWidget {
    options: Options,
    drawn: Option<Arc<Drawn>>,
    /// Where the last frame put the picture.
    viewport: Option<Rect>,
    /// The diagram's cell in the viewport's corner. It is negative where a small diagram is centred.
    origin: Point,
    /// The selection that was last brought into view.
    followed: Option<TaskIx>,
    /// A selection that may stay inside a folded stage, because a key of this view put it there.
    accepted: Option<TaskIx>,
    /// Why the last key did nothing.
    notice: Option<&'static str>,
}

impl GraphWidget {
    /// Makes the diagram for the area, and scrolls to a new selection.
    pub fn layout(&mut self, plan: &Arc<Plan>, selected: Option<TaskIx>, area: Rect) {
        let viewport = Rect { height: area.height - u16::from(area.height > 1), ..area };
        if self.viewport.replace(viewport) != Some(viewport) {
            self.followed = None;
        }
        if area.is_empty() {
            return;
        }
        let selected = self.admit(plan, selected);
        let drawn = self.drawn(plan);
        let node = selected.and_then(|task| drawn.diagram.outline.node_of[task]);
        if std::mem::replace(&mut self.followed, selected) != selected
            && let Some(node) = node
        {
            self.reveal(drawn.diagram.layout.nodes[node].region);
        }
        self.scroll(0, 0);
    }

    /// In the area of the last layout.
    pub fn draw(&self, scene: &Scene, area: Rect, buf: &mut Buffer) {
        let Some((drawn, viewport)) = self.drawn.as_ref().zip(self.viewport).filter(|_| !area.is_empty()) else {
            return;
        };
        let node = self.followed.and_then(|task| drawn.diagram.outline.node_of[task]);
        let window = Region::new(self.origin, self.room());
        draw::picture(&drawn.diagram, scene, node, window, viewport, buf);
        if viewport.height < area.height {
            legend::draw(drawn, self.notice, window, Rect { y: viewport.bottom(), height: 1, ..area }, buf);
        }
    }

    /// Returns the new selection.
    pub fn act(&mut self, action: GraphAction, plan: &Arc<Plan>, selected: Option<TaskIx>) -> Option<TaskIx> {
        self.notice = None;
        let selected = self.admit(plan, selected);
        let drawn = self.drawn(plan);
        let current = selected.or(drawn.diagram.outline.nodes.first().map(|node| node.tasks[0]))?;
        let path = plan.critical_path();
        match action {
            GraphAction::Move(_) if selected.is_none() => self.accepted = Some(current),
            GraphAction::Move(heading) => {
                self.accepted = Some(self.step(plan, current, heading).unwrap_or(current));
                self.followed = None;
            }
            GraphAction::NextCritical | GraphAction::PreviousCritical | GraphAction::ToggleCriticalOnly
                if path.is_empty() =>
            {
                self.notice = Some("a plan with a cycle has no critical path");
                return selected;
            }
            GraphAction::NextCritical | GraphAction::PreviousCritical => {
                self.followed = None;
                return next_critical(plan, selected, action == GraphAction::NextCritical);
            }
            GraphAction::Pan(heading) => {
                let ((x, y), room) = (heading.offset(), self.room());
                self.scroll(x * (room.width / 3).max(1), y * (room.height / 2).max(1));
                return selected;
            }
            GraphAction::ToggleLanes => {
                let in_lanes = drawn.diagram.layout.is_lanes();
                self.toggle_lanes(plan, in_lanes);
                return selected;
            }
            GraphAction::ToggleCriticalOnly if self.options.lens == Lens::CriticalPath => {
                self.options.lens = Lens::Whole
            }
            GraphAction::ToggleCriticalOnly => {
                self.options.lens = Lens::CriticalPath;
                if !plan.is_critical(current) {
                    self.accepted = next_critical(plan, selected, true);
                }
            }
            GraphAction::ToggleFocus => {
                let is_focused = matches!(self.options.lens, Lens::Around(_));
                self.options.lens = if is_focused { Lens::Whole } else { Lens::Around(plan[current].id.clone()) };
                self.accepted = Some(current);
            }
            GraphAction::ToggleFold => {
                if !self.options.folds.remove(&plan.stage_id(current)) {
                    self.options.folds.insert(plan.stage_id(current));
                }
                self.accepted = Some(current);
            }
        }
        self.accepted
    }

    /// The task at a place on the screen, by the last frame. A folded stage gives its first task.
    pub fn task_at(&self, position: Position) -> Option<TaskIx> {
        let viewport = self.viewport.filter(|viewport| viewport.contains(position))?;
        let diagram = &self.drawn.as_ref()?.diagram;
        let (x, y) = (i32::from(position.x - viewport.x), i32::from(position.y - viewport.y));
        let point = Point::new(self.origin.x + x, self.origin.y + y);
        let node = diagram.layout.nodes.iter().position(|node| node.region.contains(point))?;
        Some(diagram.outline.nodes[node].tasks[0])
    }

    /// Moves the window right and down over the diagram, as far as there is something to see.
    pub fn scroll(&mut self, columns: i32, rows: i32) {
        let Some(drawn) = &self.drawn else { return };
        let (layout, room) = (&drawn.diagram.layout, self.room());
        let settle = |origin: i32, size: i32, room: i32| {
            if size <= room { (size - room) / 2 } else { origin.clamp(0, size - room) }
        };
        self.origin.x = settle(self.origin.x.saturating_add(columns), layout.size.width, room.width);
        self.origin.y = settle(self.origin.y.saturating_add(rows), layout.size.height, room.height);
    }

    fn room(&self) -> Dimensions {
        self.viewport.map_or(ASSUMED_ROOM, |area| Dimensions { width: area.width.into(), height: area.height.into() })
    }

    /// Drops what the plan no longer has, and widens the view to take in a selection that was made elsewhere.
    fn admit(&mut self, plan: &Arc<Plan>, selected: Option<TaskIx>) -> Option<TaskIx> {
        let selected = selected.filter(|task| task.index() < plan.len());
        self.options.folds.retain(|id| plan.stages().binary_search_by_key(id, |stage| stage.id).is_ok());
        let holds = match &self.options.lens {
            Lens::Whole => true,
            Lens::CriticalPath => {
                !plan.critical_path().is_empty() && selected.is_none_or(|task| plan.is_critical(task))
            }
            Lens::Around(centre) => plan.find(centre.as_str()).is_some(),
        };
        if !holds {
            self.options.lens = Lens::Whole;
        }
        let is_new = std::mem::replace(&mut self.accepted, selected) != selected;
        let task = selected?;
        if is_new {
            self.options.folds.remove(&plan.stage_id(task));
        }
        if self.drawn(plan).diagram.outline.node_of[task].is_none() {
            self.options.lens = Lens::Around(plan[task].id.clone());
        }
        selected
    }

    fn drawn(&mut self, plan: &Arc<Plan>) -> Arc<Drawn> {
        let room = self.room();
        let same = self.drawn.as_ref().filter(|drawn| Arc::ptr_eq(&drawn.plan, plan) && drawn.options == self.options);
        let suits = |drawn: &&Arc<Drawn>| {
            drawn.room == room
                || drawn.room.width == room.width && drawn.diagram.suits_any_height(drawn.options.preference)
        };
        if let Some(drawn) = same.filter(suits) {
            return Arc::clone(drawn);
        }
        let scope = match &self.options.lens {
            Lens::Whole => Subgraph::Whole,
            Lens::CriticalPath => Subgraph::CriticalPath,
            Lens::Around(centre) => plan.find(centre.as_str()).map_or(Subgraph::Whole, Subgraph::Around),
        };
        let outline =
            same.map_or_else(|| Outline::new(plan, scope, &self.options.folds), |same| same.diagram.outline.clone());
        let diagram = Diagram::new(plan, outline, self.options.preference, room);
        let marks = legend::marks(plan, &diagram);
        self.followed = None;
        let drawn = Drawn { plan: Arc::clone(plan), options: self.options.clone(), room, diagram, marks };
        Arc::clone(self.drawn.insert(Arc::new(drawn)))
    }

    /// At the rim of a neighbourhood, the focus moves on with the selection.
    fn step(&mut self, plan: &Arc<Plan>, task: TaskIx, heading: Heading) -> Option<TaskIx> {
        let step = |drawn: Arc<Drawn>| {
            let Diagram { outline, .. } = &drawn.diagram;
            Some(outline.nodes[drawn.diagram.step(outline.node_of[task]?, heading)?].tasks[0])
        };
        step(self.drawn(plan)).or_else(|| {
            let Lens::Around(centre) = &mut self.options.lens else { return None };
            *centre = plan[task].id.clone();
            step(self.drawn(plan))
        })
    }

    /// Goes back to choosing by the room whenever that gives what was asked for.
    fn toggle_lanes(&mut self, plan: &Arc<Plan>, in_lanes: bool) {
        for preference in [Preference::WhatFits, if in_lanes { Preference::Boxes } else { Preference::Lanes }] {
            self.options.preference = preference;
            if self.drawn(plan).diagram.layout.is_lanes() != in_lanes {
                return;
            }
        }
        self.options.preference = Preference::WhatFits;
        self.notice = Some("too big for boxes: focus on a task or fold stages");
    }

    /// Scrolls as little as shows the region with some of its surroundings, and centres one that was far away.
    fn reveal(&mut self, region: Region) {
        let room = self.room();
        let follow = |origin: i32, room: i32, first: i32, last: i32| {
            let spare = (room - (last - first + 1)).max(0);
            if last < origin - room / 2 || first > origin + room + room / 2 {
                first - spare / 2
            } else {
                origin.max(last + 1 + spare / 4 - room).min(first - spare / 4)
            }
        };
        self.origin.x = follow(self.origin.x, room.width, region.first.x, region.last.x);
        self.origin.y = follow(self.origin.y, room.height, region.first.y, region.last.y);
    }
}

/// The critical task after or before the selection in the plan's order; at either end of the path, that end.
fn next_critical(plan: &Plan, selected: Option<TaskIx>, forwards: bool) -> Option<TaskIx> {
    let path = plan.critical_path();
    let Some(place) = plan.order().iter().position(|&task| Some(task) == selected) else {
        return if forwards { path.first() } else { path.last() }.copied();
    };
    let is_critical = |task: &&TaskIx| plan.is_critical(**task);
    if forwards {
        plan.order()[place + 1..].iter().find(is_critical).or(path.last()).copied()
    } else {
        plan.order()[..place].iter().rfind(is_critical).or(path.first()).copied()
    }
}
