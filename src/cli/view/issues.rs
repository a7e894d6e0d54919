//! What is wrong with a plan, and what to do about it.

use super::{Console, Line, style};
use crate::format::json::{IssueJson, ValidationJson};
use crate::plan::Severity;
use crate::text;

pub const MOST_IN_PLAN: usize = 12;

pub fn list(out: &mut Console, issues: &[IssueJson], most: usize) {
    for issue in issues.iter().take(most) {
        let colour = match issue.severity {
            Severity::Error => style::BAD.bold(),
            Severity::Warning => style::CAUTION.bold(),
            Severity::Info => style::MUTED,
        };
        let lead = Line::of(colour, format!("{}: ", issue.severity.name()));
        let indent = Line::spaces(lead.width());
        out.hanging(lead, &issue.message);
        if let Some(suggestion) = &issue.suggestion {
            out.hanging(indent, Line::of(style::MUTED, suggestion));
        }
    }
    if let Some(more @ 1..) = issues.len().checked_sub(most) {
        out.line(Line::of(
            style::MUTED,
            format!("… and {}, which `pde validate` lists", text::count(more, "more issue")),
        ));
    }
    if !issues.is_empty() {
        out.blank();
    }
}

pub fn verdict(is_valid: bool) -> Line {
    if is_valid { Line::of(style::GOOD, "valid") } else { Line::of(style::BAD.bold(), "not valid") }
}

pub fn validation(out: &mut Console, validation: &ValidationJson) {
    list(out, &validation.issues, usize::MAX);
    out.paragraph(Line::dotted([
        verdict(validation.is_valid),
        format!("coherence {}/100", validation.coherence_score).into(),
        format!("completeness {}/100", validation.completeness_score).into(),
    ]));
}
