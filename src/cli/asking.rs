//! Questions on a terminal before a real run is prepared: its parameters, and the undo of a failed task.

use super::console::Console;
use super::line::Line;
use super::style;
use crate::plan::Parameter;
use crate::service::{Code, Error, Intent, Prepared, Result, Service};
use crate::text;

/// Prepares the intent. What it lacks is asked for and added to it, where there is somebody to ask.
pub fn prepare(service: &Service, intent: &mut Intent, yes: bool) -> Result<Prepared> {
    let mut err = Console::stderr();
    let prepared = match service.prepare(intent.clone()) {
        Err(error) if !error.missing_parameters().is_empty() && err.can_ask() => {
            for parameter in error.missing_parameters() {
                let value = value_of(&mut err, parameter).ok_or(error.clone())?;
                intent.variables_mut().insert(parameter.name.clone(), value);
            }
            err.blank();
            err.flush();
            service.prepare(intent.clone())?
        }
        prepared => prepared?,
    };
    let offered = prepared.preview().map(|preview| text::listed(&preview.undos_on_offer, 3)).unwrap_or_default();
    if let Intent::Steer(steering) = intent
        && !yes
        && !offered.is_empty()
        && err.can_ask()
    {
        err.paragraph(format!("{offered} did not finish, and may have done part of the work."));
        let answer = err.ask("Run its undo too? [y/N]");
        let answer =
            answer.ok_or_else(|| Error::new(Code::NotConfirmed, "nothing was run or changed", "Answer y or n."))?;
        steering.undoes_failed = matches!(answer.to_lowercase().as_str(), "y" | "yes");
        return service.prepare(intent.clone());
    }
    Ok(prepared)
}

/// Asks until the answer fits. `None` at the end of the input.
fn value_of(err: &mut Console, Parameter { name, description, choices, secret, .. }: &Parameter) -> Option<String> {
    description.iter().for_each(|description| err.paragraph(Line::of(style::MUTED, description)));
    let listed = if choices.is_empty() { String::new() } else { format!(" ({})", choices.join(", ")) };
    loop {
        let answer = if *secret {
            err.ask_unseen(&format!("{name} (not shown or stored):"))
        } else {
            err.ask(&format!("{name}{listed}:"))
        }?;
        if choices.contains(&answer) || choices.is_empty() && !answer.is_empty() {
            return Some(answer);
        }
        let advice = if choices.is_empty() { "It needs a value." } else { "Type one of the choices." };
        err.paragraph(Line::of(style::CAUTION, format!("{advice} Ctrl-C leaves without running anything.")));
    }
}
