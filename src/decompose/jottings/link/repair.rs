//! Mends marks that the layout of the page, or the words beside them, rule out. The model sees one line at a time.

use std::collections::HashSet;

use super::{layout, tags_by_word};
use crate::decompose::tagger::{ListMark, Mark, Page, Tag, Word, WordClass};

pub struct Repairer<'p> {
    pub page: &'p Page<'p>,
    pub tags: Vec<Option<Tag>>,
    pub has_claims: bool,
    /// The one-word names that are marked anywhere on the page.
    people: HashSet<&'p str>,
}

pub fn repaired(page: &Page, marks: &[Mark]) -> Vec<Mark> {
    let has_claims = marks.iter().any(|mark| mark.tag == Tag::Claim);
    let names = marks
        .iter()
        .filter(|mark| matches!(mark.tag, Tag::Owner | Tag::Bystander | Tag::Speaker) && mark.words.len() == 1);
    let names = names.map(|name| &page.words[name.words.start]).filter(|word| !word.is_ordinary());
    let people = names.map(|word| word.lower.as_str()).collect();
    let repairer = Repairer { page, tags: tags_by_word(page, marks), has_claims, people };
    let mut repaired = Vec::with_capacity(marks.len());
    let background = layout::background_lines(page);
    for line in marks.chunk_by(|one, next| one.line == next.line) {
        let is_assigned = line.iter().any(|mark| {
            mark.tag == Tag::Owner && page.words.get(mark.words.end).is_some_and(|next| next.is(&["to", "will"]))
        });
        if background[line[0].line] && !is_assigned {
            continue;
        }
        let mut line: Vec<Mark> = line.iter().filter_map(|mark| repairer.possible(mark)).collect();
        repairer.name_is_no_part_of_a_title(&mut line);
        repairer.awaited_pair_holds_no_task(&mut line);
        repairer.parts_make_one(&mut line);
        repairer.heading_is_a_group(&mut line);
        repairer.speaker_in_a_list_is_an_owner(&mut line);
        repairer.sized_subject_is_a_task(&mut line);
        repairer.field_list_has_a_title(&mut line);
        repairer.second_size_has_its_own_task(&mut line);
        repaired.extend(line);
    }
    layout::drop_plan_heading(page, &mut repaired);
    layout::drop_topics_of_minutes(page, &mut repaired, background.contains(&true));
    layout::make_headings_agree(page, &mut repaired);
    repaired
}

pub fn is_task(tag: Tag) -> bool {
    matches!(tag, Tag::Title | Tag::Mention)
}

