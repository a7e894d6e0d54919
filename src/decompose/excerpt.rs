//! A text with parts cut out, such as colour codes, and the way back to places in the original.

use std::ops::Range;

use crate::plan::{Draft, Span};
use crate::text::{CodeKind, ESCAPE, EscapeCode};

/// The escape character, and the sign that an editor shows for it.
const ESCAPES: [char; 2] = [ESCAPE, '␛'];

pub struct Excerpt {
    pub text: String,
    /// For each cut: where it stood in `text`, and how many bytes were taken out up to its end.
    cuts: Vec<(usize, usize)>,
}

impl Excerpt {
    /// `parts` are in order, and do not overlap.
    pub fn without(original: &str, parts: &[Range<usize>]) -> Self {
        let (mut text, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
        for part in parts {
            text += &original[copied..part.start];
            copied = part.end;
            cuts.push((text.len(), copied - text.len()));
        }
        Self { text: text + &original[copied..], cuts }
    }

    /// Text pasted from a terminal, without its colour codes. `None` where it has none.
    pub fn uncoloured(original: &str) -> Option<Self> {
        let code =
            |(at, escape): (usize, &str)| Some(at..at + escape.len() + code_length(&original[at + escape.len()..])?);
        let codes: Vec<Range<usize>> = original.match_indices(ESCAPES).filter_map(code).collect();
        (!codes.is_empty()).then(|| Self::without(original, &codes))
    }

    /// Moves the spans of a draft of the excerpt to their places in the original.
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
