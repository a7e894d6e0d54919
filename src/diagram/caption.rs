//! The words on a node, and how they fit a width.

use super::glyph;
use super::outline::Node;
use crate::plan::{Origin, Plan};
use crate::text;

const LONGEST_ID: usize = 16;
/// More of a title than any shape has room for.
const LONGEST_TITLE: usize = 160;
/// A word up to this long widens its box rather than be cut.
const LONGEST_WHOLE_WORD: i32 = 16;

pub struct Caption {
    /// Empty where the title says it already. An implied task's is in brackets.
    pub id: String,
    pub title: String,
    /// The estimate, or how many tasks a folded group holds.
    pub detail: String,
    pub issue: Option<char>,
    pub implied: bool,
}

impl Caption {
    pub fn of(plan: &Plan, node: &Node) -> Self {
        let issue = node.issue.map(glyph::issue);
        if let Some(title) = node.folded.clone() {
            let detail = text::count(node.tasks.len(), "task");
            return Self { id: glyph::FOLDED.into(), title, detail, issue, implied: false };
        }
        let task = &plan[node.tasks[0]];
        let implied = task.origin == Origin::Implied;
        let id = match name(plan, node) {
            id if implied => format!("({id})"),
            _ if task.title == task.id.as_str() => String::new(),
            id => id,
        };
        Self {
            id,
            title: text::clip(task.title.trim(), LONGEST_TITLE),
            detail: plan.estimate_in_brief(node.tasks[0]),
            issue,
            implied,
        }
    }

    /// Without its estimate, and without an id that is longer than a number.
    pub fn compact(self) -> Self {
        Self { id: if width(&self.id) > 4 { String::new() } else { self.id }, detail: String::new(), ..self }
    }

    /// The cells that the issue's mark takes, with a space.
    pub fn issue_width(&self) -> i32 {
        if self.issue.is_some() { 2 } else { 0 }
    }
}

/// What other rows call a node.
pub fn name(plan: &Plan, node: &Node) -> String {
    match &node.folded {
        Some(title) => text::clip(title, LONGEST_ID),
        None => text::clip(plan[node.tasks[0]].id.short(), LONGEST_ID),
    }
}

/// [`text::cells`], as a coordinate.
pub fn width(text: &str) -> i32 {
    text::cells(text) as i32
}

/// The cells that a text takes with a space after it; none if it is empty.
pub fn spaced_width(text: &str) -> i32 {
    if text.is_empty() { 0 } else { width(text) + 1 }
}

pub fn clip(text: &str, columns: i32) -> String {
    text::clip(text, columns.max(0) as usize)
}

/// At most `most` lines of about `columns` cells. The last ends in an ellipsis if there was more.
pub fn wrap(title: &str, columns: i32, most: usize) -> Vec<String> {
    let whole_words = title.split(' ').map(width).filter(|&word| word <= LONGEST_WHOLE_WORD);
    let columns = whole_words.fold(columns, i32::max);
    if most <= 1 || width(title) <= columns {
        return vec![clip(title, columns)];
    }
    let rows = text::wrap(title, columns as usize);
    let Some((last, whole)) = rows[..most.min(rows.len())].split_last() else { return Vec::new() };
    whole.iter().map(|row| title[row.clone()].to_owned()).chain([clip(&title[last.start..], columns)]).collect()
}
