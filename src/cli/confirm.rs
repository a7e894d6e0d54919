//! Shows what a real run would execute, asks, and commits it. It uses stderr, so that stdout stays the answer.

use super::console::Console;
use super::line::Line;
use super::next::quoted;
use super::style;
use crate::service::{Code, CommitOutcome, Committed, Consent, Error, Intent, Preview, Result, Service, StepRole};
use crate::text;

/// Asks first unless `yes` is given, and again whenever the plan or the run changes before the answer.
pub fn confirm_and_commit(service: &Service, intent: &mut Intent, yes: bool) -> Result<Committed> {
    let (mut prepared, mut is_repeated) = (super::asking::prepare(service, intent, yes)?, false);
    loop {
        if let Some(preview) = prepared.preview() {
            // A run that goes step by step asks again before each command.
            let has_nothing_to_show = preview.is_stepping && preview.tasks.is_empty();
            let asks = preview.starts_work && !yes && !has_nothing_to_show;
            if asks && is_repeated {
                let words = "The plan or the run changed meanwhile, so nothing was started. As it stands now:";
                Console::stderr().paragraph(Line::of(style::CAUTION, words));
            }
            if asks { confirm(preview)? } else { print_cautions(&mut Console::stderr(), preview) }
        }
        match service.commit(prepared, if yes { Consent::Unconditional } else { Consent::AsShown })? {
            CommitOutcome::Committed(committed) => return Ok(committed),
            CommitOutcome::Changed(again) => (prepared, is_repeated) = (*again, true),
        }
    }
}

pub fn print_cautions(err: &mut Console, preview: &Preview) {
    let lasting = text::listed(&preview.lasting_effects, usize::MAX);
    let lasting = (!lasting.is_empty()).then(|| format!("The effects of {lasting} cannot be undone."));
    let offered = text::listed(&preview.undos_on_offer, usize::MAX);
    let offered =
        (!offered.is_empty()).then(|| format!("{offered} did not finish, so its undo runs only with --undo-failed."));
    for caution in lasting.iter().chain(&offered).chain(&preview.cautions) {
        err.paragraph(Line::of(style::CAUTION, caution));
    }
}

/// An error unless a person says yes.
fn confirm(preview: &Preview) -> Result<()> {
    let mut err = Console::stderr();
    if !err.can_ask() {
        print_cautions(&mut err, preview);
        let message = "a real run needs a confirmation, and there is no terminal to ask on";
        return Err(Error::new(Code::NotConfirmed, message, "Add --yes to run its commands without being asked."));
    }
    err.paragraph(Line::from(preview.lead()).styled(style::STRONG, preview.folder()));
    for (name, value) in &preview.variables {
        err.hanging(Line::of(style::MUTED, "  with "), format!("{name}={}", quoted(value)));
    }
    err.blank();
    print_tasks(&mut err, preview);
    print_cautions(&mut err, preview);
    let question = match preview {
        Preview { rolls_back: true, .. } => "Roll back?",
        Preview { is_stepping: true, .. } => "Go on, one step at a time?",
        _ => "Run it for real?",
    };
    match err.ask(&format!("{question} [y/N]")).map(|answer| answer.to_lowercase()).as_deref() {
        Some("y" | "yes") => Ok(()),
        _ => Err(Error::new(Code::NotConfirmed, "nothing was run or changed", "Answer y to go ahead.")),
    }
}

pub fn print_tasks(err: &mut Console, preview: &Preview) {
    let steps = preview.tasks.iter().flat_map(|task| &task.steps);
    let widest = steps.map(|step| step.role.label().len()).max().unwrap_or(0);
    for task in &preview.tasks {
        let condition = task.condition.as_ref().map(|condition| Line::of(style::CAUTION, condition));
        err.hanging("  ", Line::dotted([Line::of(style::STRONG, &task.label), condition.unwrap_or_default()]));
        for step in &task.steps {
            let leads = std::iter::once(step.role.label()).chain(std::iter::repeat(""));
            for (lead, line) in leads.zip(text::script_lines(&step.text)) {
                let lead = Line::of(style::MUTED, format!("    {lead:>widest$} "));
                // A command is never wrapped, as a line break changes what it means.
                if step.role == StepRole::Text { err.hanging(lead, line) } else { err.line(lead.plain(line)) }
            }
        }
    }
    if !preview.tasks.is_empty() {
        err.blank();
    }
}
