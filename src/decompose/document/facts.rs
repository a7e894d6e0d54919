//! The dates, owner and size that a step's words give: "by Friday", "(Ana, 2d)", "- due 2027-03-05".
//!
//! Brackets with an order or a size alone are left in the words, for the rules that read any list.

use jiff::civil::Date;

use super::dates::{self, Dated};
use super::phrases::{Phrase, Wording};
use super::text::{field, is_imperative, outer_chars};
use crate::decompose::duration;
use crate::decompose::lexicon::{Cue, Lexicon};
use crate::decompose::tagger::{self, Page, Tag};
use crate::decompose::token::tokens;
use crate::decompose::words::WordsExt;
use crate::plan::{Estimate, Size, Task};

/// Longer words are not searched.
const LONGEST_SENTENCE: usize = 400;
const SEPARATORS: [&str; 5] = [" - ", " – ", " — ", " | ", ", "];
/// How a plan that is written as text marks these.
pub const GROUP_LABEL: &str = "group: ";
pub const BETWEEN_GROUPS: &str = " > ";
pub const NEEDS_APPROVAL: &str = "needs approval";

/// How likely it is that a bare name beside a step is its owner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Staffing {
    Unlikely,
    /// The step has a size or a date.
    Possible,
    /// It is an action item.
    Expected,
}

#[derive(Default)]
pub struct Facts {
    /// The sentence without them.
    pub words: String,
    pub dates: Vec<Dated>,
    owner: Option<String>,
    is_owner_guessed: bool,
    size: Option<Size>,
    group: Vec<String>,
    needs_approval: bool,
}

impl Facts {
    pub fn with_dates(sentence: &str, today: Date) -> Self {
        let (words, dates) = if sentence.len() <= LONGEST_SENTENCE {
            dates::take(sentence, today)
        } else {
            (sentence.into(), Vec::new())
        };
        Self { words, dates, ..Self::default() }
    }

    /// Takes what stands before and after the step's own words. `written` is the sentence with its dates.
    pub fn take_remarks(&mut self, lexicon: &Lexicon, written: &str, staffing: Staffing) {
        let whole = std::mem::take(&mut self.words);
        let mut reader = RemarkReader { lexicon, written, staffing, facts: self };
        let (mut main, mut kept) = (whole.trim_end_matches(['.', ' ']), String::new());
        let unread = main.len();
        while unread - main.len() < LONGEST_SENTENCE {
            if let Some((before, inner)) = last_bracket(main) {
                let left = reader.bracket(inner);
                match left.as_deref() {
                    None => kept.insert_str(0, &main[before.len()..]),
                    Some("") => {}
                    Some(left) => kept.insert_str(0, &format!(" ({left})")),
                }
                main = before;
            } else if let Some(before) = reader.last_part(main) {
                main = before;
            } else if let Some(before) = reader.before_order(main) {
                kept.insert_str(0, &main[before.len()..]);
                main = before;
            } else {
                break;
            }
        }
        let words = format!("{}{kept}", reader.after_name(main));
        self.words = if words.len() == unread { whole } else { words };
    }

    pub fn guessed_owner(&self) -> Option<&str> {
        self.owner.as_deref().filter(|_| self.is_owner_guessed)
    }

    pub fn give(&self, task: &mut Task) {
        task.owner = task.owner.take().or(self.owner.clone());
        task.estimate = self.size.map_or(task.estimate, Estimate::Stated);
        task.approve |= self.needs_approval;
        task.group.extend(self.group.iter().cloned());
    }
}

struct RemarkReader<'a> {
    lexicon: &'a Lexicon,
    written: &'a str,
    staffing: Staffing,
    facts: &'a mut Facts,
}

