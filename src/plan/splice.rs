//! Finds and applies the differences between two lists, or two texts.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Replaces `removed` items from index `at` of the old list. The splices of one list are in ascending order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Splice<Items> {
    pub at: usize,
    pub removed: usize,
    pub added: Items,
}

/// An index in the old list, and the index in the new one at which the two probably line up.
pub type Anchor = (usize, usize);

/// Pairs the items whose key occurs once in `old`, and keeps the longest run of pairs that is in order in both lists.
pub fn anchors<'a, T, K: Hash + Eq>(old: &'a [T], new: &'a [T], key: impl Fn(&'a T) -> K) -> Vec<Anchor> {
    let mut unique: HashMap<K, Option<usize>> = HashMap::with_capacity(old.len());
    for (index, item) in old.iter().enumerate() {
        unique.entry(key(item)).and_modify(|found| *found = None).or_insert(Some(index));
    }
    let pair = |(index, item)| Some(((*unique.get(&key(item))?)?, index));
    let pairs: Vec<Anchor> = new.iter().enumerate().filter_map(pair).collect();

    // Patience sorting: `ends[n]` is the last pair of the best run of length n + 1.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (index, &(in_old, _)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].0 < in_old);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let run = std::iter::successors(ends.last().copied(), |&index| previous[index]);
    let mut anchors: Vec<Anchor> = run.map(|index| pairs[index]).collect();
    anchors.reverse();
    anchors
}

/// Between each two anchors, what is left of both lists without their common start and end.
fn changed_ranges<T: PartialEq>(old: &[T], new: &[T], anchors: &[Anchor]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut changed: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    let mut from = (0, 0);
    for &to in anchors.iter().chain([&(old.len(), new.len())]) {
        let (before, after) = (&old[from.0..to.0], &new[from.1..to.1]);
        let head = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (removed, added) = (from.0 + head..to.0 - tail, from.1 + head..to.1 - tail);
        match changed.last_mut() {
            _ if removed.is_empty() && added.is_empty() => {}
            Some(last) if last.0.end == removed.start => (last.0.end, last.1.end) = (removed.end, added.end),
            _ => changed.push((removed, added)),
        }
        from = to;
    }
    changed
}

pub fn diff<T: Clone + PartialEq>(old: &[T], new: &[T], anchors: &[Anchor]) -> Vec<Splice<Vec<T>>> {
    let splice = |(removed, added): (Range<usize>, Range<usize>)| Splice {
        at: removed.start,
        removed: removed.len(),
        added: new[added].to_vec(),
    };
    changed_ranges(old, new, anchors).into_iter().map(splice).collect()
}

/// Lines the texts up by their sentences. The splices count bytes.
pub fn diff_text(old: &str, new: &str) -> Vec<Splice<String>> {
    fn sentences(text: &str) -> Vec<(usize, &str)> {
        let starts = |end: &mut usize, sentence: &str| std::mem::replace(end, *end + sentence.len());
        text.split_inclusive(['\n', '.']).scan(0, |end, sentence| Some((starts(end, sentence), sentence))).collect()
    }
    let (before, after) = (sentences(old), sentences(new));
    let anchors: Vec<Anchor> =
        anchors(&before, &after, |sentence| sentence.1).into_iter().map(|(a, b)| (before[a].0, after[b].0)).collect();
    let whole =
        |text: &str, bytes: Range<usize>| text.floor_char_boundary(bytes.start)..text.ceil_char_boundary(bytes.end);
    let splice = |(removed, added)| {
        let (removed, added) = (whole(old, removed), whole(new, added));
        Splice { at: removed.start, removed: removed.len(), added: new[added].to_owned() }
    };
    changed_ranges(old.as_bytes(), new.as_bytes(), &anchors).into_iter().map(splice).collect()
}

/// Never panics: a splice that does not fit is cut to the list.
pub fn apply<T: Clone, Item: From<T>>(splices: &[Splice<Vec<T>>], list: &mut Vec<Item>) {
    if splices.iter().all(|splice| splice.removed == splice.added.len()) {
        for Splice { at, added, .. } in splices {
            list.iter_mut().skip(*at).zip(added).for_each(|(old, new)| *old = new.clone().into());
        }
        return;
    }
    let room = list.len() + splices.iter().map(|splice| splice.added.len()).sum::<usize>();
    let (mut old, mut passed) = (std::mem::replace(list, Vec::with_capacity(room)).into_iter(), 0);
    for Splice { at, removed, added } in splices {
        list.extend(old.by_ref().take(at.saturating_sub(passed)));
        old.by_ref().take(*removed).for_each(drop);
        list.extend(added.iter().cloned().map(Item::from));
        passed = at.saturating_add(*removed);
    }
    list.extend(old);
}

/// Never panics, as [`apply`].
pub fn apply_text(splices: &[Splice<String>], old: &str) -> String {
    let (mut new, mut passed) = (String::with_capacity(old.len()), 0);
    for Splice { at, removed, added } in splices {
        new += old.get(passed..*at).unwrap_or_default();
        new += added;
        passed = at.saturating_add(*removed);
    }
    new + old.get(passed..).unwrap_or_default()
}

/// The length of a list after the splices. `None` if they do not fit it.
pub fn length_after<T>(splices: &[Splice<Vec<T>>], length: usize) -> Option<usize> {
    let fit = |(passed, after): (usize, usize), Splice { at, removed, added }: &Splice<Vec<T>>| {
        let end = at.checked_add(*removed).filter(|&end| passed <= *at && end <= length)?;
        Some((end, after - removed + added.len()))
    };
    splices.iter().try_fold((0, length), fit).map(|(_, after)| after)
}
