use std::collections::{HashMap, HashSet};

use super::escape::unescape;
use super::*;
use crate::decompose::Reader;
use crate::format::plan_file::{self, AlternativeEntry, Step, TaskEntry};
use crate::format::{FormatError, PlanFile};
use crate::plan::{Direction, Draft, Issue, IssueCode, Limit, Millis, Severity, StageId, TaskId};

/// Whether it has one of our stage headings, and after it one of our items.
pub fn recognises(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| line.contains(['#', '['])).map(plain_spaces);
    lines.any(|line| matches!(heading(&line).map(Section::of), Some(Section::Stage(_))))
        && lines.any(|line| named(list_item(&line).1).is_some())
}

pub fn read(reader: &Reader, text: &str) -> Result<Draft, FormatError> {
    let mut page = Page::default();
    for (number, line) in (1..).zip(text.lines()) {
        page.take(number, line);
        Limit::Tasks.check(page.items.len())?;
    }
    let Page { title, intention, notes, questions, order, mut items, .. } = page;
    let names = Names::give(&mut items);
    let rank: HashMap<String, usize> = order.iter().map(|name| names.id(name)).zip(0..).collect();
    // An added item stays behind the one that it was written under.
    let mut last = 0;
    let mut ranked: Vec<(usize, Item)> = Vec::new();
    for item in items {
        last = rank.get(&item.id).copied().unwrap_or(last);
        ranked.push((last, item));
    }
    ranked.sort_by_key(|(rank, _)| *rank);

    let mut file = PlanFile::default();
    (file.intention, file.notes) = (if intention.is_empty() { title } else { Some(intention.join("\n")) }, notes);
    file.task = ranked.iter().map(|(_, item)| item.entry(&names)).collect::<Result<_, _>>()?;
    let line_of =
        |path: &[Step]| if let Some(&Step::Item(index)) = path.get(1) { Some(ranked[index].1.line) } else { None };
    let mut draft = file.into_draft_with_lines(reader, &line_of)?;
    draft.issues =
        questions.into_iter().map(|words| Issue::new(Severity::Info, IssueCode::VagueWording, words)).collect();
    Ok(draft)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Top,
    Stage(Direction),
    Questions,
    Problems,
    Intention,
    Other,
}

impl Section {
    fn of(heading: &str) -> Self {
        let stage = heading.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).and_then(|(title, direction)| {
            let direction: Direction = direction.parse().ok()?;
            (title.parse::<StageId>().ok()?.direction == direction).then_some(Self::Stage(direction))
        });
        let fixed = [(QUESTIONS, Self::Questions), (PROBLEMS, Self::Problems), (INTENTION, Self::Intention)];
        let fixed = fixed.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(heading)).map(|(_, section)| section);
        stage.or(fixed).unwrap_or(Self::Other)
    }
}

#[derive(Default)]
struct Page {
    section: Section,
    /// The indent of the last item, while deeper lines still belong to it.
    open_item: Option<usize>,
    title: Option<String>,
    intention: Vec<String>,
    notes: Vec<String>,
    questions: Vec<String>,
    order: Vec<String>,
    items: Vec<Item>,
}

impl Page {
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
            self.items.push(Item { line: number, words: words.into(), direction, ..Item::default() });
            self.open_item = Some(indent);
        } else if let Some(item) = self.items.last_mut().filter(|_| is_nested) {
            match words.strip_prefix('`').filter(|code| code.ends_with('`') && is_setting(code.trim_start_matches('`')))
            {
                // A command's own spaces are kept as they are.
                Some(_) => {
                    item.settings.extend(written.split_once('`').map(|(_, code)| code.trim().trim_matches('`').into()))
                }
                None if marker == Marker::None
                    && item.notes.is_empty()
                    && named(&item.words).is_some()
                    && !item.words.contains(BEFORE_DETAILS) =>
                {
                    item.words = format!("{} {words}", item.words);
                }
                None => item.notes.push(words.into()),
            }
        } else {
            let is_summary =
                line.strip_prefix(['_', '*']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            match self.section {
                Section::Top if is_summary => {}
                // These are worked out afresh.
                Section::Problems if marker == Marker::Bullet => {}
                Section::Questions => self.questions.push(unescape(words)),
                _ => self.notes.push(unescape(words)),
            }
        }
    }
}

#[derive(Default)]
struct Item {
    line: usize,
    id: String,
    /// All that follows the checkbox, still escaped, as the notes are.
    words: String,
    direction: Option<Direction>,
    notes: Vec<String>,
    settings: Vec<String>,
}