impl RemarkReader<'_> {
    fn size(&self, part: &str) -> Option<Size> {
        duration::whole(&tokens(self.lexicon, part, 0..part.len()))
    }

    /// What is left of the words in a bracket, if any were taken.
    fn bracket(&mut self, inner: &str) -> Option<String> {
        if let Some(path) = inner.strip_prefix(GROUP_LABEL) {
            self.facts.group = path.split(BETWEEN_GROUPS).map(str::to_owned).collect();
            return Some(String::new());
        }
        if inner.eq_ignore_ascii_case(NEEDS_APPROVAL) {
            self.facts.needs_approval = true;
            return Some(String::new());
        }
        let mut parts: Vec<&str> = inner.split(", ").flat_map(|part| part.split("; ")).collect();
        if parts.iter().any(|part| self.size(part).is_some()) {
            self.staffing = self.staffing.max(Staffing::Possible);
        }
        parts.remove(parts.iter().position(|part| self.take_name(part))?);
        Some(parts.join(", "))
    }

    /// The words before "- blocked by the audit" in "Pay the bill - Ana - 3d - blocked by the audit".
    fn before_order<'w>(&self, words: &'w str) -> Option<&'w str> {
        let (before, _, part) = last_separator(words)?;
        let follows_size =
            || last_separator(before).is_some_and(|(_, mark, part)| mark != ", " && self.size(part).is_some());
        (follows_size() && Wording::of(part).opens(Phrase::Dependency)).then_some(before)
    }

    /// The words before a size or an owner that ends them.
    fn last_part<'w>(&mut self, words: &'w str) -> Option<&'w str> {
        let (before, separator, part) = last_separator(words)?;
        let labelled = field(part).filter(|(label, name)| is_owner_label(label) && name.split(' ').count() <= 3);
        if let Some(name) = labelled.map(|(_, name)| name).filter(|name| !name.is_empty()) {
            self.facts.owner = Some(name.trim_start_matches('@').into());
        } else if let Some(size) = self.size(part).filter(|_| self.facts.size.is_none() && separator != ", ") {
            self.facts.size = Some(size);
            self.staffing = self.staffing.max(Staffing::Possible);
        } else if separator == ", " || !self.take_name(part) {
            // After a comma, a name is more often the last of a list.
            return None;
        }
        Some(before)
    }

    /// The words after "Ana:", "[Ana]" or "Ana to".
    fn after_name<'w>(&mut self, words: &'w str) -> &'w str {
        for link in [": ", " - ", " – ", " — ", "] ", " to ", " will "] {
            if let Some((name, rest)) = words.split_once(link)
                && (!link.contains(char::is_alphabetic) || is_imperative(self.lexicon, rest))
                && self.take_name(name.trim_start_matches('['))
            {
                return rest.strip_prefix("to ").or(rest.strip_prefix("will ")).unwrap_or(rest);
            }
        }
        words
    }

    /// Its place says that the part could be an owner, and the tagger whether it is a person.
    fn take_name(&mut self, part: &str) -> bool {
        let is_word = |word: &str| {
            word.starts_with(char::is_uppercase) && word.chars().all(|c| c.is_alphabetic() || "-'’".contains(c))
        };
        let is_handle = part.len() > 1 && part.starts_with('@') && !part.contains(' ');
        let could_be_name = part.split(' ').count() <= 2 && part.split(' ').all(is_word);
        let is_name = || {
            let Some(start) = self.written.find(part) else { return false };
            let page = Page::of(self.written);
            let Some(first) = page.words.iter().position(|word| word.start == start) else { return false };
            let is_owner =
                || tagger::marks(&page).iter().any(|mark| mark.tag == Tag::Owner && mark.words.contains(&first));
            let is_unusual = !page.words[first].is_ordinary();
            if self.staffing == Staffing::Expected { is_unusual || is_owner() } else { is_unusual && is_owner() }
        };
        let is_taken = self.facts.owner.is_none()
            && self.written.len() <= LONGEST_SENTENCE
            && self.staffing != Staffing::Unlikely
            && (is_handle || could_be_name && is_name());
        if is_taken {
            self.facts.owner = Some(part.trim_start_matches('@').into());
            self.facts.is_owner_guessed =
                !is_handle && !tokens(self.lexicon, part, 0..part.len()).starts(Cue::GivenName);
        }
        is_taken
    }
}

/// The words before the last separator, the separator, and the words after it.
fn last_separator(words: &str) -> Option<(&str, &'static str, &str)> {
    let separator = |(at, _): (usize, char)| Some((at, *SEPARATORS.iter().find(|s| words[at..].starts_with(**s))?));
    let (at, separator) = outer_chars(words).filter_map(separator).last().filter(|&(at, _)| at > 0)?;
    Some((&words[..at], separator, &words[at + separator.len()..]))
}

fn is_owner_label(label: &str) -> bool {
    ["owner", "assignee", "assigned to", "assigned", "who"].iter().any(|name| label.eq_ignore_ascii_case(name))
}

/// The words before the bracket that ends them, and the words in it.
fn last_bracket(words: &str) -> Option<(&str, &str)> {
    let open = match words.chars().next_back()? {
        ')' => outer_chars(words).last().filter(|&(_, c)| c == '(')?.0,
        ']' => words.rfind('[')?,
        _ => return None,
    };
    Some((words[..open].strip_suffix(' ')?, &words[open + 1..words.len() - 1]))
}
