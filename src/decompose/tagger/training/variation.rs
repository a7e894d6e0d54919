//! Varies a case by swapping in the titles, names, sizes and dates of others, and by changing its capitals and marks.

use std::collections::HashMap;

use super::cases::{Case, Piece};
use crate::decompose::tagger::{Tag, WordClass};

const SEPARATORS: [&str; 14] =
    [", ", " - ", " ", " | ", " / ", "... ", " ... ", ".....", " — ", "  ", ": ", " -- ", " · ", " // "];
/// These also point at an owner or a size, where they say nothing of order.
const POINTERS: [&str; 5] = [" -> ", " >> ", " => ", "  # ", " = "];
const ARROWS: [&str; 7] = ["->", "→", "=>", ">", "-->", "—>", ">>"];
const BULLETS: [&str; 5] = ["\n- ", "\n* ", "\n", "\n  - ", "\n   "];

/// SplitMix64, written out so that no library's update changes the model.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % end as u64) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    fn pick<'a>(&mut self, among: &[&'a str]) -> &'a str {
        among[self.below(among.len())]
    }
}

/// Pieces of one sort can stand for each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Command,
    Gerund,
    Thing,
    Person,
    Size,
    Date,
    Group,
}

fn sort_of(piece: &Piece) -> Option<Sort> {
    let first = WordClass::of(&piece.text.split(' ').next()?.to_lowercase());
    Some(match (piece.tag?, first) {
        (Tag::Title, WordClass::Verb) => Sort::Command,
        (Tag::Title, WordClass::VerbOrNoun | WordClass::Noun) if piece.text.contains(" the ") => Sort::Command,
        (Tag::Title, WordClass::Gerund) => Sort::Gerund,
        (Tag::Title, _) => Sort::Thing,
        (Tag::Owner | Tag::Bystander | Tag::Speaker, _) if first.is_content() => Sort::Person,
        (Tag::Size, _) => Sort::Size,
        (Tag::Due | Tag::OtherDate, _) => Sort::Date,
        (Tag::Group, _) => Sort::Group,
        _ => return None,
    })
}

pub struct Variations<'c>(HashMap<Sort, Vec<&'c str>>);

impl<'c> Variations<'c> {
    pub fn of(cases: &[&'c Case]) -> Self {
        let mut pools: HashMap<Sort, Vec<&str>> = HashMap::new();
        for piece in cases.iter().flat_map(|case| &case.pieces) {
            sort_of(piece).into_iter().for_each(|sort| pools.entry(sort).or_default().push(&piece.text));
        }
        Self(pools)
    }

    pub fn vary(&self, case: &Case, random: &mut Random) -> Case {
        let mut varied = case.clone();
        self.swap_pieces(&mut varied, random);
        change_marks(&mut varied, random);
        match random.below(100) {
            0..12 => varied.pieces.iter_mut().for_each(|piece| piece.text = piece.text.to_lowercase()),
            12..16 => varied.pieces.iter_mut().for_each(|piece| piece.text = piece.text.to_uppercase()),
            _ => {}
        }
        varied
    }

    fn swap_pieces(&self, case: &mut Case, random: &mut Random) {
        let is_terse = matches!(&*case.kind, "roadmap" | "jotted" | "arrows" | "outline");
        let (mut swapped, mut titles) = (HashMap::new(), HashMap::new());
        for piece in &mut case.pieces {
            let Some(mut sort) = sort_of(piece) else { continue };
            if is_terse && piece.tag == Some(Tag::Title) && random.percent(25) {
                sort = if sort == Sort::Thing { Sort::Command } else { Sort::Thing };
            }
            let swap = || random.percent(60).then(|| random.pick(&self.0[&sort]));
            let Some(other) = *swapped.entry(piece.text.to_lowercase()).or_insert_with(swap) else { continue };
            let old = std::mem::replace(&mut piece.text, other.into());
            if !matches!(sort, Sort::Size | Sort::Date) {
                piece.text = with_capital_of(&old, other);
            }
            if piece.tag == Some(Tag::Title) {
                titles.insert(piece.tasks[0], (old.to_lowercase(), other));
            }
        }
        for piece in &mut case.pieces {
            let Some((old, title)) = piece.names.and_then(|task| titles.get(&task)) else { continue };
            let lower = piece.text.to_lowercase();
            let is_content = |word: &&str| WordClass::of(&word.to_lowercase()).is_content();
            let words: Vec<&str> = title.split(' ').filter(is_content).collect();
            if lower == *old {
                piece.text = with_capital_of(&piece.text, title);
            } else if !words.is_empty() && lower.split(' ').any(|word| word.len() > 2 && is_content(&word) && old.contains(word)) {
                let count = lower.split(' ').count().min(words.len());
                let start = random.below(words.len() - count + 1);
                piece.text = with_capital_of(&piece.text, &words[start..start + count].join(" "));
            }
        }
    }
}

fn with_capital_of(old: &str, new: &str) -> String {
    let (first, rest) = new.split_at(new.ceil_char_boundary(1));
    match (old.starts_with(char::is_uppercase), rest.starts_with(char::is_uppercase)) {
        (_, true) => new.into(),
        (true, _) => first.to_uppercase() + rest,
        (false, _) => first.to_lowercase() + rest,
    }
}

/// Changes the separators between a task's details, the arrows, the brackets and the bullets.
fn change_marks(case: &mut Case, random: &mut Random) {
    let is_terse = matches!(&*case.kind, "roadmap" | "jotted" | "outline");
    let separator = (is_terse && random.percent(30)).then(|| random.pick(&SEPARATORS));
    let pointer = (is_terse && random.percent(8)).then(|| random.pick(&POINTERS));
    let (arrow, bullet) = (random.pick(&ARROWS), random.pick(&BULLETS));
    let (squares, rebullets) = (random.percent(10), random.percent(30));
    for at in 0..case.pieces.len() {
        let tag = |at: usize| case.pieces.get(at).and_then(|piece| piece.tag);
        let (before, after) = (tag(at.wrapping_sub(1)), tag(at + 1));
        let is_detail = |tag| matches!(tag, Some(Tag::Owner | Tag::Size | Tag::Due));
        let piece = &mut case.pieces[at];
        let old = SEPARATORS.iter().filter(|old| piece.text.starts_with(**old)).max_by_key(|old| old.len());
        let leads_to_detail = is_detail(after) || after == Some(Tag::After);
        if piece.tag == Some(Tag::Then) && ARROWS.contains(&&*piece.text) {
            piece.text = arrow.into();
        } else if piece.tag.is_none() {
            let new = pointer.filter(|_| before == Some(Tag::Title) && is_detail(after)).or(separator);
            let follows_task = before == Some(Tag::Title) || is_detail(before);
            if let Some((old, new)) = old.zip(new).filter(|_| follows_task && leads_to_detail && !piece.text.contains(['\n', '('])) {
                piece.text.replace_range(..old.len(), new);
            }
            if squares {
                piece.text = piece.text.replace('(', "[").replace(')', "]");
            }
            if rebullets {
                piece.text = piece.text.replace("\n- ", bullet);
            }
        }
    }
}
