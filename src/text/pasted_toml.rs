//! TOML that has been through a word processor or a chat.

use std::borrow::Cow;
use std::collections::HashSet;

use toml::de::DeTable;

/// Straightening one line can reveal an error in another, so it is repeated up to this many times.
const MENDING_ROUNDS: usize = 3;

/// Straightens quotes and spaces, but only on lines that do not parse: elsewhere they may be meant.
pub fn straightened_toml(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MENDING_ROUNDS {
        let Some(better) = straightened_once(&text) else { break };
        text = better.into();
    }
    text
}

fn plain(c: char) -> char {
    match c {
        '“' | '”' | '„' | '‟' | '«' | '»' => '"',
        '‘' | '’' | '‚' | '‛' => '\'',
        '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => ' ',
        other => other,
    }
}

fn straightened_once(text: &str) -> Option<String> {
    if text.chars().all(|c| plain(c) == c) {
        return None;
    }
    let lines = LineIndex::of(text);
    let errors = DeTable::parse_recoverable(text).1;
    let faulty: HashSet<usize> = errors.iter().filter_map(|error| Some(lines.at(error.span()?.start))).collect();
    let mut mended = String::with_capacity(text.len());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if faulty.contains(&number) { mended.extend(line.chars().map(plain)) } else { mended.push_str(line) }
    }
    (mended != text).then_some(mended)
}

/// Where each line ends.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    /// The number, from 1, of the line that holds this byte.
    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&end| end < offset) + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_broken_lines_are_straightened() {
        let text = "model\u{a0}= “small”\nnote = \"a “b”\"\n";
        assert_eq!(straightened_toml(text), "model = \"small\"\nnote = \"a “b”\"\n");
    }
}
