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

const SPEAKER_LINES: [&str; 20] = [
    "@NAME: ",
    "@NAME TIMEam: ",
    "@NAME (TIME) ",
    "<NAME> ",
    "[TIME] <NAME> ",
    "NAME [TIME PM]\n",
    "\nNAME  TIME AM\n",
    "\nNAME — Today at TIME\n",
    "[COUNT/4, TIME] NAME: ",
    "COUNT/06/2026, TIME - NAME: ",
    "TIME:07 From NAME to Everyone: ",
    "TIME NAME to All: ",
    "\nNAME commented COUNT days ago\n",
    "\nNAME · COUNT minutes ago\n",
    "\nNAME replied COUNT hours ago:\n",
    "\nNAME wrote:\n",
    "**NAME**: ",
    "NAME (TIMEpm): ",
    "NAME> ",
    "\nNAME\n",
];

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

pub struct Variations<'c> {
    pools: HashMap<Sort, Vec<&'c str>>,
    /// First lines that hold no mark.
    headings: Vec<&'c str>,
    cases: Vec<&'c Case>,
}

impl<'c> Variations<'c> {
    pub fn of(cases: &[&'c Case]) -> Self {
        let mut pools: HashMap<Sort, Vec<&str>> = HashMap::new();
        for piece in cases.iter().flat_map(|case| &case.pieces) {
            sort_of(piece).into_iter().for_each(|sort| pools.entry(sort).or_default().push(&piece.text));
        }
        let heading = |case: &&'c Case| Some(case.pieces[0].text.split_once('\n')?.0).filter(|_| is_terse(case));
        Self { pools, headings: cases.iter().filter_map(heading).collect(), cases: cases.to_vec() }
    }

    pub fn vary(&self, case: &Case, random: &mut Random) -> Case {
        let mut varied = case.clone();
        self.swap_pieces(&mut varied, random);
        change_marks(&mut varied, random);
        if random.percent(50) {
            change_speaker_lines(&mut varied, random);
        }
        if is_terse(case)
            && !case.pieces[0].text.contains('\n')
            && case.pieces[1].tag != Some(Tag::Group)
            && random.percent(15)
        {
            let heading = format!("{}{}", random.pick(&self.headings), random.pick(&["\n", "\n\n"]));
            varied.pieces[0].text.insert_str(0, &heading);
        }
        // Real texts are often longer than the cases.
        let other = self.cases[random.below(self.cases.len())];
        if other.kind == case.kind && (case.kind == "estimates" || !other.pieces[0].text.contains('\n')) {
            varied.pieces.push(Piece::plain(if case.kind == "estimates" { " " } else { "\n" }));
            varied.pieces.extend(other.pieces.iter().cloned());
        }
        match random.below(100) {
            0..12 => varied.pieces.iter_mut().for_each(|piece| piece.text = piece.text.to_lowercase()),
            12..16 => varied.pieces.iter_mut().for_each(|piece| piece.text = piece.text.to_uppercase()),
            _ => {}
        }
        varied
    }

    /// Steps with no details, which the cases lack. Without them the model finds a person in every list.
    pub fn plain_steps(&self, random: &mut Random) -> Case {
        let joiner = random.pick(&[", ", ", ", ". ", ". Please ", "\n- ", "\nStep NUMBER. ", "\nNUMBER - "]);
        let (mut pieces, capital) = (Vec::new(), random.pick(&["A", "a"]));
        for task in 0..3 + random.below(4) {
            let lead = if task == 0 && !joiner.starts_with('\n') { "" } else { joiner };
            let text = with_capital_of(capital, random.pick(&self.pools[&Sort::Command]));
            pieces.push(Piece::plain(&lead.replace("NUMBER", &(task + 1).to_string())));
            pieces.push(Piece { text, tag: Some(Tag::Title), tasks: vec![task], names: None });
        }
        Case { kind: "steps".into(), pieces, order: Vec::new() }
    }

    fn swap_pieces(&self, case: &mut Case, random: &mut Random) {
        let is_terse = is_terse(case);
        let (mut swapped, mut titles) = (HashMap::new(), HashMap::new());
        for piece in &mut case.pieces {
            let Some(mut sort) = sort_of(piece) else { continue };
            if is_terse && piece.tag == Some(Tag::Title) && random.percent(25) {
                sort = if sort == Sort::Thing { Sort::Command } else { Sort::Thing };
            }
            let swap = || random.percent(60).then(|| random.pick(&self.pools[&sort]));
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
            } else if !words.is_empty()
                && lower.split(' ').any(|word| word.len() > 2 && is_content(&word) && old.contains(word))
            {
                let count = lower.split(' ').count().min(words.len());
                let start = random.below(words.len() - count + 1);
                piece.text = with_capital_of(&piece.text, &words[start..start + count].join(" "));
            }
        }
    }
}

fn is_terse(case: &Case) -> bool {
    matches!(&*case.kind, "roadmap" | "jotted" | "arrows" | "outline")
}

/// Lays out each "Kim: …" of a chat as some program or other would.
fn change_speaker_lines(case: &mut Case, random: &mut Random) {
    let layout = random.pick(&SPEAKER_LINES);
    for at in 1..case.pieces.len().saturating_sub(1) {
        let opens_line = case.pieces[at - 1].text.ends_with('\n') || at == 1 && case.pieces[0].text.is_empty();
        if case.pieces[at].tag == Some(Tag::Speaker) && opens_line && case.pieces[at + 1].text.starts_with(": ") {
            let time = format!("{}:{}", 1 + random.below(12), 10 + random.below(50));
            let layout = layout.replace("TIME", &time).replace("COUNT", &(2 + random.below(20)).to_string());
            let (before, after) = layout.split_once("NAME").unwrap_or_default();
            case.pieces[at - 1].text.push_str(before);
            case.pieces[at + 1].text.replace_range(..2, after);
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
            if let Some((old, new)) =
                old.zip(new).filter(|_| follows_task && leads_to_detail && !piece.text.contains(['\n', '(']))
            {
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
