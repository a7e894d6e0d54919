//! Reads the marked cases. `assets/tagger/README.md` gives their format.

use std::ops::Range;

use crate::decompose::tagger::{Mark, Page, Tag};

/// One case in this many is never trained on.
const SET_ASIDE_ONE_IN: u32 = 8;

/// A run of a case's text, marked or not.
#[derive(Clone, Debug)]
pub struct Piece {
    pub text: String,
    pub tag: Option<Tag>,
    /// The tasks that it belongs to, counted from 0.
    pub tasks: Vec<usize>,
    /// The task that a reference or a mention names.
    pub names: Option<usize>,
}

impl Piece {
    pub fn plain(text: &str) -> Self {
        Self { text: text.into(), tag: None, tasks: Vec::new(), names: None }
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub kind: String,
    pub pieces: Vec<Piece>,
    /// Pairs of an earlier and a later task.
    pub order: Vec<(usize, usize)>,
}

impl Case {
    /// Panics on a case that is not well formed, and shows it.
    pub fn all_in(file: &str) -> Vec<Self> {
        let file = format!("\n{file}");
        let parse = |case: &str| Self::parse(case).unwrap_or_else(|| panic!("this case is not well formed:\n{case}"));
        file.split("\n=== ").skip(1).map(parse).collect()
    }

    fn parse(case: &str) -> Option<Self> {
        let (kind, rest) = case.split_once('\n')?;
        let (mut rest, order) = rest.rsplit_once("\n--- order:")?;
        let index = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
        let mut pieces = Vec::new();
        while let Some((before, marked)) = rest.split_once('{') {
            let (inside, after) = marked.split_once('}')?;
            let (head, text) = inside.split_once(' ')?;
            let (letter, numbers) = head.split_at_checked(1)?;
            let (own, other) = numbers.split_once(':').unwrap_or((numbers, ""));
            let tasks: Vec<usize> = own.split_terminator(',').map(index).collect::<Option<_>>()?;
            let tag = tag_of(letter, !tasks.is_empty())?;
            let names = if tag == Tag::Mention { tasks.first().copied() } else { index(other) };
            pieces.extend([Piece::plain(before), Piece { text: text.into(), tag: Some(tag), tasks, names }]);
            rest = after;
        }
        pieces.push(Piece::plain(rest));
        let pair = |pair: &str| pair.split_once('>').and_then(|(earlier, later)| index(earlier).zip(index(later)));
        Some(Self { kind: kind.into(), pieces, order: order.split_whitespace().map(pair).collect::<Option<_>>()? })
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }

    /// It depends on the text alone, so adding cases moves none to the other side.
    pub fn is_set_aside(&self) -> bool {
        self.text().bytes().map(u32::from).sum::<u32>().is_multiple_of(SET_ASIDE_ONE_IN)
    }

    /// Each marked piece, and where it lies in the text.
    pub fn marked(&self) -> impl Iterator<Item = (Tag, &Piece, Range<usize>)> {
        let mut end = 0;
        self.pieces.iter().filter_map(move |piece| {
            end += piece.text.len();
            Some((piece.tag?, piece, end - piece.text.len()..end))
        })
    }

    /// The right marks for the page of its text.
    pub fn marks(&self, page: &Page) -> Vec<Mark> {
        let mut taken = 0;
        let mark = |(tag, _, bytes): (Tag, &Piece, Range<usize>)| {
            let start = page.words.partition_point(|word| word.end() <= bytes.start).max(taken);
            taken = page.words.partition_point(|word| word.start < bytes.end);
            let line = page.lines.partition_point(|line| line.words.end <= start);
            (start < taken).then_some(Mark { tag, line, words: start..taken })
        };
        self.marked().filter_map(mark).collect()
    }
}

fn tag_of(letter: &str, has_task: bool) -> Option<Tag> {
    Some(match letter {
        "t" => Tag::Title,
        "p" if has_task => Tag::Owner,
        "p" => Tag::Bystander,
        "k" => Tag::Speaker,
        "i" => Tag::Claim,
        "s" => Tag::Size,
        "d" if has_task => Tag::Due,
        "d" => Tag::OtherDate,
        "a" => Tag::After,
        "b" => Tag::Before,
        "w" => Tag::Beside,
        "r" => Tag::Mention,
        "n" => Tag::Then,
        "m" => Tag::Meanwhile,
        "g" => Tag::Group,
        _ => return None,
    })
}
