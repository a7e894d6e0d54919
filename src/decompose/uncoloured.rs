//! Text pasted from a terminal, without its colour codes, and the way back to places in the original.

use crate::plan::{Draft, Span};
use crate::text::{CodeKind, ESCAPE, EscapeCode};

/// The escape character, and the sign that an editor shows for it.
const ESCAPES: [char; 2] = [ESCAPE, '␛'];

pub struct Uncoloured {
    pub text: String,
    /// For each code: where it stood in `text`, and how many bytes were taken out up to its end.
    cuts: Vec<(usize, usize)>,
}

impl Uncoloured {
    /// `None` where the text has no codes.
    pub fn of(original: &str) -> Option<Self> {
        let (mut text, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
        for (at, escape) in original.match_indices(ESCAPES) {
            let Some(length) = code_length(&original[at + escape.len()..]) else { continue };
            text += &original[copied..at];
            copied = at + escape.len() + length;
            cuts.push((text.len(), copied - text.len()));
        }
        (!cuts.is_empty()).then(|| Self { text: text + &original[copied..], cuts })
    }

    /// Moves the spans of a draft of the plain text to their places in the original.
    pub fn restore(&self, draft: &mut Draft, original: &str) {
        let removed = |cuts: usize| self.cuts[..cuts].last().map_or(0, |cut| cut.1);
        let tasks = draft.tasks.iter_mut().map(|task| &mut task.span);
        for Span(start, end) in tasks.chain(draft.issues.iter_mut().map(|issue| &mut issue.span)).flatten() {
            *start += removed(self.cuts.partition_point(|cut| cut.0 <= *start));
            *end = (*start).max(*end + removed(self.cuts.partition_point(|cut| cut.0 < *end)));
        }
        draft.intention = original.into();
    }
}

/// Of the control sequence that follows an escape character.
fn code_length(rest: &str) -> Option<usize> {
    let code = EscapeCode::after_escape(rest.split(ESCAPES).next()?)?;
    (code.kind != CodeKind::Window).then_some(code.length)
}
