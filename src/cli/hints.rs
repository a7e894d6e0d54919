//! Words an error's next steps with the commands that take them, and prints errors.

use super::console::Console;
use super::line::Line;
use super::next::Commands;
use super::style;
use crate::run::Refusal;
use crate::service::{Error, ErrorJson, NextStep};

impl Commands {
    pub fn worded(&self, error: &Error) -> ErrorJson {
        error.worded(|step| self.hint(step))
    }

    /// A command as a hint quotes it.
    pub fn quote(&self, words: &[&str]) -> String {
        format!("`{}`", self.spell(words))
    }

    fn hint(&self, step: &NextStep) -> String {
        let on = |command, id: &str| self.quote(&[command, id]);
        match step {
            NextStep::ListWorkflows => {
                format!("{} shows what is stored, and {} adds to it.", self.quote(&["list"]), self.quote(&["plan"]))
            }
            NextStep::Simulate(id) => format!("{} simulates it.", on("run", &id.short())),
            NextStep::Cancel(id) => format!("{} stops it first.", on("cancel", &id.short())),
            NextStep::FollowOrCancel(id) => {
                let [watch, pause, cancel] = ["watch", "pause", "cancel"].map(|command| on(command, &id.short()));
                format!("{watch} follows it, and {pause} or {cancel} stops it.")
            }
            NextStep::ResumeOrCancel(id) => {
                format!("{} continues it, and {} ends it.", on("resume", &id.short()), on("cancel", &id.short()))
            }
            NextStep::Resume(id) => format!("{} continues the run.", on("resume", &id.short())),
            NextStep::StartNewRun => "To do the work again, give the first report --new-run.".into(),
            NextStep::RedoEdit(id) => format!("{} opens the latest revision.", on("edit", &id.short())),
            NextStep::AfterRefusal(Refusal::NeedsAlternative(_)) => {
                "Say what to try in its place: --alternative=\"use the mirror\".".into()
            }
            NextStep::AfterRefusal(Refusal::NotReady { .. }) => {
                format!("{} If the work was done out of order, report it with --anyway.", step.advice())
            }
            NextStep::GiveParameters(parameters) => {
                let (secret, plain): (Vec<_>, Vec<_>) = parameters.iter().partition(|parameter| parameter.secret);
                let set: Vec<String> = plain
                    .iter()
                    .map(|parameter| {
                        format!(
                            "--set {}={}",
                            parameter.name,
                            parameter.choices.first().map_or("VALUE".into(), |first| super::next::quoted(first))
                        )
                    })
                    .collect();
                let secrets = crate::text::listed(secret.iter().map(|parameter| &parameter.name), 8);
                let set = (!set.is_empty()).then(|| format!("Add {}.", set.join(" ")));
                let secrets = (!secrets.is_empty())
                    .then(|| format!("Put {secrets} in the environment, as a secret is never stored."));
                set.into_iter().chain(secrets).collect::<Vec<_>>().join(" ")
            }
            NextStep::AfterRefusal(Refusal::NeedsTask) => "Name it with --task.".into(),
            NextStep::AfterRefusal(_) | NextStep::Advice(_) => step.advice(),
        }
    }
}

pub fn print_error(ErrorJson { message, suggestion, .. }: &ErrorJson) {
    let mut err = Console::stderr();
    err.hanging(Line::of(style::BAD.bold(), "error: "), message);
    let lead = Line::of(style::ACCENT.bold(), " hint: ");
    let quoting = |hint: Line, (place, part): (usize, &str)| match place % 2 {
        0 => hint.plain(if place > 0 { "`" } else { "" }).plain(part),
        _ => hint.plain("`").styled(style::ACCENT, part),
    };
    let hint = suggestion.split('`').enumerate().fold(Line::default(), quoting);
    // Wrapping would break a command that is there to be copied.
    if suggestion.contains("`pde ") { err.line(lead.then(hint)) } else { err.hanging(lead, hint) }
}
