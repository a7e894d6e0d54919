//! The words on a node, and how they fit a width.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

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
    /// The estimate, or how many tasks a folded stage holds.
    pub detail: String,
    pub issue: Option<char>,
    pub implied: bool,
}

impl Caption {
    pub fn of(plan: &Plan, node: &Node) -> Self {
        let issue = node.issue.map(glyph::issue);
        if let Some(stage) = node.folded {
            let detail = text::count(node.tasks.len(), "task");
            return Self { id: glyph::FOLDED.into(), title: stage.title(), detail, issue, implied: false };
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
            detail: task.estimate.to_string(),
            issue,
            implied,
        }
    }

    /// The cells that the issue's mark takes, with a space.
    pub fn issue_width(&self) -> i32 {
        if self.issue.is_some() { 2 } else { 0 }
    }
}

/// What other rows call a node.
pub fn name(plan: &Plan, node: &Node) -> String {
    match node.folded {
        Some(stage) => stage.title(),
        None => text::clip(plan[node.tasks[0]].id.short(), LONGEST_ID),
    }
}

/// The cells that a text takes when it is drawn one grapheme at a time.
pub fn width(text: &str) -> i32 {
    // Terminals give the half-width kana sound marks a cell, though Unicode counts them as combining.
    let cells = |grapheme: &str| grapheme.width() + grapheme.matches(['\u{ff9e}', '\u{ff9f}']).count();
    (if text.is_ascii() { text.len() } else { text.graphemes(true).map(cells).sum() }) as i32
}

/// The cells that a text takes with a space after it; none if it is empty.
pub fn spaced_width(text: &str) -> i32 {
    if text.is_empty() { 0 } else { width(text) + 1 }
}

pub fn clip(text: &str, columns: i32) -> String {
    let mut ever_shorter = (0..=columns).rev().map(|columns| text::clip(text, columns as usize));
    ever_shorter.find(|clipped| width(clipped) <= columns).unwrap_or_default()
}

/// At most `most` lines of about `columns` cells. The last ends in an ellipsis if there was more.
pub fn wrap(title: &str, columns: i32, most: usize) -> Vec<String> {
    let whole_words = title.split(' ').map(width).filter(|&word| word <= LONGEST_WHOLE_WORD);
    let columns = whole_words.fold(columns, i32::max);
    let mut lines = Vec::new();
    let mut rest = title;
    while width(rest) > columns && lines.len() + 1 < most {
        let (mut used, mut end, mut space) = (0, 0, None);
        for (at, grapheme) in rest.grapheme_indices(true) {
            space = if grapheme == " " { Some(at) } else { space };
            used += width(grapheme);
            if used > columns && end > 0 {
                break;
            }
            end = at + grapheme.len();
        }
        let (line, after) = rest.split_at(space.unwrap_or(end));
        lines.push(line.trim_end().to_owned());
        rest = after.trim_start();
    }
    lines.push(clip(rest, columns));
    lines
}
