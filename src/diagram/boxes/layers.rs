//! Puts nodes in layers, and orders each layer so that few wires cross.

use std::collections::HashMap;

use crate::diagram::outline::{Outline, WireRole};

/// Beyond these, boxes would be neither quick nor readable.
const MOST_SLOTS: usize = 40_000;
const MOST_STEPS: usize = 400_000;
const WIDEST_LAYER: usize = 2_500;
/// Sweeps times slots: small graphs get many sweeps and large ones few.
const SWEEP_BUDGET: usize = 24_000;
/// Crossing the critical path counts for more than crossing another wire.
const CRITICAL_WEIGHT: usize = 2;

/// A slot is a place in a layer: first one for each node, then one wherever a net passes through a layer.
pub struct Layers {
    pub layer_of: Vec<usize>,
    /// The slots of each layer, in order.
    pub layers: Vec<Vec<usize>>,
    /// Each slot's place in its layer.
    pub place: Vec<usize>,
    /// For each wire, the slots from its end in the earlier layer to its other end.
    pub paths: Vec<Vec<usize>>,
}

/// For each slot, its neighbours in one of the two layers beside it, with weights.
type Neighbours = Vec<Vec<(usize, usize)>>;

impl Layers {
    /// With at most `broadest` nodes in a layer.
    pub fn new(outline: &Outline, net_of: &[usize], broadest: usize) -> Option<Self> {
        let mut layer_of = depths(outline, broadest);
        if outline.wires.iter().map(|wire| layer_of[wire.from].abs_diff(layer_of[wire.to])).sum::<usize>() > MOST_STEPS
        {
            return None;
        }
        let mut passing = HashMap::new();
        let mut paths = Vec::new();
        for (wire, &net) in outline.wires.iter().zip(net_of) {
            let forwards = layer_of[wire.from] <= layer_of[wire.to];
            let (first, last) = if forwards { (wire.from, wire.to) } else { (wire.to, wire.from) };
            let mut path = vec![first];
            for layer in layer_of[first] + 1..layer_of[last] {
                path.push(*passing.entry((net, layer)).or_insert_with(|| {
                    layer_of.push(layer);
                    layer_of.len() - 1
                }));
            }
            path.push(last);
            paths.push(path);
        }
        let layers = vec![Vec::new(); layer_of.iter().max().map_or(0, |deepest| deepest + 1)];
        let mut this = Self { place: vec![0; layer_of.len()], layer_of, layers, paths };
        if this.layer_of.len() > MOST_SLOTS {
            return None;
        }
        let (before, after) = this.neighbours(outline);
        this.fill(&after);
        if this.layers.iter().any(|layer| layer.len() > WIDEST_LAYER) {
            return None;
        }
        this.untangle(&before, &after);
        Some(this)
    }

    fn neighbours(&self, outline: &Outline) -> (Neighbours, Neighbours) {
        let mut steps = Vec::new();
        for (wire, path) in outline.wires.iter().zip(&self.paths) {
            let weight = if wire.role == WireRole::Critical { CRITICAL_WEIGHT } else { 1 };
            let descending = path.windows(2).filter(|pair| self.layer_of[pair[0]] < self.layer_of[pair[1]]);
            steps.extend(descending.map(|pair| (pair[0], pair[1], weight)));
        }
        steps.sort_unstable_by_key(|&(upper, lower, weight)| (upper, lower, std::cmp::Reverse(weight)));
        steps.dedup_by_key(|&mut (upper, lower, _)| (upper, lower));
        let mut before = vec![Vec::new(); self.layer_of.len()];
        let mut after = before.clone();
        for (upper, lower, weight) in steps {
            before[lower].push((upper, weight));
            after[upper].push((lower, weight));
        }
        (before, after)
    }

    /// A first order, depth first, which keeps written order and draws a tree without crossings.
    fn fill(&mut self, after: &Neighbours) {
        let mut seen = vec![false; self.layer_of.len()];
        let mut pending: Vec<usize> = (0..self.layer_of.len()).rev().collect();
        while let Some(slot) = pending.pop() {
            if !std::mem::replace(&mut seen[slot], true) {
                let layer = &mut self.layers[self.layer_of[slot]];
                self.place[slot] = layer.len();
                layer.push(slot);
                pending.extend(after[slot].iter().rev().map(|&(next, _)| next));
            }
        }
    }

    fn untangle(&mut self, before: &Neighbours, after: &Neighbours) {
        let mut best = (self.crossings(after), self.layers.clone());
        for sweep in 0..(SWEEP_BUDGET / self.place.len().max(1)).clamp(2, 16) {
            if best.0 == 0 {
                break;
            }
            for step in 0..self.layers.len() {
                match sweep % 2 {
                    0 => self.sort_by_neighbours(step, before),
                    _ => self.sort_by_neighbours(self.layers.len() - 1 - step, after),
                }
            }
            // Swapping equal pairs now and then gets out of orders that no single swap improves.
            self.swap_pairs([before, after], sweep % 4 >= 2);
            self.swap_pairs([before, after], false);
            let crossings = self.crossings(after);
            if crossings < best.0 {
                best = (crossings, self.layers.clone());
            }
        }
        self.layers = best.1;
        (0..self.layers.len()).for_each(|layer| self.renumber(layer));
    }

