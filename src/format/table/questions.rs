//! Questions about cells that could not be used.

use super::rows::Row;
use crate::plan::{Issue, IssueCode, Severity, Span, TaskId};
use crate::text;

const MOST_QUESTIONS: usize = 30;

pub struct Questions<'a> {
    text: &'a str,
    issues: Vec<Issue>,
    left_out: usize,
}

impl<'a> Questions<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, issues: Vec::new(), left_out: 0 }
    }

    /// Says that `words` of the row have this `problem`.
    pub fn ask(&mut self, row: &Row, task: Option<&TaskId>, words: &str, problem: &str, question: &str) {
        if self.issues.len() == MOST_QUESTIONS {
            self.left_out += 1;
            return;
        }
        let line = self.text[..row.span.0].matches('\n').count() + 1;
        let message = format!("Line {line}: \"{}\" {problem}", text::clip(words, 60));
        let source = &self.text[row.span.range()];
        let is_whole = |(at, _): &(usize, &str)| {
            !source[..*at].ends_with(char::is_alphanumeric)
                && !source[at + words.len()..].starts_with(char::is_alphanumeric)
        };
        let found = source.rmatch_indices(words).find(is_whole).map(|(at, _)| row.span.0 + at);
        let span = found.map_or(row.span, |start| Span(start, start + words.len()));
        let issue = Issue::new(Severity::Warning, IssueCode::TextNotUsed, message);
        self.issues.push(issue.at(span).about(task.cloned()).suggest(question));
    }

    pub fn into_issues(mut self) -> Vec<Issue> {
        self.issues.sort_by_key(|issue| issue.span.map(|span| span.0));
        if self.left_out > 0 {
            let message = format!("{} could not be used either", text::count(self.left_out, "more cell"));
            let issue = Issue::new(Severity::Warning, IssueCode::TextNotUsed, message);
            self.issues.push(issue.suggest("Do they have the same fault? Mend those above, and read it again."));
        }
        self.issues
    }
}
