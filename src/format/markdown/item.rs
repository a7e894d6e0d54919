//! One item of a checklist: its id, its title and its details.

use std::collections::HashSet;

use super::escape::unescape;
use super::*;
use crate::format::FormatError;
use crate::format::plan_file::{self, AlternativeEntry, TaskEntry};
use crate::plan::{Direction, Size, TaskId};

const LONGEST_DETAIL_WORDS: usize = 40;

#[derive(Default)]
pub struct ChecklistItem {
    pub line: usize,
    pub id: String,
    /// All that follows the checkbox, still escaped, as the notes are.
    pub words: String,
    pub direction: Option<Direction>,
    pub notes: Vec<String>,
    pub settings: Vec<String>,
}

impl ChecklistItem {
    pub fn entry(&self, names: &ItemIds) -> Result<TaskEntry, FormatError> {
        let mut entry = self.settings()?;
        entry.id.clone_from(&self.id);
        entry.direction = self.direction.map(|direction| direction.lowercase().into());
        let (is_ours, words) = named(&self.words).map_or((false, self.words.as_str()), |(_, words)| (true, words));
        let title = take_details(&mut entry, words, names, is_ours);
        entry.title = Some(unescape(title.trim())).filter(|title| !title.is_empty());
        for note in &self.notes {
            match note.strip_prefix(FALLBACK).filter(|_| entry.alternative.is_none()) {
                Some(title) => entry.alternative = Some(AlternativeEntry { title: Some(unescape(title)), run: None }),
                None => entry.notes.push(unescape(note)),
            }
        }
        Ok(entry)
    }

    /// A detail that names a task and is no link, such as "aftr 2".
    pub fn unread_link(&self, names: &ItemIds) -> Option<String> {
        let (_, written) = named(&self.words)?.1.rsplit_once(BEFORE_DETAILS)?;
        let is_unread = |detail: &&str| {
            Detail::parse(detail, names).is_none()
                && Detail::with_remark(detail, names).is_none()
                && detail.split([' ', ',']).skip(1).any(|word| names.knows(word))
        };
        let details = split_details(written, names);
        details.into_iter().map(str::trim).find(is_unread).map(unescape)
    }

    fn settings(&self) -> Result<TaskEntry, FormatError> {
        if self.settings.is_empty() {
            return Ok(TaskEntry::default());
        }
        match plan_file::parse(&format!("[[task]]\n{}", self.settings.join("\n"))) {
            Ok((mut file, _)) => Ok(file.task.pop().unwrap_or_default()),
            Err(FormatError::Invalid { message, suggestion, .. }) => {
                let message = format!("under this item, {}", message.trim_start_matches("task number 1, "));
                Err(FormatError::invalid(Some(self.line), message, suggestion))
            }
            Err(other) => Err(other),
        }
    }
}

/// Fills in the details at the end of an item's words, and returns the title before them.
fn take_details<'a>(entry: &mut TaskEntry, words: &'a str, names: &ItemIds, is_ours: bool) -> &'a str {
    // People type a hyphen or brackets for our dash, but their titles have those too: there, every detail must fit.
    for (open, close) in [(BEFORE_DETAILS, ""), (" – ", ""), (" -- ", ""), (" - ", ""), (" (", ")")] {
        let Some((title, written)) = words.strip_suffix(close).and_then(|words| words.rsplit_once(open)) else {
            continue;
        };
        let is_sure = is_ours && open == BEFORE_DETAILS;
        let parse = |detail: &str| match Detail::parse(detail.trim(), names) {
            Some(detail) if detail.fits(names) => Some(vec![detail]),
            _ if !is_sure => None,
            unfit => Detail::with_remark(detail.trim(), names)
                .or_else(|| Some(vec![unfit.unwrap_or_else(|| Detail::Remark(unescape(detail.trim())))])),
        };
        let details =
            split_details(written, names).into_iter().map(parse).collect::<Option<Vec<_>>>().unwrap_or_default();
        if details.iter().flatten().any(|detail| !matches!(detail, Detail::Remark(_))) {
            details.into_iter().flatten().for_each(|detail| detail.apply(entry));
            return title;
        }
    }
    words
}

/// People type a comma for our dot. It ends a detail only where another begins, as lists of ids have commas too.
fn split_details<'a>(written: &'a str, names: &ItemIds) -> Vec<&'a str> {
    let mut details = Vec::new();
    for part in written.split(BETWEEN_DETAILS) {
        let mut start = 0;
        for (comma, _) in part.match_indices(", ") {
            let next = part[comma + 1..].split(',').next().unwrap_or_default().trim();
            if !names.knows(&unescape(next)) && Detail::parse(next, names).is_some() {
                details.push(&part[start..comma]);
                start = comma + 1;
            }
        }
        details.push(&part[start..]);
    }
    details
}

enum Detail {
    /// A place in [`LINK_WORDS`], and the ids that it links to.
    Links(usize, Vec<String>),
    Owner(String),
    Estimate(String),
    Optional,
    Approve,
    Implied,
    Scheduled,
    Remark(String),
}

