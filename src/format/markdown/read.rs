//! Sorts a checklist's lines into items, notes and questions.
//!
//! This is not CommonMark, which finds no items in a copy of the rendered page, or in a page that is pasted in a fence.

use std::collections::HashMap;

use super::escape::unescape;
use super::item::{ChecklistItem, ItemIds, between, named};
use super::*;
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::format::plan_file::{self, PathSegment};
use crate::plan::{Direction, Draft, Issue, IssueCode, Limit, Severity, StageId};

const LONGEST_WRAPPED_TITLE: usize = 1000;

/// Whether it has one of our stage headings, and after it one of our items.
pub fn recognises(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| line.contains(['#', '['])).map(plain_spaces);
    lines.any(|line| matches!(heading(&line).map(Section::of), Some(Section::Stage(_))))
        && lines.any(|line| named(list_item(&line).1.trim_start_matches('~')).is_some())
}

pub fn read(reader: &Reader, text: &str) -> Result<Draft, FormatError> {
    let mut page = ChecklistReader::default();
    for (number, line) in (1..).zip(text.lines()) {
        page.take(number, line);
        Limit::Tasks.check(page.items.len())?;
    }
    let ChecklistReader { title, intention, notes, questions, order, calendar, mut items, .. } = page;
    let names = ItemIds::give(&mut items);
    let rank: HashMap<String, usize> = order.iter().map(|name| names.id(name)).zip(0..).collect();
    // An added item stays behind the one that it was written under.
    let mut last = 0;
    let mut ranked: Vec<(usize, ChecklistItem)> = Vec::new();
    for item in items {
        last = rank.get(&item.id).copied().unwrap_or(last);
        ranked.push((last, item));
    }
    ranked.sort_by_key(|(rank, _)| *rank);

    let at_calendar = |error| match error {
        FormatError::Invalid { message, suggestion, .. } => {
            FormatError::invalid(None, format!("under {CALENDAR} or {SETTINGS}: {message}"), suggestion)
        }
        other => other,
    };
    let mut file = plan_file::parse(&calendar.join("\n")).map_err(at_calendar)?.0;
    (file.intention, file.notes) = (if intention.is_empty() { title } else { Some(intention.join("\n")) }, notes);
    file.task = ranked.iter().map(|(_, item)| item.entry(&names)).collect::<Result<_, _>>()?;
    let line_of = |path: &[PathSegment]| {
        if let Some(&PathSegment::Item(index)) = path.get(1) { Some(ranked[index].1.line) } else { None }
    };
    let mut draft = file.into_draft_with_lines(reader, &line_of)?;
    draft.issues =
        questions.into_iter().map(|words| Issue::new(Severity::Info, IssueCode::VagueWording, words)).collect();
    draft.issues.extend(ranked.iter().filter_map(|(_, item)| {
        let message = format!("Line {}: \"{}\" names a task, but is no link", item.line, item.unread_link(&names)?);
        let issue = Issue::new(Severity::Warning, IssueCode::NotUnderstood, message).about([item.id.as_str().into()]);
        Some(issue.suggest("Is it an order? Write \"after 2\", \"only if 2 succeeds\" or \"only if 2 fails\"."))
    }));
    Ok(draft)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    /// Before the first section heading.
    #[default]
    Top,
    /// Under a stage's heading, where bullets are tasks.
    Stage(Direction),
    /// Under "Open questions".
    Questions,
    /// Under "Problems", whose items are worked out again.
    Problems,
    /// Under "Calendar" or "Settings", where code spans are keys of a plan file.
    Calendar,
    /// Under "As first written".
    Intention,
    /// Under any other heading, where lines are notes.
    Other,
}

impl Section {
    fn of(heading: &str) -> Self {
        let stage = heading.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).and_then(|(title, direction)| {
            let direction: Direction = direction.parse().ok()?;
            (title.parse::<StageId>().ok()?.direction == direction).then_some(Self::Stage(direction))
        });
        let fixed = [
            (QUESTIONS, Self::Questions),
            (PROBLEMS, Self::Problems),
            (CALENDAR, Self::Calendar),
            (SETTINGS, Self::Calendar),
            (INTENTION, Self::Intention),
        ];
        let fixed = fixed.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(heading)).map(|(_, section)| section);
        stage.or(fixed).unwrap_or(Self::Other)
    }
}

