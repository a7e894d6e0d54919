//! Colours each phrase of the intention by the direction of its task.

use ratatui::style::{Modifier, Style};

use crate::plan::{Origin, TaskIx};
use crate::tui::theme;
use crate::tui::workspace::Shown;

/// The style of each stretch of the intention. Words that became no task are dimmed.
pub struct Colours {
    /// By where they start.
    phrases: Vec<(std::ops::Range<usize>, Style)>,
    doubts: Vec<std::ops::Range<usize>>,
    has_phrases: bool,
}

impl Colours {
    /// For the bytes of the text that are in view.
    pub fn of(shown: &Shown, mark_selected: bool, in_view: std::ops::Range<usize>) -> Self {
        let phrase = |index: TaskIx| {
            let task = &shown.plan[index];
            let words = task.span.filter(|words| words.0 < in_view.end && words.1 > in_view.start)?;
            // Every implied task points at the same goal, which belongs to no one direction.
            let style = if task.origin == Origin::Implied { theme::STRONG } else { theme::direction(task.direction) };
            let style = if mark_selected && index == shown.selected { style.patch(theme::SELECTED) } else { style };
            Some((words.range(), style))
        };
        let mut phrases: Vec<_> = shown.plan.indexes().filter_map(phrase).collect();
        phrases.sort_by_key(|(range, _)| range.start);
        Self {
            phrases,
            has_phrases: shown.plan.tasks().iter().take(500).any(|task| task.span.is_some()),
            doubts: shown.plan.issues().iter().filter_map(|issue| Some(issue.span?.range())).take(200).collect(),
        }
    }

    pub fn at(&self, offset: usize) -> Style {
        let begun = &self.phrases[..self.phrases.partition_point(|(range, _)| range.start <= offset)];
        let phrase = begun.iter().rev().take(8).find(|(range, _)| range.contains(&offset));
        let style = phrase.map_or(if !self.has_phrases { theme::PLAIN } else { theme::muted() }, |(_, style)| *style);
        if self.doubts.iter().any(|range| range.contains(&offset)) {
            style.add_modifier(Modifier::UNDERLINED)
        } else {
            style
        }
    }
}
