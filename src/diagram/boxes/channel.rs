//! Routes the nets between two layers. Each net that is not straight gets a track across the flow.

use std::collections::{BTreeMap, HashMap, HashSet};

/// Where a net meets the layer before the channel and the layer after it, as sorted places across the flow.
#[derive(Clone, Default)]
pub struct Pins {
    pub entries: Vec<i32>,
    pub exits: Vec<i32>,
}

impl Pins {
    fn span(&self) -> (i32, i32) {
        let ends =
            [&self.entries, &self.exits].into_iter().flat_map(|pins| pins.first().into_iter().chain(pins.last()));
        ends.fold((i32::MAX, i32::MIN), |(low, high), &pin| (low.min(pin), high.max(pin)))
    }
}

/// A net's way through the channel.
#[derive(Clone, Copy, Default)]
pub struct Passage {
    pub track: i32,
    /// Where it steps over to a later track, and that track. This frees nets that each have to come before the other.
    pub dogleg: Option<(i32, i32)>,
}

#[derive(Default)]
pub struct Channel {
    pub tracks: i32,
    /// By net. A straight net has none.
    pub passages: HashMap<usize, Passage>,
}

/// A stretch of one track.
struct TrackSegment {
    net: usize,
    pins: Pins,
    span: (i32, i32),
    /// For the second half of a net that was split, where it steps over.
    dogleg: Option<i32>,
    /// Runs whose entry is in line with one of its exits. Were it to come before them, the two lines would merge.
    after: Vec<usize>,
    /// How many more crossings there are if it takes the next track than if it takes the last.
    crossing_cost: i32,
    track: Option<i32>,
}

impl TrackSegment {
    fn new(net: usize, pins: Pins) -> Self {
        Self { net, span: pins.span(), pins, dogleg: None, after: Vec::new(), crossing_cost: 0, track: None }
    }

    fn touches(&self, other: &Self) -> bool {
        self.span.0 <= other.span.1 + 1 && other.span.0 <= self.span.1 + 1
    }

    /// How many more crossings the two have if this one comes first.
    fn crossing_cost_before(&self, other: &Self) -> i32 {
        let within = |pins: &[i32], (low, high): (i32, i32)| {
            (pins.partition_point(|&pin| pin <= high) - pins.partition_point(|&pin| pin < low)) as i32
        };
        let crossings = |a: &Self, b: &Self| within(&a.pins.exits, b.span) + within(&b.pins.entries, a.span);
        if self.touches(other) { crossings(self, other) - crossings(other, self) } else { 0 }
    }
}

impl Channel {
    pub fn route(mut nets: BTreeMap<usize, Pins>) -> Self {
        for pins in nets.values_mut().flat_map(|pins| [&mut pins.entries, &mut pins.exits]) {
            pins.sort_unstable();
            pins.dedup();
        }
        let mut taken: HashSet<i32> = nets.values().flat_map(|p| p.entries.iter().chain(&p.exits)).copied().collect();
        let mut runs: Vec<TrackSegment> = nets.into_iter().map(|(net, pins)| TrackSegment::new(net, pins)).collect();
        runs.retain(|run| run.span.0 < run.span.1);
        let entering: HashMap<i32, usize> = runs
            .iter()
            .enumerate()
            .flat_map(|(index, run)| run.pins.entries.iter().map(move |&pin| (pin, index)))
            .collect();
        for index in 0..runs.len() {
            let in_line = runs[index].pins.exits.iter().filter_map(|pin| entering.get(pin).copied());
            runs[index].after = in_line.filter(|&other| other != index).collect();
            runs[index].crossing_cost = runs.iter().map(|other| runs[index].crossing_cost_before(other)).sum();
        }

        let mut channel = Self::default();
        while let Some(waiting) = runs.iter().position(|run| run.track.is_none()) {
            let blocker = |run: usize| runs[run].after.iter().copied().find(|&other| runs[other].track.is_none());
            let ready = (waiting..runs.len()).filter(|&run| runs[run].track.is_none() && blocker(run).is_none());
            let next = match ready.min_by_key(|&run| runs[run].crossing_cost) {
                Some(next) => next,
                None => {
                    let in_circle = (0..runs.len()).fold(waiting, |run, _| blocker(run).unwrap_or(run));
                    split(&mut runs, in_circle, &mut taken);
                    in_circle
                }
            };
            let in_the_way = runs.iter().filter(|other| other.touches(&runs[next])).filter_map(|other| other.track);
            let track = in_the_way.max().map_or(0, |last| last + 1);
            runs[next].track = Some(track);
            for other in 0..runs.len() {
                runs[other].crossing_cost -= runs[other].crossing_cost_before(&runs[next]);
            }
            channel.tracks = channel.tracks.max(track + 1);
            let passage = channel.passages.entry(runs[next].net).or_insert(Passage { track, dogleg: None });
            passage.dogleg = runs[next].dogleg.map(|place| (place, track));
        }
        channel
    }
}

/// Leaves the run with its entries, which wait for nothing, and moves its exits to a new run.
fn split(runs: &mut Vec<TrackSegment>, index: usize, taken: &mut HashSet<i32>) {
    let TrackSegment { net, span, .. } = runs[index];
    let middle = span.0.midpoint(span.1);
    let mut outwards = (0..).flat_map(|distance| [middle + distance, middle - distance]);
    let place = outwards.find(|&place| place >= 0 && taken.insert(place)).unwrap_or(middle);
    let Pins { entries, exits } = std::mem::take(&mut runs[index].pins);
    let first = std::mem::replace(&mut runs[index], TrackSegment::new(net, Pins { entries, exits: vec![place] }));
    let mut second = TrackSegment {
        dogleg: Some(place),
        after: first.after,
        ..TrackSegment::new(net, Pins { entries: vec![place], exits })
    };
    second.after.push(index);
    runs.push(second);
}