    fn renumber(&mut self, layer: usize) {
        self.layers[layer].iter().enumerate().for_each(|(place, &slot)| self.place[slot] = place);
    }

    /// Slots with no neighbour on that side stay where they are.
    fn sort_by_neighbours(&mut self, layer: usize, neighbours: &Neighbours) {
        let is_linked = |slot: usize| !neighbours[slot].is_empty();
        let centre = |slot: usize| {
            neighbours[slot].iter().map(|&(other, _)| self.place[other] as f64).sum::<f64>()
                / neighbours[slot].len() as f64
        };
        let linked = self.layers[layer].iter().filter(|&&slot| is_linked(slot));
        let mut sorted: Vec<(f64, usize)> = linked.map(|&slot| (centre(slot), slot)).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let places = self.layers[layer].iter_mut().filter(|slot| is_linked(**slot));
        places.zip(sorted).for_each(|(place, (_, slot))| *place = slot);
        self.renumber(layer);
    }

    fn swap_pairs(&mut self, sides: [&Neighbours; 2], even_if_equal: bool) {
        for layer in 0..self.layers.len() {
            for place in 1..self.layers[layer].len() {
                let (left, right) = (self.layers[layer][place - 1], self.layers[layer][place]);
                let (mut now, mut swapped) = (0, 0);
                for side in sides {
                    for &(a, a_weight) in &side[left] {
                        for &(b, b_weight) in &side[right] {
                            now += usize::from(self.place[a] > self.place[b]) * a_weight * b_weight;
                            swapped += usize::from(self.place[a] < self.place[b]) * a_weight * b_weight;
                        }
                    }
                }
                if swapped < now || even_if_equal && swapped == now && now > 0 {
                    self.layers[layer].swap(place - 1, place);
                    self.place.swap(left, right);
                }
            }
        }
    }

    /// Counts inversions with a Fenwick tree over the places of the next layer.
    fn crossings(&self, after: &Neighbours) -> usize {
        let mut crossings = 0;
        for pair in self.layers.windows(2) {
            let mut landed = vec![0; pair[1].len() + 1];
            for &slot in &pair[0] {
                for &(next, weight) in &after[slot] {
                    let mut at = pair[1].len() - 1 - self.place[next];
                    while at > 0 {
                        crossings += landed[at] * weight;
                        at &= at - 1;
                    }
                }
                for &(next, weight) in &after[slot] {
                    let mut at = pair[1].len() - self.place[next];
                    while at < landed.len() {
                        landed[at] += weight;
                        at += at & at.wrapping_neg();
                    }
                }
            }
        }
        crossings
    }
}

/// As early as possible, except that a node moves on towards what waits for it where that shortens the wires.
/// Where a layer is full, the nodes with the longest way ahead get its places.
fn depths(outline: &Outline, broadest: usize) -> Vec<usize> {
    let (count, stage) = (outline.nodes.len(), |node: usize| outline.nodes[node].stage);
    let mut ahead = vec![0; count];
    for node in (0..count).rev() {
        ahead[node] = outline.outputs(node).map(|wire| ahead[wire.to] + 1).max().unwrap_or(0);
    }
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&node| (stage(node), std::cmp::Reverse(ahead[node])));
    let (mut depth, mut last_of_stage, mut taken) = (vec![0; count], vec![0; count], Vec::new());
    for section in order.chunk_by(|&a, &b| stage(a) == stage(b)) {
        let first = taken.len();
        for &node in section {
            let earliest = outline.inputs(node).map(|wire| depth[wire.from] + 1).fold(first, usize::max);
            depth[node] = (earliest..taken.len()).find(|&layer| taken[layer] < broadest).unwrap_or(taken.len());
            taken.resize(taken.len().max(depth[node] + 1), 0);
            taken[depth[node]] += 1;
        }
        section.iter().for_each(|&node| last_of_stage[node] = taken.len() - 1);
    }
    for node in (0..count).rev().filter(|&node| outline.outputs(node).count() > outline.inputs(node).count()) {
        let latest = outline.outputs(node).map(|wire| depth[wire.to] - 1).fold(last_of_stage[node], usize::min);
        // A layer is never left empty.
        let later = (depth[node] + 1..=latest).rfind(|&layer| taken[layer] < broadest && taken[depth[node]] > 1);
        if let Some(layer) = later {
            taken[std::mem::replace(&mut depth[node], layer)] -= 1;
            taken[layer] += 1;
        }
    }
    depth
}
