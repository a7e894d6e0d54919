//! Boxes in layers: tries several variants of the same layered graph, and keeps the one that fits best.

mod align;
mod channel;
mod layers;
mod ports;
mod variant;

use layers::Layers;
use ports::Ports;
use variant::{BoxStyle, CHIP_MARGINS, Spacing, Variant};

use super::caption::{self, Caption};
use super::geometry::{Dimensions, Heading};
use super::outline::Outline;
use super::{Layout, OVERVIEW_WIDTH, nets};
use crate::plan::Plan;

/// A graph with more slots than this fits no screen, so only one variant is tried.
const MOST_SLOTS_TO_FIT: usize = 400;
/// Lanes show about this much of a title, so boxes that lose more than a small share of it are the worse choice.
const LANE_TITLE_LETTERS: i32 = 36;
const MOST_LOST: f64 = 0.15;
/// A compact box with less room for its title than this cannot be told from its neighbours.
const LEAST_COMPACT_COLUMNS: i32 = 12;
/// In rooms: a longer picture takes too much panning.
const LONGEST_COMPACT: i32 = 5;

/// What all variants of one graph share.
struct LayeredGraph<'a> {
    outline: &'a Outline,
    captions: Vec<Caption>,
    net_of: Vec<usize>,
    layers: Layers,
    ports: Ports,
}

impl<'a> LayeredGraph<'a> {
    fn new(plan: &Plan, outline: &'a Outline, broadest: usize) -> Option<Self> {
        let net_of = nets::bundle(outline.nodes.len(), &outline.wires, |_| true);
        let layers = Layers::new(outline, &net_of, broadest)?;
        let ports = Ports::new(outline, &net_of, &layers);
        let captions = outline.nodes.iter().map(|node| Caption::of(plan, node)).collect();
        Some(Self { outline, captions, net_of, layers, ports })
    }
}

/// The best layout for the room, even if it overflows; none if the graph is too big for boxes at all.
pub fn arrange(plan: &Plan, outline: &Outline, room: Dimensions) -> Option<Layout> {
    best(&LayeredGraph::new(plan, outline, usize::MAX)?, room, |_| true)
}

/// The best layout that is wholly in the room and whose titles can be read, if there is one.
/// Where `room.height` is `i32::MAX`, the picture may be as long as it likes.
pub fn fit(plan: &Plan, outline: &Outline, room: Dimensions) -> Option<Layout> {
    let skeleton = LayeredGraph::new(plan, outline, usize::MAX)?;
    let Layers { layers, .. } = &skeleton.layers;
    // The smallest box with its wire takes 8 columns or 2 rows, which spares a big graph the search.
    let boxes_in = |layer: &Vec<usize>| layer.iter().filter(|&&slot| slot < outline.nodes.len()).count() as i32;
    let (deep, broad) = (layers.len() as i32, layers.iter().map(boxes_in).max()?);
    if (deep * 8 > room.width || broad > room.height) && (deep * 2 - 1 > room.height || broad * 8 > room.width) {
        return None;
    }
    best(&skeleton, room, |layout| {
        let is_inside = layout.size.width <= room.width && layout.size.height <= room.height;
        is_inside && lost(layout, &skeleton.captions, LANE_TITLE_LETTERS) <= MOST_LOST
    })
}

/// One-row boxes in layers that are narrow enough for the room, so that the picture pans only up and down.
/// `None` for a single chain, which lanes show as well in half the rows.
pub fn compact(plan: &Plan, outline: &Outline, room: Dimensions) -> Option<Layout> {
    let mut best: Option<(f64, Layout)> = None;
    for broadest in 2..=(room.width / (LEAST_COMPACT_COLUMNS + CHIP_MARGINS)).min(8) as usize {
        let mut skeleton = LayeredGraph::new(plan, outline, broadest)?;
        skeleton.captions = skeleton.captions.into_iter().map(Caption::compact).collect();
        let boxes_in = |layer: &Vec<usize>| layer.iter().filter(|&&slot| slot < outline.nodes.len()).count();
        if skeleton.layers.layers.iter().all(|layer| boxes_in(layer) < broadest) {
            break;
        }
        for (spacing, full_layer) in [(Spacing::Close, broadest), (Spacing::Tight, broadest), (Spacing::Tight, 0)] {
            let lay_out = |columns| {
                Variant {
                    flow: Heading::Down,
                    look: BoxStyle::Chip,
                    columns,
                    lines: 1,
                    spacing,
                    is_compact: true,
                    full_layer,
                }
                .lay_out(&skeleton)
            };
            let fits = |layout: &Layout| {
                layout.size.width + if layout.size.height > room.height { OVERVIEW_WIDTH } else { 0 } <= room.width
            };
            let widths = [40, 30, 25, 22, 19, 17, 15, LEAST_COMPACT_COLUMNS];
            let Some(layout) = widths.into_iter().map(lay_out).find(fits) else { continue };
            let length = share(layout.size.height, room.height);
            let hidden = if length > 1.0 { 0.1 + 0.5 * length.ln() } else { 0.0 };
            let bent = if spacing == Spacing::Tight { 0.05 } else { 0.0 };
            let cost = hidden + bent + lost(&layout, &skeleton.captions, LANE_TITLE_LETTERS);
            if length <= f64::from(LONGEST_COMPACT) && best.as_ref().is_none_or(|(least, _)| cost < *least) {
                best = Some((cost, layout));
            }
        }
    }
    best.map(|(_, layout)| layout)
}

