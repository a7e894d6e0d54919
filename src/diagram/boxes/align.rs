//! Places slots across the flow, so that as many wires as possible run straight, the critical path first.

use super::layers::Layers;
use crate::diagram::outline::WireRole;

const SETTLING_ROUNDS: usize = 8;

/// A wire between two layers. It is straight when `lower` starts `offset` cells further across than `upper`.
#[derive(Clone, Copy)]
pub struct Segment {
    pub upper: usize,
    pub lower: usize,
    pub offset: i32,
    pub role: WireRole,
}

pub struct Alignment<'a> {
    pub layers: &'a Layers,
    /// Slots below this number are nodes.
    pub nodes: usize,
    /// Each slot's extent across the flow, with the gap after it.
    pub extents: &'a [i32],
    pub segments: &'a [Segment],
}

/// Slots that move as one, because straight wires join them.
struct AlignedSlots {
    column_of: Vec<usize>,
    /// Where a slot starts, from the start of its column.
    shift: Vec<i32>,
}

impl Alignment<'_> {
    /// Where each slot starts. A `tight` result straightens only the critical path, and so takes less room.
    pub fn solve(&self, tight: bool) -> Vec<i32> {
        let AlignedSlots { column_of, shift } = self.columns(tight);
        let slots = column_of.len();
        // For each column, its neighbours with the least distance to them, and the places that would straighten its
        // wires.
        let mut ahead = vec![Vec::new(); slots];
        let (mut behind, mut pulls) = (ahead.clone(), ahead.clone());
        for pair in self.layers.layers.iter().flat_map(|layer| layer.windows(2)) {
            let distance = shift[pair[0]] + self.extents[pair[0]] - shift[pair[1]];
            ahead[column_of[pair[0]]].push((column_of[pair[1]], distance));
            behind[column_of[pair[1]]].push((column_of[pair[0]], distance));
        }
        for segment in self.segments.iter().filter(|segment| column_of[segment.upper] != column_of[segment.lower]) {
            let distance = shift[segment.upper] + segment.offset - shift[segment.lower];
            pulls[column_of[segment.lower]].push((column_of[segment.upper], distance));
            pulls[column_of[segment.upper]].push((column_of[segment.lower], -distance));
        }

        let mut least = vec![0; slots];
        (0..slots).for_each(|slot| least[column_of[slot]] = least[column_of[slot]].max(-shift[slot]));
        let mut start = least.clone();
        let mut open: Vec<usize> = behind.iter().map(Vec::len).collect();
        let mut order: Vec<usize> = (0..slots).filter(|&slot| column_of[slot] == slot && open[slot] == 0).collect();
        let mut done = 0;
        while let Some(&column) = order.get(done) {
            done += 1;
            for &(next, distance) in &ahead[column] {
                start[next] = start[next].max(start[column] + distance);
                open[next] -= 1;
                order.extend((open[next] == 0).then_some(next));
            }
        }

        // Packed to one side, the picture is as narrow as it can be. Columns now settle within that width.
        let end = |slot: usize| shift[slot] + self.extents[slot];
        let width = (0..slots).map(|slot| start[column_of[slot]] + end(slot)).max().unwrap_or(0);
        let mut most = vec![i32::MAX; slots];
        (0..slots).for_each(|slot| most[column_of[slot]] = most[column_of[slot]].min(width - end(slot)));
        for _ in 0..SETTLING_ROUNDS {
            order.reverse();
            for &column in order.iter().filter(|&&column| !pulls[column].is_empty()) {
                let mut wishes: Vec<i32> = pulls[column].iter().map(|&(other, gap)| start[other] + gap).collect();
                wishes.sort_unstable();
                let wish = wishes[(wishes.len() - 1) / 2].midpoint(wishes[wishes.len() / 2]);
                let low = behind[column].iter().map(|&(other, gap)| start[other] + gap).fold(least[column], i32::max);
                let high = ahead[column].iter().map(|&(other, gap)| start[other] - gap).fold(most[column], i32::min);
                start[column] = wish.min(high).max(low);
            }
        }
        let starts = (0..slots).map(|slot| start[column_of[slot]] + shift[slot]);
        let first = starts.clone().min().unwrap_or(0);
        starts.map(|start| start - first).collect()
    }

    /// Straightens segments in order of importance. Straight ones never cross, so the columns can be put in one order.
    fn columns(&self, tight: bool) -> AlignedSlots {
        let Layers { layers, layer_of, place, .. } = self.layers;
        let mut below = vec![Vec::new(); place.len()];
        let mut above = below.clone();
        for segment in self.segments {
            below[segment.upper].push(place[segment.lower]);
            above[segment.lower].push(place[segment.upper]);
        }
        below.iter_mut().chain(&mut above).for_each(|places| places.sort_unstable());
        let off_centre = |places: &[usize], own| (2 * places.partition_point(|&p| p < own) + 1).abs_diff(places.len());
        let mut segments: Vec<&Segment> =
            self.segments.iter().filter(|segment| !tight || segment.role == WireRole::Critical).collect();
        segments.sort_by_cached_key(|segment| {
            let touches_node = segment.upper.min(segment.lower) < self.nodes;
            let skew = off_centre(&below[segment.upper], place[segment.lower])
                + off_centre(&above[segment.lower], place[segment.upper]);
            (segment.role, touches_node, skew)
        });

        let mut straight: Vec<Vec<&Segment>> = vec![Vec::new(); layers.len()];
        for segment in segments {
            let chosen = &mut straight[layer_of[segment.upper]];
            let at = chosen.partition_point(|other| place[other.upper] < place[segment.upper]);
            let clears = |a: &Segment, b: &Segment| place[a.upper] < place[b.upper] && place[a.lower] < place[b.lower];
            if chosen[..at].last().is_none_or(|last| clears(last, segment))
                && chosen.get(at).is_none_or(|next| clears(segment, next))
            {
                chosen.insert(at, segment);
            }
        }
        let mut columns = AlignedSlots { column_of: (0..place.len()).collect(), shift: vec![0; place.len()] };
        for segment in straight.iter().flatten() {
            columns.column_of[segment.lower] = columns.column_of[segment.upper];
            columns.shift[segment.lower] = columns.shift[segment.upper] + segment.offset;
        }
        columns
    }
}
