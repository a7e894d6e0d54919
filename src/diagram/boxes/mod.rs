//! Boxes in layers: tries several cuts of the same layered graph, and keeps the one that suits the room best.

mod align;
mod channel;
mod cut;
mod layers;
mod ports;

use cut::{Cut, Look};
use layers::Layers;
use ports::Ports;

use super::caption::{self, Caption};
use super::geometry::{Heading, Size};
use super::outline::Outline;
use super::{Layout, nets};
use crate::plan::Plan;

/// A graph with more slots than this fits no screen, so one cut each way is enough to try.
const MOST_SLOTS_TO_FIT: usize = 400;

/// All that the cuts of one graph have in common.
struct Skeleton<'a> {
    outline: &'a Outline,
    captions: Vec<Caption>,
    net_of: Vec<usize>,
    layers: Layers,
    ports: Ports,
}

impl<'a> Skeleton<'a> {
    fn new(plan: &Plan, outline: &'a Outline) -> Option<Self> {
        let net_of = nets::bundle(outline.nodes.len(), &outline.wires, |_| true);
        let layers = Layers::new(outline, &net_of)?;
        let ports = Ports::new(outline, &net_of, &layers);
        let captions = outline.nodes.iter().map(|node| Caption::of(plan, node)).collect();
        Some(Self { outline, captions, net_of, layers, ports })
    }
}

/// The best layout for the room, even if it overflows; none if the graph is too big for boxes at all.
/// Where `room.height` is `i32::MAX`, the picture may be as long as it likes.
pub fn arrange(plan: &Plan, outline: &Outline, room: Size) -> Option<Layout> {
    let skeleton = Skeleton::new(plan, outline)?;
    let scored = cuts(&skeleton).into_iter().map(|cut| {
        let layout = cut.lay_out(&skeleton);
        (cost(cut, &layout, &skeleton.captions, room), layout)
    });
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, layout)| layout)
}

/// Any of the layouts that [`arrange`] chooses from.
#[cfg(test)]
pub fn arrange_anyhow(plan: &Plan, outline: &Outline, rng: &mut fastrand::Rng) -> Option<Layout> {
    let skeleton = Skeleton::new(plan, outline)?;
    rng.choice(cuts(&skeleton)).map(|cut| cut.lay_out(&skeleton))
}

fn cuts(skeleton: &Skeleton) -> Vec<Cut> {
    let card = |flow, columns, lines| Cut { flow, look: Look::Card, columns, lines, roomy: false, tight: false };
    if skeleton.layers.place.len() > MOST_SLOTS_TO_FIT {
        let Layers { layers, .. } = &skeleton.layers;
        let is_deep = layers.iter().all(|layer| layer.len() < layers.len());
        return vec![card(if is_deep { Heading::Down } else { Heading::Right }, 20, 2)];
    }
    let mut cuts = Vec::new();
    for flow in [Heading::Right, Heading::Down] {
        for (columns, lines) in [(56, 2), (32, 3), (22, 3), (16, 3), (12, 4), (8, 4), (24, 1)] {
            let plain = card(flow, columns, lines);
            cuts.extend([Cut { roomy: true, ..plain }, plain, Cut { tight: true, ..plain }]);
        }
        // A single row has one port at each end.
        if flow == Heading::Down || skeleton.ports.busiest.iter().all(|&ports| ports == 1) {
            for columns in [48, 26, 18] {
                let chip = Cut { look: Look::Chip, ..card(flow, columns, 1) };
                cuts.extend([Cut { roomy: true, ..chip }, chip, Cut { tight: true, ..chip }]);
            }
        }
    }
    cuts
}

/// Being wholly visible matters most, then whole titles, then looks.
fn cost(cut: Cut, layout: &Layout, captions: &[Caption], room: Size) -> f64 {
    let share = |used: i32, room: i32| f64::from(used.max(1)) / f64::from(room.max(1));
    let (wide, tall) = (share(layout.size.width, room.width), share(layout.size.height, room.height));
    let overflow = 2.0 * (wide - 1.0).max(0.0) + (tall - 1.0).max(0.0);
    // Once it has to be scrolled anyway, a little more scrolling is better than smaller boxes.
    let hidden = if overflow > 0.0 { 100.0 + 24.0 * overflow.ln_1p() } else { 0.0 };

    let letters = |text: &str| caption::width(text) - text.matches([' ', '…']).count() as i32;
    let shown: i32 = layout.nodes.iter().flat_map(|node| &node.lines).map(|line| letters(line)).sum();
    let lost = 1.0 - share(shown, captions.iter().map(|caption| letters(&caption.title)).sum());
    let lines = share(layout.nodes.iter().map(|node| node.lines.len() as i32).sum(), captions.len() as i32);
    let misshapen = if room.height == i32::MAX { f64::from(layout.size.height).ln() } else { (wide / tall).ln().abs() };
    let penalties = [(cut.look == Look::Chip, 12.0), (!cut.roomy, 2.5), (cut.tight, 3.0), (lost > 0.0, 3.0)];
    let plainness: f64 = penalties.iter().filter(|(applies, _)| *applies).map(|(_, penalty)| penalty).sum();
    hidden + 90.0 * lost + 3.0 * lines + 2.0 * misshapen + plainness
}
