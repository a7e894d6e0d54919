//! Finds the rows that a cell names: by id, number, title, group, or some words of a title.

use std::collections::HashMap;

use super::entries::{Entry, RowKind};
use super::heading::Role;
use crate::plan::{Basis, Limit};

/// A name that holds separators, such as "Wash, dry and fold", is tried whole up to this many parts.
const MOST_PARTS: usize = 6;
/// A word in more titles than this singles none out.
const COMMONEST_WORD: usize = 64;
const SEPARATORS: [&str; 7] = [",", ";", " and ", " + ", "+ ", " & ", " / "];
const FILLERS: &str = "the a an of to for is are be been has have s done finished complete completed ready both all";
const BEFORE_A_NUMBER: [&str; 9] = ["tasks", "task", "steps", "step", "items", "item", "rows", "row", "#"];

pub enum Reference<'a> {
    Rows(Vec<usize>, Basis),
    /// The rows, and a lag such as "+2d" that a link cannot hold.
    Lagged(Vec<usize>, &'a str),
    /// Start-to-start or finish-to-finish.
    Overlapping(&'a str),
    Several(&'a str),
    Unknown(&'a str),
}

#[derive(Default)]
pub struct Names {
    /// By the id as written.
    ids: HashMap<String, Vec<usize>>,
    /// The rows of each table that are no group, for a table with no ids.
    numbered: Vec<Vec<usize>>,
    titles: HashMap<String, Vec<usize>>,
    groups: HashMap<String, Vec<usize>>,
    words: HashMap<String, Vec<usize>>,
    scopes: Vec<usize>,
}

fn stems(name: &str) -> Vec<String> {
    let lowercase = name.to_lowercase();
    let words = lowercase.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = |word: &str| {
        let stem = ["ing", "ed", "es", "s", "e"].iter().find_map(|end| word.strip_suffix(end).filter(|s| s.len() > 2));
        // "digging" and "dig"
        let mut letters: Vec<char> = stem.unwrap_or(word).chars().collect();
        letters.dedup_by(|a, b| a == b && a.is_alphabetic());
        String::from_iter(letters)
    };
    // The "A" of "Wing A" is no article.
    let is_filler = |word: &&str| FILLERS.split(' ').any(|filler| filler == *word) && !lowercase.ends_with(" a");
    words.filter(|word| !is_filler(word)).map(stem).collect()
}

fn key(name: &str) -> String {
    name.trim_matches(['"', '\'', '“', '”', '.', ' ']).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Names {
    pub fn of(entries: &[Entry]) -> Self {
        let mut names = Self::default();
        let add = |map: &mut HashMap<String, Vec<usize>>, key: String, index: usize| {
            let rows = map.entry(key).or_default();
            rows.extend((rows.last() != Some(&index)).then_some(index));
        };
        for (index, entry) in entries.iter().enumerate() {
            names.scopes.push(entry.scope);
            names.numbered.resize(entry.scope + 1, Vec::new());
            if entry.kind != RowKind::Group && entry.table.layout.column(Role::Id).is_none() {
                names.numbered[entry.scope].push(index);
            }
            if !entry.id.is_empty() {
                add(&mut names.ids, entry.id.clone(), index);
            }
            add(&mut names.titles, key(&entry.title), index);
            entry.group.iter().for_each(|name| add(&mut names.groups, key(name), index));
            stems(&entry.title).into_iter().for_each(|stem| add(&mut names.words, stem, index));
        }
        names
    }

    /// A line beside the tables has a place past every row, and names rows as the first table does.
    fn scope(&self, row: usize) -> usize {
        self.scopes.get(row).copied().unwrap_or_default()
    }

    /// What a cell of the row at `from` names.
    pub fn resolve<'a>(&self, cell: &'a str, from: usize) -> Vec<Reference<'a>> {
        let (mut found, mut named) = (Vec::new(), 0);
        for line in cell.lines() {
            let parts = if self.ids.contains_key(line) { vec![(0, line.len())] } else { parts(line) };
            let mut next = 0;
            while next < parts.len() {
                let joined = |last: usize| line[parts[next].0..parts[last].1].trim();
                let mut longest_first = (next..parts.len().min(next + MOST_PARTS)).rev();
                let exact = longest_first.find_map(|last| Some((last, self.exactly(joined(last), from)?)));
                let (last, reference) = exact.unwrap_or_else(|| (next, self.loosely(joined(next), from)));
                if let Reference::Rows(rows, _) = &reference {
                    named += rows.len();
                }
                found.push(reference);
                // These are too many to link already, and more ranges would only fill the memory.
                if named > 2 * Limit::Edges.most() + 1 {
                    return found;
                }
                next = last + 1;
            }
        }
        found
    }

    pub fn exactly<'a>(&self, name: &'a str, from: usize) -> Option<Reference<'a>> {
        if let Some(rows) = self.with_id(name, from) {
            return Some(self.one_of(rows, name, from));
        }
        let key = key(name);
        let in_group = || self.groups.get(&key).filter(|rows| rows.binary_search(&from).is_err());
        let titled = self.titles.get(&key).map(|rows| self.one_of(rows, name, from));
        titled.or_else(|| Some(Reference::Rows(in_group()?.clone(), Basis::Stated)))
    }

    fn with_id(&self, name: &str, from: usize) -> Option<&[usize]> {
        let lowercase = name.to_lowercase();
        let bare = BEFORE_A_NUMBER
            .iter()
            .fold(lowercase.as_str(), |rest, word| rest.strip_prefix(word).unwrap_or(rest).trim());
        let bare = bare.trim_end_matches('.').trim_end_matches(".0");
        let spellings = [name, bare, &bare.to_uppercase(), bare.trim_start_matches('0'), &format!("task-{bare}")]
            .map(|id| self.ids.get(id));
        spellings.into_iter().flatten().next().map(Vec::as_slice).or_else(|| {
            let place = bare.parse::<usize>().ok()?.checked_sub(1)?;
            self.numbered[self.scope(from)].get(place..=place)
        })
    }

    /// The only one of the rows, or the only one in the same table.
    fn one_of<'a>(&self, rows: &[usize], name: &'a str, from: usize) -> Reference<'a> {
        let others = || rows.iter().copied().take(COMMONEST_WORD).filter(|&row| row != from);
        let near: Vec<usize> = others().filter(|&row| self.scopes[row] == self.scope(from)).collect();
        match if near.is_empty() { others().collect() } else { near } {
            rows if rows.len() == 1 => Reference::Rows(rows, Basis::Stated),
            rows if rows.is_empty() => Reference::Unknown(name),
            _ => Reference::Several(name),
        }
    }

    fn loosely<'a>(&self, name: &'a str, from: usize) -> Reference<'a> {
        let row = |id: &str| match self.one_of(self.with_id(id.trim(), from)?, name, from) {
            Reference::Rows(rows, _) => rows.first().copied(),
            _ => None,
        };
        let stated = |rows: Vec<usize>| Reference::Rows(rows, Basis::Stated);
        match key(name).as_str() {
            "previous" | "prev" | "above" | "the above" | "^" | "↑" if from > 0 => return stated(vec![from - 1]),
            "all" | "all above" | "all of the above" | "all the above" | "everything" | "everything above"
            | "everything else" | "all others" | "all other tasks" | "the rest" => return stated((0..from).collect()),
            _ => {}
        }
        // As Microsoft Project writes them: "3FS", "3FS+2d", "3SS".
        for kind in ["FS", "SS", "FF", "SF"] {
            if let Some((earlier, lag)) = name.split_once(kind).and_then(|(id, lag)| Some((row(id)?, lag.trim()))) {
                return match (kind, lag) {
                    ("FS", "") => stated(vec![earlier]),
                    ("FS", _) => Reference::Lagged(vec![earlier], name),
                    _ => Reference::Overlapping(name),
                };
            }
        }
        let range = ["-", "–", "..", " to "].iter().find_map(|dash| {
            let (first, last) = name.split_once(dash)?;
            Some(row(first)?..=row(last)?).filter(|range| !range.is_empty())
        });
        let listed =
            || name.split([' ', '+', '&', '/']).filter(|id| !id.is_empty()).map(row).collect::<Option<Vec<_>>>();
        // "3 (the permit)"
        let explained = || Some(vec![row(name.split_once('(')?.0)?]);
        match range.map(Vec::from_iter).or_else(listed).or_else(explained) {
            Some(rows) => stated(rows),
            None => self.by_words(name, from),
        }
    }

    /// The one title that has all of the name's words. Failing that, it is a guess from those that any title has.
    fn by_words<'a>(&self, name: &'a str, from: usize) -> Reference<'a> {
        let stems = stems(name);
        let known: Vec<&Vec<usize>> =
            stems.iter().filter_map(|stem| self.words.get(stem)).filter(|rows| **rows != [from]).collect();
        let Some(rarest) = known.iter().min_by_key(|rows| rows.len()).filter(|_| name.contains(char::is_alphabetic))
        else {
            return Reference::Unknown(name);
        };
        if rarest.len() > COMMONEST_WORD {
            return Reference::Several(name);
        }
        let has_all = |row: &usize| known.iter().all(|rows| rows.binary_search(row).is_ok());
        let rows: Vec<usize> = rarest.iter().copied().filter(has_all).collect();
        let earlier: Vec<usize> = rows.iter().copied().filter(|&row| row < from).collect();
        let has_number = stems.iter().any(|stem| stem.contains(|c: char| c.is_ascii_digit()));
        match self.one_of(&rows, name, from) {
            found @ Reference::Rows(..) if known.len() == stems.len() => found,
            _ if known.len() < stems.len() && (has_number || 2 * known.len() < stems.len()) => Reference::Unknown(name),
            _ if earlier.len() == 1 => Reference::Rows(earlier, Basis::Inferred),
            Reference::Rows(rows, _) => Reference::Rows(rows, Basis::Inferred),
            other => other,
        }
    }
}

/// Where each part between separators starts and ends.
fn parts(line: &str) -> Vec<(usize, usize)> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in line.char_indices() {
        if let Some(separator) = SEPARATORS.iter().find(|separator| at >= start && line[at..].starts_with(**separator))
        {
            parts.push((start, at));
            start = at + separator.len();
        }
    }
    parts.push((start, line.len()));
    parts.retain(|&(start, end)| !line[start..end].trim().is_empty());
    parts
}
