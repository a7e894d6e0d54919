//! Shows what a real run would execute, and asks. It uses stderr, so that stdout stays the command's answer.

use std::collections::BTreeMap;
use std::path::Path;

use super::console::Console;
use super::line::Line;
use super::next::quoted;
use super::style;
use crate::run::{Phase, Run};
use crate::service::{Code, Error, Result, planned_work};
use crate::text;

/// Names the tasks whose effects a rollback leaves in place. `--yes` does not silence it.
pub fn warn_of_lasting_effects(run: &Run) {
    let Phase::RollingBack { to, .. } = run.phase() else { return };
    let lasting = text::listed(run.not_undone(*to).into_iter().map(|task| run.plan()[task].label()), usize::MAX);
    if !lasting.is_empty() {
        Console::stderr().paragraph(Line::of(style::CAUTION, format!("The effects of {lasting} cannot be undone.")));
    }
}

/// An error unless a person says yes.
pub fn confirm(run: &Run, folder: &Path, variables: &BTreeMap<String, String>) -> Result<()> {
    let mut err = Console::stderr();
    if !err.can_ask() {
        let message = "a real run needs a confirmation, and there is no terminal to ask on";
        return Err(Error::new(Code::NotConfirmed, message, "Add --yes to run its commands without being asked."));
    }
    let work = planned_work(run);
    let lead = if work.is_empty() { "No command is left to run in " } else { "This runs in " };
    err.paragraph(Line::from(lead).styled(style::STRONG, folder.to_string_lossy()));
    for (name, value) in variables {
        err.hanging(Line::of(style::MUTED, "  with "), format!("{name}={}", quoted(value)));
    }
    err.blank();
    let widest = work.iter().flat_map(|planned| &planned.steps).map(|(when, _)| when.len()).max().unwrap_or(0);
    for planned in &work {
        err.hanging("  ", Line::of(style::STRONG, &planned.task));
        for (when, words) in &planned.steps {
            let leads = std::iter::once(*when).chain(std::iter::repeat(""));
            for (lead, line) in leads.zip(words.trim_end().split('\n')) {
                // Never wrapped: a line break changes what a command means.
                err.line(Line::of(style::MUTED, format!("    {lead:>widest$} ")).plain(text::printable(line)));
            }
        }
    }
    if !work.is_empty() {
        err.blank();
    }
    let question = if matches!(run.phase(), Phase::RollingBack { .. }) { "Roll back?" } else { "Run it for real?" };
    match err.ask(&format!("{question} [y/N]")).map(|answer| answer.to_lowercase()).as_deref() {
        Some("y" | "yes") => Ok(()),
        _ => Err(Error::new(Code::NotConfirmed, "nothing was run or changed", "Answer y to go ahead.")),
    }
}
