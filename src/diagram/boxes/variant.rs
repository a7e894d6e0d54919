//! Turns a layered graph into cells, for one choice of flow and size of box.

use std::collections::BTreeMap;

use super::LayeredGraph;
use super::align::{Alignment, Segment};
use super::channel::{Channel, Pins};
use super::ports::{Port, PortSide};
use crate::diagram::caption::{self, Caption, spaced_width};
use crate::diagram::geometry::{Dimensions, Heading, Point, Region};
use crate::diagram::{Layout, LayoutForm, Placed, WireRoute};

/// About what a chip takes besides its title.
pub const CHIP_MARGINS: i32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxStyle {
    /// A border around the title.
    Card,
    /// One row in brackets.
    Chip,
}

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// Right or down.
    pub flow: Heading,
    pub look: BoxStyle,
    /// The room for a title.
    pub columns: i32,
    pub lines: usize,
    pub spacing: Spacing,
    /// Its captions are the compact ones.
    pub is_compact: bool,
    /// A layer with fewer boxes than this gives their titles the room that it saves.
    pub full_layer: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spacing {
    /// With bends where straight wires would take more room.
    Tight,
    Close,
    /// With gaps between the boxes of a layer.
    Apart,
    /// With those gaps, and longer wires.
    Roomy,
}

/// Where a layer and the channel after it lie along the flow.
#[derive(Clone, Copy)]
struct Band {
    start: i32,
    depth: i32,
    first_track: i32,
}

impl Variant {
    pub(super) fn lay_out(self, skeleton: &LayeredGraph) -> Layout {
        let LayeredGraph { outline, captions, layers, ports, .. } = skeleton;
        let mut boxes_in = vec![0; layers.layers.len()];
        (0..captions.len()).for_each(|node| boxes_in[layers.layer_of[node]] += 1);
        let columns = |node: usize| {
            let widened =
                (self.columns + CHIP_MARGINS) * self.full_layer as i32 / boxes_in[layers.layer_of[node]] - CHIP_MARGINS;
            self.columns.max(widened.min(self.columns * 2))
        };
        let title = |(node, caption): (usize, &Caption)| caption::wrap(&caption.title, columns(node), self.lines);
        let titles: Vec<Vec<String>> = captions.iter().enumerate().map(title).collect();
        let mut depths = vec![0; layers.layers.len()];
        let mut breadths = vec![1; layers.place.len()];
        for (node, (caption, title)) in captions.iter().zip(&titles).enumerate() {
            let (depth, breadth) = self.measure(caption, title, ports.busiest[node]);
            depths[layers.layer_of[node]] = depths[layers.layer_of[node]].max(depth);
            breadths[node] = breadth;
        }

        let offsets: Vec<i32> = ports.ports.iter().map(|port| self.offset(port, breadths[port.slot])).collect();
        let starts = self.align(skeleton, &breadths, &offsets);
        let pins: Vec<i32> = ports.ports.iter().zip(offsets).map(|(port, offset)| starts[port.slot] + offset).collect();
        let mut nets = vec![BTreeMap::<usize, Pins>::new(); layers.layers.len()];
        for (port, &pin) in ports.ports.iter().zip(&pins) {
            let layer = layers.layer_of[port.slot];
            match port.side {
                PortSide::Out => nets[layer].entry(port.net).or_default().entries.push(pin),
                PortSide::In => nets[layer - 1].entry(port.net).or_default().exits.push(pin),
            }
        }
        let channels: Vec<Channel> = nets.into_iter().map(Channel::route).collect();
        let bands = self.bands(skeleton, &depths, &channels);

        let place = |(node, lines): (usize, Vec<String>)| {
            let (layer, start) = (layers.layer_of[node], starts[node]);
            let first = self.point(bands[layer].start, start);
            let last = self.point(bands[layer].start + bands[layer].depth - 1, start + breadths[node] - 1);
            Placed { region: Region { first, last }, layer, lines, is_compact: self.is_compact, ..Placed::default() }
        };
        let nodes = titles.into_iter().enumerate().map(place).collect();
        let routes =
            (0..outline.wires.len()).map(|wire| self.route(skeleton, wire, &pins, &bands, &channels)).collect();
        let form =
            if self.look == BoxStyle::Card { LayoutForm::Cards(self.flow) } else { LayoutForm::Chips(self.flow) };
        Layout::new(form, nodes, routes)
    }

    fn is_vertical(self) -> bool {
        self.flow.is_vertical()
    }

    fn is_roomy(self) -> bool {
        self.spacing == Spacing::Roomy
    }

    fn point(self, along: i32, across: i32) -> Point {
        if self.is_vertical() { Point::new(across, along) } else { Point::new(along, across) }
    }

