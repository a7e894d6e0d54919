//! Gives each net a port of its own on every slot that it touches, so that nets never meet on a border.

use std::collections::{BTreeMap, HashMap};

use super::layers::Layers;
use crate::diagram::outline::{Outline, WireRole};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PortSide {
    /// Faces the layer before.
    In,
    Out,
}

pub struct Port {
    pub slot: usize,
    pub side: PortSide,
    pub net: usize,
    /// Its place among the `count` ports on this side of the slot.
    pub rank: i32,
    pub count: i32,
}

/// A step from an out port to a port of the next layer, or of the same layer for a wire that turns back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hop {
    pub from: usize,
    pub to: usize,
}

pub struct Ports {
    pub ports: Vec<Port>,
    /// For each wire, its hops along its path.
    pub hops: Vec<Vec<Hop>>,
    /// Every hop to a next layer once, with the most important role that it carries.
    pub forward: BTreeMap<Hop, WireRole>,
    /// For each slot, the most ports that either side has.
    pub busiest: Vec<i32>,
}

impl Ports {
    pub fn new(outline: &Outline, net_of: &[usize], layers: &Layers) -> Self {
        let busiest = vec![1; layers.place.len()];
        let mut this = Self { ports: Vec::new(), hops: Vec::new(), forward: BTreeMap::new(), busiest };
        let mut known = HashMap::new();
        for ((wire, path), &net) in outline.wires.iter().zip(&layers.paths).zip(net_of) {
            let mut port = |slot: usize, side: PortSide, is_end: bool| {
                // Each kind needs its own arrowhead, and a wire from a node to itself needs two ports.
                *known.entry((slot, side, net, is_end.then_some(wire.kind))).or_insert_with(|| {
                    this.ports.push(Port { slot, side, net, rank: 0, count: 1 });
                    this.ports.len() - 1
                })
            };
            let mut hops = Vec::new();
            for pair in path.windows(2) {
                let side =
                    if layers.layer_of[pair[0]] == layers.layer_of[pair[1]] { PortSide::Out } else { PortSide::In };
                let from = port(pair[0], PortSide::Out, false);
                let hop = Hop { from, to: port(pair[1], side, pair[1] < outline.nodes.len()) };
                if side == PortSide::In {
                    let role = this.forward.entry(hop).or_insert(wire.role);
                    *role = wire.role.min(*role);
                }
                hops.push(hop);
            }
            this.hops.push(hops);
        }
        this.rank(layers);
        this
    }

    /// Orders the ports of each side by where their wires go.
    fn rank(&mut self, layers: &Layers) {
        let mut pull = vec![(0.0, 0.0); self.ports.len()];
        for hop in self.hops.iter().flatten() {
            for (near, far) in [(hop.from, hop.to), (hop.to, hop.from)] {
                let [here, there] = [near, far].map(|port| layers.place[self.ports[port].slot] as f64);
                let turns_back = self.ports[hop.to].side == PortSide::Out;
                pull[near].0 += if turns_back { f64::INFINITY.copysign(there - here) } else { there };
                pull[near].1 += 1.0;
            }
        }
        let sides: Vec<(usize, PortSide)> = self.ports.iter().map(|port| (port.slot, port.side)).collect();
        let centre = |port: usize| pull[port].0 / pull[port].1;
        let mut sorted: Vec<usize> = (0..self.ports.len()).collect();
        sorted.sort_by(|&a, &b| sides[a].cmp(&sides[b]).then(centre(a).total_cmp(&centre(b))));
        for side in sorted.chunk_by(|&a, &b| sides[a] == sides[b]) {
            for (rank, &port) in (0..).zip(side) {
                let port = &mut self.ports[port];
                (port.rank, port.count) = (rank, side.len() as i32);
                self.busiest[port.slot] = self.busiest[port.slot].max(port.count);
            }
        }
    }
}
