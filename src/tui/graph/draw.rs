//! Colours a window of the diagram and copies it to the screen.

use std::cell::RefCell;
use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};

use super::lights::Highlights;
use super::{Fill, RunScene, Scene, Signal, TaskLook};
use crate::diagram::{CellTag, Diagram, Node, NodePart, PaintState, Point, Region, Symbol, WireKind, WireRole};
use crate::plan::Origin;
use crate::text;
use crate::tui::theme::{self, Badge};
use crate::tui::widgets::{line, put, span};

pub struct Palette<'a> {
    diagram: &'a Diagram,
    scene: &'a Scene<'a>,
    selected: Option<usize>,
    /// In a run, colour says what has happened, so the selection lights nothing else.
    lights: Highlights,
    /// A folded group's takes a pass over its tasks, so each is kept for the frame.
    looks: RefCell<HashMap<usize, TaskLook>>,
}

impl<'a> Palette<'a> {
    pub fn new(diagram: &'a Diagram, scene: &'a Scene<'a>, selected: Option<usize>) -> Self {
        let lights = Highlights::new(diagram, scene.plan, selected.filter(|_| scene.run.is_none()));
        Self { diagram, scene, selected, lights, looks: RefCell::default() }
    }

    pub fn draw(&self, window: Region, area: Rect, buf: &mut Buffer) {
        let detail = |node: usize| match self.diagram.outline.nodes[node] {
            Node { ref tasks, folded: None, .. } => (self.scene.run.as_ref()?.detail)(tasks[0]),
            _ => None,
        };
        let overlay =
            PaintState { status: &|node| self.glyph(node), detail: &detail, emphasis: &|wire| self.emphasis(wire) };
        let canvas = self.diagram.paint(self.scene.plan, window, &overlay);
        let mut last = (CellTag::Nothing, theme::PLAIN);
        for ((position, point), cell) in area.positions().zip(window.points()).zip(&canvas.cells) {
            if cell.tag != last.0 {
                last = (cell.tag, self.style(cell.tag));
            }
            let style = self.fill_at(cell.tag, point).unwrap_or(last.1);
            let target = &mut buf[position];
            target.reset();
            match &cell.symbol {
                Symbol::Char(symbol) => _ = target.set_char(*symbol).set_style(style),
                Symbol::Cluster(cluster) => _ = target.set_symbol(cluster).set_style(style),
                Symbol::Covered => {}
            }
        }
        let Some(run) = &self.scene.run else { return };
        let is_free = |x: u16, y: u16| {
            canvas.cells[usize::from(y - area.y) * usize::from(area.width) + usize::from(x - area.x)].tag
                == CellTag::Nothing
        };
        if self.diagram.layout.is_lanes() {
            self.draw_notes(run, window, area, buf);
        } else {
            self.draw_checkpoints(run, window, area, is_free, buf);
        }
    }

    fn checkpoint_name(&self, stage: usize) -> String {
        let (plan, stage) = (self.scene.plan, self.scene.plan.stages()[stage].id);
        format!("⚑ {}", plan.given_checkpoint_name(stage).map_or(stage.title(), |name| text::clip(name, 30)))
    }

    /// A line across the picture after each stage, which is lit once its checkpoint is taken.
    fn draw_checkpoints(
        &self,
        run: &RunScene,
        window: Region,
        area: Rect,
        is_free: impl Fn(u16, u16) -> bool,
        buf: &mut Buffer,
    ) {
        let (layout, downwards) = (&self.diagram.layout, self.diagram.layout.flow().is_vertical());
        let mut labelled_up_to = area.x;
        for (stage, at) in self.diagram.stage_ends().into_iter().filter(|&(stage, _)| (run.is_saved)(stage)) {
            let whole = match downwards {
                true => Region::spanning(Point::new(window.first.x + 1, at), Point::new(window.last.x - 1, at)),
                false => Region::spanning(Point::new(at, -1), Point::new(at, layout.size.height)),
            };
            let Some(visible) = whole.overlap(window) else { continue };
            let on_screen =
                |point: Point| (area.x + (point.x - window.first.x) as u16, area.y + (point.y - window.first.y) as u16);
            for place in visible.points().map(on_screen).filter(|&(x, y)| is_free(x, y)) {
                buf[place].set_symbol(if downwards { "┄" } else { "┊" }).set_style(theme::good());
            }
            let (name, (x, y)) = (self.checkpoint_name(stage), on_screen(visible.first));
            // Beside a line that runs down, the name is over the stage that it ends.
            let before =
                |name: &str| x.checked_sub(text::cells(name) as u16 - 1).filter(|&start| start >= labelled_up_to);
            let places = match downwards {
                true => [(Some(x), format!("{name} ")), (Some(x), "⚑".into())],
                false => [format!("{} ⚑", &name["⚑ ".len()..]), "⚑".into()].map(|name| (before(&name), name)),
            };
            let fits = |(start, name): (Option<u16>, String)| {
                let mut columns = start?..start? + text::cells(&name) as u16;
                (columns.end <= area.right() && columns.all(|x| is_free(x, y))).then_some((start?, name))
            };
            if let Some((start, name)) = places.into_iter().find_map(fits) {
                buf.set_string(start, y, name, theme::good().patch(theme::STRONG));
                labelled_up_to = x + 2;
            }
        }
    }