    /// A box's extent along the flow and across it. Room for a status is reserved, so that showing one moves nothing.
    fn measure(self, caption: &Caption, title: &[String], ports: i32) -> (i32, i32) {
        let title_width = title.iter().map(|line| caption::width(line)).max().unwrap_or(0);
        let heading = 2 + spaced_width(&caption.id) + caption.issue_width();
        let detail = spaced_width(&caption.detail);
        let Dimensions { width, height } = match self.look {
            BoxStyle::Chip => Dimensions { width: heading + title_width + detail + 2, height: 1 },
            BoxStyle::Card => {
                let border = if self.is_vertical() { heading + detail + 5 } else { heading.max(detail) + 3 };
                Dimensions { width: border.max(title_width + 4), height: title.len() as i32 + 2 }
            }
        };
        match (self.is_vertical(), self.look) {
            (true, _) => (height, width.max(2 * ports + 3)),
            (false, BoxStyle::Card) => (width, height.max(ports + 2)),
            (false, BoxStyle::Chip) => (width, height),
        }
    }

    /// Ports are spread around the middle of their side.
    fn offset(self, port: &Port, breadth: i32) -> i32 {
        let pitch = if self.is_vertical() { ((breadth - 2) / port.count).clamp(2, 6) } else { 1 };
        (breadth - 1 - (port.count - 1) * pitch) / 2 + port.rank * pitch
    }

    fn align(self, skeleton: &LayeredGraph, breadths: &[i32], offsets: &[i32]) -> Vec<i32> {
        let LayeredGraph { outline, layers, ports, .. } = skeleton;
        let apart = i32::from(self.spacing >= Spacing::Apart);
        let gap = if self.is_vertical() { 1 + 2 * apart } else { apart };
        let extents: Vec<i32> = breadths.iter().map(|breadth| breadth + gap).collect();
        let segments = ports.forward.iter().map(|(hop, &role)| {
            let (upper, lower) = (ports.ports[hop.from].slot, ports.ports[hop.to].slot);
            Segment { upper, lower, offset: offsets[hop.from] - offsets[hop.to], role }
        });
        let segments: Vec<Segment> = segments.collect();
        Alignment { layers, nodes: outline.nodes.len(), extents: &extents, segments: &segments }
            .solve(self.spacing == Spacing::Tight)
    }

    fn track_pitch(self) -> i32 {
        1 + i32::from(self.is_roomy() && !self.is_vertical())
    }

    fn bands(self, skeleton: &LayeredGraph, depths: &[i32], channels: &[Channel]) -> Vec<Band> {
        let LayeredGraph { outline, layers, .. } = skeleton;
        // The cells before the first track and after the last, where marks sit clear of any crossing.
        let (least_lead, least_tail) = match (self.is_vertical(), self.is_roomy()) {
            (true, _) => (0, 1),
            (false, false) => (1, 1),
            (false, true) => (2, 2),
        };
        let (mut leads, mut tails) = (vec![least_lead; depths.len()], vec![least_tail; depths.len()]);
        for wire in &outline.wires {
            let (from, to) = (layers.layer_of[wire.from], layers.layer_of[wire.to]);
            let marks = 1 + i32::from(wire.kind.is_conditional());
            let room = if from < to { &mut tails[to - 1] } else { &mut leads[to] };
            *room = marks.max(*room);
            if !wire.orders() {
                let room = if from <= to { &mut leads[from] } else { &mut tails[from - 1] };
                *room = 1.max(*room);
            }
        }
        let mut start = 0;
        let band = |layer: usize| {
            let tracks = ((channels[layer].tracks - 1) * self.track_pitch() + 1).max(i32::from(self.is_roomy()));
            let band = Band { start, depth: depths[layer], first_track: start + depths[layer] + leads[layer] };
            start = band.first_track + tracks + tails[layer];
            band
        };
        (0..depths.len()).map(band).collect()
    }

    fn route(
        self,
        skeleton: &LayeredGraph,
        wire: usize,
        pins: &[i32],
        bands: &[Band],
        channels: &[Channel],
    ) -> WireRoute {
        let LayeredGraph { outline, net_of, layers, ports, .. } = skeleton;
        let (net, hops) = (net_of[wire], &ports.hops[wire]);
        let on_border = |port: usize| {
            let band = bands[layers.layer_of[ports.ports[port].slot]];
            let along = if ports.ports[port].side == PortSide::In { band.start } else { band.start + band.depth - 1 };
            self.point(along, pins[port])
        };
        let mut points = vec![on_border(hops[0].from)];
        for hop in hops {
            let layer = layers.layer_of[ports.ports[hop.from].slot];
            let Some(passage) = channels[layer].passages.get(&net) else { continue };
            let along = |track: i32| bands[layer].first_track + track * self.track_pitch();
            let (turn, last_track) = passage.dogleg.unwrap_or((pins[hop.to], passage.track));
            let corners = [
                (passage.track, pins[hop.from]),
                (passage.track, turn),
                (last_track, turn),
                (last_track, pins[hop.to]),
            ];
            points.extend(corners.map(|(track, across)| self.point(along(track), across)));
        }
        points.push(on_border(hops[hops.len() - 1].to));
        if layers.paths[wire][0] != outline.wires[wire].from {
            points.reverse();
        }
        WireRoute::new(wire, points).stopping_short()
    }
}
