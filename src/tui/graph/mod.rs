//! The dependency graph on screen: what is in view, and how keys and the mouse change that.

mod draw;
mod legend;
mod lights;
mod overview;
#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::theme::Badge;
pub use crate::diagram::Heading;
pub use crate::diagram::glyph::ascii;
use crate::diagram::{Diagram, Dimensions, OVERVIEW_WIDTH, Outline, Point, Preference, Region, Subgraph, Subject};
use crate::plan::{Group, Plan, TaskId, TaskIx};
use ratatui::style::Style;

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
}

/// The part of a box's width that is filled, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Fill {
    pub from: f64,
    pub to: f64,
    pub style: Style,
}

/// What a task passes on along its wires.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    Done,
    #[default]
    Nothing,
    /// It has failed, or is held by a task that has.
    Hold,
}

#[derive(Clone, Copy, Default)]
pub struct TaskLook {
    /// `None` when there is no run.
    pub badge: Option<Badge>,
    pub fill: Option<Fill>,
    pub signal: Signal,
    /// By the search.
    pub is_hit: bool,
    pub is_marked: bool,
}

pub struct Scene<'a> {
    pub plan: &'a Arc<Plan>,
    pub look: &'a dyn Fn(TaskIx) -> TaskLook,
    /// Where the picture is of a run.
    pub run: Option<RunScene<'a>>,
}

pub struct RunScene<'a> {
    /// Whether the stage with this index has its checkpoint.
    pub is_saved: &'a dyn Fn(usize) -> bool,
    /// Where a task stands, for lanes, which have room for it.
    pub note: &'a dyn Fn(TaskIx) -> String,
    /// What a box says in place of the estimate.
    pub detail: &'a dyn Fn(TaskIx) -> Option<String>,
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
    folds: Rc<[Group]>,
    /// Stages are kept apart, and there is no legend.
    is_of_run: bool,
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
    drawn: Option<Rc<Drawn>>,
    /// What the diagram is made for. The viewport may be smaller for a while, and the picture then pans.
    room: Option<Dimensions>,
    /// Where the last frame put the picture.
    viewport: Option<Rect>,
    overview: Option<Rect>,
    /// The diagram's cell in the viewport's corner. It is negative where a small diagram is centred.
    origin: Point,
    /// The selection that was last brought into view.
    followed: Option<TaskIx>,

    /// Why the last key did nothing.
    notice: Option<&'static str>,
}

impl GraphWidget {
    pub fn of_run() -> Self {
        Self { options: Options { is_of_run: true, ..Options::default() }, ..Self::default() }
    }

    pub fn fold(&mut self, folds: &Rc<[Group]>) {
        self.options.folds = folds.clone();
    }

    /// Makes the diagram for the area, and scrolls to a new selection.
    pub fn layout(&mut self, plan: &Arc<Plan>, selected: Option<TaskIx>, area: Rect) {
        let picture = Rect { height: area.height - u16::from(area.height > 1), ..area };
        self.size_for(plan, picture);
        self.show_in(plan, selected, picture);
    }

    /// Makes the diagram for a room of this size, and says how many rows it has.
    pub fn size_for(&mut self, plan: &Arc<Plan>, room: Rect) -> u16 {
        self.room = Some(Dimensions { width: room.width.into(), height: room.height.into() });
        if room.is_empty() { 0 } else { u16::try_from(self.drawn(plan).diagram.layout.size.height).unwrap_or(u16::MAX) }
    }

