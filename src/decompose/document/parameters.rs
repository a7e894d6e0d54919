//! Makes a parameter of each blank that pde can fill in.

use super::blank::blanks;
use super::commands::{Caution, StepCommands};
use crate::plan::{Parameter, script};

/// A value under one of these names would come from the environment, and change it for every command.
const SYSTEM_NAMES: [&str; 12] =
    ["PATH", "HOME", "USER", "USERNAME", "SHELL", "HOST", "NAME", "LANG", "EDITOR", "DISPLAY", "ENV", "TZ"];
const SECRET_WORDS: [&str; 7] = ["PASSWORD", "PASSPHRASE", "PASSWD", "PASS", "SECRET", "TOKEN", "APIKEY"];
/// Their patterns may hold a blank's own text, as in `sed 's/<VERSION>/2/' template`.
const MATCHERS: [&str; 6] = ["sed", "grep", "egrep", "rg", "awk", "perl"];

fn name_of(blank: &str) -> String {
    let words: Vec<&str> = blank.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("_").to_ascii_uppercase();
    let is_taken = SYSTEM_NAMES.contains(&name.as_str()) || script::is_ambient(&name);
    if is_taken { format!("THE_{name}") } else { name }
}

fn is_secret(name: &str) -> bool {
    let words: Vec<&str> = name.split('_').collect();
    let last = words.last().copied().unwrap_or_default();
    SECRET_WORDS.contains(&last) || last == "KEY" && words.iter().any(|word| ["API", "SECRET", "ACCESS"].contains(word))
}

/// The first blank that a value cannot simply take the place of.
pub fn unfillable(script: &str) -> Option<String> {
    let is_unfillable = |&(line, blank): &(&str, &str)| {
        let before = line.split(blank).next().unwrap_or_default();
        let command = before.rsplit(['|', ';', '&']).next().unwrap_or_default();
        let is_pattern =
            command.split_whitespace().any(|word| MATCHERS.contains(&word)) && command.contains(['\'', '"', '/']);
        let is_template = blank.starts_with('{') && blank.trim_matches(['{', '}', ' ']).contains([' ', '.']);
        let is_program = command.trim().is_empty() && !script.contains(['\\']) && !script.contains("<<");
        is_pattern || is_template || is_program || !blank.is_ascii()
    };
    blanks(script).find(is_unfillable).map(|(_, blank)| blank.into())
}

/// A run asks for every parameter at its start, so only the steps that are sure to run give one. `normal` is how many
/// steps lie on the normal path. Any other step that has a blank of its own is left to a person.
pub fn declare(commands: &mut [StepCommands], normal: usize) -> Vec<Parameter> {
    let mut parameters: Vec<Parameter> = Vec::new();
    let is_sure = |step: &&StepCommands| step.doubt().is_none() && step.caution != Some(Caution::Conditional);
    for script in commands[..normal].iter().filter(is_sure).filter_map(StepCommands::script) {
        for (_, blank) in blanks(&script) {
            let name = name_of(blank);
            let place = parameters.iter().position(|known| known.name == name).unwrap_or_else(|| {
                let description = Some(format!("What {blank} stands for"));
                parameters.push(Parameter { secret: is_secret(&name), name, description, ..Parameter::default() });
                parameters.len() - 1
            });
            if !parameters[place].blanks.iter().any(|known| known == blank) {
                parameters[place].blanks.push(blank.into());
            }
        }
    }
    let is_declared = |blank: &str| parameters.iter().flat_map(|known| &known.blanks).any(|known| known == blank);
    commands.iter_mut().for_each(|step| step.doubt_blanks_but(&is_declared));
    parameters
}