    /// In lanes, each row goes on with where its task stands, and a stage's last row with its checkpoint.
    fn draw_notes(&self, run: &RunScene, window: Region, area: Rect, buf: &mut Buffer) {
        let Diagram { outline, layout } = self.diagram;
        let indent = u16::try_from(layout.size.width + 1 - window.first.x).unwrap_or(u16::MAX).min(area.width);
        let notes = Rect { x: area.x + indent, width: (area.width - indent).saturating_sub(1), ..area };
        let first = layout.nodes.partition_point(|placed| placed.region.first.y < window.first.y);
        for (index, placed) in
            layout.nodes.iter().enumerate().skip(first).take_while(|(_, placed)| placed.region.first.y <= window.last.y)
        {
            let (node, look) = (&outline.nodes[index], self.look(index));
            let style = look.badge.filter(|_| look.signal != Signal::Done).map_or(theme::muted(), |badge| badge.style);
            let note = node.folded.is_none().then(|| (run.note)(node.tasks[0])).filter(|note| !note.is_empty());
            let ended =
                node.stage.filter(|&stage| outline.nodes.get(index + 1).is_none_or(|next| next.stage != Some(stage)));
            let checkpoint = ended
                .filter(|&stage| (run.is_saved)(stage))
                .map(|stage| span(self.checkpoint_name(stage), theme::good()));
            // Where titles fill the row, a state that matters goes over the end of the title.
            let needed =
                note.as_ref().filter(|_| style != theme::muted()).map_or(0, |note| crate::text::cells(note) + 1);
            let missing = (needed.min(usize::from(area.width) / 3) as u16).saturating_sub(notes.width).min(indent);
            let notes = Rect { x: notes.x - missing, width: notes.width + missing, ..notes };
            let note = note.map(|note| span(format!("{}{note}  ", if missing > 0 { " " } else { "" }), style));
            let words = line(note.into_iter().chain(checkpoint));
            put(&words, notes, (placed.region.first.y - window.first.y) as usize, buf);
        }
    }

    fn look(&self, node: usize) -> TaskLook {
        *self.looks.borrow_mut().entry(node).or_insert_with(|| match self.diagram.outline.nodes[node].tasks[..] {
            [task] => (self.scene.look)(task),
            ref tasks => {
                let looks: Vec<TaskLook> = tasks.iter().map(|&task| (self.scene.look)(task)).collect();
                let foremost = looks
                    .iter()
                    .copied()
                    .max_by_key(|look| look.badge.as_ref().map(Badge::urgency))
                    .unwrap_or_default();
                let done = looks.iter().filter(|look| look.signal == Signal::Done).count() as f64 / looks.len() as f64;
                let is_working = |fill: &Fill| fill.style == theme::accent();
                TaskLook {
                    fill: foremost
                        .fill
                        .map(|fill| if is_working(&fill) { Fill { from: 0.0, to: done, ..fill } } else { fill }),
                    signal: looks.iter().map(|look| look.signal).max().unwrap_or_default(),
                    is_hit: looks.iter().any(|look| look.is_hit),
                    is_marked: looks.iter().all(|look| look.is_marked),
                    badge: foremost.badge,
                }
            }
        })
    }