impl Detail {
    fn parse(words: &str, names: &ItemIds) -> Option<Self> {
        if let Some((key, list)) = (0..).zip(LINK_WORDS).find_map(|(key, around)| Some((key, between(words, around)?)))
        {
            let ids = |name: String| match names.id(&name) {
                id if names.known.contains(&id) => vec![id],
                _ => name.split(" and ").map(|name| names.id(name)).collect(),
            };
            return Some(Self::Links(key, list.split(',').map(|name| unescape(name.trim())).flat_map(ids).collect()));
        }
        match unescape(words).to_lowercase().as_str() {
            OPTIONAL => Some(Self::Optional),
            APPROVE => Some(Self::Approve),
            IMPLIED => Some(Self::Implied),
            dates if is_scheduled(dates) => Some(Self::Scheduled),
            _ if words.starts_with('@') => Some(Self::Owner(unescape(&words[1..]))),
            estimate => {
                let size = estimate.trim_start_matches('~').trim_end_matches(plan_file::MEASURED);
                size.parse::<Size>().ok().map(|_| Self::Estimate(estimate.into()))
            }
        }
    }

    /// A detail with words after it, as in "after 2 (done on Monday)".
    fn with_remark(words: &str, names: &ItemIds) -> Option<Vec<Self>> {
        let spaces: Vec<usize> = words.match_indices(' ').map(|(at, _)| at).take(LONGEST_DETAIL_WORDS).collect();
        spaces.into_iter().rev().find_map(|at| {
            let detail = Self::parse(&words[..at], names).filter(|detail| detail.fits(names))?;
            Some(vec![detail, Self::Remark(unescape(words[at..].trim()))])
        })
    }

    fn fits(&self, names: &ItemIds) -> bool {
        !matches!(self, Self::Links(_, ids) if ids.iter().any(|id| !names.known.contains(id)))
    }

    fn apply(self, entry: &mut TaskEntry) {
        match self {
            Self::Links(key, ids) => entry.links()[key].extend(ids),
            Self::Owner(owner) => entry.owner = Some(owner),
            Self::Estimate(estimate) => entry.estimate = Some(estimate),
            Self::Optional => entry.optional = true,
            Self::Approve => entry.approve = true,
            Self::Implied => entry.origin = Some("implied".into()),
            Self::Scheduled => {}
            Self::Remark(words) => entry.notes.push(words),
        }
    }
}

/// "planned 26 Feb–2 Mar", with nothing of a person's own after it.
fn is_scheduled(detail: &str) -> bool {
    let dates = [PLANNED, UNDER_WAY, DONE].iter().find_map(|opening| detail.strip_prefix(opening));
    let is_part = |word: &str| word.parse::<u16>().is_ok() || crate::decompose::date::month(word).is_some();
    dates.is_some_and(|dates| dates.split([' ', '–']).all(is_part))
}

/// The ids of the page's items.
pub struct ItemIds {
    known: HashSet<String>,
}

impl ItemIds {
    /// Gives each item its id. One that has none, or is a copy of an earlier line, gets a fresh one.
    pub fn give(items: &mut [ChecklistItem]) -> Self {
        let mut known = HashSet::new();
        for item in items.iter_mut() {
            item.id = named(&item.words).map(|(id, _)| id).filter(|id| known.insert(id.clone())).unwrap_or_default();
        }
        let highest = known.iter().filter_map(|id| TaskId::from(id.as_str()).number()).max().unwrap_or(0);
        for (item, place) in items.iter_mut().filter(|item| item.id.is_empty()).zip(1..) {
            item.id = TaskId::numbered(highest.saturating_add(place)).to_string();
        }
        Self { known }
    }

    fn knows(&self, name: &str) -> bool {
        self.known.contains(&self.id(name))
    }

    pub fn id(&self, name: &str) -> String {
        let number = name.parse().ok().filter(|_| !self.known.contains(name));
        number.map_or_else(|| name.to_owned(), |number| TaskId::numbered(number).to_string())
    }
}

/// The id that an item opens with, as `**3.**` or `**build:**`, and the rest. A copy of the rendered page has `3.`.
pub fn named(words: &str) -> Option<(String, &str)> {
    let (name, rest) = match words.strip_prefix("**") {
        Some(bold) => bold.split_once("**")?,
        None => words.split_once(' ').filter(|(name, _)| name.ends_with('.'))?,
    };
    let id = match name.strip_suffix('.') {
        Some(number) => TaskId::numbered(number.parse().ok()?).to_string(),
        None => unescape(name.strip_suffix(':')?),
    };
    Some((id, rest))
}

/// What stands between these words, in whatever case they are written.
pub fn between<'a>(text: &'a str, (before, after): (&str, &str)) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(before.len())?;
    let (middle, end) = rest.split_at_checked(rest.len().checked_sub(after.len())?)?;
    (start.eq_ignore_ascii_case(before) && end.eq_ignore_ascii_case(after)).then_some(middle)
}
