//! Mends marks by the layout of the whole page: its heading, its attendees, its topics and the headings of its lists.

use std::collections::{BTreeMap, HashSet};

use super::tags_by_word;
use crate::decompose::tagger::{Line, ListMark, Mark, Page, Tag, WordClass};

/// For each line, whether it is a heading such as "Attendees" or "Discussion", or an item under one.
pub fn background_lines(page: &Page) -> Vec<bool> {
    const HEADINGS: [&str; 11] = [
        "discussion",
        "decisions",
        "agenda",
        "background",
        "attendees",
        "attending",
        "attendance",
        "present",
        "participants",
        "apologies",
        "absent",
    ];
    let mut heading: Option<&Line> = None;
    let mut background = Vec::with_capacity(page.lines.len());
    for line in &page.lines {
        let Line { words, mark, indent, follows_blank, .. } = line;
        let words = &page.words[words.clone()];
        let is_item = |heading: &&Line| *indent > heading.indent || *mark == ListMark::Bullet && heading.mark != *mark;
        heading = heading.filter(is_item).filter(|heading| !follows_blank || heading.words.end == line.words.start);
        if words.iter().filter(|word| word.class.is_content()).count() == 1
            && words.iter().any(|word| word.is(&HEADINGS))
        {
            heading = Some(line);
        }
        background.push(heading.is_some());
    }
    background
}

fn is_detail(tag: Tag) -> bool {
    matches!(tag, Tag::Owner | Tag::Claim | Tag::Size | Tag::Due | Tag::After | Tag::Before | Tag::Then)
}

/// Opening words that stand apart and that nothing refers to name the plan: "Spring fair.", "Launch by 3 May."
pub fn drop_plan_heading(page: &Page, marks: &mut Vec<Mark>) {
    let Some(first) = marks.first().filter(|first| first.tag == Tag::Title && first.words.start == 0) else { return };
    let (line, title) = (&page.lines[0], &page.words[first.words.clone()]);
    let deadline = marks.get(1).filter(|due| due.tag == Tag::Due && due.words.start == first.words.end + 1);
    let deadline = deadline.filter(|_| title.len() <= 2 && title[title.len() - 1].is(&["launch", "ship", "live"]));
    let end = deadline.unwrap_or(first).words.end;
    let stands_apart = match page.lines.get(1) {
        _ if end < line.words.end => page.ends_sentence(end),
        Some(next) => {
            next.follows_blank && !page.lines.get(2).is_some_and(|third| third.follows_blank) || next.mark != line.mark
        }
        None => false,
    };
    let references = || marks.iter().filter(|mark| matches!(mark.tag, Tag::After | Tag::Before | Tag::Mention));
    let is_named =
        |mark: &Mark| page.words[mark.words.clone()].iter().all(|word| title.iter().any(|own| own.stem == word.stem));
    let count = |wanted: fn(Tag) -> bool| marks[1..].iter().filter(|mark| wanted(mark.tag)).count();
    let others = count(|tag| tag == Tag::Title);
    let is_detailed = others >= 2 && count(is_detail) >= others;
    let is_deed = (title[0].class == WordClass::Verb
        || title.get(1).is_some_and(|word| word.class == WordClass::Determiner))
        && deadline.is_none();
    if stands_apart
        && is_detailed
        && !is_deed
        && matches!(line.mark, ListMark::None | ListMark::Heading)
        && !references().take(3).any(is_named)
    {
        marks.remove(0);
    }
}

/// Where minutes give their tasks to people, a bare phrase away from those tasks is a topic or a finding.
pub fn drop_topics_of_minutes(page: &Page, marks: &mut Vec<Mark>, has_background: bool) {
    let lines_with = |wanted: fn(Tag) -> bool| -> HashSet<usize> {
        marks.iter().filter(|mark| wanted(mark.tag)).map(|mark| mark.line).collect()
    };
    let (titled, detailed) = (lines_with(|tag| tag == Tag::Title), lines_with(is_detail));
    let owned = &titled & &lines_with(|tag| tag == Tag::Owner);
    let is_minutes = has_background || marks.iter().filter(|mark| mark.tag == Tag::Bystander).count() >= 2;
    if !is_minutes
        || owned.len() < 2
        || owned.len() < (&titled - &detailed).len()
        || marks.iter().any(|mark| mark.tag == Tag::Claim)
    {
        return;
    }
    marks.retain(|mark| {
        let line = &page.lines[mark.line];
        let is_sibling = |other: usize| {
            owned.contains(&other)
                && line.mark != ListMark::None
                && (page.lines[other].mark, page.lines[other].indent) == (line.mark, line.indent)
        };
        let has_fields = detailed.contains(&(mark.line + 1)) && !titled.contains(&(mark.line + 1));
        let is_deed = matches!(page.words[mark.words.start].class, WordClass::Verb | WordClass::VerbOrNoun)
            && mark.words.len() > 1;
        mark.tag != Tag::Title
            || detailed.contains(&mark.line)
            || is_deed
            || has_fields
            || is_sibling(mark.line.wrapping_sub(1))
            || is_sibling(mark.line + 1)
    });
}

/// Headings that are laid out alike are all people or all groups, whichever most of them seem to be.
pub fn make_headings_agree(page: &Page, marks: &mut Vec<Mark>) {
    let tags = tags_by_word(page, marks);
    let holds = |line: &Line, tag: Tag| tags[line.words.clone()].contains(&Some(tag));
    let possessors: HashSet<&String> =
        page.words.windows(2).filter(|pair| pair[1].is(&["'s"])).map(|pair| &pair[0].lower).collect();
    let mut alike: BTreeMap<_, Vec<(Mark, isize)>> = BTreeMap::new();
    for (number, pair) in page.lines.windows(2).enumerate() {
        let (line, below) = (&pair[0], &pair[1]);
        let mut words = line.words.clone().filter(|&at| !page.words[at].class.is_mark());
        let (Some(at), None) = (words.next(), words.next()) else { continue };
        let leaning = match tags[at] {
            Some(Tag::Owner) => 2,
            Some(Tag::Group) => -1,
            None if below.mark != ListMark::None || !below.follows_blank => 0,
            _ => continue,
        };
        if holds(below, Tag::Title) && !holds(below, Tag::Claim) && page.words[at].class.is_content() {
            let vote = leaning + if page.words[at].is_ordinary() { -1 } else { 1 }
                - 2 * isize::from(holds(below, Tag::Owner))
                - 4 * isize::from(line.mark == ListMark::Ordinal)
                + 3 * isize::from(possessors.contains(&page.words[at].lower));
            let heading = Mark { tag: Tag::Group, line: number, words: at..at + 1 };
            alike.entry((line.indent, line.mark as u8, line.words.len())).or_default().push((heading, vote));
        }
    }
    let mut agreed = BTreeMap::new();
    for headings in alike.into_values().filter(|headings| headings.len() > 1) {
        let votes: isize = headings.iter().map(|(_, vote)| vote).sum();
        let tag = if votes > 0 { Tag::Owner } else { Tag::Group };
        agreed.extend(
            headings.into_iter().filter(|_| votes != 0).map(|(heading, _)| (heading.line, Mark { tag, ..heading })),
        );
    }
    marks.retain(|mark| !agreed.contains_key(&mark.line));
    marks.extend(agreed.into_values());
    marks.sort_by_key(|mark| mark.words.start);
}