impl Item {
    fn entry(&self, names: &Names) -> Result<TaskEntry, FormatError> {
        let mut entry = self.settings()?;
        entry.id.clone_from(&self.id);
        entry.direction = self.direction.map(|direction| direction.lowercase().into());
        let (is_ours, words) = named(&self.words).map_or((false, self.words.as_str()), |(_, words)| (true, words));
        let mut title = words;
        // People type a hyphen or brackets for our dash, but their titles have those too: there, every detail must fit.
        for separator in [BEFORE_DETAILS, " – ", " -- ", " - ", " ("] {
            let Some((before, details)) = words.rsplit_once(separator) else { continue };
            let Some(details) = details.strip_suffix(if separator == " (" { ")" } else { "" }) else { continue };
            let is_sure = is_ours && separator == BEFORE_DETAILS;
            let mut filled = entry.clone();
            let details: Vec<&str> = details.split(BETWEEN_DETAILS).map(str::trim).collect();
            let unknown: Vec<&&str> =
                details.iter().filter(|detail| !fill(&mut filled, detail, names, is_sure)).collect();
            if unknown.is_empty() || (is_sure && unknown.len() < details.len()) {
                filled.notes.extend(unknown.into_iter().map(|detail| unescape(detail)));
                (entry, title) = (filled, before);
                break;
            }
        }
        entry.title = Some(unescape(title.trim())).filter(|title| !title.is_empty());
        for note in &self.notes {
            match note.strip_prefix(FALLBACK).filter(|_| entry.alternative.is_none()) {
                Some(title) => entry.alternative = Some(AlternativeEntry { title: Some(unescape(title)), run: None }),
                None => entry.notes.push(unescape(note)),
            }
        }
        Ok(entry)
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

/// Whether the detail is understood. A link to an unknown task counts only where it `is_sure` to be a detail.
fn fill(entry: &mut TaskEntry, detail: &str, names: &Names, is_sure: bool) -> bool {
    for (words, ids) in LINK_WORDS.into_iter().zip(entry.links()) {
        let Some(list) = between(detail, words) else { continue };
        let named = list.split(',').map(|name| unescape(name.trim()));
        let split = |name: String| match names.known.contains(&names.id(&name)) {
            true => vec![names.id(&name)],
            false => name.split(" and ").map(|name| names.id(name)).collect(),
        };
        let linked: Vec<String> = named.flat_map(split).collect();
        let fits = is_sure || linked.iter().all(|id| names.known.contains(id));
        ids.extend(linked);
        return fits;
    }
    match unescape(detail).to_lowercase().as_str() {
        OPTIONAL => entry.optional = true,
        APPROVE => entry.approve = true,
        IMPLIED => entry.origin = Some("implied".into()),
        _ if detail.starts_with('@') => entry.owner = Some(unescape(&detail[1..])),
        length if length.trim_start_matches('~').trim_end_matches(plan_file::MEASURED).parse::<Millis>().is_ok() => {
            entry.estimate = Some(length.into());
        }
        _ => return false,
    }
    true
}

/// The ids of the page's items.
struct Names {
    known: HashSet<String>,
}

impl Names {
    /// Gives each item its id. One that has none, or is a copy of an earlier line, gets a fresh one.
    fn give(items: &mut [Item]) -> Self {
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

    fn id(&self, name: &str) -> String {
        let number = name.parse().ok().filter(|_| !self.known.contains(name));
        number.map_or_else(|| name.to_owned(), |number| TaskId::numbered(number).to_string())
    }
}

/// The id that an item opens with, as `**3.**` or `**build:**`, and the rest.
fn named(words: &str) -> Option<(String, &str)> {
    let (name, rest) = words.strip_prefix("**")?.split_once("**")?;
    let id = match name.strip_suffix('.') {
        Some(number) => TaskId::numbered(number.parse().ok()?).to_string(),
        None => unescape(name.strip_suffix(':')?),
    };
    Some((id, rest))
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

fn is_setting(code: &str) -> bool {
    code.split_once(" = ").is_some_and(|(key, _)| plan_file::SETTINGS.contains(&key))
}

/// What stands between these words, in whatever case they are written.
fn between<'a>(text: &'a str, (before, after): (&str, &str)) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(before.len())?;
    let (middle, end) = rest.split_at_checked(rest.len().checked_sub(after.len())?)?;
    (start.eq_ignore_ascii_case(before) && end.eq_ignore_ascii_case(after)).then_some(middle)
}

/// The export escapes every other kind of space, so any that is here came from an editor.
fn plain_spaces(line: &str) -> String {
    line.replace(char::is_whitespace, " ")
}