#[derive(Default)]
struct ChecklistReader {
    section: Section,
    /// The indent of the last item, while deeper lines still belong to it.
    open_item: Option<usize>,
    title: Option<String>,
    intention: Vec<String>,
    notes: Vec<String>,
    questions: Vec<String>,
    order: Vec<String>,
    calendar: Vec<String>,
    items: Vec<ChecklistItem>,
}

impl ChecklistReader {
    fn take(&mut self, number: usize, written: &str) {
        let spaced = plain_spaces(written);
        let (line, indent) = (spaced.trim(), spaced.len() - spaced.trim_start().len());
        let (marker, words) = list_item(line);
        let is_nested = self.open_item.is_some_and(|outer| indent > outer);
        if let Some(heading) = heading(line) {
            let is_title = self.section == Section::Top && self.title.is_none() && !line.starts_with("##");
            if is_title {
                self.title = Some(unescape(heading))
            } else {
                self.section = Section::of(heading)
            }
            self.open_item = None;
        } else if let Some(names) = between(line, ORDER) {
            self.order = names.split(", ").map(unescape).collect();
        } else if let Some(quote) = line.strip_prefix('>').filter(|_| self.section == Section::Intention) {
            self.intention.push(unescape(quote.trim()));
        } else if words.is_empty() || line.trim_matches(['-', '`']).is_empty() {
            // Blank, a rule, or the fence of a code block that the page was pasted in.
        } else if marker == Marker::Checkbox
            || (marker == Marker::Bullet && !is_nested && matches!(self.section, Section::Stage(_)))
        {
            let direction = if let Section::Stage(direction) = self.section { Some(direction) } else { None };
            self.items.push(ChecklistItem {
                line: number,
                words: words.replace("~~", ""),
                direction,
                ..ChecklistItem::default()
            });
            self.open_item = Some(indent);
        } else if let Some(item) = self.items.last_mut().filter(|_| is_nested) {
            let is_cut_short = item.words.len() < LONGEST_WRAPPED_TITLE
                && named(&item.words).is_some()
                && !item.words.contains(BEFORE_DETAILS);
            if is_setting(words) {
                // A command's own spaces are kept as they are.
                item.settings.extend(written.split_once('`').map(|(_, code)| code.trim().trim_matches('`').into()));
            } else if marker == Marker::None && item.notes.is_empty() && is_cut_short {
                // An editor has wrapped the line.
                item.words.extend([" ", words]);
            } else {
                item.notes.push(words.into());
            }
        } else {
            let is_summary =
                line.strip_prefix(['_', '*']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            match self.section {
                Section::Top if is_summary => {}
                // These are worked out afresh.
                Section::Problems if marker == Marker::Bullet => {}
                Section::Calendar if words.starts_with('`') && words.contains(" = ") => {
                    self.calendar.extend(written.split_once('`').map(|(_, code)| code.trim().trim_matches('`').into()));
                }
                Section::Questions => self.questions.push(unescape(words)),
                _ => self.notes.push(unescape(words)),
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Marker {
    None,
    Bullet,
    Checkbox,
}

fn list_item(line: &str) -> (Marker, &str) {
    let line = line.trim();
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_numbered = first.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
    let is_bullet = is_numbered || ["-", "*", "+", "•", "–"].contains(&first);
    let (marker, words) = if is_bullet { (Marker::Bullet, rest.trim_start()) } else { (Marker::None, line) };
    let boxes = ["[ ]", "[x]", "[X]", "[]", "[-]", "[✓]", "[✔]"];
    boxes
        .iter()
        .find_map(|checkbox| words.strip_prefix(checkbox))
        .map_or((marker, words), |rest| (Marker::Checkbox, rest.trim_start()))
}

fn heading(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?.trim())
}

fn is_setting(words: &str) -> bool {
    let code = between(words, ("`", "`")).unwrap_or_default().trim_start_matches('`');
    code.split_once(" = ").is_some_and(|(key, _)| plan_file::SETTINGS.contains(&key))
}

/// The export escapes every other kind of space, so any that is here came from an editor.
fn plain_spaces(line: &str) -> String {
    line.replace(char::is_whitespace, " ")
}
