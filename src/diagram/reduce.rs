//! Leaves out the wires that a longer path implies.

use super::outline::{Wire, WireRole};

const WORDS: usize = 16;
const WORD_BITS: usize = u64::BITS as usize;

/// One bit for each join of a batch. Working in batches keeps memory linear in the size of the plan.
type Joins = [u64; WORDS];

/// Conditions, the critical path and cycles always stay. `wires` are sorted, and those that order run forwards.
pub fn drop_implied(nodes: usize, wires: &mut Vec<Wire>) {
    let mut inputs = vec![0; nodes];
    wires.iter().filter(|wire| wire.orders()).for_each(|wire| inputs[wire.to] += 1);
    let joins: Vec<usize> = (0..nodes).filter(|&node| inputs[node] > 1).collect();
    let mut implied = vec![false; wires.len()];
    let mut beyond: Vec<Joins> = Vec::new();
    for batch in joins.chunks(WORDS * WORD_BITS) {
        let last = batch[batch.len() - 1];
        let mut bit_of = vec![None; last + 1];
        for (bit, &node) in batch.iter().enumerate() {
            bit_of[node] = Some((bit / WORD_BITS, 1u64 << (bit % WORD_BITS)));
        }
        beyond.clear();
        beyond.resize(last + 1, [0; WORDS]);
        let mut end = wires.partition_point(|wire| wire.from < last);
        for outputs in wires[..end].chunk_by(|a, b| a.from == b.from).rev() {
            end -= outputs.len();
            let relevant = || (end..).zip(outputs).filter(|(_, wire)| wire.orders() && wire.to <= last);
            let mut far: Joins = [0; WORDS];
            for (_, wire) in relevant() {
                far.iter_mut().zip(&beyond[wire.to]).for_each(|(word, more)| *word |= more);
            }
            let mut all = far;
            for (index, wire) in relevant() {
                let Some((word, mask)) = bit_of[wire.to] else { continue };
                implied[index] = far[word] & mask != 0 && wire.kind.is_plain() && wire.role == WireRole::Ordinary;
                all[word] |= mask;
            }
            beyond[outputs[0].from] = all;
        }
    }
    let mut implied = implied.into_iter();
    wires.retain(|_| implied.next() == Some(false));
}