    pub fn show_in(&mut self, plan: &Arc<Plan>, selected: Option<TaskIx>, area: Rect) {
        if area.is_empty() {
            self.viewport = None;
            return;
        }
        let selected = self.admit(plan, selected);
        let drawn = self.drawn(plan);
        let (layout, gutter) = (&drawn.diagram.layout, OVERVIEW_WIDTH as u16);
        let is_too_wide = layout.size.width > area.width.into();
        let has_room =
            layout.size.width + OVERVIEW_WIDTH <= area.width.into() || is_too_wide && area.width > 5 * gutter;
        let has_overview = (is_too_wide || layout.size.height > area.height.into()) && has_room && !layout.is_lanes();
        self.overview = has_overview.then(|| Rect { x: area.right() - gutter, width: gutter, ..area });
        let viewport = Rect { width: area.width - self.overview.map_or(0, |overview| overview.width), ..area };
        if self.viewport.replace(viewport) != Some(viewport) {
            self.followed = None;
        }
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
        let window = Region::new(self.origin, self.window());
        let palette = draw::Palette::new(&drawn.diagram, scene, node);
        palette.draw(window, viewport, buf);
        match self.overview {
            Some(area) => overview::draw(&drawn.diagram, &palette, window, area, buf),
            None => {
                let (top, rows) = (window.first.y.max(0) as usize, drawn.diagram.layout.size.height as usize);
                super::widgets::scrollbar(&(top..rows.min(top + usize::from(viewport.height))), rows, viewport, buf);
            }
        }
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
            GraphAction::Move(_) if selected.is_none() => return Some(current),
            GraphAction::Move(heading) => {
                self.followed = None;
                return self.step(plan, current, heading).or(selected);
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
                let ((x, y), room) = (heading.offset(), self.window());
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
                    return next_critical(plan, selected, true);
                }
            }
            GraphAction::ToggleFocus => {
                let is_focused = matches!(self.options.lens, Lens::Around(_));
                self.options.lens = if is_focused { Lens::Whole } else { Lens::Around(plan[current].id.clone()) };
                return Some(current);
            }
        }
        selected
    }

    /// The task at a place on the screen, by the last frame. A folded group gives its first task.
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
        let (layout, room) = (&drawn.diagram.layout, self.window());
        let settle = |origin: i32, size: i32, room: i32| {
            if size <= room { (size - room) / 2 } else { origin.clamp(0, size - room) }
        };
        self.origin.x = settle(self.origin.x.saturating_add(columns), layout.size.width, room.width);
        // The notes beside the lanes need the room.
        if self.options.is_of_run && layout.is_lanes() {
            self.origin.x = -1;
        }
        self.origin.y = settle(self.origin.y.saturating_add(rows), layout.size.height, room.height);
    }

    fn window(&self) -> Dimensions {
        self.viewport.map_or(ASSUMED_ROOM, |area| Dimensions { width: area.width.into(), height: area.height.into() })
    }

    /// Drops what the plan no longer has, and widens the view to take in a selection that was made elsewhere.
    fn admit(&mut self, plan: &Arc<Plan>, selected: Option<TaskIx>) -> Option<TaskIx> {
        let selected = selected.filter(|task| task.index() < plan.len());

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
        let task = selected?;
        if self.drawn(plan).diagram.outline.node_of[task].is_none() {
            self.options.lens = Lens::Around(plan[task].id.clone());
        }
        selected
    }

    fn drawn(&mut self, plan: &Arc<Plan>) -> Rc<Drawn> {
        let room = self.room.unwrap_or(ASSUMED_ROOM);
        let same = self.drawn.as_ref().filter(|drawn| Arc::ptr_eq(&drawn.plan, plan) && drawn.options == self.options);
        let suits = |drawn: &&Rc<Drawn>| {
            drawn.room == room
                || drawn.room.width == room.width && drawn.diagram.suits_any_height(drawn.options.preference)
        };
        if let Some(drawn) = same.filter(suits) {
            return Rc::clone(drawn);
        }
        let scope = match &self.options.lens {
            Lens::Whole => Subgraph::Whole,
            Lens::CriticalPath => Subgraph::CriticalPath,
            Lens::Around(centre) => plan.find(centre.as_str()).map_or(Subgraph::Whole, Subgraph::Around),
        };
        let subject = Subject { scope, folds: &self.options.folds, by_stage: self.options.is_of_run };
        let outline = same.map_or_else(|| Outline::new(plan, subject), |same| same.diagram.outline.clone());
        let diagram = Diagram::new(plan, outline, self.options.preference, room);
        let marks = legend::marks(plan, &diagram);
        self.followed = None;
        let drawn = Drawn { plan: Arc::clone(plan), options: self.options.clone(), room, diagram, marks };
        Rc::clone(self.drawn.insert(Rc::new(drawn)))
    }

    /// At the rim of a neighbourhood, the focus moves on with the selection.
    fn step(&mut self, plan: &Arc<Plan>, task: TaskIx, heading: Heading) -> Option<TaskIx> {
        let step = |drawn: Rc<Drawn>| {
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
        self.notice = Some("too big for boxes: focus on a task or fold groups");
    }

    /// Scrolls as little as shows the region with some of its surroundings, and centres one that was far away.
    fn reveal(&mut self, region: Region) {
        let room = self.window();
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