    fn glyph(&self, node: usize) -> Option<&'static str> {
        let look = self.look(node);
        // A box of one row has no heavy border to say that it is critical.
        let is_critical = self.diagram.outline.nodes[node].critical
            && !self.diagram.layout.has_borders()
            && !self.diagram.layout.is_lanes();
        look.is_marked.then_some("●").or(look.badge.map(|badge| badge.glyph)).or(is_critical.then_some("◆"))
    }

    /// For the overview: how much the node matters there, and its mark.
    pub fn dot(&self, node: usize) -> (usize, &'static str, Style) {
        let (outline, badge) = (&self.diagram.outline.nodes[node], self.look(node).badge);
        let style = badge.map_or(theme::direction(self.scene.plan[outline.tasks[0]].direction), |badge| badge.style);
        match self.selected == Some(node) {
            true => (usize::MAX, "▪", style.patch(theme::SELECTED)),
            false => (
                badge.map_or(0, |badge| badge.urgency()) + usize::from(outline.critical),
                if outline.critical { "◆" } else { "▪" },
                style,
            ),
        }
    }

    /// The critical path is drawn on top, then the selection's own wires, then a cycle.
    fn emphasis(&self, wire: usize) -> u8 {
        let wire = self.diagram.outline.wires[wire];
        match self.lights.wire(wire) {
            _ if self.scene.run.is_some() && self.signal(wire.from, wire.to) == Signal::Hold => 5,
            _ if wire.role == WireRole::Critical => 4,
            Some(highlight) if highlight.is_direct => 3,
            _ if matches!(wire.role, WireRole::Loop | WireRole::Closing) => 2,
            highlight => highlight.is_some().into(),
        }
    }

    fn signal(&self, from: usize, to: usize) -> Signal {
        match self.look(from).signal {
            Signal::Hold if self.look(to).signal != Signal::Hold => Signal::Nothing,
            signal => signal,
        }
    }

    fn style(&self, tag: CellTag) -> Style {
        let wires = &self.diagram.outline.wires;
        match tag {
            CellTag::Nothing => theme::PLAIN,
            CellTag::Node(node, part) => self.node_style(node, part),
            CellTag::Condition(wire) if wires[wire].kind == WireKind::IfFails => theme::bad().patch(theme::STRONG),
            CellTag::Condition(_) => theme::good().patch(theme::STRONG),
            CellTag::Wire(wire) => {
                let wire = wires[wire];
                let signal = if self.scene.run.is_some() { self.signal(wire.from, wire.to) } else { Signal::Nothing };
                match (wire.role, signal, self.lights.wire(wire)) {
                    (WireRole::Loop | WireRole::Closing, ..) | (_, Signal::Hold, _) => theme::bad(),
                    (_, Signal::Done, _) => theme::good(),
                    (WireRole::Critical, ..) if self.scene.run.is_none() => theme::STRONG,
                    (_, _, Some(highlight)) if highlight.is_direct => highlight.style.patch(theme::STRONG),
                    (_, _, highlight) => highlight.map_or(theme::muted(), |highlight| highlight.style),
                }
            }
        }
    }

    /// The parts of a node that a fill or the selection's bar covers.
    fn is_on_bar(&self, part: NodePart) -> bool {
        match part {
            NodePart::Title | NodePart::Padding => true,
            NodePart::Id | NodePart::Detail | NodePart::Issue => !self.diagram.layout.has_borders(),
            NodePart::Frame | NodePart::Status | NodePart::Rim => false,
        }
    }

    fn fill_at(&self, tag: CellTag, point: Point) -> Option<Style> {
        let CellTag::Node(node, part) = tag else { return None };
        let fill = self.look(node).fill.filter(|_| self.is_on_bar(part))?;
        let label = self.diagram.label_of(node);
        let column = |share: f64| label.first.x + (share * f64::from(label.width())).round() as i32;
        let is_filled = (column(fill.from)..column(fill.to)).contains(&point.x);
        is_filled.then(|| self.node_style(node, part).patch(fill.style).patch(theme::SELECTED))
    }

    fn node_style(&self, index: usize, part: NodePart) -> Style {
        let (node, look) = (&self.diagram.outline.nodes[index], self.look(index));
        let task = &self.scene.plan[node.tasks[0]];
        let direction = theme::direction(task.direction);
        let words = match self.lights.node(index).filter(|highlight| highlight.is_direct) {
            Some(highlight) => highlight.style,
            None if look.signal == Signal::Hold => look.badge.map_or(theme::PLAIN, |badge| badge.style),
            None if node.folded.is_none() && task.origin == Origin::Implied => theme::muted(),
            None => theme::PLAIN,
        };
        let style = match part {
            NodePart::Frame if node.in_loop => theme::bad(),
            NodePart::Status | NodePart::Frame if look.is_marked => theme::attention(),
            // During a run the frame shows only the status: SOUTH is green, which would look like "done".
            NodePart::Frame => look.badge.map_or(direction, |badge| badge.style),
            NodePart::Status => look.badge.map_or(theme::STRONG, |badge| badge.style),
            NodePart::Issue => node.issue.map_or(theme::PLAIN, |severity| theme::severity(severity).style),
            NodePart::Id => direction.patch(theme::STRONG),
            NodePart::Title if look.is_hit => theme::hit(),
            NodePart::Title if node.critical => words.patch(theme::STRONG),
            NodePart::Title => words,
            NodePart::Detail => theme::muted(),
            NodePart::Padding | NodePart::Rim => theme::PLAIN,
        };
        match part {
            _ if self.selected != Some(index) => style,
            // In a run a bar would look like work that is done.
            NodePart::Title if self.scene.run.is_some() => style.add_modifier(Modifier::UNDERLINED | Modifier::BOLD),
            NodePart::Id if self.scene.run.is_some() && self.diagram.layout.has_borders() => {
                style.patch(theme::SELECTED_ROW)
            }
            NodePart::Status
                if self.scene.run.is_some()
                    && (!self.diagram.layout.has_borders() || task.title == task.id.as_str()) =>
            {
                style.patch(theme::SELECTED_ROW)
            }
            _ if self.scene.run.is_none() && self.is_on_bar(part) => style.fg(Color::Reset).patch(theme::SELECTED),
            _ => style,
        }
    }
}