impl Repairer<'_> {
    /// The mark with a tag that its words can have, if there is one.
    fn possible(&self, mark: &Mark) -> Option<Mark> {
        let words = &self.page.words[mark.words.clone()];
        let lead = &self.page.words
            [self.page.lines[mark.line].words.start.max(mark.words.start.saturating_sub(6))..mark.words.start];
        let cue = lead.iter().rposition(|word| !word.class.is_mark() && word.class != WordClass::Determiner);
        let cue_is = |class: WordClass| cue.is_some_and(|cue| lead[cue].class == class);
        let is_denied =
            lead.iter().rev().take_while(|word| !word.class.is_mark()).any(|word| word.class == WordClass::Negation);
        let are_numbers = words.iter().all(|word| {
            matches!(word.class, WordClass::Number | WordClass::NumberWord | WordClass::Pronoun) || word.class.is_mark()
        });
        let is_awaited = cue_is(WordClass::Waits)
            || matches!(lead, [.., cue, by] if cue.class == WordClass::Waits && by.is(&["by", "on", "all"]));
        let line = &self.page.words[self.page.lines[mark.line].words.clone()];
        let is_addressed = line[0].is(&["to", "cc", "hi", "hello", "dear", "hey"])
            || line.len() == words.len() + 1 && line[words.len()].text == ",";
        let tag = match mark.tag {
            Tag::Due | Tag::Size
                if are_numbers
                    && is_awaited
                    && (mark.tag == Tag::Due || !lead.iter().any(|word| word.is(&["need", "needs"]))) =>
            {
                Tag::After
            }
            Tag::Speaker if words[0].text.contains('@') && words[0].text.len() > 1 => return None,
            Tag::Title if self.is_ruled_out(mark, lead) => return None,
            Tag::Speaker if is_addressed => Tag::Owner,
            // "before it closes"
            Tag::After | Tag::Before if !is_denied && cue_is(WordClass::Precedes) && words[0].is(&["it"]) => {
                return None;
            }
            Tag::Title if words.len() == 1 && words[0].is(&["take", "takes", "last", "lasts"]) => return None,
            Tag::Before if is_denied && cue_is(WordClass::Precedes) => Tag::After,
            Tag::Size if !words.iter().any(|word| word.class.is_content()) => return None,
            Tag::Owner if words.iter().any(is_remark) => return None,
            // "I'll take it" is no new task.
            Tag::Title if self.has_claims && only_takes_it(words) => {
                return Some(Mark {
                    tag: Tag::Mention,
                    line: mark.line,
                    words: mark.words.start + 1..mark.words.start + 2,
                });
            }
            Tag::Title
                if words.len() == 1
                    && words[0].is(&["wait"])
                    && self.page.words.get(mark.words.end).is_some_and(|next| next.is(&["for", "until", "on"])) =>
            {
                return None;
            }
            Tag::After | Tag::Before if cue.is_some_and(|cue| lead[cue].is(&["alongside"])) => Tag::Beside,
            Tag::Then if words[0].class.has_digits() => return None,
            Tag::Title | Tag::Owner | Tag::Group if words.iter().all(|word| word.class.is_mark()) => return None,
            tag => tag,
        };
        let mut words = mark.words.clone();
        // "I'll take the poster"
        let has_claim = lead.iter().rev().take(2).any(|word| word.is(&["i", "ill"]));
        if tag == Tag::Title && has_claim && self.page.words[words.start].is(&["take"]) && self.takes_on(&words) {
            words.start += 1 + usize::from(self.page.words[words.start + 1].is(&["the"]));
        }
        // A ticket's id labels a task, and is no part of its title.
        words.start += usize::from(tag == Tag::Title && words.len() > 1 && is_ticket(&self.page.words[words.start]));
        // "Kim's job"
        if let Some(end) = words.clone().skip(1).find(|&at| tag == Tag::Owner && self.page.words[at].is(&["'s"])) {
            words.end = end;
        }
        Some(Mark { tag, line: mark.line, words })
    }

    /// "We decided not to …", "never …" and "don't …", unless one thing is put off until a task or a date.
    fn is_ruled_out(&self, title: &Mark, lead: &[Word]) -> bool {
        let lead = lead.split_last().filter(|(last, _)| last.is(&["to", "ever"])).map_or(lead, |(_, lead)| lead);
        let Some(ban) = lead.last().filter(|word| word.class == WordClass::Negation && !word.is(&["no"])) else {
            return false;
        };
        let words = &self.page.words;
        let rest = || (title.words.end..self.page.lines[title.line].words.end).take(8);
        let is_put_off = rest().any(|at| words[at].is(&["until", "till", "til", "before", "without"]))
            && rest().any(|at| matches!(self.tags[at], Some(Tag::After | Tag::Before | Tag::Due | Tag::OtherDate)));
        !is_put_off
            || ban.is(&["never"])
            || words[title.words.clone()].iter().any(|word| word.is(&["any", "anything", "anyone"]))
    }

    /// Whether what follows "take" is a piece of work, and not a thing to be carried somewhere.
    fn takes_on(&self, title: &std::ops::Range<usize>) -> bool {
        let object = &self.page.words[title.start + 1..title.end];
        let object = &object[usize::from(object.first().is_some_and(|word| word.is(&["the"])))..];
        object.len() > 1 && object.iter().all(|word| word.class.is_content())
    }

    /// "@kim posters", and "Kim interviews the staff" where Kim is a person elsewhere on the page.
    fn name_is_no_part_of_a_title(&self, marks: &mut Vec<Mark>) {
        let words = &self.page.words;
        let Some(first) =
            marks.first().filter(|first| matches!(first.tag, Tag::Title | Tag::Owner) && first.words.len() > 1)
        else {
            return;
        };
        let (start, end, line) = (first.words.start, first.words.end, first.line);
        let is_handle = start > 0 && words[start - 1].text == "@";
        let is_name = match first.tag {
            Tag::Title => is_handle || self.people.contains(words[start].lower.as_str()),
            _ => {
                is_handle
                    && !marks.iter().any(|mark| is_task(mark.tag) || mark.tag == Tag::Claim)
                    && words[start + 1].is_ordinary()
            }
        };
        if is_name && words[start + 1].class.is_content() {
            marks.splice(
                ..1,
                [
                    Mark { tag: Tag::Owner, line, words: start..start + 1 },
                    Mark { tag: Tag::Title, line, words: start + 1..end },
                ],
            );
        }
    }

    /// In "once the sink and the wiring are done", both are waited for.
    fn awaited_pair_holds_no_task(&self, marks: &mut [Mark]) {
        let words = &self.page.words;
        for at in 1..marks.len() {
            let (first, next) = (&marks[at - 1], &marks[at]);
            let between = &words[first.words.end..next.words.start];
            let is_joined = matches!(between, [and] | [and, _] if and.is(&["and"]))
                && between.iter().all(|word| word.is(&["and", "the"]));
            let is_subject = words.get(next.words.end).is_some_and(|verb| verb.is(&["are", "have"]));
            if first.tag == Tag::After && is_task(next.tag) && is_joined && is_subject {
                marks[at].tag = Tag::After;
            }
        }
    }

    /// "1h + 25m" is one size. In a list item, "webhooks + retries" is one title, and so is "Ghost vs Craft".
    fn parts_make_one(&self, marks: &mut Vec<Mark>) {
        let is_chain = marks.iter().any(|mark| mark.tag == Tag::Then);
        marks.dedup_by(|next, first| {
            let between = &self.page.words[first.words.end..next.words.start];
            let is_joined = between.len() <= 1 && between.iter().all(|word| word.is(&["+"]));
            let is_part = match (first.tag, next.tag) {
                (Tag::Size, Tag::Size) => is_joined,
                (Tag::Title, Tag::Title) => {
                    is_joined && !is_chain && self.page.lines[first.line].mark != ListMark::None
                }
                (Tag::Title, Tag::Owner) => is_joined && self.page.words[first.words.end - 1].is(&["vs", "versus"]),
                _ => false,
            };
            if is_part {
                first.words.end = next.words.end;
            }
            is_part
        });
    }

    /// A Markdown heading, or an item with no details and with tasks indented under it.
    fn heading_is_a_group(&self, marks: &mut Vec<Mark>) {
        let Some(first) = marks.first() else { return };
        let (number, line) = (first.line, &self.page.lines[first.line]);
        let holds_task = |words: std::ops::Range<usize>| self.tags[words].contains(&Some(Tag::Title));
        let below = self.page.lines.get(number + 1).filter(|below| holds_task(below.words.clone()));
        let is_parent = below.is_some_and(|below| {
            below.indent > line.indent || line.mark == ListMark::Heading && below.mark != ListMark::Heading
        });
        let is_person = |mark: &Mark| {
            mark.tag == Tag::Owner
                && mark.words == line.words
                && self.page.words[line.words.clone()].iter().all(|word| word.class.is_content())
        };
        let is_bare = |mark: &Mark| !matches!(mark.tag, Tag::Size | Tag::After | Tag::Then);
        let titles = marks.iter().filter(|mark| mark.tag == Tag::Title).count();
        if is_parent
            && (titles == 1
                || line.mark == ListMark::Heading
                    && !is_person(first)
                    && !marks.iter().any(|mark| mark.tag == Tag::Group))
            && marks.iter().all(is_bare)
            && line.words.len() <= 10
        {
            let end =
                line.words.clone().find(|&at| self.page.words[at].is(&["(", ":", "-", "["])).unwrap_or(line.words.end);
            if line.mark == ListMark::Heading && end > line.words.start {
                *marks = vec![Mark { tag: Tag::Group, line: number, words: line.words.start..end }];
            }
            marks.retain(|mark| mark.tag != Tag::Due);
            marks.iter_mut().filter(|mark| mark.tag == Tag::Title).for_each(|mark| mark.tag = Tag::Group);
        }
    }

    /// "- Kim: poster", where nobody on the page says "I".
    fn speaker_in_a_list_is_an_owner(&self, marks: &mut [Mark]) {
        if let [first, second, ..] = marks
            && first.tag == Tag::Speaker
            && second.tag == Tag::Title
            && !self.has_claims
            && (self.page.lines[first.line].mark != ListMark::None || second.words.start == first.words.end + 1)
        {
            first.tag = Tag::Owner;
        }
    }
}

fn is_ticket(word: &Word) -> bool {
    word.text.split_once('-').is_some_and(|(project, number)| {
        project.len() > 1 && project.bytes().all(|byte| byte.is_ascii_uppercase()) && number.parse::<u32>().is_ok()
    })
}

fn only_takes_it(title: &[Word]) -> bool {
    matches!(title, [verb, object] | [verb, object, _] if verb.is(&["take", "do", "pick", "grab"]) && object.is(&["it", "that", "them"]))
}

/// Words that stand where a name would, and say something else of the task.
fn is_remark(word: &Word) -> bool {
    word.is(&["optional", "unrelated", "independent", "order", "asap", "urgent", "tbd", "tbc", "unassigned", "nobody"])
}