fn best(skeleton: &LayeredGraph, room: Dimensions, will_do: impl Fn(&Layout) -> bool) -> Option<Layout> {
    let layouts = variants(skeleton)
        .into_iter()
        .map(|variant| (variant, variant.lay_out(skeleton)))
        .filter(|(_, layout)| will_do(layout));
    let scored = layouts.map(|(variant, layout)| (cost(variant, &layout, &skeleton.captions, room), layout));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, layout)| layout)
}

/// Any of the layouts that [`arrange`] chooses from.
#[cfg(test)]
pub fn arrange_anyhow(plan: &Plan, outline: &Outline, rng: &mut fastrand::Rng) -> Option<Layout> {
    let broadest = rng.choice([2, 3, usize::MAX, usize::MAX])?;
    let skeleton = LayeredGraph::new(plan, outline, broadest)?;
    rng.choice(variants(&skeleton))
        .map(|variant| Variant { is_compact: broadest < usize::MAX, ..variant }.lay_out(&skeleton))
}

fn variants(skeleton: &LayeredGraph) -> Vec<Variant> {
    let LayeredGraph { layers, ports, .. } = skeleton;
    if layers.place.len() > MOST_SLOTS_TO_FIT {
        let is_deep = layers.layers.iter().all(|layer| layer.len() < layers.layers.len());
        let flow = if is_deep { Heading::Down } else { Heading::Right };
        return vec![Variant {
            flow,
            look: BoxStyle::Card,
            columns: 32,
            lines: 2,
            spacing: Spacing::Close,
            is_compact: false,
            full_layer: 0,
        }];
    }
    let cards = [(56, 2), (32, 3), (22, 3), (16, 3), (12, 4), (8, 4), (24, 1)].map(|size| (BoxStyle::Card, size));
    let chips = [(48, 1), (26, 1), (18, 1)].map(|size| (BoxStyle::Chip, size));
    let mut variants = Vec::new();
    for flow in [Heading::Right, Heading::Down] {
        // A single row has one port at each end.
        let chips_will_do = flow == Heading::Down || ports.busiest.iter().all(|&ports| ports == 1);
        for &(look, (columns, lines)) in cards.iter().chain(chips.iter().filter(|_| chips_will_do)) {
            let spacings = [Spacing::Roomy, Spacing::Apart, Spacing::Close, Spacing::Tight];
            variants.extend(spacings.map(|spacing| Variant {
                flow,
                look,
                columns,
                lines,
                spacing,
                is_compact: false,
                full_layer: 0,
            }));
        }
    }
    variants
}

/// The share of the titles' letters that the boxes leave out, counting at most `most` letters a title.
fn lost(layout: &Layout, captions: &[Caption], most: i32) -> f64 {
    let letters = |text: &str| caption::width(text) - text.matches([' ', '…']).count() as i32;
    let shown = layout.nodes.iter().map(|node| node.lines.iter().map(|line| letters(line)).sum::<i32>().min(most));
    1.0 - share(shown.sum(), captions.iter().map(|caption| letters(&caption.title).min(most)).sum())
}

fn share(part: i32, whole: i32) -> f64 {
    f64::from(part.max(1)) / f64::from(whole.max(1))
}

/// Being wholly visible matters most, then whole titles, then looks.
fn cost(variant: Variant, layout: &Layout, captions: &[Caption], room: Dimensions) -> f64 {
    let (wide, tall) = (share(layout.size.width, room.width), share(layout.size.height, room.height));
    let overflow = 2.0 * (wide - 1.0).max(0.0) + (tall - 1.0).max(0.0);
    // Once it has to be scrolled anyway, a little more scrolling is better than cramped boxes or bent wires.
    let flaws = u8::from(wide > 1.0 && tall > 1.0) + u8::from(variant.spacing == Spacing::Tight);
    let hidden = if overflow > 0.0 { 100.0 + 10.0 * (overflow.ln_1p() + f64::from(flaws)) } else { 0.0 };
    let lost = lost(layout, captions, i32::MAX);
    let clipped = if lost > 0.0 { 3.0 + 90.0 * lost } else { 0.0 };
    let lines = share(layout.nodes.iter().map(|node| node.lines.len() as i32).sum(), captions.len() as i32);
    let misshapen = if room.height == i32::MAX { f64::from(layout.size.height).ln() } else { (wide / tall).ln().abs() };
    let cramped = match variant.spacing {
        Spacing::Tight => 6.0,
        Spacing::Close => 3.0,
        Spacing::Apart => 2.0,
        Spacing::Roomy => 0.0,
    };
    let cramped = cramped + if variant.look == BoxStyle::Chip { 12.0 } else { 0.0 };
    hidden + clipped + 3.0 * lines + 2.0 * misshapen + cramped
}
