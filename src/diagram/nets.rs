//! Decides which wires may share a trunk.
//!
//! A net is a set of wires in which every source leads to every target. Lines touch only within a net, so whatever
//! the eye can follow is a true dependency.

use std::collections::{BTreeMap, HashMap};

use super::outline::{Wire, WireKind};

/// A source in more nets than this gets one trunk for all its wires instead.
const MOST_NETS_OF_A_SOURCE: usize = 2;

/// Each wire's net, as a number below the count of wires. A wire that may not share has a net to itself.
pub fn bundle(nodes: usize, wires: &[Wire], may_share: impl Fn(Wire) -> bool) -> Vec<usize> {
    let mut net_of: Vec<usize> = (0..wires.len()).collect();
    let sharing: Vec<usize> = (0..wires.len()).filter(|&wire| wires[wire].orders() && may_share(wires[wire])).collect();
    join_equal_inputs(wires, sharing.iter().copied(), &mut net_of);

    let mut nets_of = vec![Vec::new(); nodes];
    for &wire in &sharing {
        let nets = &mut nets_of[wires[wire].from];
        if nets.len() <= MOST_NETS_OF_A_SOURCE && !nets.contains(&net_of[wire]) {
            nets.push(net_of[wire]);
        }
    }
    let (fanned, rest): (Vec<usize>, Vec<usize>) =
        sharing.iter().partition(|&&wire| nets_of[wires[wire].from].len() > MOST_NETS_OF_A_SOURCE);
    if !fanned.is_empty() {
        for fan in fanned.chunk_by(|&a, &b| wires[a].from == wires[b].from) {
            fan.iter().for_each(|&wire| net_of[wire] = fan[0]);
        }
        join_equal_inputs(wires, rest.into_iter(), &mut net_of);
    }
    net_of
}

/// Wires that end in one arrowhead share a net, and so do arrowheads that are fed by the same sources.
fn join_equal_inputs(wires: &[Wire], chosen: impl Iterator<Item = usize>, net_of: &mut [usize]) {
    let mut arrowheads = BTreeMap::<(usize, WireKind), Vec<usize>>::new();
    chosen.for_each(|wire| arrowheads.entry((wires[wire].to, wires[wire].kind)).or_default().push(wire));
    let mut by_sources = HashMap::<Vec<usize>, usize>::new();
    for feeding in arrowheads.values() {
        let net = *by_sources.entry(feeding.iter().map(|&wire| wires[wire].from).collect()).or_insert(feeding[0]);
        feeding.iter().for_each(|&wire| net_of[wire] = net);
    }
}
