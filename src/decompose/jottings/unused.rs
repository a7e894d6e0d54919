//! Questions about a size, a date, a person or an order that went into no task.

use super::link::Words;
use crate::decompose::calendar;
use crate::decompose::date::DateError;
use crate::decompose::tagger::{Page, Tag};
use crate::plan::{Issue, IssueCode, Severity, Span};
use crate::text;

/// No more of these questions are asked than this.
pub const MOST_QUESTIONS: usize = 20;

pub enum Unused {
    /// No task stands near it, or its task has one already.
    Unattached(Tag),
    NoLength,
    NoDate(DateError),
    /// It reads like a task with details, and no title was found.
    Untitled,
}

impl Unused {
    /// `None` for words that a plan does not need, such as a speaker's name.
    pub fn question(self, page: &Page, words: &Words) -> Option<Issue> {
        let (problem, question) = match self {
            Self::Unattached(Tag::Size) => ("is a size that went into no task", "Which task takes this long?"),
            Self::Unattached(Tag::Due) => ("is a date that went into no task", "Which task is due then?"),
            Self::Unattached(Tag::Owner) => ("is a person who was given no task", "Which task is theirs?"),
            Self::Unattached(Tag::After | Tag::Before | Tag::Beside) => {
                ("names no task, so it orders nothing", "Which task is meant? Use words from its title.")
            }
            Self::Unattached(Tag::Then) => ("has no task on one side, so it orders nothing", "What comes next?"),
            Self::Unattached(_) => return None,
            Self::NoLength => ("is not a length of time", "How long is that in hours, days or weeks?"),
            Self::NoDate(error) => calendar::about(error),
            Self::Untitled => ("stands in a list of tasks and was kept as a note", "Is it something to do?"),
        };
        let (bytes, said) = (page.bytes(words), text::clip(page.written(words), 60));
        let issue = Issue::new(Severity::Warning, IssueCode::TextNotUsed, format!("\"{said}\" {problem}"));
        Some(issue.at(Span(bytes.start, bytes.end)).suggest(question))
    }
}

/// Whether it is the question about words of order, such as "after the audit", that linked no tasks.
pub fn asks_for_link(question: &Issue) -> bool {
    question.code == IssueCode::TextNotUsed && question.message.ends_with("orders nothing")
}
